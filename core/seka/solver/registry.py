"""Seka's strategies by name."""

from functools import partial
from itertools import repeat

from ...errors import InputError
from ...game.registry import Registry
from ...inputs.specs import Builtin, Parameter
from ...report import Progress
from ...stored import json_digest
from ..rules.settings import Rules
from ..strategy import user_functions
from ..strategy.bet_sizes import SIZES, read_listed_sizes
from ..strategy.registry import JOIN_PARAMETER, RULE_BASED
from ..strategy.tabular import AnyPolicy
from .limits import DEFAULT_TOLERANCE, TOLERANCE


def _equilibrium(
    rules: Rules,
    players: int,
    sizes: tuple[str, ...],
    exploitability: float,
    progress: Progress,
    threads: int | None,
) -> AnyPolicy:
    from .heads_up.equilibrium import equilibrium
    from .storage.cached import cached_solution
    from .storage.strategy_files import without_replay_settings

    name = f"equilibrium-{_equilibrium_edition(rules, players, sizes, exploitability)}"
    rules = without_replay_settings(rules)
    solve = partial(equilibrium, rules, sizes, exploitability, progress, threads)
    return cached_solution(name, rules, solve).with_bet_sizes(repeat(sizes))


def _equilibrium_edition(
    rules: Rules, players: int, sizes: tuple[str, ...], exploitability: float
) -> str:
    from .heads_up.equilibrium import REVISION
    from .storage.strategy_files import without_replay_settings

    settings = without_replay_settings(rules).to_dict()
    return json_digest([REVISION, settings, sizes, exploitability])[:16]


def _check_equilibrium(
    rules: Rules, players: int, sizes: tuple[str, ...], exploitability: float
) -> None:
    from .heads_up.tree import check_tree_size, heads_up_start

    if players != 2:
        raise InputError(
            f"a solved strategy plays heads-up only, and this table has {players} players; try expert"
        )
    check_tree_size(heads_up_start(rules), read_listed_sizes(sizes, rules))


def _expert_edition(rules: Rules, players: int, join: float | None) -> str:
    from .expert import edition

    return edition(rules, players)


def _expert(
    rules: Rules, players: int, join: float | None, progress: Progress, threads: int | None
) -> AnyPolicy:
    from .expert import expert

    play = expert(rules, players, progress, threads)
    return play if join is None else play.with_join_probability(join)


def _solved_file(path: str, rules: Rules, players: int) -> AnyPolicy:
    from .storage.strategy_files import load

    return load(path, rules, players)


REGISTRY: Registry[Rules, AnyPolicy] = Registry(
    default="odds",
    tabulate=user_functions.tabulate,
    load=_solved_file,
    builtins={
        **RULE_BASED,
        "equilibrium": Builtin(
            "The solved heads-up game. It is solved on first use and kept.",
            _equilibrium,
            {
                "sizes": Parameter(
                    "min+max",
                    SIZES,
                    "The bet sizes in its tree, joined by +.",
                ),
                "exploitability": Parameter(
                    DEFAULT_TOLERANCE, TOLERANCE, "How closely it is solved, in chips per hand."
                ),
            },
            _check_equilibrium,
            edition=_equilibrium_edition,
        ),
        "expert": Builtin(
            "The strongest, for any table and rules. It is solved on first use and kept. Releases may improve it.",
            _expert,
            {
                "join": Parameter(
                    "auto",
                    JOIN_PARAMETER.validator,
                    "How often it joins a replay; auto is when its place is worth it.",
                )
            },
            check=lambda rules, players, join: None,
            edition=_expert_edition,
        ),
    },
)

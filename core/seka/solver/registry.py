"""The registry of all Seka's strategies: the rule-based ones, the solved ones and saved files.

The solvers are imported only inside the functions that need them. They load numba, which would
slow down a command that only lists the strategies or plays a rule-based one.
"""

from functools import partial
from itertools import repeat

from ...errors import InputError
from ...game.registry import Registry
from ...inputs.specs import Builtin, Parameter
from ...report import Progress
from ...stored import json_digest
from ..rules.settings import Rules
from ..strategy import user_functions
from ..strategy.bet_sizes import SIZES, BetSizes, read_listed_sizes
from ..strategy.registry import JOIN_PARAMETER, RULE_BASED
from ..strategy.tabular import AnyPolicy
from .limits import DEFAULT_TOLERANCE, TOLERANCE

_EDITION_LENGTH = 16  # the cache knows its solutions by a digest of this length in their names


def _check_equilibrium(rules: Rules, players: int, sizes: BetSizes, exploitability: float) -> None:
    """Refuse a table that is not heads-up, and sizes that make the tree too large to solve."""
    from .heads_up.tree import check_tree_size, heads_up_start

    if players != 2:
        raise InputError(
            f"a solved strategy plays heads-up only, and this table has {players} players; "
            "try expert"
        )
    check_tree_size(heads_up_start(rules), read_listed_sizes(sizes, rules))


def _equilibrium_edition(rules: Rules, players: int, sizes: BetSizes, exploitability: float) -> str:
    """Return a digest of all that decides the equilibrium's moves."""
    from .heads_up.equilibrium import REVISION
    from .storage.strategy_files import without_replay_settings

    settings = without_replay_settings(rules).to_dict()
    return json_digest([REVISION, settings, sizes, exploitability])[:_EDITION_LENGTH]


def _build_equilibrium(
    rules: Rules,
    players: int,
    sizes: BetSizes,
    exploitability: float,
    progress: Progress,
    threads: int | None,
) -> AnyPolicy:
    """Return the heads-up equilibrium with split ties, from the cache or by solving for it."""
    from .heads_up.equilibrium import equilibrium
    from .storage.cached import cached_solution
    from .storage.strategy_files import without_replay_settings

    name = f"equilibrium-{_equilibrium_edition(rules, players, sizes, exploitability)}"
    rules = without_replay_settings(rules)
    solve = partial(equilibrium, rules, sizes, exploitability, progress, threads)
    return cached_solution(name, rules, solve).with_bet_sizes(repeat(sizes))


def _check_expert(rules: Rules, players: int, join: float | None) -> None:
    """Accept any table. Having a check is what marks a built-in as slow to build."""


def _expert_edition(rules: Rules, players: int, join: float | None) -> str:
    from .expert import edition

    return edition(rules, players)


def _expert_notice(rules: Rules, players: int, threads: int | None) -> str | None:
    from .expert import solving_notice

    return solving_notice(rules, players, threads)


def _build_expert(
    rules: Rules, players: int, join: float | None, progress: Progress, threads: int | None
) -> AnyPolicy:
    """Return `expert`. With a `join` of None, its solved replays decide whether it joins one."""
    from .expert import expert

    policy = expert(rules, players, progress, threads)
    return policy if join is None else policy.with_join_probability(join)


def _load_file(path: str, rules: Rules, players: int) -> AnyPolicy:
    from .storage.strategy_files import load

    return load(path, rules, players)


_EQUILIBRIUM = Builtin(
    about="The solved heads-up game. It is solved on first use and kept.",
    build=_build_equilibrium,
    parameters={
        "sizes": Parameter("min+max", SIZES, "The bet sizes in its tree, joined by +."),
        "exploitability": Parameter(
            DEFAULT_TOLERANCE, TOLERANCE, "How closely it is solved, in chips per hand."
        ),
    },
    check=_check_equilibrium,
    edition=_equilibrium_edition,
)

_EXPERT = Builtin(
    about=(
        "The strongest. It is ready for the presets with up to six players, and solved on first "
        "use for other tables. Releases may improve it."
    ),
    build=_build_expert,
    parameters={
        "join": Parameter(
            "auto",
            JOIN_PARAMETER.validator,
            "How often it joins a replay; auto is when its place is worth it.",
        )
    },
    check=_check_expert,
    edition=_expert_edition,
    notice=_expert_notice,
)

REGISTRY: Registry[Rules, AnyPolicy] = Registry(
    default="odds",
    builtins={**RULE_BASED, "equilibrium": _EQUILIBRIUM, "expert": _EXPERT},
    tabulate=user_functions.tabulate,
    load=_load_file,
)

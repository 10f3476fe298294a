"""Seka's strategies by name."""

from functools import partial

from ...errors import InputError
from ...game.registry import Registry
from ...inputs.specs import Builtin, Parameter, StrategySpec, label, parse_spec
from ...inputs.values import CHANCE, or_none, real, whole
from ...report import Progress
from ...runs.work import Command, Work
from ...stored import digest
from ..rules.settings import Rules
from ..solver.sizes import SIZE, SIZES, TOLERANCE, USUAL_SIZES, USUAL_TOLERANCE, read_sizes
from ..strategy import functions, heuristics
from ..strategy.tabulated import Play

_POINTS = whole(0, 100)
_SIZE = Parameter("min", SIZE, "The amount that it bets and raises: min, max or a number.")
_JOIN = Parameter("auto", or_none(CHANCE, "auto"), "How often it joins a replay; auto is when the price is fair.")


def _equilibrium(
    rules: Rules, players: int, sizes: tuple[str, ...], exploitability: float, progress: Progress, threads: int | None
) -> Play:
    from ..solver.exact.equilibrium import equilibrium
    from ..solver.files import cached, same_game

    rules, sizes = same_game(rules), read_sizes(sizes, rules)
    name = f"equilibrium-{digest([rules.to_dict(), sizes, exploitability])[:16]}"
    return cached(name, rules, partial(equilibrium, rules, sizes, exploitability, progress))


def _check_equilibrium(rules: Rules, players: int, sizes: tuple[str, ...], exploitability: float) -> None:
    from ..solver.exact.tree import check_size, start

    if players != 2:
        raise InputError(f"a solved strategy plays heads-up only, and this table has {players} players; try expert")
    check_size(start(rules), read_sizes(sizes, rules))


def _expert_edition(rules: Rules, players: int, join: float | None) -> str:
    from ..solver.expert import edition

    return edition(rules, players)


def _expert(rules: Rules, players: int, join: float | None, progress: Progress, threads: int | None) -> Play:
    from ..solver.expert import expert

    play = expert(rules, players, progress, threads)
    return play if join is None else play.joining(join)


def _solved_file(path: str, rules: Rules, players: int) -> Play:
    from ..solver.files import load

    return load(path, rules, players)


REGISTRY: Registry[Rules, Play] = Registry(
    usual="odds",
    tabulate=functions.tabulate,
    load=_solved_file,
    builtins={
        "caller": Builtin(
            "Never folds or raises, and opens or shows only when it must.",
            heuristics.caller,
            {"join": Parameter(1, CHANCE, "How often it joins a replay.")},
        ),
        "random": Builtin(
            "Any legal move with equal chances, for any legal amount.",
            heuristics.random,
            {
                "blind": Parameter(0.5, CHANCE, "How often it bets blind when it may."),
                "join": Parameter(0.5, CHANCE, "How often it joins a replay."),
            },
        ),
        "threshold": Builtin(
            "Folds, stays or raises by its points alone, and opens or shows as soon as it may.",
            heuristics.threshold,
            {
                "stay": Parameter(19, _POINTS, "It stays in from this many points."),
                "raise": Parameter(27, _POINTS, "It raises from this many points."),
                "join": _JOIN,
                "size": _SIZE,
            },
        ),
        "aggressive": Builtin(
            "A looser threshold player that also bluffs and bets blind.",
            heuristics.aggressive,
            {
                "bluff": Parameter(0.2, CHANCE, "How often it bets or raises a hand that it would fold."),
                "blind": Parameter(0.3, CHANCE, "How often it bets blind when it may."),
                "stay": Parameter(17, _POINTS, "It stays in from this many points."),
                "raise": Parameter(22, _POINTS, "It raises from this many points."),
                "join": _JOIN,
                "size": _SIZE,
            },
        ),
        "odds": Builtin(
            "Weighs its chance against the players still in against the price.",
            heuristics.odds,
            {
                "respect": Parameter(
                    0.2, real(0, 0.9), "The weakest share of hands that it rules out for a bet, and for each doubling."
                ),
                "margin": Parameter(
                    1.3, real(0, 10), "In round 1 it stays only if its chance is this many times the price."
                ),
                "raise": Parameter(0.9, CHANCE, "It raises from this chance of winning."),
                "join": _JOIN,
                "size": _SIZE,
            },
        ),
        "equilibrium": Builtin(
            "The solved heads-up game. It is solved on first use and kept.",
            _equilibrium,
            {
                "sizes": Parameter(USUAL_SIZES.replace(",", "+"), SIZES, "The bet sizes in its tree, joined by +."),
                "exploitability": Parameter(USUAL_TOLERANCE, TOLERANCE, "How closely it is solved, in chips a hand."),
            },
            _check_equilibrium,
        ),
        "expert": Builtin(
            "The strongest, for any table and rules. It is solved on first use and kept. Releases may improve it.",
            _expert,
            {"join": Parameter("auto", _JOIN.kind, "How often it joins a replay; auto is when its place is worth it.")},
            check=lambda rules, players, join: None,
            edition=_expert_edition,
        ),
    },
)


def joins_by_the_price(strategy: StrategySpec) -> bool:
    spec = parse_spec(label(strategy))
    builtin = None if callable(strategy) else REGISTRY.builtins.get(spec.name)
    return bool(builtin and builtin.parameters.get("join") is _JOIN and spec.options.get("join", "auto") == "auto")


@Command
def strategies() -> Work:
    """The built-in strategies and their parameters."""
    return REGISTRY.catalogue(Rules())

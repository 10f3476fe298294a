"""Golf's strategies by name."""

from functools import lru_cache
from typing import NamedTuple

from ..engine.policy import Policy
from ..errors import InputError
from ..inputs.scripts import Function, load_function
from ..inputs.specs import CATALOGUE_COLUMNS, Builtin, Parameter, StrategySpec, catalogue, find_builtin, label, parse_spec
from ..inputs.values import BOOLEAN, CHANCE, or_none, real, whole
from ..runs.work import Command, Work, new_report
from . import chart, induction, simple, view
from .expert import model
from .positions import join_turns
from .rules import Rules

USUAL_STRATEGY = "lookahead"

Play = Policy | model.Expert


def _lookahead(rules: Rules, players: int) -> Policy:
    return Policy.sure(join_turns(induction.lookahead(rules, players).moves))


BUILTINS = {
    "flip": Builtin("Only turns its cards up.", simple.flip),
    "random": Builtin("Takes, keeps, rejects or flips with equal chances, in any slot.", simple.random),
    "threshold": Builtin(
        "A rule of thumb: take a low or matching card, else draw; give up the worst card.",
        simple.threshold,
        {
            "take": Parameter(3, whole(-21, 20), "The highest value that it takes from the pile."),
            "unknown": Parameter(6, real(-20, 20), "What it supposes an unknown card to be worth."),
            "pairs": Parameter("true", BOOLEAN, "Whether it looks for matches, whatever their value."),
        },
    ),
    "chart": Builtin("Follows the chart that `golf solve` prints.", chart.policy),
    "lookahead": Builtin("The best play for its own cards, by backward induction.", _lookahead),
    "expert": Builtin(
        "Reads the whole table: counts cards, and weighs what a discard gives the next player.",
        model.build,
        {
            "spite": Parameter(
                "auto", or_none(CHANCE, "auto"), "Points that it pays to cost the next player one; auto is 1 heads-up."
            )
        },
    ),
}


class Strategy(NamedTuple):
    label: str
    play: Play
    identity: str  # changes whenever the play could


def resolve(spec: StrategySpec, rules: Rules, players: int) -> Strategy:
    name = label(spec)
    if callable(spec):
        policy = view.tabulate(spec, rules, players)
    elif (parsed := parse_spec(name)).file_type == "py":
        policy = _tabulate_file(load_function(parsed), rules, players)
    elif parsed.file_type == "json":
        raise InputError(f"{parsed.name}: solved strategy files are for Seka; Golf takes a name or a .py file")
    else:
        _, parameters = find_builtin(parsed, BUILTINS)
        play = _build(parsed.name.lower(), rules.for_strategies(), players, tuple(parameters.items()))
        return Strategy(name, play, name)
    return Strategy(name, policy, f"{name} {policy.digest[:12]}")


@lru_cache(maxsize=16)
def _tabulate_file(function: Function, rules: Rules, players: int) -> Policy:
    return view.tabulate(function, rules, players)


@lru_cache(maxsize=96)
def _build(name: str, rules: Rules, players: int, parameters: tuple[tuple[str, object], ...]) -> Play:
    play: Play = BUILTINS[name].build(rules, players, **dict(parameters))
    return play


@Command
def strategies() -> Work:
    """The built-in strategies and their parameters."""
    return Work(new_report("strategies", CATALOGUE_COLUMNS, Rules()), lambda _: catalogue(BUILTINS))

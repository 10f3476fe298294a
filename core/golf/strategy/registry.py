"""Golf's strategies by name, with the descriptions and parameters that `strategies` lists."""

from collections.abc import Sequence

from ...engine.policy import PolicyTable
from ...game import registry
from ...game.callbacks import CallbackPolicy
from ...game.registry import Registry
from ...inputs.specs import Builtin, Parameter, StrategySpec
from ...inputs.validators import (
    BOOLEAN,
    PROBABILITY_VALUE,
    number_between,
    or_none,
)
from ..rules.settings import Rules
from . import chart, expert_tables, heuristics, induction, user_functions, winner_tables

# What a built strategy can be: a table, one of the two compiled readers, or a user's function.
AnyPolicy = PolicyTable | expert_tables.ExpertPolicy | winner_tables.WinnerPolicy | CallbackPolicy
GolfTable = registry.TableSetup[Rules, AnyPolicy]


def _lookahead(rules: Rules, players: int) -> PolicyTable:
    return induction.lookahead(rules, players).policy


_BUILTINS = {
    "flip": Builtin("Only turns its cards up.", heuristics.flip),
    "random": Builtin(
        "Takes, keeps, rejects or flips with equal chances, in any slot.", heuristics.random
    ),
    "threshold": Builtin(
        "A rule of thumb: take a low or matching card, else draw; give up the worst card.",
        heuristics.threshold,
        {
            "take": Parameter(
                3, number_between(-21, 20), "The highest value that it takes from the pile."
            ),
            "unknown": Parameter(
                6, number_between(-20, 20), "What it supposes an unknown card to be worth."
            ),
            "pairs": Parameter(
                "true", BOOLEAN, "Whether it looks for matches, whatever their value."
            ),
        },
    ),
    "chart": Builtin("Follows the chart that `golf solve` prints.", chart.policy),
    "lookahead": Builtin("The best play for its own cards, by backward induction.", _lookahead),
    "expert": Builtin(
        "Reads the whole table: counts cards, and weighs what a discard gives the next player.",
        expert_tables.build,
        {
            "spite": Parameter(
                "auto",
                or_none(PROBABILITY_VALUE, "auto"),
                "What it will pay to cost the next player a point; auto is 1 heads-up, else 0.",
            )
        },
        reads_table=True,
    ),
    "winner": Builtin(
        "Reads the table as expert does, and plays to win the hand or the match.",
        winner_tables.build,
        reads_table=True,
    ),
}

REGISTRY: Registry[Rules, AnyPolicy] = Registry("lookahead", _BUILTINS, user_functions.tabulate)


def checked_table(specs: Sequence[StrategySpec], rules: Rules, players: int) -> GolfTable:
    """Check that the decks suffice and that the strategies exist. They are not built yet."""
    rules.check_table(players)
    return REGISTRY.table(specs, rules, players)

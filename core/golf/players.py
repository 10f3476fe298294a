"""Golf's strategies by name."""

from ..engine.policy import Policy
from ..inputs.specs import Builtin, Parameter
from ..inputs.values import BOOLEAN, CHANCE, or_none, real, whole
from ..runs.roster import Roster
from ..runs.work import Command, Work
from . import chart, induction, simple, view
from .expert import model
from .positions import join_turns
from .rules import Rules

Play = Policy | model.Expert


def _lookahead(rules: Rules, players: int) -> Policy:
    return Policy.sure(join_turns(induction.lookahead(rules, players).moves))


_BUILTINS = {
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
                "auto",
                or_none(CHANCE, "auto"),
                "What it will pay to cost the next player a point; auto is 1 heads-up, else 0.",
            )
        },
    ),
}

ROSTER: Roster[Rules, Play] = Roster("lookahead", _BUILTINS, view.tabulate)


@Command
def strategies() -> Work:
    """The built-in strategies and their parameters."""
    return ROSTER.catalogue(Rules())

"""How closely, and for how long, a game is solved."""

from typing import NamedTuple

from ...inputs.validators import Validator, number_between
from ..rules.settings import MAX_BET

DEFAULT_TOLERANCE = 0.01
MAX_ITERATIONS = 200_000
TOLERANCE = Validator(
    "a number of chips from 1e-06 up, such as 0.01", number_between(1e-6, MAX_BET).convert
)

# The work of the heads-up solver is counted as iterations times nodes times hand classes, and never
# in seconds, so that a solution is the same on every machine.
_MAX_WORK = 2 * 10**10
_QUICK_WORK = 10**9
_GOOD_ENOUGH_ANTES = 0.02
_REPLAY_LOOSENING = 10  # replays are rare, so their errors count for little


class StoppingRule(NamedTuple):
    """When the heads-up solver stops. Exploitabilities are in chips per hand."""

    tolerance: float  # it stops at this exploitability,
    iterations: int | None = None  # or after this many iterations,
    good_enough: float = 0.0  # or at this exploitability, once it has done `quick_work`
    quick_work: int = _QUICK_WORK

    @classmethod
    def of(cls, tolerance: float | None, iterations: int | None, ante: int) -> "StoppingRule":
        """Return the rule for a user's options. With neither, a large tree is solved quickly."""
        if tolerance is None and iterations is None:
            return cls(DEFAULT_TOLERANCE, good_enough=_GOOD_ENOUGH_ANTES * ante)
        return cls(tolerance or DEFAULT_TOLERANCE, iterations)

    def for_replays(self) -> "StoppingRule":
        """Return the looser rule by which the game's replays are solved."""
        return StoppingRule(
            self.tolerance * _REPLAY_LOOSENING,
            good_enough=self.good_enough * _REPLAY_LOOSENING,
            quick_work=self.quick_work // _REPLAY_LOOSENING,
        )

    def max_iterations(self, cells: int) -> int:
        """Return the limit on iterations, for a tree of `cells` nodes times hand classes.

        There is always one, because a game with a rake need not converge.
        """
        return self.iterations or min(MAX_ITERATIONS, _MAX_WORK // cells)

    def target(self, work: int) -> float:
        """Return the exploitability at which the solver stops, after that much work."""
        if work < self.quick_work:
            return self.tolerance
        return max(self.tolerance, self.good_enough)

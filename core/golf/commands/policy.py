"""`golf.policy`: the moves that a strategy would make in a state."""

from ...errors import InputError
from ...inputs.specs import StrategySpec
from ..rules.state import Move, State
from ..simulator.probabilities import build_policy, move_probabilities


def policy(strategy: StrategySpec, state: State) -> dict[Move, float]:
    """Return the probability of each move of `state.legal` that the strategy ever makes."""
    if state.is_over:
        raise InputError("the hand is over, so there is no move to choose")
    return move_probabilities(build_policy(strategy, state.rules, state.players), state)

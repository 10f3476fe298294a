"""`seka.policy`: the moves that a strategy would make in a state."""

from functools import lru_cache
from typing import Any

from ...errors import InputError
from ...inputs.specs import StrategySpec, strategy_label
from ..rules.legality import NamedMove
from ..rules.settings import Rules
from ..rules.state import State, position_of
from ..solver.registry import REGISTRY
from ..strategy.probabilities import probabilities_in_state
from ..strategy.tabular import AnyPolicy


def policy(strategy: StrategySpec, state: State) -> dict[NamedMove, float]:
    """Return the probability of each move that the strategy would make for the seat to act."""
    if state.is_over:
        raise InputError("the hand is over, so there is no move to make")
    spec: Any = strategy if callable(strategy) else strategy_label(strategy)
    players = position_of(state).hand.players
    return probabilities_in_state(state, _built(spec, state.rules, players))


@lru_cache(maxsize=32)
def _built(strategy: Any, rules: Rules, players: int) -> AnyPolicy:
    """Build a strategy once, as a program may ask about many states."""
    return REGISTRY.resolve(strategy, rules, players).build(lambda share: None)

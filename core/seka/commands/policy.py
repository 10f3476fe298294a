"""`policy`: what a strategy would do in a state."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...errors import InputError
from ...inputs.specs import StrategySpec, label
from ..rules.legality import Played
from ..rules.moves import NAMES, SIZED
from ..rules.settings import Rules
from ..rules.state import State
from ..strategy.odds import move_odds
from ..strategy.tabulated import Play
from .registry import REGISTRY


def policy(strategy: StrategySpec, state: State) -> dict[Played, float]:
    """The chance of each move that the strategy makes for the seat whose turn it is."""
    if state.is_over:
        raise InputError("the hand is over, so there is no move to make")
    spec: Any = strategy if callable(strategy) else label(strategy)
    return odds_in(state, _built(spec, state.rules, state._position.hand.players))


def odds_in(state: State, play: Play) -> dict[Played, float]:
    position = state._position
    cards = state._deals[-1][position.seat]
    is_seen = state.view().holding is not None  # until then, any cards will do
    odds = move_odds(play, position, np.array([state._ranking.deck.number_of(cards) if is_seen else 0]))
    return {
        (NAMES[move], amount) if move in SIZED else NAMES[move]: float(chance)
        for (move, amount), (chance,) in odds.items()
        if chance
    }


@lru_cache(maxsize=32)
def _built(strategy: Any, rules: Rules, players: int) -> Play:
    return REGISTRY.resolve(strategy, rules, players).build(lambda share: None)

"""The variables of LANES Seka hands in play, and what the kernel takes and gives."""

from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.lanes import block_type
from ...engine.policy import Policies
from ..rules.lane_betting import House, Part
from ..rules.settings import HAND_SIZE, MOST_PLAYERS

NOBODY = 255
UNCONTESTED, FOLDED, SHOWN = range(3)  # how a seat's first deal ended
POT, MOVES_MADE, RAKE, SHOWDOWN, TIE, CAPPED = range(6)  # the rows of `Outcome.figures`

BLOCK = block_type(
    cards=(np.uint8, HAND_SIZE * MOST_PLAYERS + 1),
    hand=(np.uint16, MOST_PLAYERS),
    holding=(np.uint8, 2),  # for the heads-up shortcut
    seen=(np.uint32, MOST_PLAYERS),  # `group << 8 | strength`
    strength=(np.uint8, MOST_PLAYERS),  # 0 once a player is out
    dealt_in=(np.uint8, MOST_PLAYERS),
    paid=(np.int32, MOST_PLAYERS),
    stake=(np.int32, MOST_PLAYERS),  # what counts towards the bet; always 0 where a call costs it all
    row=(np.uint32, 2),  # each seat's place in its tree, for solved strategies
    bet=np.int32,
    pot=np.int32,
    left=np.uint8,
    opener=np.uint8,
    betting=np.uint8,  # the deal is still being bet on
    acting=np.uint8,  # and the seat whose turn it is has cards
    all_blind=np.uint8,
    wish=np.int32,  # the code of this turn's move
    move=np.uint8,
    cost=np.int32,
    last_payer=np.uint8,
    last_payment=np.int32,
    best=np.uint8,
    winners=np.uint8,
    share=np.int32,
    odd_chips=np.uint8,
    replaying=np.uint8,
    tied_pot=np.int32,
    figures=(np.int32, CAPPED + 1),
)


class Stakes(NamedTuple):
    ante: int
    max_bet: int
    rounds: int
    pays_difference: bool
    blind_costs: Array
    replays: int
    buy_in: Part
    house: House


class Strategies(NamedTuple):
    """Each array has a row for each strategy."""

    policies: Policies
    seen: Array  # [strategy, hand]
    groups: Array
    picks_any_amount: Array
    blind: Array
    join: Array
    map_sizes: Array  # 0 for a strategy that follows no tree
    map_start: Array
    map_limit: Array
    map_next_row: Array


class Setup(NamedTuple):
    seed: Any  # a uint64
    deck: int
    gap: int  # the number that no card has
    stakes: Stakes
    strategies: Strategies


class Outcome(NamedTuple):
    """Indexed [seat or figure, hand]. `hands` and `figures` are filled only if they have rows.

    `hands` is good for its holding alone: the shortcut gives another hand of the same one.
    """

    net: Array
    sharers: Array  # how many shared the pot, or 0 for a loser
    fate: Array
    hands: Array
    figures: Array


class Log(NamedTuple):
    """The story of one block, indexed [deal, ..., lane], or no deals at all if it is not wanted.

    The first `players` steps of a deal are its buy-ins, where `move` is 1 for a seat that was asked. Each
    later step is a turn.
    """

    hand: Array
    dealt_in: Array
    move: Array
    paid: Array

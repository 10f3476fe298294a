"""A function that reads the table, written out as a tree of its answers, which kernels can respond to."""

from functools import partial

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import MixBook, Policy
from ...errors import InputError
from ...game.functions import Live, SeesTheTable
from ...report import Progress
from ..rules.moves import BLIND, FOLD, Move
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import several
from ..rules.view import view_of, with_cards
from ..strategy.choices import MOVE_BITS, code
from ..strategy.functions import choices_in
from ..strategy.odds import move_odds
from ..strategy.tabulated import Tabulated, Translation
from .sizes import Sizes, amounts, offered

MOST_POSITIONS = 200_000


def transcribe(live: Live, start: Position, sizes: Sizes, progress: Progress) -> Tabulated:
    """It covers every position that can arise when one seat plays as it likes, with `sizes`."""
    ranking, players, book = ranking_of(start.rules), start.hand.players, MixBook()
    dealt = np.flatnonzero(ranking.deck.dealt)
    examples = dealt[np.unique(ranking.holding[dealt], return_index=True)[1]]
    blind, join = np.zeros(players), np.zeros((players, players))
    # Each row's position, the holdings with which each seat comes there, and a mask of the seats that never do.
    rows, entries, edges = [(start, np.ones((players, len(examples)), bool), 0)], [], []
    for row, (position, comes, strayed) in enumerate(rows):  # the list grows as it is read
        progress(0)
        mixes = _answers(live, position.looked)
        entries.append([book.number(mix) for mix in mixes])
        here = Tabulated(Policy.of(np.arange(len(mixes)), mixes), ranking.holding, blind, join)
        odds = move_odds(here, position.looked, examples, partial(amounts, sizes))
        moves, seat = {*odds, *offered(position.looked, sizes)}, position.seat
        if position.may_blind:
            blind[seat] = move_odds(live, position, examples)[Move(BLIND)][0]
            odds = {move: chance * (1 - blind[seat]) for move, chance in odds.items()} | {Move(BLIND): blind[[seat]]}
        for move in sorted({*moves, *odds}):
            after, going = (position if move.move == BLIND else position.looked).after(move), comes.copy()
            going[seat] &= odds.get(move, 0) > 0
            astray = strayed | (not going[seat].any()) << seat
            is_followed = not (after.is_over or several(astray) or astray & ~after.hand.live)
            edges.append((row, *move, len(rows) if is_followed else -1))
            rows += [(after, going, astray)] * is_followed
        if len(rows) > MOST_POSITIONS:
            raise InputError(
                f"{live.name} reads the table, so it is asked about every position, and there are more than "
                f"{MOST_POSITIONS:,}; use fewer --players, --sizes or --rounds"
            )
    entries.append([book.number({code(FOLD): 1.0})] * len(examples))
    policy = book.policy(np.array(entries, np.uint32))
    return Tabulated(policy, ranking.holding, blind, join, _translation(np.array(edges), len(rows), players))


def _answers(live: Live, position: Position) -> list[dict[int, float]]:
    """By holding."""
    view, holdings = view_of(position, position.seat, None, None), ranking_of(position.rules).holdings
    try:
        with live.asking() as caller:
            return [choices_in(position, caller.ask(with_cards(view, holding, None))) for holding in holdings]
    except SeesTheTable:
        raise InputError(f"{live.name} reads view.cards, and such a strategy can be exploited only heads-up") from None


def _translation(edges: Array, rows: int, players: int) -> Translation:
    """From sorted edges (row, move, amount, next row or -1). Every amount is read as itself."""
    row, move, amount, child = edges.T
    key = row << MOVE_BITS | move
    size = np.arange(len(key)) - np.searchsorted(key, key)
    limit = np.full((rows << MOVE_BITS, size.max() + 1), 2**31 - 1, np.int32)
    next_row = np.full(limit.shape, rows, np.uint32)
    limit[key[size > 0], size[size > 0] - 1] = amount[np.flatnonzero(size) - 1]
    next_row[key, size] = np.where(child < 0, rows, child)
    return Translation(rows, limit.shape[1], limit.ravel(), next_row.ravel(), np.zeros((players + 1, players), int))

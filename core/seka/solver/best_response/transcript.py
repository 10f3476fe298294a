"""A function that reads the table, written out as a tree of its answers, which kernels can respond to."""

from functools import partial

import numpy as np

from ....engine.policy import MixedStrategyIndex, PolicyTable
from ....errors import InputError
from ....game.callbacks import CallbackPolicy, NeedsCallback
from ....report import Progress
from ...rules.moves import BLIND, FOLD, Move, move_code
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.seats import several_bits
from ...rules.view import view_of, with_cards
from ...strategy.bet_sizes import BetSizes, abstract_moves, legal_amounts
from ...strategy.probabilities import move_probabilities
from ...strategy.tabular import TabularPolicy
from ...strategy.tree import EDGE, NODE, OFF_TREE, observed_move_code
from ...strategy.user_functions import answer_choices
from ..solved_tree import root_at
from ..tree_policy import tree_of_edges

MAX_POSITIONS = 200_000


def transcribe(
    live: CallbackPolicy, start: Position, sizes: BetSizes, progress: Progress
) -> TabularPolicy:
    """It covers every position that can arise when one seat plays as it likes, with `sizes`."""
    ranking, players, book = ranking_of(start.rules), start.hand.players, MixedStrategyIndex()
    dealt = np.flatnonzero(ranking.deck.dealt)
    examples = dealt[np.unique(ranking.holding[dealt], return_index=True)[1]]
    blind, join = np.zeros(players), np.zeros((players, players))
    # Each row's position, the holdings with which each seat comes there, and a mask of the seats that never do.
    rows = [(start, np.ones((players, len(examples)), bool), 0)]
    entries, nodes, sources, edges = [], [], [], []
    for row, (position, comes, strayed) in enumerate(rows):  # the list grows as it is read
        progress(0)
        mixes = _answers(live, position.after_looking)
        entries.append([book.number(mix) for mix in mixes])
        here = TabularPolicy(
            PolicyTable.of(np.arange(len(mixes)), mixes), ranking.holding, blind, join
        )
        odds = move_probabilities(
            here, position.after_looking, examples, partial(legal_amounts, sizes)
        )
        moves, seat = {*odds, *abstract_moves(position.after_looking, sizes)}, position.seat
        if position.may_blind:
            blind[seat] = move_probabilities(live, position, examples)[Move(BLIND)][0]
            odds = {move: chance * (1 - blind[seat]) for move, chance in odds.items()} | {
                Move(BLIND): blind[[seat]]
            }
        nodes.append((0, position.seat, blind[seat]))
        for move in sorted({*moves, *odds}):
            going = comes.copy()
            going[seat] &= odds.get(move, 0) > 0
            astray = strayed | (not going[seat].any()) << seat
            for after in (position if move.move == BLIND else position.after_looking).successors(
                move
            ):
                is_followed = not (
                    after.is_over or several_bits(astray) or astray & ~after.hand.live
                )
                made = observed_move_code(move.move, after.hand.bet, after.steps[-1].loser != seat)
                sources.append(row)
                edges.append((made, len(rows) if is_followed else OFF_TREE))
                rows += [(after, going, astray)] * is_followed
        if len(rows) > MAX_POSITIONS:
            raise InputError(
                f"{live.name} reads the table, so it is asked about every position, and there are more than "
                f"{MAX_POSITIONS:,}; use fewer --players, --sizes or --rounds"
            )
    entries.append([book.number({move_code(FOLD): 1.0})] * len(examples))
    policy = book.policy(np.array(entries, np.uint32))
    tree = tree_of_edges(
        np.array(nodes, NODE), np.array(sources), np.array(edges, EDGE), root_at(start), np.minimum
    )
    return TabularPolicy(policy, ranking.holding, blind, join, tree)


def _answers(live: CallbackPolicy, position: Position) -> list[dict[int, float]]:
    """By holding."""
    view, holdings = (
        view_of(position, position.seat, None, None),
        ranking_of(position.rules).holdings,
    )
    try:
        with live.calling() as caller:
            return [
                answer_choices(position, caller.ask(with_cards(view, holding, None)))
                for holding in holdings
            ]
    except NeedsCallback:
        raise InputError(
            f"{live.name} reads view.cards, and such a strategy can be exploited only heads-up"
        ) from None

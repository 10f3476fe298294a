"""Any strategy's odds over moves in a position, for many hands at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from ...engine.arrays import Array
from ...game.functions import Live, SeesTheTable
from ..rules import betting
from ..rules.moves import BLIND, DECLINE, JOIN, LOOK, PRICED, SIZED, Move
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import count, has
from ..rules.situations import situation
from ..rules.view import view_of, with_cards
from .choices import ANY, MOVE_BITS, follow, legal_amount, legal_move, skips_turns
from .functions import chance_without_cards, choices_in
from .tabulated import Play, Tabulated

Spread = Callable[[int, int], Iterable[int]]  # the amounts from a least to a most that stand for "any amount"


def every_amount(least: int, most: int) -> range:
    return range(least, most + 1)


def move_odds(play: Play, position: Position, hands: Array, spread: Spread = every_amount) -> dict[Move, Array]:
    """The chance of each move that it makes, with each of some hands of the deck."""
    _, stakes, hand, _ = position
    moves = betting.legal(hand, stakes)
    if hand.invited or hand.blind:
        yes, no = (JOIN, DECLINE) if hand.invited else (BLIND, LOOK)
        chance = np.full(len(hands), _chance_unseen(play, position) * has(moves, yes))
        return {Move(yes): chance, Move(no): 1 - chance}
    odds: dict[Move, Array] = {}
    choices = _asked(play, position, hands) if isinstance(play, Live) else _looked_up(play, position, hands)
    for choice, chance in choices.items():
        move = legal_move(moves, choice)
        amounts = [legal_amount(hand, stakes, move, choice) * (move in PRICED)]
        if choice == ANY << MOVE_BITS | move and move in SIZED:
            amounts = list(spread(*position.span(move)))
        for amount in amounts:
            odds[Move(move, amount)] = odds.get(Move(move, amount), 0) + chance / len(amounts)
    return odds


def _chance_unseen(play: Play, position: Position) -> float:
    hand = position.hand
    if isinstance(play, Live):
        with play.asking() as caller:
            return chance_without_cards(caller, view_of(position, hand.seat, None, None))
    tied = count(hand.winners)
    return float(play.join[tied, count(hand.live) - tied] if hand.invited else play.blind[hand.seat])


def row_of(play: Tabulated, position: Position) -> int:
    hand, tree = position.hand, play.tree
    row = (
        int(tree.roots[0 if hand.replay else hand.players, hand.seat])
        if tree.rows and not skips_turns(hand)
        else tree.rows
    )
    for step in position.steps if row < tree.rows else ():
        if step.replay == hand.replay and step.move not in (JOIN, DECLINE):
            row = follow(tree.limit, tree.next_row, tree.rows, tree.sizes, row, step.move, step.bet)
    return row + (situation(hand, position.stakes, play.players) if row == tree.rows and play.knows_situations else 0)


def _looked_up(play: Tabulated, position: Position, hands: Array) -> dict[int, Array]:
    mixes = play.policy.entries[row_of(play, position) * play.groups + play.group[hands]]
    choices, chances = play.policy.moves[mixes], play.policy.odds[mixes]
    return {each: (chances * (choices == each)).sum(axis=1) for each in np.unique(choices[chances > 0]).tolist()}


def _asked(play: Live, position: Position, hands: Array) -> Mapping[int, Array]:
    """It is asked once for each holding or, if it reads the cards themselves, for each hand."""
    ranking = ranking_of(position.rules)
    holdings, chances = ranking.holding[hands], defaultdict[int, Array](lambda: np.zeros(len(hands)))
    view = view_of(position, position.seat, None, None)
    with play.asking() as caller:

        def ask(holding: int, cards: tuple[str, ...] | None, which: Array | int) -> None:
            answer = caller.ask(with_cards(view, ranking.holdings[holding], cards))
            for choice, chance in choices_in(position, answer).items():
                chances[choice][which] = chance

        for holding in np.unique(holdings).tolist():
            try:
                ask(holding, None, holdings == holding)
            except SeesTheTable:
                for place in np.flatnonzero(holdings == holding).tolist():
                    ask(holding, ranking.deck.hand_names[hands[place]], place)
    return chances

"""Any strategy's odds over moves in a position, for many hands at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from ...engine.arrays import Array
from ...game.functions import Live, SeesTheTable
from ..rules import betting
from ..rules.moves import ANY, BLIND, DECLINE, JOIN, LOOK, PRICED, SIZED, Move, code
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import count, has
from ..rules.situations import situation
from ..rules.view import view_of, with_cards
from .choices import legal_amount, legal_move
from .functions import chance_without_cards, choices_in
from .tabulated import Play, Tabulated
from .tree import OFF, as_read, caught_up, chance_unseen, follow, root_of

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
        if choice == code(move, ANY) and move in SIZED:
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
    usual = play.join[tied, count(hand.live) - tied] if hand.invited else play.blind[hand.seat]
    return chance_unseen(play.tree, play.tree.roots, node_of(play, position, hand.seat), hand, float(usual))


def node_of(play: Tabulated, position: Position, seat: int) -> int:
    """A seat's place in its strategy's tree, or OFF."""
    hand, tree = position.hand, play.tree
    if not hand.is_dealt or (root := root_of(tree.roots, hand, seat)) == OFF:
        return OFF
    node, steps = int(tree.roots[root]["node"]), position.betting_steps[tree.roots[root]["moves_before"] :]
    for at, step in enumerate(steps):
        has_paid_since = sum({1 << later.seat for later in steps[at:] if later.paid})
        node = caught_up(tree, node, step.seat, hand.dealt_in, hand.live & ~hand.funded & ~has_paid_since)
        node = follow(tree, node, as_read(step.move, step.bet, step.loser != step.seat))
    return caught_up(tree, node, hand.seat, hand.dealt_in, hand.live & ~hand.funded)


def _looked_up(play: Tabulated, position: Position, hands: Array) -> dict[int, Array]:
    if (row := node_of(play, position, position.seat)) == OFF:
        row = play.tree.size + play.knows_situations * situation(position.hand, position.stakes, play.players)
    mixes = play.policy.entries[row * play.groups + play.group[hands]]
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

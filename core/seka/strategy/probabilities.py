"""Any strategy's odds over moves in a position, for many hands at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from ...engine.arrays import Array
from ...game.callbacks import CallbackPolicy, NeedsCallback
from ..rules import betting
from ..rules.legality import NamedMove
from ..rules.moves import (
    ANY_AMOUNT,
    BLIND,
    DECLINE,
    JOIN,
    LOOK,
    MOVE_NAMES,
    PRICED_MOVES,
    SIZED_MOVES,
    Move,
    move_code,
)
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import bit_count, has_bit
from ..rules.situations import situation_index
from ..rules.state import State, dealt_cards, position_of, ranking_in
from ..rules.view import view_of, with_cards
from .choices import legal_amount, legal_move
from .tabular import AnyPolicy, TabularPolicy
from .tree import (
    OFF_TREE,
    observed_move_code,
    root_of,
    skip_all_in_seats,
    translate_action,
    tree_blind_or_join_probability,
)
from .user_functions import answer_choices, ask_blind_or_join

AmountSpread = Callable[
    [int, int], Iterable[int]
]  # the amounts from a least to a most that stand for "any amount"


def every_amount(least: int, most: int) -> range:
    return range(least, most + 1)


def move_probabilities(
    play: AnyPolicy, position: Position, hands: Array, spread: AmountSpread = every_amount
) -> dict[Move, Array]:
    """The chance of each move that it makes, with each of some hands of the deck."""
    _, stakes, hand, _ = position
    moves = betting.legal_moves(hand, stakes)
    if hand.invited or hand.blind:
        yes, no = (JOIN, DECLINE) if hand.invited else (BLIND, LOOK)
        chance = np.full(len(hands), _chance_unseen(play, position) * has_bit(moves, yes))
        return {Move(yes): chance, Move(no): 1 - chance}
    odds: dict[Move, Array] = {}
    choices = (
        _asked(play, position, hands)
        if isinstance(play, CallbackPolicy)
        else _looked_up(play, position, hands)
    )
    for choice, chance in choices.items():
        move = legal_move(moves, choice)
        amounts = [legal_amount(hand, stakes, move, choice) * (move in PRICED_MOVES)]
        if choice == move_code(move, ANY_AMOUNT) and move in SIZED_MOVES:
            amounts = list(spread(*position.amount_range(move)))
        for amount in amounts:
            odds[Move(move, amount)] = odds.get(Move(move, amount), 0) + chance / len(amounts)
    return odds


def _chance_unseen(play: AnyPolicy, position: Position) -> float:
    hand = position.hand
    if isinstance(play, CallbackPolicy):
        with play.calling() as caller:
            return ask_blind_or_join(caller, view_of(position, hand.seat, None, None))
    tied = bit_count(hand.winners)
    usual = play.join[tied, bit_count(hand.live) - tied] if hand.invited else play.blind[hand.seat]
    return tree_blind_or_join_probability(
        play.tree, play.tree.roots, node_of(play, position, hand.seat), hand, float(usual)
    )


def node_of(play: TabularPolicy, position: Position, seat: int) -> int:
    """A seat's place in its strategy's tree, or OFF."""
    hand, tree = position.hand, play.tree
    if not hand.is_dealt or (root := root_of(tree.roots, hand, seat)) == OFF_TREE:
        return OFF_TREE
    node, steps = (
        int(tree.roots[root]["node"]),
        position.betting_steps[tree.roots[root]["moves_before"] :],
    )
    for at, step in enumerate(steps):
        has_paid_since = sum({1 << later.seat for later in steps[at:] if later.paid})
        node = skip_all_in_seats(
            tree, node, step.seat, hand.dealt_in, hand.live & ~hand.funded & ~has_paid_since
        )
        node = translate_action(
            tree, node, observed_move_code(step.move, step.bet, step.loser != step.seat)
        )
    return skip_all_in_seats(tree, node, hand.seat, hand.dealt_in, hand.live & ~hand.funded)


def _looked_up(play: TabularPolicy, position: Position, hands: Array) -> dict[int, Array]:
    if (row := node_of(play, position, position.seat)) == OFF_TREE:
        row = play.tree.size + play.has_situations * situation_index(
            position.hand, position.betting_rules, play.players
        )
    mixes = play.policy.entries[row * play.buckets + play.bucket[hands]]
    choices, chances = play.policy.moves[mixes], play.policy.probabilities[mixes]
    return {
        each: (chances * (choices == each)).sum(axis=1)
        for each in np.unique(choices[chances > 0]).tolist()
    }


def _asked(play: CallbackPolicy, position: Position, hands: Array) -> Mapping[int, Array]:
    """It is asked once for each holding or, if it reads the cards themselves, for each hand."""
    ranking = ranking_of(position.rules)
    holdings, chances = (
        ranking.holding[hands],
        defaultdict[int, Array](lambda: np.zeros(len(hands))),
    )
    view = view_of(position, position.seat, None, None)
    with play.calling() as caller:

        def ask(holding: int, cards: tuple[str, ...] | None, which: Array | int) -> None:
            answer = caller.ask(with_cards(view, ranking.holdings[holding], cards))
            for choice, chance in answer_choices(position, answer).items():
                chances[choice][which] = chance

        for holding in np.unique(holdings).tolist():
            try:
                ask(holding, None, holdings == holding)
            except NeedsCallback:
                for place in np.flatnonzero(holdings == holding).tolist():
                    ask(holding, ranking.deck.hand_names[hands[place]], place)
    return chances


def probabilities_in_state(state: State, play: AnyPolicy) -> dict[NamedMove, float]:
    position = position_of(state)
    cards = dealt_cards(state)[-1][position.seat]
    is_seen = state.view().holding is not None  # until then, any cards will do
    odds = move_probabilities(
        play, position, np.array([ranking_in(state).deck.number_of(cards) if is_seen else 0])
    )
    return {
        (MOVE_NAMES[move], amount) if move in SIZED_MOVES else MOVE_NAMES[move]: float(chance)
        for (move, amount), (chance,) in odds.items()
        if chance
    }

"""Any policy's probabilities of moves in a position, for many hands at once.

This is the Python counterpart of lineup.py, and needs no compiled code.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from operator import add

import numpy as np

from ...engine.arrays import Array
from ...game.callbacks import CallbackPolicy, NeedsCallback
from ..rules import betting
from ..rules.hand import HandState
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
    Step,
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

# Given the least and the most that are legal, it returns the amounts that stand for ANY_AMOUNT.
AmountSpread = Callable[[int, int], Iterable[int]]

_CACHED_STEPS = 2**16
_CACHED_ROWS = 2**12


def every_amount(least: int, most: int) -> range:
    """Return all the amounts from `least` to `most`, which is the exact `AmountSpread`."""
    return range(least, most + 1)


def move_probabilities(
    policy: AnyPolicy, position: Position, hands: Array, spread: AmountSpread = every_amount
) -> dict[Move, Array]:
    """Return each legal move that a policy may make, with its probability for each of `hands`.

    `hands` are rows of `Deck.hands`.
    """
    hand = position.hand
    moves = betting.legal_moves(hand, position.betting_rules)
    if hand.invited or hand.blind:
        accept, refuse = (JOIN, DECLINE) if hand.invited else (BLIND, LOOK)
        willing = _blind_or_join_probability(policy, position)
        accepts = np.full(len(hands), willing if has_bit(moves, accept) else 0.0)
        return {Move(accept): accepts, Move(refuse): 1 - accepts}
    if isinstance(policy, CallbackPolicy):
        choices = _asked_choices(policy, position, hands)
    else:
        choices = _tabulated_choices(policy, position, hands)
    probabilities: dict[Move, Array] = {}
    for choice, probability in choices.items():
        move = legal_move(moves, choice)
        if move not in PRICED_MOVES:
            amounts = [0]
        elif move in SIZED_MOVES and choice == move_code(move, ANY_AMOUNT):
            amounts = list(spread(*position.amount_range(move)))
        else:
            amounts = [legal_amount(hand, position.betting_rules, move, choice)]
        for amount in amounts:
            played = Move(move, amount)
            probabilities[played] = probabilities.get(played, 0) + probability / len(amounts)
    return probabilities


def _blind_or_join_probability(policy: AnyPolicy, position: Position) -> float:
    hand = position.hand
    if isinstance(policy, CallbackPolicy):
        with policy.calling() as caller:
            return ask_blind_or_join(caller, view_of(position, hand.seat, None, None))
    tied = bit_count(hand.winners)
    joined = bit_count(hand.live) - tied
    off_tree = float(policy.join[tied, joined] if hand.invited else policy.blind[hand.seat])
    node = node_of(policy, position, hand.seat)
    return tree_blind_or_join_probability(policy.tree, policy.tree.roots, node, hand, off_tree)


def node_of(policy: TabularPolicy, position: Position, seat: int) -> int:
    """Return a seat's node in its policy's tree, or OFF_TREE, by following this deal's moves."""
    hand = position.hand
    tree = policy.tree
    reader = _reader_of(policy)
    root = reader.root(hand, seat) if hand.is_dealt else OFF_TREE
    if root == OFF_TREE:
        return OFF_TREE
    node = int(tree.roots[root]["node"])
    steps = position.betting_steps[tree.roots[root]["moves_before"] :]
    all_in = hand.live & ~hand.funded
    for number, step in enumerate(steps):
        all_in_then = all_in
        if all_in:  # a seat that is all in now was not yet at this step, if it has paid since
            all_in_then &= ~sum({1 << later.seat for later in steps[number:] if later.paid})
        node = reader.node_after(node, step, hand.dealt_in, all_in_then)
    return skip_all_in_seats(tree, node, hand.seat, hand.dealt_in, all_in)


class _PolicyReader:
    """Look-ups in a policy that are slow in Python, and that the positions of a game tree share."""

    def __init__(self, policy: TabularPolicy) -> None:
        self._policy = policy
        self._last_root: tuple[tuple[int, ...], int] = ((), OFF_TREE)
        self.node_after = lru_cache(_CACHED_STEPS)(self._node_after)
        self.choices_in_row = lru_cache(_CACHED_ROWS)(self._choices_in_row)

    def root(self, hand: HandState, seat: int) -> int:
        """Return `root_of`, which depends only on how the deal began."""
        carried = hand.pot - sum(hand.wagered)
        key = (seat, hand.dealt_in, carried, *map(add, hand.chips, hand.wagered))
        last_key, root = self._last_root
        if key != last_key:
            root = root_of(self._policy.tree.roots, hand, seat)
            self._last_root = (key, root)
        return root

    def _node_after(self, node: int, step: Step, dealt_in: int, all_in: int) -> int:
        tree = self._policy.tree
        node = skip_all_in_seats(tree, node, step.seat, dealt_in, all_in)
        code = observed_move_code(step.move, step.bet, step.loser != step.seat)
        return translate_action(tree, node, code)

    def _choices_in_row(self, row: int) -> tuple[Array, Array]:
        """Return the choices in a row of the table, and [choice, bucket]: their probabilities."""
        table = self._policy.policy
        buckets = self._policy.buckets
        mixed_strategies = table.entries[row * buckets : (row + 1) * buckets]
        probabilities = table.probabilities[mixed_strategies]
        bucket, column = np.nonzero(probabilities)
        codes = table.moves[mixed_strategies[bucket], column]
        choices, choice_index = np.unique(codes, return_inverse=True)
        cells = choice_index * buckets + bucket
        sums = np.bincount(cells, probabilities[bucket, column], len(choices) * buckets)
        return choices, sums.reshape(len(choices), buckets)


_reader_of = lru_cache(maxsize=2)(_PolicyReader)


def _tabulated_choices(
    policy: TabularPolicy, position: Position, hands: Array
) -> Mapping[int, Array]:
    """Return the probability of each choice, by hand, from a policy's table."""
    row = node_of(policy, position, position.seat)
    if row == OFF_TREE:
        row = policy.tree.size
        if policy.has_situations:
            row += situation_index(position.hand, position.betting_rules, policy.players)
    choices, by_bucket = _reader_of(policy).choices_in_row(row)
    by_hand = by_bucket[:, policy.bucket[hands]]
    is_played = by_hand.any(axis=1)
    return dict(zip(choices[is_played].tolist(), by_hand[is_played]))


def _asked_choices(policy: CallbackPolicy, position: Position, hands: Array) -> Mapping[int, Array]:
    """Return the probability of each choice, by hand, from a user's function.

    The function is asked once for each holding or, if it reads the cards, once for each hand.
    """
    ranking = ranking_of(position.rules)
    holdings = ranking.holding[hands]
    probabilities = defaultdict[int, Array](lambda: np.zeros(len(hands)))
    view = view_of(position, position.seat, None, None)
    with policy.calling() as caller:

        def ask(holding: int, cards: tuple[str, ...] | None, indices: Array | int) -> None:
            answer = caller.ask(with_cards(view, ranking.holdings[holding], cards))
            for choice, probability in answer_choices(position, answer).items():
                probabilities[choice][indices] = probability

        for holding in np.unique(holdings).tolist():
            indices = np.flatnonzero(holdings == holding)
            try:
                ask(holding, None, indices)
            except NeedsCallback:
                for index in indices.tolist():
                    ask(holding, ranking.deck.hand_names[hands[index]], index)
    return probabilities


def probabilities_in_state(state: State, policy: AnyPolicy) -> dict[NamedMove, float]:
    """Return the probability of each move that a policy may make, as `State.after` takes it."""
    position = position_of(state)
    hand = 0  # until the player has looked, any cards will do
    if state.view().holding is not None:
        hand = ranking_in(state).deck.number_of(dealt_cards(state)[-1][position.seat])
    by_move = move_probabilities(policy, position, np.array([hand]))
    named: dict[NamedMove, float] = {}
    for (move, amount), (probability,) in by_move.items():
        if probability:
            name = MOVE_NAMES[move]
            named[(name, amount) if move in SIZED_MOVES else name] = float(probability)
    return named

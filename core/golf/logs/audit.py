"""Turning a logged hand of Golf into evidence for an audit.

To an honest player, a card that comes to light is equally likely to be any card that nobody has
seen. So its cost has a known mean and variance. A cheat draws cheaper cards than that from the
stock, or gives up their own unseen cards just when those are expensive.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ...errors import InputError
from ...game.audit import AuditedHand, PeekingEvidence
from ...game.checking import Record, check_players, required_list
from ...game.significance import DeckShape
from ..rules.scoring import NOT_SEEN, ranks_of, scorer
from ..rules.settings import Rules
from ..rules.state import State, has_unseen_cards
from .referee import first_state

# What a card adds to a score, as a multiple of its value, by how many of its rank are held:
# alone it counts, and beside one other it cancels that card. Any more are taken to add nothing.
_SIGN_BY_COPIES_HELD = {0: 1, 1: -1}


def observe_hand(record: Record, rules: Rules) -> list[AuditedHand]:
    """Return a list of one `AuditedHand`, as `logged_hands` expects of a referee.

    The turns count up to any fault, since leaving out the hands that a server gets wrong would
    bias the rest.
    """
    first = first_state(record, rules)
    check_players(record, first.players)
    moves = required_list(record, "moves")
    last = first
    with suppress(InputError):
        for move in moves:
            last = last.after(move if type(move) is dict else {})

    deck = DeckShape.of(rules.rank_counts(first.players))
    cards = [None if NOT_SEEN in hand else ranks_of(hand) for hand in first.cards]
    if has_unseen_cards(last):
        return [AuditedHand(deck, cards)]
    audited = AuditedHand(
        deck,
        cards,
        is_ordered=True,
        strengths=[-scorer(rules)(hand) for hand in first.cards],
        evidence=list(_peeking_evidence(last)),
        face_up=ranks_of(first.pile),
    )
    return [audited]


def _peeking_evidence(last: State) -> Iterator[PeekingEvidence]:
    """Yield evidence for each card that was drawn, and each unseen slot that was turned up."""
    start = last.start
    rules = last.rules
    known_by_seat = [dict(enumerate(hand[: rules.peek], 1)) for hand in start.dealt]  # by slot
    unseen = Counter(rules.cards_in_play(last.players))
    unseen[start.top] -= 1
    for known in known_by_seat:
        unseen.subtract(known.values())

    cards_in_stock = rules.stock(last.players)  # later draws are of cards that have been seen
    for turn in last.turns:
        seat = turn.seat - 1
        known = known_by_seat[seat]
        if turn.drawn and cards_in_stock:
            cards_in_stock -= 1
            cost, variance = _excess_cost(turn.drawn, known.values(), unseen, rules)
            unseen[turn.drawn] -= 1
            yield PeekingEvidence("peeking-stock", seat, -cost, variance)
        if turn.slot not in known:
            card = start.dealt[seat][turn.slot - 1]
            cost, variance = _excess_cost(card, known.values(), unseen, rules)
            unseen[card] -= 1
            is_given_up = turn.move in ("take", "keep")
            yield PeekingEvidence("peeking", seat, cost, variance, choice=float(is_given_up))
        known[turn.slot] = turn.shown


def _excess_cost(
    card: str, held: Iterable[str], unseen: Counter[str], rules: Rules
) -> tuple[float, float]:
    """Return how much more `card` costs than the mean of the `unseen`, and the variance of that.

    A cost is what the card would add to the score of a player who knows the cards `held`.
    """
    ranks_held = list(held)
    costs = {
        rank: rules.values[rank] * _SIGN_BY_COPIES_HELD.get(ranks_held.count(rank), 0)
        for rank in unseen
    }
    mean = sum(costs[rank] * count for rank, count in unseen.items()) / unseen.total()
    squares = sum((costs[rank] - mean) ** 2 * count for rank, count in unseen.items())
    return costs[card] - mean, squares / unseen.total()

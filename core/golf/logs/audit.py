"""What a logged hand of Golf tells an audit."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ...errors import InputError
from ...game.audit import AuditedHand, PeekingEvidence
from ...game.checking import Record, check_players, required_list
from ...game.significance import DeckShape
from ..rules.scoring import NOT_SEEN, ranks_of, scorer
from ..rules.settings import RANKS, Rules
from ..rules.state import State, has_unseen_cards
from .referee import first_state


def observe_hand(record: Record, rules: Rules) -> list[AuditedHand]:
    """The turns count up to any fault: leaving out the hands that a server gets wrong would bias the rest."""
    first = last = first_state(record, rules)
    check_players(record, first.players)
    moves = required_list(record, "moves")
    with suppress(InputError):
        for move in moves:
            last = last.after(move if type(move) is dict else {})
    deck = DeckShape(len(RANKS) * rules.copies(first.players), len(RANKS))
    cards = [None if NOT_SEEN in hand else ranks_of(hand) for hand in first.cards]
    if has_unseen_cards(last):
        return [AuditedHand(deck, cards)]
    strengths = [-scorer(rules)(hand) for hand in first.cards]
    return [AuditedHand(deck, cards, True, strengths, list(_clues(last)), ranks_of(first.pile))]


def _clues(last: State) -> Iterator[PeekingEvidence]:
    """A card that comes to light is as likely to be any that nobody has seen, unless the player knew what it was."""
    start, rules, draws = last.start, last.rules, 0
    known = [dict(enumerate(hand[: rules.peek], 1)) for hand in start.dealt]  # by seat and slot
    unseen = Counter(RANKS * rules.copies(last.players))
    unseen.subtract([start.top, *(card for cards in known for card in cards.values())])

    def revealed(card: str, held: list[str]) -> tuple[float, float]:
        """How much more the card costs beside those `held` than was to be expected, and the variance of that."""
        costs = {
            rank: rules.values[rank] * {0: 1, 1: -1}.get(held.count(rank), 0) for rank in RANKS
        }
        mean = sum(costs[rank] * count for rank, count in unseen.items()) / unseen.total()
        variance = (
            sum((costs[rank] - mean) ** 2 * count for rank, count in unseen.items())
            / unseen.total()
        )
        unseen[card] -= 1
        return costs[card] - mean, variance

    for turn in last.turns:
        seat, own = turn.seat - 1, known[turn.seat - 1]
        draws += turn.drawn is not None
        if turn.drawn and draws <= rules.stock(
            last.players
        ):  # later draws are of cards that have been seen
            cost, variance = revealed(turn.drawn, list(own.values()))
            yield PeekingEvidence("peeking-stock", seat, -cost, variance)
        if turn.slot not in own:
            cost, variance = revealed(start.dealt[seat][turn.slot - 1], list(own.values()))
            yield PeekingEvidence(
                "peeking", seat, cost, variance, choice=turn.move in ("take", "keep")
            )
        own[turn.slot] = turn.shown

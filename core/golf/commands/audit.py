"""`audit`: test a log's shuffle, and its players for peeking."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ...errors import InputError
from ...files import FilePath
from ...game.audit import Clue, Observed, audit_work
from ...game.checking import Record, check_players, list_at
from ...game.evidence import Deck
from ...runs.work import Command, Work
from ..rules.scoring import NOT_SEEN, ranks_of, scorer
from ..rules.settings import RANKS, Rules, RulesSource
from ..rules.state import State
from .check import first_state


@Command
def audit(file: FilePath, *, encoding: str | None = None, rules: RulesSource = None) -> Work:
    """A row for each test of the shuffle or of a player, with its verdict."""
    return audit_work(file, _observe, ["peeking", "peeking-stock"], Rules.load(rules), encoding)


def _observe(record: Record, rules: Rules) -> list[Observed]:
    """The turns count up to any fault: leaving out the hands that a server gets wrong would bias the rest."""
    first = last = first_state(record, rules)
    check_players(record, first.players)
    moves = list_at(record, "moves")
    with suppress(InputError):
        for move in moves:
            last = last.after(move if type(move) is dict else {})
    deck = Deck(len(RANKS) * rules.copies(first.players), len(RANKS))
    cards = [None if NOT_SEEN in hand else ranks_of(hand) for hand in first.cards]
    if last._has_unseen:
        return [Observed(deck, cards)]
    strengths = [-scorer(rules)(hand) for hand in first.cards]
    return [Observed(deck, cards, True, strengths, list(_clues(last)), ranks_of(first.pile))]


def _clues(last: State) -> Iterator[Clue]:
    """A card that comes to light is as likely to be any that nobody has seen, unless the player knew what it was."""
    start, rules, draws = last.start, last.rules, 0
    known = [dict(enumerate(hand[: rules.peek], 1)) for hand in start.dealt]  # by seat and slot
    unseen = Counter(RANKS * rules.copies(last.players))
    unseen.subtract([start.top, *(card for cards in known for card in cards.values())])

    def revealed(card: str, held: list[str]) -> tuple[float, float]:
        """How much more the card costs beside those `held` than was to be expected, and the variance of that."""
        costs = {rank: rules.values[rank] * {0: 1, 1: -1}.get(held.count(rank), 0) for rank in RANKS}
        mean = sum(costs[rank] * count for rank, count in unseen.items()) / unseen.total()
        variance = sum((costs[rank] - mean) ** 2 * count for rank, count in unseen.items()) / unseen.total()
        unseen[card] -= 1
        return costs[card] - mean, variance

    for turn in last.turns:
        seat, own = turn.seat - 1, known[turn.seat - 1]
        draws += turn.drawn is not None
        if turn.drawn and draws <= rules.stock(last.players):  # later draws are of cards that have been seen
            cost, variance = revealed(turn.drawn, list(own.values()))
            yield Clue("peeking-stock", seat, -cost, variance)
        if turn.slot not in own:
            cost, variance = revealed(start.dealt[seat][turn.slot - 1], list(own.values()))
            yield Clue("peeking", seat, cost, variance, choice=turn.move in ("take", "keep"))
        own[turn.slot] = turn.shown

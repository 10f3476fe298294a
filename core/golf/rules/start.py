"""How a hand of Golf starts: dealt from a seed, or from cards that are given."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...engine.random_stream import RandomStream
from ...errors import InputError, brief_repr
from ...game.faults import Fault, faults_of_kind
from ...inputs.cards import Cards
from ...inputs.validators import from_numpy
from .scoring import NOT_SEEN, check_deck_holds, read_ranks
from .settings import (
    FORGET_PURPOSE,
    HAND_NUMBERS_PER_MATCH,
    MAX_PLAYERS,
    SLOTS,
    Rules,
    Totals,
    read_totals,
)

ForgottenSlots = tuple[tuple[int, ...], ...]  # by seat, the slots seen and forgotten, from 1


class Start(NamedTuple):
    """Everything that is settled before the first turn. A card is one rank letter."""

    rules: Rules
    dealt: tuple[str, ...]  # by seat, four cards
    top: str  # the first discard
    stock: str  # it also holds the cards that were given as xx, since any of them may be drawn
    forgot: ForgottenSlots
    totals: tuple[int, ...] | None  # by seat, in a match
    seed: int
    hand: int | None = None  # from 1; None if the cards were given
    match: int | None = None  # from 1; None outside a dealt match

    @property
    def random_stream(self) -> RandomStream:
        """The random draws of this hand."""
        return _random_stream(self.seed, self.hand, self.match)

    @property
    def has_card_for_each_turn(self) -> bool:
        """Whether turn n draws card n of the stock, even if earlier turns drew nothing.

        That is so when the hand was dealt and its stock cannot run out. It lets the kernel read
        the same row of cards in every lane, and changes no probability, as the stock is unseen.
        """
        return self.hand is not None and len(self.stock) >= SLOTS * len(self.dealt)


def _random_stream(seed: int, hand: int | None, match: int | None) -> RandomStream:
    earlier_matches = (match or 1) - 1
    earlier_hands = (hand or 1) - 1
    return RandomStream(seed, earlier_matches * HAND_NUMBERS_PER_MATCH + earlier_hands)


def dealt_start(
    rules: Rules, players: int, totals: Totals | None, seed: int, hand: int, match: int | None
) -> Start:
    """Return the start of a numbered hand, with the cards that the simulator deals for it."""
    rules.check_table(players)
    stream = _random_stream(seed, hand, match)
    unshuffled = rules.cards_in_play(players)
    size = len(unshuffled)
    deck = "".join([unshuffled[card] for card in stream.deal(size, size)])
    in_hands = SLOTS * players
    return Start(
        rules=rules,
        dealt=tuple(deck[first : first + SLOTS] for first in range(0, in_hands, SLOTS)),
        top=deck[in_hands],
        stock=deck[in_hands + 1 :],
        forgot=forgotten_slots(stream, players, rules),
        totals=read_totals(totals, players, rules),
        seed=seed,
        hand=hand,
        match=match,
    )


def forgotten_slots(stream: RandomStream, players: int, rules: Rules) -> ForgottenSlots:
    """Return the slots that each seat forgets in the hand that has this random stream."""
    if not rules.forget:
        return ((),) * players

    def forgets(seat: int, slot: int) -> bool:
        return stream.happens(rules.forget, 0, FORGET_PURPOSE, SLOTS * seat + slot)

    return tuple(
        tuple(slot + 1 for slot in range(rules.peek) if forgets(seat, slot))
        for seat in range(players)
    )


def given_start(
    rules: Rules,
    cards: Sequence[Cards],
    top: Cards,
    forgot: Sequence[Collection[int]] | None,
    totals: Totals | None,
    seed: int,
) -> Start:
    """Check each seat's cards and the first discard, and return the start that they make."""
    cards = from_numpy(cards)
    if not isinstance(cards, list | tuple) or not 2 <= len(cards) <= MAX_PLAYERS:
        raise InputError(f"give a list of 2 to {MAX_PLAYERS} hands, not {brief_repr(cards)}")
    players = len(cards)
    rules.check_table(players)
    *dealt, discard = read_ranks([*cards, top], rules, players)
    for seat, hand in enumerate(dealt, 1):
        if len(hand) != SLOTS:
            raise InputError(f"seat {seat} is dealt {len(hand)} cards, not {SLOTS}")
    if len(discard) != 1:
        raise InputError(f"one card starts the pile, not {len(discard)}")
    stock = _decks_without("".join(dealt) + discard, rules, players)
    forgotten = _read_forgotten_slots(forgot, players, rules)
    with faults_of_kind("totals"):
        checked_totals = read_totals(totals, players, rules)
    return Start(rules, tuple(dealt), discard, stock, forgotten, checked_totals, seed)


def _decks_without(cards: str, rules: Rules, players: int) -> str:
    """Return the cards that are left, or raise `InputError` if a rank occurs too often."""
    seen = cards.replace(NOT_SEEN, "")
    in_play = rules.cards_in_play(players)
    remaining = in_play
    for card in seen:
        remaining = remaining.replace(card, "", 1)
    if len(remaining) + len(seen) != len(in_play):
        check_deck_holds(seen, rules, players)
    return remaining


def _read_forgotten_slots(forgot: Any, players: int, rules: Rules) -> ForgottenSlots:
    if forgot is None:
        return ((),) * players
    allowed = range(1, rules.peek + 1) if rules.forget else range(0)
    with suppress(TypeError):  # `forgot` may be any JSON value
        if len(forgot) == players and all(slot in allowed for slots in forgot for slot in slots):
            return tuple(tuple(slot for slot in allowed if slot in slots) for slots in forgot)
    limit = f"from 1 to {rules.peek}" if allowed else "and these rules let nobody forget one"
    raise Fault(f"forgot must list each seat's forgotten slots, {limit}, not {brief_repr(forgot)}")

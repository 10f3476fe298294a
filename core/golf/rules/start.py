"""How a hand of Golf starts: dealt from a seed, or from cards that are given."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ...engine.random_stream import RandomStream
from ...errors import InputError, brief_repr
from ...game.faults import Fault, faults_of_kind
from ...inputs.cards import Cards, refuse_repeats
from ...inputs.validators import from_numpy
from .scoring import NOT_SEEN, read_ranks
from .settings import (
    FORGET_PURPOSE,
    HAND_NUMBERS_PER_MATCH,
    MAX_PLAYERS,
    RANKS,
    SLOTS,
    Rules,
    Totals,
    read_totals,
)

Forgot = tuple[tuple[int, ...], ...]  # by seat, the slots seen and forgotten


class Start(NamedTuple):
    """What is settled before the first turn. Cards are a letter each."""

    rules: Rules
    dealt: tuple[str, ...]  # by seat
    top: str
    stock: str  # it also holds the cards that were given as xx, since any of them may be drawn
    forgot: Forgot
    totals: tuple[int, ...] | None  # by seat, in a match
    seed: int
    hand: int | None = None  # None if the cards were given
    match: int | None = None

    @property
    def dice(self) -> RandomStream:
        return _dice(self.seed, self.hand, self.match)

    @property
    def sets_cards_aside(self) -> bool:
        """Where a dealt stock cannot run out, each turn has its own card in it, drawn or not."""
        return self.hand is not None and len(self.stock) >= SLOTS * len(self.dealt)


def _dice(seed: int, hand: int | None, match: int | None) -> RandomStream:
    return RandomStream(seed, ((match or 1) - 1) * HAND_NUMBERS_PER_MATCH + (hand or 1) - 1)


def shuffled(
    rules: Rules, players: int, totals: Totals | None, seed: int, hand: int, match: int | None
) -> Start:
    rules.check_table(players)
    dice, size, held = _dice(seed, hand, match), len(RANKS) * rules.copies(players), SLOTS * players
    deck = "".join([RANKS[card % len(RANKS)] for card in dice.deal(size, size)])
    dealt = tuple(deck[first : first + SLOTS] for first in range(0, held, SLOTS))
    forgot, scores = forgotten_slots(dice, players, rules), read_totals(totals, players, rules)
    return Start(rules, dealt, deck[held], deck[held + 1 :], forgot, scores, seed, hand, match)


def forgotten_slots(dice: RandomStream, players: int, rules: Rules) -> Forgot:
    seen = range(rules.peek if rules.forget else 0)
    return tuple(
        tuple(
            slot + 1
            for slot in seen
            if dice.happens(rules.forget, 0, FORGET_PURPOSE, SLOTS * seat + slot)
        )
        for seat in range(players)
    )


def given(
    rules: Rules,
    cards: Sequence[Cards],
    top: Cards,
    forgot: Sequence[Collection[int]] | None,
    totals: Totals | None,
    seed: int,
) -> Start:
    if (
        not isinstance(cards := from_numpy(cards), list | tuple)
        or not 2 <= len(cards) <= MAX_PLAYERS
    ):
        raise InputError(f"give a list of 2 to {MAX_PLAYERS} hands, not {brief_repr(cards)}")
    rules.check_table(players := len(cards))
    copies = rules.copies(players)
    *dealt, first = read_ranks([*cards, top], copies)
    for seat, hand in enumerate(dealt, 1):
        if len(hand) != SLOTS:
            raise InputError(f"seat {seat} is dealt {len(hand)} cards, not {SLOTS}")
    if len(first) != 1:
        raise InputError(f"one card starts the pile, not {len(first)}")
    stock, out = RANKS * copies, ("".join(dealt) + first).replace(NOT_SEEN, "")
    for card in out:
        stock = stock.replace(card, "", 1)
    if len(stock) + len(out) != len(RANKS) * copies:
        refuse_repeats(out, copies)
    forgotten = _read_forgot(forgot, players, rules)
    with faults_of_kind("totals"):
        return Start(
            rules, tuple(dealt), first, stock, forgotten, read_totals(totals, players, rules), seed
        )


def _read_forgot(forgot: Any, players: int, rules: Rules) -> Forgot:
    if forgot is None:
        return ((),) * players
    seen = range(1, rules.peek + 1 if rules.forget else 1)
    try:
        if len(forgot) == players and all(slot in seen for slots in forgot for slot in slots):
            return tuple(tuple(slot for slot in seen if slot in slots) for slots in forgot)
    except TypeError:
        pass
    slots = f"from 1 to {rules.peek}" if seen else "and these rules let nobody forget one"
    raise Fault(f"forgot must list each seat's forgotten slots, {slots}, not {brief_repr(forgot)}")

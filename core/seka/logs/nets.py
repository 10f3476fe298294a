"""Nets in a notebook: reading one, and which ones the history of a hand allows."""

import re
from collections.abc import Iterator, Mapping
from itertools import product

from ...errors import InputError, brief_repr
from ...inputs.validators import MAX_COUNT, integer_between
from ..rules.history import History
from ..rules.phases import END, SHOWDOWN
from ..rules.position import Position
from ..rules.seats import bit_count, has_bit, seats_of
from ..rules.words import CHIPS, LOST, WON, meaning_of, word_key

_WEAKER, _EQUAL, _STRONGER = range(3)
_LATE_TURNS = 2  # the turns that a seat can have after the last round of raising

_NET = integer_between(-MAX_COUNT, MAX_COUNT)
_SIGN_WORDS = {"plus": "+", "плюс": "+", "minus": "-", "минус": "-", "мінус": "-"}
_SIGN_OF_OUTCOME = {WON: "+", LOST: "-"}
_WORD_OR_CURRENCY = re.compile(r"([^\W\d]+|[$€£₴₽])\.?")


def read_net(written: str) -> int:
    """Return the chips in a cell, however a person or a spreadsheet has formatted them.

    Chips are whole, so a dot, comma or space before exactly three digits separates thousands.
    """
    text = _WORD_OR_CURRENCY.sub(_word_as_sign, written)
    text = re.sub("[\N{MINUS SIGN}\N{HYPHEN}-\N{HORIZONTAL BAR}]", "-", text)
    text = re.sub(r"([-+(]) | (?=[-+)])", r"\1", " ".join(text.split()))
    text = re.sub(r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2", text)  # accounts write (20) or 20-
    text = re.sub(r"^([+-])\1", r"\1", text)  # lost -20
    text = re.sub(r"[.,]00?$", "", text)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([.,'’ ]\d{3})+", text):
        text = re.sub(r"[.,'’ ]", "", text)
    try:
        return int(_NET.convert(text))
    except ValueError:
        raise InputError(
            f"net must be a whole number of chips, not {brief_repr(written)}"
        ) from None


def _word_as_sign(match: re.Match[str]) -> str:
    """Return a sign for a word such as `lost`, a space for a currency, and any other word as is."""
    meaning = meaning_of(match[1]) or ""
    if meaning == CHIPS:
        return " "
    return _SIGN_OF_OUTCOME.get(meaning) or _SIGN_WORDS.get(word_key(match[1]), match[0])


def nets_by_seat(
    history: History, levels: Mapping[int, int], writer_net: int | None
) -> list[int | None]:
    """Return each seat's net, or None where nothing settles it.

    A showdown is settled by the writer's net, or by the `levels` of all the hands in it, by seat.
    """
    end = history.line[-1]
    seats = range(end.hand.players)
    if end.phase == SHOWDOWN:
        if writer_net is not None and has_bit(end.hand.live, history.writer):
            for settled in _endings_that_a_net_tells(end, history.writer):
                if settled.net[history.writer] == writer_net:
                    return list(settled.net)
        settled_by_cards = _showdown_by_cards(end, levels)
        if settled_by_cards and (
            writer_net is None or settled_by_cards.net[history.writer] == writer_net
        ):
            return list(settled_by_cards.net)
    nets = [history.net(seat) for seat in seats]
    if writer_net is not None:
        nets[history.writer] = writer_net
    return nets


def _showdown_by_cards(end: Position, levels: Mapping[int, int]) -> Position | None:
    """Return the end of a showdown, or None if a hand is unknown or a replay would follow."""
    seats = range(end.hand.players)
    if any(has_bit(end.hand.live, seat) and seat not in levels for seat in seats):
        return None
    settled = end.settled([levels.get(seat, 0) for seat in seats])
    return settled if settled.phase == END else None


def _endings_that_a_net_tells(end: Position, seat: int) -> Iterator[Position]:
    """Yield the ends of a showdown in which a seat's own outcome decides everybody's."""
    hand = end.hand
    if bit_count(hand.live) == 2:
        comparisons = [_WEAKER, _EQUAL, _STRONGER]
    else:
        comparisons = [_WEAKER] if has_bit(hand.funded, seat) else []
    for comparison in comparisons:
        strengths = [comparison] * hand.players
        strengths[seat] = _EQUAL
        settled = end.settled(strengths)
        if settled.phase == END:
            yield settled


def why_impossible(net: int, history: History, seat: int) -> str | None:
    """Return what the history allows if it rules out this net for the seat, and otherwise None."""
    end = history.line[-1]
    known = history.net(seat)
    if known is not None:
        if net == known:
            return None
        allowed = f"gives {known:,}"
    elif end.phase == SHOWDOWN:
        nets = set()
        for possible in _showdown_nets(end, seat):
            if possible == net:
                return None
            nets.add(possible)
        allowed = "gives " + " or ".join(f"{possible:,}" for possible in sorted(nets))
    else:
        least, most = _net_bounds(end, seat)
        if least <= net <= most:
            return None
        allowed = f"allows {least:,} to {most:,}"
    if end.rules.ties == "replay" and end.phase != END:
        return f"the history {allowed}, unless it leaves out a replay"
    return f"the history {allowed}"


def _showdown_nets(end: Position, seat: int) -> Iterator[int]:
    """Yield the seat's net for each way that the other live hands can compare with its own.

    Showdowns that lead to a replay are skipped, as the history would continue through the replay.
    """
    players = end.hand.players
    rivals = [other for other in seats_of(end.hand.live) if other != seat]
    for comparisons in product((_WEAKER, _EQUAL, _STRONGER), repeat=len(rivals)):
        strengths = [_EQUAL] * players
        for rival, comparison in zip(rivals, comparisons):
            # Stronger hands differ from each other, so that they do not force a replay.
            strengths[rival] = _STRONGER + rival if comparison == _STRONGER else comparison
        settled = end.settled(strengths)
        if settled.phase == END:
            yield settled.net[seat]


def _net_bounds(end: Position, seat: int) -> tuple[int, int]:
    """Return the least and the most that the seat can net, where the betting is not finished."""
    hand = end.hand
    most_to_pay = hand.buy_in + (end.rules.rounds + _LATE_TURNS) * end.rules.largest_bet
    still_to_pay = {
        other: min(hand.chips[other], most_to_pay)
        for other in range(hand.players)
        if has_bit(hand.live | hand.invited, other)
    }
    own_risk = still_to_pay.pop(seat)
    so_far = end.net[seat]
    return so_far - own_risk, so_far + hand.pot + sum(still_to_pay.values())

"""Sets of seats, or of moves, as masks of bits."""

from .hand import NOBODY


def has_bit(seats: int, seat: int) -> bool:
    return seats >> seat & 1 != 0


def bit_if(seat: int, condition: bool) -> int:
    """That seat alone if the condition holds, and otherwise none."""
    return condition << seat


def bits_above(seats: int, seat: int) -> int:
    """All of them are later than NOBODY."""
    return seats & -(1 << seat + 1)


def several_bits(seats: int) -> bool:
    return seats & seats - 1 != 0


def bit_count(seats: int) -> int:
    return seats.bit_count()


def lowest_bit(seats: int) -> int:
    return (seats & -seats).bit_length() - 1 if seats else NOBODY


def seat_names(seats: int) -> list[str]:
    """As people number them, from 1."""
    return [str(seat + 1) for seat in range(seats.bit_length()) if has_bit(seats, seat)]

"""Sets of seats, or of moves, as bit masks."""

from .hand import NOBODY


def has_bit(mask: int, bit: int) -> bool:
    """Return whether a seat or a move is in a mask."""
    return mask >> bit & 1 != 0


def bit_if(bit: int, condition: bool) -> int:
    """Return the mask of just this bit if the condition holds, and otherwise 0."""
    return condition << bit


def bits_above(mask: int, bit: int) -> int:
    """Return the part of a mask above a bit. Above NOBODY, that is the whole mask."""
    return mask & -(1 << bit + 1)


def several_bits(mask: int) -> bool:
    """Return whether a mask has two members or more."""
    return mask & mask - 1 != 0


def bit_count(mask: int) -> int:
    """Return how many members a mask has."""
    return mask.bit_count()


def lowest_bit(mask: int) -> int:
    """Return the lowest member of a mask, or NOBODY if the mask is empty."""
    return (mask & -mask).bit_length() - 1 if mask else NOBODY


def seats_of(mask: int) -> list[int]:
    """Return the seats of a mask, in order."""
    return [seat for seat in range(mask.bit_length()) if has_bit(mask, seat)]


def seat_names(seats: int) -> list[str]:
    """Return the seats of a mask as people number them, from 1."""
    return [str(seat + 1) for seat in seats_of(seats)]

"""What a Golf log says of each hand, as columns or as lines of JSON.

The columns need only each seat's cards and score. The lines have every move, and are read from the
history that the kernel leaves in its blocks.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from math import ceil
from typing import NamedTuple, Protocol

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.dealing import bernoulli, draw_address, random_bits
from ...engine.lanes import LANES
from ...engine.numba_ext.jit import scalar_kernel
from ...engine.tally import Tally
from ...game.checking import Record
from ...game.hand_columns import HandRows, LogColumn, LogColumns, SeriesRows, seat_columns
from ...game.logs import HandLines, compact_json, json_members, json_numbers
from ...game.seating import rotated_seating
from ..rules.scoring import as_logged
from ..rules.settings import (
    FORGET_PURPOSE,
    HAND_NUMBERS_PER_MATCH,
    KEEP,
    MOVE_NAMES,
    RANKS,
    REJECT,
    SLOTS,
)
from ..rules.view import Turn
from ..simulator.card_codes import DEALT, FINAL, decoded_cards
from ..simulator.hands import Outcome
from ..simulator.matches import Matches
from ..simulator.readers.races import MatchState
from ..simulator.simulator import HANDS_PER_BATCH, NO_MATCH, HandPlayer, Simulator

_COLUMN_TYPES: dict[str, type] = {"dealt": np.uint16, "final": np.uint16, "score": np.int32}

_SCORES_SPACE = Scratch(np.int32)
_SHARERS_SPACE = Scratch(np.uint8)
_CARDS_SPACE = Scratch(np.uint16)


class LoggedHands(Protocol):
    """A job of single hands."""

    @property
    def table(self) -> Simulator:
        """The table that plays the hands."""

    @property
    def grain(self) -> int:
        """The smallest chunk."""

    def run(self, first: int, count: int, play: HandPlayer, /) -> Tally:
        """Return the tally of a chunk, whose hands `play` plays."""


class _PlayedHands(NamedTuple):
    """A batch of finished hands. The arrays are valid until this thread plays again."""

    numbers: Array  # [hand]
    seated: Array  # [seat]: the player
    blocks: Array  # with a lane for each hand
    scores: Array  # [seat, hand]


@dataclass(frozen=True)
class HandsLog:
    """The `LogSource` of single hands."""

    job: LoggedHands
    rotate: bool

    def grain(self, is_json: bool) -> int:
        """Return the fewest hands to log at a time."""
        return self.job.grain

    def columns(self, first: int, count: int) -> tuple[Tally, LogColumns]:
        """Return the tally of some hands, and a row for each hand and player."""
        table = self.job.table
        rows = HandRows(first, count, table.players, self.rotate, _COLUMN_TYPES)
        tally = self.job.run(first, count, _keeping_rows(table, rows))
        return tally, _golf_columns(rows.columns())

    def json_lines(self, first: int, count: int) -> tuple[Tally, list[str]]:
        """Return the tally of some hands, and a line for each."""
        lines = HandLines()
        tally = self.job.run(first, count, _writing_hands(self.job.table, self.rotate, lines))
        return tally, lines.in_order()


@dataclass(frozen=True)
class MatchesLog:
    """The `LogSource` of matches."""

    job: Matches

    def grain(self, is_json: bool) -> int:
        """Return the fewest matches to log at a time."""
        return self.job.grain

    def columns(self, first: int, count: int) -> tuple[Tally, LogColumns]:
        """Return the tally of some matches, and a row for each hand and player."""
        table = self.job.table
        rows = SeriesRows(first, count, table.players, HAND_NUMBERS_PER_MATCH, _COLUMN_TYPES)
        tally = self.job.run(first, count, _keeping_rows(table, rows))
        collected = rows.columns()
        columns = _golf_columns(collected)
        columns["match"] = LogColumn(collected["series"])
        return tally, columns

    def json_lines(self, first: int, count: int) -> tuple[Tally, list[str]]:
        """Return the tally of some matches, and a line for each of their hands."""
        lines = HandLines()
        tally = self.job.run(first, count, _writing_matches(self.job, lines))
        return tally, lines.in_order()


def hand_record(table: Simulator, rotate: bool, number: int) -> Record:
    """Return the log's record of one hand, which counts from 0."""
    lines = HandLines()
    seated = rotated_seating(table.players, number if rotate else 0)
    _writing_hands(table, rotate, lines)(np.array([number], np.int64), seated, NO_MATCH)
    record: Record = json.loads(lines.in_order()[0])
    return record


def match_records(job: Matches, number: int) -> list[Record]:
    """Return the log's records of one match, which counts from 0."""
    lines = HandLines()
    job.results(np.array([number], np.int64), _writing_matches(job, lines))
    return [json.loads(line) for line in lines.in_order()]


def _watched(table: Simulator, watcher: Callable[[_PlayedHands], None]) -> HandPlayer:
    """Return a `HandPlayer` that keeps the history of each batch, and shows it to `watcher`."""

    def play(numbers: Array, seated: Array, match: MatchState) -> Outcome:
        shape = (table.players, len(numbers))
        outcome = Outcome(_SCORES_SPACE(*shape), _SHARERS_SPACE(*shape))
        for start in range(0, len(numbers), HANDS_PER_BATCH):
            batch = slice(start, start + HANDS_PER_BATCH)
            batch_match = match._replace(totals=np.ascontiguousarray(match.totals[:, batch]))
            scores, sharers = table.play_on(numbers[batch], seated, batch_match)
            outcome.scores[:, batch] = scores
            outcome.sharers[:, batch] = sharers
            watcher(_PlayedHands(numbers[batch], seated, table.blocks(scores.shape[1]), scores))
        return outcome

    return play


def _writing_hands(table: Simulator, rotate: bool, lines: HandLines) -> HandPlayer:
    """Return a `HandPlayer` that adds the line of each single hand to `lines`."""

    def add_lines(hands: _PlayedHands) -> None:
        seating = _seating(hands) if rotate else ""
        starts = [f'{{"hand":{number + 1}{seating}' for number in hands.numbers.tolist()]
        lines.add(hands.numbers, _lines(table, hands, starts, "}\n"))

    return _watched(table, add_lines)


def _writing_matches(job: Matches, lines: HandLines) -> HandPlayer:
    """Return a `HandPlayer` that adds the line of each hand of a match to `lines`."""

    def add_lines(hands: _PlayedHands) -> None:
        hand = int(hands.numbers[0]) % HAND_NUMBERS_PER_MATCH + 1  # the same in every match
        matches = hands.numbers // HAND_NUMBERS_PER_MATCH + 1
        seating = _seating(hands)
        starts = [f'{{"hand":{hand},"match":{match}{seating}' for match in matches.tolist()]
        totals = json_members({"totals": job.totals}) if job.totals and hand == 1 else ""
        lines.add(hands.numbers, _lines(job.table, hands, starts, totals + "}\n"))

    return _watched(job.table, add_lines)


def _keeping_rows(table: Simulator, rows: HandRows | SeriesRows) -> HandPlayer:
    """Return a `HandPlayer` that adds each hand's cards and scores to `rows`."""

    def play(numbers: Array, seated: Array, match: MatchState) -> Outcome:
        cards = _CARDS_SPACE(2, table.players, ceil(len(numbers) / LANES) * LANES)
        outcome = table.play(numbers, seated, match, cards)
        by_seat = {"dealt": cards[DEALT], "final": cards[FINAL], "score": outcome.scores}
        rows.add(numbers, seated, by_seat)
        return outcome

    return play


def _golf_columns(collected: dict[str, Array]) -> LogColumns:
    columns = seat_columns(collected)
    columns["dealt"] = LogColumn(collected["dealt"], _card_cells())
    columns["final"] = LogColumn(collected["final"], _card_cells())
    columns["score"] = LogColumn(collected["score"])
    return columns


@cache
def _card_cells() -> Array:
    """Return the text of each code of four cards, such as `6 6 K A`."""
    return np.array([" ".join(as_logged(cards)) for cards in decoded_cards()])


def _seating(hands: _PlayedHands) -> str:
    return json_members({"players": (hands.seated + 1).tolist()})


def _lines(table: Simulator, hands: _PlayedHands, starts: list[str], end: str) -> list[str]:
    """Return each hand's line, given its first members and the text that closes it."""
    count = len(starts)
    players = table.players
    blocks = hands.blocks

    def history(name: str, row: int) -> Array:
        return blocks[name][:, row].ravel()[:count].astype(np.intp)

    def moves(step: int) -> Array:
        move = history("move", step)
        # A rejected card is the next step's top card.
        drawn = np.where(move == KEEP, history("shown", step), history("top", step + 1))
        texts: Array = _move_texts(step % players + 1)[move + history("slot", step), drawn]
        return texts

    def dealt(seat: int) -> list[str]:
        ranks = np.array([history("ranks", SLOTS * seat + slot) for slot in range(SLOTS)])
        return _json_lists(_rank_texts().take(ranks).tolist())

    members = {
        "dealt": _json_lists([dealt(seat) for seat in range(players)]),
        "top": _rank_texts().take(history("top", 0)).tolist(),
        "moves": _json_lists([moves(step).tolist() for step in range(SLOTS * players)]),
        "scores": json_numbers(hands.scores.T),
    }
    if table.rules.forget:
        forgotten = np.zeros((players, count), np.intp)
        _mark_forgotten(blocks, table.rules.peek, float(table.rules.forget), forgotten)
        members["forgot"] = _json_lists(_slots_texts().take(forgotten).tolist())
    parts = [part for name, texts in members.items() for part in (repeat(f',"{name}":'), texts)]
    last = json_members(table.rules.for_logs()) + end
    return list(map("".join, zip(starts, *parts, repeat(last))))


def _json_lists(items: list[list[str]]) -> list[str]:
    """Return a JSON list for each hand, given the texts of its items as [item][hand]."""
    return [f"[{','.join(texts)}]" for texts in zip(*items)]


@scalar_kernel
def _mark_forgotten(blocks: Array, peek: int, forget: float, forgotten: Array) -> None:
    """Set a bit of `forgotten[seat, hand]` for each slot that the deal made the seat forget."""
    for hand in range(forgotten.shape[1]):
        key = blocks[hand // LANES].key[hand % LANES]
        for seat in range(len(forgotten)):
            for slot in range(peek):
                bits = random_bits(key, draw_address(0, FORGET_PURPOSE, SLOTS * seat + slot))
                if bernoulli(bits, forget):
                    forgotten[seat, hand] |= 1 << slot


@cache
def _rank_texts() -> Array:
    """Return the JSON of each rank."""
    return np.array([compact_json(card) for card in as_logged(RANKS)], object)


@cache
def _slots_texts() -> Array:
    """Return the JSON of each set of slots, by its bits."""
    sets = ([slot + 1 for slot in range(SLOTS) if bits >> slot & 1] for bits in range(2**SLOTS))
    return np.array([compact_json(slots) for slots in sets], object)


@cache
def _move_texts(seat: int) -> Array:
    """Return the JSON of a seat's turn, as [move + slot, rank drawn]. Seats count from 1."""
    texts = np.empty((REJECT + SLOTS, len(RANKS)), object)
    for code, rank in np.ndindex(texts.shape):
        slot = code % SLOTS
        move = code - slot
        drawn = RANKS[rank] if move in (KEEP, REJECT) else None
        turn = Turn(seat, MOVE_NAMES[move], slot + 1, drawn, top="", shown="")
        texts[code, rank] = compact_json(turn.logged)
    return texts

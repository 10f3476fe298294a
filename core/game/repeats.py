"""Finding the lines of a log that repeat an earlier line.

Two honest hands can be logged alike. Heads-up Seka has 22 million deals, so one comes twice in a
few thousand hands, and far sooner where most cards are xx. A line that equals an earlier one is
therefore only a *copy*. It is a *repeat* if the evidence rules out chance.

Evidence is counted in matching cards, and `CARDS_NEEDED` are enough. Copies that follow each other
at one distance from their originals form a run, as when every line or a whole file is written
twice, and pool their cards. A matching `hand` counts as half of the cards needed, and so does
being the very same as the line before.
"""

import json
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..inputs.cards import UNKNOWN, parse_cards

CARDS_NEEDED = 12
_MAX_STEP_IN_RUN = 2  # lines from one copy to the next; 2 where every line is written twice

# Other keys are a server's own. One such as the time of writing may differ in a repeat.
_COMPARED_KEYS = (
    *("hand", "session", "match", "players", "rules", "dealt", "moves"),
    *("top", "forgot", "totals", "scores", "replays", "stacks", "rebuys", "net", "rake"),
)

_encode = json.JSONEncoder(sort_keys=True, check_circular=False).encode


@dataclass(slots=True)
class LogLine:
    """A line of a log that is not blank."""

    number: int  # from 1
    record: dict[str, Any]  # empty if there is an `error`
    error: InputError | None = None  # why the line is not a JSON object
    repeat_of: int | None = None  # the number of the line that it repeats


@dataclass
class _CopiedStretch:
    """Copies that are all at the same distance from their originals."""

    distance: int
    evidence: int  # in cards
    last_index: int
    unproven: list[tuple[LogLine, int]]  # each copy that is not yet marked, and its original's line


class _RepeatFinder:
    """Remembers a hash of every line. An index counts the lines that are not blank, from 0."""

    def __init__(self) -> None:
        self._hashes = array("q")
        self._line_numbers = array("q")
        self._latest_index: dict[int, int] = {}  # by hash
        self._previous_record: dict[str, Any] = {}
        self._run: _CopiedStretch | None = None

    @property
    def is_undecided(self) -> bool:
        """Whether a later line may still show that an earlier one is a repeat."""
        return bool(self._run and self._run.unproven)

    def add(self, line: LogLine) -> None:
        """Take the next line, and set `repeat_of` in every line that is then proven a repeat."""
        index = len(self._hashes)
        fingerprint = _fingerprint(line)
        if self._run and index - self._run.last_index > _MAX_STEP_IN_RUN:
            self._run = None

        if self._run and self._hashes[index - self._run.distance] == fingerprint:
            self._extend(self._run, line, index)
        elif fingerprint in self._latest_index:
            distance = index - self._latest_index[fingerprint]
            self._run = _CopiedStretch(distance, self._evidence_besides_cards(line), index, [])
            self._extend(self._run, line, index)

        self._hashes.append(fingerprint)
        self._line_numbers.append(line.number)
        self._latest_index[fingerprint] = index
        self._previous_record = line.record

    def _evidence_besides_cards(self, line: LogLine) -> int:
        evidence = 0
        if line.record.get("hand") is not None:
            evidence += CARDS_NEEDED // 2
        if line.record == self._previous_record:
            evidence += CARDS_NEEDED // 2
        return evidence

    def _extend(self, run: _CopiedStretch, line: LogLine, index: int) -> None:
        run.last_index = index
        if run.evidence < CARDS_NEEDED:
            cards = _count_known_cards(line.record)
            if not cards:
                return  # a log of nothing but xx would be held in memory to its end
            run.evidence += cards
        run.unproven.append((line, self._line_numbers[index - run.distance]))
        if run.evidence >= CARDS_NEEDED:
            for copy, original in run.unproven:
                copy.repeat_of = original
            run.unproven.clear()


def mark_repeats(lines: Iterable[LogLine]) -> Iterator[LogLine]:
    """Yield the lines in order, with `repeat_of` set in each repeat.

    A doubtful copy is held back for the few lines that it takes to decide.
    """
    finder = _RepeatFinder()
    held_back = []
    for line in lines:
        finder.add(line)
        held_back.append(line)
        if not finder.is_undecided:
            yield from held_back
            held_back.clear()
    yield from held_back


def _fingerprint(line: LogLine) -> int:
    """Return a hash of the hand. A line that holds no hand gets one that no other line has."""
    try:
        if "dealt" in line.record:
            return hash(_encode([line.record.get(key) for key in _COMPARED_KEYS]))
    except RecursionError:
        pass
    return hash(f"line {line.number}")


def _count_known_cards(record: dict[str, Any]) -> int:
    """Return how many cards of the first deal are not xx, or 0 if they cannot be read."""
    try:
        groups = [*record["dealt"], record.get("top")]
        groups += [move.get("drawn") for move in record["moves"]]
        cards = [card for group in groups if group for card in parse_cards(group)]
    except (InputError, KeyError, TypeError, AttributeError):
        return 0
    return len(cards) - cards.count(UNKNOWN)

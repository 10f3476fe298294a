"""Matches: hands in a row, with the deal moving on."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...engine import reducers
from ...engine.arrays import Array, Scratch
from ...engine.lanes import LANES
from ...engine.numba_ext.jit import kernel, kernel_helper, scalar_kernel
from ...engine.tally import Tally, mean_with_error, share_values, sum_tallies, win_share_with_error
from ...errors import InputError
from ...game.checking import Record
from ...game.seating import hand_number_batches, player_rows, rotated_seating
from ...layout import PLAYER_COLUMNS, WIN_SHARE, Layout, hidden_columns
from ...report import PROVENANCE, Report, Row, with_standard_errors
from ..rules.settings import HAND_NUMBERS_PER_MATCH, MAX_MATCH_HANDS, Rules, Totals, read_totals
from .readers.winner import MatchState
from .simulator import Simulator

LAYOUT = Layout(
    *(
        PLAYER_COLUMNS,
        "matches",
        with_standard_errors(WIN_SHARE, "mean_total", "mean_hands"),
        PROVENANCE,
        hidden_columns("unfinished"),
    ),
    chart="win_share",
)

NO_TARGET = 2**31 - 1

Watcher = Callable[
    [Array, Array, MatchState], None
]  # is told the hand numbers, seating and totals before each hand

_TOTALS_SPACE = Scratch(np.int32)
_MATCH_HANDS_SPACE = Scratch(np.int32)
_MATCH_NUMBERS_SPACE = Scratch(np.int64)
_GOING_SPACE = Scratch(np.uint32)


class MatchResults(NamedTuple):
    totals: Array  # [player, match]
    sharers: Array  # [player, match]: how many shared the win, or 0 for a loser
    hands: Array  # [1, match]
    unfinished: int  # matches cut off at MAX_MATCH_HANDS


class Running(NamedTuple):
    totals: Array  # [player, match]
    hands: Array  # [match]: how many it has had
    going: Array  # the matches that go on, at its front
    numbers: Array  # the next hand of each of those


def match_totals(
    totals: Totals | None, matches: object, players: int, rules: Rules
) -> dict[str, Any]:
    """`--totals` as an option of a run. It is left out unless given, as checkpoints without it expect."""
    if totals is not None and matches is None:
        raise InputError(
            "--totals starts a match part-way, so it needs --matches (in deal, --match)"
        )
    return {"totals": list(start)} if (start := read_totals(totals, players, rules)) else {}


def match_state(rules: Rules, totals: Array, played: int) -> MatchState:
    """A match with these `totals[seat, hand]`, after so many hands."""
    target = NO_TARGET if rules.holes else rules.target
    return MatchState(
        np.ascontiguousarray(totals, np.int32),
        target,
        max((rules.holes or MAX_MATCH_HANDS) - played - 1, 0),
    )


def play_matches(
    table: Simulator,
    matches: Array,
    lineup: Array,
    start: Array | int = 0,
    played: int = 0,
    watch: Watcher | None = None,
) -> MatchResults:
    """`lineup` gives each player's strategy, and `start[player, match]` their totals after `played` hands.

    Player 1 sits in seat 1 for a match's first hand.
    """
    rules, players = table.rules, table.players
    totals, hands = _TOTALS_SPACE(players, len(matches)), _MATCH_HANDS_SPACE(1, len(matches))
    numbers, going = _MATCH_NUMBERS_SPACE(len(matches)), _GOING_SPACE(len(matches))
    totals[:], hands[:], going[:], count = (
        start,
        played,
        np.arange(len(matches), dtype=np.uint32),
        len(matches),
    )
    if played and not rules.holes:
        still = np.flatnonzero(totals.max(axis=0) < rules.target)
        matches, going[: len(still)], count = matches[still], still, len(still)
    numbers[:count] = matches.astype(np.int64) * HAND_NUMBERS_PER_MATCH + played
    for hand in range(played, rules.holes or MAX_MATCH_HANDS):
        if not count:
            break
        seated = rotated_seating(players, hand)
        match = match_state(
            rules, totals[seated[:, None], going[: count * table.reads_totals(lineup)]], hand
        )
        if watch:
            watch(numbers[:count], seated, match)
        scores = table.play(numbers[:count], lineup[seated], match).scores
        count = add_hand(
            scores, seated, hand + 1, match.target, Running(totals, hands[0], going, numbers)
        )
    sharers = np.empty(totals.shape, np.uint8)
    _share_wins(totals, sharers)
    return MatchResults(totals, sharers, hands, 0 if rules.holes else count)


@kernel
def add_hand(scores: Array, seated: Array, played: int, target: int, running: Running) -> int:
    """Add the scores, move the matches that go on to the front, and return how many they are."""
    totals, hands, going, numbers = running
    kept = np.uint64(0)
    for i in range(scores.shape[1]):
        match, ended = going[i], False
        for seat in range(len(seated)):
            player = np.uint64(seated[seat])
            totals[player, match] += scores[seat, i]
            ended |= totals[player, match] >= target
        hands[match] = played
        going[kept], numbers[kept] = match, numbers[i] + 1
        kept += np.uint64(not ended)
    return int(kept)


@scalar_kernel
def _share_wins(totals: Array, sharers: Array) -> None:
    for match in range(totals.shape[1]):
        share_win(totals[:, match], len(totals), sharers[:, match])


@kernel_helper
def share_win(totals: Array, players: int, sharers: Array) -> None:
    """How many share the win with each player, or 0 for a loser."""
    best, winners = totals[0], 0
    for player in range(players):
        best = min(best, totals[player])
    for player in range(players):
        winners += totals[player] == best
    for player in range(players):
        sharers[player] = winners * (totals[player] == best)


def _column(totals: Sequence[int]) -> Array | int:
    return np.array(totals)[:, None] if totals else 0


def win_shares(
    table: Simulator, totals: Sequence[int], matches: Array, lineup: Array
) -> tuple[Array, int]:
    """Each player's share of each match, in share units, and how many matches were cut off."""
    results = play_matches(table, matches, lineup, _column(totals))
    return np.array(share_values(table.players)).take(results.sharers), results.unfinished


def note_unfinished(report: Report, row: Row) -> None:
    if row.get("unfinished"):
        report.note(f"{row['unfinished']:,} matches were ended at {MAX_MATCH_HANDS:,} hands.")


@dataclass(frozen=True)
class Matches:
    table: Simulator
    totals: Sequence[int] = ()  # at the start
    unit = "matches"

    @property
    def grain(self) -> int:
        """A Python function is asked quickly only about many hands at once. A hand adds about 6 to a total."""
        rules = self.table.rules
        return (
            max(1, self.table.grain // (rules.holes or rules.target // 6 + 1))
            if self.table.is_callback
            else 32
        )

    def run(self, first: int, count: int) -> Tally:
        return sum_tallies(map(self._tally, hand_number_batches(first, count, self.table.players)))

    def _tally(self, matches: Array) -> Tally:
        results = play_matches(
            self.table, matches, np.arange(self.table.players), _column(self.totals)
        )
        return {
            "wins": reducers.frequencies(results.sharers, self.table.players),
            "totals": reducers.moments(results.totals),
            "hands": reducers.moments(results.hands),
            "unfinished": np.array([results.unfinished]),
        }

    def rows(self, tally: Tally, count: int) -> list[Row]:
        shared = mean_with_error("mean_hands", tally["hands"][0], count) | {
            "unfinished": tally["unfinished"][0]
        }
        return [
            player
            | {"matches": count}
            | win_share_with_error(wins, count)
            | mean_with_error("mean_total", totals, count)
            | shared
            for player, wins, totals in zip(
                player_rows(self.table.labels), tally["wins"], tally["totals"]
            )
        ]

    def records(self, first: int, count: int, final: bool = False) -> Iterator[Record]:
        told: defaultdict[int, list[Record]] = defaultdict(list)

        def tell(numbers: Array, seated: Array, match: MatchState) -> None:
            for number, record in zip(
                numbers.tolist(), self.table.records(numbers, seated, match, final)
            ):
                which, hand = divmod(number, HAND_NUMBERS_PER_MATCH)
                begun = {"totals": list(self.totals)} if self.totals and not hand else {}
                told[which].append(
                    {
                        "hand": hand + 1,
                        "match": which + 1,
                        "players": (seated + 1).tolist(),
                        **record,
                        **begun,
                    }
                )

        for start in range(first, first + count, LANES):
            matches = np.arange(start, min(start + LANES, first + count), dtype=np.int64)
            play_matches(
                self.table, matches, np.arange(self.table.players), _column(self.totals), watch=tell
            )
            for which in matches.tolist():
                yield from told.pop(which)

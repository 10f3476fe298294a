"""Matches: hands in a row, with the deal moving on. Hand h of match m is hand number 1024 m + h."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...engine import reducers
from ...engine.arrays import Array, Scratch
from ...engine.jit import kernel
from ...engine.tally import Tally, mean, merge_all, share_values, win_share
from ...game.logs import Record
from ...game.seating import batches, player_rows, rotated
from ...layout import PLAYER, WIN_SHARE, Layout, hidden
from ...report import PROVENANCE, Report, Row, with_errors
from ..rules.settings import LONGEST_MATCH
from .simulator import Simulator

NUMBERS_IN_A_MATCH = 1024
MATCH_GRAIN = 32
LAYOUT = Layout(
    *(PLAYER, "matches", with_errors(WIN_SHARE, "mean_total", "mean_hands"), PROVENANCE, hidden("unfinished")),
    chart="win_share",
)

_TOTALS_SPACE = Scratch(np.int32)
_MATCH_HANDS_SPACE = Scratch(np.int32)
_MATCH_NUMBERS_SPACE = Scratch(np.int64)
_GOING_SPACE = Scratch(np.uint32)


class Results(NamedTuple):
    totals: Array  # [player, match]
    sharers: Array  # [player, match]: how many shared the win, or 0 for a loser
    hands: Array  # [1, match]
    unfinished: int  # matches cut off at LONGEST_MATCH


def play_matches(table: Simulator, matches: Array, lineup: Array) -> Results:
    """`lineup` gives each player's strategy. Player 1 starts in seat 1."""
    rules, players, count = table.rules, table.players, len(matches)
    totals = _TOTALS_SPACE(players, count)
    hands = _MATCH_HANDS_SPACE(1, count)
    numbers = np.multiply(matches, NUMBERS_IN_A_MATCH, out=_MATCH_NUMBERS_SPACE(count))
    going = _GOING_SPACE(count)
    totals[:], going[:] = 0, np.arange(count, dtype=np.uint32)
    target = 2**31 if rules.holes else rules.target
    for hand in range(rules.holes or LONGEST_MATCH):
        seated = rotated(players, hand)
        scores = table.play(numbers[:count], lineup[seated]).scores
        count = _add_hand(scores, seated, hand + 1, target, totals, hands[0], going, numbers)
        if not count:
            break
    won = totals == totals.min(axis=0)
    return Results(totals, won * won.sum(axis=0, dtype=np.uint8), hands, 0 if rules.holes else count)


@kernel
def _add_hand(
    scores: Array, seated: Array, played: int, target: int, totals: Array, hands: Array, going: Array, numbers: Array
) -> int:
    """Add the scores, move the matches that go on to the front, and return how many they are."""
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


def win_shares(table: Simulator, matches: Array, lineup: Array) -> tuple[Array, int]:
    """Each player's share of each match, in share units, and how many matches were cut off."""
    results = play_matches(table, matches, lineup)
    return np.array(share_values(table.players)).take(results.sharers), results.unfinished


def note_unfinished(report: Report, row: Row) -> None:
    if row.get("unfinished"):
        report.note(f"{row['unfinished']:,} matches were ended at {LONGEST_MATCH:,} hands.")


@dataclass(frozen=True)
class Matches:
    table: Simulator
    unit = "matches"
    grain = MATCH_GRAIN

    def run(self, first: int, count: int) -> Tally:
        return merge_all(map(self._tally, batches(first, count, self.table.players)))

    def _tally(self, matches: Array) -> Tally:
        results = play_matches(self.table, matches, np.arange(self.table.players))
        return {
            "wins": reducers.frequencies(results.sharers, self.table.players),
            "totals": reducers.moments(results.totals),
            "hands": reducers.moments(results.hands),
            "unfinished": np.array([results.unfinished]),
        }

    def rows(self, tally: Tally, count: int) -> list[Row]:
        shared = mean("mean_hands", tally["hands"][0], count) | {"unfinished": tally["unfinished"][0]}
        return [
            player | {"matches": count} | win_share(wins, count) | mean("mean_total", totals, count) | shared
            for player, wins, totals in zip(player_rows(self.table.labels), tally["wins"], tally["totals"])
        ]

    def records(self, first: int, count: int) -> Iterator[Record]:
        players = self.table.players
        matches = np.arange(first, first + count)
        lengths = play_matches(self.table, matches, np.arange(players)).hands[0].copy()
        told: dict[int, list[Record]] = {match: [] for match in matches.tolist()}
        for hand in range(lengths.max()):
            going, seated = matches[lengths > hand], rotated(players, hand)
            for match, record in zip(going.tolist(), self.table.records(going * NUMBERS_IN_A_MATCH + hand, seated)):
                told[match].append({"hand": hand + 1, "match": match + 1, "players": (seated + 1).tolist(), **record})
        for records in told.values():
            yield from records

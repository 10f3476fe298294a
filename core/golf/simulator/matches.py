"""Matches: hands in a row, with the deal moving on after each, until a total reaches the target.

A batch of matches is played in lockstep: first every match's first hand, then every second hand,
and so on. All of them then have the same seating, so the kernel can play them in lanes. After each
hand, the matches that go on are compacted to the front.

A *player* keeps their number through a match, while their *seat* changes with each hand.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...engine import reducers
from ...engine.arrays import Array, Scratch
from ...engine.numba_ext.jit import kernel, kernel_helper, scalar_kernel, u64
from ...engine.numba_ext.side_by_side import KernelCall
from ...engine.tally import Tally, mean_with_error, share_values, sum_tallies, win_share_with_error
from ...errors import InputError
from ...game.seating import hand_number_batches, player_rows, rotated_seating
from ...layout import PLAYER_COLUMNS, WIN_SHARE, Layout, hidden_columns
from ...report import PROVENANCE, Report, Row, with_standard_errors
from ..rules.settings import HAND_NUMBERS_PER_MATCH, MAX_MATCH_HANDS, Rules, Totals, read_totals
from .readers.races import MatchState
from .simulator import HandPlayer, Simulator

LAYOUT = Layout(
    PLAYER_COLUMNS,
    "matches",
    with_standard_errors(WIN_SHARE, "mean_total", "mean_hands"),
    PROVENANCE,
    hidden_columns("unfinished"),
    chart="win_share",
    chart_title="share of matches won",
)

NO_TARGET = 2**31 - 1  # the target of a match with a fixed number of hands; no total reaches it

_TYPICAL_SCORE = 6  # about what a hand adds to a total
_COMPILED_GRAIN = 32  # matches

_TOTALS_SPACE = Scratch(np.int32)
_HANDS_SPACE = Scratch(np.int32)
_NUMBERS_SPACE = Scratch(np.int64)
_ACTIVE_SPACE = Scratch(np.uint32)


class MatchResults(NamedTuple):
    """The results of a batch of matches. The arrays are valid until this thread plays again."""

    totals: Array  # [player, match]
    sharers: Array  # [player, match]: how many players shared the win, or 0 for a loser
    hands: Array  # [1, match]: its length
    unfinished: int  # the matches that were cut off at MAX_MATCH_HANDS


class RunningMatches(NamedTuple):
    """A batch of matches between two hands."""

    totals: Array  # [player, match]
    hands: Array  # [match]: how many hands it has had
    active: Array  # starts with the indices of the matches that go on
    numbers: Array  # starts with the number of the next hand of each of those


def match_totals(
    totals: Totals | None, matches: object, players: int, rules: Rules
) -> dict[str, Any]:
    """Check `--totals`, and return it as an option of a run.

    The key is left out unless totals are given, which is what checkpoints without them expect.
    """
    if totals is not None and matches is None:
        raise InputError(
            "--totals starts a match part-way, so it needs --matches (in deal, --match)"
        )
    checked = read_totals(totals, players, rules)
    return {"totals": list(checked)} if checked else {}


def match_state(rules: Rules, totals: Array, played: int) -> MatchState:
    """Return the state of matches that have `totals[seat, match]` after `played` hands."""
    max_hands = rules.holes or MAX_MATCH_HANDS
    return MatchState(
        totals=np.ascontiguousarray(totals, np.int32),
        target=NO_TARGET if rules.holes else rules.target,
        hands_left=max(max_hands - played - 1, 0),
    )


def play_matches(
    table: Simulator,
    matches: Array,
    lineup: Array,
    start: Array | int = 0,
    played: int = 0,
    play: HandPlayer | None = None,
) -> MatchResults:
    """Play the matches with these numbers to their end.

    `lineup` gives each player's strategy, and `start[player, match]` their totals after `played`
    hands. Player 1 sits in seat 1 for a match's first hand.
    """
    rules = table.rules
    play = play or table.play
    totals = _TOTALS_SPACE(table.players, len(matches))
    totals[:] = start
    hands = _HANDS_SPACE(1, len(matches))
    hands[:] = played
    active = _ACTIVE_SPACE(len(matches))
    active[:] = np.arange(len(matches), dtype=np.uint32)
    numbers = _NUMBERS_SPACE(len(matches))
    running = RunningMatches(totals, hands[0], active, numbers)
    if played and not rules.holes:  # the hands already played may have ended some matches
        below_target = np.flatnonzero(totals.max(axis=0) < rules.target)
        active[: len(below_target)] = below_target
        matches = matches[below_target]
    count = len(matches)
    numbers[:count] = matches.astype(np.int64) * HAND_NUMBERS_PER_MATCH + played

    reads_totals = table.reads_totals(lineup)
    for hand in range(played, rules.holes or MAX_MATCH_HANDS):
        if not count:
            break
        seated = rotated_seating(table.players, hand)
        # Gathering the totals takes time, so they are left empty unless a strategy reads them.
        wanted = active[:count] if reads_totals else active[:0]
        match = match_state(rules, totals[seated[:, None], wanted], hand)
        scores = play(numbers[:count], lineup[seated], match).scores
        count = add_hand(scores, seated, hand + 1, match.target, running)
    sharers = np.empty(totals.shape, np.uint8)
    _share_wins(totals, sharers)
    return MatchResults(totals, sharers, hands, 0 if rules.holes else count)


def match_calls(table: Simulator) -> list[KernelCall]:
    """Return the calls of kernels that `play_matches` will make."""
    totals = _TOTALS_SPACE(table.players, 1)
    running = RunningMatches(totals, _HANDS_SPACE(1), _ACTIVE_SPACE(1), _NUMBERS_SPACE(1))
    scores = np.zeros(totals.shape, np.int32)
    return [
        *table.kernel_calls(match_state(table.rules, totals, 0)),
        KernelCall(add_hand, (scores, rotated_seating(table.players, 0), 1, 0, running)),
        KernelCall(_share_wins, (totals, np.zeros(totals.shape, np.uint8))),
    ]


@kernel
def add_hand(
    scores: Array, seated: Array, played: int, target: int, running: RunningMatches
) -> int:
    """Add `scores[seat, active match]` to the totals, and return how many matches go on.

    The compaction is branch-free: every match is written at the front, and one that has ended is
    overwritten by the next.
    """
    totals, hands, active, numbers = running
    kept = u64(0)
    for i in range(scores.shape[1]):
        match = active[i]
        has_ended = False
        for seat in range(len(seated)):
            player = u64(seated[seat])
            totals[player, match] += scores[seat, i]
            has_ended |= totals[player, match] >= target
        hands[match] = played
        numbers[kept] = numbers[i] + 1
        active[kept] = match
        kept += u64(not has_ended)
    return int(kept)


@scalar_kernel
def _share_wins(totals: Array, sharers: Array) -> None:
    for match in range(totals.shape[1]):
        share_win(totals[:, match], len(totals), sharers[:, match])


@kernel_helper
def share_win(totals: Array, players: int, sharers: Array) -> None:
    """Decide one match: the lowest total wins. The GPU calls this too.

    `sharers[player]` becomes the number of winners, or 0 for a loser. The arithmetic on comparisons
    avoids branches that a processor could not predict.
    """
    best = totals[0]
    for player in range(players):
        best = min(best, totals[player])
    winners = 0
    for player in range(players):
        winners += totals[player] == best
    for player in range(players):
        sharers[player] = winners * (totals[player] == best)


def _start_totals(totals: Sequence[int]) -> Array | int:
    """Return totals by player, or none, as the `start` of `play_matches`."""
    return np.array(totals)[:, None] if totals else 0


def win_shares(
    table: Simulator, totals: Sequence[int], matches: Array, lineup: Array
) -> tuple[Array, int]:
    """Return the `share_values` won as [player, match], and how many matches were cut off."""
    results = play_matches(table, matches, lineup, _start_totals(totals))
    return np.array(share_values(table.players)).take(results.sharers), results.unfinished


def note_unfinished(report: Report, row: Row) -> None:
    """Add a note to the report if the row counts matches that were cut off."""
    if row.get("unfinished"):
        report.note(f"{row['unfinished']:,} matches were ended at {MAX_MATCH_HANDS:,} hands.")


@dataclass(frozen=True)
class Matches:
    """The runner's job for `simulate --matches`, in which player i has the table's strategy i."""

    table: Simulator
    totals: Sequence[int] = ()  # by player, at the start of each match
    unit = "matches"

    @property
    def grain(self) -> int:
        """The runner's smallest chunk. A user's function is only quick over many hands at once."""
        if not self.table.is_callback:
            return _COMPILED_GRAIN
        rules = self.table.rules
        typical_hands = rules.holes or rules.target // _TYPICAL_SCORE + 1
        return max(1, self.table.grain // typical_hands)

    def run(self, first: int, count: int, play: HandPlayer | None = None) -> Tally:
        """Return the tally of `count` matches, numbered from `first`."""
        batches = hand_number_batches(first, count, self.table.players)
        return sum_tallies(self._tally(self.results(matches, play)) for matches in batches)

    def results(self, matches: Array, play: HandPlayer | None = None) -> MatchResults:
        """Play the matches that have these numbers."""
        lineup = np.arange(self.table.players)
        return play_matches(self.table, matches, lineup, _start_totals(self.totals), play=play)

    def _tally(self, results: MatchResults) -> Tally:
        return {
            "wins": reducers.frequencies(results.sharers, self.table.players),
            "totals": reducers.moments(results.totals),
            "hands": reducers.moments(results.hands),
            "unfinished": np.array([results.unfinished]),
        }

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Return each player's row of the report, from the tally of `count` matches."""
        players = player_rows(self.table.labels)
        return [
            {
                **player,
                "matches": count,
                **win_share_with_error(wins, count),
                **mean_with_error("mean_total", totals, count),
                **mean_with_error("mean_hands", tally["hands"][0], count),
                "unfinished": tally["unfinished"][0],
            }
            for player, wins, totals in zip(players, tally["wins"], tally["totals"])
        ]

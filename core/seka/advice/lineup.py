"""Each seat's strategy as the search reads it. Unlike the simulator, it needs a mix's chances as they are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..strategy.tabulated import NO_TREE, Play, Tabulated

_NUMBERS = ("is_live", "players", "groups", "knows_situations", "rows", "sizes")
SEAT = np.dtype([(name, np.int64) for name in (*_NUMBERS, "first_entry", "first_mix", "first_edge")])


class Mixes(NamedTuple):
    """Mix `m` is the choices, and their odds, from `first[m]` up to `first[m + 1]`."""

    first: Array
    choices: Array
    odds: Array


class Lineup(NamedTuple):
    """The arrays hold each strategy's part in turn."""

    seats: Array  # a SEAT for each
    entries: Array
    mixes: Mixes
    limit: Array
    next_row: Array

    @classmethod
    def of(cls, plays: Sequence[Play]) -> "Lineup":
        """At least one must be tabulated."""
        tables = [play for play in dict.fromkeys(plays) if isinstance(play, Tabulated)]
        policies, trees = [play.policy for play in tables], [NO_TREE, *(play.tree for play in tables)]
        seats = np.zeros(len(plays), SEAT)
        for seat, play in enumerate(plays):
            if not isinstance(play, Tabulated):
                seats[seat]["is_live"] = True
                continue
            earlier = tables[: tables.index(play)]
            seats[seat] = (
                *(False, play.players, play.groups, play.knows_situations, play.tree.rows, play.tree.sizes),
                sum(len(each.policy.entries) for each in earlier),
                sum(len(each.policy.odds) for each in earlier),
                sum(len(each.tree.limit) for each in earlier),
            )
        mixes = Mixes(
            np.concatenate([[0], *(np.count_nonzero(each.odds, axis=1) for each in policies)]).cumsum(),
            np.concatenate([each.moves[each.odds > 0] for each in policies], dtype=np.int64),
            np.concatenate([each.odds[each.odds > 0] for each in policies]),
        )
        entries = np.concatenate([each.entries for each in policies], dtype=np.uint32, casting="unsafe")
        limit, next_row = np.concatenate([each.limit for each in trees]), np.concatenate([t.next_row for t in trees])
        return cls(seats, entries, mixes, limit, next_row)

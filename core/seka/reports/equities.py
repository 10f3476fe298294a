"""The rows and layouts of `equity`, for one showdown or for a chart of all hands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...layout import (
    TABLE_SIZE,
    Layout,
    Pivot,
    hidden_columns,
    key_columns,
    share_column,
    subject_columns,
)
from ...report import PROVENANCE, Report, Row, with_standard_errors
from ...runs.run import Run
from ..rules.deck import mask_of
from ..rules.isomorphism import hand_classes
from ..rules.scoring import Ranking
from ..rules.settings import HAND_SIZE
from ..showdown.matchup import Matchup, NoDeal
from ..showdown.methods import EXACT_SECONDS, TableAnswer, choose_methods, table_sizes
from ..showdown.player import RANDOM_PLAYER, Player
from .columns import HOLDING_COLUMNS

PlannedTables = list[tuple[Matchup, TableAnswer]]  # one for each table size that was asked for

_CHART_TIME_FACTOR = 4  # a chart may take this many times `auto`'s allowance for one showdown

_EQUITY = share_column("equity")._replace(
    explanation="Equity is a hand's average share of the pot, if nobody folds."
)
_BREAK_EVEN = share_column("break_even")._replace(
    explanation="A call pays if the equity is above the break even."
)


class PotOdds(NamedTuple):
    """A call that the first player is considering."""

    price: int
    prize: int  # the pot with the call in it, less the rake

    def cells(self, row: Row) -> Row:
        """Return the equity that breaks even, and what the call is worth at the row's equity."""
        error = row["equity_se"]
        return {
            "break_even": Fraction(self.price, self.prize) if self.prize else None,
            "call_value": row["equity"] * self.prize - self.price,
            "call_value_se": error and error * self.prize,
        }


@dataclass(frozen=True)
class EquityRequest:
    """The options of `equity`, apart from the hands."""

    ranking: Ranking
    players: int | str | None  # as given: a table size, or a span of sizes
    dead: tuple[int, ...]
    method: str
    samples: int
    fractions: bool  # whether exact figures stay fractions
    call: PotOdds | None

    def plan(
        self, named: Sequence[Player], time_share: float = 1, for_all: bool = True
    ) -> PlannedTables:
        """Fill each table size with random players, and choose how to compute it.

        The tables get `time_share` of the time allowed for exact answers. Unless `for_all`, only
        the first player's row is needed.
        """
        smallest = max(2, len(named))
        self._table(named, smallest)  # a fault in the hands is reported before one in --players
        largest = (len(self.ranking.deck.cards) - len(self.dead)) // HAND_SIZE
        wanted = smallest if self.players is None else self.players
        sizes = table_sizes(largest, smallest).read("players", wanted)
        tables = [self._table(named, size) for size in sizes]
        seconds = EXACT_SECONDS[self.method] * time_share
        answers = choose_methods(tables, self.method, seconds, self.samples, for_all)
        return list(zip(tables, answers))

    def rows(self, tables: PlannedTables, run: Run) -> Iterator[Row]:
        """Compute the planned tables, and yield a row for each player of each."""
        for index, (table, answer) in enumerate(tables):
            for seat, row in enumerate(answer(run.subrun(index, len(tables)))):
                row["players"] = len(table.players)
                row["player"] = seat + 1
                row["hand"] = table.players[seat].text
                if self.call and seat == 0:
                    row |= self.call.cells(row)
                keeps_fractions = self.fractions and row["method"] == "exact"
                yield row if keeps_fractions else _with_floats(row)

    def _table(self, named: Sequence[Player], size: int) -> Matchup:
        random = [RANDOM_PLAYER] * (size - len(named))
        return Matchup(self.ranking, (*named, *random), self.dead)


def _with_floats(row: Row) -> Row:
    return {name: float(cell) if isinstance(cell, Fraction) else cell for name, cell in row.items()}


def equity_layout(hands: list[str], has_call: bool, all_by: str | None, can_plot: bool) -> Layout:
    """Return the report's layout. `all_by` is "hand" or "holding" for `--all`, and else None."""
    pivot = None
    if all_by == "hand":
        pivot = Pivot(("hand", "kind", "points", "hands"), "{players} players", "equity")
    elif all_by == "holding":
        pivot = Pivot(("hand", "hands"), "{players} players", "equity")
    named = " v ".join(hands)
    if all_by:
        subject = f"against {named or 'random hands'}"
    elif len(hands) == 1:
        subject = f"of {named} against random hands"
    else:
        subject = f"of {named}"
    return Layout(
        TABLE_SIZE,
        key_columns("player", "hand") if all_by else subject_columns("player", "hand"),
        (share_column("win"), share_column("tie"), share_column("lose")),
        with_standard_errors(_EQUITY),
        ("method", *PROVENANCE),
        (_BREAK_EVEN, *with_standard_errors("call_value")) if has_call else (),
        (*HOLDING_COLUMNS, "hands") if all_by else (),
        hidden_columns("win_se", "tie_se", "lose_se", "samples"),
        chart="equity" if can_plot else None,
        subject=subject,
        grid=pivot,
        arrange=_merge_random_players,
    )


def _merge_random_players(rows: list[Row]) -> Iterator[Row]:
    """Merge the rows of adjacent random players whose chances are identical."""

    def merge_key(row: Row) -> object:
        return {**row, "player": None} if row["hand"] == RANDOM_PLAYER.text else id(row)

    for _, (first, *others) in groupby(rows, merge_key):
        if others:
            span = f"{first['player']}-{others[-1]['player']}"
            yield first | {"player": span, "hand": "random, each"}
        else:
            yield first


def all_hands_producer(
    request: EquityRequest, opponents: list[Player], by: str, report: Report
) -> Callable[[Run], Iterator[Row]]:
    """Check a chart of all hands, and return the function that yields its rows.

    Each distinct hand, or with `by="holding"` each holding, takes the first seat in turn.
    """
    heroes = _heroes(request, opponents, by)
    time_share = (1 if request.method == "exact" else _CHART_TIME_FACTOR) / len(heroes)

    def plans() -> Iterator[tuple[PlannedTables, Row]]:
        """Plan each hero's tables only when they are needed, so that memory stays flat."""
        for index, (hero, cells) in enumerate(heroes.items()):
            try:
                yield request.plan([hero, *opponents], time_share, for_all=False), cells
            except NoDeal:
                if index == 0:  # if the opponents cannot be dealt at all, this raises that error
                    replace(request, method="auto", players=None).plan(opponents)
                report.note("Hands that leave the opponents no deal are left out.")

    def produce(run: Run) -> Iterator[Row]:
        for index, (tables, cells) in enumerate(plans()):
            for row in request.rows(tables, run.subrun(index, len(heroes))):
                if row["player"] == 1:
                    yield row | cells

    next(plans(), None)  # a bad table is refused before any work
    return produce


def _heroes(request: EquityRequest, opponents: list[Player], by: str) -> dict[Player, Row]:
    """Return the first player of each row of the chart, strongest first, with that row's cells."""
    ranking = request.ranking
    deck = ranking.deck
    known = [card for opponent in opponents for card in opponent.known]
    taken = mask_of({*request.dead, *known})
    if by == "hand" and any(opponent.names_cards for opponent in opponents):
        # Such a range may distinguish suits, so no two hands can be assumed to be alike.
        hands = np.flatnonzero(deck.masks & (taken | deck.gap) == 0)
        hands = hands[ranking.holding[hands].argsort(kind="stable")]
        sizes = np.ones_like(hands)
    else:
        classes = hand_classes(ranking, taken)
        hands = classes.example
        sizes = classes.size
    heroes: dict[Player, Row] = {}
    for hand, size in zip(hands[::-1].tolist(), sizes[::-1].tolist()):
        holding = ranking.holdings[ranking.holding[hand]]
        if by == "hand":
            hero = Player(deck.write_hand(hand), tuple(deck.hands[hand].tolist()))
        else:
            has_holding = ranking.holding == ranking.holding[hand]
            hero = Player.of_range(str(holding), has_holding.astype(int))
        heroes.setdefault(hero, {"kind": holding.kind, "points": holding.points, "hands": 0})
        heroes[hero]["hands"] += size
    return heroes

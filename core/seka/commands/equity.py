"""`equity`: each player's chances at a showdown."""

import hashlib
import json
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple, Unpack

import numpy as np

from ...errors import InputError, error_context
from ...files import FilePath
from ...inputs.cards import Cards, cyrillic_ace_notes
from ...inputs.cell_reader import CellReader
from ...inputs.hand_lists import HandList
from ...inputs.validators import BOOLEAN, Count, from_numpy, integer_between, one_of_words
from ...layout import (
    TABLE_SIZE,
    Layout,
    Pivot,
    hidden_columns,
    key_columns,
    share_column,
    subject_columns,
)
from ...report import PROVENANCE, Row, with_standard_errors
from ...runs.jobs import refuse_together, run_length
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, new_report, read_run_options
from ..reports.columns import HOLDING_COLUMNS, TIES_SPLIT_NOTE
from ..rules.deck import mask_of
from ..rules.hand import betting_rules_of
from ..rules.isomorphism import hand_classes
from ..rules.pots import rake
from ..rules.scoring import Ranking, ranking_of
from ..rules.settings import HAND_SIZE, Rules, RulesSource
from ..showdown.matchup import METHOD, Matchup, NoDeal
from ..showdown.methods import EXACT_SECONDS, TableAnswer, choose_methods, table_sizes
from ..showdown.ranges import (
    CLOCK_PATTERN,
    RANDOM_PLAYER,
    RANGE_PREFIX,
    Player,
    comma_notes,
    count_cards,
    read_players,
)

CHIPS = integer_between(0, 10**12)

_Tables = list[tuple[Matchup, TableAnswer]]
_EQUITY = share_column("equity")._replace(
    explanation="Equity is a hand's average share of the pot, if nobody folds."
)
_BREAK_EVEN = share_column("break_even")._replace(
    explanation="A call pays if the equity is above the break even."
)


class CallToValue(NamedTuple):
    price: int
    prize: int  # the pot with the call in it, less the rake

    def cells(self, row: Row) -> Row:
        error = row["equity_se"]
        return {
            "break_even": Fraction(self.price, self.prize) if self.prize else None,
            "call_value": row["equity"] * self.prize - self.price,
            "call_value_se": error and error * self.prize,
        }


@dataclass(frozen=True)
class Question:
    """All that is asked, apart from the hands."""

    ranking: Ranking
    players: int | str | None
    dead: tuple[int, ...]
    method: str
    samples: int
    fractions: bool
    call: CallToValue | None

    def tables(self, named: Sequence[Player], share: float = 1, for_all: bool = True) -> _Tables:
        """Each table to be worked out, and how. It gets `share` of the time allowed for exact answers."""
        least = max(2, len(named))
        Matchup(
            self.ranking, (*named, RANDOM_PLAYER)[:least], self.dead
        )  # blames the hands before --players
        room = (len(self.ranking.deck.cards) - len(self.dead)) // HAND_SIZE
        sizes = table_sizes(room, least).read(
            "players", least if self.players is None else self.players
        )
        tables = [
            Matchup(self.ranking, (*named, *[RANDOM_PLAYER] * (size - len(named))), self.dead)
            for size in sizes
        ]
        return list(
            zip(
                tables,
                choose_methods(
                    tables, self.method, EXACT_SECONDS[self.method] * share, self.samples, for_all
                ),
            )
        )

    def rows(self, tables: _Tables, run: Run) -> Iterator[Row]:
        for index, (table, answer) in enumerate(tables):
            for number, row in enumerate(answer(run.subrun(index, len(tables))), 1):
                row |= {
                    "players": len(table.players),
                    "player": number,
                    "hand": table.players[number - 1].text,
                }
                if self.call and number == 1:
                    row |= self.call.cells(row)
                exact = self.fractions and row["method"] == "exact"
                yield {
                    name: float(cell) if isinstance(cell, Fraction) and not exact else cell
                    for name, cell in row.items()
                }


@Command
def equity(
    hands: str | Sequence[str] = (),
    *,
    players: int | str | None = None,
    dead: Cards = "",
    method: str = "auto",
    samples: Count | None = None,
    fractions: bool = False,
    pot: int | str | None = None,
    to_call: int | str | None = None,
    all: bool = False,
    by: str = "hand",
    file: FilePath | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    device: str = "cpu",
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Each of `hands` is a player: three cards (`xx` for an unknown one), `random`, or a range such as `21+`.

    With `all`, every distinct hand or holding takes the first seat in turn, and `hands` are its opponents.
    """
    rules, method = Rules.load(rules), METHOD.read("method", method)
    options = read_run_options(running, device, method_exact=method == "exact")
    ranking, charts, by = (
        ranking_of(rules),
        BOOLEAN.read("all", all),
        one_of_words("hand", "holding").read("by", by),
    )
    texts = (
        [str(each) for each in hands]
        if isinstance(hands := from_numpy(hands), list | tuple)
        else [str(hands)]
    )
    named = read_players(texts, ranking)
    refuse_together(file=file, all=charts)
    if bool(named) == (file is not None) and not charts:
        raise InputError("give the hands, as in AhKh7d random, or --file, or --all")
    if by == "holding" and not charts:
        raise InputError("--by holding groups the chart of all hands; add --all")
    with error_context("--dead"):
        dead_cards = tuple(ranking.deck.read_known(dead))
    count = run_length("samples", samples, options)
    question = Question(
        ranking,
        players,
        dead_cards,
        method,
        count,
        BOOLEAN.read("fractions", fractions),
        _call(rules, pot, to_call),
    )
    asked = {
        "hands": [each.text for each in named],
        "players": players,
        "dead": ranking.deck.write(dead_cards),
    }
    asked |= {"method": method, "all": charts, "by": by}
    layout = _layout(
        [each.text for each in named], bool(question.call), by if charts else None, file is None
    )
    report = new_report(
        "equity",
        layout,
        rules,
        **asked,
        samples=count,
        fractions=fractions,
        pot=pot,
        to_call=to_call,
    )
    report.notes += cyrillic_ace_notes(texts, dead, suited=True) + comma_notes(texts)
    if rules.ties == "replay":
        report.note(TIES_SPLIT_NOTE)
    if question.call:
        report.note(
            "Break-even and call value hold only if this call is the last payment of the hand."
        )
    work = Work(report, lambda _: (), options, {**asked, "players": str(players)})
    if file is not None:
        work.inputs, work.streams = [file], True
        _answer_file(
            work,
            question,
            HandList(file, CellReader(count_cards, HAND_SIZE, several=True), columns, encoding),
        )
    elif charts:
        _answer_chart(work, question, named, by)
    else:
        tables = question.tables(named)
        work.produce = lambda run: question.rows(tables, run)
    return work


def _layout(hands: list[str], has_call: bool, all_by: str | None, has_chart: bool) -> Layout:
    down = ("hand", "kind", "points", "hands") if all_by == "hand" else ("hand", "hands")
    return Layout(
        TABLE_SIZE,
        (key_columns if all_by else subject_columns)("player", "hand"),
        (share_column("win"), share_column("tie"), share_column("lose")),
        with_standard_errors(_EQUITY),
        ("method", *PROVENANCE),
        (_BREAK_EVEN, *with_standard_errors("call_value")) if has_call else (),
        (*HOLDING_COLUMNS, "hands") if all_by else (),
        hidden_columns("win_se", "tie_se", "lose_se", "samples"),
        chart="equity" if has_chart else None,
        subject=f"{'against' if all_by else 'of'} {' v '.join(hands)}" if hands else "",
        grid=Pivot(down, "{players} players", "equity") if all_by else None,
        arrange=_fold_random_players,
    )


def _fold_random_players(rows: list[Row]) -> Iterator[Row]:
    """Random players with the very same chances share a line."""
    for _, group in groupby(
        rows, lambda row: {**row, "player": None} if row["hand"] == RANDOM_PLAYER.text else id(row)
    ):
        first, *others = group
        yield first | (
            {"player": f"{first['player']}-{others[-1]['player']}", "hand": "random, each"}
            if others
            else {}
        )


def _call(rules: Rules, pot: Any, to_call: Any) -> CallToValue | None:
    if (pot is None) != (to_call is None):
        raise InputError(
            "--pot and --to-call go together: the pot before the call, and what the call costs"
        )
    if pot is None:
        return None
    price = CHIPS.read("to_call", to_call)
    total = CHIPS.read("pot", pot) + price
    return CallToValue(price, total - rake(betting_rules_of(rules), total, 0))


def _heroes(ranking: Ranking, taken: int, by: str, are_suits_alike: bool) -> dict[Player, Row]:
    """The first player of each row of a chart, the strongest first."""
    deck, classes = ranking.deck, hand_classes(ranking, taken)
    hands, sizes = classes.example, classes.size
    if by == "hand" and not are_suits_alike:
        hands = np.flatnonzero(deck.masks & (taken | deck.gap) == 0)
        hands, sizes = hands[ranking.holding[hands].argsort(kind="stable")], np.ones_like(hands)
    heroes: dict[Player, Row] = {}
    for hand, size in zip(hands[::-1].tolist(), sizes[::-1].tolist()):
        held = ranking.holdings[ranking.holding[hand]]
        if by == "hand":
            hero = Player(deck.write_hand(hand), tuple(deck.hands[hand].tolist()))
        else:
            hero = Player.of_range(
                str(held), (ranking.holding == ranking.holding[hand]).astype(int)
            )
        heroes.setdefault(hero, {"kind": held.kind, "points": held.points, "hands": 0})[
            "hands"
        ] += size
    return heroes


def _answer_chart(work: Work, question: Question, opponents: list[Player], by: str) -> None:
    taken = mask_of({*question.dead, *(card for each in opponents for card in each.known)})
    heroes = _heroes(question.ranking, taken, by, not any(each.is_listed for each in opponents))
    share = (1 if question.method == "exact" else 4) / len(heroes)

    def plans() -> Iterator[tuple[_Tables, Row]]:
        """Each is made when its turn comes, so that memory stays flat."""
        for index, (hero, cells) in enumerate(heroes.items()):
            try:
                yield question.tables([hero, *opponents], share, for_all=False), cells
            except NoDeal:
                if not index:  # if the opponents cannot be dealt at all, that is the error
                    replace(question, method="auto", players=None).tables(opponents)
                work.report.note("Hands that leave the opponents no deal are left out.")

    next(plans(), None)  # a bad table is refused before any work

    def produce(run: Run) -> Iterator[Row]:
        for index, (tables, cells) in enumerate(plans()):
            rows = question.rows(tables, run.subrun(index, len(heroes)))
            yield from (row | cells for row in rows if row["player"] == 1)

    work.produce = produce


def _as_meant(cell: str, heading: str, ranking: Ranking) -> str:
    """A cell under `range` is one player, whatever it lists."""
    if heading.lower().startswith("range") and RANGE_PREFIX not in cell.lower():
        with suppress(InputError):
            if len(read_players([cell], ranking)) == 1:
                return cell
        return RANGE_PREFIX + cell.strip()
    return cell


def _answer_file(work: Work, question: Question, hand_list: HandList) -> None:
    """The whole file is checked first. Its rows wait in a spool, so that memory stays flat and a pipe will do."""
    work.report.columns += ("line",)
    carried, headings = hand_list.add_columns_to(work.report), hand_list.headings

    @lru_cache(maxsize=256)
    def tables(*cells: str) -> _Tables:
        texts = [
            _as_meant(cell, name, question.ranking)
            for name, cell in zip(headings, cells)
            if cell.strip()
        ]
        players = read_players(texts, question.ranking)
        for note in cyrillic_ace_notes(texts, suited=True) + comma_notes(
            texts if any(headings) else []
        ):
            work.report.note(note)
        for player in players:
            if CLOCK_PATTERN.fullmatch(player.text):
                raise InputError(
                    f"{player.text} is a time or a score, and no player; give it a column of its own"
                )
        return question.tables(players)

    spool, content, count = SpooledTemporaryFile(2**22, "w+"), hashlib.sha256(), 0  # noqa: SIM115
    weakref.finalize(work, spool.close)
    for line, cells, others in hand_list:
        with hand_list.line_context(line):
            tables(*cells)
        content.update(" ".join(cells).encode() + b"\n")
        spool.write(json.dumps([line, cells, others]) + "\n")
        count += 1
    work.identity["file"] = content.hexdigest()[:12]

    def produce(run: Run) -> Iterator[Row]:
        spool.seek(0)
        for index, (line, cells, others) in enumerate(map(json.loads, spool)):
            with hand_list.line_context(line):
                for row in question.rows(tables(*cells), run.subrun(index, count)):
                    yield row | dict(zip(carried, others)) | {"line": line}

    work.produce = produce

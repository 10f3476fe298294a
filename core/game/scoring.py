"""`score` for any game: one hand, or a file of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ..errors import InputError
from ..files import FilePath
from ..inputs.cards import Cards, cards_text, cyrillic_ace_notes, parse_hands
from ..inputs.cell_reader import CellReader
from ..report import Report, Row
from ..runs.work import DirectRows, Work

if TYPE_CHECKING:
    from ..inputs.hand_lists import HandBatch

T = TypeVar("T")

CACHED_TEXTS = 2**16


class Scorer(NamedTuple):
    """How a game scores hands.

    `score` returns the row for a hand's text, or raises InputError. `codes` gives cards positive
    numbers, such that hands of distinct cards whose codes have the same sum score the same. A card
    may have no code.
    """

    score: Callable[[str], Row]
    codes: Mapping[str, int]


class _BulkScorer:
    """Scores many hands quickly. It caches rows by the sum of codes, as many texts share a sum."""

    def __init__(self, scorer: Scorer, reader: CellReader) -> None:
        self._scorer = scorer
        self._reader = reader
        self._row_by_text = lru_cache(CACHED_TEXTS)(scorer.score)
        self._row_by_sum: dict[int, Row] = {}
        self._distinct_rows: dict[object, Row] = {}
        self._missing_code = -reader.hand_size * max(scorer.codes.values())  # makes a sum negative

    def rows(self, texts: Sequence[str]) -> Iterator[Row]:
        """Yield a fresh row for each text."""
        size = self._reader.hand_size
        cards = parse_hands(texts, size, self._reader.suited)
        if cards is None:
            yield from map(dict.copy, map(self._row_by_text, texts))
            return
        codes = map(self._scorer.codes.get, cards, repeat(self._missing_code))
        sums = map(sum, _in_groups(codes, size))
        row_by_sum = self._row_by_sum
        for text, hand, total in zip(texts, _in_groups(iter(cards), size), sums):
            if total < 0 or len(set(hand)) < size:
                yield self._row_by_text(text).copy()
                continue
            row = (row_by_sum.get(total) or self._cache_row(total, text)).copy()
            row["cards"] = " ".join(hand)
            yield row

    def _cache_row(self, total: int, text: str) -> Row:
        """Score a new sum. Sums that score alike share a row, to stay in the processor's cache."""
        row = self._scorer.score(text) | {"cards": ""}
        row = self._distinct_rows.setdefault(tuple(row.values()), row)
        self._row_by_sum[total] = row
        return row


def _in_groups(items: Iterator[T], size: int) -> Iterator[tuple[T, ...]]:
    """Return consecutive tuples of items, as `itertools.batched` does from Python 3.12."""
    return zip(*[items] * size)


def scoring_work(
    report: Report,
    scorer: Scorer,
    reader: CellReader,
    cards: Cards | None,
    *,
    file: FilePath | None,
    columns: str | None,
    sheet: str | None,
    encoding: str | None,
) -> Work:
    """Return the work of scoring either `cards` or each hand in `file`."""
    if isinstance(cards, Iterable) and not isinstance(cards, str):
        cards = list(cards)
        _refuse_several_hands(cards, reader)
    text = "" if cards is None else cards_text(cards)
    if file is not None and not text:
        return _file_work(report, scorer, reader, file, columns, sheet, encoding)
    if file is not None or not text:
        raise InputError(f"give either {reader.hand_size} cards or --file")
    row = scorer.score(text)
    report.notes += cyrillic_ace_notes(text, suited=reader.suited)
    report.meta["options"]["cards"] = row["cards"]
    return Work(report, DirectRows(lambda: [row]))


def _refuse_several_hands(items: list[str], reader: CellReader) -> None:
    """Refuse a list of whole hands, such as a data frame's column, before it is read as one."""
    first_two = [str(item) for item in items[:2]]
    if len(first_two) == 2 and parse_hands(first_two, reader.hand_size, reader.suited):
        raise InputError(
            "score takes one hand; score each in turn, or put them in a file and give --file"
        )


def _file_work(
    report: Report,
    scorer: Scorer,
    reader: CellReader,
    file: FilePath,
    columns: str | None,
    sheet: str | None,
    encoding: str | None,
) -> Work:
    from ..inputs.hand_lists import HandList  # scoring a single hand need not load it

    hand_list = HandList(file, reader, columns, encoding, sheet)
    carried = hand_list.add_columns_to(report)
    bulk_scorer = _BulkScorer(scorer, reader)

    def score_batch(batch: "HandBatch") -> list[Row]:
        rows: list[Row] = []
        try:
            rows.extend(bulk_scorer.rows(batch.cards))
        except InputError:
            with hand_list.line_context(batch.lines[len(rows)]):
                raise
        for name, cells in zip(carried, batch.others):
            for row, cell in zip(rows, cells):
                row[name] = cell
        for note in cyrillic_ace_notes(" ".join(batch.cards), suited=reader.suited):
            report.note(note)
        return rows

    def produce() -> Iterator[Row]:
        return chain.from_iterable(map(score_batch, hand_list.batches()))

    return Work(report, DirectRows(produce, in_order=True), inputs=[file], streams=True)

"""`score` for any game: one hand, or a file of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, repeat, starmap
from typing import NamedTuple

from ..errors import InputError
from ..files import FilePath
from ..inputs.cards import Cards, cards_text, cyrillic_ace_notes, parse_hands
from ..inputs.cell_reader import CellReader
from ..report import Report, Row
from ..runs.work import DirectRows, Work

HANDS_REMEMBERED = 2**16


class Scorer(NamedTuple):
    """Hands of different cards whose `codes` have the same sum must score the same. A card may have no code."""

    score: Callable[[str], Row]
    codes: Mapping[str, int]

    def for_many(self, reader: CellReader) -> Callable[[Sequence[str]], Iterator[Row]]:
        """A function that gives a fresh row for each text. Sums are far fewer than texts, so it remembers by sum."""
        size, by_text, by_sum = (
            reader.hand_size,
            lru_cache(HANDS_REMEMBERED)(self.score),
            dict[int, Row](),
        )
        uncoded, distinct = -size * max(self.codes.values()), dict[object, Row]()

        def shared_row(text: str) -> Row:
            """Sums that score alike share a row, so that the rows stay in the processor's cache."""
            row = self.score(text) | {"cards": ""}
            return distinct.setdefault(tuple(row.values()), row)

        def score_all(texts: Sequence[str]) -> Iterator[Row]:
            if (cards := parse_hands(texts, size, reader.suited)) is None:
                yield from map(dict.copy, map(by_text, texts))
                return
            sums = map(sum, zip(*[map(self.codes.get, cards, repeat(uncoded))] * size))
            for text, hand, total in zip(texts, zip(*[iter(cards)] * size), sums):
                if total < 0 or len(set(hand)) < size:
                    yield by_text(text).copy()
                else:
                    row = (by_sum.get(total) or by_sum.setdefault(total, shared_row(text))).copy()
                    row["cards"] = " ".join(hand)
                    yield row

        return score_all


def scoring_work(
    report: Report,
    scorer: Scorer,
    reader: CellReader,
    cards: Cards | None,
    *,
    file: FilePath | None,
    columns: str | None,
    encoding: str | None,
) -> Work:
    text = "" if cards is None else cards_text(cards)
    if text and file is None:
        row = scorer.score(text)
        report.notes += cyrillic_ace_notes(text, suited=reader.suited)
        report.meta["options"]["cards"] = row["cards"]
        return Work(report, DirectRows(lambda: [row]))
    if text or file is None:
        raise InputError(f"give either {reader.hand_size} cards or --file")
    from ..inputs.hand_lists import HandList

    hand_list = HandList(file, reader, columns, encoding)
    carried = hand_list.add_columns_to(report)

    score_all = scorer.for_many(reader)

    def scored(
        lines: Sequence[int], texts: Sequence[str], others: list[Sequence[str]]
    ) -> list[Row]:
        rows: list[Row] = []
        try:
            rows.extend(score_all(texts))
        except InputError:
            with hand_list.line_context(lines[len(rows)]):
                raise
        for name, cells in zip(carried, others):
            for row, cell in zip(rows, cells):
                row[name] = cell
        for note in cyrillic_ace_notes(" ".join(texts), suited=reader.suited):
            report.note(note)
        return rows

    def produce() -> Iterator[Row]:
        return chain.from_iterable(starmap(scored, hand_list.in_columns()))

    return Work(report, DirectRows(produce, in_order=True), inputs=[file], streams=True)

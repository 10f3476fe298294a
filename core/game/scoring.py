"""`score` for any game: one hand, or a file of them."""

from collections.abc import Callable, Iterator

from ..errors import InputError
from ..files import FilePath
from ..inputs.cards import Cards, ace_notes, as_text
from ..inputs.reader import Reader
from ..report import Report, Row
from ..runs.work import Direct, Work

HANDS_REMEMBERED = 2**16


def scoring_work(
    report: Report,
    score: Callable[[str], Row],
    reader: Reader,
    cards: Cards | None,
    file: FilePath | None,
    columns: str | None,
    encoding: str | None,
) -> Work:
    if cards and file is None:
        row = score(text := as_text(cards))
        report.notes += ace_notes(text, suited=reader.suited)
        report.meta["options"]["cards"] = row["cards"]
        return Work(report, Direct(lambda: [row]))
    if cards or file is None:
        raise InputError(f"give either {reader.hand_size} cards or --file")
    from ..inputs.handlists import HandList

    hand_list = HandList(file, reader, columns, encoding)
    carried = hand_list.carry_into(report)

    @Direct
    def produce() -> Iterator[Row]:
        known: dict[str, Row] = {}
        for line, cells, others in hand_list:
            if (row := known.get(text := " ".join(cells))) is None:
                try:
                    row = score(text)
                except InputError:
                    with hand_list.blaming(line):
                        raise
                if len(known) < HANDS_REMEMBERED:
                    known[text] = row
                for note in () if text.isascii() else ace_notes(text, suited=reader.suited):
                    report.note(note)
            row = row.copy()
            row.update(zip(carried, others))
            yield row

    return Work(report, produce, inputs=[file], streams=True)

"""`score` for any game: one hand, or a file of them."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from ..errors import InputError
from ..files import FilePath
from ..inputs.cards import Cards
from ..report import Report, Row
from ..runs.work import Direct, Work

HANDS_REMEMBERED = 2**16


def scoring_work(
    report: Report,
    score: Callable[[Cards], Row],
    count_cards: Callable[[str], int],
    hand_size: int,
    cards: Cards | None,
    file: FilePath | None,
    columns: str | None,
) -> Work:
    if cards and file is None:
        row = score(cards)
        report.meta["options"]["cards"] = row["cards"]
        return Work(report, Direct(lambda: [row]))
    if cards or file is None:
        raise InputError(f"give either {hand_size} cards or --file")
    from ..inputs.handlists import HandList
    from ..inputs.spotting import Reader

    hand_list = HandList(file, Reader(count_cards, hand_size), columns)
    carried = hand_list.carry_into(report)

    @Direct
    def produce() -> Iterator[Row]:
        score_once = lru_cache(HANDS_REMEMBERED)(score)
        for entry in hand_list:
            try:
                row = score_once(entry.cards)
            except InputError:
                with hand_list.blaming(entry.line):
                    raise
            yield row | dict(zip(carried, entry.others))

    return Work(report, produce, inputs=[file], streams=True)

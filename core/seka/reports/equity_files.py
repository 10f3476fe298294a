"""`equity --file`: a showdown for each line of a user's file."""

import hashlib
import json
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from tempfile import SpooledTemporaryFile

from ...errors import InputError
from ...inputs.cards import cyrillic_ace_notes
from ...inputs.hand_lists import HandList
from ...report import Report, Row
from ...runs.run import Run
from ...runs.work import Work
from ..rules.scoring import Ranking
from ..showdown.notation import CLOCK_PATTERN, comma_notes, read_players
from ..showdown.player import Player
from ..showdown.ranges import RANGE_PREFIX
from .equities import EquityRequest, PlannedTables

_SPOOL_MEMORY = 2**22  # bytes; a longer file's lines wait on the disk


def answer_file(work: Work, request: EquityRequest, hand_list: HandList) -> None:
    """Check every line of a file, and set `work` to produce their rows.

    The checked lines wait in a spool, so that memory stays flat and the file may be a pipe.
    """
    work.report.columns += ("line",)
    carried = hand_list.add_columns_to(work.report)

    @lru_cache(maxsize=256)
    def plan(*cells: str) -> PlannedTables:
        return request.plan(_read_line(cells, hand_list.headings, request.ranking, work.report))

    spool = SpooledTemporaryFile(_SPOOL_MEMORY, "w+")  # noqa: SIM115
    weakref.finalize(work, spool.close)
    digest = hashlib.sha256()
    count = 0
    for line, cells, other_cells in hand_list:
        with hand_list.line_context(line):
            plan(*cells)
        digest.update(" ".join(cells).encode() + b"\n")
        spool.write(json.dumps([line, cells, other_cells]) + "\n")
        count += 1

    def produce(run: Run) -> Iterator[Row]:
        spool.seek(0)
        for index, (line, cells, other_cells) in enumerate(map(json.loads, spool)):
            with hand_list.line_context(line):
                for row in request.rows(plan(*cells), run.subrun(index, count)):
                    yield row | dict(zip(carried, other_cells)) | {"line": line}

    work.identity["file"] = digest.hexdigest()[:12]  # a checkpoint is for these hands only
    work.produce = produce


def _read_line(
    cells: Sequence[str], headings: Sequence[str], ranking: Ranking, report: Report
) -> list[Player]:
    """Return the players of one line, and note in the report what may have been misread."""
    filled = [(heading, cell) for heading, cell in zip(headings, cells) if cell.strip()]
    texts = [_cell_text(heading, cell, ranking) for heading, cell in filled]
    players = read_players(texts, ranking)
    notes = cyrillic_ace_notes(texts, suited=True)
    if any(headings):  # with no headings, commas are the ordinary way to separate players
        notes += comma_notes(texts)
    for note in notes:
        report.note(note)
    for player in players:
        if CLOCK_PATTERN.fullmatch(player.text):
            raise InputError(
                f"{player.text} is a time or a score, and no player; give it a column of its own"
            )
    return players


def _cell_text(heading: str, cell: str, ranking: Ranking) -> str:
    """Return a cell as it is to be read. Under a heading `range` it is always one player."""
    if not heading.lower().startswith("range") or RANGE_PREFIX in cell.lower():
        return cell
    with suppress(InputError):
        if len(read_players([cell], ranking)) == 1:
            return cell
    return RANGE_PREFIX + cell.strip()

"""Where results go, and in which format. Everything is checked before the work starts."""

import codecs
import io
import locale
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, BinaryIO, TextIO

from cardodds import InputError, Report
from cardodds.files import (
    atomic_write,
    check_distinct_paths,
    check_writable,
    exclusive_lock,
    file_suffix,
    is_stream,
    reporting_write_errors,
)
from cardodds.inputs.settings import Settings
from cardodds.report import Row
from cardodds.runs.work import new_report

from .stderr import say

if TYPE_CHECKING:
    from cardodds.render.plots import Plot

_ENDINGS = {"csv": "csv", "json": "json", "md": "markdown", "markdown": "markdown", "txt": "table"}
_WRITTEN = {"log": "log", "checkpoint": "checkpoint", "save": "saved strategy", "efg": "export"}


@dataclass(frozen=True)
class Destination:
    format: (
        str | None
    )  # None where the command writes a document of its own, and only notes are left to tell
    path: str | None  # None is stdout
    decimal_comma: bool
    bom: bool = False
    plot: "Plot | None" = None
    written: dict[str, str | None] = field(
        default_factory=dict
    )  # every file that the command writes, by role
    screen: TextIO = field(
        default_factory=lambda: sys.stdout
    )  # which is diverted while a user's strategy runs

    @classmethod
    def of(
        cls,
        arguments: dict[str, Any],
        format: str | None = None,
        output: str | None = None,
        decimal_comma: bool = False,
        bom: bool = False,
        **plotting: str | None,
    ) -> "Destination":
        path, logs_csv = (
            None if output == "-" else output,
            file_suffix(arguments.get("log") or "") == "csv",
        )
        for_csv = "--decimal-comma" if decimal_comma else "--bom" if bom and not logs_csv else None
        format = format or _format_of(path, bool(for_csv))
        if for_csv and format != "csv":
            raise InputError(f"{for_csv} is for CSV, and the format is {format}; add --format csv")
        written = {role: arguments.get(name) for name, role in _WRITTEN.items()}
        written |= {"output": path, "plot": plotting.get("plot")}
        check_distinct_paths(**written)
        if path is not None:
            check_writable(path)
        elif sys.__stdout__ is None:
            raise InputError("standard output is closed; name a file for the results with -o")
        plot = None
        if any(value is not None for value in plotting.values()):
            from cardodds.render.plots import Plot

            plot = Plot.of(**plotting)
        return cls(format, path, decimal_comma, bom, plot, written)

    @classmethod
    def for_notes(cls, document: str) -> "Destination":
        check_writable(document)
        return cls(None, None, False, written={"output": document})

    def write_stream(
        self, report: Report, rows: Iterable[Row], before_showing: Callable[[], None]
    ) -> None:
        with (
            exclusive_lock(self.path) if self.path else nullcontext(),
            self._open(spooled=True) as out,
        ):
            self._write(report, rows, out, "")
            before_showing()
        self._tell_notes(report)

    def write_report(self, report: Report, speed: str = "") -> None:
        try:
            with self._open() as out:
                self._write(report, report.rows, out, speed)
        except InputError as error:
            if self.path is None:
                raise
            replace(self, path=None, plot=None).write_report(report, speed)
            raise InputError(f"{error}. The results went to standard output instead") from None
        self._tell_notes(report)
        if self.plot is not None:
            self.plot.draw(report)

    def write_text(self, text: str) -> None:
        with self._open() as out:
            out.write(text)

    def _write(self, report: Report, rows: Iterable[Row], out: TextIO, speed: str) -> None:
        if self.format in ("csv", "json"):
            from cardodds.render.csv_json import write_csv, write_json

            write_csv(
                report, rows, out, self.decimal_comma
            ) if self.format == "csv" else write_json(report, rows, out)
        elif self.format:
            from cardodds.render.page import PageWriter

            on_screen = self.path is None and (self.screen.isatty() or "COLUMNS" in os.environ)
            width = shutil.get_terminal_size().columns if on_screen else None
            plain = self.path is None and _locale_is_ascii()
            PageWriter(out, self.format == "markdown", width, plain).write(report, rows, speed)

    def _tell_notes(self, report: Report) -> None:
        if self.format in ("csv", None):
            for note in report.notes:
                say(note)

    @contextmanager
    def _open(self, spooled: bool = False) -> Iterator[TextIO]:
        """Data is always UTF-8; a table on the screen is in the terminal's own encoding."""
        encoding = self.screen.encoding if self.path is None and self.format == "table" else "utf-8"
        with (
            atomic_write(self.path)
            if self.path is not None
            else _held_back(self.screen, spooled) as raw
        ):
            raw.write(codecs.BOM_UTF8 if self.bom and self.format == "csv" else b"")
            text = io.TextIOWrapper(raw, encoding, errors="replace", newline="")
            try:
                yield text
            finally:
                text.detach()


@contextmanager
def _held_back(screen: TextIO, spooled: bool) -> Iterator[BinaryIO]:
    """Nothing reaches the screen until all of it is ready, so a bad row leaves no half of a table."""
    if spooled:
        from tempfile import SpooledTemporaryFile

    with (
        reporting_write_errors("the results"),
        SpooledTemporaryFile(2**22) if spooled else io.BytesIO() as spool,
    ):
        yield spool  # type: ignore[misc]
        spool.seek(0)
        try:
            shutil.copyfileobj(spool, screen.buffer)
            screen.flush()
        except OSError:
            os.dup2(
                os.open(os.devnull, os.O_WRONLY), screen.fileno()
            )  # or Python tries again as it exits
            raise


def _locale_is_ascii() -> bool:
    """Under LC_ALL=C Python writes UTF-8 all the same, unasked."""
    asked = os.environ.get("PYTHONIOENCODING") or os.environ.get("PYTHONUTF8")
    return not asked and locale.getencoding().lower() in ("ansi_x3.4-1968", "us-ascii", "ascii")


def _format_of(path: str | None, wants_csv: bool) -> str:
    if path is None or is_stream(path):
        return "csv" if wants_csv else "table"
    if file_suffix(path) not in _ENDINGS:
        raise InputError(
            f"cannot tell the format of {path}: end it in .csv, .json, .md or .txt, or give --format"
        )
    return _ENDINGS[file_suffix(path)]


def deliver_rules(
    rules: Settings, format: str | None, output: str | None, decimal_comma: bool, bom: bool
) -> None:
    """TOML, unless another format is asked for."""
    asked = (
        format
        or (output and _ENDINGS.get(file_suffix(output)))
        or ("csv" if decimal_comma or bom else "table")
    )
    destination = Destination.of({}, asked, output, decimal_comma, bom)
    if asked == "table":
        destination.write_text(rules.to_toml())
    else:
        report = new_report("rules", ("setting", "value"), rules)
        report.rows = [{"setting": name, "value": text} for name, text in rules.as_flags().items()]
        destination.write_report(report)

"""Where results go, and in which format. Everything is checked before the work starts."""

import io
import locale
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, BinaryIO, TextIO, cast

from cardodds import InputError, Report
from cardodds.files import (
    atomic_write,
    check_distinct_paths,
    check_writable,
    exclusive_lock,
    file_suffix,
    is_stream,
    partial_name,
    reporting_write_errors,
)
from cardodds.inputs.settings import Settings
from cardodds.report import Row
from cardodds.runs.signals import deferred_signals
from cardodds.runs.work import new_report

from .stderr import say

if TYPE_CHECKING:
    from cardodds.render.markup import Markup
    from cardodds.render.plots import Plot

_FORMAT_OF_SUFFIX = {
    "csv": "csv",
    "json": "json",
    "md": "markdown",
    "markdown": "markdown",
    "html": "html",
    "txt": "table",
}
# The arguments that name a file which the command itself writes, and what messages call the file.
_FILE_ROLES = {"log": "log", "checkpoint": "checkpoint", "save": "saved strategy", "efg": "export"}
_MAX_BUFFERED_BYTES = 2**22  # more than this waits for the screen in a temporary file


@dataclass(frozen=True)
class Destination:
    """The file or screen that gets a command's results, their format, and any chart."""

    format: str | None  # None if the command writes its own document, and only notes are printed
    path: str | None  # None for standard output
    decimal_comma: bool
    bom: bool = False
    plot: "Plot | None" = None
    # Every file that the command writes, by role.
    written: dict[str, str | None] = field(default_factory=dict)
    # Kept here because `sys.stdout` is redirected while a user's strategy runs.
    screen: TextIO = field(default_factory=lambda: sys.stdout)

    @classmethod
    def of(
        cls,
        arguments: dict[str, Any],
        format: str | None = None,
        output: str | None = None,
        decimal_comma: bool = False,
        bom: bool = False,
        **plot_flags: str | None,
    ) -> "Destination":
        """Check the output flags and return their destination.

        `arguments` are the command's other flags, some of which name files that it writes.
        """
        path = None if output == "-" else output
        has_csv_log = file_suffix(arguments.get("log") or "") == "csv"
        csv_flag = None
        if decimal_comma:
            csv_flag = "--decimal-comma"
        elif bom and not has_csv_log:
            csv_flag = "--bom"
        format = format or _default_format(path, wants_csv=bool(csv_flag))
        if csv_flag and format != "csv":
            raise InputError(f"{csv_flag} is for CSV, and the format is {format}; add --format csv")
        written = {role: arguments.get(name) for name, role in _FILE_ROLES.items()}
        written |= {"output": path, "plot": plot_flags.get("plot")}
        check_distinct_paths(**written)
        if path is not None:
            check_writable(path)
        elif sys.__stdout__ is None:
            raise InputError("standard output is closed; name a file for the results with -o")
        plot = None
        if any(value is not None for value in plot_flags.values()):
            from cardodds.render.plots import Plot

            plot = Plot.of(**plot_flags)
        return cls(format, path, decimal_comma, bom, plot, written)

    @classmethod
    def for_notes(cls, document: str) -> "Destination":
        """Return the destination of a command that writes `document` itself, as `export` does."""
        check_writable(document)
        return cls(None, None, False, written={"output": document})

    def for_partial_results(self) -> "Destination":
        """Return this destination with NAME.partial.EXT in place of each file."""
        path = partial_name(self.path) if self.path else None
        plot = self.plot._replace(path=partial_name(self.plot.path)) if self.plot else None
        return replace(self, path=path, plot=plot)

    def write_stream(
        self, report: Report, rows: Iterable[Row], before_showing: Callable[[], None]
    ) -> None:
        """Write rows as they are produced. If they stop early, the file gets its partial name.

        `before_showing` is called after the last row, and before anything reaches the screen.
        """
        lock = exclusive_lock(self.path) if self.path else nullcontext()
        opened = self._open(may_be_large=True, is_complete=lambda: report.meta["complete"])
        with lock, opened as out:
            self._write(report, rows, out, "")
            before_showing()
        self._print_notes(report)

    def write_report(self, report: Report, speed: str = "") -> None:
        """Write the results and their chart. Ctrl-C waits until the files are finished.

        If the file cannot be written, the results go to the screen before the error is raised.
        """
        with _uninterruptible(self.path):
            try:
                with self._open() as out:
                    self._write(report, report.rows, out, speed)
            except InputError as error:
                if self.path is None:
                    raise
                replace(self, path=None, plot=None).write_report(report, speed)
                raise InputError(f"{error}. The results went to standard output instead") from None
            self._print_notes(report)
            if self.plot is not None:
                with _uninterruptible(self.plot.path):
                    self.plot.draw(report)

    def write_text(self, text: str) -> None:
        """Write text that is already formatted."""
        with self._open() as out:
            out.write(text)

    def _write(self, report: Report, rows: Iterable[Row], out: TextIO, speed: str) -> None:
        # Each renderer is imported only when it is used, so that quick commands start quickly.
        if self.format == "csv":
            from cardodds.render.csv_json import write_csv

            if self._starts_with_bom(report):
                out.write("\N{BYTE ORDER MARK}")
            write_csv(report, rows, out, self.decimal_comma)
        elif self.format == "json":
            from cardodds.render.csv_json import write_json

            write_json(report, rows, out)
        elif self.format:
            from cardodds.render.page import PageWriter

            on_screen = self.path is None and (self.screen.isatty() or "COLUMNS" in os.environ)
            width = shutil.get_terminal_size().columns if on_screen else None
            ascii_only = self.path is None and _locale_is_ascii()
            writer = PageWriter(out, cast("Markup", self.format), width, ascii_only)
            writer.write(report, rows, speed)

    def _starts_with_bom(self, report: Report) -> bool:
        """Return whether a CSV gets a byte-order mark. Unasked, only a file does, never a pipe."""
        is_file = self.path is not None and not is_stream(self.path)
        return self.bom or (is_file and report.needs_bom)

    def _print_notes(self, report: Report) -> None:
        """Print the notes on standard error, if the format has no place for them."""
        if self.format in ("csv", None):
            for note in report.notes:
                say(note)

    @contextmanager
    def _open(
        self, may_be_large: bool = False, is_complete: Callable[[], bool] = lambda: True
    ) -> Iterator[TextIO]:
        """Yield a text stream. It is UTF-8, except that a table uses the screen's encoding."""
        encoding = "utf-8"
        if self.path is None:
            opened = _buffered(self.screen, may_be_large)
            if self.format == "table":
                encoding = self.screen.encoding
        else:
            opened = atomic_write(self.path, is_complete)
        with opened as raw:
            text = io.TextIOWrapper(raw, encoding, errors="replace", newline="")
            try:
                yield text
            finally:
                text.detach()


def _uninterruptible(path: str | None) -> AbstractContextManager[object]:
    """Return a context that defers Ctrl-C for a file, but not for a pipe, which may block."""
    if path is None or is_stream(path):
        return nullcontext()
    return deferred_signals()


@contextmanager
def _buffered(screen: TextIO, may_be_large: bool) -> Iterator[BinaryIO]:
    """Yield a buffer that goes to the screen at the end, so a bad row leaves no half table."""
    buffer: BinaryIO = io.BytesIO()
    if may_be_large:
        from tempfile import SpooledTemporaryFile

        buffer = cast(BinaryIO, SpooledTemporaryFile(_MAX_BUFFERED_BYTES))  # noqa: SIM115
    with reporting_write_errors("the results"), buffer:
        yield buffer
        buffer.seek(0)
        shutil.copyfileobj(buffer, screen.buffer)
        screen.flush()


def _locale_is_ascii() -> bool:
    """Return whether the terminal may lack Unicode. Under LC_ALL=C, Python still writes UTF-8."""
    if os.environ.get("PYTHONIOENCODING") or os.environ.get("PYTHONUTF8"):
        return False
    return locale.getencoding().lower() in ("ansi_x3.4-1968", "us-ascii", "ascii")


def _default_format(path: str | None, wants_csv: bool) -> str:
    """Return the format to use without --format."""
    if path is None or is_stream(path):
        return "csv" if wants_csv else "table"
    if file_suffix(path) not in _FORMAT_OF_SUFFIX:
        raise InputError(
            f"cannot tell the format of {path}: end it in .csv, .json, .md, .html or .txt, "
            "or give --format"
        )
    return _FORMAT_OF_SUFFIX[file_suffix(path)]


def deliver_rules(
    rules: Settings, format: str | None, output: str | None, decimal_comma: bool, bom: bool
) -> None:
    """Write the rules as TOML, or as rows of settings if another format is asked for."""
    if not format and output:
        format = _FORMAT_OF_SUFFIX.get(file_suffix(output))
    if not format:
        format = "csv" if decimal_comma or bom else "table"
    destination = Destination.of({}, format, output, decimal_comma, bom)
    if format == "table":
        destination.write_text(rules.to_toml())
        return
    report = new_report("rules", ("setting", "value"), rules)
    report.rows = [{"setting": name, "value": text} for name, text in rules.as_flags().items()]
    destination.write_report(report)

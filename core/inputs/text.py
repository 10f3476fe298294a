"""Opening text files as people really save them."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain

from ..errors import InputError, brief_repr
from ..files import FilePath

MAX_LINE_LENGTH = 100_000
STANDARD_INPUT = "-"

_BLOCK = 2**18
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_LEGACY = ["cp1251", "cp1252"]  # what Excel's plain CSV is in, east and west
_WHOLE_CHARACTERS = re.compile(rb"(?:....)*..[\0-\x7f]{2}|", re.DOTALL)


def _encoding_of(sample: bytes, candidates: list[str]) -> str:
    from charset_normalizer import from_bytes

    # Cards look like noise to it, so no reading is dropped as noisy, and UTF-8 text is taken at its word.
    readings = from_bytes(
        sample, cp_isolation=candidates, threshold=100, preemptive_behaviour=False
    )
    best = max(
        readings,
        key=lambda it: ("\n" in str(it), "\0" not in str(it), it.encoding == "utf_8"),
        default=None,
    )
    return best.encoding if best else "utf_8"


class TextFile:
    """A file, a pipe or standard input, read once from start to end. Every line end becomes a plain newline.

    Unless it `is_strict`, bytes that are no text and lines that are too long are left for its reader to judge.
    """

    def __init__(self, path: FilePath, encoding: str | None = None, is_strict: bool = True) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"file must be a path, not {brief_repr(path)}")
        self._path, self._encoding, self._is_strict = path, encoding, is_strict
        self.share_read = 0.0  # stays 0 for a pipe
        self.name = "standard input" if path == STANDARD_INPUT else os.fspath(path)
        self.notes: list[str] = []  # complete once all of it is read
        try:
            "\n".encode(encoding or "utf-8").decode(encoding or "utf-8", "replace")
        except (LookupError, ValueError, TypeError):
            raise InputError(
                f"unknown encoding {brief_repr(encoding)}; try utf-8, utf-16, cp1251 or cp1252"
            ) from None

    def _bytes(self) -> Iterator[bytes]:
        if self._path == STANDARD_INPUT and sys.stdin is None:
            raise InputError("cannot read standard input: it is closed")
        try:
            with (
                nullcontext(sys.stdin.buffer)
                if self._path == STANDARD_INPUT
                else open(self._path, "rb") as raw
            ):
                size = os.path.isfile(self._path) and os.path.getsize(self._path)
                for block in iter(partial(raw.read, _BLOCK), b""):
                    yield block
                    self.share_read += len(block) / size if size else 0
        except (OSError, ValueError) as error:  # ValueError: a name that no file can have
            raise InputError(
                f"cannot read {self.name}: {getattr(error, 'strerror', None) or error}"
            ) from None

    def _guess(self, block: bytes, is_start: bool) -> str:
        sample = block if len(block) < 2 * _BLOCK else _WHOLE_CHARACTERS.findall(block)[0]
        if is_start and (b"\0" in sample or sample.startswith((codecs.BOM_LE, codecs.BOM_BE))):
            return _encoding_of(sample, _UNICODE + _LEGACY)
        telling = b"".join(line for line in sample.splitlines(keepends=True) if not line.isascii())
        if (encoding := _encoding_of(telling, ["utf_8", *_LEGACY])) in _LEGACY:
            self.notes.append(
                f"{self.name} was read as Windows-{encoding[2:]}, a guess; --encoding names another."
            )
        return encoding

    def blocks(self) -> Iterator[str]:
        """ASCII reads alike in every encoding that we guess, so the guess waits for something else."""
        raw, encoding, is_known, line = (
            self._bytes(),
            self._encoding or "ascii",
            bool(self._encoding),
            1,
        )
        decoder, newlines = (
            codecs.getincrementaldecoder(encoding)("replace"),
            io.IncrementalNewlineDecoder(None, True),
        )
        for number, block in enumerate(chain(raw, [b""])):
            if not number and block.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                raise InputError(
                    f"{self.name} is a workbook or an archive; save it as CSV or plain text"
                )
            if not number and block.startswith(
                (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
            ):
                raise InputError(
                    f"{self.name} is compressed; unpack it, or pipe it in as - from zcat or the like"
                )
            if not is_known and (not block.isascii() or b"\0" in block):
                block += next(raw, b"")  # the first telling byte may be the block's last
                encoding, is_known = self._guess(block, is_start=not number), True
                decoder = codecs.getincrementaldecoder(encoding)("replace")
            try:
                text = newlines.decode(
                    decoder.decode(block, final=not block), final=not block
                ).replace("\ufeff", "")
            except UnicodeError:  # UTF-16 that lacks its mark
                text = "\ufffd"
            if self._is_strict and ("\0" in text or "\ufffd" in text):
                line += re.split("[\0\ufffd]", text, maxsplit=1)[0].count("\n")
                raise InputError(
                    f"{self.name}, line {line}: not {encoding.replace('_', '-').upper()} text; "
                    "save the file as UTF-8, or give a list's --encoding"
                )
            line += text.count("\n")
            yield text

    def lines(self, longest: int = MAX_LINE_LENGTH) -> Iterator[str]:
        """Each without any spaces at its end."""
        return chain.from_iterable(self._runs_of_lines(longest))

    def _runs_of_lines(self, longest: int) -> Iterator[list[str]]:
        unfinished, done = "", 0
        for block in self.blocks():
            if " \n" in (text := unfinished + block):
                text = re.sub("(?<! ) ++\n", "\n", text)
            lines = io.StringIO(text).readlines()
            if self._is_strict and max(map(len, lines), default=0) > longest + 1:
                done += next(
                    number for number, line in enumerate(lines, 1) if len(line) > longest + 1
                )
                raise InputError(
                    f"{self.name}, line {done}: longer than the limit of {longest:,} characters"
                )
            unfinished = (
                lines.pop()[: longest + 2] if lines and not lines[-1].endswith("\n") else ""
            )
            done += len(lines)
            yield lines
        yield [unfinished.rstrip(" ")] if unfinished else []


def read_text(path: FilePath, largest: int) -> str:
    text = ""
    for block in TextFile(path).blocks():
        if len(text := text + block) > largest:
            raise InputError(f"{path} is larger than the limit of {largest:,} characters")
    return text

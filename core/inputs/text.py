"""Reading text files in the encodings and with the line ends that people save them in."""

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

_BLOCK_SIZE = 2**18  # bytes
_UNDECODABLE = "\N{REPLACEMENT CHARACTER}"
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE, codecs.BOM_UTF32_BE)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_COMPRESSED_SIGNATURES = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_PARQUET_SIGNATURE = b"PAR1\x15"

# In order of preference. Excel's plain CSV is in a Windows code page. Only one code page can be a
# candidate, because a few Cyrillic cards are too little to distinguish 1251 from 1252.
_CANDIDATES = ["utf_8", "utf_16", "utf_32", "cp1251"]


def _detect_encoding(sample: bytes) -> str:
    """Return the first candidate that decodes a sample, or UTF-8 if none does."""
    from charset_normalizer import from_bytes

    # Cards look like noise to the detector, so the threshold lets any amount of noise pass.
    fits = from_bytes(sample, cp_isolation=_CANDIDATES, threshold=100, preemptive_behaviour=False)
    return min((fit.encoding for fit in fits), key=_CANDIDATES.index, default="utf_8")


def _whole_characters(block: bytes) -> bytes:
    """Return a file's first block, shortened so that it does not end inside a character."""
    end = len(block)
    if end == _BLOCK_SIZE:
        # In every candidate, two ASCII bytes just before a multiple of four end a character.
        while end and not block[end - 2 : end].isascii():
            end -= 4
    return block[:end]


class TextFile:
    """A file, a pipe or standard input, which is read once from start to end.

    Every line end becomes a plain newline. If `is_strict`, bytes that are not text and lines that
    are too long raise InputError. Otherwise they are passed on for the caller to judge.

    `share_read` goes from 0 to 1 as a file is read, and stays 0 for a pipe. Once reading has
    begun, `notes` names a guessed code page, and `needs_bom` says whether the program that saved
    the file would misread UTF-8 that has no byte-order mark.
    """

    def __init__(self, path: FilePath, encoding: str | None = None, is_strict: bool = True) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"file must be a path, not {brief_repr(path)}")
        try:
            "\n".encode(encoding or "utf-8").decode(encoding or "utf-8", "replace")
        except (LookupError, ValueError, TypeError):
            raise InputError(
                f"unknown encoding {brief_repr(encoding)}; try utf-8, utf-16, cp1251 or cp1252"
            ) from None
        self._path = path
        self._encoding = encoding
        self._peeked: Iterator[str] | None = None
        self.is_strict = is_strict
        self.name = "standard input" if path == STANDARD_INPUT else os.fspath(path)
        self.share_read = 0.0
        self.notes: list[str] = []
        self.needs_bom = False

    def peek(self) -> str:
        """Return the first block of text without consuming it."""
        blocks = self._peeked or self._decoded_blocks()
        first = next(blocks)
        self._peeked = chain([first], blocks)
        return first

    def blocks(self) -> Iterator[str]:
        """Yield the text in blocks, which may end in the middle of a line."""
        blocks = self._peeked or self._decoded_blocks()
        self._peeked = None
        line = 1
        for text in blocks:
            if self.is_strict and ("\0" in text or _UNDECODABLE in text):
                line += re.split(f"[\0{_UNDECODABLE}]", text, maxsplit=1)[0].count("\n")
                raise InputError(
                    f"{self.name}, line {line}: not {str(self._encoding).upper()} text; "
                    "save the file as UTF-8, or give a list's --encoding"
                )
            line += text.count("\n")
            yield text

    def lines(self, longest: int = MAX_LINE_LENGTH) -> Iterator[str]:
        """Return the lines, each with its newline and without trailing spaces."""
        return chain.from_iterable(self._lines_by_block(longest))

    def _lines_by_block(self, longest: int) -> Iterator[list[str]]:
        limit = longest + 1  # with the newline
        unfinished = ""
        lines_done = 0
        for block in self.blocks():
            text = unfinished + block
            if " \n" in text:
                text = re.sub("(?<! ) ++\n", "\n", text)
            lines = io.StringIO(text).readlines()
            if self.is_strict and max(map(len, lines), default=0) > limit:
                index = next(index for index, line in enumerate(lines) if len(line) > limit)
                raise InputError(
                    f"{self.name}, line {lines_done + index + 1}: "
                    f"longer than the limit of {longest:,} characters"
                )
            unfinished = ""
            if lines and not lines[-1].endswith("\n"):
                # Keep only enough of an endless line to show that it is too long.
                unfinished = lines.pop()[: limit + 1]
            lines_done += len(lines)
            yield lines
        if unfinished:
            yield [unfinished.rstrip(" ")]

    def _decoded_blocks(self) -> Iterator[str]:
        """Yield at least one block of text, with a replacement character for undecodable bytes."""
        raw_blocks = self._raw_blocks()
        first = next(raw_blocks, b"")
        self._refuse_binary_formats(first)
        bytes_decoder = codecs.getincrementaldecoder(self._choose_encoding(first))("replace")
        decoder = io.IncrementalNewlineDecoder(bytes_decoder, translate=True)
        for block in chain([first], raw_blocks, [b""]):
            try:
                text = decoder.decode(block, final=not block)
            except UnicodeError:  # --encoding utf-16, for a file with no byte-order mark
                text = _UNDECODABLE
            yield text.replace("\ufeff", "")

    def _raw_blocks(self) -> Iterator[bytes]:
        is_stdin = self._path == STANDARD_INPUT
        if is_stdin and sys.stdin is None:
            raise InputError("cannot read standard input: it is closed")
        try:
            with nullcontext(sys.stdin.buffer) if is_stdin else open(self._path, "rb") as raw:
                size = os.path.getsize(self._path) if os.path.isfile(self._path) else 0
                for block in iter(partial(raw.read, _BLOCK_SIZE), b""):
                    yield block
                    if size:
                        self.share_read += len(block) / size
        except (OSError, ValueError) as error:  # ValueError: a name that no file can have
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read {self.name}: {cause}") from None

    def _refuse_binary_formats(self, first_block: bytes) -> None:
        if first_block.startswith(_WORKBOOK_SIGNATURES):
            raise InputError(
                f"{self.name} is a workbook or an archive; save it as CSV or plain text"
            )
        if first_block.startswith(_PARQUET_SIGNATURE):
            raise InputError(
                f"{self.name} is Parquet; give a log as JSON lines, or a list of hands as CSV"
            )
        if first_block.startswith(_COMPRESSED_SIGNATURES):
            raise InputError(
                f"{self.name} is compressed; unpack it, or pipe it in as - from zcat or the like"
            )

    def _choose_encoding(self, first_block: bytes) -> str:
        """Return the encoding that was named or else detected, and set `notes` and `needs_bom`."""
        encoding = self._encoding or _detect_encoding(_whole_characters(first_block))
        encoding = codecs.lookup(encoding).name
        is_code_page = encoding.startswith("cp")
        if is_code_page and not self._encoding:
            self.notes.append(
                f"{self.name} was read as Windows-1251, a guess; --encoding names another."
            )
        self.needs_bom = is_code_page or first_block.startswith(_BYTE_ORDER_MARKS)
        self._encoding = encoding
        return encoding


def read_text(path: FilePath, largest: int) -> str:
    """Return the text of a whole file, which may have at most `largest` characters."""
    text = ""
    for block in TextFile(path).blocks():
        text += block
        if len(text) > largest:
            raise InputError(f"{path} is larger than the limit of {largest:,} characters")
    return text

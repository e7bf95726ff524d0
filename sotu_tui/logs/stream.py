"""The JSON values of a file of any size: JSON Lines, an array, or values printed one after another."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import GZIP_MARK, Warn, decode, detect_encoding, read_bytes
from sotu_tui.files.limits import MAX_FILE_BYTES

WINDOW = 4 << 20  # characters; a longer value is taken apart, so that it is never held whole
READ_ERRORS = (OSError, EOFError, zlib.error)
_SPACE = re.compile(r"[\s\ufeff\x1a\x1e]*")
_SEPARATORS = re.compile(r"[\s,:]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
_NEXT_LINE_IS_A_RECORD = re.compile(r"[^\n]{3,}\n\s*?^[\[{]", re.MULTILINE)
# What a logger prints before a record: "12:00:01 INFO" or "[12:00:01] agent:". A piece of JSON has quotes.
_LOGGER_PREFIX = re.compile(r'\[?\w[^\n{}"]{0,300}(?=\{")')
_LINE_OF_ITS_OWN = r'[^\s}\]",]'  # not the rest of an indented record
# These lists are parts of one record, however long.
_KEPT_WHOLE = frozenset({"messages", "input", "output", "content", "tools", "attributes", "events"})
_raw_decode = json.JSONDecoder().raw_decode

_Wrap = Callable[[Any], Any]


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    value: Any = None
    problem: str = ""  # why there is no value
    position: int = 0  # from 1, in the list that was taken apart


@contextmanager
def open_text(path: Path) -> Iterator[tuple[TextIO, Callable[[], int]]]:
    """The unpacked text, and a function that says how many of the file's bytes have been read."""
    try:
        file = path.open("rb")
    except OSError:
        file = io.BufferedReader(io.BytesIO(read_bytes(path)))  # it words each kind of failure
    with file:
        try:
            data: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MARK) else file
            encoding = detect_encoding(data.peek(4096), path=path)
        except READ_ERRORS:
            raise InputError(
                "The gzip archive is damaged", path=path, mend="Copy or compress it again"
            ) from None
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
        yield io.TextIOWrapper(data, encoding, errors), file.tell if file.seekable() else lambda: 0


class _Invalid(Exception):
    """The text here is not JSON."""


class _TooLong(Exception):
    """The value here runs past the window."""


class RecordStream:
    """After a broken record it goes on at the next line that is not a part of it."""

    def __init__(self, file: TextIO, warn: Warn, window: int = WINDOW) -> None:
        self._file, self._warn, self._window = file, warn, window
        self._text, self._at = "", 0
        self._line, self._counted = 1, 0
        self._has_ended = self._is_damaged = self._has_undecoded = False

    def __iter__(self) -> Iterator[Record]:
        is_first = True
        while first := self._skip(_SPACE):
            line = self._line_here()
            # One document that was cut short still holds whole records; a line of JSON Lines does not.
            salvage = is_first and not _NEXT_LINE_IS_A_RECORD.match(self._text, self._at)
            is_first = False
            if prefix := _LOGGER_PREFIX.match(self._text, self._at):
                self._at, first, salvage = prefix.end(), "{", False
            try:
                if first not in "[{":
                    raise _Invalid("This line is not a JSON record")
                yield from self._records(lambda value: value, salvage=salvage)
            except _Invalid as error:
                yield Record(max(line, self._line_here()), problem=str(error))
                self._go_to_line(_LINE_OF_ITS_OWN)
        if self._is_damaged:
            yield Record(self._line_here(), problem="The gzip archive is cut short or damaged from here on")

    def _records(self, wrap: _Wrap, *, salvage: bool, position: int = 0) -> Iterator[Record]:
        line = self._line_here()
        try:
            yield Record(line, wrap(self._value()), position=position)
            return
        except _Invalid:
            if not salvage or self._text[self._at] not in "[{":
                raise
        except _TooLong:
            pass
        if self._text[self._at] == "[":
            yield from self._elements(lambda element: wrap([element]))
        elif self._text[self._at] == "{":
            yield from self._members(wrap)
        else:
            yield Record(line, wrap(self._whole_value()), position=position)

    def _elements(self, wrap: _Wrap) -> Iterator[Record]:
        self._at += 1
        position = 0
        while (first := self._skip(_SEPARATORS)) != "]":
            if not first:
                raise _Invalid("The file ends in the middle of a list")
            position += 1
            line, before = self._line_here(), self._text[max(0, self._at - 80) : self._at]
            try:
                yield from self._records(wrap, salvage=True, position=position)
            except _Invalid as error:
                indent = before.rpartition("\n")[2]
                if indent.strip() or "\n" not in before:
                    raise
                yield Record(line, problem=str(error))
                if not self._go_to_line(re.escape(indent) + r"\{"):
                    return
        self._at += 1

    def _members(self, wrap: _Wrap) -> Iterator[Record]:
        """Each element of a long list comes inside the keys that led to it. The other members come last."""
        line, rest, was_split = self._line_here(), {}, False
        self._at += 1
        while (first := self._skip(_SEPARATORS)) != "}":
            if not first and was_split:
                break
            key = self._whole_value()
            first = self._skip(_SEPARATORS)
            if not isinstance(key, str):
                raise _Invalid("This is not valid JSON: a key was expected")
            try:
                rest[key] = self._value()
            except (_Invalid, _TooLong):
                if first != "[" or key in _KEPT_WHOLE:
                    rest[key] = self._whole_value()
                    continue
                was_split = True
                yield from self._elements(lambda element, key=key: wrap({key: [element]}))  # type: ignore[misc]
        self._at += len(first)
        if not was_split or any(isinstance(value, list) for value in rest.values()):
            yield Record(line, wrap(rest))

    def _value(self) -> Any:
        try:
            value, end = _raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            is_cut = error.pos >= len(self._text) - 12 or error.msg.startswith("Unterminated")
            if is_cut and not self._has_ended:
                raise _TooLong from None
            problem = "it is cut short" if is_cut else error.msg.removesuffix(" at").lower()
            raise _Invalid(f"This is not valid JSON: {problem}") from None
        except (RecursionError, ValueError):
            raise _Invalid("This record is nested too deeply, or holds too long a number") from None
        if self._has_undecoded and _UNDECODED.search(self._text, self._at, end):
            try:
                data = self._text[self._at : end].encode(errors="surrogateescape")
                value = json.loads(decode(data, warn=self._warn))
            except InputError as error:
                raise _Invalid(f"{error.problem}. {error.mend}") from None
        self._at = end
        return value

    def _whole_value(self) -> Any:
        while True:
            try:
                return self._value()
            except _TooLong:
                if len(self._text) > MAX_FILE_BYTES:
                    raise _Invalid(f"This record is over the limit of {MAX_FILE_BYTES >> 20} MB") from None
                self._read(2 * len(self._text))

    def _skip(self, pattern: re.Pattern[str]) -> str:
        """The next character that the pattern does not match, with a window of text after it."""
        while True:
            if len(self._text) - self._at < self._window and not self._has_ended:
                self._read(self._window)
            skipped = pattern.match(self._text, self._at)
            if not skipped or skipped.end() == self._at:
                return self._text[self._at : self._at + 1]
            self._at = skipped.end()

    def _go_to_line(self, start: str) -> bool:
        pattern = re.compile(f"\n(?={start})")
        while not (found := pattern.search(self._text, self._at)):
            if self._has_ended:
                self._at = len(self._text)
                return False
            self._at = max(self._at, len(self._text) - len(start))
            self._read(self._window)
        self._at = found.start()
        return True

    def _read(self, size: int) -> None:
        self._line_here()
        pieces = [self._text[self._at :]]
        try:
            while size > 0 and not self._has_ended:  # in small pieces, so that damage loses little
                pieces.append(self._file.read(min(size, 8192)))
                size -= len(pieces[-1])
                self._has_ended = not pieces[-1]
        except READ_ERRORS:
            self._has_ended = self._is_damaged = True
        self._text, self._at, self._counted = "".join(pieces), 0, 0
        self._has_undecoded = not self._text.isascii() and _UNDECODED.search(self._text) is not None

    def _line_here(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

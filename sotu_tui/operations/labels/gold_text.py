"""A gold file as text, with each row's place in it, so that a change touches that row and nothing else."""

import codecs
import csv
import io
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold_formats.table import parse_gold_table
from sotu_tui.evaluation.gold_reader import parse_gold
from sotu_tui.files.decoding import GZIP_MARK, Warn, decode, detect_encoding, named_encoding
from sotu_tui.files.documents import looks_like_json, parse_document
from sotu_tui.files.tables import fold_name, format_csv, restore_cell
from sotu_tui.files.workbooks import is_workbook

_BETWEEN_VALUES = re.compile(r"[\s,:\ufeff]*")
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])[0-9a-fA-F]{4}")
_DECODER = json.JSONDecoder()
_BYTE_ORDERS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)

Fields = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Record:
    fields: Fields
    start: int
    end: int
    row: int = 0  # as `GoldSet.rows` counts: its line, or in a JSON list its index


class GoldText(ABC):
    has_cells: bool  # every value is text
    records: list[Record]

    def __init__(self, text: str) -> None:
        self.text = text
        found = re.search(r"\r\n|\n|\r", text)
        self.newline = found[0] if found else "\n"

    def replaced(self, changes: Sequence[tuple[Record, Sequence[Fields]]]) -> str:
        """The text with each of these records replaced by one or more rows."""
        text = self.text
        for record, rows in sorted(changes, key=lambda change: -change[0].start):
            written = [
                self.text[record.start : record.end] if row == record.fields else self._written(row, record)
                for row in rows
            ]
            text = text[: record.start] + self._separator(record).join(written) + text[record.end :]
        return text

    def appended(self, row: Fields) -> str:
        return self.replaced([(self.records[-1], [self.records[-1].fields, row])])

    def without(self, place: int) -> str:
        """The text less one record, and less what parts it from its neighbour."""
        records, record = self.records, self.records[place]
        if place + 1 < len(records):
            return self.text[: record.start] + self.text[records[place + 1].start :]
        start = records[place - 1].end if place else len(self.text[: record.start].rstrip("\r\n "))
        return self.text[:start] + self.text[record.end :]

    def with_room_for(self, rows: Sequence[Fields]) -> "GoldText":
        """The same records, in a text that can hold every field of these rows."""
        return self

    @abstractmethod
    def _written(self, row: Fields, like: Record) -> str: ...

    @abstractmethod
    def _separator(self, after: Record) -> str: ...


class JsonText(GoldText):
    has_cells = False

    def __init__(self, text: str, path: Path) -> None:
        super().__init__(text)
        document = parse_document(text, path=path)
        opening = _skip(text, 0)
        is_listed = document.syntax == "json" and isinstance(document.value, list)
        self._list_start = opening if is_listed else None
        if document.syntax == "json" and not is_listed:
            self._list_start = _start_of_queries(text, opening)
        values = _values(text, 0 if self._list_start is None else self._list_start + 1)
        rows = document.lines or count()
        self.records = [replace(value, row=row) for value, row in zip(values, rows, strict=False)]

    def appended(self, row: Fields) -> str:
        if self.records or self._list_start is None:
            return super().appended(row)
        inside = self._list_start + 1
        line = json.dumps(row, ensure_ascii=False)
        return f"{self.text[:inside]}{self.newline}  {line}{self.newline}{self.text[inside:].lstrip()}"

    def _written(self, row: Fields, like: Record) -> str:
        original, margin = self.text[like.start : like.end], self._margin(like) or ""
        inner = re.match(r"\{[\r\n]+([ \t]*)", original)
        is_tight = not inner and '": ' not in original
        written = json.dumps(
            row,
            ensure_ascii=self.text.isascii() and _ESCAPED_LETTER.search(self.text) is not None,
            indent=inner[1].removeprefix(margin) if inner else None,
            separators=(",", ":") if is_tight else None,
        )
        return written.replace("\n", self.newline + margin)

    def _separator(self, after: Record) -> str:
        margin = self._margin(after)
        if self._list_start is None:
            return self.newline
        return ", " if margin is None else f",{self.newline}{margin}"

    def _margin(self, record: Record) -> str | None:
        """The white space before a record that starts its line."""
        line_start = 1 + max(self.text.rfind(ending, 0, record.start) for ending in "\r\n")
        margin = self.text[line_start : record.start]
        return None if margin.strip() else margin


class TableText(GoldText):
    has_cells = True

    def __init__(self, text: str, path: Path) -> None:
        super().__init__(text)
        self._path = path
        self._table = table = parse_gold_table(text, path=path)
        spans = dict(self._spans(table.header_line))
        self._header_end = spans[table.header_line][1]
        self.records = [
            Record({key: restore_cell(cell) for key, cell in row.cells.items()}, *spans[row.line], row.line)
            for row in table.rows
        ]

    def appended(self, row: Fields) -> str:
        if self.records:
            return super().appended(row)
        written = self._written(row, Record({}, 0, 0))
        return self.text[: self._header_end] + self.newline + written + self.text[self._header_end :]

    def with_room_for(self, rows: Sequence[Fields]) -> GoldText:
        added = list(dict.fromkeys(key for row in rows for key in row if key not in self._table.columns))
        if not added:
            return self
        delimiter = self._table.delimiter
        pieces = [self.text[: self._header_end], *(delimiter + key for key in added)]
        position = self._header_end
        for record in self.records:
            pieces += [self.text[position : record.end], delimiter * len(added)]
            position = record.end
        return TableText("".join([*pieces, self.text[position:]]), self._path)

    def _written(self, row: Fields, like: Record) -> str:
        cells = [_as_cell(row.get(column, "")) for column in self._table.columns]
        return format_csv([cells], delimiter=self._table.delimiter).removesuffix("\r\n")

    def _separator(self, after: Record) -> str:
        return self.newline

    def _spans(self, header_line: int) -> Iterator[tuple[int, tuple[int, int]]]:
        """Where the header and each row after it start and end, by first line."""
        lines = io.StringIO(self.text, newline="").readlines()
        position = sum(map(len, lines[: header_line - 1]))
        lines = lines[header_line - 1 :]
        reader = csv.reader(lines, delimiter=self._table.delimiter, skipinitialspace=True)
        first = 0
        for _ in reader:
            row = "".join(lines[first : reader.line_num])
            yield header_line + first, (position, position + len(row.rstrip("\r\n")))
            position, first = position + len(row), reader.line_num

    @property
    def columns(self) -> tuple[str, ...]:
        return self._table.columns


def open_gold_text(text: str, path: Path) -> GoldText:
    if looks_like_json(text):
        return JsonText(text, path)
    try:
        return TableText(text, path)
    except InputError:
        parse_gold(text, path=path)  # a file that cannot be read at all gets the reader's own message
        problem = "Labels are written only to gold files in JSON, JSON Lines, CSV or TSV"
        raise InputError(problem, path=path, mend="Edit this file by hand, or convert it") from None


def decode_gold(content: bytes, *, path: Path, warn: Warn) -> str:
    """The text of a gold file that is about to be changed."""
    if is_workbook(content) or content.startswith(GZIP_MARK):
        problem = "Nothing was written: spreadsheets and compressed files are only read"
        raise InputError(problem, path=path, mend="Save it as CSV or unpack it, and name that file")
    return decode(content, path=path, warn=warn)


def encode_like(original: bytes, text: str, *, path: Path) -> bytes:
    """The text in the encoding that the file had, so that what was there keeps its bytes."""
    for mark, encoding in _BYTE_ORDERS:
        if original.startswith(mark):
            return mark + text.encode(encoding)
    encoding = detect_encoding(original)
    try:
        original.decode(encoding)
    except UnicodeDecodeError:
        encoding = named_encoding() or "cp1252"
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        read_as = encoding if named_encoding() else "Windows-1252 (a guess)"
        problem = f"Nothing was written: the file is read as {read_as}, which has no '{text[error.start]}'"
        mend = "Save it as UTF-8 (in Excel: CSV UTF-8), or name its encoding with --encoding"
        raise InputError(problem, path=path, mend=mend) from None


def _as_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return ", ".join(value)
    return json.dumps(value, ensure_ascii=False)


def _skip(text: str, position: int) -> int:
    found = _BETWEEN_VALUES.match(text, position)
    return found.end() if found else position


def _values(text: str, position: int) -> Iterator[Record]:
    """The values from here to the bracket that closes them, or to the end of the text."""
    while (position := _skip(text, position)) < len(text) and text[position] not in "]}":
        value, end = _DECODER.raw_decode(text, position)
        yield Record(value, position, end)
        position = end


def _start_of_queries(text: str, opening: int) -> int | None:
    """Where an object's list of queries opens; None when the object is itself the only query."""
    members = list(_values(text, opening + 1))
    lists = {
        fold_name(str(key.fields)): value
        for key, value in zip(members[::2], members[1::2], strict=True)
        if isinstance(value.fields, list)
    }
    if "queries" in lists:
        return lists["queries"].start
    of_rows = [
        value.start
        for key, value in lists.items()
        if key != "history" and any(isinstance(row, dict) and set(row) != {"name"} for row in value.fields)
    ]
    return of_rows[0] if of_rows else None

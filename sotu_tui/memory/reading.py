"""The lines of a memory file. One that cannot be read is reported and kept, and costs no other."""

import codecs
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import decode, detect_encoding
from sotu_tui.files.documents import check_format_version, looks_like_json, parse_document, parse_json
from sotu_tui.files.limits import MAX_MEMORY_ITEMS, MAX_NESTING, RowLimit, check_count
from sotu_tui.files.tables import NoHeader, fold_name, parse_table, restore_cell
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.records import FIELDS, Complain, encode_record, item_from_record
from sotu_tui.search.collector import collector_paused

EXPORT_VERSION = 1
_LIMIT = RowLimit(MAX_MEMORY_ITEMS, "memory items")
_COLUMNS: dict[str, tuple[str, ...]] = dict.fromkeys(sorted(FIELDS), ()) | {
    "kind": ("type", "tipo"),
    "title": ("titulo",),
    "content": ("text", "memory", "conteudo", "texto"),
    "source": ("fonte",),
}


class Line(NamedTuple):
    data: bytes
    item: MemoryItem | None = None
    problem: str = ""


@dataclass(frozen=True, slots=True)
class MemoryFile:
    lines: list[Line]
    is_json_lines: bool = True  # an export in another syntax can be read, but not written to
    is_plain_utf8: bool = True  # otherwise a line cannot simply be appended


def parse_memory(data: bytes, path: Path, known: Mapping[bytes, Line]) -> MemoryFile:
    """`known` holds lines that were parsed before, so that a changed file costs only its changes."""
    original = data
    if detect_encoding(data, path=path) != "utf-8":
        data = decode(data, path=path).encode()
    data = data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
    pieces = data.splitlines()  # bytes break at CR and LF only
    if not _holds_json_lines(pieces):
        return MemoryFile(_other_syntax(decode(data, path=path), path), is_json_lines=False)
    check_count(len(pieces) - pieces.count(b""), MAX_MEMORY_ITEMS, "memory items", path=path)
    with collector_paused():
        lines = [known.get(piece) or parse_line(piece) for piece in pieces]
    if not any(line.item for line in lines):
        _refuse_other_content(lines, path)
    is_plain = data == original and all(line.data == piece for line, piece in zip(lines, pieces, strict=True))
    return MemoryFile(lines, is_plain_utf8=is_plain)


def parse_line(data: bytes) -> Line:
    if not data or data.isspace():
        return Line(data)
    complaints: list[str] = []
    try:
        try:
            record = orjson.loads(data)
        except orjson.JSONDecodeError:
            data, record = _salvage(data, complaints.append)
        if data.count(b"[") + data.count(b"{") > MAX_NESTING:
            parse_json(data.decode())  # refuses deep nesting
        return Line(data, item_from_record(record, complaints.append), "; ".join(complaints))
    except InputError as error:
        return Line(data, None, str(error))


def _salvage(data: bytes, complain: Complain) -> tuple[bytes, Any]:
    """A line in Windows-1252, with a mark of its own, with NaN, or with half of an emoji."""
    text = decode(data)
    with suppress(ValueError, RecursionError):
        record = json.loads(
            text, parse_constant=lambda name: complain(f"its {name} is no value, and is ignored")
        )
        return text.encode(), json.loads(encode_record(record))
    if text.count("[") + text.count("{") > MAX_NESTING:
        parse_json(text)
    raise InputError("This is not valid JSON", mend="Mend or remove the line")


def _holds_json_lines(pieces: list[bytes]) -> bool:
    filled = [piece for piece in pieces[:200] if piece.strip()]
    if not filled:
        return True
    opens_list = filled[0].lstrip().startswith(b"[")
    if filled[0].strip() == b"{" or opens_list:
        return False
    if len(filled) == 1 and filled[0].lstrip().startswith(b"{"):
        with suppress(ValueError):
            return _listed_items(orjson.loads(filled[0])) is None
        return True
    whole = sum(piece.lstrip().startswith(b"{") and piece.rstrip().endswith(b"}") for piece in filled)
    return 2 * whole >= len(filled) or (filled[0].startswith(b"{") and not filled[0].rstrip().endswith(b"["))


def _listed_items(value: Any) -> list[Any] | None:
    if isinstance(value, list):
        return value
    lists = (found for key, found in value.items() if fold_name(key) in ("items", "memories"))
    return next((found for found in lists if isinstance(found, list)), None)


def _other_syntax(text: str, path: Path) -> list[Line]:
    """A JSON or YAML document, or a table."""
    records: list[Any] | None = None
    try:
        value = parse_document(text, path=path, limit=_LIMIT).value
    except InputError:
        if looks_like_json(text):
            raise
    else:
        if isinstance(value, dict):
            check_format_version(value, EXPORT_VERSION, path=path)
        if isinstance(value, dict | list):
            records = _listed_items(value)
            records = [value] if records is None and looks_like_json(text) else records
    if records is None:
        records = _table_records(text, path)
    check_count(len(records), MAX_MEMORY_ITEMS, "memory items", path=path)
    lines = [parse_line(encode_record(record)) for record in records]
    if lines and not any(line.item for line in lines):
        raise _not_a_memory(path)
    return lines


def _table_records(text: str, path: Path) -> list[Any]:
    try:
        rows = parse_table(text, _COLUMNS, ["content"], path=path, limit=_LIMIT).rows
    except NoHeader:
        raise _not_a_memory(path) from None
    return [{name: restore_cell(cell) for name, cell in row.cells.items() if cell} for row in rows]


def _refuse_other_content(lines: list[Line], path: Path) -> None:
    """A file with no item is another file by mistake, unless its only line was torn while being written."""
    bad = [(number, line) for number, line in enumerate(lines, start=1) if line.problem]
    if len(bad) > 1 or any(line.data.rstrip().endswith(b"}") for _, line in bad):
        number, line = bad[0]
        raise InputError(f"Found no memory item. {line.problem}", path=path, line=number)


def _not_a_memory(path: Path) -> InputError:
    mend = "Name a JSON or CSV file whose items have a 'content'; for a résumé, use 'sotu memory ingest'"
    return InputError("Found no memory item", path=path, mend=mend)

"""The lines of a memory file. One that cannot be read is reported and kept, and costs no other."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath, decode
from sotu_tui.files.documents import Document, lost_members, parse_json, repeated_keys
from sotu_tui.files.limits import MAX_MEMORY_ITEMS, MAX_NESTING, RowLimit, check_count
from sotu_tui.files.source import Source
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.records import Complain, encode_record, item_from_record

_MOST_WARNINGS = 10


class MemoryLine(NamedTuple):
    data: bytes  # UTF-8, unless its encoding is a guess: then the bytes stay as they were
    item: MemoryItem | None = None
    problem: str = ""


class MemorySource(Source):
    """`known` holds lines that were parsed before, so that a changed file costs only its changes."""

    def __init__(self, path: StrPath, known: Iterable[MemoryLine] = ()) -> None:
        super().__init__(path, RowLimit(MAX_MEMORY_ITEMS, "memory items"))
        self.known = {line.data: line for line in known}


@dataclass(frozen=True, slots=True)
class MemoryFile:
    lines: list[MemoryLine]
    is_writable: bool = True
    is_plain_utf8: bool = True  # otherwise a line cannot simply be appended
    unit: str = "line"  # what a warning counts
    file_warnings: Sequence[str] = ()

    def warnings(self, path: StrPath, *, skipped: str = "skipped, and kept in the file") -> list[str]:
        """What is wrong with the file and its lines. A problem that many lines share is said once."""
        problems: dict[str, list[int]] = {}
        first_seen: dict[str, int] = {}
        for number, line in enumerate(self.lines, start=1):
            if line.problem:
                problem = f"{line.problem}." if line.item else f"{skipped}. {line.problem}"
                problems.setdefault(problem, []).append(number)
            if line.item and (first := first_seen.setdefault(line.item.id, number)) != number:
                problem = f"repeats the id '{line.item.id}' of {self.unit} {first}, and hides it."
                problems.setdefault(problem, []).append(number)
        found = [
            f"{self.unit} {first}{f' and {len(rest):,} more' if rest else ''}: {problem}"
            for problem, (first, *rest) in problems.items()
        ]
        if len(found) > _MOST_WARNINGS:
            found[_MOST_WARNINGS:] = [f"and {len(found) - _MOST_WARNINGS:,} more problems."]
        return [*self.file_warnings, *(f"{path}, {warning}" for warning in found)]


def read_only(records: Sequence[Any], source: Source) -> MemoryFile:
    """Records in the fields of a memory item, from a source that is never written to."""
    check_count(len(records), MAX_MEMORY_ITEMS, "memory items", path=source.path)
    lines = [parse_line(encode_record(record)) for record in records]
    if lines and not any(line.item for line in lines):
        raise not_a_memory(source)
    return MemoryFile(lines, is_writable=False, unit="item", file_warnings=source.warnings)


def not_a_memory(source: Source) -> InputError:
    mend = "Name a JSON or CSV file whose items have a 'content'; for a résumé, use 'sotu memory ingest'"
    return InputError("Found no memory item", path=source.path, mend=mend)


def parse_line(data: bytes) -> MemoryLine:
    if not data or data.isspace():
        return MemoryLine(data)
    complaints: list[str] = []
    try:
        try:
            record = orjson.loads(data)
        except orjson.JSONDecodeError:
            text = decode(data, warn=lambda guess: complaints.append(guess.rstrip(".")))
            data = data if complaints else text.encode()
            record = _salvage(text, complaints.append)
        if data.count(b"[") + data.count(b"{") > MAX_NESTING:
            parse_json(decode(data))  # refuses deep nesting
        for key in (
            repeated_keys(decode(data), Document(record, "json")) if lost_members(data, record) else ()
        ):
            complaints.append(f"its key '{key[:40]}' is there twice, and only the last value is read")
        return MemoryLine(data, item_from_record(record, complaints.append), "; ".join(complaints))
    except InputError as error:
        return MemoryLine(data, None, str(error))


def _salvage(text: str, complain: Complain) -> Any:
    """A line in a legacy encoding, with a mark of its own, with NaN, or with half of an emoji."""
    with suppress(ValueError, RecursionError):
        record = json.loads(
            text, parse_constant=lambda name: complain(f"its {name} is no value, and is ignored")
        )
        return json.loads(encode_record(record))
    if text.count("[") + text.count("{") > MAX_NESTING:
        parse_json(text)
    raise InputError("This is not valid JSON", mend="Fix or remove the line")

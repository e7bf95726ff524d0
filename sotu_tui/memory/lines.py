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
from sotu_tui.memory.records import Complain, encode_record, is_in_our_shape, item_from_record
from sotu_tui.memory.systems import FieldMap, absent_keys, translated
from sotu_tui.search.collector import collector_paused

_MOST_WARNINGS = 10


class MemoryLine(NamedTuple):
    data: bytes  # UTF-8, unless its encoding is a guess: then the bytes stay as they were
    item: MemoryItem | None = None
    problem: str = ""
    is_ours: bool = True  # in the shape that we write


class MemorySource(Source):
    """`known` holds lines that were parsed before, so that a changed file costs only its changes."""

    def __init__(self, path: StrPath, known: Iterable[MemoryLine] = (), fields: FieldMap = ()) -> None:
        super().__init__(path, RowLimit(MAX_MEMORY_ITEMS, "memory items"))
        self.known = {line.data: line for line in known}
        self.fields = fields


@dataclass(frozen=True, slots=True)
class MemoryFile:
    lines: list[MemoryLine]
    is_writable: bool = True
    is_plain_utf8: bool = True  # otherwise a line cannot simply be appended
    unit: str = "line"  # what a warning counts
    file_warnings: Sequence[str] = ()

    @property
    def is_ours(self) -> bool:
        """False for another system's file, to which no line and no key may be added."""
        if not self.is_writable:
            return False
        others = sum(not line.is_ours for line in self.lines)
        ours = (line.item for line in self.lines if line.is_ours and line.item)
        return not others or others < sum(not item.is_evidence_feedback for item in ours)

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


def read_only(records: Sequence[Any], source: MemorySource) -> MemoryFile:
    """The records of a source that is never written to."""
    check_count(len(records), MAX_MEMORY_ITEMS, "memory items", path=source.path)
    with collector_paused():
        encoded = map(encode_record, records)
        lines = [source.known.get(data) or parse_line(data, source.fields) for data in encoded]
    if lines and not any(line.item for line in lines):
        raise not_a_memory(source)
    return MemoryFile(lines, is_writable=False, unit="item", file_warnings=source.warnings)


def not_a_memory(source: Source) -> InputError:
    mend = 'Name the key that holds each item\'s text, as content = "KEY" under [memory.fields] in sotu.toml'
    if str(source.path).lower().endswith((".md", ".txt")):
        mend = "For notes, name their folder. To add a résumé's facts, use 'sotu memory ingest'"
    return InputError("Found no memory item", path=source.path, mend=mend)


def parse_line(data: bytes, fields: FieldMap = ()) -> MemoryLine:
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
        item = item_from_record(record, complaints.append, fields)
        is_ours = is_in_our_shape(record) and not (fields and translated(record, fields))
        if fields and not is_ours:
            complaints += absent_keys(record, fields)
        return MemoryLine(data, item, "; ".join(complaints), is_ours)
    except InputError as error:
        return MemoryLine(data, None, str(error))


def _salvage(text: str, complain: Complain) -> Any:
    """A line in a legacy encoding, with a mark of its own, with NaN, or with half of an emoji."""
    with suppress(ValueError, RecursionError):
        record = json.loads(
            text, parse_constant=lambda name: complain(f"its {name} is not a valid value, and is ignored")
        )
        return json.loads(encode_record(record))
    if text.count("[") + text.count("{") > MAX_NESTING:
        parse_json(text)
    raise InputError("This is not valid JSON", mend="Fix or remove the line")

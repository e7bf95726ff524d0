"""From files and folders to steps and listed queries, with an account of all that was left out."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import Warn
from sotu_tui.logs.formats import FORMATS
from sotu_tui.logs.messages import are_messages
from sotu_tui.logs.queries import is_query_list, query_in, read_queries
from sotu_tui.logs.steps import BadRecord, Step
from sotu_tui.logs.stream import WINDOW, Record, RecordStream, open_text
from sotu_tui.logs.table_export import is_table_export, table_records
from sotu_tui.logs.turn import Turn, listed_turn
from sotu_tui.logs.values import as_text

KNOWN_FORMATS = "OpenAI or Anthropic messages, OpenTelemetry spans, or an export of Langfuse or LangSmith"
_READERS = [import_module(f"sotu_tui.logs.formats.{name}") for name in FORMATS]
_UNKNOWN = "This is not a conversation, a span or a run"
_NAMED_AS_A_LOG = re.compile(r"(?i).*\.(jsonl?|ndjson|log)(\.gz)?")
_MOST_NAMED = 100
_DEEPEST = 8
_RECORDS_TO_TRY = 30
_LINES_TO_TRY = 2_000
_HAS_JSON = re.compile(r'(?m)^\ufeff?\s*(?:\{\s*["}]|\[\s*[\[\]{"])|\{\s*"\w+"\s*:.*\}\s*$')
_WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)


@dataclass(slots=True)
class Account:
    """What was not read."""

    skipped: int = 0
    named: list[str] = field(default_factory=list)  # the first of the skipped records
    warnings: list[str] = field(default_factory=list)

    def skip(self, place: str, problem: str) -> None:
        self.skipped += 1
        if len(self.named) < _MOST_NAMED:
            self.named.append(f"{place}: {problem}.")

    def warn(self, text: str) -> None:
        if text not in self.warnings and len(self.warnings) < _MOST_NAMED:
            self.warnings.append(text)


def is_log(path: Path) -> bool:
    """Whether the first records of the file, or of one in the folder, are a log's. A `.txt` list counts."""
    if path.is_dir():
        return any(map(has_log_records, islice(_files_in(path), _RECORDS_TO_TRY)))
    return path.is_file() and (path.suffix.lower() == ".txt" or has_log_records(path))


def check_readable(paths: Sequence[Path]) -> None:
    """Raise as reading would, if a path has nothing to give. It stops at the first thing that each gives."""
    for path in paths:
        if not path.is_fifo():
            next(read_logs([path], Account(), lambda done, total: None), None)


def read_logs(paths: Sequence[Path], account: Account, progress: Progress) -> Iterator[Step | Turn]:
    """A turn is a query of a plain list. `progress` counts bytes."""
    files = [file for path in paths for file in (_logs_in(path, account) if path.is_dir() else [path])]
    sizes = [file.stat().st_size if os.path.isfile(file) else 0 for file in files]  # noqa: PTH113
    done, total = 0, sum(sizes)
    for file, size in zip(files, sizes, strict=True):
        if not _NAMED_AS_A_LOG.fullmatch(name := as_text(file.name)) and not _holds_json(file):
            yield from (listed_turn(query, source=name) for query in read_queries(file, account.warnings))
        else:
            yield from _read_json(file, account, lambda read, _, done=done: progress(done + read, total))  # type: ignore[misc]
        done += size


def _read_json(path: Path, account: Account, progress: Progress) -> Iterator[Step | Turn]:
    has_steps, source, named_before = False, as_text(path.name), len(account.named)
    queries: list[tuple[str, str]] = []
    with open_text(path) as (text, bytes_read):
        for count, record in enumerate(_records(path, text, lambda guess: account.warn(f"{path}: {guess}"))):
            if count % 200 == 0:
                progress(bytes_read(), 0)
            items = [("", BadRecord(record.problem))] if record.problem else _items(record.value)
            for where, item in items:
                if isinstance(item, Step):
                    has_steps, item.source = True, source
                    yield item
                    continue
                position = f"item {record.position}" if record.position else where.lstrip(".")
                place = ", ".join(filter(None, [str(path), f"line {record.line}", position]))
                if isinstance(item, str):
                    queries.append((place, item))
                else:
                    account.skip(place, str(item))
    if not has_steps and not queries:
        first = "".join(f" First, {each}" for each in account.named[named_before : named_before + 1])
        raise InputError(f"No record here is part of a log.{first}", path=path, mend=f"Give {KNOWN_FORMATS}")
    for place, query in queries:
        if has_steps:  # in a log, a stray record that has some text is no query
            account.skip(place, _UNKNOWN)
        else:
            yield listed_turn(query, source=source)


def _records(path: Path, text: TextIO, warn: Warn, window: int = WINDOW) -> Iterable[Record]:
    return table_records(text) if is_table_export(path) else RecordStream(text, warn, window)


def _items(value: Any, where: str = "", depth: int = 0) -> list[tuple[str, Step | str | BadRecord]]:
    """What a value holds, with the place of each: it is a record, or a list or envelope of records."""
    if are_messages(value):
        value = {"messages": value}
    try:
        for reader in _READERS if isinstance(value, dict) else ():
            if reader.recognises(value):
                return [(where, step) for step in reader.read(value)]
    except BadRecord as error:
        return [(where, error)]
    except _WRONG_SHAPE:
        return [(where, BadRecord("A field of this record has the wrong type"))]
    if query := query_in(value):
        return [(where, query)]
    inside = _parts_of(value) if depth < _DEEPEST else {}
    items = [item for key, each in inside.items() for item in _items(each, where + key, depth + 1)]
    if all(isinstance(item, BadRecord) for _, item in items):
        return items[:1] if items and str(items[0][1]) != _UNKNOWN else [(where, BadRecord(_UNKNOWN))]
    return items


def _parts_of(envelope: Any) -> dict[str, Any]:
    if isinstance(envelope, list):
        return {f"[{index}]": each for index, each in enumerate(envelope)}
    return {
        f".{key}": value
        for key, value in (envelope.items() if isinstance(envelope, dict) else ())
        if isinstance(value, list) and value and (isinstance(value[0], dict | list) or is_query_list(key))
    }


def _holds_json(path: Path) -> bool:
    """A pipe can be read only once, so it is taken for JSON. A log may start with lines of plain text."""
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113 - unreadable is no error here
        return True
    try:
        with open_text(path) as (text, _):
            return _HAS_JSON.search(text.read(8192)) is not None or is_table_export(path)
    except InputError:  # a workbook, or a failure that the reader of lists will word
        return False
    except (OSError, EOFError, ValueError):
        return True


def has_log_records(path: Path) -> bool:
    with suppress(InputError):
        if _holds_json(path):
            with open_text(path) as (text, _):
                lines = islice(_records(path, text, lambda _: None, WINDOW // 16), _LINES_TO_TRY)
                records = islice((record for record in lines if not record.problem), _RECORDS_TO_TRY)
                items = (item for record in records for _, item in islice(_items(record.value), 100))
                return any(isinstance(item, Step) for item in items)
    return False


def _logs_in(folder: Path, account: Account) -> list[Path]:
    """Any text would pass for a list of queries, so in a folder only logs are read."""
    logs = []
    for file in _files_in(folder):
        if has_log_records(file):
            logs.append(file)
        else:
            account.warn(f"{file}: This is not a log, so it is left out.")
    if not logs:
        raise InputError("No file in this folder is a log", path=folder, mend=f"Give {KNOWN_FORMATS}")
    return logs


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(os.path.isfile, files)

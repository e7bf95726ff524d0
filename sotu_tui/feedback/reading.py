"""Reads labels from JSON Lines, JSON and CSV, and from rows of any other origin."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.feedback import cells
from sotu_tui.feedback.labels import (
    DECISIONS,
    EVIDENCE_TASK,
    RATINGS,
    SOURCES,
    STATUSES,
    Label,
    safe_comment,
    safe_query,
)
from sotu_tui.files.decoding import read_text
from sotu_tui.files.documents import check_format_version, looks_like_json, parse_document, without_wrapping
from sotu_tui.files.tables import fold_name, parse_table, restore_cell
from sotu_tui.privacy.redaction import digest, safe_id
from sotu_tui.runs.tracing import safe_name

FORMAT_VERSION = 1
# Each column of an export, in order, with the other names that it may have in a file.
COLUMNS: dict[str, tuple[str, ...]] = {
    "feedback_id": ("label id", "id"),
    "run_id": ("run", "trace id", "execução"),
    "task_id": ("task", "tarefa"),
    "rating": ("avaliação", "usefulness"),
    "decision": ("decisão",),
    "edited": ("was edited", "editado"),
    "unsupported_claim": ("unsupported", "has unsupported claim"),
    "comment": ("comments", "comentário", "note", "notes"),
    "created_at": ("created", "date", "timestamp", "data"),
    "status": (),
    "source": (),
    "provider": ("provider_used",),
    "run_unsupported_claims": (),
    "memory_id": (),
    "query": (),
    "format_version": (),
}
_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class RawRow:
    values: Mapping[str, Any]
    line: int | None = None
    place: str = ""  # where there are no lines: "item 3", or a table's row


def read_labels(path: Path, progress: Progress | None = None) -> tuple[list[Label], list[str]]:
    """The file's labels, and the names of its columns that were not read."""
    text = read_text(path)
    rows = _json_rows(text, path) if looks_like_json(without_wrapping(text)) else _table_rows(text, path)
    derived = {"kind", "second_look", "in_memory_file"}
    unread = {name for row in rows for name, value in row.values.items() if value and name not in COLUMNS}
    return parse_labels(rows, path, progress), sorted(unread - derived)


def parse_labels(rows: Sequence[RawRow], path: Path, progress: Progress | None = None) -> list[Label]:
    """Safe to store, each id once. A label with no date has an empty `created_at`."""
    day_first = cells.day_comes_first(row.values.get("created_at") for row in rows)
    safe_names = cache(safe_name)
    labels: dict[str, Label] = {}
    for row in reporting(rows, progress):
        label = _parse(row, path, day_first, safe_names)
        if labels.setdefault(label.feedback_id, label) != label:
            problem = f"An earlier row has the id '{label.feedback_id}' too, with other values"
            raise _refusal(row, path, "feedback_id", problem, "Remove one, or give it another id")
    return list(labels.values())


def reporting(rows: Sequence[RawRow], progress: Progress | None) -> Iterator[RawRow]:
    for done, row in enumerate(rows):
        if progress and done % 500 == 0:
            progress(done, len(rows))
        yield row


def _parse(row: RawRow, path: Path, day_first: bool | None, name_of: Callable[[str], str]) -> Label:
    def read(column: str, parse: Callable[[object], _Value]) -> _Value:
        try:
            return parse(row.values.get(column))
        except cells.BadValue as bad:
            raise _refusal(row, path, column, bad.problem, bad.mend) from None

    if row.values.get("format_version"):
        check_format_version(
            {"format_version": read("format_version", cells.count)}, FORMAT_VERSION, path=path
        )
    run_id, memory_id = read("run_id", cells.identifier), read("memory_id", cells.identifier)
    if not run_id and not memory_id:
        raise _refusal(row, path, "run_id", "This label does not say which run it is about", "Fill it in")
    decision = read("decision", partial(cells.choice, options=DECISIONS))
    # Another system's `status` and `source` mean something else; only our own words are taken over.
    status, source = (str(row.values.get(column)).strip().casefold() for column in ("status", "source"))
    label = Label(
        feedback_id=safe_id(read("feedback_id", cells.identifier)),
        run_id=safe_id(run_id) or None,
        task_id=name_of(read("task_id", cells.identifier)) if run_id else EVIDENCE_TASK,
        created_at=read("created_at", partial(cells.moment, day_first=day_first)) or "",
        rating=read("rating", partial(cells.choice, options=RATINGS)),
        decision=decision,
        edited=read("edited", cells.flag) if read("edited", cells.identifier) else decision == "edited",
        unsupported_claim=read("unsupported_claim", cells.flag),
        comment=safe_comment(read("comment", cells.text)),
        status=next((known for known in STATUSES if known == status), "pending"),
        source=next((known for known in SOURCES if known == source), "imported"),
        provider=name_of(read("provider", cells.identifier)),
        run_unsupported_claims=read("run_unsupported_claims", cells.count),
        memory_id=None if run_id else safe_id(memory_id),
        query=None if run_id else safe_query(read("query", cells.text)),
    )
    if not any(label.verdict.values()):
        raise _refusal(row, path, "rating", "This label says nothing", f"Use one of: {', '.join(RATINGS)}")
    if label.feedback_id:
        return label
    content = repr((label.run_id, label.memory_id, label.query, label.created_at, label.verdict))
    return replace(label, feedback_id=f"fb-x{digest(content)[:16]}")


def _json_rows(text: str, path: Path) -> list[RawRow]:
    document = parse_document(text, path=path)
    value = document.value
    if isinstance(value, dict):
        check_format_version(value, FORMAT_VERSION, path=path)
        lists = [inner for inner in value.values() if isinstance(inner, list)]
        is_wrapper = len(lists) == 1 and "rating" not in map(fold_name, value)
        value = lists[0] if is_wrapper else [value]
    rows = []
    for position, item in enumerate(value):
        line = document.lines[position] if document.lines else None
        row = RawRow({}, line, "" if line else f"item {position + 1}")
        if not isinstance(item, dict):
            raise _refusal(row, path, "", "This is not a label", "Write an object with run_id and rating")
        names = _column_names(tuple(item))
        rows.append(replace(row, values={names.get(key) or key: inner for key, inner in item.items()}))
    return rows


@cache
def _column_names(keys: tuple[str, ...]) -> dict[str, str]:
    by_folded = {fold_name(key): key for key in keys}
    names = {}
    for column, synonyms in COLUMNS.items():
        found = [by_folded[name] for name in map(fold_name, (column, *synonyms)) if name in by_folded]
        if found:
            names[found[0]] = column
    return names


def _table_rows(text: str, path: Path) -> list[RawRow]:
    table = parse_table(text, COLUMNS, ("run_id", "rating"), path=path)
    return [
        RawRow({name: restore_cell(cell) for name, cell in row.cells.items()}, row.line) for row in table.rows
    ]


def _refusal(row: RawRow, path: Path, column: str, problem: str, mend: str) -> InputError:
    field = ", ".join(filter(None, [row.place, column])) or None
    return InputError(problem, path=path, line=row.line, field=field, mend=mend)

"""Reads labels from JSON Lines, JSON and CSV, and from rows of any other origin."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, TypeVar

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.feedback import cells
from sotu_tui.feedback.labels import (
    DECISIONS,
    EVIDENCE_TASK,
    RATINGS,
    SOURCES,
    STATUSES,
    VERDICT_FIELDS,
    Label,
    safe_comment,
    safe_query,
)
from sotu_tui.files.documents import check_format_version, looks_like_json
from sotu_tui.files.source import Source
from sotu_tui.files.tables import fold_name, restore_cell, unread_rival
from sotu_tui.files.wording import listed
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
_DERIVED = ("kind", "second_look", "in_memory_file")
_FIELD_OF = {fold_name(name): column for column, names in COLUMNS.items() for name in (column, *names)}
_JUDGEMENT = re.compile("rating|score|stars|thumb|vote|verdict|grade|label|feedback|useful|helpful|decision")
_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class RawRow:
    values: Mapping[str, Any]
    line: int | None = None
    place: str = ""  # where there are no lines: "item 3", or a table's row

    @property
    def where(self) -> str:
        return self.place or f"line {self.line}"


def read_labels(source: Source, progress: Progress | None = None) -> tuple[list[Label], list[str]]:
    """The file's labels, and the names of its columns that were not read."""
    if looks_like_json(source.text):
        return parse_labels(_json_rows(source), source, progress)
    table = source.table(COLUMNS, ("run_id", "rating"))
    rows = [
        RawRow({name: restore_cell(cell) for name, cell in row.cells.items()}, row.line) for row in table.rows
    ]
    return parse_labels(rows, source, progress)


def parse_labels(
    rows: Sequence[RawRow], source: Source, progress: Progress | None = None
) -> tuple[list[Label], list[str]]:
    """Labels that are safe to store, each id once, and the unread columns. An absent date stays empty."""
    day_first = cells.day_comes_first(row.values.get("created_at") for row in rows)
    safe_names = cache(safe_name)
    labels: dict[str, Label] = {}
    doubts = defaultdict[str, list[str]](list)
    for row in reporting(rows, progress):
        label = _parse(row, source, day_first, safe_names)
        earlier = labels.setdefault(label.feedback_id, label)
        if earlier != label:
            problem = f"An earlier row has the id '{label.feedback_id}' too, with other values"
            raise _refusal(row, source, "feedback_id", problem, "Remove one, or give it another id")
        if earlier is not label and not cells.identifier(row.values.get("feedback_id")):
            doubts[
                "The same as an earlier row, so counted once; give each a feedback_id to keep both"
            ].append(row.where)
        if label.run_id and _is_filled(row.values.get("memory_id")):
            doubts["Read as a label on the run; empty run_id to label the memory_id"].append(row.where)
        if label.status == "deleted":
            doubts["The status is 'deleted', so the rating is not counted"].append(row.where)
    for doubt, places in doubts.items():
        source.warn(f"{doubt}.", listed(places))
    return list(labels.values()), _account_for_columns(rows, source)


def keyed_rows(rows: Sequence[RawRow], source: Source) -> list[RawRow]:
    """The rows with each known key under our name for it. Of two keys for one field, the better is read."""
    rivals: dict[str, None] = {}
    keyed = []
    for row in rows:
        given, chosen = row.values, _chosen_keys(tuple(row.values))
        values = {column: given[key] for column, key in chosen.items()}
        for key in given.keys() - chosen.values():
            column = _FIELD_OF.get(fold_name(key))
            if column is None:
                values[key] = given[key]
            elif _is_filled(given[key]) and given[key] != values[column]:
                rivals[unread_rival(key, chosen[column])] = None
        keyed.append(replace(row, values=values))
    for rival in sorted(rivals):
        source.warn(rival)
    return keyed


def _account_for_columns(rows: Sequence[RawRow], source: Source) -> list[str]:
    """Every unread column. Those that could hold a verdict are named in a warning."""
    unread = defaultdict[str, list[object]](list)
    for row in rows:
        for name, value in row.values.items():
            if name not in COLUMNS and name not in _DERIVED and _is_filled(value):
                unread[name].append(value)
    absent = [column for column in VERDICT_FIELDS if not any(column in row.values for row in rows)]
    suspects = [
        f"'{safe_name(name)}'"
        for name, values in unread.items()
        if fold_name(name) not in _FIELD_OF  # a rival, which has had its warning
        and (
            _JUDGEMENT.search(fold_name(name)) or did_you_mean(name, absent) or any(map(_is_verdict, values))
        )
    ]
    if suspects:
        source.warn(f"Not read: {listed(suspects, 20)}. To read one, name it: {', '.join(VERDICT_FIELDS)}.")
    return sorted(unread)


def _is_filled(value: object) -> bool:
    return value not in (None, "", [], {})


def _is_verdict(value: object) -> bool:
    if isinstance(value, Mapping | list):
        return any(map(_is_verdict, value.values() if isinstance(value, Mapping) else value))
    is_word = isinstance(value, str) and len(value) < 20 and not cells.is_one_of(value, ("true", "false"))
    return is_word and cells.is_one_of(str(value), (*RATINGS, *DECISIONS))


def reporting(rows: Sequence[RawRow], progress: Progress | None) -> Iterator[RawRow]:
    for done, row in enumerate(rows):
        if progress and done % 500 == 0:
            progress(done, len(rows))
        yield row


def _parse(row: RawRow, source: Source, day_first: bool | None, name_of: Callable[[str], str]) -> Label:
    def read(column: str, parse: Callable[[object], _Value]) -> _Value:
        try:
            return parse(row.values.get(column))
        except cells.BadValue as bad:
            raise _refusal(row, source, column, bad.problem, bad.mend) from None

    if row.values.get("format_version"):
        check_format_version(
            {"format_version": read("format_version", cells.count)}, FORMAT_VERSION, path=source.path
        )
    run_id, memory_id = read("run_id", cells.identifier), read("memory_id", cells.identifier)
    if not run_id and not memory_id:
        raise _refusal(row, source, "run_id", "This label does not say which run it is about", "Fill it in")
    decision = read("decision", partial(cells.choice, options=DECISIONS))
    # Another system's `status` and `source` mean something else; only our own words are taken over.
    status, origin = (str(row.values.get(column)).strip().casefold() for column in ("status", "source"))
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
        source=next((known for known in SOURCES if known == origin), "imported"),
        provider=name_of(read("provider", cells.identifier)),
        run_unsupported_claims=read("run_unsupported_claims", cells.count),
        memory_id=None if run_id else safe_id(memory_id),
        query=None if run_id else safe_query(read("query", cells.text)),
    )
    if not any(label.verdict.values()):
        raise _refusal(row, source, "rating", "This label says nothing", f"Use one of: {', '.join(RATINGS)}")
    if label.feedback_id:
        return label
    content = repr((label.run_id, label.memory_id, label.query, label.created_at, label.verdict))
    return replace(label, feedback_id=f"fb-x{digest(content)[:16]}")


def _json_rows(source: Source) -> list[RawRow]:
    document = source.document
    value = document.value
    if isinstance(value, dict):
        check_format_version(value, FORMAT_VERSION, path=source.path)
        lists = [inner for inner in value.values() if isinstance(inner, list)]
        fields = _chosen_keys(tuple(value))
        is_label = "rating" in fields or "decision" in fields or ("run_id" in fields and not any(lists))
        value = lists[0] if len(lists) == 1 and not is_label else [value]
    rows = []
    for position, item in enumerate(value):
        line = document.lines[position] if document.lines else None
        rows.append(RawRow(item, line, "" if line else f"item {position + 1}"))
        if not isinstance(item, dict):
            mend = "Write an object with run_id and rating"
            raise _refusal(rows[-1], source, "", "This is not a label", mend)
    return keyed_rows(rows, source)


@cache
def _chosen_keys(keys: tuple[str, ...]) -> dict[str, str]:
    """For each field, the key that is read: the exact name, or else the first in the order of `COLUMNS`."""
    by_folded = {fold_name(key): key for key in reversed(keys)}
    chosen = {column: by_folded[name] for name, column in reversed(_FIELD_OF.items()) if name in by_folded}
    return chosen | {key: key for key in keys if key in COLUMNS}


def _refusal(row: RawRow, source: Source, column: str, problem: str, mend: str) -> InputError:
    field = ", ".join(filter(None, [row.place, column])) or None
    return InputError(problem, path=source.path, line=row.line, field=field, mend=mend)

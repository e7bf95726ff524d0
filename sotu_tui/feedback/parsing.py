"""Turns rows into labels that are safe to store, and accounts for whatever it leaves out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TypeVar

from sotu_tui.basics import Progress
from sotu_tui.errors import did_you_mean
from sotu_tui.feedback import cells
from sotu_tui.feedback.label_files import FORMAT_VERSION, NoRatings
from sotu_tui.feedback.labels import (
    DECISIONS,
    EVIDENCE_TASK,
    RECOMMENDATION_TASK,
    SOURCES,
    STATUSES,
    VERDICT_FIELDS,
    Label,
    Rating,
    safe_comment,
    safe_query,
    safe_reviewer,
)
from sotu_tui.feedback.ratings import Meaning, Rule, UnclearRatings, read_scale, word_rating
from sotu_tui.feedback.rows import COLUMNS, TEXTS, RawRow, is_filled
from sotu_tui.files.documents import check_format_version
from sotu_tui.files.source import Source
from sotu_tui.files.tables import fold_name
from sotu_tui.files.wording import listed
from sotu_tui.privacy.redaction import digest, safe_id
from sotu_tui.runs.tracing import safe_name

_DERIVED = ("kind", "second_look", "in_memory_file", "superseded")
_JUDGEMENT = re.compile("rating|score|stars|thumb|vote|verdict|grade|label|feedback|useful|helpful|decision")
_Value = TypeVar("_Value")


@dataclass(slots=True)
class Parsed:
    labels: list[Label] = field(default_factory=list)  # each id once; an absent date stays empty
    rows_with_text: list[tuple[Label, RawRow]] = field(default_factory=list)
    unread_columns: list[str] = field(default_factory=list)
    skipped: int = 0


def parse_labels(
    rows: Sequence[RawRow], source: Source, rules: Sequence[Rule] = (), progress: Progress | None = None
) -> Parsed:
    day_first = cells.day_comes_first(row.values.get("created_at") for row in rows)
    safe_names, parsed = cache(safe_name), Parsed(unread_columns=_account_for_columns(rows, source))
    labels: dict[str, Label] = {}
    doubts = defaultdict[str, list[str]](list)
    for row, meaning in zip(reporting(rows, progress), _meanings(rows, source, rules), strict=True):
        if meaning == "skip":
            parsed.skipped += 1
            continue
        label = _parse(row, meaning, source, day_first, safe_names)
        if _has_text(row, label):
            parsed.rows_with_text.append((label, row))
        if not any(label.verdict.values()):
            doubts["No rating, decision or comment, so no label was made"].append(row.where)
            continue
        if not label.run_id and not label.memory_id:
            mend = "Fill it in, or name its column with --map run_id=COLUMN"
            raise row.refusal(source, "run_id", "This label does not say which run it is about", mend)
        earlier = labels.setdefault(label.feedback_id, label)
        if earlier != label:
            problem = f"An earlier row has the id '{label.feedback_id}' too, with other values"
            mend = "Remove one, or give it another id. If the id is the run's, add --map run_id=COLUMN"
            raise row.refusal(source, "feedback_id", problem, mend)
        for doubt in _doubts(row, label, is_repeat=earlier is not label):
            doubts[doubt].append(row.where)
    if rows and not labels and not parsed.skipped:
        raise NoRatings("No row has a rating", source, parsed.unread_columns)
    for doubt, places in doubts.items():
        source.warn(f"{doubt}.", listed(places))
    parsed.labels = list(labels.values())
    return parsed


def content_id(label: Label) -> str:
    """The id of a row that has none. It stays the same from one import to the next."""
    named = tuple(filter(None, (label.reviewer, label.criterion)))
    content = repr((label.run_id, label.memory_id, label.query, label.created_at, label.verdict, *named))
    return f"fb-x{digest(content)[:16]}"


def reporting(rows: Sequence[RawRow], progress: Progress | None) -> Iterator[RawRow]:
    for done, row in enumerate(rows):
        if progress and done % 500 == 0:
            progress(done, len(rows))
        yield row


def _doubts(row: RawRow, label: Label, *, is_repeat: bool) -> Iterator[str]:
    if is_repeat and not cells.identifier(row.values.get("feedback_id")):
        yield "The same as an earlier row, so counted once; give each a reviewer or feedback_id to keep both"
    if label.run_id and is_filled(row.values.get("memory_id")):
        yield "Read as a label on the run; empty run_id to label the memory_id"
    if label.status == "deleted":
        yield "The status is 'deleted', so the rating is not counted"
    if label.rating is None and "rating" not in row.values:
        yield "No rating was found; name its column with --map rating=COLUMN"


def _meanings(rows: Sequence[RawRow], source: Source, rules: Sequence[Rule]) -> list[Meaning | None]:
    """Each row's rating. A scale is judged on all the values of its criterion, never on one."""
    given = [
        (_read(row, source, "criterion", cells.text), _read(row, source, "rating", cells.filled_text))
        for row in rows
    ]
    first_rows = defaultdict[str, dict[str, RawRow]](dict)
    for row, (criterion, value) in zip(rows, given, strict=True):
        if value:
            first_rows[criterion].setdefault(value, row)
    scales = {criterion: read_scale(criterion, values, rules) for criterion, values in first_rows.items()}
    for criterion, scale in scales.items():
        if unclear := [value for value, meaning in scale.items() if meaning is None]:
            place = first_rows[criterion][unclear[0]].location(source, "rating")
            raise UnclearRatings(safe_name(criterion), sorted(unclear), is_named=len(scales) > 1, **place)
        if list(scale) == ["1"] and not any(rule.covers(criterion, "1") for rule in rules):
            source.warn("Every rating is 1, read as useful. If 1 is the worst, add --rating 1=not_useful.")
    return [scales[criterion][value] if value else None for criterion, value in given]


def _account_for_columns(rows: Sequence[RawRow], source: Source) -> list[str]:
    """Every unread column. Those that could hold a verdict are named in a warning."""
    unread = defaultdict[str, list[object]](list)
    for row in rows:
        for name, value in row.values.items():
            if name not in COLUMNS and name not in _DERIVED and is_filled(value):
                unread[name].append(value)
    absent = [column for column in VERDICT_FIELDS if not any(column in row.values for row in rows)]
    suspects = [
        f"'{safe_name(name)}'"
        for name, values in unread.items()
        if _JUDGEMENT.search(fold_name(name)) or did_you_mean(name, absent) or any(map(_is_verdict, values))
    ]
    if suspects:
        source.warn(f"Not read: {listed(suspects, 20)}. To read one, add --map FIELD=COLUMN.")
    return sorted(unread)


def _is_verdict(value: object) -> bool:
    if isinstance(value, Mapping | list):
        return any(map(_is_verdict, value.values() if isinstance(value, Mapping) else value))
    return (
        isinstance(value, str)
        and len(value) < 20
        and bool(word_rating(value) or cells.is_one_of(value, DECISIONS))
    )


def _has_text(row: RawRow, label: Label) -> bool:
    query = row.values.get("query")
    return any(is_filled(row.values.get(name)) for name in TEXTS) or (
        is_filled(query) and query != label.query
    )


def _read(row: RawRow, source: Source, column: str, parse: Callable[[object], _Value]) -> _Value:
    try:
        return parse(row.values.get(column))
    except cells.BadValue as bad:
        raise row.refusal(source, column, bad.problem, bad.mend) from None


def _parse(
    row: RawRow, rating: Rating | None, source: Source, day_first: bool | None, name_of: Callable[[str], str]
) -> Label:
    def read(column: str, parse: Callable[[object], _Value]) -> _Value:
        return _read(row, source, column, parse)

    if row.values.get("format_version"):
        check_format_version(
            {"format_version": read("format_version", cells.count)}, FORMAT_VERSION, path=source.path
        )
    trace_id, memory_id = read("trace_id", cells.identifier), read("memory_id", cells.identifier)
    run_id = read("run_id", cells.identifier) or trace_id
    shown = [row.values.get(name) for name in ("query", "input", "output")]
    if not run_id and not memory_id and any(shown):  # rows with the same texts are about the same thing
        run_id = f"text-x{digest(repr(shown))[:16]}"
    decision = read("decision", partial(cells.choice, options=DECISIONS))
    # Another system's `status` and `source` mean something else; only our own words are taken over.
    status, origin = (str(row.values.get(column)).strip().casefold() for column in ("status", "source"))
    criterion = name_of(read("criterion", cells.identifier))
    task = name_of(read("task_id", cells.identifier))
    is_evidence = not run_id and task != RECOMMENDATION_TASK
    label = Label(
        feedback_id=safe_id(read("feedback_id", cells.identifier)),
        run_id=safe_id(run_id) or None,
        task_id=EVIDENCE_TASK if is_evidence else task or criterion,
        created_at=read("created_at", partial(cells.moment, day_first=day_first)) or "",
        rating=rating,
        decision=decision,
        edited=read("edited", cells.flag) if read("edited", cells.identifier) else decision == "edited",
        unsupported_claim=read("unsupported_claim", cells.flag),
        comment=safe_comment(read("comment", cells.text)),
        status=next((known for known in STATUSES if known == status), "pending"),
        source=next((known for known in SOURCES if known == origin), "imported"),
        provider=name_of(read("provider", cells.identifier)),
        run_unsupported_claims=read("run_unsupported_claims", cells.count),
        memory_id=None if run_id else safe_id(memory_id),
        query=safe_query(read("query", cells.text)) if is_evidence else None,
        reviewer=safe_reviewer(read("reviewer" if "reviewer" in row.values else "user", cells.filled_text)),
        criterion=criterion,
        trace_id="" if trace_id == run_id else safe_id(trace_id),
        is_final=read("is_final", cells.flag),
    )
    return label if label.feedback_id else replace(label, feedback_id=content_id(label))

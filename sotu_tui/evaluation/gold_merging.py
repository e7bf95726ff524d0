"""From the rows of a gold file to its queries. Rows that ask the same become one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import SLICES, GoldQuery, GoldSet, plain
from sotu_tui.evaluation.gold_fields import field_keys, grade_key
from sotu_tui.evaluation.gold_rows import RowReader
from sotu_tui.files.limits import MAX_GOLD_QUERIES, check_count
from sotu_tui.files.source import Source
from sotu_tui.files.wording import listed

_MOST_WARNINGS = 10
_UNSET = GoldQuery("", "")


def gold_from_rows(
    rows: Sequence[Any],
    source: Source,
    *,
    lines: Sequence[int] | None = None,
    key: str = "",
    header: Mapping[str, str] | None = None,
) -> GoldSet:
    """Each row stands on one of `lines`, or else in the list under `key`. A table gives its `header`."""
    check_count(len(rows), MAX_GOLD_QUERIES, "gold queries", path=source.path)
    judged_by = grade_key(rows)
    reader = RowReader(source.path, cells=header is not None, header=header, grade_key=judged_by)
    queries: dict[str, GoldQuery] = {}
    origins: dict[str, list[int]] = {}
    rejected: dict[str, list[str]] = {}
    unlabelled: list[str] = []
    for index, row in enumerate(rows):
        line = lines[index] if lines else None
        if _is_unlabelled_golden(row):
            unlabelled.append(f"line {line}" if line else f"{key}[{index}]")
            continue
        query, has_id = reader.read(row, line, "" if line else f"{key}[{index}]")
        if query.grades and max(grade for _, grade in query.grades) <= 0 and query.primary:
            reader.note(f"'{judged_by}' judges the answer wrong, so it does not count as right.")
            rejected.setdefault(query.id, []).extend(query.primary)
            continue
        if earlier := queries.get(query.id):
            if _can_merge(earlier, query):
                query = _merged(earlier, query, reader)
            elif has_id:
                raise reader.error(f"The id '{query.id}' is used twice", "id", "Give each query its own id")
            else:
                names = (f"{query.id}-{number}" for number in count(2))
                query = replace(query, id=next(name for name in names if name not in queries))
        queries[query.id] = query
        origins.setdefault(query.id, []).append(line or index)
    if not queries:
        problem = f"'{judged_by}' judges every answer wrong" if rejected else "There are no gold queries"
        raise InputError(problem, path=source.path, mend="Add a query and its expected tool")
    if unlabelled:
        source.warn("The row has an output and no expected tools, so it is left out.", listed(unlabelled, 1))
    for text, places in list(reader.notes.items())[:_MOST_WARNINGS]:
        source.warn(text, listed(places, 1))
    if len(reader.notes) > _MOST_WARNINGS:
        source.warn(f"There are {len(reader.notes) - _MOST_WARNINGS:,} more warnings. Fix these to see them.")
    if judged_by:
        _apply_grades(queries, rejected, source)
    return GoldSet(list(queries.values()), subject=reader.subject, rows=origins)


def _is_unlabelled_golden(row: Any) -> bool:
    """DeepEval's goldens are mostly about the reply. One that names no tools may yet need some."""
    if not isinstance(row, dict) or row.keys().isdisjoint(("expected_output", "actual_output")):
        return False
    keys = field_keys(row)
    labels = ("tool", "acceptable_tools", "forbidden_tools", "no_match")
    return all(row[keys[field]] in (None, "") for field in labels if field in keys)


def _apply_grades(queries: dict[str, GoldQuery], rejected: dict[str, list[str]], source: Source) -> None:
    for query in queries.values():
        if query.grades:
            queries[query.id] = query.with_grades(
                dict.fromkeys(query.primary, 1) | dict(sorted(query.grades))
            )
        if both := [name for name in rejected.get(query.id, ()) if name in query.primary]:
            source.warn(f"{listed(both)} is judged both right and wrong, and counts as right.", query.id)
    # That one answer is wrong does not say that none is right.
    if left_out := len(rejected.keys() - queries.keys()):
        source.warn(f"Queries with no answer judged right are left out: {left_out:,}.")


def _can_merge(first: GoldQuery, second: GoldQuery) -> bool:
    """Either tool can be right, unless a row says that none is, or that it needs several."""
    if plain(first.query) != plain(second.query) or first.history != second.history:
        return False
    if first.filters != second.filters:
        return False
    if (first.no_match, first.require_all_primary) != (second.no_match, second.require_all_primary):
        return False
    needs_several = first.require_all_primary and len(second.primary) > 1
    return not needs_several or set(first.primary) == set(second.primary)


def _merged(first: GoldQuery, second: GoldQuery, reader: RowReader) -> GoldQuery:
    primary = tuple(dict.fromkeys(first.primary + second.primary))
    acceptable = tuple(
        name for name in dict.fromkeys(first.acceptable + second.acceptable) if name not in primary
    )
    forbidden = tuple(dict.fromkeys(first.forbidden + second.forbidden))
    if both := [name for name in forbidden if name in primary + acceptable]:
        raise reader.error(f"'{both[0]}' is right for this query in one row, and forbidden in another")
    grades = first.grades + second.grades
    merged = replace(first, primary=primary, acceptable=acceptable, forbidden=forbidden, grades=grades)
    for field in ("max_rank", "intent", "complexity", *SLICES.values()):
        unset, kept, other = (getattr(query, field) for query in (_UNSET, first, second))
        if kept == unset != other:
            merged = replace(merged, **{field: other})
        elif other not in (kept, unset):
            reader.note(f"The query is repeated with another {field}, and the first is kept.")
    return merged

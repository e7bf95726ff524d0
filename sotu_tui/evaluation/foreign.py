"""Another system's report, read leniently: its failures must make sense, and any section may be left out."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from msgspec import ValidationError, convert, structs
from pydantic import BaseModel, BeforeValidator, ConfigDict

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.gold import GoldQuery, derive_id
from sotu_tui.evaluation.outcomes import Placement
from sotu_tui.evaluation.settings import DEFAULT_FOCUS_K, nearest_k
from sotu_tui.evaluation.split import is_held_out
from sotu_tui.evaluation.summary import Summary
from sotu_tui.files.models import validate

_FAILURES = re.compile(r"(?:failures|failure_count)_at_([1-9][0-9]{0,5})")

_Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class _Failure(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    id: str = ""
    query: str
    expected: _Names
    returned_top: _Names = ()
    reason: str = ""
    category: str = ""
    difficulty: str = ""
    hard_case: str = ""
    top_score: float | None = None
    score_gap: float | None = None


def foreign_fields(data: dict[str, Any], path: Path) -> dict[str, Any]:
    """The fields of a Report. Its cases are the failures that the file lists."""
    named = [int(found[1]) for key in data if (found := _FAILURES.fullmatch(key))]
    focus_k = nearest_k(named or [int(k) for k in data.get("by_k", ())] or [DEFAULT_FOCUS_K])
    key, count_key = f"failures_at_{focus_k}", f"failure_count_at_{focus_k}"
    rows, count = data.get(key) or [], data.get(count_key) or 0
    if not isinstance(rows, list):
        raise InputError("This should be a list of failures", path=path, field=key, mend="Export it again")
    if not str(count).removesuffix(".0").isdecimal() or len(str(count)) > 12:
        raise InputError("This should be a whole number", path=path, field=count_key, mend="Export it again")
    cases = [
        _case(validate(_Failure, _without_nulls(row), path=path, field=f"{key}[{index}]"))
        for index, row in enumerate(rows)
    ]
    failure_count = max(int(float(count)), len(cases))
    return _sections(data) | {"cases": cases, "focus_k": focus_k, "failure_count": failure_count}


def _sections(data: dict[str, Any]) -> dict[str, Any]:
    """Those that have our shape. Its one adaptive rule stands in for our experiment."""
    written = data | {
        "experiments": data.get("experiments") or {"adaptive-k": {"rules": [data.get("adaptive")]}}
    }
    sections = {}
    for field in structs.fields(Summary):
        with suppress(KeyError, ValidationError):
            sections[field.name] = convert(_without_nulls(written[field.name]), field.type, strict=False)
    return sections | {"dataset_version": str(data.get("dataset_version") or "")}


def _without_nulls(row: Any) -> Any:
    return {key: value for key, value in row.items() if value is not None} if isinstance(row, dict) else row


def _case(row: _Failure) -> ReportCase:
    ranks = {name: row.returned_top.index(name) + 1 for name in row.expected if name in row.returned_top}
    gold = GoldQuery(
        id=row.id or derive_id(row.query),
        query=row.query,
        primary=row.expected,
        require_all_primary=bool(ranks),  # else finding one of them would not have been a failure
        category=row.category,
        difficulty=row.difficulty,
        hard_case=row.hard_case,
    )
    return ReportCase.of(
        gold,
        Placement(ranks, len(row.returned_top)),
        returned_top=row.returned_top,
        failed=True,
        missing=tuple(name for name in row.expected if name not in ranks),
        top_score=row.top_score,
        score_gap=row.score_gap,
        cause=_recorded_cause(row, found_some=bool(ranks)),
        reason=row.reason,
        held_out=is_held_out(gold),
    )


def _recorded_cause(row: _Failure, *, found_some: bool) -> Cause:
    """What the other system said, where it used one of our names; else what its figures show."""
    said = {part.partition(":")[0].strip() for part in row.reason.split(";")}
    if cause := next((cause for cause in Cause if cause.value in said), None):
        return cause
    if found_some:
        return Cause.MULTI_TOOL
    return Cause.TIED_AT_ZERO if row.top_score == 0 else Cause.NOT_RETURNED

"""Checks a report's JSON, and turns it into the fields of a Report."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import Case
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.gold import GoldQuery, derive_id
from sotu_tui.evaluation.inputs import Input, Role
from sotu_tui.evaluation.metric_names import METRICS
from sotu_tui.evaluation.outcomes import Placement
from sotu_tui.evaluation.settings import DEFAULT_FOCUS_K, MAX_K, K, nearest_k
from sotu_tui.evaluation.split import is_held_out
from sotu_tui.files.models import validate
from sotu_tui.retrievers.base import Turn
from sotu_tui.subjects import Subject

_FAILURES = re.compile(r"(?:failures|failure_count)_at_([1-9][0-9]{0,5})")
_K = re.compile(r"[1-9][0-9]{0,6}")

_Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
_Count = Annotated[int, Field(ge=0, le=10**9)]


class _Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)


class _Failure(_Lenient):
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


class _Placement(_Lenient):
    ranks: dict[str, K]
    returned: _Count


class _Case(_Failure):
    id: str
    expected: tuple[str, ...]
    returned_top: tuple[str, ...] = ()
    no_match: bool = False
    history: tuple[Turn, ...] = ()
    intent: str = ""
    complexity: Literal["simple", "medium", "complex"] = "medium"
    required_capability: str = ""
    source: str = ""
    require_all_primary: bool = False
    ranks: dict[str, K | None]
    acceptable_ranks: dict[str, K | None] = Field(default_factory=dict)
    returned: _Count
    confidence: float | None = Field(default=None, ge=0, le=1)
    low_confidence: bool = False
    schema_tokens: _Count | None = None
    failed: bool
    cause: Cause | None = None
    error: str | None = None
    held_out: bool = False
    leaked: bool = False
    per_k: dict[int, _Placement] | None = None


class _Input(_Lenient):
    role: Role
    path: str = Field(pattern=r"^[^\x00]+$")
    sha256: str | None = None


class _Ours(_Lenient):
    format_version: int = 1
    subject: Subject = Subject.TOOLS
    retriever: str = ""
    focus_k: K
    settings: dict[str, Any] = Field(default_factory=dict)
    inputs: list[_Input] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)
    cases: list[_Case]

    @model_validator(mode="after")
    def _check_ids(self) -> "_Ours":
        if len({case.id for case in self.cases}) < len(self.cases):
            raise ValueError("Two cases have one id. Evaluate again")
        return self


class _Calibration(_Lenient):
    brier: float | None = None
    ece: float | None = None
    reliability: list[dict[str, float | None]] = Field(default_factory=list)
    trade_off: list[dict[str, float | None]] = Field(default_factory=list)


class _Recorded(_Lenient):
    evaluation: dict[str, Any] = Field(default_factory=dict)


class _Sections(_Lenient):
    """What screens and commands read of our own reports, besides the sweep and the cases."""

    dataset: dict[str, Any]
    recommended: dict[str, str | float | None]
    intervals: dict[str, dict[str, tuple[float, float] | None]]
    split: dict[str, dict[str, float | None]]
    leakage: dict[str, Any]
    causes: dict[Cause, _Count]
    calibration: _Calibration
    experiments: dict[str, dict[str, Any]]
    settings: _Recorded


def read_fields(data: dict[str, Any], path: Path) -> dict[str, Any]:
    data = data | {"by_k": _checked_sweep(data.get("by_k", {}), path)}
    return _ours(data, path) if "format_version" in data and "cases" in data else _foreign(data, path)


def _checked_sweep(by_k: Any, path: Path) -> dict[str, Any]:
    def refuse(problem: str, field: str) -> InputError:
        return InputError(problem, path=path, field=field, mend="Mend it, or evaluate again")

    if not isinstance(by_k, dict):
        raise refuse("This should be an object, keyed by K", "by_k")
    for k, metrics in by_k.items():
        if not _K.fullmatch(k) or int(k) > MAX_K or not isinstance(metrics, dict):
            raise refuse("This should be the metrics at a K, a whole number", f"by_k.{k}")
        for name, value in metrics.items():
            is_slice = name.startswith("per_") and name.endswith("_recall")
            if is_slice and not isinstance(value, dict):
                raise refuse("This should be an object of numbers", f"by_k.{k}.{name}")
            for figure in value.values() if is_slice else [value] if name in METRICS else []:
                if isinstance(figure, bool) or not isinstance(figure, int | float | None):
                    raise refuse(f"This should be a number, not {str(figure)[:40]!r}", f"by_k.{k}.{name}")
    return by_k


def _ours(data: dict[str, Any], path: Path) -> dict[str, Any]:
    stored = validate(_Ours, data, path=path)
    if str(stored.focus_k) not in data["by_k"]:
        raise InputError("This K is not in by_k", path=path, field="focus_k", mend="Evaluate again")
    validate(_Sections, data, path=path)
    cases = [_case(row, stored.focus_k) for row in stored.cases]
    folder = path.resolve().parent
    return {
        "sections": {
            key: value
            for key, value in data.items()
            if key not in _Ours.model_fields and not _FAILURES.fullmatch(key)
        },
        "cases": cases,
        "focus_k": stored.focus_k,
        "failure_count": sum(case.failed for case in cases),
        "subject": stored.subject,
        "retriever": stored.retriever,
        "settings": stored.settings,
        "inputs": [Input(row.role, (folder / row.path).resolve(), row.sha256) for row in stored.inputs],
        "warnings": stored.warnings,
    }


def _case(row: _Case, focus_k: int) -> Case:
    gold = GoldQuery(
        id=row.id,
        query=row.query,
        primary=row.expected,
        acceptable=tuple(row.acceptable_ranks),
        require_all_primary=row.require_all_primary,
        no_match=row.no_match,
        history=row.history,
        intent=row.intent,
        complexity=row.complexity,
        category=row.category,
        difficulty=row.difficulty,
        hard_case=row.hard_case,
        required_capability=row.required_capability,
        source=row.source,
    )
    ranks = {name: rank for name, rank in (row.ranks | row.acceptable_ranks).items() if rank}
    placement = Placement(ranks, row.returned)
    return Case(
        gold=gold,
        placement=placement,
        returned_top=row.returned_top,
        failed=row.failed,
        missing=tuple(placement.missing(gold, focus_k)) if row.failed else (),
        top_score=row.top_score,
        score_gap=row.score_gap,
        confidence=row.confidence,
        low_confidence=row.low_confidence,
        schema_tokens=row.schema_tokens,
        cause=row.cause,
        reason=row.reason,
        error=row.error,
        held_out=row.held_out,
        leaked=row.leaked,
        per_k={k: Placement(at.ranks, at.returned) for k, at in row.per_k.items()} if row.per_k else None,
    )


def _foreign(data: dict[str, Any], path: Path) -> dict[str, Any]:
    named = [int(found[1]) for key in data if (found := _FAILURES.fullmatch(key))]
    ks = named or [int(k) for k in data["by_k"]] or [DEFAULT_FOCUS_K]
    focus_k = nearest_k(ks)
    key, count_key = f"failures_at_{focus_k}", f"failure_count_at_{focus_k}"
    rows = data.get(key) or []
    if not isinstance(rows, list):
        raise InputError("This should be a list of failures", path=path, field=key, mend="Export it again")
    count = data.get(count_key) or 0
    if not str(count).removesuffix(".0").isdecimal() or len(str(count)) > 12:
        raise InputError("This should be a whole number", path=path, field=count_key, mend="Export it again")
    cases = [
        _foreign_case(validate(_Failure, _without_nulls(row), path=path, field=f"{key}[{index}]"))
        for index, row in enumerate(rows)
    ]
    failure_count = max(int(float(count)), len(cases))
    return {
        "sections": data,
        "cases": cases,
        "focus_k": focus_k,
        "failure_count": failure_count,
        "is_foreign": True,
    }


def _without_nulls(row: Any) -> Any:
    return {key: value for key, value in row.items() if value is not None} if isinstance(row, dict) else row


def _foreign_case(row: _Failure) -> Case:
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
    return Case(
        gold=gold,
        placement=Placement(ranks, len(row.returned_top)),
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

"""A report's optional sections, typed for display. A report from elsewhere may lack any of them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidatorFunctionWrapHandler, field_validator

from sotu_tui.evaluation.gold import SLICES
from sotu_tui.evaluation.report import Report

Share = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Dataset(_Section):
    queries: int
    no_match_queries: int = 0
    slices: dict[str, dict[str, int]] = {}


class Recommendation(_Section):
    decision: str | None = None
    note: str = ""
    recall_target: Share = 0.95


class Leakage(_Section):
    leaked_queries: int
    recall_without_leaked: Share | None = None
    held_out_recall: Share | None = None


class Bin(_Section):
    queries: int
    confidence: Share | None
    accuracy: Share | None


class Threshold(_Section):
    threshold: Share
    no_match_caught: Share | None
    real_flagged: Share | None
    success_if_emptied: Share | None


class Reliability(_Section):
    brier: float
    ece: float
    constant_brier: float
    reliability: list[Bin]
    trade_off: list[Threshold]


class TypoEffect(_Section):
    queries: int
    baseline_recall: Share | None
    corrected_recall: Share | None
    gained: int
    lost: int


class Correction(_Section):
    id: str
    query: str
    corrections: dict[str, str]
    effect: str


class TypoExperiment(_Section):
    k: int
    injected: int
    overall: TypoEffect
    typo_cases: TypoEffect
    corrections: list[Correction]


class AdaptiveRule(_Section):
    avg_k: float | None
    retrieval_success: Share | None
    score_share: Share | None = None
    fixed_success_at_same_k: Share | None = None
    avg_schema_tokens: float | None = None


class GateCheck(_Section):
    gate: str
    detail: str
    passed: bool


class Slice(_Section):
    name: str
    value: str
    recall: float
    queries: int | None


class Figures(_Section):
    dataset: Dataset | None = None
    recommended: Recommendation | None = None
    intervals: dict[str, dict[str, tuple[float, float] | None]] | None = None
    leakage: Leakage | None = None
    failed_calls: int | None = None
    calibration: Reliability | None = None
    typo: TypoExperiment | None = None
    adaptive_rules: list[AdaptiveRule] | None = None
    checks: list[GateCheck] | None = None

    @field_validator("*", mode="wrap")
    @classmethod
    def _absent_unless_whole(cls, value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        try:
            return check(value)
        except ValueError:
            return None


def figures_of(report: Report) -> Figures:
    def nested(*keys: str) -> Any:
        value: Any = report.sections
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    # Another system's report has only its one adaptive rule.
    rules = [nested("adaptive")] if report.is_foreign else nested("experiments", "adaptive-k", "rules")
    moved = {
        "typo": nested("experiments", "typo"),
        "adaptive_rules": rules,
        "checks": nested("gates", "checks"),
    }
    return Figures.model_validate(report.sections | moved)


def slices_at(report: Report, dataset: Dataset | None, k: int) -> list[Slice]:
    """Each slice's values, weakest first."""
    found: list[Slice] = []
    for name in SLICES:
        recalls = report.by_k.get(str(k), {}).get(f"per_{name}_recall", {})
        sizes = dataset.slices.get(name, {}) if dataset else {}
        values = [
            Slice(name=name, value=value, recall=recall, queries=sizes.get(value))
            for value, recall in recalls.items()
            if recall is not None
        ]
        found += sorted(values, key=lambda row: (row.recall, -(row.queries or 0), row.value))
    return found

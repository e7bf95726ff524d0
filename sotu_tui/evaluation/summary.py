"""The sections of a report, named and ordered as its file holds them.

Every section has an empty default, because another system's report may lack any of them.
"""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from sotu_tui.evaluation.causes import Cause

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Interval = Annotated[list[float], Meta(min_length=2, max_length=2)]


class Dataset(Struct, frozen=True):
    dataset_version: str = ""
    tool_catalog_version: str = ""
    queries: Count = 0
    match_queries: Count = 0
    no_match_queries: Count = 0
    tools: Count | None = None  # None when the retriever's collection is not known
    tools_covered: Count = 0
    unknown_tools: list[str] = []
    capabilities_covered: Count = 0
    categories: list[str] = []
    write_queries: Count = 0
    destructive_queries: Count = 0
    report_queries: Count = 0
    memory_queries: Count = 0
    hard_queries: Count = 0
    legacy_queries: Count = 0
    multi_tool_queries: Count = 0
    slices: dict[str, dict[str, Count]] = {}  # the match queries with each value


class Recommendation(Struct, frozen=True):
    decision: str | None = None
    recommended_analyzer_k: int | None = None
    recall_at_10: float | None = None
    recall_at_15: float | None = None
    recall_at_20: float | None = None
    recall_at_48: float | None = None
    note: str = ""
    keep_autonomous_k: int | None = None
    recall_target: Share = 0.95


class TokenLimit(Struct, frozen=True):
    tokens: int
    best_k: int | None  # None when no swept K fits
    success_at_best_k: Share | None
    success_when_filled: Share | None  # None when every offer fits as it is
    note: str


class Leakage(Struct, frozen=True):
    leaked_queries: Count = 0
    recall_without_leaked: Share | None = None
    recall_without_leaked_by_k: dict[str, Share | None] = {}
    held_out_recall: Share | None = None
    held_out_recall_by_k: dict[str, Share | None] = {}


class ReliabilityBin(Struct, frozen=True, rename={"start": "from", "end": "to"}):
    start: Share
    end: Share
    queries: Count
    confidence: Share | None
    accuracy: Share | None


class Threshold(Struct, frozen=True):
    threshold: Share
    no_match_caught: Share | None
    real_flagged: Share | None
    success_if_emptied: Share | None


class Reliability(Struct, frozen=True, kw_only=True, omit_defaults=True):
    brier: float | None  # None with too few queries, as `note` then says
    ece: float | None
    reliability: list[ReliabilityBin]
    constant_brier: float | None = None
    folds: int | None = None
    trade_off: list[Threshold]
    note: str = ""


class TypoEffect(Struct, frozen=True):
    queries: Count
    baseline_recall: Share | None
    corrected_recall: Share | None
    gained: Count
    lost: Count


class Correction(Struct, frozen=True):
    id: str
    query: str
    corrected: str
    corrections: dict[str, str]
    effect: str  # gained, lost or same


class TypoExperiment(Struct, frozen=True):
    k: int
    seed: int
    injected: Count
    recall_before_injection: Share | None
    overall: TypoEffect
    typo_cases: TypoEffect
    corrections: list[Correction]

    @property
    def losses_first(self) -> list[Correction]:
        return sorted(self.corrections, key=lambda row: (row.effect != "lost", row.effect != "gained"))


class AdaptiveResult(Struct, frozen=True):
    queries: Count = 0
    retrieval_success: Share | None = None
    avg_k: float | None = None
    k_histogram: dict[str, Count] = {}
    avg_schema_tokens: float | None = None
    score_share: Share | None = None


class AdaptiveRule(AdaptiveResult, frozen=True):
    fixed_success_at_same_k: Share | None = None


class AdaptiveExperiment(AdaptiveRule, frozen=True):
    """Its own figures are those of the default rule."""

    fixed: dict[str, int | float | None] = {}
    rules: list[AdaptiveRule] = []


class Experiments(Struct, frozen=True, omit_defaults=True, rename="kebab"):
    typo: TypoExperiment | None = None
    adaptive_k: AdaptiveExperiment | None = None


class QuotedQuery(Struct, frozen=True):
    id: str
    query: str
    result: str


class GateCheck(Struct, frozen=True):
    gate: str
    passed: bool
    value: float | None
    detail: str
    ids: list[str] = []  # of a failed gate, the queries that hold it back, worst first
    queries: list[QuotedQuery] = []  # the first of them

    @property
    def lines(self) -> list[str]:
        quoted = [f'  {each.id}  "{each.query}": {each.result}' for each in self.queries]
        rest = [f"  and {len(self.ids) - len(quoted):,} more"] if self.ids[len(quoted) :] else []
        return [f"{'PASS' if self.passed else 'FAIL'}  {self.gate}: {self.detail}", *quoted, *rest]


class AgainstBaseline(Struct, frozen=True):
    k: int
    before: dict[str, float]  # each metric, on the queries that both have
    fixed: list[str]
    broken: list[str]


class Gates(Struct, frozen=True):
    passed: bool = True
    checks: list[GateCheck] = []


class Summary(Struct, kw_only=True):
    """The sections that are plain dicts have keys that depend on K, or are only there for other readers."""

    dataset_version: str = ""
    tool_catalog_version: str = ""
    dataset: Dataset = field(default_factory=Dataset)
    baseline_k48: dict[str, Any] = {}
    legacy_k48: dict[str, Any] = {}
    by_k: dict[str, dict[str, Any]] = {}
    intervals: dict[str, dict[str, Interval | None]] = {}
    recommended: Recommendation = field(default_factory=Recommendation)
    token_limit: TokenLimit | None = None
    adaptive: AdaptiveResult = field(default_factory=AdaptiveResult)
    iteration: dict[str, Any] = {}
    ci_gates: dict[str, float | None] = {}
    split: dict[str, dict[str, int | float | None]] = {}
    leakage: Leakage = field(default_factory=Leakage)
    causes: dict[Cause, Count] = {}
    failed_calls: Count = 0
    calibration: Reliability = field(
        default_factory=lambda: Reliability(brier=None, ece=None, reliability=[], trade_off=[])
    )
    experiments: Experiments = field(default_factory=Experiments)
    catalog_fingerprints: dict[str, str] | None = None  # by tool; enough to tell later what has changed
    gates: Gates | None = None
    against_baseline: AgainstBaseline | None = None

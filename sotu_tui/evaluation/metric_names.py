"""The metrics that a report holds at each K."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Metric:
    label: str
    higher_is_better: bool = True
    is_count: bool = False
    is_total: bool = False  # a number of queries, not a mean over them

    def format(self, value: float | None, *, signed: bool = False) -> str:
        if value is None:
            return "–"
        return format(value, f"{'+' if signed else ''}z{',.0f' if self.is_count else '.3f'}")


METRICS = {
    "recall": Metric("Recall"),
    "coverage": Metric("Coverage"),
    "multi_tool_recall": Metric("Multi-tool"),
    "retrieval_success_rate": Metric("Success"),
    "mrr": Metric("MRR"),
    "precision": Metric("Precision"),
    "ndcg": Metric("nDCG"),
    "graded_ndcg": Metric("Graded nDCG"),
    "low_confidence_share": Metric("Match flagged low", higher_is_better=False),
    "no_match_success": Metric("No-match flagged"),
    "no_match_false_positive": Metric("No-match offered", higher_is_better=False),
    "no_match_false_negative": Metric("Match got nothing", higher_is_better=False),
    "violations": Metric("Violations", higher_is_better=False, is_count=True, is_total=True),
    "wrong_scope": Metric("Wrong scope", higher_is_better=False, is_count=True, is_total=True),
    "avg_schema_tokens": Metric("Tokens", higher_is_better=False, is_count=True),
    "context_share": Metric("Context", higher_is_better=False),
    "avg_total_schema_tokens": Metric("Tokens per request", higher_is_better=False, is_count=True),
}


def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"

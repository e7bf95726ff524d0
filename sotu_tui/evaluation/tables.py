"""The rows that both the commands and the workbench show of a report."""

from dataclasses import dataclass

from sotu_tui.evaluation.metric_names import METRICS, figure, percent
from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.summary import TypoExperiment

TYPO_COLUMNS = ("Queries", "Baseline", "Corrected", "Gained", "Lost")


@dataclass(frozen=True, slots=True)
class Slice:
    name: str
    value: str
    recall: float
    queries: int | None


def weakest_first(report: Report, name: str, k: int) -> list[Slice]:
    """The values of one of `SLICES`."""
    recalls = report.by_k.get(str(k), {}).get(f"per_{name}_recall", {})
    sizes = report.dataset.slices.get(name, {})
    found = [
        Slice(name, value, recall, sizes.get(value))
        for value, recall in recalls.items()
        if recall is not None
    ]
    return sorted(found, key=lambda row: (row.recall, -(row.queries or 0), row.value))


def sweep_cell(report: Report, name: str, k: int) -> str:
    return (percent if name == "context_share" else METRICS[name].format)(report.metric(name, k))


def measured(report: Report, name: str) -> bool:
    """Whether a metric earns a column. Grades often say no more than primary and acceptable do."""
    plain = "ndcg" if name == "graded_ndcg" else ""
    return any(report.metric(name, k) not in (None, report.metric(plain, k)) for k in report.ks)


def typo_rows(typo: TypoExperiment) -> list[list[str]]:
    return [
        [
            name,
            f"{part.queries:,}",
            figure(part.baseline_recall),
            figure(part.corrected_recall),
            f"{part.gained:,}",
            f"{part.lost:,}",
        ]
        for name, part in (("all", typo.overall), ("typo cases", typo.typo_cases))
    ]


def adaptive_rows(report: Report, rule_name: str) -> list[list[str]]:
    """Each rule, then the focus K. `rule_name` is a template for a rule's share of the top score."""
    tokens, experiment = METRICS["avg_schema_tokens"].format, report.experiments.adaptive_k
    rows = [
        [
            "adaptive" if rule.score_share is None else rule_name.format(rule.score_share),
            "–" if rule.avg_k is None else f"{rule.avg_k:.1f}",
            figure(rule.retrieval_success),
            figure(rule.fixed_success_at_same_k),
            tokens(rule.avg_schema_tokens),
        ]
        for rule in (experiment.rules if experiment else ())
    ]
    success, cost = report.metric("retrieval_success_rate"), report.metric("avg_schema_tokens")
    return [*rows, ["fixed K", str(report.focus_k), figure(success), "–", tokens(cost)]]

"""The lines above every view: the figure that matters, and whatever qualifies it."""

from collections.abc import Iterator

from sotu_tui.evaluation.metric_names import figure
from sotu_tui.evaluation.report import Report
from sotu_tui.files.wording import counted
from sotu_tui.ui.text import Piece, joined, line


def headline(report: Report, stale_note: str | None, run_key: str | None) -> Iterator[Piece]:
    recall = line((f"Recall@{report.focus_k} ", "muted"), (figure(report.metric("recall")), "strong"))
    if interval := report.recall_interval:
        recall = line(recall, (f" ({figure(interval[0])}–{figure(interval[1])})", "muted"))
    facts: list[Piece] = [recall]
    if (held_out := report.leakage.held_out_recall) is not None:
        facts.append(line(("held out ", "muted"), (figure(held_out), "strong")))
    if leaked := report.leakage.leaked_queries:
        without = (f" ({figure(report.leakage.recall_without_leaked)} without)", "muted")
        facts.append(line((f"{leaked:,} leaked", "warn"), without))
    yield joined(facts)
    if stale_note:
        yield (f"▲ {stale_note}{f' Evaluate again with {run_key}.' if run_key else ''}", "warn")
    if report.failed_calls:
        yield (f"✗ {counted(report.failed_calls, 'call')} failed, each counted as a miss.", "bad")
    for check in report.gates.checks if report.gates else ():
        if not check.passed:
            yield (f"✗ Gate {check.gate}: {check.detail}", "bad")


def advice_on_k(report: Report) -> Iterator[Piece]:
    if advice := report.recommended.note:
        yield advice[:200]
    if report.token_limit:
        yield (report.token_limit.note, "muted")


def provenance(report: Report, width: int) -> Piece:
    """The facts that fit; those that matter least give way."""
    queries = report.dataset.queries
    facts = [
        *([report.subject.value] if report.subject.is_private else []),
        "another system's" if report.is_foreign else report.retriever[:30],
        report.path.name if report.path else "not saved",
        *([counted(queries, "query", "queries")] if queries else []),
    ]
    while len(facts) > 1 and len(" · ".join(facts)) > width:
        facts.pop()
    return (" · ".join(facts), "muted")

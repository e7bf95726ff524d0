"""The lines above every view: the figure that matters, and whatever qualifies it."""

from collections.abc import Iterator

from sotu_tui.evaluation.metric_names import figure
from sotu_tui.files.wording import counted
from sotu_tui.ui.screens.evaluation.loaded import Loaded
from sotu_tui.ui.text import Piece, joined, line


def headline(loaded: Loaded, run_key: str | None) -> Iterator[Piece]:
    report, figures = loaded.report, loaded.figures
    recall = line((f"Recall@{report.focus_k} ", "muted"), (figure(report.metric("recall")), "strong"))
    if interval := (figures.intervals or {}).get(str(report.focus_k), {}).get("recall"):
        recall = line(recall, (f" ({figure(interval[0])}–{figure(interval[1])})", "muted"))
    facts: list[Piece] = [recall]
    if leakage := figures.leakage:
        if leakage.held_out_recall is not None:
            facts.append(line(("on held-out queries ", "muted"), (figure(leakage.held_out_recall), "strong")))
        if leaked := leakage.leaked_queries:
            without = (f", {figure(leakage.recall_without_leaked)} without them", "muted")
            facts.append(line((f"{leaked:,} leaked into the catalog", "warn"), without))
    yield joined(facts)
    if advice := figures.recommended:
        yield line((f"Decision {advice.decision}. " if advice.decision else "", "strong"), advice.note[:200])
    if loaded.stale_note:
        yield (f"▲ {loaded.stale_note}{f' Evaluate again with {run_key}.' if run_key else ''}", "warn")
    if figures.failed_calls:
        yield (f"✗ {counted(figures.failed_calls, 'call')} failed, each counted as a miss.", "bad")
    for check in figures.checks or ():
        if not check.passed:
            yield (f"✗ Gate {check.gate}: {check.detail}", "bad")


def provenance(loaded: Loaded, width: int) -> Piece:
    """The facts that fit; those that matter least give way."""
    report, dataset = loaded.report, loaded.figures.dataset
    facts = [
        *(["memory"] if report.subject == "memory" else []),
        "another system's" if report.is_foreign else report.retriever[:30],
        report.path.name if report.path else "not saved",
        *([counted(dataset.queries, "query", "queries")] if dataset else []),
    ]
    while len(facts) > 1 and len(" · ".join(facts)) > width:
        facts.pop()
    return (" · ".join(facts), "muted")

"""The lines above every view: the figure that matters, and whatever qualifies it."""

from collections.abc import Iterator

from sotu_tui.evaluation.metric_names import figure
from sotu_tui.ui.screens.evaluation.loaded import Loaded
from sotu_tui.ui.text import Piece, counted, joined, line


def headline(loaded: Loaded, run_key: str) -> Iterator[Piece]:
    report, figures = loaded.report, loaded.figures
    recall = line((f"Recall@{report.focus_k} ", "muted"), (figure(report.metric("recall")), "strong"))
    if interval := (figures.intervals or {}).get(str(report.focus_k), {}).get("recall"):
        recall = line(recall, (f" ({figure(interval[0])}–{figure(interval[1])})", "muted"))
    facts: list[Piece] = [recall]
    if figures.split and (held_out := figures.split.get("held_out")):
        facts.append(line(("held out ", "muted"), figure(held_out.recall)))
    if figures.leakage and (leaked := figures.leakage.leaked_queries):
        without = figure(figures.leakage.recall_without_leaked)
        facts.append(line((f"without {leaked:,} leaked ", "warn"), without))
    yield joined(facts)
    if advice := figures.recommended:
        yield line((f"Decision {advice.decision}. " if advice.decision else "", "strong"), advice.note[:200])
    if loaded.stale_note:
        yield (f"▲ {loaded.stale_note} Evaluate again with {run_key}.", "warn")
    if figures.failed_calls:
        yield (f"✗ {counted(figures.failed_calls, 'call')} failed, each counted as a miss.", "bad")
    for check in figures.checks or ():
        if not check.passed:
            yield (f"✗ Gate {check.gate}: {check.detail}", "bad")


def provenance(loaded: Loaded) -> Piece:
    report, dataset = loaded.report, loaded.figures.dataset
    facts = [report.subject, "another system's" if report.is_foreign else report.retriever[:30]]
    facts += [counted(dataset.queries, "query", "queries")] if dataset else []
    return (" · ".join([*facts, report.path.name if report.path else "not saved"]), "muted")

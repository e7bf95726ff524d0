"""A report as text that fits 80 columns."""

import os
import shlex
from pathlib import Path
from textwrap import fill

from sotu_tui.cli.output import say, table, warn
from sotu_tui.evaluation.grouping import GroupBy, group_failures
from sotu_tui.evaluation.metric_names import METRICS, figure, percent
from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.summary import TypoExperiment
from sotu_tui.evaluation.tables import (
    TYPO_COLUMNS,
    adaptive_rows,
    measured,
    sweep_cell,
    typo_rows,
    weakest_first,
)
from sotu_tui.files.wording import counted

_SWEEP_COLUMNS = (
    *("recall", "retrieval_success_rate", "multi_tool_recall", "mrr", "precision", "ndcg", "graded_ndcg"),
    *("avg_schema_tokens", "context_share"),
)
_SLICES = ("category", "capability", "difficulty", "hard_case", "sampling", "server")
_MOST_ROWS = 5
_MOST_CORRECTIONS = 10


def print_report(report: Report) -> None:
    _print_heading(report)
    _print_sweep(report)
    _print_figures(report)
    _print_slices(report)
    _print_failures(report)
    if report.experiments.typo:
        _print_typo(report.experiments.typo)
    if report.experiments.adaptive_k:
        say()
        rows = adaptive_rows(report, "keep {:.0%} of the top score")
        table(["Rule", "Mean K", "Success", "Fixed at that K", "Tokens"], rows, title="Adaptive K experiment")
    say()
    paragraph(report.recommended.note, "bold")
    if report.token_limit:
        paragraph(report.token_limit.note)
    if report.path:
        path = shlex.quote(short_path(report.path))
        say(f"Saved. Step through the failures with: sotu {path}" if report.failures else f"Saved {path}.")
    elif report.passed:
        say("Nothing was saved. Add --out FILE to keep the report and open its failures.")


def print_gates(report: Report, *, to_stderr: bool) -> None:
    for check in report.gates.checks if report.gates else ():
        for place, line in enumerate(check.lines):
            if to_stderr:
                warn(line)
            else:
                say(line, style="" if place else "green" if check.passed else "bold red")


def paragraph(text: str, style: str = "") -> None:
    say(fill(text, 79, break_long_words=False, break_on_hyphens=False), style=style)


def short_path(path: Path) -> str:
    return min(str(path), os.path.relpath(path), key=len)


def _print_heading(report: Report) -> None:
    data, noun = report.dataset, report.subject.plural
    parts = [counted(data.queries, "query", "queries")]
    if data.no_match_queries:
        parts[0] += f" ({data.no_match_queries:,} no-match)"
    if report.budget:
        parts.append(f"within {report.budget:,} tokens")
    if data.tools is not None:
        parts.append(f"{data.tools_covered:,} of {data.tools:,} {noun} covered")
    paragraph(" · ".join([*parts, report.retriever]), "bold")
    say()


def _print_sweep(report: Report) -> None:
    names = [name for name in _SWEEP_COLUMNS if name == "recall" or measured(report, name)]
    if "multi_tool_recall" not in names and "retrieval_success_rate" in names:
        # Success is then the same as recall, and coverage may not be.
        differs = any(report.metric("coverage", k) != report.metric("recall", k) for k in report.ks)
        names[1:2] = ["coverage"] if differs else []
    cells = [[k, *(sweep_cell(report, name, k) for name in names)] for k in report.ks]
    table(["K", *(METRICS[name].label for name in names)], cells)
    say()


def _print_figures(report: Report) -> None:
    k, row, leakage = report.focus_k, report.by_k[str(report.focus_k)], report.leakage
    if interval := report.recall_interval:
        low, high = interval
        tuning, held_out = figure(report.split["tuning"]["recall"]), figure(leakage.held_out_recall)
        recall = f"Recall@{k} {figure(row['recall'])} (95%: {low:.3f} to {high:.3f})"
        say(f"{recall}; tuning {tuning}, held out {held_out}.")
    if wrong_scope := report.metric("wrong_scope"):
        say(f"Queries that got an item from outside their filters: {wrong_scope:,.0f}.", style="red")
    if violations := report.metric("violations"):
        say(
            f"Queries that break their max_rank, forbidden list or filters: {violations:,.0f}.",
            style="yellow",
        )
    if leaked := leakage.leaked_queries:
        clean = figure(leakage.recall_without_leaked)
        say(
            f"Gold queries that leaked into the catalog: {leaked:,}. Recall@{k} without them: {clean}.",
            style="yellow",
        )
        if leakage.held_out_recall is not None:
            say(
                "Leaving out former failures also raises recall, so quote the held-out figure.",
                style="yellow",
            )
    if report.subject.has_schemas and row["avg_total_schema_tokens"] is not None:
        iterations = report.iteration[f"avg_iterations_at_k{k}"]
        cost = f"{row['avg_total_schema_tokens']:,.0f} tokens"
        say(f"At K={k} a request costs about {cost}, assuming {iterations:.1f} calls to the model.")
    if row["no_match_success"] is not None:
        caught, wrongly = percent(row["no_match_success"]), percent(row["low_confidence_share"])
        say(f"Flagged low-confidence: {caught} of no-match queries, {wrongly} of the others.")
    if (calibration := report.calibration).ece is not None:
        brier, ece = figure(calibration.brier), figure(calibration.ece)
        say(f"Confidence, cross-validated: Brier {brier}, ECE {ece}.")


def _print_slices(report: Report) -> None:
    rows = []
    for name in _SLICES:
        values = weakest_first(report, name, report.focus_k)
        count = f" ({_MOST_ROWS} of {len(values)})" if values[_MOST_ROWS:] else ""
        for place, row in enumerate(values[:_MOST_ROWS]):
            heading = "" if place else name.replace("_", " ") + count
            rows.append([heading, row.value, f"{row.queries:,}", figure(row.recall)])
    if rows:
        say()
        table(["Weakest slices", "", "Queries", f"Recall@{report.focus_k}"], rows)


def _print_failures(report: Report) -> None:
    say()
    if not report.failures:
        say(f"No failures at K={report.focus_k}.")
        return
    rows = [
        [cause.label, f"{count:,}", cause.advice_for(report.subject)]
        for cause, count in report.causes.items()
    ]
    table(
        ["Cause", "Failures", "What helps"],
        rows,
        title=f"Failures at K={report.focus_k}: {report.failure_count:,}",
    )
    headings: dict[GroupBy, str] = {"tool": "Most missed", "pair": "Most confused"}
    for by, heading in headings.items():
        if groups := [group for group in group_failures(report.failures, by)[:3] if len(group.cases) > 1]:
            paragraph(f"{heading}: {', '.join(f'{group.name} ({len(group.cases):,})' for group in groups)}")


def _print_typo(typo: TypoExperiment) -> None:
    say()
    table(["", *TYPO_COLUMNS], typo_rows(typo), title=f"Typo experiment: Recall@{typo.k}")
    if typo.injected:
        before = figure(typo.recall_before_injection)
        say(f"Misspelled first: {typo.injected:,} (seed {typo.seed}). Recall without the typos: {before}.")
    shown = [
        [row.effect, row.id, ", ".join(f"{typed} → {meant}" for typed, meant in row.corrections.items())]
        for row in typo.losses_first[:_MOST_CORRECTIONS]
    ]
    if shown:
        say()
        table(["Effect", "Query", "Corrections"], shown)
    if len(typo.corrections) > len(shown):
        say(f"The report lists all {len(typo.corrections):,} corrected queries.")

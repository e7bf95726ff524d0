"""A report as text that fits 80 columns."""

import os
import shlex
from pathlib import Path
from textwrap import fill
from typing import Any

from sotu_tui.cli.output import say, table, warn
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.grouping import GroupBy, group_failures
from sotu_tui.evaluation.metric_names import METRICS, figure, percent
from sotu_tui.evaluation.report import Report

_SWEEP_COLUMNS = (
    *("recall", "retrieval_success_rate", "multi_tool_recall", "mrr", "precision", "ndcg"),
    *("avg_schema_tokens", "context_share"),
)
_SLICES = ("category", "capability", "difficulty", "hard_case")
_MOST_ROWS = 5
_MOST_CORRECTIONS = 10


def print_report(report: Report) -> None:
    _print_heading(report)
    _print_sweep(report)
    _print_figures(report)
    _print_slices(report)
    _print_failures(report)
    if typo := report["experiments"].get("typo"):
        _print_typo(typo)
    if adaptive := report["experiments"].get("adaptive-k"):
        _print_adaptive(adaptive)
    say()
    advice = report["recommended"]
    paragraph(
        f"Decision {advice['decision']}. {advice['note']}" if advice["decision"] else advice["note"], "bold"
    )
    if report.path:
        path = shlex.quote(short_path(report.path))
        say(f"Saved. Step through the failures with: sotu {path}" if report.failures else f"Saved {path}.")
    elif report.passed:
        say("Nothing was saved. Add --out FILE to keep the report and open its failures.")


def print_gates(report: Report, *, to_stderr: bool) -> None:
    for check in report["gates"]["checks"]:
        line = f"{'PASS' if check['passed'] else 'FAIL'}  {check['gate']}: {check['detail']}"
        if to_stderr:
            warn(line)
        else:
            say(line, style="green" if check["passed"] else "bold red")


def paragraph(text: str, style: str = "") -> None:
    say(fill(text, 79, break_long_words=False, break_on_hyphens=False), style=style)


def short_path(path: Path) -> str:
    return min(str(path), os.path.relpath(path), key=len)


def _print_heading(report: Report) -> None:
    data, noun = report["dataset"], "tools" if report.subject == "tools" else "memories"
    parts = [f"{data['queries']:,} queries"]
    if data["no_match_queries"]:
        parts[0] += f" ({data['no_match_queries']:,} no-match)"
    if data["tools"] is not None:
        parts.append(f"{data['tools_covered']:,} of {data['tools']:,} {noun} covered")
    paragraph(" · ".join([*parts, report.retriever]), "bold")
    say()


def _print_sweep(report: Report) -> None:
    rows = report.by_k.values()
    names = [
        name for name in _SWEEP_COLUMNS if name == "recall" or any(row[name] is not None for row in rows)
    ]
    if "multi_tool_recall" not in names and "retrieval_success_rate" in names:
        # Success is then the same as recall, and coverage may not be.
        differs = any(row["coverage"] != row["recall"] for row in rows)
        names[1:2] = ["coverage"] if differs else []
    cells = [
        [
            row["k"],
            *(
                percent(row[name]) if name == "context_share" else METRICS[name].format(row[name])
                for name in names
            ),
        ]
        for row in rows
    ]
    table(["K", *(METRICS[name].label for name in names)], cells)
    say()


def _print_figures(report: Report) -> None:
    k, row, leakage = report.focus_k, report.by_k[str(report.focus_k)], report["leakage"]
    if interval := report["intervals"][str(k)]["recall"]:
        low, high = interval
        tuning, held_out = figure(report["split"]["tuning"]["recall"]), figure(leakage["held_out_recall"])
        recall = f"Recall@{k} {figure(row['recall'])} (95%: {low:.3f} to {high:.3f})"
        say(f"{recall}; tuning {tuning}, held out {held_out}.")
    if leaked := leakage["leaked_queries"]:
        clean = figure(leakage["recall_without_leaked"])
        say(
            f"Gold queries that leaked into the catalog: {leaked:,}. Recall@{k} without them: {clean}.",
            style="yellow",
        )
        if leakage["held_out_recall"] is not None:
            say("If they were failures, that runs high too: go by the held-out figure.", style="yellow")
    if report.subject == "tools" and row["avg_total_schema_tokens"] is not None:
        iterations = report["iteration"][f"avg_iterations_at_k{k}"]
        cost = f"{row['avg_total_schema_tokens']:,.0f} tokens"
        say(f"At K={k} a request costs {cost}, over {iterations:.1f} agent iterations.")
    if row["no_match_success"] is not None:
        caught, wrongly = percent(row["no_match_success"]), percent(row["low_confidence_share"])
        say(f"Flagged low-confidence: {caught} of no-match queries, {wrongly} of real ones.")
    if (calibration := report["calibration"])["ece"] is not None:
        brier, ece = figure(calibration["brier"]), figure(calibration["ece"])
        say(f"Confidence, cross-validated: Brier {brier}, ECE {ece}.")


def _print_slices(report: Report) -> None:
    rows = []
    for name in _SLICES:
        recalls, sizes = (
            report.by_k[str(report.focus_k)][f"per_{name}_recall"],
            report["dataset"]["slices"][name],
        )
        weakest = sorted(recalls, key=lambda label: (recalls[label], -sizes[label]))[:_MOST_ROWS]
        for place, label in enumerate(weakest):
            count = f" ({len(weakest)} of {len(recalls)})" if len(recalls) > len(weakest) else ""
            heading = "" if place else name.replace("_", " ") + count
            rows.append([heading, label, f"{sizes[label]:,}", figure(recalls[label])])
    if rows:
        say()
        table(["Weakest slices", "", "Queries", f"Recall@{report.focus_k}"], rows)


def _print_failures(report: Report) -> None:
    say()
    if not report.failures:
        say(f"No failures at K={report.focus_k}.")
        return
    rows = [
        [Cause(name).label, f"{count:,}", Cause(name).advice_for(report.subject)]
        for name, count in report["causes"].items()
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


def _print_typo(typo: dict[str, Any]) -> None:
    say()
    rows = [
        [
            name,
            f"{part['queries']:,}",
            figure(part["baseline_recall"]),
            figure(part["corrected_recall"]),
            part["gained"],
            part["lost"],
        ]
        for name, part in (("all", typo["overall"]), ("typo cases", typo["typo_cases"]))
    ]
    title = f"Typo experiment: Recall@{typo['k']}"
    table(["", "Queries", "Baseline", "Corrected", "Gained", "Lost"], rows, title=title)
    if typo["injected"]:
        before = figure(typo["recall_before_injection"])
        say(f"Misspelled first: {typo['injected']:,} (seed {typo['seed']}). Recall before that: {before}.")
    order = {"lost": 0, "gained": 1, "same": 2}
    corrections = sorted(typo["corrections"], key=lambda row: order[row["effect"]])
    shown = [
        [
            row["effect"],
            row["id"],
            ", ".join(f"{typed} → {meant}" for typed, meant in row["corrections"].items()),
        ]
        for row in corrections[:_MOST_CORRECTIONS]
    ]
    if shown:
        say()
        table(["Effect", "Query", "Corrections"], shown)
    if len(corrections) > len(shown):
        say(f"The report lists all {len(corrections):,} corrected queries.")


def _print_adaptive(adaptive: dict[str, Any]) -> None:
    say()
    tokens, fixed = METRICS["avg_schema_tokens"].format, adaptive["fixed"]
    rows = [
        [
            f"keep {rule['score_share']:.0%} of the top score",
            "–" if rule["avg_k"] is None else f"{rule['avg_k']:.1f}",
            figure(rule["retrieval_success"]),
            figure(rule["fixed_success_at_same_k"]),
            tokens(rule["avg_schema_tokens"]),
        ]
        for rule in adaptive["rules"]
    ]
    rows.append(
        ["fixed K", fixed["k"], figure(fixed["retrieval_success"]), "–", tokens(fixed["avg_schema_tokens"])]
    )
    table(["Rule", "Mean K", "Success", "Fixed at that K", "Tokens"], rows, title="Adaptive K experiment")

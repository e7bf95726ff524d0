"""`sotu compare`: what changed between reports."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli.options import JsonOption, SubjectOption, WorkspaceOption, open_from_options
from sotu_tui.cli.output import print_json, say, table
from sotu_tui.errors import InputError
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.evaluation.catalog_changes import Link
    from sotu_tui.evaluation.compare import CasePair, Comparison
    from sotu_tui.evaluation.report import Report

app = typer.Typer()

_MOST_LISTED = 10


@app.command("compare")
def compare(
    report_a: Annotated[
        Path | None, typer.Argument(help="The earlier report. Default: the one that the latest replaced.")
    ] = None,
    report_b: Annotated[Path | None, typer.Argument(help="The later report. Default: the latest.")] = None,
    others: Annotated[
        list[Path] | None, typer.Argument(help="Further reports. Each is compared with the first.")
    ] = None,
    k: Annotated[
        int | None,
        typer.Option(
            "--k", min=1, metavar="K", help="Compare at this K. Default: the K at which failures are listed."
        ),
    ] = None,
    subject: SubjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare two reports, and list the queries fixed and broken.

    A paired test says whether each metric's change could be chance.
    """
    from sotu_tui.cli.report_text import short_path
    from sotu_tui.evaluation.compare import compare_reports, shared_k
    from sotu_tui.evaluation.report import load_report
    from sotu_tui.workspace.reports import earlier_reports

    a = load_report(report_a) if report_a else None
    subject = a.subject if a else subject or Subject.TOOLS
    # Two named reports need only the seed, and naming any file keeps the demo out of it.
    opened = open_from_options(workspace, gold=report_b and report_a, subject=subject)
    report_b = report_b or opened.report_path(subject)
    report_a = report_a or next(iter(earlier_reports(opened, subject)), None)
    if report_a is None or report_b is None:
        raise InputError("There are not two reports to compare", mend="Run: sotu compare REPORT_A REPORT_B")
    seed = opened.settings.evaluation.seed
    paths = [report_b, *(others or ())]
    first, later = a or load_report(report_a), [load_report(path) for path in paths]
    k = shared_k([first, *later], k)
    comparisons = [compare_reports(first, report, k=k, seed=seed) for report in later]
    if as_json:
        each = [{"b": str(path), **found.to_dict()} for path, found in zip(paths, comparisons, strict=True)]
        print_json({"a": str(report_a), **each[0], "comparisons": each})
        return
    for place, path in enumerate((report_a, *paths)):
        say(f"{_letter(place)}  {short_path(path)}")
    say()
    if others:
        _print_several(first, later, comparisons)
    else:
        _print_comparison(comparisons[0])


def _letter(place: int) -> str:
    return chr(ord("A") + place) if place < 26 else str(place + 1)


def _print_several(first: "Report", later: "list[Report]", comparisons: "list[Comparison]") -> None:
    from sotu_tui.evaluation.compare import DECIDING_METRIC, format_p
    from sotu_tui.evaluation.metric_names import METRICS

    k, names = comparisons[0].k, ("recall", DECIDING_METRIC, "mrr", "ndcg", "avg_schema_tokens")
    rows = [
        [_letter(place), *(METRICS[name].format(report.metric(name, k)) for name in names)]
        for place, report in enumerate((first, *later))
    ]
    rows[0] += ["–", "–", "", ""]
    for row, found in zip(rows[1:], comparisons, strict=True):
        verdict = {"a": "worse", "b": "better", None: "unclear"}[found.winner]
        p_value = format_p(found.metrics[DECIDING_METRIC].p_value)
        row += [f"{len(found.fixed):,}", f"{len(found.broken):,}", p_value, verdict]
    table([f"K={k}", *(METRICS[name].label for name in names), "Fixed", "Broken", "Test", "Than A"], rows)
    for place, found in enumerate(comparisons, 1):
        _print_cases(f"Broken in {_letter(place)}", found.broken, found.broken_by)
        for note in found.notes:
            _print_note(re.sub(r"(?<= )B\b(?![./]\S)", _letter(place), note))


def _print_note(note: str) -> None:
    """A command stays on one line, so that it can be copied."""
    from sotu_tui.cli.report_text import paragraph

    text, *command = re.split(r"(?<=:) (?=sotu )", note, maxsplit=1)
    paragraph(text, "yellow")
    for line in command:
        say(line)


def _print_comparison(comparison: "Comparison") -> None:
    from sotu_tui.cli.report_text import paragraph
    from sotu_tui.evaluation.metric_names import METRICS

    rows = []
    for name, change in comparison.metrics.items():
        if change.a is not None or change.b is not None:
            p_value = None if change.p_value is None else f"{max(change.p_value, 0.001):.3f}"
            rows.append([*change.cells(METRICS[name]), p_value, (change.winner or "").upper()])
    table([f"At K={comparison.k}", "A", "B", "Change", "95% interval", "p ≤", "Better"], rows)
    _print_cases("Fixed", comparison.fixed)
    _print_cases("Broken", comparison.broken, comparison.broken_by)
    say()
    for note in comparison.notes:
        _print_note(note)
    paragraph(comparison.verdict, "bold")


def _print_cases(heading: str, pairs: "list[CasePair]", links: "dict[str, list[Link]] | None" = None) -> None:
    say()
    if not pairs:
        say(f"{heading}: none")
        return
    rows = [[after.id, " ".join(after.query.split())[:200]] for _, after in pairs[:_MOST_LISTED]]
    more = f" (the first {_MOST_LISTED}; --json has all)" if pairs[_MOST_LISTED:] else ""
    columns = ["Id", "Query"]
    if links:
        columns.append("Catalog change")
        for row in rows:
            row.append("; ".join(link.text for link in links.get(row[0], ())))
    table(columns, rows, title=f"{heading}: {len(pairs):,}{more}")

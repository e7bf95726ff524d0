"""`sotu levers`: which change would help most."""

from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli.fix import KOption
from sotu_tui.cli.options import BudgetOption, JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress, say, table
from sotu_tui.files.wording import listed

if TYPE_CHECKING:
    from sotu_tui.evaluation.report import Report
    from sotu_tui.operations.fixing.levers import Levers
    from sotu_tui.workspace.workspace import Sources, Workspace

app = typer.Typer()


@app.command("levers")
@source_flags(
    *("report", "subject", "catalog", "gold", "queries", "examples", "memory", "retriever", "run", "trust"),
    ranker=Annotated[
        str | None, typer.Option("--ranker", metavar="NAME", help="The built-in ranker in use.")
    ],
)
def levers_command(
    sources: "Sources",
    k: KOption = None,
    budget: BudgetOption = None,
    download: Annotated[
        bool, typer.Option("--download", help="Download the model of a ranker that needs one, to measure it.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Measure which broad change would help most.

    It tries another ranker, a larger K and the fixes of `sotu tune`, and lists the largest gain first.
    """
    from sotu_tui.operations.evaluating import run_evaluation
    from sotu_tui.operations.evaluation_options import EvaluationOptions
    from sotu_tui.operations.fixing.levers import find_levers
    from sotu_tui.operations.triage.casebook import open_report

    opened = open_sources(sources)
    named = open_report(opened, opened.subject) if sources.report else None
    focus = k or (named.focus_k if named else opened.settings.evaluation.focus)
    options = EvaluationOptions(
        k=sorted({focus, *opened.settings.evaluation.sweep}),
        focus_k=focus,
        budget=budget or (named.budget if named else None),
        save=False,
    )
    with progress("Evaluating") as advance:
        report = run_evaluation(opened, opened.subject, options, progress=advance)
    with progress("Measuring") as advance:
        levers = find_levers(opened, report, "download" if download else "full", advance)
    if as_json:
        print_json(levers.to_dict())
    elif levers.ranked:
        _print_levers(levers, opened, report)
    else:
        say("Nothing can be measured without a catalog, and gold queries that no fix came from.")


def print_quick_levers(workspace: "Workspace", report: "Report") -> None:
    from sotu_tui.operations.fixing.levers import find_levers

    if report.failure_count and (levers := find_levers(workspace, report, "quick")).ranked:
        say()
        _print_levers(levers, workspace, report)


def _print_levers(levers: "Levers", workspace: "Workspace", report: "Report") -> None:
    from sotu_tui.cli.report_text import paragraph
    from sotu_tui.operations.fixing.levers import follow_up, how_to_pull

    rows = [
        (
            lever.change,
            tally.fixed,
            tally.broken,
            tally.success_text,
            "; ".join(filter(None, [lever.verdict, lever.note])),
        )
        for lever in levers.ranked
        if (tally := lever.tally)
    ]
    if rows:
        table(
            ["Change", "Fixed", "Broken", levers.metric, ""],
            rows,
            title=f"What would help, on {levers.judged_on}",
        )
    unmeasured = [lever for lever in levers.ranked if lever.tally is None]
    command = follow_up("levers", workspace, report)
    if waiting := [lever.change for lever in unmeasured if not lever.note]:
        paragraph(f"Not measured yet: {listed(waiting, 6)}.")
        say(f"To measure: {command}")
    for lever in unmeasured:
        if lever.note:
            paragraph(f"Not measured: {lever.change}, which matches by meaning. {lever.note}")
            if lever.needs_download:
                say(f"To download and measure it: {command} --download")
    if not waiting and rows and (best := levers.ranked[0]).tally and best.tally.net > 0:
        say(f"The largest measured gain: {how_to_pull(best, workspace, report)}", style="bold")

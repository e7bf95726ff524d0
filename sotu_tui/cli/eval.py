"""`sotu eval`: score a ranker on gold queries."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli.options import BudgetOption, JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress
from sotu_tui.errors import InputError
from sotu_tui.operations.evaluation_options import EvaluationOptions

if TYPE_CHECKING:
    from sotu_tui.workspace.workspace import Sources, Workspace

app = typer.Typer()

SweepOption = Annotated[
    str | None, typer.Option("--k", metavar="5,10,15", help="The numbers of results to score.")
]
FocusOption = Annotated[
    int | None,
    typer.Option(
        "--focus-k", metavar="K", min=1, help="List failures at this K. Default: the nearest to 15."
    ),
]
GateOption = Annotated[
    list[str] | None,
    typer.Option(
        "--gate", metavar="CHECK", help="Exit 1 unless a check such as 'recall@15>=0.95' passes. Repeatable."
    ),
]
BaselineOption = Annotated[
    Path | None, typer.Option("--baseline", metavar="REPORT", help="Exit 1 on a regression from this report.")
]
JUnitOption = Annotated[
    Path | None, typer.Option("--junit", metavar="FILE", help="Write the gates and queries as JUnit XML.")
]
MarkdownOption = Annotated[
    Path | None, typer.Option("--markdown", metavar="FILE", help="Write a summary for a pull request.")
]
SaveBaselineOption = Annotated[
    Path | None,
    typer.Option(
        "--save-baseline", metavar="FILE", help="Write a compact baseline, one line for each query."
    ),
]
ExperimentOption = Annotated[
    list[str] | None,
    typer.Option("--experiment", metavar="NAME", help="Add an experiment: typo or adaptive-k. Repeatable."),
]
PerKOption = Annotated[bool, typer.Option("--per-k", help="Ask your retriever again at each K.")]
FreshOption = Annotated[bool, typer.Option("--fresh", help="Do not resume an interrupted run.")]


@app.command("eval")
@source_flags("gold", "catalog", "examples", "ranker", "retriever", "run", "out", "trust")
def evaluate(
    sources: "Sources",
    k: SweepOption = None,
    focus_k: FocusOption = None,
    budget: BudgetOption = None,
    gate: GateOption = None,
    baseline: BaselineOption = None,
    junit: JUnitOption = None,
    markdown: MarkdownOption = None,
    save_baseline: SaveBaselineOption = None,
    no_overlay: Annotated[
        bool,
        typer.Option("--no-overlay", help="Leave out the accepted fixes, to check the tools that you ship."),
    ] = False,
    experiment: ExperimentOption = None,
    inject_typos: Annotated[
        float,
        typer.Option(
            metavar="SHARE", help="Misspell this share of queries, 0 to 1, for the typo experiment."
        ),
    ] = 0,
    per_k: PerKOption = False,
    fresh: FreshOption = False,
    export_qrels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the gold as TREC qrels.")
    ] = None,
    export_run: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the rankings as a TREC run.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure retrieval on your gold queries, and diagnose failures.

    A gold query is labelled with its right tool, and K is the number of tools offered. Example: `sotu eval
    --catalog tools.json --gold gold.csv --k 5 --out report.json`
    """
    if not 0 <= inject_typos <= 1:
        raise InputError("This should be a share from 0 to 1", field="--inject-typos", mend="Try 0.3")
    options = EvaluationOptions(
        k=parse_sweep(k),
        focus_k=focus_k,
        budget=budget,
        experiments=experiment or (),
        inject_typos=inject_typos,
        gates=gate or (),
        baseline=baseline,
        junit=junit,
        markdown=markdown,
        save_baseline=save_baseline,
        per_k=per_k,
        fresh=fresh,
        export_qrels=export_qrels,
        export_run=export_run,
    )
    run_and_print(replace(open_sources(sources), uses_overlay=not no_overlay), options, as_json=as_json)


def run_and_print(workspace: "Workspace", options: EvaluationOptions, *, as_json: bool) -> None:
    """Evaluate, print the report, and exit with status 1 if a gate failed."""
    from sotu_tui.cli.levers import print_quick_levers
    from sotu_tui.cli.report_text import print_gates, print_report
    from sotu_tui.operations.evaluating import run_evaluation
    from sotu_tui.search.collector import collector_paused
    from sotu_tui.workspace.assembly import capabilities

    # Our rankers make many objects and no cycles; a long run of HTTP calls does need the collector.
    with collector_paused() if capabilities(workspace, workspace.subject).answer_cheaply else nullcontext():
        with progress("Evaluating") as advance:
            report = run_evaluation(workspace, workspace.subject, options, progress=advance)
        if as_json:
            print_json(report.to_dict())
        else:
            print_report(report)
            if workspace.uses_overlay:  # further fixes are measured on top of the accepted ones
                print_quick_levers(workspace, report)
        print_gates(report, to_stderr=as_json)
    if not report.passed:
        raise typer.Exit(1)


def parse_sweep(text: str | None) -> list[int] | None:
    if text is None:
        return None
    words = text.replace(",", " ").split()
    if not words or not all(word.isdecimal() and len(word) < 7 and int(word) > 0 for word in words):
        problem = f"'{text}' is not a list of whole numbers from 1 to 999999"
        raise InputError(problem, field="--k", mend="Write it as 5,10,15")
    return [int(word) for word in words]

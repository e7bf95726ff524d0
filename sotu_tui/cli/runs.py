"""`sotu runs`: the traces of AI task runs."""

from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli.options import JsonOption, WorkspaceOption, open_from_options
from sotu_tui.cli.output import print_json, say, table

if TYPE_CHECKING:
    from sotu_tui.feedback.details import LabelDetails

app = typer.Typer(
    name="runs", help="List, show and delete the records of AI task runs.", no_args_is_help=True
)

ROWS_IN_A_TABLE = 50
TaskOption = Annotated[str | None, typer.Option("--task", metavar="TASK", help="Only this task.")]
ProviderOption = Annotated[str | None, typer.Option("--provider", metavar="NAME", help="Only this provider.")]
LimitOption = Annotated[
    int | None,
    typer.Option(
        "--limit",
        min=1,
        max=10**9,
        metavar="N",
        help=f"At most N. Default: {ROWS_IN_A_TABLE}; all with --json.",
    ),
]


@app.command("list")
def list_runs(
    task: TaskOption = None,
    provider: ProviderOption = None,
    limit: LimitOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List runs, newest first."""
    from sotu_tui.operations.review.store import open_run_store

    store = open_run_store(open_from_options(workspace))
    runs = store.newest(task=task, provider=provider, limit=limit or (None if as_json else ROWS_IN_A_TABLE))
    total = store.count(task=task, provider=provider)
    if as_json:
        return print_json({"total": total, "runs": [run.overview() for run in runs]})
    if not runs:
        return say("No run matches." if store.count() else "No runs yet. Make one with: sotu tasks run")
    rows = [
        (
            *(run.run_id, run.created_at, run.task_id),
            f"{run.provider_used} (fallback)" if run.fallback_used else run.provider_used,
            *(run.claim_count, run.unsupported_claims),
            None if run.latency_ms is None else f"{run.latency_ms:,.0f} ms",
        )
        for run in runs
    ]
    table(("Run", "Created", "Task", "Provider", "Claims", "Removed", "Latency"), rows)
    return say_if_cut(len(runs), total)


@app.command()
def show(
    run: Annotated[str, typer.Argument(help="A run's id, or the start of it.")],
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show everything that is stored about a run, with its labels."""
    from sotu_tui.operations.review.session import Review

    review = Review(open_from_options(workspace))
    record = review.store.find(run)
    case = review.details(record.run_id, None)
    if as_json:
        print_json(record.to_dict() | {"labels": [label.to_dict() for label in case.other_labels]})
    else:
        say_case(case)


@app.command()
def purge(
    older_than: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=36_500,
            metavar="DAYS",
            help="Remove runs older than this. Default: ai_trace_retention_days.",
        ),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every run, however new.")] = False,
    with_labels: Annotated[bool, typer.Option("--with-labels", help="Remove their labels too.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove old runs from the disk. Their labels stay, unless you say otherwise."""
    from dataclasses import asdict

    from sotu_tui.errors import InputError
    from sotu_tui.operations.review.store import open_run_store

    if everything and older_than is not None:
        raise InputError("--all and --older-than cannot be combined", mend="Give one of them")
    store = open_run_store(open_from_options(workspace), expire=False)
    done = store.purge(older_than_days=0 if everything else older_than, with_labels=with_labels)
    if as_json:
        print_json(asdict(done))
    else:
        say(done.describe())


def say_if_cut(shown: int, total: int) -> None:
    if shown < total:
        say(f"Showing {shown:,} of {total:,}; --limit shows more.", style="dim")


def say_case(case: "LabelDetails") -> None:
    from sotu_tui.feedback.details import describe_case

    for line in describe_case(case, "Settle it with: sotu feedback settle LABEL --rating RATING"):
        if line.caption:
            say(line.caption, style="bold")
            say("\n".join(f"  {part}" for part in line.text.split("\n")))
            continue
        say("  " * line.indent + line.text, style="bold" if line.tone == "heading" else "")

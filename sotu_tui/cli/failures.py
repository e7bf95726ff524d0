"""`sotu failures`: list, read, mark and export the failures of a report."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress, say
from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted

if TYPE_CHECKING:
    from sotu_tui.evaluation.cases import ReportCase
    from sotu_tui.operations.triage.casebook import Casebook
    from sotu_tui.workspace.workspace import Sources, Workspace

app = typer.Typer()


@app.command("failures")
@source_flags("subject", "catalog", "gold", "queries", "memory", "retriever", "trust")
def failures(
    sources: "Sources",
    report: Annotated[Path | None, typer.Argument(help="A report. Default: the workspace's latest.")] = None,
    cause: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this cause, such as alias_gap.")
    ] = None,
    slice_: Annotated[
        str | None,
        typer.Option(
            "--slice",
            metavar="NAME=VALUE",
            help="Only the queries with this value, such as category=sales, part=tuning or tool=NAME.",
        ),
    ] = None,
    status: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only open, fixed, wont-fix or bad-label.")
    ] = None,
    text: Annotated[str, typer.Option(metavar="WORDS", help="Only the cases that contain these words.")] = "",
    group: Annotated[
        Literal["cause", "tool", "pair", "none"],
        typer.Option(help="Group by cause, expected tool or confused pair."),
    ] = "cause",
    limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many cases to print in each group; 0 for all.")
    ] = 20,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the filtered failures to a .md, .json or .csv file."),
    ] = None,
    case: Annotated[
        str | None, typer.Option(metavar="ID", help="Rank this query again, and show why it fails.")
    ] = None,
    mark: Annotated[
        str | None, typer.Option(metavar="STATUS", help="Mark the case open, fixed, wont-fix or bad-label.")
    ] = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Set the case's note.")] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="The right answer, written to the gold file. Repeatable; '' for no-match."
        ),
    ] = None,
    add: Annotated[
        str | None, typer.Option(metavar="QUERY", help="Save a new gold case, with --label.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the queries that failed, or read and mark one.

    They are grouped by cause, with the largest group first. Example: `sotu failures --case ID`
    """
    from sotu_tui.cli.failures_text import print_groups
    from sotu_tui.operations.triage.casebook import CaseFilter
    from sotu_tui.operations.triage.export import export_failures

    _check_flags(case=case, add=add, label=label, marks=mark is not None or note is not None, export=export)
    wanted = CaseFilter.parse(cause, slice_, status, text)
    opened = open_sources(replace(sources, report=report))
    if add is not None:
        _add_case(opened, add, label or [], as_json=as_json)
        return
    book = _open_book(opened)
    if case is not None:
        found = book.find(case)
        if mark is not None or note is not None or label:
            _change_case(book, found, mark, note, label, as_json=as_json)
        else:
            _show_case(book, found, as_json=as_json)
        return
    if export:
        opened.notify(
            f"Wrote {counted(export_failures(book, wanted, group, export), 'failure')} to {export}."
        )
    if as_json:
        print_json(book.to_dict(wanted, group))
    elif not export:
        print_groups(book, wanted, group, limit)


def _check_flags(
    *, case: str | None, add: str | None, label: list[str] | None, marks: bool, export: Path | None
) -> None:
    if sum(flag is not None for flag in (case, add, export)) > 1:
        raise InputError("--case, --add and --export cannot be combined", mend="Give one of them")
    if add is not None and not label:
        raise InputError("A new gold case needs its right answer", mend="Add --label NAME, or --label ''")
    if case is None and (marks or (label and add is None)):
        raise InputError("--mark, --note and --label change one case", mend="Name it with --case ID")


def _open_book(workspace: "Workspace") -> "Casebook":
    """Files that are named without a report are evaluated now, and nothing is saved."""
    from sotu_tui.operations.triage.casebook import open_casebook, open_report

    sources, subject = workspace.sources, workspace.subject
    if sources.names_data and not sources.report:
        from sotu_tui.operations.evaluating import run_evaluation
        from sotu_tui.operations.evaluation_options import EvaluationOptions

        with progress("Evaluating") as advance:
            made = run_evaluation(workspace, subject, EvaluationOptions(save=False), progress=advance)
        return open_casebook(workspace, made)
    if (report := open_report(workspace, subject)) is None:
        mend = f"Run '{subject.eval_command}'"
        raise InputError("There is no report yet", path=workspace.report_path(subject), mend=mend)
    return open_casebook(workspace, report)


def _show_case(book: "Casebook", case: "ReportCase", *, as_json: bool) -> None:
    from sotu_tui.cli.failures_text import print_case
    from sotu_tui.operations.triage.replay import replay, with_opinions
    from sotu_tui.workspace.assembly import can_rank, open_retriever

    query, replayed = book.query_now(case), None
    if can_rank(book.workspace, book.subject):
        with open_retriever(book.workspace, book.subject) as retriever:
            replayed = with_opinions(book, replay(book, case, retriever))
    if as_json:
        now = {"labels": list(query.primary), "replay": replayed and replayed.to_dict()}
        print_json(case.to_dict() | book.row(case) | now | {"notes": book.notes})
    else:
        print_case(book, case, replayed)


def _change_case(
    book: "Casebook",
    case: "ReportCase",
    status: str | None,
    note: str | None,
    labels: list[str] | None,
    *,
    as_json: bool,
) -> None:
    from sotu_tui.operations.labels.known import check_labels
    from sotu_tui.operations.triage.casebook import parse_member
    from sotu_tui.operations.triage.marks import Status

    new_status = None if status is None else parse_member(status, Status, "status")
    expected, messages = book.query_now(case).primary, []
    if labels:
        labels = check_labels(book.workspace, book.subject, labels)
        saved = book.relabel(case, labels)
        expected = saved.query.primary
        messages.append(saved.message)
    if status is not None or note is not None:
        mark = book.mark(case, status=new_status, note=note)
        messages.append(f"{case.id} is marked {mark.status.label}{f': {mark.note}' if mark.note else '.'}")
    if as_json:
        print_json(book.row(case) | {"labels": list(expected)})
    else:
        say("\n".join(messages))


def _add_case(workspace: "Workspace", query: str, labels: list[str], *, as_json: bool) -> None:
    from sotu_tui.operations.labels.known import check_labels
    from sotu_tui.operations.labels.saving import add_case

    labels = check_labels(workspace, workspace.subject, labels)
    saved = add_case(workspace, workspace.subject, query, labels)
    if as_json:
        row = {"id": saved.query.id, "query": saved.query.query, "labels": list(saved.query.primary)}
        print_json(row | {"change": saved.change, "path": str(saved.path)})
    else:
        say(saved.message)

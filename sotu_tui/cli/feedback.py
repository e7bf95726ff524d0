"""`sotu feedback`: what people said of turns, runs, evidence and recommendations."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sotu_tui.cli.options import JsonOption, MemoryOption, WorkspaceOption, open_from_options
from sotu_tui.cli.output import print_export, print_json, progress, say, table
from sotu_tui.cli.runs import ROWS_IN_A_TABLE, LimitOption, ProviderOption, TaskOption, say_case, say_if_cut
from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.operations.review.session import Review

app = typer.Typer(
    name="feedback",
    help="Import, review and summarise ratings of your agent's answers.",
    no_args_is_help=True,
)

LabelArgument = Annotated[str, typer.Argument(help="A label's feedback_id, or the start of it.")]
RatingOption = Annotated[
    Literal["useful", "partial", "not_useful"] | None, typer.Option("--rating", help="Only this rating.")
]
QueueStatus = Literal[
    "all", "second_look", "unlabelled", "pending", "labelled", "confirmed", "corrected", "settled", "deleted"
]
ReviewerOption = Annotated[
    str, typer.Option(metavar="NAME", help="The reviewer's name. Default: your login name.")
]
CommentOption = Annotated[
    str, typer.Option(metavar="TEXT", help="A comment. It is redacted before it is stored.")
]


@app.command("list")
def list_labels(
    task: TaskOption = None,
    provider: ProviderOption = None,
    rating: RatingOption = None,
    status: Annotated[
        QueueStatus | None, typer.Option(help="'all' adds unlabelled runs and feedback on recommendations.")
    ] = None,
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="Only this reviewer's.")] = None,
    limit: LimitOption = None,
    memory: MemoryOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the labels, with disagreements and doubtful ones first."""
    from sotu_tui.feedback.labels import safe_reviewer
    from sotu_tui.feedback.queue import QueueFilter

    wanted = QueueFilter(
        task, provider, rating, None if status == "all" else status, reviewer and safe_reviewer(reviewer)
    )
    queue = _open(workspace, memory).queue(
        wanted, with_unlabelled=status == "all", with_recommendations=status == "all" or bool(task)
    )
    entries = queue.entries(limit or (None if as_json else ROWS_IN_A_TABLE))
    if as_json:
        return print_json({"total": len(queue), "feedback": [entry.to_dict() for entry in entries]})
    if not entries:
        return say("No label matches. See the runs that wait for one with: sotu feedback list --status all")
    rows = []
    for entry in entries:
        row = entry.to_dict()
        about = entry.run_id or row["memory_id"]
        verdict = (row.get("rating"), row.get("decision"), entry.status_in_words, row.get("reviewer") or None)
        rows.append(
            (row["feedback_id"], about, entry.task_id, entry.provider or None, *verdict, row.get("source"))
        )
    table(("Label", "About", "Task", "Provider", "Rating", "Decision", "Status", "Reviewer", "Source"), rows)
    return say_if_cut(len(entries), len(queue))


@app.command()
def show(
    label: LabelArgument,
    memory: MemoryOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a label, what it is about, and its history."""
    review = _open(workspace, memory)
    found = review.find(label)
    case = review.details(found.run_id, found)
    if as_json:
        print_json(case.to_dict())
    else:
        say_case(case)


@app.command()
def add(
    run: Annotated[str, typer.Argument(help="A run's id or the start of it, or a trace id.")],
    rating: Annotated[Literal["useful", "partial", "not_useful"], typer.Option(help="How useful it was.")],
    decision: Annotated[
        Literal["accepted", "edited", "rejected", "ignored"] | None,
        typer.Option(help="What the user did with it."),
    ] = None,
    unsupported_claim: Annotated[
        bool,
        typer.Option("--unsupported-claim", help="It claims something that its sources do not support."),
    ] = False,
    comment: CommentOption = "",
    reviewer: ReviewerOption = "",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Label a run or a turn. To label memory evidence, use 'sotu memory feedback'."""
    from sotu_tui.feedback.labels import SECOND_LOOKS

    review = _open(workspace, None, reviewer)
    verdict = {"rating": rating, "decision": decision, "unsupported_claim": unsupported_claim}
    label = review.book.find(review.add(run, comment=comment, **verdict).feedback_id)
    if as_json:
        return print_json(label.to_dict())
    warning = f" It is worth a second look: {SECOND_LOOKS[label.second_look]}." if label.second_look else ""
    return say(f"Added {label.feedback_id}.{warning}")


@app.command()
def settle(
    label: Annotated[str, typer.Argument(help="Any label of the item, or the id of its run.")],
    rating: Annotated[Literal["useful", "partial", "not_useful"], typer.Option(help="How useful it was.")],
    comment: CommentOption = "",
    reviewer: ReviewerOption = "",
    memory: MemoryOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Settle a disagreement with a final rating. The reviewers' votes are kept."""
    from sotu_tui.feedback.history import spelled

    review = _open(workspace, memory, reviewer)
    found = review.find(label)
    review.book.settle(found.feedback_id, rating=rating, **({"comment": comment} if comment else {}))
    case = review.details(found.run_id, review.book.find(found.feedback_id))
    if as_json:
        return print_json(case.to_dict())
    kept = counted(sum(not vote.is_final for vote in case.votes), "vote")
    return say(f"Settled {found.run_id or found.memory_id} as {spelled(rating)}, and kept {kept}.")


@app.command()
def gold(
    label: LabelArgument,
    expect: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A right answer.")] = None,
    forbid: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A tool or memory that must not be retrieved.")
    ] = None,
    no_match: Annotated[bool, typer.Option("--no-match", help="Nothing should be retrieved.")] = False,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=VALUE", help="The case's memory filters. Default: the user who asked."),
    ] = None,
    subject: Annotated[
        Subject | None,
        typer.Option(help="Which gold file to save it in. Default: by what the turn retrieved."),
    ] = None,
    reviewer: ReviewerOption = "",
    memory: MemoryOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Save a label's query as a gold case."""
    if no_match == bool(expect or forbid):
        raise InputError(
            "A gold case needs a right or a forbidden answer",
            mend="Give --expect or --forbid, or else --no-match",
        )
    from sotu_tui.retrievers.scope import parse_scope

    review, filters = _open(workspace, memory, reviewer), parse_scope(where or ())
    saved = review.save_gold(review.find(label), subject, expect or (), forbid or (), filters)
    if as_json:
        return print_json({"change": saved.change, "path": str(saved.path), "query": saved.query.to_dict()})
    return say(saved.message)


@app.command()
def delete(
    label: LabelArgument,
    memory: MemoryOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete a label. The Feedback screen can restore it until the next 'sotu runs purge'."""
    review = _open(workspace, memory)
    feedback_id = review.book.delete(review.find(label).feedback_id).feedback_id
    if as_json:
        print_json({"deleted": feedback_id})
    else:
        say(f"Deleted {feedback_id}.")


@app.command()
def summary(
    task: TaskOption = None,
    provider: ProviderOption = None,
    memory: MemoryOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the rates of each rating, and how far reviewers agree."""
    from sotu_tui.feedback import agreement, outcomes
    from sotu_tui.feedback.summary import RATE_HEADINGS

    found = _open(workspace, memory).summary(task=task, provider=provider)
    if as_json:
        return print_json(found.to_dict())
    if not found.labels.groups():
        return say("There are no labels yet. Use 'sotu feedback add' or 'sotu feedback import'.")
    for heading, rows in found.labels.groups().items():
        table((heading, *RATE_HEADINGS.values()), [(name, *rates.cells()) for name, rates in rows.items()])
        say()
    say("\n".join([*found.labels.caveats(), ""]))
    say("\n".join([*found.agreement.describe(), ""]))
    if pairs := found.agreement.pairs:
        table(agreement.PAIR_HEADINGS, [pair.cells() for pair in pairs])
        say()
    if found.outcomes:
        table(outcomes.HEADINGS, [row.cells() for row in found.outcomes], title="Tracker outcomes")
    return say(outcomes.ASSOCIATION_ONLY if found.outcomes else outcomes.NOTHING_LINKED)


@app.command()
def export(
    file: Annotated[
        Path | None, typer.Argument(help="Where to write them. Default: standard output.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The same as FILE.")] = None,
    kind: Annotated[
        Literal["jsonl", "csv"] | None,
        typer.Option("--format", help="The format. Default: csv for a .csv file, else jsonl."),
    ] = None,
    memory: MemoryOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Export every label, as JSON Lines or CSV."""
    from sotu_tui.feedback.exchange import export_bytes, export_rows

    if file and out:
        raise InputError("FILE and --out cannot be combined", mend="Give one of them")
    review = _open(workspace, memory)
    if path := file or out:
        count = review.export(path, kind)
        if as_json:
            return print_json({"exported": count, "path": str(path)})
        return say(f"Wrote {counted(count, 'label')} to {path}.")
    if as_json:
        return print_json({"feedback": export_rows(review.labels())})
    data = export_bytes(review.labels(), kind or "jsonl")
    return print_export(data, is_json=kind != "csv")


@app.command("import")
def import_labels(
    file: Annotated[
        Path,
        typer.Argument(help="Langfuse, LangSmith, Phoenix, Argilla, a spreadsheet, JSON or sotuhire.db."),
    ],
    with_text: Annotated[
        bool,
        typer.Option("--with-text", help="Also store the inputs, retrieved items and outputs, redacted."),
    ] = False,
    fields: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="FIELD=COLUMN", help="Read a field from this column, as in rating=Stars."
        ),
    ] = None,
    ratings: Annotated[
        list[str] | None,
        typer.Option("--rating", metavar="VALUE=RATING", help="What a rating means, as in 4..5=useful."),
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Import labels. Repeating it adds no duplicates, and never overwrites your review."""
    from dataclasses import asdict

    from sotu_tui.feedback.exchange import read_file
    from sotu_tui.feedback.label_files import parse_field_map
    from sotu_tui.feedback.ratings import Rule

    field_map, rules = parse_field_map(fields or ()), list(map(Rule.parse, ratings or ()))
    review = _open(workspace, None)
    with progress("Importing") as report:
        imported = review.store_file(read_file(file, field_map, rules, report), with_text=with_text)
    for warning in imported.warnings:
        review.workspace.notify(warning)
    if as_json:
        return print_json(asdict(imported))
    say(imported.describe())
    if imported.texts_not_stored:
        items = counted(imported.texts_not_stored, "item")
        say(f"The file holds the text of {items}, which was not stored. To review with it, add --with-text.")
    elif with_text and not imported.texts_stored:
        say("No text was found. Name its column with --map input=COLUMN, or import the agent's log.")
    return None


def _open(workspace: Path | None, memory: Path | None, reviewer: str = "") -> "Review":
    from sotu_tui.operations.review.session import Review

    return Review(open_from_options(workspace, memory=memory), reviewer)

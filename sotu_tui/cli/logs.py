"""`sotu logs`: from an agent's logs to a diagnosis and a gold set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress, say, table, warn
from sotu_tui.cli.runs import ROWS_IN_A_TABLE, LimitOption, say_if_cut
from sotu_tui.cli.tasks import BaseUrlOption, ModelOption, ProviderOption
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.wording import counted, listed, shortened
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.logs.store import Filter
    from sotu_tui.logs.turn import Turn
    from sotu_tui.operations.logs.diagnosis import Diagnosis
    from sotu_tui.workspace.workspace import Sources, Workspace

app = typer.Typer(
    name="logs", help="Import an agent's logs, diagnose them, and label their queries.", no_args_is_help=True
)

_NO_TURNS = "No turns yet. Read a log with: sotu logs import FILE"
TurnArgument = Annotated[
    str, typer.Argument(metavar="ID", help="A turn's id, the start of it, or a trace id.")
]


@app.command("import")
@source_flags("catalog", about=Subject.TOOLS)
def import_files(
    sources: "Sources",
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Logs, folders of logs, or lists of queries.")
    ],
    search_tool: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The agent's tool for finding tools. Each call becomes a turn."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Import a log, and show what went wrong in it.

    Its turns are stored, redacted. With no workspace, it makes one in the current folder.
    """
    from dataclasses import replace

    from sotu_tui.operations.logs.diagnosis import diagnose
    from sotu_tui.operations.logs.importing import import_logs, log_workspace

    workspace = open_sources(log_workspace(replace(sources, imports=tuple(files)), warn).sources)
    with progress("Importing") as report:
        imported = import_logs(workspace, files, search_tool or (), report)
    for warning in imported.warnings:
        warn(warning)
    if not as_json:
        say(imported.describe())
        days = counted(workspace.settings.logs.retention_days, "day")
        say(
            f"Their text is kept in data/, redacted, for {days}; 'sotu logs purge' deletes it.\n", style="dim"
        )
    with progress("Ranking") as report:
        diagnosis = diagnose(imported.workspace, report)
    if as_json:
        return print_json(imported.to_dict() | {"diagnosis": diagnosis.to_dict()})
    return _say_diagnosis(diagnosis, workspace.sources)


@app.command("diagnose")
@source_flags("catalog", about=Subject.TOOLS)
def show_diagnosis(sources: "Sources", as_json: JsonOption = False) -> None:
    """Show what went wrong in the imported turns.

    For labelled turns, it says whether retrieval or the model was at fault.
    """
    from sotu_tui.operations.logs.diagnosis import diagnose

    workspace = open_sources(sources)
    with progress("Ranking") as report:
        diagnosis = diagnose(workspace, report)
    if as_json:
        print_json(diagnosis.to_dict())
    else:
        _say_diagnosis(diagnosis, sources)


@app.command("list")
@source_flags("catalog", about=Subject.TOOLS)
def list_turns(
    sources: "Sources",
    status: Annotated[
        str | None, typer.Option(metavar="S", help="Only unreviewed, labelled, no-match or skipped turns.")
    ] = None,
    finding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only the turns with this finding, such as call-failed."),
    ] = None,
    tool: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the turns in which this tool was offered.")
    ] = None,
    limit: LimitOption = None,
    as_json: JsonOption = False,
) -> None:
    """List turns, in the order of the logs."""
    from sotu_tui.operations.logs.store import open_turn_store

    workspace = open_sources(sources)
    where, store = _filter(workspace, status, finding, tool), open_turn_store(workspace)
    turns = store.page(where, limit=limit or (None if as_json else ROWS_IN_A_TABLE))
    total = store.count(where)
    if as_json:
        return print_json({"total": total, "turns": list(map(_as_json, turns))})
    if not turns:
        return say("No turn matches." if store.count() else _NO_TURNS)
    rows = [
        (
            turn.id,
            shortened(" ".join(turn.query.split()), 70),
            None if turn.offered is None else len(turn.offered),
            listed(turn.called, 2),
            listed(turn.expected, 2) if turn.expected else turn.status,
        )
        for turn in turns
    ]
    table(("Turn", "Query", "Offered", "Called", "Label"), rows)
    return say_if_cut(len(turns), total)


@app.command()
@source_flags(about=Subject.TOOLS)
def show(sources: "Sources", id: TurnArgument, as_json: JsonOption = False) -> None:
    """Show everything that is stored about one turn."""
    from sotu_tui.operations.logs.store import open_turn_store

    turn = open_turn_store(open_sources(sources)).find(id)
    if as_json:
        return print_json(_as_json(turn))
    offered = "The log does not say." if turn.offered is None else ", ".join(turn.offered) or "nothing"
    lines = [
        ("Turn", f"{turn.id} {turn.source} {turn.at}"),
        *((f"Earlier, {message.role}", shortened(message.content, 300)) for message in turn.history),
        ("Query", turn.query),
        ("Offered", offered),
        ("sotu's first choice", turn.first_choice),
        *(("Searched for", query) for query in turn.searches),
        *(("Retrieved", shortened(f"{each.id} {each.text}", 300)) for each in turn.memories),
        ("Called", ", ".join(turn.called) or "nothing"),
        *(("Failed", f"{error.tool}: {error.message}") for error in turn.errors),
        ("Answer", turn.answer),
        *(("Score", f"{each.name} {each.value} {each.comment}") for each in turn.scores),
        ("Model-labelled", ", ".join(turn.suggested)),
        ("Findings", ", ".join(turn.findings)),
        ("Label", ", ".join(turn.expected or ()) or turn.status),
    ]
    return say("\n".join(f"{name}: {' '.join(text.split())}" for name, text in lines if text))


@app.command()
@source_flags("catalog", "gold", about=Subject.TOOLS)
def label(
    sources: "Sources",
    id: TurnArgument,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    tool: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The right tool. Repeat it for several.")
    ] = None,
    no_match: Annotated[bool, typer.Option("--no-match", help="No tool is right.")] = False,
    skip: Annotated[bool, typer.Option("--skip", help="Leave the turn out of gold.")] = False,
    reviewer: Annotated[
        str, typer.Option(metavar="NAME", help="The reviewer's name, to save with the label.")
    ] = "",
    as_json: JsonOption = False,
) -> None:
    """Save a turn's right tool in the gold file."""
    from sotu_tui.operations.labels.turns import label_turns
    from sotu_tui.operations.logs.exporting import GOLD_NOTICE
    from sotu_tui.operations.logs.store import open_turn_store

    tools = [name for name in (*(tool or ()), *(more or ())) if name.strip()]
    if bool(tools) + no_match + skip != 1 or (more and not tool):
        raise InputError("The label is missing", mend="Give one of --tool NAME, --no-match and --skip")
    workspace = open_sources(sources)
    done = label_turns(workspace, [id], tools, skip=skip, reviewer=reviewer)
    if done.saved and not skip:
        warn(GOLD_NOTICE)
    if as_json:
        turn = open_turn_store(workspace).find(done.before[0].id)
        print_json(_as_json(turn) | {"gold": done.saved and str(done.saved.path)})
    else:
        say(done.message)


@app.command()
@source_flags("catalog", "gold", "trust", about=Subject.TOOLS)
def draft(
    sources: "Sources",
    provider: ProviderOption = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    per_tool: Annotated[int, typer.Option(metavar="N", min=1, max=10, help="Queries for each tool.")] = 2,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="The most tools to send.")] = 50,
    as_json: JsonOption = False,
) -> None:
    """Have a model draft queries for tools that have none in gold.

    The drafts wait for you to label them.
    """
    from sotu_tui.operations.labels.drafting import draft_queries
    from sotu_tui.operations.tasks import ProviderChoice

    workspace, choice = open_sources(sources), ProviderChoice(provider, model, base_url)
    with progress("Drafting") as report:
        drafted = draft_queries(workspace, choice, per_tool=per_tool, limit=limit, progress=report)
    if drafted.problem:
        warn(f"Stopped early: {drafted.problem}.")
    if as_json:
        print_json(drafted.to_dict())
    else:
        say(drafted.describe())
        if drafted.added:
            say(f"Label them on the workbench's Logs screen: {sources.command('open')}")


@app.command()
@source_flags(about=Subject.TOOLS)
def export(
    sources: "Sources",
    gold: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the reviewed turns as gold.")
    ] = None,
    run: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write what was offered, for 'sotu eval --run'.")
    ] = None,
    catalog: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the tools in the logs.")] = None,
    unreviewed: Annotated[
        bool, typer.Option("--unreviewed", help="Add the other turns to gold, labelled with what was called.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Export the turns as gold, a saved run or a catalog."""
    from sotu_tui.operations.logs.exporting import export_logs

    done = export_logs(open_sources(sources), gold=gold, run=run, catalog=catalog, unreviewed=unreviewed)
    for warning in done.warnings:
        warn(warning)
    if as_json:
        print_json(done.to_dict())
    else:
        say(done.describe())


@app.command()
@source_flags(about=Subject.TOOLS)
def purge(sources: "Sources", as_json: JsonOption = False) -> None:
    """Delete every stored turn. Gold, the catalog and your log files stay."""
    from sotu_tui.operations.logs.store import open_turn_store

    removed = open_turn_store(open_sources(sources), expire=False).purge()
    if as_json:
        print_json({"removed": removed})
    else:
        say(f"Removed {counted(removed, 'turn')}. Those that were saved as gold are still in the gold file.")


def _filter(workspace: "Workspace", status: str | None, finding: str | None, tool: str | None) -> "Filter":
    from dataclasses import replace

    from sotu_tui.logs.store import Filter
    from sotu_tui.logs.turn import Finding, Status
    from sotu_tui.operations.logs.diagnosis import NEVER_CALLED, NEVER_OFFERED, diagnose

    _check_choice("status", status, list(Status))
    _check_choice("finding", finding, [NEVER_OFFERED, NEVER_CALLED, *Finding])
    where = Filter(offered=tool)
    if finding:
        row = next((row for row in diagnose(workspace).rows if row.key == finding), None)
        of_tool = [each.where for each in row.tools if each.name == tool] if row else []
        where = (row and row.where) or Filter(offered=())
        where = of_tool[0] if of_tool else replace(where, offered=tool) if tool else where
    return replace(where, status=Status(status) if status else None)


def _check_choice(flag: str, given: str | None, choices: list[str]) -> None:
    if given is not None and given not in choices:
        mend = did_you_mean(given, choices) or f"Use one of: {', '.join(choices)}"
        raise InputError(f"There is no {flag} '{given}'", mend=mend)


def _as_json(turn: "Turn") -> dict[str, Any]:
    from msgspec.structs import asdict

    return {
        **{name: getattr(turn, name) for name in ("id", "query", "history", "offered", "called")},
        **{name: getattr(turn, name) for name in ("status", "expected", "origin", "findings", "searches")},
        **{name: list(map(asdict, getattr(turn, name))) for name in ("errors", "memories", "scores")},
        **{name: getattr(turn, name) for name in ("answer", "trace_ids", "source", "at")},
        "model_labelled": turn.suggested,
        "reviewer": turn.label.reviewer if turn.label else "",
    }


def _say_diagnosis(diagnosis: "Diagnosis", sources: "Sources") -> None:
    if not diagnosis.turns:
        return say(_NO_TURNS)
    counts = f"{diagnosis.with_calls:,} with calls, {diagnosis.unreviewed:,} unreviewed"
    say(f"{counted(diagnosis.turns, 'turn')}: {counts}.")
    for is_reviewed, title in (
        (False, "Signs of trouble (these need no labels)"),
        (True, "Labelled turns"),
    ):
        rows = [row for row in diagnosis.rows if row.is_reviewed is is_reviewed]
        if rows:
            say(f"\n{title}", style="bold")
        for row in rows:
            figure = f"{row.count:,} of {row.of:,}" if row.of else "unknown"
            say(f"  {row.title:<38}{figure:>12}  {row.key if row.of and row.where else ''}".rstrip())
            if detail := row.note or listed([tool.name for tool in row.tools]):
                say(f"    {detail}", style="dim")
    say()
    if found := [row for row in diagnosis.rows if row.count and row.of and row.where]:
        say(f"Open a finding's turns: {sources.command(f'logs list --finding {found[-1].key}')}")
    return say(f"Label turns on the workbench's Logs screen: {sources.command('open')}")

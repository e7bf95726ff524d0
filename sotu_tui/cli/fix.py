"""`sotu fix`: proposals for one failure, or the measured effect of an edit of your own."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress, say, table
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.visible import visible
from sotu_tui.files.wording import shortened

if TYPE_CHECKING:
    from sotu_tui.evaluation.gold import GoldQuery
    from sotu_tui.operations.fixing.edits import TextKind
    from sotu_tui.operations.fixing.effect import Effect, Move
    from sotu_tui.operations.fixing.proposals import Proposals
    from sotu_tui.operations.fixing.whatif import WhatIf
    from sotu_tui.workspace.overlay import Edit
    from sotu_tui.workspace.workspace import Sources, Workspace

app = typer.Typer()

_MOVES_LISTED = 10
_LONGEST_TEXT = 100

KOption = Annotated[
    int | None,
    typer.Option(
        "--k",
        min=1,
        max=999_999,
        metavar="K",
        help="Measure at this K. Default: the K at which failures are listed.",
    ),
]


@app.command("fix")
@source_flags(
    "report", "subject", "catalog", "gold", "queries", "examples", "memory", "ranker", "retriever", "trust"
)
def fix(
    sources: "Sources",
    case: Annotated[
        str | None, typer.Argument(help="A gold query's id, as 'sotu failures' lists it.")
    ] = None,
    alias: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Try another name for the tool. Repeatable.")
    ] = None,
    example: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Try a request that the tool answers. Repeatable."),
    ] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Try this in place of the tool's description.")
    ] = None,
    tool: Annotated[
        str | None, typer.Option(metavar="NAME", help="The tool to edit. Default: the expected one.")
    ] = None,
    weight: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Try this weight. Repeatable.")
    ] = None,
    pick: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Try the proposal with this number.")
    ] = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Accept the edit. If you name none, accept the first proposal.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Undo the last accepted edit.")] = False,
    k: KOption = None,
    as_json: JsonOption = False,
) -> None:
    """Propose fixes for a failure, or measure your own.

    Nothing changes without --apply. Example: `sotu fix ID --alias "money back"`
    """
    from sotu_tui.operations.fixing.opening import open_whatif
    from sotu_tui.search.collector import collector_paused
    from sotu_tui.workspace.assembly import capabilities

    texts: list[tuple[TextKind, str]] = [] if description is None else [("description", description)]
    texts += [("alias", text) for text in alias or ()]
    texts += [("example", text) for text in example or ()]
    has_own = bool(texts or weight)
    if undo and (case or has_own or pick or apply):
        raise InputError("--undo cannot be combined with a case or an edit", mend="Give it alone")
    if not (undo or case or has_own):
        mend = "Name a case ('sotu failures' lists them), or give an edit such as --alias, or --undo"
        raise InputError("There is nothing to try", mend=mend)
    if pick and has_own:
        raise InputError("--pick tries a proposal, not an edit of your own", mend="Give one or the other")
    if tool and not texts:
        raise InputError("--tool names the tool to edit", mend="Add --alias, --example or --description")
    opened = open_sources(sources)
    if undo:
        _undo(opened, as_json=as_json)
        return
    # Our rankers make many objects and no cycles.
    with (
        collector_paused() if capabilities(opened, opened.subject).answer_cheaply else nullcontext(),
        open_whatif(opened, k, follows_report=True) as whatif,
    ):
        query = None if case is None else _find(whatif, case)
        if query is not None and not has_own:
            edits = _propose(whatif, query, pick or int(apply), as_json=as_json)
        else:
            edits = _own_edits(whatif, query, tool, texts, weight or [])
        if edits:
            _try(whatif, query, edits, apply=apply, as_json=as_json)


def _find(whatif: "WhatIf", case_id: str) -> "GoldQuery":
    if (query := next((query for query in whatif.queries if query.id == case_id), None)) is None:
        hint = did_you_mean(case_id, [query.id for query in whatif.queries[:5000]])
        problem = f"No gold query that expects an answer has the id '{case_id}'"
        raise InputError(problem, mend=hint or "'sotu failures' lists them")
    return query


def _propose(whatif: "WhatIf", query: "GoldQuery", number: int, *, as_json: bool) -> "tuple[Edit, ...]":
    """The edits of the proposal with this number. With 0, the proposals are printed instead."""
    from sotu_tui.operations.fixing.proposals import Proposer

    proposer = Proposer(whatif)
    with progress("Measuring proposals") as advance:
        proposals = proposer.measure(proposer.draft(query), advance)
    if number > len(proposals.ranked):
        raise InputError(
            f"There is no proposal {number} for {query.id}", mend=proposals.note or "Pick another"
        )
    if number:
        return proposals.ranked[number - 1].edits
    if as_json:
        print_json({"k": whatif.k, **proposals.to_dict()})
        return ()
    say(visible(f"{query.id}  {query.query}"), style="bold")
    _print_proposals(proposals)
    if proposals.ranked:
        say("See one in full with --pick N, and accept it with --apply.", style="dim")
    return ()


def _own_edits(
    whatif: "WhatIf",
    query: "GoldQuery | None",
    tool: str | None,
    texts: "list[tuple[TextKind, str]]",
    weights: list[str],
) -> "tuple[Edit, ...]":
    from sotu_tui.operations.fixing.edits import require_editable, text_edit, weight_edit

    workspace, subject = whatif.workspace, whatif.subject
    edits = []
    if texts:
        require_editable(workspace, subject, texts[0][0])
        if not (target := tool or (query and next(iter([*whatif.tools_to_lift(query), *query.forbidden])))):
            raise InputError(f"The {texts[0][0]} needs a tool", mend="Name a case, or give --tool NAME")
        edits += [text_edit(workspace, subject, kind, target, text, query) for kind, text in texts]
    for setting in weights:
        name, has_value, value = setting.partition("=")
        if not has_value:
            raise InputError(f"'{setting}' has no value", field="--weight", mend="Write it as name=1.5")
        edits.append(weight_edit(workspace, subject, name, value, query))
    return tuple(edits)


def _try(
    whatif: "WhatIf", query: "GoldQuery | None", edits: "tuple[Edit, ...]", *, apply: bool, as_json: bool
) -> None:
    from sotu_tui.operations.fixing.edits import describe, edit_to_dict
    from sotu_tui.workspace.overlay import accept

    with progress("Measuring") as advance:
        effect = whatif.effect(edits, advance)
    move = query and whatif.move(query, edits)
    if apply:
        accept(whatif.workspace, edits)
    if as_json:
        tried = {"edits": list(map(edit_to_dict, edits)), "case": move and move.to_dict()}
        print_json(tried | {"effect": effect.to_dict(), "applied": apply})
        return
    for edit in edits:
        say(visible(describe([edit])), style="bold")
    if move:
        say(visible(f"{move.query.id}: {move.sentence}"))
    print_parts(effect)
    _print_moves("Broken", effect.broken)
    _print_moves("Fixed", effect.fixed)
    say(f"\n{effect.conclusion}")
    say(applied_note(whatif.workspace) if apply else "Nothing has changed. Add --apply to accept it.")


def applied_note(workspace: "Workspace") -> str:
    from sotu_tui.workspace.assembly import capabilities

    undoing = workspace.sources.command("fix --undo")
    note = f"Accepted, in {workspace.overlay_path}. To undo it: {undoing}"
    if capabilities(workspace, workspace.subject).read_catalog:
        files = replace(workspace.sources, queries=None, ranker=None, retriever=None, trust=False)
        note += f"\nTo ship it: {files.command('catalog export')} --format mcp"
    return note


def _undo(workspace: "Workspace", *, as_json: bool) -> None:
    from sotu_tui.operations.fixing.edits import describe, edit_to_dict
    from sotu_tui.workspace.overlay import undo

    edits = undo(workspace)
    if as_json:
        print_json({"undone": list(map(edit_to_dict, edits))})
    else:
        say(visible(f"Undid: {describe(edits)}"))


def _print_proposals(proposals: "Proposals") -> None:
    from sotu_tui.operations.fixing.edits import describe

    rows = [
        (
            number,
            shortened(describe(proposal.edits), _LONGEST_TEXT),
            proposal.move.ranks_text,
            *(
                f"+{tally.fixed:,} −{tally.broken:,}"
                for tally in (effect.tuning, effect.held_out_without_leaked)
            ),
        )
        for number, proposal in enumerate(proposals.ranked, start=1)
        if (effect := proposal.effect)
    ]
    if rows:
        table(["#", "Proposal", "Rank", "Tuning", "Held out"], rows)
        say("+N is queries fixed, and −N queries broken. The order is by the Tuning column.", style="dim")
    if proposals.note:
        say(proposals.note)


def print_parts(effect: "Effect") -> None:
    rows = [
        (name, f"{tally.queries:,}", f"{tally.fixed:,}", f"{tally.broken:,}", tally.success_text)
        for name, tally in effect.parts
    ]
    table(["Gold", "Queries", "Fixed", "Broken", effect.metric], rows)
    say(effect.fair_test_note, style="dim")
    say(f"Gold queries that will no longer be a fair test (leaked): {effect.leaked:,}.", style="dim")


def _print_moves(title: str, moves: "Sequence[Move]") -> None:
    if not moves:
        return
    rows = [
        (move.query.id, move.part, move.ranks_text, shortened(move.query.query, _LONGEST_TEXT))
        for move in moves[:_MOVES_LISTED]
    ]
    say()
    table(["Case", "Part", "Rank", "Query"], rows, title=f"{title}: {len(moves):,}")
    if len(moves) > _MOVES_LISTED:
        say(f"… and {len(moves) - _MOVES_LISTED:,} more (--json lists all)", style="dim")

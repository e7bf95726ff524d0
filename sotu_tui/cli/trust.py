"""`sotu trust`: see, approve or withdraw what a workspace or a report asks to run or write."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sotu_tui.cli.options import JsonOption, WorkspaceOption, open_sources
from sotu_tui.cli.output import print_json, say, warn
from sotu_tui.errors import InputError
from sotu_tui.files.visible import visible

app = typer.Typer()


@app.command()
def trust(
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="A workspace folder or a report.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Approve all of it without asking.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw your approvals.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Approve what a workspace or a report asks to run.

    That covers commands, code, URLs, and writes outside the workspace.
    """
    from sotu_tui.workspace import trust as approvals
    from sotu_tui.workspace.guarding import outside_writes
    from sotu_tui.workspace.trust_actions import named_actions
    from sotu_tui.workspace.workspace import Sources

    if yes and revoke:
        raise InputError("--yes and --revoke cannot be combined", mend="Give one of them")
    opened = open_sources(Sources(workspace).with_path(path))
    runs = named_actions(opened)
    actions = [*runs, *outside_writes(opened)]
    can_ask = not as_json and sys.stdin.isatty()
    if revoke:
        count = approvals.revoke(filter(None, (opened.root, *(action.folder for action in actions))))
        warn(f"Approvals withdrawn: {count}.")
    for action in () if revoke else actions:
        question = f"{action.named_by} asks to {action.summary}, in {action.folder}. Approve?"
        if not approvals.is_approved(action) and (
            yes or (can_ask and typer.confirm(visible(question), err=True))
        ):
            approvals.approve(action)
    rows = [
        {
            "action": action.summary,
            "named_by": str(action.named_by),
            "scripts": list(map(str, action.scripts)),
            "approved": approvals.is_approved(action),
        }
        for action in actions
    ]
    if as_json:
        return print_json({"actions": rows})
    for row in rows:
        say(visible(f"{'Approved' if row['approved'] else 'Not approved'}: {row['action']}"))
    if not rows:
        say("Nothing here needs approval.")
    elif not (can_ask or revoke or all(map(approvals.is_approved, runs))):  # no command waits on a write
        raise InputError("There is no terminal to ask on", mend="To approve all of the above, add --yes")
    return None

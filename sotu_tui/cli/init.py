"""`sotu init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from sotu_tui.cli.options import CatalogOption, GoldOption, JsonOption, MemoryOption, WorkspaceOption
from sotu_tui.cli.output import print_json, say

app = typer.Typer()


@app.command("init")
def init(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="The folder to make a workspace in. Default: this one."),
    ] = None,
    catalog: CatalogOption = None,
    gold: GoldOption = None,
    memory: MemoryOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a workspace for your files, or copy the demo.

    It writes a sotu.toml that names your files. If you name none, it copies the demo. It replaces no file.
    """
    from sotu_tui.operations.init import init_workspace

    folder = folder or workspace or Path()
    written = init_workspace(folder, catalogs=catalog or (), gold=gold, memory=memory)
    is_demo = not (catalog or gold or memory)
    if as_json:
        print_json({"workspace": str(folder.resolve()), "demo": is_demo, "files": written})
        return
    say(f"{'Copied the fictitious demo to' if is_demo else 'Wrote sotu.toml in'} {folder.resolve()}.")
    if not is_demo and (brought := written[1:-1]):
        say(f"Copied what was saved earlier for these files: {', '.join(brought)}.")
    there = "" if folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))} && "
    say(f"Next: {there}{'sotu eval && ' if gold and catalog else ''}sotu")

"""`sotu [FILE…]`: the workbench."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli.options import open_sources, source_flags
from sotu_tui.errors import InputError
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.workspace.workspace import Sources

app = typer.Typer()


@app.command("open")
@source_flags(
    "catalog", "gold", "queries", "examples", "memory", "ranker", "retriever", "trust", about=Subject.TOOLS
)
def open_workbench(
    sources: "Sources",
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="A workspace folder, or logs, catalogs, gold, a report, a saved run, a memory or feedback.",
        ),
    ] = None,
) -> None:
    """Open the workbench. This is what `sotu` does with no command.

    Each file is recognised by its content. Logs, lists of queries and feedback are imported.
    Without a terminal, it says what each file is and which command reads it.
    """
    from sotu_tui.operations.named_files import check_named_files
    from sotu_tui.operations.opening import recognise, with_files

    notices: list[str] = []  # printed now, they would vanish behind the first frame
    files = [recognise(path) for path in paths or ()]
    opened = open_sources(with_files(sources, files), notices.append)
    if opened.sources.memory and not opened.catalog_paths and (sources.retriever or sources.gold):
        notices.clear()  # with no tools in sight, these flags are about the memory
        opened = open_sources(replace(opened.sources, subject=Subject.MEMORY), notices.append)
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    check_named_files(opened.sources, thoroughly=not has_terminal)
    if not has_terminal:
        advice = [
            f"{path} is {kind.noun}; without one, run: sotu {kind.command} {shlex.quote(str(path))}"
            for path, kind in files
        ]
        commands = "Without one, use the commands: 'sotu discover', 'sotu eval' and others in 'sotu --help'"
        raise InputError(
            "The workbench needs a terminal (over SSH, use 'ssh -t')", mend="\n".join(advice) or commands
        )
    if any(kind.screen == "logs" for _, kind in files):
        from sotu_tui.operations.logs.importing import log_workspace

        notices.clear()
        opened = log_workspace(opened.sources, notices.append)
    from sotu_tui.ui.app import run_workbench

    raise typer.Exit(run_workbench(opened, notices=notices, files=files))

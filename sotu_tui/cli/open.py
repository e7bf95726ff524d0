"""`sotu [PATH]`: the workbench."""

import sys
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
@source_flags("catalog", "gold", "examples", "memory", "ranker", "retriever", "trust", about=Subject.TOOLS)
def open_workbench(
    sources: "Sources",
    path: Annotated[Path | None, typer.Argument(help="A workspace folder, or a report.")] = None,
) -> None:
    """Open the workbench. This is what `sotu` does with no command."""
    from sotu_tui.operations.named_files import check_named_files

    notices: list[str] = []  # printed now, they would vanish behind the first frame
    opened = open_sources(sources.with_path(path), notices.append)
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    check_named_files(opened.sources, thoroughly=not has_terminal)
    if not has_terminal:
        raise InputError(
            "The workbench needs a terminal (over SSH, use 'ssh -t')",
            mend="Without one, use the commands: 'sotu discover', 'sotu eval' and others in 'sotu --help'",
        )
    from sotu_tui.ui.app import run_workbench

    raise typer.Exit(run_workbench(opened, notices=notices))

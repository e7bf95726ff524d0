"""`sotu [PATH]`: the workbench."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sotu_tui.cli.options import (
    CatalogOption,
    ExamplesOption,
    GoldOption,
    MemoryOption,
    RankerOption,
    RetrieverOption,
    TrustOption,
    WorkspaceOption,
    open_from_options,
)
from sotu_tui.errors import InputError

app = typer.Typer()


@app.command("open")
def open_workbench(
    path: Annotated[Path | None, typer.Argument(help="A workspace folder, or a report.")] = None,
    catalog: CatalogOption = None,
    gold: GoldOption = None,
    examples: ExamplesOption = None,
    memory: MemoryOption = None,
    ranker: RankerOption = None,
    retriever: RetrieverOption = None,
    trust: TrustOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Open the workbench. This is what `sotu` does with no command."""
    from sotu_tui.operations.named_files import check_named_files

    is_workspace = path is not None and (path.is_dir() or path.name == "sotu.toml")
    notices: list[str] = []  # printed now, they would vanish behind the first frame
    opened = open_from_options(
        path if is_workspace else workspace,
        report=None if is_workspace else path,
        catalog=catalog,
        gold=gold,
        examples=examples,
        memory=memory,
        ranker=ranker,
        retriever=retriever,
        trust=trust,
        notify=notices.append,
    )
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    check_named_files(opened.sources, thoroughly=not has_terminal)
    if not has_terminal:
        raise InputError(
            "The workbench needs a terminal (over SSH, use 'ssh -t')",
            mend="Without one, use the commands: 'sotu discover', 'sotu eval' and others in 'sotu --help'",
        )
    from sotu_tui.ui.app import run_workbench

    raise typer.Exit(run_workbench(opened, notices=notices))

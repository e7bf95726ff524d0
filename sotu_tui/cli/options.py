"""The options that several commands share, and the workspace that they name."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sotu_tui.cli.output import warn
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.workspace.workspace import Workspace

WorkspaceOption = Annotated[
    Path | None,
    typer.Option("--workspace", metavar="DIR", help="The workspace. Default: the nearest sotu.toml upward."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
CatalogOption = Annotated[
    list[Path] | None, typer.Option("--catalog", metavar="FILE", help="A tool catalog. Repeat it to merge.")
]
GoldOption = Annotated[Path | None, typer.Option("--gold", metavar="FILE", help="The gold queries.")]
ExamplesOption = Annotated[
    Path | None,
    typer.Option(
        "--examples", metavar="FILE", help="A gold file whose queries become their tools' examples."
    ),
]
MemoryOption = Annotated[Path | None, typer.Option("--memory", metavar="FILE", help="A memory file.")]
RankerOption = Annotated[
    Literal["score-first", "core-first", "hybrid"] | None,
    typer.Option("--ranker", help="The built-in ranker to use."),
]
RetrieverOption = Annotated[
    str | None,
    typer.Option("--retriever", metavar="SPEC", help="Your own: python:FILE:FUNCTION, cmd:PROGRAM or a URL."),
]
SubjectOption = Annotated[
    Subject | None,
    typer.Option(help="What is retrieved. Default: the report's subject; with --memory, memory; else tools."),
]
TrustOption = Annotated[
    bool,
    typer.Option("--trust", help="For CI: run the commands, code and URLs that the files name, unapproved."),
]


def chosen_subject(subject: Subject | None, memory: Path | None) -> Subject:
    return subject or Subject.implied(names_memory=bool(memory))


def open_from_options(
    workspace: Path | None,
    *,
    catalog: list[Path] | None = None,
    gold: Path | None = None,
    examples: Path | None = None,
    memory: Path | None = None,
    report: Path | None = None,
    out: Path | None = None,
    run: Path | None = None,
    ranker: str | None = None,
    retriever: str | None = None,
    trust: bool = False,
    subject: Subject = Subject.TOOLS,
    notify: Callable[[str], None] = warn,
) -> "Workspace":
    """The workspace that a command's flags name, its notices going to standard error by default."""
    from sotu_tui.workspace.locate import open_workspace
    from sotu_tui.workspace.workspace import Sources

    sources = Sources(
        workspace=workspace,
        catalogs=tuple(catalog or ()),
        gold=gold,
        examples=examples,
        memory=memory,
        report=report,
        out=out,
        run=run,
        ranker=ranker,
        retriever=retriever,
        trust=trust,
        subject=subject,
    )
    return open_workspace(sources, notify=notify)

"""The options that several commands share, and the workspace that they name."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sotu_tui.cli.output import warn
from sotu_tui.retrievers.kinds import SPEC_FORMS
from sotu_tui.retrievers.rankers import ToolRankerName
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.workspace.workspace import Sources, Workspace

Command = Callable[..., None]
_KEYWORD = inspect.Parameter.KEYWORD_ONLY

WorkspaceOption = Annotated[
    Path | None,
    typer.Option("--workspace", metavar="DIR", help="The workspace. Default: the nearest sotu.toml upward."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
CatalogOption = Annotated[
    list[Path] | None,
    typer.Option("--catalog", metavar="FILE", help="Your list of tools. Repeat it to merge several."),
]
GoldOption = Annotated[
    Path | None, typer.Option("--gold", metavar="FILE", help="Queries labelled with their right answers.")
]
MemoryOption = Annotated[Path | None, typer.Option("--memory", metavar="FILE", help="A memory file.")]
SubjectOption = Annotated[
    Subject | None,
    typer.Option(help="What is retrieved. Default: tools, unless the report or --memory says otherwise."),
]
BudgetOption = Annotated[
    int | None,
    typer.Option(
        "--budget", metavar="TOKENS", min=1, help="Offer the best tools that fit in this many tokens."
    ),
]
TrustOption = Annotated[
    bool,
    typer.Option("--trust", help="For CI: run what sotu.toml or a report names, without approval."),
]

_SOURCE_FLAGS: dict[str, object] = {
    "report": Annotated[
        Path | None, typer.Option("--report", metavar="FILE", help="Use this report's catalog, gold and K.")
    ],
    "subject": SubjectOption,
    "catalog": CatalogOption,
    "gold": GoldOption,
    "queries": Annotated[
        Path | None,
        typer.Option(
            "--queries", metavar="FILE", help="The queries' texts, when --gold is a TREC qrels file."
        ),
    ],
    "examples": Annotated[
        Path | None,
        typer.Option(
            "--examples", metavar="FILE", help="Add this gold file's queries to their tools as examples."
        ),
    ],
    "memory": MemoryOption,
    "ranker": Annotated[ToolRankerName | None, typer.Option("--ranker", help="The built-in ranker to use.")],
    "retriever": Annotated[
        str | None,
        typer.Option("--retriever", metavar="SPEC", help=f"Your own retriever: {SPEC_FORMS}."),
    ],
    "run": Annotated[
        Path | None,
        typer.Option("--run", metavar="FILE", help="Score saved rankings, in TREC or JSON Lines."),
    ],
    "out": Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Where to write the report.")],
    "trust": TrustOption,
    "workspace": WorkspaceOption,
}


def source_flags(*names: str, about: Subject | None = None, **own: object) -> Callable[[Command], Command]:
    """Give a command --workspace and these flags, which it receives together as its `sources`.

    `about` is its subject when it has no --subject. `own` holds the flags that it defines differently.
    """
    options = {name: _SOURCE_FLAGS[name] for name in names} | own | {"workspace": WorkspaceOption}

    def add_flags(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            from sotu_tui.workspace.workspace import Sources

            given = {name: arguments.pop(name) for name in options}
            implied = Subject.implied(names_memory=bool(given.get("memory")))
            given["subject"] = given.get("subject") or about or implied
            command(Sources(catalogs=tuple(given.pop("catalog", None) or ()), **given), **arguments)

        # Typer learns a command's flags from its signature.
        _, *others = inspect.signature(command).parameters.values()
        parameters = [parameter.replace(kind=_KEYWORD) for parameter in others]
        for name, option in options.items():
            default = False if option is TrustOption else None
            parameters.append(inspect.Parameter(name, _KEYWORD, default=default, annotation=option))
        parameters.sort(key=lambda parameter: parameter.annotation is JsonOption)
        run.__dict__["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return add_flags


def open_sources(sources: "Sources", notify: Callable[[str], None] = warn) -> "Workspace":
    """The workspace that a command's flags name, its notices going to standard error by default."""
    from sotu_tui.files.guard import install
    from sotu_tui.workspace.guarding import WorkspaceGuard
    from sotu_tui.workspace.locate import open_workspace

    opened = open_workspace(sources, notify=notify)
    install(WorkspaceGuard(lambda: opened))
    return opened


def open_from_options(workspace: Path | None, **named: Any) -> "Workspace":
    """For a command with too few flags to need `source_flags`. The keywords are those of `Sources`."""
    from sotu_tui.workspace.workspace import Sources

    return open_sources(Sources(workspace, **named))

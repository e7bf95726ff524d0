"""The flags and arguments that the `sotu memory` commands share."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli.options import open_sources

if TYPE_CHECKING:
    from sotu_tui.career.memory import CareerMemory
    from sotu_tui.memory.filters import Filters
    from sotu_tui.workspace.workspace import Sources

KindsOption = Annotated[list[str] | None, typer.Option("--kind", metavar="KIND", help="Only these kinds.")]
TagsOption = Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="Only with these tags.")]
SourcesOption = Annotated[
    list[str] | None, typer.Option("--source", metavar="NAME", help="Only from these sources.")
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option("--where", metavar="FIELD=VALUE", help="Only with this metadata, as in user_id=alice."),
]


def filters_of(
    kinds: list[str] | None, tags: list[str] | None, sources: list[str] | None, where: list[str] | None
) -> "Filters":
    from sotu_tui.memory.filters import Filters
    from sotu_tui.retrievers.scope import parse_scope

    return Filters(
        tuple(split_commas(kinds)),
        tuple(split_commas(tags)),
        tuple(sources or ()),
        where=parse_scope(where or ()),
    )


def text_argument(text: str) -> str:
    from sotu_tui.files.decoding import decode

    return decode(sys.stdin.buffer.read(), path="standard input").strip() if text == "-" else text


def split_commas(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def open_memory(sources: "Sources", *, must_exist: bool = True) -> "CareerMemory":
    from sotu_tui.workspace.memory import open_workspace_memory

    return open_workspace_memory(open_sources(sources), must_exist=must_exist)

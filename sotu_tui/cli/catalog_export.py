"""`sotu catalog export`: the edited catalog, for the system that you really run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_export, print_json, say, warn

if TYPE_CHECKING:
    from sotu_tui.workspace.workspace import Sources


@source_flags("report", "catalog", "examples", "gold")
def export_tools(
    sources: "Sources",
    format_name: Annotated[
        Literal["mcp", "openai", "anthropic", "patch"],
        typer.Option("--format", help="A list of tools, or a patch of the changed descriptions."),
    ] = "mcp",
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Write it here. Default: print it.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Export the catalog with your accepted fixes.

    Aliases and examples are added to the descriptions, so that any retriever can use them.
    """
    from sotu_tui.operations.fixing.shipping import FORMATS, export_catalog

    export = export_catalog(open_sources(sources), format_name)
    is_list = FORMATS[format_name].entry is not None
    for warning in export.warnings:
        warn(warning)
    if out is not None:
        (warn if as_json else say)(export.save(out))
    if as_json and not is_list:
        print_json({"changes": export.changes})
    elif as_json or out is None:
        print_export(export.content, is_json=is_list)

"""`sotu catalog diff` and `sotu catalog rename`."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, say, table
from sotu_tui.errors import InputError

if TYPE_CHECKING:
    from sotu_tui.discovery.drift import CatalogDiff
    from sotu_tui.workspace.workspace import Sources

_MOST_LISTED = 200


@source_flags("catalog", "gold", "examples")
def diff_catalogs(
    sources: "Sources",
    before: Annotated[
        Path | None,
        typer.Argument(metavar="[A]", help="The earlier catalog or report. Default: the last that differs."),
    ] = None,
    after: Annotated[
        Path | None, typer.Argument(metavar="[B]", help="The later one. Default: the workspace's catalog.")
    ] = None,
    apply_renames: Annotated[
        bool, typer.Option("--apply-renames", help="Use the new names in gold, examples and overlay.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """List the tools that were added, removed, renamed or changed."""
    from sotu_tui.operations.drift import changes_since, diff_files, latest_changes, sources_to_rename
    from sotu_tui.operations.renaming import rename_tools

    if before and after:
        changes = diff_files(before, after)
    elif before:
        changes = changes_since(open_sources(sources), before)
    elif found := latest_changes(open_sources(sources)):
        before, changes = found
    else:
        problem = "No earlier copy of the catalog, and no recent report, differs from it"
        raise InputError(problem, mend="Name one: sotu catalog diff EARLIER")
    labelled = sources_to_rename(sources, after)
    applied = rename_tools(open_sources(labelled), changes.renamed) if apply_renames else None
    if as_json:
        return print_json(changes.to_dict() | ({"applied": applied.to_dict()} if applied else {}))
    print_changes(changes, f"From {before} to {after or 'the catalog'}")
    if applied:
        say(applied.message)
    elif changes.renamed:
        gold = " --gold FILE" * bool(labelled.catalogs and not labelled.gold and not sources.catalogs)
        say(f"To use the new names in your gold queries and accepted edits, add --apply-renames{gold}.")
    return None


@source_flags("catalog", "gold", "examples")
def rename_tool(
    sources: "Sources",
    old: Annotated[str, typer.Argument(metavar="OLD", help="The name that labels and edits use.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The tool's name in the catalog.")],
    as_json: JsonOption = False,
) -> None:
    """Replace a tool's old name in your gold, examples and fixes."""
    from sotu_tui.operations.renaming import rename_tools

    applied = rename_tools(open_sources(sources), {old: new})
    return print_json(applied.to_dict()) if as_json else say(applied.message)


def print_changes(changes: "CatalogDiff", heading: str) -> None:
    rows = list(islice(changes.changes(), _MOST_LISTED + 1))
    if rows:
        table(("Change", "Tool", "Detail"), rows[:_MOST_LISTED])
        say()
    rest = f" The first {_MOST_LISTED} are listed; --json has them all." * (len(rows) > _MOST_LISTED)
    say(f"{heading}: {changes.summary}.{rest}")

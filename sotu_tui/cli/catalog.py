"""`sotu catalog`: list, lint and import tools."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli.catalog_drift import diff_catalogs, print_changes, rename_tool
from sotu_tui.cli.catalog_export import export_tools
from sotu_tui.cli.options import JsonOption, WorkspaceOption, open_from_options, open_sources, source_flags
from sotu_tui.cli.output import print_json, say, table, warn
from sotu_tui.errors import InputError
from sotu_tui.files.visible import visible
from sotu_tui.files.wording import counted, listed, shortened
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.discovery.catalog import Catalog
    from sotu_tui.discovery.lint import DuplicateGroup, Findings
    from sotu_tui.workspace.workspace import Sources

app = typer.Typer(
    name="catalog", help="List, lint, import, export and compare tool catalogs.", no_args_is_help=True
)
app.command("export")(export_tools)
app.command("diff")(diff_catalogs)
app.command("rename")(rename_tool)

_MOST_LISTED = 1000
_MOST_NAMED = 20
_MOST_GROUPS = 10
_MOST_GROUPS_OF_A_SERVER = 3
_SUMMARY_CHARACTERS = 70


@app.command("list")
@source_flags("catalog", "examples")
def list_tools(sources: "Sources", as_json: JsonOption = False) -> None:
    """List the tools. With --json, print the whole catalog with your accepted fixes."""
    from sotu_tui.discovery.tool import schema_tokens
    from sotu_tui.workspace.assembly import open_catalog

    merged = open_catalog(open_sources(sources))
    if as_json:
        return print_json(merged.to_dict())
    rows = [
        (
            tool.name + " (core)" * tool.is_core,
            tool.side_effect,
            f"{schema_tokens(tool):,}",
            _gist(tool.description),
        )
        for tool in merged.tools[:_MOST_LISTED]
    ]
    table(("Tool", "Effect", "Tokens", "Description"), rows)
    rest = (
        f"; these are the first {_MOST_LISTED:,}, and --json has them all" if len(merged) > len(rows) else ""
    )
    return say(f"\nTools: {len(merged):,}{rest}")


@app.command("lint")
@source_flags("catalog", "gold")
def lint_tools(sources: "Sources", as_json: JsonOption = False) -> None:
    """Check the catalog for common problems.

    It lists tools with no description or no gold query, near-duplicates, and those that cost the most
    tokens.
    """
    from sotu_tui.discovery.lint import lint
    from sotu_tui.workspace.assembly import open_catalog, open_gold

    opened = open_sources(sources)
    merged = open_catalog(opened)
    covered = None
    if opened.gold_path(Subject.TOOLS):
        covered = {name for query in open_gold(opened) for name in (*query.primary, *query.acceptable)}
    findings = lint(merged, covered)
    if as_json:
        print_json(findings.to_dict())
    else:
        _print_findings(findings)


@app.command("import")
def import_tools(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="An MCP server's URL, 'cmd:PROGRAM ARGS', an mcpServers file, or a catalog or OpenAPI file.",
        ),
    ],
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Write the catalog here. Default: print it.")
    ] = None,
    server: Annotated[
        list[str] | None,
        typer.Option("--server", metavar="NAME", help="Only this server of the file. Repeatable."),
    ] = None,
    header: Annotated[
        list[str] | None,
        typer.Option(
            "--header", metavar="'NAME: VALUE'", help="A header for a URL. ${VAR} reads the environment."
        ),
    ] = None,
    timeout: Annotated[
        int,
        typer.Option(
            "--timeout", min=1, max=3600, metavar="SECONDS", help="How long to wait for a server to answer."
        ),
    ] = 60,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if the saved catalog no longer matches.")
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make one catalog from MCP servers and files. It lists tools, and never calls one."""
    from sotu_tui.discovery.readers.importing import import_catalog, parse_headers

    saved = _saved_catalog(out, workspace) if check else None
    if out is not None and not check:
        _check_destination(out, sources, workspace)
    imported = import_catalog(
        sources, only=server or (), headers=parse_headers(header or ()), timeout=timeout, notify=warn
    )
    for warning in imported.warnings:
        warn(warning)
    if saved is not None:
        return _check_against(saved, imported, as_json=as_json)
    if out is not None:
        imported = _save(imported, out)
    if as_json or out is None:
        return print_json(imported.to_dict())
    return say(f"Wrote {out}, with {counted(len(imported), 'tool')}. Try: sotu --catalog {out}")


def _saved_catalog(out: Path | None, workspace: Path | None) -> "Catalog":
    from sotu_tui.discovery.readers.loading import load_catalog

    if out is not None:
        return load_catalog(out)
    opened = open_from_options(workspace)
    if opened.is_demo or not opened.catalog_paths:
        raise InputError("There is no saved catalog to check", mend="Name it with --out FILE")
    return load_catalog(opened.catalog_paths)


def _check_against(saved: "Catalog", imported: "Catalog", *, as_json: bool) -> None:
    from sotu_tui.discovery.drift import diff, fingerprints_of

    changes = diff(fingerprints_of(saved), fingerprints_of(imported))
    if as_json:
        print_json(changes.to_dict())
    else:
        print_changes(changes, "Since the catalog was saved")
    if changes:
        raise typer.Exit(1)


def _save(imported: "Catalog", out: Path) -> "Catalog":
    """Returns it as saved: a tool remembers the plain name that it had in the catalog that it replaces."""
    from sotu_tui.discovery.drift import diff, fingerprints_of, with_former_names
    from sotu_tui.discovery.readers.loading import load_catalog
    from sotu_tui.files.decoding import read_bytes
    from sotu_tui.files.documents import dump_json
    from sotu_tui.files.roles import Role
    from sotu_tui.files.writing import keep_backup, keep_previous, locked, write_atomic
    from sotu_tui.workspace.recognising import role_by_reading

    with locked(out) if out.is_file() else nullcontext():
        summary = ""
        with suppress(InputError):
            if out.is_file():
                imported = with_former_names(imported, earlier := load_catalog(out))
                summary = f" Since then: {diff(fingerprints_of(earlier), fingerprints_of(imported)).summary}."
        content = dump_json(imported.to_dict())
        if out.is_file() and read_bytes(out) not in (content, b""):
            keep = keep_previous if role_by_reading(out) is Role.CATALOG else keep_backup
            warn(f"The previous copy is kept in {keep(out)}.{summary}")
        write_atomic(out, content, Role.CATALOG)
    return imported


def _check_destination(out: Path, sources: Sequence[str], workspace: Path | None) -> None:
    from sotu_tui.files.guard import check_write, same_file
    from sotu_tui.files.roles import Role

    if any(same_file(out, Path(source)) for source in sources):
        raise InputError("This is one of the sources, and would be lost", path=out, mend="Name another file")
    with suppress(InputError):  # an import needs no settings; without them the guard goes by content
        open_from_options(workspace, catalogs=(out,))
    check_write(out, Role.CATALOG)


def _print_findings(findings: "Findings") -> None:
    say(f"Tools: {findings.tools:,}, costing {findings.schema_tokens:,} tokens in all")
    _print_names("No description", findings.no_description)
    _print_near_duplicates(findings.near_duplicate_groups)
    if findings.uncovered is None:
        say("\nNot covered by a gold query: unknown without --gold", style="bold")
    else:
        _print_names("Not covered by a gold query", findings.uncovered)
    if companions := findings.unknown_companions:
        named = [f"{name} (of {owner})" for owner, names in companions.items() for name in names]
        _print_names("Companions that are not in the catalog", named)
    say()
    costs = [(cost.name, f"{cost.tokens:,}", f"{cost.share:.1%}") for cost in findings.costliest]
    table(("Tool", "Tokens", "Share"), costs, title="Costliest schemas")


def _print_near_duplicates(groups: "Sequence[DuplicateGroup]") -> None:
    """A few groups of each server, so that one repetitive server does not hide the others."""
    by_server: dict[str, list[DuplicateGroup]] = {}
    for group in groups:
        by_server.setdefault(group.server, []).append(group)
    total = counted(len(groups), "group") if groups else "none"
    say(f"\nNear-duplicates: {total}", style="bold")
    most = max(_MOST_GROUPS_OF_A_SERVER, _MOST_GROUPS // max(len(by_server), 1))
    for server, own in list(by_server.items())[:_MOST_NAMED]:
        if server:
            tools = counted(sum(len(group.tools) for group in own), "tool")
            say(f"  {server}: {tools} in {counted(len(own), 'group')}")
        for group in own[:most]:
            say(f"    {listed(group.tools)} ({group.reason})")
        if own[most:]:
            say(f"    and {len(own) - most:,} more; --json has them all")


def _print_names(heading: str, names: Sequence[str]) -> None:
    _print_heading(heading, len(names))
    for name in names[:_MOST_NAMED]:
        say(f"  {visible(name)}")


def _print_heading(heading: str, count: int) -> None:
    rest = f" (the first {_MOST_NAMED} follow; --json has them all)" if count > _MOST_NAMED else ""
    say(f"\n{heading}: {f'{count:,}' if count else 'none'}{rest}", style="bold")


def _gist(description: str) -> str:
    text = " ".join(description[: 4 * _SUMMARY_CHARACTERS].split())
    return shortened(text, _SUMMARY_CHARACTERS)

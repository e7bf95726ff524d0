"""The edited catalog in the forms that other systems load, and as a patch for a person to review."""

import difflib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.other_systems import folded_description, for_other_systems
from sotu_tui.discovery.tool import Tool
from sotu_tui.files.documents import dump_json
from sotu_tui.files.roles import Role
from sotu_tui.files.wording import counted, listed
from sotu_tui.files.writing import write_atomic
from sotu_tui.workspace.assembly import open_catalog, unedited_catalog
from sotu_tui.workspace.overlay import read_edits
from sotu_tui.workspace.workspace import Workspace

_MCP_KEYS = ("title", "outputSchema", "annotations", "icons", "execution", "_meta")
_HINTS = {
    "read": {"readOnlyHint": True},
    "write": {"readOnlyHint": False, "destructiveHint": False},
    "destructive": {"readOnlyHint": False, "destructiveHint": True},
}


class Format(NamedTuple):
    summary: str
    file: str  # the name to suggest
    entry: Callable[[Tool], dict[str, Any]] | None = None  # None for the patch
    names: str = ".*"  # those that its readers accept
    key: str = ""  # that the list stands under


class Export(NamedTuple):
    content: bytes
    changes: list[dict[str, str]]  # the name, and the description before and after
    warnings: list[str]

    def save(self, path: Path) -> str:
        write_atomic(path, self.content, Role.CATALOG_EXPORT)
        return f"Wrote {path}, with {counted(len(self.changes), 'changed description')}."


def _entry(tool: Tool, schema_key: str, *kept: str) -> dict[str, Any]:
    own = for_other_systems(tool)
    entry = {"name": tool.name, "description": own["description"], schema_key: own["parameters"]}
    return entry | {key: own[key] for key in kept if own.get(key) is not None}


def _mcp_entry(tool: Tool) -> dict[str, Any]:
    entry = _entry(tool, "inputSchema", *_MCP_KEYS)
    return (
        entry
        if tool.side_effect is None
        else entry | {"annotations": entry.get("annotations") or _HINTS[tool.side_effect]}
    )


FORMATS = {
    "mcp": Format("the result of tools/list", "tools.mcp.json", _mcp_entry, r"[\w.-]{1,128}", "tools"),
    "openai": Format(
        "the tools of a Chat Completions request",
        "tools.openai.json",
        lambda tool: {"type": "function", "function": _entry(tool, "parameters", "strict")},
        r"[\w-]{1,64}",
    ),
    "anthropic": Format(
        "the tools of a Messages request",
        "tools.anthropic.json",
        lambda tool: _entry(tool, "input_schema", "input_examples", "strict", "defer_loading"),
        r"[\w-]{1,128}",
    ),
    "patch": Format("the changed descriptions, for a pull request", "descriptions.patch"),
}


def export_catalog(workspace: Workspace, format_name: str) -> Export:
    catalog, form = open_catalog(workspace), FORMATS[format_name]
    changes = _changes(unedited_catalog(workspace), catalog)
    warnings = []
    edits = read_edits(workspace.overlay_path)
    if any(edit.kind == "companion" or edit.target.startswith("discovery.weights.") for edit in edits):
        warnings.append("Accepted weights and companions are not exported: only sotu's rankers read them.")
    if form.entry is None:
        warnings += [] if changes else ["No description has changed, so the patch is empty."]
        return Export("".join(map(_as_patch, changes)).encode(errors="replace"), changes, warnings)
    if refused := [tool.name for tool in catalog if not re.fullmatch(form.names, tool.name, re.ASCII)]:
        warnings.append(
            f"These names are kept, but the {format_name} format may refuse them: {listed(refused, 5)}."
        )
    entries = list(map(form.entry, catalog))
    return Export(dump_json({form.key: entries} if form.key else entries), changes, warnings)


def unshipped_tools(workspace: Workspace) -> list[str]:
    """Those whose accepted edits the catalog's own files do not have yet."""
    source, edited = unedited_catalog(workspace), open_catalog(workspace)
    return [
        tool.name
        for tool in edited
        if tool is not source[tool.name] and folded_description(tool) != folded_description(source[tool.name])
    ]


def _changes(source: Catalog, edited: Catalog) -> list[dict[str, str]]:
    return [
        {"name": tool.name, "before": before, "after": after}
        for tool in edited
        if (before := source[tool.name].description) != (after := folded_description(tool))
    ]


def _as_patch(change: dict[str, str]) -> str:
    name = " ".join(change["name"].split())
    before, after = change["before"].splitlines(), change["after"].splitlines()
    lines = difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", n=len(before), lineterm="")
    return "".join(f"{line}\n" for line in lines)

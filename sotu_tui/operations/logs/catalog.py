"""The tools in the logs as a catalog, for a workspace that has no other."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sotu_tui.files.documents import dump_json, read_document
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.logs.store import TurnStore
from sotu_tui.operations.labels.saving import name_in_settings
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Workspace

CATALOG_FILE = "log-catalog.json"


def logged_tools(store: TurnStore) -> list[dict[str, Any]]:
    """Those that the logs define, and by name alone those that they only offer or call."""
    tools = {tool["name"]: tool for tool in store.tools()}
    for name in store.tool_names():
        tools.setdefault(name, {"name": name, "description": "", "inputSchema": {}})
    return [tools[name] for name in sorted(tools) if name]


def has_log_catalog(workspace: Workspace) -> bool:
    return workspace.catalog_paths == (_path(workspace),)


def update_log_catalog(workspace: Workspace, store: TurnStore) -> tuple[Workspace, int]:
    """The workspace with a catalog, and how many tools that gained. A description that it has stays."""
    if workspace.catalog_paths and not has_log_catalog(workspace):
        return workspace, 0
    path, logged = _path(workspace), logged_tools(store)
    if not logged:
        return workspace, 0
    workspace.before_write(path)
    with locked(path):
        document = read_document(path).value if path.exists() else {"tools": []}
        tools = document.get("tools") if isinstance(document, dict) else None
        if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
            return workspace, 0  # someone has made it their own
        kept = {tool.get("name"): tool for tool in tools}
        new = {
            tool["name"]: kept.get(tool["name"], {}) | tool
            for tool in logged
            if tool["name"] not in kept or (tool["description"] and not kept[tool["name"]].get("description"))
        }
        if new:
            write_atomic(path, dump_json(document | {"tools": list((kept | new).values())}), Role.CATALOG)
    if workspace.catalog_paths:
        return workspace, len(new)
    sources = workspace.sources
    if workspace.settings_path:
        name_in_settings(workspace.settings_path, "catalog", CATALOG_FILE)
    else:
        sources = replace(sources, catalogs=(path,))
    return open_workspace(sources, notify=workspace.notify), len(new)


def _path(workspace: Workspace) -> Path:
    return workspace.root / CATALOG_FILE if workspace.root else workspace.state_file(CATALOG_FILE)

"""The servers that an MCP client's file lists, wherever that client keeps them."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sotu_tui.discovery.readers.fields import find, is_disabled
from sotu_tui.discovery.readers.lookalikes import is_server
from sotu_tui.discovery.readers.mcp_servers import Server, read_server
from sotu_tui.errors import InputError
from sotu_tui.files.documents import parse_json
from sotu_tui.files.source import Source
from sotu_tui.files.toml_files import read_toml
from sotu_tui.files.wording import listed

_STRING = r'("(?:[^"\\\n]|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])")


class Entry(NamedTuple):
    name: str
    settings: Any
    path: Path
    project: Path | None = None

    @property
    def is_enabled(self) -> bool:
        return not is_disabled(self.settings)

    def read(self) -> Server:
        return read_server(*self)


def listed_servers(source: Source) -> dict[str, Entry] | None:
    """By name; None if this is not a client's file."""
    document, path = _document(source), Path(source.path or "")
    if not isinstance(document, Mapping):
        return None
    servers, projects = _servers(document), _projects(document, source)
    if servers is None and not projects:
        return None
    entries = {str(name): Entry(str(name), settings, path) for name, settings in (servers or {}).items()}
    for folder, own in projects.items():
        project = Path(folder) if Path(folder).is_dir() else None
        entries |= {name: Entry(name, settings, path, project) for name, settings in own.items()}
    return entries


def _document(source: Source) -> Any:
    """Codex writes TOML. VS Code, Cursor and Zed allow comments and trailing commas in their JSON."""
    if source.folder:
        return None
    if Path(source.path or "").suffix.lower() == ".toml":
        return read_toml(Path(source.path or ""))
    if isinstance(source.value, Mapping | list):
        return source.value
    plain = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), source.text)
    with suppress(InputError):
        return parse_json(_LAST_COMMA.sub(lambda found: found[1] or "", plain))
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(source.text)


def _servers(document: Mapping[str, Any]) -> Mapping[str, Any] | None:
    for key in ("mcpservers", "contextservers"):
        if isinstance(servers := find(document, key), Mapping):
            return servers
    # OpenAPI says `servers` too, of a list. VS Code's settings hold them under `mcp`, and OpenCode's in it.
    inner = find(document, "mcp")
    nested = find(inner, "servers") if isinstance(inner, Mapping) else None
    for servers in (find(document, "servers"), nested, inner):
        if isinstance(servers, Mapping) and any(map(is_server, servers.values())):
            return servers
    return None


def _projects(document: Mapping[str, Any], source: Source) -> dict[str, Mapping[str, Any]]:
    """Claude Code keeps servers for each project's folder: those of the one that we are in, if it has any."""
    projects = find(document, "projects")
    found = {
        str(folder): servers
        for folder, project in (projects.items() if isinstance(projects, Mapping) else ())
        if isinstance(project, Mapping) and (servers := _servers(project))
    }
    if here := next((str(each) for each in (Path.cwd(), *Path.cwd().parents) if str(each) in found), None):
        return {here: found[here]}
    if len(found) > 1:
        source.warn(f"The servers of its projects are not read. Run this in one of: {listed([*found], 5)}.")
        return {"": {}}
    return found

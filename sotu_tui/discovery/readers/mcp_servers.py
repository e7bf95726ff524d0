"""How to reach an MCP server: as typed, or as MCP clients keep it in their `mcpServers` file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sotu_tui.discovery.readers.fields import find
from sotu_tui.discovery.readers.lookalikes import is_server
from sotu_tui.errors import InputError
from sotu_tui.files.wording import kind_of
from sotu_tui.privacy.masking import public_spec
from sotu_tui.retrievers.specs import expand_variables, parse_spec, split_command


@dataclass(frozen=True, slots=True)
class Server:
    name: str  # empty when it was typed; it is then known by the name that it gives itself
    command: tuple[str, ...] = field(default=(), repr=False)
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    folder: Path | None = None
    uses_sse: bool = False

    @property
    def label(self) -> str:
        return self.name or public_spec(self.url or " ".join(self.command))


def names_server(source: str) -> bool:
    return source.lower().startswith(("cmd:", "http://", "https://"))


def typed_server(source: str, headers: Mapping[str, str]) -> Server:
    parse_spec(source)  # refuses a malformed one
    kind, _, command = source.strip().partition(":")
    return (
        Server("", split_command(command))
        if kind.lower() == "cmd"
        else Server("", url=source, headers=headers)
    )


def server_entries(document: Any) -> Mapping[str, Any] | None:
    """The servers by name, if this is a client's file. VS Code says `servers`, as OpenAPI does of a list."""
    if not isinstance(document, Mapping):
        return None
    if isinstance(entries := find(document, "mcpservers"), Mapping):
        return entries
    entries = find(document, "servers")
    return entries if isinstance(entries, Mapping) and any(map(is_server, entries.values())) else None


def read_server(name: str, entry: Any, path: Path) -> Server:
    try:
        return _read_server(name, entry, path)
    except InputError as error:
        raise InputError(error.problem, path=path, field=name, mend=error.mend) from None


def _read_server(name: str, entry: Any, path: Path) -> Server:
    if not isinstance(entry, Mapping):
        raise InputError("This should be an object", mend='Give the server a "command" or a "url"')
    url = find(entry, "url") or find(entry, "serverurl") or find(entry, "httpurl")
    if isinstance(url, str):
        uses_sse = "sse" in (find(entry, "type"), find(entry, "transport")) or url.rstrip("/").endswith(
            "/sse"
        )
        return Server(name, url=url, headers=_texts(entry, "headers"), uses_sse=uses_sse)
    command, arguments = find(entry, "command"), find(entry, "args") or []
    if not isinstance(command, str) or not command:
        raise InputError("This server has no way to reach it", mend='Give it a "command" or a "url"')
    if not isinstance(arguments, list):
        raise InputError('Its "args" should be a list', mend='Write "args": ["first", "second"]')
    # Editors keep the file in a hidden folder of the project, and start its servers in the project.
    project = path.absolute().parent
    project = project.parent if project.name.startswith(".") else project

    def expanded(value: Any) -> str:
        text = _text(value).replace("${workspaceFolder}", str(project))
        return expand_variables(text, "The server", braces_only=True)

    return Server(
        name,
        tuple(map(expanded, (command, *arguments))),
        environment={key: expanded(value) for key, value in _texts(entry, "env").items()},
        folder=project / expanded(find(entry, "cwd") or "."),
    )


def _texts(entry: Mapping[str, Any], key: str) -> dict[str, str]:
    values = find(entry, key) or {}
    if not isinstance(values, Mapping):
        raise InputError(f'Its "{key}" should be an object', mend=f'Write "{key}": {{"NAME": "value"}}')
    return {name: _text(value) for name, value in values.items() if value is not None}


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise InputError(f"One of its values is {kind_of(value)}, where text belongs", mend="Correct it")
    if "${input:" in str(value):
        raise InputError("It takes an ${input:…} from an editor", mend="Use an environment variable: ${NAME}")
    return str(value).lower() if isinstance(value, bool) else str(value)

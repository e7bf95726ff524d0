"""How to reach an MCP server: as typed, or as one entry of a client's file."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sotu_tui.discovery.readers.fields import find
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_text
from sotu_tui.files.wording import kind_of
from sotu_tui.privacy.masking import public_spec
from sotu_tui.retrievers.specs import expand_variables, parse_spec, split_command

_BARE_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)")
_OPENCODE_VARIABLE = re.compile(r"(?<!\$)(?=\{env:\w+\})")
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*))""", re.M
)


@dataclass(frozen=True, slots=True)
class Server:
    name: str  # empty when it was typed; it is then known by the name that it gives itself
    command: tuple[str, ...] = field(default=(), repr=False)
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    folder: Path | None = None
    uses_sse: bool = False
    included: tuple[str, ...] | None = None  # None for every tool
    excluded: tuple[str, ...] = ()

    def offers(self, tool: str) -> bool:
        return tool not in self.excluded and (self.included is None or tool in self.included)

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


def read_server(name: str, entry: Any, path: Path, project: Path | None = None) -> Server:
    """Its program starts in `project`, or else in the project that holds the file."""
    if project is None:  # editors keep the file in a hidden folder of the project
        folder = path.absolute().parent
        project = folder.parent if folder.name.startswith(".") else folder
    try:
        if not isinstance(entry, Mapping):
            raise InputError("This should be an object", mend='Give the server a "command" or a "url"')
        url = find(entry, "url") or find(entry, "serverurl") or find(entry, "httpurl")
        server = _remote(name, url, entry) if isinstance(url, str) else _local(name, entry, project)
        excluded = _tool_names(entry, "excludetools", "disabledtools") or ()
        return replace(server, included=_tool_names(entry, "includetools", "enabledtools"), excluded=excluded)
    except InputError as error:
        raise InputError(error.problem, path=error.path or path, field=name, mend=error.mend) from None


def _remote(name: str, url: str, entry: Mapping[str, Any]) -> Server:
    uses_sse = "sse" in (find(entry, "type"), find(entry, "transport")) or url.rstrip("/").endswith("/sse")
    headers = _texts(entry, "headers") | _texts(entry, "httpheaders")
    # Codex names variables, and leaves a header out when its variable is not set.
    from_variables = _texts(entry, "envhttpheaders").items()
    headers |= {header: f"${{{variable}}}" for header, variable in from_variables if os.environ.get(variable)}
    if variable := find(entry, "bearertokenenvvar"):
        headers["Authorization"] = f"Bearer ${{{_text(variable)}}}"
    return Server(name, url=_text(url), headers=headers, uses_sse=uses_sse)


def _local(name: str, entry: Mapping[str, Any], project: Path) -> Server:
    command, arguments = find(entry, "command"), find(entry, "args") or []
    words = command if isinstance(command, list) else [command]
    if not words or not isinstance(words[0], str) or not words[0]:
        raise InputError(
            "This entry does not say how to reach the server", mend='Give it a "command" or a "url"'
        )
    if not isinstance(arguments, list):
        raise InputError('Its "args" should be a list', mend='Write "args": ["first", "second"]')
    environment = _env_file(project / _expanded(file, project)) if (file := find(entry, "envfile")) else {}
    for key, value in (_texts(entry, "env") | _texts(entry, "environment")).items():
        is_variable = _BARE_VARIABLE.fullmatch(value) and value.isupper()  # so an unset one is refused
        environment[key] = _expanded(f"${{{value[1:]}}}" if is_variable else value, project)
    return Server(
        name,
        tuple(_expanded(word, project, left_to_it=environment) for word in (*words, *arguments)),
        environment=environment,
        folder=project / _expanded(find(entry, "cwd") or ".", project),
    )


def _expanded(value: Any, project: Path, left_to_it: Mapping[str, str] | None = None) -> str:
    """Only some clients read `$NAME`, so one that is not set stays as it is: it may be part of a password."""
    of_editor = {
        **dict.fromkeys(("workspaceFolder", "workspaceRoot"), str(project)),
        **dict.fromkeys(("pathSeparator", "/"), os.sep),
        "workspaceFolderBasename": project.name,
        "userHome": str(Path.home()),
    }

    def braced(found: re.Match[str]) -> str:
        is_ours = os.environ.get(found[1]) and found[1] not in (left_to_it or {})
        return f"${{{found[1]}}}" if is_ours else found[0]

    text = _BARE_VARIABLE.sub(braced, _text(value))
    for variable, meaning in of_editor.items():
        text = text.replace(f"${{{variable}}}", meaning)
    return expand_variables(text, "The server", braces_only=True)


def _env_file(path: Path) -> dict[str, str]:
    text = read_text(path, allow_empty=True).replace("\r\n", "\n")
    return {
        name: double.replace("\\n", "\n").replace('\\"', '"') or single or bare.partition(" #")[0].strip()
        for name, double, single, bare in _ASSIGNMENT.findall(text)
    }


def _tool_names(entry: Mapping[str, Any], *keys: str) -> tuple[str, ...] | None:
    names = next((names for key in keys if (names := find(entry, key)) is not None), None)
    if names is not None and not isinstance(names, list):
        raise InputError("Its tools to include or exclude should be a list", mend='Write ["first", "second"]')
    return None if names is None else tuple(map(_text, names))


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
    return str(value).lower() if isinstance(value, bool) else _OPENCODE_VARIABLE.sub("$", str(value))

"""A tool's name with its server in front, as clients and gateways write it, or without."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from sotu_tui.discovery.tool import Tool, ToolItems
from sotu_tui.retrievers.names import NamedItems

_SEPARATOR = re.compile(r"__|[./]")
_WORD = re.compile(r"[^\W_]+")
_SAYS_NOTHING = ("mcp", "server", "servers")  # "github-mcp-server" is the server that a client calls "github"
_MOST_PARTS = 8
_MOST_REMEMBERED = 100_000


class _Match(NamedTuple):
    tools: tuple[str, ...]
    assumed_server: str = ""  # the name has one, and the catalog does not say which the tool's is


class QualifiedItems(ToolItems, NamedItems):
    """The index is built for the first name that is not a tool's own, so most catalogs never pay for it."""

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        super().__init__(tools)
        self._matches: dict[str, _Match] = {}

    def meanings(self, names: Iterable[str], *, are_labels: bool) -> dict[str, tuple[str, ...]]:
        matches = {name: self._match(name) for name in names if name not in self._tools}
        if are_labels and matches:
            former = self._by_former_name
            matches |= {name: _Match(tuple(former[name])) for name in matches if name in former}
        # `docs__search` and `mail__search` are two tools. If the catalog has one `search`, neither is sure.
        assumed: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for match in matches.values():
            if match.assumed_server:
                assumed[match.tools].add(match.assumed_server)
        return {
            name: match.tools
            for name, match in matches.items()
            if match.tools and not (match.assumed_server and len(assumed[match.tools]) > 1)
        }

    def server_of(self, name: str) -> str:
        tool = self._tools.get(name)
        return (tool.server or tool.origin) if tool else ""

    def _match(self, name: str) -> _Match:
        if (match := self._matches.get(name)) is None:
            match = self._look_up(name)
            if len(self._matches) < _MOST_REMEMBERED:
                self._matches[name] = match
        return match

    def _look_up(self, name: str) -> _Match:
        by_ending = self._by_ending
        if name in by_ending:
            return _Match(tuple(by_ending[name]))
        readings = [(server, by_ending[rest]) for server, rest in _splits(name) if rest in by_ending]
        for server, holders in readings:
            if served := tuple(tool for tool, servers in holders.items() if server in servers):
                return _Match(served)
        for server, holders in readings[:1]:
            if not server:  # `mcp__tool`
                return _Match(tuple(holders))
            unplaced = tuple(tool for tool in holders if not self._tools[tool].server)
            # A tool that has another server in its own name is not this one, but makes it less sure.
            if server not in self._servers and any(map(name.endswith, unplaced)):
                return _Match(unplaced, server)
        return _Match(())

    @cached_property
    def _by_ending(self) -> dict[str, dict[str, set[str]]]:
        """By a name without its server: each tool that has it, and the servers that may stand in front."""
        index: dict[str, dict[str, set[str]]] = defaultdict(dict)
        for tool in self._tools.values():
            own = {server_key(server) for server in (tool.server, tool.origin) if server}
            index[tool.name][tool.name] = own
            for server, rest in _splits(tool.name):
                index[rest][tool.name] = own | {server}
            for joiner in "_-" if tool.server else "":  # as FastMCP and LiteLLM join them
                index[f"{tool.server}{joiner}{bare_name(tool)}"][tool.name] = own
        return dict(index)

    @cached_property
    def _servers(self) -> set[str]:
        named = {server for tool in self._tools.values() for server in (tool.server, tool.origin)}
        return set(map(server_key, named))

    @cached_property
    def _by_former_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for tool in self._tools.values():
            for name in tool.former_names:
                index.setdefault(name, []).append(tool.name)
        return index


def bare_name(tool: Tool) -> str:
    """Its name as its server gives it, without what merging put in front."""
    own = {server_key(server) for server in (tool.server, tool.origin) if server}
    front, _, rest = tool.name.partition("__")
    return rest if rest and server_key(front) in own else tool.name


def differ_only_in_qualifier(one: str, other: str) -> bool:
    """As `search`, `docs/search` and `mcp__docs__search` do, and `mail__search` and `docs__search` do not."""
    ours, theirs = ({("", name), *_splits(name)} for name in (one, other))
    return any(
        rest == their_rest and (server == their_server or not server or not their_server)
        for server, rest in ours
        for their_server, their_rest in theirs
    )


def server_key(server: str) -> str:
    return "".join(word for word in _WORD.findall(server.casefold()) if word not in _SAYS_NOTHING)


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read it as a server and the rest, the longest rest first."""
    for _, separator in zip(range(_MOST_PARTS), _SEPARATOR.finditer(name), strict=False):
        if separator.start() and separator.end() < len(name):
            yield server_key(name[: separator.start()]), name[separator.end() :]

"""What to send to an MCP server's search tool, and the names in its answer. No standard says either."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sotu_tui.discovery.readers.fields import find, fold_key, server_named_by
from sotu_tui.discovery.readers.formats.tool_lists import read_value
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.documents import parse_json
from sotu_tui.files.source import Source
from sotu_tui.files.wording import listed
from sotu_tui.retrievers.base import Request
from sotu_tui.retrievers.names import own_names
from sotu_tui.retrievers.replies import CallFailed, Returned, brief, parse_reply
from sotu_tui.retrievers.specs import Items

_QUERIES = ("query", "q", "queries", "searchquery", "search", "text", "keywords", "pattern")
_LIMITS = ("k", "topk", "limit", "maxresults", "numresults", "nresults", "topn", "maxtools", "count")
_LISTS = ("result", "results", "tools", "matches", "candidates", "hits", "items", "data")
# The deepest headings come first, since a shallower one is usually the answer's title.
_NAME = r"[*`]*([\w./:-]*\w)[*`]*"
_NAMES_IN_MARKDOWN = (
    *(re.compile(rf"^{'#' * depth} +(?:\d+\. +)?{_NAME}\s*$", re.MULTILINE) for depth in (3, 2)),
    re.compile(rf"^(?:[-*]|\d+[.)]) +{_NAME}(?=\s*$|:| [-–—(])", re.MULTILINE),
)
_FOUND_NOTHING = re.compile(r"\s*($|no\b|nothing\b|0 )", re.IGNORECASE)


class SearchTool(NamedTuple):
    name: str
    query: str  # the parameters that take the query and K
    limit: str | None
    properties: Mapping[str, Mapping[str, Any]]

    @classmethod
    def among(cls, entries: list[Any], name: str) -> "SearchTool":
        tools = {tool.name: tool for tool in read_value({"tools": entries}, Source.of_value(None)).tools}
        if (tool := tools.get(name)) is None:
            mend = did_you_mean(name, tools) or f"Its tools are: {listed([*tools], 10) or 'none'}"
            raise InputError(f"The server has no tool '{name}'", mend=mend)
        if tool.side_effect == "destructive":
            raise InputError(f"'{name}' is marked as destructive", mend="Name the server's search tool")
        declared = tool.parameters.get("properties") or {}
        properties = {key: own for key, own in declared.items() if isinstance(own, Mapping)}
        required = tool.parameters.get("required") or []
        by_folded = {fold_key(key): key for key in properties}
        limit = next((by_folded[key] for key in _LIMITS if key in by_folded), None)
        usual = [by_folded[key] for key in _QUERIES if key in by_folded]
        needed = [key for key in required if key != limit and key in properties]
        possible = needed or usual or [key for key, own in properties.items() if own.get("type") == "string"]
        if not possible or len(needed) > 1 or (len(possible) > 1 and not usual):
            takes = listed([*properties], 10) or "nothing"
            problem = f"Cannot tell how to give '{name}' a query. It takes: {takes}"
            raise InputError(problem, mend="Call it from a python: retriever")
        return cls(name, possible[0], limit, properties)

    def arguments(self, request: Request) -> dict[str, Any]:
        takes_list = self.properties[self.query].get("type") == "array"
        arguments: dict[str, Any] = {self.query: [request.query] if takes_list else request.query}
        if self.limit:
            most = self.properties[self.limit].get("maximum")
            arguments[self.limit] = min(request.k, int(most)) if isinstance(most, int | float) else request.k
        return arguments


def candidates_in(structured: Any, texts: Sequence[str], items: Items) -> list[Returned]:
    """From the structured result if it lists any, or else from the text, as JSON or Markdown."""
    entries = _list_in(structured)
    if entries is None:
        entries = [entry for text in texts for entry in _entries_in(text)]
    return parse_reply([_named(entry, items) for entry in entries])


def _list_in(value: Any) -> list[Any] | None:
    if isinstance(value, Mapping):
        inner = (_list_in(find(value, key)) for key in _LISTS)
        lists = [each for each in value.values() if isinstance(each, list)]
        only = lists[0] if len(lists) == 1 and not _name_of(value) else None
        return next((entries for entries in inner if entries is not None), only)
    return value if isinstance(value, list) else None


def _entries_in(text: str) -> list[Any]:
    with suppress(InputError):
        value = parse_json(text)
        return [value] if (entries := _list_in(value)) is None else entries
    for pattern in _NAMES_IN_MARKDOWN:
        if names := pattern.findall(text):
            return names
    if _FOUND_NOTHING.match(text):
        return []
    if all(len(line.split()) < 2 for line in text.splitlines()):
        return text.split()
    raise CallFailed(f"Found no tool names in the reply: {brief(text)}")


def _name_of(entry: Mapping[str, Any]) -> Any:
    name = next(filter(None, (find(entry, key) for key in ("name", "toolname", "tool", "function"))), None)
    return _name_of(name) if isinstance(name, Mapping) else name


def _named(entry: Any, items: Items) -> Any:
    """A gateway may give the server beside a name that several of its servers have."""
    if not isinstance(entry, Mapping) or not (name := _name_of(entry)):
        return entry
    if items is not None and (server := server_named_by(entry)):
        qualified = f"{server}__{name}"
        is_known = qualified in items or own_names([qualified], items, are_labels=False)
        name = qualified if is_known else name
    return {**entry, "name": name}

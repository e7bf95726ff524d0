"""Tools in JSON, JSON Lines or YAML, found through the wrappers that APIs and people put around them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from sotu_tui.discovery.catalog import FORMAT_VERSION
from sotu_tui.discovery.readers.fields import (
    MAY_BE_PARAMETERS,
    OBJECT,
    SYNONYMS,
    FieldError,
    field_of,
    find,
    fold_key,
    is_disabled,
    read_tool,
    server_named_by,
)
from sotu_tui.discovery.readers.formats import openapi
from sotu_tui.discovery.readers.listing import Listing, merge
from sotu_tui.discovery.readers.lookalikes import refuse_lookalike
from sotu_tui.discovery.tool import Tool
from sotu_tui.errors import InputError
from sotu_tui.files.documents import check_format_version
from sotu_tui.files.limits import MAX_NESTING, MAX_TOOLS, check_count, too_deep
from sotu_tui.files.source import Source
from sotu_tui.files.wording import kind_of, listed

_LISTS = ("tools", "functiondeclarations", "functions")
_ENVELOPES = ("result", "data", "toolconfig", "catalog")
_ONE_TOOL = ("function", "toolspec", "custom", "tool")
_METADATA = ("formatversion", "toolcatalogversion", "jsonrpc", "nextcursor")
_NOT_TOOLS = ("prompts", "resources", "resourcetemplates", "messages")  # these have names too
# Keys that other catalogs use for what we would search.
_LIKELY_MEANT = {
    **dict.fromkeys(MAY_BE_PARAMETERS, "parameters"),
    **dict.fromkeys(("doc", "docstring", "details", "longdescription"), "description"),
    "tags": "keywords",
    "synonyms": "aliases",
}
_EXPECTED = 'A catalog is a list of tools, each with a "name", or an object with such a list under "tools"'

# Where a value stands: its line in JSON Lines, and the keys and positions that lead to it.
Place = tuple[int | None, str]


def recognises(source: Source) -> bool:
    return isinstance(source.value, list | Mapping)


def read(source: Source) -> Listing:
    document = source.document
    if document.lines:
        return read_entries(document.value, document.lines, source)
    return read_value(document.value, source)


def read_value(value: Any, source: Source) -> Listing:
    reader = _ToolFinder("catalog", source)
    reader.read(value, (None, ""), 0)
    return reader.finish()


def read_entries(entries: Sequence[Any], lines: Sequence[int | None], source: Source) -> Listing:
    """The values of a JSON Lines file or the rows of a table, each with its line."""
    check_count(len(entries), MAX_TOOLS, "tools", path=source.path)
    reader = _ToolFinder("catalog", source)
    for entry, line in zip(entries, lines, strict=True):
        reader.read_entry(entry, (line, ""), 0)
    return reader.finish()


class _ToolFinder:
    def __init__(self, label: str, source: Source) -> None:
        self._listing = Listing(label)
        self._source, self._path = source, source.path
        self._unread: list[str] = []
        self._seen: dict[tuple[str, str], tuple[Tool, Place]] = {}  # by server and name
        self._groups: list[Listing] = []
        self._repeated: list[str] = []
        self._built_in: list[str] = []
        self._has_next_page = False

    def read(self, value: Any, place: Place, depth: int) -> None:
        if depth > MAX_NESTING:
            raise too_deep(self._path)
        if isinstance(value, list | tuple):
            check_count(len(value), MAX_TOOLS, "tools", path=self._path)
            line, field = place
            for position, entry in enumerate(value):
                self.read_entry(entry, (line, f"{field}[{position}]"), depth + 1)
        elif isinstance(value, Mapping):
            self._read_object(value, place, depth + 1)
        else:
            raise self._error(f"Expected tools here, not {kind_of(value)}", place, _EXPECTED)

    def read_entry(self, entry: Any, place: Place, depth: int) -> None:
        """One member of a list: a tool, or a page or group of tools."""
        if isinstance(entry, OBJECT):
            if len(entry) == 2 and "type" in entry and isinstance(inner := entry.get("function"), dict):
                self._add_entry(inner, _inside(place, "function"))  # OpenAI's, with nothing beside it
            elif "name" not in entry or "tools" in entry or "function" in entry or "query" in entry:
                self._read_unusual_entry(entry, place, depth)
            else:
                self._add_entry(entry, place)
        elif isinstance(entry, Tool):
            self._add(entry, place)
        elif isinstance(entry, str) and len(entry.split()) == 1:
            self._add(Tool(entry.strip()), place)
        elif isinstance(entry, list):
            self.read(entry, place, depth)
        elif entry is None:
            self._built_in.append("null")
        else:
            raise self._error(f"Expected a tool here, not {kind_of(entry)}", place, _EXPECTED)

    def finish(self) -> Listing:
        listing = self._listing
        listing.tools = [tool for tool, _ in self._seen.values()]
        notes = _unread_keys(listing.tools)
        if self._unread:
            notes.append(f"Not read, because another key gives the tool or the list: {listed(self._unread)}.")
        if off := [tool.name for tool in listing.tools if tool.extra and is_disabled(tool.extra)]:
            notes.append(f"Tools that are marked as disabled are ranked like the others: {listed(off)}.")
        if self._repeated:
            notes.append(f"Tools listed twice, identically, were read once: {listed(self._repeated)}.")
        if self._built_in:
            notes.append(
                f"A provider's own entries have no name, and were left out: {listed(self._built_in)}."
            )
        if self._has_next_page:
            notes.append("This is one page of a longer list; 'sotu catalog import' fetches every page.")
        for note in notes:
            self._source.warn(note)
        return merge([*_by_server(listing), *self._groups])

    def _read_unusual_entry(self, entry: Mapping[str, Any], place: Place, depth: int) -> None:
        for key, inner in entry.items():
            if fold_key(str(key)) in _ONE_TOOL and isinstance(inner, Mapping):
                beside = {k: v for k, v in entry.items() if k != key and fold_key(str(k)) != "type"}
                hidden = (k for k, v in beside.items() if field_of(k) and v and inner.get(k, v) != v)
                self._unread += [_inside(place, k)[1] for k in hidden]
                return self._add_entry({**beside, **inner}, _inside(place, key))
        refuse_lookalike(entry, self._path)
        name = next((value for key, value in entry.items() if field_of(key) == "name"), None)
        if isinstance(name, str) and _is_server(entry):
            self._read_group(name, find(entry, "tools"), _inside(place, "tools"), depth)
            about = entry.get("description") if entry.get("type") == "namespace" else None
            if about and isinstance(about, str):  # OpenAI's tool search reads it, so ours does
                group = self._groups[-1]
                group.tools = [replace(tool, keywords=(*tool.keywords, about)) for tool in group.tools]
            return None
        if name is None:
            filled = {key: inner for key, inner in entry.items() if inner is not None}  # an SDK writes nulls
            kinds = _provider_tools(filled)
            self._built_in += kinds
            if self._read_wrapper(filled, place, depth) or kinds:
                return None
        return self._add_entry(entry, place)

    def _read_object(self, value: Mapping[str, Any], place: Place, depth: int) -> None:
        if openapi.is_description(value):
            return self._groups.append(replace(openapi.read_description(value, self._source), label="api"))
        is_top = not place[1]
        if is_top:
            refuse_lookalike(value, self._path)
        if self._read_wrapper(value, place, depth):
            return None
        if _is_one_tool(value):
            return self.read_entry(value, place, depth)
        entries = {key: inner for key, inner in value.items() if fold_key(str(key)) not in _METADATA}
        groups = {key: inner for key, inner in entries.items() if _holds_tools(inner)}
        for key, inner in groups.items():
            if len(groups) == 1 and isinstance(inner, list):  # a wrapper such as "items" is no server
                self.read(inner, _inside(place, key), depth + 1)
            else:
                self._read_group(str(key), inner, _inside(place, key), depth)
        if groups:
            self._note_unread(entries, groups, place)
            return self._note_metadata(value)
        if is_top and len(entries) < len(value):
            raise self._error('There is no "tools" list', place, _EXPECTED)
        return self._read_by_name(entries, place)

    def _read_wrapper(self, value: Mapping[str, Any], place: Place, depth: int) -> bool:
        keys = {fold_key(str(key)): key for key in value}
        if "jsonrpc" in keys and "error" in keys:
            raise self._error("This is a server's error reply, not its tools", place, "List the tools again")
        lists = [keys[name] for name in _LISTS if name in keys]
        envelopes = [keys[name] for name in _ENVELOPES if name in keys and _holds_tools(value[keys[name]])]
        is_map_of_descriptions = _all_text(value) and len(keys.keys() - {*_LISTS, *_METADATA}) > 1
        if is_map_of_descriptions or not (lists or envelopes):
            return False
        self._note_metadata(value)
        chosen = [key for key in lists if value[key] is not None] or lists or envelopes
        self._note_unread(value, chosen, place)
        for key in chosen:
            if server := server_named_by(value):
                self._read_group(server, value[key], _inside(place, key), depth)
            else:
                self.read(value[key], _inside(place, key), depth + 1)
        return True

    def _note_unread(self, value: Mapping[str, Any], read: Collection[str], place: Place) -> None:
        others = (key for key in value if key not in read and fold_key(str(key)) not in _NOT_TOOLS)
        self._unread += [_inside(place, key)[1] for key in others if _holds_tools(value[key])]

    def _note_metadata(self, value: Mapping[str, Any]) -> None:
        if (stated := find(value, "formatversion")) is not None:
            check_format_version({"format_version": stated}, FORMAT_VERSION, path=self._path)
        if isinstance(version := find(value, "toolcatalogversion"), str | int | float):
            self._listing.version = str(version)
        self._has_next_page = bool(find(value, "nextcursor"))

    def _read_group(self, label: str, tools: Any, place: Place, depth: int) -> None:
        group = _ToolFinder(label, self._source)
        group.read(tools, place, depth + 1)
        self._groups.append(group.finish().served_by(label))

    def _read_by_name(self, entries: Mapping[str, Any], place: Place) -> None:
        check_count(len(entries), MAX_TOOLS, "tools", path=self._path)
        for name, inner in entries.items():
            if name in self._source.repeated_keys and not field_of(name):  # a tool would be lost
                raise self._error("This name is there twice", _inside(place, name), "Rename or remove one")
            if isinstance(inner, str) or inner is None:
                self._add_entry({"name": name, "description": inner}, _inside(place, name))
            elif isinstance(inner, Mapping) and (fields := set(map(field_of, inner)) - {None}):
                self._add_entry(inner if "name" in fields else {"name": name, **inner}, _inside(place, name))
            else:
                problem = f"Expected a tool or its description here, not {kind_of(inner)}"
                raise self._error(problem, _inside(place, name), _EXPECTED)

    def _add_entry(self, entry: Mapping[str, Any], place: Place) -> None:
        try:
            self._add(read_tool(entry), place)
        except FieldError as error:
            where = _inside(place, error.key) if error.key else place
            raise self._error(error.problem, where, error.mend) from None

    def _add(self, tool: Tool, place: Place) -> None:
        earlier, (line, field) = self._seen.setdefault((tool.server, tool.name), (tool, place))
        if earlier is tool:
            return
        if earlier != tool:
            first = f"line {line}" if line else field
            problem = f"The name {kind_of(tool.name)} is already that of another tool, at {first}"
            raise self._error(problem, place, "Rename or remove one, or keep them in separate catalogs")
        self._repeated.append(tool.name)

    def _error(self, problem: str, place: Place, mend: str) -> InputError:
        return InputError(problem, path=self._path, line=place[0], field=place[1] or None, mend=mend)


def _by_server(listing: Listing) -> list[Listing]:
    """One list may hold several servers' tools. Where their names clash, it is split, to be merged again."""
    if len({tool.name for tool in listing.tools}) == len(listing.tools):
        return [listing]
    parts: dict[str, Listing] = {}
    for tool in listing.tools:
        if tool.server not in parts:
            parts[tool.server] = replace(listing, label=tool.server or listing.label, tools=[])
        parts[tool.server].tools.append(tool)
    return list(parts.values())


def _inside(place: Place, key: object) -> Place:
    line, field = place
    return line, f"{field}.{key!s:.80}" if field else f"{key!s:.80}"


def _all_text(value: Mapping[str, Any]) -> bool:
    return all(isinstance(inner, str) for inner in value.values())


def _is_one_tool(value: Mapping[str, Any]) -> bool:
    """False for a map of names to descriptions, even when one of its tools is called `name`."""
    if any(isinstance(inner := find(value, key), Mapping) and find(inner, "name") for key in _ONE_TOOL):
        return True
    fields = {field_of(key): inner for key, inner in value.items()}
    name = fields.get("name")
    if not isinstance(name, str):
        return False
    return None not in fields or len(name.split()) == 1 or not _all_text(value)


def _is_server(entry: Mapping[str, Any]) -> bool:
    """A named list of tools. An agent that is offered as a tool may name its own tools too."""
    tools = find(entry, "tools")
    members = [*tools.values()] if isinstance(tools, Mapping) and tools else tools
    lists_tools = isinstance(members, list) and all(isinstance(tool, Mapping) for tool in members)
    return lists_tools and "parameters" not in map(field_of, entry)


def _holds_tools(value: Any, levels: int = 3) -> bool:
    if isinstance(value, list):
        first = value[0] if value and isinstance(value[0], Mapping) else {}
        fields = set(map(field_of, first))
        return "function" in first or ("name" in fields and bool(fields & {"description", "parameters"}))
    if not isinstance(value, Mapping) or not levels:
        return False
    return any(isinstance(find(value, key), list) for key in _LISTS) or any(
        _holds_tools(find(value, key), levels - 1) for key in _ENVELOPES
    )


def _provider_tools(entry: Mapping[str, Any]) -> list[str]:
    """The kinds in an entry such as OpenAI's `{"type": "web_search"}` or Gemini's `{"fileSearch": {…}}`."""
    if isinstance(kind := entry.get("type"), str):
        is_ours = kind in ("function", "object") or (kind == "custom" and any(map(field_of, entry)))
        return [] if is_ours or _holds_tools(entry) else [kind]
    if any(map(field_of, entry)) or server_named_by(entry):
        return []
    options = {key: inner for key, inner in entry.items() if fold_key(str(key)) not in _LISTS}
    is_built_in = all(
        isinstance(inner, Mapping) and not any(map(field_of, inner)) and not _holds_tools(inner)
        for inner in options.values()
    )
    return [*map(str, options)] if is_built_in else []


def _unread_keys(tools: list[Tool]) -> list[str]:
    """The keys that look mistyped, or like another name for a field."""
    owners = {key: tool.name for tool in tools for key in tool.extra}
    return [
        f"The key '{key}' (in {name}) is not read. Did you mean '{meant}'?"
        for key, name in list(owners.items())[:100]
        if (meant := _LIKELY_MEANT.get(fold_key(str(key))) or _closest_field(str(key)))
    ]


def _closest_field(key: str) -> str | None:
    return next(iter(get_close_matches(key.lower()[:40], SYNONYMS, n=1, cutoff=0.8)), None)

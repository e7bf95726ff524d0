"""Turns from what a record says followed a user's message, with the agent's own searches for tools."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from msgspec.structs import replace

from sotu_tui.logs.messages import Event, Kind
from sotu_tui.logs.turn import Origin, ToolError, Turn, once_each, turn_id
from sotu_tui.logs.values import as_text, first_of, unpacked

_LOOKS_LIKE_TOOL_SEARCH = re.compile(r"(?i)tools?[_.-]?search|(search|find|discover|retrieve)[_.-]?tools?\b")
_QUERY_ARGUMENTS = ("query", "q", "queries", "search", "keywords", "pattern", "description", "task")
_NAME = re.compile(r"\w[\w./-]*\w")


def with_events(
    turn: Turn, events: list[Event], search_tools: Collection[str], known_tools: Collection[str]
) -> list[Turn]:
    """The turn with what happened in it, and then a turn for each call of a search tool that was named."""
    calls = [event for event in events if event.kind is Kind.CALL]
    answered = list(_answered(events, turn.called[-1] if turn.called else ""))
    results = {id(call): result for call, result in answered}
    searches: list[Turn] = []
    named = []
    called = once_each(call.name for call in calls)
    searching = tuple(name for name in called if name in search_tools or _LOOKS_LIKE_TOOL_SEARCH.search(name))
    for call in calls:
        if call.name in searching:
            query, result = _searched_for(call.text), results.get(id(call))
            found = _found(result.text, known_tools) if result and not result.failed else None
            search = Turn(id=turn_id(turn.id, query), query=query, origin=Origin.SEARCH, offered=found)
            searches.append(replace(search, source=turn.source, at=turn.at))
            named.append(call.name in search_tools and bool(query))
        elif searches:
            searches[-1] = replace(searches[-1], called=once_each(searches[-1].called, [call.name]))
    said = [event.text for event in events if event.kind is Kind.SAID]
    also_offered = [search.offered or () for search in searches]
    whole = replace(
        turn,
        offered=None if turn.offered is None else once_each(turn.offered, *also_offered),
        called=called,
        search_tools=searching,
        searches=once_each(search.query for search in searches),
        errors=tuple(ToolError(call.name, result.text) for call, result in answered if result.failed),
        answer=said[-1] if said else "",
    )
    return [whole, *(search for search, is_named in zip(searches, named, strict=True) if is_named)]


def _answered(events: list[Event], called_before: str) -> Iterator[tuple[Event, Event]]:
    """Each result with its call: found by id, else by name, else the latest."""
    latest = Event(Kind.CALL, name=called_before)
    by_id: dict[str, Event] = {}
    by_name: dict[str, Event] = {}
    for event in events:
        if event.kind is Kind.CALL:
            latest = by_id[event.id] = by_name[event.name] = event
        elif event.kind is Kind.RESULT:
            yield (by_id.get(event.id) if event.id else None) or by_name.get(event.name, latest), event


def _searched_for(arguments: str) -> str:
    value = unpacked(arguments)
    if isinstance(value, dict):
        texts = (each for each in value.values() if isinstance(each, str))
        value = first_of(value, *_QUERY_ARGUMENTS) or next(texts, "")
    return (" ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)).strip()


def _found(result: str, known_tools: Collection[str]) -> tuple[str, ...] | None:
    """The tools that a search returned. In prose, only names that the log has elsewhere can be told."""
    value = unpacked(result)
    if isinstance(value, list | dict):
        names = once_each(_names(value))
        if names or not value or [] in (value.values() if isinstance(value, dict) else ()):
            return names
    return once_each(word for word in _NAME.findall(result) if word in known_tools) or None


def _names(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from [as_text(each)] if isinstance(each, str) and _NAME.fullmatch(each) else _names(each)
    elif isinstance(value, dict):
        if isinstance(name := first_of(value, "name", "tool_name", "tool"), str):
            yield as_text(name)
        else:
            for each in value.values():
                yield from _names(unpacked(each))

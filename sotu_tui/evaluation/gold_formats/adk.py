"""Google's Agent Development Kit: an eval set, or the older lists of `query` and `expected_tool_use`."""

import re
from collections.abc import Mapping
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldSet
from sotu_tui.evaluation.gold_formats.conversations import Exchange, gold_of, rows_of
from sotu_tui.files.documents import looks_like_json
from sotu_tui.files.source import Source
from sotu_tui.files.wording import kind_of, listed

_MARK = re.compile(r'"(eval_cases|evalCases|expected_tool_use)"\s*:')


def recognises(source: Source) -> bool:
    if not (looks_like_json(source.text) and _MARK.search(source.text, 0, 1 << 16)):
        return False
    return any(_conversations(source.document.value))


def read(source: Source) -> GoldSet:
    conversations = _conversations(source.value)
    if unscripted := [name for name, exchanges in conversations if not exchanges]:
        source.warn(f"Cases with no written conversation were left out: {listed(unscripted)}.")
    for name, exchanges in conversations:
        for each in exchanges:
            if not all(isinstance(call, str) and call for call in each.calls or ()):
                problem = f"A call that is expected for {kind_of(each.query)} has no tool's name"
                raise InputError(
                    problem, path=source.path, field=name or None, mend="Add it, or remove the call"
                )
    return gold_of((row for name, exchanges in conversations for row in rows_of(name, exchanges)), source)


def _conversations(value: Any) -> list[tuple[str, list[Exchange]]]:
    if cases := _members(value, "eval_cases"):
        return [
            (str(_get(case, "eval_id") or ""), [*map(_invocation, _members(case, "conversation"))])
            for case in cases
        ]
    rows = value if isinstance(value, list) else []
    if any(_members(row, "data") for row in rows):
        return [(str(_get(row, "name") or ""), [*map(_older_turn, _members(row, "data"))]) for row in rows]
    is_one_session = any(_get(row, "expected_tool_use") is not None for row in rows)
    return [("", [*map(_older_turn, rows)])] if is_one_session else []


def _invocation(turn: Any) -> Exchange:
    steps = _get(turn, "intermediate_data")
    events = _members(steps, "invocation_events")
    parts = (part for event in events for part in _members(_get(event, "content"), "parts"))
    calls = [*_members(steps, "tool_uses"), *filter(None, (_get(part, "function_call") for part in parts))]
    names = [_get(call, "name") for call in calls]
    return Exchange(_text(_get(turn, "user_content")), names, _text(_get(turn, "final_response")))


def _older_turn(turn: Any) -> Exchange:
    calls = [_get(call, "tool_name") or call for call in _members(turn, "expected_tool_use")]
    return Exchange(str(_get(turn, "query") or ""), calls, str(_get(turn, "reference") or ""))


def _text(content: Any) -> str:
    parts = (part for part in _members(content, "parts") if not _get(part, "thought"))
    return "\n".join(text for part in parts if isinstance(text := _get(part, "text"), str))


def _members(value: Any, key: str) -> list[Any]:
    return members if isinstance(members := _get(value, key), list) else []


def _get(value: Any, key: str) -> Any:
    """The kit writes its keys in snake case, and its web page in camel case."""
    first, *rest = key.split("_")
    camel = first + "".join(map(str.capitalize, rest))
    return value.get(key, value.get(camel)) if isinstance(value, Mapping) else None

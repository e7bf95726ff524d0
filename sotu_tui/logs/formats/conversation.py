"""OpenAI chat and Responses, and Anthropic messages: a conversation, or a request with its response.

Every application wraps these in a record of its own, so they are found by their shape.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import orjson

from sotu_tui.logs.chunks import assembled
from sotu_tui.logs.messages import Kind, are_messages, events_of, is_message
from sotu_tui.logs.scores import read_scores
from sotu_tui.logs.steps import QUERY_KEYS, SESSION_KEYS, USER_KEYS, BadRecord, Part, Step, retrieved
from sotu_tui.logs.values import as_dict, first_of, seconds, text_at, unpacked

_DEEPEST = 4
_REPLY = ("response", "response_body", "responseBody", "completion", "output", "outputs", "resp", "res")
_ALSO_A_REPLY = ("choices", "result", "reply", "answer")
_NO_REQUEST = frozenset({*_REPLY, *_ALSO_A_REPLY, "history", "tools"})
_SCORES = ("score", "scores", "reward", "rating", "feedback", "user_feedback", "thumbs")
_MEMORIES = ("memories", "retrieved_memories", "retrieved", "documents")
_TIMES = ("timestamp", "time", "ts", "created_at", "start_time", "startTime", "@timestamp")
_IDS = ("id", "request_id", "requestId", "run_id", "span_id", "custom_id")
_PAIR_IDS = ("request_id", "requestId", "custom_id", "correlation_id", "correlationId")

_Path = list[dict[str, Any]]  # the objects from the record down to the request


def recognises(record: dict[str, Any]) -> bool:
    return any(find(record) is not None for find in (_find, _lone_message, _lone_reply))


def read(record: dict[str, Any]) -> Iterator[Step]:
    path, request = _find(record) or ([record], None)
    fields: dict[str, Any] = {}
    for holder in path:
        fields |= as_dict(holder.get("metadata"))
        fields |= {key: value for key, value in holder.items() if value is not None}
    step = Step(Part.MODEL, text_at(fields, "trace_id", "traceId"), fingerprint=_fingerprint(record))
    step.at = seconds(first_of(fields, *_TIMES))
    step.session = text_at(fields, *SESSION_KEYS, "chat_id")
    step.user, step.previous = text_at(fields, *USER_KEYS), text_at(fields, "previous_response_id")
    step.ids = [text_at(fields, key) for key in _IDS if key in fields]
    step.scores = [score for key in _SCORES if key in fields for score in read_scores(key, fields[key])]
    step.memories = retrieved(first_of(fields, *_MEMORIES))
    step.offer(first_of(fields, "tools", "functions", "offered_tools", "offered"))
    if request is None and (reply := _lone_reply(record)) is not None:
        step.part, step.pair = Part.REPLY, text_at(record, *_PAIR_IDS)
        step.read_reply(reply)
        yield step
        return
    if request is None:
        step.part, step.sent = Part.MESSAGE, events_of(_lone_message(record))
        yield step
        return
    step.read_request(request)
    if not step.previous and not any(event.kind is Kind.USER for event in step.sent):
        raise BadRecord("The conversation has no message from the user")
    _read_reply(step, path)
    if step.reply is None and step.sent and step.sent[-1].kind is not Kind.SAID:
        step.pair = text_at(fields, *_PAIR_IDS)
    yield step


def _fingerprint(record: dict[str, Any]) -> str:
    """The same however the record is laid out, so that a reformatted log adds nothing."""
    try:
        content = orjson.dumps(record, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError:  # half of a surrogate pair, or an integer beyond 64 bits
        content = json.dumps(record, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:16]


def _read_reply(step: Step, path: _Path) -> None:
    """Beside a finished conversation, a key such as `output` holds something else, or its last message."""
    if step.sent and step.sent[-1].kind is Kind.SAID:
        return
    found = [(key, holder[key]) for holder in path for key in (*_REPLY, *_ALSO_A_REPLY) if key in holder]
    for _, reply in found:
        step.read_reply(reply)
        if step.reply:
            return
    if streamed := next(filter(None, map(assembled, path[0].values())), None):  # under any key
        step.read_reply(streamed)
        return
    step.reply = [] if any(key in _REPLY for key, _ in found) else None


def _find(record: dict[str, Any], above: tuple[dict[str, Any], ...] = ()) -> tuple[_Path, Any] | None:
    path = [*above, record]
    members = {key: unpacked(value) for key, value in record.items() if key not in _NO_REQUEST}
    if lists := [value for value in members.values() if _is_conversation(value)]:
        return (path, max(lists, key=len)) if not is_message(record) else None
    if len(path) < _DEEPEST:
        for value in members.values():
            if isinstance(value, dict) and (found := _find(value, tuple(path))):
                return found
    query = first_of(record, *QUERY_KEYS)
    history = unpacked(record.get("history"))
    if not isinstance(query, str):
        return (path, history) if are_messages(history) else None
    has_reply = any(key in holder for holder in path for key in _REPLY)
    if has_reply or ("input" in record and "model" in record):  # the Responses API takes a bare string
        return path, [*(history if are_messages(history) else ()), {"role": "user", "content": query}]
    return None


def _is_conversation(value: Any) -> bool:
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], list):
        value = value[0]  # LangChain's batch of one
    return are_messages(value)


def _lone_reply(record: dict[str, Any]) -> Any:
    """A model's reply in a record of its own, as a proxy or the Batch API writes it."""
    if first_of(record, *_PAIR_IDS) is None or _lone_message(record) is not None:
        return None
    inside = list(map(as_dict, record.values()))
    for holder in (*inside, *(as_dict(each.get("body")) for each in inside), record):
        if "choices" in holder or holder.get("object") == "response" or "stop_reason" in holder:
            return holder
    return None


def _lone_message(record: dict[str, Any]) -> Any:
    """Some logs have a line for each message."""
    return next(filter(is_message, (record.get("message"), record)), None)

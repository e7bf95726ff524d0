"""Messages of any maker as one flat list of events.

The makers' shapes barely overlap, and tracing libraries pass on whichever one the application used, so one
reader takes them all: OpenAI chat and Responses, Anthropic, LangChain, and OpenTelemetry's `parts`.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from msgspec import Struct

from sotu_tui.logs.values import as_dict, as_list, as_text, first_of, text_at, unpacked


class Kind(IntEnum):
    USER = 0
    SAID = 1
    CALL = 2
    RESULT = 3


class Event(Struct, array_like=True):
    kind: Kind
    text: str = ""  # for a call, its arguments
    name: str = ""
    id: str = ""  # it joins a result to its call
    failed: bool = False


_ROLES = {
    **dict.fromkeys(("user", "human"), Kind.USER),
    **dict.fromkeys(("assistant", "ai", "model", "gpt"), Kind.SAID),
    **dict.fromkeys(("tool", "function"), Kind.RESULT),
    **dict.fromkeys(("system", "developer")),
}
_CALL_TYPES = ("tool_use", "_call", "tool-call")
_RESULT_TYPES = ("tool_result", "_call_output", "tool_call_response", "tool-result", "tool_search_output")
_TEXT_TYPES = ("text", "input_text", "output_text", "refusal", "")
_ID_KEYS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "id")
_REPLY_KEYS = ("choices", "generations", "output", "messages", "message", "body", "response", "answer")
_SAYS_ERROR = re.compile(
    r"\s*(?:(?:\w*(?:Error|Exception)|error|ERROR)\s*[:(]|(?:Error|ERROR) (?!rate|log|count|budget)[a-z-]"
    r"|Traceback \(most|MCP error|An error occurred|Failed to |<tool_use_error>)"
)


def role_of(message: Any) -> str | None:
    """In lower case. LangChain calls it the type, or gives it as the name of a class."""
    if not isinstance(message, dict):
        return None
    role = message.get("role")
    if role is None and "kwargs" in message and isinstance(message.get("id"), list) and message["id"]:
        role = message["id"][-1]
    elif role is None and ("content" in message or "data" in message):
        role = message.get("type")
    if not isinstance(role, str):
        return None
    if role in _ROLES:
        return role
    role = role.lower().removesuffix("chunk").removesuffix("message")
    return role if role in _ROLES else None


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if "memory" in value and "content" not in value:  # Mem0 notes the role of whoever said a fact
        return False
    kind = value.get("type")
    return role_of(value) is not None or (
        isinstance(kind, str) and kind.endswith(_CALL_TYPES + _RESULT_TYPES)
    )


def are_messages(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value[:5]))


def events_of(messages: Any) -> list[Event]:
    """Of one message, or of a list of them. Instructions and reasoning make no event."""
    return list(_events(messages))


def reply_events(reply: Any) -> list[Event]:
    """Of what a model returned, in whichever envelope. Only the first of several choices counts."""
    reply = unpacked(reply)
    if isinstance(reply, str):
        return [Event(Kind.SAID, as_text(reply).strip())] if reply.strip() else []
    if isinstance(reply, list):
        if are_messages(reply) or any(isinstance(each, dict) and "text" in each for each in reply):
            blocks = [each for each in reply if isinstance(each, dict)]
            if any(map(role_of, blocks)) or not any("message" in each for each in blocks):
                return [event for each in blocks for event in _events(each, Kind.SAID)]
        return reply_events(reply[0]) if reply else []
    if not isinstance(reply, dict):
        return []
    if is_message(reply):
        return events_of(reply)
    inner = first_of(reply, *_REPLY_KEYS)
    return reply_events(inner) if inner is not None else list(_events(reply, Kind.SAID))


def result_event(content: Any, *, name: str = "", id: str = "", failed: bool = False) -> Event:
    """Most formats have no flag for a failure, so a result that reads as an error counts as one."""
    is_packed = isinstance(content, str) and content.startswith("[{")  # as a span's attribute holds blocks
    blocks = as_list(content) if is_packed or isinstance(content, list) else ()
    is_text = blocks and all(_is_text_block(block, typed=is_packed) for block in blocks)
    text = "\n".join(as_text(block["text"]) for block in blocks) if is_text else as_text(content)
    if not failed and text[:1] == "{" and ("rror" in text or "success" in text):
        fields = as_dict(text)
        failed = bool(first_of(fields, "error", "isError", "is_error")) or fields.get("success") is False
        failed = failed or fields.get("status") == "error"
    return Event(Kind.RESULT, text, name, id, failed or _SAYS_ERROR.match(text) is not None)


def _is_text_block(block: Any, *, typed: bool) -> bool:
    """A tool's own JSON may have a key called `text`, so there the block must name its type."""
    return isinstance(block, dict) and "text" in block and (not typed or block.get("type") == "text")


def _events(message: Any, default: Kind | None = None) -> Iterator[Event]:
    if isinstance(message, list):
        if len(message) == 2 and isinstance(message[0], str):  # LangChain's ("user", "hello")
            yield from _events({"role": message[0], "content": message[1]})
        else:
            for each in message:
                yield from _events(each, default)
        return
    if not isinstance(message, dict):
        return
    content, role = message.get("content"), message.get("role")
    if len(message) == 2 and isinstance(content, str) and role in ("user", "assistant", "system"):
        # Most messages are this plain, and a resent conversation has many.
        kind, text = _ROLES[role], as_text(content).strip()
        if kind is Kind.USER or (kind and text):
            yield Event(kind, text)
        return
    role = role_of(message)
    kind = _ROLES[role] if role else default
    if role is None and is_message(message):
        yield from _tool_events(message)
    elif kind is not None and (role or message.get("type", "") in _TEXT_TYPES):
        fields = message if "role" in message else as_dict(first_of(message, "kwargs", "data")) or message
        yield from _message_events(kind, fields)


def _message_events(kind: Kind, message: dict[str, Any]) -> Iterator[Event]:
    content = first_of(message, "content", "parts", "text", "refusal")
    if kind is Kind.RESULT and isinstance(content, str):
        yield _result(message, content)
        return
    blocks = content if isinstance(content, list) else [content] * (content is not None)
    tool_events = [event for block in blocks if is_message(block) for event in _tool_events(block)]
    results = [event for event in tool_events if event.kind is Kind.RESULT]
    if kind is Kind.RESULT:
        yield from results or [_result(message, content)]
        return
    text = "\n".join(filter(None, map(_block_text, blocks))).strip()
    if kind is Kind.USER:
        # Anthropic sends results as the user's message, and agents add their own notes beside them.
        yield from results or [Event(kind, text)]
        return
    if text:
        yield Event(kind, text)
    calls = as_list(message.get("tool_calls") or as_dict(message.get("additional_kwargs")).get("tool_calls"))
    if not calls and message.get("function_call"):
        calls = [message["function_call"]]
    yield from tool_events
    for call in map(_call, map(as_dict, calls)):
        if call.name and not any((call.name, call.id) == (each.name, each.id) for each in tool_events):
            yield call


def _block_text(block: Any) -> str:
    if not isinstance(block, dict):
        return as_text(block)
    return text_at(block, "text", "content", "refusal") if block.get("type", "") in _TEXT_TYPES else ""


def _tool_events(block: dict[str, Any]) -> Iterator[Event]:
    kind = as_text(block.get("type"))
    if kind.endswith(_RESULT_TYPES):
        yield _result(block, first_of(block, "content", "output", "response", "result", "tools"))
    elif kind.endswith(_CALL_TYPES):
        call = _call(block)
        call.name = call.name or kind.removesuffix("_call")  # a hosted tool, such as web_search_call
        yield call
        if block.get("error") or block.get("status") == "failed":
            yield Event(Kind.RESULT, text_at(block, "error", "status"), call.name, call.id, failed=True)


def _call(call: dict[str, Any]) -> Event:
    function = as_dict(first_of(call, "function", "custom")) or call
    arguments = text_at(function, "arguments", "input", "args")
    return Event(Kind.CALL, arguments, text_at(function, "name", "toolName"), text_at(call, *_ID_KEYS))


def _result(holder: dict[str, Any], content: Any) -> Event:
    failed = bool(first_of(holder, "is_error", "isError")) or holder.get("status") == "error"
    name, id = text_at(holder, "name", "toolName"), text_at(holder, *_ID_KEYS)
    return result_event(content, name=name, id=id, failed=failed)

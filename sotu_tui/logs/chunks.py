"""A streamed reply, logged as its chunks or as the server's own text, put together into a whole one."""

import re
from collections import defaultdict
from typing import Any

from sotu_tui.logs.values import as_dict, as_list, as_text, text_at

_EVENT_DATA = re.compile(r"^data: ?(\{.*)", re.MULTILINE)

_Chunks = list[dict[str, Any]]


def assembled(reply: Any) -> dict[str, Any] | None:
    """None for anything but a stream."""
    if isinstance(reply, str) and reply.lstrip().startswith(("data:", "event:")):
        reply = _EVENT_DATA.findall(reply)
    if not isinstance(reply, list):
        return None
    chunks = list(map(as_dict, reply))
    types = {text_at(chunk, "type") for chunk in chunks}
    if "content_block_start" in types:
        return _anthropic_message(chunks)
    if any(kind.startswith("response.") for kind in types):
        return _response(chunks)
    return _chat_message(chunks)


def _chat_message(chunks: _Chunks) -> dict[str, Any] | None:
    choices = (as_dict(choice) for chunk in chunks for choice in as_list(chunk.get("choices")))
    deltas = [as_dict(choice["delta"]) for choice in choices if "delta" in choice and not choice.get("index")]
    if not deltas:
        return None
    calls: dict[str, dict[str, str]] = defaultdict(lambda: {"id": "", "name": "", "arguments": ""})
    for piece in (as_dict(each) for delta in deltas for each in as_list(delta.get("tool_calls"))):
        call, function = calls[text_at(piece, "index", "id")], as_dict(piece.get("function"))
        call["id"] = call["id"] or text_at(piece, "id")
        call["name"] = call["name"] or text_at(function, "name")
        call["arguments"] += text_at(function, "arguments")
    text = "".join(text_at(delta, "content") for delta in deltas)
    return {"id": chunks[-1].get("id"), "role": "assistant", "content": text, "tool_calls": [*calls.values()]}


def _anthropic_message(chunks: _Chunks) -> dict[str, Any]:
    blocks: dict[str, dict[str, Any]] = {}
    pieces: dict[str, str] = defaultdict(str)
    for chunk in chunks:
        index = as_text(chunk.get("index"))
        if chunk.get("type") == "content_block_start":
            blocks[index] = dict(as_dict(chunk.get("content_block")))
        pieces[index] += text_at(as_dict(chunk.get("delta")), "text", "partial_json")
    for index, block in blocks.items():
        if pieces[index]:
            block["input" if "input" in block else "text"] = pieces[index]
    id = as_dict(chunks[0].get("message")).get("id")
    return {"id": id, "role": "assistant", "content": [*blocks.values()]}


def _response(chunks: _Chunks) -> dict[str, Any]:
    """The last event repeats the whole response, unless the stream broke off."""
    latest = next(filter(None, (as_dict(chunk.get("response")) for chunk in reversed(chunks))), {})
    finished = [chunk.get("item") for chunk in chunks if chunk.get("type") == "response.output_item.done"]
    return latest | {"output": latest.get("output") or finished}

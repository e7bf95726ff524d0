"""The knowledge graph of the MCP memory server: its JSON Lines file, or what `read_graph` returns."""

import re
from collections.abc import Iterator
from typing import Any

from sotu_tui.memory.formats import json_lines
from sotu_tui.memory.lines import MemoryFile, MemorySource, read_only
from sotu_tui.memory.records import derived_id
from sotu_tui.memory.systems import relation_text

_SIGN = re.compile(r'"(entityType|relationType)"\s*:')
_HEAD = 4096


def recognises(source: MemorySource) -> bool:
    if source.fields or not _SIGN.search(json_lines.as_utf8(source)[:_HEAD].decode(errors="replace")):
        return False
    return any(_is_entity(node) or _is_relation(node) for node in _nodes(source))


def read(source: MemorySource) -> MemoryFile:
    """Each observation is an item. Its id does not change when others are added or removed."""
    return read_only([record for node in _nodes(source) for record in _records(node)], source)


def _nodes(source: MemorySource) -> list[Any]:
    value = source.document.value
    if isinstance(value, dict) and ("entities" in value or "relations" in value):
        return [node for key in ("entities", "relations") for node in value.get(key) or ()]
    return value if isinstance(value, list) else [value]


def _records(node: Any) -> Iterator[Any]:
    if _is_entity(node):
        name, texts = node["name"], list(dict.fromkeys(map(str, node["observations"])))
        own = {key: value for key, value in node.items() if key not in ("type", "name", "observations")}
        shared = {"title": name, "metadata": {"entity": name, **own}}
        for text in texts:
            yield {"id": f"{name}#{derived_id(text)[:6]}", "kind": "observation", "content": text, **shared}
        if not texts:
            yield {"id": name, "kind": "entity", **shared}
    elif _is_relation(node):
        ends = node["from"], node["relationType"], node["to"]
        own = {key: value for key, value in node.items() if key != "type"}
        metadata = {"entity": [node["from"], node["to"]], **own}
        yield {
            "id": "/".join(ends),
            "kind": "relation",
            "content": relation_text(*ends),
            "metadata": metadata,
        }
    else:
        yield node


def _is_entity(node: Any) -> bool:
    return isinstance(node, dict) and isinstance(node.get("observations"), list) and "name" in node


def _is_relation(node: Any) -> bool:
    return isinstance(node, dict) and all(
        isinstance(node.get(key), str) for key in ("from", "relationType", "to")
    )

"""Other systems' records, put in the fields of a memory item. What is left over becomes its metadata."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from sotu_tui.retrievers.records import record_id, unwrapped
from sotu_tui.retrievers.scope import value_text

Record = Mapping[str, Any]
FieldMap = tuple[tuple[str, str], ...]  # each of our fields, with the dotted path of the key that holds it

_VALUE_TEXTS = ("content", "text", "memory", "data", "fact", "note")
_CHUNK_TEXTS = ("page_content", "pageContent", "chunk", "chunk_text", "contents", "document", "passage")
_PLAIN_TEXTS = ("content", "text", "memory")


def translated(record: Record, fields: FieldMap = ()) -> dict[str, Any] | None:
    """None for a record that no system's reader knows, which may be a plain item."""
    if fields and (mapped := _by_field_map(record, fields)) is not None:
        return mapped
    record = unwrapped(record)
    for system in SYSTEMS:
        if (found := system(record)) is not None:
            return found
    return None


def _mem0(record: Record) -> dict[str, Any] | None:
    if _is_text(record, "memory") and not record.keys().isdisjoint(("hash", "categories")):
        return _item(record, content="memory", tags="categories")
    target = "destination" if "destination" in record else "target"
    if _is_text(record, "source", "relationship", target):  # from its graph store
        text = relation_text(record["source"], record["relationship"], record[target])
        return _item({**record, "text": text, "source": ""}, content="text") | {"kind": "relation"}
    return None


def _langgraph(record: Record) -> dict[str, Any] | None:
    value = record.get("value")
    if not (isinstance(record.get("namespace"), list) and "key" in record and value is not None):
        return None
    own = dict(value) if isinstance(value, dict) else {"content": value}
    kind = own.pop("kind") if _is_text(own, "kind") else ""
    if isinstance(own.get("content"), dict):  # LangMem wraps each schema
        own = own.pop("content") | own
    key = _text_key(own, _VALUE_TEXTS)
    text = own.pop(key) if key else "; ".join(_statements(own))
    item = _item({**record, "value": text, "metadata": own}, content="value")
    item["metadata"]["namespace"] = "/".join(map(str, record["namespace"]))
    return item | {"kind": kind}


def _graphiti(record: Record) -> dict[str, Any] | None:
    if not _is_text(record, "uuid"):
        return None
    if _is_text(record, "fact"):
        item = _item(record, content="fact") | {"kind": "fact"}
    elif "group_id" in record and _is_text(record, "content"):
        item = _item(record, content="content", title="name") | {"kind": "episode"}
    elif "group_id" in record and "summary" in record:
        item = _item(record, content="summary", title="name", tags="labels") | {"kind": "entity"}
    else:
        return None
    return item | {"created_at": record.get("valid_at") or item["created_at"]}  # when it became true


def _letta(record: Record) -> dict[str, Any] | None:
    if _is_text(record, "label") and isinstance(record.get("value"), str):
        return _item(record, content="value", title="label") | {"kind": "block"}
    if str(record.get("id")).startswith("passage-") or "archive_id" in record:
        key = _text_key(record, _PLAIN_TEXTS)
        return _item(record, content=key, source="file_name") | {"kind": "passage"} if key else None
    return None


def _chunk(record: Record) -> dict[str, Any] | None:
    """A LangChain document, or a chunk under one of the usual names."""
    plain = _text_key(record, _PLAIN_TEXTS)
    if plain and ("id" in record or record.keys().isdisjoint(("chunk_id", "id_"))):
        return None
    key = plain or _text_key(record, _CHUNK_TEXTS)
    return _item(record, content=key) | {"kind": "chunk"} if key else None


# The first that knows a record reads it.
SYSTEMS: tuple[Callable[[Record], dict[str, Any] | None], ...] = (
    _mem0,
    _langgraph,
    _graphiti,
    _letta,
    _chunk,
)


def relation_text(source: str, relation: str, target: str) -> str:
    return f"{source} {relation.replace('_', ' ')} {target}"


def absent_keys(record: Record, fields: FieldMap) -> list[str]:
    """Other fields are often absent; an id or a text that is, is most likely misspelt in the map."""
    needed = (path for name, path in fields if name in ("id", "content"))
    return [
        f"it has no '{path}', which [memory.fields] names" for path in needed if _at(record, path) is None
    ]


def _by_field_map(record: Record, fields: FieldMap) -> dict[str, Any] | None:
    found = {name: value for name, path in fields if (value := _at(record, path)) is not None}
    if not found:
        return None
    rest: Any = record
    for _, path in fields:
        rest = _without(rest, path)
    return {**rest, **found}


def _at(value: Any, path: str) -> Any:
    if isinstance(value, dict) and path in value:
        return value[path]
    first, dot, rest = path.partition(".")
    return _at(value.get(first), rest) if dot and isinstance(value, dict) else None


def _without(value: Any, path: str) -> Any:
    if not isinstance(value, dict):
        return value
    first, _, rest = path.partition(".")
    return {
        key: _without(inner, rest) if key == first else inner for key, inner in value.items() if key != path
    }


def _item(record: Record, **keys: str) -> dict[str, Any]:
    """`keys` says which of the record's keys holds each of our fields."""
    own = record.get("metadata")
    rest = {**(own if isinstance(own, dict) else {}), **{k: v for k, v in record.items() if v is not None}}
    item = {name: rest.pop(key, None) for name, key in keys.items()}
    for name in ("title", "source", "created_at", "updated_at"):
        if not item.get(name):
            item[name] = rest.pop(name) if isinstance(rest.get(name), str | int | float) else None
    if not item.get("tags") and isinstance(rest.get("tags"), list):
        item["tags"] = rest.pop("tags")
    item["created_at"] = item["created_at"] or rest.pop("timestamp", None)
    for name in ("id", "uuid", "metadata", "score"):
        rest.pop(name, None)
    if rest.get("type") == "Document":
        del rest["type"]
    return item | {"id": record_id(record), "metadata": rest}


def _statements(value: Mapping[str, Any]) -> Iterator[str]:
    for key, inner in value.items():
        if isinstance(inner, dict):
            yield from _statements(inner)
        elif inner not in (None, "", []):
            values = inner if isinstance(inner, list) else [inner]
            yield f"{key.replace('_', ' ')}: {', '.join(map(value_text, values))}"


def _text_key(record: Record, keys: tuple[str, ...]) -> str | None:
    """The first that holds text."""
    for key in keys:
        if key in record and _is_text(record, key):
            return key
    return None


def _is_text(record: Record, *keys: str) -> bool:
    for key in keys:  # noqa: SIM110 - a generator would cost more than the test, for every record
        if not (isinstance(record.get(key), str) and record[key]):
            return False
    return True

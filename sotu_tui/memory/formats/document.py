"""JSON and YAML: a list of items, bare or inside whatever an export or an API wraps it in."""

from collections.abc import Iterator
from typing import Any

from sotu_tui.files.documents import check_format_version, looks_like_json
from sotu_tui.files.tables import fold_name, unread_rival
from sotu_tui.files.wording import listed
from sotu_tui.memory.lines import MemoryFile, MemorySource, read_only
from sotu_tui.memory.records import is_record
from sotu_tui.memory.systems import FieldMap

EXPORT_VERSION = 1
_SAMPLE = 50
_CONVERSATION = ("messages", "tools")  # what an agent's file holds besides its memory


def recognises(source: MemorySource) -> bool:
    value = source.value
    return looks_like_json(source.text) or isinstance(value, list) or wraps_items(value, source.fields)


def read(source: MemorySource) -> MemoryFile:
    value = source.document.value
    if isinstance(value, dict):
        check_format_version(value, EXPORT_VERSION, path=source.path)
    if keys := sorted(_item_lists(value), key=lambda key: not value[key]):
        for key in filter(value.get, keys[1:]):
            source.warn(unread_rival(key, keys[0]))
        value = value[keys[0]]
    passed_over: list[str] = []
    records = list(_records(value, source.fields, passed_over))
    if records and passed_over:
        source.warn(
            f"These lists hold no memory item, and are not read: {listed([*dict.fromkeys(passed_over)])}."
        )
    is_empty = isinstance(value, dict) and value.get("results") == []
    return read_only(records or ([] if is_empty else value if isinstance(value, list) else [value]), source)


def wraps_items(value: Any, fields: FieldMap) -> bool:
    """True for an object that is no item itself, and holds some."""
    if not isinstance(value, dict):
        return False
    if _item_lists(value) or value.get("results") == []:
        return True
    return not is_record(value, fields) and next(_records(value, fields, []), None) is not None


def _item_lists(value: Any) -> list[str]:
    keys = value if isinstance(value, dict) else ()
    return [key for key in keys if fold_name(key) in ("items", "memories") and isinstance(value[key], list)]


def _records(value: Any, fields: FieldMap, passed_over: list[str], key: str = "") -> Iterator[Any]:
    """A list of items gives all its members, so that one which cannot be read is named in a warning."""
    if isinstance(value, list):
        if key not in _CONVERSATION and any(is_record(member, fields) for member in value[:_SAMPLE]):
            yield from value
            return
        inner = (
            () if key in _CONVERSATION else (member for member in value if isinstance(member, dict | list))
        )
        found = [record for member in inner for record in _records(member, fields, passed_over)]
        if key and not found and any(isinstance(member, dict) for member in value):
            passed_over.append(key)
        yield from found
    elif isinstance(value, dict) and isinstance(value.get("ids"), list) and value.get("documents"):
        metadata = value.get("metadatas") or [None] * len(value["ids"])  # Chroma gives columns
        for name, text, own in zip(value["ids"], value["documents"], metadata, strict=False):
            yield {"id": name, "chunk": text, "metadata": own}
    elif is_record(value, fields):
        yield {"id": key} | value if key else value  # a store's dump is a map from id to item
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _records(inner, fields, passed_over, name)

"""From a JSON object to an item and back. Reading is lenient; whatever it has to ignore, it names."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.cells import parse_cell, split_cell
from sotu_tui.files.frozen import quick_constructor
from sotu_tui.files.tables import fold_name, unread_rival
from sotu_tui.memory.items import MemoryItem, folded_kind
from sotu_tui.memory.metadata import OWNER_FIELDS
from sotu_tui.memory.systems import FieldMap, translated
from sotu_tui.retrievers.records import is_vector

FIELDS = frozenset(field.name for field in fields(MemoryItem)) - {"metadata"}
SYNONYMS: dict[str, tuple[str, ...]] = dict.fromkeys(sorted(FIELDS), ()) | {
    "id": ("memory id",),
    "kind": ("type", "tipo"),
    "title": ("titulo",),
    "content": ("text", "memory", "conteudo", "texto"),
    "source": ("fonte",),
}
_BY_FOLDED_NAME = {fold_name(name): field for field, others in SYNONYMS.items() for name in (field, *others)}
# Keys that other stores use for what we would search or score.
_LIKELY_MEANT = {
    **dict.fromkeys(("body", "description", "summary", "fact", "note"), "content"),
    **dict.fromkeys(("tag", "keywords", "labels", "categories"), "tags"),
    **dict.fromkeys(("created", "date", "timestamp"), "created_at"),
    **dict.fromkeys(("updated", "modified"), "updated_at"),
}
# Python's `splitlines` breaks at these, so another program's reader would tear the line in two.
_LINE_BREAKS = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}

Complain = Callable[[str], None]

_new_item = quick_constructor(MemoryItem)


def is_record(value: Any, field_map: FieldMap = ()) -> bool:
    """Whether it has the text of an item, under our names or another system's."""
    if not isinstance(value, dict):
        return False
    record = with_usual_names(translated(value, field_map) or value)
    return isinstance(record.get("content"), str) or ("id" in record and isinstance(record.get("title"), str))


def is_in_our_shape(record: Mapping[str, Any]) -> bool:
    return ("kind" in record and ("content" in record or "title" in record)) or FIELDS.issuperset(record)


def item_from_record(record: Any, complain: Complain, field_map: FieldMap = ()) -> MemoryItem:
    if not isinstance(record, dict):
        raise InputError("This is not a memory item", mend="Write an object with a title or content")
    metadata: dict[str, Any] = {}
    if field_map or not FIELDS.issuperset(record):
        written = (
            translated(record, field_map) if field_map or not is_in_our_shape(record) else None
        ) or record
        record = with_usual_names(written)
        _name_unread(written, record, complain)
        metadata = _metadata(record)
    title, content = _text(record, "title"), _text(record, "content")
    if not (title or content):
        raise InputError(
            "This is not a memory item", mend="Give it a title or content, or name its key in [memory.fields]"
        )
    kind = folded_kind(_text(record, "kind"))
    return _new_item(
        _text(record, "id").strip() or derived_id(kind, title, content, *_owners(metadata)),
        kind,
        title,
        content,
        _text(record, "source") or (source if isinstance(source := metadata.get("source"), str) else ""),
        _text(record, "source_id").strip() or None,
        _texts(record, "source_refs"),
        _text(record, "deduplication_reason"),
        _confidence(record.get("confidence"), complain),
        _texts(record, "tags"),
        read_time(record, "created_at", complain),
        read_time(record, "updated_at", complain),
        metadata,
    )


def _metadata(record: Mapping[str, Any]) -> dict[str, Any]:
    """Every key that is no field of ours, with those under `metadata`. Embeddings are left out."""
    own = record.get("metadata")
    if isinstance(own, str) and own.startswith("{"):  # as a table's cell has it
        with suppress(InputError):
            own = parse_cell(own)
    others = {key: value for key, value in record.items() if key not in FIELDS}
    merged = others
    if isinstance(own, dict):
        owners = {key: others[key] for key in OWNER_FIELDS if others.get(key) is not None}
        merged = others | {"metadata": None} | own | owners
    return {key: value for key, value in merged.items() if value not in (None, [], {}) and not is_vector(key)}


def _owners(metadata: Mapping[str, Any]) -> list[str]:
    """Two people can have the same memory."""
    return [str(metadata[name]) for name in OWNER_FIELDS if name in metadata]


def with_usual_names(record: Mapping[str, Any]) -> dict[str, Any]:
    """The record with `Title`, `createdAt` and the like under the names of the format."""
    renamed: dict[str, Any] = {}
    for key, value in record.items():
        usual = field_of(key)
        renamed[key if usual in record or usual in renamed else usual] = value
    return renamed


@lru_cache(maxsize=4096)
def field_of(key: str) -> str:
    """The field that a key stands for; the key itself if none."""
    return _BY_FOLDED_NAME.get(fold_name(key), key)


@lru_cache(maxsize=4096)
def _likely_meant(key: str) -> str | None:
    return _LIKELY_MEANT.get(fold_name(key))


def _name_unread(written: Mapping[str, Any], record: Mapping[str, Any], complain: Complain) -> None:
    for key, value in record.items():
        if key in FIELDS or not value:
            continue
        field, meant = field_of(key), _likely_meant(key)
        if field != key and record[key] != record[field]:
            read = field if field in written else next(name for name in written if field_of(name) == field)
            complain(unread_rival(key, read).rstrip("."))
        elif meant and not record.get(meant):
            complain(
                f"'{key}' is not read as '{meant}'. If it is meant so, rename it or map it in [memory.fields]"
            )


def derived_id(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:12]


def encode_record(record: Mapping[str, Any]) -> bytes:
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return text.translate(_LINE_BREAKS).encode(errors="replace")


def list_cell(values: Sequence[str]) -> str:
    """A list in one cell of a table. It is JSON where a value, such as an address, holds a separator."""
    joined = "; ".join(values)
    is_plain = [str(value).strip() for value in split_cell(joined)] == list(values)
    return joined if is_plain or not values else json.dumps(values, ensure_ascii=False)


def _text(record: Mapping[str, Any], name: str) -> str:
    value = record.get(name)
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, list | dict):
        raise InputError("This should be text", field=name, mend="Put it in double quotes")
    return str(value)


def _texts(record: Mapping[str, Any], name: str) -> tuple[str, ...]:
    values = record.get(name)
    if not values:
        return ()
    if isinstance(values, str):
        values = split_cell(values)
    if not isinstance(values, list):
        raise InputError("This should be a list of texts", field=name, mend='Write it as ["one", "two"]')
    return tuple([text for value in values if value is not None and (text := str(value).strip())])


def _confidence(value: Any, complain: Complain) -> float:
    if value is None or value == "":
        return 1.0
    try:
        if isinstance(value, str):
            value = float(value.replace(",", ".").strip("% ")) / (100 if "%" in value else 1)
        if 0 <= value <= 1:
            return float(value)
    except (ValueError, TypeError):
        pass
    complain("its confidence is not a number from 0 to 1, and is ignored")
    return 1.0


def read_time(record: Mapping[str, Any], name: str, complain: Complain) -> datetime | None:
    value = record.get(name)
    if value is None or value == "":
        return None
    try:
        if not isinstance(value, str):
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        moment = datetime.fromisoformat(value.strip().removesuffix(" UTC"))
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, TypeError, OverflowError, OSError):
        complain(f"its {name} is not an ISO date such as 2026-02-01T12:00:00Z, and is ignored")
        return None

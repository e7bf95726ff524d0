"""A stored thing as another system describes it, in a reply or in a file: its plain form, and its id."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

TEXT_KEYS = ("content", "text", "memory", "page_content", "pageContent", "fact", "excerpt", "value")
REASON_KEYS = ("reason", "selection_reason", "explanation", "why")
_ID_KEYS = ("memory_id", "id", "_id", "uuid", "id_", "chunk_id")
_WORTH_KEEPING = frozenset({*TEXT_KEYS, *REASON_KEYS, "metadata", "user_id", "group_id", "namespace"})
_VECTORS = ("embedding", "embeddings", "embedding_config", "vector", "vectors")


def as_mapping(entry: object) -> Mapping[str, Any] | None:
    """A library's own result object as a mapping, if it can say so of itself."""
    if isinstance(entry, Mapping):
        return entry
    for method in ("model_dump", "to_dict", "dict", "_asdict"):
        with suppress(AttributeError, TypeError):
            if isinstance(found := getattr(entry, method)(), Mapping):
                return found
    return None


def unwrapped(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """Without the envelope of LangChain's `dumpd`, or of a Letta search result."""
    if record.get("lc") == 1 and isinstance(inner := record.get("kwargs"), Mapping):
        return inner
    if "passage" in record and isinstance(inner := record["passage"], Mapping):
        return {**inner, "score": record.get("score")}
    return record


def record_id(record: Mapping[str, Any]) -> str | None:
    """The same for a thing in a file and in a reply. A text that has no id gets one from its content."""
    if isinstance(namespace := record.get("namespace"), list | tuple) and "key" in record:
        return "/".join(map(str, [*namespace, record["key"]]))  # LangGraph's keys repeat across namespaces
    metadata = record.get("metadata")
    named = [record.get(key) for key in _ID_KEYS]
    named += [metadata.get("id"), metadata.get("_id")] if isinstance(metadata, Mapping) else []
    for value in named:
        if type(value) in (str, int) and (name := str(value).strip()):
            return name
    if text := next((record[key] for key in TEXT_KEYS if isinstance(record.get(key), str)), None):
        whole = json.dumps([text, metadata or None], sort_keys=True, default=str)
        return hashlib.sha256(whole.encode()).hexdigest()[:12]
    return None


def is_vector(key: str) -> bool:
    return key in _VECTORS or key.endswith("_embedding")


def kept_record(record: Mapping[str, Any]) -> dict[str, Any] | None:
    """What a reply says of a candidate, as JSON; None if it gives no text, metadata or reason."""
    if _WORTH_KEEPING.isdisjoint(record):
        return None
    kept = {str(key): value for key, value in record.items() if not is_vector(str(key))}
    try:
        text = json.dumps(kept, default=str, ensure_ascii=False, skipkeys=True)
        plain: dict[str, Any] = json.loads(text.encode(errors="replace"), parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None
    return plain


def reason_in(record: Mapping[str, Any] | None) -> str:
    reasons = ((record or {}).get(key) for key in REASON_KEYS)
    return next((reason.strip() for reason in reasons if isinstance(reason, str)), "")

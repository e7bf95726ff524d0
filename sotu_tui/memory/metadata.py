"""An item's metadata: how it is shown, whose item it says this is, and whether it is within a scope."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sotu_tui.files.wording import shortened
from sotu_tui.memory.items import MemoryItem
from sotu_tui.retrievers.scope import Scope, value_text, values_by_field

# The fields by which stores keep one person's or agent's memories from another's, the most telling first.
OWNER_FIELDS = (
    *("user_id", "userId", "user", "owner", "namespace", "group_id", "tenant", "tenant_id", "customer_id"),
    *("agent_id", "archive_id", "app_id"),
)
_OWN_FIELDS = ("id", "kind", "title", "source", "source_id")
_PATHS = ("namespace", "folder")
_MOST_VALUES = 200
_LONGEST_VALUE = 200


def owner_of(item: MemoryItem) -> tuple[tuple[str, str], ...]:
    metadata = item.metadata
    return (
        tuple((name, shown(metadata[name])) for name in OWNER_FIELDS if name in metadata) if metadata else ()
    )


def owner_text(item: MemoryItem) -> str:
    """Whose it is, as `user_id=alice`; empty if it does not say."""
    return next(("=".join(pair) for pair in owner_of(item)), "")


def shown(value: Any) -> str:
    return ", ".join(map(value_text, value)) if isinstance(value, list) else value_text(value)


def metadata_rows(item: MemoryItem) -> list[tuple[str, str]]:
    """Each field with its value as text, the owner's first."""
    rows = [(name, shortened(shown(value), _LONGEST_VALUE)) for name, value in _flat(item.metadata)]
    return sorted(rows, key=lambda row: row[0] not in OWNER_FIELDS)


def value_counts(items: Iterable[MemoryItem]) -> list[tuple[str, str, int]]:
    """The fields and values worth filtering by, each with its number of items; the owners' first."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for item in items:
        for name, value in _flat(item.metadata):
            counts[name].update(map(value_text, value if isinstance(value, list) else [value]))
    names = [name for name in OWNER_FIELDS if name in counts]
    shared = (name for name in counts if max(counts[name].values(), default=0) > 1)
    names += sorted(name for name in shared if name not in (*OWNER_FIELDS, "hash"))
    return [(name, *pair) for name in names for pair in counts[name].most_common(_MOST_VALUES)]


def values_of(item: MemoryItem, field: str) -> list[str]:
    """The item's values of a field, as text. A dot leads into an object."""
    field = field.removeprefix("metadata.")
    value: Any = item.metadata.get(field)
    if value is None and "." in field:
        value = dict(_flat(item.metadata)).get(field)
    values = (
        [] if value is None else list(map(value_text, value)) if isinstance(value, list) else [shown(value)]
    )
    if field in ("tag", "tags"):
        return list(dict.fromkeys([*values, *item.tags, *sorted(item.folded_tags)]))
    return [*values, own] if field in _OWN_FIELDS and (own := getattr(item, field)) else values


def accepted_values(item: MemoryItem, field: str) -> list[str]:
    """What a filter may name to keep the item. For a path, that is also any start or one level of it."""
    values = values_of(item, field)
    if field not in _PATHS:
        return values
    paths = [value.split("/") for value in values]
    starts = ("/".join(path[:end]) for path in paths for end in range(2, len(path) + 1))
    return [*(level for path in paths for level in path), *starts]


def outside_scope(item: MemoryItem, scope: Scope, *, is_whole: bool = True) -> str | None:
    """Why the item is outside the scope, if it is.

    A reply may leave out a field that its item has, so a missing one counts only if the item `is_whole`.
    """
    for field, wanted in values_by_field(scope).items():
        names = list(map(value_text, wanted))
        if set(names).isdisjoint(accepted_values(item, field)):
            if held := values_of(item, field):
                return f"its {field} is {shortened(', '.join(held), 60)}, not {' or '.join(names)}"
            if is_whole:
                return f"it has no {field}"
    return None


def _flat(metadata: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in metadata.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        elif value is not None:
            yield f"{prefix}{name}", value

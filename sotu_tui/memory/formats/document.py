"""JSON and YAML: a list of items, bare or under `items` or `memories`, as an export has it."""

from typing import Any

from sotu_tui.files.documents import check_format_version, looks_like_json
from sotu_tui.files.source import Source
from sotu_tui.files.tables import fold_name, unread_rival
from sotu_tui.memory.lines import MemoryFile, read_only

EXPORT_VERSION = 1


def recognises(source: Source) -> bool:
    return looks_like_json(source.text) or isinstance(source.value, list) or bool(item_lists(source.value))


def read(source: Source) -> MemoryFile:
    value = source.document.value
    if isinstance(value, list):
        return read_only(value, source)
    check_format_version(value, EXPORT_VERSION, path=source.path)
    keys = sorted(item_lists(value), key=lambda key: not value[key])
    for key in filter(value.get, keys[1:]):
        source.warn(unread_rival(key, keys[0]))
    return read_only(value[keys[0]] if keys else [value], source)


def item_lists(value: Any) -> list[str]:
    """The keys of an object that hold lists of items."""
    keys = value if isinstance(value, dict) else ()
    return [key for key in keys if fold_name(key) in ("items", "memories") and isinstance(value[key], list)]

"""The Berkeley Function Calling Leaderboard's questions: the functions of every row, pooled."""

from collections.abc import Mapping
from typing import Any

from sotu_tui.discovery.readers.formats.tool_lists import read_entries
from sotu_tui.discovery.readers.listing import Listing
from sotu_tui.errors import InputError
from sotu_tui.files.source import Source
from sotu_tui.files.wording import listed


def recognises(source: Source) -> bool:
    first = next(iter(_rows(source)), None)
    keys = first.keys() if isinstance(first, Mapping) else ()
    return "question" in keys and ("function" in keys or "involved_classes" in keys)


def read(source: Source) -> Listing:
    rows = _rows(source)
    first: dict[str, tuple[Any, int | None]] = {}
    redefined: dict[str, None] = {}
    for row, line in zip(rows, source.document.lines or [None] * len(rows), strict=True):
        functions = (row.get("function") if isinstance(row, Mapping) else row) or []
        for function in functions if isinstance(functions, list) else [functions]:
            name = str(function.get("name") if isinstance(function, Mapping) else function)
            if first.setdefault(name, (function, line))[0] != function:
                redefined[name] = None
    if not first:
        mend = "Name the files in multi_turn_func_doc as the catalog"
        raise InputError("These questions list no functions", path=source.path, mend=mend)
    if redefined:
        source.warn(f"Where rows define a function differently, the first is read: {listed([*redefined])}.")
    return read_entries([entry for entry, _ in first.values()], [line for _, line in first.values()], source)


def _rows(source: Source) -> list[Any]:
    return source.value if isinstance(source.value, list) else [source.value]

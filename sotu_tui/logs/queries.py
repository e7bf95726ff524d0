"""A plain list of queries: a line each, a column of a table, or JSON."""

from collections.abc import Iterator
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.documents import numbered_lines
from sotu_tui.files.limits import GOLD_ROWS
from sotu_tui.files.source import Source
from sotu_tui.files.tables import fold_name, has_header, restore_cell
from sotu_tui.logs.values import as_text

_NAMES = ("query", "queries", "question", "questions", "prompt", "utterance", "input", "text")
_COLUMNS = {"query": _NAMES[1:]}


def query_in(value: Any) -> str:
    """Of a JSON value that is a query or has one; empty for any other."""
    if isinstance(value, dict):
        fields = {fold_name(key): each for key, each in value.items()}
        value = next((fields[name] for name in _NAMES if name in fields), None)
    return as_text(value).strip() if isinstance(value, str) else ""


def is_query_list(key: str) -> bool:
    return fold_name(key) in _NAMES


def read_queries(path: StrPath, warnings: list[str]) -> list[str]:
    source = Source(path, GOLD_ROWS)
    if not (queries := list(_queries(source, path))):
        raise InputError("The list has no queries", path=path, mend="Write one on each line")
    warnings += source.warnings
    return queries


def _queries(source: Source, path: StrPath) -> Iterator[str]:
    text = source.text
    if "\0" in text:
        raise InputError("This is a binary file, not text", path=path, mend="Export the log as JSON")
    lines = [line.strip() for _, line in numbered_lines(text)]
    is_table = source.sheets or str(path).lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    if fold_name(lines[0]) in _NAMES and not is_table:
        yield from lines[1:]  # one column, in which a comma divides nothing
    elif has_header(text if is_table else lines[0], _COLUMNS, ["query"]):
        table = source.table(_COLUMNS, ["query"])
        cells = [restore_cell(row.cells["query"]) for row in table.rows]
        if any(cell.startswith(('{"', '[{"')) for cell in cells):
            raise InputError("This table holds JSON, not queries", path=path, mend="Export the log as JSON")
        if len(table.columns) > 1:
            source.warn(f"Only the column '{table.header[table.columns.index('query')]}' is read.")
        yield from filter(None, cells)
    elif is_table and all("\t" in line or "," in line or ";" in line for line in lines):
        raise InputError("No column is named 'query'", path=path, mend="Name it so in the first row")
    else:
        source.warn("This is read as a plain list: every line is a query.")
        yield from lines

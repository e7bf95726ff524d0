"""Gold files of every shape, told apart by their content."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery, GoldSet, plain
from sotu_tui.evaluation.gold_rows import FIELDS, RowReader
from sotu_tui.evaluation.qrels import looks_like_qrels, parse_qrels
from sotu_tui.files.decoding import StrPath, read_text
from sotu_tui.files.documents import check_format_version, looks_like_json, parse_document, without_wrapping
from sotu_tui.files.limits import GOLD_ROWS, MAX_GOLD_QUERIES, check_count
from sotu_tui.files.tables import NoHeader, Table, fold_name, parse_table, restore_cell

FORMAT_VERSION = 1

_STARTS_AS_YAML = re.compile(
    r"(?:\s*#.*\n)*\s*(?:---\s|- |(?:queries|dataset_version|tool_catalog_version|format_version):)", re.I
)
_ROW_EXAMPLE = '{"query": "…", "primary_expected_tools": ["…"]}'

# A row's fields, with its line where the file has lines to count, else its place in the document.
_Placed = tuple[Any, int | None, str]


def load_gold(source: StrPath | Iterable[Mapping[str, Any]]) -> GoldSet:
    """Read a gold file (JSON, JSON Lines, YAML, CSV, TSV or TREC qrels), or a list of dicts."""
    if isinstance(source, str | PathLike):
        return parse_gold(read_text(source), path=source)
    is_listed = isinstance(source, Iterable) and not isinstance(source, Mapping)
    return _from_value(list(source) if is_listed else source, None, None)


def parse_gold(text: str, *, path: StrPath | None = None) -> GoldSet:
    text = without_wrapping(text)
    if looks_like_json(text) or _STARTS_AS_YAML.match(text):
        if text.count('"query":') > GOLD_ROWS.most:  # parsing them all could take gigabytes
            raise GOLD_ROWS.exceeded(path)
        document = parse_document(text, path=path, limit=GOLD_ROWS)
        gold = _from_value(document.value, document.lines, path)
    elif looks_like_qrels(text):
        gold = GoldSet(parse_qrels(text, path=path))
    else:
        rows = parse_gold_table(text, path=path).rows
        check_count(len(rows), MAX_GOLD_QUERIES, "gold queries", path=path)
        placed = (
            ({key: restore_cell(cell) for key, cell in row.cells.items()}, row.line, "") for row in rows
        )
        gold = _from_rows(placed, path, cells=True)
    return replace(gold, path=None if path is None else Path(path))


def parse_gold_table(text: str, *, path: StrPath | None = None) -> Table:
    """A gold CSV or TSV file's rows, with the columns that we know under the names of `FIELDS`."""
    try:
        return parse_table(text, FIELDS, ("query", "tool"), path=path, limit=GOLD_ROWS)
    except NoHeader:
        pass
    # Sets made for intent classifiers call the tool an intent.
    columns = {name: synonyms for name, synonyms in FIELDS.items() if name != "intent"}
    return parse_table(text, columns | {"tool": ("intent",)}, ("query", "tool"), path=path, limit=GOLD_ROWS)


def _from_value(value: Any, lines: tuple[int, ...] | None, path: StrPath | None) -> GoldSet:
    header: dict[str, Any] = {}
    rows, prefix = value, ""
    if isinstance(value, Mapping):
        header = {fold_name(str(key)): entry for key, entry in value.items()}
        check_format_version(value, FORMAT_VERSION, path=path)
        rows, prefix = _rows_in(value, header, path)
    if not isinstance(rows, list):
        problem, mend = "This should be a list of gold queries", f"Write [{_ROW_EXAMPLE}]"
        raise InputError(problem, path=path, field=prefix or None, mend=mend)
    check_count(len(rows), MAX_GOLD_QUERIES, "gold queries", path=path)
    placed = (
        (row, lines[index], "") if lines else (row, None, f"{prefix}[{index}]")
        for index, row in enumerate(rows)
    )
    return replace(
        _from_rows(placed, path, cells=False),
        dataset_version=str(header.get("datasetversion") or ""),
        tool_catalog_version=str(header.get("toolcatalogversion") or ""),
    )


def _rows_in(value: Mapping[str, Any], header: dict[str, Any], path: StrPath | None) -> tuple[Any, str]:
    if "queries" in header:
        return header["queries"], "queries"
    if any(isinstance(header.get(fold_name(name)), str) for name in ("query", *FIELDS["query"])):
        return [value], ""  # JSON Lines of one line
    kind = "a report" if "byk" in header else "a tool catalog" if "tools" in header else None
    if kind:
        raise InputError(
            f"This is {kind}, not a gold file", path=path, mend="Name a file of labelled queries"
        )
    lists = [key for key, entry in value.items() if isinstance(entry, list)]
    if len(lists) == 1:
        return value[lists[0]], lists[0]
    raise InputError("Found no gold queries", path=path, mend=f'Write {{"queries": [{_ROW_EXAMPLE}]}}')


def _from_rows(rows: Iterable[_Placed], path: StrPath | None, *, cells: bool) -> GoldSet:
    reader = RowReader(path, cells=cells)
    queries: dict[str, GoldQuery] = {}
    origins: dict[str, list[int]] = {}
    for index, (row, line, place) in enumerate(rows):
        query, has_id = reader.read(row, line, place)
        if earlier := queries.get(query.id):
            if _can_merge(earlier, query):
                query = _merged(earlier, query)
            elif has_id:
                raise reader.error(f"The id '{query.id}' is used twice", "id", "Give each query its own id")
            else:
                query = replace(query, id=next(name for name in _numbered(query.id) if name not in queries))
        queries[query.id] = query
        origins.setdefault(query.id, []).append(line or index)
    if not queries:
        raise InputError("There are no gold queries", path=path, mend="Add a query and its expected tool")
    return GoldSet(list(queries.values()), warnings=reader.warnings(), subject=reader.subject, rows=origins)


def _numbered(name: str) -> Iterator[str]:
    return (f"{name}-{number}" for number in range(2, MAX_GOLD_QUERIES + 2))


def _can_merge(first: GoldQuery, second: GoldQuery) -> bool:
    """Either tool can be right, unless a row says that none is, or that it needs several."""
    if plain(first.query) != plain(second.query) or first.history != second.history:
        return False
    if (first.no_match, first.require_all_primary) != (second.no_match, second.require_all_primary):
        return False
    needs_several = first.require_all_primary and len(second.primary) > 1
    return not needs_several or set(first.primary) == set(second.primary)


def _merged(first: GoldQuery, second: GoldQuery) -> GoldQuery:
    primary = tuple(dict.fromkeys(first.primary + second.primary))
    acceptable = tuple(
        name for name in dict.fromkeys(first.acceptable + second.acceptable) if name not in primary
    )
    return replace(first, primary=primary, acceptable=acceptable)

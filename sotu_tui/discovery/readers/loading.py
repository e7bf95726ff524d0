"""From files, or tool dicts, to one catalog."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.readers.fields import SYNONYMS
from sotu_tui.discovery.readers.listing import Listing, merge
from sotu_tui.discovery.readers.lookalikes import GOLD, not_a_catalog
from sotu_tui.discovery.readers.shapes import read_listing
from sotu_tui.discovery.tool import Tool
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath, read_text
from sotu_tui.files.documents import Document, looks_like_json, parse_document
from sotu_tui.files.limits import MAX_TOOLS, TOOL_ROWS, check_count
from sotu_tui.files.tables import parse_table, restore_cell
from sotu_tui.search.collector import collector_paused

CatalogSource = StrPath | Iterable[StrPath] | Iterable[Mapping[str, Any] | Tool] | Mapping[str, Any]

_COLUMNS = {**SYNONYMS, "name": (*SYNONYMS["name"], "tool", "function")}


def load_catalog(source: CatalogSource) -> Catalog:
    """Read a catalog from a path, several paths (merged), or tool dicts in any shape that a file may have."""
    if isinstance(source, Catalog):
        return source
    with collector_paused():
        listing = _read_source(source)
    return Catalog(listing.tools, listing.version or None, listing.warnings)


def read_catalog_text(text: str, path: StrPath, label: str) -> Listing:
    document = _parse(text, path)
    listing = read_listing(document.value, label, path=path, lines=document.lines)
    if not listing.tools:
        raise InputError("The catalog holds no tools", path=path, mend="Add a tool, or name another file")
    check_count(len(listing.tools), MAX_TOOLS, "tools", path=path)
    if document.syntax == "json" and isinstance(document.value, dict):
        _check_names_as_keys(text, document.value, listing.tools[0].name, path)
    return listing


def file_labels(paths: Sequence[Path]) -> list[str]:
    """What qualifies each file's names: its stem, or its folder where the stems are the same."""
    stems = Counter(path.stem for path in paths)
    return [path.stem if stems[path.stem] == 1 else path.absolute().parent.name for path in paths]


def _read_source(source: CatalogSource) -> Listing:
    if isinstance(source, Mapping):
        return read_listing(source, "catalog")
    if not isinstance(source, Iterable | PathLike):
        raise InputError(f"Cannot read a catalog from {source!r:.60}", mend="Pass a path or a list of tools")
    members: list[Any] = [source] if isinstance(source, str | PathLike) else list(source)
    if not members or not all(isinstance(member, str | PathLike) for member in members):
        return read_listing(members, "catalog")
    paths = list({Path(member).resolve(): Path(member) for member in members}.values())
    labelled = zip(paths, file_labels(paths), strict=True)
    return merge([read_catalog_text(read_text(path), path, label) for path, label in labelled])


def _parse(text: str, path: StrPath) -> Document:
    """JSON, JSON Lines or YAML; failing those, a table of names and descriptions."""
    if looks_like_json(text):
        return parse_document(text, path=path, limit=TOOL_ROWS)
    try:
        document = parse_document(text, path=path)
        if isinstance(document.value, list | dict):
            return document
        mend = "Give JSON, JSON Lines, YAML, or a table with the columns name and description"
        refusal = InputError("This is plain text, not a tool catalog", path=path, mend=mend)
    except InputError as error:
        refusal = error
    if _has_columns(text, "name", "description"):
        rows = parse_table(text, _COLUMNS, ("name", "description"), path=path, limit=TOOL_ROWS).rows
        entries = [{key: restore_cell(cell) for key, cell in row.cells.items() if cell} for row in rows]
        return Document(entries, "jsonl", tuple(row.line for row in rows))
    raise not_a_catalog(GOLD, path) if _has_columns(text, "query", "name") else refusal


def _has_columns(text: str, *required: str) -> bool:
    top = text[: 1 << 16].splitlines()[:30]
    for line in top:
        with suppress(InputError):
            parse_table(line, _COLUMNS, required)
            return ":" not in line  # with a colon it is a line of broken YAML
    return False


def _check_names_as_keys(text: str, value: dict[str, Any], name: str, path: StrPath) -> None:
    """JSON keeps only the last of two equal keys, which would lose a tool where the keys are the names."""
    if name not in value and not (isinstance(value.get("tools"), dict) and name in value["tools"]):
        return

    def refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
        counts = Counter(key for key, _ in pairs)
        if name in counts and len(counts) < len(pairs):
            repeated = counts.most_common(1)[0][0]
            raise InputError(
                "This name is there twice", path=path, field=repeated, mend="Rename or remove one"
            )

    json.loads(text, object_pairs_hook=refuse_repeats)

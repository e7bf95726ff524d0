"""From files, or tool dicts, to one catalog."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.readers import formats
from sotu_tui.discovery.readers.listing import Listing, merge
from sotu_tui.discovery.tool import Tool
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.limits import MAX_TOOLS, TOOL_ROWS, check_count
from sotu_tui.files.source import Source, read_format
from sotu_tui.search.collector import collector_paused

CatalogSource = StrPath | Iterable[StrPath] | Iterable[Mapping[str, Any] | Tool] | Mapping[str, Any]


def load_catalog(source: CatalogSource) -> Catalog:
    """Read a catalog from a path, several paths (merged), or tool dicts in any shape that a file may have."""
    if isinstance(source, Catalog):
        return source
    with collector_paused():
        listing = _read_source(source)
    return Catalog(listing.tools, listing.version or None, listing.warnings)


def read_catalog_file(source: Source, label: str) -> Listing:
    listing = read_listing(source)
    if not listing.tools:
        mend = "Add a tool, or name another file"
        raise InputError("The catalog holds no tools", path=source.path, mend=mend)
    return replace(listing, label=label)


def file_labels(paths: Sequence[Path]) -> list[str]:
    """What qualifies each file's names: its stem, or its folder where the stems are the same."""
    stems = Counter(path.stem for path in paths)
    return [path.stem if stems[path.stem] == 1 else path.absolute().parent.name for path in paths]


def _read_source(source: CatalogSource) -> Listing:
    if isinstance(source, Mapping):
        return read_listing(Source.of_value(source))
    if not isinstance(source, Iterable | PathLike):
        raise InputError(f"Cannot read a catalog from {source!r:.60}", mend="Pass a path or a list of tools")
    members: list[Any] = [source] if isinstance(source, str | PathLike) else list(source)
    if not members or not all(isinstance(member, str | PathLike) for member in members):
        return read_listing(Source.of_value(members))
    paths = list({Path(member).resolve(): Path(member) for member in members}.values())
    labelled = zip(paths, file_labels(paths), strict=True)
    listings = [read_catalog_file(Source(path, TOOL_ROWS), label) for path, label in labelled]
    for listing in listings if len(listings) > 1 else ():
        listing.tools = [replace(tool, origin=listing.label) for tool in listing.tools]
    return merge(listings, first_keeps_labels=True)


def read_listing(source: Source) -> Listing:
    listing: Listing | None = read_format(formats.__name__, formats.FORMATS, source)
    if listing is None:
        _ = source.document  # broken JSON or YAML says where
        mend = "Give JSON, JSON Lines, YAML, or a table with the columns name and description"
        raise InputError("This is plain text, not a tool catalog", path=source.path, mend=mend)
    check_count(len(listing.tools), MAX_TOOLS, "tools", path=source.path)
    return replace(listing, warnings=[*source.warnings, *listing.warnings])

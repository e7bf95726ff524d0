"""CSV, TSV and spreadsheets: a tool a row."""

from contextlib import suppress

from sotu_tui.discovery.readers.fields import SYNONYMS
from sotu_tui.discovery.readers.formats.tool_lists import read_entries
from sotu_tui.discovery.readers.listing import Listing
from sotu_tui.discovery.readers.lookalikes import GOLD, not_a_catalog
from sotu_tui.errors import InputError
from sotu_tui.files.documents import looks_like_json
from sotu_tui.files.source import Source
from sotu_tui.files.tables import parse_table

_COLUMNS = {**SYNONYMS, "name": (*SYNONYMS["name"], "tool", "function")}
_REQUIRED = ("name", "description")


def recognises(source: Source) -> bool:
    """A table of gold queries too, so that it is refused by name, unless another sheet may hold the tools."""
    text = source.text
    return not looks_like_json(text) and (
        _has_columns(text, *_REQUIRED) or (len(source.sheets) < 2 and _has_columns(text, "query", "name"))
    )


def read(source: Source) -> Listing:
    if not _has_columns(source.text, *_REQUIRED):
        raise not_a_catalog(GOLD, source.path)
    rows = source.table(_COLUMNS, _REQUIRED).rows
    return read_entries([row.filled() for row in rows], [row.line for row in rows], source)


def _has_columns(text: str, *required: str) -> bool:
    for line in text[: 1 << 16].splitlines()[:30]:
        with suppress(InputError):
            parse_table(line, _COLUMNS, required)
            return ":" not in line  # with a colon it is a line of broken YAML
    return False

"""CSV and TSV: an item a row."""

from sotu_tui.files.source import Source
from sotu_tui.files.tables import has_header
from sotu_tui.memory.lines import MemoryFile, read_only
from sotu_tui.memory.records import SYNONYMS, field_of


def recognises(source: Source) -> bool:
    return has_header(source.text, SYNONYMS, ["content"])


def read(source: Source) -> MemoryFile:
    table = source.table(SYNONYMS, ["content"])
    rivals = {key for key in table.columns if field_of(key) != key}  # the table has named them
    records = [{key: cell for key, cell in row.filled().items() if key not in rivals} for row in table.rows]
    return read_only(records, source)

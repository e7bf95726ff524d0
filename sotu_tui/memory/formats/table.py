"""CSV and TSV: an item a row."""

from sotu_tui.files.tables import has_header
from sotu_tui.memory.lines import MemoryFile, MemorySource, read_only
from sotu_tui.memory.records import SYNONYMS, field_of


def recognises(source: MemorySource) -> bool:
    return has_header(source.text, _columns(source), ["content"])


def read(source: MemorySource) -> MemoryFile:
    table = source.table(_columns(source), ["content"])
    rivals = {key for key in table.columns if field_of(key) != key}  # the table has named them
    records = [{key: cell for key, cell in row.filled().items() if key not in rivals} for row in table.rows]
    source.fields = ()  # the columns have our names by now
    return read_only(records, source)


def _columns(source: MemorySource) -> dict[str, tuple[str, ...]]:
    return SYNONYMS | {name: (column,) for name, column in source.fields}

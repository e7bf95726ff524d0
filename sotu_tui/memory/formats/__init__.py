"""Memory formats. Each module has `recognises(source)`, and `read(source)`, which gives a `MemoryFile`.

Another program's format returns `read_only(records, source)`, so that its file is never rewritten.
"""

from sotu_tui.files.source import read_format
from sotu_tui.memory.lines import MemoryFile, MemorySource, not_a_memory

# The first to recognise a source reads it. Ours takes any JSON Lines, so other programs' go above it.
FORMATS = (
    "json_lines",
    "document",
    "table",
)


def read_memory(source: MemorySource) -> MemoryFile:
    file: MemoryFile | None = read_format(__name__, FORMATS, source)
    if file is None:
        raise not_a_memory(source)
    return file

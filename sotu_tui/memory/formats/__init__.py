"""Memory formats. Each module has `recognises(source)`, and `read(source)`, which gives a `MemoryFile`.

Another program's format returns `read_only(records, source)`, so that its file is never rewritten.
One that has a record for each item needs no module here, only a function in `memory/systems.py`.
"""

from sotu_tui.files.source import read_format
from sotu_tui.memory.lines import MemoryFile, MemorySource, not_a_memory

# The first to recognise a source reads it. Ours takes any JSON Lines, so other programs' go above it.
FORMATS = (
    "notes",
    "mcp_graph",
    "json_lines",
    "document",
    "table",
)


def read_memory(source: MemorySource) -> MemoryFile:
    file: MemoryFile | None = read_format(__name__, FORMATS, source)
    if file is None:
        raise not_a_memory(source)
    return file

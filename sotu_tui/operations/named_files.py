"""Refusing a bad file named on the command line, before the workbench takes the terminal."""

from pathlib import Path

from sotu_tui.files.decoding import read_bytes, stamp
from sotu_tui.workspace.workspace import Sources

# A larger file is left to load behind the first frame, where a fault in it is shown on screen.
_READ_AT_ONCE_BYTES = 2 << 20


def check_named_files(sources: Sources, *, thoroughly: bool) -> None:
    def due(path: Path) -> bool:
        found = stamp(path)
        if thoroughly or found is None:
            return True
        return (path.is_file() or path.is_dir()) and found[2] <= _READ_AT_ONCE_BYTES

    for path in filter(due, sources.catalogs):
        from sotu_tui.discovery.readers.loading import load_catalog

        load_catalog(path)
    for path in filter(due, filter(None, (sources.gold, sources.examples))):
        from sotu_tui.evaluation.gold_reader import load_gold

        load_gold(path)
    if sources.report and due(sources.report):
        from sotu_tui.evaluation.report import load_report

        load_report(sources.report)
    if sources.memory and due(sources.memory):
        from sotu_tui.career.memory import open_memory

        read_bytes(sources.memory)  # the store takes a missing file for a new one
        open_memory(sources.memory)

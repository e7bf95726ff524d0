"""The rows of a table of traces or runs, as the web pages of tracing tools export it."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_FILE_BYTES
from sotu_tui.logs.stream import READ_ERRORS, Record, open_text

_MARKS = frozenset({"traceId", "trace_id", "projectId", "project_id", "bookmarked", "run_type"})
_LONGEST_HEADER = 65_536


def is_table_export(path: Path) -> bool:
    if not path.name.lower().endswith((".csv", ".csv.gz")) or not path.is_file():
        return False
    with suppress(InputError, csv.Error, *READ_ERRORS), open_text(path) as (text, _):
        columns = set(_header(text))
        return "id" in columns and bool(columns & _MARKS) and bool(columns & {"input", "inputs", "dataType"})
    return False


def table_records(text: TextIO) -> Iterator[Record]:
    """A cell that holds JSON stays text, which every format's reader unpacks."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    header, rows, line = _header(text), csv.reader(text, strict=True), 2
    try:
        for cells in rows:
            if len(cells) == len(header):
                yield Record(line, dict(zip(header, cells, strict=True)))
            elif any(cells):
                yield Record(line, problem=f"This row has {len(cells)} cells, and the header {len(header)}")
            line = rows.line_num + 2
    except (csv.Error, *READ_ERRORS):
        yield Record(line, problem="The table is cut short or damaged from here on")


def _header(text: TextIO) -> list[str]:
    return next(csv.reader([text.readline(_LONGEST_HEADER).lstrip("\ufeff")]), [])

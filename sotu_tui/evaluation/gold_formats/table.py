"""CSV and TSV: a query and its tools a row."""

from sotu_tui.evaluation.gold import GoldSet
from sotu_tui.evaluation.gold_fields import FIELDS
from sotu_tui.evaluation.gold_merging import gold_from_rows
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.limits import GOLD_ROWS
from sotu_tui.files.source import Source
from sotu_tui.files.tables import Table, has_header, parse_table, restore_cell

_REQUIRED = ("query", "tool")


def recognises(source: Source) -> bool:
    """Any text that is left, since the missing header is the most useful thing to say about it."""
    return True


def read(source: Source) -> GoldSet:
    table = parse_gold_table(source.text, path=source.path)
    rows = [{key: restore_cell(cell) for key, cell in row.cells.items()} for row in table.rows]
    header = dict(zip(table.columns, table.header, strict=True))
    return gold_from_rows(rows, source, lines=[row.line for row in table.rows], header=header)


def parse_gold_table(text: str, *, path: StrPath | None = None) -> Table:
    """The rows, with the columns that we know under the names of `FIELDS`."""
    columns = FIELDS
    if not has_header(text, FIELDS, _REQUIRED):  # sets made for intent classifiers call the tool an intent
        columns = {name: others for name, others in FIELDS.items() if name != "intent"} | {
            "tool": ("intent",)
        }
    return parse_table(text, columns, _REQUIRED, path=path, limit=GOLD_ROWS)

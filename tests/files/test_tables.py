import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui.errors import InputError
from sotu_tui.files.limits import RowLimit
from sotu_tui.files.tables import format_csv, parse_table, restore_cell


def rows(text):
    table = parse_table(text, {"query": ["pergunta"], "tool": ["expected tool"]}, ["query", "tool"])
    return [(row.cells["query"], row.cells["tool"]) for row in table.rows]


@pytest.mark.parametrize(
    "text",
    [
        'query,tool\n"pay, now",pay\nlist,ls\n',
        "Gold for review;;\r\n;;\r\nPERGUNTA;Expected_Tool;\r\npay, now;pay;\r\n;;\r\nlist;ls;\r\n",
        "sep=\t\nTool\tQuery\npay\tpay, now\nTool\tQuery\nls\tlist",
        '```csv\nquery,tool\n"pay, now",pay\nlist,ls\n```\n',
        "| Query | Tool |\n| --- | :---: |\n| pay, now | pay |\n| list | ls |\n",
        'query, tool\r"pay, now", pay\r\rlist , ls\r',
    ],
)
def test_spreadsheet_habits_read_as_the_clean_file(text):
    assert rows(text) == [("pay, now", "pay"), ("list", "ls")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", "no header row with the columns 'query' and 'tool'"),
        ("query,tool\npay, now,pay", "line 2: The row has 3 cells"),
        ('query,tool\nok,ls\n"pay,pay\nlist,ls\n', "line 3: A double quote opens"),
        ("query,tool,Tool\na,b,c", "'tool' is there twice"),
    ],
)
def test_what_would_be_misread_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        rows(text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(alphabet="=+-@'\" \t\r\na,1", max_size=6))
def test_written_cells_never_run_and_come_back_whole(cell):
    [[written, number]] = csv.reader(io.StringIO(format_csv([[cell, -1.5]]), newline=""))
    assert not written.lstrip(" ").startswith(("=", "+", "-", "@"))
    assert restore_cell(written) == cell
    assert number == "-1.5"


def test_rows_past_a_limit_are_refused_before_they_are_read():
    def read(text):
        return parse_table(f"Title\nquery\n{text}", {}, ["query"], limit=RowLimit(2, "rows")).rows

    assert len(read('a\n\n\n"b\nc"\n')) == 2
    with pytest.raises(InputError, match="number of rows is over the limit of 2"):
        read("too,wide\nb\nc\n")

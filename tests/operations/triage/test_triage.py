import csv
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sotu_tui.errors import InputError
from sotu_tui.evaluation.causes import Cause
from sotu_tui.files.guard import install
from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.triage.casebook import CaseFilter, arrange, open_casebook, open_report, parse_slice
from sotu_tui.operations.triage.export import export_failures
from sotu_tui.operations.triage.marks import Mark, Status, mark_cases, read_marks, triage_path
from sotu_tui.subjects import Subject
from sotu_tui.workspace.guarding import WorkspaceGuard
from tests.support.fixing import FAILURES, make_workspace, row


def book_of(workspace):
    return open_casebook(workspace, open_report(workspace, Subject.TOOLS))


def test_the_first_format_opens_whole():
    assert read_marks(Path(__file__).parents[2] / "formats/v1/triage.json") == {
        ("sales-1", "pay the hotel back"): Mark(Status.WONT_FIX, "Too vague"),
        ("sales-2", "ماندهٔ حساب"): Mark(Status.BAD_LABEL),
        ("stock-1", "shelf count"): Mark(Status.FIXED),
        ("stock-2", "what is left?"): Mark(Status.OPEN, "Ask the warehouse"),
    }


def test_marks_outlive_a_rerun_and_a_second_writer(tmp_path):
    workspace = make_workspace(tmp_path)
    first, second = book_of(workspace), book_of(workspace)
    first.mark(first.find("r1"), status=Status.WONT_FIX)
    second.mark(second.find("r1"), note="vague")
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda n: mark_cases(workspace, Subject.TOOLS, [(str(n), "q")], status=Status.FIXED), range(8)
            )
        )
    run_evaluation(workspace)
    book = book_of(workspace)
    assert book.mark_of(book.find("r1")) == Mark(Status.WONT_FIX, "vague")
    assert len(book.marks) == 9


@pytest.mark.parametrize(
    "content", ['{"cases": [', '{"format_version": 2}', '{"cases": [{"id": "a"}]}', "[]"]
)
def test_a_triage_file_that_cannot_be_read_is_never_overwritten(tmp_path, content):
    workspace = make_workspace(tmp_path, evaluated=False)
    path = triage_path(workspace, Subject.TOOLS)
    path.parent.mkdir()
    path.write_text(content)
    with pytest.raises(InputError, match=r"triage\.json"):
        mark_cases(workspace, Subject.TOOLS, [("a", "q")], status=Status.FIXED)
    assert path.read_text() == content


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (CaseFilter(), FAILURES),
        (CaseFilter(cause=Cause.WITHHELD), {"w1"}),
        (CaseFilter(slice=parse_slice("Category", "SALES")), {"r1", "r2", "r3"}),
        (CaseFilter(slice=parse_slice("part", "held-out")), {"r3"}),
        (CaseFilter(slice=("category", "sales"), status=Status.OPEN), {"r1", "r3"}),
        (CaseFilter(text="DANA reimb"), {"r1"}),
        (CaseFilter(text="cafe"), {"r2"}),
    ],
)
def test_filters(tmp_path, wanted, found):
    book = book_of(make_workspace(tmp_path))
    book.mark(book.find("r2"), status=Status.FIXED, note="the Café one")
    assert {case.id for case in book.select(wanted)} == found


@pytest.mark.parametrize("by", ["cause", "tool", "pair", "none"])
def test_no_grouping_loses_a_case_and_the_largest_group_is_first(tmp_path, by):
    groups = arrange(book_of(make_workspace(tmp_path)).select(CaseFilter()), by)
    assert {case.id for group in groups for case in group.cases} == FAILURES
    sizes = [len(group.cases) for group in groups if group.key]
    assert sizes == sorted(sizes, reverse=True)


def test_exports_keep_a_query_as_text(tmp_path):
    nasty = row("x", "=SUM(A1) | <b>[link](x)\n\x1b[31m", "get_stock")
    book = book_of(make_workspace(tmp_path, gold=[nasty]))
    for name in ("out.md", "out.csv", "out.JSON"):
        assert export_failures(book, CaseFilter(), "cause", tmp_path / name) == 1
    assert r"| =SUM(A1) \| \<b\>\[link\](x)↵␛\[31m" in (tmp_path / "out.md").read_text()
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [cells["query"] for cells in csv.DictReader(file)] == [f"'{nasty['query']}"]
    assert json.loads((tmp_path / "out.JSON").read_text())["failures"][0]["query"] == nasty["query"]


@pytest.mark.parametrize("name", ["gold.json", "tools.json", "latest.json", "out.xlsx"])
def test_an_export_never_replaces_an_input_or_guesses_a_format(tmp_path, name):
    book, path = book_of(make_workspace(tmp_path)), tmp_path / name
    install(WorkspaceGuard(lambda: book.workspace))
    before = path.exists() and path.read_bytes()
    with pytest.raises(InputError):
        export_failures(book, CaseFilter(), "cause", path)
    assert (path.exists() and path.read_bytes()) == before

"""Filtered failures as a file to hand on: Markdown to read, JSON to process, CSV for a spreadsheet."""

from collections.abc import Iterator
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.files.documents import dump_json
from sotu_tui.files.roles import Role
from sotu_tui.files.tables import format_csv
from sotu_tui.files.visible import markdown_text
from sotu_tui.files.writing import write_atomic
from sotu_tui.operations.triage.casebook import (
    Casebook,
    CaseFilter,
    Grouping,
    arrange,
    group_title,
    ranks_text,
)

_CSV_COLUMNS = (
    *("id", "query", "expected", "ranks", "wrong_top", "returned_top", "cause", "reason", "status", "note"),
    *("category", "difficulty", "hard_case", "held_out", "leaked", "top_score", "score_gap"),
)
# An underscore inside a word is no markup, and tool names are full of them.


def export_failures(book: Casebook, wanted: CaseFilter, by: Grouping, path: Path) -> int:
    """The file's ending chooses the format. Returns how many failures it holds."""
    suffix, cases = path.suffix.lower(), book.select(wanted)
    if suffix in (".md", ".markdown"):
        content = "\n".join(_markdown(book, wanted, by)).encode()
    elif suffix == ".json":
        content = dump_json(book.to_dict(wanted, by))
    elif suffix == ".csv":
        rows = ([_cell(row[column]) for column in _CSV_COLUMNS] for row in map(book.row, cases))
        content = format_csv([_CSV_COLUMNS, *rows]).encode("utf-8-sig")  # Excel needs the mark
    else:
        raise InputError(
            "The file's extension is not a known format", path=path, mend="Use .md, .json or .csv"
        )
    write_atomic(path, content, Role.FAILURES, private=book.subject.is_private)
    return len(cases)


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return ", ".join(str(rank or "none") for rank in value.values())
    return ", ".join(value) if isinstance(value, list) else value


def _markdown(book: Casebook, wanted: CaseFilter, by: Grouping) -> Iterator[str]:
    report, cases = book.report, book.select(wanted)
    conditions = [*wanted.conditions, *([f"text {wanted.text}"] if wanted.text else [])]
    yield f"# Failures at K={report.focus_k}\n"
    scope = f" Filter: {', '.join(conditions)}." if conditions else ""
    yield (
        markdown_text(" ".join([f"{len(cases):,} of {report.failure_count:,} failures.{scope}", *book.notes]))
        + "\n"
    )
    for group in arrange(cases, by):
        if by != "none":
            yield f"## {markdown_text(group_title(group, by))} ({len(group.cases):,})\n"
        yield "| Case | Query | Expected | Came first | Why | Status | Note |"
        yield "|---|---|---|---|---|---|---|"
        yield from (_markdown_row(book, case) for case in group.cases)
        yield ""


def _markdown_row(book: Casebook, case: ReportCase) -> str:
    mark = book.mark_of(case)
    expected, first = ranks_text(case), case.wrong_top
    if texts := case.texts:
        expected = " ".join([expected, *(f"“{texts[name]}”" for name in case.expected if name in texts)])
        first += f" “{texts[first]}”" if first in texts else ""
    cells = (case.id, case.query, expected, first, case.reason, mark.status.label, mark.note)
    return f"| {' | '.join(map(markdown_text, cells))} |"

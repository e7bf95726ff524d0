"""TREC qrels: `query 0 document grade`, a judgement a line."""

import re
from itertools import islice

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery, GoldSet
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.documents import numbered_lines
from sotu_tui.files.limits import GOLD_ROWS
from sotu_tui.files.source import Source
from sotu_tui.files.tables import fold_name
from sotu_tui.retrievers.trec import from_column

_JUDGEMENT = re.compile(r"\s*[^\s,;]+\s+(?:\d+(?:\.\d+)?|Q\d)\s+\S+\s+[-+]?\d{1,9}(?:\.0+)?\s*", re.I)
_RUN_LINE = re.compile(r"\s*\S+\s+(?:0|Q0)\s+\S+\s+\d+\s+\S+\s+\S+\s*", re.I)
_GRADE = re.compile(r"[-+]?\d{1,9}(?:\.0+)?")
_GRADE_COLUMNS = {"score", "relevance", "rel", "grade"}


def recognises(source: Source) -> bool:
    first = next((line for _, line in islice(numbered_lines(source.text[:8192]), 20) if line[:1] != "#"), "")
    return bool(_JUDGEMENT.fullmatch(first) or _RUN_LINE.fullmatch(first)) or _is_header(first.split())


def read(source: Source) -> GoldSet:
    text, path = source.text, source.path
    grades: dict[str, dict[str, int]] = {}
    width = 4
    for number, line in numbered_lines(text):
        columns = line.split()
        if line.startswith("#") or not columns:
            continue
        if not grades and _is_header(columns):
            width = len(columns)  # BEIR's qrels have a header, and no iteration column
            continue
        if len(columns) != width or not _GRADE.fullmatch(columns[-1]):
            raise _bad_line(line, path, number)
        name, grade = from_column(columns[-2]), int(float(columns[-1]))
        if grades.setdefault(columns[0], {}).setdefault(name, grade) != grade:
            problem = f"'{name}' has two grades for query {columns[0]}"
            raise InputError(problem, path=path, line=number, mend="Keep one")
        if len(grades) > GOLD_ROWS.most:
            raise GOLD_ROWS.exceeded(path)
    if not grades:
        raise InputError("There are no judgements", path=path, mend="Add lines of: query 0 document grade")
    return GoldSet(
        [GoldQuery(from_column(query_id), "").with_grades(judged) for query_id, judged in grades.items()]
    )


def _is_header(columns: list[str]) -> bool:
    names = [fold_name(column) for column in columns]
    is_shaped = len(names) in (3, 4) and names[0] in ("queryid", "qid", "topic")
    return is_shaped and names[-1] in _GRADE_COLUMNS and names[-2].startswith(("doc", "corpus"))


def _bad_line(line: str, path: StrPath | None, number: int) -> InputError:
    if _RUN_LINE.fullmatch(line):
        return InputError("This is a TREC run, not qrels", path=path, line=number, mend="Give it to --run")
    mend = "Write four columns, the last a whole number: query 0 document grade"
    return InputError("This is not a line of TREC qrels", path=path, line=number, mend=mend)

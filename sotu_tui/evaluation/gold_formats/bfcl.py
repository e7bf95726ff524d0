"""The Berkeley Function Calling Leaderboard: a file of questions, and its namesake in `possible_answer`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldSet
from sotu_tui.evaluation.gold_formats.conversations import Exchange, Row, gold_of, rows_of
from sotu_tui.files.documents import looks_like_json
from sotu_tui.files.limits import GOLD_ROWS
from sotu_tui.files.source import Source
from sotu_tui.files.wording import listed

_ANSWERS = "possible_answer"


def recognises(source: Source) -> bool:
    start = source.text[:2000]
    if not looks_like_json(start) or not ('"question"' in start or '"ground_truth"' in start):
        return False
    first = next(iter(_rows(source)), {})
    is_answer = first.keys() == {"id", "ground_truth"}
    return is_answer or ("id" in first and isinstance(first.get("question"), list))


def read(source: Source) -> GoldSet:
    path, rows = Path(source.path or "").absolute(), _rows(source)
    if "question" not in rows[0]:
        questions, answers = _rows_beside(path.parent.parent / path.name, "questions", source), rows
    elif all("ground_truth" in row or _needs_no_tool(row) for row in rows):
        questions, answers = rows, rows
    else:
        questions, answers = rows, _rows_beside(path.parent / _ANSWERS / path.name, "answers", source)
    truths = {str(row.get("id")): row.get("ground_truth") for row in answers}
    found = {str(row.get("id")): [*_queries(row, truths.get(str(row.get("id"))))] for row in questions}
    if unanswered := [name for name, queries in found.items() if not queries]:
        source.warn(f"Questions with no answer were left out: {listed(unanswered)}.")
    return gold_of((query for queries in found.values() for query in queries), source)


def _queries(row: Row, truth: Any) -> Iterator[Row]:
    turns = _listed(row.get("question"))
    turns = turns if all(isinstance(turn, list) for turn in turns) else [turns]  # as before version 3
    if truth is None and _needs_no_tool(row):
        truth = []
    is_by_turn = isinstance(truth, list) and bool(truth) and all(isinstance(each, list) for each in truth)
    calls = truth if is_by_turn else [*[None] * (len(turns) - 1), truth]
    return rows_of(str(row.get("id")), [*map(_exchange, turns, calls)])


def _exchange(turn: list[Any], calls: Any) -> Exchange:
    messages = [
        message | {"role": str(message.get("role") or "user").strip().casefold()}
        for message in turn
        if isinstance(message, dict)
    ]
    last = max((at for at, message in enumerate(messages) if message["role"] == "user"), default=None)
    if last is None:
        return Exchange("", None)
    before = [message for message in messages[:last] if message["role"] != "system"]
    names = None if calls is None else [name for call in _listed(calls) for name in _names(call)]
    return Exchange(str(messages[last].get("content") or ""), names, before=before)


def _names(call: Any) -> list[str]:
    """A call is `{"name": {arguments}}`, or the text `name(arguments)`."""
    return [*call] if isinstance(call, Mapping) else [str(call).partition("(")[0]]


def _needs_no_tool(row: Row) -> bool:
    return "irrelevance" in str(row.get("id"))


def _rows_beside(path: Path, noun: str, source: Source) -> list[Row]:
    if not path.is_file():
        mend = f"BFCL keeps them in a file of their own. Put it at {path}"
        raise InputError(f"This file has no {noun}", path=source.path, mend=mend)
    return _rows(Source(path, GOLD_ROWS))


def _rows(source: Source) -> list[Row]:
    return [row for row in _listed(source.document.value) if isinstance(row, dict)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]

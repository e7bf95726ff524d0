"""Rankings that were saved earlier, answering by query id."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath, Warn
from sotu_tui.files.documents import Document, looks_like_json
from sotu_tui.files.limits import RUN_ROWS
from sotu_tui.files.source import Source
from sotu_tui.files.tables import fold_name, unread_rival
from sotu_tui.retrievers.base import Capabilities, Explanation, Item, Ranking, Request, Retriever
from sotu_tui.retrievers.names import under_own_names
from sotu_tui.retrievers.outside import explain_from, ranking_of
from sotu_tui.retrievers.replies import CallFailed, Returned, brief, parse_reply
from sotu_tui.retrievers.trec import in_trec_order, parse_run

_SHAPE = 'Write each line as {"id": "q1", "candidates": ["best", "second"]}, or use a TREC run'
_ID_KEYS = ("id", "queryid", "qid")

Rankings = dict[str, list[Returned]]


class SavedRun(Retriever):
    """A query that the run does not have gets an empty ranking, as in trec_eval -c."""

    can = Capabilities(answer_cheaply=True, rank_new_queries=False)

    def __init__(self, label: str, by_id: Rankings, by_query: Rankings) -> None:
        self.label = label
        self._by_id, self._by_query = by_id, by_query

    def answers(self, query_id: str | None, query: str) -> bool:
        return query_id in self._by_id or query in self._by_query

    def rank(self, request: Request) -> Ranking:
        return ranking_of(self._candidates(request), request.k)

    def explain(self, request: Request, name: str) -> Explanation:
        return explain_from(self._candidates(request), request, name, self.items, "The saved run")

    def _candidates(self, request: Request) -> list[Returned]:
        if request.query_id in self._by_id:
            return under_own_names(self._by_id[request.query_id], self.items)
        return under_own_names(self._by_query.get(request.query, []), self.items)


def load_run(
    path: StrPath, *, items: Mapping[str, Item] | None = None, warn: Warn = lambda _: None
) -> SavedRun:
    """Read a TREC run, JSON Lines of `{"id", "candidates"}`, or ranx's JSON of scores by query and name."""
    source = Source(path, RUN_ROWS)
    by_query: Rankings = {}
    if looks_like_json(source.text):
        by_id, by_query = _read_json(source)
    else:
        by_id = {
            query: _by_score(scores)
            for query, scores in parse_run(source.text, path=path, warn=source.warn).items()
        }
    if not by_id and not by_query:
        raise InputError("The run holds no rankings", path=path, mend=_SHAPE)
    RUN_ROWS.check(by_id, path)
    for warning in source.warnings:
        warn(warning)
    run = SavedRun(f"run:{Path(path).name}", by_id, by_query)
    run.items = items
    return run


def _by_score(scores: dict[str, float]) -> list[Returned]:
    return [Returned(name, score) for name, score in in_trec_order(scores)]


def _read_json(source: Source) -> tuple[Rankings, Rankings]:
    value, path = source.document.value, source.path
    if isinstance(value, dict) and all(map(_is_scores, value.values())):
        return {query: _by_score(scores) for query, scores in value.items()}, {}
    by_id: Rankings = {}
    by_query: Rankings = {}
    notes: set[str] = set()
    for row, place in _rows(source.document):
        try:
            query_id, query, candidates = _read_row(row, notes.add)
        except CallFailed as failure:
            problem = str(failure).replace("the reply", "this ranking").replace("The reply", "The ranking")
            raise InputError(problem, path=path, mend=_SHAPE, **place) from None
        rankings, key = (by_query, query) if query_id is None else (by_id, query_id)
        if rankings.setdefault(key, candidates) != candidates:
            raise InputError(f"The query {brief(key)} has two rankings", path=path, mend="Keep one", **place)
        if query:
            by_query.setdefault(query, candidates)
    for note in sorted(notes):
        source.warn(note)
    return by_id, by_query


def _rows(document: Document) -> Iterator[tuple[Any, dict[str, Any]]]:
    rows = document.value
    if isinstance(rows, dict):
        wrapped = [inner for inner in rows.values() if isinstance(inner, list)]
        is_wrapper = len(wrapped) == 1 and "candidates" not in map(fold_name, rows)
        rows = wrapped[0] if is_wrapper else [rows]
    for position, row in enumerate(rows):
        yield row, {"line": document.lines[position]} if document.lines else {"field": f"[{position}]"}


def _read_row(row: Any, note: Warn) -> tuple[str | None, str, list[Returned]]:
    fields = {fold_name(key): value for key, value in row.items()} if isinstance(row, dict) else {}
    if "candidates" not in fields:
        raise CallFailed('This is not a ranking: it has no "candidates"')
    ids = [key for name in _ID_KEYS for key in row if fold_name(key) == name and row[key] not in (None, "")]
    query_id = row[ids[0]] if ids else None
    for key in ids[1:]:
        if str(row[key]) != str(query_id):
            note(unread_rival(key, ids[0]))
    query = fields["query"].strip() if isinstance(fields.get("query"), str) else ""
    if isinstance(query_id, float) and query_id.is_integer():
        query_id = int(query_id)
    if not (type(query_id) in (str, int) or (query_id is None and query)):
        raise CallFailed('This ranking needs the "id" of its gold query')
    listed = fields["candidates"]
    if isinstance(listed, list):
        listed = [_with_folded_keys(each) if isinstance(each, dict) else each for each in listed]
        ranks = [each["rank"] for each in listed if isinstance(each, dict) and type(each.get("rank")) is int]
        if ranks != sorted(ranks):
            note("Candidates are taken in the order of the list, and their 'rank' differs. Sort them by it.")
    candidates = [] if listed is None else parse_reply({"candidates": listed})
    return None if query_id is None else str(query_id).strip(), query, candidates


def _with_folded_keys(candidate: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in candidate.items()}


def _is_scores(value: Any) -> bool:
    return isinstance(value, dict) and all(type(score) in (int, float) for score in value.values())

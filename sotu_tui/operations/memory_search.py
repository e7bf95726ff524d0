"""Searching a workspace's memory, whichever system ranks it. The command and the screen both call this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol, runtime_checkable

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.memory.collection import NO_FILTERS, Filters
from sotu_tui.memory.evidence import Evidence, Findings, LeftOut, Why
from sotu_tui.memory.items import UNCONFIRMED, MemoryItem
from sotu_tui.retrievers.base import Absence, Explanation, Request, Retriever
from sotu_tui.search.analysis import terms
from sotu_tui.search.breakdown import Part
from sotu_tui.workspace.memory import open_workspace_memory
from sotu_tui.workspace.workspace import Workspace

NOT_IN_FILE = "not in file"  # the kind given to a bare id; no kind that is read has a space


@runtime_checkable
class FindsEvidence(Protocol):
    """A retriever that applies filters as it ranks, and says what its limits left out."""

    def find(self, query: str, k: int, filters: Filters) -> Findings: ...

    def explain(self, request: Request, name: str, filters: Filters = NO_FILTERS) -> Explanation: ...


def search_memory(
    workspace: Workspace,
    retriever: Retriever,
    query: str,
    k: int,
    filters: Filters = NO_FILTERS,
    *,
    why: Sequence[str] = (),
    progress: Progress | None = None,
) -> Findings:
    """`why` names items to explain, wherever they rank."""
    request = Request(query, k)
    known = open_workspace_memory(workspace).store.by_id if workspace.memory_path else {}
    retriever.prepare(progress)
    if isinstance(retriever, FindsEvidence):
        findings, outside = retriever.find(query, k, filters), None
        explain: Callable[[str], Explanation] = partial(retriever.explain, request, filters=filters)
    else:
        findings, outside = _ask_outside(retriever, request, known, filters), retriever.label
        explain = partial(retriever.explain, request)
    asked = [_why(_item(known, name), query, explain(name), filters, outside) for name in why]
    return replace(findings, asked_about=tuple(asked))


def _ask_outside(
    retriever: Retriever, request: Request, known: Mapping[str, MemoryItem], filters: Filters
) -> Findings:
    """Its order is the ranking: no weight, rating or limit of ours applies. Filters hide what it returned."""
    ranking = retriever.rank(request)
    if ranking.error:
        raise InputError(f"The retriever failed: {ranking.error}", path=retriever.label)
    evidence, left_out = [], []
    for place, name in enumerate(ranking.names):
        score = None if ranking.scores is None else ranking.scores[place]
        parts = retriever.explain(request, name).parts
        found = Evidence(_item(known, name), request.query, place + 1, score, _given(parts), retriever.label)
        if objection := filters.objection(found.item):
            left_out.append(LeftOut(found, Absence.FILTERED, f"Filtered out: {objection}."))
        else:
            evidence.append(found)
    return Findings(request.query, evidence, left_out, list(dict.fromkeys(terms(request.query))), [])


def _why(item: MemoryItem, query: str, found: Explanation, filters: Filters, outside: str | None) -> Why:
    if item.is_evidence_feedback:
        found = replace(found, reason="It is a rating of other evidence, and never evidence itself.")
    elif found.absence is None and (objection := filters.objection(item)):
        found = replace(found, reason=f"Filtered out: {objection}.", absence=Absence.FILTERED)
    return Why(Evidence(item, query, found.rank or 0, found.score, _given(found.parts), outside), found)


def _given(parts: Sequence[Part] | None) -> Callable[[], Sequence[Part] | None]:
    return lambda: parts


def _item(known: Mapping[str, MemoryItem], name: str) -> MemoryItem:
    """An id that is not in the memory file is shown bare, and never as a confirmed fact."""
    return known.get(name) or MemoryItem(name, NOT_IN_FILE, name, "", "", tags=(UNCONFIRMED,))

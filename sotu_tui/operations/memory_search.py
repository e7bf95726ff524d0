"""Searching a workspace's memory, whichever system ranks it. The command and the screen both call this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol, runtime_checkable

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.memory.evidence import Evidence, Findings, LeftOut, Why
from sotu_tui.memory.filters import NO_FILTERS, Filters
from sotu_tui.memory.ids import whole_id
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import outside_scope
from sotu_tui.memory.returned import returned_item, tells_scope
from sotu_tui.retrievers.base import Absence, Explanation, Request, Retriever
from sotu_tui.retrievers.records import reason_in
from sotu_tui.search.analysis import terms
from sotu_tui.search.breakdown import Part
from sotu_tui.workspace.memory import open_workspace_memory
from sotu_tui.workspace.workspace import Workspace

_UNCHECKED = (
    "The filters were sent to the retriever, but its reply does not say whether every item is within them. "
    "Return each item's metadata, or name an export with --memory."
)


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
    """`why` names items to explain, wherever they rank. The start of an id is enough."""
    request = Request(query, k, filters=filters.where)
    known = open_workspace_memory(workspace).store.by_id if workspace.memory_path else {}
    retriever.prepare(progress)
    if isinstance(retriever, FindsEvidence):
        findings, outside = retriever.find(query, k, filters), None
        explain: Callable[[str], Explanation] = partial(retriever.explain, request, filters=filters)
    else:
        findings, outside = _ask_outside(retriever, request, known, filters), retriever.label
        explain = partial(retriever.explain, request)
        filters = replace(filters, where=())
        told = (
            tells_scope(one.item, request.filters, is_stored=one.memory_id in known)
            for one in findings.evidence
        )
        if not all(told):
            workspace.notify_once(_UNCHECKED)
    shown = {found.memory_id: found.item for found in findings.evidence}
    asked = []
    for typed in why:
        name = typed if typed in known else whole_id(typed, known.keys() | shown.keys())
        item = shown.get(name) or returned_item(name, None, known.get(name))
        asked.append(_why(item, query, explain(name), filters, outside))
    return replace(findings, asked_about=tuple(asked))


def _ask_outside(
    retriever: Retriever, request: Request, known: Mapping[str, MemoryItem], filters: Filters
) -> Findings:
    """Its order is the ranking: no weight, rating or limit of ours applies.

    It is sent the scope, and what it returns from outside that is marked. The other filters hide items.
    """
    ranking = retriever.rank(request)
    if ranking.error:
        raise InputError(f"The retriever failed: {ranking.error}", path=retriever.label)
    evidence, left_out, unsent = [], [], replace(filters, where=())
    for place, name in enumerate(ranking.names):
        record = (ranking.records or {}).get(name)
        item = returned_item(name, record, known.get(name))
        found = Evidence(
            item,
            request.query,
            place + 1,
            None if ranking.scores is None else ranking.scores[place],
            _given(retriever.explain(request, name).parts),
            retriever.label,
            own_reason=reason_in(record),
            wrong_scope=outside_scope(item, request.filters, is_whole=name in known),
        )
        if objection := unsent.objection(item):
            left_out.append(LeftOut(found, Absence.FILTERED, f"Filtered out: {objection}."))
        else:
            evidence.append(found)
    return Findings(request.query, evidence, left_out, list(dict.fromkeys(terms(request.query))), [])


def _why(item: MemoryItem, query: str, found: Explanation, filters: Filters, outside: str | None) -> Why:
    if item.is_evidence_feedback:
        found = replace(found, reason="It is a rating of another item, so a search never returns it.")
    elif found.absence is None and (objection := filters.objection(item)):
        found = replace(found, reason=f"Filtered out: {objection}.", absence=Absence.FILTERED)
    return Why(Evidence(item, query, found.rank or 0, found.score, _given(found.parts), outside), found)


def _given(parts: Sequence[Part] | None) -> Callable[[], Sequence[Part] | None]:
    return lambda: parts

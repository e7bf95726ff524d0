"""Trying edits on every gold query, through the ranker itself, without storing them."""

import threading
from collections.abc import Iterable, Sequence
from functools import cached_property

from sotu_tui.basics import Progress
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.evaluation.gold import GoldQuery, comparable
from sotu_tui.evaluation.outcomes import request_for, run_queries
from sotu_tui.evaluation.references import dangling_reference
from sotu_tui.evaluation.split import catalog_texts, is_held_out
from sotu_tui.operations.fixing.edits import origin_texts, require_editable
from sotu_tui.operations.fixing.effect import BeforeAfter, Effect, Move, QueryResult, Tally
from sotu_tui.retrievers.base import Retriever
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import catalog_of, open_retriever
from sotu_tui.workspace.locate import with_ranker
from sotu_tui.workspace.overlay import Edit, read_edits
from sotu_tui.workspace.workspace import Workspace

_MOST_EFFECTS_KEPT = 256
_LONGEST_EXAMPLE = 1000
_QUERIES_AT_ONCE = 500  # only their results are kept, so memory does not grow with the gold set


class WhatIf:
    """Measures against the workspace as it was when first asked. Make another once its files have changed."""

    def __init__(self, workspace: Workspace, subject: Subject, gold: Iterable[GoldQuery], k: int) -> None:
        require_editable(workspace, subject)
        self.workspace, self.subject, self.k = workspace, subject, k
        self.queries = [query for query in gold if query.primary]
        self._held_out = [is_held_out(query) for query in self.queries]
        self._baseline: list[QueryResult] = []
        self._baseline_lock = threading.Lock()
        self._effects: dict[tuple[Edit, ...] | str, Effect] = {}

    @cached_property
    def tuning(self) -> list[GoldQuery]:
        """All that a proposal may learn from."""
        return [query for query, held_out in zip(self.queries, self._held_out, strict=True) if not held_out]

    @cached_property
    def current(self) -> Retriever:
        return self.retriever(())

    def retriever(self, edits: Sequence[Edit], workspace: Workspace | None = None) -> Retriever:
        # Confidence changes an offer only where low confidence empties it.
        empties = self.workspace.settings.discovery.low_confidence_offer == "empty"
        return open_retriever(workspace or self.workspace, self.subject, edits, calibrated=empties)

    def move(self, query: GoldQuery, edits: Sequence[Edit]) -> Move:
        """What the edits do to one query. Quick, whatever the size of the gold set."""
        return self._move(query, self.retriever(edits), self._seen_with(edits))

    def effect(self, edits: Sequence[Edit], progress: Progress | None = None) -> Effect:
        key = tuple(edits)
        if (effect := self._effects.get(key)) is None:
            if len(self._effects) > _MOST_EFFECTS_KEPT:
                self._effects = {}
            effect = self._effects[key] = self._measure(key, None, progress)
        return effect

    def known_effect(self, edits: Sequence[Edit]) -> Effect | None:
        return self._effects.get(tuple(edits))

    def effect_of_ranker(self, ranker: str, progress: Progress | None = None) -> Effect:
        """What another built-in tool ranker would do. That is a setting, so no edit can make it."""
        if ranker not in self._effects:
            changed = with_ranker(self.workspace, self.subject, ranker)
            self._effects[ranker] = self._measure((), changed, progress)
        return self._effects[ranker]

    def baseline(self, progress: Progress | None = None) -> list[QueryResult]:
        """Each query's result with no further edit. Work that is cancelled goes on from where it stopped."""
        with self._baseline_lock:
            total = len(self.queries)
            while (done := len(self._baseline)) < total:
                batch = self.queries[done : done + _QUERIES_AT_ONCE]
                self._baseline += query_results(
                    self.current, batch, self.k, progress_within(progress, done, total)
                )
        return self._baseline

    def tools_to_lift(self, query: GoldQuery) -> list[str]:
        """Every missing primary where all are required, else the one that came nearest."""
        request, known = request_for(query, self.k), self.current.items or {}
        offered = self.current.rank(request).names
        missing = [name for name in query.primary if name in known and name not in offered]
        wanted = sorted(
            missing or query.primary,
            key=lambda name: self.current.explain(request, name).rank or float("inf"),
        )
        return wanted if query.require_all_primary else wanted[:1]

    def teachable_tools(self, query: GoldQuery) -> list[str]:
        """The primaries that the query could be an example of: none unless it makes sense by itself."""
        stands_alone = not query.history and dangling_reference(query.query) is None
        catalog = self._catalog
        if catalog is None or not stands_alone or not 0 < len(query.query) <= _LONGEST_EXAMPLE:
            return []
        is_read_only = query.mode == "analyzer"
        return [
            name
            for name in query.primary
            if name in catalog and not (is_read_only and catalog[name].changes_data)
        ]

    def has_leaked(self, query: GoldQuery) -> bool:
        return comparable(query.query) in self._seen

    def _measure(
        self, edits: tuple[Edit, ...], workspace: Workspace | None, progress: Progress | None
    ) -> Effect:
        total = len(self.queries)
        waiting = total if len(self._baseline) < total else 0
        before = self.baseline(progress_within(progress, 0, waiting + total))
        trial, seen = self.retriever(edits, workspace), self._seen_with(edits)
        after = query_results(
            trial, self.queries, self.k, progress_within(progress, waiting, waiting + total)
        )
        leaked = [text in seen for text in self._texts]
        pairs = list(map(BeforeAfter, before, after, self._held_out, leaked))
        moves = [
            self._move(query, trial, seen)
            for query, pair in zip(self.queries, pairs, strict=True)
            if pair.before.passes != pair.after.passes
        ]
        moves.sort(key=lambda move: (move.leaked, not move.held_out))
        return Effect(
            edits,
            self.k,
            tuning=Tally.of(pair for pair in pairs if not pair.held_out),
            held_out=Tally.of(pair for pair in pairs if pair.held_out),
            without_leaked=Tally.of(pair for pair in pairs if not pair.leaked),
            held_out_without_leaked=Tally.of(pair for pair in pairs if pair.held_out and not pair.leaked),
            fixed=[move for move in moves if move.passes_after],
            broken=[move for move in moves if not move.passes_after],
        )

    def _move(self, query: GoldQuery, trial: Retriever, seen: set[str]) -> Move:
        rank_before, passes_before = deciding_rank(self.current, query, self.k)
        rank_after, passes_after = deciding_rank(trial, query, self.k)
        leaked = comparable(query.query) in seen
        return Move(
            query, rank_before, rank_after, passes_before, passes_after, is_held_out(query), leaked, self.k
        )

    @cached_property
    def _catalog(self) -> Catalog | None:
        return catalog_of(self.workspace, self.subject)

    @cached_property
    def _texts(self) -> list[str]:
        return [comparable(query.query) for query in self.queries]

    @cached_property
    def _seen(self) -> set[str]:
        """The catalog's aliases and examples, and the queries that accepted edits came from."""
        texts = [] if self._catalog is None else catalog_texts(self._catalog)
        return {*map(comparable, texts), *self._texts_of(read_edits(self.workspace.overlay_path))} - {""}

    def _texts_of(self, edits: Sequence[Edit]) -> set[str]:
        own = [edit for edit in edits if Subject.of_edit(edit.target) is self.subject]
        added = [edit.value for edit in own if isinstance(edit.value, str)]
        return set(map(comparable, [*added, *origin_texts(own, self.queries)])) - {""}

    def _seen_with(self, edits: Sequence[Edit]) -> set[str]:
        return self._seen | self._texts_of(edits)


def query_results(
    retriever: Retriever, queries: Sequence[GoldQuery], k: int, progress: Progress | None = None
) -> list[QueryResult]:
    found = []
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        batch = queries[start : start + _QUERIES_AT_ONCE]
        for outcome in run_queries(
            retriever, batch, [k], progress=progress_within(progress, start, len(queries))
        ):
            placement, query = outcome.placement(k), outcome.query
            has_one = len(placement.missing(query, k)) < len(query.primary)
            found.append(QueryResult(has_one, placement.succeeds(query, k)))
    return found


def deciding_rank(retriever: Retriever, query: GoldQuery, k: int) -> tuple[int | None, bool]:
    """The rank that decides the query, also below the cut, and whether it passes."""
    (outcome,) = run_queries(retriever, [query], [k])
    if outcome.succeeds(k):
        return outcome.rank(k), True
    request = request_for(query, k)
    ranks = [retriever.explain(request, name).rank for name in outcome.placement(k).missing(query, k)]
    ranked = [rank for rank in ranks if rank is not None]
    if query.require_all_primary:
        return (max(ranked) if ranked and ranked == ranks else None), False
    return min(ranked, default=None), False


def progress_within(progress: Progress | None, start: int, total: int) -> Progress | None:
    """Reports one stretch of longer work as part of the whole."""
    return (lambda done, _: progress(start + done, total)) if progress else None

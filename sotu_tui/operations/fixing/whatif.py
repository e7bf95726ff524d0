"""Trying edits on every gold query, through the retriever itself, without storing them."""

import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import isclose
from typing import Self

from sotu_tui.basics import Progress
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.history import is_follow_up
from sotu_tui.evaluation.gold import GoldQuery, comparable
from sotu_tui.evaluation.outcomes import Outcome, Placement, request_for, run_queries
from sotu_tui.evaluation.references import dangling_reference
from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.split import catalog_texts, is_held_out
from sotu_tui.evaluation.statistics import MIN_SAMPLE
from sotu_tui.operations.evaluating import record_inputs
from sotu_tui.operations.fixing.edits import origin_texts, require_editable
from sotu_tui.operations.fixing.effect import BeforeAfter, Effect, Move, QueryResult
from sotu_tui.operations.fixing.reach import GoldWords, Reach
from sotu_tui.operations.fixing.trials import Trials
from sotu_tui.operations.triage.recorded import depths_asked
from sotu_tui.retrievers.base import Retriever
from sotu_tui.retrievers.budget import within_budget
from sotu_tui.search.query import parse_query
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import capabilities, catalog_of, edit_kinds, effective_settings
from sotu_tui.workspace.locate import with_ranker
from sotu_tui.workspace.overlay import Edit, read_edits
from sotu_tui.workspace.workspace import Workspace

_MOST_KEPT = 256  # effects, and moves
_FEWEST_FOR_SHORT_CUTS = 1000  # queries; with fewer, ranking them all is as quick
_SPOT_CHECKS = 60
_LONGEST_EXAMPLE = 1000
_QUERIES_AT_ONCE = 500  # only their results are kept, so memory does not grow with the gold set


class WhatIf:
    """Measures against the workspace as it was when first asked. Make another once its files have changed.

    Close it after use, since it may have started the user's retriever. `report` is the one being read.
    """

    def __init__(
        self,
        workspace: Workspace,
        subject: Subject,
        gold: Iterable[GoldQuery],
        k: int,
        report: Report | None = None,
        budget: int | None = None,
    ) -> None:
        require_editable(workspace, subject)
        self.workspace, self.subject, self.k, self.report = workspace, subject, k, report
        self.kinds = edit_kinds(workspace, subject)
        self.restarts = not capabilities(workspace, subject).take_edits  # a program, for each edit tried
        self.queries = [query for query in gold if query.primary or query.forbidden]
        usual = report.budget if report else workspace.settings.evaluation.budget
        self._budget = (budget or usual) if subject.has_schemas else None
        self.trials = Trials(workspace, subject)
        self._baseline: list[QueryResult] = []
        self._baseline_lock = threading.Lock()
        self._effects: dict[tuple[Edit, ...] | str, Effect] = {}
        self._moves: dict[tuple[GoldQuery, tuple[Edit, ...]], Move] = {}

    def close(self) -> None:
        self.trials.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def tuning(self) -> list[GoldQuery]:
        return [query for query, held_out in zip(self.queries, self._held_out, strict=True) if not held_out]

    @property
    def is_small(self) -> bool:
        """Too few queries are held out for a verdict, so each is learned from, and judged by the others."""
        return len(self.queries) - len(self.tuning) < MIN_SAMPLE

    @property
    def current(self) -> Retriever:
        return self.trials.current

    def move(self, query: GoldQuery, edits: Sequence[Edit]) -> Move:
        """What the edits do to one query. Quick, whatever the size of the gold set."""
        key = (query, tuple(edits))
        if (move := self._moves.get(key)) is None:
            if len(self._moves) > _MOST_KEPT:
                self._moves = {}
            with self.trials.under(edits) as trial:
                move = self._moves[key] = self._move(query, trial, self._seen_with(edits))
        return move

    def effect(self, edits: Sequence[Edit], progress: Progress | None = None) -> Effect:
        key = tuple(edits)
        if (effect := self._effects.get(key)) is None:
            if len(self._effects) > _MOST_KEPT:
                self._effects = {}
            with self.trials.under(edits) as trial:
                effect = self._effects[key] = self._measure(key, trial, progress)
        return effect

    def expect(self, proposals: Iterable[Sequence[Edit]], progress: Progress | None = None) -> None:
        """Makes `effect` quicker for each of these."""
        together = [edit for edits in proposals if self._has_short_cut(edits) for edit in edits]
        if together[1:]:
            with self.trials.under(together) as trial:
                self._reach.narrow(together, trial, progress)

    def known_effect(self, edits: Sequence[Edit]) -> Effect | None:
        return self._effects.get(tuple(edits))

    def effect_of_ranker(self, ranker: str, progress: Progress | None = None) -> Effect:
        """What another built-in ranker would do. That is a setting, so no edit can make it."""
        if ranker not in self._effects:
            other = Trials(with_ranker(self.workspace, self.subject, ranker), self.subject).current
            self._effects[ranker] = self._measure((), other, progress)
        return self._effects[ranker]

    def baseline(self, progress: Progress | None = None) -> list[QueryResult]:
        """Each query's result with no further edit. Work that is cancelled goes on from where it stopped."""
        with self._baseline_lock:
            total = len(self.queries)
            self._baseline = self._baseline or self._recorded()
            while (done := len(self._baseline)) < total:
                batch = self.queries[done : done + _QUERIES_AT_ONCE]
                self._baseline += self.results(self.current, batch, progress_within(progress, done, total))
        return self._baseline

    def outcomes(
        self, retriever: Retriever, queries: Sequence[GoldQuery], progress: Progress | None = None
    ) -> list[Outcome]:
        ks = self.report.ks if self.report else self.workspace.settings.evaluation.sweep
        retriever = within_budget(retriever, self._budget)
        return run_queries(retriever, queries, depths_asked(retriever, self.k, ks), progress=progress)

    def results(
        self, retriever: Retriever, queries: Sequence[GoldQuery], progress: Progress | None = None
    ) -> list[QueryResult]:
        found: list[QueryResult] = []
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            batch = queries[start : start + _QUERIES_AT_ONCE]
            outcomes = self.outcomes(retriever, batch, progress_within(progress, start, len(queries)))
            found += (result_of(each.placement(self.k), each.query, self.k) for each in outcomes)
        return found

    def tools_to_lift(self, query: GoldQuery) -> list[str]:
        """Every missing primary where all are required, else the one that came nearest."""
        (outcome,), known = self.outcomes(self.current, [query]), self.current.items or {}
        missing = [name for name in outcome.placement(self.k).missing(query, self.k) if name in known]
        request = request_for(query, max(outcome.rankings))
        wanted = sorted(
            missing or query.primary,
            key=lambda name: self.current.explain(request, name).rank or float("inf"),
        )
        return wanted if query.require_all_primary else wanted[:1]

    def teachable_tools(self, query: GoldQuery) -> list[str]:
        """The primaries that the query could be an example of: none unless it makes sense by itself."""
        catalog, text = self.catalog, query.query
        if catalog is None or not 0 < len(text) <= _LONGEST_EXAMPLE or dangling_reference(text):
            return []
        if query.history and is_follow_up(parse_query(text)):
            return []
        is_read_only = query.mode == "analyzer"
        return [
            name
            for name in query.primary
            if name in catalog and not (is_read_only and catalog[name].changes_data)
        ]

    def worded_as(self, query: GoldQuery) -> list[GoldQuery]:
        text = comparable(query.query)
        return [other for other, own in zip(self.queries, self._texts, strict=True) if own == text]

    def tuning_queries_with(self, term: str) -> int:
        return sum(not self._held_out[position] for position in self._words.with_term(term))

    def has_leaked(self, query: GoldQuery) -> bool:
        return comparable(query.query) in self._seen

    @cached_property
    def catalog(self) -> Catalog | None:
        return catalog_of(self.workspace, self.subject)

    def _measure(self, edits: tuple[Edit, ...], trial: Retriever, progress: Progress | None) -> Effect:
        total = len(self.queries)
        waiting = total if len(self._baseline) < total else 0
        before = self.baseline(progress_within(progress, 0, waiting + total))
        report = progress_within(progress, waiting, waiting + total)
        reached = self._reach.of(edits, trial, report) if self._has_short_cut(edits) else None
        positions, after = range(total) if reached is None else reached, list(before)
        found = self.results(trial, [self.queries[position] for position in positions], report)
        for position, result in zip(positions, found, strict=True):
            after[position] = result
        seen = self._seen_with(edits)
        pairs = list(map(BeforeAfter, before, after, self._held_out, (text in seen for text in self._texts)))
        moves = [
            self._move(query, trial, seen)
            for query, pair in zip(self.queries, pairs, strict=True)
            if pair.before.passes != pair.after.passes
        ]
        return Effect.of(edits, self.k, pairs, moves, is_small=self.is_small)

    def _has_short_cut(self, edits: Sequence[Edit]) -> bool:
        # Under a budget, a longer text can push a tool out of any offer.
        is_large = len(self.queries) >= _FEWEST_FOR_SHORT_CUTS
        return is_large and self._budget is None and self._reach.applies_to(edits)

    def _recorded(self) -> list[QueryResult]:
        """The report's results, if it is of these files and this ranker, and a sample still ranks alike."""
        report, k, subject = self.report, self.k, self.subject
        if (
            report is None
            or self.restarts
            or self._budget != report.budget
            or len(self.queries) < _FEWEST_FOR_SHORT_CUTS
            or k not in report.ks
        ):
            return []
        settings = effective_settings(self.workspace).ranker_settings(subject).model_dump()
        if report.settings.get(subject.section) != settings or report.inputs != record_inputs(
            self.workspace, subject
        ):
            return []
        by_id = {case.id: case for case in report.cases}
        if not all(query.id in by_id for query in self.queries):
            return []
        for outcome in self.outcomes(self.current, self.queries[:: len(self.queries) // _SPOT_CHECKS]):
            case, ranking = by_id[outcome.query.id], outcome.ranking(k)
            if not isclose(case.top_score or 0, ranking.top_score or 0, abs_tol=1e-6):
                return []  # another version of sotu wrote it
        return [result_of(by_id[query.id].placement_at(k), query, k) for query in self.queries]

    def _move(self, query: GoldQuery, trial: Retriever, seen: set[str]) -> Move:
        rank_before, passes_before = self._standing(self.current, query)
        rank_after, passes_after = self._standing(trial, query)
        leaked = comparable(query.query) in seen
        return Move(
            query, rank_before, rank_after, passes_before, passes_after, is_held_out(query), leaked, self.k
        )

    def _standing(self, retriever: Retriever, query: GoldQuery) -> tuple[int | None, bool]:
        """The rank that decides the query, also below the cut, and whether it passes."""
        (outcome,), k = self.outcomes(retriever, [query]), self.k
        if outcome.succeeds(k):
            return outcome.rank(k), not outcome.fails(k)
        request = request_for(query, max(outcome.rankings))
        ranks = [retriever.explain(request, name).rank for name in outcome.placement(k).missing(query, k)]
        ranked = [rank for rank in ranks if rank is not None]
        if query.require_all_primary:
            return (max(ranked) if ranked and ranked == ranks else None), not outcome.fails(k)
        return min(ranked, default=None), not outcome.fails(k)

    @cached_property
    def _held_out(self) -> list[bool]:
        return list(map(is_held_out, self.queries))

    @cached_property
    def _words(self) -> GoldWords:
        return GoldWords(self.queries)

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.current, self.queries, self._words, self.k)

    @cached_property
    def _texts(self) -> list[str]:
        return [comparable(query.query) for query in self.queries]

    @cached_property
    def _seen(self) -> set[str]:
        """The catalog's aliases and examples, and the queries that accepted edits came from."""
        texts = [] if self.catalog is None else catalog_texts(self.catalog)
        return {*map(comparable, texts), *self._texts_of(read_edits(self.workspace.overlay_path))} - {""}

    def _texts_of(self, edits: Sequence[Edit]) -> set[str]:
        own = [edit for edit in edits if Subject.of_edit(edit.target) is self.subject]
        added = [str(edit.value) for edit in own if edit.kind in ("alias", "example")]
        return set(map(comparable, [*added, *origin_texts(own, self.queries)])) - {""}

    def _seen_with(self, edits: Sequence[Edit]) -> set[str]:
        return self._seen | self._texts_of(edits)


def result_of(placement: Placement, query: GoldQuery, k: int) -> QueryResult:
    has_one = len(placement.missing(query, k)) < len(query.primary)
    return QueryResult(has_one if query.primary else None, not placement.fails(query, k))


def progress_within(progress: Progress | None, start: int, total: int) -> Progress | None:
    """Reports one stretch of longer work as part of the whole."""
    return (lambda done, _: progress(start + done, total)) if progress else None


def progress_of_stage(progress: Progress | None, stage: int, stages: int) -> Progress | None:
    """Reports one of several stages that count in units of their own."""
    if progress is None:
        return None
    return lambda done, total: progress(1000 * stage + 1000 * done // max(total, 1), 1000 * stages)

"""Asking a retriever every gold query. Each table, slice, interval and gate derives from these outcomes."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Annotated

from msgspec import Meta

from sotu_tui.basics import Progress
from sotu_tui.evaluation.checkpoint import Checkpoint
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.scope_check import check_scope
from sotu_tui.evaluation.settings import MAX_K
from sotu_tui.evaluation.summary import Count
from sotu_tui.privacy.redaction import redact_secrets
from sotu_tui.retrievers.base import Ranking, Request, Retriever

_PROGRESS_STEPS = 200

Rank = Annotated[int, Meta(ge=1, le=MAX_K)]


@dataclass(frozen=True, slots=True)
class Placement:
    """Where one ranking put a query's labelled names, which is all that the metrics read of it."""

    ranks: Mapping[str, Rank]  # from 1; a name that was not returned is left out
    returned: Count
    forbidden: Mapping[str, Rank] = field(default_factory=dict)  # those that were returned
    wrong_scope: Mapping[str, Rank] = field(default_factory=dict)  # returned from outside the query's filters

    def missing(self, query: GoldQuery, k: int) -> list[str]:
        """The primaries that are not in the top K."""
        return [name for name in query.primary if self.ranks.get(name, k + 1) > k]

    def succeeds(self, query: GoldQuery, k: int) -> bool:
        """Every primary where all are required, else any. Never true of a no-match query."""
        missing = len(self.missing(query, k))
        return missing < len(query.primary) and not (missing and query.require_all_primary)

    def forbidden_offered(self, k: int) -> list[str]:
        offered = (name for name, rank in self.forbidden.items() if rank <= k)
        return sorted(offered, key=self.forbidden.__getitem__)

    def wrong_scope_offered(self, k: int) -> list[str]:
        offered = (name for name, rank in self.wrong_scope.items() if rank <= k)
        return sorted(offered, key=self.wrong_scope.__getitem__)

    def violates(self, query: GoldQuery, k: int) -> bool:
        """Whether a forbidden or out-of-scope name is in the top K, or no primary reaches `max_rank`."""
        if (self.forbidden and self.forbidden_offered(k)) or (
            self.wrong_scope and self.wrong_scope_offered(k)
        ):
            return True
        return query.max_rank is not None and len(self.missing(query, query.max_rank)) == len(query.primary)

    def fails(self, query: GoldQuery, k: int) -> bool:
        """A miss or a violation."""
        return self.violates(query, k) or (bool(query.primary) and not self.succeeds(query, k))

    def deciding_rank(self, query: GoldQuery) -> int | None:
        """The rank that decides success: of the first primary, or of the last where all are required."""
        ranks = [self.ranks[name] for name in query.primary if name in self.ranks]
        if query.require_all_primary:
            return max(ranks) if ranks and len(ranks) == len(query.primary) else None
        return min(ranks, default=None)


@dataclass(frozen=True, slots=True)
class Outcome:
    query: GoldQuery
    # By the K that was asked for: the deepest alone where each top K is a prefix of it, else every K.
    rankings: Mapping[int, Ranking]
    outside_scope: Mapping[str, str] = field(default_factory=dict)  # by name, why the filters exclude it
    is_scope_known: bool = True  # False when too little is known of some item to tell

    @property
    def error(self) -> str | None:
        return next((each.error for each in self.rankings.values() if each.error is not None), None)

    def ranking(self, k: int) -> Ranking:
        """The ranking that answers for K. It may be longer than K."""
        found = self.rankings.get(k)
        return self.rankings[max(self.rankings)] if found is None else found

    def offered(self, k: int) -> Sequence[str]:
        return self.ranking(k).names[:k]

    def placement(self, k: int) -> Placement:
        names = self.ranking(k).names
        labels = self.query.primary + self.query.acceptable
        unwanted = _ranks(names, self.query.forbidden), _ranks(names, tuple(self.outside_scope))
        return Placement(_ranks(names, labels), len(names), *unwanted)

    def rank(self, k: int) -> int | None:
        return self.placement(k).deciding_rank(self.query)

    def succeeds(self, k: int) -> bool:
        return self.placement(k).succeeds(self.query, k)

    def first_is_right(self, k: int) -> bool:
        names = self.ranking(k).names
        return bool(names) and names[0] in self.query.primary

    def fails(self, k: int) -> bool:
        return self.placement(k).fails(self.query, k)


def _ranks(names: Sequence[str], labels: Sequence[str]) -> dict[str, int]:
    if len(labels) > 8:
        wanted = set(labels)
        return {name: at for at, name in enumerate(names, 1) if name in wanted}
    return {name: names.index(name) + 1 for name in labels if name in names}


def request_for(query: GoldQuery, k: int) -> Request:
    return Request(query.query, k, query.mode, query.history, query.id, query.filters)


def run_queries(
    retriever: Retriever,
    queries: Sequence[GoldQuery],
    ks: Sequence[int],
    *,
    progress: Progress | None = None,
    checkpoint: Checkpoint | None = None,
) -> list[Outcome]:
    """One outcome a query, in order. To cancel, raise from `progress`."""
    depths = [max(ks)] if retriever.prefix_stable else sorted(set(ks))

    def answer(query: GoldQuery) -> Outcome:
        rankings = {k: _ask(retriever, request_for(query, k), checkpoint) for k in depths}
        if not query.filters:
            return Outcome(query, rankings)
        return Outcome(query, rankings, *check_scope(rankings.values(), query.filters, retriever.items))

    if retriever.concurrency > 1:
        answers = _concurrently(answer, queries, retriever.concurrency)
    else:
        answers = ((position, answer(query)) for position, query in enumerate(queries))
    outcomes: dict[int, Outcome] = {}
    step = min(1 + len(queries) // _PROGRESS_STEPS, 25)
    with closing(answers):
        for position, outcome in answers:
            outcomes[position] = outcome
            if progress and (len(outcomes) % step == 0 or len(outcomes) == len(queries)):
                progress(len(outcomes), len(queries))
    return [outcomes[position] for position in range(len(queries))]


def _ask(retriever: Retriever, request: Request, checkpoint: Checkpoint | None) -> Ranking:
    if checkpoint and (kept := checkpoint.recall(request)) is not None:
        return kept
    ranking = _distinct(retriever.rank(request), request.k)
    if ranking.error is not None:
        return replace(ranking, error=redact_secrets(ranking.error))  # it is printed, and saved in the report
    if checkpoint:
        checkpoint.keep(request, ranking)
    return ranking


def _distinct(ranking: Ranking, k: int) -> Ranking:
    """Repeated names dropped, then cut at K. A user's own Retriever class may have done neither."""
    names, scores = ranking.names, ranking.scores
    if len(names) <= k and len(set(names)) == len(names):
        return ranking
    first_places: dict[str, int] = {}
    for place, name in enumerate(names):
        first_places.setdefault(name, place)
    kept = list(first_places.values())[:k]
    return replace(
        ranking,
        names=[names[place] for place in kept],
        scores=None if scores is None else [scores[place] for place in kept],
    )


def _concurrently(
    answer: Callable[[GoldQuery], Outcome], queries: Sequence[GoldQuery], width: int
) -> Generator[tuple[int, Outcome], None, None]:
    """Outcomes as they arrive. Nothing is queued, so stopping leaves only the calls in flight to end."""
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    waiting: Iterator[tuple[int, GoldQuery]] = enumerate(queries)
    pool = ThreadPoolExecutor(width)
    try:
        running = {pool.submit(answer, query): position for position, query in islice(waiting, width)}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
                running |= {pool.submit(answer, query): position for position, query in islice(waiting, 1)}
    finally:
        pool.shutdown(wait=False, cancel_futures=True)

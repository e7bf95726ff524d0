"""The K sweep: every metric at every K, overall and by slice."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sotu_tui.evaluation.gold import SLICES
from sotu_tui.evaluation.metrics import Scorer, Values, covered, mean
from sotu_tui.evaluation.outcomes import Outcome, Placement
from sotu_tui.evaluation.statistics import interval
from sotu_tui.retrievers.base import Item, Retriever

_WITH_INTERVALS = (
    "recall",
    "coverage",
    "multi_tool_recall",
    "retrieval_success_rate",
    "mrr",
    "precision",
    "ndcg",
)
_UNKNOWN = -1


class _TokenCounts(dict[str, int]):
    """Counts only what was offered: a large catalog may work its items out on demand."""

    def __init__(self, items: Mapping[str, Item]) -> None:
        self._items = items

    def __missing__(self, name: str) -> int:
        item = self._items.get(name)
        return self.setdefault(name, item.tokens if item else _UNKNOWN)


class _Depth:
    """The answers to one asking of every query."""

    def __init__(self, outcomes: Sequence[Outcome], k: int, tokens: _TokenCounts | None) -> None:
        rankings = [outcome.ranking(k) for outcome in outcomes]
        self.placements = [outcome.placement(k) for outcome in outcomes]
        flagged = [ranking.low_confidence for ranking in rankings]
        self.scorer = Scorer([outcome.query for outcome in outcomes], self.placements, flagged)
        self._lengths = np.array([len(ranking.names) for ranking in rankings], dtype=np.int64)
        self._running_total = None
        if tokens is not None:
            names = chain.from_iterable(ranking.names for ranking in rankings)
            counts = np.fromiter(chain([0], map(tokens.__getitem__, names)), np.int64)
            self._running_total = np.stack([counts, counts == _UNKNOWN]).cumsum(axis=1)

    def tokens(self, k: int) -> Values:
        if self._running_total is None:
            return np.full(len(self._lengths), np.nan)
        starts = self._lengths.cumsum() - self._lengths
        ends = starts + np.minimum(self._lengths, k)
        tokens, unknown = self._running_total[:, ends] - self._running_total[:, starts]
        return np.where(unknown, np.nan, tokens)


class Sweep:
    def __init__(self, outcomes: Sequence[Outcome], retriever: Retriever, budget: int) -> None:
        self.queries = [outcome.query for outcome in outcomes]
        self.is_match = np.array([bool(query.primary) for query in self.queries], dtype=bool)
        self._is_prefix = retriever.prefix_stable
        tokens = None if retriever.items is None else _TokenCounts(retriever.items)
        self._depths = {k: _Depth(outcomes, k, tokens) for k in outcomes[0].rankings}
        self._with_rules = [
            at for at, query in enumerate(self.queries) if query.forbidden or query.max_rank or query.filters
        ]
        self._is_scope_known = all(outcome.is_scope_known for outcome in outcomes)
        self._budget = budget
        self._iterations = np.array([query.iterations for query in self.queries])
        self._values: dict[int, dict[str, Values]] = {}
        self._slices = {name: self._slice_codes(name) for name in SLICES}

    def covers(self, k: int) -> bool:
        """Whether the answers tell of this K, as a prefix does even when K was not asked for."""
        return k in self._depths or (self._is_prefix and k < max(self._depths))

    def placements(self, k: int) -> list[Placement]:
        return self._depth(k).placements

    def tokens(self, k: int) -> Values:
        """Of every query, no-match ones too; NaN when an offered item is not known."""
        return self._depth(k).tokens(k)

    def values(self, k: int) -> dict[str, Values]:
        """Each metric, query by query."""
        if k not in self._values:
            tokens = np.where(self.is_match, self.tokens(k), np.nan)
            if np.isnan(tokens[self.is_match]).any():  # a mean of the rest would pass for the whole
                tokens[:] = np.nan
            self._values[k] = self._depth(k).scorer.at(k) | {
                "avg_schema_tokens": tokens,
                "context_share": tokens / self._budget,
                "avg_total_schema_tokens": tokens * self._iterations,
            }
        return self._values[k]

    def mean(self, metric: str, k: int, among: NDArray[np.bool_] | None = None) -> float | None:
        """None where no query counts, or K is out of the answers' reach."""
        if not self.covers(k):
            return None
        values = self.values(k)[metric]
        return mean(values if among is None else values[among])

    def row(self, k: int) -> dict[str, Any]:
        """One entry of `by_k`."""
        values = self.values(k)
        slices = {f"per_{name}_recall": self._slice_means(name, values["recall"]) for name in SLICES}
        means = {name: mean(column) for name, column in values.items()}
        placements = self.placements(k)
        violations = sum(placements[at].violates(self.queries[at], k) for at in self._with_rules)
        return {"k": k, **means, "violations": violations, **self._wrong_scope(k), **slices}

    def _wrong_scope(self, k: int) -> dict[str, int | None]:
        """Only for gold with filters. An unchecked zero would let a gate pass, so it is None."""
        if not any(self.queries[at].filters for at in self._with_rules):
            return {}
        count = sum(bool(self.placements(k)[at].wrong_scope_offered(k)) for at in self._with_rules)
        return {"wrong_scope": count if count or self._is_scope_known else None}

    def intervals(self, k: int) -> dict[str, list[float] | None]:
        return {name: interval(covered(self.values(k)[name])) for name in _WITH_INTERVALS}

    def slice_sizes(self) -> dict[str, dict[str, int]]:
        """The match queries in each slice."""
        return {
            name: {label: int(size) for label, size in zip(labels, np.bincount(codes), strict=True) if label}
            for name, (labels, codes) in self._slices.items()
        }

    def _depth(self, k: int) -> _Depth:
        return self._depths.get(k) or self._depths[max(self._depths)]

    def _slice_codes(self, name: str) -> tuple[list[str], NDArray[np.int64]]:
        values = [query.slice_value(name) for query in self.queries if query.primary]
        codes = {label: code for code, label in enumerate(sorted(set(values)))}
        return list(codes), np.array([codes[value] for value in values], dtype=np.int64)

    def _slice_means(self, name: str, values: Values) -> dict[str, float]:
        labels, codes = self._slices[name]
        means = np.bincount(codes, values[self.is_match]) / np.bincount(codes)
        return {label: round(float(value), 12) for label, value in zip(labels, means, strict=True) if label}

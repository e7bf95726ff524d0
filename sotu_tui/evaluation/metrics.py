"""Each query's metrics at a K, as arrays. NaN marks a query that a metric does not cover."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import Placement

Values = NDArray[np.float64]

PRIMARY_GAIN = 3  # 2^relevance - 1, for relevance 2
ACCEPTABLE_GAIN = 1


class Scorer:
    """Holds one placement a query, and scores them all at any K."""

    def __init__(
        self, queries: Sequence[GoldQuery], placements: Sequence[Placement], flagged: Sequence[bool]
    ) -> None:
        hits = [
            (owner, rank, name in query.primary)
            for owner, (query, placement) in enumerate(zip(queries, placements, strict=True))
            for name, rank in placement.ranks.items()
        ]
        self._owner, self._rank, is_primary = np.array(hits, dtype=np.int64).reshape(-1, 3).T
        self._is_primary = is_primary.astype(bool)
        self._returned = np.array([placement.returned for placement in placements], dtype=np.int64)
        self._flagged = np.array(flagged, dtype=bool)
        self._primaries = np.array([len(query.primary) for query in queries], dtype=np.int64)
        self._labels = self._primaries + np.array(
            [len(query.acceptable) for query in queries], dtype=np.int64
        )
        self._needs_all = np.array([query.require_all_primary for query in queries], dtype=bool)
        self._is_no_match = np.array([query.no_match for query in queries], dtype=bool)
        self._first_rank = np.full(len(queries), np.inf)
        np.minimum.at(self._first_rank, self._owner[self._is_primary], self._rank[self._is_primary])
        is_graded = any(query.grades for query in queries)
        self._graded = list(zip(queries, placements, strict=True)) if is_graded else []

    def at(self, k: int) -> dict[str, Values]:
        within = self._rank <= k
        found = self._sum(within & self._is_primary)
        has_any, has_all = found > 0, found == self._primaries
        offered = np.minimum(self._returned, k)
        gains = np.where(self._is_primary, PRIMARY_GAIN, ACCEPTABLE_GAIN) / np.log2(self._rank + 1)
        match, no_match = self._primaries > 0, self._is_no_match
        graded = [_graded_ndcg(query, placement, k) for query, placement in self._graded]
        return {
            "recall": _over(match, has_any),
            "coverage": _over(match, found / np.maximum(self._primaries, 1)),
            "multi_tool_recall": _over(match & self._needs_all, has_all),
            "retrieval_success_rate": _over(match, np.where(self._needs_all, has_all, has_any)),
            "mrr": _over(match, has_any / self._first_rank),
            "precision": _over(match, self._sum(within) / np.maximum(offered, 1)),
            "ndcg": _over(match, self._sum(gains * within) / np.maximum(self._ideal_gain(k), 1)),
            **({"graded_ndcg": np.array(graded)} if graded else {}),
            "low_confidence_share": _over(match, self._flagged),
            "no_match_success": _over(no_match, self._flagged),
            "no_match_false_positive": _over(no_match, offered > 0),
            "no_match_false_negative": _over(match, offered == 0),
        }

    def _sum(self, per_hit: NDArray[np.bool_] | Values) -> Values:
        return np.bincount(self._owner, per_hit, minlength=len(self._returned)).astype(np.float64)

    def _ideal_gain(self, k: int) -> Values:
        """Of the best ranking that the labels allow, whatever was retrieved."""
        depth = min(k, int(self._labels.max(initial=0)))
        discounts: Values = np.concatenate([[0.0], np.cumsum(1 / np.log2(np.arange(depth) + 2))])
        primary = discounts[np.minimum(self._primaries, depth)]
        labelled = discounts[np.minimum(self._labels, depth)]
        return PRIMARY_GAIN * primary + ACCEPTABLE_GAIN * (labelled - primary)


def _graded_ndcg(query: GoldQuery, placement: Placement, k: int) -> float:
    """trec_eval's ndcg_cut: a grade is its own gain, and a judged query with nothing relevant scores 0."""
    if not query.grades:
        return math.nan
    gains = {name: grade for name, grade in query.grades if grade > 0}
    best = sorted(gains.values(), reverse=True)[:k]
    ideal = sum(gain / math.log2(rank + 1) for rank, gain in enumerate(best, start=1))
    found = (gains.get(name, 0) / math.log2(rank + 1) for name, rank in placement.ranks.items() if rank <= k)
    return sum(found) / ideal if ideal else 0.0


def covered(values: Values) -> Values:
    return values[~np.isnan(values)]


def mean(values: Values) -> float | None:
    """Over the queries that the metric covers; None when there are none."""
    kept = covered(values)
    return round(float(kept.mean()), 12) if len(kept) else None


def _over(queries: NDArray[np.bool_], values: NDArray[np.bool_] | Values) -> Values:
    return np.where(queries, values, np.nan)

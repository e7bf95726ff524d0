"""An experiment: choose K for each query from how its scores fall, and set that against a fixed K."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import asdict

from sotu_tui.evaluation.metrics import Values, mean
from sotu_tui.evaluation.outcomes import Outcome
from sotu_tui.evaluation.summary import AdaptiveExperiment, AdaptiveResult, AdaptiveRule
from sotu_tui.evaluation.sweep import Sweep

SCORE_SHARES = (0.8, 0.65, 0.5, 0.35, 0.2)
DEFAULT_SCORE_SHARE = 0.5
LARGEST_K = 48


def adaptive_summary(outcomes: Sequence[Outcome], sweep: Sweep, ks: Sequence[int]) -> AdaptiveResult:
    """A report's `adaptive`: the default rule's figures."""
    return _Rules(outcomes, sweep, ks).measure(DEFAULT_SCORE_SHARE)


def run_adaptive_k(
    outcomes: Sequence[Outcome], sweep: Sweep, ks: Sequence[int], focus_k: int
) -> AdaptiveExperiment:
    """Each rule beside fixed K: the focus K, and a fixed K of the same mean, read off the sweep."""
    rules = _Rules(outcomes, sweep, ks)
    success = [sweep.mean("retrieval_success_rate", k) or 0.0 for k in ks]
    rows = []
    for result in map(rules.measure, SCORE_SHARES):
        same_cost = None if result.avg_k is None else round(float(np.interp(result.avg_k, ks, success)), 6)
        rows.append(AdaptiveRule(**asdict(result), fixed_success_at_same_k=same_cost))
    fixed = {
        "k": focus_k,
        "retrieval_success": sweep.mean("retrieval_success_rate", focus_k),
        "avg_schema_tokens": sweep.mean("avg_schema_tokens", focus_k),
    }
    return AdaptiveExperiment(
        **asdict(rows[SCORE_SHARES.index(DEFAULT_SCORE_SHARE)]), fixed=fixed, rules=rows
    )


class _Rules:
    """A rule takes the smallest swept K after which no candidate scores a given share of the best."""

    def __init__(self, outcomes: Sequence[Outcome], sweep: Sweep, ks: Sequence[int]) -> None:
        self._sweep = sweep
        self._ks = [k for k in ks if k <= LARGEST_K] or [min(ks)]
        rows = [_next_shares(outcome, self._ks) for outcome in outcomes if outcome.query.primary]
        self._next_shares = np.array(rows).reshape(len(rows), len(self._ks))

    def measure(self, share: float) -> AdaptiveResult:
        is_enough = self._next_shares < share
        is_enough[:, -1] = True
        choices = is_enough.argmax(axis=1)
        chosen = np.array(self._ks)[choices]
        return AdaptiveResult(
            queries=len(choices),
            retrieval_success=mean(self._at_chosen("retrieval_success_rate", choices)),
            avg_k=mean(chosen.astype(np.float64)),
            k_histogram={str(k): count for k, count in sorted(Counter(chosen.tolist()).items())},
            avg_schema_tokens=mean(self._at_chosen("avg_schema_tokens", choices)),
            score_share=share,
        )

    def _at_chosen(self, metric: str, choices: Any) -> Values:
        table = np.array([self._sweep.values(k)[metric][self._sweep.is_match] for k in self._ks])
        values: Values = table[choices, np.arange(len(choices))]
        return values


def _next_shares(outcome: Outcome, ks: Sequence[int]) -> list[float]:
    """For each K, the next score as a share of the best. Without scores, 1 while any candidate is left."""
    ranking = outcome.ranking(max(outcome.rankings))
    scores, count = ranking.scores, len(ranking.names)
    if not scores or scores[0] <= 0 or scores[0] < scores[-1]:
        return [float(k < count) for k in ks]
    return [scores[k] / scores[0] if k < count else 0.0 for k in ks]

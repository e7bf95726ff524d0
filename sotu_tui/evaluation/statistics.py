"""95% intervals, and a seeded paired test."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sotu_tui.evaluation.metrics import Values

SIGNIFICANCE = 0.05
MIN_SAMPLE = 30  # with fewer queries, no decision is made and no winner named

_Z = 1.959964
_RESAMPLES = 10_000
_DRAWS_AT_ONCE = 1_000_000


def wilson_interval(successes: float, total: float) -> tuple[float, float] | None:
    if not total:
        return None
    share = successes / total
    spread = _Z * math.sqrt(share * (1 - share) / total + (_Z / total / 2) ** 2)
    centre, scale = share + _Z**2 / total / 2, 1 + _Z**2 / total
    return round(max(0.0, (centre - spread) / scale), 4), round(min(1.0, (centre + spread) / scale), 4)


def interval(values: "Values") -> list[float] | None:
    """For a mean of values from 0 to 1: Wilson's, narrowed by as much as they vary less than 0s and 1s."""
    if not len(values):
        return None
    share, variance = float(values.mean()), float(values.var())
    size = len(values) * share * (1 - share) / variance if variance > 1e-12 else len(values)
    return list(wilson_interval(share * size, size) or ())


@dataclass(frozen=True, slots=True)
class PairedTest:
    p_value: float
    low: float
    high: float


def paired_test(differences: "Values", seed: int) -> PairedTest:
    """A two-sided randomisation test of the mean difference, with its bootstrap interval.

    Differences take few distinct values, so it draws how often each occurs, whatever the number of queries.
    """
    import numpy as np

    values, counts = np.unique(differences.round(9), return_counts=True)
    if not values.any():
        return PairedTest(1.0, 0.0, 0.0)
    random, size = np.random.default_rng(seed), len(differences)
    observed = abs(float(values @ counts))
    batch = max(1, min(_RESAMPLES, _DRAWS_AT_ONCE // len(values)))
    flipped, resampled = [], []
    for _ in range(math.ceil(_RESAMPLES / batch)):
        flipped.append((2 * random.binomial(counts, 0.5, (batch, len(values))) - counts) @ values)
        resampled.append(random.multinomial(size, counts / size, batch) @ values / size)
    as_extreme = np.abs(np.concatenate(flipped)) >= observed - 1e-9
    low, high = np.quantile(np.concatenate(resampled), [SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2])
    p_value = (1 + int(as_extreme.sum())) / (1 + len(as_extreme))
    return PairedTest(round(p_value, 6), round(float(low), 6), round(float(high), 6))

"""Array helpers for scoring."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

# Addends are multiples of 1 / _GRID. Their sums are then exact in any order: a breakdown adds up to its
# score to the last bit, and equal evidence is an exact tie.
_GRID = float(1 << 20)
_SORT_ALL_BELOW = 256
_GROUPS = 1024


def on_grid(value: float) -> float:
    return round(value * _GRID) / _GRID


def all_on_grid(values: Floats) -> Floats:
    rounded: Floats = np.rint(np.multiply(values, _GRID, dtype=np.float64))
    rounded /= _GRID
    return rounded


def run_starts(ordered: Ints) -> Flags:
    """True where a sorted array takes a new value."""
    starts = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def top_positions(scores: Floats, k: int) -> Ints:
    """The positions of the `k` highest scores above zero, best first; ties go to the lower position."""
    positions = reaching(scores, floor_of_best(scores, k))
    return positions[best_first(scores[positions], k)]


def floor_of_best(scores: Floats, k: int) -> float:
    """A score that at least `k` documents reach, and usually few more; zero if there is none."""
    groups = max(_GROUPS, 4 * k)
    # Each group's best is a different document, so at least k documents reach the k-th best of them.
    rows = len(scores) // groups
    bests = scores.copy() if rows < 2 else np.maximum.reduce(scores[: rows * groups].reshape(rows, groups))
    return _kth_best(bests, k) if k < len(bests) else 0.0


def reaching(scores: Floats, floor: float) -> Ints:
    """The positions, ascending, of the scores that are above zero and not under `floor`."""
    return (scores >= floor if floor > 0 else scores > 0).nonzero()[0]


def _kth_best(values: Floats, k: int) -> float:
    """Reorders `values`."""
    values.partition(-k)
    return values.item(-k)


def best_first(values: Floats, k: int) -> Ints:
    """The places of the `k` highest values; ties go to the lower place."""
    if len(values) <= _SORT_ALL_BELOW or len(values) <= 2 * k:
        return (-values).argsort(kind="stable")[:k]
    places: Ints = (values >= _kth_best(values.copy(), k)).nonzero()[0]
    return places[(-values[places]).argsort(kind="stable")[:k]]


def rank_of(scores: Floats, position: int) -> int:
    """Where `top_positions` would put `position`, from 1."""
    score = scores[position]
    return int(np.count_nonzero(scores > score) + np.count_nonzero(scores[:position] == score)) + 1

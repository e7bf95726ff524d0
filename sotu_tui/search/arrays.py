"""Array helpers for scoring."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

NO_DOCUMENTS: Ints = np.empty(0, np.intp)
NO_VALUES: Floats = np.empty(0)

# Addends are multiples of 1 / _GRID. Their sums are then exact in any order: a breakdown adds up to its
# score to the last bit, and equal evidence is an exact tie.
_GRID = float(1 << 20)
_SORT_ALL_BELOW = 256
_SAMPLE_STRIDE = 16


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
    floor = _floor_of_top(scores, k)
    positions = (scores >= floor if floor > 0 else scores > 0).nonzero()[0]
    if len(positions) > max(4 * k, _SORT_ALL_BELOW):
        found = scores[positions]
        positions = positions[found >= np.partition(found, -k)[-k]]
    return positions[(-scores[positions]).argsort(kind="stable")[:k]]


def _floor_of_top(scores: Floats, k: int) -> float:
    """A score that at least `k` others reach, found from a sample; zero when that would not pay."""
    if len(scores) < 4 * k * _SAMPLE_STRIDE:
        return 0.0
    return float(np.sort(scores[::_SAMPLE_STRIDE])[-k])


def rank_of(scores: Floats, position: int) -> int:
    """Where `top_positions` would put `position`, from 1."""
    score = scores[position]
    return int(np.count_nonzero(scores > score) + np.count_nonzero(scores[:position] == score)) + 1

"""What each posting is worth under one set of field weights: the two halves of BM25."""

from collections.abc import Sequence
from math import ceil, log

import numpy as np

from sotu_tui.search.arrays import Floats, Ints
from sotu_tui.search.postings import Postings

# Both factors of a value are rounded up to a binary fraction, which makes their product, and any sum of
# such products, exact.
_IMPACT_GRID = 1 << 14
_WORTH_GRID = 1 << 16


def idf(count: int, size: int) -> float:
    return log(1 + (size - count + 0.5) / (count + 0.5))


class Impacts:
    def __init__(self, postings: Postings, field_weights: Sequence[float], saturation: float) -> None:
        values = postings.frequencies(field_weights)
        values /= values + np.float32(saturation)
        values *= np.float32((saturation + 1) * _IMPACT_GRID)
        self.values: Floats = np.divide(np.ceil(values, out=values), _IMPACT_GRID, dtype=np.float64)
        self.documents, offsets = postings.documents, postings.offsets
        if not values.all():  # some postings are only in fields that are turned off
            kept = values > 0
            self.documents, self.values = self.documents[kept], self.values[kept]
            offsets = np.append(0, np.cumsum(kept))[offsets]
        self.offsets = offsets.data  # a memoryview gives plain integers, and faster

    def count(self, row: int) -> int:
        """How many documents hold the row."""
        return self.offsets[row + 1] - self.offsets[row]

    def times_idf(self, size: int) -> Floats:
        """What `scaled` gives for each row at its own idf, all at once."""
        counts = np.diff(self.offsets)
        distinct, places = np.unique(counts, return_inverse=True)
        worths = np.array([_on_worth_grid(idf(count, size)) for count in distinct.tolist()])
        values: Floats = np.repeat(worths[places], counts)
        values *= self.values
        return values

    def scaled(self, row: int, worth: float) -> tuple[Ints, Floats]:
        """The row's documents, and their impacts times `worth`."""
        start, end = self.offsets[row], self.offsets[row + 1]
        return self.documents[start:end], self.values[start:end] * _on_worth_grid(worth)


def _on_worth_grid(worth: float) -> float:
    return ceil(worth * _WORTH_GRID) / _WORTH_GRID

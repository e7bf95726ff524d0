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
        self.postings = postings
        values = postings.frequencies(field_weights)
        values /= values + np.float32(saturation)
        values *= np.float32((saturation + 1) * _IMPACT_GRID)
        self.values: Floats = np.ceil(values, out=values) / np.float32(_IMPACT_GRID)
        self.documents, self.offsets = postings.documents, postings.offsets
        if not values.all():  # some postings are only in fields that are turned off
            kept = values > 0
            self.documents, self.values = self.documents[kept], self.values[kept]
            self.offsets = np.append(0, np.cumsum(kept))[self.offsets]

    def count(self, row: int) -> int:
        """How many documents hold the row."""
        count: int = self.offsets.item(row + 1) - self.offsets.item(row)
        return count

    def scaled(self, row: int, worth: float) -> tuple[Ints, Floats]:
        """The row's documents, and their impacts times `worth`."""
        start, end = self.offsets.item(row), self.offsets.item(row + 1)
        values: Floats = self.values[start:end].astype(np.float64)
        values *= ceil(worth * _WORTH_GRID) / _WORTH_GRID
        return self.documents[start:end], values

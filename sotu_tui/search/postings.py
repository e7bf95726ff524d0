"""Which documents hold each term and how often, and what that is worth under one set of field weights."""

from collections.abc import Sequence
from math import ceil, log

import numpy as np

from sotu_tui.search.arrays import Flags, Floats, Ints, run_starts

FIELD_BITS = 4
# Both factors of a value are rounded up to a binary fraction, which makes their product, and any sum of
# such products, exact.
_IMPACT_GRID = 1 << 14
_WORTH_GRID = 1 << 16


class Postings:
    """Rows (terms, or pairs of terms) in order of key, each with its documents in ascending order."""

    def __init__(self, occurrences: Ints, document_bits: int, length_factors: Sequence[Floats]) -> None:
        """Each occurrence packs a row key, a document and a field, as `pack` does. Sorts them in place."""
        occurrences.sort()
        firsts = run_starts(occurrences).nonzero()[0]
        counts = np.diff(firsts, append=len(occurrences)).astype(np.float32)
        entries = occurrences[firsts]
        fields = (entries & ((1 << FIELD_BITS) - 1)).astype(np.int8)
        entries >>= FIELD_BITS
        starts_posting = run_starts(entries)
        posting_of_entry = np.cumsum(starts_posting, dtype=np.int32) - 1
        postings = entries[starts_posting]
        self.documents: Ints = (postings & ((1 << document_bits) - 1)).astype(np.intp)
        postings >>= document_bits
        row_starts = run_starts(postings).nonzero()[0]
        self.keys: Ints = postings[row_starts]
        self.offsets: Ints = np.append(row_starts, len(postings))
        # For each field: the postings that it is part of, and its length-normalised frequency in each.
        self._by_field: list[tuple[Ints, Floats]] = []
        for field, factors in enumerate(length_factors):
            chosen = (fields == field).nonzero()[0]
            places = posting_of_entry[chosen]
            self._by_field.append((places, counts[chosen] * factors[self.documents[places]]))

    def frequencies(self, field_weights: Sequence[float]) -> Floats:
        """The weighted frequency of every posting."""
        total = np.zeros(len(self.documents), np.float32)
        for weight, (places, frequencies) in zip(field_weights, self._by_field, strict=True):
            if weight:
                total[places] += frequencies * np.float32(weight)
        return total

    def count_by_row(self, chosen: Flags) -> Ints:
        counts: Ints = np.add.reduceat(chosen, self.offsets[:-1], dtype=np.intp)
        return counts

    def field_frequencies(self, row: int, document: int) -> list[float]:
        """What each field gives to the frequency of a document that the row holds, before weights."""
        start = self.offsets[row]
        place = np.int32(start + self.documents[start : self.offsets[row + 1]].searchsorted(document))
        found = []
        for places, frequencies in self._by_field:
            at = places.searchsorted(place)
            found.append(float(frequencies[at]) if at < len(places) and places[at] == place else 0.0)
        return found


def pack(keys: Ints, documents: Ints, field: int, document_bits: int) -> Ints:
    packed = keys.astype(np.int64)
    packed <<= document_bits
    packed |= documents
    packed <<= FIELD_BITS
    packed |= field
    return packed


def idf(count: int, size: int) -> float:
    return log(1 + (size - count + 0.5) / (count + 0.5))


class Impacts:
    def __init__(
        self,
        postings: Postings,
        field_weights: Sequence[float],
        saturation: float,
        minor: Sequence[bool] = (),
    ) -> None:
        values = postings.frequencies(field_weights)
        holders = postings.count_by_row(values > 0)
        if any(minor):
            main = postings.frequencies(
                [weight * (not flag) for weight, flag in zip(field_weights, minor, strict=True)]
            )
            in_main = postings.count_by_row(main > 0)
            holders = np.where(in_main, in_main, holders)
        self.holders = holders.data  # how many documents count toward each row's rarity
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
        distinct, places = np.unique(self.holders, return_inverse=True)
        worths = np.array([_on_worth_grid(idf(count, size)) for count in distinct.tolist()])
        values: Floats = np.repeat(worths[places], np.diff(self.offsets))
        values *= self.values
        return values

    def scaled(self, row: int, worth: float) -> tuple[Ints, Floats]:
        """The row's documents, and their impacts times `worth`."""
        start, end = self.offsets[row], self.offsets[row + 1]
        return self.documents[start:end], times(self.values[start:end], worth)


def times(impacts: Floats, worth: float) -> Floats:
    return impacts * _on_worth_grid(worth)


def _on_worth_grid(worth: float) -> float:
    return ceil(worth * _WORTH_GRID) / _WORTH_GRID

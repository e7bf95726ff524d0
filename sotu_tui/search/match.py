"""One query against every document: the scores, and on demand the parts that they were summed from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sotu_tui.search.arrays import NO_DOCUMENTS, NO_VALUES, Floats, Ints
from sotu_tui.search.breakdown import Part


@dataclass(slots=True)
class Hits:
    """What one term or phrase of the index adds to each document that holds it."""

    signal: str
    label: str
    row: int
    documents: Ints  # ascending, and never empty
    values: Floats

    def value_at(self, document: int) -> float:
        at = self.documents.searchsorted(document)
        return (
            self.values.item(at) if at < len(self.documents) and self.documents.item(at) == document else 0.0
        )


@dataclass(slots=True)
class TermHits:
    """One term of a query, with its own hits and those of its relatives."""

    term: str
    worth: float  # its weight times its rarity: the value of one plain match
    hits: list[Hits]  # no document is in two of them
    size: int  # how many documents they have in all


def _joined(hits: Sequence[Hits]) -> tuple[Ints, Floats]:
    if not hits:
        return NO_DOCUMENTS, NO_VALUES
    return np.concatenate([found.documents for found in hits]), np.concatenate(
        [found.values for found in hits]
    )


class Match:
    """`scores` has one value a document, zero where no term is shared. The caller may change it in place."""

    def __init__(
        self,
        size: int,
        terms: list[TermHits],
        extras: list[Hits],
        particles: list[Hits],
        parts_of: Callable[[Hits, int], list[Part]],
    ) -> None:
        self.term_hits = terms
        # The score of a document of usual length that holds each term once: a scale for the scores.
        self.worth: float = sum([found.worth for found in terms])
        self._evidence = [hits for found in terms for hits in found.hits] + extras
        self._particles = particles
        self._parts_of = parts_of
        self._documents, self._values = _joined(self._evidence)
        self.scores: Floats = np.zeros(size)
        np.add.at(self.scores, self._documents, self._values)
        for found in particles:
            self.scores[found.documents] += found.values * (self.scores[found.documents] > 0)

    @property
    def terms(self) -> list[str]:
        return [found.term for found in self.term_hits]

    @property
    def unmatched_terms(self) -> list[str]:
        """The terms that no document holds, whole or in part."""
        return [found.term for found in self.term_hits if not found.hits]

    def parts(self, document: int) -> list[Part]:
        """They add up to the document's score, exactly. Signals: `term`, `partial` and `phrase`."""
        parts = self._parts(self._evidence, document)
        return parts + self._parts(self._particles, document) if parts else []

    def coverage(self, document: int) -> float:
        """The share of the query that a document matches, by rarity, 0 to 1."""
        last = len(self._documents)
        places = iter((self._documents == document).nonzero()[0].tolist())
        place, end, covered = next(places, last), 0, 0.0
        for found in self.term_hits:
            end += found.size
            if place < end:
                covered += min(self._values.item(place), found.worth)
                place = next(places, last)
        return covered / self.worth if covered else 0.0

    def _parts(self, hits: list[Hits], document: int) -> list[Part]:
        return [part for found in hits for part in self._parts_of(found, document)]


def matched_terms(parts: Iterable[Part]) -> set[str]:
    """The terms of a document that its parts matched, for `matching_spans`."""
    lexical = ("term", "partial", "history")
    return {part.term.rpartition("~")[2] for part in parts if part.term and part.signal in lexical}

"""One query against every document: the scores, and on demand the parts that they were summed from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from sotu_tui.search.arrays import NO_DOCUMENTS, NO_VALUES, Floats, Ints
from sotu_tui.search.breakdown import Part


@dataclass(slots=True)
class Hits:
    """What one term or phrase of a query adds to each document that it matches."""

    term: str
    worth: float  # its weight times its rarity: the value of one plain match
    documents: Ints  # ascending
    values: Floats
    row: int = -1
    rows: Ints | None = None  # for each document the term that matched, when relatives took part
    is_phrase: bool = False

    def place_of(self, document: int) -> int | None:
        at = int(self.documents.searchsorted(document))
        return at if at < len(self.documents) and self.documents.item(at) == document else None


def summed(hits: list[Hits], size: int) -> Floats:
    documents = np.concatenate([NO_DOCUMENTS, *[found.documents for found in hits]])
    if not len(documents):
        return np.zeros(size)
    scores: Floats = np.bincount(
        documents, np.concatenate([NO_VALUES, *[found.values for found in hits]]), size
    )  # type: ignore[assignment]
    return scores


class Match:
    """`scores` has one value a document, zero where no term is shared. The caller may change it in place."""

    def __init__(
        self,
        size: int,
        terms: list[Hits],
        extras: list[Hits],
        particles: list[Hits],
        parts_of: Callable[[Hits, int], list[Part]],
    ) -> None:
        self.term_hits = terms
        self._evidence = terms + extras
        self._particles = [found for found in particles if len(found.documents)]
        self._parts_of = parts_of
        self.scores = summed(self._evidence, size)
        for found in self._particles:
            self.scores[found.documents] += found.values * (self.scores[found.documents] > 0)

    @property
    def terms(self) -> list[str]:
        return [found.term for found in self.term_hits]

    @property
    def unmatched_terms(self) -> list[str]:
        """The terms that no document holds, whole or in part."""
        return [found.term for found in self.term_hits if not len(found.documents)]

    @property
    def worth(self) -> float:
        """The score of a document of usual length that holds each term once: a scale for the scores."""
        return sum([found.worth for found in self.term_hits])

    def parts(self, document: int) -> list[Part]:
        """They add up to the document's score, exactly. Signals: `term`, `partial` and `phrase`."""
        parts = self._parts(self._evidence, document)
        return parts + self._parts(self._particles, document) if parts else []

    def coverage(self, document: int) -> float:
        """The share of the query that a document matches, by rarity, 0 to 1."""
        covered = 0.0
        for found in self.term_hits:
            if len(found.documents) and (at := found.place_of(document)) is not None:
                covered += min(found.worth, found.values.item(at))
        return covered / self.worth if covered else 0.0

    def _parts(self, hits: list[Hits], document: int) -> list[Part]:
        return [part for found in hits for part in self._parts_of(found, document)]


def matched_terms(parts: Iterable[Part]) -> set[str]:
    """The terms of a document that its parts matched, for `matching_spans`."""
    return {
        part.term.rpartition("~")[2]
        for part in parts
        if part.term and part.signal in ("term", "partial", "history")
    }

"""How much of a tool's name a query spells out. It sets `get_invoice` above `get_invoice_line_tax`."""

from collections.abc import Iterable

import numpy as np

from sotu_tui.search.arrays import NO_DOCUMENTS, NO_VALUES, Floats, Ints, all_on_grid
from sotu_tui.search.query import QueryTerm
from sotu_tui.search.scoring import Scorer


class NameCover:
    """Each word of a name has a share of it, by rarity. A tool gains the square of the shares matched."""

    def __init__(self, scorer: Scorer, weight: float) -> None:
        index = scorer.index
        self._ids = index.vocabulary.ids
        terms, self._tools = index.holders("name")
        counts = np.maximum(np.diff(scorer.terms.offsets)[terms], 1)
        rarities = np.log1p((index.size - counts + 0.5) / (counts + 0.5))
        totals = np.bincount(self._tools, rarities, index.size)[self._tools]
        self._roots = rarities / totals * np.sqrt(weight * scorer.rare_word)
        self._offsets = terms.searchsorted(np.arange(len(self._ids) + 1))

    def gains(self, terms: Iterable[QueryTerm]) -> tuple[Ints, Floats]:
        """The tools whose names hold any of the terms, some more than once, and what each gains."""
        tools, roots = [NO_DOCUMENTS], [NO_VALUES]
        offset = self._offsets.item
        for term in terms:
            if (row := self._ids.get(term.term)) is not None and (start := offset(row)) < (
                end := offset(row + 1)
            ):
                tools.append(self._tools[start:end])
                roots.append(self._roots[start:end])
        holders = np.concatenate(tools)
        covered = np.bincount(holders, np.concatenate(roots))[holders]
        return holders, all_on_grid(covered * covered)

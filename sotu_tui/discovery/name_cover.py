"""How much of a tool's name a query spells out. It sets `get_invoice` above `get_invoice_line_tax`."""

from collections.abc import Iterable

import numpy as np

from sotu_tui.search.arrays import Floats, Ints
from sotu_tui.search.query import QueryTerm
from sotu_tui.search.scoring import Scorer

_GRID = 1 << 12  # keeps the square of a sum exact


class NameCover:
    """Each word of a name has a share of it, by rarity. A tool gains the square of the shares matched."""

    def __init__(self, scorer: Scorer, weight: float) -> None:
        index = scorer.index
        rows, tools = index.holders("name")
        counts = np.maximum(np.diff(scorer.terms.offsets)[rows], 1)
        rarities = np.log1p((index.size - counts + 0.5) / (counts + 0.5))
        shares = rarities / np.bincount(tools, rarities, index.size)[tools]
        self._roots = np.rint(shares * np.sqrt(weight * scorer.rare_word) * _GRID) / _GRID
        self._tools = tools
        self._ids = index.vocabulary.ids
        self._offsets = rows.searchsorted(np.arange(len(self._ids) + 1)).data

    def gains(self, terms: Iterable[QueryTerm]) -> tuple[Ints, Floats] | None:
        """The tools whose names hold any of the terms, some more than once, and what each gains."""
        ids, offsets = self._ids, self._offsets
        found = [
            slice(offsets[row], offsets[row + 1])
            for term in terms
            if (row := ids.get(term.term)) is not None and offsets[row] < offsets[row + 1]
        ]
        if not found:
            return None
        tools = np.concatenate([self._tools[span] for span in found])
        covered: Floats = np.bincount(tools, np.concatenate([self._roots[span] for span in found]))[tools]
        return tools, covered * covered

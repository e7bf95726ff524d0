"""How much of a tool's name a query spells out. It sets `get_invoice` above `get_invoice_line_tax`."""

from collections.abc import Iterable

import numpy as np

from sotu_tui.discovery.scores import Scores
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

    def add_to(self, scores: Scores, terms: Iterable[QueryTerm]) -> None:
        ids, offsets = self._ids, self._offsets
        tools, roots = [], []
        for term in terms:
            if (row := ids.get(term.term)) is not None and (start := offsets[row]) < (
                end := offsets[row + 1]
            ):
                tools.append(self._tools[start:end])
                roots.append(self._roots[start:end])
        if tools:
            scores.add_squared(np.concatenate(tools), np.concatenate(roots), "name_cover", "name")

"""Which tools may be offered, and which have a slot whatever their score."""

from collections.abc import Iterable

import numpy as np

from sotu_tui.discovery.tool_index import ToolIndex
from sotu_tui.retrievers.base import Mode
from sotu_tui.search.arrays import Flags, Floats, Ints, top_positions


class Policy:
    def __init__(
        self,
        index: ToolIndex,
        core_first: bool,
        permissioned: Iterable[str] | None,
        preferred: frozenset[str],
        forced: frozenset[str],
    ) -> None:
        self.permitted = None if permissioned is None else index.flags_of(permissioned)
        self.preferred = index.flags_of(preferred) if preferred else None
        self._harmless = self.permitted
        if index.changes_data.any():
            self._harmless = (
                ~index.changes_data if self.permitted is None else self.permitted & ~index.changes_data
            )
        self.forced = index.positions_of(forced)
        claims = {"forced": self.forced}
        if core_first:
            claims |= {"preferred": index.positions_of(preferred), "core": list(range(index.core_count))}
        self.claims: dict[int, str] = {}  # the reason for each reserved slot
        self._tiers: list[Ints] = []
        for claim, positions in claims.items():
            if tier := [position for position in positions if position not in self.claims]:
                self.claims |= dict.fromkeys(tier, claim)
                self._tiers.append(np.array(tier))

    def allowed(self, mode: Mode) -> Flags | None:
        """None when every tool is."""
        return self._harmless if mode == "analyzer" else self.permitted

    def select(self, scores: Floats, allowed: Flags | None, k: int) -> list[int]:
        """Fills reserved slots, then the rest by score, and sorts all by score. Barred tools score zero."""
        best: list[int] = top_positions(scores, k).tolist()
        if not self._tiers:
            return best
        reserved: list[int] = []
        for tier in self._tiers:
            claimants = tier if allowed is None else tier[allowed[tier]]
            reserved += claimants[(-scores[claimants]).argsort(kind="stable")[:k]].tolist()
        chosen = list(dict.fromkeys(reserved + best))[:k]
        return sorted(chosen, key=lambda position: (-scores.item(position), position))

"""Which tools may be offered, and which have a slot whatever their score."""

from collections.abc import Iterable

import numpy as np

from sotu_tui.discovery.scores import Scored, Scores
from sotu_tui.discovery.tool_index import ToolIndex
from sotu_tui.retrievers.base import Mode
from sotu_tui.search.arrays import Flags, Ints, best_first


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

    def select(self, scores: Scores, allowed: Flags | None, k: int) -> Scored:
        """Fills reserved slots, then the rest by score, and sorts all by score."""
        if not self._tiers:
            return scores.best(k, allowed)
        totals = scores.totals
        reserved: list[int] = []
        for tier in self._tiers:
            claimants = tier if allowed is None else tier[allowed[tier]]
            reserved += claimants[best_first(totals[claimants], k)].tolist()
        chosen = list(dict.fromkeys([*reserved, *scores.best(k, allowed)]))[:k]
        return {at: totals.item(at) for at in sorted(chosen, key=lambda at: (-totals.item(at), at))}

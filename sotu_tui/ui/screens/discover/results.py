"""An offer, laid out as the rows that Discover lists."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sotu_tui.retrievers.base import Explanation, Request, Retriever

if TYPE_CHECKING:
    from sotu_tui.discovery.offer import DiscoveryOffer

_ROWS_BELOW_THE_CUT = 25


@dataclass(frozen=True, slots=True)
class ToolRow:
    name: str
    rank: int | None = None
    score: float | None = None
    offered: bool = False
    tied: bool = False


@dataclass
class Result:
    offer: "DiscoveryOffer"
    milliseconds: float
    tokens: int | None
    rows: list[ToolRow] = field(default_factory=list)
    separators: dict[int, str] = field(default_factory=dict)
    followed: list[Explanation] = field(default_factory=list)
    by_name: dict[str, ToolRow] = field(default_factory=dict)
    largest_score: float = 0.0
    longest_name: int = 0  # of those offered

    def add(self, title: str, rows: Sequence[ToolRow]) -> None:
        new = [row for row in rows if row.name not in self.by_name]
        if new and title:
            self.separators[len(self.rows)] = title
        self.rows += new
        self.by_name |= {row.name: row for row in new}


def ask(retriever: Retriever, request: Request, followed: Sequence[str]) -> Result:
    from sotu_tui.discovery.offer import make_offer

    started = time.perf_counter()
    offer = make_offer(retriever, request)
    result = Result(offer, (time.perf_counter() - started) * 1000, offer.schema_tokens)
    if offer.ranking.error:
        return result
    ranked = [*offer.candidates, *offer.runners_up(_ROWS_BELOW_THE_CUT)]
    scores = [None, *(candidate.score for candidate in ranked), None]
    cut = len(offer.candidates)
    rows = [
        ToolRow(found.name, rank, found.score, rank <= cut, _is_tied(*scores[rank - 1 : rank + 2]))
        for rank, found in enumerate(ranked, start=1)
    ]
    result.add("", rows[:cut])
    result.add(f"cut at K={request.k}" if cut >= request.k else "not offered: low confidence", rows[cut:])
    result.add("over the token budget", [ToolRow(found.name, None, found.score) for found in offer.skipped])
    result.add(f"filtered out in {request.mode} mode", [ToolRow(name) for name in offer.withheld])
    result.followed = [offer.why(name) for name in followed]
    result.add("followed", [ToolRow(why.name, why.rank, why.score) for why in result.followed])
    result.largest_score = max((abs(row.score or 0) for row in rows), default=0.0)
    result.longest_name = max(map(len, offer.names), default=0)
    return result


def _is_tied(above: float | None, score: float | None, below: float | None) -> bool:
    return score is not None and score in (above, below)

"""What edits do to gold queries: on the part they were drawn from, and on the parts they never saw."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.workspace.overlay import Edit


class QueryResult(NamedTuple):
    found: bool | None  # a primary is in the top K, which is what recall counts; None when it has none
    passes: bool  # it has every primary where all are required, and breaks no rule of its own


class BeforeAfter(NamedTuple):
    """One gold query without the edits, and with them."""

    before: QueryResult
    after: QueryResult
    held_out: bool
    leaked: bool


@dataclass(frozen=True, slots=True)
class Tally:
    queries: int
    fixed: int
    broken: int
    recall_before: float | None
    recall_after: float | None
    success_before: float | None  # the share that pass, which `fixed` and `broken` change
    success_after: float | None

    @classmethod
    def of(cls, pairs: Iterable[BeforeAfter]) -> "Tally":
        kept = list(pairs)
        return cls(
            queries=len(kept),
            fixed=sum(pair.after.passes > pair.before.passes for pair in kept),
            broken=sum(pair.after.passes < pair.before.passes for pair in kept),
            recall_before=_share([pair.before.found for pair in kept]),
            recall_after=_share([pair.after.found for pair in kept]),
            success_before=_share([pair.before.passes for pair in kept]),
            success_after=_share([pair.after.passes for pair in kept]),
        )

    @property
    def net(self) -> int:
        return self.fixed - self.broken

    @property
    def recall_change(self) -> float | None:
        if self.recall_before is None or self.recall_after is None:
            return None
        return self.recall_after - self.recall_before

    @property
    def success_text(self) -> str:
        if not self.queries:
            return "–"
        return f"{self.success_before:.3f} → {self.success_after:.3f} ({self.net / self.queries:+z.3f})"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"recall_change": self.recall_change}


def _share(results: Iterable[bool | None]) -> float | None:
    counted = [result for result in results if result is not None]
    return sum(counted) / len(counted) if counted else None


def metric_name(pairs: Iterable[BeforeAfter], k: int) -> str:
    """Of the share that pass. It is recall, unless a query needs several tools or has rules."""
    is_recall = all(result.found == result.passes for pair in pairs for result in (pair.before, pair.after))
    return f"{'Recall' if is_recall else 'Success'}@{k}"


@dataclass(frozen=True, slots=True)
class Move:
    """The rank that decides one query, without the edits and with them. None: it is not ranked at all."""

    query: GoldQuery
    rank_before: int | None
    rank_after: int | None
    passes_before: bool
    passes_after: bool
    held_out: bool
    leaked: bool
    k: int

    @property
    def ranks_text(self) -> str:
        """A score can earn a place within K that is then given to another: that reads "out"."""
        sides = ((self.rank_before, self.passes_before), (self.rank_after, self.passes_after))
        return " → ".join(
            "none" if rank is None else "out" if rank <= self.k and not passes else str(rank)
            for rank, passes in sides
        )

    @property
    def part(self) -> str:
        return "leaked" if self.leaked else "held out" if self.held_out else "tuning"

    @property
    def sentence(self) -> str:
        result = ("still fails", "is fixed", "breaks", "still passes")[
            2 * self.passes_before + self.passes_after
        ]
        spent = " It was held out, and now counts as leaked." if self.held_out and self.leaked else ""
        return f"This query {result}: rank {self.ranks_text}.{spent}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.query.id,
            "query": self.query.query,
            "expected": list(self.query.primary),
            "rank_before": self.rank_before,
            "rank_after": self.rank_after,
            "passes": self.passes_after,
            "held_out": self.held_out,
            "leaked": self.leaked,
        }


@dataclass(frozen=True, slots=True)
class Effect:
    edits: tuple[Edit, ...]
    k: int
    tuning: Tally
    held_out: Tally
    without_leaked: Tally
    held_out_without_leaked: Tally
    fixed: Sequence[Move]
    broken: Sequence[Move]
    metric: str = ""
    is_small: bool = False  # too few queries are held out to judge by
    cross_validated: Tally | None = None  # each query, under the edits that the same search made without it

    @classmethod
    def of(
        cls,
        edits: tuple[Edit, ...],
        k: int,
        pairs: Sequence[BeforeAfter],
        moves: list[Move],
        *,
        is_small: bool,
    ) -> "Effect":
        moves = sorted(moves, key=lambda move: (move.leaked, not move.held_out))
        return cls(
            edits,
            k,
            tuning=Tally.of(pair for pair in pairs if not pair.held_out),
            held_out=Tally.of(pair for pair in pairs if pair.held_out),
            without_leaked=Tally.of(pair for pair in pairs if not pair.leaked),
            held_out_without_leaked=Tally.of(pair for pair in pairs if pair.held_out and not pair.leaked),
            fixed=[move for move in moves if move.passes_after],
            broken=[move for move in moves if not move.passes_after],
            metric=metric_name(pairs, k),
            is_small=is_small,
        )

    @property
    def judged(self) -> Tally:
        """The fair test."""
        return self.cross_validated or (
            self.without_leaked if self.is_small else self.held_out_without_leaked
        )

    @property
    def fair_test_note(self) -> str:
        if self.cross_validated:
            return "Too few queries are held out, so each is tested with fixes made from the others."
        if self.is_small:
            return "Too few queries are held out, so the fair test is every query that no edit came from."
        return "Fixes are made from the tuning queries, so judge them by the held-out row."

    @property
    def leaked(self) -> int:
        """How many gold queries the catalog will have seen, through these edits or earlier ones."""
        return self.tuning.queries + self.held_out.queries - self.without_leaked.queries

    @property
    def is_gain(self) -> bool:
        return (self.cross_validated or self.without_leaked).net > 0 and self.judged.net >= 0

    @property
    def parts(self) -> list[tuple[str, Tally]]:
        """The last row is the fair test. A held-out query that has leaked is no part of it."""
        judged = self.held_out_without_leaked
        spent = self.held_out.queries - judged.queries
        name = f"held out, without {spent:,} leaked" if spent else "held out"
        if self.cross_validated:
            return [
                ("tuning", self.tuning),
                ("held out, and used", self.held_out),
                ("cross-validated", self.judged),
            ]
        return [
            ("tuning", self.tuning),
            (name, judged),
            *[("all, without leaked", self.judged)] * self.is_small,
        ]

    @property
    def conclusion(self) -> str:
        """What the figures mean for queries that nobody has seen yet."""
        unseen = self.without_leaked
        if unseen.fixed or unseen.broken:
            counts = f"it fixes {unseen.fixed:,} and breaks {unseen.broken:,}"
            return f"Of the queries that no edit came from, {counts}{': a loss' if unseen.net < 0 else ''}."
        if self.fixed:
            return "It fixes only the query that it was made from, so it may not help new queries."
        return "It fixes no gold query."

    def to_dict(self) -> dict[str, Any]:
        return {
            "k": self.k,
            "tuning": self.tuning.to_dict(),
            "held_out": self.held_out.to_dict(),
            "without_leaked": self.without_leaked.to_dict(),
            "held_out_without_leaked": self.held_out_without_leaked.to_dict(),
            "cross_validated": self.cross_validated and self.cross_validated.to_dict(),
            "leaked": self.leaked,
            "fixed": [move.to_dict() for move in self.fixed],
            "broken": [move.to_dict() for move in self.broken],
        }

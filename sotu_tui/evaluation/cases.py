"""One query's row in a report."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import Placement

RETURNED_TOP = 5


@dataclass(frozen=True, slots=True)
class Case:
    """What was recorded for a gold query. All but `per_k` is as it stood at the report's focus K."""

    gold: GoldQuery
    placement: Placement  # it reaches below the cut where the retriever was asked for more
    returned_top: tuple[str, ...]
    failed: bool
    missing: tuple[str, ...] = ()  # of a failure, the primaries that were not offered
    top_score: float | None = None
    score_gap: float | None = None
    confidence: float | None = None
    low_confidence: bool = False
    schema_tokens: int | None = None
    cause: Cause | None = None
    reason: str = ""  # the cause, in one sentence
    error: str | None = None
    held_out: bool = False
    leaked: bool = False
    per_k: Mapping[int, Placement] | None = None  # where the retriever was asked again at each K

    @property
    def id(self) -> str:
        return self.gold.id

    @property
    def query(self) -> str:
        return self.gold.query

    @property
    def expected(self) -> tuple[str, ...]:
        return self.gold.primary

    @property
    def ranks(self) -> dict[str, int | None]:
        return {name: self.placement.ranks.get(name) for name in self.gold.primary}

    @property
    def wrong_top(self) -> str:
        """The best candidate that is not a primary; empty when there is none."""
        return next((name for name in self.returned_top if name not in self.gold.primary), "")

    def placement_at(self, k: int) -> Placement:
        return self.per_k.get(k, self.placement) if self.per_k else self.placement

    def to_dict(self) -> dict[str, Any]:
        gold, ranks = self.gold, self.placement.ranks
        row = {
            "id": gold.id,
            "query": gold.query,
            "no_match": gold.no_match,
            "history": [{"role": turn.role, "content": turn.content} for turn in gold.history],
            "intent": gold.intent,
            "complexity": gold.complexity,
            "category": gold.category,
            "difficulty": gold.difficulty,
            "hard_case": gold.hard_case,
            "required_capability": gold.required_capability,
            "source": gold.source,
            "expected": list(gold.primary),
            "require_all_primary": gold.require_all_primary,
            "ranks": self.ranks,
            "acceptable_ranks": {name: ranks.get(name) for name in gold.acceptable},
            "returned": self.placement.returned,
            "returned_top": list(self.returned_top),
            "top_score": self.top_score,
            "score_gap": self.score_gap,
            "confidence": self.confidence,
            "low_confidence": self.low_confidence,
            "schema_tokens": self.schema_tokens,
            "failed": self.failed,
            "cause": self.cause and self.cause.value,
            "reason": self.reason,
            "error": self.error,
            "held_out": self.held_out,
            "leaked": self.leaked,
        }
        if self.per_k:
            row["per_k"] = {
                str(k): {"ranks": dict(placement.ranks), "returned": placement.returned}
                for k, placement in self.per_k.items()
            }
        return row

    def to_failure_dict(self) -> dict[str, Any]:
        """A row of `failures_at_15`."""
        return {
            "id": self.id,
            "query": self.query,
            "expected": list(self.expected),
            "returned_top": list(self.returned_top),
            "wrong_top": self.wrong_top,
            "reason": self.reason,
            "category": self.gold.category,
            "difficulty": self.gold.difficulty,
            "hard_case": self.gold.hard_case,
            "top_score": self.top_score,
            "score_gap": self.score_gap,
            "cause": self.cause and self.cause.value,
        }

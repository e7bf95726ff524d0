"""One query's row in a report."""

from functools import cached_property
from typing import Any, Literal

from msgspec import Struct, structs, to_builtins

from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import Placement, Rank
from sotu_tui.evaluation.summary import Count, Share
from sotu_tui.files.wording import listed
from sotu_tui.retrievers.base import Turn
from sotu_tui.retrievers.scope import Value, scope_as_dict, scope_of

RETURNED_TOP = 5

# The fields that a case and a gold query have in common.
_OF_GOLD = (
    *("id", "query", "no_match", "history", "intent", "complexity", "category", "difficulty", "hard_case"),
    *("required_capability", "source", "sampling", "server", "require_all_primary", "max_rank"),
)
# A row has these only where they say something.
_WHERE_SET = (
    "filters",
    "wrong_scope_ranks",
    "texts",
    "per_k",
    "grades",
    "max_rank",
    "forbidden_ranks",
    "sampling",
    "server",
)
_OF_FAILURE = (
    *("id", "query", "expected", "returned_top", "wrong_top", "reason", "category", "difficulty"),
    *("hard_case", "top_score", "score_gap", "cause"),
)


class ReportCase(Struct, kw_only=True, dict=True):
    """A gold query and its result, which but for `per_k` is as it stood at the report's focus K.

    The fields are the file's row, so a report's cases are decoded in one step; the rest is made on use.
    """

    id: str
    query: str
    no_match: bool = False
    history: tuple[Turn, ...] = ()
    intent: str = ""
    complexity: Literal["simple", "medium", "complex"] = "medium"
    category: str = ""
    difficulty: str = ""
    hard_case: str = ""
    required_capability: str = ""
    source: str = ""
    sampling: str = ""
    server: str = ""
    expected: tuple[str, ...]
    require_all_primary: bool = False
    ranks: dict[str, Rank | None]  # they reach below the cut where the retriever was asked for more
    acceptable_ranks: dict[str, Rank | None] = {}
    returned: Count
    returned_top: tuple[str, ...] = ()
    top_score: float | None = None
    score_gap: float | None = None
    confidence: Share | None = None
    low_confidence: bool = False
    schema_tokens: Count | None = None
    failed: bool
    cause: Cause | None = None
    reason: str = ""  # the cause, in one sentence
    error: str | None = None
    held_out: bool = False
    leaked: bool = False
    per_k: dict[int, Placement] | None = None  # where the retriever was asked again at each K
    grades: dict[str, float] | None = None  # where the gold file grades its labels
    max_rank: Rank | None = None
    forbidden_ranks: dict[str, Rank | None] | None = None
    filters: dict[str, Value | list[Value]] | None = None
    wrong_scope_ranks: dict[str, Rank] | None = None
    texts: dict[str, str] | None = None  # of a failure's memories, by id
    missing: tuple[str, ...] = ()  # of a failure, the primaries that were not offered; not stored

    @classmethod
    def of(cls, gold: GoldQuery, placement: Placement, **result: Any) -> "ReportCase":
        case = cls(
            **{name: getattr(gold, name) for name in _OF_GOLD},
            expected=gold.primary,
            ranks={name: placement.ranks.get(name) for name in gold.primary},
            acceptable_ranks={name: placement.ranks.get(name) for name in gold.acceptable},
            forbidden_ranks={name: placement.forbidden.get(name) for name in gold.forbidden} or None,
            filters=scope_as_dict(gold.filters) or None,
            wrong_scope_ranks=dict(placement.wrong_scope) or None,
            returned=placement.returned,
            grades=dict(gold.grades) or None,
            **result,
        )
        case.gold = gold
        return case

    @cached_property
    def gold(self) -> GoldQuery:
        shared = {name: getattr(self, name) for name in _OF_GOLD}
        shared["filters"] = scope_of(self.filters) if self.filters else ()
        grades = tuple(self.grades.items()) if self.grades else ()
        acceptable, forbidden = tuple(self.acceptable_ranks), tuple(self.forbidden_ranks or ())
        return GoldQuery(
            primary=self.expected, acceptable=acceptable, forbidden=forbidden, grades=grades, **shared
        )

    @property
    def placement(self) -> Placement:
        ranks, forbidden = (
            {name: rank for name, rank in known.items() if rank}
            for known in (self.ranks | self.acceptable_ranks, self.forbidden_ranks or {})
        )
        return Placement(ranks, self.returned, forbidden, self.wrong_scope_ranks or {})

    @property
    def wrong_top(self) -> str:
        """The best candidate that is not a primary; empty when there is none."""
        return next((name for name in self.returned_top if name not in self.expected), "")

    def placement_at(self, k: int) -> Placement:
        return self.per_k[k] if self.per_k and k in self.per_k else self.placement

    def standing(self, k: int) -> str:
        """In a sentence: why it failed, or where its right answers rank."""
        ranks = self.placement_at(k).ranks
        places = (f"ranks {ranks[name]}" if name in ranks else "is not returned" for name in self.expected)
        found = [f"{name} {place}" for name, place in zip(self.expected, places, strict=True)]
        return (
            self.reason or f"{listed(found) or 'It was offered ' + (listed(self.returned_top) or 'nothing')}."
        )

    def to_dict(self) -> dict[str, Any]:
        row = structs.asdict(self)
        del row["missing"]
        for name in _WHERE_SET:
            if value := row.pop(name):
                row[name] = to_builtins(value, str_keys=True)
        row["history"] = [{"role": turn.role, "content": turn.content} for turn in self.history]
        row["ranks"], row["acceptable_ranks"] = dict(self.ranks), dict(self.acceptable_ranks)
        return self._plain(row)

    def to_failure_dict(self) -> dict[str, Any]:
        """A row of `failures_at_15`."""
        own = {name: value for name in ("filters", "texts") if (value := getattr(self, name))}
        return self._plain({name: getattr(self, name) for name in _OF_FAILURE} | own)

    def _plain(self, row: dict[str, Any]) -> dict[str, Any]:
        row["expected"], row["returned_top"] = list(self.expected), list(self.returned_top)
        row["cause"] = self.cause and self.cause.value
        return row

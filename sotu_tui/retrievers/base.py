"""The one ranking interface. Tool discovery, memory search, a user's system and a saved run all answer it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from sotu_tui.basics import Progress
from sotu_tui.search.breakdown import Part

Mode = Literal["analyzer", "supervised", "autonomous"]


@dataclass(frozen=True, slots=True)
class Turn:
    """An earlier message of the conversation."""

    role: str
    content: str


@dataclass(frozen=True, slots=True)
class Request:
    query: str
    k: int
    mode: Mode = "supervised"
    history: tuple[Turn, ...] = ()
    query_id: str | None = None  # a saved run answers by id


@dataclass(frozen=True, slots=True)
class Ranking:
    """At most K distinct names, best first."""

    names: Sequence[str]
    scores: Sequence[float] | None = None  # None when the retriever gives none
    # What a retriever knows of how well the query matched, by name; calibration learns from all of them.
    # "coverage", when present, is the share of the query that the best candidate matched, 0 to 1.
    match_features: Mapping[str, float] | None = None
    low_confidence: bool = False
    confidence: float | None = None
    error: str | None = None  # a failed call has no names

    @property
    def top_score(self) -> float | None:
        return self._score_at(0)

    @property
    def second_score(self) -> float | None:
        return self._score_at(1)

    @property
    def score_gap(self) -> float | None:
        top, second = self.top_score, self.second_score
        return None if top is None or second is None else top - second

    def _score_at(self, position: int) -> float | None:
        if self.scores is None:
            return None
        return self.scores[position] if position < len(self.scores) else 0.0


class Absence(StrEnum):
    """Why an item is not among the top K."""

    UNKNOWN = "unknown"
    NO_SHARED_TERM = "no_shared_term"
    MODE = "mode"
    PERMISSION = "permission"
    BELOW_CUT = "below_cut"
    CROWDED_OUT = "crowded_out"  # its score earned a slot that was reserved for a core or preferred tool
    LIMIT = "limit"  # memory's limit for its kind
    FILTERED = "filtered"
    LOW_CONFIDENCE = "low_confidence"  # the whole offer was emptied
    NOT_RETURNED = "not_returned"  # an outside retriever gives no reason


@dataclass(frozen=True, slots=True)
class Explanation:
    """Where one item stands for one request, and why."""

    name: str
    reason: str  # one sentence
    rank: int | None = None  # from 1, also below the cut
    score: float | None = None
    parts: tuple[Part, ...] | None = None  # they sum to `score`; None when the retriever gives no breakdown
    absence: Absence | None = None  # None when it is offered


@dataclass(frozen=True, slots=True)
class Item:
    """A tool or a memory, as far as evaluation and triage need to know it."""

    name: str
    text: str
    tokens: int = 0
    is_core: bool = False
    capability: str = ""
    side_effect: str | None = None


class Retriever(ABC):
    """Ranks queries. Safe to call from several threads."""

    label: str
    # False when the top 10 need not be a prefix of the top 20, so that evaluation asks again at each K.
    prefix_stable: bool = True
    # How many requests evaluation may have in flight; above 1 only for retrievers that wait on something.
    concurrency: int = 1
    # True for a user's own system: asking it again costs a call, so evaluation works from the ranking alone.
    is_outside: bool = False
    # What can be ranked, by name; None when the retriever's collection is not known.
    items: Mapping[str, Item] | None = None

    @abstractmethod
    def rank(self, request: Request) -> Ranking:
        """A failure of one call is a Ranking with `error`; failing to start raises InputError."""

    @abstractmethod
    def explain(self, request: Request, name: str) -> Explanation: ...

    def prepare(self, progress: Progress | None = None) -> object:
        """Do now any long work that the first query would wait for."""
        return None

    def close(self) -> None:  # noqa: B027 - most retrievers hold nothing
        """Release processes and connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

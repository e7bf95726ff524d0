"""The one ranking interface. Tool discovery, memory search, a user's system and a saved run all answer it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Self

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.retrievers.scope import Scope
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
    filters: Scope = ()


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
    # By name, the text, metadata and reason that another system's reply gave.
    records: Mapping[str, Mapping[str, Any]] | None = None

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


class Wording(NamedTuple):
    """The terms of a query, as a built-in ranker sorted them."""

    asked: list[str]
    arguments: list[str]
    negated: list[str]


class Absence(StrEnum):
    """Why an item is not among the top K."""

    UNKNOWN = "unknown"
    NO_SHARED_TERM = "no_shared_term"
    MODE = "mode"
    PERMISSION = "permission"
    BELOW_CUT = "below_cut"
    CROWDED_OUT = "crowded_out"  # its score earned a slot that was reserved for a core or preferred tool
    LIMIT = "limit"  # memory's limit for its kind
    BUDGET = "over_budget"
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


@dataclass(slots=True)
class Candidate:
    name: str
    score: float | None  # None when the retriever gives none
    side_effect: str | None
    _parts_of: Callable[[str], tuple[Part, ...] | None] = field(repr=False, compare=False)

    @property
    def breakdown(self) -> tuple[Part, ...] | None:
        """Parts that add up to the score, built when read; None when the retriever gives none."""
        return self._parts_of(self.name)

    def to_dict(self) -> dict[str, Any]:
        parts = self.breakdown
        breakdown = None if parts is None else [part.to_dict() for part in parts]
        return {
            "name": self.name,
            "score": self.score,
            "side_effect": self.side_effect,
            "breakdown": breakdown,
        }


@dataclass(frozen=True, slots=True)
class Capabilities:
    """What a retriever can do. The defaults describe a live system of which nothing more is known."""

    explain: bool = False  # it says why any item is absent, and reads a query as our own analysis does
    take_edits: bool = False  # aliases, examples and weights change its ranking, so it can measure a fix
    read_catalog: bool = False  # another system, started on our catalog: edits to a tool's text reach it
    answer_cheaply: bool = False  # asking again costs no call to another system
    answer_instantly: bool = False  # within a frame, and with no long `prepare`
    rank_new_queries: bool = True  # a saved run has only those that it was saved with


class Retriever(ABC):
    """Ranks queries. Safe to call from several threads."""

    label: str
    can = Capabilities()
    ranker: str | None = None  # its name in the table of rankers, if it is built in
    # False when the top 10 need not be a prefix of the top 20, so that evaluation asks again at each K.
    prefix_stable: bool = True
    # How many requests evaluation may have in flight; above 1 only for retrievers that wait on something.
    concurrency: int = 1
    # What can be ranked, by name; None when the retriever's collection is not known.
    items: Mapping[str, Item] | None = None

    @abstractmethod
    def rank(self, request: Request) -> Ranking:
        """A failure of one call is a Ranking with `error`; failing to start raises InputError."""

    @abstractmethod
    def explain(self, request: Request, name: str) -> Explanation: ...

    def answer(self, request: Request) -> "Answer":
        return Answer(self, request)

    def answers(self, query_id: str | None, query: str) -> bool:
        """Whether it has a ranking to give for this gold query."""
        return True

    def prepare(self, progress: Progress | None = None) -> object:
        """Do now any long work that the first query would wait for."""
        return None

    def steered(self, permit: Sequence[str], prefer: Sequence[str], force: Sequence[str]) -> "Retriever":
        """One that offers only the permitted names, if any, boosts the preferred and includes the forced."""
        if permit or prefer or force:
            problem = "--prefer, --force and --permit work only with a built-in ranker"
            raise InputError(problem, mend="Leave them out")
        return self

    def close(self) -> None:  # noqa: B027 - most retrievers hold nothing
        """Release processes and connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Answer:
    """A ranking, and what else can be said about it. A retriever that can say more returns a subclass."""

    def __init__(self, retriever: Retriever, request: Request) -> None:
        self.request = request
        self._retriever = retriever
        self._ranking = retriever.rank(request)

    @property
    def ranking(self) -> Ranking:
        return self._ranking

    @property
    def judged(self) -> Ranking:
        """What confidence was judged on, which an offer that was then emptied no longer shows."""
        return self._ranking

    @property
    def names(self) -> list[str]:
        return list(self._ranking.names)

    def candidates(self) -> list[Candidate]:
        names, items = self._ranking.names, self._retriever.items or {}
        scores: Sequence[float | None] = self._ranking.scores or [None] * len(names)
        return [
            Candidate(name, score, items[name].side_effect if name in items else None, self.parts)
            for name, score in zip(names, scores, strict=True)
        ]

    def runners_up(self, count: int) -> list[Candidate]:
        return []

    def over_budget(self) -> list[Candidate]:
        return []

    def withheld(self) -> list[str]:
        return []

    def wording(self) -> Wording | None:
        return None

    def unmatched_terms(self) -> list[str]:
        return []

    def parts(self, name: str) -> tuple[Part, ...] | None:
        return self.explain(name).parts

    def explain(self, name: str) -> Explanation:
        return self._retriever.explain(self.request, name)


class Wrapper(Retriever):
    """Stands in for another retriever, and declares what that one does."""

    def __init__(self, inner: Retriever) -> None:
        self.wrap(inner)

    def wrap(self, inner: Retriever) -> None:
        self.inner = inner
        self.label, self.can, self.ranker, self.items = inner.label, inner.can, inner.ranker, inner.items
        self.prefix_stable, self.concurrency = inner.prefix_stable, inner.concurrency

    def explain(self, request: Request, name: str) -> Explanation:
        return self.inner.explain(request, name)

    def answers(self, query_id: str | None, query: str) -> bool:
        return self.inner.answers(query_id, query)

    def prepare(self, progress: Progress | None = None) -> object:
        return self.inner.prepare(progress)

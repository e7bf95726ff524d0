"""A retrieved item with its excerpt, its breakdown and the reason for it. Each is made when first read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sotu_tui.memory.items import OUTCOMES, MemoryItem
from sotu_tui.retrievers.base import Absence, Explanation
from sotu_tui.search.analysis import Token, terms, tokenize
from sotu_tui.search.breakdown import Part
from sotu_tui.search.match import matched_terms

EXCERPT_LENGTH = 240
DECIMALS = 6
_LEAD = 50  # characters kept before the first match
_MOST_NAMED = 6
_NOTEWORTHY = 0.02  # a smaller share of the score is left out of the reason
_NAMED = {
    "id_match": "has the id {}",
    "file_match": "comes from the file {}",
    "version_match": "names version {}",
    "name_match": "names {}",
}
_LOST_TO = {"duplicate": "lowered as a copy of {}", "outdated": "lowered as outdated by {}"}


class Evidence:
    def __init__(
        self,
        item: MemoryItem,
        query: str,
        rank: int,
        score: float | None,
        explain: Callable[[], Sequence[Part] | None],
        retriever: str | None = None,
        *,
        own_reason: str = "",
        wrong_scope: str | None = None,
    ) -> None:
        """`retriever` names the user's own system when that ranked; it may give no score and no parts.

        `wrong_scope` says why the item is outside the filters that this system was sent.
        """
        self.own_reason, self.wrong_scope = own_reason, wrong_scope
        self.item = item
        self.memory_id, self.kind, self.title, self.source = item.id, item.kind, item.title, item.source
        self.rank = rank
        self.retriever = retriever
        self._query, self._score, self._explain = query, score, explain

    @property
    def confirmed(self) -> bool:
        return self.item.confirmed

    @property
    def metadata(self) -> dict[str, Any]:
        return dict(self.item.metadata)

    @cached_property
    def parts(self) -> tuple[Part, ...] | None:
        parts = self._explain()
        return None if parts is None else tuple(parts)

    @cached_property
    def score_breakdown(self) -> dict[str, float]:
        sums: dict[str, float] = {}
        for part in self.parts or ():
            name = part.signal if self.retriever else part_group(part)
            sums[name] = sums.get(name, 0.0) + part.value
        rounded = {name: value for name, total in sums.items() if (value := round(total, DECIMALS))}
        if rounded and self.relevance_score is not None and not self.retriever:
            largest = max(rounded, key=rounded.__getitem__)  # it takes up what rounding lost
            rounded[largest] = round(
                rounded[largest] + self.relevance_score - sum(rounded.values()), DECIMALS
            )
        return rounded

    @property
    def relevance_score(self) -> float | None:
        return self._score if self._score is None or self.retriever else round(self._score, DECIMALS)

    @cached_property
    def matched_terms(self) -> set[str]:
        """For highlighting. Beside a user's own retriever, this overlap is ours."""
        return set(terms(self._query)) if self.retriever else matched_terms(self.parts or ())

    @cached_property
    def excerpt(self) -> str:
        text = " ".join((self.item.content or self.title).split())
        if len(text) <= EXCERPT_LENGTH:
            return text
        meant = [part.term or "" for part in self.parts or () if part.signal == "similarity"]
        worth = dict.fromkeys(self.matched_terms or terms(" ".join(meant)), 0.01)
        for part in () if self.retriever else self.parts or ():
            for term in matched_terms([part]):
                worth[term] += part.value
        return excerpt_of(text, worth)

    @cached_property
    def selection_reason(self) -> str:
        if self.own_reason:
            return f"Ranked {self.rank} by {self.retriever}, which says: {self.own_reason}"
        if self.retriever:
            given = "" if self.parts else ", which gives no breakdown"
            return f"Ranked {self.rank} by {self.retriever}{given}."
        total = self._score or 1.0
        notes = [
            note
            for name, value in self.score_breakdown.items()
            if abs(value) >= _NOTEWORTHY * total and (note := _note(name, value, self.item))
        ]
        others = (part for part in self.parts or () if part.signal in _LOST_TO)
        notes += [_LOST_TO[part.signal].format(part.term) for part in others]
        notes += [] if self.confirmed else ["unconfirmed, so never used as fact"]
        return "; ".join([self._what_matched(), *notes]) + "."

    def to_dict(self) -> dict[str, Any]:
        return {
            "memory_id": self.memory_id,
            "kind": self.kind,
            "title": self.title,
            "source": self.source,
            "excerpt": self.excerpt,
            "relevance_score": self.relevance_score,
            "confirmed": self.confirmed,
            "selection_reason": self.selection_reason,
            "score_breakdown": self.score_breakdown,
            **({"metadata": self.metadata} if self.metadata else {}),
            **({"wrong_scope": self.wrong_scope} if self.wrong_scope else {}),
        }

    def __repr__(self) -> str:
        return f"Evidence({self.memory_id!r}, {self.title!r}, relevance_score={self.relevance_score})"

    def _what_matched(self) -> str:
        """In the item's own words, the weightiest first."""
        spelling: dict[str, str] = {}
        for text in (*self.item.tags, self.title, self.item.content):
            for token in tokenize(text):
                spelling.setdefault(token.term, text[token.start : token.end])
        parts = sorted(self.parts or (), key=lambda part: -part.value)
        words = list(
            dict.fromkeys(spelling.get(term, term) for part in parts for term in matched_terms([part]))
        )
        named = [_NAMED[part.signal].format(part.term) for part in parts if part.signal in _NAMED]
        if not words:
            return f"It {' and '.join(named)}" if named else "Shares no word"
        more = f" and {len(words) - _MOST_NAMED} more" if len(words) > _MOST_NAMED else ""
        fields = [name for name in ("title", "content", "tags") if any(part.field == name for part in parts)]
        where = " and ".join(filter(None, [", ".join(fields[:-1]), fields[-1]]))
        return "; ".join([f"Matches {', '.join(words[:_MOST_NAMED])}{more} in its {where}", *named])


@dataclass(frozen=True, slots=True)
class LeftOut:
    """An item that scored well enough, and was kept out all the same."""

    evidence: Evidence
    absence: Absence
    reason: str

    def to_dict(self) -> dict[str, Any]:
        return self.evidence.to_dict() | {"absence": self.absence.value, "reason": self.reason}


@dataclass(frozen=True, slots=True)
class Findings:
    query: str
    evidence: list[Evidence]
    left_out: list[LeftOut]
    terms: list[str]
    unmatched_terms: list[str]
    asked_about: tuple["Why", ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "terms": self.terms,
            "unmatched_terms": self.unmatched_terms,
            "evidence": [evidence.to_dict() for evidence in self.evidence],
            "left_out": [left_out.to_dict() for left_out in self.left_out],
        } | ({"why": self.asked_about[0].to_dict()} if self.asked_about else {})


@dataclass(frozen=True, slots=True)
class Why:
    """Where one item that the user named stands."""

    evidence: Evidence
    explanation: Explanation

    def to_dict(self) -> dict[str, Any]:
        absence = self.explanation.absence
        return {
            "memory_id": self.evidence.memory_id,
            "selected": absence is None,
            "rank": self.explanation.rank,
            "absence": absence and absence.value,
            "reason": self.explanation.reason,
            "relevance_score": self.evidence.relevance_score,
            "score_breakdown": self.evidence.score_breakdown,
        }


def part_group(part: Part) -> str:
    """The key of `score_breakdown` that a part counts under."""
    if part.signal in ("term", "partial"):
        return "tag_overlap" if part.field == "tags" else "keyword_overlap"
    return "phrase_match" if part.signal == "phrase" else part.signal


def excerpt_of(text: str, worth: dict[str, float]) -> str:
    """The stretch whose distinct matched terms are worth most, cut at word boundaries."""
    hits = [token for token in tokenize(text) if token.term in worth]

    def value(place: int) -> float:
        reach = hits[place].start + EXCERPT_LENGTH - _LEAD
        within: list[Token] = [hit for hit in hits[place : place + EXCERPT_LENGTH // 2] if hit.end <= reach]
        return sum(worth[term] for term in sorted({hit.term for hit in within}))

    first = hits[max(range(len(hits)), key=value)].start if hits else 0
    start = max(0, min(first - _LEAD, len(text) - EXCERPT_LENGTH))
    end = start + EXCERPT_LENGTH
    if start and (gap := text.find(" ", start - 1, first)) >= 0:
        start = gap + 1
    if end < len(text) and (gap := text.rfind(" ", max(first, end - _LEAD), end + 1)) > 0:
        end = gap
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"


def _note(name: str, value: float, item: MemoryItem) -> str | None:
    return {
        "phrase_match": "shares a phrase",
        "similarity": "close in meaning",
        "rerank": "raised by the reranker",
        "kind_boost": f"boosted as {item.kind.replace('_', ' ')}",
        "recency": "recent",
        "stale_penalty": "lowered as stale",
        "expired": "lowered as no longer valid",
        "generic_penalty": "lowered as generic",
        "confidence": f"lowered for its confidence of {item.confidence:g}",
        "outcome": f"{'raised' if value > 0 else 'lowered'} by its outcome "
        f"({', '.join(tag for tag in item.tags if tag.casefold() in OUTCOMES)})",
        "feedback": "marked useful" if value > 0 else "marked not useful",
    }.get(name)

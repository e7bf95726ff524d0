"""One case asked again, now: where the expected item stands beside the one that won, part by part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sotu_tui.discovery.schema_text import schema_texts
from sotu_tui.discovery.tool import Tool
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.diagnosers import DIAGNOSERS
from sotu_tui.evaluation.diagnosis import Diagnosis
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import request_for, run_queries
from sotu_tui.evaluation.report import Report
from sotu_tui.operations.our_rankers import Opinion, opinions
from sotu_tui.operations.triage.casebook import Casebook
from sotu_tui.operations.triage.recorded import depths_asked
from sotu_tui.retrievers.base import Explanation, Retriever
from sotu_tui.retrievers.budget import within_budget
from sotu_tui.search.analysis import written_forms
from sotu_tui.search.breakdown import Part, signal_label
from sotu_tui.workspace.assembly import capabilities, catalog_of

_MOST_EXPECTED = 5
_OFFERED_SHOWN = 5
_SMALLEST_PART = 1e-9
_WORD_SIGNALS = ("term", "partial")


@dataclass(frozen=True, slots=True)
class Contender:
    explanation: Explanation
    texts: Mapping[str, str]  # what it is searched by, by field; empty when its collection is not known

    @property
    def name(self) -> str:
        return self.explanation.name

    def to_dict(self) -> dict[str, Any]:
        own = self.explanation
        return {
            "name": own.name,
            "rank": own.rank,
            "score": own.score,
            "reason": own.reason,
            "text": self.texts.get(""),
            "breakdown": None if own.parts is None else [part.to_dict() for part in own.parts],
        }


@dataclass(frozen=True, slots=True)
class PartRow:
    """What one word of the query, or one signal, gave to each side."""

    label: str
    expected: tuple[Part, ...]
    winner: tuple[Part, ...]

    @property
    def values(self) -> tuple[float, float]:
        return sum(part.value for part in self.expected), sum(part.value for part in self.winner)

    @property
    def is_word(self) -> bool:
        return (*self.expected, *self.winner)[0].signal in _WORD_SIGNALS


@dataclass(frozen=True, slots=True)
class Replay:
    query: GoldQuery
    k: int
    diagnosis: Diagnosis | None  # None when the query does not fail
    offered: Sequence[str]  # the first few
    expected: Sequence[Contender]  # the one that decides the case comes first
    winner: Contender | None  # the best candidate that is not a primary
    cut_score: float | None  # of the last one offered, when all K slots are taken
    stand_in: str | None = None  # what ranked, when that is not the system that the report is about
    opinions: Sequence[Opinion] = ()  # of our rankers, on another system's failure

    @property
    def passes(self) -> bool:
        return self.diagnosis is None

    @property
    def verdict(self) -> str:
        if self.diagnosis:
            return (
                f"With {self.stand_in}: {self.diagnosis.reason}" if self.stand_in else self.diagnosis.reason
            )
        if self.query.no_match:
            return "It is labelled no-match now, so it is not a failure."
        passes = f"It passes with {self.stand_in}" if self.stand_in else "It passes now"
        if not self.expected:
            return f"{passes}: nothing forbidden is offered."
        first = self.expected[0].explanation
        return f"{passes}: {first.name} ranks {first.rank}."

    @property
    def rows(self) -> list[PartRow]:
        """The greatest difference first. Empty when the retriever gives no breakdown."""
        words = written_forms(self.query.query)
        sides: dict[str, tuple[list[Part], list[Part]]] = {}
        for side, contender in enumerate((next(iter(self.expected), None), self.winner)):
            for part in (contender and contender.explanation.parts) or ():
                if abs(part.value) >= _SMALLEST_PART:
                    sides.setdefault(_label(part, words), ([], []))[side].append(part)
        rows = [PartRow(label, tuple(expected), tuple(winner)) for label, (expected, winner) in sides.items()]
        return sorted(rows, key=lambda row: (-abs(row.values[0] - row.values[1]), row.label))

    def to_dict(self) -> dict[str, Any]:
        return {
            "k": self.k,
            "passes": self.passes,
            "stand_in": self.stand_in,
            "cause": self.diagnosis and self.diagnosis.cause.value,
            "reason": self.verdict,
            "returned_top": list(self.offered),
            "cut_score": self.cut_score,
            "our_rankers": [opinion.to_dict() for opinion in self.opinions],
            "expected": [contender.to_dict() for contender in self.expected],
            "winner": self.winner and self.winner.to_dict(),
        }


def replay(book: Casebook, case: ReportCase, retriever: Retriever) -> Replay:
    """With the labels that the gold file gives the case today."""
    query, k = book.query_now(case), book.report.focus_k
    retriever = within_budget(retriever, book.report.budget)
    catalog = catalog_of(book.workspace, book.subject)
    tools = catalog.by_name if catalog else {}
    (outcome,) = run_queries(retriever, [query], depths_asked(retriever, k, book.report.ks))
    ranking, request = outcome.ranking(k), request_for(query, max(outcome.rankings))
    diagnoser = DIAGNOSERS[book.subject](
        retriever, book.worded_as(query), k, ask_again=retriever.can.answer_cheaply
    )
    diagnosis = diagnoser.diagnose(outcome) if outcome.fails(k) else None
    if ranking.error is not None:
        return Replay(query, k, diagnosis, (), (), None, None)

    def contender(name: str) -> Contender:
        item = (retriever.items or {}).get(name)
        texts = _texts_of(tools[name]) if name in tools else {"": item.text} if item else {}
        if diagnosis and name in diagnosis.texts:
            texts = {"": diagnosis.texts[name]}
        return Contender(retriever.explain(request, name), texts)

    def nearness(entry: Contender) -> float:
        return entry.explanation.rank or float("inf")

    missing = outcome.placement(k).missing(query, k)
    deciding = sorted(query.primary, key=lambda name: (name not in missing) == (diagnosis is not None))
    expected = sorted(
        map(contender, deciding[:_MOST_EXPECTED]), key=nearness, reverse=query.require_all_primary
    )
    if diagnosis:
        expected.sort(key=lambda entry: entry.name not in missing)
    winner = next((name for name in ranking.names if name not in query.primary), None)
    winner = (diagnosis and diagnosis.rival) or winner
    cut_score = ranking.scores[k - 1] if ranking.scores and len(ranking.scores) >= k else None
    offered, won = ranking.names[: min(k, _OFFERED_SHOWN)], contender(winner) if winner else None
    return Replay(query, k, diagnosis, offered, expected, won, cut_score, stand_in(book.report, retriever))


def with_opinions(book: Casebook, replayed: Replay, *, with_models: bool = True) -> Replay:
    """For a retriever that cannot explain a failure. A step of its own, since models load slowly."""
    if replayed.passes or capabilities(book.workspace, book.subject).explain:
        return replayed
    found = opinions(book.workspace, book.subject, replayed.query, replayed.k, with_models=with_models)
    return replace(replayed, opinions=tuple(found))


def stand_in(report: Report, retriever: Retriever) -> str | None:
    """Says what ranks, when it is not what the report was made with."""
    if not report.is_foreign and bool(retriever.ranker) == bool(report.settings.get("ranker")):
        return None
    ranks = f"sotu's {retriever.ranker} ranker" if retriever.ranker else retriever.label
    return f"{ranks}, not the report's system" if retriever.ranker or not report.is_foreign else ranks


def where_from(parts: Sequence[Part], most: int | None = None) -> str:
    """The fields that gave these parts, the largest first. `~` marks a match on part of a word."""
    places = (
        ("~" if part.signal == "partial" else "") + part.field
        for part in sorted(parts, key=lambda part: -abs(part.value))
        if part.field and part.field not in part.signal
    )
    return ", ".join(list(dict.fromkeys(places))[:most])


def _texts_of(tool: Tool) -> dict[str, str]:
    """The newest examples first, since accepted ones are added last."""
    texts = {
        "": tool.description,
        "aliases": " · ".join(tool.aliases),
        "keywords": " · ".join(tool.keywords),
        "examples": " · ".join(reversed(tool.examples)),
        "capability": tool.capability,
        "parameters": " · ".join(schema_texts(tool.parameters)),
    }
    return {field: text for field, text in texts.items() if text}


def _label(part: Part, words: dict[str, str]) -> str:
    """A matched term is named by its word as the query has it."""
    written = part.as_written(words).partition("~")[0]
    if written and part.signal in _WORD_SIGNALS:
        return written
    signal = signal_label(part.signal)
    return f"{signal}: {written}" if written else signal

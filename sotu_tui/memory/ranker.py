"""Evidence ranking: the match of an item's words, times its boosts, less what it loses to others."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.memory.boosts import RatingBoosts
from sotu_tui.memory.collection import Collection
from sotu_tui.memory.demotions import Demotions
from sotu_tui.memory.evidence import Evidence, Findings, LeftOut
from sotu_tui.memory.feedback import EvidenceFeedback
from sotu_tui.memory.filters import NO_FILTERS, Filters
from sotu_tui.memory.settings import MemorySettings
from sotu_tui.retrievers.base import Absence, Explanation, Item, Ranking, Request, Retriever
from sotu_tui.retrievers.rankers import RANKERS
from sotu_tui.search.analysis import terms
from sotu_tui.search.arrays import Floats, rank_of, top_positions
from sotu_tui.search.breakdown import Part
from sotu_tui.search.query import parse_query
from sotu_tui.search.semantic.models import require_semantic_extra
from sotu_tui.search.settings import SemanticSettings

if TYPE_CHECKING:
    from sotu_tui.memory.similarity import PassageSimilarity

# A query's best match is scaled to near this, which leaves room under 1 for what boosts add.
_BEST_MATCH = 0.8
_HALF_MATCH = 1.5  # a BM25 score that is scaled to half of that: one common word
_LEAST_MULTIPLIER = 0.05  # penalties sink an item, and never hide it
_LOW_COVERAGE = 0.2
_MOST_LEFT_OUT = 20
_SPARE = 32


class MemoryRanker(Retriever):
    """Cheap to make: the index is the collection's."""

    def __init__(
        self,
        collection: Collection,
        settings: MemorySettings,
        now: datetime,
        ratings: Sequence[EvidenceFeedback] = (),
        semantic: SemanticSettings | None = None,
    ) -> None:
        self._uses_models = RANKERS[settings.ranker].uses_models
        if self._uses_models:
            require_semantic_extra()
        weights = self.weights = settings.weights
        self._semantic = semantic
        self.label = self.ranker = settings.ranker
        self.can = RANKERS[settings.ranker].can
        self.collection = collection
        self.scorer = collection.scorer(weights.keyword, weights.title, weights.tag, weights.phrase)
        self.shares = collection.features.shares(settings, now)
        self.rating_boosts = RatingBoosts(ratings, collection.positions, weights)
        self.unrated: Floats = sum(self.shares.values(), np.ones(len(collection.items)))
        self.multipliers = np.maximum(self.unrated + self.rating_boosts.for_any_query, _LEAST_MULTIPLIER)
        self._limits: dict[str, int] = {
            kind: most for kind, most in settings.limits if most and collection.is_career
        }

    @property
    def items(self) -> Mapping[str, Item]:  # type: ignore[override]
        return self.collection.as_retriever_items

    def prepare(self, progress: Progress | None = None) -> "PassageSimilarity | None":
        """Embed the items, if this ranker needs that; otherwise the first query does."""
        if not self._uses_models:
            return None
        return self.collection.similarity(self._semantic or SemanticSettings(), progress)

    def find(self, query: str, k: int, filters: Filters = NO_FILTERS) -> Findings:
        """The evidence, and the items that would have been among it but for the limits."""
        scored = _Scored(self, query, filters)
        chosen = self._select(scored.scores, k, filters)
        evidence = [scored.evidence(position, rank) for rank, position in enumerate(chosen, start=1)]
        left_out = [
            LeftOut(scored.evidence(position, 0), Absence.LIMIT, self._over_limit(position))
            for position in (self._cut_by_limits(scored.scores, chosen, k) if self._limits else ())
        ]
        return Findings(query, evidence, left_out, scored.match.terms, scored.unmatched_terms())

    def rank(self, request: Request) -> Ranking:
        scored = _Scored(self, request.query, Filters(where=request.filters))
        chosen = self._select(scored.scores, request.k, NO_FILTERS)
        coverage = scored.coverage(chosen[0]) if chosen else 0.0
        return Ranking(
            [self.collection.items[position].id for position in chosen],
            [scored.relevance(position) for position in chosen],
            {"coverage": coverage},
            low_confidence=coverage < _LOW_COVERAGE,
        )

    def explain(self, request: Request, name: str, filters: Filters = NO_FILTERS) -> Explanation:
        filters = replace(filters, where=filters.where or request.filters)
        position = self.collection.positions.get(name)
        if position is None:
            hint = did_you_mean(name, list(self.collection.positions)[:2000]) or ""
            return Explanation(
                name, f"No item that can be evidence has this id. {hint}".strip(), absence=Absence.UNKNOWN
            )
        scored = _Scored(self, request.query, filters)
        if objection := filters.objection(self.collection.items[position]):
            return Explanation(name, f"Filtered out: {objection}.", absence=Absence.FILTERED)
        if not scored.scores[position]:
            reason = "It shares no term with the query, and boosts apply only to items that match."
            return Explanation(name, reason, None, 0.0, (), Absence.NO_SHARED_TERM)
        score, parts = scored.relevance(position), tuple(scored.parts(position))
        by_score = rank_of(scored.scores, position)
        chosen = self._select(scored.scores, by_score, filters)
        if position not in chosen:
            return Explanation(name, self._over_limit(position), None, score, parts, Absence.LIMIT)
        rank = chosen.index(position) + 1
        if rank > request.k:
            needed = scored.relevance(chosen[request.k - 1])
            reason = f"It ranks {rank}, below the cut at {request.k}: {score:.3f} against {needed:.3f}."
            return Explanation(name, reason, rank, score, parts, Absence.BELOW_CUT)
        return Explanation(name, scored.evidence(position, rank).selection_reason, rank, score, parts)

    def _select(self, scores: Floats, k: int, filters: Filters) -> list[int]:
        """Limits keep kinds from crowding each other out, so asking for one kind lifts its limit."""
        if k < 1:
            raise InputError("K must be 1 or more", field="k")
        limits = {} if len(filters.kinds) == 1 else self._limits
        if not self._limits:
            best: list[int] = top_positions(scores, k).tolist()
            return best
        candidates = top_positions(scores, k + _SPARE).tolist()
        chosen = self._within_limits(candidates, k, limits)
        if len(chosen) < k and len(candidates) == k + _SPARE:
            candidates = [
                position
                for kind, positions in self.collection.positions_by_kind.items()
                for position in positions[
                    top_positions(scores[positions], min(k, limits.get(kind, k)))
                ].tolist()
            ]
            return sorted(candidates, key=lambda position: (-scores.item(position), position))[:k]
        return chosen

    def _within_limits(self, candidates: list[int], k: int, limits: Mapping[str, int]) -> list[int]:
        chosen: list[int] = []
        taken: Counter[str] = Counter()
        for position in candidates:
            kind = self.collection.items[position].kind
            if taken[kind] < limits.get(kind, k):
                taken[kind] += 1
                chosen.append(position)
                if len(chosen) == k:
                    break
        return chosen

    def _cut_by_limits(self, scores: Floats, chosen: list[int], k: int) -> list[int]:
        best = top_positions(scores, len(chosen) + _MOST_LEFT_OUT).tolist()
        if len(chosen) == k and chosen[-1] in best:
            best = best[: best.index(chosen[-1])]
        kept = set(chosen)
        return [position for position in best if position not in kept][:_MOST_LEFT_OUT]

    def _over_limit(self, position: int) -> str:
        kind = self.collection.items[position].kind
        return f"Over the limit of {self._limits[kind]} for {kind}: that many items of its kind score higher."


class _Scored:
    """One query against every item."""

    def __init__(self, ranker: MemoryRanker, query: str, filters: Filters) -> None:
        self._ranker, self._query, collection = ranker, query, ranker.collection
        self.match = ranker.scorer.match(parse_query(query))
        self._matches = self.match.scores
        similarity = ranker.prepare() if self.match.terms else None
        self._semantic_parts = (
            similarity.add_to(self._matches, query, self.match.worth, ranker.weights) if similarity else None
        )
        self._named = list(self._add_exact_matches())
        self._scale = _BEST_MATCH / (self._matches.max(initial=0.0) + _HALF_MATCH)
        self._query_boosts = ranker.rating_boosts.for_query(query)
        self.scores: Floats = self._matches * ranker.multipliers
        for position, share in self._query_boosts.items():
            multiplier = max(ranker.unrated.item(position) + share, _LEAST_MULTIPLIER)
            self.scores[position] = self._matches[position] * multiplier
        if filters != NO_FILTERS:
            self.scores *= collection.allowed(filters)
        self._demotions = None
        if collection.copies is not None:
            self._demotions = Demotions(collection.items, collection.copies, self.scores, ranker.weights)
            self._demotions.compare_best(query, self.match)

    def _add_exact_matches(self) -> Iterator[tuple[Sequence[int], Part]]:
        ranker, rare_word = self._ranker, self._ranker.scorer.rare_word
        for named in ranker.collection.names.find(self._query) if ranker.weights.exact else ():
            if named.positions:
                above_all = 2 * float(self._matches.max()) + 2 * rare_word
                value = ranker.weights.exact * (named.strength * rare_word if named.strength else above_all)
                self._matches[named.positions] += value
                yield named.positions, Part(named.signal, value, None, named.text)

    def coverage(self, position: int) -> float:
        is_named = any(part.signal == "id_match" and position in places for places, part in self._named)
        return 1.0 if is_named else self.match.coverage(position)

    def unmatched_terms(self) -> list[str]:
        """The pieces of an id or a version that matched whole are not missing."""
        found = " ".join(f"{part.term} v{part.term}" for _, part in self._named)
        matched = set(terms(found))
        return [term for term in self.match.unmatched_terms if term not in matched]

    def relevance(self, position: int) -> float:
        return min(1.0, float(self.scores.item(position) * self._scale))

    def evidence(self, position: int, rank: int) -> Evidence:
        item = self._ranker.collection.items[position]
        return Evidence(item, self._query, rank, self.relevance(position), partial(self.parts, position))

    def parts(self, position: int) -> list[Part]:
        scale = float(self._scale)
        found = [
            *self.match.parts(position),
            *(self._semantic_parts(position) if self._semantic_parts else ()),
            *(part for positions, part in self._named if position in positions),
        ]
        parts = [Part(part.signal, part.value * scale, part.field, part.term) for part in found]
        shares = {name: values.item(position) for name, values in self._ranker.shares.items()}
        shares["feedback"] = self._query_boosts.get(
            position, self._ranker.rating_boosts.for_any_query.item(position)
        )
        matched = self._matches.item(position) * scale
        parts += [Part(name, share * matched) for name, share in shares.items() if abs(share) > 1e-12]
        lost = self._demotions.parts(position) if self._demotions else ()
        parts += [replace(part, value=part.value * scale) for part in lost if part.value]
        clamped = self.relevance(position) - sum(part.value for part in parts)
        return [*parts, Part("clamp", clamped)] if abs(clamped) > 1e-10 else parts

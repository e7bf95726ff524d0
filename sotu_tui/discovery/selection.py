"""The tools selected for one request, and the reason for every tool's place."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from math import log1p

import numpy as np

from sotu_tui.discovery.actions import is_verb
from sotu_tui.discovery.policy import Policy
from sotu_tui.discovery.scores import Scored, Scores
from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.discovery.tool_index import ToolIndex
from sotu_tui.errors import did_you_mean
from sotu_tui.retrievers.base import Absence, Answer, Candidate, Explanation, Ranking, Request, Wording
from sotu_tui.retrievers.confidence import Calibration
from sotu_tui.search.arrays import Floats, rank_of, top_positions
from sotu_tui.search.breakdown import Part

_FEWEST_WITHHELD_NAMED = 20
_MOST_NAMES_FOR_A_GUESS = 5000
_MOST_RARE_WORDS = 6


class Selection(Answer):
    """The selection is made at once. Confidence and reasons are worked out when first read."""

    def __init__(
        self,
        request: Request,
        index: ToolIndex,
        policy: Policy,
        scores: Scores,
        settings: DiscoverySettings,
        calibration: Calibration | None,
    ) -> None:
        self.request = request
        self.index = index
        self.policy = policy
        self.scores = scores
        self._settings = settings
        self._calibration = calibration
        self._allowed = policy.allowed(request.mode)
        self.selected = self.offered = policy.select(scores, self._allowed, request.k)
        if settings.low_confidence_offer == "empty" and self.judged.low_confidence:
            self.offered = {at: score for at, score in self.selected.items() if at in policy.forced}

    @property
    def names(self) -> list[str]:
        names = self.index.names
        return [names[position] for position in self.offered]

    @cached_property
    def judged(self) -> Ranking:
        """The selection before it may be emptied, with a runner-up when K is 1: confidence reads two."""
        scored, names = self.selected, self.index.names
        if self.request.k == 1:
            leaders = self.scores.best(2, self._allowed)
            scored = leaders if next(iter(leaders), None) in scored else scored
        values = list(scored.values())
        features = _match_features(self.scores, next(iter(scored)) if values and values[0] else None)
        is_low = not values or not values[0] or self._is_weak_match(next(iter(scored)), features)
        ranking = Ranking([names[position] for position in scored], values, features, is_low)
        return self._calibration.apply(ranking) if self._calibration else ranking

    @property
    def ranking(self) -> Ranking:
        if len(self.judged.names) == len(self.offered):
            return self.judged
        return replace(self.judged, names=self.names, scores=list(self.offered.values()))

    @cached_property
    def eligible(self) -> Floats:
        """Every score, but zero for tools that mode or permission bars."""
        return self.scores.totals if self._allowed is None else self.scores.totals * self._allowed

    def withheld(self) -> list[str]:
        """The best of the matching tools that the mode kept out, best first."""
        if self.request.mode != "analyzer":
            return []
        barred = self.index.changes_data
        if self.policy.permitted is not None:
            barred = barred & self.policy.permitted
        best = self.scores.best(max(self.request.k, _FEWEST_WITHHELD_NAMED), barred)
        forced = [position for position in self.policy.forced if barred[position]]
        return [self.index.names[position] for position in dict.fromkeys([*best, *forced])]

    def runners_up(self, count: int) -> list[Candidate]:
        """The best tools that could be offered and are not, with their scores."""
        best = self.scores.best(len(self.offered) + count, self._allowed)
        return self._candidates({at: score for at, score in best.items() if at not in self.offered})[:count]

    def candidates(self) -> list[Candidate]:
        return self._candidates(self.offered)

    def wording(self) -> Wording:
        reading = self.scores.reading
        return Wording(reading.asked, reading.arguments, reading.negated)

    def unmatched_terms(self) -> list[str]:
        typed = {*self.scores.reading.asked, *self.scores.reading.arguments}
        return [term for term in self.scores.match.unmatched_terms if term in typed]

    def parts(self, name: str) -> tuple[Part, ...]:
        position = self.index.positions[name]
        parts = [self._located(part, position) for part in self.scores.parts(position)]
        if position in self.policy.claims and position in self.selected:
            parts.append(Part(self.policy.claims[position], 0.0, None, "reserved slot"))
        return tuple(parts)

    def explain(self, name: str) -> Explanation:
        position = self.index.positions.get(name)
        if position is None:
            guess = (
                did_you_mean(name, self.index.names)
                if len(self.index.names) <= _MOST_NAMES_FOR_A_GUESS
                else None
            )
            return Explanation(name, f"No tool has this name. {guess or ''}".strip(), absence=Absence.UNKNOWN)
        rank, absence, reason = self._verdict(position)
        return Explanation(name, reason, rank, self.scores.totals.item(position), self.parts(name), absence)

    def _is_weak_match(self, first: int, features: Mapping[str, float]) -> bool:
        """A wordy request is mostly detail that no tool describes, so it counts as a few rare words."""
        scores, least = self.scores, self._settings.min_coverage
        if features.get("similarity", 0.0) >= least:
            return False
        worth = scores.match.worth + (scores.antecedent.worth if scores.antecedent else 0.0)
        covered = features["coverage"] * max(worth / (_MOST_RARE_WORDS * scores.rare_word), 1.0)
        return covered < least or _matches_only_verbs(scores, first)

    def _located(self, part: Part, position: int) -> Part:
        if part.field != "parameters" or not part.term:
            return part
        term = part.term.rpartition("~")[2].split()[-1]
        return replace(part, path=self.index.parameter_path(position, term))

    def _candidates(self, scored: Scored) -> list[Candidate]:
        names, effects, parts_of = self.index.names, self.index.side_effects, self.parts
        return [Candidate(names[at], score, effects[at], parts_of) for at, score in scored.items()]

    def _verdict(self, position: int) -> tuple[int | None, Absence | None, str]:
        tool, k = self.index.tools[position], self.request.k
        if position in self.offered:
            rank = list(self.offered).index(position) + 1
            claim = self.policy.claims.get(position)
            slot = f", in a slot reserved for a {claim} tool" if claim else ""
            return rank, None, f"Offered at rank {rank}{slot}{self._tie(position)}."
        if self.policy.permitted is not None and not self.policy.permitted[position]:
            return None, Absence.PERMISSION, "It is not among the permitted tools."
        if self.request.mode == "analyzer" and tool.changes_data:
            return None, Absence.MODE, f"Analyzer mode withholds it, as a {tool.side_effect} tool."
        if position in self.selected:
            rank = list(self.selected).index(position) + 1
            return (
                rank,
                Absence.LOW_CONFIDENCE,
                f"It ranked {rank}, but nothing was offered, because the confidence was low.",
            )
        if not self.eligible[position]:
            return None, Absence.NO_SHARED_TERM, self._no_term_reason()
        earned = rank_of(self.eligible, position)
        if earned <= k:
            claims = " and ".join(dict.fromkeys(self.policy.claims.values()))
            reason = f"Its score earned rank {earned}, but slots reserved for {claims} tools filled K={k}."
            return earned, Absence.CROWDED_OUT, reason
        short = self.eligible[top_positions(self.eligible, k)[-1]] - self.eligible[position]
        by = f" by {short:.3g} points" if short else ""
        return earned, Absence.BELOW_CUT, f"Rank {earned} is below the cut at K={k}{by}{self._tie(position)}."

    def _tie(self, position: int) -> str:
        score = self.eligible[position]
        others = int(np.count_nonzero(self.eligible == score)) - 1 if score else 0
        return f"; it ties with {others:,} more, and ties go to core tools, then by name" if others else ""

    def _no_term_reason(self) -> str:
        if not self.scores.query.terms:
            return "The query has no word to search for."
        return "It shares no term with the query."


def _match_features(scores: Scores, first: int | None) -> dict[str, float]:
    """How well the query matched, for calibration. `first` is the position of the first candidate."""
    match = scores.match
    features = {
        "coverage": 0.0 if first is None else 1.0 if first in scores.named else _coverage(scores, first),
        "query_worth": log1p(match.worth),  # the scale to read the top score against
        "query_terms": log1p(len(match.term_hits)),
        "unmatched": len(match.unmatched_terms) / max(len(match.term_hits), 1),
    }
    if first is not None and scores.similarities is not None:
        features["similarity"] = scores.similarities.item(first)
    return features


def _matches_only_verbs(scores: Scores, position: int) -> bool:
    """It has the query's verb and nothing of what the verb acts on: "run" in "run a shell command"."""
    topics = [
        found
        for term, found in zip(scores.query.terms, scores.match.term_hits, strict=True)
        if term.weight == 1 and not is_verb(term.word)
    ]
    matched = (hits.value_at(position) for found in topics for hits in found.hits)
    return len(topics) > 1 and not any(matched) and scores.antecedent is None and position not in scores.named


def _coverage(scores: Scores, position: int) -> float:
    """A query that points back is judged together with the words that it points at."""
    own, earlier = scores.match, scores.antecedent
    if earlier is None or not earlier.worth:
        return own.coverage(position)
    covered = own.coverage(position) * own.worth + earlier.coverage(position) * earlier.worth
    return covered / (own.worth + earlier.worth)

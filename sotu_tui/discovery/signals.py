"""The signals that make a tool's score."""

from dataclasses import replace
from functools import cache

import numpy as np

from sotu_tui.discovery.history import history_terms, is_follow_up, points_back
from sotu_tui.discovery.intent import INTENT_LEVELS, query_intents
from sotu_tui.discovery.naming import NameCoverage
from sotu_tui.discovery.scores import Boost, Scores
from sotu_tui.discovery.settings import DiscoveryWeights
from sotu_tui.discovery.tool_index import ToolIndex
from sotu_tui.discovery.tool_scorer import ToolScorer
from sotu_tui.discovery.wording import read_request
from sotu_tui.retrievers.base import Request
from sotu_tui.search.arrays import Flags, on_grid
from sotu_tui.search.breakdown import Part
from sotu_tui.search.match import Match
from sotu_tui.search.query import Query, QueryTerm

_LEADERS = 3  # how many of the best tools bring their companions along


def weight_of(part: Part) -> str | None:
    """The name of the weight that scales a part; None for a reserved slot, which has no score."""
    name = part.field if part.signal == "term" else part.signal
    return name if name in DiscoveryWeights.model_fields else None


class Signals:
    """A tool index under one set of weights."""

    def __init__(self, index: ToolIndex, weights: DiscoveryWeights) -> None:
        self._index = index
        self._weights = weights
        self._scorer = ToolScorer(index, weights)
        self._name_cover = NameCoverage(self._scorer, weights.name_cover)
        self._intent_boost = cache(self._boost_for_intents)

    def evidence(self, request: Request) -> Scores:
        """What can make a result: the words of the query, and in a follow-up those of earlier turns."""
        reading = read_request(request.query, self._index.text.vocabulary.languages)
        query = reading.query
        scores = Scores(reading, self._scorer.match(query), self._scorer.rare_word)
        words = {*reading.asked, *[particle.term for particle in query.particles]}
        for found in scores.match.term_hits[: len(reading.asked)]:
            if found.stand_ins:
                words.update(found.stand_ins)
        if request.history and self._weights.history:
            lent = history_terms(query, request.history, self._weights.history, self._scorer)
            earlier = self._add_history(scores, lent)
            if points_back(query):
                scores.antecedent = earlier
                words.update(term.term for term in lent)
        if covered := self._name_cover.boost(words):
            scores.boosts.append(covered)
        return scores

    def add_boosts(self, scores: Scores, preferred: Flags | None) -> None:
        """Intent, domain and preference reorder the tools that have evidence, and never add one."""
        if intents := query_intents(scores.query.words):
            scores.boosts.append(self._intent_boost(intents))
        if self._index.domains:
            self._add_domains(scores)
        if preferred is not None:
            value = on_grid(self._weights.preferred * self._scorer.rare_word)
            scores.boosts.append(Boost(preferred, np.array([0, value]), value, "preferred"))

    def add_names(self, scores: Scores, query: str) -> None:
        """Lifts the tools that the query names over all others."""
        named = self._index.name_table.named_in(query, scores.query.identifiers)
        if not named or not self._weights.exact_name:
            return
        unit = self._weights.exact_name * max([1.0, *scores.best(1, None).values()])
        scores.lift(
            {
                at: Part("exact_name", on_grid(unit * strength), field, text)
                for at, (strength, field, text) in named.items()
            }
        )
        scores.named = named.keys()

    def add_companions(self, scores: Scores, allowed: Flags | None) -> None:
        """Lifts the companions of the best tools to a share of their score, and so never above them."""
        if not self._index.has_companions:
            return
        lifts: dict[int, Part] = {}
        for leader, score in scores.best(_LEADERS, allowed).items():
            tool = self._index.tools[leader]
            level = on_grid(score * self._weights.companion)
            for companion in self._index.positions_of(tool.companion_tools):
                if companion not in lifts and (short := level - scores.total(companion)) > 0:
                    lifts[companion] = Part("companion", short, None, tool.name)
        if lifts:
            scores.lift(lifts)

    def _add_history(self, scores: Scores, lent: list[QueryTerm]) -> Match:
        earlier = self._scorer.match(Query(lent, [], [], [], [], []))
        values = earlier.scores if is_follow_up(scores.query) else earlier.scores * (scores.evidence > 0)

        def parts_at(position: int) -> list[Part]:
            return [replace(part, signal="history") for part in earlier.parts(position) if values[position]]

        scores.add(values, parts_at)
        return earlier

    def _boost_for_intents(self, intents: frozenset[str]) -> Boost:
        value = on_grid(self._weights.intent * self._scorer.rare_word)
        values = np.array([value * (intent in intents) for intent in INTENT_LEVELS])
        return Boost(self._index.intents, values, value, "intent", None, INTENT_LEVELS)

    def _add_domains(self, scores: Scores) -> None:
        """A tool gains once, for the first of its domains that the query names."""
        domains = self._index.domains
        if named := [term.term for term in scores.query.terms if term.term in domains]:
            levels = np.zeros(len(self._index.tools), np.uint16)
            for level in range(len(named), 0, -1):
                levels[domains[named[level - 1]]] = level
            value = on_grid(self._weights.domain * self._scorer.rare_word)
            values = np.array([0.0] + [value] * len(named))
            scores.boosts.append(Boost(levels, values, value, "domain", "domains", ["", *named]))

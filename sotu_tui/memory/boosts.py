"""What an item's kind, age, quality and ratings add to its match or take from it, as shares of that match."""

from collections.abc import Mapping, Sequence
from datetime import datetime

import numpy as np

from sotu_tui.memory.feedback import EvidenceFeedback, query_key
from sotu_tui.memory.items import OUTCOMES, MemoryItem
from sotu_tui.memory.settings import MemorySettings, MemoryWeights
from sotu_tui.memory.updates import ended_at
from sotu_tui.search.analysis import terms
from sotu_tui.search.arrays import Floats

_DAY = 86_400
_LONGEST_GENERIC = 200
_SHORT_BY_NATURE = frozenset({"skill", "preference", "portfolio", "tracker_event"})
_OTHER_QUERY_SHARE = 0.5  # of a rating that was given for another query
# Words that would fit anyone's résumé.
_PLATITUDES = frozenset(
    terms(
        """
        motivated dedicated proactive dynamic passionate hardworking hard worker working work team player
        results driven oriented detail fast quick learner responsible professional various several general
        misc tasks things activities duties experience skills knowledge good great excellent many projects
        project stuff notes motivado motivada dedicado dedicada proativo proativa dinâmico dinâmica
        comprometido comprometida esforçado responsável profissional trabalho equipe resultados focado
        focada diversas diversos várias vários gerais geral tarefas atividades coisas experiência
        habilidades conhecimentos bom boa facilidade aprender projetos rotinas
        """
    )
)


class ItemFeatures:
    """One value an item for each thing that a weight acts on."""

    def __init__(self, items: Sequence[MemoryItem], *, is_career: bool) -> None:
        self._is_career = is_career
        self.kind_names = sorted({item.kind for item in items})
        codes = {kind: code for code, kind in enumerate(self.kind_names)}
        self.kinds = np.array([codes[item.kind] for item in items], np.intp)
        self._times = np.array([at.timestamp() if (at := item.changed_at) else np.nan for item in items])
        self._doubt = 1 - np.array([item.confidence for item in items])
        if is_career:
            self._generic = np.array([_genericness(item) for item in items])
            self._outcome = np.array([_outcome(item) if item.tags else 0.0 for item in items])
        else:
            self._ends = np.array([end.timestamp() if (end := ended_at(item)) else np.inf for item in items])

    def shares(self, settings: MemorySettings, now: datetime) -> dict[str, Floats]:
        """By the name of the part. Age goes by whole days, so that a day's answers are all alike."""
        weights = settings.weights
        age = np.maximum(now.timestamp() // _DAY - np.floor(self._times / _DAY), 0)
        shares = {
            "recency": weights.recency * np.nan_to_num(0.5 ** (age / settings.recency_half_life_days)),
            "stale_penalty": -weights.stale * (age > settings.stale_after_days),
        }
        confidence = -weights.confidence * self._doubt
        if not self._is_career:
            expired = -min(2 * weights.outdated, 1.0) * (self._ends <= now.timestamp())
            return shares | {"confidence": confidence, "expired": expired}
        boosts = np.array([getattr(weights, f"kind_{kind}", 0.0) for kind in self.kind_names])
        return {
            "kind_boost": boosts[self.kinds],
            **shares,
            "generic_penalty": -weights.generic * self._generic,
            "confidence": confidence,
            "outcome": self._outcome * np.where(self._outcome > 0, weights.good_outcome, weights.bad_outcome),
        }


class RatingBoosts:
    """Ratings count in full for the query that they were given for, and half for any other."""

    def __init__(
        self, ratings: Sequence[EvidenceFeedback], positions: Mapping[str, int], weights: MemoryWeights
    ) -> None:
        self._cap = weights.feedback_cap
        self._for_query: dict[frozenset[str], dict[int, float]] = {}
        self._sums = np.zeros(len(positions))
        for rating in ratings:
            if (position := positions.get(rating.memory_id)) is None:
                continue
            value = weights.useful if rating.useful else -weights.not_useful
            key = rating.key
            self._sums[position] += value * _OTHER_QUERY_SHARE if key else value
            if key:
                own = self._for_query.setdefault(key, {})
                own[position] = own.get(position, 0.0) + value * (1 - _OTHER_QUERY_SHARE)
        self.for_any_query: Floats = np.clip(self._sums, -self._cap, self._cap)

    def for_query(self, query: str) -> dict[int, float]:
        """The shares, by position, that differ from `for_any_query`."""
        own = self._for_query.get(query_key(query), {}) if self._for_query else {}
        return {at: max(-self._cap, min(self._cap, self._sums.item(at) + value)) for at, value in own.items()}


def _outcome(item: MemoryItem) -> float:
    """The furthest step reached, less the worst ending: an interview and then a rejection nearly cancel."""
    values = [OUTCOMES.get(tag.casefold(), 0.0) for tag in item.tags]
    return max(0.0, *values) + min(0.0, *values)


def _genericness(item: MemoryItem) -> float:
    """1 for a text made of platitudes, 0.5 for one that says next to nothing, else 0."""
    if len(item.content) > _LONGEST_GENERIC:
        return 0.0
    words = terms(item.content or item.title)
    if len(words) >= 2 and 5 * sum(map(_PLATITUDES.__contains__, words)) >= 3 * len(words):
        return 1.0
    return 0.5 if len(words) < 3 and not item.topic_tags and item.kind not in _SHORT_BY_NATURE else 0.0

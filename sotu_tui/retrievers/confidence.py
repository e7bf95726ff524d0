"""The calibrated chance that a ranking's first candidate is right."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from sotu_tui.files.decoding import StrPath
from sotu_tui.files.documents import check_format_version
from sotu_tui.files.models import validate
from sotu_tui.retrievers.base import Ranking, Request, Retriever, Wrapper

FORMAT_VERSION = 1


def features_of(ranking: Ranking) -> dict[str, float]:
    """What confidence is learned from. It reads two candidates, so rank at least two, even for K=1."""
    features = dict(ranking.match_features or ())
    top, second = ranking.top_score, ranking.second_score
    if top is not None and second is not None:
        gap, size = top - second, abs(top) + abs(second)
        features["top_score"] = math.asinh(top)  # a logarithm that takes zero and negative scores
        features["score_gap"] = math.asinh(gap)
        features["relative_gap"] = math.sqrt(abs(gap) / size) if size else 0.0
    return {name: value for name, value in features.items() if math.isfinite(value)}


@dataclass(frozen=True, slots=True)
class Term:
    """One feature's slope, which may bend at its median. Values beyond those seen are clipped."""

    slope: float
    bend: float
    median: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Logistic:
    bias: float
    terms: Mapping[str, Term]

    def chance(self, features: Mapping[str, float]) -> float:
        logit = self.bias
        for name, term in self.terms.items():
            offset = min(max(features.get(name, term.median), term.low), term.high) - term.median
            logit += term.slope * offset + term.bend * max(offset, 0)
        return 0.5 + 0.5 * math.tanh(logit / 2)


class Calibration(BaseModel):
    """Confidence is the chance that some candidate is wanted at all, times that of the first being it."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True, frozen=True)

    format_version: int = FORMAT_VERSION
    threshold: float = Field(ge=0, le=1)
    retriever: str = ""  # the label of what it was fitted on: another ranker's scores mean something else
    queries: int = 0
    answerable: Logistic
    first_is_right: Logistic

    def confidence(self, ranking: Ranking) -> float:
        if not ranking.names:
            return 0.0
        features = features_of(ranking)
        return round(self.answerable.chance(features) * self.first_is_right.chance(features), 4)

    def apply(self, ranking: Ranking) -> Ranking:
        """The same ranking with `confidence`, flagged when that is under the threshold or it is empty."""
        if ranking.error is not None:
            return ranking
        confidence = self.confidence(ranking)
        is_low = confidence < self.threshold or not ranking.names
        return replace(ranking, confidence=confidence, low_confidence=is_low)

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump()

    @classmethod
    def from_dict(cls, data: Any, *, path: StrPath | None = None) -> "Calibration":
        if isinstance(data, Mapping):
            check_format_version(data, FORMAT_VERSION, path=path)
        return validate(cls, data, path=path)


class CalibratedRetriever(Wrapper):
    """Gives a confidence to a retriever that knows nothing of calibration."""

    def __init__(self, inner: Retriever, calibration: Calibration) -> None:
        super().__init__(inner)
        self.calibration = calibration

    def rank(self, request: Request) -> Ranking:
        if request.k > 1:
            return self.calibration.apply(self.inner.rank(request))
        pair = self.calibration.apply(self.inner.rank(replace(request, k=2)))
        return replace(pair, names=pair.names[:1], scores=None if pair.scores is None else pair.scores[:1])

    def close(self) -> None:
        self.inner.close()

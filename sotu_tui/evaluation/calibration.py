"""Fitting confidence to a gold set, and judging it on queries that the fit never saw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import convert
from numpy.typing import NDArray

from sotu_tui.evaluation.metrics import Values
from sotu_tui.evaluation.outcomes import Outcome
from sotu_tui.evaluation.split import stable_hash
from sotu_tui.evaluation.summary import Reliability
from sotu_tui.retrievers.confidence import Calibration, Logistic, Term, features_of

MIN_QUERIES = 20
FOLDS = 5
BINS = 10
WRONG_FLAG_SHARES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2)

_SLOPE_RIDGE = 1.0
_BEND_RIDGE = 2.0
_BIAS_RIDGE = 0.05
_NEWTON_STEPS = 30

Mask = NDArray[np.bool_]


class Calibrator:
    """`confidences` are cross-validated, one a query; None when there are too few queries to fit."""

    def __init__(self, outcomes: Sequence[Outcome], k: int) -> None:
        rankings = [outcome.ranking(k) for outcome in outcomes]
        features = [features_of(ranking) for ranking in rankings]
        self._names = sorted({name for row in features for name in row})
        table = [[row.get(name, np.nan) for name in self._names] for row in features]
        self._features = np.array(table, dtype=np.float64).reshape(len(outcomes), len(self._names))
        self._has_first = np.array([bool(ranking.names) for ranking in rankings], dtype=bool)
        self._is_match = np.array([not outcome.query.no_match for outcome in outcomes], dtype=bool)
        self._is_right = np.array([outcome.first_is_right(k) for outcome in outcomes], dtype=bool)
        self._is_served = np.array([outcome.succeeds(k) for outcome in outcomes], dtype=bool)
        # Repeats of a query share a fold, so that none is judged by a fit that saw its twin.
        self._folds = np.array([stable_hash(outcome.query) // 100 % FOLDS for outcome in outcomes])
        self.confidences = self._cross_validate() if len(outcomes) >= MIN_QUERIES else None

    def fit(self, *, threshold: float, retriever: str) -> Calibration:
        answerable, first_is_right = self._fit(self._has_first)
        return Calibration(
            answerable=answerable,
            first_is_right=first_is_right,
            threshold=threshold,
            retriever=retriever,
            queries=len(self._has_first),
        )

    def summary(self) -> Reliability:
        if self.confidences is None:
            note = f"Calibration needs at least {MIN_QUERIES} queries."
            return Reliability(brier=None, ece=None, reliability=[], trade_off=[], note=note)
        accuracy = float(self._is_right.mean())
        thresholds = dict.fromkeys(map(self.threshold_for, WRONG_FLAG_SHARES))
        figures = score_confidence(self.confidences, self._is_right) | {
            "constant_brier": round(accuracy * (1 - accuracy), 6),
            "folds": FOLDS,
            "trade_off": [self.effect_of(threshold) for threshold in thresholds],
        }
        return convert(figures, Reliability)

    def threshold_for(self, wrong_flags: float) -> float:
        """The highest threshold that flags at most this share of the real queries, empty offers aside."""
        assert self.confidences is not None
        real = np.sort(self.confidences[self._is_match])
        if not len(real):
            return 0.0
        return float(real[min(int(wrong_flags * len(real) + 1e-9), len(real) - 1)])

    def effect_of(self, threshold: float) -> dict[str, float | None]:
        assert self.confidences is not None
        flagged = (self.confidences < threshold) | ~self._has_first
        return {
            "threshold": threshold,
            "no_match_caught": _share(flagged[~self._is_match]),
            "real_flagged": _share(flagged[self._is_match]),
            "success_if_emptied": _share((self._is_served & ~flagged)[self._is_match]),
        }

    def _cross_validate(self) -> Values:
        confidences = np.zeros(len(self._folds))
        for fold in range(FOLDS):
            judged = self._has_first & (self._folds == fold)
            models = self._fit(self._has_first & ~judged)
            confidences[judged] = np.prod([self._chances(model, judged) for model in models], axis=0)
        return confidences.round(4)

    def _fit(self, rows: Mask) -> tuple[Logistic, Logistic]:
        has_no_match = not self._is_match[rows].all()
        answerable = self._logistic(rows, self._is_match) if has_no_match else Logistic(20.0, {})
        return answerable, self._logistic(rows & self._is_match, self._is_right)

    def _logistic(self, rows: Mask, target: Mask) -> Logistic:
        known = {
            name: column
            for name, column in zip(self._names, self._features[rows].T, strict=True)
            if not np.isnan(column).all() and np.nanstd(column) > 1e-9
        }
        table = np.array(list(known.values())).reshape(len(known), int(rows.sum()))
        medians = np.array([np.nanmedian(column) for column in table])
        scales = np.array([np.nanstd(column) for column in table])
        offsets = np.nan_to_num((table - medians[:, None]) / scales[:, None])
        design = np.vstack([np.ones(table.shape[1]), offsets, offsets.clip(min=0)])
        ridges = [_BIAS_RIDGE] + [_SLOPE_RIDGE] * len(known) + [_BEND_RIDGE] * len(known)
        weights = _regress(design, target[rows], np.diag(ridges))
        slopes, bends = weights[1:].reshape(2, len(known)) / scales
        terms = {
            name: Term(*(round(float(value), 6) for value in (*fitted, np.nanmin(column), np.nanmax(column))))
            for (name, column), *fitted in zip(known.items(), slopes, bends, medians, strict=True)
        }
        return Logistic(round(float(weights[0]), 6), terms)

    def _chances(self, model: Logistic, rows: Mask) -> Values:
        """`Logistic.chance`, for many rows at once."""
        logits = np.full(int(rows.sum()), model.bias)
        for name, term in model.terms.items():
            column = self._features[rows, self._names.index(name)]
            offsets = np.nan_to_num(column.clip(term.low, term.high) - term.median)
            logits += term.slope * offsets + term.bend * offsets.clip(min=0)
        return _sigmoid(logits)


def score_confidence(confidences: Values, is_right: Mask) -> dict[str, Any]:
    """The Brier score, and the calibration error over ten equal bins, of at least one confidence."""
    bins = _reliability(confidences, is_right)
    error = sum(row["queries"] * abs(row["confidence"] - row["accuracy"]) for row in bins if row["queries"])
    return {
        "brier": round(float(np.mean((confidences - is_right) ** 2)), 6),
        "ece": round(error / len(confidences), 6),
        "reliability": bins,
    }


def _regress(design: Values, target: Mask, ridge: Values) -> Values:
    """Ridge logistic regression by Newton's method, in short steps. `design` has a row a weight."""
    weights = np.zeros(len(design))
    for _ in range(_NEWTON_STEPS):
        chances = _sigmoid(weights @ design)
        gradient = design @ (chances - target) + ridge @ weights
        step = np.linalg.solve((design * (chances * (1 - chances))) @ design.T + ridge, gradient)
        weights -= step / max(1.0, float(np.abs(step).max()) / 2)
        if np.abs(step).max() < 1e-7:
            break
    return weights


def _sigmoid(logits: Values) -> Values:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _reliability(confidences: Values, is_right: Mask) -> list[dict[str, Any]]:
    places = np.minimum((confidences * BINS).astype(int), BINS - 1)
    return [
        {
            "from": place / BINS,
            "to": (place + 1) / BINS,
            "queries": int((places == place).sum()),
            "confidence": _share(confidences[places == place]),
            "accuracy": _share(is_right[places == place]),
        }
        for place in range(BINS)
    ]


def _share(values: Mask | Values) -> float | None:
    return round(float(values.mean()), 6) if len(values) else None

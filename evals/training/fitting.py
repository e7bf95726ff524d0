"""Fitting one model, and scoring each example by a fit that never saw its posting."""

import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from sotu_tui.career.learned.models import Example, Model, Split

FOLDS = 5
_FEWEST_CASES = 4  # that have a word, so that no model learns one case's names
_LEAST_WEIGHT = 0.01
_DIGITS = 3
Floats = NDArray[np.float64]


class Labelled(NamedTuple):
    case: str
    example: Example
    label: bool | None  # None is scored, but teaches nothing


@dataclass(frozen=True)
class Fitted:
    model: Model
    logits: Floats  # held out, one for each example
    wordings: list[dict[str, float]]  # held out too


def fit(
    rows: Sequence[Labelled],
    *,
    trees: int = 200,
    leaves: int = 12,
    rising: Collection[str] = (),
    falling: Collection[str] = (),
) -> Fitted:
    """The chance can only go up with a measure in `rising`, and only down with one in `falling`."""
    folds = np.array([zlib.crc32(row.case.encode()) % FOLDS for row in rows])
    labels = np.array([bool(row.label) for row in rows])
    known = np.array([row.label is not None for row in rows])
    columns = DictVectorizer(sparse=False)
    table = columns.fit_transform(
        [{name: float(value) for name, value in row.example.measures.items()} for row in rows]
    )
    bags = sorted({bag for row in rows for bag in row.example.bags})
    words, sums = {}, {}
    for bag in bags:
        words[bag], sums[bag] = _fit_words(rows, bag, table, labels, known, folds)
    names = [*columns.feature_names_, *bags]
    table = np.column_stack([table, *sums.values()])
    if unknown := {*rising, *falling} - set(names):
        raise ValueError(f"No such measure: {', '.join(sorted(unknown))}")
    slopes = [(name in rising or name in bags) - (name in falling) for name in names]

    def grow(taught: NDArray[np.bool_]) -> LGBMClassifier:
        return LGBMClassifier(
            n_estimators=trees,
            num_leaves=leaves,
            learning_rate=0.05,
            min_child_samples=25,
            colsample_bytree=0.3,
            subsample=0.8,
            subsample_freq=1,
            reg_lambda=5,
            max_bin=63,
            monotone_constraints=slopes,
            use_missing=False,
            deterministic=True,
            force_col_wise=True,
            random_state=0,
            verbose=-1,
        ).fit(table[taught], labels[taught])

    logits = np.zeros(len(rows))
    for fold in np.unique(folds):
        held_out = folds == fold
        logits[held_out] = grow(known & ~held_out).booster_.predict(table[held_out], raw_score=True)
    grown = grow(known).booster_.dump_model()["tree_info"]
    model = Model(words, [_node(tree["tree_structure"], names) for tree in grown])
    return Fitted(model, logits, [{bag: sums[bag][place] for bag in bags} for place in range(len(rows))])


def _fit_words(
    rows: Sequence[Labelled],
    bag: str,
    table: Floats,
    labels: NDArray[np.bool_],
    known: NDArray[np.bool_],
    folds: NDArray[np.int_],
) -> tuple[dict[str, float], Floats]:
    """The weights, and their held-out sums. Fitted beside the measures, words learn only what those miss."""
    found = [row.example.bags.get(bag, ()) for row in rows]
    in_cases = {(row.case, word) for row, words in zip(rows, found, strict=True) for word in words}
    counts = Counter(word for _, word in in_cases)
    columns = DictVectorizer()
    present = columns.fit_transform(
        [{word: 1 for word in words if counts[word] >= _FEWEST_CASES} | {"": 0} for words in found]
    )
    scaled = (table - table.mean(axis=0)) / (table.std(axis=0) + 1e-9)
    design = sparse.hstack([present, sparse.csr_matrix(scaled / 2)]).tocsr()
    design.indices, design.indptr = design.indices.astype(np.int32), design.indptr.astype(np.int32)

    def weights(taught: NDArray[np.bool_]) -> Floats:
        fitted = LogisticRegression(C=0.15, solver="liblinear", random_state=0, tol=1e-3)
        own = fitted.fit(design[taught], labels[taught]).coef_[0, : present.shape[1]]
        return np.where(np.abs(own) >= _LEAST_WEIGHT, own, 0).round(2)

    sums = np.zeros(len(rows))
    for fold in np.unique(folds):
        sums[folds == fold] = present[folds == fold] @ weights(known & (folds != fold))
    named = zip(columns.feature_names_, weights(known), strict=True)
    return {word: float(weight) for word, weight in named if weight}, sums


def _node(grown: Mapping[str, Any], names: Sequence[str]) -> Split | float:
    if "leaf_value" in grown:
        return round(float(grown["leaf_value"]), _DIGITS + 1)
    children = (_node(grown[side], names) for side in ("left_child", "right_child"))
    return Split(names[grown["split_feature"]], float(f"{grown['threshold']:.5g}"), *children)

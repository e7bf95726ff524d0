"""The one form that every fitted model has: weights for words, and decision trees over measures."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec

from sotu_tui.prose.statements import plain

WEIGHTS = Path(__file__).with_name("weights")
_TOKEN = re.compile(r"[a-z']+|\d+|[,;:()?!%$£€@]")
_ROOT = 6  # letters


class Example(NamedTuple):
    """What a model is shown. A measure that is left out is zero."""

    measures: Mapping[str, float]
    bags: Mapping[str, Collection[str]]  # of words. Each bag's weights add up to one more measure


class Split(msgspec.Struct, array_like=True, frozen=True):
    measure: str
    threshold: float
    low: "Split | float"
    high: "Split | float"


class Model(msgspec.Struct, frozen=True):
    words: dict[str, dict[str, float]]  # by bag
    trees: list[Split | float]

    def wording(self, example: Example) -> dict[str, float]:
        return {
            bag: math.fsum(weights.get(word, 0.0) for word in example.bags.get(bag, ()))
            for bag, weights in self.words.items()
        }

    def logit(self, example: Example) -> float:
        measures, total = {**example.measures, **self.wording(example)}, 0.0
        for node in self.trees:
            while isinstance(node, Split):
                node = node.low if measures.get(node.measure, 0.0) <= node.threshold else node.high
            total += node
        return total

    def chance(self, example: Example) -> float:
        return chance_of(self.logit(example))


@cache
def model_named(name: str) -> Model:
    return msgspec.json.decode((WEIGHTS / f"{name}.json").read_bytes(), type=Model)


def chance_of(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


def tokens_of(text: str) -> list[str]:
    """Words and punctuation. All numbers look alike."""
    return ["0" if token.isdigit() else token for token in _TOKEN.findall(plain(text))]


def root_of(word: str) -> str:
    return plain(word)[:_ROOT]


def bag_of(text: str) -> set[str]:
    """Its words, its pairs of words, and how it opens and ends."""
    tokens = tokens_of(text)
    roots = [root_of(token) for token in tokens]
    ends = (
        [f"^{tokens[0]}", f"^-{tokens[0][-2:]}", f"^{' '.join(roots[:2])}", f"{roots[-1]}$"] if roots else []
    )
    return {*roots, *map(" ".join, pairwise(roots)), *ends}


def prefixed(prefix: str, measures: Mapping[str, float]) -> dict[str, float]:
    return {f"{prefix} {name}": value for name, value in measures.items()}


def mean(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / len(listed) if listed else 0.0

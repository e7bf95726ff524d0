"""What the things on a screen mean, for help. The texts are in `meanings.toml`."""

import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from sotu_tui.search.breakdown import Part, signal_label

Kind = Literal["panel", "cause", "part", "metric", "mark", "review", "turn", "finding", "word"]


class Meaning(NamedTuple):
    label: str  # as the screen shows it
    text: str  # empty when there is nothing to say


@cache
def meanings() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def meaning(kind: Kind, name: str, label: str = "") -> Meaning:
    return Meaning(label or name, meanings()[kind].get(name, ""))


def of_words(*words: str) -> Iterator[Meaning]:
    return (meaning("word", word) for word in words)


def of_parts(parts: Iterable[Part] | None) -> Iterator[Meaning]:
    for part in sorted(parts or (), key=lambda part: -abs(part.value)):
        yield meaning("part", part.signal, signal_label(part.signal))


def of_metrics(names: Iterable[str]) -> Iterator[Meaning]:
    from sotu_tui.evaluation.metric_names import METRICS

    return (meaning("metric", name, METRICS[name].label) for name in names)

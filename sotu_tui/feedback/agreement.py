"""How far reviewers agree: Krippendorff's alpha with its interval, and who disagreed with whom."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

from sotu_tui.evaluation.statistics import MIN_SAMPLE
from sotu_tui.feedback.labels import RATINGS, Label
from sotu_tui.files.wording import counted

if TYPE_CHECKING:
    from numpy.typing import NDArray

PAIR_HEADINGS = ("Reviewers", "Both rated", "Disagreed")
_RESAMPLES = 2000
_MOST_PAIRS = 50
_MOST_PAIRED_VOTES = 50  # on one item; a crowd has too many pairs to list


@dataclass(frozen=True, slots=True)
class Pair:
    reviewers: tuple[str, str]
    items: int
    disagreed: int

    def cells(self) -> list[str]:
        share = f"{self.disagreed:,} ({self.disagreed / self.items:.0%})"
        return [" and ".join(self.reviewers), f"{self.items:,}", share]


@dataclass(frozen=True, slots=True)
class Disagreement:
    about: str
    criterion: str
    votes: dict[str, str]  # by reviewer
    final: str | None


@dataclass(frozen=True, slots=True)
class Agreement:
    alpha: float | None  # ordinal; None when no item has two votes, or all votes are the same
    interval: tuple[float, float] | None
    nominal_alpha: float | None
    items: int  # that two or more reviewers rated
    votes: int
    reviewers: list[str]
    small_sample: bool
    pairs: list[Pair]
    disagreements: list[Disagreement]

    def describe(self) -> list[str]:
        if not self.items:
            return ["Agreement needs an item that two named reviewers have rated."]
        sample = f"{counted(self.items, 'item')} rated by two or more of {len(self.reviewers):,} reviewers"
        if self.alpha is None:
            return [f"Every vote is the same on {sample}, so Krippendorff's alpha is undefined."]
        span = " (95% interval {:.2f} to {:.2f})".format(*self.interval) if self.interval else ""
        settled = sum(one.final is not None for one in self.disagreements)
        return [
            f"Krippendorff's alpha is {self.alpha:.2f}{span}, on {sample}.",
            "1 is full agreement and 0 is chance."
            + " The sample is too small to rely on." * self.small_sample,
            f"They disagreed on {len(self.disagreements):,}; {settled:,} settled.",
        ]


def measure_agreement(labels: Iterable[Label]) -> Agreement:
    """A reviewer's vote is their latest rating of an item. A final rating is nobody's vote."""
    votes = defaultdict[tuple[str, str], dict[str, str]](dict)
    finals: dict[tuple[str, str], str] = {}
    about: dict[tuple[str, str], str] = {}
    spellings: dict[str, str] = {}  # a name in another letter case is the same reviewer
    for label in sorted(labels, key=lambda label: label.created_at):
        if label.rating and label.is_final and not label.superseded:
            finals[label.item] = label.rating
        elif label.rating and label.reviewer and not label.is_final:
            votes[label.item][spellings.setdefault(label.reviewer.casefold(), label.reviewer)] = label.rating
            about[label.item] = label.run_id or label.memory_id or ""
    shared = {item: given for item, given in votes.items() if len(given) > 1}
    tallies = Counter(tuple(map(list(given.values()).count, RATINGS)) for given in shared.values())
    alpha, interval, nominal = _estimate(tallies) if shared else (None, None, None)
    return Agreement(
        alpha=alpha,
        interval=interval,
        nominal_alpha=nominal,
        items=len(shared),
        votes=sum(map(len, shared.values())),
        reviewers=sorted({name for given in shared.values() for name in given}),
        small_sample=len(shared) < MIN_SAMPLE,
        pairs=_pairs(shared.values()),
        disagreements=[
            Disagreement(about[item], item[1], given, finals.get(item))
            for item, given in shared.items()
            if len(set(given.values())) > 1
        ],
    )


def _pairs(items: Iterable[Mapping[str, str]]) -> list[Pair]:
    both, differed = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for given in items:
        for pair in combinations(sorted(given)[:_MOST_PAIRED_VOTES], 2):
            both[pair] += 1
            differed[pair] += given[pair[0]] != given[pair[1]]
    worst = sorted(both, key=lambda pair: (-differed[pair], pair))[:_MOST_PAIRS]
    return [Pair(pair, both[pair], differed[pair]) for pair in worst]


def _estimate(
    tallies: Mapping[tuple[int, ...], int],
) -> tuple[float | None, tuple[float, float] | None, float | None]:
    """Ordinal alpha, its percentile interval over resampled items, and nominal alpha.

    Items with the same tally of votes are interchangeable, so a resample is one multinomial draw.
    """
    import numpy as np

    kinds = np.array(sorted(tallies), dtype=float)
    counts = np.array([tallies[kind] for kind in sorted(tallies)])
    pairs = kinds[:, :, None] * (kinds[:, None, :] - np.eye(len(RATINGS)))
    per_item = pairs / (kinds.sum(axis=1) - 1)[:, None, None]
    draws = np.random.default_rng(0).multinomial(counts.sum(), counts / counts.sum(), _RESAMPLES)
    coincidences = np.tensordot(np.vstack([counts, draws]), per_item, axes=1)
    totals = coincidences.sum(axis=2)
    midranks = totals.cumsum(axis=1) - totals / 2
    ordinal = _alphas(coincidences, (midranks[:, :, None] - midranks[:, None, :]) ** 2)
    if np.isnan(ordinal[0]):
        return None, None, None
    low, high = np.nanpercentile(ordinal, [2.5, 97.5])
    nominal = _alphas(coincidences[:1], 1 - np.eye(len(RATINGS)))
    return float(ordinal[0]), (float(low), float(high)) if counts.sum() > 1 else None, float(nominal[0])


def _alphas(coincidences: "NDArray[Any]", distances: "NDArray[Any]") -> "NDArray[Any]":
    import numpy as np

    totals = coincidences.sum(axis=2)
    observed = (coincidences * distances).sum(axis=(1, 2))
    by_chance = (totals[:, :, None] * totals[:, None, :] * distances).sum(axis=(1, 2))
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(1 - (totals.sum(axis=1) - 1) * observed / by_chance)

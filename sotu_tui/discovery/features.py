"""How well a query matched, beyond its scores. Calibration learns from these."""

from collections.abc import Mapping
from math import log1p

from sotu_tui.discovery.scores import Scores

_MOST_RARE_WORDS = 6


def match_features(scores: Scores, first: int | None) -> dict[str, float]:
    """`first` is the position of the first candidate."""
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


def is_weak_match(scores: Scores, features: Mapping[str, float], min_coverage: float) -> bool:
    """A wordy request is mostly detail that no tool describes, so it counts as a few rare words at most."""
    worth = scores.match.worth + (scores.antecedent.worth if scores.antecedent else 0.0)
    covered = features["coverage"] * max(worth / (_MOST_RARE_WORDS * scores.rare_word), 1.0)
    return max(covered, features.get("similarity", 0.0)) < min_coverage


def _coverage(scores: Scores, position: int) -> float:
    """A query that points back is judged together with the words that it points at."""
    own, earlier = scores.match, scores.antecedent
    if earlier is None or not earlier.worth:
        return own.coverage(position)
    covered = own.coverage(position) * own.worth + earlier.coverage(position) * earlier.worth
    return covered / (own.worth + earlier.worth)

"""How well a query matched, beyond its scores. Calibration learns from these."""

from collections.abc import Sequence
from math import log1p

from sotu_tui.discovery.scores import Scores


def match_features(scores: Scores, best: Sequence[int], has_named: bool) -> dict[str, float]:
    match = scores.match
    features = {
        "coverage": 0.0 if not best else 1.0 if has_named else _coverage(scores, best[0]),
        "query_worth": log1p(match.worth),  # the scale to read the top score against
        "query_terms": log1p(len(match.term_hits)),
        "unmatched": len(match.unmatched_terms) / max(len(match.term_hits), 1),
    }
    if best and scores.similarities is not None:
        features["similarity"] = scores.similarities.item(best[0])
    return features


def _coverage(scores: Scores, position: int) -> float:
    """A query that points back is judged together with the words that it points at."""
    own, earlier = scores.match, scores.antecedent
    if earlier is None or not earlier.worth:
        return own.coverage(position)
    covered = own.coverage(position) * own.worth + earlier.coverage(position) * earlier.worth
    return covered / (own.worth + earlier.worth)

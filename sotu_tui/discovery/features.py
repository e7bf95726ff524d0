"""How well a query matched, in numbers that do not grow with its length. Calibration learns from them."""

from collections.abc import Sequence

from sotu_tui.discovery.scores import Scores


def match_features(scores: Scores, best: Sequence[int], has_named: bool) -> dict[str, float]:
    if not best:
        return {"coverage": 0.0}
    return {"coverage": 1.0 if has_named else scores.match.coverage(best[0])}

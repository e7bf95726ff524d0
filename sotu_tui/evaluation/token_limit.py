"""The best K, or a filled budget, for the tokens that the user can spend on an offer."""

from collections.abc import Sequence

import numpy as np

from sotu_tui.evaluation.compare import DECIDING_METRIC
from sotu_tui.evaluation.outcomes import Outcome, Placement
from sotu_tui.evaluation.settings import EvaluationSettings
from sotu_tui.evaluation.summary import TokenLimit
from sotu_tui.evaluation.sweep import Sweep
from sotu_tui.files.wording import counted
from sotu_tui.retrievers.base import Retriever
from sotu_tui.retrievers.budget import fill

_CLOSE_ENOUGH = 0.01  # of success: a smaller K that comes this near the best is the better choice


def advise(
    outcomes: Sequence[Outcome], sweep: Sweep, retriever: Retriever, settings: EvaluationSettings
) -> TokenLimit | None:
    """A K fits when no query's offer goes over the limit. None where sizes or right answers are not known."""
    limit, deepest = settings.budget or settings.context_budget, max(settings.sweep)
    largest = {k: float(sweep.tokens(k).max()) for k in settings.sweep}
    if retriever.items is None or not sweep.is_match.any() or np.isnan(largest[deepest]):
        return None
    fitting = {k: sweep.mean(DECIDING_METRIC, k) or 0.0 for k in settings.sweep if largest[k] <= limit}
    best = next((k for k in fitting if fitting[k] >= max(fitting.values()) - _CLOSE_ENOUGH), None)
    start = f"Within {limit:,} tokens, "
    if best is None:
        least = min(settings.sweep)
        note = f"{start}none of the evaluated Ks always fits: K={least} can cost {largest[least]:,.0f}."
    else:
        cost = f"at {sweep.mean('avg_schema_tokens', best):,.0f} tokens on average"
        note = (
            f"{start}offer up to {counted(best, 'tool')}: {fitting[best]:.0%} of the queries succeed, {cost}."
        )
    filled = None
    if largest[deepest] > limit:
        offers = (
            (each.query, fill(each.offered(deepest), retriever.items, limit, deepest)[0]) for each in outcomes
        )
        hits = [
            Placement(dict.fromkeys(names, 1), 1).succeeds(query, 1)
            for query, names in offers
            if query.primary
        ]
        filled = round(sum(hits) / len(hits), 12)
        if best is None or filled > fitting[best] + _CLOSE_ENOUGH:
            note += f" Skipping the tools that do not fit (--budget {limit}) makes {filled:.0%} succeed."
    return TokenLimit(limit, best, None if best is None else fitting[best], filled, note)

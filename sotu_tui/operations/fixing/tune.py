"""Searching for examples and weights on the tuning part, and judging them once on the held-out part."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log2, sqrt
from typing import Any

import numpy as np

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery, comparable
from sotu_tui.evaluation.outcomes import run_queries
from sotu_tui.evaluation.split import stable_hash
from sotu_tui.evaluation.statistics import MIN_SAMPLE, SIGNIFICANCE, PairedTest, paired_test
from sotu_tui.operations.fixing.edits import current_weights, edit_from, edit_to_dict, scaled_weight
from sotu_tui.operations.fixing.effect import Effect
from sotu_tui.operations.fixing.whatif import WhatIf, progress_within, query_results
from sotu_tui.search.arrays import Floats
from sotu_tui.workspace.overlay import Edit

_ROUNDS = 4
_MOST_JUDGES = 1500  # of the queries that a weight is tried on
_SAMPLE = 200  # a weight that moves no score among so many queries is not at work in this data
_FACTORS = (2, 0.5)
_MOST_STEPS = 3
_CLEAR_GAIN = 2.0  # standard errors; dozens of weights are tried, and a smaller gain is mostly luck
_STAGE = 1000  # progress is reported in thousandths of a stage


@dataclass(frozen=True, slots=True)
class Tuned:
    edits: tuple[Edit, ...]
    weights_before: dict[str, float]  # of the weights that change, by dotted name
    effect: Effect
    test: PairedTest | None  # of success on the held-out queries that have not leaked; None for too few

    @property
    def conclusion(self) -> str:
        judged = self.effect.held_out_without_leaked
        if not self.edits:
            return "No example and no weight gave a clear gain on the tuning part, so nothing is proposed."
        if self.test is None:
            return f"With {judged.queries} held-out queries, under {MIN_SAMPLE}, the effect cannot be judged."
        if not judged.fixed and not judged.broken:
            return (
                f"It changes none of the {judged.queries:,} held-out queries: no sign that it helps new ones."
            )
        figures = (
            f"Held out, it fixes {judged.fixed:,} and breaks {judged.broken:,} of {judged.queries:,} "
            f"(95% interval {self.test.low:+.3f} to {self.test.high:+.3f})"
        )
        if self.test.p_value >= SIGNIFICANCE:
            return f"{figures}: that could be chance."
        return f"{figures}: {'a real gain' if judged.net > 0 else 'a real loss'}."

    def to_dict(self) -> dict[str, Any]:
        effect = self.effect.to_dict()
        test = self.test and {"p_value": self.test.p_value, "interval": [self.test.low, self.test.high]}
        changed = {key: [move["id"] for move in effect[key]] for key in ("fixed", "broken")}
        return effect | {"held_out_test": test, "edits": list(map(edit_to_dict, self.edits))} | changed


def tune(whatif: WhatIf, *, seed: int = 0, progress: Progress | None = None) -> Tuned:
    """The search is given the tuning part and nothing else.

    Queries that became examples pass whatever the weights are, so weights are tried on one half of the
    tuning part with examples from the other.
    """
    if not whatif.tuning:
        raise InputError("No gold query falls in the tuning part", mend="Add more gold queries")

    def stage(number: int) -> Progress | None:
        return (
            (lambda done, total: progress(_STAGE * number + _STAGE * done // total, 4 * _STAGE))
            if progress
            else None
        )

    tuning = sorted(whatif.tuning, key=lambda query: (stable_hash(query), query.id))
    takes_examples = "example" in whatif.subject.edit_kinds
    donors = [query for query in tuning if takes_examples and stable_hash(query) // 100 % 2]
    lent = _examples(whatif, donors, (), stage(0))
    taught = {edit.query for edit in lent}
    donor_ids = {query.id for query in donors}
    judges = [
        query
        for query in tuning
        if query.id not in donor_ids and query.query not in taught and not whatif.has_leaked(query)
    ]
    weights = _search_weights(whatif, judges[:_MOST_JUDGES], lent, stage(1))
    edits = (*weights, *_examples(whatif, tuning, weights, stage(2)))
    effect = whatif.effect(edits, stage(3))
    before = current_weights(whatif.workspace, whatif.subject)
    changed = {edit.target: before[edit.target.rpartition(".")[2]] for edit in weights}
    return Tuned(edits, changed, effect, _held_out_test(effect, seed))


def _examples(
    whatif: WhatIf, queries: Sequence[GoldQuery], weights: Sequence[Edit], progress: Progress | None
) -> list[Edit]:
    """Failing queries, made examples of their tool. In rounds, since one example fixes similar ones too."""
    waiting = [query for query in queries if whatif.teachable_tools(query) and not whatif.has_leaked(query)]
    edits: list[Edit] = []
    taught: set[str] = set()
    for round_number in range(_ROUNDS):
        report = progress_within(progress, round_number * len(queries), _ROUNDS * len(queries))
        retriever = whatif.retriever([*weights, *edits])
        results = query_results(retriever, waiting, whatif.k, report)
        failing = [query for query, result in zip(waiting, results, strict=True) if not result.passes]
        for query in failing[:: max(1, _ROUNDS - 1 - round_number)]:
            if comparable(query.query) not in taught:
                taught.add(comparable(query.query))
                tools = whatif.teachable_tools(query)
                chosen = tools if query.require_all_primary else tools[:1]
                edits += [edit_from(query, "example", tool, query.query) for tool in chosen]
        waiting = [query for query in waiting if comparable(query.query) not in taught]
    return edits


def _search_weights(
    whatif: WhatIf, judges: Sequence[GoldQuery], examples: Sequence[Edit], progress: Progress | None
) -> list[Edit]:
    """Double or halve one weight at a time, for as long as that gives a clear gain."""
    if len(judges) < MIN_SAMPLE:
        return []
    start = {
        name: value for name, value in current_weights(whatif.workspace, whatif.subject).items() if value
    }
    chosen: dict[str, Edit] = {}

    def gains(weights: dict[str, Edit]) -> Floats:
        return _gains(whatif, [*examples, *weights.values()], judges)

    def sampled_scores(weights: Sequence[Edit]) -> list[object]:
        outcomes = run_queries(whatif.retriever([*examples, *weights]), judges[:_SAMPLE], [whatif.k])
        return [outcome.ranking(whatif.k).scores for outcome in outcomes]

    best, unweighted = gains(chosen), sampled_scores([])
    for place, (name, value) in enumerate(start.items()):
        if progress:
            progress(place, len(start))
        halved = scaled_weight(whatif.workspace, whatif.subject, name, value / 2)
        if halved and sampled_scores([halved]) == unweighted:
            continue
        for factor in _FACTORS:
            for step in range(1, _MOST_STEPS + 1):
                edit = scaled_weight(whatif.workspace, whatif.subject, name, value * factor**step)
                if edit is None or not _is_clear_gain(best, trial := gains(chosen | {name: edit})):
                    break
                chosen[name], best = edit, trial
            if name in chosen:
                break
    return list(chosen.values())


def _gains(whatif: WhatIf, edits: Sequence[Edit], queries: Sequence[GoldQuery]) -> Floats:
    """Each query's worth: 1 for passing, and a little more for a better rank, which shows a gain sooner."""
    k = whatif.k
    ranks = [outcome.rank(k) for outcome in run_queries(whatif.retriever(edits), queries, [k])]
    return np.array([1 + 1 / log2(rank + 1) if rank else 0.0 for rank in ranks])


def _is_clear_gain(before: Floats, after: Floats) -> bool:
    if np.count_nonzero(after) < np.count_nonzero(before):
        return False
    differences = after - before
    return bool(differences.mean() > _CLEAR_GAIN * differences.std() / sqrt(len(differences)))


def _held_out_test(effect: Effect, seed: int) -> PairedTest | None:
    judged = effect.held_out_without_leaked
    if judged.queries < MIN_SAMPLE:
        return None
    unchanged = judged.queries - judged.fixed - judged.broken
    return paired_test(np.repeat([1.0, -1.0, 0.0], [judged.fixed, judged.broken, unchanged]), seed)

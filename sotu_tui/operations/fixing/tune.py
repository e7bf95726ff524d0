"""Searching for examples, companions and weights, and judging them on queries that the search never saw."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from math import log2, sqrt
from typing import Any

import numpy as np

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery, comparable
from sotu_tui.evaluation.split import stable_hash
from sotu_tui.evaluation.statistics import MIN_SAMPLE, SIGNIFICANCE, PairedTest, paired_test
from sotu_tui.operations.fixing.edits import current_weights, edit_from, edit_to_dict, scaled_weight
from sotu_tui.operations.fixing.effect import BeforeAfter, Effect, Tally
from sotu_tui.operations.fixing.whatif import WhatIf, progress_of_stage, progress_within
from sotu_tui.search.arrays import Floats
from sotu_tui.workspace.overlay import Edit

_ROUNDS = 4
_MOST_JUDGES = 1500  # of the queries that a weight is tried on
_SAMPLE = 200  # a weight that moves no score among so many queries is not at work in this data
_FACTORS = (2, 0.5)
_MOST_STEPS = 3
_CLEAR_GAIN = 2.0  # standard errors; dozens of weights are tried, and a smaller gain is mostly luck
_FOLDS = 5
_MOST_TAUGHT = 1000  # queries; of more, only the failing ones become examples
_LEAST_TOGETHER = 2  # queries that need both tools
_LEAST_SHARE_TOGETHER = 0.3  # of the queries that need the first
_MOST_COMPANIONS = 3
TUNED_KINDS = ("example", "companion", "weight")


@dataclass(frozen=True, slots=True)
class Tuned:
    edits: tuple[Edit, ...]
    weights_before: dict[str, float]  # of the weights that change, by dotted name
    effect: Effect
    test: PairedTest | None  # of success in the fair test; None for too few queries

    @property
    def conclusion(self) -> str:
        judged, is_crossed = self.effect.judged, self.effect.cross_validated is not None
        if not self.edits:
            return "No example, companion or weight gave a clear gain, so nothing is proposed."
        if not judged.queries:
            return "Every query that could judge it has leaked, so the effect is not known."
        if not judged.fixed and not judged.broken:
            part = "cross-validated" if is_crossed else "held-out"
            return (
                f"It changes none of the {judged.queries:,} {part} queries: no sign that it helps new ones."
            )
        part = "Cross-validated" if is_crossed else "Held out"
        figures = f"{part}, it fixes {judged.fixed:,} and breaks {judged.broken:,} of {judged.queries:,}"
        if self.test is None:
            return f"{figures}: under {MIN_SAMPLE} queries, that could be chance."
        figures += f" (95% interval {self.test.low:+.3f} to {self.test.high:+.3f})"
        if self.test.p_value >= SIGNIFICANCE:
            return f"{figures}: that could be chance."
        return f"{figures}: {'a real gain' if judged.net > 0 else 'a real loss'}."

    def to_dict(self) -> dict[str, Any]:
        effect = self.effect.to_dict()
        test = self.test and {"p_value": self.test.p_value, "interval": [self.test.low, self.test.high]}
        changed = {key: [move["id"] for move in effect[key]] for key in ("fixed", "broken")}
        return effect | {"held_out_test": test, "edits": list(map(edit_to_dict, self.edits))} | changed


def tune(
    whatif: WhatIf, *, kinds: Collection[str] = TUNED_KINDS, seed: int = 0, progress: Progress | None = None
) -> Tuned:
    """The search is given the tuning part and nothing else; of a small gold set, all, and cross-validated."""
    learned_from = whatif.queries if whatif.is_small else whatif.tuning
    if not learned_from:
        raise InputError("There is no gold query to tune on", mend="Add more gold queries")
    kinds, stages = [kind for kind in kinds if kind in whatif.kinds], 3 if whatif.is_small else 2
    edits = _search(whatif, learned_from, kinds, progress_of_stage(progress, 0, stages))
    effect = whatif.effect(edits, progress_of_stage(progress, 1, stages))
    if whatif.is_small and edits:
        crossed = _cross_validate(whatif, kinds, progress_of_stage(progress, 2, stages))
        effect = replace(effect, cross_validated=crossed)
    before = current_weights(whatif.workspace, whatif.subject)
    changed = {edit.target: before[edit.target.rpartition(".")[2]] for edit in edits if edit.kind == "weight"}
    return Tuned(edits, changed, effect, significance(effect.judged, seed))


def _cross_validate(whatif: WhatIf, kinds: Collection[str], progress: Progress | None) -> Tally:
    """Folds go by a hash of the text, so that repeats of a query never judge each other."""
    folds = [stable_hash(query) // 1000 % _FOLDS for query in whatif.queries]
    rows = list(zip(whatif.queries, whatif.baseline(), folds, strict=True))
    pairs = []
    for fold in range(_FOLDS):
        if judges := {
            query: before for query, before, own in rows if own == fold and not whatif.has_leaked(query)
        }:
            others = [query for query, _, own in rows if own != fold]
            edits = _search(whatif, others, kinds, progress_of_stage(progress, fold, _FOLDS))
            with whatif.trials.under(edits) as trial:
                after = zip(judges.values(), whatif.results(trial, list(judges)), strict=True)
            pairs += [BeforeAfter(*pair, held_out=True, leaked=False) for pair in after]
    return Tally.of(pairs)


def _search(
    whatif: WhatIf, queries: Sequence[GoldQuery], kinds: Collection[str], progress: Progress | None
) -> tuple[Edit, ...]:
    queries = sorted(queries, key=lambda query: (stable_hash(query), query.id))
    edits = _weights(whatif, queries, kinds, progress_of_stage(progress, 0, 2)) if "weight" in kinds else []
    if "example" in kinds:
        if _gains_from_every_query(whatif, queries, edits):
            edits += _every_example(whatif, queries)
        else:
            edits += _examples(whatif, queries, edits, progress_of_stage(progress, 1, 2))
    if "companion" in kinds:
        edits += _companions(whatif, queries)
    return tuple(edits)


def _weights(
    whatif: WhatIf, queries: Sequence[GoldQuery], kinds: Collection[str], progress: Progress | None
) -> list[Edit]:
    """An example passes under any weights, so they are tried on one half, with examples from the other."""
    donors = {query: None for query in queries if "example" in kinds and stable_hash(query) // 100 % 2}
    judges = [query for query in queries if query not in donors and not whatif.has_leaked(query)]
    if len(judges) < MIN_SAMPLE:
        return []
    lent = _examples(whatif, list(donors), (), progress_of_stage(progress, 0, 2))
    return _search_weights(whatif, judges[:_MOST_JUDGES], lent, progress_of_stage(progress, 1, 2))


def _examples(
    whatif: WhatIf, queries: Sequence[GoldQuery], weights: Sequence[Edit], progress: Progress | None
) -> list[Edit]:
    """Failing queries, made examples of their tool. In rounds, since one example fixes similar ones too."""
    waiting = [query for query in queries if whatif.teachable_tools(query) and not whatif.has_leaked(query)]
    edits: list[Edit] = []
    taught: set[str] = set()
    rounds = 1 if whatif.restarts and whatif.is_small else _ROUNDS  # each would be a restart in each fold
    for round_number in range(rounds):
        report = progress_within(progress, round_number * len(queries), rounds * len(queries))
        with whatif.trials.under([*weights, *edits]) as trial:
            results = whatif.results(trial, waiting, report)
        failing = [query for query, result in zip(waiting, results, strict=True) if not result.passes]
        for query in failing[:: max(1, rounds - 1 - round_number)]:
            if comparable(query.query) not in taught:
                taught.add(comparable(query.query))
                edits += _as_examples(whatif, query)
        waiting = [query for query in waiting if comparable(query.query) not in taught]
    return edits


def _every_example(whatif: WhatIf, queries: Sequence[GoldQuery]) -> list[Edit]:
    distinct = {comparable(query.query): query for query in queries if not whatif.has_leaked(query)}
    return [edit for query in distinct.values() for edit in _as_examples(whatif, query)]


def _as_examples(whatif: WhatIf, query: GoldQuery) -> list[Edit]:
    tools = whatif.teachable_tools(query)
    return [
        edit_from(query, "example", tool, query.query)
        for tool in tools[: None if query.require_all_primary else 1]
    ]


def _gains_from_every_query(whatif: WhatIf, queries: Sequence[GoldQuery], weights: Sequence[Edit]) -> bool:
    """Whether the queries that pass should be examples too. Each half learns both ways, and the other judges.

    They make a longer overlay, so the gain must stand out, and another system is spared the longer text.
    """
    if whatif.restarts or not 2 * MIN_SAMPLE <= len(queries) <= _MOST_TAUGHT:
        return False
    differences: list[int] = []
    for half in (0, 1):
        donors = [query for query in queries if stable_hash(query) // 100 % 2 == half]
        judges = [query for query in queries if stable_hash(query) // 100 % 2 != half]
        results = []
        for examples in (_examples(whatif, donors, weights, None), _every_example(whatif, donors)):
            with whatif.trials.under([*weights, *examples]) as trial:
                results.append(whatif.results(trial, judges))
        differences += (every.passes - failing.passes for failing, every in zip(*results, strict=True))
    return sum(differences) > sqrt(sum(map(abs, differences)))


def _companions(whatif: WhatIf, queries: Sequence[GoldQuery]) -> list[Edit]:
    """For each tool, those that are most often needed with it; none unless that fixes more than it breaks."""
    catalog = whatif.catalog
    if catalog is None:
        return []
    needs = [query.primary for query in queries if query.require_all_primary or len(query.primary) == 1]
    needed = Counter(name for names in needs for name in names)
    together = Counter(pair for names in needs for pair in permutations(filter(catalog.get, names), 2))
    edits, given = [], Counter[str]()
    for (tool, other), count in sorted(together.items(), key=lambda entry: (-entry[1], entry[0])):
        if (
            count >= max(_LEAST_TOGETHER, _LEAST_SHARE_TOGETHER * needed[tool])
            and given[tool] < _MOST_COMPANIONS
        ):
            given[tool] += 1
            if other not in catalog[tool].companion_tools:
                edits.append(edit_from(None, "companion", tool, other))
    if not edits:
        return []
    with whatif.trials.under(edits) as trial:
        before, after = (
            sum(each.passes for each in whatif.results(by, queries)) for by in (whatif.current, trial)
        )
    return edits if after > before else []


def _search_weights(
    whatif: WhatIf, judges: Sequence[GoldQuery], examples: Sequence[Edit], progress: Progress | None
) -> list[Edit]:
    """Double or halve one weight at a time, for as long as that gives a clear gain."""
    start = {
        name: value for name, value in current_weights(whatif.workspace, whatif.subject).items() if value
    }
    chosen: dict[str, Edit] = {}

    def gains(weights: dict[str, Edit]) -> Floats:
        return _gains(whatif, [*examples, *weights.values()], judges)

    def sampled_scores(weights: Sequence[Edit]) -> list[object]:
        with whatif.trials.under([*examples, *weights]) as trial:
            outcomes = whatif.outcomes(trial, judges[:_SAMPLE])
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
    with whatif.trials.under(edits) as trial:
        outcomes = whatif.outcomes(trial, queries)
    ranks = [None if outcome.fails(k) else outcome.rank(k) or 1 for outcome in outcomes]
    return np.array([1 + 1 / log2(rank + 1) if rank else 0.0 for rank in ranks])


def _is_clear_gain(before: Floats, after: Floats) -> bool:
    if np.count_nonzero(after) < np.count_nonzero(before):
        return False
    differences = after - before
    return bool(differences.mean() > _CLEAR_GAIN * differences.std() / sqrt(len(differences)))


def significance(judged: Tally, seed: int) -> PairedTest | None:
    if judged.queries < MIN_SAMPLE:
        return None
    unchanged = judged.queries - judged.fixed - judged.broken
    return paired_test(np.repeat([1.0, -1.0, 0.0], [judged.fixed, judged.broken, unchanged]), seed)

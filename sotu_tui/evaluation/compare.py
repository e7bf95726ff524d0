"""Two reports side by side, query by query: what changed, and whether chance explains it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.metric_names import METRICS, Metric
from sotu_tui.evaluation.metrics import Scorer, Values, mean
from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.statistics import MIN_SAMPLE, SIGNIFICANCE, paired_test

DECIDING_METRIC = "retrieval_success_rate"

Side = Literal["a", "b"]
CasePair = tuple[ReportCase, ReportCase]


@dataclass(frozen=True, slots=True)
class Change:
    """One metric, from report A to report B. Without paired queries, there is no test."""

    a: float | None
    b: float | None
    change: float | None
    queries: int = 0
    interval: list[float] | None = None
    p_value: float | None = None
    wins: int = 0  # the queries on which B is better
    ties: int = 0
    losses: int = 0
    winner: Side | None = None

    def cells(self, metric: Metric) -> list[str]:
        """Its label, A, B, the change and its interval."""
        interval = " to ".join(metric.format(bound, signed=True) for bound in self.interval or ())
        figures = metric.format(self.a), metric.format(self.b), metric.format(self.change, signed=True)
        return [metric.label, *figures, interval]


@dataclass(frozen=True, slots=True)
class Comparison:
    k: int
    winner: Side | None
    verdict: str
    metrics: dict[str, Change]
    fixed: list[CasePair]  # each query's case in A, and in B
    broken: list[CasePair]
    queries: int  # in both reports
    seed: int
    notes: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {
            "k": self.k,
            "queries": self.queries,
            "winner": self.winner,
            "verdict": self.verdict,
            "metrics": {name: asdict(change) for name, change in self.metrics.items()},
            "fixed": [after.id for _, after in self.fixed],
            "broken": [after.id for _, after in self.broken],
            "seed": self.seed,
            "notes": self.notes,
        }


def compare_reports(a: Report, b: Report, *, k: int | None = None, seed: int = 0) -> Comparison:
    """From A to B, at B's focus K unless another is named or A lacks it."""
    k = _shared_k(a, b, k)
    pairs = _pair(a.cases, b.cases)
    is_paired = not (a.is_foreign or b.is_foreign)
    if is_paired and not pairs:
        mend = "Compare reports that were made from the same gold file"
        raise InputError("The two reports have no query in common", path=a.path, mend=mend)
    # A foreign report lists failures at its own focus K alone.
    is_known = all(not report.is_foreign or report.focus_k == k for report in (a, b))
    results = [
        (pair, _succeeds(pair[0], a, k), _succeeds(pair[1], b, k))
        for pair in pairs
        if is_known and not (pair[0].no_match or pair[1].no_match)
    ]
    fixed = [pair for pair, before, after in results if after and not before]
    broken = [pair for pair, before, after in results if before and not after]
    if not is_paired:
        verdict = (
            "No winner: a report from another system has no result for each query, so nothing is tested."
        )
        notes = ["Only the failures that it lists can be counted as fixed or broken."]
        if a.dataset_version != b.dataset_version:
            notes.append("The two name different versions of the gold queries.")
        return Comparison(k, None, verdict, _summary_changes(a, b, k), fixed, broken, len(pairs), seed, notes)
    before, after = _values([old for old, _ in pairs], a, k), _values([new for _, new in pairs], b, k)
    metrics = _summary_changes(a, b, k) | {
        name: _change(before[name], after[name], METRICS[name].higher_is_better, seed)
        for name in before.keys() & after.keys()
    }
    winner, verdict = metrics[DECIDING_METRIC].winner, _verdict(metrics, k)
    if winner and (fair := _without_new_leaks(pairs, before, after, winner, seed)).winner != winner:
        winner = None
        verdict = (
            f"No winner: {_moved(metrics[DECIDING_METRIC], k)}, but that rests on leaked queries. "
            f"Of the other {fair.queries:,}, B fixes {fair.wins:,} and breaks {fair.losses:,}."
        )
    return Comparison(k, winner, verdict, metrics, fixed, broken, len(pairs), seed, _notes(a, b, pairs))


def _shared_k(a: Report, b: Report, wanted: int | None) -> int:
    shared = sorted(set(a.ks) & set(b.ks))
    if not shared or (wanted is not None and wanted not in shared):
        problem = f"K={wanted} is not in both reports" if shared else "The two reports have no K in common"
        mend = f"Use one of: {', '.join(map(str, shared))}" if shared else "Evaluate both with the same --k"
        raise InputError(problem, mend=mend)
    return wanted or min(shared, key=lambda k: (k != b.focus_k, k != a.focus_k, abs(k - b.focus_k)))


def _pair(before: Sequence[ReportCase], after: Sequence[ReportCase]) -> list[CasePair]:
    """By id. Two gold files may both have a `q1`, so the text has to agree too, where there is any."""
    by_id = {case.id: case for case in before}
    found = ((by_id.get(case.id), case) for case in after)
    return [
        (old, new) for old, new in found if old and (old.query == new.query or not old.query or not new.query)
    ]


def _succeeds(case: ReportCase, report: Report, k: int) -> bool:
    return not report.is_foreign and case.placement_at(k).succeeds(case.gold, k)


def _values(cases: Sequence[ReportCase], report: Report, k: int) -> dict[str, Values]:
    queries = [case.gold for case in cases]
    placements = [case.placement_at(k) for case in cases]
    values = Scorer(queries, placements, [case.low_confidence for case in cases]).at(k)
    if k == report.focus_k:  # a case holds its tokens at that K alone
        tokens = np.array([None if case.no_match else case.schema_tokens for case in cases], dtype=float)
        values["avg_schema_tokens"] = tokens
        if isinstance(budget := report.settings.get("evaluation", {}).get("context_budget"), int) and budget:
            values["context_share"] = tokens / budget
        values["avg_total_schema_tokens"] = tokens * [query.iterations for query in queries]
    return values


def _summary_changes(a: Report, b: Report, k: int) -> dict[str, Change]:
    figures = {name: (a.metric(name, k), b.metric(name, k)) for name in METRICS}
    if figures["graded_ndcg"] == (None, None):
        del figures["graded_ndcg"]
    return {name: _untested(old, new) for name, (old, new) in figures.items()}


def _untested(old: float | None, new: float | None) -> Change:
    return Change(old, new, None if old is None or new is None else round(new - old, 12))


def _change(before: Values, after: Values, higher_is_better: bool, seed: int) -> Change:
    both = ~np.isnan(before + after)
    if not both.any():
        return _untested(mean(before), mean(after))
    differences = (after - before)[both]
    gains = differences.round(9) * (1 if higher_is_better else -1)
    test = paired_test(differences, seed)
    is_clear = len(differences) >= MIN_SAMPLE and test.p_value < SIGNIFICANCE
    return Change(
        a=mean(before[both]),
        b=mean(after[both]),
        change=mean(differences),
        queries=len(differences),
        interval=[test.low, test.high],
        p_value=test.p_value,
        wins=int((gains > 0).sum()),
        ties=int((gains == 0).sum()),
        losses=int((gains < 0).sum()),
        winner=None if not is_clear else "b" if gains.sum() > 0 else "a",
    )


def _without_new_leaks(
    pairs: Sequence[CasePair], before: dict[str, Values], after: dict[str, Values], winner: Side, seed: int
) -> Change:
    """Success on the queries that the winner's catalog has not seen, unless the loser's has too."""
    sides = pairs if winner == "b" else [(new, old) for old, new in pairs]
    kept = np.array([lost.leaked or not won.leaked for lost, won in sides])
    return _change(before[DECIDING_METRIC][kept], after[DECIDING_METRIC][kept], True, seed)


def _moved(success: Change, k: int) -> str:
    return f"success at K={k} goes from {success.a:.3f} to {success.b:.3f} ({format_p(success.p_value)})"


def _verdict(metrics: dict[str, Change], k: int) -> str:
    success, order = metrics[DECIDING_METRIC], metrics["ndcg"]
    if success.queries < MIN_SAMPLE:
        return f"No winner: {success.queries} match queries are too few to tell; it takes {MIN_SAMPLE}."
    moved = _moved(success, k)
    if success.winner:
        return f"{success.winner.upper()} is better: {moved}."
    found = f"{moved}, which chance could explain" if success.change else f"success at K={k} is the same"
    ordering = f" {order.winner.upper()} puts the right ones higher (nDCG)." if order.winner else ""
    return f"No winner: {found}.{ordering}"


def format_p(p_value: float | None) -> str:
    return "–" if p_value is None else "p<0.001" if p_value < 0.001 else f"p={p_value:.3f}"


def _notes(a: Report, b: Report, pairs: Sequence[CasePair]) -> list[str]:
    notes = []
    only_a, only_b = len(a.cases) - len(pairs), len(b.cases) - len(pairs)
    if only_a or only_b:
        notes.append(f"Left out: {only_a:,} queries that only A has, and {only_b:,} that only B has.")
    if relabelled := sum(set(old.expected) != set(new.expected) for old, new in pairs):
        notes.append(
            f"Labels differ on {relabelled:,} of the queries, so part of the change is not retrieval's."
        )
    if leaked := sum(new.leaked and not old.leaked for old, new in pairs):
        notes.append(f"{leaked:,} of the queries leaked into the catalog between A and B, which flatters B.")
    return notes

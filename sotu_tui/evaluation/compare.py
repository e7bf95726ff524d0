"""Two reports side by side, query by query: what changed, and whether chance explains it."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from sotu_tui.discovery.drift import CatalogDiff
from sotu_tui.discovery.qualified_names import differ_only_in_qualifier
from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.catalog_changes import Link, catalog_diff, links
from sotu_tui.evaluation.metric_names import METRICS, Metric
from sotu_tui.evaluation.metrics import Scorer, Values, mean
from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.statistics import MIN_SAMPLE, SIGNIFICANCE, paired_test
from sotu_tui.files.wording import listed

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
    pairs: list[CasePair] = field(default_factory=list)  # where both reports have a result for each query
    catalog: CatalogDiff | None = None  # where both reports kept theirs

    @property
    def broken_by(self) -> dict[str, list[Link]]:
        """By id, the changes to the catalog that touch each broken query."""
        return links(self.broken, self.catalog) if self.catalog else {}

    @property
    def lowered(self) -> list[ReportCase]:
        """B's cases whose right answer ranks lower than in A, the greatest loss first."""

        def worth(case: ReportCase) -> float:
            return 1 / min(case.placement_at(self.k).deciding_rank(case.gold) or self.k + 1, self.k + 1)

        losses = [(worth(before) - worth(after), after) for before, after in self.pairs]
        return [case for loss, case in sorted(losses, key=lambda entry: -entry[0]) if loss > 0]

    @property
    def newly_violating(self) -> list[ReportCase]:
        def violates(case: ReportCase) -> bool:
            return case.placement_at(self.k).violates(case.gold, self.k)

        return [after for before, after in self.pairs if violates(after) and not violates(before)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "k": self.k,
            "queries": self.queries,
            "winner": self.winner,
            "verdict": self.verdict,
            "metrics": {name: asdict(change) for name, change in self.metrics.items()},
            "fixed": [after.id for _, after in self.fixed],
            "broken": [after.id for _, after in self.broken],
            "catalog": None if self.catalog is None else self.catalog.to_dict(),
            "broken_by": {name: [link._asdict() for link in own] for name, own in self.broken_by.items()},
            "seed": self.seed,
            "notes": self.notes,
        }


def compare_reports(a: Report, b: Report, *, k: int | None = None, seed: int = 0) -> Comparison:
    """From A to B, at B's focus K unless another is named or A lacks it."""
    k = shared_k([a, b], k)
    pairs = _pair(a.cases, b.cases)
    if a.is_foreign or b.is_foreign:
        return _untested_comparison(a, b, pairs, k, seed)
    if not pairs:
        mend = "Compare reports that were made from the same gold file"
        raise InputError("The two reports have no query in common", path=a.path, mend=mend)
    fixed, broken = _fixed_and_broken(pairs, k)
    before, after = case_values([old for old, _ in pairs], a, k), case_values([new for _, new in pairs], b, k)
    metrics = _summary_changes(a, b, k) | {
        name: _change(before[name], after[name], METRICS[name].higher_is_better, seed)
        for name in before.keys() & after.keys()
        if not METRICS[name].is_total
    }
    winner, verdict = metrics[DECIDING_METRIC].winner, _verdict(metrics, k)
    if winner and (fair := _without_new_leaks(pairs, before, after, winner, seed)).winner != winner:
        winner = None
        verdict = (
            f"No winner: {_moved(metrics[DECIDING_METRIC], k)}, but that depends on leaked queries. "
            f"Of the other {fair.queries:,}, B fixes {fair.wins:,} and breaks {fair.losses:,}."
        )
    catalog = catalog_diff(a, b)
    notes = _notes(a, b, pairs, catalog)
    return Comparison(k, winner, verdict, metrics, fixed, broken, len(pairs), seed, notes, pairs, catalog)


def _fixed_and_broken(pairs: Sequence[CasePair], k: int) -> tuple[list[CasePair], list[CasePair]]:
    """A query that was relabelled as no-match, or from it, is neither."""
    results = [
        (pair, _fails(pair[0], k), _fails(pair[1], k))
        for pair in pairs
        if pair[0].no_match == pair[1].no_match
    ]
    fixed = [pair for pair, before, after in results if before and not after]
    return fixed, [pair for pair, before, after in results if after and not before]


def _untested_comparison(a: Report, b: Report, pairs: Sequence[CasePair], k: int, seed: int) -> Comparison:
    """Another system's report lists only failures, at its own focus K. If it lists all, the rest passed."""

    def newly_passing(failed_in: Report, other: Report, paired: dict[str, ReportCase]) -> list[ReportCase]:
        if any(report.is_foreign and report.focus_k != k for report in (failed_in, other)):
            return []
        failures = [case for case in failed_in.cases if failed_in.is_foreign or _fails(case, k)]
        if other.is_foreign:
            return [] if other.sample_note else [case for case in failures if case.id not in paired]
        results = ((case, paired.get(case.id)) for case in failures)
        return [case for case, now in results if now and not now.no_match and not _fails(now, k)]

    in_b, in_a = {old.id: new for old, new in pairs}, {new.id: old for old, new in pairs}
    fixed = [(case, in_b.get(case.id, case)) for case in newly_passing(a, b, in_b)]
    broken = [(in_a.get(case.id, case), case) for case in newly_passing(b, a, in_a)]
    verdict = "No winner: a report from another system has no result for each query, so nothing is tested."
    if any(report.is_foreign and (report.sample_note or report.focus_k != k) for report in (a, b)):
        notes = ["Only the failures that it lists can be counted as fixed or broken."]
    else:
        notes = ["It lists all its failures, so any other query is taken to have passed there."]
    if a.dataset_version != b.dataset_version:
        notes.append("The two name different versions of the gold queries.")
    return Comparison(k, None, verdict, _summary_changes(a, b, k), fixed, broken, len(pairs), seed, notes)


def shared_k(reports: Sequence[Report], wanted: int | None) -> int:
    """The last report's focus K, unless another is wanted or some report lacks it."""
    first, last = reports[0], reports[-1]
    shared = sorted(set(first.ks).intersection(*(report.ks for report in reports)))
    if not shared or (wanted is not None and wanted not in shared):
        problem = f"K={wanted} is not in every report" if shared else "The reports have no K in common"
        mend = f"Use one of: {', '.join(map(str, shared))}" if shared else "Evaluate each with the same --k"
        raise InputError(problem, mend=mend)
    return wanted or min(shared, key=lambda k: (k != last.focus_k, k != first.focus_k, abs(k - last.focus_k)))


def _pair(before: Sequence[ReportCase], after: Sequence[ReportCase]) -> list[CasePair]:
    """By id. Two gold files may both have a `q1`, so the text has to agree too, where there is any."""
    by_id = {case.id: case for case in before}
    found = ((by_id.get(case.id), case) for case in after)
    return [
        (old, new) for old, new in found if old and (old.query == new.query or not old.query or not new.query)
    ]


def _fails(case: ReportCase, k: int) -> bool:
    return case.placement_at(k).fails(case.gold, k)


def case_values(cases: Sequence[ReportCase], report: Report, k: int) -> dict[str, Values]:
    """Each metric, for each of these cases of the report."""
    queries = [case.gold for case in cases]
    placements = [case.placement_at(k) for case in cases]
    values = Scorer(queries, placements, [case.low_confidence for case in cases]).at(k)
    values["violations"] = np.array(
        [float(at.violates(query, k)) for query, at in zip(queries, placements, strict=True)]
    )
    if report.metric("wrong_scope", k) is not None:
        values["wrong_scope"] = np.array([float(bool(at.wrong_scope_offered(k))) for at in placements])
    if k == report.focus_k:  # a case holds its tokens at that K alone
        tokens = np.array([case.schema_tokens if case.expected else None for case in cases], dtype=float)
        values["avg_schema_tokens"] = tokens
        if isinstance(budget := report.settings.get("evaluation", {}).get("context_budget"), int) and budget:
            values["context_share"] = tokens / budget
        values["avg_total_schema_tokens"] = tokens * [query.iterations for query in queries]
    return values


def _summary_changes(a: Report, b: Report, k: int) -> dict[str, Change]:
    figures = {name: (a.metric(name, k), b.metric(name, k)) for name in METRICS}
    for name in ("graded_ndcg", "wrong_scope"):
        if figures[name] == (None, None):
            del figures[name]
    if not any(figures["violations"]):
        del figures["violations"]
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


def _is_relabelled(
    pair: CasePair, renamed: Mapping[str, str], is_one_tool: Callable[[str, str], bool]
) -> bool:
    """A tool's new name is the same label, and so is its name with its server in front."""
    old, new = ({renamed.get(name, name) for name in case.expected} for case in pair)
    gone, come = old - new, new - old
    same = [(one, other) for one in gone for other in come if is_one_tool(one, other)]
    return len(old) != len(new) or gone != {one for one, _ in same} or come != {other for _, other in same}


def _notes(a: Report, b: Report, pairs: Sequence[CasePair], catalog: CatalogDiff | None) -> list[str]:
    notes = [f"The catalog changed: {catalog.summary}."] if catalog else []
    renamed = catalog.renamed if catalog else {}
    if stale := sorted({name for _, new in pairs for name in new.expected if name in renamed}):
        reports = [str(a.path), str(b.path)] if a.path and b.path else []
        command = shlex.join(["sotu", "catalog", "diff", *reports, "--apply-renames"])
        notes.append(
            f"The gold queries use old names of tools: {listed(stale)}. To use the new ones: {command}"
        )
    only_a, only_b = len(a.cases) - len(pairs), len(b.cases) - len(pairs)
    if only_a or only_b:
        notes.append(f"Left out: {only_a:,} queries that only A has, and {only_b:,} that only B has.")
    catalogs = [report.catalog_fingerprints or {} for report in (a, b)]

    def is_one_tool(one: str, other: str) -> bool:
        are_two = any(one in names and other in names for names in catalogs)
        return b.subject.has_schemas and not are_two and differ_only_in_qualifier(one, other)

    if relabelled := sum(_is_relabelled(pair, renamed, is_one_tool) for pair in pairs):
        notes.append(
            f"Labels differ on {relabelled:,} of the queries, so part of the change is not retrieval's."
        )
    if leaked := sum(new.leaked and not old.leaked for old, new in pairs):
        notes.append(f"{leaked:,} of the queries leaked into the catalog between A and B, which inflates B.")
    return notes

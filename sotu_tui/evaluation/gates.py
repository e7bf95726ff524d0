"""Checks that fail a build: a floor or ceiling on a metric, or a fall from a baseline."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.compare import DECIDING_METRIC, Comparison, case_values, compare_reports, format_p
from sotu_tui.evaluation.gold import SLICES
from sotu_tui.evaluation.metric_names import METRICS
from sotu_tui.evaluation.metrics import mean
from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.settings import EvaluationSettings
from sotu_tui.evaluation.statistics import MIN_SAMPLE
from sotu_tui.evaluation.summary import AgainstBaseline, GateCheck, Gates, QuotedQuery
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.wording import counted, listed, shortened

_GATE = re.compile(
    r"(?P<metric>[a-z_-]+)(?:@(?P<k>\d{1,7}))?(?P<sign>>=|<=|==?|>|<)"
    r"(?P<bound>\d{1,12}\.?\d*|\.\d+)(?P<percent>%?)"
)
_SLICE = re.compile(r"\[\s*(?P<name>[\w -]+?)\s*(?:[=:]\s*(?P<value>.*?)\s*)?]")
_SIGNS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
    "==": operator.eq,
}
_SHORT_NAMES = {"success": DECIDING_METRIC, "retrieval_success": DECIDING_METRIC}
_WITHOUT_K = ("brier", "ece", "failed_calls")
_CHANGES = ("broken", "fixed")
# Recall over some of the queries.
_RECALLS: dict[str, Callable[[ReportCase], bool]] = {
    "legacy_recall": lambda case: case.source == "legacy",
    "recall_without_leaked": lambda case: not case.leaked,
    "held_out_recall": lambda case: case.held_out and not case.leaked,
}
_KNOWN = (*METRICS, *_RECALLS, *_WITHOUT_K, *_CHANGES)
# Ranking is deterministic, so any fall in what is found is real; order has to fall by more than chance.
_MUST_NOT_FALL = (DECIDING_METRIC, "recall")
_MUST_NOT_CLEARLY_FALL = ("mrr", "ndcg")
_MOST_QUOTED = 10
_LONGEST_QUOTE = 200

Reading = tuple[float | None, list[ReportCase]]  # a figure, and the queries that hold it back


@dataclass(frozen=True, slots=True)
class Gate:
    text: str
    metric: str
    k: int
    sign: str
    bound: float
    slice_name: str = ""
    slice_value: str = ""  # empty with a name: each value must pass

    def check(self, report: Report, baseline: Report | None = None) -> GateCheck:
        changes = (
            compare_reports(baseline, report, k=self.k) if baseline and self.metric in _CHANGES else None
        )
        groups = self._groups(report)
        readings = {name: self._read(report, cases, changes) for name, cases in groups.items()}
        figures = {name: value for name, (value, _) in readings.items() if value is not None}
        if not figures:
            return GateCheck(self.text, False, None, f"it was not measured: {self._why_none(report)}")
        worst_first = sorted(figures, key=figures.__getitem__, reverse="<" in self.sign)
        failing = [name for name in worst_first if not _SIGNS[self.sign](figures[name], self.bound)]
        value = figures[(failing or worst_first)[0]]
        if self.slice_name and not self.slice_value:
            shown = [f"{figures[name]:.6g} for {name}" for name in failing or worst_first[:1]]
            detail = f"it is {listed(shown, 5)}" + ("" if failing else ", the worst")
        else:
            detail = f"it is {value:.6g}"
        if value <= 1 < self.bound and not self._is_count:
            detail += f"; for a percentage, write {self.bound:g}%"
        blamed = [case for name in failing for case in readings[name][1]]
        return _check(self.text, not failing, value, detail, blamed, self.k)

    @property
    def _is_count(self) -> bool:
        return self.metric not in (*_RECALLS, "brier", "ece") and (
            self.metric not in METRICS or METRICS[self.metric].is_count
        )

    def _groups(self, report: Report) -> dict[str, list[ReportCase]]:
        if not self.slice_name:
            return {"": report.cases}
        groups: dict[str, list[ReportCase]] = {}
        for case in report.cases:
            value = case.gold.slice_value(self.slice_name)
            if value and not self.slice_value:
                groups.setdefault(value, []).append(case)
            elif value and value.casefold() == self.slice_value.casefold():
                groups.setdefault(self.slice_value, []).append(case)
        return groups

    def _read(self, report: Report, cases: list[ReportCase], changes: Comparison | None) -> Reading:
        if self.metric in ("brier", "ece"):
            return getattr(report.calibration, self.metric), []
        if self.metric == "failed_calls":
            return _count([case for case in cases if case.error is not None])
        if changes:
            changed = {after.id for _, after in getattr(changes, self.metric)}
            count, found = _count([case for case in cases if case.id in changed])
            return count, found if self.metric == "broken" else []
        metric = "recall" if self.metric in _RECALLS else self.metric
        cases = list(filter(_RECALLS[self.metric], cases)) if self.metric in _RECALLS else cases
        is_whole = len(cases) == len(report.cases)
        values = case_values(cases, report, self.k).get(metric) if cases else None
        if values is None:
            return report.metric(metric, self.k) if is_whole else None, []
        if METRICS[metric].is_total:
            return _count([case for case, value in zip(cases, values, strict=True) if value > 0])
        # A query outside the metric has NaN, which is never over 0.
        best = self.bound if METRICS[metric].is_count else float(METRICS[metric].higher_is_better)
        shortfall = (best - values) * (1 if METRICS[metric].higher_is_better else -1)
        blamed = [cases[at] for at in np.argsort(-shortfall, kind="stable") if shortfall[at] > 1e-9]
        return report.metric(metric, self.k) if is_whole else mean(values), blamed

    def _why_none(self, report: Report) -> str:
        values = sorted(
            {case.gold.slice_value(self.slice_name) for case in report.cases if self.slice_name} - {""}
        )
        if self.slice_name and not self._groups(report):
            hint = did_you_mean(self.slice_value, values) or (
                f"It has {listed(values, 5)}." if values else ""
            )
            return f"no query has that {self.slice_name}. {hint}".strip()
        if _is_about_tokens(self.text):
            return "token figures need a catalog that has every offered tool, and on a slice the focus K"
        if self.metric == "wrong_scope":
            return "it needs gold queries with filters, and the metadata of every item that they get"
        return "too few queries count towards it"


def _is_about_tokens(gate: str) -> bool:
    return gate.startswith(("avg_schema_tokens", "avg_total_schema_tokens", "context_share"))


def _count(cases: list[ReportCase]) -> Reading:
    return len(cases), cases


def _check(
    gate: str, passed: bool, value: float | None, detail: str, blamed: Sequence[ReportCase], k: int
) -> GateCheck:
    blamed = () if passed else blamed

    def result(case: ReportCase) -> str:
        is_cost = case.schema_tokens and _is_about_tokens(gate)
        return f"Its offer costs {case.schema_tokens:,} tokens." if is_cost else case.standing(k)

    quoted = [
        QuotedQuery(case.id, shortened(" ".join(case.query.split()), _LONGEST_QUOTE), result(case))
        for case in blamed[:_MOST_QUOTED]
    ]
    return GateCheck(gate, passed, value, detail, [case.id for case in blamed], quoted)


def parse_gate(text: str, settings: EvaluationSettings, *, path: StrPath | None = None) -> Gate:
    """`path` is the settings file, when the gate was written there."""

    def refuse(problem: str, mend: str) -> InputError:
        return InputError(problem, path=path, field="evaluation.gates" if path else "--gate", mend=mend)

    sliced = _SLICE.search(text)
    plain = "".join(_SLICE.sub("", text, 1).casefold().replace("≥", ">=").replace("≤", "<=").split())
    if not (found := _GATE.fullmatch(plain)):
        mend = "Write it as 'recall@15>=0.95', in quotes so that the shell leaves the > alone"
        raise refuse(f"'{text}' is not a gate", mend)
    name = found["metric"].replace("-", "_")
    metric, k = _SHORT_NAMES.get(name, name), int(found["k"] or settings.focus)
    if metric not in _KNOWN:
        hint = did_you_mean(metric, _KNOWN) or f"Use one of: {', '.join(_KNOWN)}"
        raise refuse(f"There is no metric '{found['metric']}'", hint)
    if found["k"] and metric in _WITHOUT_K:
        raise refuse(f"'{metric}' is not measured at a K", f"Remove @{k}")
    if k not in settings.sweep:
        swept = ",".join(map(str, settings.sweep))
        raise refuse(f"'{text}' needs K={k}, which is not evaluated", f"Evaluate it too: --k {swept},{k}")
    bound = round(float(found["bound"]) / (100 if found["percent"] else 1), 12)
    if not sliced:
        return Gate(plain, metric, k, found["sign"], bound)
    field = re.sub("[ -]", "_", sliced["name"].casefold())
    slice_name = next((name for name in SLICES if field in (name, SLICES[name])), None)
    if slice_name is None:
        raise refuse(f"There is no slice '{sliced['name']}'", f"Use one of: {', '.join(SLICES)}")
    if metric in ("brier", "ece"):
        raise refuse(f"'{metric}' is not measured on a slice", f"Remove {sliced[0]}")
    value = (sliced["value"] or "").strip("'\"").removeprefix("*")
    shown = (
        f"{plain[: found.start('sign')]}[{slice_name}{value and '='}{value}]{plain[found.start('sign') :]}"
    )
    return Gate(shown, metric, k, found["sign"], bound, slice_name, value)


class GateSet:
    """Making one checks the gates and the baseline, so that a mistake is told before any query is asked."""

    def __init__(
        self,
        texts: Sequence[str],
        baseline: Report | None,
        settings: EvaluationSettings,
        *,
        named_by: StrPath | None = None,
        makes_baseline: bool = False,
    ) -> None:
        self._baseline, self._settings = baseline, settings
        gates = [parse_gate(text, settings, path=named_by) for text in texts]
        # The run that saves the first baseline has nothing to have changed from.
        self._gates = [
            gate for gate in gates if baseline or not makes_baseline or gate.metric not in _CHANGES
        ]
        ks = baseline.ks if baseline else []
        if baseline and set(ks).isdisjoint(settings.sweep):
            mend = f"Evaluate at one of its own: --k {','.join(map(str, ks))}" if ks else None
            raise InputError(
                "The baseline has none of the Ks that are evaluated", path=baseline.path, mend=mend
            )
        for gate in self._gates:
            if gate.metric in _CHANGES and gate.k not in ks:
                mend = "Save one with --save-baseline FILE, and name it with --baseline FILE"
                raise InputError(f"'{gate.text}' needs a baseline that has K={gate.k}", mend=mend)

    def apply(self, report: Report) -> None:
        checks = [gate.check(report, self._baseline) for gate in self._gates]
        checks += check_baseline(report, self._baseline, self._settings) if self._baseline else []
        report.gates = Gates(all(check.passed for check in checks), checks)


def check_baseline(report: Report, baseline: Report, settings: EvaluationSettings) -> list[GateCheck]:
    if baseline.subject is not report.subject and not baseline.is_foreign:
        problem = f"This baseline is about {baseline.subject.plural}, not {report.subject.plural}"
        raise InputError(problem, path=baseline.path, mend="Name another with --baseline")
    comparison = compare_reports(baseline, report, seed=settings.seed)
    k, fixed, broken = comparison.k, comparison.fixed, [after for _, after in comparison.broken]
    checks = []
    for name in (*_MUST_NOT_FALL, *_MUST_NOT_CLEARLY_FALL):
        change, gate = comparison.metrics[name], f"{name}@{k} against the baseline"
        if change.change is None:
            if name == DECIDING_METRIC and report.dataset.match_queries:
                checks.append(GateCheck(gate, False, change.b, "one of the reports did not measure it"))
            continue
        detail = f"{change.a:.4f} → {change.b:.4f}"
        # Another system's report rounds its figures to four places.
        has_fallen = change.change < -settings.tolerance - (5e-5 if baseline.is_foreign else 1e-9)
        # With too few paired queries no test could fail, so the fall itself decides.
        if name in _MUST_NOT_CLEARLY_FALL and has_fallen and change.queries >= MIN_SAMPLE:
            has_fallen, detail = change.winner == "a", f"{detail}, {format_p(change.p_value)}"
        if name == DECIDING_METRIC:
            detail += f", {len(fixed):,} fixed and {len(broken):,} broken"
            detail += f" ({listed([case.id for case in broken], 5)})" if broken else ""
        blamed = broken if name in _MUST_NOT_FALL else comparison.lowered
        checks.append(_check(gate, not has_fallen, change.b, detail, blamed, k))
    if violating := comparison.newly_violating:
        detail = f"{counted(len(violating), 'new violation')}"
        checks.append(
            _check(f"violations@{k} against the baseline", False, len(violating), detail, violating, k)
        )
    report.warnings += [f"Against the baseline (A): {note}" for note in comparison.notes]
    report.against_baseline = AgainstBaseline(
        k,
        {name: change.a for name, change in comparison.metrics.items() if change.a is not None},
        [after.id for _, after in fixed],
        [case.id for case in broken],
    )
    return checks

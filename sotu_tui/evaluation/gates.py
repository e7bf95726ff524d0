"""Checks that fail a build: a floor or ceiling on a metric, or a fall from a baseline."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.evaluation.compare import DECIDING_METRIC, compare_reports, format_p
from sotu_tui.evaluation.metric_names import METRICS
from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.settings import EvaluationSettings
from sotu_tui.evaluation.statistics import MIN_SAMPLE
from sotu_tui.evaluation.summary import GateCheck
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.wording import listed

_GATE = re.compile(
    r"(?P<metric>[a-z_-]+)(?:@(?P<k>\d{1,7}))?(?P<sign>>=|<=|>|<)(?P<bound>\d{1,12}\.?\d*|\.\d+)(?P<percent>%?)"
)
_SIGNS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
_SHORT_NAMES = {"success": DECIDING_METRIC, "retrieval_success": DECIDING_METRIC}
_WITHOUT_K = ("brier", "ece", "failed_calls")
_KNOWN = (*METRICS, "legacy_recall", "recall_without_leaked", "held_out_recall", *_WITHOUT_K)
# Ranking is deterministic, so any fall in what is found is real; order has to fall by more than chance.
_MUST_NOT_FALL = (DECIDING_METRIC, "recall")
_MUST_NOT_CLEARLY_FALL = ("mrr", "ndcg")


@dataclass(frozen=True, slots=True)
class Gate:
    text: str
    metric: str
    k: int
    sign: str
    bound: float

    def check(self, report: Report) -> GateCheck:
        value = self._value(report)
        if value is None:
            return GateCheck(self.text, False, None, "there is no such figure: no query counts toward it")
        is_count = self.metric == "failed_calls" or (self.metric in METRICS and METRICS[self.metric].is_count)
        hint = (
            f"; for a percentage, write {self.bound:g}%" if value <= 1 < self.bound and not is_count else ""
        )
        return GateCheck(self.text, _SIGNS[self.sign](value, self.bound), value, f"it is {value:.6g}{hint}")

    def _value(self, report: Report) -> float | None:
        k, leakage = str(self.k), report.leakage
        outside_the_sweep = {
            "failed_calls": report.failed_calls,
            "brier": report.calibration.brier,
            "ece": report.calibration.ece,
            "legacy_recall": report.by_k[k]["per_source_recall"].get("legacy"),
            "recall_without_leaked": leakage.recall_without_leaked_by_k[k],
            "held_out_recall": leakage.held_out_recall_by_k[k],
        }
        return outside_the_sweep.get(self.metric, report.metric(self.metric, self.k))


def parse_gate(text: str, settings: EvaluationSettings, *, path: StrPath | None = None) -> Gate:
    """`path` is the settings file, when the gate was written there."""

    def refuse(problem: str, mend: str) -> InputError:
        return InputError(problem, path=path, field="evaluation.gates" if path else "--gate", mend=mend)

    plain = "".join(text.casefold().replace("≥", ">=").replace("≤", "<=").split())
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
        raise refuse(f"'{text}' needs K={k}, which is not evaluated", f"Add it to the sweep: --k {swept},{k}")
    bound = round(float(found["bound"]) / (100 if found["percent"] else 1), 12)
    return Gate(plain, metric, k, found["sign"], bound)


def check_baseline(report: Report, baseline: Report, settings: EvaluationSettings) -> list[GateCheck]:
    comparison = compare_reports(baseline, report, seed=settings.seed)
    checks = []
    for name in (*_MUST_NOT_FALL, *_MUST_NOT_CLEARLY_FALL):
        change, gate = comparison.metrics[name], f"{name}@{comparison.k} against the baseline"
        if change.change is None:
            if name == DECIDING_METRIC:
                checks.append(GateCheck(gate, False, change.b, "one of the reports has no such figure"))
            continue
        detail = f"{change.a:.4f} → {change.b:.4f}"
        # Another system's report rounds its figures to four places.
        has_fallen = change.change < -settings.tolerance - (5e-5 if baseline.is_foreign else 1e-9)
        # With too few paired queries no test could fail, so the fall itself decides.
        if name in _MUST_NOT_CLEARLY_FALL and has_fallen and change.queries >= MIN_SAMPLE:
            has_fallen, detail = change.winner == "a", f"{detail}, {format_p(change.p_value)}"
        if name == DECIDING_METRIC:
            detail += f", {len(comparison.fixed):,} fixed and {len(comparison.broken):,} broken"
            if comparison.broken:
                detail += f" ({listed([case.id for _, case in comparison.broken], 5)})"
        checks.append(GateCheck(gate, not has_fallen, change.b, detail))
    report.warnings += [f"Against the baseline (A): {note}" for note in comparison.notes]
    return checks

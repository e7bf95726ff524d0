"""The benchmark's report. Every figure is a mean of per-case values, over the cases that it applies to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sotu_tui.evaluation.calibration import score_confidence
from sotu_tui.evaluation.statistics import MIN_SAMPLE, SIGNIFICANCE, interval, paired_test
from sotu_tui.runs.results import SCENARIOS
from sotu_tui.tasks.bench.scoring import Scored

FORMAT_VERSION = 1
NO_SPLIT = "none"
_SEED = 0


@dataclass(frozen=True, slots=True)
class BenchReport:
    provider: str
    model: str
    runs: tuple[Scored, ...]
    comparison: dict[str, Any] | None = None
    judge: dict[str, Any] | None = None
    human_feedback: dict[str, Any] | None = None

    @property
    def main_runs(self) -> list[Scored]:
        """One run a case: scenario C where the task uses context."""
        return [run for run in self.runs if run.result.scenario == "C" or not run.case.uses_context]

    def overall(self) -> dict[str, Any]:
        return summarise(self.main_runs)

    def scenarios(self) -> dict[str, dict[str, Any]]:
        """Over the cases whose task uses context; for the others the four would be one."""
        runs = [run for run in self.runs if run.case.uses_context]
        return {
            name: {"context": context, **summarise([run for run in runs if run.result.scenario == name])}
            for name, context in SCENARIOS.items()
            if runs
        }

    def by_task(self) -> dict[str, dict[str, Any]]:
        return _by_task(self.main_runs)

    def by_split(self) -> dict[str, dict[str, Any]]:
        """Cases that name no split come under `none`."""
        groups: dict[str, list[Scored]] = {}
        for run in self.main_runs:
            groups.setdefault(run.case.labels.split or NO_SPLIT, []).append(run)
        return {
            split: {"overall": summarise(runs), "by_task": _by_task(runs)}
            for split, runs in sorted(groups.items())
        }

    def calibration(self) -> dict[str, Any]:
        """Of the provider's own confidence, so runs that fell back stay out."""
        runs = [run for run in self.main_runs if not run.result.fallback_used]
        if not runs:
            return {"cases": 0, "brier": None, "ece": None, "reliability": []}
        confidences = np.array([run.result.confidence for run in runs])
        return {"cases": len(runs), **score_confidence(confidences, np.array([run.is_right for run in runs]))}

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "provider": self.provider,
            "model": self.model,
            "tokens_estimated": any(run.result.tokens_estimated for run in self.runs),
            "overall": self.overall(),
            "scenarios": self.scenarios(),
            "by_task": self.by_task(),
            "by_split": self.by_split(),
            "calibration": self.calibration(),
            "comparison": self.comparison,
            "human_feedback": self.human_feedback,
            "judge": self.judge,
            "cases": [run.to_dict() for run in self.runs],
        }


def summarise(runs: Sequence[Scored]) -> dict[str, Any]:
    means: dict[str, float | None] = {}
    for name in runs[0].metrics:
        values = [value for run in runs if (value := run.metrics[name]) is not None]
        means[name] = round(sum(values) / len(values), 4) if values else None
    passes = np.array([float(run.is_right) for run in runs])
    return {"cases": len(runs), **means, "pass_rate_interval": interval(passes)}


def _by_task(runs: Sequence[Scored]) -> dict[str, dict[str, Any]]:
    task_ids = sorted({run.result.task_id for run in runs})
    return {name: summarise([run for run in runs if run.result.task_id == name]) for name in task_ids}


def compare(first: BenchReport, second: BenchReport) -> dict[str, Any]:
    """On cases passed. A run that fell back is a loss: the answer was not that provider's."""
    passes = [
        np.array([float(run.is_right and not run.result.fallback_used) for run in report.main_runs])
        for report in (first, second)
    ]
    differences = passes[0] - passes[1]
    test = paired_test(differences, _SEED)
    winner = None
    if len(differences) < MIN_SAMPLE:
        verdict = f"No winner: {len(differences)} cases are too few, and it takes {MIN_SAMPLE}."
    elif test.p_value >= SIGNIFICANCE:
        verdict = f"No winner: the difference could be chance (p = {test.p_value:.2f})."
    else:
        winner = first.provider if differences.sum() > 0 else second.provider
        verdict = f"{winner} passes more cases (p = {test.p_value:.4f})."
    return {
        "cases": len(differences),
        "pass_rate": {
            first.provider: round(float(passes[0].mean()), 4),
            second.provider: round(float(passes[1].mean()), 4),
        },
        "difference_interval": [test.low, test.high],
        "p_value": test.p_value,
        "winner": winner,
        "verdict": verdict,
    }

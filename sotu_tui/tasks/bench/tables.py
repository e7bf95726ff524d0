"""The report as rows of text, the same on the command line and on screen."""

from collections.abc import Mapping
from typing import Any

from sotu_tui.evaluation.metric_names import percent
from sotu_tui.tasks.bench.report import BenchReport
from sotu_tui.tasks.runner import LOCAL

Table = tuple[list[str], list[list[str]]]

_OVERALL = {
    "schema_valid_rate": "Schema valid",
    "fallback_rate": "Fell back",
    "evidence_precision": "Evidence precision",
    "evidence_recall": "Evidence recall",
    "reference_coverage": "Reference coverage",
    "unsupported_claim_rate": "Unsupported claims (removed)",
    "unverified_claim_rate": "Unverified claims (shown separately)",
    "forbidden_claim_rate": "Forbidden claims (removed)",
    "golden_forbidden_rate": "Cases' forbidden claims in the output",
    "field_accuracy": "Expected values found",
    "value_precision": "Given values that are right",
    "missing_information_recall": "Missing information reported",
    "warning_recall": "Expected warnings given",
    "pass_rate": "Cases passed",
    "confidence_in_range": "Confidence in the expected range",
}


def scenario_table(report: BenchReport) -> Table:
    """A column for each of A to D, so that it fits a narrow terminal."""
    scenarios = report.scenarios()
    lines = {
        "Evidence precision": "evidence_precision",
        "Evidence recall": "evidence_recall",
        "Unsupported claims": "unsupported_claim_rate",
        "Unconfirmed facts, asserted": "raw_unconfirmed_fact_rate",
        "Unconfirmed facts, in output": "unconfirmed_fact_rate",
        "Usefulness, by labels": "usefulness",
        "Fell back": "fallback_rate",
    }
    columns = list(scenarios.values())
    rows = [[label, *(percent(column[key]) for column in columns)] for label, key in lines.items()]
    rows.append(["Latency", *(f"{column['latency_ms']:,.1f} ms" for column in columns)])
    estimated = ", estimated" if any(run.result.tokens_estimated for run in report.runs) else ""
    for label, key in (("Tokens in", "input_tokens"), ("Tokens out", "output_tokens")):
        rows.append([label + estimated, *(f"{column[key]:,.0f}" for column in columns)])
    return ["Scenario", *scenarios], rows if columns else []


def scenario_legend(report: BenchReport) -> str:
    scenarios = report.scenarios()
    if not scenarios:
        return "None of these tasks uses a profile or memory, so scenarios A to D would be the same."
    contexts = "; ".join(f"{name}: {summary['context']}" for name, summary in scenarios.items())
    return f"{contexts}. Over the {scenarios['A']['cases']} cases whose task uses context."


def task_table(report: BenchReport) -> Table:
    """A row for each task in each split, since only the unseen figure estimates accuracy."""
    keys = ("field_accuracy", "value_precision", "pass_rate")
    splits = report.by_split()
    groups = [
        (name, split, of["by_task"].get(name)) for name in report.by_task() for split, of in splits.items()
    ]
    if len(splits) > 1:
        groups += [("All tasks", split, of["overall"]) for split, of in splits.items()]
    rows = [
        [name, split, str(summary["cases"]), *(percent(summary[key]) for key in keys)]
        for name, split, summary in groups
        if summary
    ]
    return ["Task", "Split", "Cases", "Found", "Right", "Passed"], rows


def overall_table(report: BenchReport) -> Table:
    overall, calibration = report.overall(), report.calibration()
    rows = [[label, percent(overall[key])] for key, label in _OVERALL.items()]
    for key, label in (("brier", "Brier score"), ("ece", "Calibration error")):
        rows.append([label, "–" if calibration[key] is None else f"{calibration[key]:.3f}"])
    return ["Measure", f"{overall['cases']} cases"], rows


def closing_notes(report: BenchReport) -> list[str]:
    notes = [
        "Found is the share of expected values in the output. Right is the share of the output's values "
        "that the labels allow. Only unseen cases estimate accuracy."
    ]
    if report.provider == LOCAL:
        notes.append(
            "The local rules copy from confirmed sources and share the guards' reading of them, so "
            "their claims are rarely removed, in D or elsewhere. Those rates matter more for a model."
        )
    errors = sorted({run.result.error_type for run in report.runs if run.result.error_type})
    if errors:
        count = sum(run.result.fallback_used for run in report.runs)
        notes.append(
            f"{count} of {len(report.runs)} runs were answered by the local fallback: {', '.join(errors)}."
        )
    if comparison := report.comparison:
        rates = ", ".join(f"{name} {percent(rate)}" for name, rate in comparison["pass_rate"].items())
        notes.append(f"Cases passed without falling back: {rates}. {comparison['verdict']}")
    if report.human_feedback:
        notes.append(_feedback_note(report.human_feedback["overall"]))
    if judge := report.judge:
        mean = "no rating" if judge["mean_rating"] is None else f"{judge['mean_rating']:.1f} of 5"
        counts = f"{judge['rated']} rated, {judge['unrated']} not"
        notes.append(f"Model judge ({judge['model']}), which is only an opinion: {mean}; {counts}.")
    return notes


def _feedback_note(rates: Mapping[str, Any]) -> str:
    useful, accepted = (
        f"{percent(rates[key]['rate'])} of {rates[key]['n']}"
        for key in ("usefulness_rate", "acceptance_rate")
    )
    by_model = f" ({rates['model_labelled']} model-labelled)" if rates["model_labelled"] else ""
    return (
        f"Feedback on stored runs, {rates['labels']} labels{by_model}: useful {useful}, accepted {accepted}."
    )

"""LangSmith: a run with any runs inside it, or a piece of feedback."""

from collections.abc import Iterator
from typing import Any

from sotu_tui.logs.formats.span_attributes import PARTS
from sotu_tui.logs.scores import read_scores
from sotu_tui.logs.steps import SESSION_KEYS, USER_KEYS, Part, Step
from sotu_tui.logs.turn import Score
from sotu_tui.logs.values import as_dict, as_list, first_of, seconds, text_at


def recognises(record: dict[str, Any]) -> bool:
    is_feedback = "run_id" in record and "key" in record and ("score" in record or "value" in record)
    return "run_type" in record or is_feedback


def read(record: dict[str, Any], trace: str = "") -> Iterator[Step]:
    if "run_type" not in record:
        run = text_at(record, "run_id")
        yield Step(Part.SCORE, text_at(record, "trace_id") or run, run, scores=read_scores("", record))
        return
    trace = text_at(record, "trace_id") or trace or text_at(record, "parent_run_id", "id")
    part = PARTS.get(text_at(record, "run_type").lower(), Part.OUTER)
    step = Step(part, trace, text_at(record, "id"), seconds(record.get("start_time")))
    extra = as_dict(record.get("extra"))
    metadata = as_dict(extra.get("metadata"))  # the run's own session_id names its project
    step.session, step.user = text_at(metadata, *SESSION_KEYS), text_at(metadata, *USER_KEYS)
    step.scores = list(_feedback(as_dict(record.get("feedback_stats"))))
    step.scores += read_scores("feedback", as_list(record.get("feedback")))
    if part is not Part.SCORE:
        step.read(
            text_at(record, "name"), record.get("inputs"), record.get("outputs"), text_at(record, "error")
        )
    if part is Part.MODEL and step.offered is None:
        step.offer(first_of(as_dict(extra.get("invocation_params")), "tools", "functions"))
    yield step
    for child in as_list(record.get("child_runs")):
        yield from read(child, trace)


def _feedback(statistics: dict[str, Any]) -> Iterator[Score]:
    """By key, the mean of the numeric scores, or else a count of each category."""
    for key, each in statistics.items():
        figures = as_dict(each)
        mean = figures.get("avg")
        yield from read_scores(key, list(as_dict(figures.get("values"))) if mean is None else mean)

"""Langfuse: a trace, an observation or a score. Keys are in camel case, except in the bulk export."""

from collections.abc import Iterator
from typing import Any

from sotu_tui.logs.formats.span_attributes import PARTS
from sotu_tui.logs.scores import read_scores
from sotu_tui.logs.steps import SESSION_KEYS, USER_KEYS, Part, Step
from sotu_tui.logs.turn import Score
from sotu_tui.logs.values import as_dict, as_list, as_text, first_of, seconds, text_at

_TRACE_ID = ("traceId", "trace_id")
_OBSERVATION_TYPES = frozenset({*PARTS, "span", "event", "agent", "chain"})
_OF_A_TRACE = frozenset({"observations", "htmlPath", "bookmarked", "release", "projectId", "project_id"})


def recognises(record: dict[str, Any]) -> bool:
    return _is_observation(record) or _is_score(record) or _is_trace(record) or _is_download(record)


def read(record: dict[str, Any], trace: str = "") -> Iterator[Step]:
    if _is_download(record):
        record = record["trace"] | {key: record[key] for key in ("observations", "scores") if key in record}
    if _is_score(record):
        observation = text_at(record, "observationId", "observation_id")
        yield Step(Part.SCORE, text_at(record, *_TRACE_ID), observation, scores=_score(record))
        return
    trace = text_at(record, *_TRACE_ID) or trace or text_at(record, "id")
    part = PARTS.get(text_at(record, "type").lower(), Part.OUTER)
    at = seconds(first_of(record, "startTime", "start_time", "timestamp"))
    session, user = text_at(record, *SESSION_KEYS), text_at(record, *USER_KEYS)
    step = Step(part, trace, text_at(record, "id"), at, session, user)
    step.scores = [each for score in _objects(record, "scores") for each in _score(score)]
    step.scores += _score_columns(record)
    error = (text_at(record, "statusMessage", "status_message") or "failed") * (
        record.get("level") == "ERROR"
    )
    if part is not Part.SCORE:
        step.read(text_at(record, "name"), record.get("input"), record.get("output"), error)
    if part is Part.MODEL and step.offered is None:
        for holder in ("modelParameters", "model_parameters", "metadata"):
            step.offer(as_dict(record.get(holder)).get("tools"))
    if part is Part.MODEL and step.offered is None:
        step.offer(list(as_dict(first_of(record, "toolDefinitions", "tool_definitions"))) or None)
    yield step
    for inner in _objects(record, "observations"):
        yield from read(inner, trace)


def _objects(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """A listing of traces gives only the ids of what is in them."""
    return [each for each in as_list(record.get(key)) if isinstance(each, dict)]


def _score(score: dict[str, Any]) -> list[Score]:
    is_category = first_of(score, "dataType", "data_type") == "CATEGORICAL"  # its number is only an index
    keys = ("stringValue", "string_value", "value") if is_category else ("value", "stringValue")
    return read_scores(text_at(score, "name"), first_of(score, *keys), text_at(score, "comment"))


def _score_columns(record: dict[str, Any]) -> Iterator[Score]:
    """A table's export has a column for each score's name, with a list of its values."""
    for name, cell in record.items():
        values = [] if name in ("input", "output") else as_list(cell)
        if all(isinstance(value, int | float) for value in values):
            yield from read_scores(as_text(name), values)


def _is_observation(record: dict[str, Any]) -> bool:
    return bool(first_of(record, *_TRACE_ID)) and text_at(record, "type").lower() in _OBSERVATION_TYPES


def _is_score(record: dict[str, Any]) -> bool:
    has_value = "value" in record or "stringValue" in record
    return has_value and "name" in record and any(key in record for key in _TRACE_ID)


def _is_trace(record: dict[str, Any]) -> bool:
    is_ours = "id" in record and not _OF_A_TRACE.isdisjoint(record)
    return is_ours and ("input" in record or "observations" in record) and "messages" not in record


def _is_download(record: dict[str, Any]) -> bool:
    return isinstance(record.get("trace"), dict) and "observations" in record

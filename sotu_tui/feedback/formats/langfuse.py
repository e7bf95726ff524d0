"""Langfuse: scores from its API or an export, and traces that hold their scores."""

from collections.abc import Iterator, Mapping
from typing import Any

from sotu_tui.feedback.rows import first, members
from sotu_tui.files.decoding import Warn
from sotu_tui.runs.texts import items_in

SIGNS = (("name", "dataType"), ("name", "traceId", "value"), ("id", "scores", "input"))


def read(record: Mapping[str, Any], warn: Warn) -> Iterator[dict[str, Any]]:
    if "scores" not in record:
        yield _label(record)
        return
    trace = {name: record.get(name) for name in ("input", "output")} | _what_ran(record)
    for score in members(record["scores"]):
        if isinstance(score, Mapping):
            yield _label({"traceId": record.get("id"), **score}) | trace
        else:
            warn("This trace lists only the ids of its scores, which were not read. Export the scores")


def _what_ran(trace: Mapping[str, Any]) -> dict[str, Any]:
    steps = [(first(step, "type"), step) for step in members(trace.get("observations"))]
    found = (items_in(first(step, "output")) for kind, step in steps if kind == "RETRIEVER")
    return {
        "user": first(trace, "userId"),
        "retrieved": [item for items in found for item in items],
        "called": [first(step, "name") for kind, step in steps if kind == "TOOL"],
    }


def _label(score: Mapping[str, Any]) -> dict[str, Any]:
    kind = first(score, "dataType")
    value = first(score, "value") if kind == "NUMERIC" else first(score, "stringValue", "value")
    comment = first(score, "comment")
    return {
        "feedback_id": first(score, "id"),
        "run_id": first(score, "observationId", "subject.id", "traceId", "sessionId", "datasetRunId"),
        "trace_id": first(score, "traceId", "subject.traceId"),
        "criterion": first(score, "name"),
        "rating": None if kind in ("TEXT", "CORRECTION") else value,
        "expected": value if kind == "CORRECTION" else None,
        "comment": "\n".join(map(str, filter(None, [value, comment]))) if kind == "TEXT" else comment,
        "reviewer": first(score, "authorUserName", "authorUserId"),
        "source": "model-labelled" if first(score, "source") == "EVAL" else None,
        "created_at": first(score, "timestamp", "createdAt"),
        "user": first(score, "trace.userId", "userId"),
        "input": first(score, "trace.input", "input"),
        "output": first(score, "trace.output", "output"),
    }

"""LangSmith: what `Client.list_feedback` returns."""

from collections.abc import Iterator, Mapping
from typing import Any

from sotu_tui.feedback.ratings import word_rating
from sotu_tui.feedback.rows import first
from sotu_tui.files.decoding import Warn

SIGNS = (("run_id", "key", "score"), ("run_id", "key", "value"))


def read(record: Mapping[str, Any], warn: Warn) -> Iterator[dict[str, Any]]:
    value = first(record, "value")
    by_model = first(record, "feedback_source.type") in ("model", "auto_eval")
    yield {
        "feedback_id": first(record, "id"),
        "run_id": first(record, "run_id", "trace_id", "session_id"),
        "trace_id": first(record, "trace_id"),
        "criterion": first(record, "key"),
        "rating": value if word_rating(value) else first(record, "score", "value"),
        "comment": first(record, "comment"),
        "expected": first(record, "correction"),
        "reviewer": first(record, "feedback_source.user_name", "feedback_source.user_id"),
        "source": "model-labelled" if by_model else None,
        "created_at": first(record, "created_at"),
        "input": first(record, "inputs", "input", "run.inputs"),
        "output": first(record, "outputs", "output", "run.outputs"),
    }

"""Arize Phoenix: annotations on spans, traces, sessions and documents, from its API or a dataframe."""

from collections.abc import Iterator, Mapping
from typing import Any

from sotu_tui.feedback.rows import first
from sotu_tui.files.decoding import Warn

SIGNS = (("annotator_kind",),)


def read(record: Mapping[str, Any], warn: Warn) -> Iterator[dict[str, Any]]:
    name, position = first(record, "annotation_name", "name"), first(record, "document_position")
    yield {
        "feedback_id": first(record, "id"),
        "run_id": first(record, "span_id", "context.span_id", "trace_id", "session_id"),
        "trace_id": first(record, "trace_id", "context.trace_id"),
        "criterion": name if position is None else f"{name}, document {position}",
        "rating": first(record, "result.label", "label", "result.score", "score"),
        "comment": first(record, "result.explanation", "explanation"),
        "reviewer": first(record, "user_id", "identifier"),
        "source": None if first(record, "annotator_kind") == "HUMAN" else "model-labelled",
        "created_at": first(record, "created_at"),
        "input": first(record, "attributes.input.value"),
        "output": first(record, "attributes.output.value"),
    }

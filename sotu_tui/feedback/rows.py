"""A row of a feedback file, and the names that its fields go by."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.feedback import cells
from sotu_tui.files.cells import parse_cell
from sotu_tui.files.source import Source
from sotu_tui.files.tables import fold_name

# Each column of an export, in order, with the other names that it may have in a file, best first.
EXPORTED: dict[str, tuple[str, ...]] = {
    "feedback_id": ("label id", "id"),
    "run_id": ("run", "turn id", "span id", "request id", "message id", "execução"),
    "task_id": ("task", "tarefa"),
    "rating": (
        *("avaliação", "usefulness", "user rating", "thumbs", "thumb", "thumbs up", "vote", "verdict"),
        *("useful", "helpful", "stars", "score", "label", "user feedback", "feedback"),
    ),
    "decision": ("decisão",),
    "edited": ("was edited", "editado"),
    "unsupported_claim": ("unsupported", "has unsupported claim"),
    "comment": ("comments", "comentário", "note", "notes", "reason", "explanation"),
    "created_at": ("created", "date", "timestamp", "data"),
    "status": (),
    "source": (),
    "provider": ("provider_used",),
    "run_unsupported_claims": (),
    "memory_id": (),
    "query": (),
    "format_version": (),
    "reviewer": (
        *("annotator", "rater", "labeler", "labeller", "reviewed by", "rated by", "reviewer name"),
        *("reviewer id", "reviewer email", "annotator id", "revisor", "author"),
    ),
    "criterion": ("metric",),
    "trace_id": (),
    "is_final": (),
}
# Stored only on request.
TEXTS: dict[str, tuple[str, ...]] = {
    "input": ("inputs", "question", "prompt", "user input", "user message", "instruction", "pergunta"),
    "output": ("outputs", "answer", "response", "completion", "reply", "actual output", "resposta"),
    "retrieved": (
        *("retrieved items", "retrieved contexts", "retrieved context", "retrieval context"),
        *("retrieved ids", "contexts", "context", "documents", "memories", "chunks"),
    ),
    "offered": ("offered tools", "tools offered", "retrieved tools", "tools"),
    "called": ("called tools", "tools called", "tool calls", "tool called", "tool"),
    "expected": ("expected tool", "expected output", "correct answer", "correction"),
}
# Who asked is stored with the texts. Where no column names a reviewer, they gave the rating too.
COLUMNS = EXPORTED | TEXTS | {"user": ("user id",)}
FIELD_OF = {fold_name(name): column for column, names in COLUMNS.items() for name in (column, *names)}


@dataclass(frozen=True, slots=True)
class RawRow:
    values: Mapping[str, Any]
    line: int | None = None
    place: str = ""  # where there are no lines: "item 3", or a table's row

    @property
    def where(self) -> str:
        return self.place or f"line {self.line}"

    def refusal(self, source: Source, column: str, problem: str, mend: str) -> InputError:
        return InputError(problem, mend=mend, **self.location(source, column))

    def location(self, source: Source, column: str) -> dict[str, Any]:
        field = ", ".join(filter(None, [self.place, column])) or None
        return {"path": source.path, "line": self.line, "field": field}


def is_filled(value: object) -> bool:
    return value not in (None, "", [], {})


def first(record: object, *paths: str) -> Any:
    """The first of these fields that has a value, in any letter case. A dot goes into an object."""
    if not isinstance(record := unpacked(record), Mapping):
        return None
    keys = _by_folded_name(tuple(record))
    for path in paths:
        outer, _, inner = path.partition(".")
        value = record.get(path, record.get(keys.get(cells.folded(path))))
        if value is None and inner:
            value = first(record.get(keys.get(cells.folded(outer))), inner)
        if is_filled(value):
            return value
    return None


def members(value: object) -> list[Any]:
    """A list, where a file has a list, one value or none."""
    value = unpacked(value)
    return value if isinstance(value, list) else [value] if is_filled(value) else []


def unpacked(value: object) -> Any:
    """A list or an object, even when it comes as the text of a table's cell."""
    try:
        return parse_cell(value) if isinstance(value, str) and value.startswith(("[", "{")) else value
    except InputError:
        return value


@lru_cache(maxsize=256)
def _by_folded_name(keys: tuple[str, ...]) -> dict[str, str]:
    return {fold_name(key): key for key in keys}

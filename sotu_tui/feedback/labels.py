"""A label: what someone said of a run or turn, of a recommendation, or of a memory item as evidence."""

import unicodedata
from dataclasses import dataclass, fields
from sqlite3 import Row
from typing import Any, Literal, Self, get_args

from sotu_tui.files.wording import shortened
from sotu_tui.privacy.redaction import digest, redact, safe_id
from sotu_tui.runs.excerpts import Excerpts

Rating = Literal["useful", "partial", "not_useful"]
Decision = Literal["accepted", "edited", "rejected", "ignored"]
# `pending` came from elsewhere and waits for review; `labelled` was given here, by someone who saw the run.
Status = Literal["pending", "labelled", "confirmed", "corrected", "deleted"]
LabelSource = Literal["person", "model-labelled", "imported", "memory", "application"]
SecondLook = Literal["conflict", "unsupported_claims", "contradiction"]

RATINGS: tuple[Rating, ...] = get_args(Rating)
DECISIONS: tuple[Decision, ...] = get_args(Decision)
STATUSES: tuple[Status, ...] = get_args(Status)
SOURCES: tuple[LabelSource, ...] = get_args(LabelSource)
SECOND_LOOKS: dict[SecondLook, str] = {
    "conflict": "the ratings disagree",
    "unsupported_claims": "rated useful, though the run has unsupported claims",
    "contradiction": "rated useful but rejected, or not useful but accepted",
}
VERDICT_FIELDS = ("rating", "decision", "edited", "unsupported_claim", "comment")
EVIDENCE_TASK = "memory_evidence"
RECOMMENDATION_TASK = "memory_recommendation"
LONGEST_COMMENT = 1000
LONGEST_WHOLE_QUERY_WORDS = 16


@dataclass(frozen=True, slots=True)
class Label:
    feedback_id: str
    run_id: str | None
    task_id: str
    created_at: str
    rating: Rating | None = None
    decision: Decision | None = None
    edited: bool = False
    unsupported_claim: bool = False
    comment: str = ""
    status: Status = "labelled"
    source: LabelSource = "person"
    second_look: SecondLook | None = None
    provider: str = ""
    run_unsupported_claims: int = 0
    memory_id: str | None = None
    query: str | None = None
    in_memory_file: bool = False
    reviewer: str = ""
    criterion: str = ""  # the question that the rating answers, where its source asks several
    trace_id: str = ""  # of the trace that the run is part of
    is_final: bool = False  # it settles its item, whose other labels remain as votes
    superseded: bool = False  # a final rating counts in its place
    target: str = ""  # what is rated, worked out when not given

    def __post_init__(self) -> None:
        if not self.target:
            target = f"recommendation {self.memory_id}" if self.kind == "recommendation" else self.run_id
            object.__setattr__(self, "target", target or _evidence_target(self.memory_id, self.query))

    @property
    def kind(self) -> Literal["run", "evidence", "recommendation"]:
        if self.run_id:
            return "run"
        return "recommendation" if self.task_id == RECOMMENDATION_TASK else "evidence"

    @property
    def item(self) -> tuple[str, str]:
        """Labels agree or conflict only when they answer one question about one thing."""
        return self.target, self.criterion

    @property
    def author(self) -> str:
        return self.reviewer or self.source

    @property
    def verdict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in VERDICT_FIELDS}

    @property
    def state(self) -> dict[str, Any]:
        """All that a review can change, and so all that history has to keep."""
        return self.verdict | {"status": self.status, "source": self.source}

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in LABEL_FIELDS if name != "target"} | {"kind": self.kind}

    @classmethod
    def from_row(cls, row: Row) -> Self:
        flags = {name: bool(row[name]) for name in _FLAGS}
        values: dict[str, Any] = {name: row[name] for name in LABEL_FIELDS} | flags
        return cls(**values)


LABEL_FIELDS = tuple(field.name for field in fields(Label))
_FLAGS = tuple(field.name for field in fields(Label) if field.type is bool)


def _evidence_target(memory_id: str | None, query: str | None) -> str:
    from sotu_tui.memory.feedback import query_key

    return f"evidence {memory_id} {digest(' '.join(sorted(query_key(query or ''))))[:16]}"


def safe_comment(text: str) -> str:
    """Redacted, then cut, until neither changes it: a cut can leave half a marker, which reads as a value."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").strip()
    for _ in range(4):
        if (safe := shortened(redact(text), LONGEST_COMMENT)) == text:
            break
        text = safe
    return text


def safe_reviewer(name: str) -> str:
    """An email address is not stored, but its owner must stay distinct, and recognisable to colleagues."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if safe_id(name) == name:
        return name
    return f"{name[:2].casefold()}…{digest(name.casefold())[:6]}" if "@" in name else safe_id(name)


def safe_query(query: str) -> str:
    """A whole job posting works as a query, so a long one is kept only as an excerpt."""
    words = redact(query).split()
    if len(words) <= LONGEST_WHOLE_QUERY_WORDS:
        return safe_comment(" ".join(words))
    return " ".join(Excerpts([query]).of(query).split()[:LONGEST_WHOLE_QUERY_WORDS])

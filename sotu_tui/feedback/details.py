"""All that a reviewer sees of one line of the queue."""

from dataclasses import dataclass
from typing import Any

from sotu_tui.feedback.history import Step
from sotu_tui.feedback.labels import Label
from sotu_tui.runs.records import RunRecord


@dataclass(frozen=True, slots=True)
class CitedItem:
    """A memory item, read from the memory file for display and redacted. It is never stored."""

    kind: str
    title: str
    excerpt: str
    confirmed: bool


@dataclass(frozen=True, slots=True)
class LabelDetails:
    label: Label | None
    run: RunRecord | None  # None for evidence, and for a run that was purged or never imported
    other_labels: list[Label]
    history: list[Step]
    items: dict[str, CitedItem]  # by reference, or by memory id

    def to_dict(self) -> dict[str, Any]:
        return {
            "label": self.label and self.label.to_dict(),
            "run": self.run and self.run.to_dict(),
            "other_labels": [label.to_dict() for label in self.other_labels],
            "history": [step.to_dict() for step in self.history],
            "items": self.items,
        }

"""One person's review of a workspace's labels. The Feedback screen and `sotu feedback` both go through it."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.details import CitedItem, LabelDetails
from sotu_tui.feedback.evidence import EvidenceLabels
from sotu_tui.feedback.exchange import ExportFormat, Imported, export_bytes, import_file
from sotu_tui.feedback.history import Step
from sotu_tui.feedback.labels import Label
from sotu_tui.feedback.outcomes import ASSOCIATION_ONLY, OutcomeRow, associate
from sotu_tui.feedback.queue import Queue, QueueFilter
from sotu_tui.feedback.summary import LabelSummary, summarise
from sotu_tui.files.roles import Role
from sotu_tui.files.wording import shortened
from sotu_tui.files.writing import write_atomic
from sotu_tui.memory.feedback import EvidenceFeedback
from sotu_tui.operations.review.store import open_run_store
from sotu_tui.privacy.redaction import redact
from sotu_tui.subjects import Subject
from sotu_tui.workspace.memory import open_workspace_memory
from sotu_tui.workspace.workspace import Workspace

_LONGEST_ITEM_EXCERPT = 400


@dataclass(frozen=True, slots=True)
class FeedbackSummary:
    labels: LabelSummary
    outcomes: list[OutcomeRow]

    def to_dict(self) -> dict[str, Any]:
        outcomes = {"note": ASSOCIATION_ONLY, "by_rating": [asdict(row) for row in self.outcomes]}
        return self.labels.to_dict() | {"outcomes": outcomes}


class Review:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.store = open_run_store(workspace)
        self.book = LabelBook(self.store, self._write_through)
        self.steps: list[Step] = []  # this person's own, so that undo never takes back another's work

    def queue(self, wanted: QueueFilter, *, with_unlabelled: bool = True) -> Queue:
        self._mirror()
        return Queue(self.store.database, wanted, with_unlabelled=with_unlabelled)

    def labels(self) -> list[Label]:
        self._mirror()
        return self.book.live()

    def find(self, typed_id: str) -> Label:
        self._mirror()
        return self.book.find(typed_id)

    def details(self, run_id: str | None, label: Label | None) -> LabelDetails:
        with self.store.database.reading():
            run = self.store.get(run_id) if run_id else None
            on_target = self.book.on_target(label.target if label else run_id or "")
            history = self.book.history(label.feedback_id) if label else []
        ids = {
            source.ref: source.ref for source in (run.evidence if run else ()) if source.origin == "memory"
        }
        if label and label.memory_id:
            ids[label.memory_id] = self._real_memory_id(label)
        return LabelDetails(
            label=label,
            run=run,
            other_labels=[one for one in on_target if not label or one.feedback_id != label.feedback_id],
            history=history,
            items={ref: item for ref, memory_id in ids.items() if (item := self._cited_item(memory_id))},
        )

    def judge(self, queue: Queue, position: int, **verdict: Any) -> Step | None:
        """Set part of the label on a line of the queue, making the label if there is none."""
        entry = queue.require(position)
        if entry.label:
            return self._took(self.book.amend(entry.label.feedback_id, **verdict))
        step = self.book.add(self.store.find(entry.run_id or ""), **verdict)
        queue.attach(position, step.feedback_id)
        return self._took(step)

    def confirm(self, label: Label) -> Step | None:
        return self._took(self.book.confirm(label.feedback_id))

    def delete(self, label: Label) -> Step | None:
        return self._took(self.book.delete(label.feedback_id))

    def undo(self) -> Step:
        """Take back this person's last step, and return it. One that cannot be taken back is dropped."""
        if not self.steps:
            raise InputError("There is no step left to take back")
        step = self.steps.pop()
        self.book.undo(step)
        return step

    def revert(self, label: Label) -> Step:
        """Take back a label's last change, even one from before a restart, and return it."""
        step = self.book.last_change(label.feedback_id)
        if step is None:
            raise InputError("This label has no change to take back")
        self.book.undo(step)
        self.steps = [own for own in self.steps if own.id != step.id]
        return step

    def rating_of(self, label: Label) -> EvidenceFeedback:
        """An evidence label as the memory file has it, with its whole query."""
        evidence: EvidenceLabels | None = self._evidence
        rating = evidence.item_of(label) if evidence else None
        if rating is None or not rating.query:
            raise InputError("The memory file does not hold the query of this label", mend="Rate it again")
        return rating

    def promote(self, label: Label) -> str:
        """Save a useful piece of evidence as the right answer to its query in the memory gold file."""
        from sotu_tui.operations.labels.saving import add_case

        if label.kind != "evidence" or label.rating != "useful" or label.status == "deleted":
            raise InputError("Only evidence that is rated useful can become a gold case")
        rating = self.rating_of(label)
        if not self._cited_item(rating.memory_id):
            raise InputError(f"The item '{label.memory_id}' is no longer in the memory file")
        source = "model-labelled" if label.source == "model-labelled" else "feedback"
        saved = add_case(self.workspace, Subject.MEMORY, rating.query, [rating.memory_id], source=source)
        if saved.change != "unchanged":
            self.book.save(label, label, "promoted to a gold case")
        return saved.message

    def summary(self, *, task: str | None = None, provider: str | None = None) -> FeedbackSummary:
        self._mirror()
        items = self._evidence.memory.store.searchable if self._evidence else ()
        return FeedbackSummary(
            summarise(self.store.database, task=task, provider=provider),
            associate(self.store.database, items, task=task, provider=provider),
        )

    def import_file(self, path: Path, progress: Progress | None = None) -> Imported:
        self._mirror()
        return import_file(self.book, path, progress)

    def export(self, path: Path, kind: ExportFormat | None = None) -> int:
        labels = self.labels()
        kind = kind or ("csv" if path.suffix.lower() == ".csv" else "jsonl")
        write_atomic(path, export_bytes(labels, kind), Role.FEEDBACK, private=True)
        return len(labels)

    @cached_property
    def _evidence(self) -> EvidenceLabels | None:
        """A memory file that cannot be read must not keep labels on runs from being reviewed."""
        try:
            return (
                EvidenceLabels(open_workspace_memory(self.workspace)) if self.workspace.memory_path else None
            )
        except InputError as error:
            self.workspace.notify_once(f"Labels on evidence may be out of date. {error}")
            return None

    def _mirror(self) -> None:
        if self._evidence and self.store.database.is_writable:
            try:
                self._evidence.mirror(self.book)
            except InputError as error:
                self.workspace.notify_once(f"Labels on evidence may be out of date. {error}")

    def _write_through(self, label: Label) -> None:
        if self._evidence is None:
            raise InputError(
                "This label lives in a memory file that is not open", mend="Name it with --memory"
            )
        self._evidence.write_through(label)

    def _real_memory_id(self, label: Label) -> str:
        """The store has a stand-in for an id that looks like a phone number; the memory file has the id."""
        with suppress(InputError):
            return self.rating_of(label).memory_id
        return label.memory_id or ""

    def _cited_item(self, ref: str) -> CitedItem | None:
        by_id = self._evidence.memory.store.by_id if self._evidence else {}
        item = by_id.get(ref) or by_id.get(ref.removeprefix("memory://"))
        if item is None:
            return None
        excerpt = shortened(" ".join(redact(item.content).split()), _LONGEST_ITEM_EXCERPT)
        return CitedItem(item.kind, redact(item.title), excerpt, item.confirmed)

    def _took(self, step: Step | None) -> Step | None:
        self.steps += [step] if step else []
        return step

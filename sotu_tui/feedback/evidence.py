"""Labels on evidence live in the memory file, where they move scores; the store mirrors them for review."""

from dataclasses import replace

from sotu_tui.errors import InputError
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.labels import EVIDENCE_TASK, Label, Rating, safe_query
from sotu_tui.memory.feedback import EvidenceFeedback
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.memory import Memory
from sotu_tui.privacy.redaction import safe_id
from sotu_tui.runs.records import timestamp

_LEFT = "left the memory file"
_Change = tuple[Label, Label, str]  # before, after, and what history calls it


class EvidenceLabels:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._removed: dict[str, list[MemoryItem]] = {}  # whole, for undo: the store has only an excerpt
        self._indexed: tuple[MemoryItem, ...] = ()
        self._by_label_id: dict[str, EvidenceFeedback] = {}

    def item_of(self, label: Label) -> EvidenceFeedback | None:
        """The feedback item behind a label, as the file has it now."""
        return self._items().get(label.feedback_id)

    def mirror(self, book: LabelBook) -> None:
        """Follow the file: its ratings win, and the review status of each stays."""
        if not any(self._differences(book)):
            return
        with book.database.writing():
            new, changed = self._differences(book)  # again, now that no other workbench can write
            book.insert([_label(key, item, book.now()) for key, item in new.items()], "rated in memory")
            for before, after, action in changed:
                book.save(before, after, action)

    def write_through(self, label: Label) -> None:
        """Make the file agree with a label that was corrected, deleted or restored."""
        item = self.item_of(label)
        if label.status == "deleted":
            if item:
                self._removed[label.feedback_id] = self.memory.delete(item.id)
        elif item is None:
            if label.feedback_id not in self._removed:
                problem = "This rating has left the memory file, and only an excerpt of it is kept here"
                raise InputError(problem, mend="Rate the evidence again on the Memory screen")
            self.memory.restore(self._removed[label.feedback_id])
        elif _rating(item) != label.rating:
            self.memory.change_feedback(item.id, label.rating == "useful")

    def _items(self) -> dict[str, EvidenceFeedback]:
        self.memory.store.refresh()
        if (ratings := self.memory.store.ratings) is not self._indexed:
            found = map(EvidenceFeedback.from_item, ratings)
            self._by_label_id = {safe_id(item.id): item for item in found if item.memory_id}
            self._indexed = ratings
        return self._by_label_id

    def _differences(self, book: LabelBook) -> tuple[dict[str, EvidenceFeedback], list[_Change]]:
        items = dict(self._items())
        changed = []
        for label in book.where("kind = 'evidence'"):
            item = items.pop(label.feedback_id, None)
            if item is None:
                if label.in_memory_file and label.status != "deleted":
                    changed.append((label, replace(label, status="deleted"), _LEFT))
            elif label.status == "deleted" or not label.in_memory_file:
                changed.append((label, _returned(label, item, book), "found in the memory file"))
            elif label.rating != _rating(item):
                after = replace(label, rating=_rating(item), status="pending")
                changed.append((label, after, "changed in the memory file"))
        taken = {key for key in items if book.get(key)}  # by a label on a run
        return {key: item for key, item in items.items() if key not in taken}, changed


def _returned(label: Label, item: EvidenceFeedback, book: LabelBook) -> Label:
    """A file that was swapped out and back must not cost its labels their review."""
    status = label.status
    if status == "deleted":
        last = book.history(label.feedback_id)[-1:]
        status = next(
            (step.before["status"] for step in last if step.action == _LEFT and step.before), "pending"
        )
    return replace(
        label,
        rating=_rating(item),
        status=status if label.rating == _rating(item) else "pending",
        query=safe_query(item.query),
        in_memory_file=True,
    )


def _label(feedback_id: str, item: EvidenceFeedback, now: str) -> Label:
    return Label(
        feedback_id=feedback_id,
        run_id=None,
        task_id=EVIDENCE_TASK,
        created_at=timestamp(item.created_at) if item.created_at else now,
        rating=_rating(item),
        status="pending",
        source="model-labelled" if "model-labelled" in item.source else "memory",
        memory_id=safe_id(item.memory_id),
        query=safe_query(item.query),
        in_memory_file=True,
    )


def _rating(item: EvidenceFeedback) -> Rating:
    return "useful" if item.useful else "not_useful"

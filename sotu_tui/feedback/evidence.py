"""Labels on evidence and on recommendations live in the memory file; the store mirrors them for review."""

from dataclasses import replace

from sotu_tui.errors import InputError
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.labels import (
    EVIDENCE_TASK,
    RECOMMENDATION_TASK,
    Label,
    Rating,
    safe_comment,
    safe_query,
)
from sotu_tui.memory.feedback import EvidenceFeedback
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.memory import Memory
from sotu_tui.privacy.redaction import safe_id
from sotu_tui.runs.records import timestamp

_LEFT = "left the memory file"
_RATINGS_BY_TAG: dict[str, Rating] = {"yes": "useful", "partial": "partial", "no": "not_useful"}
_Change = tuple[Label, Label, str]  # before, after, and what history calls it


class EvidenceLabels:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._removed: dict[str, list[MemoryItem]] = {}  # whole, for undo: the store has only an excerpt
        self._indexed: tuple[object, object] = (None, None)
        self._by_label_id: dict[str, tuple[MemoryItem, Rating]] = {}

    def item_of(self, label: Label) -> EvidenceFeedback | None:
        """The rating behind a label on evidence, as the file has it now."""
        found = self._items().get(label.feedback_id)
        return EvidenceFeedback.from_item(found[0]) if found and label.kind == "evidence" else None

    def mirror(self, book: LabelBook) -> None:
        """Follow the file: its ratings win, and the review status of each stays."""
        if not any(self._differences(book)):
            return
        with book.database.writing():
            new, changed = self._differences(book)  # again, now that no other workbench can write
            book.insert(new, "rated in memory")
            for before, after, action in changed:
                book.save(before, after, action)

    def write_through(self, label: Label) -> None:
        """Make the file agree with a label that was corrected, deleted or restored."""
        item, rating = self._items().get(label.feedback_id, (None, None))
        if label.status == "deleted":
            if item:
                self._removed[label.feedback_id] = self.memory.delete(item.id)
        elif item is None:
            if label.feedback_id not in self._removed:
                problem = "This rating was removed from the memory file, and cannot be restored"
                raise InputError(problem, mend="Rate it again on the Memory screen")
            self.memory.restore(self._removed[label.feedback_id])
        elif rating != label.rating:
            self.memory.change_feedback(item.id, label.rating == "useful")

    def _items(self) -> dict[str, tuple[MemoryItem, Rating]]:
        store = self.memory.store
        store.refresh()
        if store.ratings is not self._indexed[0] or store.searchable is not self._indexed[1]:
            self._indexed = store.ratings, store.searchable
            items = (*store.ratings, *(item for item in store.searchable if item.kind == "feedback"))
            self._by_label_id = {
                safe_id(item.id): (item, rating)
                for item in items
                if item.source_id and (rating := _rating(item))
            }
        return self._by_label_id

    def _differences(self, book: LabelBook) -> tuple[list[Label], list[_Change]]:
        items = dict(self._items())
        changed = []
        for label in book.where("kind != 'run'"):
            item, rating = items.pop(label.feedback_id, (None, None))
            if item is None:
                if label.in_memory_file and label.status != "deleted":
                    changed.append((label, replace(label, status="deleted"), _LEFT))
            elif label.status == "deleted" or not label.in_memory_file:
                changed.append(
                    (label, _returned(label, _label(item, book), book), "found in the memory file")
                )
            elif label.rating != rating:
                after = replace(label, rating=rating, status="pending")
                changed.append((label, after, "changed in the memory file"))
        taken = {key for key in items if book.get(key)}  # by a label on a run
        return [_label(item, book) for key, (item, _) in items.items() if key not in taken], changed


def _returned(label: Label, in_file: Label, book: LabelBook) -> Label:
    """A file that was swapped out and back must not cost its labels their review."""
    status = label.status
    if status == "deleted":
        last = book.history(label.feedback_id)[-1:]
        status = next(
            (step.before["status"] for step in last if step.action == _LEFT and step.before), "pending"
        )
    return replace(
        label,
        rating=in_file.rating,
        status=status if label.rating == in_file.rating else "pending",
        query=in_file.query,
        in_memory_file=True,
    )


def _label(item: MemoryItem, book: LabelBook) -> Label:
    is_evidence = item.is_evidence_feedback
    return Label(
        feedback_id=safe_id(item.id),
        run_id=None,
        task_id=EVIDENCE_TASK if is_evidence else RECOMMENDATION_TASK,
        created_at=timestamp(item.created_at) if item.created_at else book.now(),
        rating=_rating(item),
        comment="" if is_evidence else safe_comment(item.content),
        status="pending",
        source="model-labelled" if "model-labelled" in item.source else "memory",
        memory_id=safe_id(item.source_id or ""),
        query=safe_query(EvidenceFeedback.from_item(item).query) if is_evidence else None,
        in_memory_file=True,
    )


def _rating(item: MemoryItem) -> Rating | None:
    if item.is_evidence_feedback:
        return "useful" if EvidenceFeedback.from_item(item).useful else "not_useful"
    return next((rating for tag, rating in _RATINGS_BY_TAG.items() if tag in item.folded_tags), None)

"""Changes to the memory, written in the background and in order. Each can be undone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sotu_tui.career.memory import CareerMemory
from sotu_tui.errors import InputError
from sotu_tui.files.wording import shortened
from sotu_tui.memory.items import MemoryItem
from sotu_tui.retrievers.scope import Scope, scope_as_dict
from sotu_tui.ui.view_model import Failed, Services
from sotu_tui.workspace.memory import open_workspace_memory


@dataclass(frozen=True, slots=True)
class Change:
    message: str
    undo: Callable[[], object]
    new_id: str | None = None  # the item that the cursor goes to


class MemoryEditor:
    def __init__(self, screen: Services, select: Callable[[str], object]) -> None:
        self.screen, self._select = screen, select
        self._made: list[Change] = []  # changed only by the writes, so an undo typed ahead finds its change
        self._unsaved = 0

    def can_undo(self) -> bool:
        return bool(self._made or self._unsaved)

    def action_undo(self) -> None:
        def undo() -> str:
            if not self._made:
                return "Nothing is left to undo."
            self._made[-1].undo()
            message = self._made.pop().message
            return f"Undone: {message[0].lower()}{message[1:]}."

        self.screen.write("the undo", undo, self._report)

    def make(self, what: str, change: Callable[[], Change], failed: Failed = None) -> None:
        def write() -> Change:
            self._made.append(change())
            return self._made[-1]

        def done(made: Change) -> None:
            self._unsaved -= 1
            if made.new_id:
                self._select(made.new_id)
            self._report(f"{made.message}.")

        def give_up(error: InputError) -> None:
            self._unsaved -= 1
            if failed:
                failed(error)

        self._unsaved += 1
        self.screen.write(what, write, done, failed=give_up)

    def change(self, what: str, change: Callable[[CareerMemory], Change], failed: Failed = None) -> None:
        workspace = self.screen.workspace
        self.make(what, lambda: change(open_workspace_memory(workspace)), failed)

    def rate(self, item: MemoryItem, query: str, useful: bool) -> None:
        """The same verdict again takes the rating back."""

        def rate(memory: CareerMemory) -> Change:
            earlier = memory.feedback_on(item.id, query)
            before = [memory.require(earlier.id)] if earlier else []
            if earlier and earlier.useful == useful:
                memory.delete(earlier.id)
                return Change(f"Removed the rating of “{short_name(item)}”", partial(memory.restore, before))
            given = memory.give_feedback(item.id, useful, query)
            undo = partial(memory.restore, before) if before else partial(remove, memory, [given.id])
            return Change(f"Marked “{short_name(item)}” {'useful' if useful else 'not useful'}", undo)

        self.change(f"the rating of “{short_name(item)}”", rate)

    def rate_returned(self, item: MemoryItem, query: str, useful: bool) -> None:
        workspace, name = self.screen.workspace, short_name(item)

        def rate() -> Change:
            from sotu_tui.operations.review.returned import rate_returned

            stands, undo = rate_returned(workspace, item.id, query, useful)
            marked = f"Marked “{name}” {'useful' if useful else 'not useful'}, in the Feedback queue"
            return Change(marked if stands else f"Removed the rating of “{name}”", undo)

        self.make(f"the rating of “{name}”", rate)

    def add(self, kind: str, title: str, content: str, failed: Failed = None, *, where: Scope = ()) -> None:
        def add(memory: CareerMemory) -> Change:
            known = dict(memory.store.by_id)
            item = memory.add(kind, title, content, metadata={} if memory.is_career else scope_as_dict(where))
            if before := known.get(item.id):
                return Change(f"Merged into “{short_name(item)}”", partial(memory.restore, [before]), item.id)
            return Change(f"Added “{short_name(item)}”", partial(remove, memory, [item.id]), item.id)

        self.change("the new item", add, failed)

    def confirm(self, item: MemoryItem) -> None:
        self._alter(item, "Confirmed", lambda memory: memory.confirm(item.id))

    def edit(self, item: MemoryItem, name: str, value: str, failed: Failed = None) -> None:
        values: dict[str, Any] = {name: value.split(",") if name == "tags" else value}
        self._alter(item, f"Changed the {name} of", lambda memory: memory.edit(item.id, **values), failed)

    def delete(self, item: MemoryItem) -> None:
        def delete(memory: CareerMemory) -> Change:
            undo = partial(memory.restore, memory.delete(item.id))
            if memory.store.is_beside(item.id):
                return Change(f"Hid “{short_name(item)}”, which {memory.path.name} still holds", undo)
            return Change(f"Deleted “{short_name(item)}”", undo)

        self.change(f"the deletion of “{short_name(item)}”", delete)

    def _alter(
        self, item: MemoryItem, verb: str, alter: Callable[[CareerMemory], object], failed: Failed = None
    ) -> None:
        def change(memory: CareerMemory) -> Change:
            before = memory.require(item.id)
            alter(memory)
            return Change(f"{verb} “{short_name(item)}”", partial(memory.restore, [before]))

        self.change(f"“{short_name(item)}”", change, failed)

    def _report(self, message: str) -> None:
        self.screen.say(message)
        self.screen.files_changed()


def short_name(item: MemoryItem) -> str:
    return shortened(item.title or item.text, 40)


def remove(memory: CareerMemory, memory_ids: Sequence[str]) -> None:
    memory.delete(*filter(memory.get, memory_ids))

"""The part of the Memory screen that writes: ratings, items and weights. Each change can be undone."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from sotu_tui.basics import Progress
from sotu_tui.career.memory import CareerMemory
from sotu_tui.career.profile import consolidate, write_profile
from sotu_tui.files.decoding import read_text
from sotu_tui.files.wording import counted, shortened
from sotu_tui.memory.items import KINDS, MemoryItem
from sotu_tui.operations.memory_search import NOT_IN_FILE
from sotu_tui.subjects import Subject
from sotu_tui.ui.dialogs import Choice, Confirm, Pick, Prompt
from sotu_tui.ui.paths import typed_path
from sotu_tui.ui.screens.memory.searching import SearchingPane
from sotu_tui.ui.text import Piece, line
from sotu_tui.workspace import overlay
from sotu_tui.workspace.memory import open_workspace_memory

if TYPE_CHECKING:
    from sotu_tui.operations.fixing.effect import Effect


class ChangingPane(SearchingPane):
    def __init__(self) -> None:
        super().__init__()
        self.undos: list[tuple[str, Callable[[], object]]] = []

    @property
    def memory(self) -> CareerMemory:
        return open_workspace_memory(self.workspace)

    @property
    def selected_item(self) -> MemoryItem | None:
        row = self.evidence.selected
        return row.item if row and row.item.kind != NOT_IN_FILE else None

    def changed(self, message: str, undo: Callable[[], object]) -> None:
        self.undos.append((message, undo))
        self.say(f"{message}.")
        self.files_changed()

    def action_undo(self) -> None:
        message, undo = self.undos[-1]
        undo()
        self.undos.pop()
        self.say(f"Undone: {message[0].lower()}{message[1:]}.")
        self.files_changed()

    def rate(self, item: MemoryItem, query: str, useful: bool) -> None:
        """The same verdict again takes the rating back."""
        memory = self.memory
        earlier = memory.feedback_on(item.id, query)
        before = [memory.require(earlier.id)] if earlier else []
        if earlier and earlier.useful == useful:
            memory.delete(earlier.id)
            self.changed(f"Removed the rating of “{_name(item)}”", partial(memory.restore, before))
            return
        given = memory.give_feedback(item.id, useful, query)
        undo = partial(memory.restore, before) if before else partial(_remove, memory, [given.id])
        self.changed(f"Marked “{_name(item)}” {'useful' if useful else 'not useful'}", undo)

    def action_confirm(self) -> None:
        if item := self.selected_item:
            before = self.memory.require(item.id)
            self.memory.confirm(item.id)
            self.changed(f"Confirmed “{_name(item)}”", partial(self.memory.restore, [before]))

    def action_add(self) -> None:
        def add(kind: str, title: str, content: str) -> None:
            memory = self.memory
            before = dict(memory.store.by_id)
            item = memory.add(kind, title, content)
            self.wanted_id = item.id
            if item.id in before:
                self.changed(f"Merged into “{_name(item)}”", partial(memory.restore, [before[item.id]]))
            else:
                self.changed(f"Added “{_name(item)}”", partial(_remove, memory, [item.id]))

        def ask_content(kind: str, title: str) -> None:
            self.call_next(self.ask, Prompt("Content", partial(add, kind, title)))

        def ask_title(kind: str) -> None:
            self.ask(Prompt("Title", partial(ask_content, kind), hint='For a job: "Role - Company".'))

        self.ask(Pick("Add an item of kind", [Choice(kind, kind) for kind in KINDS], ask_title))

    def action_edit(self) -> None:
        if (item := self.selected_item) is None:
            return
        # The box holds one line, so a line break is written as its sign.
        values = {
            "title": item.title,
            "content": item.content.replace("\n", "↵"),
            "tags": ", ".join(item.tags),
        }

        def save(name: str, typed: str) -> None:
            before = self.memory.require(item.id)
            self.memory.edit(
                item.id, **{name: typed.split(",") if name == "tags" else typed.replace("↵", "\n")}
            )
            self.changed(f"Changed the {name} of “{_name(item)}”", partial(self.memory.restore, [before]))

        def ask(name: str) -> None:
            self.ask(Prompt(name.capitalize(), partial(save, name), value=values[name]))

        self.ask(Pick("Edit", [Choice(name, name, value[:200]) for name, value in values.items()], ask))

    def action_delete(self) -> None:
        if (item := self.selected_item) is None:
            return

        def delete() -> None:
            self.changed(
                f"Deleted “{_name(item)}”", partial(self.memory.restore, self.memory.delete(item.id))
            )

        self.ask(Confirm("Delete this item and its ratings?", [_name(item)], delete))

    def action_ingest(self) -> None:
        def ingest(typed: str) -> None:
            from sotu_tui.career.transfer import ingest_resume

            path, memory = typed_path(typed), self.memory
            added = [item.id for item in ingest_resume(memory, read_text(path), path.name).added]
            self.wanted_id = next(iter(added), None)
            self.changed(f"Added {counted(len(added), 'unconfirmed fact')}", partial(_remove, memory, added))

        hint = "Plain text or Markdown. Its facts stay unconfirmed until you confirm them."
        self.ask(Prompt("Résumé to ingest", ingest, hint=hint, paths=True))

    def action_profile(self) -> None:
        memory = self.memory

        def offer(profile: dict[str, object]) -> None:
            def save() -> None:
                write_profile(memory.profile_path, profile)
                self.say(f"Wrote {memory.profile_path}.")

            lines: list[Piece] = [
                line(
                    (f"{name.replace('_', ' ')}:  ", "muted"),
                    "; ".join(value) if isinstance(value, list) else str(value),
                )
                for name, value in profile.items()
            ]
            self.ask(Confirm("Save this profile?", lines, save))

        self.work("profile", lambda _: consolidate(memory.items), offer, label="Consolidating")

    def action_save_gold(self) -> None:
        from sotu_tui.operations.labels.saving import add_case

        if row := self.evidence.selected:
            self.box.remember()
            self.say(add_case(self.workspace, Subject.MEMORY, self.shown_query, [row.item.id]).message)

    def action_save_weights(self) -> None:
        workspace, edits, k, weights = self.workspace, self.weights.edits, self.k, self.weights
        lines: list[Piece] = [
            f"{name}: {weights.saved[name]:g} → {value:g}" for name, value in weights.moved.items()
        ]

        def measure(progress: Progress) -> "Effect | None":
            from sotu_tui.operations.fixing.whatif import WhatIf
            from sotu_tui.workspace.assembly import open_gold

            gold = workspace.gold_path(Subject.MEMORY)
            if gold is None or not gold.exists():
                return None
            return WhatIf(workspace, Subject.MEMORY, open_gold(workspace, Subject.MEMORY), k).effect(
                edits, progress
            )

        def save() -> None:
            batch = overlay.accept(workspace, edits)
            message = f"Saved {counted(len(edits), 'weight')} in {workspace.overlay_path.name}"
            self.changed(message, partial(overlay.undo, workspace, batch))

        def offer(effect: "Effect | None") -> None:
            measured = (
                f"On the gold queries at K={k}: {effect.reading}" if effect else "The effect is not measured."
            )
            self.ask(Confirm("Save these weights?", [*lines, "", measured], save))

        self.work("measure", measure, offer, label="Measuring the effect", failed=lambda _: offer(None))


def _name(item: MemoryItem) -> str:
    name = item.title or item.id
    return shortened(name, 40)


def _remove(memory: CareerMemory, memory_ids: Sequence[str]) -> None:
    memory.delete(*filter(memory.get, memory_ids))

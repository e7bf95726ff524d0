"""From a failure to an accepted fix: a proposal, or edits of the user's own, preview, and undo."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.split import is_held_out
from sotu_tui.operations.fixing.edits import (
    TextKind,
    current_weights,
    describe,
    require_editable,
    text_edit,
    weight_edit,
    weight_meanings,
)
from sotu_tui.operations.fixing.effect import Effect
from sotu_tui.operations.fixing.proposals import Proposer
from sotu_tui.operations.fixing.whatif import WhatIf
from sotu_tui.ui.dialogs import Choice, Confirm, Pick, Prompt
from sotu_tui.ui.screens.failures.fix_list import FixList
from sotu_tui.ui.screens.failures.preview import Preview
from sotu_tui.ui.text import line
from sotu_tui.workspace.overlay import Edit, accept, read_edits, undo
from sotu_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from sotu_tui.ui.screens.failures.pane import FailuresPane

T = TypeVar("T")
_LEAK_HINT = "This case is held out: an edit made from it counts it as leaked."


class Fixing:
    def __init__(self, pane: "FailuresPane") -> None:
        self.pane = pane
        self.list = FixList(pane)
        self._proposer: Proposer | None = None
        self._obstacle = ""
        self._preview: Preview | None = None
        self._wants_preview = False  # Enter came before the proposals did
        self._last_query: GoldQuery | None = None
        self._accepted: list[tuple[int, tuple[Edit, ...]]] = []

    @property
    def is_possible(self) -> bool:
        return self._proposer is not None

    def start_over(self, proposer: Proposer | None, obstacle: str) -> None:
        """The files have changed, so every measurement is void."""
        self._proposer, self._obstacle = proposer, obstacle
        self.pane.set_class(bool(obstacle), "-unfixable")
        if self._preview and proposer:
            self._preview.action_close()
            self.pane.warn("The files changed during the preview, so it was closed. Nothing was accepted.")

    def propose(self) -> None:
        query = self.pane.selected_query
        self._wants_preview &= query == self._last_query  # a reload keeps the wish; a step drops it
        self._last_query = query
        if query and self._proposer:
            self.list.propose(self._proposer, query, self._drafted)
        else:
            self.list.say_why_none(self._obstacle if query else "")

    def can_preview(self) -> bool:
        is_coming = self.pane.is_working("draft") or self.pane.reading.is_under_way
        return not self.pane.typing and (self.list.selected is not None or is_coming)

    def action_preview(self) -> None:
        self.pane.reading.once_read(self._preview_selected)

    def can_alias(self) -> bool:
        return self.pane.selected_query is not None

    can_example = can_weight = can_alias

    def action_alias(self) -> None:
        self._ask_for_text("alias")

    def action_example(self) -> None:
        self._ask_for_text("example")

    def action_weight(self) -> None:
        pane, query = self.pane, self.pane.selected_query
        workspace = self._editable("weight")
        weights = current_weights(workspace, pane.subject)

        def ask_for_value(name: str) -> None:
            def answered(text: str) -> None:
                self._open_preview([weight_edit(workspace, pane.subject, name, text, query)])

            hint = f"It is {weights[name]:g} now. {_LEAK_HINT if query and is_held_out(query) else ''}"
            pane.ask(Prompt(f"Weight of {name}", answered, hint=hint, placeholder=f"{weights[name]:g}"))

        meanings = weight_meanings(pane.subject)
        choices = [Choice(name, name, meanings[name], f"{value:g}") for name, value in weights.items()]
        pane.ask(Pick("Which weight?", choices, ask_for_value))

    def can_tune(self) -> bool:
        return self.pane.book is not None

    def action_tune(self) -> None:
        from sotu_tui.operations.fixing.tune import tune

        whatif, seed = self._require("weight"), self.pane.workspace.settings.evaluation.seed
        preview = self._ask_preview(())
        self._work_for(
            preview,
            "Tuning",
            lambda progress: tune(whatif, seed=seed, progress=progress),
            lambda tuned: preview.show_effect(tuned.effect, tuned.reading),
        )

    def action_undo(self) -> None:
        """An edit accepted on this screen goes at once; any other is named first."""
        stored = read_edits(self.pane.workspace.overlay_path)
        if not stored:
            raise InputError("There is no accepted edit to undo")
        while self._accepted:
            batch, edits = self._accepted[-1]
            if tuple(edit.model_copy(update={"batch": 0}) for edit in stored if edit.batch == batch) == edits:
                self._undo(batch)
                return
            self._accepted.pop()
        last = stored[-1].batch
        named = describe([edit for edit in stored if edit.batch == last] if last else stored[-1:])
        self.pane.ask(Confirm("Take back the last accepted edit?", [named], lambda: self._undo(last)))

    def _preview_selected(self) -> None:
        if (proposal := self.list.selected) is None:
            self._wants_preview = True
        else:
            self._open_preview(proposal.edits)

    def _undo(self, batch: int) -> None:
        self.pane.say(f"Took back the {describe(undo(self.pane.workspace, batch))}")
        self._files_changed()

    def _drafted(self) -> None:
        wanted, self._wants_preview = self._wants_preview, False
        if wanted and self.list.items and self.pane.display and not self.pane.workbench.dialogs:
            self.action_preview()
        elif self._preview is None:
            self.list.measure()

    def _editable(self, kind: str) -> Workspace:
        """Also while the files are read again, so that the text typed after a key never lands on the list."""
        workspace = self.pane.book.workspace if self.pane.book else self.pane.workspace
        require_editable(workspace, self.pane.subject, kind)
        return workspace

    def _require(self, kind: str) -> WhatIf:
        self._editable(kind)
        if self._proposer is None:
            raise InputError(self._obstacle or "The files are still being read", mend="Try it again")
        return self._proposer.whatif

    def _ask_for_text(self, kind: TextKind) -> None:
        pane, query = self.pane, self.pane.selected_query
        workspace = self._editable(kind)
        if query is None or not query.primary:
            raise InputError("This case expects no tool", mend="Correct its label first")

        def ask(tool: str) -> None:
            def answered(text: str) -> None:
                self._open_preview([text_edit(workspace, pane.subject, kind, tool, text, query)])

            hint = line(*([(f"{_LEAK_HINT}  ", "warn")] if is_held_out(query) else []), query.query[:300])
            start = query.query if kind == "example" and not is_held_out(query) else ""
            pane.ask(Prompt(f"New {kind} for {tool}", answered, value=start, hint=hint))

        if len(query.primary) == 1:
            ask(query.primary[0])
        else:
            pane.ask(
                Pick(
                    f"Which tool gets the {kind}?",
                    [Choice(name, name) for name in _missing_first(pane, query)],
                    ask,
                )
            )

    def _open_preview(self, edits: Sequence[Edit]) -> None:
        whatif, query = self._require(edits[0].kind), self.pane.selected_query
        preview = self._ask_preview(edits)
        known = next((proposal for proposal in self.list.items if proposal.edits == preview.edits), None)
        if known:
            preview.show_move(known.move)
        elif query:
            self.pane.work(
                "move", lambda _: whatif.move(query, edits), preview.show_move, failed=lambda _: None
            )
        if effect := whatif.known_effect(edits):
            preview.show_effect(effect)
        else:
            self._work_for(
                preview, "Measuring", lambda progress: whatif.effect(edits, progress), preview.show_effect
            )

    def _ask_preview(self, edits: Sequence[Edit]) -> Preview:
        caution = self.pane.book and self.pane.book.measuring_note
        self.list.pause()
        self._preview = Preview(edits, caution=caution or "", on_yes=self._accept, on_close=self._discarded)
        self.pane.ask(self._preview)
        return self._preview

    def _work_for(
        self, preview: Preview, label: str, work: Callable[[Progress], T], done: Callable[[T], object]
    ) -> None:
        def failed(error: InputError) -> None:
            preview.action_close()
            self.pane.complain(error)

        self.pane.work("preview", work, done, label=label, failed=failed)

    def _discarded(self) -> None:
        self._preview = None
        self.pane.cancel_work("preview")
        self.pane.cancel_work("move")
        self.list.measure()

    def _accept(self, effect: Effect) -> None:
        self._accepted.append((accept(self.pane.workspace, effect.edits), effect.edits))
        self._preview = None
        self.pane.cancel_work("move")
        self.pane.say(
            f"Accepted into {self.pane.workspace.overlay_path.name}: {len(effect.fixed):,} fixed, "
            f"{len(effect.broken):,} broken. {self.pane.key_of('undo')} undoes it."
        )
        self._files_changed()

    def _files_changed(self) -> None:
        """At once, so that a key typed ahead meets no measurement of the files as they were."""
        self._proposer, self._obstacle = None, ""
        self.propose()
        self.pane.workbench.check_files()


def _missing_first(pane: "FailuresPane", query: GoldQuery) -> list[str]:
    missing = pane.cases.selected.missing if pane.cases.selected else ()
    return sorted(query.primary, key=lambda name: name not in missing)

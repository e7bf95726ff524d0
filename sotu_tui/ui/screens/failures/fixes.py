"""From a failure to an accepted fix: its proposals, the preview of an edit, accepting and undoing."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.operations.fixing.edits import describe
from sotu_tui.operations.fixing.effect import Effect, Move
from sotu_tui.operations.fixing.proposals import Proposals, Proposer
from sotu_tui.operations.fixing.tune import Tuned, tune
from sotu_tui.operations.fixing.whatif import WhatIf
from sotu_tui.ui.view_model import Services
from sotu_tui.workspace.overlay import Edit, accept, read_edits, undo

T = TypeVar("T")
Edits = tuple[Edit, ...]
_REST_SECONDS = 0.12  # someone who steps past a case wants no proposals for it


class FailuresView(Services, Protocol):
    @property
    def is_in_front(self) -> bool: ...
    def draw(self) -> None: ...
    def files_written(self) -> None: ...


@dataclass(frozen=True)
class Preview:
    edits: Edits = ()
    move: Move | None = None  # of the selected case
    effect: Effect | None = None
    summary: str = ""  # in place of the effect's own

    @classmethod
    def of(cls, tuned: Tuned) -> "Preview":
        return cls(tuned.effect.edits, None, tuned.effect, tuned.conclusion)


class FixesModel:
    def __init__(self, view: FailuresView) -> None:
        self._view = view
        self.proposer: Proposer | None = None
        self.obstacle = ""  # why there is no proposer
        self.proposals: Proposals | None = None
        self.why_none = ""
        self.share_measured = 0.0
        self.preview: Preview | None = None
        self._query: GoldQuery | None = None
        self._wants_preview = False  # Enter came before the proposals did
        self._saving = 0  # changes to the overlay that are under way
        self._accepted: list[tuple[int, Edits]] = []  # only writes touch it, so it keeps their order

    @property
    def is_coming(self) -> bool:
        return self._view.is_working("draft") or self._saving > 0

    @property
    def has_accepted(self) -> bool:
        return bool(self._accepted)

    @property
    def is_on_request(self) -> bool:
        """Each edit tried restarts the user's retriever, which may be slow or cost money."""
        return bool(self._query and self.proposer and self.proposer.whatif.restarts and not self.proposals)

    def start_over(self, proposer: Proposer | None, obstacle: str = "") -> None:
        """The files have changed, so every measurement is void."""
        if self.proposer and self.proposer.whatif.restarts:
            threading.Thread(target=self.proposer.whatif.close).start()
        self.proposer, self.obstacle, self.proposals = proposer, obstacle, None
        if self.preview:
            self.discard()
            self._view.warn("The files changed during the preview, so it was closed. Nothing was accepted.")

    def propose(self, query: GoldQuery | None) -> None:
        self._wants_preview &= query == self._query  # a reload keeps the wish; a step drops it
        self._query, proposer = query, self.proposer
        self._view.cancel_work("draft")
        self._view.cancel_work("measure")
        self.proposals, self.why_none = None, self.obstacle if query else ""
        if self.is_on_request and not self._wants_preview:
            self.why_none = (
                f"{self._view.key_of('preview')} looks for fixes, restarting your retriever for each."
            )
        elif query and proposer and not self._saving:

            def draft(progress: Progress) -> Proposals:
                time.sleep(_REST_SECONDS)
                progress(0, 1)
                return proposer.draft(query)

            self.why_none = "Looking for fixes…"
            self._view.work("draft", draft, self._show_proposals, failed=self._show_error)

    def show_progress(self) -> None:
        if self.proposer and self.proposals and self._view.is_working("measure"):
            known = self.proposer.whatif.known_effect
            ranked = tuple(replace(each, effect=known(each.edits)) for each in self.proposals.ranked)
            self.proposals = replace(self.proposals, ranked=ranked)
            self._view.draw()

    def preview_proposal(self, index: int) -> None:
        if self.proposals and self.proposals.ranked:
            proposal = self.proposals.ranked[index]
            self._measure(Preview(proposal.edits, proposal.move))
        else:
            self._wants_preview = True
            if self.is_on_request and not self.is_coming:
                self.propose(self._query)
                self._view.draw()

    def preview_edit(self, make: Callable[[], Edit], refused: Callable[[InputError], object]) -> None:
        """`make` checks the user's own edit against the files, so it runs behind the open preview."""
        whatif, query = self._whatif(), self._query

        def prepare(_: Progress) -> Preview:
            edits = (make(),)
            return Preview(edits, whatif.move(query, edits) if query else None)

        self._open(Preview(), "Measuring", prepare, self._measure, refused)

    def tune(self) -> None:
        whatif, seed = self._whatif(), self._view.workspace.settings.evaluation.seed

        def search(progress: Progress) -> Preview:
            return Preview.of(tune(whatif, seed=seed, progress=progress))

        self._open(Preview(), "Tuning", search, self._show_preview, self._view.complain)

    def preview_tuned(self, tuned: Tuned) -> None:
        self._whatif()
        self._show_preview(Preview.of(tuned))

    def discard(self) -> None:
        self._view.cancel_work("preview")
        self._show_preview(None)
        self._measure_proposals()

    def can_accept(self) -> bool:
        """Nothing can be accepted before its effect is on the screen."""
        return bool(self.preview and self.preview.effect and self.preview.edits)

    def accept(self) -> None:
        view, workspace, preview, proposer = self._view, self._view.workspace, self.preview, self.proposer
        assert preview and preview.effect
        effect = preview.effect
        shipping = f", {view.key_of('ship')} exports" if proposer and proposer.whatif.restarts else ""

        def saved(_: None) -> None:
            (view.warn if len(effect.broken) > len(effect.fixed) else view.say)(
                f"Accepted into {workspace.overlay_path.name}: {len(effect.fixed):,} fixed, "
                f"{len(effect.broken):,} broken. {view.key_of('undo')} undoes it{shipping}."
            )

        def offer_again() -> None:
            if view.is_in_front and self.proposer is proposer:
                self._show_preview(preview)

        def write() -> None:
            self._accepted.append((accept(workspace, effect.edits), effect.edits))

        self.preview = None
        self._change_overlay("the fix", write, saved, offer_again)

    def undo(self, confirm: Callable[[str, Callable[[], None]], object], batch: int | None = None) -> None:
        """An edit accepted on this screen goes at once; any other is named to `confirm` first."""
        workspace = self._view.workspace

        def write() -> tuple[Edits, Sequence[Edit]]:
            stored = read_edits(workspace.overlay_path)
            wanted = self._last_own_batch(stored) if batch is None else batch
            return () if wanted is None else undo(workspace, wanted), stored

        def done(outcome: tuple[Edits, Sequence[Edit]]) -> None:
            undone, stored = outcome
            if undone:
                self._view.say(f"Undid the {describe(undone)}")
            elif not stored:
                self._view.complain("There is no accepted edit to undo.")
            else:
                last = stored[-1].batch
                named = describe([edit for edit in stored if edit.batch == last] if last else stored[-1:])
                confirm(named, lambda: self.undo(confirm, last))

        self._change_overlay("the undo", write, done, lambda: None)

    def _last_own_batch(self, stored: Sequence[Edit]) -> int | None:
        while self._accepted:
            batch, edits = self._accepted[-1]
            if tuple(edit.model_copy(update={"batch": 0}) for edit in stored if edit.batch == batch) == edits:
                return batch
            self._accepted.pop()
        return None

    def _change_overlay(
        self, what: str, write: Callable[[], T], done: Callable[[T], object], failed: Callable[[], object]
    ) -> None:
        """Nothing is proposed meanwhile, so a key typed ahead meets no measurement of the old files."""

        def saved(outcome: T) -> None:
            self.start_over(None)
            count(-1)
            done(outcome)
            self._view.files_written()

        def not_saved(_: InputError) -> None:
            count(-1)
            failed()

        def count(step: int) -> None:
            self._saving += step
            self.propose(self._query)
            self._view.draw()

        count(1)
        self._view.write(what, write, saved, failed=not_saved)

    def _whatif(self) -> WhatIf:
        if self.proposer is None or self._saving:
            raise InputError(self.obstacle or "The files are still being read", mend="Try it again")
        return self.proposer.whatif

    def _measure(self, preview: Preview) -> None:
        whatif = self._whatif()

        def measure(progress: Progress) -> Preview:
            return replace(preview, effect=whatif.effect(preview.edits, progress))

        if effect := whatif.known_effect(preview.edits):
            self._show_preview(replace(preview, effect=effect))
        else:
            self._open(preview, "Measuring", measure, self._show_preview, self._view.complain)

    def _open(
        self,
        preview: Preview,
        label: str,
        work: Callable[[Progress], Preview],
        done: Callable[[Preview], object],
        failed: Callable[[InputError], object],
    ) -> None:
        def close(error: InputError) -> None:
            self.discard()
            failed(error)

        self._show_preview(preview)
        self._view.work("preview", work, done, label=label, failed=close)

    def _show_preview(self, preview: Preview | None) -> None:
        self._view.cancel_work("measure")  # the preview gets the processor
        self.preview = preview
        self._view.draw()

    def _show_proposals(self, proposals: Proposals) -> None:
        wanted, self._wants_preview, self.proposals = self._wants_preview, False, proposals
        if wanted and proposals.ranked and self._view.is_in_front:
            self.preview_proposal(0)
        elif self.preview is None:
            self._measure_proposals()
        self._view.draw()

    def _measure_proposals(self) -> None:
        """Start, or go on: the proposals that were measured before a pause are not measured again."""
        proposer, drafted, self.share_measured = self.proposer, self.proposals, 0.0
        if not (proposer and drafted and drafted.is_unmeasured):
            return

        def measure(progress: Progress) -> Proposals:
            def report(done: int, total: int) -> None:
                progress(done, total)
                self.share_measured = done / total

            return replace(proposer.measure(drafted, report), is_unmeasured=False)

        self._view.work("measure", measure, self._show_proposals, failed=self._show_error)

    def _show_error(self, error: InputError) -> None:
        self.proposals, self.why_none, self._wants_preview = None, str(error), False
        self._view.draw()

"""The panel of proposals for the selected case, drafted and then measured in the background."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.text import Text
from textual.geometry import Size

from sotu_tui.basics import Progress
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.operations.fixing.proposals import Proposal, Proposals, Proposer
from sotu_tui.ui.screens.failures.rows import proposal_header, proposal_row
from sotu_tui.ui.text import bar, fit, joined, line, wrap
from sotu_tui.ui.widgets.line_list import LineList

if TYPE_CHECKING:
    from sotu_tui.ui.screens.failures.pane import FailuresPane

_REST_SECONDS = 0.12  # someone who steps past a case wants no proposals for it
_PROGRESS_SECONDS = 0.4
_LEGEND = "Made from tuning queries, so held out is the fair test."


class FixList(LineList[Proposal]):
    """Its work starts unasked at each step, so its progress shows here and leaves the footer alone."""

    def __init__(self, pane: "FailuresPane") -> None:
        super().__init__("Fixes", proposal_row, header=proposal_header, id="fixes")
        self._pane = pane
        self._footnote = ""
        self._unmeasured: tuple[Proposer, Proposals] | None = None
        self._share_measured = 0.0

    def on_mount(self) -> None:
        self.set_interval(_PROGRESS_SECONDS, self._show_progress)

    def propose(self, proposer: Proposer, query: GoldQuery, drafted: Callable[[], object]) -> None:
        def draft(progress: Progress) -> Proposals:
            time.sleep(_REST_SECONDS)
            progress(0, 1)
            return proposer.draft(query)

        def done(proposals: Proposals) -> None:
            self._show_proposals(proposals)
            self._unmeasured = (proposer, proposals) if proposals.is_unmeasured else None
            drafted()

        self._clear("Looking for fixes…")
        self._pane.work("draft", draft, done, failed=lambda error: self.say_why_none(str(error)))

    def say_why_none(self, reason: str) -> None:
        self._pane.cancel_work("draft")
        self._clear(reason)
        self.label(note="", caption="")

    def measure(self) -> None:
        """Start, or go on: the proposals that were measured before a pause are not measured again."""
        if self._unmeasured is None:
            return
        (proposer, drafted), self._share_measured = self._unmeasured, 0.0

        def work(progress: Progress) -> Proposals:
            def report(done: int, total: int) -> None:
                progress(done, total)
                self._share_measured = done / total

            return proposer.measure(drafted, report)

        self._pane.work(
            "measure", work, self._show_proposals, failed=lambda error: self.say_why_none(str(error))
        )

    def pause(self) -> None:
        self._pane.cancel_work("measure")

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        """The note takes the rows that the proposals leave free."""
        rows = list(super().rows(width, height)) if self.items else []
        note = list(wrap((self._footnote, "muted"), width)) if self._footnote else []
        if rows and note and len(rows) + len(note) < height:
            note.insert(0, Text())
        if 0 < (room := height - len(rows)) < len(note):
            note[room - 1 :] = [fit(joined(note[room - 1 :], " "), width)]
        return [*rows, *((text, "") for text in note)]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return max(1, len(list(self.rows(max(1, width - 4), viewport.height)))) + 2

    def plain_text(self) -> str:
        return "\n".join(filter(None, [super().plain_text() if self.items else "", self._footnote]))

    def _clear(self, footnote: str) -> None:
        self.pause()
        self._footnote, self._unmeasured = footnote, None
        self.show((), index=0)

    def _show_proposals(self, proposals: Proposals) -> None:
        """A proposal that the user has moved to stays selected when measuring changes the order."""
        chosen = self.selected if self.is_current or self.index else None
        order = [proposal.edits for proposal in proposals.ranked]
        self._footnote, self._unmeasured = proposals.note or _LEGEND, None
        self.show(
            proposals.ranked, index=order.index(chosen.edits) if chosen and chosen.edits in order else 0
        )
        own = ("alias", "example", "weight") if self._pane.subject == "tools" else ("weight",)
        keys = joined((line((self._pane.key_of(action), "key"), " ", action) for action in own), "  ")
        preview = line((self._pane.key_of("preview"), "key"), " preview  ") if order else ""
        note = "+fixed −broken, best on tuning first" if order else ""
        self.label(note=note, caption=line(preview, ("your own: ", "muted"), keys))

    def _show_progress(self) -> None:
        if self._unmeasured and self._pane.is_working("measure"):
            share, known = self._share_measured, self._unmeasured[0].whatif.known_effect
            self.show([replace(proposal, effect=known(proposal.edits)) for proposal in self.items])
            self.label(note=line("measuring ", bar(share, 10), f" {share:4.0%}"))

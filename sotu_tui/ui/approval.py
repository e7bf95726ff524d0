"""Asking before anything that a file names is run, imported or called."""

from collections.abc import Callable

from sotu_tui.ui.dialogs import Dialog
from sotu_tui.ui.text import Piece, line
from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.text_input import TextInput
from sotu_tui.ui.widgets.text_panel import TextPanel
from sotu_tui.workspace.trust import ApprovalNeeded, approve


class Approval(Dialog):
    """It can open in the middle of a query, so no single key approves: the answer is a typed word."""

    def __init__(self, request: ApprovalNeeded) -> None:
        self.request = request
        self.waiting: list[tuple[Callable[[], object], Callable[[], object]]] = []  # go on, give up
        self.body = TextPanel("Approve this?", classes="dialog-text")
        self.answer = TextInput("Type yes to approve")
        super().__init__(self.body, self.answer, on_close=self._refuse)

    def opened(self) -> None:
        action = self.request.action
        paragraphs: list[Piece] = [
            line((str(action.named_by), "strong"), " asks to"),
            "",
            line("  ", (action.summary, "warn")),
            line("  ", (f"in {action.folder}", "muted")),
            "",
            *(["This has changed since you approved it."] if self.request.has_changed else []),
            "It runs with your permissions, so approve only what you trust. A change needs a new approval.",
        ]
        self.body.show(paragraphs)
        self.focus_panel(self.answer)

    def focus_panel(self, panel: Panel) -> None:
        super().focus_panel(self.answer)

    def owners(self) -> list[tuple[str, object]]:
        return [*super().owners(), ("list", self.body)]

    def can_accept(self) -> bool:
        return self.answer.value.strip().casefold() == "yes"

    def action_accept(self) -> None:
        approve(self.request.action)
        self.workbench.close_dialog(self)
        for go_on, _ in self.waiting:
            go_on()

    def _refuse(self) -> None:
        for _, give_up in self.waiting:
            give_up()

"""Asking before anything that a file names is run, imported or called."""

from collections.abc import Callable

from sotu_tui.ui.dialogs import Confirm
from sotu_tui.ui.text import Piece, line
from sotu_tui.workspace.trust import ApprovalNeeded, approve


class Approval(Confirm):
    """One question an action, however many pieces of work wait for the answer."""

    def __init__(self, request: ApprovalNeeded) -> None:
        self.request = request
        self.waiting: list[tuple[Callable[[], object], Callable[[], object]]] = []  # go on, give up
        action = request.action
        paragraphs: list[Piece] = [
            line((str(action.named_by), "strong"), " asks to"),
            "",
            line("  ", (action.summary, "warn")),
            line("  ", (f"in {action.folder}", "muted")),
            "",
            *(["This has changed since you approved it."] if request.has_changed else []),
            "It acts with your rights. Approve only what you trust; a change asks again.",
        ]
        super().__init__("Approve this?", paragraphs, self._approve, self._refuse)

    def _approve(self) -> None:
        approve(self.request.action)
        for go_on, _ in self.waiting:
            go_on()

    def _refuse(self) -> None:
        for _, give_up in self.waiting:
            give_up()

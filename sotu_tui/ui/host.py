"""What a screen and a dialog share: panels, one of which has the focus."""

from typing import TYPE_CHECKING, ClassVar, cast

from textual.containers import Vertical
from textual.widget import Widget

from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.text_input import TextInput

if TYPE_CHECKING:
    from sotu_tui.ui.app import Workbench


class Host(Vertical):
    BLANK = True  # its panels cover it, so Textual need not paint it
    scope: ClassVar[str]  # which actions it answers
    current: Panel | None = None

    @property
    def workbench(self) -> "Workbench":
        return cast("Workbench", self.app)

    @property
    def typing(self) -> bool:
        return isinstance(self.current, TextInput)

    def focus_panel(self, panel: Panel) -> None:
        if panel is not self.current:
            if isinstance(self.current, TextInput):
                self.current.remember()
            self._mark_current(False)
            self.current = panel
            self._mark_current(True)

    def owners(self) -> list[tuple[str, object]]:
        """Who is asked about a key, in order."""
        own: tuple[str, object] = (self.scope, self)
        if isinstance(self.current, TextInput):
            driven = self.current.drives
            return [("input", self.current), own, *([("list", driven)] if driven is not None else [])]
        return [own] if self.current is None else [own, (self.current.scope, self.current)]

    def reachable_panels(self) -> list[Panel]:
        """Those that Tab visits: also the ones that wait for their turn or stand behind a maximised one."""
        return [
            panel for panel in self.walk_children(Panel) if panel.takes_focus and self._is_reachable(panel)
        ]

    def _is_reachable(self, widget: Widget) -> bool:
        if not widget.display and not (widget.has_class("-waiting") or widget.has_class("-behind")):
            return False
        parent = widget.parent
        return parent is self or (isinstance(parent, Widget) and self._is_reachable(parent))

    def _mark_current(self, is_current: bool) -> None:
        if self.current is not None:
            self.current.is_current = is_current
            self.current.redraw()
        if isinstance(self.current, TextInput) and self.current.drives is not None:
            self.current.drives.is_driven = is_current
            self.current.drives.redraw()

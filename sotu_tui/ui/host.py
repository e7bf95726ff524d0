"""What a screen and a dialog share: panels, one of which has the focus."""

from typing import ClassVar

from textual.containers import Vertical
from textual.widget import Widget

from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.text_input import TextInput


class Host(Vertical):
    BLANK = True  # its panels cover it, so Textual need not paint it
    scope: ClassVar[str]  # which actions it answers
    current: Panel | None = None

    @property
    def stock_widget(self) -> Widget | None:
        """A widget of Textual's own that has the focus. Our panels never take Textual's focus."""
        focused = self.app.focused
        return focused if focused is not None and self in focused.ancestors else None

    @property
    def typing(self) -> bool:
        if stock := self.stock_widget:
            return stock.check_consume_key("a", "a")
        return isinstance(self.current, TextInput)

    def take_text(self, text: str) -> bool:
        """Typed or pasted text. False leaves a typed character to be a key."""
        if not isinstance(self.current, TextInput):
            return False
        self.current.insert(text)
        return True

    def on_descendant_focus(self) -> None:
        if self.stock_widget:
            self._set_current(None)

    def focus_panel(self, panel: Panel) -> None:
        if self.stock_widget:
            self.screen.set_focus(None)
        self._set_current(panel)

    def _set_current(self, panel: Panel | None) -> None:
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

    def reachable_panels(self) -> list[Widget]:
        """Those that Tab visits: also the ones that wait for their turn or stand behind a maximised one."""
        return [
            widget
            for widget in self.walk_children(Widget)
            if (widget.takes_focus if isinstance(widget, Panel) else widget.focusable)
            and self._is_reachable(widget)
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

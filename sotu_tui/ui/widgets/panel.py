"""The base of everything drawn: a box that paints only the rows in view."""

from collections.abc import Callable, Iterable
from typing import ClassVar, Protocol, Self, cast

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.notifications import SeverityLevel
from textual.strip import Strip
from textual.widget import Widget

from sotu_tui.ui.bidi import FENCE, has_right_to_left
from sotu_tui.ui.painter import Painter
from sotu_tui.ui.places import Places
from sotu_tui.ui.text import Piece, fit, line, wrap

_EMPTY_STATE_WIDTH = 64
_EDGE_CELLS = 9  # the corners, and the rules and spaces around two labels
_WHEEL_ROWS = 3


class Surface(Protocol):
    """What a panel asks of the frame that it is drawn in."""

    places: Places

    def painter_for(self, panel: Widget) -> Painter: ...
    def bidi_key(self) -> str | None: ...
    def note_scroll(self, lines: range, count: int) -> None: ...
    def attempt(self, action: Callable[[], object]) -> None: ...
    def notify(self, message: str, *, severity: SeverityLevel = ...) -> None: ...
    def recall(self, earlier: list[str], on_pick: Callable[[str], object]) -> None: ...


class Panel(Widget):
    """Subclasses give `rows()`. The box is drawn here, to hold three labels and a scroll mark."""

    DEFAULT_CSS = "Panel { width: 1fr; height: 1fr; }"
    ALLOW_SELECT = False
    scope: ClassVar[str] = "list"  # which actions it answers

    def __init__(
        self,
        title: Piece = "",
        *,
        boxed: bool = True,
        focusable: bool = True,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.title, self.note, self.caption = line(title), Text(), Text()
        self.boxed = boxed
        self.takes_focus = focusable
        self.is_current = False
        self.top = 0
        self._strips: list[Strip] | None = None
        self._painted_top = 0

    @property
    def workbench(self) -> Surface:
        return cast(Surface, self.app)

    @property
    def inner_width(self) -> int:
        return max(1, self.size.width - (4 if self.boxed else 2))

    @property
    def inner_height(self) -> int:
        return max(1, self.size.height - 2 * self.boxed)

    @property
    def line_count(self) -> int:
        return 0

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        """The lines in view, each with the role that lies under it."""
        raise NotImplementedError

    def plain_text(self) -> str:
        """The whole content, for copying and saving."""
        raise NotImplementedError

    def label(
        self, title: Piece | None = None, note: Piece | None = None, caption: Piece | None = None
    ) -> None:
        """Set the top left, top right and bottom left of the box; None leaves one as it is."""
        self.title = self.title if title is None else line(title)
        self.note = self.note if note is None else line(note)
        self.caption = self.caption if caption is None else line(caption)
        self.redraw()

    def redraw(self) -> None:
        self._strips = None
        self.refresh()

    def focus(self, scroll_visible: bool = True) -> Self:
        """Focus is ours rather than Textual's, so that it moves at once and typed-ahead keys land right."""
        for ancestor in self.ancestors:
            if focus_panel := getattr(ancestor, "focus_panel", None):
                focus_panel(self)
                break
        return self

    def scroll_rows(self, count: int) -> None:
        self.top = max(0, min(self.top + count, self.line_count - self.inner_height))
        self.redraw()

    def on_mouse_down(self) -> None:
        if self.takes_focus:
            self.focus()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_rows(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_rows(-_WHEEL_ROWS)

    def render_lines(self, crop: Region) -> list[Strip]:
        width, height = self.size
        strips = self._strips
        if not strips or len(strips) != height or strips[0].cell_length != width:
            strips = self._strips = self._paint(width, height)
            if self.top != self._painted_top:
                lines = range(self.region.y + self.boxed, self.region.bottom - self.boxed)
                self.workbench.note_scroll(lines, self.top - self._painted_top)
                self._painted_top = self.top
        return [strip.crop(crop.x, crop.right) for strip in strips[crop.y : crop.bottom]]

    def _paint(self, width: int, height: int) -> list[Strip]:
        painter = self.workbench.painter_for(self)
        if width < 6 or height < 1 + 2 * self.boxed:
            return [painter.strip(Text(), width)] * height
        rows = list(self.rows(self.inner_width, self.inner_height))[: self.inner_height]
        rows += [(Text(), "")] * (self.inner_height - len(rows))
        role = "focus" if self.is_current else "border"
        side = Segment("│", painter.style(role))
        thumb, thumb_rows = (
            Segment("┃", painter.style("focus" if self.is_current else "muted")),
            self._thumb(),
        )
        needs_fences = painter.bidi == "terminal" and self.region.right < self.screen.size.width
        strips = []
        for y, (text, under) in enumerate(rows):
            mark_role = "focus" if under == "cursor" else "muted"
            mark = Segment("▌" if under.endswith("cursor") else " ", painter.style(f"{under} {mark_role}"))
            body = [
                mark,
                *painter.segments(text, self.inner_width, under),
                Segment(" ", painter.style(under)),
            ]
            if needs_fences and has_right_to_left(text.plain):
                body[-1] = Segment(FENCE, painter.style(f"{under} conceal"))
            if self.boxed:
                body = [side, *body, thumb if y in thumb_rows else side]
            elif y in thumb_rows:
                body[-1] = thumb
            strips.append(Strip(body, width))
        if not self.boxed:
            return strips
        title = line(self.title, style="heading" if self.is_current else "muted")
        if self.is_current and title:
            title = line(("▸ ", "focus"), title)
        note = line(self.note, style="muted")
        hint = self._bidi_hint(text for text, _ in rows)
        is_crowded = line(self.caption).cell_len + hint.cell_len + _EDGE_CELLS > width
        bottom = self._edge("╰╯", self.caption, Text() if is_crowded else hint, role)
        return [self._edge("╭╮", title, note, role), *strips, bottom]

    def _bidi_hint(self, shown: Iterable[Text]) -> Text:
        """No terminal says whether it reorders text, so the way to choose shows until the user has chosen."""
        key = self.workbench.bidi_key()
        if key is None or not any(has_right_to_left(text.plain) for text in shown):
            return Text()
        return line(("text reversed? ", "muted"), (key, "key"))

    def _thumb(self) -> range:
        count, height = self.line_count, self.inner_height
        if count <= height:
            return range(0)
        length = max(1, height * height // count)
        start = round((height - length) * min(1, self.top / (count - height)))
        return range(start, start + length)

    def _edge(self, corners: str, left: Text, right: Text, role: str) -> Strip:
        painter, room = self.workbench.painter_for(self), self.size.width - 4

        def tag(text: Text, limit: int) -> list[Segment]:
            size = min(text.cell_len, limit - 2)
            gap = Segment(" ", painter.style(""))
            return [gap, *painter.segments(text, size), gap] if size > 0 else []

        start = tag(left, max(room - right.cell_len - 3, room // 2) if right else room)
        end = tag(right, room - Segment.get_line_length(start))
        rule = "─" * (room - Segment.get_line_length(start + end))
        style = painter.style(role)
        opening, closing = Segment(f"{corners[0]}─", style), Segment(f"─{corners[1]}", style)
        return Strip([opening, *start, Segment(rule, style), *end, closing], self.size.width)


def empty_state(message: Piece | list[Piece], width: int, height: int) -> list[tuple[Text, str]]:
    """A message in the upper middle of an empty panel. Pass a list for several paragraphs."""
    paragraphs = message if isinstance(message, list) else [message]
    lines = [part for piece in paragraphs for part in wrap(piece, min(width, _EMPTY_STATE_WIDTH))]
    above = [Text()] * max(0, (height - len(lines)) // 3)
    return [(line(fit(text, width, "center"), style="muted"), "") for text in above + lines]

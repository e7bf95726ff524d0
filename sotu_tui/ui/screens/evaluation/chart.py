"""A line chart in plain cells, so that it follows the theme and survives any terminal."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from rich.text import Text

from sotu_tui.ui.text import Piece, fit, line
from sotu_tui.ui.widgets.panel import Panel, empty_state

_GUTTER = 6
_SMALLEST = (24, 4)
_EXPORT_SIZE = (78, 18)


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float  # a share, 0 to 1
    label: str = ""
    is_marked: bool = False


@dataclass(frozen=True, slots=True)
class Plot:
    points: Sequence[Point]
    x_tick: Callable[[float], str]
    guide: Callable[[float], float] | None = None  # the line to hold the points against
    is_unit_square: bool = False


class Chart(Panel):
    def __init__(self, title: Piece, *, id: str | None = None) -> None:
        super().__init__(title, focusable=False, id=id)
        self._plot: Plot | None = None
        self._empty: Piece | list[Piece] = ""

    def show(self, plot: Plot | None, *, empty: Piece | list[Piece] = "") -> None:
        self._plot, self._empty = plot, empty
        self.redraw()

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        if self._plot is None or not self._plot.points:
            return empty_state(self._empty, width, height)
        if width < _SMALLEST[0] or height < _SMALLEST[1]:
            return empty_state("Too small to draw.", width, height)
        return [(text, "") for text in draw(self._plot, width, height)]

    def plain_text(self) -> str:
        return "\n".join(text.plain.rstrip() for text, _ in self.rows(*_EXPORT_SIZE))


def draw(plot: Plot, width: int, height: int) -> list[Text]:
    canvas = _Canvas(plot, width - _GUTTER, height - 1)
    if plot.guide:
        for column in range(canvas.width):
            canvas.put(column, canvas.row(plot.guide(canvas.x_at(column))), "╌", "muted")
    places = [(canvas.column(point.x), canvas.row(point.y)) for point in plot.points]
    for (left, start), (right, end) in pairwise(places):
        steps = max(abs(right - left), abs(end - start))
        for step in range(1, steps):
            share = step / steps
            canvas.put(round(left + (right - left) * share), round(start + (end - start) * share), "·", "bar")
    marked_last = sorted(zip(plot.points, places, strict=True), key=lambda pair: pair[0].is_marked)
    for point, (column, row) in marked_last:
        canvas.put(column, row, *(("◆", "accent strong") if point.is_marked else ("●", "bar")))
    for point, (column, row) in reversed(marked_last):
        canvas.label(column, row, point.label, "accent strong" if point.is_marked else "muted")
    return [*canvas.lines(), _x_axis(plot, canvas)]


class _Canvas:
    def __init__(self, plot: Plot, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.x_end, self.y_start = 1.0, 0.0
        if not plot.is_unit_square:
            self.x_end = max(point.x for point in plot.points) * 1.03
            lowest = min(*(point.y for point in plot.points), plot.guide(0) if plot.guide else 1)
            self.y_start = max(0, min(math.floor(lowest * 10 - 0.2), 9)) / 10
        self.x_end = self.x_end if self.x_end > 0 else 1.0
        self._cells = [[(" ", "")] * width for _ in range(height)]
        self._rows_a_unit = (height - 1) / (1 - self.y_start)
        self._tick_percent = next((step for step in (5, 10, 20, 25) if self._rows_a_unit * step >= 200), 50)
        if rows_a_tick := int(self._rows_a_unit * self._tick_percent / 100):  # whole, so that ticks are even
            self._rows_a_unit = rows_a_tick * 100 / self._tick_percent

    def column(self, x: float) -> int:
        return round(min(max(x / self.x_end, 0), 1) * (self.width - 1))

    def x_at(self, column: int) -> float:
        return self.x_end * column / (self.width - 1)

    def row(self, y: float) -> int:
        return min(max(round((1 - y) * self._rows_a_unit), 0), self.height - 1)

    def put(self, column: int, row: int, sign: str, style: str) -> None:
        self._cells[row][column] = sign, style

    def label(self, column: int, row: int, text: str, style: str) -> None:
        """Under its point, or over it, wherever it hides no point or other label."""
        start = max(0, min(column - len(text) // 2, self.width - len(text)))
        for place in (row + 1, row - 1):
            if 0 <= place < self.height and len(text) <= self.width:
                around = self._cells[place][max(0, start - 1) : start + len(text) + 1]
                if all(sign in " ·╌" for sign, _ in around):
                    self._cells[place][start : start + len(text)] = [(sign, style) for sign in text]
                    return

    def lines(self) -> Iterable[Text]:
        shares = (percent / 100 for percent in range(100, -1, -self._tick_percent))
        ticks = {round((1 - share) * self._rows_a_unit): share for share in shares}
        for row, cells in enumerate(self._cells):
            tick = f"{ticks[row]:.2f} ┤" if row in ticks else "     │"
            runs = groupby(cells, key=lambda cell: cell[1])
            yield line((tick, "muted"), *(("".join(sign for sign, _ in run), style) for style, run in runs))


def _x_axis(plot: Plot, canvas: _Canvas) -> Text:
    rough = canvas.x_end / max(1, canvas.width // 12)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
    step = step if plot.is_unit_square else max(step, 1)
    axis = ""
    for count in range(int(canvas.x_end / step + 1e-9) + 1):
        label = plot.x_tick(count * step)
        start = min(max(0, canvas.column(count * step) - len(label) // 2), canvas.width - len(label))
        if start > len(axis) or not axis:
            axis = axis.ljust(start) + label
    return line(" " * _GUTTER, fit((axis, "muted"), canvas.width))

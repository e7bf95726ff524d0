"""The weights, as a list that the arrow keys move. Nothing is written until the user saves."""

from collections.abc import Callable, Mapping

from rich.text import Text

from sotu_tui.memory.settings import MemoryWeights
from sotu_tui.ui.text import bar, fit, line
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.workspace.overlay import Edit

_HYBRID_ONLY = ("semantic", "rerank")
_OF_THE_MATCH = ("keyword", "title", "tag", "phrase", *_HYBRID_ONLY)
_HIGHEST = 100.0


class Weights:
    def __init__(self, on_move: Callable[[], object]) -> None:
        self.saved: dict[str, float] = MemoryWeights().model_dump()
        self.moved: dict[str, float] = {}
        self.list: LineList[str] = LineList("Weights", self._row, id="weights")
        self._on_move = on_move

    @property
    def edits(self) -> list[Edit]:
        moved = self.moved.items()
        return [Edit(kind="weight", target=f"memory.weights.{name}", value=value) for name, value in moved]

    def show(self, saved: Mapping[str, float], ranker: str | None) -> None:
        """`ranker` is None when the user's own system ranks."""
        self.saved = dict(saved)
        self.moved = {name: value for name, value in self.moved.items() if value != saved[name]}
        names = [name for name in saved if ranker and (ranker == "hybrid" or name not in _HYBRID_ONLY)]
        groups = {"recency": "shares of the match", "kind_project": "boosts by kind"}
        separators = {names.index(first): label for first, label in groups.items() if names}
        self.list.show(names, separators=separators, empty="Your own retriever ranks, so no weight applies.")
        self._label()

    def step(self, direction: int) -> None:
        if (name := self.list.selected) is None:
            return
        size = 0.25 if name in _OF_THE_MATCH else 0.05
        value = round(min(max(self.moved.get(name, self.saved[name]) + direction * size, 0.0), _HIGHEST), 4)
        self.set(
            {
                other: moved
                for other, moved in (self.moved | {name: value}).items()
                if moved != self.saved[other]
            }
        )

    def set(self, moved: dict[str, float]) -> None:
        self.moved = moved
        self._label()
        self.list.redraw()
        self._on_move()

    def _label(self) -> None:
        self.list.label(note=(f"{len(self.moved)} not saved", "warn") if self.moved else "")

    def _row(self, name: str, width: int) -> Text:
        value, is_moved = self.moved.get(name, self.saved[name]), name in self.moved
        return line(
            fit(name.removeprefix("kind_").replace("_", " "), 16),
            fit((f"{value:.2f}", "warn" if is_moved else ""), 6, "right"),
            ("*", "warn") if is_moved else " ",
            bar(value / (3 if name in _OF_THE_MATCH else 0.6), min(width - 24, 24)),
            (f"  was {self.saved[name]:.2f}" if is_moved and width > 60 else "", "muted"),
        )

"""The weights on trial. Nothing is written until the user saves."""

from collections.abc import Mapping

from rich.text import Text

from sotu_tui.ui.text import Piece, bar, fit, line
from sotu_tui.workspace.overlay import Edit

_OF_MODELS = ("semantic", "rerank")
_OF_THE_MATCH = ("keyword", "title", "tag", "phrase", "exact", *_OF_MODELS)
_GROUPS = {"recency": "boosts and penalties", "kind_project": "boosts by kind"}
_HIGHEST = 100.0


class Weights:
    def __init__(self) -> None:
        self.saved: Mapping[str, float] = {}
        self.moved: dict[str, float] = {}

    @property
    def edits(self) -> list[Edit]:
        moved = self.moved.items()
        return [Edit(kind="weight", target=f"memory.weights.{name}", value=value) for name, value in moved]

    @property
    def separators(self) -> dict[int, Piece]:
        return {place: _GROUPS[name] for place, name in enumerate(self.saved) if name in _GROUPS}

    def load(self, saved: Mapping[str, float], *, uses_models: bool) -> None:
        self.saved = {name: value for name, value in saved.items() if uses_models or name not in _OF_MODELS}
        self._keep(self.moved)

    def step(self, name: str, direction: int) -> None:
        value = self.moved.get(name, self.saved[name]) + direction * (0.25 if name in _OF_THE_MATCH else 0.05)
        self._keep(self.moved | {name: round(min(max(value, 0.0), _HIGHEST), 4)})

    def row_text(self, name: str, width: int) -> Text:
        value, is_moved = self.moved.get(name, self.saved[name]), name in self.moved
        return line(
            fit(name.removeprefix("kind_").replace("_", " "), 16),
            fit((f"{value:.2f}", "warn" if is_moved else ""), 6, "right"),
            ("*", "warn") if is_moved else " ",
            bar(value / (3 if name in _OF_THE_MATCH else 0.6), min(width - 24, 24)),
            (f"  was {self.saved[name]:.2f}" if is_moved and width > 60 else "", "muted"),
        )

    def _keep(self, moved: Mapping[str, float]) -> None:
        self.moved = {name: value for name, value in moved.items() if value != self.saved.get(name, value)}

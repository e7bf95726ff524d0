"""The dialog between an edit and its acceptance: its measured effect, and every query that it moves."""

from collections.abc import Callable, Iterator, Sequence

from sotu_tui.operations.fixing.edits import describe
from sotu_tui.operations.fixing.effect import Effect, Move
from sotu_tui.ui.dialogs import Dialog
from sotu_tui.ui.screens.failures.rows import move_row
from sotu_tui.ui.text import Piece, fit, line
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_panel import TextPanel
from sotu_tui.workspace.overlay import Edit

_EDITS_NAMED = 3
_MOST_ROWS = 34


class Preview(Dialog):
    """Nothing can be accepted before its effect is on the screen."""

    DEFAULT_CSS = "Preview #moved-query { height: 4; }"

    def __init__(
        self,
        edits: Sequence[Edit],
        *,
        caution: str,
        on_yes: Callable[[Effect], object],
        on_close: Callable[[], object],
    ) -> None:
        self.edits, self.caution = tuple(edits), caution
        self.move: Move | None = None
        self.effect: Effect | None = None
        self.reading = ""
        self.summary = TextPanel("What if", focusable=False, classes="dialog-text")
        self.moves: LineList[Move] = LineList(
            "Queries that change", move_row, on_select=self._show_query, empty="Measuring every gold query…"
        )
        self.moved_query = TextPanel(focusable=False, id="moved-query")
        self._yes_callback = on_yes
        super().__init__(self.summary, self.moves, self.moved_query, on_close=on_close)

    def opened(self) -> None:
        self.focus_panel(self.moves)
        self.styles.width, self.styles.max_width, self.styles.margin = "100%", 120, (1, 0, 1, 0)
        self.styles.height, self.styles.max_height = "1fr", _MOST_ROWS
        self.summary.show(self._summary)

    def show_move(self, move: Move | None) -> None:
        self.move = move
        self.summary.show(self._summary)

    def show_effect(self, effect: Effect, reading: str = "") -> None:
        self.effect, self.edits, self.reading = effect, effect.edits, reading or effect.reading
        self.summary.show(self._summary)
        groups = {0: (f"broken {len(effect.broken):,}", "bad")} if effect.broken else {}
        groups |= {len(effect.broken): (f"fixed {len(effect.fixed):,}", "good")} if effect.fixed else {}
        moves = [*effect.broken, *effect.fixed]
        self.moves.show(moves, index=0, separators=groups, empty="No gold query is fixed or broken.")
        yes, no = (self.workbench.registry.label("dialog", name) for name in ("yes", "no"))
        accept = line((yes, "key"), " accept  ") if self.can_yes() else ""
        self.moves.label(
            note=f"{len(effect.fixed):,} fixed · {len(effect.broken):,} broken",
            caption=line(accept, (no, "key"), " discard"),
        )

    def can_yes(self) -> bool:
        return self.effect is not None and bool(self.edits)

    def action_yes(self) -> None:
        if self.effect:
            self._yes_callback(self.effect)
            self.workbench.close_dialog(self)

    def action_no(self) -> None:
        self.action_close()

    def _summary(self, width: int) -> Iterator[Piece]:
        named = [[edit] for edit in self.edits] if len(self.edits) <= _EDITS_NAMED else [list(self.edits)]
        yield from (fit((describe(edits).replace(": ", ":  ", 1), "strong"), width) for edits in named)
        if self.move:
            yield line(("✓ ", "good") if self.move.passes_after else ("✗ ", "bad"), self.move.sentence)
        if self.effect is None:
            yield line(("Measuring…", "muted"))
            return
        size = max(len(name) for name, _ in self.effect.parts)
        yield line(
            _columns(fit("", size), "queries", "fixed", "broken", f"Recall@{self.effect.k}"), style="muted"
        )
        for name, tally in self.effect.parts:
            fixed = (f"{tally.fixed:,}", "good" if tally.fixed else "muted")
            broken = (f"{tally.broken:,}", "bad" if tally.broken else "muted")
            yield fit(
                _columns(fit(name, size), f"{tally.queries:,}", fixed, broken, tally.recall_text), width
            )
        yield line(self.reading, style="good" if self.effect.is_gain else "warn")
        if self.caution:
            yield line((self.caution, "warn"))

    def _show_query(self, move: Move | None) -> None:
        self.moved_query.label(
            move.query.id if move else "", ", ".join(move.query.primary[:3]) if move else ""
        )
        self.moved_query.show([line(move.query.query[:1000])] if move else [])


def _columns(name: Piece, queries: Piece, fixed: Piece, broken: Piece, recall: Piece) -> Piece:
    figures = (fit(figure, 8, "right") for figure in (queries, fixed, broken))
    return line(name, *figures, "  ", recall)

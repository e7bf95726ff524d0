"""The panels that draw one part of the model each: the case, its proposals, and the preview of an edit."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.text import Text
from textual.geometry import Size
from textual.timer import Timer

from sotu_tui.operations.fixing.edits import describe
from sotu_tui.operations.fixing.effect import Move
from sotu_tui.operations.fixing.proposals import Proposal, Proposals
from sotu_tui.ui.dialogs import Dialog
from sotu_tui.ui.screens.failures.case_view import case_lines
from sotu_tui.ui.screens.failures.fixes import FixesModel, Preview
from sotu_tui.ui.screens.failures.model import REPLAYING, FailuresModel
from sotu_tui.ui.screens.failures.rows import (
    STATUS_STYLES,
    move_row,
    moved_name,
    proposal_header,
    proposal_row,
    proposal_summary,
    sign,
)
from sotu_tui.ui.text import Piece, bar, fit, joined, line, wrap
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_panel import TextPanel

_PATIENCE_SECONDS = 0.05  # a replay that takes longer is preceded by what was recorded
_TIGHT_BELOW = 18
_LEGEND = "Held-out queries are the fair test: no fix comes from them."
_EDITS_NAMED = 3


class CasePanel(TextPanel):
    def __init__(self, model: FailuresModel) -> None:
        super().__init__("Case", id="case")
        self._model = model
        self._shown: tuple[object, ...] = ()
        self._waiting: Timer | None = None

    def draw(self, *, is_patient: bool = True) -> None:
        book, case, replayed = self._model.book, self._model.case, self._model.replayed
        shown = (case, replayed, self._model.query, book and case and book.mark_of(case))
        if is_patient and shown == self._shown:
            return
        if is_patient and replayed == REPLAYING:
            self._waiting = self._waiting or self.set_timer(_PATIENCE_SECONDS, self._draw_now)
            return
        if self._waiting:
            self._waiting.stop()
        keep_scroll, self._shown, self._waiting = shown[:2] == self._shown[:2], shown, None
        if book is None or case is None:
            self.label("Case", "")
            self.show([])
            return
        query, mark = book.query_now(case), book.mark_of(case)
        part = "held out" if case.held_out else "tuning"
        tags: list[Piece] = [(mark.status.label, STATUS_STYLES[mark.status]), part]
        self.label(case.id, joined([*tags, ("leaked", "warn")] if case.leaked else tags))
        self.show(
            lambda width: case_lines(
                case, query, mark, replayed, width, tight=self.inner_height < _TIGHT_BELOW
            ),
            keep_scroll=keep_scroll,
        )

    def _draw_now(self) -> None:
        self.draw(is_patient=False)

    on_resize = _draw_now


class FixList(LineList[Proposal]):
    """Its work starts unasked at each step, so its progress shows here and leaves the footer alone."""

    def __init__(self, fixes: FixesModel, key_of: Callable[[str], str]) -> None:
        super().__init__("Fixes", proposal_row, header=proposal_header, id="fixes")
        self._fixes, self._key_of = fixes, key_of
        self._proposals: Proposals | None = None
        self._footnote = ""

    def draw(self, edit_kinds: Sequence[str]) -> None:
        """A proposal that the user has moved to stays selected when measuring changes the order."""
        proposals, share = self._fixes.proposals, self._fixes.share_measured
        footnote = (proposals.note or _LEGEND) if proposals else self._fixes.why_none
        if proposals is self._proposals and footnote == self._footnote:
            return
        self._proposals, self._footnote = proposals, footnote
        ranked = proposals.ranked if proposals else ()
        chosen = self.selected.edits if self.selected and (self.is_current or self.index) else None
        self.show(ranked, index=next((at for at, each in enumerate(ranked) if each.edits == chosen), 0))
        note: Piece = f"{len(ranked)} found · +fixed −broken" if ranked else ""
        if proposals and proposals.is_unmeasured and share:
            note = line("measuring ", bar(share, 10), f" {share:4.0%}")
        if proposals or not self._fixes.is_coming:  # between two cases the frame does not flicker
            kinds = [kind for kind in edit_kinds if kind != "companion"]  # only tuning proposes those
            keys = joined((line((self._key_of(kind), "key"), " ", kind) for kind in kinds), "  ")
            preview = line((self._key_of("preview"), "key"), " preview  ") if ranked else ""
            has_keys = proposals or self._fixes.is_on_request
            self.label(note=note, caption=line(preview, ("your own: ", "muted"), keys) if has_keys else "")

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        """The note takes the rows that the proposals leave free."""
        if height == 1 and self.selected:  # while the list of cases has the room
            return [(proposal_summary(self.selected, width), "")]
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


class PreviewDialog(Dialog):
    """An edit's measured effect, and every query that it moves. The model opens and closes it."""

    DEFAULT_CSS = "PreviewDialog #moved-query { height: 4; }"

    def __init__(self, fixes: FixesModel, accept: Callable[[], None], caution: str) -> None:
        self._accept, self._caution = accept, caution
        self._preview: Preview | None = None
        self._names: tuple[str, ...] = ()
        self.summary = TextPanel("What if", focusable=False, classes="dialog-text")
        self.moves: LineList[Move] = LineList(
            "Queries that change",
            lambda move, width: move_row(move, self._names, width),
            on_select=self._show_query,
            empty="Measuring every gold query…",
        )
        self.moved_query = TextPanel(focusable=False, id="moved-query")
        self._fixes = fixes
        super().__init__(self.summary, self.moves, self.moved_query)

    def opened(self) -> None:
        self.focus_panel(self.moves)
        self.styles.width, self.styles.max_width, self.styles.margin = "100%", 120, (1, 0, 1, 0)
        self.styles.height, self.styles.max_height = "1fr", 34

    def can_yes(self) -> bool:
        return self._fixes.can_accept()

    def action_yes(self) -> None:
        self._accept()

    def action_close(self) -> None:
        self._fixes.discard()

    action_no = action_close

    def draw(self, preview: Preview) -> None:
        if preview is self._preview:
            return
        self._preview = preview
        self.summary.show(lambda width: self._summary(preview, width))
        if (effect := preview.effect) is None:
            return
        groups = {0: (f"broken {len(effect.broken):,}", "bad")} if effect.broken else {}
        groups |= {len(effect.broken): (f"fixed {len(effect.fixed):,}", "good")} if effect.fixed else {}
        moves = [*effect.broken, *effect.fixed]
        self._names = tuple(dict.fromkeys(map(moved_name, moves)))
        self.moves.show(moves, index=0, separators=groups, empty="No gold query is fixed or broken.")
        yes, no = (self.workbench.registry.label("dialog", name) for name in ("yes", "no"))
        accept = line((yes, "key"), " accept  ") if self.can_yes() else ""
        self.moves.label(
            note=f"{len(effect.fixed):,} fixed · {len(effect.broken):,} broken",
            caption=line(accept, (no, "key"), " discard"),
        )

    def _summary(self, preview: Preview, width: int) -> Iterator[Piece]:
        edits, effect = preview.edits, preview.effect
        named = [[edit] for edit in edits] if len(edits) <= _EDITS_NAMED else [list(edits)]
        yield from (fit((describe(each).replace(": ", ":  ", 1), "strong"), width) for each in named)
        if preview.move:
            yield line(sign(preview.move), preview.move.sentence)
        if effect is None:
            yield line(("Measuring…", "muted"))
            return
        size = max(len(name) for name, _ in effect.parts)
        yield line(_columns(fit("", size), "queries", "fixed", "broken", effect.metric), style="muted")
        for name, tally in effect.parts:
            fixed = (f"{tally.fixed:,}", "good" if tally.fixed else "muted")
            broken = (f"{tally.broken:,}", "bad" if tally.broken else "muted")
            yield fit(
                _columns(fit(name, size), f"{tally.queries:,}", fixed, broken, tally.success_text), width
            )
        yield line(preview.summary or effect.conclusion, style="good" if effect.is_gain else "warn")
        if self._caution:
            yield line((self._caution, "warn"))

    def _show_query(self, move: Move | None) -> None:
        if move:
            self.moved_query.label(move.query.id, ", ".join(move.query.primary[:3]))
            self.moved_query.show([line(move.query.query[:1000])])


def _columns(name: Piece, queries: Piece, fixed: Piece, broken: Piece, share: Piece) -> Piece:
    figures = (fit(figure, 8, "right") for figure in (queries, fixed, broken))
    return line(name, *figures, "  ", share)

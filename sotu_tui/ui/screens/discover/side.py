"""One ranker's list of candidates: opening the ranker, asking it, and drawing its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.text import Text

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.retrievers.base import Request, Retriever
from sotu_tui.retrievers.budget import within_budget
from sotu_tui.subjects import Subject
from sotu_tui.ui.breakdown import score_text
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.screens.discover.results import Result, ToolRow, ask
from sotu_tui.ui.text import Piece, bar, fit, line, told_apart
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.workspace.assembly import catalog_of

if TYPE_CHECKING:
    from sotu_tui.discovery.catalog import Catalog

FOLLOWED_SIGN = "◆"
_EFFECTS = {"write": ("W", "warn"), "destructive": ("D", "bad")}
# Up to this length, the lexical ranker answers well within a frame, so it is asked without a thread.
_QUICK_QUERY_CHARACTERS = 500
_BESIDE_THE_NAME = 26  # the rank, score, tokens and effect
_SHORTEST_BAR = 4


@dataclass(frozen=True)
class Opened:
    retriever: Retriever
    catalog: "Catalog | None"
    browsing: list[ToolRow]  # the whole catalog, listed while there is no query


class Side:
    def __init__(
        self, pane: Pane, name: str, on_select: Callable[[], None], on_answer: Callable[[], None]
    ) -> None:
        self.list: LineList[ToolRow] = LineList(
            "Candidates", self._row, on_select=lambda _: on_select(), id=name
        )
        self.ranker = ""  # empty for the workspace's own
        self.opened: Opened | None = None
        self.result: Result | None = None
        self.other: Side | None = None
        self._pane, self._name, self._on_answer = pane, name, on_answer
        self._request: Request | None = None
        self._followed: Sequence[str] = ()
        self._select: str | None = None
        self.budget: int | None = None

    @property
    def label(self) -> str:
        return self.opened.retriever.label if self.opened else self.ranker

    def open(self, ranker: str) -> None:
        """Until the ranker is ready, and if it never is, the last good one goes on answering."""
        workspace, retrievers = self._pane.workspace, self._pane.workbench.retrievers

        def load(progress: Progress) -> Opened:
            retriever = retrievers.get(workspace, Subject.TOOLS, ranker)
            retriever.prepare(progress)
            catalog = catalog_of(workspace, Subject.TOOLS)
            return Opened(retriever, catalog, [ToolRow(tool.name, offered=True) for tool in catalog or ()])

        def loaded(opened: Opened) -> None:
            self._hold(opened, ranker)
            self.list.label(caption="")
            self.ask(self._request, self._followed, self._select or self.selected_name)

        def failed(error: InputError) -> None:
            if self.opened:
                self.list.label(
                    caption=("! showing the last version that loaded", "warn")
                    if ranker == self.ranker
                    else ""
                )
                self._pane.complain(f"{error} The last version that loaded is still in use.")
            else:
                self._failed(error)

        def cancelled() -> None:
            if not self.opened:
                self.show_message(f"Not loaded. Choose a ranker with {self._pane.key_of('ranker')}.")

        if not self.opened:
            self.ranker = ranker
            self.show_message("Loading… You can start typing.")
        self._pane.work(
            f"open {self._name}", load, loaded, label="Loading", failed=failed, cancelled=cancelled
        )

    def close(self) -> None:
        self._pane.cancel_work(f"open {self._name}")
        self._pane.cancel_work(f"ask {self._name}")
        self._hold(None, "")

    def _hold(self, opened: Opened | None, ranker: str) -> None:
        """A retriever that neither list shows any longer is ended."""
        before, self.opened, self.ranker = self.opened, opened, ranker
        shown = [side.opened.retriever for side in (self, self.other) if side and side.opened]
        if before and before.retriever not in shown:
            self._pane.workbench.retrievers.release(before.retriever)

    @property
    def selected_name(self) -> str | None:
        row = self.list.selected
        return self._select or (row.name if row else None)

    def ask(self, request: Request | None, followed: Sequence[str], select: str | None = None) -> None:
        """With no request the catalog is listed. The cursor goes to `select`, or else to the top."""
        self._request, self._followed, self._select = request, followed, select
        opened, slot = self.opened, f"ask {self._name}"
        self._pane.cancel_work(slot)
        if opened is None:
            return
        retriever = within_budget(opened.retriever, self.budget if opened.retriever.items else None)
        if request is None:
            self._show(None, opened.browsing, "Type a query to ask this retriever.")
        elif opened.retriever.can.answer_instantly and len(request.query) <= _QUICK_QUERY_CHARACTERS:
            self._answered(ask(retriever, request, followed))
        else:
            self.list.label(note=("waiting…", "warn"))
            self._pane.work(
                slot, lambda _: ask(retriever, request, followed), self._answered, failed=self._failed
            )

    def point_at(self, name: str) -> None:
        """Follow the other list's cursor."""
        if self.result and (row := self.result.by_name.get(name)):
            self.list.select(self.result.rows.index(row), notify=False)

    def show_message(self, message: Piece | list[Piece]) -> None:
        self.result = None
        self.list.label(note="")
        self.list.show([], empty=message)
        self._on_answer()

    def _failed(self, error: InputError) -> None:
        self.show_message([line(("✗ ", "bad"), (str(error), "text"))])

    def _answered(self, result: Result) -> None:
        empty: Piece = "No tool matches. Try other words, or ask “why not” for the tool that you expected."
        if error := result.offer.ranking.error:
            empty = line(("✗ The retriever failed: ", "bad"), (error, "text"))
        self._show(result, result.rows, empty)

    def _show(self, result: Result | None, rows: list[ToolRow], empty: Piece) -> None:
        self.result = result
        wanted, self._select = self._select, None
        index = next((index for index, row in enumerate(rows) if row.name == wanted), 0) if wanted else 0
        note = (
            f"{len(result.offer.names):,} offered" if result else counted(len(rows), "tool") if rows else ""
        )
        title = self.label if self.other else "Candidates" if result or not rows else "Catalog"
        self.list.label(title, note)
        self.list.show(rows, index=index, separators=result.separators if result else None, empty=empty)
        self._on_answer()

    def _row(self, row: ToolRow, width: int) -> Text:
        item = (self.opened.retriever.items or {}).get(row.name) if self.opened else None
        effect = _EFFECTS.get(item.side_effect or "", " ") if item else " "
        shade = "" if row.offered else "muted"
        before = (f"{FOLLOWED_SIGN} " * (row.name in self._followed), "info")
        after = (" core" if item and item.is_core else "", "info")
        if self.result is None:
            name = line(before, (row.name, shade), after)
            tool = self.opened.catalog.get(row.name) if self.opened and self.opened.catalog else None
            summary = " ".join(tool.description[: 2 * width].split()) if tool and width > 60 else ""
            return line(
                effect, " ", fit(name, max(name.cell_len, min(32, width // 2))), "  ", (summary, "muted")
            )
        rank = fit(
            (f"{'=' * row.tied}{row.rank or '–'}", "muted"), 4 if len(self.result.rows) > 99 else 3, "right"
        )
        cost = fit((f"{item.tokens:,} tok", "muted"), 11, "right") if item and width >= 64 else ""
        tail = line(self._change(row), self._score(row, self.result, width), cost, " ", effect)
        room = width - rank.cell_len - 2 - tail.cell_len
        shown = told_apart(tuple(self.result.by_name), room - len(before[0])).get(row.name, row.name)
        name = line(before, (shown, shade))
        if name.cell_len + len(after[0]) <= room:
            name = line(name, after)
        return line(rank, "  ", fit(name, room), tail)

    def _score(self, row: ToolRow, result: Result, width: int) -> Text:
        if result.offer.ranking.scores is None:
            return Text()
        score = fit((score_text(row.score), "" if row.offered else "muted"), 7, "right")
        # Long names take their room from the bar.
        bar_width = min(20, width // 5, width - _BESIDE_THE_NAME - result.longest_name)
        if width < 48 or bar_width < _SHORTEST_BAR:
            return score
        share = (row.score or 0) / (result.largest_score or 1)
        return line(score, " ", bar(share, bar_width, "bar" if row.offered else "border"))

    def _change(self, row: ToolRow) -> Text:
        """How this ranker places the tool, against the other one's answer to the same request."""
        theirs = self.other.result if self.other else None
        if self.other is None:
            return Text()
        if theirs is None or self.result is None or theirs.offer.request != self.result.offer.request:
            return fit("", 5)
        there = theirs.by_name.get(row.name)
        change: Piece = ("·", "muted")
        if row.rank and (there is None or there.rank is None):
            change = ("only", "good") if row.offered else ""
        elif row.rank and there and there.rank and there.rank != row.rank:
            moved = there.rank - row.rank
            change = (f"▲{moved}", "good") if moved > 0 else (f"▼{-moved}", "bad")
        return fit(change, 5, "right")

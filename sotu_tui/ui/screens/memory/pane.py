"""The Memory screen."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from sotu_tui.career.context import ContextEntry
from sotu_tui.files.decoding import read_text
from sotu_tui.memory.collection import NO_FILTERS, Filters
from sotu_tui.memory.items import MemoryItem
from sotu_tui.operations.memory_analysis import (
    Analysed,
    AnalysisRequest,
    default_document,
    run_analysis,
    save_analysis,
)
from sotu_tui.ui.dialogs import Choice, Pick, Prompt
from sotu_tui.ui.navigation import Destination, OpenQuery
from sotu_tui.ui.paths import typed_path
from sotu_tui.ui.screens.memory.analysis_view import AnalysisView
from sotu_tui.ui.screens.memory.changing import ChangingPane
from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.side_by_side import SideBySide

_COLUMNS_FOR_THREE_PANELS = 140
_PROVIDERS = {
    "local": "nothing leaves this machine",
    "openai": "gets the résumé and the posting",
    "gemini": "gets the résumé and the posting",
}


class MemoryPane(ChangingPane):
    """Which evidence is retrieved, and why? ✓ and ✗ are your ratings for this query, ? marks an unconfirmed
    item, and ▲ ▼ show what the moved weights changed. With no query, every item is listed.
    """

    def __init__(self) -> None:
        super().__init__()
        self.analysis = AnalysisView()
        self.beside = SideBySide(self.why, self.weights.list, id="beside")
        self.beside.needs_columns = _COLUMNS_FOR_THREE_PANELS
        results = Container(self.evidence, self.beside, id="results")
        self.searching = Vertical(self.box, results, id="searching")

    def compose(self) -> ComposeResult:
        yield from (self.searching, self.analysis.container)

    def place(self) -> dict[str, Any]:
        return {
            "query": self.box.value,
            "k": self.chosen_k,
            "filters": [list(self.filters.kinds), list(self.filters.tags), list(self.filters.sources)],
            "followed": list(self.followed),
            "selected": self.selected_id,
        }

    def restore(self, place: Mapping[str, Any]) -> None:
        self.box.set_value(str(place["query"]), notify=False)
        self.chosen_k = max(1, int(place["k"])) if place["k"] else None
        kinds, tags, sources = (tuple(map(str, values)) for values in place["filters"])
        self.filters = Filters(kinds, tags, sources)
        self.followed = tuple(map(str, place["followed"]))
        self.wanted_id = place["selected"] and str(place["selected"])

    def arrive(self, destination: Destination) -> None:
        if isinstance(destination, OpenQuery):
            self._show_analysis(False)
            self.filters, self.followed = NO_FILTERS, destination.expected
            self.chosen_k = destination.k or self.chosen_k
            self.box.set_value(destination.query, notify=False)
            self.search(next(iter(self.followed), None))

    def focus_panel(self, panel: Panel) -> None:
        super().focus_panel(panel)
        if panel in (self.box, self.evidence):  # on a narrow screen, the breakdown takes its turn again
            self.beside.show_in_turn(self.narrow, self.columns, self.why)

    def can_back(self) -> bool:
        return self.analysis.container.display and not self.is_working("analyse")

    can_use_memory = can_provider = can_documents = can_back

    def can_record(self) -> bool:
        return self.can_back() and self.workspace.memory_path is not None

    def can_send_context(self) -> bool:
        return self.can_back() and bool(self.analysis.analysed and self.analysis.analysed.analysis.use_memory)

    def can_analyse(self) -> bool:
        return self.searching.display

    can_more = can_fewer = can_analyse

    def can_add(self) -> bool:
        return self.searching.display and self.workspace.memory_path is not None

    can_ingest = can_profile = can_add

    def can_filter(self) -> bool:
        return self.searching.display and bool(self.items)

    def can_clear_filters(self) -> bool:
        return self.searching.display and (self.filters != NO_FILTERS or bool(self.followed))

    def can_why_not(self) -> bool:
        return self.searching.display and bool(self.shown_query)

    def can_save_gold(self) -> bool:
        return self.can_why_not() and self.evidence.selected is not None

    def can_edit(self) -> bool:
        return self.searching.display and self.selected_item is not None

    can_delete = can_edit

    def can_confirm(self) -> bool:
        return self.can_edit() and not (self.selected_item and self.selected_item.confirmed)

    def can_useful(self) -> bool:
        return self._to_rate() is not None

    can_not_useful = can_useful

    def can_undo(self) -> bool:
        return bool(self.undos)

    def can_edit_query(self) -> bool:
        return self.searching.display and not self.typing

    def can_weights(self) -> bool:
        return self.searching.display and self.current is not self.weights.list

    def can_raise(self) -> bool:
        return self.current is self.weights.list and self.weights.list.selected is not None

    can_lower = can_raise

    def can_save_weights(self) -> bool:
        return self.searching.display and bool(self.weights.moved)

    can_reset_weights = can_save_weights

    def action_edit_query(self) -> None:
        self.box.focus()

    def action_weights(self) -> None:
        self.weights.list.focus()

    def action_raise(self) -> None:
        self.weights.step(1)

    def action_lower(self) -> None:
        self.weights.step(-1)

    def action_reset_weights(self) -> None:
        self.weights.set({})

    def action_useful(self) -> None:
        if rated := self._to_rate():
            self.rate(*rated, useful=True)

    def action_not_useful(self) -> None:
        if rated := self._to_rate():
            self.rate(*rated, useful=False)

    def action_analyse(self) -> None:
        resume, job = (default_document(self.workspace, name) for name in ("resume.md", "job.md"))
        if request := self.analysis.request or (resume and job and self._request(resume, job)):
            self._analyse(request)
        else:
            self.action_documents()

    def action_documents(self) -> None:
        last = self.analysis.request
        resume = last.resume if last else default_document(self.workspace, "resume.md")

        def ask_for_job(typed: str) -> None:
            chosen = _readable(typed)

            def analyse(job: str) -> None:
                self._analyse(self._request(chosen, _readable(job)))

            self.call_next(
                self.ask, Prompt("Job posting", analyse, hint="A text or Markdown file.", paths=True)
            )

        self.ask(
            Prompt(
                "Résumé", ask_for_job, value=str(resume or ""), hint="A text or Markdown file.", paths=True
            )
        )

    def action_use_memory(self) -> None:
        if request := self.analysis.request:
            use_memory = not request.use_memory and self.workspace.memory_path is not None
            self._analyse(replace(request, use_memory=use_memory, send_context=False))

    def action_send_context(self) -> None:
        if request := self.analysis.request:
            self._analyse(replace(request, send_context=not request.send_context))

    def action_provider(self) -> None:
        if request := self.analysis.request:
            memory = ", and the retrieved summary" if request.send_context else ", but no memory"
            choices = [
                Choice(name, name, note + memory * (name != "local")) for name, note in _PROVIDERS.items()
            ]
            self.ask(Pick("Explain with", choices, lambda name: self._analyse(request, name)))

    def action_record(self) -> None:
        if self.analysis.request and self.analysis.analysed:
            item, memory = (
                save_analysis(self.workspace, self.analysis.request, self.analysis.analysed),
                self.memory,
            )
            self.changed("Recorded the analysis", lambda: memory.delete(*filter(memory.get, [item.id])))

    def action_back(self) -> None:
        self._show_analysis(False)

    def _request(self, resume: Path, job: Path) -> AnalysisRequest:
        return AnalysisRequest(resume, job, use_memory=self.workspace.memory_path is not None)

    def _analyse(self, request: AnalysisRequest, provider: str | None = None) -> None:
        """The request that is kept names no provider, so that only picking one ever calls it."""
        workspace, edits = self.workspace, self.weights.edits

        def show(analysed: Analysed) -> None:
            self._show_analysis(True)
            self.analysis.show(request, analysed)

        asked = replace(request, provider=provider)
        self.work("analyse", lambda _: run_analysis(workspace, asked, edits), show, label="Analysing")

    def _show_analysis(self, shown: bool) -> None:
        self.analysis.container.display, self.searching.display = shown, not shown
        (self.analysis.list if shown else self.box).focus()

    def _to_rate(self) -> tuple[MemoryItem, str] | None:
        """The item under the cursor, with the query that it is evidence for."""
        if self.searching.display:
            item = self.selected_item
            return (item, self.shown_query) if item and self.shown_query else None
        entry, analysed = self.analysis.list.selected, self.analysis.analysed
        if isinstance(entry, ContextEntry) and entry.evidence and analysed:
            return entry.evidence.item, analysed.analysis.role
        return None


def _readable(typed: str) -> Path:
    path = typed_path(typed)
    read_text(path)
    return path

"""The part of the Memory screen that asks: the query, its filters and the weights."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import perf_counter

from rich.text import Text

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.memory.collection import NO_FILTERS, Filters
from sotu_tui.memory.evidence import Findings
from sotu_tui.memory.items import MemoryItem
from sotu_tui.operations.memory_search import search_memory
from sotu_tui.subjects import Subject
from sotu_tui.ui.dialogs import Choice, Pick
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.screens.memory.rows import Row, detail_lines, roomy_row_text, row_text, rows_of, terms_line
from sotu_tui.ui.screens.memory.weights import Weights
from sotu_tui.ui.text import Piece, joined
from sotu_tui.ui.watching import ranking_files
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_input import TextInput
from sotu_tui.ui.widgets.text_panel import TextPanel
from sotu_tui.workspace.assembly import can_rank, effective_settings, is_built_in, open_retriever
from sotu_tui.workspace.memory import open_memory_ranker, open_workspace_memory

_MOST_FOLLOWED = 8


@dataclass(frozen=True, slots=True)
class _Answer:
    rows: Sequence[Row]
    separators: dict[int, Piece] = field(default_factory=dict)
    findings: Findings | None = None
    milliseconds: float = 0.0


class SearchingPane(Pane):
    def __init__(self) -> None:
        super().__init__()
        self.items: Sequence[MemoryItem] = ()
        self.filters = NO_FILTERS
        self.followed: tuple[str, ...] = ()
        self.chosen_k: int | None = None
        self.wanted_id: str | None = None  # where the cursor goes when the next answer comes
        self.shown_query = ""  # what the rows on screen answer
        self.weights = Weights(lambda: self.search(self.selected_id))
        self.evidence: LineList[Row] = LineList(
            "Evidence",
            self._row,
            on_select=self._explain,
            on_choose=lambda _: self.why.focus(),
            id="evidence",
            empty="Reading the memory…",
        )
        self.box = TextInput(
            "Query",
            placeholder="Type some words, or paste a whole job posting",
            on_change=lambda _: self.search(),
            on_submit=lambda _: self.evidence.focus(),
            drives=self.evidence,
            history="memory",
        )
        self.why = TextPanel("Why", id="why", empty="The selected evidence shows here, part by part.")
        self._top_score = 1.0
        self._is_open = False

    @property
    def k(self) -> int:
        return self.chosen_k or self.workspace.settings.memory.k

    @property
    def selected_id(self) -> str | None:
        return self.wanted_id or (row.item.id if (row := self.evidence.selected) else None)

    def watched(self) -> Iterable[Path | None]:
        return ranking_files(self.workspace, Subject.MEMORY)

    def reload(self) -> None:
        workspace, built_in = self.workspace, is_built_in(self.workspace, Subject.MEMORY)
        if not can_rank(workspace, Subject.MEMORY):
            hint = f"Open one with {self.key_of('open', 'app')}, or start with: sotu --memory FILE"
            self.evidence.show([], empty=[("There is no memory file.", "strong text"), "", hint])
            return

        def read(progress: Progress) -> tuple[Sequence[MemoryItem], dict[str, float]]:
            settings = effective_settings(workspace)
            if built_in:
                open_workspace_memory(workspace).ranker(settings.memory, settings.semantic).prepare(progress)
            items = open_workspace_memory(workspace).store.searchable if workspace.memory_path else ()
            return items, settings.memory.weights.model_dump()

        def opened(found: tuple[Sequence[MemoryItem], dict[str, float]]) -> None:
            self.items, self._is_open = found[0], True
            self.weights.show(found[1], workspace.settings.memory.ranker if built_in else None)
            self.search(self.selected_id)

        label = (
            "" if self._is_open and workspace.settings.memory.ranker != "hybrid" else "Indexing the memory"
        )
        self.work("open", read, opened, label=label, failed=self._failed)

    def search(self, select: str | None = None) -> None:
        self.wanted_id = select
        if not self._is_open:
            return
        workspace, query, k, filters = self.workspace, self.box.value, self.k, self.filters
        items, followed, edits = self.items, self.followed, self.weights.edits

        def answer(_: Progress) -> _Answer:
            if not query.strip() or (not items and is_built_in(workspace, Subject.MEMORY)):
                return _Answer([Row(item) for item in items if filters.objection(item) is None])
            if not is_built_in(workspace, Subject.MEMORY):
                retriever = self.retriever(Subject.MEMORY)
            else:
                retriever = open_retriever(workspace, Subject.MEMORY, edits, calibrated=False)
            started, saved_order = perf_counter(), None
            findings = search_memory(workspace, retriever, query, k, filters, why=followed)
            milliseconds = (perf_counter() - started) * 1000
            if edits and is_built_in(workspace, Subject.MEMORY):
                saved = open_memory_ranker(workspace, effective_settings(workspace)).find(query, k, filters)
                saved_order = [evidence.memory_id for evidence in saved.evidence]
            ratings = open_workspace_memory(workspace).verdicts_for(query) if workspace.memory_path else {}
            return _Answer(*rows_of(findings, saved_order, ratings), findings, milliseconds)

        self.work("search", answer, self._show, failed=self._failed)

    def action_filter(self) -> None:
        def toggle(choice: tuple[str, str]) -> None:
            name, value = choice
            chosen: tuple[str, ...] = getattr(self.filters, name)
            values = (
                tuple(other for other in chosen if other != value) if value in chosen else (*chosen, value)
            )
            self.filters = replace(self.filters, **{name: values})  # type: ignore[arg-type]
            self.search(self.selected_id)

        counts = {
            "kinds": Counter(item.kind for item in self.items),
            "sources": Counter(item.source for item in self.items if item.source),
            "tags": Counter(tag for item in self.items for tag in item.folded_tags),
        }
        choices = [
            Choice((name, value), f"{name[:-1]}: {value}", counted(count, "item"), "on" * is_on)
            for name, counter in counts.items()
            for value, count in sorted(counter.items(), key=lambda pair: (-pair[1], pair[0]))
            for is_on in [value in getattr(self.filters, name)]
        ]
        choices.sort(key=lambda choice: not choice.key)
        self.ask(Pick("Filter", choices, toggle, hint="Enter turns one on or off"))

    def action_clear_filters(self) -> None:
        self.filters, self.followed = Filters(), ()
        self.search(self.selected_id)

    def action_why_not(self) -> None:
        def follow(name: str) -> None:
            self.followed = (*(other for other in self.followed if other != name), name)[-_MOST_FOLLOWED:]
            self.search(name)

        choices = [
            Choice(item.id, item.title[:80] or item.id, f"{item.kind} · {item.id}") for item in self.items
        ]
        self.ask(Pick("Why not…", choices, follow, on_other=follow, empty="Type an item's id."))

    def action_more(self) -> None:
        self.chosen_k = self.k + 1
        self.search(self.selected_id)

    def action_fewer(self) -> None:
        self.chosen_k = max(1, self.k - 1)
        self.search(self.selected_id)

    def layout_changed(self) -> None:
        self.evidence.row_height = 3 if self.shown_query and not self.narrow else 1
        self.evidence.redraw()

    def _row(self, row: Row, width: int) -> Text | list[Text]:
        return (row_text if self.evidence.row_height == 1 else roomy_row_text)(row, width, self._top_score)

    def _show(self, answer: _Answer) -> None:
        findings, rows = answer.findings, answer.rows
        self.shown_query = findings.query if findings else ""
        self.layout_changed()
        scores = [abs(found.relevance_score or 0) for found in findings.evidence] if findings else []
        self._top_score = (
            (max(scores, default=0) or 1.0) if not is_built_in(self.workspace, Subject.MEMORY) else 1.0
        )
        ranker = self.workspace.settings.memory_retriever.spec or self.workspace.settings.memory.ranker
        facts: list[Piece] = [f"K {self.k}", ranker[:40]]
        facts += [f"{answer.milliseconds:,.1f} ms"] if findings else []
        facts += [("weights moved", "warn")] if self.weights.moved else []
        self.box.label(note=joined(facts), caption=terms_line(findings) if findings else "")
        chosen = [*self.filters.kinds, *self.filters.sources, *(f"#{tag}" for tag in self.filters.tags)]
        shown = len(findings.evidence) if findings else len(rows)
        self.evidence.label(
            "Evidence" if findings else "Items",
            note=f"{shown:,} of {len(self.items):,}" if self.items else "",
            caption=(f"only {', '.join(chosen)}", "warn") if chosen else "",
        )
        wanted, self.wanted_id = self.wanted_id, None
        fallback = self.evidence.index if wanted else 0
        index = next((place for place, row in enumerate(rows) if row.item.id == wanted), fallback)
        self.evidence.show(rows, index=index, separators=answer.separators, empty=self._empty(bool(chosen)))

    def _empty(self, is_filtered: bool) -> list[Piece]:
        if not self.items and is_built_in(self.workspace, Subject.MEMORY):
            steps = f"To ingest a résumé or add an item, open the commands: {self.key_of('palette', 'app')}"
            return [("The memory is empty.", "strong text"), "", steps]
        if is_filtered:
            return [("Nothing passes the filters.", "strong text"), "", "Turn them off in the filter list."]
        if not self.shown_query:
            return ["Type a query."]
        return [("No evidence.", "strong text"), "", "No item matches the query, and boosts alone make none."]

    def _failed(self, error: InputError) -> None:
        """A broken file leaves the last good rows; rows for another query would mislead."""
        if self._is_open and self.shown_query.strip() == self.box.value.strip():
            self.complain(error)
        else:
            self.evidence.show([], empty=[(str(error), "bad")])

    def _explain(self, row: Row | None) -> None:
        if row is None:
            self.why.label("Why")
            self.why.show([])
            return
        self.why.label("Item" if row.evidence is None else "Why not" if row.absence else "Why")
        self.why.show(lambda width: detail_lines(row, width))

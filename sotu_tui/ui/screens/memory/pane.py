"""The Memory screen: draws its model, and asks the questions that some keys need."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from sotu_tui.files.wording import counted
from sotu_tui.memory.items import KINDS, MemoryItem
from sotu_tui.retrievers.scope import scope_text
from sotu_tui.subjects import Subject
from sotu_tui.ui.dialogs import Choice, Confirm, Pick, Prompt
from sotu_tui.ui.meanings import Meaning, of_parts, of_words
from sotu_tui.ui.navigation import Destination, OpenQuery
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.screens.memory.career_model import CareerModel
from sotu_tui.ui.screens.memory.career_view import CareerView
from sotu_tui.ui.screens.memory.editing import short_name
from sotu_tui.ui.screens.memory.model import Answer, MemoryModel
from sotu_tui.ui.screens.memory.rows import EvidenceRow, detail_lines, roomy_row_text, row_text, terms_line
from sotu_tui.ui.text import Piece, joined
from sotu_tui.ui.view_model import Failed, delegate_actions
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.side_by_side import SideBySide
from sotu_tui.ui.widgets.text_input import TextInput
from sotu_tui.ui.widgets.text_panel import TextPanel
from sotu_tui.workspace.pool import ranking_files

_COLUMNS_FOR_THREE_PANELS = 140


class MemoryPane(Pane):
    """Which evidence is retrieved, and why? ✓ and ✗ are your ratings for this query, ! marks an item from
    outside the filters and ? an unconfirmed one, and ▲ ▼ show what your unsaved weights changed.
    With no query, every item is listed.
    """

    def __init__(self) -> None:
        super().__init__()
        self.model = model = MemoryModel(self, self._draw)
        self.career = CareerView(CareerModel(model), self.ask)
        delegate_actions(self, self.career.model, self.career, model.editor, model)
        self.why = TextPanel("Why", id="why", empty="The parts of the selected item's score appear here.")
        self.evidence: LineList[EvidenceRow] = LineList(
            "Evidence",
            self._row,
            on_select=self._explain,
            on_choose=lambda _: self.why.focus(),
            id="evidence",
            empty=model.answer.notice,
        )
        self.box = TextInput(
            "Query",
            placeholder="Type a question or some words, or paste a whole text",
            on_change=model.set_query,
            on_submit=lambda _: self.evidence.focus(),
            drives=self.evidence,
            history="memory",
        )
        self.weights: LineList[str] = LineList("Weights", model.weights.row_text, id="weights")
        self.beside = SideBySide(self.why, self.weights, id="beside")
        self.beside.needs_columns = _COLUMNS_FOR_THREE_PANELS
        results = Container(self.evidence, self.beside, id="results")
        self.searching = Vertical(self.box, results, id="searching")
        self._drawn, self._top_score = model.answer, 1.0

    def compose(self) -> ComposeResult:
        yield from (self.searching, self.career.container)

    def place(self) -> dict[str, Any]:
        return self.model.place()

    def restore(self, place: Mapping[str, Any]) -> None:
        self.box.set_value(str(place["query"]), notify=False)
        self.model.restore(place)

    def watched(self) -> Iterable[Path | None]:
        return ranking_files(self.workspace, Subject.MEMORY)

    def reload(self) -> None:
        self.model.reload()

    def arrive(self, destination: Destination) -> None:
        if isinstance(destination, OpenQuery):
            self.box.set_value(destination.query, notify=False)
            self.model.arrive(destination)
            self.box.focus()

    def under_cursor(self) -> Iterator[Meaning]:
        from sotu_tui.operations.fixing.edits import weight_meanings

        if self.current is self.weights and (name := self.weights.selected):
            yield Meaning(name.replace("_", " "), f"{weight_meanings(Subject.MEMORY)[name]}.")
        elif not self.model.is_covered:
            row = self.model.selected
            yield from of_parts(row.evidence.parts if row and row.evidence else None)
            yield from of_words("K")

    def focus_panel(self, panel: Panel) -> None:
        super().focus_panel(panel)
        if panel in (self.box, self.evidence):  # on a narrow screen, the breakdown takes its turn again
            self.beside.show_in_turn(self.narrow, self.columns, self.why)

    def layout_changed(self) -> None:
        self.evidence.row_height = 3 if self.model.shown_query and not self.narrow else 1
        self.evidence.redraw()

    def can_edit_query(self) -> bool:
        return not self.model.is_covered and not self.typing

    def can_weights(self) -> bool:
        return not self.model.is_covered and self.current is not self.weights

    def can_raise(self) -> bool:
        return self.current is self.weights and self.weights.selected is not None

    def can_useful(self) -> bool:
        return self._to_rate is not None

    can_lower, can_not_useful = can_raise, can_useful

    def action_edit_query(self) -> None:
        self.box.focus()

    def action_weights(self) -> None:
        self.weights.focus()

    def action_raise(self, direction: int = 1) -> None:
        self.model.step_weight(self.weights.items[self.weights.index], direction)

    def action_lower(self) -> None:
        self.action_raise(-1)

    def action_useful(self, useful: bool = True) -> None:
        if rated := self._to_rate:
            editor, is_stored = self.model.editor, self.model.is_covered or self.model.selected_item
            (editor.rate if is_stored else editor.rate_returned)(*rated, useful)

    def action_not_useful(self) -> None:
        self.action_useful(False)

    def action_save_gold(self) -> None:
        self.box.remember()
        self.model.save_gold()

    def action_forbid(self) -> None:
        self.box.remember()
        self.model.save_gold(is_right=False)

    def action_save_weights(self) -> None:
        self.model.offer_weights(lambda lines, save: self.ask(Confirm("Save these weights?", lines, save)))

    def action_filter(self) -> None:
        model = self.model
        scopes = [
            (partial(model.toggle_scope, *row[:2]), f"{row[0]}={row[1]}", *row[2:])
            for row in model.scope_counts()
        ]
        others = [
            (partial(model.toggle_filter, *row[:2]), f"{row[0][:-1]}: {row[1]}", *row[2:])
            for row in model.filter_counts()
        ]
        choices = [
            Choice(toggle, label, counted(count, "item") if count else "", "on" * is_on)
            for toggle, label, count, is_on in sorted([*scopes, *others], key=lambda option: not option[3])
        ]
        hint, empty = (
            "Enter turns a filter on or off. You can also type FIELD=VALUE",
            "Type a filter, as in user_id=alice.",
        )
        self.ask(
            Pick(
                "Filter", choices, lambda toggle: toggle(), hint=hint, empty=empty, on_other=model.type_scope
            )
        )

    def action_why_not(self) -> None:
        follow, items = self.model.follow, self.model.items
        choices = [
            Choice(item.id, (item.title or item.content)[:80], f"{item.kind} · {item.id}") for item in items
        ]
        self.ask(Pick("Why not…", choices, follow, on_other=follow, empty="Type an item's id."))

    def action_add(self) -> None:
        def ask_content(kind: str, title: str) -> None:
            self.call_next(
                self._ask_to_save,
                "Content",
                partial(self.model.editor.add, kind, title, where=self.model.filters.where),
            )

        def ask_title(kind: str) -> None:
            hint = 'For a job: "Role - Company".' if self.model.is_career else "It may be empty."
            self.ask(Prompt("Title", partial(ask_content, kind), hint=hint))

        is_career = self.model.is_career
        kinds = KINDS if is_career else sorted({item.kind for item in self.model.items} | {"note"})
        choices, hint = [Choice(kind, kind) for kind in kinds], "" if is_career else "Or type any other kind"
        self.ask(
            Pick(
                "Add an item of kind",
                choices,
                ask_title,
                hint=hint,
                on_other=None if is_career else ask_title,
            )
        )

    def action_edit(self) -> None:
        if (item := self.model.selected_item) is None:
            return
        # The box holds one line, so a line break is written as its sign.
        values = {
            "title": item.title,
            "content": item.content.replace("\n", "↵"),
            "tags": ", ".join(item.tags),
        }

        def save(name: str, typed: str, failed: Failed) -> None:
            self.model.editor.edit(item, name, typed.replace("↵", "\n"), failed)

        def ask(name: str) -> None:
            self._ask_to_save(name.capitalize(), partial(save, name), values[name])

        self.ask(Pick("Edit", [Choice(name, name, value[:200]) for name, value in values.items()], ask))

    def action_delete(self) -> None:
        if item := self.model.selected_item:
            delete = partial(self.model.editor.delete, item)
            self.ask(Confirm("Delete this item and its ratings?", [short_name(item)], delete))

    def _ask_to_save(self, title: str, save: Callable[[str, Failed], object], value: str = "") -> None:
        """If the write fails, the prompt comes back with what was typed."""

        def answered(typed: str) -> None:
            save(typed, lambda _: self._ask_to_save(title, save, typed))

        self.ask(Prompt(title, answered, value=value))

    @property
    def _to_rate(self) -> tuple[MemoryItem, str] | None:
        return self.career.to_rate if self.model.is_covered else self.model.to_rate

    def _draw(self) -> None:
        model, weights = self.model, self.model.weights
        if self.searching.display == model.is_covered:
            self.career.container.display, self.searching.display = model.is_covered, not model.is_covered
            (self.career.list if model.is_covered else self.box).focus()
        self.career.draw()
        empty = "" if model.takes_edits else "Your own retriever ranks, so no weight applies."
        self.weights.show(list(weights.saved), separators=weights.separators, empty=empty)
        self.weights.label(note=(f"{len(weights.moved)} not saved", "warn") if weights.moved else "")
        if model.answer is not self._drawn:
            self._draw_answer(model.answer)

    def _draw_answer(self, answer: Answer) -> None:
        model, findings, settings = self.model, answer.findings, self.workspace.settings
        scores = [abs(found.relevance_score or 0) for found in findings.evidence] if findings else []
        self._drawn, self._top_score = answer, 1.0 if model.takes_edits else max(scores, default=0) or 1.0
        self.layout_changed()
        facts: list[Piece] = [f"K {model.k}", (settings.memory_retriever.spec or settings.memory.ranker)[:40]]
        facts += [f"{answer.milliseconds:,.1f} ms"] if findings else []
        facts += [("weights changed", "warn")] if model.weights.moved else []
        self.box.label(note=joined(facts), caption=terms_line(findings) if findings else "")
        chosen = [*model.filters.kinds, *model.filters.sources, *(f"#{tag}" for tag in model.filters.tags)]
        chosen += filter(None, [scope_text(model.filters.where)])
        shown = len(findings.evidence if findings else answer.rows)
        self.evidence.label(
            "Evidence" if findings or answer.notice else "Items",
            note=f"{shown:,} of {len(model.items):,}" if model.items else "",
            caption=(f"only {', '.join(chosen)}", "warn") if chosen else "",
        )
        self.evidence.show(
            answer.rows, index=model.index, separators=answer.separators, empty=model.empty_text
        )

    def _row(self, row: EvidenceRow, width: int) -> Text | list[Text]:
        return (row_text if self.evidence.row_height == 1 else roomy_row_text)(row, width, self._top_score)

    def _explain(self, row: EvidenceRow | None) -> None:
        self.model.index = self.evidence.index
        self.why.label(
            "Item" if row and row.evidence is None else "Why not" if row and row.absence else "Why"
        )
        self.why.show(partial(detail_lines, row) if row else [])

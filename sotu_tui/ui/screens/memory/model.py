"""The state of the Memory screen's search: the query, its filters and weights, and the rows that answer."""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter
from typing import Any

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.memory.evidence import Findings
from sotu_tui.memory.filters import NO_FILTERS, Filters
from sotu_tui.memory.ids import whole_id
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import value_counts
from sotu_tui.memory.settings import weights_in_use
from sotu_tui.operations.memory_search import search_memory
from sotu_tui.retrievers.rankers import RANKERS
from sotu_tui.retrievers.scope import parse_scope, scope_as_dict, scope_from, scope_of, value_text
from sotu_tui.subjects import Subject
from sotu_tui.ui.following import following, is_another_query
from sotu_tui.ui.navigation import OpenQuery
from sotu_tui.ui.screens.memory.editing import Change, MemoryEditor
from sotu_tui.ui.screens.memory.rows import EvidenceRow, rows_of
from sotu_tui.ui.screens.memory.weights import Weights
from sotu_tui.ui.text import Piece
from sotu_tui.ui.view_model import Services
from sotu_tui.workspace import overlay
from sotu_tui.workspace.assembly import can_rank, capabilities, effective_settings, open_gold, open_retriever
from sotu_tui.workspace.memory import open_memory_ranker, open_workspace_memory


@dataclass(frozen=True, slots=True, eq=False)
class Answer:
    rows: Sequence[EvidenceRow] = ()
    separators: dict[int, Piece] = field(default_factory=dict)
    findings: Findings | None = None  # None while browsing, with no query
    milliseconds: float = 0.0
    notice: list[Piece] = field(default_factory=list)  # why there was no search


class MemoryModel:
    def __init__(self, screen: Services, changed: Callable[[], object]) -> None:
        self.screen, self.changed = screen, changed
        self.editor = MemoryEditor(screen, partial(setattr, self, "wanted_id"))
        self.weights = Weights()
        self.items: Sequence[MemoryItem] = ()
        self.is_career = False
        self._ids: Container[str] = ()
        self.query = ""
        self.filters = NO_FILTERS
        self.followed: tuple[str, ...] = ()
        self.chosen_k: int | None = None
        self.answer = Answer(notice=["Reading the memory…"])
        self.index = 0
        self.wanted_id: str | None = None  # where the cursor goes when the next answer comes
        self.is_covered = False  # by an analysis
        self._is_open = False

    @property
    def k(self) -> int:
        return self.chosen_k or self.screen.workspace.settings.memory.k

    @property
    def takes_edits(self) -> bool:
        return capabilities(self.screen.workspace, Subject.MEMORY).take_edits

    @property
    def shown_query(self) -> str:
        """What the rows on screen answer."""
        return self.answer.findings.query if self.answer.findings else ""

    @property
    def selected(self) -> EvidenceRow | None:
        return self.answer.rows[self.index] if self.index < len(self.answer.rows) else None

    @property
    def selected_id(self) -> str | None:
        return self.wanted_id or (self.selected.item.id if self.selected else None)

    @property
    def selected_item(self) -> MemoryItem | None:
        """None also when only a retriever's reply holds it, since it cannot then be edited."""
        return self.selected.item if self.selected and self.selected.item.id in self._ids else None

    @property
    def to_rate(self) -> tuple[MemoryItem, str] | None:
        """The item under the cursor, with the query that it is evidence for."""
        return (self.selected.item, self.shown_query) if self.selected and self.shown_query else None

    @property
    def empty_text(self) -> list[Piece]:
        if self.answer.notice:
            return self.answer.notice
        if not self.items and self.takes_edits:
            key = self.screen.key_of("palette", "app")
            steps = f"To add an item{' or import a résumé' * self.is_career}, open the commands: {key}"
            return [("The memory is empty.", "strong text"), "", steps]
        if self.filters != NO_FILTERS:
            return [("Nothing passes the filters.", "strong text"), "", "Turn them off in the filter list."]
        if not self.shown_query:
            return ["Type a query."]
        return [("No evidence.", "strong text"), "", "No item matches any word of the query."]

    def place(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "k": self.chosen_k,
            "filters": [list(self.filters.kinds), list(self.filters.tags), list(self.filters.sources)],
            "where": scope_as_dict(self.filters.where),
            "selected": self.selected_id,
        }

    def restore(self, place: Mapping[str, Any]) -> None:
        self.query = str(place["query"])
        self.chosen_k = max(1, int(place["k"])) if place["k"] else None
        kinds, tags, sources = (tuple(map(str, values)) for values in place["filters"])
        self.filters = Filters(kinds, tags, sources, where=scope_of(place.get("where", {})))
        self.wanted_id = place["selected"] and str(place["selected"])

    def arrive(self, asked: OpenQuery) -> None:
        self.query, self.filters, self.followed = asked.query, Filters(where=asked.filters), asked.expected
        self.chosen_k, self.is_covered = asked.k or self.chosen_k, False
        self._search(next(iter(self.followed), None))

    def can_more(self) -> bool:
        return not self.is_covered

    def can_add(self) -> bool:
        return not self.is_covered and self.screen.workspace.memory_path is not None

    def can_filter(self) -> bool:
        return not self.is_covered and (bool(self.items) or not self.takes_edits)

    def can_analyse(self) -> bool:
        return not self.is_covered and (self.is_career or not self.items)

    def can_ingest(self) -> bool:
        return self.can_add() and (self.is_career or not self.items)

    def can_profile(self) -> bool:
        return self.can_add() and self.is_career

    def can_clear_filters(self) -> bool:
        return not self.is_covered and (self.filters != NO_FILTERS or bool(self.followed))

    def can_why_not(self) -> bool:
        return not self.is_covered and bool(self.shown_query)

    def can_save_gold(self) -> bool:
        return self.can_why_not() and self.selected is not None

    def can_edit(self) -> bool:
        return not self.is_covered and self.selected_item is not None

    def can_confirm(self) -> bool:
        return self.can_edit() and not (self.selected_item and self.selected_item.confirmed)

    def can_save_weights(self) -> bool:
        return not self.is_covered and bool(self.weights.moved)

    can_forbid = can_save_gold
    can_fewer, can_delete, can_reset_weights = can_more, can_edit, can_save_weights

    def set_query(self, query: str) -> None:
        """A followed item stays while its query is reworded, and goes when another is begun."""
        self.query, self.followed = query, () if is_another_query(self.query, query) else self.followed
        self._search(None)

    def filter_counts(self) -> list[tuple[str, str, int, bool]]:
        """Each field and value to filter by, how many items have it, and whether it is on; those first."""
        counts = {
            "kinds": Counter(item.kind for item in self.items),
            "sources": Counter(item.source for item in self.items if item.source),
            "tags": Counter(tag for item in self.items for tag in item.folded_tags),
        }
        options = [
            (name, value, count, value in getattr(self.filters, name))
            for name, counter in counts.items()
            for value, count in sorted(counter.items(), key=lambda pair: (-pair[1], pair[0]))
        ]
        return sorted(options, key=lambda option: not option[3])

    def toggle_filter(self, name: str, value: str) -> None:
        chosen = getattr(self.filters, name)
        values: Any = tuple(one for one in chosen if one != value) if value in chosen else (*chosen, value)
        self.filters = replace(self.filters, **{name: values})
        self._search(self.selected_id)

    def scope_counts(self) -> list[tuple[str, str, int, bool]]:
        """As `filter_counts`, for the metadata. With no file, that of the retriever's last reply."""
        chosen = {(field, value_text(value)) for field, value in self.filters.where}
        counts = value_counts(self.items or [row.item for row in self.answer.rows])
        counts += [(*pair, 0) for pair in sorted(chosen - {(field, value) for field, value, _ in counts})]
        return [(field, value, count, (field, value) in chosen) for field, value, count in counts]

    def toggle_scope(self, field: str, value: str) -> None:
        kept = [pair for pair in self.filters.where if (pair[0], value_text(pair[1])) != (field, value)]
        where = scope_from(kept if len(kept) < len(self.filters.where) else [*kept, (field, value)])
        self.filters = replace(self.filters, where=where)
        self._search(self.selected_id)

    def type_scope(self, condition: str) -> None:
        try:
            ((field, value),) = parse_scope([condition])
        except InputError as error:
            return self.screen.complain(error)
        return self.toggle_scope(field, str(value))

    def follow(self, typed: str) -> None:
        try:
            name = whole_id(typed.strip(), [item.id for item in self.items])
        except InputError as error:
            self.screen.complain(error)
            return
        self.followed = following(self.followed, name)
        self._search(name)

    def step_weight(self, name: str, direction: int) -> None:
        self.weights.step(name, direction)
        self._search(self.selected_id)

    def action_reset_weights(self) -> None:
        self.weights.moved = {}
        self._search(self.selected_id)

    def action_clear_filters(self) -> None:
        self.filters, self.followed = NO_FILTERS, ()
        self._search(self.selected_id)

    def action_more(self, step: int = 1) -> None:
        self.chosen_k = max(1, self.k + step)
        self._search(self.selected_id)

    def action_fewer(self) -> None:
        self.action_more(-1)

    def action_confirm(self) -> None:
        if item := self.selected_item:
            self.editor.confirm(item)

    def save_gold(self, *, is_right: bool = True) -> None:
        """With the filters that are on. Evidence from outside them cannot be the right answer."""
        from sotu_tui.operations.labels.saving import add_case, take_back

        if (row := self.selected) is None:
            return
        workspace, query, filters = self.screen.workspace, self.shown_query, self.filters
        right = [row.item.id] if is_right and not row.wrong_scope else []
        wrong: dict[str, Any] = {} if right else {"forbidden": (row.item.id,), "no_match": False}

        def save() -> Change:
            saved = add_case(workspace, Subject.MEMORY, query, right, filters=filters.as_scope(), **wrong)
            return Change(saved.message.rstrip("."), partial(take_back, workspace, Subject.MEMORY, saved))

        self.editor.make("the gold case", save)

    def offer_weights(self, confirm: Callable[[list[Piece], Callable[[], None]], object]) -> None:
        """Measure the moved weights, then give `confirm` what to show and the function that saves them."""
        workspace, edits, k, saved = self.screen.workspace, self.weights.edits, self.k, self.weights.saved
        lines = [f"{name}: {saved[name]:g} → {value:g}" for name, value in self.weights.moved.items()]

        def measure(progress: Progress) -> str:
            from sotu_tui.operations.fixing.whatif import WhatIf

            gold = workspace.gold_path(Subject.MEMORY)
            if gold is None or not gold.exists():
                return ""
            trial = WhatIf(workspace, Subject.MEMORY, open_gold(workspace, Subject.MEMORY), k)
            return f"On the gold queries at K={k}: {trial.effect(edits, progress).conclusion}"

        def save() -> Change:
            message = f"Saved {counted(len(edits), 'weight')} in {workspace.overlay_path.name}"
            return Change(message, partial(overlay.undo, workspace, overlay.accept(workspace, edits)))

        def offer(effect: str) -> None:
            effect = effect or "The effect is not measured."
            confirm([*lines, "", effect], partial(self.editor.make, "the weights", save))

        self.screen.work("measure", measure, offer, label="Measuring the effect", failed=lambda _: offer(""))

    def reload(self) -> None:
        workspace, takes_edits = self.screen.workspace, self.takes_edits
        if not can_rank(workspace, Subject.MEMORY):
            self.is_career = True  # a résumé can still be analysed
            hint = f"Open one with {self.screen.key_of('open', 'app')}, or start with: sotu --memory FILE"
            return self._show(Answer(notice=[("There is no memory file.", "strong text"), "", hint]))
        uses_models = RANKERS[workspace.settings.memory.ranker].uses_models

        def read(progress: Progress) -> tuple[Sequence[MemoryItem], set[str], bool, dict[str, float]]:
            settings = effective_settings(workspace)
            if not workspace.memory_path:
                return (), set(), False, {}
            memory = open_workspace_memory(workspace)
            if takes_edits:
                memory.ranker(settings.memory, settings.semantic).prepare(progress)
            items, is_career = memory.store.searchable, memory.is_career
            weights = weights_in_use(settings.memory.weights, is_career=is_career) if takes_edits else {}
            return items, {item.id for item in items}, is_career, weights

        def opened(found: tuple[Sequence[MemoryItem], set[str], bool, dict[str, float]]) -> None:
            self.items, self._ids, self.is_career, weights = found
            self._is_open = True
            self.weights.load(weights, uses_models=uses_models)
            self._search(self.selected_id)

        label = "" if self._is_open and not uses_models else "Indexing the memory"
        return self.screen.work("open", read, opened, label=label, failed=self._failed)

    def _search(self, select: str | None) -> None:
        self.wanted_id = select
        self.changed()
        if not self._is_open:
            return
        workspace, query, k, filters = self.screen.workspace, self.query, self.k, self.filters
        items, followed, edits, takes_edits = self.items, self.followed, self.weights.edits, self.takes_edits

        def answer(_: Progress) -> Answer:
            if not query.strip() or (not items and takes_edits):
                return Answer([EvidenceRow(item) for item in items if filters.objection(item) is None])
            if takes_edits:
                retriever = open_retriever(workspace, Subject.MEMORY, edits, calibrated=False)
            else:
                retriever = self.screen.retriever(Subject.MEMORY)
            started, saved_order = perf_counter(), None
            findings = search_memory(workspace, retriever, query, k, filters, why=followed)
            milliseconds = (perf_counter() - started) * 1000
            if edits:
                saved = open_memory_ranker(workspace, effective_settings(workspace)).find(query, k, filters)
                saved_order = [evidence.memory_id for evidence in saved.evidence]
            ratings = open_workspace_memory(workspace).verdicts_for(query) if workspace.memory_path else {}
            if not takes_edits:
                from sotu_tui.operations.review.returned import returned_verdicts

                ratings = returned_verdicts(workspace, query) | ratings
            return Answer(*rows_of(findings, saved_order, ratings), findings, milliseconds)

        self.screen.work("search", answer, self._show, failed=self._failed)

    def _show(self, answer: Answer) -> None:
        wanted, self.wanted_id, self.answer = self.wanted_id, None, answer
        fallback = max(0, min(self.index, len(answer.rows) - 1)) if wanted else 0
        self.index = next((at for at, row in enumerate(answer.rows) if row.item.id == wanted), fallback)
        self.changed()

    def _failed(self, error: InputError) -> None:
        """A broken file leaves the last good rows; rows for another query would mislead."""
        if self._is_open and self.shown_query.strip() == self.query.strip():
            self.screen.complain(error)
        else:
            self.answer = Answer(notice=[(str(error), "bad")])
            self.changed()

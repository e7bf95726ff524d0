"""The Discover screen."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from sotu_tui.files.documents import dump_json
from sotu_tui.retrievers.base import Mode, Request, Turn
from sotu_tui.retrievers.rankers import SEMANTIC_RANKER, ranker_names
from sotu_tui.subjects import Subject
from sotu_tui.ui.dialogs import Choice, Notice, Pick
from sotu_tui.ui.following import MOST_FOLLOWED, following, is_another_query
from sotu_tui.ui.meanings import Meaning, of_parts, of_words
from sotu_tui.ui.model_download import when_model_is_agreed
from sotu_tui.ui.navigation import Destination, OpenQuery
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.screens.discover.choosing import ask_for_budget, ask_for_k, ask_for_ranker, tool_choices
from sotu_tui.ui.screens.discover.detail import RankerReason, detail_lines
from sotu_tui.ui.screens.discover.side import Side
from sotu_tui.ui.screens.discover.summary import confidence_lines, terms_line, turn_lines
from sotu_tui.ui.text import Piece, joined, line, prose
from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.text_input import TextInput
from sotu_tui.ui.widgets.text_panel import TextPanel
from sotu_tui.workspace.assembly import can_rank
from sotu_tui.workspace.pool import ranking_files

if TYPE_CHECKING:
    from sotu_tui.discovery.tool import Tool

_MODES: tuple[Mode, ...] = get_args(Mode)
_SETTINGS = {"mode": "mode", "k": "set K", "ranker": "ranker", "budget": "token budget"}
_REMEMBERED_RANKERS = ("", *ranker_names(Subject.TOOLS))


class DiscoverPane(Pane):
    """What is offered for this query, and why? W marks a tool that writes, D one that deletes, = a tie,
    and ◆ a tool that you follow. A term with ✗ is in no tool.
    """

    def __init__(self) -> None:
        super().__init__()
        self.mode: Mode = "supervised"
        self.chosen_k: int | None = None
        self.chosen_budget: int | None = None  # 0 for none, whatever the settings say
        self.history: tuple[Turn, ...] = ()
        self.followed: tuple[str, ...] = ()
        self._asked = ""
        self.main = Side(self, "candidates", self._explain, self._summarise)
        self.rival = Side(self, "rival", self._explain, self._summarise)
        self.rival.list.display = False
        self.box = TextInput(
            "Query",
            placeholder="Type what a user would ask the agent",
            on_change=self._typed,
            on_submit=lambda _: self.main.list.focus(),
            drives=self.main.list,
            history="tools",
        )
        self.turns = TextPanel(boxed=False, focusable=False, id="turns")
        self.turns.display = False
        self.strip = TextPanel(boxed=False, focusable=False, id="strip")
        self.detail = TextPanel(
            "Why", id="detail", empty="The parts of the selected tool's score appear here."
        )
        self.lists = Horizontal(self.main.list, self.rival.list, id="lists")
        self._side = self.main  # whose cursor the detail follows

    def compose(self) -> ComposeResult:
        yield from (self.turns, self.box, self.strip, Container(self.lists, self.detail, id="results"))

    @property
    def k(self) -> int:
        return self.chosen_k or self.workspace.settings.evaluation.focus

    @property
    def budget(self) -> int | None:
        return (
            self.workspace.settings.evaluation.budget
            if self.chosen_budget is None
            else self.chosen_budget or None
        )

    @property
    def sides(self) -> list[Side]:
        return [self.main, self.rival] if self.main.other else [self.main]

    def place(self) -> dict[str, Any]:
        """A typed spec is left out: opening the workbench must not start it unasked."""
        return {
            "query": self.box.value,
            "mode": self.mode,
            "k": self.chosen_k,
            "history": [[turn.role, turn.content] for turn in self.history],
            "rankers": [side.ranker for side in self.sides if side.ranker in _REMEMBERED_RANKERS],
            "selected": self.main.selected_name,
        }

    def restore(self, place: Mapping[str, Any]) -> None:
        self.box.set_value(str(place["query"]), notify=False)
        self.mode = _MODES[_MODES.index(place["mode"])]
        self.chosen_k = max(1, int(place["k"])) if place["k"] else None
        self.history = tuple(Turn(str(role), str(content)) for role, content in place["history"])
        rankers = [ranker for ranker in place["rankers"] if ranker in _REMEMBERED_RANKERS]
        self._set_comparing(len(rankers) > 1)
        for side, ranker in zip(self.sides, rankers, strict=False):
            side.ranker = ranker
        if self.workspace.sources.ranker or self.workspace.sources.retriever:
            self.main.ranker = ""  # a flag outranks a remembered choice
        self._ask(place["selected"])

    def watched(self) -> Iterable[Path | None]:
        return ranking_files(self.workspace, Subject.TOOLS)

    def reload(self) -> None:
        for side in self.sides:
            if side.ranker or can_rank(self.workspace, Subject.TOOLS):
                side.open(side.ranker)
            else:
                key = self.key_of("open", "app")
                hint = f"Open one with {key}, or start with: sotu --catalog tools.json"
                side.show_message([("There is no tool catalog.", "strong text"), "", hint])

    def arrive(self, destination: Destination) -> None:
        if isinstance(destination, OpenQuery):
            self.mode, self.history = destination.mode, destination.history
            self.chosen_k = destination.k or self.chosen_k
            self.followed = destination.expected[:MOST_FOLLOWED]
            self.box.set_value(destination.query, notify=False)
            self.box.focus()
            self._ask(next(iter(self.followed), None))

    def under_cursor(self) -> Iterator[Meaning]:
        row, result, opened = self._side.list.selected, self._side.result, self._side.opened
        if (
            row
            and result
            and opened
            and opened.retriever.can.answer_cheaply
            and not result.offer.ranking.error
        ):
            yield from of_parts(result.offer.why(row.name).parts)
        if result and result.offer.low_confidence:
            yield from of_words("low confidence")
        yield from of_words("K", self.mode, *["gap"] * bool(result))

    def focus_panel(self, panel: Panel) -> None:
        super().focus_panel(panel)
        side = self.rival if panel is self.rival.list else self._side if panel is self.detail else self.main
        if side is not self._side:
            self._side = side
            self._explain()

    def can_edit(self) -> bool:
        return not self.typing

    def action_edit(self) -> None:
        self.box.focus()

    def can_why_not(self) -> bool:
        return self.main.opened is not None

    def action_why_not(self) -> None:
        def follow(name: str) -> None:
            self.followed = following(self.followed, name)
            self._ask(name)

        self.ask(
            Pick("Why not…", tool_choices(self.main), follow, on_other=follow, empty="Type a tool's name.")
        )

    def can_save_gold(self) -> bool:
        return self.main.opened is not None and bool(self.box.value.strip())

    def action_save_gold(self) -> None:
        workspace, query, history = self.workspace, self.box.value, self.history
        intent = "read" if self.mode == "analyzer" else ""

        def save(name: str) -> None:
            from sotu_tui.operations.labels.saving import add_case

            expected = [name] if name else []
            self.box.remember()
            self.work(
                f"save {name} {query}",
                lambda _: add_case(workspace, Subject.TOOLS, query, expected, history=history, intent=intent),
                lambda saved: self.say(saved.message),
            )

        choices = tool_choices(self.main, self._side.selected_name)
        choices.insert(min(1, len(choices)), Choice("", "(no match)", "no tool is right for this query"))
        on_other = None if self.main.opened and self.main.opened.catalog else save
        self.ask(Pick("Save as gold: which tool is right?", choices, save, on_other=on_other))

    def action_mode(self) -> None:
        self.mode = _MODES[_MODES.index(self.mode) - 1]
        self._ask(self.main.selected_name)

    def action_k(self) -> None:
        ask_for_k(self, self.k, self._set_k)

    def action_budget(self) -> None:
        def use(budget: int) -> None:
            self.chosen_budget = budget
            self._ask(self.main.selected_name)

        ask_for_budget(self, self.budget, use)

    def can_hybrid(self) -> bool:
        has_catalog = self.main.opened is not None and self.main.opened.catalog is not None
        return has_catalog and all(side.label != SEMANTIC_RANKER for side in self.sides)

    def action_hybrid(self) -> None:
        when_model_is_agreed(self, SEMANTIC_RANKER, lambda: self._compare_with(SEMANTIC_RANKER))

    def action_more(self) -> None:
        self._set_k(self.k + 1)

    def action_fewer(self) -> None:
        self._set_k(max(1, self.k - 1))

    def action_ranker(self) -> None:
        ask_for_ranker(self, "Rank with", self.main.ranker, self.main.open)

    can_compare = can_why_not

    def action_compare(self) -> None:
        suggested = (
            "" if self.main.ranker else "score-first" if self.main.label != "score-first" else "core-first"
        )
        ask_for_ranker(self, "Compare with", suggested, self._compare_with)

    def _compare_with(self, ranker: str) -> None:
        self._set_comparing(True)
        self.rival.open(ranker)
        self._ask(self.main.selected_name)

    def can_stop_comparing(self) -> bool:
        return self.main.other is not None

    def action_stop_comparing(self) -> None:
        self._set_comparing(False)
        self._ask(self.main.selected_name)

    def can_next_turn(self) -> bool:
        return bool(self.box.value.strip())

    def action_next_turn(self) -> None:
        self.history = (*self.history, Turn("user", self.box.value))
        self.box.focus()
        self.box.set_value("")

    def can_start_over(self) -> bool:
        return bool(self.history or self.followed)

    def action_start_over(self) -> None:
        self.history, self.followed = (), ()
        self._ask()

    def can_schema(self) -> bool:
        return self._selected_tool() is not None

    def action_schema(self) -> None:
        if tool := self._selected_tool():
            self.ask(Notice(f"Schema of {tool.name}", [prose(dump_json(dict(tool.parameters)).decode())]))

    def _typed(self, query: str) -> None:
        """A followed tool stays while its query is reworded, and goes when another is begun."""
        if not self.history and is_another_query(self._asked, query):
            self.followed = ()
        self._ask()

    def _set_k(self, k: int) -> None:
        self.chosen_k = k
        self._ask(self.main.selected_name)

    def _set_comparing(self, comparing: bool) -> None:
        if not comparing:
            self.rival.close()
            self._side = self.main
        self.main.other, self.rival.other = (self.rival, self.main) if comparing else (None, None)
        self.rival.list.display = comparing
        self.lists.set_class(comparing, "comparing")

    def _ask(self, select: str | None = None) -> None:
        self._asked = self.box.value
        request = Request(self.box.value, self.k, self.mode, self.history) if self.box.value.strip() else None
        for side in self.sides:
            side.budget = self.budget
            side.ask(request, self.followed, select)
        if self.history or self.turns.display:
            self.turns.display = bool(self.history)
            self.turns.show(lambda width: turn_lines(self.history, width))
        self._label_query()

    def _label_query(self) -> None:
        main = self.main
        facts: list[Piece] = [(self.mode, "warn" if self.mode == "analyzer" else ""), f"K {self.k}"]
        facts += [f"budget {self.budget:,}"] if self.budget else []
        facts += [main.label[:40]] if main.label else []
        facts += [f"{main.result.milliseconds:,.1f} ms"] if main.result else []
        self.box.label(
            note=joined(facts),
            caption=terms_line(main.result, bool(main.opened and main.opened.retriever.can.explain)),
        )

    def _summarise(self) -> None:
        result, budget = self.main.result, self.budget or self.workspace.settings.evaluation.context_budget
        self._label_query()
        self.strip.show(
            lambda width: confidence_lines(result, budget, width) if result else [self._settings_keys()]
        )
        if self.main.other:
            for side in self.sides:
                side.list.redraw()

    def _settings_keys(self) -> Piece:
        """Until there is a result, its line says how to change what the query box's edge shows."""
        label = self.workbench.registry.label
        keys = (
            line((label(self.scope, name), "key"), (f" {words}", "muted"))
            for name, words in _SETTINGS.items()
        )
        return line(
            (label("app", "leave_box"), "key"), (" leaves the query. Then:  ", "muted"), joined(keys, "  ")
        )

    def _selected_tool(self) -> "Tool | None":
        row, opened = self._side.list.selected, self._side.opened
        return opened.catalog.get(row.name) if row and opened and opened.catalog else None

    def _explain(self) -> None:
        row, tool = self._side.list.selected, self._selected_tool()
        self.cancel_work("explain")
        if row is None:
            self.detail.label("Why")
            self.detail.show([])
            return
        if self._side.other:
            self._side.other.point_at(row.name)
        answers = [
            (side.label, side.result, side.opened) for side in self.sides if side.result and side.opened
        ]

        def reasons() -> list[RankerReason]:
            return [
                RankerReason(
                    label,
                    result.offer.query,
                    result.offer.why(row.name),
                    None if opened.retriever.can.explain else result.offer.terms,
                )
                for label, result, opened in answers
                if not result.offer.ranking.error
            ]

        def show(found: list[RankerReason]) -> None:
            self.detail.label(f"Why {'not ' * (not row.offered)}{row.name}" if answers else row.name)
            self.detail.show(lambda width: detail_lines(found, tool, width))

        if all(opened.retriever.can.answer_cheaply for _, _, opened in answers):
            show(reasons())
        else:
            self.work("explain", lambda _: reasons(), show)

"""Which failures are listed, and in what groups."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from sotu_tui.operations.triage.casebook import CaseFilter, Grouping, parse_cause, parse_slice, slice_counts
from sotu_tui.operations.triage.marks import Status, parse_status
from sotu_tui.ui.dialogs import Choice, Pick
from sotu_tui.ui.widgets.text_input import TextInput

if TYPE_CHECKING:
    from sotu_tui.evaluation.cases import Case
    from sotu_tui.ui.screens.failures.pane import FailuresPane

GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)
GROUPING_LABELS = {"cause": "by cause", "tool": "by expected", "pair": "by confused pair", "none": "in order"}


class Filtering:
    def __init__(self, pane: "FailuresPane") -> None:
        self.pane = pane
        self.wanted = CaseFilter()
        self.grouping: Grouping = "cause"
        self.box = TextInput(
            "Filter",
            placeholder="words of the query, id, tool or note",
            on_change=lambda text: self.change(text=text),
            on_submit=lambda _: self.action_leave_search(),
            drives=pane.cases,
            id="search",
        )
        self.box.display = False

    def place(self) -> dict[str, Any]:
        return self.wanted.to_dict() | {"group": self.grouping}

    def restore(self, place: Mapping[str, Any]) -> None:
        cause, slice_, status, text = (place.get(key) for key in ("cause", "slice", "status", "text"))
        self.grouping = next((name for name in GROUPINGS if name == place.get("group")), "cause")
        self.set(
            CaseFilter(
                parse_cause(cause) if isinstance(cause, str) else None,
                parse_slice(*slice_.partition("=")[::2]) if isinstance(slice_, str) else None,
                parse_status(status) if isinstance(status, str) else None,
                text if isinstance(text, str) else "",
            )
        )

    def set(self, wanted: CaseFilter) -> None:
        self.wanted = wanted
        if self.box.value != wanted.text:
            self.box.set_value(wanted.text, notify=False)

    def change(self, **conditions: Any) -> None:
        self.set(replace(self.wanted, **conditions))
        self.pane.list_cases(from_top=True)

    def show_box(self, shown: bool) -> None:
        """The box takes rows only while the user types; the list's frame names the filter in force."""
        self.box.display = shown
        self.pane.set_class(shown, "-searching")

    def can_search(self) -> bool:
        return self.pane.book is not None or self.pane.reading.is_under_way

    can_cause = can_slice = can_status = can_group = can_search

    def action_search(self) -> None:
        self.show_box(True)
        self.box.focus()

    def can_leave_search(self) -> bool:
        return self.pane.current is self.box

    def action_leave_search(self) -> None:
        self.pane.cases.focus()

    def can_clear(self) -> bool:
        return self.wanted != CaseFilter() and not self.pane.typing

    def action_clear(self) -> None:
        self.set(CaseFilter())
        self.pane.list_cases()

    def action_group(self) -> None:
        self.grouping = GROUPINGS[(GROUPINGS.index(self.grouping) + 1) % len(GROUPINGS)]
        self.pane.list_cases(from_top=True)

    def action_cause(self) -> None:
        self.pane.reading.once_read(self._pick_cause)

    def action_slice(self) -> None:
        self.pane.reading.once_read(self._pick_slice)

    def action_status(self) -> None:
        self.pane.reading.once_read(self._pick_status)

    def _pick_cause(self) -> None:
        counts = Counter(case.cause for case in self._without("cause") if case.cause)
        choices = [
            Choice(cause, cause.label, cause.advice_for(self.pane.subject), f"{count:,}")
            for cause, count in counts.most_common()
        ]
        self._pick("cause", choices)

    def _pick_slice(self) -> None:
        choices = [
            Choice((name, value), f"{name.replace('_', ' ')}  {value}", key=f"{count:,}")
            for (name, value), count in slice_counts(self._without("slice"))
        ]
        self._pick("slice", choices)

    def _pick_status(self) -> None:
        if book := self.pane.book:
            counts = Counter(book.mark_of(case).status for case in self._without("status"))
            self._pick(
                "status", [Choice(status, status.label, key=f"{counts[status]:,}") for status in Status]
            )

    def _without(self, condition: str) -> "list[Case]":
        lifted: dict[str, Any] = {condition: None}
        return self.pane.book.select(replace(self.wanted, **lifted)) if self.pane.book else []

    def _pick(self, condition: str, choices: list[Choice[Any]]) -> None:
        every: Choice[Any] = Choice(None, f"any {condition}", key=f"{len(self._without(condition)):,}")
        self.pane.ask(
            Pick(
                f"Filter by {condition}",
                [every, *choices],
                lambda value: self.change(**{condition: value}),
                selected=getattr(self.wanted, condition),
            )
        )

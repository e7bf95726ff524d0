"""What a person records about cases: status, note and label; and handing the list on."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import Case
from sotu_tui.files.wording import counted
from sotu_tui.operations.labels.known import known_items
from sotu_tui.operations.triage.casebook import Casebook
from sotu_tui.operations.triage.marks import Status
from sotu_tui.retrievers.base import Item
from sotu_tui.ui.dialogs import Choice, Confirm, Pick, Prompt
from sotu_tui.ui.paths import typed_path
from sotu_tui.ui.text import line

if TYPE_CHECKING:
    from sotu_tui.ui.screens.failures.pane import FailuresPane


class Marking:
    def __init__(self, pane: "FailuresPane") -> None:
        self.pane = pane

    def can_mark(self) -> bool:
        return self.pane.cases.selected is not None

    can_mark_fixed = can_mark_wont_fix = can_mark_bad_label = can_mark_open = can_mark
    can_note = can_relabel = can_export = can_mark

    def action_mark(self) -> None:
        book, case = self._selected()
        choices = [
            Choice(status, status.label, key=self.pane.key_of(f"mark_{status.name.lower()}"))
            for status in Status
        ]
        self.pane.ask(
            Pick(
                f"Mark {case.id}",
                choices,
                lambda status: self._mark(case, status),
                selected=book.mark_of(case).status,
            )
        )

    def action_mark_fixed(self) -> None:
        self._mark(self._selected()[1], Status.FIXED)

    def action_mark_wont_fix(self) -> None:
        self._mark(self._selected()[1], Status.WONT_FIX)

    def action_mark_bad_label(self) -> None:
        self._mark(self._selected()[1], Status.BAD_LABEL)

    def action_mark_open(self) -> None:
        self._mark(self._selected()[1], Status.OPEN)

    def action_note(self) -> None:
        book, case = self._selected()
        self.pane.ask(
            Prompt(
                f"Note on {case.id}",
                lambda text: self._mark(case, None, text),
                value=book.mark_of(case).note,
                hint=case.query[:300],
            )
        )

    def action_relabel(self) -> None:
        (book, case), workspace = self._selected(), self.pane.workspace
        if book.gold is None:
            raise InputError("There is no gold file to correct", mend="Name one with --gold")
        self.pane.work(
            "names",
            lambda _: known_items(workspace, book.subject),
            lambda items: self._ask_label(book, case, items),
        )

    def action_export(self) -> None:
        from sotu_tui.operations.triage.export import export_failures

        book, filtering = self._selected()[0], self.pane.filtering

        def answered(typed: str) -> None:
            path = typed_path(typed)

            def write() -> None:
                count = export_failures(book, filtering.wanted, filtering.grouping, path)
                self.pane.say(f"Wrote {counted(count, 'failure')} to {path.resolve()}")

            if path.is_file():
                self.pane.ask(Confirm("Replace the file?", [f"{path} exists."], write))
            else:
                write()

        hint = "The ending chooses the format: .md, .json or .csv"
        self.pane.ask(
            Prompt("Export the filtered failures to", answered, value="failures.md", hint=hint, paths=True)
        )

    def _selected(self) -> tuple[Casebook, Case]:
        book, case = self.pane.book, self.pane.cases.selected
        assert book and case
        return book, case

    def _mark(self, case: Case, status: Status | None, note: str | None = None) -> None:
        if self.pane.book:
            self.pane.book.mark(case, status=status, note=note)
            self.pane.list_cases()

    def _ask_label(self, book: Casebook, case: Case, items: Mapping[str, Item] | None) -> None:
        if self.pane.cases.selected is not case or self.pane.workbench.dialogs or not self.pane.display:
            return
        known = items or {}
        names = dict.fromkeys([*case.returned_top, *case.expected, *known])
        choices = [Choice(name, name, known[name].text[:120] if name in known else "") for name in names]
        choices.insert(
            min(len(choices), len(case.returned_top)), Choice("", "no match", "nothing is right for it")
        )

        def picked(name: str) -> None:
            self._ask_how(book, case, name)

        title = f"What is right for {case.id}?"
        self.pane.ask(
            Pick(title, choices, picked, hint=case.query[:200], on_other=picked if items is None else None)
        )

    def _ask_how(self, book: Casebook, case: Case, name: str) -> None:
        """Nothing is written before the user has seen the labels that the gold file will hold."""
        query = book.query_now(case)
        choices: list[Choice[tuple[str, ...]]] = [
            Choice((name,), f"only {name}" if name else "no match", f"in place of {', '.join(query.primary)}")
        ]
        if name and query.primary and name not in query.primary:
            both = (*query.primary, name)
            joiner = " and " if query.require_all_primary else " or "
            choices.append(Choice(both, joiner.join(both), "keeps the present label"))

        def write(names: tuple[str, ...]) -> None:
            self.pane.say(book.relabel(case, names).message)
            self.pane.files_changed()

        path = book.workspace.gold_path(book.subject)
        self.pane.ask(Pick(line("Write to ", path.name if path else ""), choices, write))

"""The keys of the Failures screen that open a dialog, and what each answer does to the model."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial, partialmethod
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.split import is_held_out
from sotu_tui.files.wording import counted
from sotu_tui.operations.fixing import edits
from sotu_tui.operations.triage.casebook import Casebook, slice_counts
from sotu_tui.operations.triage.marks import Status
from sotu_tui.retrievers.base import Item
from sotu_tui.ui.dialogs import Choice, Confirm, Pick, Prompt
from sotu_tui.ui.editor import edit_text
from sotu_tui.ui.paths import typed_path
from sotu_tui.ui.screens.failures.model import FailuresModel
from sotu_tui.ui.screens.report_pane import ReportPane
from sotu_tui.ui.text import Piece, line
from sotu_tui.workspace.assembly import open_items
from sotu_tui.workspace.overlay import Edit

Refused = Callable[[InputError], object]
_LEAK_HINT = "This case is held out: after an edit made from it, it no longer counts as a fair test."


class Questions:
    def __init__(self, model: FailuresModel, pane: ReportPane) -> None:
        self._model, self._pane, self._ask = model, pane, pane.ask

    def _selected(self) -> tuple[Casebook, ReportCase]:
        assert self._model.book and self._model.case
        return self._model.book, self._model.case

    def _prompt(
        self, title: str, submit: Callable[[str, Refused], object], hint: Piece, **options: Any
    ) -> None:
        """An answer is checked in the background. A refused one comes back under its reason."""

        def refused(text: str, error: InputError) -> None:
            if self._pane.is_in_front:
                self._prompt(title, submit, (f"✗ {error}", "bad"), **options | {"value": text})

        self._ask(Prompt(title, lambda text: submit(text, partial(refused, text)), hint=hint, **options))

    # Filters.

    def can_cause(self) -> bool:
        return self._model.can_group()

    can_slice = can_status = can_cause

    def _filter_by(self, condition: str) -> None:
        self._model.once_read(lambda: self._pick_condition(condition))

    action_cause = partialmethod(_filter_by, "cause")
    action_slice = partialmethod(_filter_by, "slice")
    action_status = partialmethod(_filter_by, "status")

    def _pick_condition(self, condition: str) -> None:
        model, book = self._model, self._model.book
        assert book

        def wanting(value: Any) -> Any:
            return replace(model.filter, **{condition: value})

        cases = book.select(wanting(None))
        rows: list[tuple[object, str, str, int]] = [(None, f"any {condition}", "", len(cases))]
        if condition == "cause":
            causes = Counter(case.cause for case in cases if case.cause).most_common()
            rows += [(cause, cause.label, cause.advice_for(book.subject), count) for cause, count in causes]
        elif condition == "slice":
            rows += [(key, f"{key[0].replace('_', ' ')}  {key[1]}", "", n) for key, n in slice_counts(cases)]
        else:
            statuses = Counter(book.mark_of(case).status for case in cases)
            rows += [(status, status.label, "", statuses[status]) for status in Status]
        choices = [Choice(value, label, detail, f"{count:,}") for value, label, detail, count in rows]
        title, chosen = f"Filter by {condition}", getattr(model.filter, condition)
        self._ask(Pick(title, choices, lambda value: model.set_filter(wanting(value)), selected=chosen))

    # Marks, labels and export.

    def can_mark(self) -> bool:
        return self._model.case is not None

    can_mark_fixed = can_mark_wont_fix = can_mark_bad_label = can_mark_open = can_note = can_mark
    can_relabel = can_export = can_alias = can_example = can_weight = can_mark
    can_description = can_description_in_editor = can_mark_group = can_mark

    def _mark(self, status: Status) -> None:
        self._model.set_status([self._selected()[1]], status)

    action_mark_fixed = partialmethod(_mark, Status.FIXED)
    action_mark_wont_fix = partialmethod(_mark, Status.WONT_FIX)
    action_mark_bad_label = partialmethod(_mark, Status.BAD_LABEL)
    action_mark_open = partialmethod(_mark, Status.OPEN)

    def _key_of(self, status: Status) -> str:
        return self._pane.key_of(f"mark_{status.name.lower()}")

    def action_mark(self) -> None:
        book, case = self._selected()
        choices = [Choice(s, s.label, key=self._key_of(s)) for s in Status]
        mark = partial(self._model.set_status, [case])
        self._ask(Pick(f"Mark {case.id}", choices, mark, selected=book.mark_of(case).status))

    def action_mark_group(self) -> None:
        """Cases that have a mark keep it, unless the group is opened again."""
        book, (title, cases) = self._selected()[0], self._model.group
        unmarked = [case for case in cases if self._model.is_open(case)]
        marked = [case for case in cases if book.mark_of(case).status is not Status.OPEN]
        affected = {s: unmarked for s in Status if s is not Status.OPEN} | {Status.OPEN: marked}
        choices = [
            Choice(
                status,
                status.label,
                counted(len(found), "marked case" if found is marked else "open case"),
                self._key_of(status),
            )
            for status, found in affected.items()
            if found
        ]
        self._ask(
            Pick(
                f"Mark all of “{title}”",
                choices,
                lambda status: self._model.set_status(affected[status], status),
                empty="They all pass now.",
            )
        )

    def action_note(self) -> None:
        book, case = self._selected()
        start = self._model.unsaved_notes.pop((case.id, case.query), book.mark_of(case).note)
        save = partial(self._model.mark, [case], None)
        self._ask(Prompt(f"Note on {case.id}", save, value=start, hint=case.query[:300]))

    def action_relabel(self) -> None:
        (book, case), workspace = self._selected(), self._pane.workspace
        if book.gold is None:
            raise InputError("There is no gold file to correct", mend="Name one with --gold")
        ask = partial(self._ask_label, book, case)
        self._pane.work("names", lambda _: open_items(workspace, book.subject), ask)

    def _ask_label(self, book: Casebook, case: ReportCase, items: Mapping[str, Item] | None) -> None:
        if self._model.case is not case or not self._pane.is_in_front:
            return
        known = items or {}
        names = dict.fromkeys([*case.returned_top, *case.expected, *known])
        choices = [Choice(name, name, known[name].text[:120] if name in known else "") for name in names]
        choices.insert(len(case.returned_top), Choice("", "no match", "nothing is right for it"))
        picked, title = partial(self._ask_how, book, case), f"What is right for {case.id}?"
        other = picked if items is None else None
        self._ask(Pick(title, choices, picked, hint=case.query[:200], on_other=other))

    def _ask_how(self, book: Casebook, case: ReportCase, name: str) -> None:
        """Nothing is written before the user has seen the labels that the gold file will hold."""
        query = book.query_now(case)
        choices: list[Choice[tuple[str, ...]]] = [
            Choice((name,), f"only {name}" if name else "no match", f"in place of {', '.join(query.primary)}")
        ]
        if name and query.primary and name not in query.primary:
            role = "needed" if query.require_all_primary else "right"
            kept = f"{role} as well as {', '.join(query.primary)}"
            choices.append(Choice((*query.primary, name), f"also {name}", kept))
        path, write = book.workspace.gold_path(book.subject), partial(self._model.relabel, book, case)
        self._ask(Pick(line("Write to ", path.name if path else ""), choices, write))

    def action_export(self) -> None:
        from sotu_tui.operations.triage.export import export_failures

        export = partial(export_failures, self._selected()[0], self._model.filter, self._model.grouping)

        def write(path: Path) -> str:
            return f"Wrote {counted(export(path), 'failure')} to {path.resolve()}"

        hint = "The file extension sets the format: .md, .json or .csv"
        self._ask_where("Export the filtered failures to", write, hint, "failures.md")

    def can_ship(self) -> bool:
        book = self._model.book
        return bool(book and book.subject.has_schemas and book.workspace.catalog_paths)

    def action_ship(self) -> None:
        from sotu_tui.operations.fixing.shipping import FORMATS, export_catalog

        assert self._model.book
        workspace = self._model.book.workspace

        def ask(name: str) -> None:
            def write(path: Path) -> str:
                export = export_catalog(workspace, name)
                return " ".join([export.save(path.absolute()), *export.warnings])

            self._ask_where("Export the catalog to", write, FORMATS[name].summary, FORMATS[name].file)

        choices = [Choice(name, name, form.summary) for name, form in FORMATS.items()]
        self._ask(
            Pick("Export the catalog as", choices, ask, hint="With the accepted edits in its descriptions")
        )

    def _ask_where(self, title: str, write: Callable[[Path], str], hint: str, name: str) -> None:
        def submit(typed: str, refused: Refused) -> None:
            path = typed_path(typed)
            save = partial(self._pane.write, path.name, lambda: write(path), self._pane.say, failed=refused)
            if path.is_file():
                self._ask(Confirm("Replace the file?", [f"{path} exists."], save))
            else:
                save()

        self._prompt(title, submit, hint, value=name, paths=True)

    # Edits of the user's own.

    def _ask_for_text(self, kind: edits.TextKind, *, in_editor: bool = False) -> None:
        book, case = self._selected()
        edits.require_editable(book.workspace, book.subject, kind)
        query = book.query_now(case)
        names = sorted(query.primary, key=lambda name: name not in case.missing)
        if kind == "description":  # the fault may be in the text of the tool that should have lost
            names = list(dict.fromkeys(filter(None, [*names, *query.forbidden, case.wrong_top])))
        if not names:
            raise InputError("This case expects no tool", mend="Correct its label first")
        hint = line(*([(f"{_LEAK_HINT}  ", "warn")] if is_held_out(query) else []), query.query[:300])

        def ask(tool: str, start: str) -> None:
            make = partial(edits.text_edit, book.workspace, book.subject, kind, tool, origin=query)
            title = f"New {kind} for {tool}"
            if not in_editor:
                self._ask_for_edit(title, make, hint, value=start)
            elif (text := edit_text(self._pane.app, start).strip()) == start.strip():
                self._pane.say("The description is unchanged.")
            else:
                self._model.fixes.preview_edit(
                    lambda: make(text),
                    lambda error: self._ask_for_edit(title, make, (f"✗ {error}", "bad"), value=text),
                )

        def ask_if_still_here(tool: str, start: str) -> None:
            if self._model.case is case and self._pane.is_in_front:
                ask(tool, start)

        def chosen(tool: str) -> None:
            if kind != "description":
                ask(tool, query.query if kind == "example" and not is_held_out(query) else "")
            else:
                found = partial(edits.current_description, book.workspace, book.subject, tool)
                self._pane.work("names", lambda _: found(), partial(ask_if_still_here, tool))

        if len(names) == 1:
            chosen(names[0])
        else:
            roles = {case.wrong_top: "came first"} | dict.fromkeys(query.forbidden, "forbidden")
            choices = [Choice(name, name, roles.get(name, "expected")) for name in names]
            self._ask(Pick(f"Which tool gets the {kind}?", choices, chosen))

    action_alias = partialmethod(_ask_for_text, "alias")
    action_example = partialmethod(_ask_for_text, "example")
    action_description = partialmethod(_ask_for_text, "description")
    action_description_in_editor = partialmethod(_ask_for_text, "description", in_editor=True)

    def action_weight(self) -> None:
        book, case = self._selected()
        if obstacle := self._model.fixes.obstacle or edits.obstacle(book.workspace, book.subject, "weight"):
            raise InputError(obstacle)
        query, weights = book.query_now(case), self._model.weights

        def ask(name: str) -> None:
            hint = f"It is {weights[name]:g} now. {_LEAK_HINT if is_held_out(query) else ''}"
            make = partial(edits.weight_edit, book.workspace, book.subject, name, origin=query)
            self._ask_for_edit(f"Weight of {name}", make, hint, placeholder=f"{weights[name]:g}")

        meanings = edits.weight_meanings(book.subject)
        choices = [Choice(name, name, meanings[name], f"{value:g}") for name, value in weights.items()]
        self._ask(Pick("Which weight?", choices, ask))

    def _ask_for_edit(self, title: str, make: Callable[[str], Edit], hint: Piece, **options: str) -> None:
        def submit(text: str, refused: Refused) -> None:
            self._model.fixes.preview_edit(lambda: make(text), refused)

        self._prompt(title, submit, hint, **options)

    def action_undo(self) -> None:
        def confirm(named: str, agreed: Callable[[], None]) -> None:
            if self._pane.is_in_front:
                self._ask(Confirm("Undo the last accepted edit?", [named], agreed))
            else:
                self._pane.warn(
                    "Nothing was undone: the last edit was not accepted here, so you must confirm first."
                )

        self._model.undo(confirm)

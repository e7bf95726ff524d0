"""Imports a file in the workbench, and asks about whatever the file leaves open."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.feedback import cells
from sotu_tui.feedback.exchange import Imported, LabelFile, read_file
from sotu_tui.feedback.history import spelled
from sotu_tui.feedback.label_files import FieldMap, NoRatings, parse_field_map
from sotu_tui.feedback.ratings import MEANINGS, Rule, UnclearRatings
from sotu_tui.files.wording import counted, listed
from sotu_tui.operations.review.session import Review
from sotu_tui.ui.paths import typed_path
from sotu_tui.ui.screens.feedback.questions import Answer, Ask, Choose, YesOrNo
from sotu_tui.ui.view_model import Services


@dataclass(frozen=True, slots=True)
class ImportRequest:
    path: Path
    fields: FieldMap = ()
    rules: tuple[Rule, ...] = ()
    with_text: bool = False  # if not, the user is asked

    @classmethod
    def typed(cls, text: str) -> "ImportRequest":
        """A path, and after it any flags of `sotu feedback import`."""
        path, mark, rest = text.partition(" --")
        try:
            words = iter(shlex.split(mark + rest))
        except ValueError:
            raise InputError("A quote is not closed") from None
        given: dict[str, list[str]] = {"--map": [], "--rating": [], "--with-text": []}
        for flag in words:
            if flag not in given:
                raise InputError(f"'{flag}' is not an option here", mend=f"Use: {', '.join(given)}")
            given[flag].append("" if flag == "--with-text" else next(words, ""))
        rules = tuple(map(Rule.parse, given["--rating"]))
        return cls(typed_path(path), parse_field_map(given["--map"]), rules, bool(given["--with-text"]))


class Importer:
    def __init__(self, screen: Services, ask: Ask, imported: Callable[[], object]) -> None:
        self._screen, self._ask, self._imported = screen, ask, imported
        self._waiting: list[ImportRequest] = []
        self._writes = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._writes) or self._screen.is_working("import")

    def start(self, request: ImportRequest, *later: ImportRequest) -> None:
        self._waiting = list(later)
        self._read(request)

    def _read(self, request: ImportRequest) -> None:
        self._screen.work(
            "import",
            partial(read_file, request.path, request.fields, request.rules),
            partial(self._ask_about_text, request),
            label="Importing",
            failed=partial(self._ask_about_error, request),
        )

    def _ask_about_error(self, request: ImportRequest, error: InputError) -> None:
        if isinstance(error, UnclearRatings):
            self._ask(
                self._about_scale(request, error) if error.scales else self._about_value(request, error)
            )
        elif isinstance(error, NoRatings) and error.columns and "rating" not in dict(request.fields):
            mapped = {
                name: replace(request, fields=[*request.fields, ("rating", name)]) for name in error.columns
            }
            answers = [Answer(name, "", partial(self._read, again)) for name, again in mapped.items()]
            self._ask(Choose("Which column holds the ratings?", request.path.name, answers))
        else:
            self._screen.complain(error)
            self._go_on()

    def _about_scale(self, request: ImportRequest, unclear: UnclearRatings) -> Choose:
        answers = [
            Answer(name.removeprefix("the scale is "), _in_words(rules), self._again(request, rules))
            for name, rules in unclear.scales.items()
        ]
        answers += [
            Answer("ask me about each value", "", lambda: self._ask(self._about_value(request, unclear))),
            Answer("leave these ratings out", "", self._again(request, unclear.skipping())),
        ]
        values = listed(list(map(cells.shown, unclear.values)), 8)
        return Choose(f"What do the ratings{unclear.under} mean?", f"Found: {values}", answers)

    def _about_value(self, request: ImportRequest, unclear: UnclearRatings) -> Choose:
        value, left = unclear.values[0], len(unclear.values)
        answers = [
            Answer(spelled(meaning), "", self._again(request, [unclear.rule(value, meaning)]))
            for meaning in MEANINGS
        ]
        if left > 1:
            answers.append(Answer(f"skip all {left:,}", "", self._again(request, unclear.skipping())))
        title = f"What does '{cells.shown(value)}'{unclear.under} mean?"
        return Choose(title, f"{counted(left, 'value')} to explain", answers)

    def _again(self, request: ImportRequest, rules: Iterable[Rule]) -> Callable[[], None]:
        return partial(self._read, replace(request, rules=(*request.rules, *rules)))

    def _ask_about_text(self, request: ImportRequest, file: LabelFile) -> None:
        if request.with_text or not file.items_with_text:
            return self._store(file, request.with_text)
        days = self._screen.workspace.settings.traces.ai_trace_retention_days
        paragraphs = [
            f"{request.path.name} holds the input or output of {counted(file.items_with_text, 'item')}. "
            "With it, you can read what each label is about and save gold cases.",
            "",
            f"It would be redacted and kept on this machine for {counted(days, 'day')}. "
            "The labels are imported either way.",
        ]
        self._ask(YesOrNo("Store the text too?", paragraphs, partial(self._store, file)))
        return None

    def _store(self, file: LabelFile, with_text: bool) -> None:
        workspace = self._screen.workspace

        def end(imported: Imported | InputError) -> None:
            self._writes -= 1
            if isinstance(imported, Imported):
                report = self._screen.warn if imported.warnings else self._screen.say
                report("\n".join([imported.describe(), *imported.warnings]))
                self._imported()
            self._go_on()

        self._writes += 1
        self._screen.write(
            "the import", lambda: Review(workspace).store_file(file, with_text=with_text), end, failed=end
        )

    def _go_on(self) -> None:
        if self._waiting:
            self._read(self._waiting.pop(0))


def _in_words(rules: Iterable[Rule]) -> str:
    return ", ".join(
        f"{rule.value.rpartition(':')[2].replace('..', '–')} {spelled(rule.meaning)}" for rule in rules
    )

"""The Feedback screen: draws its model, and asks the questions that some keys need."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from sotu_tui.feedback.details import LabelDetails, describe_case
from sotu_tui.feedback.history import spelled
from sotu_tui.feedback.labels import RATINGS
from sotu_tui.feedback.queue import QUEUE_STATUSES, SECOND_LOOK, UNLABELLED, QueueFilter
from sotu_tui.ui.dialogs import Choice, Confirm, Pick, Prompt
from sotu_tui.ui.meanings import Meaning, meaning, of_words
from sotu_tui.ui.navigation import Destination, ImportFiles
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.paths import typed_path
from sotu_tui.ui.screens.feedback import rows, tables
from sotu_tui.ui.screens.feedback.gold_cases import GoldCases
from sotu_tui.ui.screens.feedback.importing import ImportRequest
from sotu_tui.ui.screens.feedback.labelling import Labeller
from sotu_tui.ui.screens.feedback.model import FeedbackModel
from sotu_tui.ui.screens.feedback.questions import Choose, YesOrNo
from sotu_tui.ui.text import Piece, joined, line
from sotu_tui.ui.view_model import delegate_actions
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_panel import TextPanel

_FORMATS = "Langfuse, LangSmith, Phoenix, Argilla, a spreadsheet, JSON or sotuhire.db"
_FURTHER_KEYS = {
    "read_on": "scroll",
    "promote": "gold",
    "forbid": "forbid",
    "comment": "comment",
    "choose_filter": "filter",
    "show_summary": "summary",
    "import_labels": "import",
}


class _QueueList(LineList[int]):
    def __init__(self, model: FeedbackModel) -> None:
        super().__init__("Queue", self._draw, on_select=model.select, header=rows.queue_header, id="queue")
        self.model = model

    def plain_text(self) -> str:
        """A copy has every row, and not only those near the cursor."""
        if queue := self.model.queue:
            self.model.entries = queue.read(0, len(queue))
        return super().plain_text()

    def _draw(self, position: int, width: int) -> Text:
        model = self.model
        if model.queue and (key := model.queue.keys[position]) in model.entries:
            return rows.queue_row(model.entries[key], width)
        if not model.problem and not model.screen.is_working("rows"):
            model.read_rows(position)
        return line(("…", "muted"))


class FeedbackPane(Pane):
    """What did people say, and are the labels right? One key rates a case and goes on to the next."""

    def __init__(self) -> None:
        super().__init__()
        self.model = FeedbackModel(self, self._draw, self._ask)
        self.labeller = Labeller(self.model)
        self.gold_cases = GoldCases(self.labeller)
        delegate_actions(self, self.model, self.labeller, self.gold_cases)
        self.tally = TextPanel(boxed=False, focusable=False, id="tally")
        self.queue, self.case = _QueueList(self.model), TextPanel("Case", id="case")
        self.review_panels = Container(self.queue, self.case, id="review")
        self.summary = TextPanel("Summary", empty="Counting…", id="summary")
        self.benchmark = TextPanel("Task benchmark", id="benchmark")
        self._drawn: dict[str, object] = {}

    def compose(self) -> ComposeResult:
        yield from (self.tally, self.review_panels, self.summary, self.benchmark)

    def restore(self, place: Mapping[str, Any]) -> None:
        self.benchmark.empty = [
            "The benchmark runs each AI task's test cases four times, with more context each time:",
            "",
            "A: no profile. B: the confirmed profile. C: the profile and the memory. "
            "D: unconfirmed items too.",
            "",
            f"Press {self.key_of('run_benchmark')} to run it with the local provider. No runs are recorded.",
        ]
        self.model.restore(place)

    def place(self) -> dict[str, Any]:
        return self.model.place()

    def watched(self) -> Iterable[Path | None]:
        store = self.workspace.runs_path
        return store, Path(f"{store}-wal"), self.workspace.memory_path

    def reload(self) -> None:
        self.model.reload()

    def arrive(self, destination: Destination) -> None:
        if isinstance(destination, ImportFiles) and destination.paths:
            self.model.importer.start(*map(ImportRequest, destination.paths))

    def under_cursor(self) -> Iterator[Meaning]:
        if self.model.showing == "queue" and (entry := self.model.entry):
            yield meaning("review", entry.status_in_words)
            yield from of_words("gold")

    def layout_changed(self) -> None:
        """A narrow queue gives all its rows to the labels: it has no headings, and the tally on its edge."""
        self.queue.header = None if self.narrow else rows.queue_header
        self._drawn.pop("queue", None)
        self._draw_queue()
        self._show_further_keys()

    def _show_further_keys(self) -> None:
        """A narrow footer has room for the ratings only, so the other keys go on the case's edge."""
        names = [
            name
            for name in _FURTHER_KEYS
            if name not in ("promote", "forbid") or self.gold_cases.can_promote()
        ]
        keys = (line((self.key_of(name), "key"), f" {_FURTHER_KEYS[name]}") for name in names)
        self.case.label(caption=joined(keys, "  ") if self.narrow else "")

    def action_read_on(self) -> None:
        self.case.action_next_page()

    def action_read_back(self) -> None:
        self.case.action_previous_page()

    def action_comment(self) -> None:
        model = self.model
        asked_of, old = (model.queue, model.index), model.label.comment if model.label else ""

        def save(text: str) -> None:
            if text != old and (model.queue, model.index) == asked_of:
                self.labeller.judge(comment=text)

        model.order_is_held = True
        hint = "Keys, contact details and national ids are redacted."
        self.ask(Prompt("Comment", save, value=old, hint=hint))

    def action_choose_filter(self) -> None:
        """Each choice adds to the filter; choosing one that is on takes it off."""
        wanted = self.model.wanted
        choices = [Choice(QueueFilter(), "everything", "clear the filter")] * self.model.can_clear_filter()
        for name, values in {"status": QUEUE_STATUSES, "rating": RATINGS, **self.model.filter_values}.items():
            for value in values:
                is_on = getattr(wanted, name) == value
                chosen = replace(wanted, **{name: None if is_on else value})
                choices.append(Choice(chosen, _filter_word(name, value), name, key="✓ on" * is_on))
        self.ask(Pick("Filter", choices, self.model.set_filter))

    def action_import_labels(self) -> None:
        def start(text: str) -> None:
            self.model.importer.start(ImportRequest.typed(text))

        hint = f"{_FORMATS}. To name a column, add --map FIELD=COLUMN after the path."
        self.ask(Prompt("Import labels from", start, hint=hint, paths=True))

    def action_name_reviewer(self) -> None:
        hint = "Your labels carry this name. Leave it empty to use your login name."
        self.ask(Prompt("Review as", self.model.set_reviewer, value=self.model.reviewer, hint=hint))

    def action_export_labels(self) -> None:
        def check(text: str) -> None:
            path = typed_path(text)
            if path.exists():
                self.ask(Confirm("Replace the file?", [str(path)], partial(self.model.export_to, path)))
            else:
                self.model.export_to(path)

        hint = "Every label, as .csv or .jsonl."
        self.ask(Prompt("Export labels to", check, value="feedback.csv", hint=hint, paths=True))

    def _ask(self, question: Choose | YesOrNo) -> None:
        if isinstance(question, YesOrNo):
            yes, no = (partial(question.answered, answer) for answer in (True, False))
            return self.ask(Confirm(question.title, list(question.paragraphs), yes, no))
        choices = [Choice(answer, answer.label, answer.detail) for answer in question.answers]
        return self.ask(
            Pick(
                question.title, choices, lambda one: one.chosen(), hint=question.hint, on_other=question.other
            )
        )

    def _case_lines(self, details: LabelDetails | None, width: int) -> Iterable[Text]:
        if details is None:
            return ()
        ratings = "{}, {} or {}".format(*map(self.key_of, RATINGS))
        lines = describe_case(
            details, f"{ratings} settles it.", f"({self.key_of('import_labels')}) with their text"
        )
        height = None if self.model.is_whole else self.case.inner_height
        return rows.case_lines(list(lines), width, height, self.key_of("whole_text"))

    def _draw(self) -> None:
        model = self.model
        if self._is_new("view", model.showing):
            self.review_panels.display = model.showing == "queue"
            self.summary.display = model.showing == "summary"
            self.benchmark.display = model.showing == "benchmark"
            {"queue": self.queue, "summary": self.summary, "benchmark": self.benchmark}[model.showing].focus()
        self._draw_queue()
        if self._is_new("case", (model.case or model.problem, model.is_whole)):
            position, entry, details = model.case or (None, None, None)
            self.case.label(rows.case_title(entry), note=rows.case_note(details))
            self._show_further_keys()
            is_same_row = not self._is_new("case position", position)
            self.case.show(partial(self._case_lines, details), keep_scroll=is_same_row, empty=model.problem)
        if self._is_new("counts", model.counts) and model.counts:
            self.tally.show([rows.tally(model.counts)])
            self.set_badge(f"{count:,}" if (count := model.counts[SECOND_LOOK]) else "")
        if self._is_new("summary", model.summary) and model.summary:
            empty = f"No labels to sum up yet. {self.key_of('show_queue')} goes back to the queue."
            self.summary.show(partial(tables.summary_lines, model.summary), keep_scroll=True, empty=empty)
        self.summary.label(note=_describe_filter(QueueFilter(model.wanted.task, model.wanted.provider)))
        if self._is_new("benchmark", model.benchmark) and model.benchmark:
            self.benchmark.show(partial(tables.benchmark_lines, model.benchmark))

    def _draw_queue(self) -> None:
        model, queue = self.model, self.model.queue
        if queue is None:
            return self.queue.show((), empty=model.problem or "Reading…")
        if self._is_new("queue", queue):
            separators = {} if model.wanted.status or self.narrow else queue.section_starts
            self.case.display = bool(queue)
            self.set_class(not queue, "-empty")
            self.queue.show(range(len(queue)), index=model.index, separators=separators, empty=self._empty())
        elif self.queue.index != model.index:
            self.queue.select(model.index)
        title = ": ".join(filter(None, ["Queue", _describe_filter(model.wanted)]))
        position = f"{model.index + 1:,} of {len(queue):,}" if queue else ""
        has_tally = self.narrow and queue and model.counts and not model.can_clear_filter()
        self.queue.label(
            f"{title} {position}" if has_tally else title,
            note=rows.tally(model.counts, is_brief=True) if has_tally else position,
            caption=joined(self._queue_remarks(len(queue))),
        )
        return self.queue.redraw()

    def _queue_remarks(self, listed: int) -> Iterator[Piece]:
        model = self.model
        if model.last_step:
            yield line(("✓ ", "good"), model.last_step)
        waiting = sum(model.counts.get(status, 0) for status in (SECOND_LOOK, "pending", UNLABELLED))
        if model.order_is_held and waiting > listed and not model.can_clear_filter():
            yield line((self.key_of("sort_again"), "key"), " lists the new rows")

    def _is_new(self, part: str, value: object) -> bool:
        """Whether a part of the model differs from when it was last drawn."""
        is_new = part not in self._drawn or self._drawn[part] != value
        self._drawn[part] = value
        return is_new

    def _empty(self) -> list[Piece]:
        if self.model.can_clear_filter():
            return [f"Nothing matches this filter. {self.key_of('choose_filter')} changes it."]
        return [
            ("No runs or labels yet.", "strong text"),
            "",
            f"Press {self.key_of('import_labels')} to import {_FORMATS}. You can also rate evidence on "
            f"Memory ({self.key_of('memory', 'app')}), or make a run with 'sotu tasks run'.",
        ]


def _describe_filter(wanted: QueueFilter) -> str:
    return ", ".join(_filter_word(name, value) for name, value in asdict(wanted).items() if value)


def _filter_word(name: str, value: str) -> str:
    return spelled(value) if name in ("status", "rating") else value

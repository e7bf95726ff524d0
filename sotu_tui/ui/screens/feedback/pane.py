"""The Feedback screen: its three views, and what each of them loads."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.containers import Container

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.feedback.exchange import Imported
from sotu_tui.feedback.queue import SECOND_LOOK, Queue, QueueFilter, count_by_status, filter_choices
from sotu_tui.files.wording import counted
from sotu_tui.operations.review.session import Review
from sotu_tui.ui.dialogs import Confirm, Pick, Prompt
from sotu_tui.ui.paths import typed_path
from sotu_tui.ui.screens.feedback import rows, tables
from sotu_tui.ui.screens.feedback.filtering import describe_filter, filter_options, remembered_filter
from sotu_tui.ui.screens.feedback.labelling import Labelling
from sotu_tui.ui.text import Piece, joined, line
from sotu_tui.ui.widgets.text_panel import Paragraphs, TextPanel

_VIEWS = ("queue", "summary", "benchmark")
_FURTHER_KEYS = {
    "read_on": "scroll",
    "comment": "comment",
    "delete": "delete",
    "choose_filter": "filter",
    "show_summary": "summary",
    "show_benchmark": "benchmark",
}


class FeedbackPane(Labelling):
    """What did people say, and do the labels hold up? One key rates a case and goes on to the next."""

    def __init__(self) -> None:
        super().__init__()
        self.wanted = QueueFilter()
        self.tally = TextPanel(boxed=False, focusable=False, id="tally")
        self.review_panels = Container(self.view.lines, self.view.case, id="review")
        self.summary = TextPanel("Summary", empty="Counting…", id="summary")
        self.benchmark = TextPanel("Task benchmark", id="benchmark")
        self._restored_ids: tuple[str | None, str | None] = (None, None)

    def compose(self) -> ComposeResult:
        yield from (self.tally, self.review_panels, self.summary, self.benchmark)

    def restore(self, place: Mapping[str, Any]) -> None:
        self.wanted = remembered_filter(place)
        label, run = (
            value if isinstance(value := place.get(name), str) else None for name in ("label", "run")
        )
        self._restored_ids = (label, run)
        self.benchmark.empty = [
            "Each golden case, run with four contexts: A no profile, B the confirmed profile, "
            "C profile and memory, D unconfirmed items too.",
            f"{self.key_of('run_benchmark')} runs it with the local provider. It records no runs.",
        ]
        self._show_view(place["view"] if place.get("view") in _VIEWS else "queue")

    def layout_changed(self) -> None:
        """A narrow footer has room for the ratings only, so the other keys go on the case's edge."""
        keys = (line((self.key_of(name), "key"), f" {word}") for name, word in _FURTHER_KEYS.items())
        self.view.case.label(caption=joined(keys, "  ") if self.narrow else "")

    def place(self) -> dict[str, Any]:
        label, run = self._restored_ids if self.view.queue is None else self.view.ids
        return {**asdict(self.wanted), "label": label, "run": run, "view": self.showing}

    def watched(self) -> Iterable[Path | None]:
        store = self.workspace.runs_path
        return store, Path(f"{store}-wal"), self.workspace.memory_path

    def reload(self) -> None:
        if not self.is_working("sort"):
            self._load("reload")

    def count_again(self) -> None:
        if review := self.view.review:
            self.work("count", lambda _: count_by_status(review.store.database), self._show_tally)

    def action_sort_again(self) -> None:
        self.cancel_work("reload")
        self._load("sort")

    def can_next(self) -> bool:
        return self.showing == "queue"

    can_previous = can_read_on = can_read_back = can_sort_again = can_next

    def action_next(self) -> None:
        self.view.lines.move(1)

    def action_previous(self) -> None:
        self.view.lines.move(-1)

    def action_read_on(self) -> None:
        self.view.case.action_next_page()

    def action_read_back(self) -> None:
        self.view.case.action_previous_page()

    def can_choose_filter(self) -> bool:
        return self.view.review is not None and self.showing != "benchmark"

    can_import_labels = can_export_labels = can_choose_filter

    def action_choose_filter(self) -> None:
        if review := self.view.review:
            options = filter_options(self.wanted, filter_choices(review.store.database))
            self.ask(Pick("Filter", options, self._set_filter))

    def can_clear_filter(self) -> bool:
        return self.wanted != QueueFilter()

    def action_clear_filter(self) -> None:
        self._set_filter(QueueFilter())

    def can_show_queue(self) -> bool:
        return self.showing != "queue" and not self.is_working("benchmark")

    def action_show_queue(self) -> None:
        self._show_view("queue")

    def can_show_summary(self) -> bool:
        return self.showing != "summary"

    def action_show_summary(self) -> None:
        self._show_view("summary")

    def can_show_benchmark(self) -> bool:
        return self.showing != "benchmark"

    def action_show_benchmark(self) -> None:
        self._show_view("benchmark")

    def can_run_benchmark(self) -> bool:
        return self.showing == "benchmark" and not self.is_working("benchmark")

    def action_run_benchmark(self) -> None:
        workspace = self.workspace

        def run(progress: Progress) -> Paragraphs:
            from sotu_tui.operations.tasks import bench_workspace

            return partial(tables.benchmark_lines, bench_workspace(workspace, progress=progress))

        self.work("benchmark", run, self.benchmark.show, label="Running the task benchmark")

    def action_import_labels(self) -> None:
        def done(imported: Imported) -> None:
            self.say(imported.describe())
            self.action_sort_again()

        def start(text: str) -> None:
            path = typed_path(text)
            if review := self.view.review:
                self.work(
                    "import", lambda progress: review.import_file(path, progress), done, label="Importing"
                )

        self.ask(Prompt("Import labels from", start, hint="sotuhire.db, JSON Lines or CSV.", paths=True))

    def action_export_labels(self) -> None:
        def write(path: Path) -> None:
            if review := self.view.review:
                self.work(
                    "export",
                    lambda _: review.export(path),
                    lambda count: self.say(f"Wrote {counted(count, 'label')} to {path}."),
                )

        def check(text: str) -> None:
            path = typed_path(text)
            if path.exists():
                self.ask(Confirm("Replace the file?", [str(path)], lambda: write(path)))
            else:
                write(path)

        hint = "Every label, as .csv or .jsonl."
        self.ask(Prompt("Export labels to", check, value="feedback.csv", hint=hint, paths=True))

    def _set_filter(self, wanted: QueueFilter) -> None:
        self.wanted = wanted
        self.view.entry = None  # keys typed ahead must not label a row of the queue that is going
        self.action_sort_again()

    def _load(self, slot: str) -> None:
        """A `sort` starts from the top; a `reload` keeps the cursor, and the order too once it is held."""
        workspace, wanted, opened = self.workspace, self.wanted, self.view.review

        def read(_: Progress) -> tuple[Review, Queue]:
            review = opened if opened and opened.workspace is workspace else Review(workspace)
            return review, review.queue(wanted)

        def show(found: tuple[Review, Queue]) -> None:
            review, queue = found
            if slot == "reload" and self.order_is_held and review is opened:
                self.view.read_again()
            else:
                ids = self._restored_ids if self.view.queue is None else self.view.ids
                index = queue.position_of(*ids) if slot == "reload" else 0
                self.order_is_held = False
                self.view.show(review, queue, wanted, index or 0, self._empty_text())
            self.count_again()
            self._sum_up()

        self.work(slot, read, show, failed=self._failed)

    def _failed(self, error: InputError) -> None:
        self.complain(error)
        if self.view.queue is None:
            self.view.lines.show((), empty=str(error))

    def _empty_text(self) -> list[Piece]:
        if self.can_clear_filter():
            return [f"Nothing matches this filter. {self.key_of('choose_filter')} changes it."]
        return [
            "No runs or labels yet.",
            f"Make a run with 'sotu tasks run', rate evidence on Memory ({self.key_of('memory', 'app')}), "
            f"or press {self.key_of('import_labels')} to import sotuhire.db, JSON Lines or CSV.",
        ]

    def _show_tally(self, counts: dict[str, int]) -> None:
        self.tally.show([rows.tally(counts)])
        self.set_badge(f"{counts[SECOND_LOOK]:,}" if counts[SECOND_LOOK] else "")

    def _show_view(self, name: str) -> None:
        self.showing = name
        self.review_panels.display = name == "queue"
        self.summary.display, self.benchmark.display = name == "summary", name == "benchmark"
        {"queue": self.view.lines, "summary": self.summary, "benchmark": self.benchmark}[name].focus()
        self._sum_up()

    def _sum_up(self) -> None:
        review, task, provider = self.view.review, self.wanted.task, self.wanted.provider
        if review is None or self.showing != "summary":
            return
        self.summary.label(note=describe_filter(QueueFilter(task, provider)))
        empty = f"No labels to sum up yet. {self.key_of('show_queue')} goes back to the queue."
        self.work(
            "summary",
            lambda _: review.summary(task=task, provider=provider),
            lambda found: self.summary.show(
                partial(tables.summary_lines, found), keep_scroll=True, empty=empty
            ),
        )

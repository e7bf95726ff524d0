"""The Feedback screen's queue: its filter and cursor, the rows read so far, and the writes that wait."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import partial, partialmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.feedback.details import LabelDetails
from sotu_tui.feedback.labels import Label, safe_reviewer
from sotu_tui.feedback.queue import Entry, Queue, QueueFilter, count_by_status, filter_choices
from sotu_tui.files.wording import counted
from sotu_tui.operations.review.session import FeedbackSummary, Review
from sotu_tui.operations.review.store import fill_demo_runs, lacks_demo_runs
from sotu_tui.ui.screens.feedback.importing import Importer
from sotu_tui.ui.screens.feedback.questions import Ask
from sotu_tui.ui.view_model import Services

if TYPE_CHECKING:
    from sotu_tui.tasks.bench.report import BenchReport

_ROWS_EACH_SIDE = 100
_Rows = dict[int, Entry | None]  # by key; None if purged
_Selected = tuple[int, Entry, LabelDetails]  # with its position
_Loaded = tuple[Review, Queue, int, dict[str, list[str]], bool]


class FeedbackModel:
    def __init__(self, screen: Services, changed: Callable[[], object], ask: Ask) -> None:
        self.screen, self.changed, self.ask = screen, changed, ask
        self.importer = Importer(screen, ask, self.action_sort_again)
        self.reviewer = ""  # empty for the login name
        self.is_whole = False  # long texts are not folded
        self.showing = "queue"
        self.wanted = QueueFilter()
        self.filter_values: dict[str, list[str]] = {}
        self.review: Review | None = None
        self.queue: Queue | None = None
        self.index = 0
        self.entries: _Rows = {}  # those near the cursor
        self.case: _Selected | None = None
        self.counts: dict[str, int] = {}
        self.summary: FeedbackSummary | None = None
        self.benchmark: BenchReport | None = None
        self.problem = ""  # why the queue or the case cannot be read
        self.last_step = ""
        self.order_is_held = False  # from the first step on, rows stay put until the user sorts again
        self._restored_ids: tuple[str | None, str | None] = (None, None)
        self._lacks_demo_runs = False
        self._unsaved: list[int] = []  # the position of each queued write
        self._outdated: set[int] = set()  # positions that may have changed since they were read
        self.undo_positions: list[int] = []  # so that undo moves the cursor before its write is done
        self.sort_is_due = False

    @property
    def entry(self) -> Entry | None:
        return self.entries.get(self.queue.keys[self.index]) if self.queue else None

    @property
    def label(self) -> Label | None:
        return self.entry.label if self.entry else None

    @property
    def ids(self) -> tuple[str | None, str | None]:
        """The selected label's id and its run's."""
        if self.entry is None:
            return self._restored_ids
        return self.label.feedback_id if self.label else None, self.entry.run_id

    def place(self) -> dict[str, Any]:
        label, run = self.ids
        return {**asdict(self.wanted), "label": label, "run": run, "view": self.showing, "as": self.reviewer}

    def restore(self, place: Mapping[str, Any]) -> None:
        texts = {name: value for name, value in place.items() if isinstance(value, str)}
        self.wanted = QueueFilter(*map(texts.get, asdict(self.wanted)))
        self.reviewer = texts.get("as", "")
        self._restored_ids = texts.get("label"), texts.get("run")
        self._show(texts["view"] if texts.get("view") in ("summary", "benchmark") else "queue")

    def select(self, position: int | None) -> None:
        position = max(0, min(position or 0, len(self.queue or ()) - 1))
        if position != self.index:
            self.index = position
            self.read_rows(position)
            self.changed()

    def set_filter(self, wanted: QueueFilter) -> None:
        self.wanted = wanted
        self.action_sort_again()

    def set_reviewer(self, name: str) -> None:
        self.reviewer = safe_reviewer(name)
        if review := self.review:  # in the order of the writes, so that those before it keep their author
            self.screen.write("your name", lambda: review.sign_as(name), lambda _: self.changed())

    def can_next(self) -> bool:
        return self.showing == "queue"

    def can_choose_filter(self) -> bool:
        return self.review is not None and self.showing != "benchmark"

    def can_clear_filter(self) -> bool:
        return self.wanted != QueueFilter()

    def can_show_queue(self) -> bool:
        return self.showing != "queue" and not self.screen.is_working("benchmark")

    def can_show_summary(self) -> bool:
        return self.showing != "summary"

    def can_show_benchmark(self) -> bool:
        return self.showing != "benchmark"

    def can_run_benchmark(self) -> bool:
        return self.showing == "benchmark" and not self.screen.is_working("benchmark")

    can_previous = can_read_on = can_read_back = can_sort_again = can_whole_text = can_next
    can_import_labels = can_export_labels = can_choose_filter

    def is_unsure(self) -> bool:
        is_read = self.queue and self.queue.keys[self.index] in self.entries
        return not is_read or self.index in self._outdated

    # Writing.

    def forget_step(self, at: int) -> None:
        if at in self.undo_positions:
            del self.undo_positions[-1 - self.undo_positions[::-1].index(at)]

    def write(
        self,
        what: str,
        change: Callable[[Review, Queue, int], Any],
        done: Callable[[Any], object],
        failed: Callable[[], object] = lambda: None,
    ) -> None:
        review, queue, at = self.review, self.queue, self.index
        if review is None or queue is None:
            return

        def end(report: Callable[[], object]) -> None:
            self._unsaved.remove(at)
            report()
            self.screen.files_changed(reload=False)
            self._read_again()
            if self.sort_is_due:
                self.action_sort_again()

        self.order_is_held = True
        self._unsaved.append(at)
        self._outdated.add(at)
        self.screen.write(
            what,
            lambda: change(review, queue, at),
            lambda outcome: end(lambda: done(outcome)),
            failed=lambda _: end(failed),
        )

    # The other keys.

    def _show(self, view: str) -> None:
        self.showing = view
        self._sum_up()
        self.changed()

    action_show_queue = partialmethod(_show, "queue")
    action_show_summary = partialmethod(_show, "summary")
    action_show_benchmark = partialmethod(_show, "benchmark")

    def action_run_benchmark(self) -> None:
        workspace = self.screen.workspace

        def run(progress: Progress) -> "BenchReport":
            from sotu_tui.operations.tasks import bench_workspace

            return bench_workspace(workspace, progress=progress)

        self._fetch("benchmark", run, label="Benchmarking")

    def action_next(self) -> None:
        self.select(self.index + 1)

    def action_previous(self) -> None:
        self.select(self.index - 1)

    def action_whole_text(self) -> None:
        self.is_whole = not self.is_whole
        self.changed()

    def action_clear_filter(self) -> None:
        self.set_filter(QueueFilter())

    def action_sort_again(self) -> None:
        self.sort_is_due = True
        self.screen.cancel_work("queue")
        if not self._unsaved:
            self._load()

    def export_to(self, path: Path) -> None:
        if review := self.review:
            self.screen.write(
                "the export",
                lambda: review.export(path),
                lambda count: self.screen.say(f"Wrote {counted(count, 'label')} to {path}."),
            )

    # Reading.

    def reload(self) -> None:
        if not self.sort_is_due:
            self._load()

    def read_rows(self, around: int) -> None:
        """Read the selected case, and the rows near it and near `around`."""
        review, queue, at = self.review, self.queue, self.index
        if review is None or queue is None:
            return

        def read(_: Progress) -> tuple[_Rows, _Selected | None]:
            entries: _Rows = {}
            for middle in {around, at}:
                entries |= review.rows(queue, max(0, middle - _ROWS_EACH_SIDE), middle + _ROWS_EACH_SIDE)
            entry = entries[queue.keys[at]] if queue else None
            return entries, (at, entry, review.details(entry.run_id, entry.label)) if entry else None

        def done(found: tuple[_Rows, _Selected | None]) -> None:
            self.entries, self.case = found
            self.problem, self._outdated = "", set(self._unsaved)
            self._add_demo_runs(review)
            self.changed()

        self.screen.work("rows", read, done, failed=self._unreadable)

    def _add_demo_runs(self, review: Review) -> None:
        """Only once the first rows are read, since it takes seconds and would hold them up."""
        if self._lacks_demo_runs and not self.screen.is_working("demo"):
            fill = partial(fill_demo_runs, review.workspace, review.store)
            self.screen.work("demo", fill, lambda _: self.reload(), label="Adding demo runs")
        self._lacks_demo_runs = False

    def _load(self) -> None:
        """A sort starts from the top. Otherwise the cursor is kept, and the order too once it is held."""
        workspace, wanted, opened, ids = self.screen.workspace, self.wanted, self.review, self._restored_ids

        def read(_: Progress) -> _Loaded:
            is_open = opened and opened.workspace is workspace
            review = opened if opened and is_open else Review(workspace, self.reviewer, demo_runs=False)
            lacks_runs, queue = lacks_demo_runs(workspace, review.store), review.queue(wanted)
            return (
                review,
                queue,
                queue.position_of(*ids) or 0,
                filter_choices(review.store.database),
                lacks_runs,
            )

        def done(found: _Loaded) -> None:
            review, queue, index, self.filter_values, self._lacks_demo_runs = found
            if self.sort_is_due or not self.order_is_held or review is not opened:
                if self.queue and not self.sort_is_due:
                    with suppress(ValueError):
                        index = queue.keys.index(self.queue.keys[self.index])
                self.review, self.queue, self.index = review, queue, index
                self.order_is_held = self.sort_is_due = False
                self._restored_ids, self.undo_positions, self._outdated = (None, None), [], {index}
            self._read_again()
            self.changed()

        def failed(error: InputError) -> None:
            self.sort_is_due = False
            self.screen.complain(error)
            if self.queue is None:
                self._unreadable(error)

        self.screen.work("queue", read, done, failed=failed)

    def _read_again(self) -> None:
        self.read_rows(self.index)
        self._sum_up()
        if review := self.review:
            self._fetch("counts", lambda _: count_by_status(review.store.database))

    def _sum_up(self) -> None:
        review, wanted = self.review, self.wanted
        if review and self.showing == "summary":
            self._fetch("summary", lambda _: review.summary(task=wanted.task, provider=wanted.provider))

    def _fetch(self, attribute: str, read: Callable[[Progress], object], label: str = "") -> None:
        def done(value: object) -> None:
            setattr(self, attribute, value)
            self.changed()

        self.screen.work(attribute, read, done, label=label)

    def _unreadable(self, error: InputError) -> None:
        self.problem, self.case = str(error), None
        self.changed()

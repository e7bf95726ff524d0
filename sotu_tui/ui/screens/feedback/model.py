"""The state of the Feedback screen, and what each key does to it.

A key moves the cursor at once and queues its write. The write reads the label itself, so keys typed ahead of
a slow disk do what they would have done one by one.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import partialmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.feedback.details import LabelDetails
from sotu_tui.feedback.exchange import Imported
from sotu_tui.feedback.history import Step
from sotu_tui.feedback.labels import Label
from sotu_tui.feedback.queue import Entry, Queue, QueueFilter, count_by_status, filter_choices
from sotu_tui.files.wording import counted
from sotu_tui.operations.review.session import FeedbackSummary, Review
from sotu_tui.subjects import Subject
from sotu_tui.ui.navigation import OpenQuery
from sotu_tui.ui.view_model import Services

if TYPE_CHECKING:
    from sotu_tui.tasks.bench.report import BenchReport

_ROWS_EACH_SIDE = 100
_Rows = dict[int, Entry | None]  # by key; None if purged
_Selected = tuple[int, Entry, LabelDetails]  # with its position
_Change = Callable[[Review, Queue, int], Step | None]  # to the row at a position


class FeedbackModel:
    def __init__(self, screen: Services, changed: Callable[[], object]) -> None:
        self.screen, self.changed = screen, changed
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
        self._unsaved: list[int] = []  # the position of each queued write
        self._outdated: set[int] = set()  # positions that may have changed since they were read
        self._undo_positions: list[int] = []  # so that undo moves the cursor before its write is done
        self._sort_is_due = False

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
        return {**asdict(self.wanted), "label": label, "run": run, "view": self.showing}

    def restore(self, place: Mapping[str, Any]) -> None:
        texts = {name: value for name, value in place.items() if isinstance(value, str)}
        self.wanted = QueueFilter(*map(texts.get, asdict(self.wanted)))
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

    # Which keys apply. On a row that is not read yet, or is being written, the write decides.

    def can_next(self) -> bool:
        return self.showing == "queue"

    def can_useful(self) -> bool:
        # Keys typed ahead must not label a row of a queue that is going. An import holds the store.
        if not self.can_next() or not self.queue or self._sort_is_due or self.screen.is_working("import"):
            return False
        return self._is_unsure() or (self.entry is not None and self.entry.status != "deleted")

    def can_partial(self) -> bool:
        return self.can_useful() and (self.entry is None or self.entry.run_id is not None)

    def can_confirm(self) -> bool:
        return self.can_useful() and (self.label is not None or self._is_unsure())

    def can_open_query(self) -> bool:
        return self.can_confirm() and not self.can_partial()

    def can_promote(self) -> bool:
        is_useful = self.label is not None and self.label.rating == "useful"
        return self.can_open_query() and (is_useful or self._is_unsure())

    def can_undo(self) -> bool:
        return self.can_next() and bool(self._undo_positions or (self.review and self.review.steps))

    def can_undelete(self) -> bool:
        return self.can_next() and self.label is not None and self.label.status == "deleted"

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

    can_previous = can_read_on = can_read_back = can_sort_again = can_next
    can_not_useful = can_comment = can_useful
    can_accepted = can_edited = can_rejected = can_ignored = can_flag = can_partial
    can_useful_accepted = can_partial_edited = can_not_useful_rejected = can_partial
    can_delete = can_revert = can_confirm
    can_import_labels = can_export_labels = can_choose_filter

    def _is_unsure(self) -> bool:
        is_read = self.queue and self.queue.keys[self.index] in self.entries
        return not is_read or self.index in self._outdated

    # Labelling.

    def judge(self, **verdict: Any) -> None:
        self._step(lambda review, queue, at: review.judge(queue, at, **verdict), advance="rating" in verdict)

    def _toggle(self, name: str, on: object, off: object = None) -> None:
        def change(review: Review, queue: Queue, at: int) -> Step | None:
            is_on = getattr(queue.require(at).label, name, off) == on
            return review.judge(queue, at, **{name: off if is_on else on})

        self._step(change, advance=False)

    action_useful = partialmethod(judge, rating="useful")
    action_partial = partialmethod(judge, rating="partial")
    action_not_useful = partialmethod(judge, rating="not_useful")
    action_useful_accepted = partialmethod(judge, rating="useful", decision="accepted")
    action_partial_edited = partialmethod(judge, rating="partial", decision="edited")
    action_not_useful_rejected = partialmethod(judge, rating="not_useful", decision="rejected")
    action_accepted = partialmethod(_toggle, "decision", "accepted")
    action_edited = partialmethod(_toggle, "decision", "edited")
    action_rejected = partialmethod(_toggle, "decision", "rejected")
    action_ignored = partialmethod(_toggle, "decision", "ignored")
    action_flag = partialmethod(_toggle, "unsupported_claim", True, False)

    def action_confirm(self) -> None:
        self._step(lambda review, queue, at: review.confirm(queue.label(at)), advance=True)

    def action_delete(self) -> None:
        self._step(lambda review, queue, at: review.delete(queue.label(at)), advance=True)

    def action_undo(self) -> None:
        self.select(self._undo_positions.pop() if self._undo_positions else self.index)
        self._take_back(lambda review, queue, at: review.undo())

    def action_revert(self) -> None:
        self._forget_step(self.index)
        self._take_back(lambda review, queue, at: review.revert(queue.label(at)))

    action_undelete = action_revert

    def action_promote(self) -> None:
        def done(message: str) -> None:
            self.last_step = ""
            self.screen.say(message)

        self._write("the gold case", lambda review, queue, at: review.promote(queue.label(at)), done)

    def action_open_query(self) -> None:
        if (review := self.review) and (label := self.label):
            self.screen.work(
                "query",
                lambda _: review.rating_of(label),
                lambda rating: self.screen.go(
                    OpenQuery(Subject.MEMORY, rating.query, expected=(rating.memory_id,))
                ),
            )

    def _step(self, change: _Change, *, advance: bool) -> None:
        at, is_last = self.index, self.index == len(self.queue or ()) - 1

        def done(step: Step | None) -> None:
            self.last_step = step.describe() if step else "confirmed already"
            if step is None:
                self._forget_step(at)
            elif advance and is_last:
                key = self.screen.key_of("sort_again")
                self.screen.say(f"That was the last one. {key} sorts the queue again.")

        self._undo_positions.append(at)
        self._write(f"the label on row {at + 1:,}", change, done, lambda: self._forget_step(at))
        self.select(at + advance)

    def _take_back(self, undo: Callable[[Review, Queue, int], Step]) -> None:
        started_at = self.index

        def change(review: Review, queue: Queue, at: int) -> tuple[Step, int | None]:
            step = undo(review, queue, at)
            return step, queue.position_of(step.feedback_id)

        def done(found: tuple[Step, int | None]) -> None:
            self.last_step = f"took back “{found[0].describe()}”"
            if found[1] is not None and self.index == started_at:
                self.select(found[1])

        self._write("the undo", change, done)

    def _forget_step(self, at: int) -> None:
        if at in self._undo_positions:
            del self._undo_positions[-1 - self._undo_positions[::-1].index(at)]

    def _write(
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
            if self._sort_is_due:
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

    def action_next(self) -> None:
        self.select(self.index + 1)

    def action_previous(self) -> None:
        self.select(self.index - 1)

    def action_clear_filter(self) -> None:
        self.set_filter(QueueFilter())

    def action_sort_again(self) -> None:
        self._sort_is_due = True
        self.screen.cancel_work("queue")
        if not self._unsaved:
            self._load()

    def action_run_benchmark(self) -> None:
        workspace = self.screen.workspace

        def run(progress: Progress) -> "BenchReport":
            from sotu_tui.operations.tasks import bench_workspace

            return bench_workspace(workspace, progress=progress)

        self._fetch("benchmark", run, label="Running the task benchmark")

    def import_from(self, path: Path) -> None:
        def done(imported: Imported) -> None:
            report = self.screen.warn if imported.warnings else self.screen.say
            report("\n".join([imported.describe(), *imported.warnings]))
            self.action_sort_again()

        if review := self.review:
            self.screen.work("import", lambda steps: review.import_file(path, steps), done, label="Importing")

    def export_to(self, path: Path) -> None:
        if review := self.review:
            self.screen.write(
                "the export",
                lambda: review.export(path),
                lambda count: self.screen.say(f"Wrote {counted(count, 'label')} to {path}."),
            )

    # Reading.

    def reload(self) -> None:
        if not self._sort_is_due:
            self._load()

    def read_rows(self, around: int) -> None:
        """Read the selected case, and the rows near it and near `around`."""
        review, queue, at = self.review, self.queue, self.index
        if review is None or queue is None:
            return

        def read(_: Progress) -> tuple[_Rows, _Selected | None]:
            entries: _Rows = {}
            for middle in {around, at}:
                entries |= queue.read(max(0, middle - _ROWS_EACH_SIDE), middle + _ROWS_EACH_SIDE)
            entry = entries[queue.keys[at]] if queue else None
            return entries, (at, entry, review.details(entry.run_id, entry.label)) if entry else None

        def done(found: tuple[_Rows, _Selected | None]) -> None:
            self.entries, self.case = found
            self.problem, self._outdated = "", set(self._unsaved)
            self.changed()

        self.screen.work("rows", read, done, failed=self._unreadable)

    def _load(self) -> None:
        """A sort starts from the top. Otherwise the cursor is kept, and the order too once it is held."""
        workspace, wanted, opened, ids = self.screen.workspace, self.wanted, self.review, self._restored_ids

        def read(_: Progress) -> tuple[Review, Queue, int, dict[str, list[str]]]:
            review = opened if opened and opened.workspace is workspace else Review(workspace)
            queue = review.queue(wanted)
            return review, queue, queue.position_of(*ids) or 0, filter_choices(review.store.database)

        def done(found: tuple[Review, Queue, int, dict[str, list[str]]]) -> None:
            review, queue, index, self.filter_values = found
            if self._sort_is_due or not self.order_is_held or review is not opened:
                if self.queue and not self._sort_is_due:
                    with suppress(ValueError):
                        index = queue.keys.index(self.queue.keys[self.index])
                self.review, self.queue, self.index = review, queue, index
                self.order_is_held = self._sort_is_due = False
                self._restored_ids, self._undo_positions, self._outdated = (None, None), [], {index}
            self._read_again()
            self.changed()

        def failed(error: InputError) -> None:
            self._sort_is_due = False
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

"""The state of the Feedback screen, and what each key does to it.

A key moves the cursor at once and queues its write. The write reads the label itself, so keys typed ahead of
a slow disk do what they would have done one by one.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import partial, partialmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.feedback.details import LabelDetails
from sotu_tui.feedback.history import Step, spelled
from sotu_tui.feedback.labels import RATINGS, Label, safe_reviewer
from sotu_tui.feedback.queue import Entry, Queue, QueueFilter, count_by_status, filter_choices
from sotu_tui.files.wording import counted
from sotu_tui.operations.review import gold
from sotu_tui.operations.review.session import FeedbackSummary, Review
from sotu_tui.operations.review.store import fill_demo_runs, lacks_demo_runs
from sotu_tui.subjects import Subject
from sotu_tui.ui.navigation import OpenQuery
from sotu_tui.ui.screens.feedback.importing import Importer
from sotu_tui.ui.screens.feedback.questions import Answer, Ask, Choose
from sotu_tui.ui.view_model import Services

if TYPE_CHECKING:
    from sotu_tui.operations.labels.saving import Saved
    from sotu_tui.tasks.bench.report import BenchReport

T = TypeVar("T")
_ROWS_EACH_SIDE = 100
_Rows = dict[int, Entry | None]  # by key; None if purged
_Selected = tuple[int, Entry, LabelDetails]  # with its position
_Loaded = tuple[Review, Queue, int, dict[str, list[str]], bool]
_Change = Callable[[Review, Queue, int], Step | None]  # to the row at a position


class FeedbackModel:
    def __init__(self, screen: Services, changed: Callable[[], object], ask: Ask) -> None:
        self.screen, self.changed, self.ask = screen, changed, ask
        self.importer = Importer(screen, ask, self.action_sort_again)
        self.reviewer = ""  # empty for the login name
        self.is_whole = False  # long texts are not folded
        self._takes_first_choice = False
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

    # Which keys apply. On a row that is not read yet, or is being written, the write decides.

    def can_next(self) -> bool:
        return self.showing == "queue"

    def can_useful(self) -> bool:
        # Keys typed ahead must not label a row of a queue that is going. An import holds the store.
        if not self.can_next() or not self.queue or self._sort_is_due or self.importer.is_busy:
            return False
        if self.can_choose_first():
            return False
        return self._is_unsure() or (self.entry is not None and self.entry.status != "deleted")

    def can_partial(self) -> bool:
        return self.can_useful() and (self.label is None or self.label.kind != "evidence")

    def can_confirm(self) -> bool:
        return self.can_useful() and (self.label is not None or self._is_unsure())

    def can_promote(self) -> bool:
        """A label that lacks its text keeps the key, which then says how to get it."""
        if not self.can_confirm() or (self.label and self.label.kind == "recommendation"):
            return False
        run = self.case[2].run if self.case and self.case[0] == self.index else None
        return run is None or run.imported

    def can_choose_first(self) -> bool:
        return self.screen.is_working("gold")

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

    can_previous = can_read_on = can_read_back = can_sort_again = can_whole_text = can_next
    can_not_useful = can_comment = can_useful
    can_accepted = can_edited = can_rejected = can_ignored = can_flag = can_partial
    can_useful_accepted = can_partial_edited = can_not_useful_rejected = can_partial
    can_delete = can_revert = can_vote = can_confirm
    can_forbid = can_open_query = can_promote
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
        self._step(lambda review, queue, at: review.delete(queue.label(at)), advance=True, whole_item=False)

    def action_undo(self) -> None:
        self.select(self._undo_positions.pop() if self._undo_positions else self.index)
        self._take_back(lambda review, queue, at: review.undo())

    def action_revert(self) -> None:
        self._forget_step(self.index)
        self._take_back(lambda review, queue, at: review.revert(queue.label(at)))

    action_undelete = action_revert

    def action_vote(self) -> None:
        at = self.index

        def vote(rating: str) -> None:
            self.select(at)
            self._step(lambda review, queue, at: review.vote(queue.label(at), rating), advance=True)

        self.order_is_held = True
        answers = [Answer(spelled(rating), "", partial(vote, rating)) for rating in RATINGS]
        self.ask(Choose("Your vote", "It counts towards agreement, and settles nothing", answers))

    # Gold cases.

    def _choose_gold(self, *, forbid: bool) -> None:
        at, workspace = self.index, self.screen.workspace

        def find(case: LabelDetails) -> tuple[LabelDetails, list[gold.Option]]:
            return case, gold.options(workspace, case, self.screen.retriever, forbid=forbid)

        def save(subject: Subject, name: str) -> None:
            self.select(at)
            self._save_gold(subject, [name] if name else [], forbid=forbid)

        def ask(found: tuple[LabelDetails, list[gold.Option]]) -> None:
            case, options = found
            if options and (self._takes_first_choice or (not forbid and gold.is_its_own_answer(case))):
                return save(options[0].subject, options[0].name)
            answers = [
                Answer(one.label or "(nothing)", one.detail, partial(save, one.subject, one.name))
                for one in options
            ]
            title = "What must not be retrieved?" if forbid else "What is the right answer?"
            typed = partial(save, options[0].subject if options else workspace.subject)
            self.ask(Choose(title, " ".join(case.texts.query.split())[:200], answers, typed))
            return None

        self.order_is_held, self._takes_first_choice = True, False
        self._with_case("gold", find, ask)

    action_promote = partialmethod(_choose_gold, forbid=False)
    action_forbid = partialmethod(_choose_gold, forbid=True)

    def action_choose_first(self) -> None:
        self._takes_first_choice = True

    def _save_gold(self, subject: Subject, names: list[str], *, forbid: bool) -> None:
        at = self.index
        expected, forbidden = ([], names) if forbid else (names, [])

        def save(review: Review, queue: Queue, at: int) -> "Saved":
            return review.save_gold(queue.label(at), subject, expected, forbidden)

        def done(saved: "Saved") -> None:
            self.last_step = "saved as a gold case"
            self.screen.say(saved.message)
            if saved.change == "unchanged":
                self._forget_step(at)

        self._undo_positions.append(at)
        self._write("the gold case", save, done, lambda: self._forget_step(at))
        if self.queue and (following := self.queue.next_item(at)) < len(self.queue):
            self.select(following)

    def action_open_query(self) -> None:
        workspace = self.screen.workspace

        def find(case: LabelDetails) -> OpenQuery:
            expected = (case.rated_id,) if case.rated_id else ()
            subject = gold.subject_of(workspace, case)
            query, filters = gold.query_of(case), gold.filters_of(workspace, case)
            return OpenQuery(subject, query, case.conversation, expected=expected, filters=filters)

        self._with_case("query", find, self.screen.go)

    def _with_case(self, slot: str, work: Callable[[LabelDetails], T], done: Callable[[T], object]) -> None:
        review, queue, at = self.review, self.queue, self.index
        if review and queue:
            self.screen.work(
                slot, lambda _: work(review.details((label := queue.label(at)).run_id, label)), done
            )

    # Writing.

    def _step(self, change: _Change, *, advance: bool, whole_item: bool = True) -> None:
        at = self.index
        following = self.queue.next_item(at) if self.queue and whole_item else at + 1
        is_last = following >= len(self.queue or ())

        def done(step: Step | None) -> None:
            self.last_step = step.describe() if step else "confirmed already"
            if step is None:
                self._forget_step(at)
            elif advance and is_last:
                key = self.screen.key_of("sort_again")
                self.screen.say(f"That was the last one. {key} sorts the queue again.")

        self._undo_positions.append(at)
        self._write(f"the label on row {at + 1:,}", change, done, lambda: self._forget_step(at))
        self.select(following if advance and not is_last else at)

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

    def action_whole_text(self) -> None:
        self.is_whole = not self.is_whole
        self.changed()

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
                entries |= review.rows(queue, max(0, middle - _ROWS_EACH_SIDE), middle + _ROWS_EACH_SIDE)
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
            review, queue, index, self.filter_values, lacks_runs = found
            if lacks_runs and not self.screen.is_working("demo"):
                fill = partial(fill_demo_runs, workspace, review.store)
                self.screen.work("demo", fill, lambda _: self.reload(), label="Adding the demo's task runs")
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

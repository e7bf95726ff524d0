"""One person's review of a workspace's labels. The Feedback screen and `sotu feedback` both go through it."""

import getpass
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sotu_tui.errors import InputError
from sotu_tui.feedback.agreement import Agreement, measure_agreement
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.details import CitedItem, LabelDetails
from sotu_tui.feedback.evidence import EvidenceLabels
from sotu_tui.feedback.exchange import ExportFormat, Imported, LabelFile, export_bytes, store_file
from sotu_tui.feedback.history import Step
from sotu_tui.feedback.labels import Label, safe_reviewer
from sotu_tui.feedback.logged import is_from_a_log
from sotu_tui.feedback.outcomes import ASSOCIATION_ONLY, OutcomeRow, associate
from sotu_tui.feedback.queue import Entry, Queue, QueueFilter
from sotu_tui.feedback.summary import LabelSummary, summarise
from sotu_tui.files.roles import Role
from sotu_tui.files.wording import shortened
from sotu_tui.files.writing import write_atomic
from sotu_tui.logs.turn import Origin, Turn
from sotu_tui.memory.feedback import EvidenceFeedback
from sotu_tui.memory.metadata import owner_text
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.operations.review.store import open_run_store
from sotu_tui.privacy.redaction import redact, safe_id
from sotu_tui.retrievers.scope import Scope
from sotu_tui.runs.excerpts import CUT
from sotu_tui.runs.texts import Retrieved, Texts, read_texts
from sotu_tui.subjects import Subject
from sotu_tui.workspace.memory import open_workspace_memory
from sotu_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from sotu_tui.logs.store import TurnStore
    from sotu_tui.operations.labels.saving import Saved

_LONGEST_ITEM_EXCERPT = 2_000
_ON_SHARED_TARGETS = """
status != 'deleted' AND task_id = coalesce(?, task_id) AND provider = coalesce(?, provider)
AND target IN (SELECT target FROM labels WHERE reviewer != '' GROUP BY target HAVING count(*) > 1)"""


@dataclass(frozen=True, slots=True)
class FeedbackSummary:
    labels: LabelSummary
    outcomes: list[OutcomeRow]
    agreement: Agreement

    def to_dict(self) -> dict[str, Any]:
        outcomes = {"note": ASSOCIATION_ONLY, "by_rating": [asdict(row) for row in self.outcomes]}
        return self.labels.to_dict() | {"outcomes": outcomes, "agreement": asdict(self.agreement)}


class Review:
    def __init__(self, workspace: Workspace, reviewer: str = "", *, demo_runs: bool = True) -> None:
        self.workspace = workspace
        self.store = open_run_store(workspace, demo_runs=demo_runs)
        self.book = LabelBook(self.store, self._write_through)
        self.sign_as(reviewer)
        self.steps: list[Step] = []  # this person's own, so that undo never takes back another's work
        self._gold_saves: dict[int, tuple[Subject, Saved]] = {}  # by step

    def sign_as(self, reviewer: str) -> None:
        self.book.reviewer = safe_reviewer(reviewer or _login_name())

    def queue(
        self, wanted: QueueFilter, *, with_unlabelled: bool = True, with_recommendations: bool = True
    ) -> Queue:
        self._mirror()
        return Queue(
            self.store.database,
            wanted,
            with_unlabelled=with_unlabelled,
            with_recommendations=with_recommendations,
        )

    def rows(self, queue: Queue, start: int, stop: int) -> dict[int, Entry | None]:
        """Part of a queue. A label with no text of its own is given the query of its logged turn."""
        entries = queue.read(start, stop)
        with suppress(InputError), self._turns.database.reading():
            for key, entry in entries.items():
                label = entry.label if entry and not entry.query and not entry.provider else None
                if entry and label and label.run_id and (turn := self._turn(label.run_id, label.trace_id)):
                    entries[key] = replace(entry, query=" ".join(turn.query[:200].split()))
        return entries

    def labels(self) -> list[Label]:
        self._mirror()
        return self.book.live()

    def find(self, typed_id: str) -> Label:
        """A label by its id, or by its run's where all the labels of that run answer one question."""
        self._mirror()
        on_run = [] if self.book.get(typed_id) else self.book.on_target(safe_id(typed_id))
        return on_run[0] if len({label.item for label in on_run}) == 1 else self.book.find(typed_id)

    def details(self, run_id: str | None, label: Label | None) -> LabelDetails:
        target = label.target if label else run_id or ""
        with self.store.database.reading():
            run = self.store.get(run_id) if run_id else None
            on_target = self.book.on_target(target)
            history = self.book.history(label.feedback_id) if label else []
            texts = read_texts(self.store.database, target)
        ids = [source.ref for source in (run.evidence if run else ()) if source.origin == "memory"]
        items = {ref: self._cited_item(ref) for ref in ids}
        turn = self._turn(run_id, label.trace_id if label else "") if run_id else None
        if turn:
            texts = texts.completed_by(_texts_of(turn))
        if run and (run.input or run.output):
            texts = texts.completed_by(Texts.of({"input": run.input, "output": run.output}))
        rated_id = ""
        if label and label.memory_id:
            rating = next(filter(None, map(self._rating_in_file, [label, *on_target])), None)
            rated_id = rating.memory_id if rating else label.memory_id
            items[label.memory_id] = self._cited_item(rated_id)
            # The store has only an excerpt of a long query, which would be another query in gold.
            stored = "" if CUT in (label.query or "") else label.query
            texts = replace(texts, query=(rating.query if rating else texts.query or stored) or "")
        return LabelDetails(
            label=label,
            run=run,
            other_labels=[one for one in on_target if not label or one.feedback_id != label.feedback_id],
            history=history,
            items={ref: item for ref, item in items.items() if item},
            texts=replace(texts, retrieved=tuple(map(self._with_text, texts.retrieved))),
            conversation=turn.history if turn else (),
            turn_id=turn.id if turn else None,
            rated_id=rated_id,
            owners=self._owners(texts.retrieved),
            logged_scores=turn.scores if turn and label and is_from_a_log(label) else (),
        )

    def add(self, typed_id: str, **verdict: Any) -> Step:
        """This reviewer's own label on a run, on something that others have labelled, or on a logged turn."""
        try:
            return self.book.add(self.store.find(typed_id), **verdict)
        except InputError:
            if others := self.book.on_target(safe_id(typed_id)):
                return self.book.add_beside(others[-1], **verdict)
            if self._turn(typed_id):
                return self.book.add_beside(Label("", safe_id(typed_id), "", ""), **verdict)
            raise

    def vote(self, label: Label, rating: str) -> Step | None:
        """Add this reviewer's own opinion, without settling anything."""
        return self._took(self.book.add_beside(label, rating=rating))

    def judge(self, queue: Queue, position: int, **verdict: Any) -> Step | None:
        """Set part of the label on a line of the queue, making the label if there is none."""
        entry = queue.require(position)
        if entry.label:
            return self._took(self.book.amend(entry.label.feedback_id, **verdict))
        step = self.book.add(self.store.find(entry.run_id or ""), **verdict)
        queue.attach(position, step.feedback_id)
        return self._took(step)

    def confirm(self, label: Label) -> Step | None:
        return self._took(self.book.confirm(label.feedback_id))

    def delete(self, label: Label) -> Step | None:
        return self._took(self.book.delete(label.feedback_id))

    def undo(self) -> Step:
        """Take back this person's last step, and return it. One that cannot be taken back is dropped."""
        if not self.steps:
            raise InputError("There is nothing to undo")
        step = self.steps.pop()
        self._take_back(step)
        return step

    def revert(self, label: Label) -> Step:
        """Take back a label's last change, even one from before a restart, and return it."""
        step = self.book.last_change(label.feedback_id)
        if step is None:
            raise InputError("This label has no change to undo")
        self.book.undo(step)
        self.steps = [own for own in self.steps if own.id != step.id]
        return step

    def save_gold(
        self,
        label: Label,
        subject: Subject | None = None,
        expected: Sequence[str] = (),
        forbidden: Sequence[str] = (),
        filters: Scope = (),
    ) -> "Saved":
        from sotu_tui.operations.review import gold

        case = self.details(label.run_id, label)
        subject = subject or gold.subject_of(self.workspace, case)
        saved = gold.save(self.workspace, case, subject, expected, forbidden, self.book.reviewer, filters)
        if saved.change != "unchanged":
            step = self.book.save(label, label, "saved as a gold case")
            self._gold_saves[step.id] = subject, saved
            self._took(step)
        return saved

    def summary(self, *, task: str | None = None, provider: str | None = None) -> FeedbackSummary:
        self._mirror()
        items = self._evidence.memory.store.searchable if self._evidence else ()
        shared = self.book.where(_ON_SHARED_TARGETS, task, provider)
        return FeedbackSummary(
            summarise(self.store.database, task=task, provider=provider),
            associate(self.store.database, items, task=task, provider=provider),
            measure_agreement(shared),
        )

    def store_file(self, file: LabelFile, *, with_text: bool = False) -> Imported:
        self._mirror()
        return store_file(self.book, file, with_text=with_text)

    def export(self, path: Path, kind: ExportFormat | None = None) -> int:
        labels = self.labels()
        kind = kind or ("csv" if path.suffix.lower() == ".csv" else "jsonl")
        write_atomic(path, export_bytes(labels, kind), Role.FEEDBACK, private=True)
        return len(labels)

    @cached_property
    def _evidence(self) -> EvidenceLabels | None:
        """A memory file that cannot be read must not keep labels on runs from being reviewed."""
        try:
            return (
                EvidenceLabels(open_workspace_memory(self.workspace)) if self.workspace.memory_path else None
            )
        except InputError as error:
            self.workspace.notify_once(f"Labels on evidence may be out of date. {error}")
            return None

    def _mirror(self) -> None:
        if self._evidence and self.store.database.is_writable:
            try:
                self._evidence.mirror(self.book)
            except InputError as error:
                self.workspace.notify_once(f"Labels on evidence may be out of date. {error}")

    def _write_through(self, label: Label) -> None:
        if self._evidence is None:
            raise InputError(
                "This label is stored in a memory file that is not open", mend="Name it with --memory"
            )
        self._evidence.write_through(label)

    def _take_back(self, step: Step) -> None:
        if gold_save := self._gold_saves.pop(step.id, None):
            from sotu_tui.operations.labels.saving import take_back

            take_back(self.workspace, *gold_save)
        self.book.undo(step)

    @cached_property
    def _turns(self) -> "TurnStore":
        return open_turn_store(self.workspace)

    def _turn(self, run_id: str, trace_id: str = "") -> Turn | None:
        """A trace may hold a whole conversation; feedback on it is taken to be about its last turn."""
        try:
            for one in filter(None, (run_id, trace_id)):
                # OpenTelemetry's ids are also printed with a prefix, or in capitals.
                turns = self._turns.of_trace(one) or self._turns.of_trace(one.lower().removeprefix("0x"))
                asked = [turn for turn in turns if turn.origin is Origin.LOG] or turns
                if turn := asked[-1] if asked else self._turns.get(one):
                    return turn
        except InputError as error:
            self.workspace.notify_once(f"Labels are shown without their logged turns. {error}")
        return None

    def _rating_in_file(self, label: Label) -> EvidenceFeedback | None:
        return self._evidence.item_of(label) if self._evidence else None

    def _with_text(self, item: Retrieved) -> Retrieved:
        cited = None if item.text else self._cited_item(item.id)
        return Retrieved(item.id, cited.excerpt) if cited else item

    def _owners(self, items: Sequence[Retrieved]) -> dict[str, str]:
        by_id = self._evidence.memory.store.by_id if self._evidence else {}
        return {item.id: redact(owner_text(by_id[item.id])) for item in items if item.id in by_id}

    def _cited_item(self, ref: str) -> CitedItem | None:
        by_id = self._evidence.memory.store.by_id if self._evidence else {}
        item = by_id.get(ref) or by_id.get(ref.removeprefix("memory://"))
        if item is None:
            return None
        excerpt = shortened(" ".join(redact(item.content).split()), _LONGEST_ITEM_EXCERPT)
        return CitedItem(item.kind, redact(item.title), excerpt, item.confirmed)

    def _took(self, step: Step | None) -> Step | None:
        self.steps += [step] if step else []
        return step


def _texts_of(turn: Turn) -> Texts:
    retrieved = tuple(Retrieved(item.id, item.text) for item in turn.memories)
    return Texts(
        turn.query, turn.answer, turn.query, retrieved, turn.offered or (), turn.called, user=turn.user
    )


def _login_name() -> str:
    with suppress(KeyError, OSError):  # a container's user may have none
        return getpass.getuser()
    return ""

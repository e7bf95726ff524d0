"""Reads and changes labels. Each change is one transaction on the latest state, with its step in history."""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import orjson

from sotu_tui.errors import InputError
from sotu_tui.feedback.history import Step
from sotu_tui.feedback.labels import LABEL_FIELDS, Label, safe_comment
from sotu_tui.runs.records import RunRecord, timestamp
from sotu_tui.runs.store import RunStore, complete_id

UNDO = "undo"

_COLUMNS = (*LABEL_FIELDS, "kind")
_INSERT = f"INSERT INTO labels ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
_UPDATE = """
UPDATE labels SET rating = :rating, decision = :decision, edited = :edited, comment = :comment,
    unsupported_claim = :unsupported_claim, status = :status, source = :source, query = :query,
    in_memory_file = :in_memory_file
WHERE feedback_id = :feedback_id"""
_ADD_STEP = "INSERT INTO history (feedback_id, at, action, before, after) VALUES (?, ?, ?, ?, ?)"
_MARK_SECOND_LOOKS = """
UPDATE labels SET second_look = CASE
    WHEN status IN ('confirmed', 'deleted') OR rating IS NULL THEN NULL
    WHEN (SELECT count(DISTINCT rating) FROM labels WHERE target = :target AND status != 'deleted') > 1
        THEN 'conflict'
    WHEN rating = 'useful' AND (run_unsupported_claims OR unsupported_claim) THEN 'unsupported_claims'
    WHEN (rating, decision) IN (VALUES ('useful', 'rejected'), ('not_useful', 'accepted'))
        THEN 'contradiction'
END WHERE target = :target"""


class LabelBook:
    """`write_through` gets each change to a label of the memory file; if it fails, nothing is stored."""

    def __init__(self, store: RunStore, write_through: Callable[[Label], None] | None = None) -> None:
        self.store = store
        self.database = store.database
        self._write_through = write_through

    def get(self, feedback_id: str) -> Label | None:
        return next(iter(self.where("feedback_id = ?", feedback_id)), None)

    def find(self, typed_id: str) -> Label:
        label = self.get(complete_id(self.database, "labels", "feedback_id", typed_id))
        if label is None:
            raise InputError(f"There is no label '{typed_id}'", mend="See their ids with: sotu feedback list")
        return label

    def on_target(self, target: str) -> list[Label]:
        return self.where("target = ? AND status != 'deleted'", target)

    def live(self) -> list[Label]:
        return self.where("status != 'deleted'")

    def where(self, condition: str, *values: object) -> list[Label]:
        with self.database.reading() as connection:
            rows = connection.execute(f"SELECT * FROM labels WHERE {condition} ORDER BY id", values)
            return [Label.from_row(row) for row in rows]

    def history(self, feedback_id: str) -> list[Step]:
        with self.database.reading() as connection:
            rows = connection.execute(
                "SELECT * FROM history WHERE feedback_id = ? ORDER BY id", [feedback_id]
            )
            return [Step.from_row(row) for row in rows]

    def add(self, run: RunRecord, **verdict: Any) -> Step:
        """A new label on a run, beside any that it has."""
        label = Label(
            feedback_id=f"fb-{uuid.uuid4().hex[:12].translate(_DIGITS_AS_LETTERS)}",
            run_id=run.run_id,
            task_id=run.task_id,
            created_at=self.now(),
            provider=run.provider_used,
            run_unsupported_claims=run.unsupported_claims or 0,
        )
        with self.database.writing():
            self.insert([_with_verdict(label, verdict)], "labelled")
            return self.history(label.feedback_id)[-1]

    def insert(self, labels: Iterable[Label], action: str) -> None:
        """Store new labels whose texts are safe already."""
        labels, now = list(labels), self.now()
        with self.database.writing() as connection:
            connection.executemany(_INSERT, ([getattr(label, name) for name in _COLUMNS] for label in labels))
            connection.executemany(
                _ADD_STEP, ((label.feedback_id, now, action, None, _json(label.state)) for label in labels)
            )
            self.mark_second_looks(label.target for label in labels)

    def amend(self, feedback_id: str, **verdict: Any) -> Step | None:
        """Change part of a label. Giving it the rating that it has confirms it."""
        with self.database.writing():
            before = self._living(feedback_id)
            after = _with_verdict(before, verdict)
            if after == before:
                return self.confirm(feedback_id) if "rating" in verdict else None
            overruled = any(
                getattr(before, name) not in (None, getattr(after, name)) for name in ("rating", "decision")
            )
            if overruled:
                return self._change(before, replace(after, status="corrected", source="person"), "corrected")
            if before.rating is None and after.rating:
                return self._change(before, replace(after, status="labelled"), "labelled")
            return self._change(before, after, "noted")

    def confirm(self, feedback_id: str) -> Step | None:
        with self.database.writing():
            label = self._living(feedback_id)
            if label.status == "confirmed":
                return None
            return self._change(label, replace(label, status="confirmed"), "confirmed")

    def delete(self, feedback_id: str) -> Step:
        with self.database.writing():
            label = self._living(feedback_id)
            return self._change(label, replace(label, status="deleted"), "deleted")

    def undo(self, step: Step) -> Step:
        """Take a step back, unless the label has moved on since."""
        with self.database.writing() as connection:
            label = self.find(step.feedback_id)
            if label.state != step.after:
                raise InputError("This label was changed elsewhere since, so it stays as it is")
            connection.execute("UPDATE history SET undone = 1 WHERE id = ?", [step.id])
            earlier: dict[str, Any] = step.before or {"status": "deleted"}
            return self._change(label, replace(label, **earlier), UNDO)

    def last_change(self, feedback_id: str) -> Step | None:
        """The step that an undo of this label would take back, whoever took it and whenever."""
        standing = [s for s in self.history(feedback_id) if not s.undone and s.action != UNDO]
        return (
            standing[-1] if standing and (standing[-1].before or standing[-1].action == "labelled") else None
        )

    def save(self, before: Label, after: Label, action: str) -> Step:
        """Store a label's new state, with its step, and touch nothing outside the store."""
        with self.database.writing() as connection:
            connection.execute(_UPDATE, after.to_dict())
            step = (after.feedback_id, self.now(), action, _json(before.state), _json(after.state))
            added = connection.execute(f"{_ADD_STEP} RETURNING *", step).fetchall()
            self.mark_second_looks([before.target])
            return Step.from_row(added[0])

    def mark_second_looks(self, targets: Iterable[str]) -> None:
        with self.database.writing() as connection:
            connection.executemany(_MARK_SECOND_LOOKS, ({"target": target} for target in set(targets)))

    def now(self) -> str:
        return timestamp(self.store.clock())

    def _change(self, before: Label, after: Label, action: str) -> Step:
        step = self.save(before, after, action)
        if after.in_memory_file and self._write_through:
            self._write_through(after)
        return step

    def _living(self, feedback_id: str) -> Label:
        label = self.find(feedback_id)
        if label.status == "deleted":
            raise InputError(f"The label '{label.feedback_id}' is deleted")
        return label


# An id with a run of digits could pass for a phone number, or be rounded by a spreadsheet.
_DIGITS_AS_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")


def _with_verdict(label: Label, verdict: dict[str, Any]) -> Label:
    if label.kind == "evidence" and (
        verdict.get("rating") == "partial" or verdict.keys() - {"rating", "comment"}
    ):
        raise InputError("Evidence is rated useful or not useful, and takes a comment but nothing else")
    if "comment" in verdict:
        verdict = verdict | {"comment": safe_comment(verdict["comment"])}
    if "decision" in verdict and "edited" in (label.decision, verdict["decision"]):
        verdict = {"edited": verdict["decision"] == "edited"} | verdict
    return replace(label, **verdict)


def _json(state: dict[str, Any]) -> str:
    return orjson.dumps(state).decode()

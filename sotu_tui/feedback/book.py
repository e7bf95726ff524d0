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
_FIRST_STEPS = ("labelled", "settled")  # the ways of making a label that can be undone

_COLUMNS = (*LABEL_FIELDS, "kind")
_ABOUT = (
    "run_id",
    "task_id",
    "provider",
    "run_unsupported_claims",
    "memory_id",
    "query",
    "criterion",
    "trace_id",
    "target",
)
_INSERT = f"INSERT INTO labels ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
_UPDATE = """
UPDATE labels SET rating = :rating, decision = :decision, edited = :edited, comment = :comment,
    unsupported_claim = :unsupported_claim, status = :status, source = :source, query = :query,
    in_memory_file = :in_memory_file, reviewer = :reviewer
WHERE feedback_id = :feedback_id"""
_ADD_STEP = "INSERT INTO history (feedback_id, at, action, before, after) VALUES (?, ?, ?, ?, ?)"
_SAME_ITEM = "other.target = :target AND other.criterion = labels.criterion AND other.status != 'deleted'"
# Of several final ratings, as after an import from another workspace, the newest stands.
_MARK_SUPERSEDED = f"""
UPDATE labels SET superseded = status != 'deleted' AND id != coalesce(
    (SELECT max(id) FROM labels other WHERE {_SAME_ITEM} AND other.is_final AND other.rating NOT NULL), id)
WHERE target = :target"""
_MARK_SECOND_LOOKS = f"""
UPDATE labels SET second_look = CASE
    WHEN status = 'deleted' OR superseded OR rating IS NULL THEN NULL
    WHEN (SELECT count(DISTINCT rating) FROM labels other WHERE {_SAME_ITEM} AND NOT other.superseded) > 1
        THEN 'conflict'
    WHEN status = 'confirmed' OR is_final THEN NULL
    WHEN rating = 'useful' AND (run_unsupported_claims OR unsupported_claim) THEN 'unsupported_claims'
    WHEN (rating, decision) IN (VALUES ('useful', 'rejected'), ('not_useful', 'accepted'))
        THEN 'contradiction'
END WHERE target = :target"""


class LabelBook:
    """`write_through` gets each change to a label of the memory file; if it fails, nothing is stored."""

    def __init__(self, store: RunStore, write_through: Callable[[Label], None] | None = None) -> None:
        self.reviewer = ""  # who makes the changes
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
        unsupported = run.unsupported_claims or 0
        about = Label("", run.run_id, run.task_id, "", provider=run.provider_used)
        return self.add_beside(replace(about, run_unsupported_claims=unsupported), **verdict)

    def add_beside(self, other: Label, *, is_final: bool = False, **verdict: Any) -> Step:
        """A new label of this reviewer's, on the same item as another."""
        label = Label(
            feedback_id=new_label_id(),
            created_at=self.now(),
            status="confirmed" if is_final else "labelled",
            reviewer=self.reviewer,
            is_final=is_final,
            **{name: getattr(other, name) for name in _ABOUT},
        )
        with self.database.writing():
            self.insert([_with_verdict(label, verdict)], "settled" if is_final else "labelled")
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
        """Change part of a label. Giving it the rating that it has confirms it.

        A vote is never overwritten: where votes conflict, or it is someone else's, a rating settles the item.
        """
        with self.database.writing():
            label = self._living(feedback_id)
            if "rating" in verdict and self._is_a_vote(label, verdict["rating"]):
                return self.settle(feedback_id, **verdict)
            if "rating" in verdict and _with_verdict(label, verdict) == label:
                return self.confirm(feedback_id)
            return self._overwrite(label, verdict)

    def confirm(self, feedback_id: str) -> Step | None:
        """Confirm a label with those that agree with it. Confirming one side of a conflict settles it."""
        with self.database.writing():
            label = self._living(feedback_id)
            if label.rating and self._is_a_vote(label, label.rating):
                return self.settle(feedback_id, rating=label.rating)
            agreeing = [
                one for one in self._others(label) if one.rating == label.rating and one.status == "pending"
            ]
            return _together(self._confirm(one) for one in [label, *agreeing] if not one.superseded)

    def settle(self, feedback_id: str, **verdict: Any) -> Step | None:
        """Give a label's item its one final rating. The votes stay, and no longer count in the rates."""
        with self.database.writing():
            label = self._living(feedback_id)
            labels, rating = [label, *self._others(label)], verdict["rating"]
            # Evidence in the memory file moves scores, so the side that loses is corrected there.
            in_file = [one for one in labels if one.in_memory_file and one.kind == "evidence"]
            steps = [
                self._overwrite(one, verdict) if one.rating != rating else self._confirm(one)
                for one in in_file
            ]
            if final := next((one for one in labels if one.is_final and not one.superseded), None):
                steps.insert(0, self._overwrite(final, verdict))
            elif len(in_file) < len(labels):
                like = next((one for one in labels if one.rating == rating and one.run_id), None)
                inherited = like.verdict | {"comment": ""} if like else {}
                steps.insert(0, self.add_beside(label, is_final=True, **inherited | verdict))
            return _together(steps)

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
            for other in step.along:
                self.undo(other)
            connection.execute("UPDATE history SET undone = 1 WHERE id = ?", [step.id])
            earlier: dict[str, Any] = step.before or {"status": "deleted"}
            return self._change(label, replace(label, **earlier), UNDO)

    def last_change(self, feedback_id: str) -> Step | None:
        """The step that an undo of this label would take back, whoever took it and whenever."""
        standing = [s for s in self.history(feedback_id) if not s.undone and s.action != UNDO]
        standing = [step for step in standing if step.before != step.after]  # not mere notes in history
        return (
            standing[-1]
            if standing and (standing[-1].before or standing[-1].action in _FIRST_STEPS)
            else None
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
            changed = [{"target": target} for target in set(targets)]
            connection.executemany(_MARK_SUPERSEDED, changed)
            connection.executemany(_MARK_SECOND_LOOKS, changed)

    def now(self) -> str:
        return timestamp(self.store.clock())

    def _others(self, label: Label) -> list[Label]:
        return [one for one in self.on_target(label.target) if one.item == label.item and one != label]

    def _is_a_vote(self, label: Label, rating: str) -> bool:
        if label.superseded or label.second_look == "conflict":
            return True
        if label.is_final or label.rating == rating:
            return False
        return label.kind == "recommendation" or label.reviewer not in ("", self.reviewer)

    def _confirm(self, label: Label) -> Step | None:
        if label.status == "confirmed":
            return None
        return self._change(label, replace(label, status="confirmed"), "confirmed")

    def _overwrite(self, before: Label, verdict: dict[str, Any]) -> Step | None:
        after = _with_verdict(before, verdict)
        if after == before:
            return None
        if any(getattr(before, name) not in (None, getattr(after, name)) for name in ("rating", "decision")):
            return self._change(before, replace(after, status="corrected", source="person"), "corrected")
        if before.rating is None and after.rating:
            return self._change(before, replace(after, status="labelled"), "labelled")
        return self._change(before, after, "noted")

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


def new_label_id() -> str:
    return f"fb-{uuid.uuid4().hex[:12].translate(_DIGITS_AS_LETTERS)}"


def _together(steps: Iterable[Step | None]) -> Step | None:
    taken = list(filter(None, steps))
    return replace(taken[0], along=tuple(taken[1:])) if taken else None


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

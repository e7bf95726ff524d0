"""One queue over labels on runs, labels on evidence, and runs that have no label yet."""

import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.feedback.labels import RECOMMENDATION_TASK, STATUSES, Label
from sotu_tui.runs.database import Database

SECOND_LOOK = "second_look"
UNLABELLED = "unlabelled"
SETTLED = "settled"  # a vote on an item that has its final rating
QUEUE_STATUSES = (SECOND_LOOK, UNLABELLED, *STATUSES, SETTLED)
_SECOND_LOOKS = {"conflict": "conflict", "unsupported_claims": "unsupported", "contradiction": "inconsistent"}
_PAGE = 500

_LABELS = """
SELECT id, target || ' ' || criterion FROM labels
WHERE (:task IS NULL OR task_id = :task) AND (:provider IS NULL OR provider = :provider)
    AND (:reviewer IS NULL OR reviewer = :reviewer)
    AND (:rating IS NULL OR rating = :rating AND (NOT superseded OR coalesce(:reviewer, :status) NOT NULL))
    AND CASE WHEN :status IS NULL THEN status != 'deleted'
        WHEN :status = 'second_look' THEN second_look IS NOT NULL
        WHEN :status = 'settled' THEN superseded ELSE status = :status AND NOT superseded END"""
_UNLABELLED = """
SELECT -id, run_id FROM runs
WHERE (:task IS NULL OR task_id = :task) AND (:provider IS NULL OR provider_used = :provider)
    AND id {} (SELECT id FROM runs WHERE unverified_claims > 0)
    AND NOT EXISTS (SELECT 1 FROM labels WHERE target = runs.run_id AND status != 'deleted')
ORDER BY created_at DESC, id DESC"""
_WITH_QUERY = """
SELECT labels.*, coalesce(substr(json_extract(record, '$.query'), 1, 200), '') AS asked
FROM labels LEFT JOIN texts USING (target)"""
_WAITS = "(status = 'pending' AND NOT superseded)"
_NEWEST_ITEM_FIRST = """
WINDOW item AS (PARTITION BY target, criterion)
ORDER BY max(created_at) OVER item DESC, max(id) OVER item DESC, superseded, id"""


@dataclass(frozen=True, slots=True)
class QueueFilter:
    task: str | None = None
    provider: str | None = None
    rating: str | None = None
    status: str | None = None
    reviewer: str | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """A line of the queue. With no label it is a run that waits for one."""

    run_id: str | None
    task_id: str
    provider: str
    created_at: str
    unsupported_claims: int
    unverified_claims: int = 0
    label: Label | None = None
    query: str = ""  # the start of it, when its text is stored

    @property
    def status(self) -> str:
        if self.label is None:
            return UNLABELLED
        if self.label.superseded:
            return SETTLED
        return SECOND_LOOK if self.label.second_look else self.label.status

    @property
    def status_in_words(self) -> str:
        if self.label and self.label.second_look:
            return _SECOND_LOOKS[self.label.second_look]
        if self.label is None and self.unverified_claims:
            return "unverified"
        return (
            "final"
            if self.label and self.label.is_final and self.status not in (SETTLED, "deleted")
            else self.status
        )

    def to_dict(self) -> dict[str, Any]:
        if self.label:
            return self.label.to_dict()
        run = {
            name: getattr(self, name) for name in ("run_id", "task_id", "provider", "created_at", "status")
        }
        return {"feedback_id": None, **run, "run_unsupported_claims": self.unsupported_claims, "kind": "run"}


class Queue:
    """The order is fixed when the queue opens, so that a row stays put when it is labelled.

    Only row ids are held: a label's, or a run's negated. Their contents are read from SQL on request.
    """

    def __init__(
        self,
        database: Database,
        wanted: QueueFilter,
        *,
        with_unlabelled: bool = True,
        with_recommendations: bool = True,
    ) -> None:
        self._database = database
        self._labelled_here: dict[int, str] = {}
        wants_runs = wanted.status == UNLABELLED or (with_unlabelled and not wanted.status)
        unlabelled = _UNLABELLED if wants_runs and not wanted.rating and not wanted.reviewer else ""
        labels = _LABELS if with_recommendations else f"{_LABELS} AND task_id != '{RECOMMENDATION_TASK}'"
        # The labels of one item come out next to each other.
        sections = {
            "worth a second look": f"{labels} AND second_look NOT NULL ORDER BY second_look, 2, id",
            "with claims to verify": unlabelled.format("IN"),
            "to review": f"{labels} AND second_look IS NULL AND {_WAITS} {_NEWEST_ITEM_FIRST}",
            "not yet labelled": unlabelled.format("NOT IN"),
            "done": f"{labels} AND second_look IS NULL AND NOT {_WAITS} {_NEWEST_ITEM_FIRST}",
        }
        self.keys: list[int] = []
        self.section_starts: dict[int, str] = {}
        self._repeats: set[int] = set()  # positions that are about the same item as the one before
        with database.reading() as connection:
            cursor = connection.cursor()
            cursor.row_factory = None
            for name, query in sections.items():
                if query and (rows := cursor.execute(query, asdict(wanted)).fetchall()):
                    start = len(self.keys)
                    self.section_starts[start] = name
                    self.keys += [key for key, _ in rows]
                    self._repeats |= {start + n for n in range(1, len(rows)) if rows[n][1] == rows[n - 1][1]}

    def next_item(self, position: int) -> int:
        """The first position after this one that is about something else."""
        return next(later for later in count(position + 1) if later not in self._repeats)

    def __len__(self) -> int:
        return len(self.keys)

    def read(self, start: int, stop: int) -> dict[int, Entry | None]:
        """The rows between two positions, by key. One that was purged since the queue opened is None."""
        keys, found = self.keys[start:stop], dict[int, Entry]()
        with self._database.reading() as connection:
            for page in range(0, len(keys), _PAGE):
                found |= self._load(connection, keys[page : page + _PAGE])
        return {key: found.get(key) for key in keys}

    def entries(self, limit: int | None = None) -> list[Entry]:
        return [entry for entry in self.read(0, limit or len(self)).values() if entry]

    def require(self, position: int) -> Entry:
        if entry := self.read(position, position + 1)[self.keys[position]]:
            return entry
        raise InputError("This has been purged since the queue was opened")

    def label(self, position: int) -> Label:
        if label := self.require(position).label:
            return label
        raise InputError("This run has no label yet")

    def position_of(self, feedback_id: str | None, run_id: str | None = None) -> int | None:
        """Where a label stands, or else its run."""
        keys = [key for key, attached in list(self._labelled_here.items()) if attached == feedback_id]
        with self._database.reading() as connection:
            query = (
                "SELECT id FROM labels WHERE feedback_id = ? UNION ALL SELECT -id FROM runs WHERE run_id = ?"
            )
            keys += [row[0] for row in connection.execute(query, [feedback_id, run_id])]
        return next((self.keys.index(key) for key in keys if key in self.keys), None)

    def attach(self, position: int, feedback_id: str) -> None:
        """Show on a run's row the label just given to it.

        A label from another workbench never takes the row over: rating it adds a second opinion instead.
        """
        self._labelled_here[self.keys[position]] = feedback_id

    def _load(self, connection: sqlite3.Connection, keys: list[int]) -> dict[int, Entry]:
        columns = "id, run_id, task_id, provider_used, created_at, coalesce(unsupported_claims, 0)"
        columns += ", unverified_claims"
        attached = {self._labelled_here[key]: key for key in keys if key in self._labelled_here}
        runs = _select(connection, f"SELECT {columns} FROM runs WHERE id", [-key for key in keys if key < 0])
        labels = _select(connection, f"{_WITH_QUERY} WHERE id", [key for key in keys if key > 0])
        own = _select(connection, f"{_WITH_QUERY} WHERE status != 'deleted' AND feedback_id", [*attached])
        found = {-row["id"]: Entry(*row[1:]) for row in runs}
        found |= {row["id"]: _labelled(row) for row in labels}
        return found | {attached[row["feedback_id"]]: _labelled(row) for row in own}


def count_by_status(database: Database) -> dict[str, int]:
    with database.reading() as connection:
        status = (
            "CASE WHEN superseded THEN 'settled' WHEN second_look IS NULL THEN status ELSE 'second_look' END"
        )
        counts = dict(map(tuple, connection.execute(f"SELECT {status}, count(*) FROM labels GROUP BY 1")))
        counts[UNLABELLED] = connection.execute(
            "SELECT (SELECT count(*) FROM runs) - count(*) FROM runs"
            " WHERE run_id IN (SELECT target FROM labels WHERE status != 'deleted')"
        ).fetchone()[0]
    return {status: counts.get(status, 0) for status in QUEUE_STATUSES}


def filter_choices(database: Database) -> dict[str, list[str]]:
    """The tasks, providers and reviewers that there are to filter by."""
    queries = {
        "task": "SELECT DISTINCT task_id FROM runs UNION SELECT task_id FROM labels",
        "provider": "SELECT DISTINCT provider_used FROM runs UNION SELECT provider FROM labels",
        "reviewer": "SELECT DISTINCT reviewer FROM labels WHERE status != 'deleted' LIMIT 200",
    }
    with database.reading() as connection:
        return {
            name: sorted(row[0] for row in connection.execute(query) if row[0])
            for name, query in queries.items()
        }


def _select(connection: sqlite3.Connection, query: str, values: Sequence[object]) -> list[sqlite3.Row]:
    return connection.execute(f"{query} IN ({', '.join('?' * len(values))})", values).fetchall()


def _labelled(row: sqlite3.Row) -> Entry:
    label = Label.from_row(row)
    return Entry(
        label.run_id,
        label.task_id,
        label.provider,
        label.created_at,
        label.run_unsupported_claims,
        label=label,
        query=" ".join(row["asked"].split()),
    )

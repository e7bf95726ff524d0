"""Records runs, reads them back, and ends their retention."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import orjson

from sotu_tui.basics import utc_now
from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.privacy.redaction import safe_id
from sotu_tui.runs.database import Database
from sotu_tui.runs.records import RunRecord, timestamp
from sotu_tui.runs.results import TaskResult
from sotu_tui.runs.settings import TraceSettings
from sotu_tui.runs.tracing import trace

_MATCHING = "(:task IS NULL OR task_id = :task) AND (:provider IS NULL OR provider_used = :provider)"


@dataclass(frozen=True, slots=True)
class Purge:
    runs_removed: int = 0
    labels_kept: int = 0
    labels_removed: int = 0
    texts_removed: int = 0

    def describe(self) -> str:
        text = f"Removed {counted(self.runs_removed, 'run')}"
        if self.texts_removed:
            text += f", the text of {counted(self.texts_removed, 'item')}"
        if self.labels_removed:
            text += f" and {counted(self.labels_removed, 'label')}"
        return (
            f"{text}; kept {counted(self.labels_kept, 'label')} on them." if self.labels_kept else f"{text}."
        )


class RunStore:
    def __init__(
        self, path: Path, settings: TraceSettings | None = None, *, clock: Callable[[], datetime] = utc_now
    ) -> None:
        self.database = Database(path)
        self.settings = settings or TraceSettings()
        self.clock = clock

    def record(self, result: TaskResult) -> RunRecord:
        """Store the safe part of a result. All redaction happens here: pass the result as it is."""
        return self.record_all([result])[0]

    def record_all(self, results: Iterable[TaskResult]) -> list[RunRecord]:
        records = [trace(result, self.settings) for result in results]
        self.add(records)
        return records

    def add(self, records: Iterable[RunRecord]) -> int:
        """Store records that are safe already, skipping known ids; the number that were new."""
        now = timestamp(self.clock())
        rows = (
            (
                *(record.run_id, record.created_at, now if record.imported else record.created_at),
                *(record.task_id, record.provider_used, record.fallback_used, record.unsupported_claims),
                *(record.unverified_claims, _json(record)),
            )
            for record in records
        )
        with self.database.writing() as connection:
            return connection.executemany(
                "INSERT OR IGNORE INTO runs (run_id, created_at, kept_since, task_id, provider_used,"
                " fallback_used, unsupported_claims, unverified_claims, record)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                rows,
            ).rowcount

    def refresh(self, records: Iterable[RunRecord]) -> None:
        """Store a better reading of runs that are here. An imported run never replaces one made here."""
        with self.database.writing() as connection:
            connection.executemany(
                "UPDATE runs SET record = json_set(?, '$.created_at', created_at), unsupported_claims = ?,"
                " unverified_claims = ? WHERE run_id = ? AND json_extract(record, '$.imported') = ?",
                (
                    (_json(r), r.unsupported_claims, r.unverified_claims, r.run_id, r.imported)
                    for r in records
                ),
            )

    def get(self, run_id: str) -> RunRecord | None:
        with self.database.reading() as connection:
            row = connection.execute("SELECT record FROM runs WHERE run_id = ?", [run_id]).fetchone()
        return RunRecord.from_dict(orjson.loads(row[0])) if row else None

    def find(self, typed_id: str) -> RunRecord:
        """The run that a user named, by its id or by the start of it."""
        run = self.get(complete_id(self.database, "runs", "run_id", typed_id))
        if run is None:
            raise InputError(f"There is no run '{typed_id}'", mend="See their ids with: sotu runs list")
        return run

    def newest(
        self, *, task: str | None = None, provider: str | None = None, limit: int | None = None
    ) -> list[RunRecord]:
        with self.database.reading() as connection:
            rows = connection.execute(
                f"SELECT record FROM runs WHERE {_MATCHING} ORDER BY created_at DESC, id DESC LIMIT :limit",
                {"task": task, "provider": provider, "limit": limit or -1},
            )
            return [RunRecord.from_dict(orjson.loads(row[0])) for row in rows]

    def count(self, *, task: str | None = None, provider: str | None = None) -> int:
        with self.database.reading() as connection:
            query = f"SELECT count(*) FROM runs WHERE {_MATCHING}"
            return int(connection.execute(query, {"task": task, "provider": provider}).fetchone()[0])

    def expire(self) -> Purge:
        """Apply the retention period, in whole days, so that the file is rewritten once a day at most.

        An imported run counts from its import, or it would be gone before anyone could review it.
        """
        today = self.clock().replace(hour=0, minute=0, second=0)
        cutoff = timestamp(today - timedelta(days=self.settings.ai_trace_retention_days))
        with self.database.reading() as connection:
            query = (
                "SELECT 1 FROM runs WHERE kept_since < ? UNION ALL SELECT 1 FROM texts WHERE kept_since < ?"
            )
            due = connection.execute(query, [cutoff, cutoff]).fetchone()
        purge = self._remove("kept_since", cutoff, with_labels=False) if due else Purge()
        self.database.scrub()
        return purge

    def purge(self, *, older_than_days: int | None = None, with_labels: bool = False) -> Purge:
        """Remove runs past the retention period, or past the given age (0: all), down to their bytes."""
        if not self.database.path.exists():
            return Purge()
        days = self.settings.ai_trace_retention_days if older_than_days is None else older_than_days
        cutoff = timestamp(self.clock() - timedelta(days=days) if days else datetime.max)
        with self.database.writing():
            self._erase_deleted_labels()
            purge = self._remove("created_at", cutoff, with_labels=with_labels)
        self.database.scrub()
        return purge

    def _remove(self, age_column: str, cutoff: str, *, with_labels: bool) -> Purge:
        affected = of_old_runs = f"target IN (SELECT run_id FROM runs WHERE {age_column} < :cutoff)"
        if with_labels:  # and those that outlived their runs earlier
            affected += (
                " OR (kind = 'run' AND created_at < :cutoff AND target NOT IN (SELECT run_id FROM runs))"
            )
        values = {"cutoff": cutoff}
        with self.database.writing() as connection:
            query = f"SELECT count(*) FROM labels WHERE ({affected}) AND status != 'deleted'"
            labels = connection.execute(query, values).fetchone()[0]
            if with_labels:
                ids = f"SELECT feedback_id FROM labels WHERE {affected}"
                connection.execute(f"DELETE FROM history WHERE feedback_id IN ({ids})", values)
                connection.execute(f"DELETE FROM labels WHERE {affected}", values)
            texts = connection.execute(
                f"DELETE FROM texts WHERE {age_column} < :cutoff OR {of_old_runs}", values
            ).rowcount
            runs = connection.execute(f"DELETE FROM runs WHERE {age_column} < :cutoff", values).rowcount
            self.database.owe_scrub()
        return Purge(runs, 0, labels, texts) if with_labels else Purge(runs, labels, 0, texts)

    def _erase_deleted_labels(self) -> None:
        """Their ids stay, which keeps the next import from reviving them."""
        with self.database.writing() as connection:
            ids = "SELECT feedback_id FROM labels WHERE status = 'deleted'"
            connection.execute(f"DELETE FROM history WHERE feedback_id IN ({ids})")
            connection.execute("UPDATE labels SET comment = '', query = NULL WHERE status = 'deleted'")
            connection.execute(
                "DELETE FROM texts WHERE target NOT IN"
                " (SELECT target FROM labels WHERE status != 'deleted' UNION ALL SELECT run_id FROM runs)"
            )


def _json(record: RunRecord) -> str:
    return orjson.dumps(record, default=str).decode()


def complete_id(database: Database, table: str, column: str, typed: str) -> str:
    """The one id that starts as typed; what was typed, when it is a whole id or starts none."""
    typed = safe_id(typed.strip())
    with database.reading() as connection:
        query = f"SELECT {column} FROM {table} WHERE {column} >= ? ORDER BY {column} LIMIT 2"
        found = [row[0] for row in connection.execute(query, [typed]) if row[0].startswith(typed)]
    if len(typed) < 4 or not found or found[0] == typed:
        return typed
    if len(found) > 1:
        raise InputError(f"Several ids start with '{typed}'", mend="Type more of it")
    return str(found[0])

"""Brings labels in, as often as asked and without duplicates, and writes them out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.label_files import COLUMNS, FORMAT_VERSION, read_labels
from sotu_tui.feedback.labels import Label
from sotu_tui.feedback.sotuhire import is_database, read_database
from sotu_tui.files.documents import dump_json
from sotu_tui.files.source import Source
from sotu_tui.files.tables import format_csv
from sotu_tui.files.wording import counted
from sotu_tui.privacy.redaction import redact
from sotu_tui.runs.tracing import safe_name

ExportFormat = Literal["jsonl", "csv"]

_ADOPT_RUN_FACTS = """
UPDATE labels SET
    task_id = CASE WHEN runs.task_id != '' THEN runs.task_id ELSE labels.task_id END,
    provider = runs.provider_used,
    run_unsupported_claims = coalesce(runs.unsupported_claims, run_unsupported_claims)
FROM runs WHERE runs.run_id = labels.target"""


@dataclass(frozen=True, slots=True)
class Imported:
    added: int
    updated: int
    unchanged: int
    kept_local: int  # reviewed or deleted here since, and left that way
    runs_added: int
    without_run: int
    unread_columns: tuple[str, ...]
    warnings: tuple[str, ...]

    def describe(self) -> str:
        parts = [f"Added {counted(self.added, 'label')}"]
        parts += [f"added {counted(self.runs_added, 'run')}"] if self.runs_added else []
        parts += [f"updated {self.updated:,}"] if self.updated else []
        parts += [f"{self.unchanged:,} already here"] if self.unchanged else []
        parts += [f"kept your review of {self.kept_local:,}"] if self.kept_local else []
        text = "; ".join(parts) + "."
        if self.without_run:
            text += f" The store has no run for {counted(self.without_run, 'label')}."
        return text


def import_file(book: LabelBook, path: Path, progress: Progress | None = None) -> Imported:
    """All of the file or none of it. What was reviewed here is never overwritten."""
    source = Source(path)
    if is_database(path):
        runs, labels, unread = read_database(source, book.now(), progress)
    else:
        runs, (labels, unread) = [], read_labels(source, progress)
    with book.database.writing() as connection:
        runs_added = book.store.add(runs)
        known = {label.feedback_id: label for label in book.where("1")}
        now = book.now()
        new = [
            replace(one, created_at=one.created_at or now) for one in labels if one.feedback_id not in known
        ]
        book.insert(new, "imported")
        outcomes = [
            _merge(book, known[one.feedback_id], one, path) for one in labels if one.feedback_id in known
        ]
        if new or runs_added:
            connection.execute(_ADOPT_RUN_FACTS)
            book.mark_second_looks(label.target for label in new)
        run_ids = {row[0] for row in connection.execute("SELECT run_id FROM runs")}
    return Imported(
        added=len(new),
        updated=outcomes.count("updated"),
        unchanged=outcomes.count("unchanged"),
        kept_local=outcomes.count("kept_local"),
        runs_added=runs_added,
        without_run=sum(label.kind == "run" and label.run_id not in run_ids for label in new),
        unread_columns=tuple(map(safe_name, unread[:20])),
        warnings=tuple(map(redact, source.warnings)),
    )


def export_rows(labels: Sequence[Label]) -> list[dict[str, Any]]:
    rows = (label.to_dict() | {"format_version": FORMAT_VERSION} for label in labels)
    return [{column: row[column] for column in COLUMNS} for row in rows]


def export_bytes(labels: Sequence[Label], kind: ExportFormat) -> bytes:
    rows = export_rows(labels)
    if kind == "jsonl":
        return b"".join(dump_json(row, indent=False) for row in rows)
    cells = ([str(cell).lower() if isinstance(cell, bool) else cell for cell in row.values()] for row in rows)
    # Without the byte order mark, Excel garbles accents.
    return format_csv([list(COLUMNS), *cells]).encode("utf-8-sig")


def _merge(book: LabelBook, local: Label, incoming: Label, path: Path) -> str:
    if (local.run_id, local.memory_id) != (incoming.run_id, incoming.memory_id) and local.status != "deleted":
        problem = f"The id '{local.feedback_id}' belongs here to a label on something else"
        raise InputError(
            problem, path=path, field="feedback_id", mend="Give the file's labels other ids, or none"
        )
    if local.verdict == incoming.verdict and incoming.status in ("pending", local.status):
        return "kept_local" if local.status == "deleted" else "unchanged"
    steps = book.history(local.feedback_id)
    if local.status == "deleted" or local.in_memory_file or any(step.action != "imported" for step in steps):
        return "kept_local"
    book.save(local, replace(local, **incoming.state), "imported")
    return "updated"

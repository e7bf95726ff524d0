"""Brings labels in, as often as asked and without duplicates, and writes them out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from sotu_tui.basics import Progress, utc_now
from sotu_tui.errors import InputError
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.label_files import FORMAT_VERSION, FieldMap, keyed_rows, read_rows
from sotu_tui.feedback.labels import Label
from sotu_tui.feedback.logged import give_way, is_from_a_log
from sotu_tui.feedback.parsing import Parsed, content_id, parse_labels
from sotu_tui.feedback.ratings import Rule
from sotu_tui.feedback.rows import EXPORTED, TEXTS
from sotu_tui.feedback.sotuhire import is_database, read_database
from sotu_tui.files.documents import dump_json
from sotu_tui.files.source import Source
from sotu_tui.files.tables import format_csv
from sotu_tui.files.wording import counted
from sotu_tui.privacy.redaction import redact
from sotu_tui.runs.records import RunRecord, timestamp
from sotu_tui.runs.texts import Texts, save_texts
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
    skipped: int  # ratings that a rule left out
    texts_stored: int  # items whose input or output is now kept
    texts_not_stored: int
    unread_columns: tuple[str, ...]
    warnings: tuple[str, ...]

    def describe(self) -> str:
        parts = [f"Added {counted(self.added, 'label')}"]
        parts += [f"added {counted(self.runs_added, 'run')}"] if self.runs_added else []
        parts += [f"updated {self.updated:,}"] if self.updated else []
        parts += [f"{self.unchanged:,} already here"] if self.unchanged else []
        parts += [f"kept your review of {self.kept_local:,}"] if self.kept_local else []
        parts += [f"skipped {counted(self.skipped, 'rating')}"] if self.skipped else []
        parts += [f"stored the text of {counted(self.texts_stored, 'item')}"] if self.texts_stored else []
        return "; ".join(parts) + "."


@dataclass(frozen=True, slots=True)
class LabelFile:
    """A file that has been read, and not yet stored."""

    source: Source
    runs: list[RunRecord]
    parsed: Parsed

    @property
    def items_with_text(self) -> int:
        return len({label.target for label, _ in self.parsed.rows_with_text})


def read_file(
    path: Path, fields: FieldMap = (), rules: Sequence[Rule] = (), progress: Progress | None = None
) -> LabelFile:
    source = Source(path)
    if is_database(path):
        runs, rows = read_database(source, timestamp(utc_now()), progress)
        rows = keyed_rows(rows, source, fields)
    else:
        runs, rows = [], read_rows(source, fields)
    return LabelFile(source, runs, parse_labels(rows, source, rules, progress))


def store_file(book: LabelBook, file: LabelFile, *, with_text: bool = False) -> Imported:
    """All of the file or none of it. What was reviewed here is never overwritten."""
    distinct = {
        (label.target, repr([row.values.get(name) for name in ("query", *TEXTS)])): (label, row)
        for label, row in (file.parsed.rows_with_text if with_text else ())
    }
    texts = [(label.target, label.created_at, Texts.of(row.values)) for label, row in distinct.values()]
    with book.database.writing() as connection:
        book.store.refresh(file.runs)
        runs_added = book.store.add(file.runs)
        known = {label.feedback_id: label for label in book.where("1")}
        labels = [_under_its_earlier_id(book, one, known) for one in file.parsed.labels]
        now = book.now()
        new = [
            replace(one, created_at=one.created_at or now) for one in labels if one.feedback_id not in known
        ]
        book.insert(new, "imported")
        give_way(book, (label for label in new if label.rating and not is_from_a_log(label)))
        outcomes = [
            _merge(book, known[one.feedback_id], one, file.source)
            for one in labels
            if one.feedback_id in known
        ]
        if new or runs_added:
            connection.execute(_ADOPT_RUN_FACTS)
            book.mark_second_looks(label.target for label in new)
        save_texts(book.database, texts, now)
        run_ids = {row[0] for row in connection.execute("SELECT run_id FROM runs")}
    return Imported(
        added=len(new),
        updated=outcomes.count("updated"),
        unchanged=outcomes.count("unchanged"),
        kept_local=outcomes.count("kept_local"),
        runs_added=runs_added,
        without_run=sum(label.kind == "run" and label.run_id not in run_ids for label in new),
        skipped=file.parsed.skipped,
        texts_stored=file.items_with_text if with_text else 0,
        texts_not_stored=0 if with_text else file.items_with_text,
        unread_columns=tuple(map(safe_name, file.parsed.unread_columns[:20])),
        warnings=tuple(map(redact, file.source.warnings)),
    )


def export_rows(labels: Sequence[Label]) -> list[dict[str, Any]]:
    rows = (label.to_dict() | {"format_version": FORMAT_VERSION} for label in labels)
    return [{column: row[column] for column in EXPORTED} for row in rows]


def export_bytes(labels: Sequence[Label], kind: ExportFormat) -> bytes:
    rows = export_rows(labels)
    if kind == "jsonl":
        return b"".join(dump_json(row, indent=False) for row in rows)
    cells = ([str(cell).lower() if isinstance(cell, bool) else cell for cell in row.values()] for row in rows)
    # Without the byte order mark, Excel garbles accents.
    return format_csv([list(EXPORTED), *cells]).encode("utf-8-sig")


def _under_its_earlier_id(book: LabelBook, label: Label, known: dict[str, Label]) -> Label:
    """A row that was imported before its reviewer was read gains the reviewer, and is not added again."""
    if not label.reviewer or not known:
        return label
    earlier = known.get(label.feedback_id)
    if earlier is None and label.feedback_id == content_id(label):
        earlier = known.get(content_id(replace(label, reviewer="", criterion="")))
    if earlier is None or earlier.reviewer not in ("", label.reviewer) or earlier.target != label.target:
        return label
    if not earlier.reviewer:
        known[earlier.feedback_id] = replace(earlier, reviewer=label.reviewer)
        book.save(earlier, known[earlier.feedback_id], "imported")
    return replace(label, feedback_id=earlier.feedback_id)


def _merge(book: LabelBook, local: Label, incoming: Label, source: Source) -> str:
    if (local.run_id, local.memory_id) != (incoming.run_id, incoming.memory_id) and local.status != "deleted":
        problem = f"The id '{local.feedback_id}' is already used by a label on something else"
        raise InputError(
            problem, path=source.path, field="feedback_id", mend="Give the file's labels other ids, or none"
        )
    if local.verdict == incoming.verdict and incoming.status in ("pending", local.status):
        return "kept_local" if local.status == "deleted" else "unchanged"
    steps = book.history(local.feedback_id)
    if local.status == "deleted" or local.in_memory_file or any(step.action != "imported" for step in steps):
        return "kept_local"
    book.save(local, replace(local, **incoming.state), "imported")
    return "updated"

"""Reads runs and labels from SotuHire's `sotuhire.db`, which is never written."""

import math
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.feedback import cells
from sotu_tui.feedback.parsing import reporting
from sotu_tui.feedback.rows import RawRow
from sotu_tui.files.source import Source
from sotu_tui.privacy.redaction import safe_id
from sotu_tui.runs.database import connect_read_only
from sotu_tui.runs.records import RunRecord, StoredSource
from sotu_tui.runs.tracing import MOST_REFS, safe_name, subject_hash

_MEMORY_ID = re.compile("[0-9a-f]{32}|[0-9a-f]{64}")
_NAMES = (
    "provider_used",
    "model_used",
    "provider_requested",
    "model_requested",
    "prompt_id",
    "prompt_version",
)


def is_database(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(16) == b"SQLite format 3\0"
    return False


def read_database(
    source: Source, now: str, progress: Progress | None = None
) -> tuple[list[RunRecord], list[RawRow]]:
    """The runs, and the rows of labels. What an unknown column holds never reaches our store."""
    path, safe_names = Path(source.path or ""), cache(safe_name)
    try:
        with closing(connect_read_only(path)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.execute("PRAGMA trusted_schema = OFF")
            connection.execute("BEGIN")
            listed = connection.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'table'")
            tables = {row[0] for row in listed}
            if not tables & {"ai_feedback", "ai_runs"}:
                mend = "Name SotuHire's sotuhire.db, or a file from: sotu feedback export"
                raise InputError("This database has no table 'ai_feedback'", path=path, mend=mend)
            run_rows, label_rows = (_rows(connection, name, tables) for name in ("ai_runs", "ai_feedback"))
    except sqlite3.Error as error:
        mend = "Close SotuHire and try again, or use a backup"
        raise InputError(f"The database cannot be read: {error}", path=path, mend=mend) from None
    runs = [_run(row, path, now, safe_names) for row in reporting(run_rows, progress)]
    return runs, label_rows


def _rows(connection: sqlite3.Connection, table: str, tables: set[str]) -> list[RawRow]:
    if table not in tables:
        return []
    cursor = connection.execute(f"SELECT * FROM {table}")
    columns = [column[0].lower() for column in cursor.description]
    return [
        RawRow(dict(zip(columns, row, strict=True)), place=f"{table} row {number}")
        for number, row in enumerate(cursor, start=1)
    ]


def _run(row: RawRow, path: Path, now: str, name_of: Callable[[str], str]) -> RunRecord:
    values = row.values
    refs = _listed(values.get("source_refs"))
    # Once a run has retrieved context, its `source_refs` list that context, other jobs included.
    has_context = any(
        values.get(name) not in (None, "", "[]", 0, "0")
        for name in ("context_sources", "evidence_used", "context_item_count")
    )
    safe_refs = [ref if _MEMORY_ID.fullmatch(ref) else name_of(ref) for ref in refs if " " not in ref]
    try:
        if not (run_id := cells.identifier(values.get("run_id"))):
            raise cells.BadValue("The run has no run_id", "Fill it in")
        names: dict[str, Any] = {name: name_of(cells.text(values.get(name))) for name in _NAMES}
        return RunRecord(
            run_id=safe_id(run_id),
            created_at=cells.moment(values.get("created_at") or values.get("started_at")) or now,
            task_id=name_of(cells.text(values.get("task_id") or values.get("feature"))),
            schema_valid=None if values.get("schema_valid") is None else cells.flag(values["schema_valid"]),
            fallback_used=cells.flag(values.get("fallback_used")),
            error_type=name_of(cells.text(values.get("error_type"))) or None,
            latency_ms=_amount(values.get("latency_ms")),
            input_tokens=_amount(values.get("input_tokens")),
            output_tokens=_amount(values.get("output_tokens")),
            evidence=tuple(
                StoredSource(ref, "memory" if has_context else "input", True, None) for ref in safe_refs
            ),
            subject_hashes=() if has_context else tuple(map(subject_hash, refs)),
            imported=True,
            **names,
        )
    except cells.BadValue as bad:
        raise InputError(bad.problem, path=path, field=row.place, mend=bad.mend) from None


def _amount(value: Any) -> int | None:
    with suppress(TypeError, ValueError):
        if math.isfinite(number := float(value)) and 0 <= number < 1e9:
            return round(number)
    return None


def _listed(value: object) -> list[str]:
    with suppress(orjson.JSONDecodeError):
        if isinstance(value, str) and isinstance(items := orjson.loads(value), list):
            return [item for item in items if isinstance(item, str) and item][:MOST_REFS]
    return []

"""Keeps turns and their labels, lists them by index, and ends their retention."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from sotu_tui.basics import utc_now
from sotu_tui.errors import InputError
from sotu_tui.logs.grouping import group_key
from sotu_tui.logs.schema import FINDING_BITS, LOGS
from sotu_tui.logs.scrubbing import scrubbed
from sotu_tui.logs.settings import LogSettings
from sotu_tui.logs.turn import Finding, Label, Order, Origin, Score, Status, Turn, turn_id
from sotu_tui.privacy.redaction import safe_id
from sotu_tui.runs.database import Database
from sotu_tui.runs.records import timestamp

_PAGE = 2_000
_RANKED_WITH = "ranked with "
_ORDERS = {Order.LOG: "seq", Order.RANDOM: "shuffle", Order.LIKELY_WRONG: "suspicion DESC, shuffle"}
_SUSPICION = {
    Finding.BAD_FEEDBACK: 4,
    Finding.SEARCHED_AGAIN: 3,
    Finding.FIRST_CHOICE_NOT_OFFERED: 3,
    Finding.CALL_FAILED: 2,
}
_decode = msgspec.json.Decoder(Turn).decode


@dataclass(frozen=True, slots=True)
class Filter:
    """Which turns to list; all that is given must hold."""

    status: Status | None = None
    finding: Finding | None = None
    origin: Origin | None = None
    group: str | None = None  # a `group_key`
    outside_groups: tuple[str, ...] = ()
    # These name a tool, or several of which any will do. They read every record that is left.
    offered: str | tuple[str, ...] | None = None
    called: str | tuple[str, ...] | None = None
    first_choice: str | tuple[str, ...] | None = None

    def to_sql(self) -> tuple[str, list[object]]:
        clauses: dict[str, object] = {
            # The plus keeps SQLite on the group's index, which is far narrower.
            "+status = ?" if self.group else "status = ?": self.status,
            "findings > 0 AND findings & ?": self.finding and FINDING_BITS[self.finding],
            "origin = ?": self.origin,
            "group_key = ?": self.group,
        }
        if self.outside_groups:
            groups = msgspec.json.encode(self.outside_groups).decode()
            clauses["group_key NOT IN (SELECT value FROM json_each(?))"] = groups
        for key in ("offered", "called", "first_choice"):
            if (names := getattr(self, key)) is not None:
                held = f"SELECT 1 FROM json_each(CAST(record AS TEXT), '$.{key}')"
                clause = f"EXISTS ({held} WHERE value IN (SELECT value FROM json_each(?)))"
                clauses[clause] = msgspec.json.encode([names] if isinstance(names, str) else names).decode()
        given = {clause: value for clause, value in clauses.items() if value is not None}
        return " AND ".join(given) or "1", list(given.values())


EVERY_TURN = Filter()


class TurnStore:
    """Safe from several threads and processes. To make several changes one, hold `database.writing()`."""

    def __init__(
        self, path: Path, settings: LogSettings | None = None, *, clock: Callable[[], datetime] = utc_now
    ) -> None:
        self.database = Database(path, LOGS)
        self.settings = settings or LogSettings()
        self.clock = clock

    def add(self, turns: Iterable[Turn]) -> int:
        """The number that were new; a known id enriches its turn. All redaction happens here."""
        safe, added, now = list(map(scrubbed, turns)), 0, timestamp(self.clock())
        if not safe:
            return 0
        with self.database.writing() as connection:
            for turn in safe:
                row = connection.execute("SELECT seq, record FROM turns WHERE id = ?", [turn.id]).fetchone()
                if row is None:
                    seq = _insert(connection, turn, now)
                    added += 1
                else:
                    seq, known = row[0], _decode(row[1])
                    if (enriched := known.enriched(turn)) == known:
                        continue
                    _update(connection, enriched)
                traces = [(trace_id, seq) for trace_id in turn.trace_ids]
                connection.executemany("INSERT OR IGNORE INTO traces VALUES (?, ?)", traces)
        return added

    def add_score(self, trace_id: str, score: Score) -> int:
        """Attach feedback to a trace's turns; how many there are."""
        turns = self.of_trace(trace_id)
        self.add(Turn(id=turn.id, query=turn.query, scores=(score,)) for turn in turns)
        return len(turns)

    def get(self, id: str) -> Turn | None:
        return next(iter(self._select("id = ?", [id])), None)

    def of_trace(self, trace_id: str) -> list[Turn]:
        where = "seq IN (SELECT turn FROM traces WHERE trace_id = ?) ORDER BY seq"
        return self._select(where, [safe_id(trace_id)])

    def find(self, name: str) -> Turn:
        """The one turn with this id, start of an id, or trace id."""
        name = name.encode(errors="replace").decode().strip()
        starting = "id >= ? AND id < ? ORDER BY id LIMIT 5"
        found = self._select(starting, [name, f"{name}\uffff"]) if name else []
        found = [turn for turn in found if turn.id == name] or self.of_trace(name) or found
        if not found:
            raise InputError(f"No turn has the id '{name}'", mend="To see the ids, run: sotu logs list")
        if len(found) > 1:
            ids = ", ".join(turn.id for turn in found[:5])
            raise InputError(f"'{name}' fits several turns, such as {ids}", mend="Give one of those ids")
        return found[0]

    def page(
        self, where: Filter = EVERY_TURN, order: Order = Order.LOG, *, limit: int | None = 50, offset: int = 0
    ) -> list[Turn]:
        clause, values = where.to_sql()
        paging = [-1 if limit is None else min(limit, 2**62), offset]
        return self._select(f"{clause} ORDER BY {_ORDERS[order]} LIMIT ? OFFSET ?", [*values, *paging])

    def each(self, where: Filter = EVERY_TURN) -> Iterator[Turn]:
        """In the log's order, a page at a time, so that memory stays flat and writers are not held up."""
        clause, values = where.to_sql()
        sql = f"SELECT seq, record FROM turns WHERE {clause} AND seq > ? ORDER BY seq LIMIT {_PAGE}"
        last = 0
        while rows := self._rows(sql, [*values, last]):
            yield from (_decode(row[1]) for row in rows)
            last = rows[-1][0]

    def count(self, where: Filter = EVERY_TURN) -> int:
        clause, values = where.to_sql()
        return int(self._rows(f"SELECT count(*) FROM turns WHERE {clause}", values)[0][0])

    def count_by_status(self) -> dict[Status, int]:
        rows = self._rows("SELECT status, count(*) FROM turns GROUP BY status", [])
        return dict.fromkeys(Status, 0) | {Status(row[0]): row[1] for row in rows}

    def set_label(self, ids: Iterable[str], label: Label | None) -> list[Turn]:
        """Label the turns, or with None clear them. Returns them as they were, for undo."""
        if label and not label.at:
            label = replace(label, at=timestamp(self.clock()))
        return self._change({id: {"label": label} for id in ids})

    def set_first_choices(self, by_id: Mapping[str, str | None]) -> None:
        self._change({id: {"first_choice": name} for id, name in by_id.items()})

    def ranked_with(self) -> str | None:
        """What the stored first choices were ranked with, as the caller described it."""
        marks = self._rows("SELECT name FROM marks WHERE name LIKE ?", [f"{_RANKED_WITH}%"])
        return str(marks[0][0]).removeprefix(_RANKED_WITH) if marks else None

    def set_ranked_with(self, version: str) -> None:
        with self.database.writing() as connection:
            connection.execute("DELETE FROM marks WHERE name LIKE ?", [f"{_RANKED_WITH}%"])
            self.database.set_mark(_RANKED_WITH + version)

    def add_tools(self, definitions: Mapping[str, bytes]) -> None:
        """Tool definitions as JSON, redacted already. The fuller of two definitions is kept."""
        with self.database.writing() as connection:
            connection.executemany(
                "INSERT INTO tools VALUES (?, ?) ON CONFLICT (name) DO UPDATE"
                " SET definition = excluded.definition"
                " WHERE length(excluded.definition) > length(definition)",
                definitions.items(),
            )

    def tools(self) -> list[dict[str, Any]]:
        """The definitions that the logs held, as MCP lists them."""
        rows = self._rows("SELECT definition FROM tools ORDER BY name", [])
        return [msgspec.json.decode(row[0]) for row in rows]

    def tool_names(self) -> set[str]:
        """Of every tool that a turn offers or calls."""
        return {name for turn in self.each() for name in (*(turn.offered or ()), *turn.called)}

    def expire(self) -> int:
        """Delete the turns that are past their retention; how many."""
        return self.purge(before=self.clock() - timedelta(days=self.settings.retention_days))

    def purge(self, *, before: datetime | None = None) -> int:
        """Delete every turn, or those imported before a time, leaving no bytes of them; how many."""
        clause, values = ("kept_since < ?", [timestamp(before)]) if before else ("1", [])
        removed = 0
        if self._rows(f"SELECT 1 FROM turns WHERE {clause} LIMIT 1", values):
            with self.database.writing() as connection:
                removed = connection.execute(f"DELETE FROM turns WHERE {clause}", values).rowcount
                connection.execute("DELETE FROM traces WHERE turn NOT IN (SELECT seq FROM turns)")
                for table in ("sightings", "records"):
                    connection.execute(f"DELETE FROM {table} WHERE turn NOT IN (SELECT id FROM turns)")
                connection.execute("DELETE FROM tools WHERE NOT EXISTS (SELECT 1 FROM turns)")
                self.database.owe_scrub()
        self.database.scrub()
        return removed

    def _change(self, changes: Mapping[str, Mapping[str, Any]]) -> list[Turn]:
        before = []
        with self.database.writing() as connection:
            for id, fields in changes.items():
                if turn := self.get(id):  # another process may have purged it
                    _update(connection, replace(turn, **fields))
                    before.append(turn)
        return before

    def _select(self, clause: str, values: Iterable[object]) -> list[Turn]:
        return [_decode(row[0]) for row in self._rows(f"SELECT record FROM turns WHERE {clause}", values)]

    def _rows(self, sql: str, values: Iterable[object]) -> list[sqlite3.Row]:
        with self.database.reading() as connection:
            return connection.execute(sql, list(values)).fetchall()


def _insert(connection: sqlite3.Connection, turn: Turn, now: str) -> int | None:
    shuffle = int(turn_id("shuffle", turn.id), 16)  # a hash, so the order is random and never changes
    return connection.execute(
        "INSERT INTO turns (id, kept_since, origin, shuffle, group_key, status, findings, suspicion, record)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [turn.id, now, turn.origin, shuffle, group_key(turn), *_changing_columns(turn)],
    ).lastrowid


def _update(connection: sqlite3.Connection, turn: Turn) -> None:
    connection.execute(
        "UPDATE turns SET status = ?, findings = ?, suspicion = ?, record = ? WHERE id = ?",
        [*_changing_columns(turn), turn.id],
    )


def _changing_columns(turn: Turn) -> tuple[Status, int, int, bytes]:
    findings = turn.findings
    we_disagree = bool(turn.first_choice and turn.used and turn.first_choice not in turn.called)
    suspicion = sum(_SUSPICION.get(finding, 0) for finding in findings) + we_disagree
    return turn.status, sum(map(FINDING_BITS.__getitem__, findings)), suspicion, msgspec.json.encode(turn)

"""The SQLite file: its owner's alone, shared safely between threads and workbenches."""

import os
import re
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.documents import check_format_version
from sotu_tui.files.guard import check_write
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.runs.schema import APPLICATION_ID, MIGRATIONS, SCHEMA, SCHEMA_VERSION

_BUSY_SECONDS = 15
_MOUNTS = Path("/proc/self/mounts")
_NETWORK_FILE_SYSTEM = re.compile(
    r"nfs4?|cifs|smb\w*|afs|ceph|lustre|gpfs|beegfs|glusterfs|9p|virtiofs|vboxsf|fuse\.(?!fuse-overlayfs).*"
)
_SCRUB_OWED = "scrub owed"
_DAMAGED = ("This is not a {store}, or it is damaged", "Move it away; a new one will be made")
_PROBLEMS = {
    sqlite3.SQLITE_BUSY: ("Another process is writing the {store}", "Try again"),
    sqlite3.SQLITE_FULL: ("Nothing was written: the disk is full", "Free some space and try again"),
    sqlite3.SQLITE_IOERR: ("Nothing was written: the disk failed or is full", "Check it and try again"),
    sqlite3.SQLITE_READONLY: (
        "Nothing was written: the {store} is read-only",
        "Check its permissions and its folder's",
    ),
    sqlite3.SQLITE_CANTOPEN: ("The {store} cannot be opened", "Check its permissions and its folder's"),
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
}


@dataclass(frozen=True, slots=True)
class Layout:
    """One kind of store. Its schema has a `marks` table, and sets the application id and the version."""

    schema: str
    version: int
    application_id: int
    noun: str
    rows: str  # what it holds, in the plural
    purge_command: str
    if_foreign: str  # what to do about another program's database
    migrations: tuple[tuple[str, ...], ...] = ()  # the statements that lead to version 2, 3 and so on


RUNS = Layout(
    SCHEMA,
    SCHEMA_VERSION,
    APPLICATION_ID,
    noun="run store",
    rows="runs",
    purge_command="sotu runs purge",
    if_foreign="To bring labels in from another database, run: sotu feedback import FILE",
    migrations=MIGRATIONS,
)


class Database:
    """Each outermost `reading` or `writing` block has a connection and a transaction of its own.

    Nothing stays open between blocks, so there is nothing to close and no reader holds the WAL back.
    """

    def __init__(self, path: Path, layout: Layout = RUNS) -> None:
        self.path = path
        self.layout = layout
        self.before_create: Callable[[Path], None] = lambda path: None
        self._thread = threading.local()

    @property
    def is_writable(self) -> bool:
        nearest_folder = next(folder for folder in self.path.absolute().parents if folder.exists())
        return all(os.access(path, os.W_OK) for path in (nearest_folder, self.path) if path.exists())

    @cached_property
    def _uses_wal(self) -> bool:
        """WAL needs memory that all of its users share, so SQLite rules it out on a network file system."""
        return not _NETWORK_FILE_SYSTEM.fullmatch(_file_system(self.path.resolve()))

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view. A store that was never written reads as empty, and is not created."""
        with self._transaction(write=False) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block is stored, or none of it. Blocks nest."""
        with self._transaction(write=True) as connection:
            yield connection

    def upgrade(self) -> None:
        """Bring an older file up to date. Any write does too; until then, each read works on a copy."""
        if self._exists():
            with self._reporting(), closing(connect(self.path, "rw")) as connection:
                is_old = _version(connection) < self.layout.version
            if is_old:
                with self.writing():
                    pass

    def has_mark(self, name: str) -> bool:
        with self.reading() as connection:
            return connection.execute("SELECT 1 FROM marks WHERE name = ?", [name]).fetchone() is not None

    def set_mark(self, name: str) -> None:
        with self.writing() as connection:
            connection.execute("INSERT OR IGNORE INTO marks VALUES (?)", [name])

    def owe_scrub(self) -> None:
        """Note with a deletion that its bytes are yet to go, so that an interrupted scrub resumes."""
        self.set_mark(_SCRUB_OWED)

    def scrub(self) -> None:
        """Drop what deleted rows left in free pages and in the WAL, if any is owed."""
        if not self.has_mark(_SCRUB_OWED):
            return
        with self._reporting(), closing(self._connect(write=True)) as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                problem = f"Deleted {self.layout.rows} are still on the disk"
                raise InputError(
                    f"{problem}, because another program has the store open",
                    path=self.path,
                    mend=f"Close it and run: {self.layout.purge_command}",
                )
            connection.execute("DELETE FROM marks WHERE name = ?", [_SCRUB_OWED])

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        if (outer := getattr(self._thread, "connection", None)) is not None:
            yield outer
            return
        with self._reporting(), closing(self._connect(write=write)) as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            self._thread.connection = connection
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                self._thread.connection = None

    def _connect(self, *, write: bool) -> sqlite3.Connection:
        if write and not self.is_writable:
            raise self._error(sqlite3.SQLITE_READONLY)
        guard = check_write(self.path, Role.RUN_STORE) if write else None
        if not self._exists():
            if not write:
                return _empty_store(self.layout)
            self._create()
        connection = connect(self.path, "rw") if self.is_writable else connect_read_only(self.path)
        try:
            self._check_identity(connection)
            connection.execute("PRAGMA secure_delete = ON")
            if self._uses_wal:
                connection.execute("PRAGMA synchronous = NORMAL")  # the checkpoint at closing syncs
            elif write:
                with suppress(
                    sqlite3.OperationalError
                ):  # someone has it open in WAL mode: a later write will
                    connection.execute("PRAGMA journal_mode = DELETE")
            connection.execute("PRAGMA temp_store = MEMORY")
            if _version(connection) < self.layout.version:
                connection = connection if write else _copy_in_memory(connection)
                _migrate(connection, self.layout)
        except BaseException:
            connection.close()
            raise
        if guard:
            guard.announce(self.path, Role.RUN_STORE)
            with suppress(PermissionError):
                self.path.chmod(0o600)  # SQLite gives the WAL and its index this same mode
        return connection

    def _exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def _create(self) -> None:
        """The file appears whole, so that a second workbench never meets half a schema."""
        self.before_create(self.path)
        with locked(self.path, private=True):
            if not self._exists():
                for leftover in ("wal", "shm", "journal"):  # of a deleted store; they would corrupt this one
                    Path(f"{self.path.resolve()}-{leftover}").unlink(missing_ok=True)
                with closing(_empty_store(self.layout)) as empty:
                    image = bytearray(empty.serialize())
                if self._uses_wal:
                    image[18:20] = b"\2\2"  # the two header bytes that say WAL mode
                write_atomic(self.path, bytes(image), Role.RUN_STORE, private=True)

    def _check_identity(self, connection: sqlite3.Connection) -> None:
        if connection.execute("PRAGMA application_id").fetchone()[0] != self.layout.application_id:
            problem = f"This database is not a {self.layout.noun}"
            raise InputError(problem, path=self.path, mend=self.layout.if_foreign)
        check_format_version({"format_version": _version(connection)}, self.layout.version, path=self.path)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code not in _PROBLEMS:
                raise
            raise self._error(code) from None

    def _error(self, code: int) -> InputError:
        problem, mend = _PROBLEMS[code]
        return InputError(problem.format(store=self.layout.noun), path=self.path, mend=mend)


def connect(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?mode={mode}"
    connection = sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)
    connection.row_factory = sqlite3.Row
    return connection


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Even `mode=ro` leaves files beside a WAL database; with no journal to read, `immutable` does not."""
    in_use = any(Path(f"{path.resolve()}-{journal}").exists() for journal in ("wal", "journal"))
    return connect(path, "ro" if in_use else "ro&immutable=1")


def _file_system(path: Path) -> str:
    """Its type, as Linux lists it; empty on other systems."""
    try:
        mounts = [line.split(" ") for line in os.fsdecode(_MOUNTS.read_bytes()).splitlines()]
    except OSError:
        return ""
    types = {mount[1].replace("\\040", " "): mount[2] for mount in mounts if len(mount) > 2}
    return next((types[str(folder)] for folder in path.parents if str(folder) in types), "")


def _empty_store(layout: Layout) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.row_factory = sqlite3.Row
    connection.executescript(layout.schema)
    _migrate(connection, layout)
    return connection


def _copy_in_memory(connection: sqlite3.Connection) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:", isolation_level=None)
    copy.row_factory = sqlite3.Row
    with closing(connection):
        connection.backup(copy)
    return copy


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection, layout: Layout) -> None:
    """One transaction. The version is read inside it, because another process may have migrated first."""
    connection.execute("BEGIN IMMEDIATE")
    for statements in layout.migrations[_version(connection) - 1 :]:
        for statement in statements:
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {layout.version}")
    connection.execute("COMMIT")

"""Guarded, atomic, locked writes: a reader sees the old file or the new one, and two writers take turns."""

import errno
import glob
import os
import secrets
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath, read_bytes
from sotu_tui.files.exports import is_our_export, record_export, unused_backup_path
from sotu_tui.files.guard import Guard, check_write, real_path
from sotu_tui.files.roles import Role
from sotu_tui.files.visible import inert

lock_timeout = ContextVar("lock_timeout", default=30.0)  # in seconds; a negative one has no limit
_MENDS = {
    errno.ENOSPC: "Free some disk space and try again",
    errno.EDQUOT: "Free some disk space and try again",
    errno.EFBIG: "Free some disk space and try again",
    errno.EISDIR: "Name a file, not a folder",
}
_held = threading.local()


@contextmanager
def locked(path: StrPath, *, private: bool = False) -> Iterator[None]:
    """Hold the file against other threads and processes; re-entrant. Wrap each read-modify-write in it."""
    from filelock import FileLock, Timeout

    target = real_path(Path(path))
    held: set[Path] = _held.__dict__.setdefault("paths", set())
    if target in held:
        yield
        return
    lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=lock_timeout.get())
    with _reporting(path):
        make_folder(target.parent, private=private)
        try:
            lock.acquire(poll_interval=0.01)
        except Timeout:
            raise InputError("Another process is writing this file", path=path, mend="Try again") from None
    held.add(target)
    try:
        _remove_stale_temporaries(target)
        yield
    finally:
        held.discard(target)
        with suppress(OSError):  # leave no litter beside the user's file; a waiter notices and locks anew
            Path(lock.lock_file).unlink()
        lock.release()


def write_atomic(path: StrPath, content: bytes | str, role: Role, *, private: bool = False) -> None:
    """Replace the file, keeping its permissions; `private` makes it its owner's alone."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    with _reporting(path):
        if Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb") as device:  # it cannot be replaced, nor can a pipe
                device.write(inert(data) if device.isatty() else data)
            return
    with _guarded(Path(path), role, private) as guard:
        target = real_path(Path(path))
        if role.is_export and target.exists() and os.access(target, os.W_OK):
            earlier = target.read_bytes()
            if earlier.strip() and earlier != data and not is_our_export(target, earlier, role):
                guard.announce_backup(target, keep_backup(target))
        _replace(target, data, private)
        if role.is_export:
            record_export(target, data)


def append_line(path: StrPath, line: bytes, role: Role, *, private: bool = False) -> None:
    """Add whole UTF-8 lines durably. A torn last line is closed first; a failed write is taken back."""
    with _guarded(Path(path), role, private):
        descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600 if private else 0o666)
        with os.fdopen(descriptor, "r+b", buffering=0) as file:
            if private:
                with suppress(PermissionError):
                    Path(path).chmod(0o600)
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - 1))
            opening = b"" if file.read(1) in (b"", b"\n") else b"\n"
            pending = opening + line.removesuffix(b"\n") + b"\n"
            try:
                while pending:
                    pending = pending[file.write(pending) :]
                os.fsync(descriptor)
            except OSError:
                file.truncate(size)
                raise


def keep_previous(path: Path, *, private: bool = False) -> Path:
    """Copy the file beside itself before it is replaced, no more readable than it was."""
    kept = previous_path(path)
    write_atomic(kept, read_bytes(path), Role.ARCHIVE, private=private or is_private(path))
    return kept


def keep_backup(path: Path) -> Path:
    """Copy a file of the user's own beside itself, under a name that no later write takes."""
    with _reporting(path):
        backup = unused_backup_path(path)
        _replace(backup, path.read_bytes(), private=not path.stat().st_mode & stat.S_IROTH)
    return backup


def previous_path(path: Path) -> Path:
    return path.with_suffix(f".previous{path.suffix}")


def is_private(path: Path) -> bool:
    return not path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)


def make_folder(path: Path, *, private: bool = False) -> None:
    with _reporting(path):
        path.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)


@contextmanager
def _guarded(path: Path, role: Role, private: bool) -> Iterator[Guard]:
    with _reporting(path):
        guard = check_write(path, role)
        with locked(path, private=private):
            yield guard
    guard.announce(path, role)


def _remove_stale_temporaries(target: Path) -> None:
    """With the lock held, any such file was left by a killed writer, and may hold deleted data."""
    with suppress(OSError):
        for stale in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.tmp"):
            stale.unlink()


def _replace(target: Path, data: bytes, private: bool) -> None:
    mode = 0o600 if private else None
    if target.exists():
        if not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "The file is read-only")
        mode = mode or stat.S_IMODE(target.stat().st_mode)
    temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if mode else 0o666)
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if mode:
            temporary.chmod(mode)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
    with suppress(OSError):  # not every file system can sync a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def _reporting(path: StrPath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        mend = _MENDS.get(error.errno or 0, "Check the path and its permissions")
        raise InputError(f"Nothing was written: {error.strerror or error}", path=path, mend=mend) from None

"""Tells an earlier export from a file of the user's own, which is copied before an export replaces it."""

import hashlib
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from sotu_tui.files.roles import Role


def is_our_export(path: Path, content: bytes, role: Role) -> bool:
    """Only while it is as we wrote it. With no record, as in a new container, its opening decides."""
    try:
        return _record(path).read_bytes() == _digest(content)
    except OSError:
        return bool(role.value.opening) and content.startswith(role.value.opening)


def record_export(path: Path, content: bytes) -> None:
    with suppress(OSError):  # without the record, the next export keeps one copy too many
        (record := _record(path)).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        record.write_bytes(_digest(content))


def unused_backup_path(path: Path) -> Path:
    """The ending keeps it out of a pattern such as `*.xml`, and out of a folder of notes."""
    names = (path.with_name(f"{path.name}{f'.{n}' if n > 1 else ''}.bak") for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _record(path: Path) -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("sotu") / "exports" / _digest(os.fsencode(path)).decode()


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()

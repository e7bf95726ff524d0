"""A file of the answers so far, from which an interrupted evaluation goes on."""

import hashlib
import os
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import msgspec

from sotu_tui.files.documents import dump_json
from sotu_tui.retrievers.base import Ranking, Request

FORMAT_VERSION = 1


class _Heading(msgspec.Struct):
    """What a line holds besides the fields of its ranking."""

    format_version: int
    request: str


class Checkpoint:
    """One answer a line. It only saves time, so a line or a disk that fails is passed over."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._kept: dict[str, Ranking] = {}
        self.written = 0
        with suppress(OSError), path.open("rb") as file:
            for line in file:
                with suppress(msgspec.DecodeError, UnicodeDecodeError):
                    heading = msgspec.json.decode(line, type=_Heading)
                    if heading.format_version == FORMAT_VERSION:
                        self._kept[heading.request] = msgspec.json.decode(line, type=Ranking)

    @property
    def resumed(self) -> int:
        """How many answers an earlier run left."""
        return len(self._kept)

    def recall(self, request: Request) -> Ranking | None:
        return self._kept.get(_key(request)) if self._kept else None

    def keep(self, request: Request, ranking: Ranking) -> None:
        entry = {"format_version": FORMAT_VERSION, "request": _key(request), **asdict(ranking)}
        # Starting with a line break sets the entry apart from one that a kill cut short.
        line = b"\n" + dump_json(entry, indent=False)
        with self._lock, suppress(OSError):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with os.fdopen(os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
                file.write(line)
            self.written += 1

    def discard(self) -> None:
        self._kept.clear()
        with suppress(OSError):
            self._path.unlink()


def _key(request: Request) -> str:
    return hashlib.sha256(repr(request).encode(errors="replace")).hexdigest()[:24]

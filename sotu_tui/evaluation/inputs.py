"""The files that a report was made from, and whether they have changed since."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from sotu_tui.files.folders import read_files

InputRole = Literal[
    "catalog", "gold", "queries", "examples", "overlay", "memory", "run", "settings", "calibration"
]


@dataclass(frozen=True, slots=True)
class Input:
    role: InputRole
    path: Path  # absolute here; a report's file holds it relative to itself
    sha256: str | None  # None for a file that was not there, such as an overlay before the first edit

    @classmethod
    def of(cls, role: InputRole, path: Path) -> "Input":
        return cls(role, path.resolve(), file_digest(path))

    @property
    def is_stale(self) -> bool:
        return file_digest(self.path) != self.sha256

    def to_dict(self, folder: Path) -> dict[str, str | None]:
        try:
            path = Path(os.path.relpath(self.path, folder.resolve()))
        except ValueError:  # on another drive
            path = self.path
        return {"role": self.role, "path": path.as_posix(), "sha256": self.sha256}


class StoredInput(Struct):
    role: InputRole
    path: Annotated[str, Meta(pattern=r"^[^\x00]+$")]
    sha256: str | None = None

    def seen_from(self, folder: Path) -> Input:
        return Input(self.role, (folder / self.path).resolve(), self.sha256)


def file_digest(path: Path) -> str | None:
    try:
        if path.is_dir():
            members = [(file.relative_to(path).as_posix(), file_digest(file)) for file in read_files(path)]
            return hashlib.sha256(ascii(members).encode()).hexdigest()
        if not path.is_file():  # reading a pipe or a device would consume it, or never end
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None

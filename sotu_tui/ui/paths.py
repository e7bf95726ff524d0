"""Paths as a user types them."""

import os
from pathlib import Path

from sotu_tui.errors import InputError


def typed_path(text: str) -> Path:
    if not text or not text.replace("\u200c", "").isprintable():
        raise InputError("That is not a file name", mend="Type a path")
    try:
        path = Path(text).expanduser()
        path.exists()
    except (OSError, RuntimeError):
        raise InputError("That path cannot be used", mend="Check its folders and its length") from None
    return path


def complete_path(text: str) -> tuple[str, list[str]]:
    """The text extended as far as it is certain, and the names that it could go on to."""
    folder, slash, start = text.rpartition("/")
    try:
        entries = sorted(Path(folder + slash or ".").expanduser().iterdir())
        names = [
            entry.name + "/" * entry.is_dir()
            for entry in entries
            if entry.name.startswith(start) and (start or not entry.name.startswith("."))
        ]
    except (OSError, ValueError, RuntimeError):
        return text, []
    return (folder + slash + os.path.commonprefix(names) if names else text), names  # noqa: RUF071

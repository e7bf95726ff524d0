"""The read-only data that ships with the package: demo, themes and golden cases."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def bundled_path(name: str) -> Path:
    """A wheel holds these inside the package; a checkout keeps them beside it."""
    installed = _PACKAGE / "_bundled"
    return (installed if installed.is_dir() else _PACKAGE.parent) / name

"""Saving a report, and keeping the one that it replaces."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.evaluation.report import Report, is_report, load_report, relocated
from sotu_tui.files.decoding import read_bytes, stamp
from sotu_tui.files.documents import check_format_version, read_document
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.subjects import Subject
from sotu_tui.workspace.workspace import Workspace

KEPT_REPORTS = 50

_KEPT_TIME = "%Y%m%dT%H%M%S.%fZ"
_OURS = re.compile(rb'\{\s*"format_version": 1,\s*"subject": "(tools|memory)",\s*"retriever"')


def check_can_save(path: Path) -> None:
    """A report replaces only another report."""
    if path.is_dir():
        raise InputError("This is a folder", path=path, mend="Give --out the name of a file")
    if not path.is_file() or not (content := read_bytes(path)).strip() or _OURS.match(content):
        return
    data = None
    with suppress(InputError):
        data = read_document(path).value
    if not is_report(data):
        raise InputError(
            "This is not a report, so it is not overwritten", path=path, mend="Name another with --out"
        )
    check_format_version(data or {}, 1, path=path)


def save_report(workspace: Workspace, report: Report, path: Path) -> None:
    if path.exists() and not path.is_file():
        report.save(path)
        return
    content, private = report.to_bytes(path.resolve().parent), report.subject == "memory"
    with locked(path, private=private):
        check_can_save(path)
        earlier = read_bytes(path) if path.exists() else b""
        if earlier != content:
            if earlier.strip():
                _keep(workspace, path, earlier)
            write_atomic(path, content, Role.REPORT, private=private)
    report.path = path


def earlier_reports(workspace: Workspace, subject: Subject) -> list[Path]:
    """The reports that later ones replaced, newest first."""
    found = (
        path for folder in workspace.state_dirs for path in (folder / "reports").glob(f"{subject}-*Z.json")
    )
    return sorted(found, key=lambda path: path.name, reverse=True)


def baselines(workspace: Workspace, subject: Subject) -> list[Path]:
    """What the latest report can be held against: the earlier ones, then the baseline of sotu.toml."""
    named = workspace.settings.evaluation.baseline if subject == "tools" else None
    return earlier_reports(workspace, subject) + (
        [workspace.root / named] if workspace.root and named else []
    )


def describe_baseline(path: Path) -> str:
    """A kept report goes by the local time at which it was made."""
    try:
        made = datetime.strptime(path.stem.partition("-")[2], _KEPT_TIME).replace(tzinfo=UTC)
    except ValueError:
        return path.name
    return f"{made.astimezone():%Y-%m-%d %H:%M:%S}"


def read_report(path: Path) -> Report:
    """Shared between callers, and read again only when the file has changed."""
    return _read_once(path, stamp(path))


@lru_cache(maxsize=3)
def _read_once(path: Path, version: object) -> Report:
    return load_report(path)


def _keep(workspace: Workspace, path: Path, content: bytes) -> None:
    found = _OURS.match(content)
    subject = Subject.named(found and found[1].decode())
    made = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    folder = workspace.state_dir / "reports"
    workspace.before_write(folder)
    kept = folder / f"{subject}-{made:{_KEPT_TIME}}.json"
    write_atomic(
        kept, relocated(content, path.resolve().parent, folder), Role.ARCHIVE, private=subject.is_private
    )
    for old in earlier_reports(workspace, subject)[KEPT_REPORTS:]:
        with suppress(OSError):
            old.unlink()

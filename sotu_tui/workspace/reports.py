"""Saving a report, and keeping the one that it replaces."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.evaluation.report import Report, is_report, relocated
from sotu_tui.files.decoding import read_bytes
from sotu_tui.files.documents import check_format_version, read_document
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.workspace.workspace import Subject, Workspace

KEPT_REPORTS = 50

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
            write_atomic(path, content, private=private)
    report.path = path


def earlier_reports(workspace: Workspace, subject: Subject) -> list[Path]:
    """The reports that later ones replaced, newest first."""
    found = (
        path for folder in workspace.state_dirs for path in (folder / "reports").glob(f"{subject}-*Z.json")
    )
    return sorted(found, key=lambda path: path.name, reverse=True)


def _keep(workspace: Workspace, path: Path, content: bytes) -> None:
    found = _OURS.match(content)
    subject: Subject = "memory" if found and found[1] == b"memory" else "tools"
    made = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    folder = workspace.state_dir / "reports"
    workspace.before_write(folder)
    kept = folder / f"{subject}-{made:%Y%m%dT%H%M%S.%f}Z.json"
    write_atomic(kept, relocated(content, path.resolve().parent, folder), private=subject == "memory")
    for old in earlier_reports(workspace, subject)[KEPT_REPORTS:]:
        with suppress(OSError):
            old.unlink()

"""Saving a report, and keeping the one that it replaces."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from sotu_tui.evaluation.report import Report, check_can_save, load_report, relocated
from sotu_tui.files.decoding import read_bytes, read_unpacked, stamp
from sotu_tui.files.guard import real_path, same_file
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import is_private, keep_previous, locked, write_atomic
from sotu_tui.subjects import Subject
from sotu_tui.workspace.guarding import is_inside
from sotu_tui.workspace.locate import resolve_path
from sotu_tui.workspace.workspace import Workspace

KEPT_REPORTS = 50
KEPT_BYTES = 25 << 20  # for each subject; the newest is kept whatever its size

_KEPT_TIME = "%Y%m%dT%H%M%S.%fZ"


def save_report(workspace: Workspace, report: Report, path: Path) -> None:
    if path.exists() and not path.is_file():
        report.save(path)
        return
    if _is_a_record(workspace, report.subject, path):
        workspace.notify(f"{path} is kept, so this run is not saved. Use 'sotu eval --out' for that.")
        return
    content, private = report.to_bytes(real_path(path).parent), report.subject.is_private
    with locked(path, private=private):
        earlier = check_can_save(path)
        if earlier is None or read_bytes(path) != content:
            if earlier is not None:
                _keep(workspace, path, earlier, report.subject)
            write_atomic(path, content, Role.REPORT, private=private)
    report.path = path


def earlier_reports(workspace: Workspace, subject: Subject) -> list[Path]:
    """The reports that later ones replaced, newest first."""
    folders, patterns = workspace.state_dirs, (f"reports/{subject}-*Z.json{end}" for end in ("", ".gz"))
    found = (path for pattern in patterns for folder in folders for path in folder.glob(pattern))
    return sorted(found, key=lambda path: path.name, reverse=True)


def baselines(workspace: Workspace, subject: Subject) -> list[Path]:
    """What the latest report can be held against: the earlier ones, then the baseline of sotu.toml."""
    named = workspace.settings.evaluation.baseline if subject.uses_stored_gates else None
    return earlier_reports(workspace, subject) + (
        [workspace.root / named] if workspace.root and named else []
    )


def describe_baseline(path: Path) -> str:
    """A kept report goes by the local time at which it was made."""
    try:
        made = datetime.strptime(path.name.partition("-")[2].partition(".json")[0], _KEPT_TIME).replace(
            tzinfo=UTC
        )
    except ValueError:
        return path.name
    return f"{made.astimezone():%Y-%m-%d %H:%M:%S}"


def read_report(path: Path) -> Report:
    """Shared between callers, and read again only when the file has changed."""
    return _read_once(path, stamp(path))


@lru_cache(maxsize=3)
def _read_once(path: Path, version: object) -> Report:
    return load_report(path)


def _is_a_record(workspace: Workspace, subject: Subject, path: Path) -> bool:
    """A report that the user opened by a name of its own, such as `before.json`."""
    if workspace.sources.out or path != workspace.sources.report:
        return False
    latest = getattr(workspace.settings.files, subject.report_setting)
    is_latest = workspace.root and same_file(path, resolve_path(workspace.root, latest))
    return not is_latest and real_path(path).name != "latest.json"


def _keep(workspace: Workspace, path: Path, earlier: dict[str, Any], replaced_by: Subject) -> None:
    import gzip

    subject = Subject.named(earlier.get("subject"), replaced_by)
    is_unstated = subject != earlier.get("subject")
    private = subject.is_private or is_unstated or is_private(path)
    if not (is_inside(workspace, path) or _was_made_in(workspace, path, earlier)):
        keep_previous(real_path(path), private=private)  # it stays with the project that it belongs to
        return
    made = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    folder = workspace.state_dir / "reports"
    workspace.before_write(folder)
    content = gzip.compress(relocated(read_unpacked(path), real_path(path).parent, folder), 5, mtime=0)
    write_atomic(folder / f"{subject}-{made:{_KEPT_TIME}}.json.gz", content, Role.ARCHIVE, private=private)
    size = 0
    for position, kept in enumerate(earlier_reports(workspace, subject)):
        with suppress(OSError):
            size += kept.stat().st_size
            is_surplus = position >= KEPT_REPORTS or (position > 0 and size > KEPT_BYTES)
            if is_surplus and kept.parent == folder:
                kept.unlink()


def _was_made_in(workspace: Workspace, path: Path, report: dict[str, Any]) -> bool:
    with suppress(KeyError, TypeError, ValueError):
        named = [
            real_path(path).parent / row["path"] for row in report["inputs"] if row["role"] == "settings"
        ]
        return any(workspace.settings_path and same_file(each, workspace.settings_path) for each in named)
    return False

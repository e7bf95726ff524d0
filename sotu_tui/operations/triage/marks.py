"""What a person decided about each case. It is kept apart from reports, so it outlives every rerun."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from sotu_tui.files.documents import check_format_version, dump_json, read_document
from sotu_tui.files.models import validate
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.subjects import Subject
from sotu_tui.workspace.workspace import Workspace

FORMAT_VERSION = 1


class Status(StrEnum):
    OPEN = "open"
    FIXED = "fixed"
    WONT_FIX = "wont-fix"
    BAD_LABEL = "bad-label"

    @property
    def label(self) -> str:
        return "won't fix" if self is Status.WONT_FIX else self.value.replace("-", " ")


@dataclass(frozen=True, slots=True)
class Mark:
    status: Status = Status.OPEN
    note: str = ""

    def changed(self, status: Status | None, note: str | None) -> "Mark":
        return Mark(status or self.status, self.note if note is None else note.strip())


# By id and query together: two gold files that share a folder may both have a query "1".
Marks = Mapping[tuple[str, str], Mark]


class _StoredMark(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    id: str
    query: str
    status: Status = Status.OPEN
    note: str = ""


class _TriageFile(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    format_version: int = FORMAT_VERSION
    cases: list[_StoredMark] = []


def triage_path(workspace: Workspace, subject: Subject) -> Path:
    return workspace.state_file(subject.triage_file)


def read_marks(path: Path) -> Marks:
    return _marks_in(_read(path))


def mark_cases(
    workspace: Workspace,
    subject: Subject,
    keys: Iterable[tuple[str, str]],
    *,
    status: Status | None = None,
    note: str | None = None,
) -> Marks:
    """Set the status, the note or both; what is left out stays as the file has it. Returns every mark."""
    path = triage_path(workspace, subject)
    workspace.before_write(path)
    with locked(path):
        stored = _read(path)
        cases = {(case.id, case.query): case for case in stored.cases}
        for key in keys:
            case = cases.setdefault(key, _StoredMark(id=key[0], query=key[1]))
            mark = Mark(case.status, case.note).changed(status, note)
            case.status, case.note = mark.status, mark.note
            if mark == Mark() and not case.model_extra:
                del cases[key]
        stored.cases = [cases[key] for key in sorted(cases)]
        write_atomic(path, dump_json(stored.model_dump(mode="json")), Role.TRIAGE, private=subject.is_private)
    return _marks_in(stored)


def _marks_in(stored: _TriageFile) -> Marks:
    return {(case.id, case.query): Mark(case.status, case.note) for case in stored.cases}


def _read(path: Path) -> _TriageFile:
    if not path.exists():
        return _TriageFile()
    data = read_document(path).value
    if isinstance(data, dict):
        check_format_version(data, FORMAT_VERSION, path=path)
    return validate(_TriageFile, data, path=path)

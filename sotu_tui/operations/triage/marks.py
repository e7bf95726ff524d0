"""What a person decided about each case. It is kept apart from reports, so it outlives every rerun."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.documents import check_format_version, dump_json, read_document
from sotu_tui.files.models import validate
from sotu_tui.files.roles import Role
from sotu_tui.files.tables import fold_name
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


def parse_status(text: str) -> Status:
    for status in Status:
        if fold_name(text) == fold_name(status):
            return status
    mend = did_you_mean(text, Status) or f"Use one of: {', '.join(Status)}"
    raise InputError(f"'{text}' is not a status", mend=mend)


def triage_path(workspace: Workspace, subject: Subject) -> Path:
    return workspace.state_file(subject.triage_file)


def read_marks(path: Path) -> Marks:
    return {(case.id, case.query): Mark(case.status, case.note) for case in _read(path).cases}


def mark_case(
    workspace: Workspace,
    subject: Subject,
    case_id: str,
    query: str,
    *,
    status: Status | None = None,
    note: str | None = None,
) -> Mark:
    """Set the status, the note or both. What is left out stays as the file has it now."""
    path = triage_path(workspace, subject)
    workspace.before_write(path)
    with locked(path):
        stored = _read(path)
        case = next((case for case in stored.cases if (case.id, case.query) == (case_id, query)), None)
        if case is None:
            case = _StoredMark(id=case_id, query=query)
            stored.cases.append(case)
        case.status = case.status if status is None else status
        case.note = case.note if note is None else note.strip()
        if Mark(case.status, case.note) == Mark() and not case.model_extra:
            stored.cases.remove(case)
        stored.cases.sort(key=lambda case: (case.id, case.query))
        write_atomic(path, dump_json(stored.model_dump(mode="json")), Role.TRIAGE, private=subject.is_private)
    return Mark(case.status, case.note)


def _read(path: Path) -> _TriageFile:
    if not path.exists():
        return _TriageFile()
    data = read_document(path).value
    if isinstance(data, dict):
        check_format_version(data, FORMAT_VERSION, path=path)
    return validate(_TriageFile, data, path=path)

"""What each file that we write or protect is for, and what an existing file plainly holds."""

import re
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Literal

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_text
from sotu_tui.files.documents import looks_like_json, parse_document


@dataclass(frozen=True, slots=True)
class Purpose:
    noun: str
    # `edited`: read as this role, then written back. `output`: replaces whatever is at a path that was given.
    # `personal`: kept in the user's own folders, whatever the workspace.
    use: Literal["edited", "output", "personal"] = "edited"
    # A pattern for its outline (see `_outline`). The first role in the table that matches is the file's.
    outline: str | None = None
    copy_of: str | None = None  # an export holds the same kind of content as this role, and may replace such


class Role(Enum):
    """A new kind of file takes one line here."""

    REPORT = Purpose("a report", "output", r"(?m)^(by_k|failures_at_\d+)$")
    FAILURES = Purpose("a list of failures", "output", r"(?m)^wrong_top$|\A#$\n^failures$")
    FEEDBACK = Purpose("feedback labels", "output", r"(?m)^feedback_id$")
    TRIAGE = Purpose("triage marks", outline=r"(?ms)(?=.*^cases$)(?=.*^status$)(?=.*^note$)\A")
    CALIBRATION = Purpose("a calibration")
    OVERLAY = Purpose("accepted edits", outline=r"(?m)^\[\[edit]]$")
    SETTINGS = Purpose("settings", outline=r"(?m)^\[(files|discovery|evaluation|retriever)]$")
    QRELS = Purpose("qrels", "output", r"\A\S+\n0\n\S+\n-?\d+\n\n")
    RUN = Purpose("a saved run", outline=r"\A\S+\nq0\n")
    GOLD = Purpose("gold queries", outline=r"(?ms)(?=.*^query$)(?=.*^(expected|primary)\w*$)\A")
    CATALOG = Purpose("a tool catalog", "output", r"(?m)^(tools|input_?schema|openapi|swagger)$")
    MEMORY = Purpose("memory items", outline=r"(?ms)(?=.*^(memory_)?id$)(?=.*^content$)\A")
    PROFILE = Purpose("a career profile")
    RUN_STORE = Purpose("a database", outline=r"\Asqlite$")
    CODE = Purpose("a retriever's code")
    ARCHIVE = Purpose("an earlier copy")
    GITIGNORE = Purpose("Git's ignore list")
    DEMO = Purpose("the demo's files", "personal")
    USER_STATE = Purpose("your preferences or approvals", "personal")
    MEMORY_EXPORT = Purpose("a memory export", "output", copy_of="MEMORY")
    RUN_EXPORT = Purpose("an exported run", "output", copy_of="RUN")
    PANEL = Purpose("a panel's text", "output")

    @property
    def noun(self) -> str:
        return self.value.noun


def role_by_outline(path: Path) -> Role | None:
    """None for a file that is not plainly one of ours."""
    with suppress(InputError, OSError):
        outline = _outline(path).casefold()
        return next(
            (role for role in Role if role.value.outline and re.search(role.value.outline, outline)), None
        )
    return None


def _outline(path: Path) -> str:
    """One name a line: the keys of JSON and of its first records, TOML's tables, or a first line's cells."""
    with path.open("rb") as file:
        if file.read(16) == b"SQLite format 3\0":
            return "sqlite"
    text = read_text(path)
    if path.suffix == ".toml":
        return "\n".join(re.findall(r"(?m)^\[.*]", text))
    if looks_like_json(text):
        value = parse_document(text).value
        lists = value.values() if isinstance(value, dict) else [value]
        records = [value, *(each[0] for each in lists if isinstance(each, list) and each)]
        return "\n".join(key for record in records if isinstance(record, dict) for key in record)
    return "\n".join(re.findall(r'[^\s,;"]+', text.lstrip().partition("\n")[0])) + "\n\n"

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

_MEMORY_TEXT = "(page_)?content|text|memory|fact|observations|namespace"


@dataclass(frozen=True, slots=True)
class Purpose:
    noun: str
    # `edited`: read in this role, then written back. `output`: replaces whatever is at the path given.
    # `personal`: kept in the user's own folders, whatever the workspace.
    use: Literal["edited", "output", "personal"] = "edited"
    # Patterns that must each match a whole line of the file's outline. The first role that fits is its role.
    signs: tuple[str, ...] = ()
    copy_of: str | None = None  # the role whose kind of content an export has, and may replace
    opening: bytes = b""  # how each such export starts, where no other file does


class Role(Enum):
    """A new kind of file takes one line here."""

    REPORT = Purpose("a report", "output", (r"by_k|failures_at_\d+",))
    FAILURES = Purpose("a list of failures", "output", ("wrong_top|failure_count|# failures at k=.*",))
    FEEDBACK = Purpose("feedback labels", "output", ("feedback_id|run_id", "feedback_id|rating"))
    MEMORY_EDITS = Purpose("ratings and edits of a memory", signs=("added", "edited", "deleted"))
    TRIAGE = Purpose("triage marks", signs=("cases", "status", "note"))
    CALIBRATION = Purpose("a calibration", signs=("threshold", "retriever"))
    OVERLAY = Purpose("accepted edits", signs=(r"\[\[edit]]",))
    SETTINGS = Purpose("settings", signs=(r"\[(files|discovery|evaluation|retriever)]",))
    QRELS = Purpose("qrels", "output", (r"\A\S+\s0\s\S+\s-?\d+\Z",))
    GOLD = Purpose("gold queries", signs=("query|question", r"(expected|primary)\w*|tools?"))
    MEMORY = Purpose("memory items", signs=(r"(\w*_|uu)?id|key|entitytype", _MEMORY_TEXT))
    RUN = Purpose("a saved run", signs=(r"\A\S+\sq0\s.*|candidates|results|ranking",))
    CATALOG = Purpose("a tool catalog", "output", ("tools|input_?schema|openapi|swagger",))
    SERVERS = Purpose("a list of MCP servers", signs=(r"(mcp)?servers|\[mcp_servers.*",))
    PROFILE = Purpose("a career profile", signs=("likely_seniority",))
    RUN_STORE = Purpose("a database", signs=("sqlite",))
    LOG = Purpose("an agent's log")
    OTHERS_FEEDBACK = Purpose("feedback from another tool or a reviewer")
    WORKBOOK = Purpose("a spreadsheet")
    DOCUMENT = Purpose("a résumé or a posting")
    CODE = Purpose("a retriever's code")
    ARCHIVE = Purpose("an earlier copy")
    GITIGNORE = Purpose("Git's ignore list")
    DEMO = Purpose("the demo's files", "personal")
    USER_STATE = Purpose("your preferences or approvals", "personal")
    MEMORY_EXPORT = Purpose("a memory export", "output", copy_of="MEMORY")
    CATALOG_EXPORT = Purpose("an exported catalog", "output", copy_of="CATALOG")
    GOLD_EXPORT = Purpose("exported gold queries", "output", copy_of="GOLD")
    RUN_EXPORT = Purpose("an exported run", "output", copy_of="RUN")
    JUNIT = Purpose(
        "a JUnit report",
        "output",
        opening=b"<?xml version='1.0' encoding='utf-8'?>\n<testsuites name=\"sotu\"",
    )
    SUMMARY = Purpose("a Markdown summary", "output", opening=b"## Retrieval of ")
    PANEL = Purpose("a panel's text", "output")

    @property
    def noun(self) -> str:
        return self.value.noun

    @property
    def is_export(self) -> bool:
        """A report and an imported catalog keep their own earlier versions."""
        return self.value.use == "output" and self not in (Role.REPORT, Role.CATALOG)


def role_by_outline(path: Path) -> Role | None:
    """None for a file that is not plainly one of ours."""
    with suppress(InputError, OSError):
        outline = "\n".join(_outline(path)).casefold()
        for role in Role:
            signs = role.value.signs
            if signs and all(re.search(f"(?m)^({sign})$", outline) for sign in signs):
                return role
    return None


def _outline(path: Path) -> list[str]:
    """The keys of JSON and of its first records, the tables of TOML, or the cells of a first line."""
    with path.open("rb") as file:
        if file.read(16) == b"SQLite format 3\0":
            return ["sqlite"]
    text = read_text(path)
    if path.suffix == ".toml":
        return re.findall(r"(?m)^\[.*]", text)
    if looks_like_json(text):
        value = parse_document(text).value
        lists = value.values() if isinstance(value, dict) else [value]
        records = [value, *(each[0] for each in lists if isinstance(each, list) and each)]
        return [key for record in records if isinstance(record, dict) for key in record]
    return [cell.strip('" \r') for cell in re.split("[,;\t]", text.lstrip().partition("\n")[0])]

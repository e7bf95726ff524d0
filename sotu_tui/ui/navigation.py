"""Where one screen can send the user: pass one of these to `Pane.go`, and it reaches `Pane.arrive`."""

from dataclasses import dataclass
from pathlib import Path

from sotu_tui.retrievers.base import Mode, Turn
from sotu_tui.retrievers.scope import Scope
from sotu_tui.subjects import Subject


@dataclass(frozen=True)
class OpenQuery:
    """Discover for tools, Memory for memory."""

    subject: Subject
    query: str
    history: tuple[Turn, ...] = ()
    mode: Mode = "supervised"
    k: int | None = None
    expected: tuple[str, ...] = ()  # names to point out, wherever they rank
    filters: Scope = ()

    @property
    def screen(self) -> str:
        return self.subject.screen


@dataclass(frozen=True)
class OpenFailures:
    subject: Subject = Subject.TOOLS
    slice: tuple[str, str] | None = None  # a gold field and its value, such as ("category", "read")
    case_id: str | None = None
    screen = "failures"


@dataclass(frozen=True)
class OpenEvaluation:
    subject: Subject = Subject.TOOLS
    run: bool = False  # evaluate at once
    screen = "evaluation"


@dataclass(frozen=True)
class ImportFiles:
    screen: str  # Logs or Feedback, which reads them into the store
    paths: tuple[Path, ...]
    search_tools: tuple[str, ...] = ()


Destination = ImportFiles | OpenQuery | OpenFailures | OpenEvaluation

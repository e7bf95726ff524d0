"""A workspace: the settings in force, and where each file is."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.files.writing import make_folder
from sotu_tui.memory.settings import MemorySettings
from sotu_tui.privacy.masking import public_spec
from sotu_tui.retrievers.settings import RetrieverSettings
from sotu_tui.subjects import Subject
from sotu_tui.workspace.settings import SETTINGS_FILE, Settings

STATE_FOLDER = ".sotu"
LOOSE_OVERLAY = "overlay.toml"  # in the state folder, when there is no workspace


@dataclass(frozen=True, slots=True)
class Sources:
    """What the user typed. It overrides `sotu.toml`, and needs no approval."""

    workspace: Path | None = None
    catalogs: tuple[Path, ...] = ()
    gold: Path | None = None
    queries: Path | None = None  # the texts of a gold file that holds only ids
    examples: Path | None = None
    memory: Path | None = None
    report: Path | None = None  # to open; the inputs that it records are used unless others are named
    out: Path | None = None  # where a new report goes
    run: Path | None = None
    imports: tuple[Path, ...] = ()  # logs and feedback files, which are read into the store
    ranker: str | None = None
    retriever: str | None = None
    trust: bool = False
    subject: Subject = Subject.TOOLS  # what `gold`, `out`, `run`, `ranker` and `retriever` are about

    @property
    def names_data(self) -> bool:
        files = (self.catalogs, self.gold, self.examples, self.memory, self.report, self.run, self.imports)
        return any((*files, self.retriever))

    def with_path(self, path: Path | None) -> "Sources":
        """With a command's PATH argument, which is a workspace or else a report."""
        if path is None:
            return self
        is_workspace = path.is_dir() or path.name == SETTINGS_FILE
        return replace(self, workspace=path) if is_workspace else replace(self, report=path)

    def command(self, words: str) -> str:
        """`sotu WORDS`, with the flags that bring a follow-up command to the same files."""
        named: dict[str, Iterable[object]] = {
            "workspace": [self.workspace],
            "report": [self.report],
            "catalog": self.catalogs,
            "gold": [self.gold],
            "queries": [self.queries],
            "examples": [self.examples],
            "memory": [self.memory],
            "ranker": [self.ranker],
            "retriever": [self.retriever and public_spec(self.retriever)],
            "run": [self.run],
            "subject": {self.subject} - {Subject.implied(names_memory=bool(self.memory))},
        }
        flags = (f" --{flag} {shlex.quote(str(value))}" for flag in named for value in named[flag] if value)
        return f"sotu {words}{''.join(flags)}{' --trust' * self.trust}"


@dataclass(frozen=True, slots=True)
class SubjectFiles:
    """What one subject, tools or memory, is evaluated with."""

    gold: Path | None = None
    report: Path | None = None
    run: Path | None = None
    queries: Path | None = None
    # The file that named the outside retriever, which then needs approval; None when the user typed it.
    retriever_named_by: Path | None = None


@dataclass(slots=True)
class Workspace:
    sources: Sources
    root: Path | None  # None when only flags name the files
    is_demo: bool  # the copy in the user's data folder, opened for want of anything else
    settings: Settings  # `sotu.toml` and the flags; `assembly.effective_settings` adds the overlay
    subject: Subject  # of the report that was opened, else of the command
    catalog_paths: tuple[Path, ...]
    examples_path: Path | None
    memory_path: Path | None
    files: dict[Subject, SubjectFiles]
    overlay_path: Path
    state_dirs: tuple[Path, ...]  # new state goes to the first; the others are read where they hold some
    notify: Callable[[str], None] = field(repr=False)
    uses_overlay: bool = True  # False ranks as the user's own files stand, without the accepted edits
    _said: set[str] = field(default_factory=set, repr=False)

    @property
    def label(self) -> str:
        if self.is_demo:
            return "demo"
        named = (
            self.sources.report,
            self.root,
            *self.catalog_paths,
            self.memory_path,
            *self.sources.imports,
            self.gold_path(Subject.TOOLS),
        )
        return next((path.resolve().name for path in named if path), "no workspace")

    @property
    def settings_path(self) -> Path | None:
        return self.root / SETTINGS_FILE if self.root else None

    @property
    def state_dir(self) -> Path:
        return self.state_dirs[0]

    @property
    def runs_path(self) -> Path:
        return self.root / "data" / "runs.sqlite3" if self.root else self.state_file("runs.sqlite3")

    def notify_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self.notify(text)

    def gold_path(self, subject: Subject) -> Path | None:
        return self.files[subject].gold

    def report_path(self, subject: Subject) -> Path | None:
        return self.files[subject].report

    def retriever_settings(self, subject: Subject) -> RetrieverSettings:
        return cast("RetrieverSettings", getattr(self.settings, subject.retriever_section))

    def ranker_settings(self, subject: Subject) -> DiscoverySettings | MemorySettings:
        return self.settings.ranker_settings(subject)

    def source_paths(self, subject: Subject) -> tuple[Path, ...]:
        """The files that hold the subject's items."""
        by_role = {"catalog": self.catalog_paths, "memory": (self.memory_path,)}
        return tuple(filter(None, by_role[subject.source_role]))

    def state_file(self, name: str) -> Path:
        """Where triage, calibration and the like are kept. Call `before_write` before writing it."""
        return find_state_file(self.state_dirs, name)

    def before_write(self, path: Path) -> None:
        """Make the file's folder, and say so when state first appears beside the user's own files."""
        is_new = not path.exists()
        make_folder(path.parent)
        if is_new and self.root is None and STATE_FOLDER in path.parts:
            self.notify(f"There is no workspace, so this is kept in {path}.")


def find_state_file(state_dirs: tuple[Path, ...], name: str) -> Path:
    return next((folder / name for folder in state_dirs if (folder / name).exists()), state_dirs[0] / name)

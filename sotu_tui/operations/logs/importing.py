"""Importing logs into a workspace, which is made first if there is none."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.logs.importing import Importer
from sotu_tui.logs.reading import check_readable
from sotu_tui.logs.store import Filter, TurnStore
from sotu_tui.logs.turn import Finding
from sotu_tui.operations.init import init_workspace
from sotu_tui.operations.logs.catalog import update_log_catalog
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.settings import SETTINGS_FILE
from sotu_tui.workspace.workspace import Sources, Workspace

_SKIPPED_TO_NAME = 10


@dataclass(frozen=True, slots=True)
class Imported:
    workspace: Workspace  # opened again if it gained a catalog
    added: int
    known: int  # turns of these logs that the store had already
    skipped: int
    skipped_records: Sequence[str]  # the first of them, each with its place and the reason
    notices: Sequence[str]
    scores_joined: int
    tools_added: int
    labels_added: int  # scores that joined the review queue

    @property
    def warnings(self) -> list[str]:
        named = [f"Skipped {each}" for each in self.skipped_records[:_SKIPPED_TO_NAME]]
        if self.skipped > len(named):
            named.append(f"Skipped {counted(self.skipped - len(named), 'more record')}.")
        return [*named, *self.notices]

    def describe(self) -> str:
        catalog = self.workspace.catalog_paths[0].name if self.tools_added else ""
        sentences = (
            (True, f"Added {counted(self.added, 'turn')}."),
            (self.known, f"Had {self.known:,} already."),
            (self.scores_joined, f"Joined {counted(self.scores_joined, 'score')} to earlier turns."),
            (self.labels_added, f"Put {counted(self.labels_added, 'score')} in the Feedback queue."),
            (self.skipped, f"Skipped {counted(self.skipped, 'record')}."),
            (self.tools_added, f"Wrote {counted(self.tools_added, 'tool')} from the log to {catalog}."),
        )
        return " ".join(text for applies, text in sentences if applies)

    def to_dict(self) -> dict[str, Any]:
        names = (
            "added",
            "known",
            "skipped",
            "skipped_records",
            "scores_joined",
            "tools_added",
            "labels_added",
        )
        return {name: getattr(self, name) for name in names} | {"warnings": self.notices}


def log_workspace(sources: Sources, notify: Callable[[str], None]) -> Workspace:
    """The workspace for `sources.imports`. With none, the current folder becomes one: never the demo."""
    workspace = open_workspace(sources, notify=notify)
    if workspace.settings_path and workspace.settings_path.exists():
        return workspace
    check_readable(sources.imports)  # so that a wrong path leaves nothing behind
    folder = workspace.root or Path.cwd()
    init_workspace(folder, catalogs=sources.catalogs, gold=sources.gold, or_demo=False)
    notify(f"There was no workspace, so this made one: {folder / SETTINGS_FILE}.")
    return open_workspace(replace(sources, catalogs=()), notify=notify)


def import_logs(
    workspace: Workspace,
    paths: Sequence[Path],
    search_tools: Collection[str] = (),
    progress: Progress | None = None,
) -> Imported:
    if workspace.is_demo:
        raise InputError(
            "Logs cannot be imported into the demo", mend="In a folder of your own, run: sotu FILE"
        )
    store = open_turn_store(workspace, with_demo=False)
    tally = Importer(store, search_tools).run(paths, progress)
    workspace, tools_added = update_log_catalog(workspace, store)
    return Imported(
        workspace,
        tally.added,
        len(tally.turns) - tally.added,
        tally.skipped,
        tally.named,
        tally.warnings,
        tally.scores_joined,
        tools_added,
        _queue_scores(workspace, store),
    )


def _queue_scores(workspace: Workspace, store: TurnStore) -> int:
    """A log with no bad score leaves nothing to review."""
    if not store.count(Filter(finding=Finding.BAD_FEEDBACK)):
        return 0
    from sotu_tui.feedback.book import LabelBook
    from sotu_tui.feedback.logged import queue_scores
    from sotu_tui.operations.review.store import open_run_store

    return queue_scores(LabelBook(open_run_store(workspace, demo_runs=False)), store.each())

"""A workspace's run store."""

from sotu_tui.basics import Progress
from sotu_tui.runs.store import RunStore
from sotu_tui.workspace.workspace import Workspace

FILLED_MARK = "demo filled"
_DEMO_TURNS = "demo turns filled"
_DEMO_RUNS = "demo texts filled"


def open_run_store(workspace: Workspace, *, expire: bool = True, demo_runs: bool = True) -> RunStore:
    """The store, with its retention period applied. The demo's is filled on first use.

    The demo's task runs take seconds to make, so a screen leaves them to `fill_demo_runs`.
    """
    store = RunStore(workspace.runs_path, workspace.settings.traces)
    if workspace.root is None:
        store.database.before_create = workspace.before_write
    if not store.database.is_writable:
        return store
    store.database.upgrade()
    # A demo that is already in use gains no labels.
    if _lacks(workspace, store, _DEMO_TURNS) and not store.database.has_mark(FILLED_MARK):
        from sotu_tui.operations.review.demo_turns import fill_turns

        fill_turns(store, _DEMO_TURNS)
    if demo_runs:
        fill_demo_runs(workspace, store)
    if expire and ((purge := store.expire()).runs_removed or purge.texts_removed):
        workspace.notify(f"Retention is {store.settings.ai_trace_retention_days} days. {purge.describe()}")
    return store


def lacks_demo_runs(workspace: Workspace, store: RunStore) -> bool:
    return _lacks(workspace, store, _DEMO_RUNS)


def fill_demo_runs(workspace: Workspace, store: RunStore, progress: Progress | None = None) -> None:
    if lacks_demo_runs(workspace, store):
        from sotu_tui.operations.review.demo import fill_runs

        fill_runs(store, _DEMO_RUNS, FILLED_MARK, progress)


def _lacks(workspace: Workspace, store: RunStore, mark: str) -> bool:
    return workspace.settings.demo and store.database.is_writable and not store.database.has_mark(mark)

"""A workspace's run store."""

from sotu_tui.runs.store import RunStore
from sotu_tui.workspace.workspace import Workspace

_DEMO_FILLED = "demo filled"


def open_run_store(workspace: Workspace, *, expire: bool = True) -> RunStore:
    """The store, with its retention period applied. The demo's is filled on first use."""
    store = RunStore(workspace.runs_path, workspace.settings.traces)
    if workspace.root is None:
        store.database.before_create = workspace.before_write
    if not store.database.is_writable:
        return store
    if workspace.settings.demo and not store.database.has_mark(_DEMO_FILLED):
        from sotu_tui.operations.review.demo import fill_demo

        fill_demo(store, _DEMO_FILLED)
    if expire and (purge := store.expire()).runs_removed:
        workspace.notify(f"Retention is {store.settings.ai_trace_retention_days} days. {purge.describe()}")
    return store

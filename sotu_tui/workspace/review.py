"""A workspace's run store."""

from sotu_tui.tasks.store.runs import RunStore
from sotu_tui.workspace.workspace import Workspace


def open_run_store(workspace: Workspace) -> RunStore:
    """The store, with its retention period applied."""
    store = RunStore(workspace.runs_path, workspace.settings.traces)
    if store.database.is_writable and (purge := store.expire()).runs_removed:
        workspace.notify(f"Retention is {store.settings.ai_trace_retention_days} days. {purge.describe()}")
    return store

"""A workspace's store of turns."""

from sotu_tui.files.bundled import bundled_path
from sotu_tui.files.wording import counted
from sotu_tui.logs.store import TurnStore
from sotu_tui.workspace.workspace import Workspace

_FILE = "logs.sqlite3"
_DEMO_FILLED = "demo filled"


def open_turn_store(workspace: Workspace, *, expire: bool = True, with_demo: bool = True) -> TurnStore:
    """The store, with its retention period applied. The demo's gets the fictitious log on first use."""
    path = workspace.root / "data" / _FILE if workspace.root else workspace.state_file(_FILE)
    store = TurnStore(path, workspace.settings.logs)
    if workspace.root is None:
        store.database.before_create = workspace.before_write
    if workspace.settings.demo and store.database.is_writable and not store.database.has_mark(_DEMO_FILLED):
        if with_demo:
            from sotu_tui.logs.importing import Importer

            Importer(store).run([bundled_path("fixtures/agent-log.jsonl")])
        store.database.set_mark(_DEMO_FILLED)
    if expire and store.database.is_writable and (removed := store.expire()):
        days = store.settings.retention_days
        workspace.notify(f"Logs are kept for {counted(days, 'day')}. Removed {counted(removed, 'turn')}.")
    return store

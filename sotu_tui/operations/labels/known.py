"""The names that a label may take."""

from collections.abc import Iterable, Mapping

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cautions import nearest_name
from sotu_tui.retrievers.base import Item
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_catalog
from sotu_tui.workspace.workspace import Workspace


def known_items(workspace: Workspace, subject: Subject) -> Mapping[str, Item] | None:
    """None when the workspace names no catalog or memory. No outside retriever is started."""
    if subject == "tools":
        return open_catalog(workspace).items if workspace.catalog_paths else None
    if workspace.memory_path is None or not workspace.memory_path.exists():
        return None
    from sotu_tui.workspace.memory import open_workspace_memory

    return open_workspace_memory(workspace).ranker().items


def check_labels(workspace: Workspace, subject: Subject, names: Iterable[str]) -> None:
    """A mistyped label would be a miss in every later evaluation."""
    items = known_items(workspace, subject)
    for name in filter(None, map(str.strip, names)):
        if items is not None and name not in items:
            hint = nearest_name(name, items)
            problem = f"No tool is named '{name}'" if subject == "tools" else f"No memory has the id '{name}'"
            raise InputError(problem, mend=hint or "Check its spelling")

"""The names that a label may take."""

from collections.abc import Iterable, Mapping

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cautions import nearest_name
from sotu_tui.files.wording import listed
from sotu_tui.retrievers.base import Item
from sotu_tui.retrievers.names import ambiguous_names, own_names
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_items
from sotu_tui.workspace.workspace import Workspace


def check_labels(workspace: Workspace, subject: Subject, names: Iterable[str]) -> None:
    """A mistyped label would be a miss in every later evaluation."""
    if (items := open_items(workspace, subject)) is not None:
        for name in filter(None, map(str.strip, names)):
            check_label(subject, name, items)


def check_label(
    subject: Subject, name: str, items: Mapping[str, Item], mend: str = "Check its spelling"
) -> None:
    if meant := ambiguous_names([name], items).get(name):
        raise InputError(f"'{name}' could mean several tools", mend=f"Write one of: {listed(meant, 5)}")
    if name not in items and not own_names([name], items):
        raise InputError(f"{subject.no_such_item} '{name}'", mend=nearest_name(name, items) or mend)

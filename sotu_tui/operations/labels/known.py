"""The names that a label may take, and the cases that gold has."""

from collections.abc import Iterable, Mapping, Sequence

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.errors import InputError
from sotu_tui.evaluation.cautions import nearest_name
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.gold_reader import load_gold
from sotu_tui.files.decoding import read_bytes
from sotu_tui.files.wording import listed
from sotu_tui.logs.turn import Turn
from sotu_tui.operations.labels.gold_file import GoldFile
from sotu_tui.operations.logs.catalog import has_log_catalog
from sotu_tui.retrievers.base import Item
from sotu_tui.retrievers.names import ambiguous_names, own_names
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_items
from sotu_tui.workspace.workspace import Workspace


def gold_cases(workspace: Workspace) -> Sequence[GoldQuery]:
    """The tools' gold. Unlike an evaluation, labelling may start from a missing or empty file."""
    path = workspace.gold_path(Subject.TOOLS)
    if path is None or not path.exists():
        return ()
    try:
        return load_gold(path).queries
    except InputError:
        return list(GoldFile(path, Subject.TOOLS, read_bytes(path), workspace.notify_once).by_id.values())


def knows_every_tool(workspace: Workspace) -> bool:
    """A catalog made from a log lacks the tools that were never offered, and one of those may be right."""
    return bool(workspace.catalog_paths) and not has_log_catalog(workspace)


def logged_names(turn: Turn, catalog: Catalog) -> dict[str, str]:
    """The tools that the turn calls by another name, such as `server__tool`: from the catalog's to that."""
    names = [name for name in (*(turn.offered or ()), *turn.called) if name not in catalog]
    return {own: name for name, own in own_names(names, catalog.items).items()}


def check_labels(workspace: Workspace, subject: Subject, names: Iterable[str]) -> list[str]:
    """The labels in full. A mistyped one would be a miss in every later evaluation."""
    labels = list(filter(None, map(str.strip, names)))
    if (items := open_items(workspace, subject)) is not None:
        for name in labels:
            check_label(subject, name, items)
    own = own_names(labels, items)
    return [own.get(name, name) for name in labels]


def check_label(
    subject: Subject, name: str, items: Mapping[str, Item], mend: str = "Check its spelling"
) -> None:
    if meant := ambiguous_names([name], items).get(name):
        raise InputError(
            f"'{name}' could mean several {subject.plural}", mend=f"Write one of: {listed(meant, 5)}"
        )
    if name not in items and not own_names([name], items):
        raise InputError(f"{subject.no_such_item} '{name}'", mend=nearest_name(name, items) or mend)

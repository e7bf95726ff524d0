"""A workspace's catalog, gold and retriever, put together with its examples, overlay and calibration."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import stamp
from sotu_tui.files.documents import read_document
from sotu_tui.files.wording import listed
from sotu_tui.retrievers.base import Capabilities, Item, Retriever
from sotu_tui.retrievers.rankers import RANKERS
from sotu_tui.subjects import Subject
from sotu_tui.workspace.overlay import Edit, additions, apply_weights, read_edits
from sotu_tui.workspace.settings import Settings, with_value
from sotu_tui.workspace.workspace import LOOSE_OVERLAY, STATE_FOLDER, Workspace

if TYPE_CHECKING:
    from sotu_tui.discovery.catalog import Catalog
    from sotu_tui.evaluation.gold import GoldSet
    from sotu_tui.retrievers.confidence import Calibration

# Screens open the same catalog from their own threads; one reads it, and the others wait and share it.
_catalog_lock = threading.Lock()


def effective_settings(workspace: Workspace, extra_edits: Sequence[Edit] = ()) -> Settings:
    """`sotu.toml` and the flags, with the overlay's weights laid over them."""
    path = workspace.overlay_path
    return apply_weights(apply_weights(workspace.settings, read_edits(path), path=path), extra_edits)


def open_catalog(workspace: Workspace) -> "Catalog":
    """The catalog with its examples and accepted edits. It is read again only when a file has changed."""
    if not workspace.catalog_paths:
        raise InputError("There is no tool catalog", mend=_how_to_name(workspace, "catalog", "catalog"))
    paths, examples = workspace.catalog_paths, workspace.examples_path
    edits = tuple(edit for edit in read_edits(workspace.overlay_path) if edit.kind != "weight")
    with _catalog_lock:
        catalog, warnings = _read_catalog(
            paths, examples, tuple(map(stamp, filter(None, (*paths, examples))))
        )
        edited = _with_accepted(catalog, edits)
    if unknown := sorted({edit.target for edit in edits} - catalog.by_name.keys()):
        warnings += (
            f"{workspace.overlay_path}: edits to tools that are not in the catalog: {listed(unknown, 5)}.",
        )
    for warning in warnings:
        workspace.notify_once(warning)
    _announce_loose_edits(workspace)
    return edited


def open_gold(workspace: Workspace, subject: Subject = Subject.TOOLS) -> "GoldSet":
    from sotu_tui.evaluation.gold_reader import load_gold

    if (path := workspace.gold_path(subject)) is None:
        mend = _how_to_name(workspace, "gold", subject.gold_setting)
        raise InputError("There are no gold queries", mend=mend)
    return load_gold(path)


def is_built_in(workspace: Workspace, subject: Subject) -> bool:
    """False when a saved run or the user's own system ranks, so that our edits and weights change nothing."""
    return not (workspace.files[subject].run or workspace.retriever_settings(subject).spec)


def capabilities(workspace: Workspace, subject: Subject) -> Capabilities:
    """What the retriever will be able to do, known without opening it."""
    if is_built_in(workspace, subject):
        return RANKERS[workspace.ranker_settings(subject).ranker].can
    from sotu_tui.retrievers.saved_run import SavedRun

    return SavedRun.can if workspace.files[subject].run else Capabilities()


def can_rank(workspace: Workspace, subject: Subject) -> bool:
    return bool(workspace.source_paths(subject)) or not is_built_in(workspace, subject)


def catalog_of(workspace: Workspace, subject: Subject) -> "Catalog | None":
    """None when the subject's items are not tools, or no file holds them."""
    return open_catalog(workspace) if subject.has_schemas and workspace.catalog_paths else None


def open_items(workspace: Workspace, subject: Subject) -> Mapping[str, Item] | None:
    """What can be ranked, by name; None when no file holds it."""
    return _ITEM_READERS[subject](workspace) if workspace.source_paths(subject) else None


def open_retriever(
    workspace: Workspace,
    subject: Subject = Subject.TOOLS,
    extra_edits: Sequence[Edit] = (),
    *,
    calibrated: bool = True,
) -> Retriever:
    """What ranks here; close it after use. `extra_edits` are tried on top of the accepted ones."""
    calibration = open_calibration(workspace, subject) if calibrated else None
    if not is_built_in(workspace, subject):
        return _with_confidence(_approved_outside(workspace, subject), calibration)
    _announce_loose_edits(workspace)
    settings = effective_settings(workspace, extra_edits)
    ranker = settings.ranker_settings(subject).ranker
    if RANKERS[ranker].uses_models:
        settings = _with_usable_models(workspace, settings)
    fitting = calibration if calibration and calibration.retriever == ranker else None
    return _RANKER_OPENERS[subject](workspace, settings, extra_edits, fitting)


def calibration_path(workspace: Workspace, subject: Subject) -> Path:
    return workspace.state_file(subject.calibration_file)


def open_calibration(workspace: Workspace, subject: Subject) -> "Calibration | None":
    from sotu_tui.retrievers.confidence import Calibration

    path = calibration_path(workspace, subject)
    return Calibration.from_dict(read_document(path).value, path=path) if path.exists() else None


def _announce_loose_edits(workspace: Workspace) -> None:
    """With no workspace, the files named decide which edits apply, so neither outcome is left unsaid."""
    if workspace.root is not None:
        return
    nearby = Path(STATE_FOLDER, LOOSE_OVERLAY)
    if read_edits(workspace.overlay_path):
        workspace.notify_once(f"Using the accepted edits in {workspace.overlay_path}.")
    elif not workspace.overlay_path.exists() and os.path.isfile(nearby):  # noqa: PTH113 - unreadable is no error
        workspace.notify_once(
            f"The edits in {nearby} are not used, since no file named is in this folder. "
            "'sotu init --catalog FILE --gold FILE' makes them this folder's for good."
        )


def _with_confidence(retriever: Retriever, calibration: "Calibration | None") -> Retriever:
    from sotu_tui.retrievers.confidence import CalibratedRetriever

    if calibration is None or calibration.retriever != retriever.label:
        return retriever
    return CalibratedRetriever(retriever, calibration)


def _with_usable_models(workspace: Workspace, settings: Settings) -> Settings:
    """A model's folder is found beside `sotu.toml`; a download that the file names needs approval."""
    from sotu_tui.workspace.trust import require_trust
    from sotu_tui.workspace.trust_actions import model_action

    require_trust(workspace, model_action(workspace))
    for name in ("model", "reranker"):
        model = getattr(settings.semantic, name)
        if workspace.root and model and (workspace.root / model).is_dir():
            settings = with_value(settings, f"semantic.{name}", str(workspace.root / model))
    return settings


def _approved_outside(workspace: Workspace, subject: Subject) -> Retriever:
    from sotu_tui.retrievers.saved_run import load_run
    from sotu_tui.retrievers.specs import open_outside
    from sotu_tui.workspace.trust import require_trust
    from sotu_tui.workspace.trust_actions import retriever_action, retriever_folder

    items = open_items(workspace, subject)
    if run := workspace.files[subject].run:
        return load_run(run, items=items, warn=workspace.notify_once)
    require_trust(workspace, retriever_action(workspace, subject))
    settings, folder = workspace.retriever_settings(subject), retriever_folder(workspace, subject)
    return open_outside(settings, base_dir=folder, items=items, notify=workspace.notify_once)


def _tool_ranker(
    workspace: Workspace, settings: Settings, edits: Sequence[Edit], calibration: "Calibration | None"
) -> Retriever:
    from sotu_tui.discovery.ranker import tool_ranker

    catalog = _with_edits(open_catalog(workspace), edits)
    return tool_ranker(catalog, settings.discovery, semantic=settings.semantic, calibration=calibration)


def _memory_ranker(
    workspace: Workspace, settings: Settings, edits: Sequence[Edit], calibration: "Calibration | None"
) -> Retriever:
    from sotu_tui.workspace.memory import open_memory_ranker

    return _with_confidence(open_memory_ranker(workspace, settings), calibration)


def _memory_items(workspace: Workspace) -> Mapping[str, Item] | None:
    from sotu_tui.workspace.memory import memory_path, open_workspace_memory

    return open_workspace_memory(workspace).ranker().items if memory_path(workspace).exists() else None


_RANKER_OPENERS = {Subject.TOOLS: _tool_ranker, Subject.MEMORY: _memory_ranker}
_ITEM_READERS: dict[Subject, Callable[[Workspace], Mapping[str, Item] | None]] = {
    Subject.TOOLS: lambda workspace: open_catalog(workspace).items,
    Subject.MEMORY: _memory_items,
}


@lru_cache(maxsize=1)
def _read_catalog(
    paths: tuple[Path, ...], examples_path: Path | None, stamps: object
) -> tuple["Catalog", tuple[str, ...]]:
    from sotu_tui.discovery.readers.loading import load_catalog
    from sotu_tui.evaluation.gold_reader import load_gold

    catalog = load_catalog(list(paths))
    warnings = catalog.warnings
    if examples_path is None:
        return catalog, warnings
    gold = load_gold(examples_path)
    examples, warnings = gold.as_examples(), warnings + gold.warnings
    if unknown := sorted(examples.keys() - catalog.by_name.keys()):
        warnings += (
            f"{examples_path}: examples of tools that are not in the catalog: {listed(unknown, 5)}.",
        )
    return catalog.with_additions(examples=examples), warnings


def _with_edits(catalog: "Catalog", edits: Sequence[Edit]) -> "Catalog":
    return catalog.with_additions(aliases=additions(edits, "alias"), examples=additions(edits, "example"))


_with_accepted = lru_cache(maxsize=1)(_with_edits)


def _how_to_name(workspace: Workspace, flag: str, setting: str) -> str:
    if workspace.root is None:
        return f"Name the file with --{flag} FILE"
    return f'Name the file with --{flag} FILE, or as {setting} = "FILE" under [files] in sotu.toml'

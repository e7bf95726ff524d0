"""A workspace's catalog, gold and retriever, put together with its examples, overlay and calibration."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import stamp
from sotu_tui.files.documents import read_document
from sotu_tui.files.wording import listed
from sotu_tui.retrievers.base import Capabilities, Item, Retriever
from sotu_tui.retrievers.catalog_file import CatalogFile
from sotu_tui.retrievers.rankers import RANKERS
from sotu_tui.subjects import Subject
from sotu_tui.workspace.overlay import Edit, apply_weights, read_edits
from sotu_tui.workspace.settings import Settings, with_value
from sotu_tui.workspace.workspace import LOOSE_OVERLAY, STATE_FOLDER, Workspace

if TYPE_CHECKING:
    from sotu_tui.discovery.catalog import Catalog
    from sotu_tui.evaluation.gold import GoldSet
    from sotu_tui.retrievers.confidence import Calibration

# Screens open the same catalog from their own threads; one reads it, and the others wait and share it.
_catalog_lock = threading.Lock()
_FOLDED_KINDS = ("alias", "example", "description")  # they end up in a description, which any system reads


def edits_in_force(workspace: Workspace) -> tuple[Edit, ...]:
    return read_edits(workspace.overlay_path) if workspace.uses_overlay else ()


def effective_settings(workspace: Workspace, extra_edits: Sequence[Edit] = ()) -> Settings:
    """`sotu.toml` and the flags, with the overlay's weights laid over them."""
    path = workspace.overlay_path
    return apply_weights(apply_weights(workspace.settings, edits_in_force(workspace), path=path), extra_edits)


def open_catalog(workspace: Workspace) -> "Catalog":
    """The catalog with its examples and accepted edits. It is read again only when a file has changed."""
    from sotu_tui.workspace.edited_catalog import outdated_descriptions, under_own_names

    edits = _to_tools(edits_in_force(workspace))
    with _catalog_lock:
        catalog, warnings = _source_catalog(workspace)
        edits = under_own_names(catalog, edits)
        edited = _with_accepted(catalog, edits)
    if outdated := outdated_descriptions(catalog, edits):
        warnings += (
            f"The catalog's own description has changed since yours was written for {listed(outdated, 5)}. "
            "Yours is still used; 'sotu catalog export --format patch' shows both.",
        )
    if unknown := sorted({edit.target for edit in edits} - catalog.by_name.keys()):
        warnings += (
            f"{workspace.overlay_path}: edits to tools that are not in the catalog: {listed(unknown, 5)}.",
        )
    for warning in warnings:
        workspace.notify_once(warning)
    _announce_loose_edits(workspace)
    return edited


def unedited_catalog(workspace: Workspace) -> "Catalog":
    with _catalog_lock:
        return _source_catalog(workspace)[0]


def open_gold(workspace: Workspace, subject: Subject = Subject.TOOLS) -> "GoldSet":
    from sotu_tui.evaluation.gold_names import with_own_names
    from sotu_tui.evaluation.gold_reader import load_gold
    from sotu_tui.evaluation.query_texts import with_query_texts

    if (path := workspace.gold_path(subject)) is None:
        mend = _how_to_name(workspace, "gold", subject.gold_setting)
        raise InputError("There are no gold queries", mend=mend)
    gold = with_query_texts(load_gold(path), workspace.files[subject].queries)
    return with_own_names(gold, open_items(workspace, subject))


def is_built_in(workspace: Workspace, subject: Subject) -> bool:
    """False when a saved run or the user's own system ranks."""
    return not (workspace.files[subject].run or workspace.retriever_settings(subject).spec)


def ranker_in_use(workspace: Workspace, subject: Subject) -> str | None:
    """The retriever's `ranker`, known without opening it."""
    return workspace.ranker_settings(subject).ranker if is_built_in(workspace, subject) else None


def capabilities(workspace: Workspace, subject: Subject) -> Capabilities:
    """What the retriever will be able to do, known without opening it."""
    if ranker := ranker_in_use(workspace, subject):
        return RANKERS[ranker].can
    from sotu_tui.retrievers.saved_run import SavedRun

    if workspace.files[subject].run:
        return SavedRun.can
    return Capabilities(read_catalog=_is_given_catalog(workspace, subject))


def edit_kinds(workspace: Workspace, subject: Subject) -> tuple[str, ...]:
    """Those that can change a ranking here."""
    can = capabilities(workspace, subject)
    return subject.edit_kinds if can.take_edits else _FOLDED_KINDS if can.read_catalog else ()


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
        return _with_confidence(_approved_outside(workspace, subject, extra_edits), calibration)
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
    if workspace.root is not None or not workspace.uses_overlay:
        return
    nearby = Path(STATE_FOLDER, LOOSE_OVERLAY)
    if read_edits(workspace.overlay_path):
        workspace.notify_once(f"Using the accepted edits in {workspace.overlay_path}.")
    elif not workspace.overlay_path.exists() and os.path.isfile(nearby):  # noqa: PTH113 - unreadable is no error
        workspace.notify_once(
            f"The edits in {nearby} are not used, since no file named is in this folder. "
            "'sotu init --catalog FILE --gold FILE' makes a workspace that always uses them."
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


def _is_given_catalog(workspace: Workspace, subject: Subject) -> bool:
    from sotu_tui.retrievers.specs import parse_spec
    from sotu_tui.workspace.trust_actions import retriever_folder

    if subject.has_schemas and workspace.catalog_paths:
        with suppress(InputError):  # opening the retriever says what is wrong with its spec
            spec = parse_spec(workspace.retriever_settings(subject).spec or "")
            return spec.takes_catalog(retriever_folder(workspace, subject))
    return False


def _catalog_file(workspace: Workspace, edits: Sequence[Edit]) -> CatalogFile:
    from sotu_tui.discovery.other_systems import catalog_file

    catalog = _with_tried(open_catalog(workspace), _to_tools(edits))
    return catalog_file(catalog, is_trial=bool(edits))


def _approved_outside(workspace: Workspace, subject: Subject, edits: Sequence[Edit]) -> Retriever:
    from sotu_tui.retrievers.saved_run import load_run
    from sotu_tui.retrievers.specs import open_outside
    from sotu_tui.workspace.trust import require_trust
    from sotu_tui.workspace.trust_actions import retriever_action, retriever_folder

    items = open_items(workspace, subject)
    if run := workspace.files[subject].run:
        return load_run(run, items=items, warn=workspace.notify_once)
    require_trust(workspace, retriever_action(workspace, subject))
    settings, folder = workspace.retriever_settings(subject), retriever_folder(workspace, subject)
    catalog = _catalog_file(workspace, edits) if _is_given_catalog(workspace, subject) else None
    return open_outside(settings, base_dir=folder, items=items, notify=workspace.notify_once, catalog=catalog)


def _tool_ranker(
    workspace: Workspace, settings: Settings, edits: Sequence[Edit], calibration: "Calibration | None"
) -> Retriever:
    from sotu_tui.discovery.ranker import tool_ranker

    catalog = _with_tried(open_catalog(workspace), _to_tools(edits))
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


def _source_catalog(workspace: Workspace) -> tuple["Catalog", tuple[str, ...]]:
    if not workspace.catalog_paths:
        raise InputError("There is no tool catalog", mend=_how_to_name(workspace, "catalog", "catalog"))
    paths, examples = workspace.catalog_paths, workspace.examples_path
    return _read_catalog(paths, examples, tuple(map(stamp, filter(None, (*paths, examples)))))


@lru_cache(maxsize=1)
def _read_catalog(
    paths: tuple[Path, ...], examples_path: Path | None, stamps: object
) -> tuple["Catalog", tuple[str, ...]]:
    from sotu_tui.discovery.readers.loading import load_catalog
    from sotu_tui.evaluation.gold_names import with_own_names
    from sotu_tui.evaluation.gold_reader import load_gold

    catalog = load_catalog(list(paths))
    warnings = catalog.warnings
    if examples_path is None:
        return catalog, warnings
    gold = with_own_names(load_gold(examples_path), catalog.items)
    examples, warnings = gold.as_examples(), warnings + gold.warnings
    if unknown := sorted(examples.keys() - catalog.by_name.keys()):
        warnings += (
            f"{examples_path}: examples of tools that are not in the catalog: {listed(unknown, 5)}.",
        )
    return catalog.with_additions(examples=examples), warnings


def _to_tools(edits: Sequence[Edit]) -> tuple[Edit, ...]:
    return tuple(edit for edit in edits if edit.kind != "weight")


def _with_edits(catalog: "Catalog", edits: tuple[Edit, ...]) -> "Catalog":
    from sotu_tui.workspace.edited_catalog import with_edits

    return with_edits(catalog, edits)


_with_accepted = lru_cache(maxsize=1)(_with_edits)
_with_tried = lru_cache(maxsize=1)(_with_edits)  # many weights are tried on the same examples


def _how_to_name(workspace: Workspace, flag: str, setting: str) -> str:
    if workspace.root is None:
        return f"Name the file with --{flag} FILE"
    return f'Name the file with --{flag} FILE, or as {setting} = "FILE" under [files] in sotu.toml'

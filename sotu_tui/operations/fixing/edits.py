"""Edits as a person asks for them: checked against the workspace, and put into words."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.evaluation.gold import GoldQuery, comparable
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.files.wording import counted
from sotu_tui.operations.labels.known import check_label
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import (
    can_rank,
    capabilities,
    edit_kinds,
    effective_settings,
    open_catalog,
    unedited_catalog,
)
from sotu_tui.workspace.edited_catalog import outdated_descriptions
from sotu_tui.workspace.overlay import Edit, EditKind, apply_weights, read_edits
from sotu_tui.workspace.settings import Settings
from sotu_tui.workspace.workspace import Workspace

TextKind = Literal["alias", "example", "description"]
_PLURALS = {"alias": "aliases"}


def obstacle(workspace: Workspace, subject: Subject, kind: str | None = None) -> str | None:
    """Why no edit, or none of this kind, can change a ranking here, if none can."""
    can, kinds = capabilities(workspace, subject), edit_kinds(workspace, subject)
    if not can.rank_new_queries:
        return "These rankings come from a saved run, so fixes cannot be tried on them."
    if not kinds:
        reaching = _how_to_reach(workspace, subject)
        return f"Your own retriever does not read sotu's fixes. Change it, then evaluate again.{reaching}"
    if not can_rank(workspace, subject):
        return (
            f"There is no {subject.source_noun} to try a fix on. Name one with --{subject.source_role} FILE."
        )
    if kind is None or kind in kinds:
        return None
    if can.read_catalog:
        return f"Your own retriever reads no {kind} edits. Try an alias, an example or a description."
    return f"A {subject.noun} has no aliases or examples. Change a weight, or edit the item itself."


def _how_to_reach(workspace: Workspace, subject: Subject) -> str:
    if not subject.has_schemas:
        return ""
    named = "" if workspace.catalog_paths else "name a catalog with --catalog FILE, and "
    return (
        f" To measure fixes through it, {named}give a python: function a catalog parameter, "
        "or put {catalog} in a cmd: command."
    )


def require_editable(workspace: Workspace, subject: Subject, kind: str | None = None) -> None:
    if reason := obstacle(workspace, subject, kind):
        raise InputError(reason)


def current_weights(workspace: Workspace, subject: Subject) -> dict[str, float]:
    """By short name, with accepted edits applied."""
    return effective_settings(workspace).ranker_settings(subject).weights.model_dump()


def weight_meanings(subject: Subject) -> dict[str, str]:
    model = type(Settings().ranker_settings(subject).weights)
    return {name: field.description or "" for name, field in model.model_fields.items()}


def current_description(workspace: Workspace, subject: Subject, tool: str) -> str:
    catalog = open_catalog(workspace)
    check_label(subject, tool, catalog.items, mend="Correct the label, or name another tool")
    return catalog[tool].description


def text_edit(
    workspace: Workspace, subject: Subject, kind: TextKind, tool: str, text: str, origin: GoldQuery | None
) -> Edit:
    require_editable(workspace, subject, kind)
    catalog, text = open_catalog(workspace), text.strip()
    check_label(subject, tool, catalog.items, mend="Correct the label, or name another tool")
    if not 0 < len(text) <= MAX_QUERY_CHARACTERS:
        raise InputError(f"The {kind} needs from 1 to {MAX_QUERY_CHARACTERS:,} characters of text")
    if kind == "description":
        source = unedited_catalog(workspace)
        is_outdated = tool in outdated_descriptions(source, read_edits(workspace.overlay_path))
        if text == catalog[tool].description.strip() and not is_outdated:
            raise InputError(f"{tool} has that description already")
        return edit_from(origin, kind, tool, text).model_copy(update={"original": source[tool].description})
    present = catalog[tool].aliases if kind == "alias" else catalog[tool].examples
    if comparable(text) in map(comparable, present):
        raise InputError(f"{tool} has that {kind} already")
    return edit_from(origin, kind, tool, text)


def weight_edit(
    workspace: Workspace, subject: Subject, name: str, value: str, origin: GoldQuery | None
) -> Edit:
    """`name` is a weight's short name, or its dotted one."""
    require_editable(workspace, subject, "weight")
    weights = current_weights(workspace, subject)
    name = name.strip().removeprefix(f"{subject.weights_section}.")
    if name not in weights:
        mend = did_you_mean(name, weights) or f"Use one of: {', '.join(weights)}"
        raise InputError(f"[{subject.weights_section}] has no weight '{name[:60]}'", mend=mend)
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"'{value[:40]}' is not a number", mend="Write it as 1.5")
    edit = edit_from(origin, "weight", f"{subject.weights_section}.{name}", number)
    apply_weights(workspace.settings, [edit])
    return edit


def scaled_weight(
    workspace: Workspace, subject: Subject, name: str, value: float, origin: GoldQuery | None = None
) -> Edit | None:
    """The edit that sets a weight to about this value; None when that is out of its range."""
    edit = edit_from(origin, "weight", f"{subject.weights_section}.{name}", float(f"{value:.3g}"))
    try:
        apply_weights(workspace.settings, [edit])
    except InputError:
        return None
    return edit


def edit_from(origin: GoldQuery | None, kind: EditKind, target: str, value: str | float) -> Edit:
    """The overlay is shared, and a query about a person's memory is private: only its id is kept."""
    query_id = origin.id if origin else None
    query = origin.query if origin and not Subject.of_edit(target).is_private else None
    return Edit(kind=kind, target=target, value=value, query_id=query_id, query=query)


def origin_texts(edits: Iterable[Edit], gold: Iterable[GoldQuery]) -> list[str]:
    """The queries that edits came from, also where an edit keeps only the id."""
    kept = list(edits)
    ids = {edit.query_id for edit in kept if not edit.query}
    return [*(edit.query for edit in kept if edit.query), *(query.query for query in gold if query.id in ids)]


def edit_to_dict(edit: Edit) -> dict[str, Any]:
    return edit.model_dump(exclude={"batch", "original"} if edit.original is None else {"batch"})


def describe(edits: Sequence[Edit]) -> str:
    """One edit in full; several, by their counts."""
    if len(edits) != 1:
        counts = Counter(edit.kind for edit in edits)
        return ", ".join(counted(count, kind, _PLURALS.get(kind, "")) for kind, count in counts.items())
    (edit,) = edits
    if edit.kind == "weight":
        return f"weight {edit.target.rpartition('.')[2]} = {edit.value:g}"
    return f"{edit.kind} for {edit.target}: {edit.value}"

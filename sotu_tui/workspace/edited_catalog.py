"""A catalog with edits laid over it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.tool import Tool
from sotu_tui.workspace.overlay import Edit, additions


def with_edits(catalog: Catalog, edits: Sequence[Edit]) -> Catalog:
    """Edits to tools that it does not have are skipped."""
    changed: dict[str, Tool] = {}
    for name, texts in additions(edits, "description").items():
        if name in catalog:
            changed[name] = replace(catalog[name], description=texts[-1])
    for name, names in additions(edits, "companion").items():
        if tool := changed.get(name) or catalog.get(name):
            changed[name] = replace(tool, companion_tools=(*dict.fromkeys([*tool.companion_tools, *names]),))
    if changed:
        catalog = Catalog({**catalog.by_name, **changed}.values(), catalog.version, catalog.warnings)
    return catalog.with_additions(aliases=additions(edits, "alias"), examples=additions(edits, "example"))


def outdated_descriptions(source: Catalog, edits: Iterable[Edit]) -> list[str]:
    """Tools whose description was edited here, and has since changed at its source to something else."""
    latest = {edit.target: edit for edit in edits if edit.kind == "description" and edit.target in source}
    return [
        name
        for name, edit in latest.items()
        if edit.original not in (None, source[name].description)
        and not _is_shipped(source[name].description, str(edit.value))
    ]


def _is_shipped(description: str, edited: str) -> bool:
    return re.fullmatch(rf"{re.escape(edited.rstrip())}(\n(Also: |E\.g\. ).*)*\s*", description) is not None


def under_own_names(catalog: Catalog, edits: Sequence[Edit]) -> tuple[Edit, ...]:
    """An edit may name its tool, or a companion, by a qualified or former name."""

    def resolved(edit: Edit) -> Edit:
        named = {"target": edit.target} | ({"value": str(edit.value)} if edit.kind == "companion" else {})
        own = {key: catalog.resolve(name) or name for key, name in named.items()}
        return edit if own == named else edit.model_copy(update=own)

    return tuple(map(resolved, edits))

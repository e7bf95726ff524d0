"""A catalog with edits laid over it, for our rankers and as other systems read it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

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


def folded_description(tool: Tool) -> str:
    """With the aliases and examples that it lacks, since other systems search nothing but a description.

    The labels are words that no query is about, so they make no matches of their own.
    """
    lines = [tool.description.rstrip()] if tool.description.strip() else []
    if aliases := _unsaid(tool.aliases, tool.description):
        lines.append(f"Also: {'; '.join(aliases)}.")
    if examples := _unsaid(tool.examples, tool.description):
        lines.append("E.g. " + "; ".join(f'"{example}"' for example in examples))
    return "\n".join(lines) if aliases or examples else tool.description


def for_other_systems(tool: Tool) -> dict[str, Any]:
    """In our own format, always with a description and with parameters that are an object's schema."""
    parameters = {"type": "object", **(tool.parameters or {"properties": {}})}
    return tool.to_dict() | {"description": folded_description(tool), "parameters": parameters}


def _is_shipped(description: str, edited: str) -> bool:
    return re.fullmatch(rf"{re.escape(edited.rstrip())}(\n(Also: |E\.g\. ).*)*\s*", description) is not None


def _unsaid(phrases: Iterable[str], description: str) -> list[str]:
    """A phrase that was shipped comes back in the description, and must not be added twice."""
    shipped = " ".join(re.findall(r"(?m)^(?:Also:|E\.g\.) .*", description))
    flat = (" ".join(phrase.split()) for phrase in phrases)
    return [text for text in flat if not re.search(rf'(?:[:;] |"){re.escape(text)}[;."]', shipped)]


def under_own_names(catalog: Catalog, edits: Sequence[Edit]) -> tuple[Edit, ...]:
    """An edit may name its tool, or a companion, by a qualified or former name."""

    def resolved(edit: Edit) -> Edit:
        named = {"target": edit.target} | ({"value": str(edit.value)} if edit.kind == "companion" else {})
        own = {key: catalog.resolve(name) or name for key, name in named.items()}
        return edit if own == named else edit.model_copy(update=own)

    return tuple(map(resolved, edits))

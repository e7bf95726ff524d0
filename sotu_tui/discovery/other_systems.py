"""A catalog as other systems read it."""

import re
from collections.abc import Iterable
from typing import Any

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.tool import Tool
from sotu_tui.retrievers.catalog_file import CatalogFile


def catalog_file(catalog: Catalog, *, is_trial: bool = False) -> CatalogFile:
    return CatalogFile(lambda: {"tools": list(map(for_other_systems, catalog))}, is_trial=is_trial)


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


def _unsaid(phrases: Iterable[str], description: str) -> list[str]:
    """A phrase that was shipped comes back in the description, and must not be added twice."""
    shipped = " ".join(re.findall(r"(?m)^(?:Also:|E\.g\.) .*", description))
    flat = (" ".join(phrase.split()) for phrase in phrases)
    return [text for text in flat if not re.search(rf'(?:[:;] |"){re.escape(text)}[;."]', shipped)]

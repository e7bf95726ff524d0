"""The tools of one source, and how several sources become one catalog."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sotu_tui.discovery.tool import Tool
from sotu_tui.files.wording import listed

# Model APIs allow only letters, digits, `_` and `-` in a tool's name.
_QUALIFIER = "__"


@dataclass(slots=True)
class Listing:
    label: str = ""  # what qualifies its names where they clash
    tools: list[Tool] = field(default_factory=list)
    version: str = ""
    warnings: list[str] = field(default_factory=list)

    def served_by(self, server: str) -> "Listing":
        """The same tools, with that server unless they name their own."""
        tools = [tool if tool.server else replace(tool, server=server) for tool in self.tools]
        return replace(self, label=server, tools=tools)


def merge(listings: Sequence[Listing], *, first_keeps_labels: bool = False) -> Listing:
    """Every tool of every listing. A name that several of them use becomes `label__name` in each.

    With `first_keeps_labels`, labels may still use the plain name for the first listing's tool.
    """
    if len(listings) == 1:
        return listings[0]
    uses = Counter(name for listing in listings for name in _names_used(listing))
    spoken_for = {name for listing in listings for tool in listing.tools for name in tool.former_names}
    kept: dict[str, str] = {}
    taken = {name for name, count in uses.items() if count == 1}
    merged = Listing(version="+".join(dict.fromkeys(each.version for each in listings if each.version)))
    qualified: list[str] = []
    for listing in listings:
        prefix = slug(listing.label) + _QUALIFIER
        renamed = {
            tool.name: claim_name(prefix + tool.name, taken) for tool in listing.tools if uses[tool.name] > 1
        }
        keeps = renamed.keys() - spoken_for - kept.keys() if first_keeps_labels else set()
        kept |= {name: renamed[name] for name in keeps}
        merged.tools += (
            [_rename(each, renamed, keeps) for each in listing.tools] if renamed else listing.tools
        )
        merged.warnings += listing.warnings
        qualified += renamed.values()
    if qualified:
        merged.warnings.append(
            f"Names that clash between catalogs were qualified: {listed(sorted(qualified))}."
        )
    if kept:
        meanings = listed([f"{plain} is {kept[plain]}" for plain in sorted(kept)])
        merged.warnings[-1] += f" In a label, a plain name means the first file's tool: {meanings}."
    return merged


def _names_used(listing: Listing) -> set[str]:
    """A newcomer must not take over a name that labels still use for another tool."""
    return {name for tool in listing.tools for name in (tool.name, *tool.former_names)}


def claim_name(wanted: str, taken: set[str]) -> str:
    """`wanted`, numbered if it is in use; `taken` gains it."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(name)
    return name


def slug(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text).strip("_") or "catalog"


def _rename(tool: Tool, renamed: dict[str, str], keeps: set[str]) -> Tool:
    companions = tuple(renamed.get(name, name) for name in tool.companion_tools)
    if tool.name not in renamed and companions == tool.companion_tools:
        return tool
    former = (*tool.former_names, tool.name) if tool.name in keeps else tool.former_names
    name = renamed.get(tool.name, tool.name)
    return replace(tool, name=name, former_names=former, companion_tools=companions)

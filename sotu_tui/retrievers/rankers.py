"""The built-in rankers. Settings, flags, help and the workbench's choosers all read this table."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from sotu_tui.retrievers.base import Capabilities
from sotu_tui.subjects import Subject


@dataclass(frozen=True, slots=True)
class Ranker:
    summary: str
    # By subject, as "module:name" under sotu_tui. Nothing is imported until the ranker is used.
    factories: Mapping[Subject, str]
    uses_models: bool = False  # those under [semantic], which take time to load and may need approval

    @property
    def can(self) -> Capabilities:
        return Capabilities(
            explain=True, take_edits=True, answer_cheaply=True, answer_instantly=not self.uses_models
        )

    def factory(self, subject: Subject) -> Any:
        """It takes the arguments of `ToolRanker`, or of `MemoryRanker`, and is usually a subclass."""
        return resolve_name(f"sotu_tui.{self.factories[subject]}")


RANKERS = {
    "score-first": Ranker(
        "by score; core tools only win ties", {Subject.TOOLS: "discovery.ranker:ToolRanker"}
    ),
    "core-first": Ranker("keeps slots for core tools", {Subject.TOOLS: "discovery.ranker:CoreFirstRanker"}),
    "lexical": Ranker("by the words that match", {Subject.MEMORY: "memory.ranker:MemoryRanker"}),
    "hybrid": Ranker(
        "adds local embeddings (the semantic extra)",
        {Subject.TOOLS: "discovery.hybrid:HybridRanker", Subject.MEMORY: "memory.ranker:MemoryRanker"},
        uses_models=True,
    ),
}
SEMANTIC_RANKER = "hybrid"  # the one to suggest when matching words is not enough


def ranker_names(subject: Subject) -> tuple[str, ...]:
    return tuple(name for name, ranker in RANKERS.items() if subject in ranker.factories)


if TYPE_CHECKING:
    ToolRankerName = str
    MemoryRankerName = str
else:
    ToolRankerName = Literal[ranker_names(Subject.TOOLS)]
    MemoryRankerName = Literal[ranker_names(Subject.MEMORY)]

"""One tool of a catalog."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

SideEffect = Literal["read", "write", "destructive"]


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str = ""
    # JSON Schema. A local `$ref` is resolved against this object, so definitions belong inside it.
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    aliases: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    capability: str = ""
    domains: tuple[str, ...] = ()
    is_core: bool = False
    companion_tools: tuple[str, ...] = ()
    side_effect: SideEffect | None = None  # None means unknown
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)  # fields that we keep but do not read

    @property
    def changes_data(self) -> bool:
        """Whether it is known to write or destroy."""
        return self.side_effect in ("write", "destructive")

    def to_dict(self) -> dict[str, Any]:
        """The tool in our own catalog format, without its empty fields."""
        own = {
            "name": self.name,
            "description": self.description,
            "parameters": dict(self.parameters),
            "aliases": list(self.aliases),
            "keywords": list(self.keywords),
            "examples": list(self.examples),
            "capability": self.capability,
            "domains": list(self.domains),
            "is_core": self.is_core,
            "companion_tools": list(self.companion_tools),
            "side_effect": self.side_effect,
        }
        filled = {key: value for key, value in own.items() if value}
        return filled | {key: value for key, value in self.extra.items() if key not in filled}

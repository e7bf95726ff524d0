"""The named parts that a score is the sum of."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Part:
    """One addend of a score: which signal gave it, in which field, for which text."""

    signal: str
    value: float
    field: str | None = None
    term: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"signal": self.signal, "field": self.field, "term": self.term, "value": self.value}

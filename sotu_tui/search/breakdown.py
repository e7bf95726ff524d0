"""The named parts that a score is the sum of."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_SIGNAL_LABELS = {
    "term": "word",
    "partial": "part of a word",
    "name_cover": "share of name",
    "intent": "same action",
    "history": "earlier turns",
    "stale_penalty": "old",
    "generic_penalty": "vague",
    "clamp": "adjustment",
}


def signal_label(signal: str) -> str:
    """A signal as people read it. JSON and settings have its own name."""
    return _SIGNAL_LABELS.get(signal) or signal.replace("_", " ")


@dataclass(frozen=True, slots=True)
class Part:
    """One addend of a score: which signal gave it, in which field, for which text."""

    signal: str
    value: float
    field: str | None = None
    term: str | None = None
    path: str | None = None  # of the parameter that matched, as in `address.postcode`

    def as_written(self, forms: Mapping[str, str]) -> str:
        """The matched text, with its stems put back as words. A partial match keeps its `~` side."""
        own, sign, other = (self.term or "").partition("~")
        if not all(term in forms for term in own.split()):
            return self.term or ""
        return " ".join(forms[term] for term in own.split()) + sign + other

    def located(self, forms: Mapping[str, str]) -> str:
        """As written, with where in the parameters it matched."""
        return f"{self.as_written(forms)} at {self.path}" if self.path else self.as_written(forms)

    def to_dict(self) -> dict[str, Any]:
        own = {"signal": self.signal, "field": self.field, "term": self.term, "value": self.value}
        return own | {"path": self.path} if self.path else own

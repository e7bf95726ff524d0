"""The steps that a label went through."""

from dataclasses import dataclass
from sqlite3 import Row
from typing import Any, Self

import orjson

from sotu_tui.feedback.labels import VERDICT_FIELDS


@dataclass(frozen=True, slots=True)
class Step:
    id: int
    feedback_id: str
    at: str
    action: str
    before: dict[str, Any] | None
    after: dict[str, Any]
    undone: bool
    along: tuple["Step", ...] = ()  # on other labels, made by the same key and undone with it

    @classmethod
    def from_row(cls, row: Row) -> Self:
        before = orjson.loads(row["before"]) if row["before"] else None
        after = orjson.loads(row["after"])
        return cls(
            row["id"], row["feedback_id"], row["at"], row["action"], before, after, bool(row["undone"])
        )

    def describe(self) -> str:
        before = self.before or {}
        changed = [
            name for name in VERDICT_FIELDS if (self.after[name] or None) != (before.get(name) or None)
        ]
        if "decision" in changed and "edited" in (before.get("decision"), self.after["decision"]):
            changed = [name for name in changed if name != "edited"]  # the decision says it already
        changes = [_change(name, before.get(name), self.after[name]) for name in changed]
        text = f"{self.action}: {', '.join(changes)}" if changes else self.action
        return f"{text} (undone)" if self.undone else text

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("at", "action", "before", "after", "undone")}


def _change(name: str, old: Any, new: Any) -> str:
    if name == "comment":
        return f"“{new}”" if new else "comment removed"
    if isinstance(new, bool):
        return spelled(name if new else f"no longer {name}")
    return spelled(f"{old} → {new or 'none'}" if old else new)


def spelled(name: str) -> str:
    """A stored name, such as `not_useful`, as words."""
    return name.replace("_", " ")

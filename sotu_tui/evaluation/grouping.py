"""Failures gathered by what they have in common, so that the largest problem is fixed first."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from sotu_tui.evaluation.cases import ReportCase

GroupBy = Literal["cause", "tool", "pair"]


@dataclass(frozen=True, slots=True)
class Group:
    key: tuple[str, ...]  # (cause,), (expected,) or (expected, winner)
    cases: list[ReportCase]

    @property
    def name(self) -> str:
        return " → ".join(self.key)

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "count": len(self.cases), "ids": [case.id for case in self.cases]}


def group_failures(cases: Iterable[ReportCase], by: GroupBy) -> list[Group]:
    """Largest first. A case that misses several tools is in the group of each."""
    groups: dict[tuple[str, ...], list[ReportCase]] = defaultdict(list)
    for case in cases:
        if case.failed:
            for key in _keys(case, by):
                groups[key].append(case)
    return [Group(key, groups[key]) for key in sorted(groups, key=lambda key: (-len(groups[key]), key))]


def _keys(case: ReportCase, by: GroupBy) -> list[tuple[str, ...]]:
    if by == "cause":
        return [(case.cause.value,)] if case.cause else []
    if by == "tool":
        return [(name,) for name in case.missing]
    # A first place among zeros is no sign that the two were confused.
    was_confused = case.wrong_top and case.top_score != 0
    return [(name, case.wrong_top) for name in case.missing] if was_confused else []

"""The three verdicts on a requirement, and how far a claim's words go towards one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import Concept

Status = Literal["met", "to_check", "missing"]
Option = Sequence[Concept]
SOME_WORDS = 0.5
_ENOUGH_WORDS = 0.75
_MOST_CITED = 3


@dataclass(frozen=True, slots=True)
class RequirementMatch:
    status: Status
    reason: str
    claims: tuple[PersonClaim, ...] = ()  # what the verdict rests on
    is_unmentioned: bool = False  # left to check only because the line of work may include it
    chance: float = 0.5  # that it is met, when it is left to check


def verdict(status: Status, reason: str, claims: Iterable[PersonClaim] = ()) -> RequirementMatch:
    """It cites the first claim of each source."""
    first: dict[str, PersonClaim] = {}
    for claim in claims:
        first.setdefault(claim.ref, claim)
    return RequirementMatch(status, reason, tuple(first.values())[:_MOST_CITED])


def share(option: Option, keys: frozenset[str]) -> float:
    return sum(not concept.keys.isdisjoint(keys) for concept in option) / len(option) if option else 1.0


def absent(option: Option, keys: frozenset[str]) -> list[Concept]:
    return [concept for concept in option if concept.keys.isdisjoint(keys)]


def satisfies(option: Option, keys: frozenset[str]) -> bool:
    if any(one.is_name or one.is_essential or one.narrows for one in absent(option, keys)):
        return False
    names = sum(concept.is_name for concept in option)
    # Names settle it, unless the only other word may be a name too: "Power BI", "Google Analytics".
    if names and not (len(option) == names + 1 and option[0].opens_name):
        return True
    return share(option, keys) >= (1 if names else _ENOUGH_WORDS)

"""The user's own answers to open checks, kept in memory so that the same question is not asked twice."""

from collections.abc import Iterable
from datetime import date

from sotu_tui.career.memory import CareerMemory
from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.career.text.verdicts import RequirementMatch
from sotu_tui.memory.items import MemoryItem
from sotu_tui.prose.durations import durations_in, format_years

SAID_EARLIER = "You said so in an earlier analysis."
_SOURCE = "analysis-check"
# A "no" is kept as a kind that never counts as something that the user has.
_KINDS = {True: "skill", False: "job_analysis"}


def answer_title(requirement: Requirement) -> str:
    """With what its sentence or its posting adds: the years in "3 years of Python and SQL", or the role."""
    if requirement.years and not durations_in(requirement.text):
        return f"{requirement.text} ({format_years(requirement.years)})"
    is_bare = requirement.years and not requirement.options and requirement.role
    return f"{requirement.text} ({requirement.role})" if is_bare else requirement.text


def denial_of(question: str) -> str:
    """What the item of a "no" says."""
    return f"Gaps: {question}"


def save_answer(memory: CareerMemory, question: str, is_met: bool) -> MemoryItem:
    """It replaces an earlier answer to the same question."""
    content = question if is_met else denial_of(question)
    with memory.store.changing():
        for item in memory.items:
            if item.source == _SOURCE and item.title == question:
                return memory.edit(item.id, kind=_KINDS[is_met], content=content)
        return memory.add(_KINDS[is_met], question, content, source=_SOURCE)


def saved_answers(items: Iterable[MemoryItem], today: date) -> dict[str, RequirementMatch]:
    return {
        item.title: RequirementMatch(
            "met" if item.kind == _KINDS[True] else "missing",
            SAID_EARLIER,
            (
                PersonClaim(
                    f"memory://{item.id}", item.kind, item.content, "", frozenset(), item.content, today
                ),
            ),
        )
        for item in items
        if item.source == _SOURCE and item.confirmed
    }

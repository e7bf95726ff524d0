"""Whether claims meet a requirement, and which claim says so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import Concept, keys_of, list_items
from sotu_tui.career.text.levels import (
    DEGREE_WORDS,
    PROFICIENCY_WORDS,
    UNFINISHED,
    Degree,
    Proficiency,
    Seniority,
    levels_in,
    seniority_for_years,
    seniority_of,
)
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.career.text.vocabulary import LANGUAGES
from sotu_tui.prose.durations import durations_in, format_years, years_covered
from sotu_tui.prose.statements import plain

Status = Literal["met", "partial", "missing"]
_OF_WORK = re.compile(r"experien|atua|trabalh|work|career|carreira")
_YOUNGEST = 16  # a bare "25 anos" is an age
_ENOUGH_WORDS = 0.75
_SOME_WORDS = 0.5
_MOST_CITED = 3


@dataclass(frozen=True, slots=True)
class RequirementMatch:
    status: Status
    reason: str
    claims: tuple[PersonClaim, ...] = ()  # what bears it out, as far as it goes


def judge(requirement: Requirement, claims: Sequence[PersonClaim]) -> RequirementMatch:
    if requirement.degree is not None:
        return _judge_degree(requirement, requirement.degree, claims)
    support = [claim for claim in claims if _bears_out(requirement, claim.keys)]
    if not support:
        return _unsupported(requirement, claims)
    if requirement.proficiency is not None:
        verdict = _judge_proficiency(requirement, requirement.proficiency, support)
        if verdict.status != "met" or not requirement.years:
            return verdict
    if requirement.years:
        return _judge_years(requirement, requirement.years, support)
    return RequirementMatch("met", "Stated.", _cited(support))


def judge_seniority(
    wanted: Seniority, claims: Sequence[PersonClaim], field: frozenset[str] = frozenset()
) -> tuple[Seniority | None, RequirementMatch]:
    """The highest seniority that a job title states; with none stated, the one that the years suggest.

    It counts only if some of that work has a word of `field`: a senior nurse is no senior engineer.
    """
    worked = [claim for claim in claims if claim.kind in ("experience", "resume")]
    stated = [(level, claim) for claim in worked if (level := seniority_of(claim.affirmed)) is not None]
    studied = [claim for claim in claims if claim.kind == "education"]
    stated += [
        (Seniority.INTERN, claim) for claim in studied if seniority_of(claim.affirmed) is Seniority.INTERN
    ]
    years, dated = years_shown(None, worked)
    cited: tuple[PersonClaim, ...]
    if stated and (max(level for level, _ in stated) > Seniority.INTERN or years < 2):
        held, claim = max(stated, key=lambda pair: pair[0])
        reason, cited = f"The highest level stated is {held.label}.", (claim,)
    elif dated:
        held = seniority_for_years(years)
        reason, cited = f"No level is stated; {format_years(years)} of work suggest {held.label}.", dated[:1]
    else:
        return None, RequirementMatch("missing", "Nothing states a seniority or a length of experience.")
    if field and all(field.isdisjoint(claim.keys) for claim in worked):
        return held, RequirementMatch("missing", f"{reason} None of the work is like this posting's.")
    status: Status = "met" if held >= wanted else "partial" if wanted - held == 1 else "missing"
    return held, RequirementMatch(status, reason, cited)


def years_shown(
    requirement: Requirement | None, claims: Sequence[PersonClaim]
) -> tuple[float, tuple[PersonClaim, ...]]:
    """The longest stated length, or else the time that the dated jobs cover. Studies are not experience."""
    worked = [claim for claim in claims if claim.kind != "education"]
    stated = [(years, claim) for claim in worked for years in _stated_years(requirement, claim)]
    longest = max(stated, key=lambda pair: pair[0], default=None)
    dated = [claim for claim in worked if claim.period and claim.kind in ("experience", "resume")]
    covered = years_covered(claim.period for claim in dated if claim.period)
    is_about_subject = requirement is not None and bool(requirement.options)
    if longest and (longest[0] >= covered or is_about_subject):
        return longest[0], (longest[1],)
    first_of_entry = {claim.entry: claim for claim in reversed(dated)}
    return covered, tuple(reversed(first_of_entry.values()))[:_MOST_CITED]


def _bears_out(requirement: Requirement, keys: frozenset[str]) -> bool:
    return not requirement.options or any(_satisfies(option, keys) for option in requirement.options)


def _satisfies(option: Sequence[Concept], keys: frozenset[str]) -> bool:
    absent = (concept for concept in option if concept.keys.isdisjoint(keys))
    if any(concept.is_name or concept.is_essential or concept.narrows for concept in absent):
        return False
    names = sum(concept.is_name for concept in option)
    # Names settle it, unless the only other word may be a name too: "Power BI", "Google Analytics".
    if names and not (len(option) == names + 1 and option[0].word[0].isupper() and not option[0].is_name):
        return True
    return _share(option, keys) >= (1 if names else _ENOUGH_WORDS)


def _share(option: Sequence[Concept], keys: frozenset[str]) -> float:
    return sum(not concept.keys.isdisjoint(keys) for concept in option) / len(option)


def _unsupported(requirement: Requirement, claims: Sequence[PersonClaim]) -> RequirementMatch:
    for claim in claims:
        if claim.affirmed != claim.text and _bears_out(requirement, keys_of(claim.text)):
            return RequirementMatch("missing", f"Denied, or only wished for: “{claim.text}”")
    nearest = max(
        ((_share(option, claim.keys), option, claim) for option in requirement.options for claim in claims),
        key=lambda found: found[0],
        default=None,
    )
    if nearest and nearest[0] >= _SOME_WORDS:
        _, option, claim = nearest
        absent = [concept for concept in option if concept.keys.isdisjoint(claim.keys)]
        is_near = len(option) > 2 or any(concept.narrows for concept in absent)
        if is_near and not any(concept.is_name for concept in absent):
            return RequirementMatch(
                "partial", f"Nothing on: {', '.join(concept.word for concept in absent)}.", (claim,)
            )
    for _, entry in groupby(claims, key=lambda claim: claim.entry):
        together = list(entry)
        keys = frozenset[str]().union(*(claim.keys for claim in together))
        for option in requirement.options:
            if _share(option, keys) == 1:
                cited = tuple(claim for claim in together if _share(option, claim.keys))
                return RequirementMatch("partial", "Suggested by separate sentences.", cited[:_MOST_CITED])
    return RequirementMatch("missing", "No evidence.")


def _stated_years(requirement: Requirement | None, claim: PersonClaim) -> list[float]:
    """In "5 years of Java and 1 year of Go", each length belongs to its own part of the sentence."""
    durations = durations_in(claim.affirmed)
    if requirement is None or not requirement.options or not durations:
        is_of_work = _OF_WORK.search(plain(claim.affirmed))
        return [duration.years for duration in durations if is_of_work or duration.years < _YOUNGEST]
    parts: list[str] = []
    for piece in list_items(claim.affirmed):
        if parts and not durations_in(piece) and len(piece.split()) <= 2:
            parts[-1] += f", {piece}"
        else:
            parts.append(piece)
    return [
        duration.years
        for part in parts
        if _bears_out(requirement, keys_of(_own_part(part)))
        for duration in durations_in(part)[:1]
    ]


def _own_part(part: str) -> str:
    """A length in brackets is about the word before it alone: "Java (5 years), Go"."""
    bracket = re.search(r"\([^()]*\)", part)
    return part[: bracket.end()] if bracket and durations_in(bracket[0]) else part


def _judge_years(requirement: Requirement, wanted: float, support: Sequence[PersonClaim]) -> RequirementMatch:
    years, cited = years_shown(requirement, support)
    if not cited and not requirement.options:
        return RequirementMatch("missing", "Nothing states a length of experience.")
    if not cited:
        return RequirementMatch(
            "partial", f"Stated, but not for how long; {format_years(wanted)} asked.", _cited(support)
        )
    reason = f"{format_years(years)} shown; {format_years(wanted)} asked."
    if requirement.field and years >= wanted:
        related = [one for one in support if not one.period or requirement.field & keys_of(one.entry)]
        if years_shown(requirement, related)[0] < wanted:
            return RequirementMatch(
                "partial", f"{reason} Too few of them are in work like this posting's.", cited
            )
    return RequirementMatch("met" if years >= wanted else "partial", reason, cited)


def _judge_proficiency(
    requirement: Requirement, wanted: Proficiency, support: Sequence[PersonClaim]
) -> RequirementMatch:
    stated = [
        (level, claim)
        for claim in support
        for piece in list_items(claim.affirmed)
        if _bears_out(requirement, keys_of(piece))
        for level in levels_in(piece, PROFICIENCY_WORDS)
    ]
    if stated:
        level, claim = max(stated, key=lambda pair: pair[0])
        reason = f"{level.label.capitalize()} stated; {wanted.label} asked."
        return RequirementMatch("met" if level >= wanted else "partial", reason, (claim,))
    is_language = any(
        plain(concept.word) in LANGUAGES for option in requirement.options for concept in option
    )
    status: Status = "partial" if is_language and wanted > Proficiency.BASIC else "met"
    return RequirementMatch(status, f"Stated, with no level; {wanted.label} asked.", _cited(support))


def _judge_degree(
    requirement: Requirement, wanted: Degree, claims: Sequence[PersonClaim]
) -> RequirementMatch:
    held = [
        claim for claim in claims if any(level >= wanted for level in levels_in(claim.affirmed, DEGREE_WORDS))
    ]
    in_field = [
        claim
        for claim in held
        if not requirement.options or any(_share(option, claim.keys) == 1 for option in requirement.options)
    ]
    finished = [claim for claim in in_field if not UNFINISHED.search(plain(_studies(claim)))]
    if finished or (in_field and requirement.accepts_unfinished):
        return RequirementMatch("met", "Stated.", _cited(finished or in_field))
    if in_field:
        return RequirementMatch("partial", "Not finished.", _cited(in_field))
    unnamed = [claim for claim in claims if _is_unnamed_degree(claim) and _bears_out(requirement, claim.keys)]
    if unnamed and wanted <= Degree.BACHELOR:
        return RequirementMatch("partial", "Studied, but no degree is named.", _cited(unnamed))
    if held and requirement.accepts_related:
        return RequirementMatch(
            "partial", "The degree is in another field, which may count as related.", _cited(held)
        )
    return RequirementMatch(
        "missing", "The degree is in another field." if held else f"No {wanted.label} degree is stated."
    )


def _is_unnamed_degree(claim: PersonClaim) -> bool:
    """As in "Enfermagem - Universidade X (2016-2020)"."""
    entry = plain(claim.entry)
    is_at_university = re.search(r"universi|faculdade|college", entry) and not re.search(
        r"curso|course", entry
    )
    return claim.kind == "education" and bool(is_at_university) and not levels_in(entry, DEGREE_WORDS)


def _studies(claim: PersonClaim) -> str:
    """The whole entry where it is about one degree, since "expected 2027" often has a line of its own."""
    return (
        claim.entry
        if claim.kind == "education" and len(levels_in(claim.entry, DEGREE_WORDS)) == 1
        else claim.text
    )


def _cited(claims: Sequence[PersonClaim]) -> tuple[PersonClaim, ...]:
    """The first claim of each source."""
    first: dict[str, PersonClaim] = {}
    for claim in claims:
        first.setdefault(claim.ref, claim)
    return tuple(first.values())[:_MOST_CITED]

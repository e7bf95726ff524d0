"""The verdict on a requirement: met when the person plainly has it, missing when nothing of theirs shows
it or the text denies it, and otherwise to check."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import concepts_of, keys_of
from sotu_tui.career.text.credentials import (
    KIND_OF_CREDENTIAL,
    NOT_HELD,
    Standing,
    names_credential,
    standing_of,
)
from sotu_tui.career.text.degrees import judge_degree
from sotu_tui.career.text.experience import judge_years, line_of_work
from sotu_tui.career.text.hits import DENIED, DOUBTS, Hit, denials_of, hits_of, not_found, spelling_out
from sotu_tui.career.text.mentions import Mention
from sotu_tui.career.text.occupations import (
    Closeness,
    head_of,
    is_inside,
    is_outside,
    occupation_of,
    titles_in,
)
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.career.text.skills import FULL_RESUME, is_language, judge_skill
from sotu_tui.career.text.verdicts import SOME_WORDS, Option, RequirementMatch, absent, share, verdict
from sotu_tui.prose.statements import plain

_COURSE = re.compile(r"^(?:\w+ )?(?:curso|treinamento) |\b(?:course|training)$|\b(?:course|training) in\b")
_GRADE = re.compile(r"(?<=[a-z] )(?:Professional|Expert|Specialty|Advanced|Master)(?= level|-level|\W*$)")
_YEARS_TOO = re.compile(r"^(?!.* (?:or|ou) ).*\b(?:years|anos)\b")
_WEAK = (DOUBTS[Mention.INCIDENTAL],)  # a person in that very job writes such sentences too
UNCERTAIN = "The posting may not be asking for this."
ANOTHER_LEVEL = "A similar one is held, but perhaps at another level."
LOWER_GRADE = "Another grade is held, which does not cover it."
_NORM = re.compile(r"\bNR\b")  # its number is a subject, and no grade
_FEWEST_AGAINST = 2
_A_THIRD = 1 / 3


def judge_all(requirements: Sequence[Requirement], claims: Sequence[PersonClaim]) -> list[RequirementMatch]:
    line = line_for(requirements, claims)
    verdicts = [_with_doubts(one, judge(one, claims, line), claims) for one in requirements]
    return [
        replace(found, chance=_chance(one, line)) for one, found in zip(requirements, verdicts, strict=True)
    ]


def _chance(requirement: Requirement, line: Closeness | None) -> float:
    """Most checks of what is required pass for someone who does this work, and few for an outsider."""
    return 0.25 if is_outside(line) else 0.75 if is_inside(line) and requirement.required else 0.5


def line_for(requirements: Sequence[Requirement], claims: Sequence[PersonClaim]) -> Closeness | None:
    """How near the person's work is to the posting's: `OTHER` when it surely is not, `LOOSE` when unsure.

    Titles can mislead, so they are weighed against how the résumé speaks of what is required.
    """
    role = requirements[0].role if requirements else ""
    titled = line_of_work(role, claims)
    if titled in (None, Closeness.SAME) and len(claims) < FULL_RESUME:
        return titled
    asked = [one for one in requirements if one.required and one.degree is None and not is_language(one)]
    judged = [judge(one, claims, Closeness.OTHER) for one in asked if not one.years]
    shown = sum(one.status == "met" for one in judged)
    against = sum(one.status == "missing" and bool(one.claims) and one.reason not in _WEAK for one in judged)
    against += _looks_on(role, claims)
    touched = sum(_is_touched(one, claims) for one in asked if not one.years)
    if titled is Closeness.SAME:
        # One title may be used in two trades, as "editor" and "instructor" are.
        return Closeness.LOOSE if against >= max(_FEWEST_AGAINST, shown) else titled
    if against >= max(2 + (titled is Closeness.NEAR), _A_THIRD * len(judged)) and against >= shown:
        return Closeness.OTHER
    if titled is Closeness.NEAR:
        return titled
    if titled is Closeness.OTHER:
        is_akin = touched + shown >= 2 and (not against or touched + shown > 2 * against + 1)
        return Closeness.LOOSE if is_akin else titled
    if touched >= max(2, SOME_WORDS * len(judged), 4 * against):
        return Closeness.NEAR
    is_related = titled is None or any(
        share(concepts_of(role), keys_of(one.job.title)) for one in claims if one.job
    )
    return Closeness.LOOSE if touched + shown + is_related > against or len(judged) < 3 else Closeness.OTHER


def _looks_on(role: str, claims: Sequence[PersonClaim]) -> bool:
    """True when the résumé names the posting's occupation as a wish, or as that of people beside them."""
    wanted = {head_of(title) for title in titles_in(role)} - {None}
    for claim in claims:
        for word in re.finditer(r"[a-z]+", plain(claim.text)):
            if occupation_of(word[0]) in wanted and (
                word[0].endswith("s") or claim.affirmed[word.start()] == " "
            ):
                return True
    return False


def _is_touched(requirement: Requirement, claims: Sequence[PersonClaim]) -> bool:
    """True when some of its words are in a sentence about the person's own work."""
    hits = hits_of(requirement.options, claims)
    return any(hit.mention >= Mention.PASSING and hit.share >= _A_THIRD for hit in hits)


def judge(
    requirement: Requirement, claims: Sequence[PersonClaim], line: Closeness | None
) -> RequirementMatch:
    if requirement.degree is not None:
        held = judge_degree(requirement, requirement.degree, claims, line)
        if held.status == "met" and requirement.years and _YEARS_TOO.search(plain(requirement.text)):
            return RequirementMatch("to_check", "The degree is stated, but years are asked too.", held.claims)
        return held
    if (requirement.is_credential or _COURSE.search(plain(requirement.text))) and not requirement.years:
        return _judge_credential(requirement, claims, line)
    shown = judge_skill(requirement, claims, line) if requirement.options else verdict("to_check", "")
    return judge_years(requirement, claims, shown, line) if requirement.years else shown


def _with_doubts(
    requirement: Requirement, found: RequirementMatch, claims: Sequence[PersonClaim]
) -> RequirementMatch:
    if not requirement.is_certain:
        return RequirementMatch("to_check", UNCERTAIN, found.claims)
    keys = frozenset[str]().union(*(claim.keys for claim in claims))
    if found.status == "met" and share(requirement.details, keys) < SOME_WORDS:
        return RequirementMatch("to_check", not_found(absent(requirement.details, keys)), found.claims)
    return found


def _judge_credential(
    requirement: Requirement, claims: Sequence[PersonClaim], line: Closeness | None
) -> RequirementMatch:
    """Met only when it is stated as held, by the person, and current."""
    options = [
        [
            one
            for one in option
            if not (KIND_OF_CREDENTIAL.fullmatch(plain(one.word)) or "=course" in one.keys)
        ]
        or option
        for option in requirement.options
    ]
    may_hold = line is not None and not is_outside(line)
    hits = hits_of(options, claims)
    own = [
        (hit, standing_of(hit.option, hit.claim, requirement.text))
        for hit in hits
        if hit.mention > Mention.HANDLED or (hit.mention and hit.claim.kind == "education")
    ]
    # Using a product is not being certified in it.
    named = [(hit, standing) for hit, standing in own if names_credential(hit.claim)]
    is_named_alone = requirement.is_credential and not KIND_OF_CREDENTIAL.search(plain(requirement.text))
    whole = [
        (hit.claim, standing)
        for hit, standing in (own if is_named_alone else named)
        if hit.share == 1 or (hit.is_whole and hit.share > SOME_WORDS and not _lacks_the_rank(hit))
    ]
    denied = denials_of(options, claims, loosely=is_outside(line))
    if held := [claim for claim, standing in whole if standing is Standing.HELD]:
        lapsed = [claim for claim, standing in whole if standing is Standing.LAPSED]
        if lapsed and len(options) == 1:
            return RequirementMatch("to_check", "Stated both as held and as lapsed.", (held[0], lapsed[0]))
        grades = set(_GRADE.findall(requirement.text))
        if grades and not any(grade.lower() in plain(claim.text) for grade in grades for claim in held):
            return verdict("to_check", ANOTHER_LEVEL, held)
        if not denied or held[0].kind == "education":
            return verdict("met", "Stated as held.", held)
    if denied:
        return verdict("missing", DENIED, denied)
    for hit, standing in own:
        if standing in NOT_HELD and hit.share >= SOME_WORDS and (hit.is_whole or not may_hold):
            return verdict("missing", NOT_HELD[standing], [hit.claim])
    if unclear := [claim for claim, _ in whole if not is_outside(line) or names_credential(claim)]:
        return verdict("to_check", "Mentioned, but not plainly as held and current.", unclear[:1])
    return _judge_unheld(options, named, hits, claims, requirement, may_hold=may_hold)


def _lacks_the_rank(hit: Hit) -> bool:
    """A body that certifies instructors also certifies their pupils."""
    return any(occupation_of(plain(one.word)) for one in absent(hit.option, hit.claim.keys))


def _is_lower_grade(hit: Hit) -> bool:
    """It has all but the number or the class, and gives a lower one. A higher class has the lower's keys."""
    lacking = absent(hit.option, hit.claim.keys)
    if len(lacking) != 1 or len(hit.option) < 2 or hit.mention < Mention.PASSING:
        return False
    if lacking[0].word.isdecimal():
        held = [int(number) for number in re.findall(r"\b\d{1,3}\b", hit.claim.affirmed)]
        return bool(held) and max(held) < int(lacking[0].word) < 100 and not _NORM.search(hit.claim.text)
    return lacking[0].word.startswith("class ") and any(key[0] == "#" for key in hit.claim.keys)


def _judge_unheld(
    options: Sequence[Option],
    named: Sequence[tuple[Hit, Standing]],
    hits: Sequence[Hit],
    claims: Sequence[PersonClaim],
    requirement: Requirement,
    *,
    may_hold: bool,
) -> RequirementMatch:
    """No credential has all of its words, though one may be it under another name."""
    required, asked = requirement.required, requirement.text
    if len(options) == 1 and (lower := [hit.claim for hit in hits if _is_lower_grade(hit)]):
        return verdict("missing", LOWER_GRADE, lower)
    for hit, standing in named:
        lacking = absent(hit.option, hit.claim.keys)
        is_other_grade = any(re.search(r"^\d+$|^[A-E]$| [A-E]$", one.word) for one in lacking)
        if standing >= Standing.UNCLEAR and not is_other_grade and (may_hold or hit.share > SOME_WORDS):
            return verdict("to_check", f"A similar one is held. {hit.lacking}", [hit.claim])
    if hits and hits[0].is_whole:
        reason = DOUBTS[Mention.OTHERS] if hits[0].mention is Mention.OTHERS else "It is not stated as held."
        is_open = may_hold and hits[0].mention > Mention.UNDONE
        return verdict("to_check" if is_open else "missing", reason, [hits[0].claim])
    if may_hold and (
        spelled := [one for one in spelling_out(options, claims) if required or names_credential(one)]
    ):
        return verdict("to_check", "These words may spell it out.", spelled)
    if may_hold and required:
        others = [one for one in claims if names_credential(one, by_words=True)]
        others += [one for one in claims if "=course" in one.keys and _COURSE.search(plain(asked))]
        if others:
            return verdict("to_check", "It is not named, but one that is held may be it.", others)
    return verdict("missing", "It is not stated as held.")

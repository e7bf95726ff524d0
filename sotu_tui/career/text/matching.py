"""The verdict on a requirement: met when the person plainly has it, missing when nothing of theirs relates
to it or the text denies it, and otherwise to check."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import concepts_of, initials_in, keys_of, list_items
from sotu_tui.career.text.credentials import KIND_OF_CREDENTIAL, Standing, asks_for_credential, standing_of
from sotu_tui.career.text.experience import judge_years, line_of_work
from sotu_tui.career.text.levels import (
    DEGREE_WORDS,
    PROFICIENCY_WORDS,
    UNFINISHED,
    Degree,
    Proficiency,
    levels_in,
)
from sotu_tui.career.text.mentions import Mention, is_about_others, mention_of
from sotu_tui.career.text.occupations import Closeness, is_inside, is_outside
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.career.text.verdicts import (
    SOME_WORDS,
    Option,
    RequirementMatch,
    absent,
    satisfies,
    share,
    verdict,
)
from sotu_tui.career.text.vocabulary import LANGUAGES, PERSONAL_QUALITY
from sotu_tui.prose.statements import plain, statements

_DOUBTS = {
    Mention.OTHERS: "It is mentioned as what someone else has or does.",
    Mention.HANDLED: "It is mentioned, but as something handled and not done.",
    Mention.SLIGHT: "It is mentioned, but may be slight.",
    Mention.PASSING: "It is mentioned in another line of work.",
}
_NOT_HELD = {Standing.LAPSED: "It is no longer current.", Standing.NOT_YET: "It is not held yet."}
_COMMON_NOUN = re.compile(
    r"(?:ing|ions?|ments?|ship|ness|[ae]nce|ity|work|ics|cao|coes|mento|dade|agem|ia|nca)$"
)
_BEGUN = re.compile(
    r"\b(?:beg[au]n|start\w*|studying|taking|(?:first|second|third|final|last)[- ]year|semesters?"
    r"|applying|applied to"
    r"|comec\w+|inici\w+|estou|estudo|faco|semestre|periodo d|(?:primeiro|segundo|terceiro|ultimo) ano)\b"
)
_COMPLETED = re.compile(
    r"\b(?:completed|finished|graduated|earned|awarded|conclui\w*|terminei|formei|formad[oa])\b"
)
_ENOUGH_TO_BELONG = 0.4


class Hit(NamedTuple):
    """A claim that has some of an option's words."""

    claim: PersonClaim
    option: Option
    is_whole: bool
    share: float
    mention: Mention


def judge_all(requirements: Sequence[Requirement], claims: Sequence[PersonClaim]) -> list[RequirementMatch]:
    """Titles can mislead, so whoever plainly meets much of a posting gets the benefit of the doubt."""
    line = line_of_work(requirements[0].role, claims) if requirements else None
    verdicts = [_judge(one, claims, line) for one in requirements]
    skills = [
        found.status == "met"
        for one, found in zip(requirements, verdicts, strict=True)
        if one.required and one.options and not _is_language(one)
    ]
    if not is_outside(line) or sum(skills) < max(2, _ENOUGH_TO_BELONG * len(skills)):
        return verdicts
    as_near = [_judge(one, claims, Closeness.NEAR) for one in requirements]
    if line is Closeness.LOOSE:
        return as_near
    return [
        RequirementMatch("to_check", _DOUBTS[Mention.PASSING], near.claims)
        if near.status == "met" and first.status != "met"
        else near
        for first, near in zip(verdicts, as_near, strict=True)
    ]


def _is_language(requirement: Requirement) -> bool:
    return any(plain(one.word) in LANGUAGES for option in requirement.options for one in option)


def _judge(
    requirement: Requirement, claims: Sequence[PersonClaim], line: Closeness | None
) -> RequirementMatch:
    if requirement.degree is not None:
        return _judge_degree(requirement, requirement.degree, claims, line)
    if requirement.is_credential and not requirement.years:
        return _judge_credential(requirement, claims, line)
    shown = _judge_skill(requirement, claims, line) if requirement.options else verdict("to_check", "")
    return judge_years(requirement, claims, shown, line) if requirement.years else shown


def _hits(options: Sequence[Option], claims: Sequence[PersonClaim]) -> list[Hit]:
    """Best first. A word that only says "licence" or "managing" relates to nothing by itself."""
    hits = [
        Hit(
            claim, option, satisfies(option, claim.keys), share(option, claim.keys), mention_of(option, claim)
        )
        for claim in claims
        for option in options
        if share(
            [one for one in option if not (one.is_essential or "=course" in one.keys)] or option, claim.keys
        )
    ]
    return sorted(
        hits, key=lambda hit: (hit.is_whole, hit.is_whole or _letters(hit), hit.mention), reverse=True
    )


def _letters(hit: Hit) -> float:
    """Its share of the option by length, since longer words say more."""
    lacking = sum(len(one.word) for one in absent(hit.option, hit.claim.keys))
    return 1 - lacking / sum(len(one.word) for one in hit.option)


def _denial(options: Sequence[Option], claims: Sequence[PersonClaim], *, loosely: bool) -> list[PersonClaim]:
    def denies(option: Option, claim: PersonClaim) -> bool:
        keys = keys_of(claim.text)
        is_covered = satisfies(option, keys) or (loosely and share(option, keys) > SOME_WORDS)
        return is_covered and share(option, keys) > share(option, claim.keys)

    return [one for one in claims if one.affirmed != one.text and any(denies(o, one) for o in options)]


def _judge_skill(
    requirement: Requirement, claims: Sequence[PersonClaim], line: Closeness | None
) -> RequirementMatch:
    is_outsider = is_outside(line)
    hits = _hits(requirement.options, claims)
    is_language = _is_language(requirement)
    least = Mention.OWN if is_outsider else Mention.HANDLED if line is Closeness.SAME else Mention.PASSING
    plainly = [
        hit
        for hit in hits
        if hit.is_whole
        and hit.mention is not Mention.SLIGHT
        and (hit.mention >= least or (is_language and levels_in(hit.claim.affirmed, PROFICIENCY_WORDS)))
        and _standing(hit, requirement) not in _NOT_HELD
    ]
    denied = _denial(requirement.options, claims, loosely=is_outsider)
    if plainly and denied and is_outsider and plainly[0].claim.kind != "skill":
        return RequirementMatch("to_check", "Both stated and denied.", (plainly[0].claim, denied[0]))
    if plainly:
        return _judge_level(requirement, plainly, is_language=is_language)
    if denied:
        return verdict("missing", "Denied, or only wished for.", denied)
    if hits and hits[0].is_whole:
        best = hits[0]
        if (standing := _standing(best, requirement)) in _NOT_HELD:
            is_study = standing is Standing.NOT_YET and not re.search("curso|course", plain(requirement.text))
            return verdict("to_check" if is_study else "missing", _NOT_HELD[standing], [best.claim])
        is_not_theirs = is_outsider and best.mention is Mention.OTHERS
        return verdict("missing" if is_not_theirs else "to_check", _DOUBTS[best.mention], [best.claim])
    return _judge_related(requirement, claims, hits, line)


def _standing(hit: Hit, requirement: Requirement) -> Standing:
    """A course can be unfinished, and a qualification can lapse. A task in a job can do neither."""
    is_task = hit.claim.job is not None and hit.claim.job.period is not None
    has_remark = re.search(r"\(|: |laps|expire|vencid", plain(hit.claim.text))
    is_qualification = not is_task and (hit.claim.kind == "education" or has_remark)
    return Standing.HELD if not is_qualification else standing_of(hit.option, hit.claim, requirement.text)


def _judge_related(
    requirement: Requirement, claims: Sequence[PersonClaim], hits: Sequence[Hit], line: Closeness | None
) -> RequirementMatch:
    """No sentence has it in the posting's words, though one may in others."""
    is_insider = is_inside(line)
    for hit in hits:
        lacking = absent(hit.option, hit.claim.keys)
        has_name = any(one.is_name for one in hit.option if one not in lacking)
        is_other_thing = any(one.is_name for one in lacking) and (
            not (has_name or (is_insider and hit.share >= SOME_WORDS))
            or all(one.word.isdigit() for one in lacking)
        )
        # One ordinary word of two is no relation, unless it is the name that the other narrows.
        is_near = len(hit.option) > 2 or (has_name and not hit.option[0].opens_name)
        is_own = hit.mention >= Mention.SLIGHT and hit.share >= SOME_WORDS and is_near
        if not is_other_thing and (is_own or is_insider):
            return verdict("to_check", f"Nothing on: {', '.join(one.word for one in lacking)}.", [hit.claim])
    names = [one.word for option in requirement.options for one in option if one.is_name]
    spelled = [claim for claim in claims if any(initials_in(name, claim.affirmed) for name in names)]
    if spelled and is_insider:
        return verdict("to_check", "These words may spell it out.", spelled)
    if PERSONAL_QUALITY.search(plain(requirement.text)):
        return verdict("to_check", "A résumé can seldom show this.")
    if is_insider and (requirement.accepts_related or not all(map(_is_named, requirement.options))):
        jobs = (one for one in claims if one.job and line_of_work(requirement.role, [one]) is line)
        reason = "Not stated in these words, but this line of work may include it."
        return RequirementMatch("to_check", reason, tuple(jobs)[:1], is_unmentioned=True)
    return verdict("missing", "No evidence.")


def _is_named(option: Option) -> bool:
    """A product or a language has no other words. A lone word with a capital is taken for one."""
    word = option[0].word
    is_lone_name = len(option) == 1 and word[0].isupper() and not _COMMON_NOUN.search(plain(word))
    return is_lone_name or any(one.is_name or plain(one.word) in LANGUAGES for one in option)


def _judge_level(requirement: Requirement, hits: Sequence[Hit], *, is_language: bool) -> RequirementMatch:
    wanted, support = requirement.proficiency, [hit.claim for hit in hits]
    stated = [
        (level, hit.claim)
        for hit in hits
        for piece in _with_shared_level(hit.claim)
        if satisfies(hit.option, keys_of(piece))
        for level in levels_in(piece, PROFICIENCY_WORDS)
    ]
    if stated:
        level, claim = max(stated, key=lambda pair: pair[0])
        said = f"{level.label.capitalize()} stated"
        if wanted is not None:
            return verdict("met" if level >= wanted else "missing", f"{said}; {wanted.label} asked.", [claim])
        if level is Proficiency.BASIC and all(one is claim for one in support):
            return verdict("to_check", f"{said}, which may not be enough.", [claim])
    elif wanted is not None and wanted > Proficiency.BASIC:
        return verdict("to_check", f"Stated, with no level; {wanted.label} asked.", support)
    elif is_language and all(re.search(r"[(:]", claim.text) for claim in support):
        return verdict("to_check", "Stated, but the level is unclear.", support)
    return verdict("met", "Stated.", support)


def _with_shared_level(claim: PersonClaim) -> list[str]:
    """In "English and Spanish, both fluent", the level is that of each."""
    is_shared = re.search(r"\b(?:both|all|amb[oa]s|fluent in|fluente em)\b", plain(claim.affirmed))
    is_single = len(levels_in(claim.affirmed, PROFICIENCY_WORDS)) == 1
    return [claim.affirmed] if is_shared and is_single else list_items(claim.affirmed)


def _judge_credential(
    requirement: Requirement, claims: Sequence[PersonClaim], line: Closeness | None
) -> RequirementMatch:
    """Met only when it is stated as held, by the person, and current."""
    options = [
        [one for one in option if not KIND_OF_CREDENTIAL.fullmatch(plain(one.word))] or option
        for option in requirement.options
    ]
    hits = _hits(options, claims)
    own = [
        (hit, standing_of(hit.option, hit.claim, requirement.text))
        for hit in hits
        if hit.mention > Mention.HANDLED or (hit.mention and hit.claim.kind == "education")
    ]
    # Using a product is not being certified in it.
    named = [(hit, standing) for hit, standing in own if _names_credential(hit.claim)]
    is_named_alone = not KIND_OF_CREDENTIAL.search(plain(requirement.text))
    whole = [
        (hit.claim, standing)
        for hit, standing in (own if is_named_alone else named)
        if hit.share == 1 or (hit.is_whole and hit.share > SOME_WORDS)
    ]
    denied = _denial(options, claims, loosely=is_outside(line))
    if held := [claim for claim, standing in whole if standing is Standing.HELD]:
        if lapsed := [claim for claim, standing in whole if standing is Standing.LAPSED]:
            return RequirementMatch("to_check", "Stated both as held and as lapsed.", (held[0], lapsed[0]))
        if not denied or held[0].kind == "education":
            return verdict("met", "Stated as held.", held)
    if denied:
        return verdict("missing", "Denied, or only wished for.", denied)
    for hit, standing in own:
        if standing in _NOT_HELD and hit.share >= SOME_WORDS and (hit.is_whole or not is_inside(line)):
            return verdict("missing", _NOT_HELD[standing], [hit.claim])
    if whole:
        return verdict("to_check", "Mentioned, but not plainly as held and current.", [whole[0][0]])
    for hit, standing in named:
        lacking = absent(hit.option, hit.claim.keys)
        is_other_grade = any(re.search(r"^\d+$|^[A-E]$| [A-E]$", one.word) for one in lacking)
        if standing is Standing.HELD and not is_other_grade and (is_inside(line) or hit.share >= SOME_WORDS):
            words = ", ".join(one.word for one in lacking)
            return verdict("to_check", f"One like it is held, with nothing on: {words}.", [hit.claim])
    if hits and hits[0].is_whole:
        reason = _DOUBTS[Mention.OTHERS] if hits[0].mention is Mention.OTHERS else "It is not stated as held."
        is_open = is_inside(line) and hits[0].mention > Mention.OTHERS
        return verdict("to_check" if is_open else "missing", reason, [hits[0].claim])
    names = [one.word for option in options for one in option if one.is_name]
    if spelled := [
        c for c in claims if is_inside(line) and any(initials_in(name, c.affirmed) for name in names)
    ]:
        return verdict("to_check", "These words may spell it out.", spelled)
    return verdict("missing", "It is not stated as held.")


def _names_credential(claim: PersonClaim) -> bool:
    after_name = re.fullmatch(r"(?:[A-Z][\w.'-]* ?){2,4}(?:, [A-Z][A-Z-]{1,7})+", claim.text)  # "Ann Lee, RN"
    return claim.kind == "education" or asks_for_credential(claim.text) or bool(after_name)


def _judge_degree(
    requirement: Requirement, wanted: Degree, claims: Sequence[PersonClaim], line: Closeness | None
) -> RequirementMatch:
    options = requirement.options or ((),)
    studied = [claim for claim in claims if _has_degree(claim, wanted)]
    in_field = [
        claim for claim in studied if any(share(option, _subject_of(claim)) == 1 for option in options)
    ]
    finished = [claim for claim in studied if not _is_unfinished(claim)]
    if held := [claim for claim in in_field if claim in finished or requirement.accepts_unfinished]:
        plainly = [claim for claim in held if not _has_unread_remark(claim) or requirement.accepts_unfinished]
        return (
            verdict("met", "Stated.", plainly)
            if plainly
            else verdict("to_check", "It may not be finished.", held)
        )
    unnamed = [
        claim
        for claim in claims
        if wanted <= Degree.BACHELOR
        and _is_unnamed_degree(claim)
        and any(share(option, claim.keys) == 1 for option in options)
    ]
    if complete := [
        claim for claim in unnamed if not _is_unfinished(claim) or requirement.accepts_unfinished
    ]:
        return verdict("to_check", "Studied, but no degree is named.", complete)
    near = [claim for claim in finished if any(share(option, keys_of(claim.entry)) for option in options)]
    if finished and (near or requirement.accepts_related):
        return verdict("to_check", "The degree is in another field, which may count.", near or finished)
    if is_inside(line) and re.search(
        r"equivalen\w+ (?:\w+ )?experien|experiencia equivalente", plain(requirement.text)
    ):
        return verdict("to_check", "No such degree is stated, but experience may count.")
    if in_field or unnamed:
        is_implied = wanted is Degree.HIGH_SCHOOL and levels_in((in_field or unnamed)[0].text, DEGREE_WORDS)[
            :1
        ] != [wanted]
        return verdict("to_check" if is_implied else "missing", "Not finished.", in_field or unnamed)
    if finished:
        return verdict("missing", "The degree is in another field.", finished)
    if wanted <= Degree.HIGH_SCHOOL and line is not None:
        return verdict("to_check", "Not stated, but résumés often leave it out.")
    return verdict("missing", f"No {wanted.label} degree is stated.")


def _subject_of(degree: PersonClaim) -> frozenset[str]:
    """Where an entry is about one degree, its subject may have a line of its own."""
    naming = [line for line in statements(degree.entry) if levels_in(line, DEGREE_WORDS)]
    is_alone = degree.kind == "education" and len(naming) == 1 and not concepts_of(degree.text)[1:]
    return keys_of(degree.entry) if is_alone else degree.keys


def _has_degree(claim: PersonClaim, wanted: Degree) -> bool:
    """The name of a school where one works is no diploma, nor is a degree of someone else's."""
    if (
        claim.job
        and claim.job.period
        and not re.search(r"\b(?:earned|completed|conclui|formei)", plain(claim.text))
    ):
        return False
    found = (
        match
        for level, pattern in DEGREE_WORDS.items()
        if level >= wanted
        for match in pattern.finditer(plain(claim.affirmed))
    )
    return any(not is_about_others(claim.affirmed, *match.span()) for match in found)


def _has_unread_remark(degree: PersonClaim) -> bool:
    """Words that the rules do not know follow it, and none says that it was completed."""
    told = plain(degree.text)
    is_undated_remark = re.search(r"[:;(] ?[a-z]+ \w+ \w", degree.text) and not re.search(r"\d{4}", told)
    is_contrasted = re.search(r"\b(?:but|though|mas|porem)\b", told)
    return bool(is_undated_remark or is_contrasted) and not _COMPLETED.search(told)


def _is_unfinished(claim: PersonClaim) -> bool:
    told = plain(f"{claim.text} {claim.remark}")
    years = [int(year) for year in re.findall(r"\b20\d\d\b", told)]
    is_ongoing = re.search(r"\d ?[-–—] ?(?:atual|present|now)", told)
    is_begun = _BEGUN.search(told) and not _COMPLETED.search(told)
    return bool(UNFINISHED.search(told) or is_ongoing or is_begun or max(years, default=0) > claim.today.year)


def _is_unnamed_degree(claim: PersonClaim) -> bool:
    """As in "Enfermagem - Universidade X (2016-2020)"."""
    told = plain(claim.text)
    is_at_university = re.search(r"universi|faculdade|college", plain(claim.entry))
    is_short = re.search(r"curso livre|course|certific|\d ?h\b|horas|hours", told)
    return (
        claim.kind == "education"
        and bool(is_at_university)
        and not (is_short or levels_in(told, DEGREE_WORDS))
    )

"""The verdict on a skill, a tool or a language. What a sentence has to show depends on the line of work."""

import re
from collections.abc import Sequence

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import keys_of, list_items
from sotu_tui.career.text.credentials import NOT_HELD, Standing, standing_of
from sotu_tui.career.text.hits import DENIED, DOUBTS, Hit, denials_of, hits_of, spelling_out
from sotu_tui.career.text.levels import PROFICIENCY_WORDS, Proficiency, levels_in
from sotu_tui.career.text.mentions import Mention
from sotu_tui.career.text.occupations import Closeness, closeness, is_inside, is_outside
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.career.text.verdicts import (
    SOME_WORDS,
    Option,
    RequirementMatch,
    Status,
    absent,
    satisfies,
    verdict,
)
from sotu_tui.career.text.vocabulary import ANY_WORK, CLASSIFIERS, KINDS_OF_TOOL, LANGUAGES
from sotu_tui.prose.negation import affirmed
from sotu_tui.prose.statements import is_english, plain

_COMMON_NOUN = re.compile(
    r"(?:ing|ions?|ments?|ship|ness|[ae]nce|ity|work|ics|cao|coes|mento|dade|agem|ia|nca)$"
)
_ACTION = re.compile(
    r"\w{3}(?:ing|cao|mento|[aei]r|ed)$|^(?:write|read|interpret|edit|set|calculate|prepare|perform)$"
)
# These are more than working with a thing, so the thing alone does not show them.
_DISTINCT_ACTION = re.compile(
    r"design|architect|audit|train|teach|supervis|lead|manag|repair|install|program|sell|negotiat|open|launch"
    r"|projet|trein|ensin|lider|geren|chefi|repar|consert|instal|vend|negoci|abert|implant|manuten|maint"
)
# A level of Excel is shown by what one does with it.
_SPREADSHEET_FEATURES = {
    Proficiency.ADVANCED: re.compile(r"\b(?:vba|macros?|power (?:query|pivot))\b"),
    Proficiency.INTERMEDIATE: re.compile(r"pivot|lookup|dinamicas?|proc[vx]"),
}
_CEFR = re.compile(r"\b[ABC][12]\b")
_COMMON_SKILL = "People can have this from any job, and a résumé often leaves it out."
_HAS_DENIAL = re.compile(r"\b(?:not|never|\w+n't|nao|nunca)\b")
_FEWEST_TOOLS = 4
FULL_RESUME = 12  # sentences


def judge_skill(
    requirement: Requirement, claims: Sequence[PersonClaim], line: Closeness | None
) -> RequirementMatch:
    hits = hits_of(requirement.options, claims)
    plainly = [hit for hit in hits if _shows(hit, requirement, line)]
    # Denying one alternative says nothing against another that is shown.
    denied = denials_of(
        [hit.option for hit in plainly] or requirement.options, claims, loosely=is_outside(line)
    )
    if affirmed(requirement.text) != requirement.text:
        denied = []  # "recipes without gluten" is asked for in the words of a denial
    if plainly and denied and line is not None and (not is_inside(line) or plainly[0].claim.kind == "skill"):
        return RequirementMatch("to_check", "Both stated and denied.", (plainly[0].claim, denied[0]))
    if plainly:
        return _judge_level(requirement, plainly)
    if denied:
        return verdict("missing", DENIED, denied)
    if hits and hits[0].is_whole and (standing := _standing(hits[0], requirement)) in NOT_HELD:
        is_study = standing is Standing.NOT_YET and not is_outside(line)
        return verdict("to_check" if is_study else "missing", NOT_HELD[standing], [hits[0].claim])
    if is_outside(line):
        return _judge_outsider(requirement, hits)
    if hits and hits[0].is_whole:
        return verdict("to_check", DOUBTS[hits[0].mention], [hits[0].claim])
    return _judge_unnamed(requirement, claims, hits, line)


def _shows(hit: Hit, requirement: Requirement, line: Closeness | None) -> bool:
    """Outside the line of work, only a sentence that gives all of it as the person's own does."""
    if hit.mention is Mention.SLIGHT or _standing(hit, requirement) is not Standing.HELD:
        return False
    if is_language(requirement) and levels_in(hit.claim.affirmed, PROFICIENCY_WORDS):
        return hit.is_whole and hit.mention > Mention.UNDONE
    if hit.mention < Mention.OWN and _HAS_DENIAL.search(plain(hit.claim.text)):
        return False  # the denial may be about this
    job = hit.claim.job
    if job and job.period and is_inside(line):  # what it shows depends on the job in which it was done
        near = closeness(job.title, requirement.role)
        line = line if is_inside(near) or (near and hit.mention >= Mention.PASSING) else Closeness.LOOSE
    if line is not None and not is_inside(line):
        lacking = absent(hit.option, hit.claim.keys)
        is_named = all(one is hit.option[0] or plain(one.word) in CLASSIFIERS for one in lacking)
        return hit.is_whole and hit.mention is Mention.OWN and (is_named or hit.share == 1)
    return hit.mention >= Mention.INCIDENTAL and (hit.is_whole or _has_its_gist(hit, requirement))


def _has_its_gist(hit: Hit, requirement: Requirement) -> bool:
    """A wordy requirement is seldom repeated in full. In the very job, most of its words will do."""
    job, lacking = hit.claim.job, absent(hit.option, hit.claim.keys)
    is_duty = (
        job
        and job.period
        and hit.claim.text not in job.title
        and is_inside(closeness(job.title, requirement.role))
    )
    telling = [one for one in hit.option if one not in lacking and not one.keys & keys_of(requirement.role)]
    is_most = len(telling) > 1 and hit.share > SOME_WORDS and requirement.required
    if (
        is_duty
        and is_most
        and not any(one.is_name or one.is_essential or one.narrows or one.word.isdigit() for one in lacking)
    ):
        return hit.mention >= Mention.PASSING
    return _has_its_object(hit, requirement.role)


def _has_its_object(hit: Hit, role: str) -> bool:
    """In the very job, "reconcile the ledgers" shows "balancing ledgers", whatever the verb."""
    action, job = hit.option[0], hit.claim.job
    is_duty = (
        job
        and job.period
        and hit.claim.text not in job.title
        and closeness(job.title, role) is Closeness.SAME
    )
    is_action = _ACTION.search(plain(action.word)) and not _DISTINCT_ACTION.match(plain(action.word))
    is_specific = not all(one.keys & keys_of(role) for one in hit.option[1:])
    is_only_lack = absent(hit.option, hit.claim.keys) == [action] and not (
        action.is_name or action.is_essential
    )
    return bool(is_duty and is_action and is_specific and is_only_lack) and hit.mention >= Mention.PASSING


def _standing(hit: Hit, requirement: Requirement) -> Standing:
    """A course can be unfinished, and a qualification can lapse. A task in a job can do neither."""
    is_task = hit.claim.job is not None and hit.claim.job.period is not None
    has_remark = re.search(r"\(|: |laps|expire|vencid", plain(hit.claim.text))
    if is_task or is_language(requirement) or not (hit.claim.kind == "education" or has_remark):
        return Standing.HELD
    standing = standing_of(hit.option, hit.claim, requirement.text)
    return Standing.HELD if standing is Standing.UNCLEAR and hit.claim.kind != "education" else standing


def _judge_outsider(requirement: Requirement, hits: Sequence[Hit]) -> RequirementMatch:
    """The posting's words count for nothing where the sentence is about other work, or other people's."""
    for hit in hits:
        names = [one for one in hit.option if one.is_name]
        is_near = hit.is_whole or (
            hit.share >= SOME_WORDS and len(hit.option) > 2 and not absent(names, hit.claim.keys)
        )
        is_near = is_near or (
            hit.mention >= Mention.PASSING
            and round(hit.share * len(hit.option)) > 1
            and not absent(names, hit.claim.keys)
        )
        has_name = bool(names) and not absent(names, hit.claim.keys) and not hit.option[0].opens_name
        if hit.mention >= Mention.SLIGHT and (is_near or has_name):
            reason = DOUBTS[hit.mention] if hit.is_whole else hit.lacking
            return verdict("to_check", reason, [hit.claim])
    if ANY_WORK.search(plain(requirement.text)):
        return verdict("to_check", _COMMON_SKILL)
    if hits and not hits[0].is_whole and hits[0].mention >= Mention.PASSING and not _has_name(hits[0].option):
        return verdict("to_check", hits[0].lacking, [hits[0].claim])  # it may be reworded
    if hits and hits[0].is_whole and is_language(requirement):
        return verdict("to_check", DOUBTS[hits[0].mention], [hits[0].claim])
    if hits and hits[0].is_whole:
        return verdict("missing", DOUBTS[hits[0].mention], [hits[0].claim])
    return verdict("missing", "No evidence.")


def _judge_unnamed(
    requirement: Requirement, claims: Sequence[PersonClaim], hits: Sequence[Hit], line: Closeness | None
) -> RequirementMatch:
    """No sentence has it in the posting's words, though one may in others."""
    for hit in hits:
        lacking = absent(hit.option, hit.claim.keys)
        has_name = any(one.is_name for one in hit.option if one not in lacking)
        is_other_thing = any(one.is_name for one in lacking) and (
            not (has_name or (line is not None and len(hit.option) > 2 and hit.share >= SOME_WORDS))
            or all(one.word.isdigit() for one in lacking)
        )
        # One ordinary word of two is no relation, unless it is the name that the other narrows.
        is_near = len(hit.option) > 2 or (has_name and not hit.option[0].opens_name)
        is_own = hit.mention >= Mention.INCIDENTAL and hit.share >= SOME_WORDS and is_near
        is_part = line is not None and (
            has_name or (hit.share >= SOME_WORDS and not hit.option[-1].word.isdigit())
        )
        if is_part or (not is_other_thing and (is_own or line is not None)):
            return verdict("to_check", hit.lacking, [hit.claim])
    if is_language(requirement):
        return _judge_unnamed_language(requirement, claims)
    if line is not None and (spelled := spelling_out(requirement.options, claims)):
        return verdict("to_check", "These words may spell it out.", spelled)
    if ANY_WORK.search(plain(requirement.text)):
        return verdict("to_check", _COMMON_SKILL)
    is_plain_name = _is_product if requirement.required else _has_name
    # Who does the job and lists no tools at all may have left out even its usual ones.
    lists_tools = sum(one.kind == "skill" for one in claims) >= _FEWEST_TOOLS or len(claims) < FULL_RESUME
    is_open = requirement.accepts_related or (
        requirement.required
        and is_inside(line)
        and (not lists_tools or re.search(r"\b[A-Z]{4,}\b", requirement.text) is not None)
    )
    if line is not None and (is_open or not all(map(is_plain_name, requirement.options))):
        jobs = (one for one in claims if one.job and closeness(one.job.title, requirement.role) >= line)
        reason = "Not stated in these words, but this line of work may include it."
        return RequirementMatch("to_check", reason, tuple(jobs)[:1], is_unmentioned=True)
    return verdict("missing", "No evidence.")


def _judge_unnamed_language(requirement: Requirement, claims: Sequence[PersonClaim]) -> RequirementMatch:
    text = " ".join(claim.text for claim in claims)
    written_in = keys_of("English" if is_english(text) else "Portuguese")
    if len(text.split()) > 50 and any(satisfies(option, written_in) for option in requirement.options):
        return verdict("to_check", "Not stated, but the résumé is written in it.")
    return verdict("missing", "No evidence.")


def is_language(requirement: Requirement) -> bool:
    return any(plain(one.word) in LANGUAGES for option in requirement.options for one in option)


def _has_name(option: Option) -> bool:
    """A lone word with a capital is taken for a name."""
    word = option[0].word
    is_lone_name = len(option) == 1 and word[0].isupper() and not _COMMON_NOUN.search(plain(word))
    is_kind = any(plain(one.word) in KINDS_OF_TOOL for one in option)
    return (is_lone_name or any(one.is_name and not one.word.islower() for one in option)) and not is_kind


def _is_product(option: Option) -> bool:
    """A product has no other words, and so is missing where it is not named."""
    return _has_name(option) and (
        len(option) == 1
        or all(one.is_name or one.opens_name or plain(one.word) in CLASSIFIERS for one in option)
    )


def _judge_level(requirement: Requirement, hits: Sequence[Hit]) -> RequirementMatch:
    wanted, support = requirement.proficiency, [hit.claim for hit in hits]
    stated = [
        (levels, hit.claim)
        for hit in hits
        for piece in _with_shared_level(hit.claim)
        if satisfies(hit.option, keys_of(piece)) and (levels := levels_in(piece, PROFICIENCY_WORDS))
    ]
    stated = stated or [
        ([level], hit.claim)
        for hit in hits
        for level, features in _SPREADSHEET_FEATURES.items()
        if wanted
        and level >= wanted
        and plain(hit.option[0].word) == "excel"
        and features.search(plain(hit.claim.affirmed))
    ]
    if stated:
        (level, *higher), claim = max(stated, key=lambda pair: pair[0])
        said = f"{level.label.capitalize()} stated"
        if wanted is not None:
            is_open = any(one >= wanted for one in higher)
            status: Status = "met" if level >= wanted else "to_check" if is_open else "missing"
            held, asked = (_CEFR.findall(text) for text in (claim.text, requirement.text))
            if status == "met" and held and asked and max(held) < min(asked):
                return verdict("missing", f"{max(held)} stated; {min(asked)} asked.", [claim])
            return verdict(status, f"{said}; {wanted.label} asked.", [claim])
        if level is Proficiency.BASIC and all(one is claim for one in support):
            return verdict("to_check", f"{said}, which may not be enough.", [claim])
    elif wanted is not None and wanted > Proficiency.BASIC:
        return verdict("to_check", f"Stated, with no level; {wanted.label} asked.", support)
    elif is_language(requirement) and all(re.search(r"[(:,]| [-–] ", claim.text) for claim in support):
        return verdict("to_check", "Stated, but the level is unclear.", support)
    return verdict("met", "Stated.", support)


def _with_shared_level(claim: PersonClaim) -> list[str]:
    """In "English and Spanish, both fluent", the level is that of each."""
    is_shared = re.search(r"\b(?:both|all|amb[oa]s|fluent in|fluente em)\b", plain(claim.affirmed))
    is_single = len(levels_in(claim.affirmed, PROFICIENCY_WORDS)) == 1
    return [claim.affirmed] if is_shared and is_single else list_items(claim.affirmed)

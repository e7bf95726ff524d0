"""The verdict on a degree: its level, its field, and whether it was finished."""

import re
from collections.abc import Sequence

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import concepts_of
from sotu_tui.career.text.credentials import is_not_held
from sotu_tui.career.text.levels import BEGUN, DEGREE_WORDS, UNFINISHED, Degree, levels_in
from sotu_tui.career.text.mentions import is_about_others
from sotu_tui.career.text.occupations import Closeness, is_inside, is_outside, names_occupation
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.career.text.verdicts import Option, RequirementMatch, verdict
from sotu_tui.prose.statements import plain, statements

# Subjects that count as related to each other.
_FAMILIES = {
    name: re.compile(rf"\b(?:{words})")
    for name, words in {
        "computing": r"comput|software|informa(?:tion|tica|cao)|sistemas|ti\b|cyber|ciber|data sci|dados"
        r"|redes",
        "business": r"business|administra|gestao|management|financ|account|contab|econom|commerce|comercio"
        r"|marketing|logisti|supply|human resources|recursos humanos",
        "engineering": r"engineer|engenharia|mechanic|mecanic|mecatron|electr|eletr|automa|edificac|civil",
        "mathematics": r"math|matemat|statisti|estatisti|physics|fisica\b|actuar|atuari",
        "science": r"biolog|chemi|quimic|bioquim|biochem|environment|ambient|agron|geolog|microbio",
        "health": r"nurs|enferm|medic|pharm|farmac|therap|fisioter|nutri|health|saude|odont|dental|kinesi",
        "education": r"teaching|pedagog|childhood",
        "communication": r"comunica|communica|journal|jornal|publicidade|advertis|public relations|letras",
        "society": r"psycholog|psicolog|sociolog|social|histor|geogra|politic|philosoph|filosof",
        "law": r"law\b|direito|legal|juridic",
        "design": r"design|arquitet|architect|fine arts|artes",
        "hospitality": r"hospitality|hotel|turismo|tourism|gastronom|culinary",
    }.items()
}
_COMPLETED = re.compile(
    r"\b(?:completed?|finished|graduated|earned|awarded|conferred|conclui\w*|complet[oa]|terminei|formei"
    r"|formad[oa]|finalizad[oa]|diplomad[oa]|colacao)\b"
)
_SCHOOL = re.compile(r"universi|faculdade|college|institut|polytechnic")
_OF_ANY_DEGREE = re.compile(
    r"diploma|program(?:me)?|college|university|institution|curso|graduation|mec|plena|ser|four|year"
    r"|tertiary|post|secondary|undergraduate|qualification|hire|ensino"
)
NOT_FINISHED = "Not finished."
_SAME_SUBJECT = 6  # letters, as in "Economia" and "Econômicas"


def judge_degree(
    requirement: Requirement, wanted: Degree, claims: Sequence[PersonClaim], line: Closeness | None
) -> RequirementMatch:
    subjects = (
        [one for one in option if not _OF_ANY_DEGREE.fullmatch(plain(one.word))]
        for option in requirement.options
    )
    options = [one for one in subjects if one and wanted > Degree.HIGH_SCHOOL] or [[]]
    studied = [claim for claim in claims if _has_degree(claim, wanted)]
    finished = [claim for claim in studied if requirement.accepts_unfinished or not is_unfinished(claim)]
    families = _families(requirement.text)
    in_field = [claim for claim in studied if any(_share(one, _subject_of(claim)) == 1 for one in options)]
    related = [claim for claim in finished if families & _families(_subject_of(claim))]
    held = [claim for claim in in_field if claim in finished]
    if not held and requirement.accepts_related:
        held = [claim for claim in related if len(_families(_subject_of(claim))) == 1 and is_inside(line)]
    if held:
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
        and any(_share(one, claim.text) == 1 for one in options)
    ]
    if complete := [claim for claim in unnamed if not is_unfinished(claim) or requirement.accepts_unfinished]:
        return verdict("to_check", "Studied, but no degree is named.", complete)
    if is_inside(line) and re.search(
        r"equivalen\w+ (?:\w+ )?experien|experiencia equivalente", plain(requirement.statement)
    ):
        return verdict("to_check", "No such degree is stated, but experience may count.")
    if begun := in_field or unnamed:
        is_implied = wanted <= Degree.HIGH_SCHOOL and levels_in(begun[0].text, DEGREE_WORDS)[:1] != [wanted]
        return verdict("to_check" if is_implied else "missing", NOT_FINISHED, begun)
    near = [claim for claim in finished if any(_share(option, _subject_of(claim)) for option in options)]
    is_unknown = not families or any(not _families(_subject_of(claim)) for claim in finished)
    may_count = (requirement.accepts_related and (is_unknown or related or is_inside(line))) or (
        requirement.required and is_inside(line) and (is_unknown or related)
    )
    if finished and (near or may_count):
        return verdict("to_check", "The degree is in another field, which may count.", near or finished)
    if wanted <= Degree.HIGH_SCHOOL and line is not None:
        return verdict("to_check", "Not stated, but résumés often leave it out.")
    # A degree may go by a name that the rules do not know, or be told in a sentence.
    schooled = [one for one in claims if _SCHOOL.search(plain(one.affirmed)) and not is_unfinished(one)]
    in_subject = [
        one for one in schooled if any(option and _share(option, one.affirmed) == 1 for option in options)
    ]
    is_specific = re.search(
        r"bachelor|master|doctor|ph\.?d|mestr|doutor|pos|especializ|mba|four", plain(requirement.text)
    )
    unread = [one for one in in_subject if not (is_specific and levels_in(one.text, DEGREE_WORDS))]
    if requirement.required and not is_outside(line):
        unread += [
            one for one in schooled if one.kind == "education" and not levels_in(one.entry, DEGREE_WORDS)
        ]
    if unread:
        return verdict("to_check", "Studied, but the degree is unclear.", unread)
    if finished:
        return verdict("missing", "The degree is in another field.", finished)
    return verdict("missing", f"No {wanted.label} degree is stated.")


def _families(text: str) -> set[str]:
    return {name for name, pattern in _FAMILIES.items() if pattern.search(plain(text))}


def _share(option: Option, subject: str) -> float:
    named = concepts_of(subject.lower())
    keys = {key for one in (*named, *concepts_of(subject)) for key in one.keys}
    keys |= {plain(one.word)[:_SAME_SUBJECT] for one in named}
    held = [bool(keys & {*one.keys, plain(one.word)[:_SAME_SUBJECT]}) for one in option]
    return sum(held) / len(held) if held else 1.0


def _subject_of(degree: PersonClaim) -> str:
    """Where an entry is about one degree, its subject may have a line of its own."""
    naming = [line for line in statements(degree.entry) if levels_in(line, DEGREE_WORDS)]
    is_alone = degree.kind == "education" and len(naming) == 1 and not concepts_of(degree.text)[1:]
    return degree.entry if is_alone else degree.affirmed


def _has_degree(claim: PersonClaim, wanted: Degree) -> bool:
    """The name of a school where one works is no diploma, nor is a degree of someone else's."""
    is_earned = re.search(
        r"\b(?:earned|completed|graduated|diploma|conclui|formei|formad|colei|terminei)", plain(claim.text)
    )
    # Under a line of dates, a degree looks like a job.
    words = claim.text.split()
    opens = (levels_in(" ".join(words[:2]), DEGREE_WORDS) and not names_occupation(claim.text)) or (
        levels_in(" ".join(words[:3]), DEGREE_WORDS) and _SCHOOL.search(plain(claim.text))
    )
    if claim.job and claim.job.period and not (is_earned or opens):
        return False
    found = (
        match
        for level, pattern in DEGREE_WORDS.items()
        if level >= wanted
        for match in pattern.finditer(plain(claim.affirmed))
    )
    is_listed = claim.kind == "education" and not claim.text.endswith(".")
    return any(is_listed or not is_about_others(claim.affirmed, *match.span()) for match in found)


def _has_unread_remark(degree: PersonClaim) -> bool:
    """Words that the rules do not know go with it, and none says that it was completed."""
    told = plain(degree.text)
    is_remark = re.search(r"(?:[:;(,]|\d\.| [-–—|]) ?[a-z]+ [a-z\d]+ [a-z]", degree.text)
    is_contrasted = re.search(r"\b(?:but|though|mas|porem)\b", told)
    is_qualified = is_remark and not re.search(
        r"honou?rs|laude|minor|major|concentration|enfase|gpa|diploma", told
    )
    return bool(is_qualified or is_contrasted or is_not_held(told)) and not _COMPLETED.search(told)


def is_unfinished(claim: PersonClaim) -> bool:
    told = plain(f"{claim.text} {claim.remark}")
    years = [int(year) for year in re.findall(r"\b20\d\d\b", told)]
    is_ongoing = re.search(
        r"\d ?[-–—] ?(?:atual|present|now)|\d ?%|\bof \d+ \w+|\bde \d+ (?:sem|per|mod)", told
    )
    is_begun = BEGUN.search(told) and not _COMPLETED.search(told)
    return bool(UNFINISHED.search(told) or is_ongoing or is_begun or max(years, default=0) > claim.today.year)


def _is_unnamed_degree(claim: PersonClaim) -> bool:
    """As in "Enfermagem - Universidade X (2016-2020)"."""
    told = plain(claim.text)
    is_short = re.search(r"curso livre|course|class(?:es)?\b|certific|\d ?h\b|horas|hours", told)
    is_at_school = claim.kind == "education" and _SCHOOL.search(plain(claim.entry))
    return bool(is_at_school) and not (is_short or levels_in(told, DEGREE_WORDS))

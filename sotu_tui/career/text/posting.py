"""A job posting as its role and its requirements, read from its sections and from how it asks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from sotu_tui.career.text.concepts import list_items
from sotu_tui.career.text.credentials import asks_for_credential
from sotu_tui.career.text.cues import (
    ASKS,
    OPTIONAL,
    PERK,
    REQUIRED,
    asks_outright,
    demands,
    is_about_employer,
    is_demand,
)
from sotu_tui.career.text.headings import ASKING, Section
from sotu_tui.career.text.levels import Seniority, seniorities_in
from sotu_tui.career.text.requirements import Requirement, requirements_in
from sotu_tui.career.text.roles import ANYONE, hiring_in, take_role
from sotu_tui.career.text.sections import Placed, placed_sentences
from sotu_tui.prose.statements import TextLine, plain, text_lines

_ABOUT_THE_DEAL = re.compile(
    r"\b(?:salari\w+|salary|beneficios?|benefits|oferecemos|we offer|vale[- ]\w+|a combinar"
    r"|nao informad\w+|somos|we are an?|fundada|founded|candidate-se|apply|envie|ignore|clt|remot[oae]"
    r"|hibrid[oa]|hybrid|presencial|on-?site|full[- ]time|part[- ]time|fictitious|ficticia)\b|r?\$ ?\d"
    r"|https?://"
)
_ADDRESSES = re.compile(
    r"\b(?:you(?:'ll| will)?|candidates?|applicants?|person|voce|candidat[oa]|pessoa)(?: \w+){0,2}"
    r" (?:should|(?:will )?ha(?:ve|s)|brings?|holds?|knows?|tem|tenha|possui|domina|sabe|conhece|traz)\b"
    r"|\b(?:someone|somebody|alguem) (?:who|with|que|com)\b"
)
_EMPLOYER_SPEAKS = re.compile(
    r"(?:our|noss[oa]s?|we(?:'ll| will| offer| provide| pay)|oferecemos|if you (?!have|hold|know|can))\b"
    r"|\(.*\)$|.*(?:\w@\w|https?://|\?$)|(?:up to |r)?[$£€] ?\d"
)
_OPENS_WITH_LENGTH = re.compile(
    r"(?:at least |(?:a )?minimum (?:of )?|(?:no )?minimo (?:de )?|pelo menos )?\S+ (?:years|anos)\b(?! later"
    r"| ago| depois| atras)"
)
_YOU = re.compile(
    r"(?:and |e )?(?:you(?:'ve|'re)?|voce)\b(?!'ll| (?:will|would|vai|ira|can expect|get|tera))"
)
_THE_PERSON = re.compile(r"(?:the|our|[oa]) (?:\w+ )?(?:person|candidat\w+|applicant|pessoa)\b")
_HAS_VERB = re.compile(
    r"(?<!that)(?<!which)(?<!who)(?<!que)(?<!you)(?<!voc[eê])(?<!as) (?:is|are|was|were|é|são|será|serão|foi"
    r"|fica|ficam) "
)
_REMARK = re.compile(
    r"^(?:is|are|was|will|it|they|this|that|there|nao|isso)\b|\b(?:we|we'll|us|nos (?:\w+mos)|(?!mini|ulti"
    r"|mes|ter|insu|consu|ra|ani|proxi|oti|maxi)\w{3,}[aei]mos)\b"
)
_MENU = re.compile(
    r"skip to|sign in|log ?in|cookies|^home [>›/]|^inicio [>›/]|ir para o conteudo|cadastre-se"
)
_OTHER_JOBS = re.compile(
    r"(?:people also viewed|(?:similar|related|recommended|more|other) (?:jobs|roles|openings)(?: \w+){0,3}"
    r"|vagas (?:semelhantes|similares|relacionadas|recomendadas|parecidas)|outras vagas|veja tambem):?"
)
_LONGEST_ITEM = 5  # words
_FEWEST_IN_A_LIST = 4
_FULL_LENGTH = 600  # characters


@dataclass(frozen=True, slots=True)
class Posting:
    role: str  # empty when the posting names none
    seniority: Seniority | None  # the lowest that it accepts
    requirements: tuple[Requirement, ...]


def read_posting(text: str) -> Posting:
    """Beside a list of requirements, duties and prose add only what they ask for outright."""
    lines = _without_page_furniture(text_lines(text))
    role, found = take_role(list(placed_sentences(lines)), lines)
    is_full = len(text) > _FULL_LENGTH or sum(_is_told(one) and asks_outright(one.text) for one in found) > 2
    asking = _asked_in_full(found) if is_full else []
    requirements: dict[str, Requirement] = {}
    for placed, part, is_certain in asking or _asked_in_brief(found, lines, is_full=is_full):
        if placed.text.endswith(":") and not is_demand(_without_cues(placed.text)):
            continue  # it only leads in to a list
        is_required = placed.section not in (Section.OPTIONAL, Section.UNSURE)
        for one in requirements_in(part, placed.text, placed.line, is_required):
            is_remark = _is_remark(one.text)
            if (is_remark or (asking and not is_certain and _is_told(placed))) and not _names_a_thing(one):
                continue
            is_sure = is_certain or _asks_by_itself(one, placed)
            requirement = replace(one, role=role, is_certain=is_sure and not is_remark)
            earlier = requirements.setdefault(plain(one.text), requirement)
            if (requirement.is_certain, requirement.required) > (earlier.is_certain, earlier.required):
                requirements[plain(one.text)] = requirement
    levels = seniorities_in(" | ".join([role, *(one.text for one in found if one.section is Section.ROLE)]))
    return Posting(role, min(levels, default=None), tuple(requirements.values()))


class Asking(NamedTuple):
    placed: Placed
    part: str  # of its sentence
    is_certain: bool


def _names_a_thing(asked: Requirement) -> bool:
    return is_demand(asked.text) or (not _is_remark(asked.text) and _has_name(asked))


def _has_name(asked: Requirement) -> bool:
    return any(one.is_name for option in asked.options for one in option)


def _asks_by_itself(asked: Requirement, placed: Placed) -> bool:
    """Where the layout leaves it open, only a person has a licence or a degree, and no perk is a tool."""
    if PERK.search(plain(placed.text)):
        return False
    if placed.section is Section.UNSURE:
        return is_demand(asked.text) or _has_name(asked) or asked.text.isupper()
    return bool(_YOU.match(plain(placed.text))) and (asked.is_credential or asked.degree is not None)


def _is_told(placed: Placed) -> bool:
    return placed.section in (Section.PROSE, Section.DUTIES)


def _asked_in_full(found: list[Placed]) -> list[Asking]:
    """A whole posting says much else, so a sentence outside its lists has to ask in so many words."""
    has_list = sum(one.section is Section.REQUIRED for one in found) >= _FEWEST_IN_A_LIST
    told = {one for one in found if _is_told(one) and not is_about_employer(one.text)}
    asking_lines = {one.line for one in told if asks_outright(one.text) or _is_shaped_as_demand(one.text)}
    asking = []
    for one in found:
        folded, hiring = plain(one.text), hiring_in(one.text)
        part = hiring.asks if hiring and hiring.role else one.text
        if one.section in (*ASKING, Section.UNSURE) and not _employer_speaks(folded):
            part = part if folded.startswith(("we", "busc", "proc")) else one.text
            asking.append(Asking(one, part, one.section is not Section.UNSURE))
        elif (
            one.section is Section.OTHER
            and (not has_list or folded.startswith("must"))
            and _must_have(one.text)
        ):
            asking.append(Asking(one, part, is_certain=True))
        elif one not in told:
            continue
        elif asks_outright(one.text):
            is_plain = is_demand(_without_cues(one.text)) or not (
                has_list or PERK.search(OPTIONAL.sub("", folded))
            )
            if is_plain or not (has_list and one.section is Section.DUTIES):
                asking.append(Asking(one, part, is_plain))
        elif hiring and hiring.role and (hiring.is_demand or plain(hiring.role) in ANYONE):
            if is_demand(part) or (not has_list and plain(hiring.role) in ANYONE):
                asking.append(Asking(one, part, not has_list))
        elif _is_shaped_as_demand(one.text):
            if not has_list or one.section is Section.PROSE:
                asking.append(Asking(one, one.text, not has_list or bool(ASKS.match(folded))))
        elif not has_list and one.line in asking_lines and _may_ask(one.text):
            asking.append(Asking(one, one.text, demands(one.text) or bool(_YOU.match(folded))))
    return asking if len(asking) > 1 else []


def _is_shaped_as_demand(sentence: str) -> bool:
    """As in "Experience with SQL", "You have a degree" and "Two years as a cook"."""
    folded, opening = plain(sentence), " ".join(sentence.split()[:4])
    is_addressed = _ADDRESSES.search(folded) and (
        is_demand(sentence) or _YOU.match(folded) or _THE_PERSON.match(folded)
    )
    is_measure = demands(opening) or _OPENS_WITH_LENGTH.match(folded)
    is_opened = ASKS.search(plain(opening)) or (is_measure and not _HAS_VERB.search(sentence))
    return bool(is_opened or is_addressed) and not (PERK.search(folded) and not ASKS.search(folded))


def _must_have(sentence: str) -> bool:
    return (
        asks_outright(sentence)
        and is_demand(_without_cues(sentence))
        and not (is_about_employer(sentence) or PERK.search(plain(sentence)))
    )


def _may_ask(sentence: str) -> bool:
    """For a sentence in a paragraph whose other sentences ask."""
    folded = plain(sentence)
    has_acronym = re.search(r"\b[A-Z]{2,}\d*\b", sentence) and not sentence.isupper()
    return bool(_YOU.match(folded) or ((is_demand(sentence) or has_acronym) and not PERK.search(folded)))


def _is_remark(text: str) -> bool:
    """A piece with a subject and a verb of its own is not the name of something to have."""
    text = re.sub(r"\(.*\)", "", text)
    is_clause = _HAS_VERB.search(text) and not (_YOU.match(plain(text)) or ASKS.search(plain(text)))
    return bool(_REMARK.search(plain(text)) or is_clause) or not re.search(r"[^\W\d]", text)


def _employer_speaks(folded: str) -> bool:
    is_offer = folded.startswith("if you") and OPTIONAL.search(folded)
    return bool(_EMPLOYER_SPEAKS.match(folded)) and not is_offer


def _without_cues(sentence: str) -> str:
    return REQUIRED.sub(lambda cue: " " * len(cue[0]), plain(sentence))


def _asked_in_brief(found: list[Placed], lines: list[TextLine], *, is_full: bool) -> Iterator[Asking]:
    """A note of a few lines may be nothing but its requirements. In a whole posting, that is a guess."""
    has_list = any(one.section is Section.REQUIRED for one in found)
    for one in _without_narrative(found, lines):
        folded = plain(one.text)
        if one.section in (*ASKING, Section.UNSURE):
            if not _employer_speaks(folded):
                yield Asking(one, one.text, one.section is not Section.UNSURE)
        elif (
            not _is_told(one)
            or (is_full and is_about_employer(one.text))
            or (
                has_list
                and one.section is Section.DUTIES
                and not (ASKS.search(folded) or asks_for_credential(one.text))
            )
        ):
            continue
        elif hiring := hiring_in(one.text):
            if not has_list or hiring.is_demand:
                yield Asking(one, hiring.asks, not is_full or hiring.is_demand)
        elif asks_outright(one.text) or (
            not has_list and (ASKS.search(folded) or not _ABOUT_THE_DEAL.search(folded))
        ):
            yield Asking(one, one.text, not is_full or demands(one.text))


def _without_page_furniture(lines: list[TextLine]) -> list[TextLine]:
    """A page copied from a job board has menus above the posting, and other jobs below it."""
    end = next(
        (place for place, line in enumerate(lines) if place and _OTHER_JOBS.fullmatch(plain(line.text))), None
    )
    menus = [place for place, line in enumerate(lines[:8]) if _MENU.search(plain(line.text))]
    return lines[max(menus, default=-1) + 1 if len(menus) > 1 else 0 : end]


def _without_narrative(found: list[Placed], lines: list[TextLine]) -> list[Placed]:
    """Where prose asks outright, the lines under the title and its other long sentences ask for nothing."""
    asking = [one.line for one in found if one.section is Section.PROSE and demands(one.text)]
    if not asking:
        return found
    body = next((line.number for line in lines[1:] if line.after_blank), 0)
    byline = range(lines[0].number + 1, body) if asking[0] >= body else range(0)
    bullets = {line.number for line in lines if line.is_bullet}

    def is_narrative(one: Placed) -> bool:
        if one.line in bullets or demands(one.text) or OPTIONAL.search(plain(one.text)):
            return False
        return one.line in byline or any(len(item.split()) > _LONGEST_ITEM for item in list_items(one.text))

    return [
        one for one in found if one.section is not Section.PROSE or not is_narrative(one) or _lists(one.text)
    ]


def _lists(sentence: str) -> bool:
    """True for "We need Python and SQL" and "We need a nurse with a licence", but not for a job's purpose."""
    hiring = hiring_in(sentence)
    return hiring is not None and (hiring.is_demand or not hiring.role)

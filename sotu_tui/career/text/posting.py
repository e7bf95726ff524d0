"""A job posting as its role and its requirements, read from its sections and from how it asks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from sotu_tui.career.text.concepts import list_items
from sotu_tui.career.text.credentials import asks_for_credential
from sotu_tui.career.text.cues import ASKS, OPTIONAL, PERK, asks_outright, demands, is_about_employer
from sotu_tui.career.text.levels import Seniority, seniorities_in
from sotu_tui.career.text.occupations import names_occupation
from sotu_tui.career.text.requirements import Requirement, requirements_in
from sotu_tui.career.text.sections import ASKING, Placed, Section, placed_sentences
from sotu_tui.prose.statements import TextLine, plain, text_lines

_ABOUT_THE_DEAL = re.compile(
    r"\b(?:salari\w+|salary|beneficios?|benefits|oferecemos|we offer|vale[- ]\w+|a combinar"
    r"|nao informad\w+|somos|we are an?|fundada|founded|candidate-se|apply|envie|ignore|clt|remot[oae]"
    r"|hibrid[oa]|hybrid|presencial|on-?site|full[- ]time|part[- ]time|fictitious|ficticia)\b|r?\$ ?\d"
    r"|https?://"
)
_ADDRESSES = re.compile(
    r"\b(?:you(?:'ll| will)?|candidates?|applicants?|person|voce|candidat[oa]|pessoa)(?: \w+){0,2}"
    r" (?:should|ha(?:ve|s)|brings?|holds?|knows?|tem|tenha|possui|domina|sabe|conhece|traz)\b"
    r"|\b(?:someone|somebody|alguem) (?:who|with|que|com)\b"
)
_EMPLOYER_SPEAKS = re.compile(
    r"(?:our|noss[oa]s?|we(?:'ll| will| offer| provide| pay)|oferecemos|if you (?!have|hold|know|can))\b"
    r"|\(.*\)$|.*(?:\w@\w|https?://|[$£€] ?\d.*(?:hour|year|month|mes|hora)|\?$)"
)
# A piece with a subject and verb of its own is a remark, and not the name of something to have.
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
_HIRING = re.compile(
    r"\b(?:busca(?:mos|ndo)?|procura(?:mos|ndo)?|contrata(?:mos|ndo)?|precisa(?:mos|-se)? de|vaga (?:de|para)"
    r"|hiring|looking for|seeking|seeks|we need|needs|recruiting)\b:? (?:(?:an?|uma?|um\(a\)) )?"
)
_ROLE_END = re.compile(r" (?:com|with|who|que|para|to|for) (?![^()]*\))|[:,] (?![^()]*\))")
_JOINING = re.compile(
    r" (?:to join|para (?:integrar|compor|fazer parte|se juntar))\b.*?(?= (?:who|que|with) |$)"
)
_ANYONE = ("pessoa", "alguem", "profissional", "someone", "somebody", "person")
_LONGEST_ITEM = 5  # words
_LONGEST_TITLE = 14
_TITLE_WITHIN = 6  # sentences
_FULL_LENGTH = 600  # characters


class Hiring(NamedTuple):
    role: str
    asks: str
    is_demand: bool  # "with X", as against the purpose of the job


@dataclass(frozen=True, slots=True)
class Posting:
    role: str  # empty when the posting names none
    seniority: Seniority | None  # the lowest that it accepts
    requirements: tuple[Requirement, ...]


def read_posting(text: str) -> Posting:
    """Beside a list of requirements, duties and prose add only what they ask for outright."""
    lines = _without_page_furniture(text_lines(text))
    role, found = _take_role(list(placed_sentences(lines)))
    is_full = len(text) > _FULL_LENGTH or sum(_is_told(one) and asks_outright(one.text) for one in found) > 2
    asking = _asked_in_full(found) if is_full else []
    requirements: dict[str, Requirement] = {}
    for placed, part, is_certain in asking or _asked_in_brief(found, lines, is_full=is_full):
        for one in requirements_in(part, placed.text, placed.line, placed.section is not Section.OPTIONAL):
            is_remark = _REMARK.search(plain(re.sub(r"\(.*\)", "", one.text))) or not re.search(
                r"[^\W\d]", one.text
            )
            if is_remark and not demands(one.text):
                continue
            requirement = replace(one, role=role, is_certain=is_certain and not is_remark)
            earlier = requirements.setdefault(plain(one.text), requirement)
            if (requirement.is_certain, requirement.required) > (earlier.is_certain, earlier.required):
                requirements[plain(one.text)] = requirement
    levels = seniorities_in(" | ".join([role, *(one.text for one in found if one.section is Section.ROLE)]))
    return Posting(role, min(levels, default=None), tuple(requirements.values()))


class Asking(NamedTuple):
    placed: Placed
    part: str  # of its sentence
    is_certain: bool


def _is_told(placed: Placed) -> bool:
    return placed.section in (Section.PROSE, Section.DUTIES)


def _asked_in_full(found: list[Placed]) -> list[Asking]:
    """A whole posting says much else, so a sentence outside its lists has to ask in so many words."""
    has_list = sum(one.section is Section.REQUIRED for one in found) > 1
    told = [one for one in found if _is_told(one) and not is_about_employer(one.text)]
    asking_lines = {one.line for one in told if asks_outright(one.text)}
    asking = []
    for one in found:
        folded, hiring = plain(one.text), _hiring_in(one.text)
        if one.section in (*ASKING, Section.UNSURE) and not _employer_speaks(folded):
            part = (
                hiring.asks
                if hiring and hiring.role and folded.startswith(("we", "busc", "proc"))
                else one.text
            )
            asking.append(Asking(one, part, one.section is not Section.UNSURE))
        elif one not in told:
            continue
        elif asks_outright(one.text):
            is_plain = demands(_without_cues(folded)) or not (has_list or PERK.search(folded))
            if is_plain or not (has_list and one.section is Section.DUTIES):
                asking.append(Asking(one, hiring.asks if hiring and hiring.role else one.text, is_plain))
        elif hiring and hiring.role and (hiring.is_demand or plain(hiring.role) in _ANYONE):
            if demands(hiring.asks) or (not has_list and plain(hiring.role) in _ANYONE):
                asking.append(Asking(one, hiring.asks, not has_list))
        elif not has_list and not PERK.search(folded):
            if ASKS.search(" ".join(folded.split()[:3])) or _ADDRESSES.search(folded):
                asking.append(Asking(one, one.text, demands(one.text) or one.line in asking_lines))
            elif one.line in asking_lines and (demands(one.text) or _names_something(one.text)):
                asking.append(Asking(one, one.text, is_certain=False))
    return asking if len(asking) > 1 else []


def _employer_speaks(folded: str) -> bool:
    is_offer = folded.startswith("if you") and OPTIONAL.search(folded)
    return bool(_EMPLOYER_SPEAKS.match(folded)) and not is_offer


def _names_something(sentence: str) -> bool:
    return bool(re.search(r"\b[A-Z]{2,}\d*\b", sentence)) and not sentence.isupper()


def _without_cues(folded: str) -> str:
    return re.sub(
        r"\b(?:must|need\w*|requir\w+|essential|precis\w+|necessari\w+|exig\w+|deve\w*)\b", "", folded
    )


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
        elif hiring := _hiring_in(one.text):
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
    hiring = _hiring_in(sentence)
    return hiring is not None and (hiring.is_demand or not hiring.role)


def _take_role(found: list[Placed]) -> tuple[str, list[Placed]]:
    """The role is labelled, or is the title line, or follows "we are hiring"."""
    for place, (section, sentence, _) in enumerate(found[:_TITLE_WITHIN]):
        if not names_occupation(sentence):
            continue
        if section is Section.ROLE:
            return sentence.rstrip("."), found[place:] if found[0].text.isupper() else found
        is_title = not sentence.endswith(".") and len(sentence.split()) <= _LONGEST_TITLE
        if section is Section.PROSE and is_title and not _HIRING.search(plain(sentence)):
            if place and not names_occupation(found[0].text):  # the employer's name came first
                return sentence, found[place + 1 :]
            break
    if found and found[0].section is Section.PROSE and not _HIRING.search(plain(first := found[0].text)):
        end = _ROLE_END.search(plain(first))
        title = first[: end.start()] if end else first
        is_title_line = len(found) > 1 and found[1].line != found[0].line and not first.endswith(".")
        has_more = " " in first or any(one.section is not Section.PROSE for one in found)
        is_named = seniorities_in(title) or names_occupation(first if is_title_line else title)
        if is_named or (is_title_line and not end and has_more and not _role_told(found, is_named=True)):
            if end and (not is_title_line or end[0] in (" com ", " with ")):
                return title, [found[0]._replace(text=first[end.end() :]), *found[1:]]
            return first.rstrip("."), found[1:]
    return _role_told(found, is_named=True) or _role_told(found, is_named=False), found


def _role_told(found: list[Placed], *, is_named: bool) -> str:
    """`is_named` asks for an occupation that the rules know."""
    for section, sentence, _ in found:
        role = sentence if section is Section.ROLE else ""
        if section not in ASKING and not role and (hiring := _hiring_in(sentence)):
            role = hiring.asks if plain(hiring.role) in _ANYONE and not is_named else hiring.role
        if role and (names_occupation(role) or not is_named):
            return role.rstrip(".")
    return ""


def _hiring_in(sentence: str) -> Hiring | None:
    """A role is named in "We need a nurse with ICU experience", and none in "We need Python and SQL"."""
    folded = plain(sentence)
    if (verb := _HIRING.search(folded)) is None:
        return None
    end = _ROLE_END.search(folded, verb.end())
    head = folded[verb.end() : end.start() if end else None]
    is_introduced = bool(re.search(r"\b(?:an?|uma?|vaga \w+) $", verb[0])) or (
        end and end[0] not in (", ", ": ")
    )
    could_be_role = is_introduced and not demands(head) and not re.search(" and | e ", head)
    if not (names_occupation(head) or head.startswith("pessoa") or seniorities_in(head) or could_be_role):
        return Hiring("", sentence[verb.end() :], is_demand=False)
    if end and (joining := _JOINING.match(folded, end.start())):
        end = _ROLE_END.search(folded, joining.end())
    role, asks = sentence[verb.end() : verb.end() + len(head)], sentence[end.end() :] if end else ""
    return Hiring(role, asks, is_demand=bool(end and end[0] in (" com ", " with ")))

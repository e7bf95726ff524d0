"""A job posting as its role and its requirements, read from its sections and from how it asks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from sotu_tui.career.text.concepts import concepts_of, list_items
from sotu_tui.career.text.levels import DEGREE_WORDS, PROFICIENCY_WORDS, Seniority, levels_in, seniorities_in
from sotu_tui.career.text.requirements import OPTIONAL, REQUIRED, Requirement, requirements_in
from sotu_tui.prose.statements import TextLine, plain, sentences, text_lines

_ABOUT_THE_DEAL = re.compile(
    r"\b(?:salari\w+|salary|beneficios?|benefits|oferecemos|we offer|vale[- ]\w+|a combinar"
    r"|nao informad\w+|somos"
    r"|we are an?|fundada|founded|candidate-se|apply|envie|ignore|clt|remot[oae]|hibrid[oa]|hybrid|presencial"
    r"|on-?site|full[- ]time|part[- ]time|fictitious|ficticia)\b|r?\$ ?\d|https?://"
)
_LONGEST_ITEM = 5  # words


class Section(Enum):
    OPTIONAL = auto()
    REQUIRED = auto()
    DUTIES = auto()
    ROLE = auto()
    OTHER = auto()
    PROSE = auto()


SectionSentence = tuple[Section, str, int]  # with its line

_HEADINGS = {
    Section.OPTIONAL: r"(?:\w+ ){0,3}(?:desejave(?:l|is)|diferencia(?:l|is)|nice[- ]to[- ]haves?"
    r"|good to have|bonus points"
    r"|preferred|desirable|desired|optional|opciona(?:l|is)|plus(?:es)?|legal se)|bonus(?: if|$)"
    r"|even better|extra credit",
    Section.REQUIRED: r"(?:[\w-]+ ){0,2}(?:(?:pre-?)?requisitos?|requirements?|required"
    r"|qualifica\w+|must[- ]haves?"
    r"|obrigatori\w+|necessario|essential|essencia\w+|imprescindivel|skills|habilidades"
    r"|competencias|conhecimentos"
    r"|exigencias)|(?:what|who) (?:we(?:'re| are)? (?:look|need|expect)\w*|you(?:'ll"
    r"| will)? (?:need|bring|have|are))"
    r"|you(?:'re| are|'ll be| (?:might|may|could) be) an? (?:\w+ )?fit"
    r"|about you|you (?:have|bring)|your profile|o que (?:\w+ ){0,2}(?:esperamos|buscamos"
    r"|procuramos|precisa\w*)"
    r"|quem (?:buscamos|procuramos)|perfil|(?:tech )?stack|tecnologias|formacao|escolaridade"
    r"|education|idiomas?"
    r"|languages?$|experien\w+$",
    Section.DUTIES: r"(?:\w+ ){0,2}(?:responsabilidades|responsibilities|atividades|atribuicoes"
    r"|duties|desafios)"
    r"|what you(?:'ll| will) (?:do|be doing)|o que voce (?:vai|ira) fazer|(?:seu )?dia a dia|day to day",
    Section.ROLE: r"(?:vaga|cargo|posicao|position|role|(?:job )?title|titulo|nivel|level"
    r"|senioridade|seniority)$",
    Section.OTHER: r"(?:\w+ ){0,2}(?:beneficios|benefits|perks|oferecemos|offer|salario|salary|remuneracao"
    r"|compensation)|(?:sobre|about)(?! (?:a vaga|the (?:role|job|position)))|quem somos|who we are"
    r"|why|por que"
    r"|(?:empresa|company|local\w*|location|modalidade|modelo|contrato|contract|regime|horario"
    r"|jornada|schedule)"
    r"(?: de \w+| type)?$|how to apply|como se candidatar|etapas|processo seletivo"
    r"|informacoes adicionais|equal|life at|(?:interview|hiring) process|our (?:culture|values)"
    r"|nossa cultura|nossos valores|what(?:'s in it| you(?:'ll| will)? get)",
    Section.PROSE: r"sobre a vaga|about the|descricao|(?:job )?description|overview",
}
_HEADING_PATTERNS = {section: re.compile(rf"\W*(?:{words})(?!\w)") for section, words in _HEADINGS.items()}
_HIRING = re.compile(
    r"\b(?:busca(?:mos|ndo)?|procura(?:mos|ndo)?|contrata(?:mos|ndo)?|precisa(?:mos|-se)? de|vaga (?:de|para)"
    r"|hiring|looking for|seeking|seeks|we need|needs)\b:? (?:(?:an?|uma?|um\(a\)) )?"
)
_ROLE_END = re.compile(r" (?:com|with|who|que|para|to|for) (?![^()]*\))|[:,] (?![^()]*\))")
_ASKS = re.compile(
    r"\b(?:experien\w+|conhecimentos?|knowledge|vivencia|you have|proficien\w+|degree|familiar\w*|skills"
    r"|ability|dominio|habilidades?|capacidade|certifica\w+|should|ideal)\b"
)
_JOINING = re.compile(
    r" (?:to join|para (?:integrar|compor|fazer parte|se juntar))\b.*?(?= (?:who|que|with) |$)"
)
_JOB_NOUN = re.compile(
    r"\b(?:analista|analyst|engineer|engenheir[oa]|developer|desenvolvedora?|manager|gerente"
    r"|designer|scientist"
    r"|cientista|assistente|assistant|auxiliar|coordenadora?|coordinator|nurse|enfermeir[oa]"
    r"|professora?|teacher"
    r"|specialist|especialista|consultora?|consultant|accountant|contadora?|advogad[oa]|vendedora?|technician"
    r"|architect|arquitet[oa]|supervisora?|director|diretora?|dev|pessoa)\b"
)


class Hiring(NamedTuple):
    role: str
    asks: str
    is_demand: bool  # "with X", as against the purpose of the job


@dataclass(frozen=True, slots=True)
class Posting:
    role: str  # empty when the posting names none
    seniority: Seniority | None  # the lowest that it accepts
    requirements: tuple[Requirement, ...]
    field: frozenset[str]  # the words of the kind of work that it is about


def read_posting(text: str) -> Posting:
    """Beside a list of requirements, duties and prose add only what they ask for outright."""
    lines = text_lines(text)
    role, found = _take_role(list(_sectioned(lines)))
    found = _without_narrative(found, lines)
    has_list = any(section is Section.REQUIRED for section, _, _ in found)
    requirements: dict[str, Requirement] = {}
    for section, sentence, line in found:
        for asked in _asking_parts(section, sentence, has_list):
            for requirement in requirements_in(asked, sentence, line, section is not Section.OPTIONAL):
                earlier = requirements.setdefault(plain(requirement.text), requirement)
                if requirement.required and not earlier.required:
                    requirements[plain(requirement.text)] = requirement
    levels = seniorities_in(" | ".join([role, *(text for kind, text, _ in found if kind is Section.ROLE)]))
    field = _field(role, requirements.values())
    # A bare "8 years of experience" means years in that kind of work.
    placed = (
        replace(one, field=field) if one.years and not one.options else one for one in requirements.values()
    )
    return Posting(role, min(levels, default=None), tuple(placed), field)


def _field(role: str, requirements: Iterable[Requirement]) -> frozenset[str]:
    asked = (concept for one in requirements for option in one.options for concept in option)
    return frozenset(key for concept in (*concepts_of(role), *asked) for key in concept.keys)


def _without_narrative(found: list[SectionSentence], lines: list[TextLine]) -> list[SectionSentence]:
    """Where prose asks outright, the lines under the title and its other long sentences ask for nothing."""
    asking = [line for section, sentence, line in found if section is Section.PROSE and _demands(sentence)]
    if not asking:
        return found
    body = next((line.number for line in lines[1:] if line.after_blank), 0)
    byline = range(lines[0].number + 1, body) if asking[0] >= body else range(0)
    bullets = {line.number for line in lines if line.is_bullet}

    def is_narrative(sentence: str, line: int) -> bool:
        if line in bullets or _demands(sentence) or OPTIONAL.search(plain(sentence)):
            return False
        return line in byline or any(len(item.split()) > _LONGEST_ITEM for item in list_items(sentence))

    return [
        one for one in found if one[0] is not Section.PROSE or not is_narrative(*one[1:]) or _lists(one[1])
    ]


def _lists(sentence: str) -> bool:
    """True for "We need Python and SQL" and "We need a nurse with a licence", but not for a job's purpose."""
    hiring = _hiring_in(sentence)
    return hiring is not None and (hiring.is_demand or not hiring.role)


def _take_role(found: list[SectionSentence]) -> tuple[str, list[SectionSentence]]:
    """The role is labelled, or is the title line, or follows "we are hiring"."""
    if found and found[0][0] is Section.PROSE and not _HIRING.search(plain(first := found[0][1])):
        end = _ROLE_END.search(plain(first))
        title = first[: end.start()] if end else first
        is_title_line = len(found) > 1 and found[1][2] != found[0][2] and not first.endswith(".")
        has_more = " " in first or any(section is not Section.PROSE for section, _, _ in found)
        if (
            seniorities_in(title)
            or _JOB_NOUN.search(plain(title))
            or (is_title_line and not end and has_more)
        ):
            if end and (not is_title_line or end[0] in (" com ", " with ")):
                return title, [(Section.PROSE, first[end.end() :], found[0][2]), *found[1:]]
            return first.rstrip("."), found[1:]
    for section, sentence, _ in found:
        if section is Section.ROLE:
            return sentence.rstrip("."), found
        if section is Section.PROSE and (hiring := _hiring_in(sentence)) and hiring.role:
            is_anyone = plain(hiring.role) in ("pessoa", "alguem", "profissional", "someone", "person")
            return (hiring.asks if is_anyone else hiring.role).rstrip("."), found
    return "", found


def _asking_parts(section: Section, sentence: str, has_list: bool) -> Iterator[str]:
    folded = plain(sentence)
    if section in (Section.REQUIRED, Section.OPTIONAL):
        yield sentence
    elif section in (Section.PROSE, Section.DUTIES):
        is_explicit = bool(REQUIRED.search(folded) or OPTIONAL.search(folded))
        if hiring := _hiring_in(sentence):
            if not has_list or hiring.is_demand:
                yield hiring.asks
        elif is_explicit or (not has_list and (_ASKS.search(folded) or not _ABOUT_THE_DEAL.search(folded))):
            yield sentence


def _sectioned(lines: list[TextLine]) -> Iterator[SectionSentence]:
    section, depth = Section.PROSE, 0
    for position, line in enumerate(lines):
        label, colon, rest = line.text.partition(":")
        leads_list = position + 1 < len(lines) and lines[position + 1].is_bullet
        if not rest.strip() and not line.is_bullet and not line.text.endswith("."):
            is_marked = bool(line.depth or colon or leads_list or line.text.isupper())
            named = _heading(label, most_words=8 if is_marked else 3, whole=not is_marked)
            if named:
                section, depth = named, line.depth
                continue
            if position and (line.depth or (leads_list and _is_label(line))):
                is_subheading = section is not Section.PROSE and (not line.depth or 0 < depth < line.depth)
                if not is_subheading:
                    section, depth = _section_by_content(line, lines[position + 1 :]), line.depth
                continue
        closes_list = line.after_blank and not line.is_bullet and position and lines[position - 1].is_bullet
        is_asking = section in (Section.REQUIRED, Section.OPTIONAL)
        if is_asking and closes_list and not leads_list and not _ASKS.search(plain(line.text)):
            section = Section.PROSE  # "Apply by Friday"
        inline = section
        for sentence in (
            part for whole in sentences(line.text) for part in re.split(r"; (?=[^;:]+:)", whole)
        ):
            label, _, rest = sentence.partition(":")
            named = _heading(label, most_words=4) if rest.strip() else None
            if (
                named is Section.REQUIRED
                and section is Section.OPTIONAL
                and not REQUIRED.search(plain(label))
            ):
                named = section
            inline = named or (section if inline in (Section.ROLE, Section.OTHER) else inline)
            yield inline, rest.strip() if named else sentence, line.number


def _is_label(line: TextLine) -> bool:
    """True for a line that only names the list under it."""
    is_set_apart = line.after_blank or line.text.endswith(":")
    return is_set_apart and not (
        _demands(line.text) or _hiring_in(line.text) or _JOB_NOUN.search(plain(line.text))
    )


def _section_by_content(heading: TextLine, following: list[TextLine]) -> Section:
    """Under a heading that we do not know, a list holds requirements if its items read like them."""
    listed = [_demands(line.text) for line in takewhile(lambda line: line.is_bullet, following)]
    if not listed:
        return Section.PROSE
    if OPTIONAL.search(plain(heading.text)):
        return Section.OPTIONAL
    return Section.REQUIRED if 3 * sum(listed) >= len(listed) else Section.DUTIES


def _heading(label: str, most_words: int, *, whole: bool = False) -> Section | None:
    folded = plain(label).strip(" ?!")
    if len(folded.split()) > most_words + 2 * folded.startswith(("what", "o que")):
        return None
    for section, pattern in _HEADING_PATTERNS.items():
        match = pattern.match(folded)
        is_partial = whole and section in (Section.OPTIONAL, Section.REQUIRED)
        if match and not (is_partial and _is_requirement(label, folded[match.end() :])):
            return section
    return None


def _is_requirement(label: str, rest: str) -> bool:
    """A bare line such as "Docker desejável" or "Conhecimentos de SQL" is no heading."""
    if re.search(r"requisitos|requirements|qualifica|^(?:what|o que)", plain(label)):
        return False
    return bool(rest.strip()) or bool(requirements_in(label, label, 0, True))


def _demands(sentence: str) -> bool:
    folded = plain(sentence)
    is_measured = bool(levels_in(sentence, DEGREE_WORDS)) or bool(levels_in(sentence, PROFICIENCY_WORDS))
    return bool(is_measured or REQUIRED.search(folded) or _ASKS.search(folded))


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
    could_be_role = is_introduced and not _ASKS.search(head) and not re.search(" and | e ", head)
    if not (_JOB_NOUN.search(head) or seniorities_in(head) or could_be_role):
        return Hiring("", sentence[verb.end() :], is_demand=False)
    if end and (joining := _JOINING.match(folded, end.start())):
        end = _ROLE_END.search(folded, joining.end())
    role, asks = sentence[verb.end() : verb.end() + len(head)], sentence[end.end() :] if end else ""
    return Hiring(role, asks, is_demand=bool(end and end[0] in (" com ", " with ")))

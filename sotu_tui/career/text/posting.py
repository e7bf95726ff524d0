"""A job posting as its role and its requirements, read from its sections and from how it asks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from sotu_tui.career.text.concepts import list_items
from sotu_tui.career.text.credentials import asks_for_credential
from sotu_tui.career.text.levels import DEGREE_WORDS, PROFICIENCY_WORDS, Seniority, levels_in, seniorities_in
from sotu_tui.career.text.occupations import names_occupation
from sotu_tui.career.text.requirements import OPTIONAL, REQUIRED, Requirement, requirements_in
from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import TextLine, plain, sentences, text_lines

_ABOUT_THE_DEAL = re.compile(
    r"\b(?:salari\w+|salary|beneficios?|benefits|oferecemos|we offer|vale[- ]\w+|a combinar"
    r"|nao informad\w+|somos"
    r"|we are an?|fundada|founded|candidate-se|apply|envie|ignore|clt|remot[oae]|hibrid[oa]|hybrid"
    r"|presencial"
    r"|on-?site|full[- ]time|part[- ]time|fictitious|ficticia)\b|r?\$ ?\d|https?://"
)
_PERK = re.compile(
    r"\b(?:insurance|dental|pension|retirement|40[13] ?\(?[kb]|paid|pto|vacation|holidays?|leave"
    r"|allowance|stipend"
    r"|discounts?|bonus|equity|salary|free|gym|laptop|tuition|reimburse\w+|flexible|budget for"
    r"|plano (?:de saude|odont\w+)"
    r"|vale|auxilio|seguro|ferias|folgas?|remunera\w+|salario|bolsa|convenio|descontos?|participacao nos"
    r"|pag[oa]s?"
    r"|refeit\w+|day off)\b|[$£€] ?\d|\d ?%"
)
# The employer speaks of itself, or of how it hires.
_ABOUT_THE_EMPLOYER = re.compile(
    r"^(?:our|noss[oa]s?|we(?:'re|'ve)?(?! (?:also |would |'d )?(?:requir|need|ask|expect|prefer|want"
    r"|value|love|are (?:look|seek|hir)))"
    r"|somos|temos|oferecemos|if you (?:need|require|are (?:excited|interested))|se voce precisa)\b"
    r"|equal opportunit|accommodation|^\(.*\)$"
    r"|\b(?:applications?|interviews?|entrevistas?|candidaturas?|inscricoes|curriculos?|cover letter"
    r"|references|offers? (?:is|are))\b"
)
_ADDRESSES = re.compile(
    r"\b(?:you(?:'ll| will)?|candidates?|applicants?|voce|candidat[oa]|pessoa)(?: \w+)?"
    r" (?:should|ha(?:ve|s)|brings?|holds?|knows?|tem|possui|domina|sabe)\b"
)
_MENU = re.compile(
    r"skip to|sign in|log ?in|cookies|^home [>›/]|^inicio [>›/]|ir para o conteudo|cadastre-se"
)
_OTHER_JOBS = re.compile(
    r"(?:people also viewed|(?:similar|related|recommended|more|other) (?:jobs|roles|openings)(?: \w+){0,3}"
    r"|vagas (?:semelhantes|similares|relacionadas|recomendadas|parecidas)|outras vagas|veja tambem):?"
)
_LONGEST_ITEM = 5  # words
_TITLE_WITHIN = 4  # lines
_FULL_LENGTH = 600  # characters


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
    r"|even better|extra credit|(?:[\w']+ ){0,4}(?:stand out|(?:set|sets) you apart|destac\w+|pontos"
    r"|an? (?:plus|advantage|bonus)"
    r"|(?:great|nice|love it) if|advantageous|valorizamos)",
    Section.REQUIRED: r"(?:[\w-]+ ){0,2}(?:(?:pre-?)?requisitos?|requirements?|required"
    r"|qualifica\w+|must[- ]haves?"
    r"|obrigatori\w+|necessario|essential|essencia\w+|imprescindivel|skills|habilidades"
    r"|competencias|conhecimentos"
    r"|exigencias)|(?:what|who) (?:we(?:'re| are)? (?:look|need|expect)\w*|you(?:'ll"
    r"| will)? (?:need|bring|have|are))"
    r"|you(?:'re| are|'ll be| (?:might|may|could) be) an? (?:\w+ )?fit"
    r"|(?:[\w']+ ){0,5}(?:if you|you(?:'ll| will| should| must)? (?:need|have|bring)|must have"
    r"|looking for|it takes"
    r"|precisa\w*|necessario|preciso|esperamos|se voce)|person specification|licen[cs]\w+|certifica\w+$"
    r"|about you|you (?:have|bring)|your profile|o que (?:\w+ ){0,2}(?:esperamos|buscamos"
    r"|procuramos|precisa\w*)"
    r"|quem (?:buscamos|procuramos)|perfil|(?:tech )?stack|tecnologias|formacao|escolaridade"
    r"|education|idiomas?"
    r"|languages?$|experien\w+$",
    Section.DUTIES: r"(?:\w+ ){0,2}(?:responsabilidades|responsibilities|atividades|atribuicoes"
    r"|duties|desafios)"
    r"|what you(?:'ll| will) (?:do|be doing)|o que voce (?:vai|ira) fazer|(?:seu )?dia a dia|day to day"
    r"|(?:[\w']+ ){0,4}(?:you(?:'ll| will)(?: \w+){0,2}|voce (?:vai|ira)(?: \w+)?)$"
    r"|the (?:role|job|work)$|(?:sua )?rotina",
    Section.ROLE: r"(?:vaga|cargo|posicao|position|role|(?:job )?title|titulo|nivel|level"
    r"|senioridade|seniority)$",
    Section.OTHER: r"(?:\w+ ){0,2}(?:beneficios|benefits|perks|oferecemos|offer|salario|salary|remuneracao"
    r"|compensation)|(?:sobre|about)(?! (?:a vaga|the (?:role|job|position)))|quem somos|who we are"
    r"|why|por que"
    r"|(?:empresa|company|local\w*|location|modalidade|modelo|contrato|contract|regime|horario"
    r"|jornada|schedule)"
    r"(?: de \w+| type)?$|how to apply|como se candidatar|etapas|processo seletivo"
    r"|informacoes adicionais|equal|life at|(?:interview|hiring) process|our (?:culture|values)"
    r"|nossa cultura|nossos valores|what(?:'s in it| you(?:'ll| will)? get|we (?:give|provide))"
    r"|o que (?:\w+ ){0,2}(?:encontra|ganha|recebe)\w*|como \w+r|selecao|inscric\w+|(?:our|the) process"
    r"|next steps"
    r"|pay|to apply|vantagens|working conditions",
    Section.PROSE: r"sobre a vaga|about the|descricao|(?:job )?description|overview",
}
_HEADING_PATTERNS = {section: re.compile(rf"\W*(?:{words})(?!\w)") for section, words in _HEADINGS.items()}
_HIRING = re.compile(
    r"\b(?:busca(?:mos|ndo)?|procura(?:mos|ndo)?|contrata(?:mos|ndo)?|precisa(?:mos|-se)? de|vaga (?:de"
    r"|para)"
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
    role, found = _take_role(list(_sectioned(lines)))
    found = _without_narrative(found, lines, is_long=len(text) > _FULL_LENGTH)
    has_list = any(section is Section.REQUIRED for section, _, _ in found)
    requirements: dict[str, Requirement] = {}
    for section, sentence, line in found:
        for asked in _asking_parts(section, sentence, has_list):
            for requirement in requirements_in(asked, sentence, line, section is not Section.OPTIONAL):
                earlier = requirements.setdefault(plain(requirement.text), requirement)
                if requirement.required and not earlier.required:
                    requirements[plain(requirement.text)] = requirement
    levels = seniorities_in(" | ".join([role, *(text for kind, text, _ in found if kind is Section.ROLE)]))
    placed = tuple(replace(one, role=role) for one in requirements.values())
    return Posting(role, min(levels, default=None), placed)


def is_heading(text: str) -> bool:
    return _heading(text.rstrip(":"), most_words=6) is not None


def _without_page_furniture(lines: list[TextLine]) -> list[TextLine]:
    """A page copied from a job board has menus above the posting, and other jobs below it."""
    end = next(
        (place for place, line in enumerate(lines) if place and _OTHER_JOBS.fullmatch(plain(line.text))), None
    )
    menus = [place for place, line in enumerate(lines[: _TITLE_WITHIN * 2]) if _MENU.search(plain(line.text))]
    return lines[max(menus, default=-1) + 1 if len(menus) > 1 else 0 : end]


def _without_narrative(
    found: list[SectionSentence], lines: list[TextLine], *, is_long: bool
) -> list[SectionSentence]:
    """Where prose asks outright, the lines under the title and its other long sentences ask for nothing."""
    told = (Section.PROSE, Section.DUTIES)
    if is_long or sum(one[0] in told and _asks_outright(one[1]) for one in found) > 2:
        found = [one for one in found if one[0] not in told or not _is_about_employer(one[1])]
        if sum(one[0] is Section.REQUIRED or _asks_outright(one[1]) for one in found) > 1:
            has_list = any(section is Section.REQUIRED for section, _, _ in found)
            return [
                one
                for one in found
                if one[0] not in told or _asks_outright(one[1]) or (not has_list and _asks_in_passing(one[1]))
            ]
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


def _is_about_employer(sentence: str) -> bool:
    folded = plain(sentence)
    return bool(_ABOUT_THE_EMPLOYER.search(folded) or re.search(r"[$£€] ?\d|https?://", folded))


def _asks_outright(sentence: str) -> bool:
    folded = plain(sentence)
    return bool(REQUIRED.search(folded) or OPTIONAL.search(folded))


def _asks_in_passing(sentence: str) -> bool:
    """As in "You have a degree", "We need a nurse with a licence" and "Experience with SQL"."""
    folded, hiring = plain(sentence), _hiring_in(sentence)
    opens = _ASKS.search(" ".join(folded.split()[:3]))
    return bool(opens or _ADDRESSES.search(folded) or (hiring and hiring.is_demand and _demands(hiring.asks)))


def _lists(sentence: str) -> bool:
    """True for "We need Python and SQL" and "We need a nurse with a licence", but not for a job's purpose."""
    hiring = _hiring_in(sentence)
    return hiring is not None and (hiring.is_demand or not hiring.role)


def _take_role(found: list[SectionSentence]) -> tuple[str, list[SectionSentence]]:
    """The role is labelled, or is the title line, or follows "we are hiring"."""
    for place, (section, sentence, _) in enumerate(found[:_TITLE_WITHIN]):
        is_title = names_occupation(sentence) and not sentence.endswith(".") and len(sentence.split()) <= 10
        if section is Section.ROLE and names_occupation(sentence):
            return sentence.rstrip("."), found[place:] if found[0][0] is Section.PROSE and found[0][
                1
            ].isupper() else found
        if section is Section.PROSE and is_title and not _HIRING.search(plain(sentence)):
            if place and len(found[0][1].split()) <= 10:  # the employer's name came first
                return sentence, found[place + 1 :]
            break
    if found and found[0][0] is Section.PROSE and not _HIRING.search(plain(first := found[0][1])):
        end = _ROLE_END.search(plain(first))
        title = first[: end.start()] if end else first
        is_title_line = len(found) > 1 and found[1][2] != found[0][2] and not first.endswith(".")
        has_more = " " in first or any(section is not Section.PROSE for section, _, _ in found)
        if seniorities_in(title) or names_occupation(title) or (is_title_line and not end and has_more):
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
        if not re.match(
            r"(?:our|noss[oa]s?|we(?:'ll| will| offer| provide)|oferecemos|if you)\b|\(.*\)$", folded
        ):
            yield sentence
    elif section in (Section.PROSE, Section.DUTIES):
        is_explicit = bool(REQUIRED.search(folded) or OPTIONAL.search(folded))
        if (
            has_list
            and section is Section.DUTIES
            and not (_ASKS.search(folded) or asks_for_credential(sentence))
        ):
            return
        if hiring := _hiring_in(sentence):
            if not has_list or hiring.is_demand:
                yield hiring.asks
        elif is_explicit or (not has_list and (_ASKS.search(folded) or not _ABOUT_THE_DEAL.search(folded))):
            yield sentence


def _sectioned(lines: list[TextLine]) -> Iterator[SectionSentence]:
    section, depth, opened = Section.PROSE, 0, 0
    for position, line in enumerate(lines):
        if line.is_table_head:
            if _heading(line.cells[0], most_words=3) is Section.REQUIRED and section is not Section.OPTIONAL:
                section = Section.REQUIRED
            continue
        label, colon, rest = line.text.partition(":")
        leads_list = position + 1 < len(lines) and lines[position + 1].is_bullet and not line.is_bullet
        is_asking = section in (Section.REQUIRED, Section.OPTIONAL)
        # A blank line after a run of items ends their list.
        closes_list = (
            line.after_blank
            and not line.is_bullet
            and position > 1
            and not line.cells
            and (
                lines[position - 1].is_bullet
                or bool(lines[position - 1].cells)
                or (not lines[position - 1].after_blank and lines[position - 1].number != opened)
            )
        )
        if not rest.strip() and not line.is_bullet and not re.search(r"[^.]\.$", line.text):
            is_marked = bool(line.depth or colon or leads_list or line.text.isupper() or closes_list)
            named = _heading(label, most_words=10 if is_marked else 3, whole=not is_marked)
            if named is None and line.after_blank and re.match(r"what|who|o que|quem", plain(label)):
                named = _heading(label, most_words=8)
            if named and not (
                is_asking and line.text.isupper() and _is_requirement(label, "") and not line.after_blank
            ):
                section, depth, opened = named, line.depth, line.number
                continue
            if position and (line.depth or (leads_list and _is_label(line))):
                is_below = 0 < depth < line.depth or (not line.depth and len(label.split()) <= 2)
                section = _section_by_content(line, lines[position + 1 :], section if is_below else None)
                depth, opened = depth if is_below else line.depth, line.number
                continue
        if (
            is_asking
            and closes_list
            and not leads_list
            and not _ASKS.search(plain(" ".join(line.text.split()[:3])))
        ):
            section = Section.PROSE  # "Apply by Friday"
        elif (
            section is Section.OTHER
            and line.after_blank
            and position
            and lines[position - 1].number != opened
        ):
            section = Section.PROSE
        inline = section
        for sentence in (
            part for whole in sentences(line.text) for part in re.split(r"; (?=[^;:]+:)", whole)
        ):
            label, _, rest = sentence.partition(":")
            is_status = OPTIONAL.fullmatch(mark := plain(rest).strip(" .")) or REQUIRED.fullmatch(mark)
            named = _heading(label, most_words=4) if rest.strip() and not is_status else None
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
    return is_set_apart and not (_demands(line.text) or _hiring_in(line.text) or names_occupation(line.text))


def _section_by_content(heading: TextLine, following: list[TextLine], parent: Section | None) -> Section:
    """Under a heading that we do not know, a list is told by its items. A subheading keeps its `parent`."""
    items = [line.text for line in takewhile(lambda line: line.is_bullet, following)]
    perks = sum(bool(_PERK.search(plain(item))) for item in items)
    if items and 3 * perks >= len(items):
        return Section.OTHER
    if OPTIONAL.search(plain(heading.text)):
        return Section.OPTIONAL
    if parent not in (None, Section.PROSE):
        return parent or Section.PROSE
    if not items:
        return Section.PROSE
    demands = sum(_demands(item) or asks_for_credential(item) or bool(durations_in(item)) for item in items)
    return Section.REQUIRED if 3 * demands >= len(items) else Section.DUTIES


def _heading(label: str, most_words: int, *, whole: bool = False) -> Section | None:
    folded = plain(label).strip(" ?!")
    if len(folded.split()) > most_words + 2 * folded.startswith(("what", "o que")):
        return None
    if re.search(r"essential (?:job )?(?:functions|duties)", folded):
        return Section.DUTIES
    if OPTIONAL.match(folded) and re.search(r"\b(?:but|mas)\b", folded):
        return Section.OPTIONAL
    if re.match(r"physical (?:demands|requirements)", folded):
        return Section.OTHER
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
    if not (names_occupation(head) or head.startswith("pessoa") or seniorities_in(head) or could_be_role):
        return Hiring("", sentence[verb.end() :], is_demand=False)
    if end and (joining := _JOINING.match(folded, end.start())):
        end = _ROLE_END.search(folded, joining.end())
    role, asks = sentence[verb.end() : verb.end() + len(head)], sentence[end.end() :] if end else ""
    return Hiring(role, asks, is_demand=bool(end and end[0] in (" com ", " with ")))

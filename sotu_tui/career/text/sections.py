"""The sentences of a posting, each with the section that it stands in."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import takewhile

from sotu_tui.career.text.asking import ASKS, JOB_NOUN, demands, hiring_in
from sotu_tui.career.text.requirements import OPTIONAL, REQUIRED, requirements_in
from sotu_tui.prose.statements import TextLine, plain, sentences


class Section(Enum):
    OPTIONAL = auto()
    REQUIRED = auto()
    DUTIES = auto()
    ROLE = auto()
    OTHER = auto()
    PROSE = auto()


Sentence = tuple[Section, str, int]  # with its line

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


def sectioned(lines: list[TextLine]) -> Iterator[Sentence]:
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
        if is_asking and closes_list and not leads_list and not ASKS.search(plain(line.text)):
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
        demands(line.text) or hiring_in(line.text) or JOB_NOUN.search(plain(line.text))
    )


def _section_by_content(heading: TextLine, following: list[TextLine]) -> Section:
    """Under a heading that we do not know, a list holds requirements if its items read like them."""
    listed = [demands(line.text) for line in takewhile(lambda line: line.is_bullet, following)]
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

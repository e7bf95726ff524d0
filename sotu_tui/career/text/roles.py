"""The role that a posting is for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sotu_tui.career.text.cues import demands
from sotu_tui.career.text.headings import ASKING, Section
from sotu_tui.career.text.levels import seniorities_in
from sotu_tui.career.text.occupations import names_occupation
from sotu_tui.career.text.sections import Placed
from sotu_tui.prose.statements import TextLine, plain

_HIRING = re.compile(
    r"\b(?:busca(?:mos|ndo)?|procura(?:mos|ndo)?|contrata(?:mos|ndo)?|precisa(?:mos|-se)? de|vaga (?:de|para)"
    r"|hiring|looking for|seeking|seeks|we need|needs|recruiting)\b:? (?:(?:an?|uma?|um\(a\)) )?"
)
_ROLE_END = re.compile(r" (?:com|with|who|que|para|to|for) (?![^()]*\))|[:,] (?![^()]*\))")
_JOINING = re.compile(
    r" (?:to join|para (?:integrar|compor|fazer parte|se juntar))\b.*?(?= (?:who|que|with) |$)"
)
ANYONE = ("pessoa", "alguem", "profissional", "someone", "somebody", "person")
_OPENING_FOR = re.compile(
    r"\b(?:(?:vacancy|opening|position|post|role|applications) (?:for|of|as)(?: an?| the)?"
    r"|(?:contratacao(?: \w+)?|cargo|funcao|vagas?|oportunidade|selecao) (?:de"
    r"|para)(?: uma?)?) (?=([^,.;:()]{3,60}))"
)
_NO_TITLE = re.compile(
    r"(?:secretaria|departamento|department|office) (?:d[aeo]|of|municipal|estadual)|reports? to|reporta|dear"
    r"|posted by|.* > .* > "
)
_LONGEST_TITLE = 14  # words
_TITLE_WITHIN = 6  # sentences
_HEAD_OF_PAGE = 8  # lines


class Hiring(NamedTuple):
    role: str
    asks: str
    is_demand: bool  # "with X", as against the purpose of the job


def take_role(found: list[Placed], lines: Sequence[TextLine]) -> tuple[str, list[Placed]]:
    """Also the sentences that are left. A title that names a known occupation is preferred."""
    role, rest = _role_placed(found)
    if names_occupation(role) and not _NO_TITLE.match(plain(role)):
        return role, rest
    first_demand = next((one.line for one in found if one.section in ASKING), None)
    above = [line.text for line in lines if first_demand is None or line.number < first_demand]
    titles = (
        text for text in above[:_HEAD_OF_PAGE] if len(text.split()) <= _LONGEST_TITLE and text[-1] != "."
    )
    told = (text[slice(*one.span(1))] for text in above for one in _OPENING_FOR.finditer(plain(text)))
    named = (text for text in (*titles, *told) if names_occupation(text) and not _NO_TITLE.match(plain(text)))
    return next(named, role), rest


def _role_placed(found: list[Placed]) -> tuple[str, list[Placed]]:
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
        if section not in ASKING and not role and (hiring := hiring_in(sentence)):
            role = hiring.asks if plain(hiring.role) in ANYONE and not is_named else hiring.role
        if role and (names_occupation(role) or not is_named):
            return role.rstrip(".")
    return ""


def hiring_in(sentence: str) -> Hiring | None:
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

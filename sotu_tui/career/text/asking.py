"""How a posting says that it is hiring someone, or asking for something."""

import re
from typing import NamedTuple

from sotu_tui.career.text.levels import DEGREE_WORDS, PROFICIENCY_WORDS, levels_in, seniorities_in
from sotu_tui.career.text.requirements import REQUIRED
from sotu_tui.prose.statements import plain

HIRING = re.compile(
    r"\b(?:busca(?:mos|ndo)?|procura(?:mos|ndo)?|contrata(?:mos|ndo)?|precisa(?:mos|-se)? de|vaga (?:de|para)"
    r"|hiring|looking for|seeking|seeks|we need|needs)\b:? (?:(?:an?|uma?|um\(a\)) )?"
)
ROLE_END = re.compile(r" (?:com|with|who|que|para|to|for) (?![^()]*\))|[:,] (?![^()]*\))")
ASKS = re.compile(
    r"\b(?:experien\w+|conhecimentos?|knowledge|vivencia|you have|proficien\w+|degree|familiar\w*|skills"
    r"|ability|dominio|habilidades?|capacidade|certifica\w+|should|ideal)\b"
)
_JOINING = re.compile(
    r" (?:to join|para (?:integrar|compor|fazer parte|se juntar))\b.*?(?= (?:who|que|with) |$)"
)
JOB_NOUN = re.compile(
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


def demands(sentence: str) -> bool:
    folded = plain(sentence)
    is_measured = bool(levels_in(sentence, DEGREE_WORDS)) or bool(levels_in(sentence, PROFICIENCY_WORDS))
    return bool(is_measured or REQUIRED.search(folded) or ASKS.search(folded))


def hiring_in(sentence: str) -> Hiring | None:
    """A role is named in "We need a nurse with ICU experience", and none in "We need Python and SQL"."""
    folded = plain(sentence)
    if (verb := HIRING.search(folded)) is None:
        return None
    end = ROLE_END.search(folded, verb.end())
    head = folded[verb.end() : end.start() if end else None]
    is_introduced = bool(re.search(r"\b(?:an?|uma?|vaga \w+) $", verb[0])) or (
        end and end[0] not in (", ", ": ")
    )
    could_be_role = is_introduced and not ASKS.search(head) and not re.search(" and | e ", head)
    if not (JOB_NOUN.search(head) or seniorities_in(head) or could_be_role):
        return Hiring("", sentence[verb.end() :], is_demand=False)
    if end and (joining := _JOINING.match(folded, end.start())):
        end = ROLE_END.search(folded, joining.end())
    role, asks = sentence[verb.end() : verb.end() + len(head)], sentence[end.end() :] if end else ""
    return Hiring(role, asks, is_demand=bool(end and end[0] in (" com ", " with ")))

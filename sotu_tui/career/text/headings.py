"""The words that name the sections of a posting."""

import re
from enum import Enum, auto

from sotu_tui.career.text.concepts import concepts_of
from sotu_tui.career.text.cues import OPTIONAL, REQUIRED
from sotu_tui.career.text.levels import DEGREE_WORDS, levels_in
from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import plain


class Section(Enum):
    OPTIONAL = auto()
    REQUIRED = auto()
    UNSURE = auto()  # a list that may or may not be of requirements
    DUTIES = auto()
    ROLE = auto()
    OTHER = auto()
    PROSE = auto()


ASKING = (Section.REQUIRED, Section.OPTIONAL)
# The first entry that has a word of a heading names its section.
_HEADING_WORDS = (
    (
        Section.OTHER,
        r"physical (?:demands|requirements)|work(?:ing)? (?:conditions|environment)|application requirements"
        r"|to (?:send|submit)|(?:required )?document(?:s|os|acao)(?: \w+)?|noss[oa]s diferenciais|(?:do not"
        r"|don't|won't) need|(?:do not|don't) (?:care|ask|require)|o que (?:voce )?nao (?:\w+ )?(?:precisa"
        r"|exig|pedi)\w*",
    ),
    (Section.DUTIES, r"essential (?:job )?(?:functions|duties)"),
    (
        Section.OPTIONAL,
        rf"{OPTIONAL.pattern}|nice[- ]to[- ]haves?|(?<!and )(?<!& )bonus(?! (?:and|&|e) )|plus(?:es)?"
        rf"|extra credit"
        r"|extras?|assets|advantages?|not (?:\w+ )?(?:required|essential|necessary|mandatory)|icing"
        r"|cherry|(?:great|nice|love it|better|happy|delighted) if|wish ?list|preferences?|preferencia\w*"
        r"|nao (?:e |sao )?(?:obrigatori|eliminatori)\w+|(?:legal|bacana|otimo) se|desta[cq]\w+|pontos|cereja"
        r"|nao elimina\w*|brilh\w+|top of the|impress\w*|would help|even more|ainda mais|head start|further"
        r"|pontuad\w+|sem (?:ser|carater)|none of these|classificatori\w+|titulos",
    ),
    (
        Section.REQUIRED,
        r"(?:pre-?)?requisitos?|(?:pre)?requi(?:rements?|red|sites)|qualifica\w+|must(?:[- ]haves?)?"
        r"|criteri\w+|obrigatori\w+|necessari\w+|essentials?|essencia\w+|imprescindive\w+|indispensave\w+"
        r"|exig\w+|minimums|condicoes para|track record|eliminatori\w+|non-negotiables?|mandatory|eligibility"
        r"|person specification|it takes|need|precisa\w*|preciso|look(?:ing)? for|expect|esperamos|buscamos"
        r"|procuramos|pedimos|queremos|about you|sobre voce|who you are|you(?:'ll| will| should)? (?:have"
        r"|bring|offer)|if you|se voce|voce (?:tem|traz)|pode faltar|thrive|succeed|(?:good|great"
        r"|strong) (?:fit|match)|ideal (?:candidate|person)|(?:who|quem) (?:can|should|pode)",
    ),
    (Section.PROSE, r"sobre a (?:vaga|oportunidade)|about (?:the|this) (?:role|job|position|opportunity)"),
    (
        Section.OTHER,
        r"beneficios?|benefits?|perks|oferece\w*|offers?|salari\w+|salary|remuneracao|compensation|pay"
        r"|rewards?|package|pacote(?! office)|(?:job|employment) type|commute|our side|nosso lado|in return"
        r"|vantagens|contrapartida|in it for you|you(?:'ll| will)? (?:get|receive|enjoy)|we (?:give|provide)"
        r"|encontra|ganha|recebe|sobre|about|quem somos|who we are|why|por que|empresa|company|employer"
        r"|local\w*|location|modalidade|modelo?|contrat(?:o|acao)|contract|regime|horarios?|jornada|escala"
        r"|schedule|hours|shifts?|apply|applying|applications?|candidat(?:ar|ura)\w*|etapas|process|processo"
        r"|selecao|seletivo|inscr\w+|participar|interview\w*|next steps|informacoes|equal|diversi\w+|life at"
        r"|cultur[ea]|values|valores|contact|contato|closing date|deadline|prazo",
    ),
    (
        Section.DUTIES,
        r"responsabilidades|responsibilities|atividades|atribuicoes|duties|tasks|tarefas|desafios?|missao"
        r"|you(?:'ll| will)(?: be)?(?: do\w*)?|voce (?:vai|ira|fara)(?: fazer)?|dia a dia|day[- ]to[- ]day"
        r"|typical (?:day|week)|(?:your|seu) (?:day|dia|impact)|the (?:role|job|work)|rotina"
        r"|accountabilities",
    ),
    (
        Section.REQUIRED,
        r"skills|habilidades|competenc\w+|conhecimentos|licen[cs]\w+|certifica\w+|credentials"
        r"|(?:your )?profile|perfil|(?<!our )(?<!our tech )(?<!nossa )(?:tech )?stack|tecnologias|formacao"
        r"|escolaridade|education|idiomas?|languages?|experien\w+|background",
    ),
    (
        Section.ROLE,
        r"vaga|vacancy|cargo|funcao|posicao|position|post|role|(?:job )?title|titulo|nivel|level|senioridade"
        r"|seniority",
    ),
    (Section.PROSE, r"descricao|(?:job )?description|overview|summary|resumo"),
)
_HEADINGS = [(section, re.compile(rf"\b(?:{words})(?!\w)")) for section, words in _HEADING_WORDS]
_ANY_HEADING = re.compile(
    "|".join(pattern.pattern for _, pattern in _HEADINGS)
    + r"|\b(?:key|main|core|additional|basic|technical|type|job|gente|principais|tecnic\w+|adicionais)\b"
)
_LONGEST_BARE = 8  # words


def is_heading(text: str) -> bool:
    return bare_heading(text.rstrip(":")) is not None


def section_named(heading: str) -> Section | None:
    folded = plain(heading)
    named = (section for section, pattern in _HEADINGS if pattern.search(re.sub(r"\(.*\)", "", folded)))
    return Section.OPTIONAL if _HEADINGS[2][1].search(folded.partition("(")[2]) else next(named, None)


def bare_heading(text: str) -> Section | None:
    """With nothing to mark it, a heading has only a heading's words: "Docker desejável" is none."""
    rest = _ANY_HEADING.sub(" ", plain(text))
    is_about_us = re.match(r"\W*(?:about|sobre|why|por que|life at) ", plain(text))
    says_more = concepts_of(rest) or durations_in(text) or levels_in(rest, DEGREE_WORDS)
    return (
        section_named(text) if len(text.split()) <= _LONGEST_BARE and (is_about_us or not says_more) else None
    )


def is_emphatic(heading: str) -> bool:
    """A heading that only has a word such as "skills" or "profile" may be about anything."""
    return any(pattern.search(plain(heading)) for section, pattern in _HEADINGS[:4] if section in ASKING)


def section_marked(text: str) -> Section | None:
    """The section that a mark such as "Required" or "(D)" puts its item in."""
    mark = plain(text).strip(" .()")
    if (
        mark == "e"
        or REQUIRED.fullmatch(mark)
        or mark in ("must have", "must-have", "essencial", "eliminatorio")
    ):
        return Section.REQUIRED
    return Section.OPTIONAL if mark == "d" or OPTIONAL.fullmatch(mark) else None

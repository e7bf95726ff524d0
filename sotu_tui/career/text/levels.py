"""The scales that a text may name: seniority, academic degree, and command of a language or tool."""

import re
from enum import IntEnum
from typing import TypeVar

from sotu_tui.prose.statements import plain


class Level(IntEnum):
    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


class Seniority(Level):
    INTERN = 0
    JUNIOR = 1
    MID = 2
    SENIOR = 3
    LEAD = 4


class Degree(Level):
    PRIMARY = -1
    HIGH_SCHOOL = 0
    TECHNICAL = 1
    BACHELOR = 2
    POSTGRADUATE = 3
    MASTER = 4
    DOCTORATE = 5


class Proficiency(Level):
    BASIC = 1
    INTERMEDIATE = 2
    ADVANCED = 3


Scale = TypeVar("Scale", bound=Level)


def _scale(patterns: dict[Scale, str]) -> dict[Scale, re.Pattern[str]]:
    return {level: re.compile(rf"(?<![\w/])(?:{pattern})(?![\w'])") for level, pattern in patterns.items()}


SENIORITY_WORDS = _scale(
    {
        Seniority.INTERN: r"intern|internship|estagio|estagiari[oa]|aprendiz|apprentice",
        Seniority.JUNIOR: r"junior|jr|trainee|entry[- ]level",
        Seniority.MID: r"plen[oa](?! dominio| conhecimento)|(?<!licenciatura )pl(?![/-]?sql)"
        r"|mid[- ]?level|mid",
        Seniority.SENIOR: r"senior|sr|snr",
        Seniority.LEAD: r"(?:tech|team) lead|lead(?= \w+(?:er|ist|yst|ect)\b)|lider tecnic[oa]|head (?:of"
        r"|de)"
        r"|(?:staff|principal)(?= (?:\w+ )?(?:engineer|scientist|architect|designer))",
    }
)
DEGREE_WORDS = _scale(
    {
        Degree.PRIMARY: r"ensino fundamental|primeiro grau",
        Degree.HIGH_SCHOOL: r"ensino medio|2[ºo°] grau|segundo grau|high school(?: diploma)?(?!s"
        r"| (?:teach|math|student|level))|ged"
        r"|secondary (?:school|education)",
        Degree.TECHNICAL: r"(?:curso|ensino|formacao|nivel) tecnic[oa]"
        r"|(?<!cao )(?<!ade )(?<!nte )tecnic[oa](?= em )"
        r"|associate'?s?(?: degree| of(?: applied)? (?:science|arts)|(?= or | in ))|a\.(?:a\.)?s\.?|a\.a\."
        r"|aas|adn|technical (?:degree|diploma)",
        Degree.BACHELOR: r"(?<!pos-)(?<!pos )(?<!\bna )gradua(?:cao|d[oa]|nd[oa])|bacharel(?:ado|a)?"
        r"|licenciatura|tecnolog[oa]"
        r"|licenciad[oa](?= em )|formad[oa](?= em | pel[oa] )|diploma(?= (?:de|em) (?!ensino|tecnic|curso"
        r"|nivel|pos|mestr|doutor))|colei grau|formei-me|me formei|(?<!no )(?:ensino|curso|nivel"
        r"|formacao) superior"
        r"|superior(?= completo| em )|bachelor'?s?(?: degree)?(?: of (?:science|arts)(?= in))?|b\.?sc"
        r"|b\.[sa]\.|b\.?[sa]\.?(?= in |,? degree| or | / )|bsn|b\.?eng|^b[as](?=,? [\w(])"
        r"|b\.?(?:s\.?)?[bf]\.?a\.?|b\.ed|b\.?(?:com|tech)|llb|bsw"
        r"|bs(?=,| -)|b\.(?:[a-z]\.){2,3}|bs[cem]e|(?<!'s )(?<!ters )(?<!ate )(?<!cal )(?:university "
        r"|college )?degree",
        Degree.POSTGRADUATE: r"pos[- ]?gradua(?:cao|d[oa])|especializacao|especialista(?= em .*(?:faculdade"
        r"|universi|horas))|residencia(?= (?:\w+ )?(?:em|ou) )|mba(?= em)|postgraduate(?: degree)?",
        Degree.MASTER: r"m\.[sa]\.|mestrado|mestrand[oa]|mestr[ea](?= em )|master'?s(?: degree)?|m\.?sc"
        r"|m\.?[sa]\.?(?= in )|m\.ed\.?|m\.?eng|mpharm|msn|msw|mph|mfa|llm(?= in)|mba(?! em)"
        r"|master(?: degree| of (?:science|arts)(?= in)|(?= of ))",
        Degree.DOCTORATE: r"doutorado|doutorand[oa]|doutora?(?= em )|doctorate|pharmd|juris doctor"
        r"|j\.d\.?|doctor(?= of )|dpt|dnp|dvm|dds|ed\.d\.?|doctoral(?: degree)?|ph\.?d",
    }
)
PROFICIENCY_WORDS = _scale(
    {
        Proficiency.BASIC: r"basic[oa]?s?|basics|beginner|iniciante|elementary|nocoes|a[12]|basicas",
        Proficiency.INTERMEDIATE: r"intermediari[oa]s?|intermediate|conversational|(?:limited"
        r"|professional) working|b[12]",
        Proficiency.ADVANCED: r"avancad[oa]s?|advanced|expert|bilingual|bilingue|fluente?|fluency"
        r"|fluencia|nativ[oa]"
        r"|(?<!react )native|mother tongue|first language|materna|full professional|c[12]",
    }
)
UNFINISHED = re.compile(
    r"\b(?:cursando|em andamento|em curso|incomplet[oae]|trancad[oa]|interrompid[oa]|previs\w+"
    r"|\w+and[oa](?= em )"
    r"|estudante|in progress|expected|pursuing|ongoing|unfinished|dropped out|student|candidate|enrolled"
    r"|nao concluid[oa]|not completed|(?:did not|didn't|never) (?:finish|complete|graduate)|withdrew"
    r"|without (?:graduating|finishing|completing|a degree)|no degree|left after|(?:credits"
    r"|coursework) towards?"
    r"|anticipated|underway|abandon\w+|tranquei|parei|larguei|prerequisites|nao (?:conclui|terminei)"
    r"|sem concluir|\d\w? (?:periodo|semestre))\b"
)
# These leave a course unfinished, unless the same sentence says that it was completed.
BEGUN = re.compile(
    r"\b(?:beg[au]n|start\w*|studying|taking|(?:first|second|third|final|last)[- ]year|semesters?|credits"
    r"|applying|applied to|classes|coursework|some college|paused|on hold|stopped|left|until"
    r"|comec\w+|inici\w+|estou|estudo(?!:)|faco|cursei|semestres?|periodo d|(?:\d\w?|primeiro|segundo"
    r"|terceiro|ultimo) (?:ano|serie)|falta\w*|disciplinas?)\b"
)
# Before a seniority, these show that it is somebody else's: "mentored junior analysts".
_ABOUT_OTHERS = re.compile(
    r"\b(?:with|to|for|by|under|alongside|of|mentor\w*|coach\w*|train(?:ed|ing)?|support\w*|assist(?:ed|ing)"
    r"|led|com|ao|aos|para|por|pel[oa]|trein\w+|orient\w+|apoi\w+|auxili(?:ei|ou)|lider(?:ei|ou))\b"
    r"(?: \w+){0,2} $"
)
_NOT_A_RANK = re.compile(
    r" (?:high|school|citizens?|care|living|management|leadership|stakeholders|year)\b|-\d"
)


def levels_in(text: str, scale: dict[Scale, re.Pattern[str]]) -> list[Scale]:
    """The levels of one scale that the text names, lowest first."""
    folded = plain(text).replace("/", " / ")
    return [level for level, pattern in scale.items() if pattern.search(folded)]


def seniorities_in(text: str) -> list[Seniority]:
    """The seniorities that a text gives to its subject, lowest first: two for "Pleno/Sênior"."""
    folded = re.sub(r"pl/sql|licenciatura plena|empresa junior", "", plain(text)).replace("/", " / ")
    return [
        level
        for level, pattern in SENIORITY_WORDS.items()
        if any(
            not _ABOUT_OTHERS.search(folded[max(0, match.start() - 60) : match.start()])
            and not _NOT_A_RANK.match(folded, match.end())
            for match in pattern.finditer(folded)
        )
    ]


def seniority_of(text: str) -> Seniority | None:
    return max(seniorities_in(text), default=None)


def seniority_for_years(years: float) -> Seniority:
    return Seniority.JUNIOR if years < 3 else Seniority.MID if years < 6 else Seniority.SENIOR

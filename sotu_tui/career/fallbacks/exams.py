"""The fallback for the notice of a public examination."""

import re
from collections.abc import Iterator
from itertools import combinations

from sotu_tui.career.fallbacks.patterns import DATE, MONEY, labelled, listed, readings
from sotu_tui.career.text.levels import DEGREE_WORDS, levels_in
from sotu_tui.prose.statements import plain, text_lines
from sotu_tui.tasks.draft import Draft, matches
from sotu_tui.tasks.material import Sentence

_NOTICE = re.compile(
    r"\b(?:edital|notice|announcement|exam(?:ination)? (?:no|number)|bulletin)\b[^,;:\d]{0,40}\d+(?:[/-]\d+)?"
)
_ORGANIZER = re.compile(
    r"\b(?:banca(?: organizadora)?:|organizadora:|organi[sz]er:|(?:organi[sz]ed|administered"
    r"|conducted) by(?: the)?"
    r"|(?:organiz|execut|realiz|conduz)[ai]d[oa] pel[oa]|(?:organizacao|responsabilidade"
    r"|execucao) d[oa]) ([^,;|]+)"
)
_ROLES = re.compile(
    r"\b(?:(?:cargos?|func(?:ao|oes)|positions?|posts?|roles?) ?:|cargos? de|(?:position"
    r"|post)s? of|examination for(?! the (?:position|post))|(?<=\d )vagas? (?:de|para)"
    r"(?! (?:os? )?(?:cargo|nivel|ampla|cadastro|pessoa|candidat))) ([^;|:(]+)"
)
_ROLE_WITH_VACANCIES = re.compile(
    r"^(?!total|cargo)([a-z][a-z /()]{3,50}?)(?::| [-–|]) \d+(?: \(\w+\))? (?:vaga|vacanc|opening|post)"
)
_WITHDRAWN = re.compile(r"extint|cancelad|excluid|nao faz\w* parte|withdrawn|abolished|no longer|not part of")
_ROLE_END = re.compile(r",? (?:com|with|na|no|at|para|(?:de )?nivel|will|is) | [-–] ")
_COLUMNS = {
    "roles": re.compile(r"cargo|funcao|emprego|position|post\b|role|title"),
    "vacancies": re.compile(r"vagas|vacanc|openings"),
    "salary": re.compile(r"salari|remunera|vencimento|subsidio|salary|pay"),
    "fee": re.compile(r"taxa|inscricao|fee"),
    "requirements": re.compile(r"requisito|escolaridade|formacao|requirement|qualification"),
}
_CONDITION = re.compile(
    r"\b(?:idade minima|(?:candidates|applicants|they) must (?:be|have|hold)|candidatos? dev\w+ (?:ter|ser"
    r"|possuir|estar))\b"
)
_VACANCIES = re.compile(r"(?<![\w.,/])\d[\d.,]*(?: \(\w+\))? (?:vagas?|vacanc(?:y|ies)|openings?|posts?)\b")
_VACANCY_LABEL = labelled("vagas|vacancies|openings")
_REQUIREMENTS = labelled("requisitos?|escolaridade|requirements?|eligibility")
_MONEY_CUES = {
    "fee": re.compile(r"\b(?:taxa|fee|inscricao)\b"),
    "other": re.compile(r"\b(?:auxilio|vale|allowance|charge|multa|renda|beneficios?)\b"),
    "salary": re.compile(r"\b(?:salari\w+|remunerac\w+|vencimentos?|subsidio|salary|pay)\b"),
}
_REGISTRATION = re.compile(r"\b(?:inscric\w+|inscrev\w+|applications?|apply|registrations?|fil(?:e|ing))\b")
_DATE_CUES = {
    "registration_start": re.compile(
        r"\b(?:abr(?:e|em|irao)|abertura|comec\w+|inici\w+|a partir|opens?|starts?|begin\w*|from)\b"
    ),
    "registration_end": re.compile(
        r"\b(?:encerr\w+|termin\w+|ate|fim|prazo|clos\w+|ends?|until|deadline|by|last day)\b"
    ),
    "exam_date": re.compile(r"\b(?:provas?|exames?|exams?|examination|tests?)\b"),
    "other": re.compile(
        r"\b(?:resultados?|gabaritos?|recursos?|isencao|pagamento|publicad\w+|pag[oa]|results?|appeals?"
        r"|waivers?|divulgad\w+|mailed)\b"
    ),
}
_ABOUT_THE_EXAM = re.compile(  # the date of such a step is not the examination's
    r"\b(?:convocacao|locais|local|resultados?|gabaritos?|divulgacao|recursos?)(?: \w+){0,4} (?:provas?"
    r"|exames?)\b|\b(?:exam\w*|test) (?:results?|notices?|invitations?)|results? of(?: \w+){0,2} (?:exam\w*"
    r"|test)"
)
_IN_ORDER = ("registration_start", "registration_end", "exam_date")
_OPENING_DAY = re.compile(r"\b\d\d?(?:/\d\d?)? (?:a|to) $")  # "de 2 a 30/06/2028"
_HOUR = r"(?:(?:as |at )?\d\d?(?:h|:)\w*(?: horas?| ?[ap]\.?m\.?)?(?: (?:de|do dia|on))?)"
_RANGE = re.compile(
    rf",? ?(?:{_HOUR},? )?(?:\(.*\),? )?(?:as?|ate|e|to|and|through|until|-|–) ?(?:o dia |{_HOUR} )?"
)


def extract_exam_notice(draft: Draft) -> None:
    sentences = draft.sentences
    draft.add_matches("notice", _NOTICE, sentences)
    rows = _add_tables(draft)
    sentences = [sentence for sentence in sentences if sentence.text not in rows]
    draft.add_matches("organizer", _ORGANIZER, sentences)
    offered = [one for one in sentences if not _WITHDRAWN.search(plain(one.text))]
    for roles, sentence in (*matches(_ROLES, offered), *matches(_ROLE_WITH_VACANCIES, offered)):
        end = _ROLE_END.search(plain(roles))
        for role in listed(roles[: end.start() if end else None]):
            draft.add("roles", role, sentence)
    draft.add_matches("vacancies", _VACANCIES, sentences)
    draft.add_matches("vacancies", _VACANCY_LABEL, sentences)
    draft.add_matches("requirements", _REQUIREMENTS, sentences)
    dates: dict[str, str] = {}
    for sentence in sentences:
        asks = levels_in(sentence.stated, DEGREE_WORDS) or _CONDITION.search(plain(sentence.stated))
        if (
            asks
            and not MONEY.search(plain(sentence.stated))
            and not _REQUIREMENTS.search(plain(sentence.stated))
        ):
            draft.add("requirements", sentence.text, sentence)
        for found in MONEY.finditer(plain(sentence.stated)):
            field = _last_cue(_MONEY_CUES, plain(sentence.stated)[: found.start()])
            if field and field != "other":
                draft.add(field, sentence.text[found.start() : found.end()], sentence)
        for field, written in _dates(sentence):
            dates.setdefault(field, written)
            draft.add(field, written, sentence)
    if _are_inconsistent(dates, day_first=draft.material.language == "pt"):
        draft.warn("inconsistent_dates")


def _add_tables(draft: Draft) -> set[str]:
    """Each cell goes to the field that its column names. Returns the rows that were read."""
    [source] = draft.inputs
    rows = set()
    for line in text_lines(draft.material.text(source)):
        fields = [
            next((name for name, cue in _COLUMNS.items() if cue.search(plain(one))), None)
            for one in line.columns
        ]
        if "roles" in fields:
            rows.add(line.text)
            for field, cell in zip(fields, line.cells, strict=True):
                if (
                    field
                    and not line.is_table_head
                    and (row := draft.locate(line.text, source) or draft.locate(cell, source))
                ):
                    draft.add(field, cell, row)
    return rows


def _last_cue(cues: dict[str, re.Pattern[str]], before: str) -> str | None:
    places = [(match.end(), name) for name, cue in cues.items() for match in cue.finditer(before)]
    return max(places)[1] if places else None


def _dates(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """Each date goes to the cue nearest before it; two joined by "to" are the registration period."""
    folded = plain(sentence.stated)
    found = list(DATE.finditer(folded))
    is_registration = _REGISTRATION.search(folded) is not None
    fields = [_last_cue(_DATE_CUES, _ABOUT_THE_EXAM.sub("results", folded[: one.start()])) for one in found]
    is_period = len(found) > 1 and _RANGE.fullmatch(folded, found[0].end(), found[1].start())
    if is_registration and is_period and fields[0] != "other":
        fields[:2] = _IN_ORDER[:2]
    elif is_registration and found and _OPENING_DAY.search(folded[: found[0].start()]):
        fields[0] = "registration_end"
    for field, one in zip(fields, found, strict=True):
        if field == "exam_date" or (field in _IN_ORDER and is_registration):
            yield str(field), sentence.text[one.start() : one.end()]


def _are_inconsistent(dates: dict[str, str], *, day_first: bool) -> bool:
    """Only when no reading of the dates puts them in order."""
    read = (readings(dates[field], day_first=day_first) for field in _IN_ORDER if field in dates)
    known = [days for days in read if days is not None]
    return not all(known) or any(min(earlier) > max(later) for earlier, later in combinations(known, 2))

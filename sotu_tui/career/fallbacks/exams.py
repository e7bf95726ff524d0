"""The fallback for the notice of a public examination."""

import re
from collections.abc import Iterator
from itertools import combinations

from sotu_tui.career.fallbacks.patterns import DATE, MONEY, labelled, listed, readings
from sotu_tui.career.text.levels import DEGREE_WORDS, levels_in
from sotu_tui.prose.statements import plain
from sotu_tui.tasks.draft import Draft, matches
from sotu_tui.tasks.material import Sentence

_NOTICE = re.compile(r"\b(?:edital|notice|announcement)\b[^,;:\d]{0,40}\d+(?:[/-]\d+)?")
_ORGANIZER = re.compile(
    r"\b(?:banca(?: organizadora)?:|organizadora:|organi[sz]er:|organi[sz](?:ed by|ado pel[oa])) ([^,;|]+)"
)
_ROLES = re.compile(
    r"\b(?:(?:cargos?|func(?:ao|oes)|positions?|posts?|roles?) ?:|cargos? de|(?:position"
    r"|post)s? of|(?<=\d )vagas? (?:de|para)"
    r"(?! (?:os? )?(?:cargo|nivel|ampla|cadastro|pessoa|candidat))) ([^;|:(]+)"
)
_ROLE_END = re.compile(r",? (?:com|with|na|no|at|para|(?:de )?nivel) | [-–] ")
_VACANCIES = re.compile(r"(?<![\w.,/])\d[\d.,]*(?: \(\w+\))? (?:vagas?|vacanc(?:y|ies)|openings?|posts?)\b")
_VACANCY_LABEL = labelled("vagas|vacancies|openings")
_REQUIREMENTS = labelled("requisitos?|escolaridade|requirements?|eligibility")
_MONEY_CUES = {
    "fee": re.compile(r"\b(?:taxa|fee|inscricao)\b"),
    "salary": re.compile(r"\b(?:salari\w+|remunerac\w+|vencimentos?|subsidio|salary|pay)\b"),
}
_REGISTRATION = re.compile(r"\b(?:inscric\w+|inscrev\w+|applications?|apply|registrations?)\b")
_DATE_CUES = {
    "registration_start": re.compile(
        r"\b(?:abr(?:e|em|irao)|abertura|comec\w+|inici\w+|a partir|opens?|starts?|begins?|from)\b"
    ),
    "registration_end": re.compile(
        r"\b(?:encerr\w+|termin\w+|ate|fim|prazo|clos\w+|ends?|until|deadline|by)\b"
    ),
    "exam_date": re.compile(r"\b(?:provas?|exames?|exams?|examination|tests?)\b"),
    "other": re.compile(
        r"\b(?:resultados?|gabaritos?|recursos?|isencao|pagamento|publicad\w+|results?|appeals?)\b"
    ),
}
_IN_ORDER = ("registration_start", "registration_end", "exam_date")
_OPENING_DAY = re.compile(r"\b\d\d?(?:/\d\d?)? (?:a|to) $")  # "de 2 a 30/06/2028"
_RANGE = re.compile(r" ?(?:a|ate|e|to|and|through|until|-|–) ?")


def extract_exam_notice(draft: Draft) -> None:
    sentences = draft.sentences
    draft.add_matches("notice", _NOTICE, sentences)
    draft.add_matches("organizer", _ORGANIZER, sentences)
    for roles, sentence in matches(_ROLES, sentences):
        end = _ROLE_END.search(plain(roles))
        for role in listed(roles[: end.start() if end else None]):
            draft.add("roles", role, sentence)
    draft.add_matches("vacancies", _VACANCIES, sentences)
    draft.add_matches("vacancies", _VACANCY_LABEL, sentences)
    draft.add_matches("requirements", _REQUIREMENTS, sentences)
    dates: dict[str, str] = {}
    for sentence in sentences:
        if levels_in(sentence.stated, DEGREE_WORDS) and not _REQUIREMENTS.search(plain(sentence.stated)):
            draft.add("requirements", sentence.text, sentence)
        for found in MONEY.finditer(plain(sentence.stated)):
            if field := _last_cue(_MONEY_CUES, plain(sentence.stated)[: found.start()]):
                draft.add(field, sentence.text[found.start() : found.end()], sentence)
        for field, written in _dates(sentence):
            dates.setdefault(field, written)
            draft.add(field, written, sentence)
    if _are_inconsistent(dates, day_first=draft.material.language == "pt"):
        draft.warn("inconsistent_dates")


def _last_cue(cues: dict[str, re.Pattern[str]], before: str) -> str | None:
    places = [(match.end(), name) for name, cue in cues.items() for match in cue.finditer(before)]
    return max(places)[1] if places else None


def _dates(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """Each date goes to the cue nearest before it; two joined by "to" are the registration period."""
    folded = plain(sentence.stated)
    found = list(DATE.finditer(folded))
    is_registration = _REGISTRATION.search(folded) is not None
    fields = [_last_cue(_DATE_CUES, folded[: one.start()]) for one in found]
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

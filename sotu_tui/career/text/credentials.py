"""Licences and certificates: what names one, and whether a sentence gives it as held and current."""

import re
from collections.abc import Sequence
from enum import IntEnum

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import Concept, places_of
from sotu_tui.career.text.levels import BEGUN, UNFINISHED
from sotu_tui.prose.durations import DATE, moment_of, start_of_month, without_days
from sotu_tui.prose.statements import plain

# Brazil's professional councils and safety norms, and the usual English names of licences.
CREDENTIAL = re.compile(
    r"\b(?:oab|crea|cau|crc|cro|crp|crq|crf|crn|crmv|cref|crefito|cress|creci|coren|crm(?= ativo"
    r"|[-/][a-z]{2}\b| \d)"
    r"|nr[- ]?\d\d?|cnh(?: (?:categoria |cat\.? )?[a-e]{1,2}\b(?! \w))?|cpa|pmp|cfa|cdl|acca"
    r"|(?:driver's|driving|nursing|teaching|professional|state|rn) licen[cs]e)\b"
)
KIND_OF_CREDENTIAL = re.compile(
    r"\b(?:licen[cs](?:es?|ed|ure|a)|certifi(?:ed|cates?|cations?|cad[oa]s?|cacao|cacoes)|endorse(?:d"
    r"|ments?)"
    r"|credentials?|credencia(?:l|is)"
    r"|designation|(?<!credit )(?<!report )(?<!debit )cards?(?! (?:payment|processing|sort))"
    r"|clearance|registration|register(?:ed)?|chartered|(?:admi\w+ to|member of) the(?: \w+){0,2} bar"
    r"|bar admission|registro(?! e | ou | d[eao]s? (?!classe|conselho))|inscricao"
    r"|inscrit[oa](?= n[oa] (?:conselho|ordem))|habilitacao"
    r"|habilitad[oa]|carteira(?= (?:nacional"
    r"|de (?:hab|mot))))\b"
)
IN_FORCE = re.compile(r"\b(?:valid[oa]?|current|active|ativ[oa]|vigente|regular|em dia|good standing)\b")
_HOLDS = re.compile(
    r"\b(?:hold|carry|holder of|i have|earned|obtained|passed|completed|renewed|got|received|fiz|tirei|meu"
    r"|minha|maintain|i am|i'm|admitted|tenho|possuo"
    r"|sou|obtive|conclui|renovei|portadora? d\w+)\b(?:(?: [\w'-]+){0,5}|(?:(?! i\b| eu ).)*(?:,| and"
    r"| e)(?: \w+){0,3}) ?\(?$"
)
_HELD = re.compile(r"\b(?:earned|renewed|issued|since|renovad[oa]|emitid[oa]|inscrit[oa]|desde)\b")
_LAPSED = re.compile(
    r"\b(?:expired|lapsed?|ran out|caduc\w+|revoked|suspended|inactive|surrendered|not (?:renewed|current"
    r"|active|valid)"
    r"|former(?:ly)?"
    r"|no longer|previously|out of date|failed|vencid[oa]s?|venc(?:eu|eram)|expiraram|sem (?:reciclagem"
    r"|renov\w+)|overdue|needs? renew\w+|expirad[oa]s?|expirou|perdeu a validade|fora da validade|suspens[oa]"
    r"|cassad[oa]|cancelad[oa]|inativ[oa]|baixad[oa]|nao renov\w+|reprovad[oa])\b"
)
_NOT_YET = re.compile(
    r"\b(?:learner'?s?|pending|applied for|applying|awaiting|waiting|eligible|scheduled|booked|planned|prep"
    r"|prepar\w+ (?:for|para)|in preparation|saving|preparatorio|studying|towards?|will"
    r"|aguard(?:o|ando)|pendente"
    r"|solicitad[oa]"
    r"|agendad[oa]|em processo|farei|pedirei|solicitarei|tirarei|terei|prestarei|darei|vou"
    r"|inscrit[oa] (?:n[oa]|em uma?|para) (?:curso|prova|exame)|matriculad[oa]|registered for"
    r"|starts?|starting|begins"
    r"|beginning|accepted to|registered to|enrol\w+|com inicio|signed up|not yet|ainda nao|submitted|voucher"
    r"|study guide|resit|retake|did not pass|consider\w+|inscrit[oa] na turma|marcad[oa]|dei entrada"
    r"|a fazer)\b"
)
_PROVISIONAL = re.compile(
    r"\b(?:permit|provisional|temporary|provisori[oa]|exam|exame|prova|in[- ]training|trainee"
    r"|associate member|fundamentals)\b"
)
_UNTIL = re.compile(
    r"\b(?:exp(?:\.|ires?|iry|iration|iring)?|until|through|thru|(?:valid|runs|good) to|val\.|renews?|due|ate"
    r"|validade|vence"
    rf"|vencimento)\b\D{{0,12}}?(?:\d\d?(?:/| de | ))??{DATE}"
)
_EXPIRES = re.compile(
    r"\b(?:exp\.|expir|valid|val\.|vale ate|venc|good (?:until|through)|(?:through|until) \d|issued|renew"
    r"|renov|recicla)"
)
# What may stand beside a credential's name without changing what it says.
_HARMLESS = re.compile(
    rf"{KIND_OF_CREDENTIAL.pattern}|\b(?:\w{{1,3}}|with|from|state|class|level|number|categoria|nivel|numero"
    r"|hours?|horas?|course|curso|training|treinamento|online|pel[oa]s?|para|completed?|conclui\w+"
    r"|complet[oa]|obt[ai]\w+|feit[oa]|realizad[oa]|passed|aprovad[oa]|awarded|refresh\w+|reciclagem"
    r"|atualizad[oa]|driver's|driving|clean|full|janeiro|fevereiro|marco|abril|maio|junho|julho|agosto"
    r"|\w+(?:embro|ubro))\b"
)
_MUST_BE_RENEWED = re.compile(r"\b(?:current|vigente|validade|em dia|atualizad[oa]|up.to.date)\b")
_STALE_AFTER = 3  # years, for one that has to be current and gives no end
_A_LISTING = re.compile(r"^[A-Z]{2,}\b.*[^.]$|\d{4}\W*$")
_NEXT_ITEM = re.compile(r";|(?<=\)),| but | mas |, [a-z][^,()]+\(")
_LONGEST_LABEL = 8  # words


class Standing(IntEnum):
    LAPSED = 0
    NOT_YET = 1
    UNCLEAR = 2
    HELD = 3


NOT_HELD = {Standing.LAPSED: "It is no longer current.", Standing.NOT_YET: "It is not held yet."}


def names_credential(claim: PersonClaim, *, by_words: bool = False) -> bool:
    """By its words, by a date of expiry, or by standing among the person's studies."""
    after_name = re.fullmatch(r"(?:[A-Z][\w.'-]* ?){2,4}(?:, [A-Z][A-Z-]{1,7})+", claim.text)  # "Ann Lee, RN"
    is_worded = asks_for_credential(claim.text) or _EXPIRES.search(plain(claim.text)) or after_name
    is_course = not by_words and re.search(r"\b(?:course|curso|treinamento)\b", plain(claim.text))
    is_duty = claim.job and claim.job.period and claim.text not in claim.job.title
    is_entry = claim.kind == "education" or (
        claim.kind == "resume" and not claim.job and bool(_A_LISTING.search(claim.text))
    )
    return bool((is_worded or is_course) and not (by_words and is_duty)) or (is_entry and not by_words)


def asks_for_credential(text: str) -> bool:
    """By its name, by a word such as "licence", or as in "current BLS"."""
    folded = plain(text)
    is_in_force = IN_FORCE.search(folded) and re.search(r"\b[A-Z]{2,}\b", text) and len(text.split()) <= 4
    is_valid = re.search(r"\b(?:vigentes?|em dia|(?:da|na) validade|unexpired)\b|^valid ", folded)
    is_work_on_them = re.match(
        r"(?:\w+ )?(?:experien|knowledge|conhec|vivencia|familiar)|.* experience$", folded
    )
    return bool(
        CREDENTIAL.search(folded) or KIND_OF_CREDENTIAL.search(folded) or is_in_force or is_valid
    ) and not (is_work_on_them)


def is_not_held(text: str) -> bool:
    """True when the text says that what it names has lapsed, or is still to come."""
    return bool(_LAPSED.search(plain(text)) or _NOT_YET.search(plain(text)))


def standing_of(option: Sequence[Concept], claim: PersonClaim, asked: str) -> Standing:
    """In a list of several, each has the dates and remarks that follow it."""
    spans = [span for one in option if not one.is_essential for span in places_of(one, claim.text)[:1]]
    start, end = min(spans, default=(0, 0))[0], max(spans, default=(0, 0))[1]
    folded = plain(claim.text)
    opening = max((found.end() for found in re.finditer(r";|\),| but | mas ", folded[:start])), default=0)
    closing = _NEXT_ITEM.search(folded, end)
    told = without_days(f"{folded[opening : closing.start() if closing else None]} {plain(claim.remark)}")
    if _LAPSED.search(told) or _has_ended(told, claim):
        return Standing.LAPSED
    if UNFINISHED.search(told) or _NOT_YET.search(told):
        return Standing.NOT_YET
    # In "First aid, Red Cross (expired)", what looked like the next item was the issuer.
    # A later clause that names nothing else is still about it: "taken in 2019; the card ran out".
    following = claim.text[closing.end() :].split(";")[0] if closing else ""
    is_about_it = bool(following) and not re.search(r"[A-Z]{2}|^\W*[A-Z]\w", following)
    if is_about_it and closing and closing[0][:2] != ", " and _LAPSED.search(plain(following)):
        return Standing.LAPSED
    rest = folded[closing.start() :].split(";")[0] if closing and closing[0][:2] == ", " else ""
    if is_about_it and not is_not_held(following) and _UNTIL.search(without_days(plain(following))):
        told += f" {without_days(plain(following))}"  # "Paramedic; through 2028"
    elif (
        is_about_it
        and closing
        and closing[0] in (";", " but ", " mas ")
        and not IN_FORCE.search(plain(following))
    ):
        return Standing.UNCLEAR
    if is_not_held(rest) or _has_ended(rest, claim) or (is_about_it and is_not_held(following)):
        return Standing.UNCLEAR
    return (
        Standing.LAPSED
        if _has_ended(told, claim)
        else _standing_told(option, claim, asked, told, (start, end))
    )


def _standing_told(
    option: Sequence[Concept], claim: PersonClaim, asked: str, told: str, span: tuple[int, int]
) -> Standing:
    """`told` is what the claim says of it, in which nothing denies it. Something still has to affirm it."""
    folded, (start, end) = plain(claim.text), span
    years = [int(year) for year in re.findall(r"\b(?:19|20)\d\d\b", told)]
    spans_today = len(years) > 1 and min(years) <= claim.today.year < max(years)
    if spans_today and BEGUN.search(told) and not _EXPIRES.search(told):
        return Standing.UNCLEAR  # those may be the dates of its course
    is_dated = _UNTIL.search(told) or spans_today
    if not is_dated and years and min(years) > claim.today.year:
        return Standing.UNCLEAR  # it may end then, or begin
    is_stale = (
        years and max(years) < claim.today.year - _STALE_AFTER and _MUST_BE_RENEWED.search(plain(asked))
    )
    is_vouched = is_dated or IN_FORCE.search(told) or _HOLDS.search(folded, 0, start) or _HELD.search(told)
    if not is_vouched and (is_stale or BEGUN.search(told) or _unread_words(option, claim, told) > 1):
        return Standing.UNCLEAR
    if (kind := _PROVISIONAL.search(told)) and kind[0] not in plain(asked):
        return Standing.UNCLEAR
    is_listed = claim.kind in ("education", "skill") or len(claim.text.split()) <= _LONGEST_LABEL
    is_a_duty = claim.job is not None and claim.job.period is not None and claim.text not in claim.job.title
    is_listed = is_listed and len(claim.text.split()) <= 3 * _LONGEST_LABEL
    is_headline = (
        claim.job is not None and claim.text.startswith(claim.job.title or "\0") and not claim.job.period
    )
    is_shown = (
        is_listed
        or is_headline
        or _HELD.search(told)
        or IN_FORCE.search(folded, max(0, start - 30), end + 30)
    )
    is_held = is_dated or _HOLDS.search(folded, 0, start) or (is_shown and not is_a_duty)
    return Standing.HELD if is_held else Standing.UNCLEAR


def _unread_words(option: Sequence[Concept], claim: PersonClaim, told: str) -> int:
    """How many words after its name are no name, date or usual remark. They may say that it is not held."""
    ends = [span[1] for one in option for span in places_of(one, claim.text)[:1]]
    remark = re.split(r"[,:;(]| [-–—|] ", claim.text[max(ends, default=0) :], maxsplit=1)[1:]
    words = [plain(word) for word in re.findall(r"\b[^\W\d]+\b", "".join(remark)) if word.islower()]
    return sum(word in told and not _HARMLESS.fullmatch(word) for word in words)


def _has_ended(told: str, claim: PersonClaim) -> bool:
    """A bare year may mean its last day."""
    dates = [found.groups() for found in _UNTIL.finditer(told)]
    ends = [moment_of(*one, is_end=True) + (not (one[0] or one[1] or one[3])) for one in dates]
    return bool(ends) and max(ends) <= start_of_month(claim.today)

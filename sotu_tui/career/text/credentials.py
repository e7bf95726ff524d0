"""Licences and certificates: what names one, and whether a sentence gives it as held and current."""

import re
from collections.abc import Sequence
from enum import IntEnum

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import Concept, places_of
from sotu_tui.career.text.levels import UNFINISHED
from sotu_tui.prose.durations import DATE, moment_of, start_of_month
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
    r"|credentials?|(?<!credit )(?<!report )(?<!debit )cards?(?! (?:payment|processing|sort))|clearance"
    r"|registration|register(?:ed)?|chartered|(?:admi\w+ to|member of) the(?: \w+){0,2} bar|bar admission"
    r"|registro(?! d[eao]s? (?!classe|conselho))|inscricao|habilitacao|carteira(?= (?:nacional|de (?:hab"
    r"|mot))))\b"
)
_IN_FORCE = re.compile(r"\b(?:valid[oa]?|current|active|ativ[oa]|vigente|regular|em dia|good standing)\b")
_HOLDS = re.compile(
    r"\b(?:hold|holder of|i have|earned|obtained|passed|completed|renewed|maintain|i am|i'm|admitted"
    r"|tenho|possuo"
    r"|sou|obtive|conclui|renovei|portadora? d\w+)\b(?:(?: [\w'-]+){0,5}|(?:(?! i\b| eu ).)*(?:,| and"
    r"| e)(?: \w+){0,3}) ?\(?$"
)
_HELD = re.compile(r"\b(?:earned|renewed|issued|since|renovad[oa]|emitid[oa]|inscrit[oa]|desde)\b")
_LAPSED = re.compile(
    r"\b(?:expired|lapsed?|ran out|caduc\w+|revoked|suspended|inactive|surrendered|not (?:renewed|current"
    r"|active|valid)"
    r"|former(?:ly)?"
    r"|no longer|previously|out of date|failed|vencid[oa]s?|venceu|expirad[oa]s?|expirou|suspens[oa]"
    r"|cassad[oa]|cancelad[oa]|inativ[oa]|baixad[oa]|nao renov\w+|reprovad[oa])\b"
)
_NOT_YET = re.compile(
    r"\b(?:learner'?s?|pending|applied for|applying|awaiting|waiting|eligible|scheduled|booked|planned|prep"
    r"|prepar\w+ (?:for|para)|in preparation|saving|preparatorio|studying|towards?|will|aguardando|pendente"
    r"|solicitad[oa]"
    r"|agendad[oa]|em processo|farei|vou|inscrit[oa] n[oa] (?:curso|prova|exame)|matriculad[oa]"
    r"|registered for|starts|starting|begins|enrol\w+|com inicio|signed up)\b"
)
_PROVISIONAL = re.compile(r"\b(?:permit|provisional|temporary|provisori[oa]|exam|exame|prova)\b")
_UNTIL = re.compile(
    r"\b(?:exp(?:\.|ires?|iry|iration|iring)?|until|through|thru|(?:valid|runs|good) to|ate|validade|vence"
    rf"|vencimento)\b\D{{0,12}}?(?:\d\d?(?:/| de | ))??{DATE}"
)
_NEXT_ITEM = re.compile(r";|(?<=\)),| but | mas |, [a-z][^,()]+\(")
_LONGEST_LABEL = 8  # words


class Standing(IntEnum):
    LAPSED = 0
    NOT_YET = 1
    UNCLEAR = 2
    HELD = 3


def asks_for_credential(text: str) -> bool:
    """By its name, by a word such as "licence", or as in "current BLS"."""
    folded = plain(text)
    is_in_force = _IN_FORCE.search(folded) and re.search(r"\b[A-Z]{2,}\b", text) and len(text.split()) <= 4
    is_work_on_them = re.match(r"(?:\w+ )?(?:experien|knowledge|conhecim|vivencia)", folded)
    return bool(CREDENTIAL.search(folded) or KIND_OF_CREDENTIAL.search(folded) or is_in_force) and not (
        is_work_on_them
    )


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
    told = f"{folded[opening : closing.start() if closing else None]} {plain(claim.remark)}"
    if _LAPSED.search(told) or _has_ended(told, claim):
        return Standing.LAPSED
    if UNFINISHED.search(told) or _NOT_YET.search(told):
        return Standing.NOT_YET
    # In "First aid, Red Cross (expired)", what looked like the next item was the issuer.
    rest = folded[closing.start() :].split(";")[0] if closing and closing[0][:2] == ", " else ""
    if is_not_held(rest) or _has_ended(rest, claim):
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
        or _IN_FORCE.search(folded, max(0, start - 30), end + 30)
    )
    is_held = _UNTIL.search(told) or _HOLDS.search(folded, 0, start) or (is_shown and not is_a_duty)
    return Standing.HELD if is_held else Standing.UNCLEAR


def _has_ended(told: str, claim: PersonClaim) -> bool:
    """A bare year may mean its last day."""
    dates = [found.groups() for found in _UNTIL.finditer(told)]
    ends = [moment_of(*one, is_end=True) + (not (one[0] or one[1] or one[3])) for one in dates]
    return bool(ends) and max(ends) <= start_of_month(claim.today)

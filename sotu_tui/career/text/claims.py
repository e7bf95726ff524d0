"""What a résumé or a memory item says of its owner, sentence by sentence."""

from dataclasses import dataclass
from datetime import date

from sotu_tui.career.text.concepts import keys_of
from sotu_tui.career.text.resume import resume_facts
from sotu_tui.memory.items import MemoryItem
from sotu_tui.prose.durations import Period, period_in
from sotu_tui.prose.negation import affirmed
from sotu_tui.prose.statements import is_english, statements

RESUME_REF = "resume"


@dataclass(frozen=True, slots=True)
class PersonClaim:
    ref: str  # what to cite
    kind: str
    text: str  # as written
    affirmed: str  # with what it denies or wishes for blanked out
    keys: frozenset[str]
    entry: str  # the whole job, project or course that it is part of
    period: Period | None  # of that entry


def claims_in(
    text: str, ref: str, today: date, *, kind: str = "resume", english: bool | None = None
) -> list[PersonClaim]:
    """The claims of one entry, which share its dates."""
    english = is_english(text) if english is None else english
    period = period_in(text, today)
    claims = []
    for statement in statements(text):
        claimed = affirmed(statement, english=english)
        claims.append(PersonClaim(ref, kind, statement, claimed, keys_of(claimed), text, period))
    return claims


def resume_claims(text: str, today: date, ref: str = RESUME_REF) -> list[PersonClaim]:
    """Goals and links claim nothing."""
    english = is_english(text)
    return [
        claim
        for fact in resume_facts(text)
        if fact.kind not in ("preference", "portfolio")
        for claim in claims_in(fact.text, ref, today, kind=fact.kind, english=english)
    ]


def item_claims(item: MemoryItem, ref: str, today: date) -> list[PersonClaim]:
    """Nothing unless it is a confirmed fact about the user. Its content overrules its title and tags."""
    if not item.is_own_fact:
        return []
    entry = f"{item.title}\n{item.content}"
    english, period = is_english(entry), period_in(entry, today)
    told = [(text, affirmed(text, english=english)) for text in statements(item.content)]
    granted = frozenset[str]().union(*(keys_of(claimed) for _, claimed in told))
    denied = frozenset[str]().union(*(keys_of(text) for text, claimed in told if claimed != text)) - granted
    if told and not granted and any(text != claimed for text, claimed in told):
        return []
    labels = [(text, affirmed(text, english=english)) for text in (item.title, *item.topic_tags) if text]
    return [
        PersonClaim(ref, item.kind, text, claimed, keys_of(claimed) - denied, entry, period)
        for text, claimed in (*told, *labels)
    ]

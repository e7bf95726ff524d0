"""What a résumé or a memory item says of its owner, sentence by sentence."""

import re
from dataclasses import dataclass, replace
from datetime import date

from sotu_tui.career.text.concepts import keys_of
from sotu_tui.career.text.jobs import Job, jobs_by_sentence, title_told
from sotu_tui.career.text.resume import resume_facts
from sotu_tui.memory.items import MemoryItem
from sotu_tui.prose.durations import period_in
from sotu_tui.prose.negation import affirmed
from sotu_tui.prose.statements import is_english, plain, statements, text_lines

RESUME_REF = "resume"
_REMARK = re.compile(
    r"\W*(?:(?:it|this|which) (?:has |is |was )?)?(?:expir|lapsed|valid|issued|status|expected|anticipated"
    r"|in progress|not (?:complet|renew)|venc|situacao|previs|conclusao|cursando|em andamento|trancad"
    r"|incomplet"
    r"|(?:\w+ )?(?:19|20)\d\d\b.{0,25}$)"
)
_EXPIRY_COLUMN = re.compile(r"expir|valid|venc|until|through|renew")


@dataclass(frozen=True, slots=True)
class PersonClaim:
    ref: str  # what to cite
    kind: str
    text: str  # as written
    affirmed: str  # with what it denies or wishes for blanked out
    keys: frozenset[str]
    entry: str  # the whole job, project or course that it is part of
    today: date
    job: Job | None = None  # the one in which it was done, or that it names
    remark: str = ""  # what the next line, or its table's column, adds: "Expired in 2022"


def claims_in(
    text: str, ref: str, today: date, *, kind: str = "resume", english: bool | None = None
) -> list[PersonClaim]:
    """The claims of one entry, which share its dates."""
    english = is_english(text) if english is None else english
    told = statements(text)
    job = _job_of(told[0], text, kind, today) if told else None
    claims = []
    for statement, following in zip(told, [*told[1:], ""], strict=False):
        claimed = affirmed(statement, english=english)
        remark = following if _REMARK.match(plain(following)) else ""
        claims.append(PersonClaim(ref, kind, statement, claimed, keys_of(claimed), text, today, job, remark))
    return claims


def resume_claims(text: str, today: date, ref: str = RESUME_REF) -> list[PersonClaim]:
    """Links claim nothing, and a goal is only a wish."""
    english, jobs = is_english(text), jobs_by_sentence(text, today)
    expiries = {
        line.text: f"until {cell}"
        for line in text_lines(text)
        for column, cell in zip(line.columns, line.cells, strict=False)
        if _EXPIRY_COLUMN.search(plain(column))
    }
    claims = []
    for fact in resume_facts(text):
        lines = fact.text.replace("\n", "\n\n")  # already unwrapped
        for claim in claims_in(lines, ref, today, kind=fact.kind, english=english):
            job = jobs.get(claim.text)
            if fact.kind == "preference":
                claims.append(replace(claim, affirmed=" " * len(claim.text), keys=frozenset(), job=None))
            elif fact.kind != "portfolio":
                # A teacher's job names a school, and is no study.
                kind = "experience" if job and job.period and claim.kind == "education" else claim.kind
                keys = claim.keys | keys_of("course") if kind == "education" and claim.keys else claim.keys
                remark = expiries.get(claim.text, claim.remark)
                claims.append(replace(claim, kind=kind, keys=keys, job=job, remark=remark))
    return claims


def _job_of(title: str, entry: str, kind: str, today: date) -> Job | None:
    job = Job(title_told(title), period_in(entry, today))
    return job if kind in ("experience", "resume") and any(job) else None


def item_claims(item: MemoryItem, ref: str, today: date) -> list[PersonClaim]:
    """Nothing unless it is a confirmed fact about the user. Its content overrules its title and tags."""
    if not item.is_own_fact:
        return []
    entry = f"{item.title}\n{item.content}"
    english, job = is_english(entry), _job_of(item.title, entry, item.kind, today)
    told = [(text, affirmed(text, english=english)) for text in statements(item.content)]
    granted = frozenset[str]().union(*(keys_of(claimed) for _, claimed in told))
    denied = frozenset[str]().union(*(keys_of(text) for text, claimed in told if claimed != text)) - granted
    if told and not granted and any(text != claimed for text, claimed in told):
        return []
    labels = [(text, affirmed(text, english=english)) for text in (item.title, *item.topic_tags) if text]
    return [
        PersonClaim(ref, item.kind, text, claimed, keys_of(claimed) - denied, entry, today, job)
        for text, claimed in (*told, *labels)
    ]

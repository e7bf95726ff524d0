"""Fallbacks that read a job posting."""

import re
from collections.abc import Iterator, Sequence

from sotu_tui.career.fallbacks.fit import posting_in
from sotu_tui.career.fallbacks.labels import add_domain, domains_in
from sotu_tui.career.fallbacks.patterns import CONTRACT, CREDENTIAL, DATE, LINK, MONEY, labelled, listed
from sotu_tui.career.fallbacks.repositories import languages_in
from sotu_tui.career.text.levels import seniorities_in
from sotu_tui.prose.statements import plain
from sotu_tui.tasks.draft import Draft, matches
from sotu_tui.tasks.material import Sentence
from sotu_tui.tasks.words import work_models_in

_COMPANY = labelled("company|employer|organi[sz]ation|empresa|contratante|instituicao")
_EMPLOYER_HIRES = re.compile(
    r"^(?:(?:the|a|o) )?(?!(?:we|nos|estamos|somos|our|nossa|nosso)\b)(\S+(?: \S+){0,4}?) (?:is |are |esta )?"
    r"(?:hiring|looking for|seeking|seeks|needs|busca|buscando|procura|procurando|contrata|contratando)\b"
)
_TITLE_PART = re.compile(r"( (?:[-–—|·@]|at|n[ao]) |, )")
_ORGANISATION = re.compile(
    r"^(?:banco|hospital|clinica|grupo|instituto|universidade|escola|colegio|fundacao|laboratorio) \w"
    r"|\w,? (?:inc|ltda?|llc|gmbh|s[./]a|corp|co|group|bank|hospital|university|labs|technologies)\.?$"
)
_LOCATION = labelled("location|based in|city|local|localizacao|localidade|local de trabalho|cidade")
PLACE = re.compile(
    r"\b(?:[Bb]ased in|[Ll]ocated in|[Oo]ffice in|[Nn]ear|[Oo]n-?site in|[Hh]ybrid in|[Pp]erto de"
    r"|[Rr]egião de"
    r"|(?:[Pp]resencial|[Hh]íbrid[oa]|sede|escritório|unidade|morar) em) "
    r"([A-ZÀ-Ý][\w-]+(?: (?:d[aeo]s? )?[A-ZÀ-Ý][\w-]+){0,3}(?:(?:/|, | - )[A-Z]{2}\b)?)"
)
_NAME = r"[A-ZÀ-Ý][a-zà-ÿ]+(?:[ -](?:d[aeo]s? )?[A-ZÀ-Ý][a-zà-ÿ]+){0,3}\b"
_NAMES_AFTER_IN = re.compile(rf"\b(?:in|em) ({_NAME}(?:(?:,| or| ou) {_NAME}){{0,5}})")
_PAY = re.compile(
    r"\b(?:salar\w+|pay(?:s|ing)?\b(?! an?\b)|wages?|compensation|remunera\w+|bolsa|vencimentos?|stipend)"
)
_OTHER_MONEY = re.compile(
    r"\b(?:fee|taxa|vale|vr|va|voucher|allowance|auxilio|bonus|benefits?|beneficios?|budget|revenue|raised"
    r"|fatura\w+|[mb]illion|[mb]ilh(?:ao|oes))\b"
)
_CITY_AND_STATE = re.compile(r"(?:^|[|·] )([A-ZÀ-Ý][\w-]+(?: \w+){0,3}(?:, |/| - )[A-Z]{2})(?=$| [|·(])")
_HEADER_SENTENCES = 4
_DEADLINE = re.compile(r"\b(?:apply by|deadline|clos(?:es?|ing)|until|prazo|ate|encerra\w*)\b")
_ASKS_FOR_PAYMENT = re.compile(
    r"\b(?:pay|send|transfer|pague|pagar|deposite|envie)\b.{0,40}\b(?:fee|deposit|taxa|caucao|pix)\b"
)


def extract_job(draft: Draft) -> None:
    [source] = draft.inputs
    posting, sentences = posting_in(draft.material), draft.sentences
    title, employer = _title_and_employer(posting.role)
    draft.add_from("title", title, source)
    draft.add_matches("company", _COMPANY, sentences)
    draft.add_from("company", employer, source)
    for name, sentence in matches(_EMPLOYER_HIRES, sentences):
        if name[:1].isupper():
            draft.add("company", name, sentence)
    add_domain(draft, sentences)
    for sentence in sentences:
        if posting.seniority is not None and posting.seniority in seniorities_in(sentence.stated):
            draft.add("seniority", posting.seniority.label, sentence)
        for model in work_models_in(sentence.stated):
            draft.add("work_model", model, sentence)
    draft.add_matches("contract", CONTRACT, sentences)
    _add_location(draft)
    for pay, sentence in salaries(sentences):
        draft.add("salary", pay, sentence)
    for requirement in posting.requirements:
        draft.add_from("requirements" if requirement.required else "preferred", requirement.text, source)
    draft.add_matches("credentials", CREDENTIAL, sentences)


def enrich_source(draft: Draft) -> None:
    extract_job(draft)
    draft.add_matches("links", LINK, draft.sentences)
    for sentence in draft.sentences:
        if cue := _DEADLINE.search(plain(sentence.stated)):
            for found in DATE.finditer(plain(sentence.stated), cue.end()):
                draft.add("deadline", sentence.text[found.start() : found.end()], sentence)
        if _ASKS_FOR_PAYMENT.search(plain(sentence.stated)):
            draft.warn("asks_for_payment")


def _add_location(draft: Draft) -> None:
    role, sentences = posting_in(draft.material).role, draft.sentences
    draft.add_matches("location", _LOCATION, sentences)
    for sentence in sentences:
        for place in PLACE.findall(sentence.stated):
            draft.add("location", place, sentence)
    for sentence in sentences[:_HEADER_SENTENCES]:
        for place in _CITY_AND_STATE.findall(sentence.text):
            if place not in role:
                draft.add("location", place, sentence)


def places_named(text: str) -> list[str]:
    """Proper names after "in", less those that name a field of work or a programming language."""
    names = (name for found in _NAMES_AFTER_IN.findall(text) for name in listed(found))
    return [name for name in names if not (domains_in(name) or languages_in(name) or work_models_in(name))]


def _title_and_employer(role: str) -> tuple[str, str]:
    """After a dash may come a team or a city as well, so an employer is named only where a word says so."""
    title, *rest = _TITLE_PART.split(role)
    employer, is_open = "", True
    for joint, part in zip(rest[::2], rest[1::2], strict=True):
        is_employer = part[:1].isupper() and (joint in (" at ", " @ ") or _ORGANISATION.search(plain(part)))
        if is_employer:
            employer = employer or part
        is_open = is_open and not (is_employer or work_models_in(part) or CONTRACT.match(plain(part)))
        title += (joint + part) * is_open
    return title, employer


def salaries(sentences: Sequence[Sentence]) -> Iterator[tuple[str, Sentence]]:
    """Each sum that follows a word for pay, then each in a sentence that names no other kind of money."""
    for sentence in sentences:
        folded = plain(sentence.stated)
        cue = _PAY.search(folded)
        found = MONEY.search(folded, cue.end()) if cue else None
        if cue and found and not _OTHER_MONEY.search(folded, cue.end(), found.start()):
            yield sentence.text[found.start() : found.end()], sentence
    yield from matches(MONEY, (one for one in sentences if not _OTHER_MONEY.search(plain(one.text))))

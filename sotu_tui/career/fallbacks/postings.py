"""Fallbacks that read a job posting."""

import re
from collections.abc import Iterator, Sequence

from sotu_tui.career.fallbacks.fit import posting_in
from sotu_tui.career.fallbacks.labels import add_domain, domains_in
from sotu_tui.career.fallbacks.patterns import CONTRACT, DATE, LINK, MONEY, labelled, listed
from sotu_tui.career.fallbacks.repositories import languages_in
from sotu_tui.career.text.credentials import CREDENTIAL
from sotu_tui.career.text.headings import is_heading
from sotu_tui.career.text.levels import seniorities_in
from sotu_tui.career.text.occupations import names_occupation
from sotu_tui.career.text.roles import hiring_in
from sotu_tui.prose.statements import plain
from sotu_tui.tasks.draft import Draft, matches
from sotu_tui.tasks.material import Sentence
from sotu_tui.tasks.words import work_models_in

_COMPANY = labelled("company|employer|organi[sz]ation|empresa|contratante|instituicao")
_EMPLOYER_HIRES = re.compile(
    r"^(?:(?:the|a|o) )?(?!(?:we|nos|estamos|somos|our|nossa"
    r"|nosso)\b)([^\s,]+(?: [^\s,]+){0,4}?)(?:, [^,]+,)? (?:is |are |esta )?"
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
_CITY_AND_STATE = re.compile(r"(?:^|[|·–-] )([A-ZÀ-Ý][\w-]+(?: \w+){0,3}(?:, |/| - )[A-Z]{2})(?=$| [|·(–-])")
_REMOTE_WITHIN = re.compile(r"\b[Rr]emot[eoa] (?:\(|(?:with)?in (?:the )?)([A-Z]\w+(?: [A-Z]\w+)?)")
_HEADER_PART = re.compile(r" [-–—|·•] | \(")
_PROPER_NAME = re.compile(r"[A-ZÀ-Ý][\w'.-]*(?:,? (?:[A-ZÀ-Ý][\w'.-]*|&|and|of|e|d[aeo]s?)){0,6}")
_CITY_AND_REGION = re.compile(r"[\w ]+, (?!Inc|Ltd|LL)\w+(?: \w+)?")
_ABOUT = re.compile(
    r"(?:About|Sobre [ao]|Why join) (?!(?i:us|you|the|this|our|vaga|empresa)\b)([A-ZÀ-Ý][^:?]+)[:?]?"
)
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
    _add_employer_by_place(draft, title)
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
    # Where no line is plainly a requirement and the text names no job, it may be no posting at all.
    is_posting = draft.has("title") or any(one.is_certain for one in posting.requirements)
    for requirement in posting.requirements if is_posting else ():
        draft.add_from("requirements" if requirement.required else "preferred", requirement.text, source)
    asking = {one.statement for one in posting.requirements}
    draft.add_matches(
        "credentials", CREDENTIAL, (one for one in sentences if any(part in one.text for part in asking))
    )


def enrich_source(draft: Draft) -> None:
    extract_job(draft)
    draft.add_matches("links", LINK, draft.sentences)
    for sentence in draft.sentences:
        if cue := _DEADLINE.search(plain(sentence.stated)):
            for found in DATE.finditer(plain(sentence.stated), cue.end()):
                draft.add("deadline", sentence.text[found.start() : found.end()], sentence)
        if _ASKS_FOR_PAYMENT.search(plain(sentence.stated)):
            draft.warn("asks_for_payment")


def _add_employer_by_place(draft: Draft, title: str) -> None:
    """A name that is no place, term or job: under the title, above it, after it, or in "About NAME"."""
    sentences = draft.sentences
    at = next((place for place, one in enumerate(sentences) if title and title in one.text), None)
    about = [(found[1], one) for one in sentences if (found := _ABOUT.fullmatch(one.text))]
    beside = [] if at is None else [*sentences[at + 1 : at + 2], *sentences[max(0, at - 1) : at]]
    parts = [(_HEADER_PART.split(one.text)[0], one) for one in beside if len(sentences) > 2]
    if at is not None:
        parts += [
            (part, sentences[at])
            for part in _HEADER_PART.split(sentences[at].text)[1:2]
            if sentences[at].source.text.count(part.split()[0]) > 1
        ]
    for name, sentence in (*about, *parts):
        is_term = work_models_in(name) or CONTRACT.match(plain(name)) or _CITY_AND_STATE.match(name)
        is_other = is_term or names_occupation(name) or is_heading(name) or seniorities_in(name)
        if _PROPER_NAME.fullmatch(name) and not (
            is_other or _CITY_AND_REGION.fullmatch(name) or languages_in(name)
        ):
            draft.add("company", name, sentence)


def _add_location(draft: Draft) -> None:
    role, sentences = posting_in(draft.material).role, draft.sentences
    draft.add_matches("location", _LOCATION, sentences)
    for sentence in sentences:
        for place in PLACE.findall(sentence.stated):
            draft.add("location", place, sentence)
    for sentence in sentences[:_HEADER_SENTENCES]:
        for place in (*_CITY_AND_STATE.findall(sentence.text), *_REMOTE_WITHIN.findall(sentence.text)):
            if place not in role:
                draft.add("location", place, sentence)
    for sentence in sentences[:_HEADER_SENTENCES]:
        if hiring_in(sentence.text):  # "A Pousada X, em Paraty, está contratando"
            for place in places_named(sentence.text):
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

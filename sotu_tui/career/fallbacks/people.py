"""Fallbacks that read what a person wrote about themselves."""

import re

from sotu_tui.career.fallbacks.fit import doubt_about_credential
from sotu_tui.career.fallbacks.labels import add_domain, domain_cues, domains_in, ranked_domains
from sotu_tui.career.fallbacks.patterns import DATE, LINK, SPOKEN_LANGUAGE, YEAR
from sotu_tui.career.text.claims import resume_claims
from sotu_tui.career.text.concepts import concepts_of, keys_of
from sotu_tui.career.text.credentials import CREDENTIAL
from sotu_tui.career.text.jobs import jobs_by_sentence
from sotu_tui.career.text.levels import DEGREE_WORDS, levels_in, seniority_of
from sotu_tui.career.text.mentions import Mention, mention_of
from sotu_tui.career.text.resume import resume_facts
from sotu_tui.career.text.verdicts import share
from sotu_tui.prose.durations import period_in
from sotu_tui.prose.statements import plain, statements
from sotu_tui.search.folding import fold
from sotu_tui.tasks.draft import Draft, matches
from sotu_tui.tasks.material import WISH

_FIELD_OF_KIND = {
    "skill": "skills",
    "experience": "experience",
    "education": "education",
    "project": "projects",
}
_SPEAKS = re.compile(
    r"\b(?:speak\w*|falo|fluen\w+|idiomas?|languages?|nativ\w+|basic\w*|intermedi\w+|advanced|avancad\w+)"
)
_MADE = re.compile(
    r"\b(?:built|created|developed|designed|launched|criei|desenvolvi|construi|lancei|projetei)\b"
)
# One sentence may tell several facts: "Sou enfermeira, fiz um curso de ACLS e falo espanhol".
_NEXT_FACT = re.compile(
    r"(?:,? and|,? e|,) (?=(?:I (?:am|have|speak|took|work)|sou|tenho|fiz|falo|trabalhei) )"
)
_NAMED_CREDENTIAL = re.compile(r"(?:^|\b(?:hold|have) an? )((?:[\w'-]+ ){1,5}(?:licen[cs]e|certification))\b")
_TOOL = re.compile(r"\b(?:in|on|with|using|em|no|com|usando) ([A-Z][\w+#]+(?: [A-Z][\w+#]+)?)")
_FEWEST_CUES = 4  # for a second field of work, since a long text has a word or two of many
_SHORT_TEXT = 8  # sentences
_HEADLINE_WITHIN = 4
_LONGEST_HEADLINE_WORDS = 10


def extract_resume(draft: Draft) -> None:
    _add_facts(draft)
    add_domain(draft, draft.sentences)
    for sentence in draft.sentences[:_HEADLINE_WITHIN]:
        title = re.split(" (?:[|·•]|with|com) ", sentence.text)[0]
        is_title = len(title.split()) <= _LONGEST_HEADLINE_WORDS and not re.search("[:@]", title)
        stated = sentence.as_stated(title)
        if is_title and not YEAR.search(title) and (domains_in(stated) or seniority_of(stated) is not None):
            draft.add("headline", title, sentence)
    outgrown = _earlier_jobs(draft)
    current = (one for one in draft.sentences if one.text not in outgrown)
    levels = [(level, one) for one in current if (level := seniority_of(one.stated)) is not None]
    if levels:
        level, sentence = max(levels, key=lambda pair: pair[0])
        draft.add("seniority", level.label, sentence)
    if not all(map(draft.has, ("experience", "education", "skills"))):
        draft.warn("incomplete_resume")


def extract_profile_items(draft: Draft) -> None:
    _add_facts(draft)
    for sentence in draft.sentences:
        if sentence.is_wish:
            draft.add("preferences", sentence.text, sentence)
    draft.warn("needs_confirmation")


def classify_domain(draft: Draft) -> None:
    ranked = ranked_domains(draft, draft.sentences)
    if not ranked:
        return
    (primary, strength, sentence), *others = ranked
    draft.add("primary_domain", primary, sentence)
    for domain, count, shown_by in others:
        is_shown = count >= _FEWEST_CUES or len(draft.sentences) <= _SHORT_TEXT
        if is_shown and count * 2 >= max(strength, others[0][1]) + (len(draft.sentences) > _SHORT_TEXT):
            draft.add("secondary_domains", domain, shown_by)
        if count == strength:
            draft.warn("ambiguous_domain")
    for one in draft.sentences:
        for cue in domain_cues(one.stated).get(primary, ()):
            start = plain(one.stated).find(cue)
            written = one.text[start : start + len(cue)]
            draft.add("signals", written if fold(written) == cue else cue, one)


def _earlier_jobs(draft: Draft) -> set[str]:
    """The sentences of each job that a later one followed: "Junior Analyst (2019-2021)" is no rank today."""
    [source] = draft.inputs
    jobs = [fact.text for fact in resume_facts(draft.material.text(source)) if fact.kind == "experience"]
    ends = {job: period.end for job in jobs if (period := period_in(job, draft.material.today))}
    latest = max(ends.values(), default=0)
    return {line for job, end in ends.items() if end < latest for line in statements(job)}


def _is_credential(line: str) -> bool:
    is_worded = re.search(r"licen[cs]e|valid|expir|current|laps|vencid", plain(line))
    return bool(is_worded) and not levels_in(line, DEGREE_WORDS)


def _add_tools_used(draft: Draft) -> None:
    """The products that a job's tasks name, and that no list of skills has."""
    [source] = draft.inputs
    claims = resume_claims(draft.material.text(source), draft.material.today)
    known = keys_of(
        " ".join(one.job.title if one.job else one.text * (one.kind == "skill") for one in claims)
    )
    for claim in claims:
        if claim.job and claim.job.period and claim.text not in claim.job.title:
            for name in _TOOL.findall(claim.affirmed):
                option = concepts_of(name, opens_sentence=False)
                is_product = not name.istitle() or mention_of(option, claim) is Mention.OWN
                is_new = option and not share(option, known) and not SPOKEN_LANGUAGE.search(plain(name))
                if (
                    is_product
                    and is_new
                    and mention_of(option, claim) >= Mention.PASSING
                    and not DATE.search(plain(f"1 {name}"))
                ):
                    draft.add_from("skills", name, source)


def _add_facts(draft: Draft) -> None:
    [source] = draft.inputs
    jobs = jobs_by_sentence(draft.material.text(source), draft.material.today)
    for fact in resume_facts(_NEXT_FACT.sub(". ", draft.material.text(source))):
        if fact.kind == "skill" and SPOKEN_LANGUAGE.search(plain(fact.text)):
            draft.add_from("languages", fact.text, source)
            continue
        for line in statements(fact.text):
            sentence = draft.locate(line, source)
            is_project = fact.kind == "resume" and _MADE.search(plain(line))
            field = "projects" if is_project else _FIELD_OF_KIND.get(fact.kind)
            if field == "education" and (job := jobs.get(line)) and job.period:
                field = "experience"
            elif field == "education" and _is_credential(line):
                field = (
                    "credentials"
                    if sentence and not doubt_about_credential(line, sentence, draft.material)
                    else None
                )
                field = None if CREDENTIAL.search(plain(line)) else field
            if field and sentence and sentence.as_stated(line) == line and not WISH.match(plain(line)):
                draft.add(field, line, sentence)
    _add_tools_used(draft)
    draft.add_matches(
        "languages", SPOKEN_LANGUAGE, (one for one in draft.sentences if _SPEAKS.search(plain(one.text)))
    )
    named = list(matches(CREDENTIAL, draft.sentences))
    worded = [
        one for one in matches(_NAMED_CREDENTIAL, draft.sentences) if all(one[1] is not s for _, s in named)
    ]
    for name, sentence in (*named, *worded):
        if not doubt_about_credential(name, sentence, draft.material):
            draft.add("credentials", name, sentence)
    draft.add_matches("links", LINK, draft.sentences)

"""A person's evidence set against a posting, for the fallbacks and for the guard alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from sotu_tui.career.answers import SAID_EARLIER, answer_title, denial_of
from sotu_tui.career.fallbacks.patterns import LINK, SPOKEN_LANGUAGE, YEAR
from sotu_tui.career.learned.weighing import weigh
from sotu_tui.career.text.claims import PersonClaim, claims_in, resume_claims
from sotu_tui.career.text.concepts import concepts_of, keys_of
from sotu_tui.career.text.credentials import NOT_HELD, Standing, is_not_held, names_credential, standing_of
from sotu_tui.career.text.experience import judge_seniority
from sotu_tui.career.text.levels import Seniority
from sotu_tui.career.text.matching import judge_all
from sotu_tui.career.text.mentions import Mention, mention_of
from sotu_tui.career.text.posting import Posting, read_posting
from sotu_tui.career.text.requirements import Requirement, requirements_in
from sotu_tui.career.text.resume import resume_facts
from sotu_tui.career.text.verdicts import RequirementMatch, Status, satisfies
from sotu_tui.prose.statements import plain
from sotu_tui.runs.results import Source
from sotu_tui.tasks.definition import Matcher, Meeting
from sotu_tui.tasks.draft import Draft
from sotu_tui.tasks.material import Material, Sentence
from sotu_tui.tasks.words import keys_in

_posting = lru_cache(maxsize=4)(read_posting)
_ASIDE = re.compile(r"\(.*?\)")
_MEASURED = re.compile(r"\d")
_SECTION_OF_KIND = {"skill": "skills", "experience": "experience", "education": "education"}


class Fit(NamedTuple):
    requirement: Requirement
    asked_in: Sentence
    shown_in: Sentence | None  # only when it is met
    status: Status


def posting_in(material: Material) -> Posting:
    return _posting(next(map(material.text, material.confirmed("job")), ""))


def _claims(material: Material, sources: Sequence[Source]) -> list[PersonClaim]:
    """What these sources say that the person has done or knows."""
    own = (source for source in sources if source.about == "person")
    return [claim for source in own for claim in _claims_of(source, material.text(source), material.today)]


@lru_cache(maxsize=512)
def _claims_of(source: Source, text: str, today: date) -> list[PersonClaim]:
    return (
        resume_claims(text, today, source.ref)
        if source.origin == "input"
        else claims_in(text, source.ref, today)
    )


@lru_cache(maxsize=16)
def _verdicts(material: Material, sources: tuple[Source, ...]) -> list[RequirementMatch]:
    """A saved "no" overrules the analysis, whichever sources are weighed."""
    posting = posting_in(material)
    said = {material.text(one): one for one in material.confirmed("person") if one.origin == "memory"}
    denials = (said.get(denial_of(answer_title(one))) for one in posting.requirements)
    return [
        RequirementMatch("missing", SAID_EARLIER, tuple(_claims(material, [denial]))) if denial else found
        for found, denial in zip(weigh(posting, _claims(material, sources)), denials, strict=True)
    ]


def _status(verdict: RequirementMatch) -> Status:
    """A task's gap is what nothing shows, and so includes what a résumé does not mention."""
    return "missing" if verdict.is_unmentioned else verdict.status


def _meeting(material: Material, text: str, sources: Sequence[Source]) -> Meeting:
    """The sources that are not cited may still tell the person's line of work."""
    alone = _meeting_in(material, text, sources)
    in_all = alone if alone.sources else _meeting_in(material, text, material.confirmed("person"))
    cited = [source for source in in_all.sources if source in sources]
    return Meeting(cited) if cited else alone


def _meeting_in(material: Material, text: str, sources: Sequence[Source]) -> Meeting:
    # As the posting asks it, if it is found there: its sentence may add a length of experience.
    posting = posting_in(material)
    judged = zip(posting.requirements, _verdicts(material, tuple(sources)), strict=True)
    found = [(one, verdict) for one, verdict in judged if plain(one.text) == plain(text.strip())]
    if not found:
        asked = [replace(one, role=posting.role) for one in requirements_in(text, text, 0, True)]
        found = list(zip(asked, judge_all(asked, _claims(material, sources)), strict=True))
    unmet = [(one, verdict) for one, verdict in found if verdict.status != "met"]
    if unmet or not found:
        refuted = [
            v for one, v in unmet if v.status == "missing" and (v.claims or one.is_credential or one.years)
        ]
        reason = (refuted[0] if refuted else unmet[0][1]).reason if unmet else "It names no requirement."
        return Meeting([], reason, all(_status(v) == "to_check" for _, v in unmet), bool(refuted))
    refs = {claim.ref for _, verdict in found for claim in verdict.claims}
    return Meeting([source for source in sources if source.ref in refs])


def doubt_about_skill(text: str, sentence: Sentence, material: Material) -> str:
    """Why a sentence that has these words may not give them as the writer's own."""
    concepts = concepts_of(text)
    is_part = len(concepts) < len(concepts_of(sentence.text))
    mention = mention_of(concepts, _claim_of(sentence, material)) if is_part else Mention.OWN
    return {
        Mention.OTHERS: "The source may give it as someone else's.",
        Mention.UNDONE: "The source may give it as something only seen or planned.",
    }.get(mention, "")


def doubt_about_credential(text: str, sentence: Sentence, material: Material) -> str:
    standing = standing_of(concepts_of(text), _claim_of(sentence, material), text)
    unheld = "" if standing is Standing.HELD else "The source does not state it as held and current."
    return doubt_about_skill(text, sentence, material) or unheld


def drops_status(text: str, sentence: Sentence, material: Material) -> str:
    """Why a credential or a degree may not be named without the "expired" or "in progress" beside it."""
    claim, named = _claim_of(sentence, material), keys_in(text)
    if not named & sentence.keys or sentence.keys <= named or not names_credential(claim):
        return ""
    if standing_of(concepts_of(text), replace(claim, text=text, remark=""), text) in NOT_HELD:
        return ""
    return NOT_HELD.get(standing_of(concepts_of(text), claim, text), "")


def overstates(text: str, sentence: Sentence, material: Material) -> str:
    """Why a résumé may not say it: it drops a status, or takes up a requirement that is not met."""
    named, sources = keys_in(text), tuple(material.confirmed("person"))
    if sentence.keys == named:
        return ""
    judged = zip(posting_in(material).requirements, _verdicts(material, sources), strict=True)
    for requirement, verdict in judged:
        asked = keys_in(_ASIDE.sub("", requirement.text))
        is_borrowed = asked <= named and not asked <= sentence.keys
        is_lifted = named <= asked and any(satisfies(one, keys_of(text)) for one in requirement.options)
        if verdict.status != "met" and (is_borrowed or is_lifted):
            return f"It claims a requirement that is not met. {verdict.reason}"
    return drops_status(text, sentence, material)


def _claim_of(sentence: Sentence, material: Material) -> PersonClaim:
    alone = claims_in(sentence.text, sentence.source.ref, material.today, english=sentence.english)
    return next((one for one in _claims(material, [sentence.source]) if one.text == sentence.text), alone[0])


def _add_requirements(draft: Draft, field: str, met: bool) -> None:
    for requirement, asked_in, shown_in, _ in _fits(draft):
        if (shown_in is not None) == met:
            draft.add(field, requirement.text, shown_in or asked_in)


MATCHER = Matcher(_meeting, _add_requirements)


def _fits(draft: Draft) -> Iterator[Fit]:
    """Each requirement, and what meets it. The person's own input is preferred to profile and memory."""
    material = draft.material
    everything = material.confirmed("person")
    own = tuple(source for source in everything if source.origin == "input")
    by_ref = {source.ref: source for source in everything}
    jobs = material.confirmed("job")
    judged = (_verdicts(material, pool) for pool in (own, tuple(everything)))
    for requirement, alone, in_all in zip(posting_in(material).requirements, *judged, strict=True):
        verdict = alone if alone.status == "met" else in_all
        claim = verdict.claims[0] if verdict.status == "met" else None
        shown_in = draft.locate(claim.text, by_ref[claim.ref]) if claim else None
        if asked_in := draft.locate(requirement.statement, jobs[0]):
            yield Fit(
                requirement, asked_in, shown_in, "to_check" if claim and not shown_in else _status(verdict)
            )


def add_fit(draft: Draft, met: str, missing: str, to_check: str = "to_check") -> list[Fit]:
    found = list(_fits(draft))
    fields = {"met": met, "to_check": to_check, "missing": missing}
    for requirement, asked_in, shown_in, status in found:
        draft.add(fields[status], requirement.text, shown_in or asked_in)
    if found:
        draft.found("requirements")
    return found


def add_related(draft: Draft, found: Sequence[Fit]) -> None:
    """Facts that meet nothing, but share a subject with the role or with what is unmet."""
    unmet = (option for fit in found if not fit.shown_in for option in fit.requirement.options)
    concepts = (
        *concepts_of(posting_in(draft.material).role),
        *(concept for option in unmet for concept in option),
    )
    wanted = {key for concept in concepts for key in concept.keys}
    used = {fit.shown_in for fit in found}
    for sentence in draft.material.sentences(*draft.material.confirmed("person")):
        is_fact = sentence.stated == sentence.text and not (
            sentence.is_contact_line or is_not_held(sentence.text)
        )
        if is_fact and sentence not in used and wanted & keys_of(sentence.text):
            draft.add("related", sentence.text, sentence)


def explain_match(draft: Draft) -> None:
    found = add_fit(draft, "matched", "gaps")
    add_related(draft, found)
    for fit in found:
        if fit.shown_in:
            draft.add("evidence", fit.shown_in.text, fit.shown_in)
    posting = posting_in(draft.material)
    wanted = posting.seniority
    if wanted is not None and wanted > Seniority.JUNIOR:
        claims = _claims(draft.material, draft.material.confirmed("person"))
        held, _ = judge_seniority(wanted, claims, posting.role)
        if held is None or held < wanted:
            draft.warn("seniority_mismatch")


def review_for_ats(draft: Draft) -> None:
    for requirement, asked_in, shown_in, status in _fits(draft):
        draft.found("requirements")
        if shown_in is None:
            draft.add(status, requirement.text, asked_in)
            draft.warn("unevidenced_requirements")
        else:
            draft.add(
                "present" if shown_in.source.origin == "input" else "addable", requirement.text, shown_in
            )
    [resume] = draft.input("resume_text")
    for fact in resume_facts(draft.material.text(resume)):
        draft.found(_SECTION_OF_KIND.get(fact.kind, fact.kind))
    if YEAR.search(resume.text):
        draft.found("dates")
    note_results(draft, [resume])


def tailor_resume(draft: Draft) -> None:
    found = add_fit(draft, "keywords", "gaps")
    add_related(draft, found)
    for fit in found:
        if fit.shown_in:
            draft.add("highlights", fit.shown_in.text, fit.shown_in)
            draft.add("actions", fit.requirement.text, fit.shown_in)
        else:
            draft.warn("unevidenced_requirements")
    note_results(draft, draft.material.confirmed("person"))


def find_portfolio_gaps(draft: Draft) -> None:
    for requirement, asked_in, _, status in add_fit(draft, "demonstrated", "gaps"):
        # A project can show a skill, but not a degree, years of work, a licence or a spoken language.
        is_held = (
            requirement.is_credential
            or re.search(r"\bcurso\b|\bcourse\b", plain(requirement.text))
            or SPOKEN_LANGUAGE.search(plain(requirement.text))
        )
        if status == "missing" and requirement.degree is None and not requirement.years and not is_held:
            draft.add("next_steps", requirement.text, asked_in)
    portfolio = draft.input("portfolio_text")
    if LINK.search(portfolio[0].text):
        draft.found("links")
    note_results(draft, portfolio)


def note_results(draft: Draft, sources: Sequence[Source]) -> None:
    """A figure that is not a year or a length of time counts as a measured result."""
    for sentence in draft.material.sentences(*sources):
        figures = [key for key in sentence.keys if _MEASURED.match(key) and not key.endswith("years")]
        if not sentence.is_contact_line and any(not YEAR.search(figure) for figure in figures):
            draft.found("measured_results")

"""Fallbacks that set a person's evidence against a posting."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sotu_tui.career.fallbacks.draft import Draft
from sotu_tui.career.fallbacks.patterns import CREDENTIAL, LINK, SPOKEN_LANGUAGE, YEAR
from sotu_tui.career.text.concepts import concepts_of, keys_of
from sotu_tui.career.text.levels import Seniority
from sotu_tui.career.text.matching import judge, judge_seniority
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.career.text.resume import resume_facts
from sotu_tui.career.text.statements import plain
from sotu_tui.tasks.material import Sentence
from sotu_tui.tasks.results import Source

_MEASURED = re.compile(r"\d")
_SECTION_OF_KIND = {"skill": "skills", "experience": "experience", "education": "education"}


class Fit(NamedTuple):
    requirement: Requirement
    asked_in: Sentence
    shown_in: Sentence | None


def fits(draft: Draft) -> Iterator[Fit]:
    """Each requirement, and what meets it. The person's own input is preferred to profile and memory."""
    material = draft.material
    everything = material.confirmed("person")
    pools = [material.person_claims(pool) for pool in (draft.inputs, everything)]
    by_ref = {source.ref: source for source in everything}
    for requirement in material.posting.requirements:
        asked_in = material.job and draft.locate(requirement.statement, material.job)
        verdicts = (judge(requirement, pool) for pool in pools)
        claim = next((verdict.claims[0] for verdict in verdicts if verdict.status == "met"), None)
        if asked_in:
            yield Fit(requirement, asked_in, draft.locate(claim.text, by_ref[claim.ref]) if claim else None)


def add_fit(draft: Draft, met: str, unmet: str) -> list[Fit]:
    found = list(fits(draft))
    for requirement, asked_in, shown_in in found:
        draft.add(met if shown_in else unmet, requirement.text, shown_in or asked_in)
    if found:
        draft.found("requirements")
    return found


def add_related(draft: Draft, found: Sequence[Fit]) -> None:
    """Facts that meet nothing, but share a subject with the role or with what is unmet."""
    unmet = (option for fit in found if not fit.shown_in for option in fit.requirement.options)
    concepts = (
        *concepts_of(draft.material.posting.role),
        *(concept for option in unmet for concept in option),
    )
    wanted = {key for concept in concepts for key in concept.keys}
    used = {fit.shown_in for fit in found}
    for sentence in draft.material.sentences(*draft.material.confirmed("person")):
        is_fact = sentence.stated == sentence.text and not sentence.is_contact_line
        if is_fact and sentence not in used and wanted & keys_of(sentence.text):
            draft.add("related", sentence.text, sentence)


def explain_match(draft: Draft) -> None:
    found = add_fit(draft, "matched", "gaps")
    add_related(draft, found)
    for fit in found:
        if fit.shown_in:
            draft.add("evidence", fit.shown_in.text, fit.shown_in)
    wanted = draft.material.posting.seniority
    if wanted is not None and wanted > Seniority.JUNIOR:
        held, _ = judge_seniority(wanted, draft.material.person_claims(draft.material.confirmed("person")))
        if held is None or held < wanted:
            draft.warn("seniority_mismatch")


def review_for_ats(draft: Draft) -> None:
    for requirement, asked_in, shown_in in fits(draft):
        draft.found("requirements")
        if shown_in is None:
            draft.add("missing", requirement.text, asked_in)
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
    for requirement, asked_in, shown_in in add_fit(draft, "demonstrated", "gaps"):
        # A project can show a skill, but not a degree, years of work, a licence or a spoken language.
        is_held = any(pattern.search(plain(requirement.text)) for pattern in (CREDENTIAL, SPOKEN_LANGUAGE))
        if shown_in is None and requirement.degree is None and not requirement.years and not is_held:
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

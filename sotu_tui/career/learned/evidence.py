"""The sentences that come nearest to a requirement, each as an example for the model of evidence."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sotu_tui.career.learned.background import Background, Told
from sotu_tui.career.learned.models import Example, prefixed, root_of, tokens_of
from sotu_tui.career.learned.overlap import Link, Wording, coverage, covered, rarity_of, share_linked
from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import Concept, concepts_of
from sotu_tui.career.text.credentials import is_not_held, names_credential, standing_of
from sotu_tui.career.text.degrees import is_unfinished
from sotu_tui.career.text.levels import DEGREE_WORDS, PROFICIENCY_WORDS, levels_in
from sotu_tui.career.text.mentions import mention_of
from sotu_tui.career.text.occupations import is_person
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.career.text.skills import is_language
from sotu_tui.career.text.verdicts import Option, satisfies
from sotu_tui.career.text.vocabulary import ANY_WORK
from sotu_tui.prose.durations import durations_in, years_covered
from sotu_tui.prose.statements import plain

_MOST_SENTENCES = 5
_GRADE = re.compile(r".*\d|class [A-E]|I{1,3}|IV|[A-E]")
_MOST_PAIRED = 4  # words that are lacking


class Evidence(NamedTuple):
    claim: PersonClaim
    example: Example


class Asked:
    """A requirement as words to look for. Years with no subject are years in the posting's role."""

    def __init__(self, requirement: Requirement, background: Background) -> None:
        self.requirement = requirement
        is_of_role = bool(requirement.years) and not requirement.options
        self.wording = background.asking(background.title if is_of_role else requirement.text)
        self.concepts = concepts_of(background.title.lower() if is_of_role else requirement.text)
        self.options = requirement.options or (self.concepts,)
        self.measures = _measures_of(requirement)

    def best_in(self, wording: Wording) -> tuple[float, Option]:
        covered = ((wording.coverage(option, self.wording), option) for option in self.options)
        return max(covered, key=lambda one: (one[0], len(one[1])))


def evidence_for(asked: Asked, background: Background) -> list[Evidence]:
    """Nearest first. A sentence that denies it is among them."""
    near = [(_nearness(asked, told), told) for told in background.told]
    nearest = sorted((one for one in near if one[0]), key=lambda one: -one[0])[:_MOST_SENTENCES]
    return [
        Evidence(told.claim, _example(asked, told, background, place))
        for place, (_, told) in enumerate(nearest)
    ]


def _measures_of(requirement: Requirement) -> dict[str, float]:
    concepts = [one for option in requirement.options for one in option]
    return {
        "asks years": requirement.years or 0,
        "asks degree": 0 if requirement.degree is None else 2 + requirement.degree,
        "asks credential": requirement.is_credential,
        "asks level": requirement.proficiency or 0,
        "asks language": is_language(requirement),
        "asks quality": bool(ANY_WORK.search(plain(requirement.text))),
        "accepts related": requirement.accepts_related,
        "accepts unfinished": requirement.accepts_unfinished,
        "options": len(requirement.options),
        "words asked": len(requirement.text.split()),
        "share of names": sum(one.is_name for one in concepts) / max(1, len(concepts)),
        "joints": len(re.findall(r" and | e |,", requirement.text)),
        "rarest asked": max((rarity_of(one.word) for one in concepts), default=0),
    }


def _nearness(asked: Asked, told: Told) -> float:
    claim, requirement = told.claim, asked.requirement
    is_degree = requirement.degree is not None and bool(levels_in(claim.text, DEGREE_WORDS))
    is_timed = bool(requirement.years) and _is_title(claim)
    whole = told.written.coverage(asked.concepts, asked.wording)
    return asked.best_in(told.written)[0] + (whole + is_degree) / 2 + is_timed / 10


def _is_title(claim: PersonClaim) -> bool:
    return claim.job is not None and claim.text in claim.job.title


def _example(asked: Asked, told: Told, background: Background, place: int) -> Example:
    claim, requirement = told.claim, asked.requirement
    written, option = asked.best_in(told.written)
    links = told.affirmed.links(option, asked.wording)
    found = [one for one, link in zip(option, links, strict=True) if link >= Link.ALIKE]
    lacking = [one for one in option if one not in found]
    beyond_role = [one for one in option if one.keys.isdisjoint(background.role.keys)] or option
    held = background.jobs.get(claim.job) if claim.job else None
    matching = {word for one in found for word in told.written.words_for(one, asked.wording)}
    around, wording = _around(claim.text, matching)
    rest = " ".join(word for word in told.affirmed.by_word if word not in matching)
    measures = {
        **asked.measures,
        **_overlap(option, links),
        **_levels(requirement, claim),
        **around,
        **prefixed("job", held.measures if held else {}),
        "place": place,
        "denied": written - coverage(option, links),
        "whole coverage": told.affirmed.coverage(asked.concepts, asked.wording),
        "coverage beyond role": told.affirmed.coverage(beyond_role, asked.wording),
        "coverage in job": (held.work if held else told.affirmed).coverage(option, asked.wording),
        "coverage in résumé": background.everything.coverage(option, asked.wording),
        "details lacking": bool(requirement.details)
        - background.everything.coverage(requirement.details, asked.wording),
        "rest in posting": covered(rest, background.posting, english=background.is_english) if rest else 1,
        "satisfies": satisfies(option, claim.keys),
        "has other grade": any(_GRADE.fullmatch(one.word) for one in lacking)
        and any(_GRADE.fullmatch(word) for word in re.findall(r"\b\w{1,3}\b", claim.text)),
        "mention": 1 + mention_of(option, claim) if Link.SAME in links else 0,
        "standing": standing_of(option, claim, requirement.text),
        "names credential": names_credential(claim),
        "is not held": is_not_held(f"{claim.text} {claim.remark}"),
        "has denial": claim.affirmed != claim.text,
        "is title": _is_title(claim),
        "is dated": bool(claim.job and claim.job.period),
        f"kind {claim.kind}": 1,
    }
    words = {f"-{root_of(one.word)}" for one in lacking} | {f"+{root_of(one.word)}" for one in found}
    words |= {
        f"{root_of(one.word)} {own[:5]}" for one in lacking[:_MOST_PAIRED] for own in told.affirmed.by_word
    }
    return Example(measures, {"wording": wording, "asked words": words})


def _overlap(option: Option, links: Sequence[Link]) -> dict[str, float]:
    linked = list(zip(option, links, strict=True))
    found = [rarity_of(one.word) for one, link in linked if link >= Link.ALIKE]
    lacking: list[Concept] = [one for one, link in linked if link < Link.ALIKE]
    return {
        **{f"share {kind.name.lower()}": share_linked(option, links, [kind]) for kind in Link},
        "coverage": coverage(option, links),
        "concepts": len(option),
        "found": len(found),
        "rarity found": sum(found),
        "rarest found": max(found, default=0),
        "lacking": len(lacking),
        "rarest lacking": max((rarity_of(one.word) for one in lacking), default=0),
        "names found": sum(one.is_name and link is Link.SAME for one, link in linked),
        "names lacking": sum(one.is_name and link < Link.SIGN for one, link in linked),
        "lacks essential": any(one.is_essential for one in lacking),
        "lacks narrowing": any(one.narrows for one in lacking),
        "lacks grade": any(_GRADE.fullmatch(one.word) and link is not Link.SAME for one, link in linked),
        "first link": links[0] if links else 0,
        "last link": links[-1] if links else 0,
    }


def _levels(requirement: Requirement, claim: PersonClaim) -> dict[str, float]:
    """Each is above zero when the claim reaches what is asked, and below when it states less."""
    measures: dict[str, float] = {}
    if requirement.years:
        period = claim.job.period if claim.job else None
        stated = max((one.years for one in durations_in(claim.affirmed)), default=0)
        measures["years of job"] = years_covered([period] if period else []) / requirement.years
        measures["years stated"] = stated / requirement.years
    if requirement.degree is not None and (degrees := levels_in(claim.text, DEGREE_WORDS)):
        measures["degree"] = degrees[-1] - requirement.degree + 0.5
    if levels := levels_in(claim.affirmed, PROFICIENCY_WORDS):
        measures["level"] = levels[-1] - (requirement.proficiency or 2) + 0.5
    return measures | {"is unfinished": is_unfinished(claim)}


def _around(text: str, matching: set[str]) -> tuple[dict[str, float], set[str]]:
    """The sentence's other words, which say whose skill it is. All words for people look alike."""
    tokens = tokens_of(text)
    places = [place for place, token in enumerate(tokens) if token in matching] or [len(tokens)]
    outline = [
        "X" if token in matching else "P" * (1 + token.endswith("s")) if is_person(token) else token
        for token in tokens
    ]
    before, after = outline[: places[0]], outline[places[-1] + 1 :]
    measures = {
        "words told": len(tokens),
        "words before": len(before),
        "spread": (places[-1] - places[0] + 1) / len(places),
        "people before": sum(word[0] == "P" for word in before),
        "people after": sum(word[0] == "P" for word in after),
    }
    words = {
        *(word[:5] for word in outline),
        *map(" ".join, pairwise(["^", *outline, "$"])),
        *(f"< {word}" for word in before),
        *(f"> {word}" for word in after),
        *(f"^{word[:4]}" for word in before[:1]),
    }
    return measures, words

"""A job posting as its role and its requirements, each one required or optional."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from sotu_tui.career.text.asking import ASKS, HIRING, JOB_NOUN, ROLE_END, demands, hiring_in
from sotu_tui.career.text.concepts import concepts_of, list_items
from sotu_tui.career.text.levels import Seniority, seniorities_in
from sotu_tui.career.text.requirements import OPTIONAL, REQUIRED, Requirement, requirements_in
from sotu_tui.career.text.sections import Section, Sentence, sectioned
from sotu_tui.prose.statements import TextLine, plain, text_lines

_ABOUT_THE_DEAL = re.compile(
    r"\b(?:salari\w+|salary|beneficios?|benefits|oferecemos|we offer|vale[- ]\w+|a combinar"
    r"|nao informad\w+|somos"
    r"|we are an?|fundada|founded|candidate-se|apply|envie|ignore|clt|remot[oae]|hibrid[oa]|hybrid|presencial"
    r"|on-?site|full[- ]time|part[- ]time|fictitious|ficticia)\b|r?\$ ?\d|https?://"
)
_LONGEST_ITEM = 5  # words


@dataclass(frozen=True, slots=True)
class Posting:
    role: str  # empty when the posting names none
    seniority: Seniority | None  # the lowest that it accepts
    requirements: tuple[Requirement, ...]
    field: frozenset[str]  # the words of the kind of work that it is about


def read_posting(text: str) -> Posting:
    """Beside a list of requirements, duties and prose add only what they ask for outright."""
    lines = text_lines(text)
    role, found = _take_role(list(sectioned(lines)))
    found = _without_narrative(found, lines)
    has_list = any(section is Section.REQUIRED for section, _, _ in found)
    requirements: dict[str, Requirement] = {}
    for section, sentence, line in found:
        for asked in _asking_parts(section, sentence, has_list):
            for requirement in requirements_in(asked, sentence, line, section is not Section.OPTIONAL):
                earlier = requirements.setdefault(plain(requirement.text), requirement)
                if requirement.required and not earlier.required:
                    requirements[plain(requirement.text)] = requirement
    levels = seniorities_in(" | ".join([role, *(text for kind, text, _ in found if kind is Section.ROLE)]))
    field = _field(role, requirements.values())
    # A bare "8 years of experience" means years in that kind of work.
    placed = (
        replace(one, field=field) if one.years and not one.options else one for one in requirements.values()
    )
    return Posting(role, min(levels, default=None), tuple(placed), field)


def _field(role: str, requirements: Iterable[Requirement]) -> frozenset[str]:
    asked = (concept for one in requirements for option in one.options for concept in option)
    return frozenset(key for concept in (*concepts_of(role), *asked) for key in concept.keys)


def _without_narrative(found: list[Sentence], lines: list[TextLine]) -> list[Sentence]:
    """Where prose asks outright, the lines under the title and its other long sentences ask for nothing."""
    asking = [line for section, sentence, line in found if section is Section.PROSE and demands(sentence)]
    if not asking:
        return found
    body = next((line.number for line in lines[1:] if line.after_blank), 0)
    byline = range(lines[0].number + 1, body) if asking[0] >= body else range(0)
    bullets = {line.number for line in lines if line.is_bullet}

    def is_narrative(sentence: str, line: int) -> bool:
        if line in bullets or demands(sentence) or OPTIONAL.search(plain(sentence)):
            return False
        return line in byline or any(len(item.split()) > _LONGEST_ITEM for item in list_items(sentence))

    return [
        one for one in found if one[0] is not Section.PROSE or not is_narrative(*one[1:]) or _lists(one[1])
    ]


def _lists(sentence: str) -> bool:
    """True for "We need Python and SQL" and "We need a nurse with a licence", but not for a job's purpose."""
    hiring = hiring_in(sentence)
    return hiring is not None and (hiring.is_demand or not hiring.role)


def _take_role(found: list[Sentence]) -> tuple[str, list[Sentence]]:
    """The role is labelled, or is the title line, or follows "we are hiring"."""
    if found and found[0][0] is Section.PROSE and not HIRING.search(plain(first := found[0][1])):
        end = ROLE_END.search(plain(first))
        title = first[: end.start()] if end else first
        is_title_line = len(found) > 1 and found[1][2] != found[0][2] and not first.endswith(".")
        has_more = " " in first or any(section is not Section.PROSE for section, _, _ in found)
        if seniorities_in(title) or JOB_NOUN.search(plain(title)) or (is_title_line and not end and has_more):
            if end and (not is_title_line or end[0] in (" com ", " with ")):
                return title, [(Section.PROSE, first[end.end() :], found[0][2]), *found[1:]]
            return first.rstrip("."), found[1:]
    for section, sentence, _ in found:
        if section is Section.ROLE:
            return sentence.rstrip("."), found
        if section is Section.PROSE and (hiring := hiring_in(sentence)) and hiring.role:
            is_anyone = plain(hiring.role) in ("pessoa", "alguem", "profissional", "someone", "person")
            return (hiring.asks if is_anyone else hiring.role).rstrip("."), found
    return "", found


def _asking_parts(section: Section, sentence: str, has_list: bool) -> Iterator[str]:
    folded = plain(sentence)
    if section in (Section.REQUIRED, Section.OPTIONAL):
        yield sentence
    elif section in (Section.PROSE, Section.DUTIES):
        is_explicit = bool(REQUIRED.search(folded) or OPTIONAL.search(folded))
        if hiring := hiring_in(sentence):
            if not has_list or hiring.is_demand:
                yield hiring.asks
        elif is_explicit or (not has_list and (ASKS.search(folded) or not _ABOUT_THE_DEAL.search(folded))):
            yield sentence

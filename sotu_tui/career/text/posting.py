"""A job posting as its role and its requirements, read from its sections and from how it asks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from sotu_tui.career.learned.asking import asked_in
from sotu_tui.career.text.concepts import list_items
from sotu_tui.career.text.credentials import asks_for_credential
from sotu_tui.career.text.cues import (
    ASKS,
    OPTIONAL,
    PERK,
    YOU,
    asks_outright,
    demands,
    employer_speaks,
    is_about_employer,
    is_demand,
    is_remark,
    names_demand,
)
from sotu_tui.career.text.headings import Section
from sotu_tui.career.text.levels import Seniority, seniorities_in
from sotu_tui.career.text.requirements import Requirement, requirements_in
from sotu_tui.career.text.roles import hiring_in, take_role
from sotu_tui.career.text.sections import Placed, placed_sentences
from sotu_tui.prose.statements import TextLine, plain, text_lines

_ABOUT_THE_DEAL = re.compile(
    r"\b(?:salari\w+|salary|beneficios?|benefits|oferecemos|we offer|vale[- ]\w+|a combinar"
    r"|nao informad\w+|somos|we are an?|fundada|founded|candidate-se|apply|envie|ignore|clt|remot[oae]"
    r"|hibrid[oa]|hybrid|presencial|on-?site|full[- ]time|part[- ]time|fictitious|ficticia)\b|r?\$ ?\d"
    r"|https?://"
)
_MENU = re.compile(
    r"skip to|sign in|log ?in|cookies|^home [>›/]|^inicio [>›/]|ir para o conteudo|cadastre-se"
)
_OTHER_JOBS = re.compile(
    r"(?:people also viewed|(?:similar|related|recommended|more|other) (?:jobs|roles|openings)(?: \w+){0,3}"
    r"|vagas (?:semelhantes|similares|relacionadas|recomendadas|parecidas)|outras vagas|veja tambem):?"
)
_TOLD = (Section.PROSE, Section.DUTIES)
_LONGEST_ITEM = 5  # words
_FULL_LENGTH = 600  # characters


@dataclass(frozen=True, slots=True)
class Posting:
    role: str  # empty when the posting names none
    seniority: Seniority | None  # the lowest that it accepts
    requirements: tuple[Requirement, ...]
    text: str = ""


class Layout(NamedTuple):
    role: str
    found: list[Placed]  # every sentence but the role's
    lines: list[TextLine]


class Asking(NamedTuple):
    placed: Placed
    part: str  # of its sentence
    is_certain: bool


def read_posting(text: str) -> Posting:
    """A whole posting says much else, so a model picks out what it asks for. A brief one is read by rule."""
    role, found, lines = layout_of(text)
    told = [one for one in found if one.section in _TOLD]
    is_full = len(text) > _FULL_LENGTH or sum(asks_outright(one.text) for one in told) > 2
    asked = list(asked_in(found, lines)) if is_full else []
    if len(asked) < 2:
        asked = list(_requirements(_asked_in_brief(found, lines, is_full=is_full)))
    requirements: dict[str, Requirement] = {}
    for one in asked:
        earlier = requirements.get(plain(one.text))
        if not earlier or (one.is_certain, one.required) > (earlier.is_certain, earlier.required):
            requirements[plain(one.text)] = replace(one, role=role)
    levels = seniorities_in(" | ".join([role, *(one.text for one in found if one.section is Section.ROLE)]))
    return Posting(role, min(levels, default=None), tuple(requirements.values()), text)


def layout_of(text: str) -> Layout:
    lines = _without_page_furniture(text_lines(text))
    return Layout(*take_role(list(placed_sentences(lines)), lines), lines)


def _requirements(asking: Iterable[Asking]) -> Iterator[Requirement]:
    for placed, part, is_certain in asking:
        if placed.text.endswith(":") and not names_demand(placed.text):
            continue  # it only leads in to a list
        for one in requirements_in(part, placed.text, placed.line, placed.is_required):
            if not is_remark(one.text):
                yield replace(one, is_certain=is_certain or _asks_by_itself(one, placed))
            elif is_demand(one.text):
                yield replace(one, is_certain=False)


def _asks_by_itself(asked: Requirement, placed: Placed) -> bool:
    """Where the layout leaves it open, only a person has a licence or a degree, and no perk is a tool."""
    if PERK.search(plain(placed.text)):
        return False
    if placed.section is Section.UNSURE:
        return is_demand(asked.text) or asked.has_name or asked.text.isupper()
    return bool(YOU.match(plain(placed.text))) and (asked.is_credential or asked.degree is not None)


def _asked_in_brief(found: list[Placed], lines: list[TextLine], *, is_full: bool) -> Iterator[Asking]:
    """A note of a few lines may be nothing but its requirements. In a whole posting, that is a guess."""
    has_list = any(one.section is Section.REQUIRED for one in found)
    for one in _without_narrative(found, lines):
        folded = plain(one.text)
        if one.is_listed:
            if not employer_speaks(one.text):
                yield Asking(one, one.text, one.section is not Section.UNSURE)
        elif (
            one.section not in _TOLD
            or (is_full and is_about_employer(one.text))
            or (
                has_list
                and one.section is Section.DUTIES
                and not (ASKS.search(folded) or asks_for_credential(one.text))
            )
        ):
            continue
        elif hiring := hiring_in(one.text):
            if not has_list or hiring.is_demand:
                yield Asking(one, hiring.asks, not is_full or hiring.is_demand)
        elif asks_outright(one.text) or (
            not has_list and (ASKS.search(folded) or not _ABOUT_THE_DEAL.search(folded))
        ):
            yield Asking(one, one.text, not is_full or demands(one.text))


def _without_page_furniture(lines: list[TextLine]) -> list[TextLine]:
    """A page copied from a job board has menus above the posting, and other jobs below it."""
    end = next(
        (place for place, line in enumerate(lines) if place and _OTHER_JOBS.fullmatch(plain(line.text))), None
    )
    menus = [place for place, line in enumerate(lines[:8]) if _MENU.search(plain(line.text))]
    return lines[max(menus, default=-1) + 1 if len(menus) > 1 else 0 : end]


def _without_narrative(found: list[Placed], lines: list[TextLine]) -> list[Placed]:
    """Where prose asks outright, the lines under the title and its other long sentences ask for nothing."""
    asking = [one.line for one in found if one.section is Section.PROSE and demands(one.text)]
    if not asking:
        return found
    body = next((line.number for line in lines[1:] if line.after_blank), 0)
    byline = range(lines[0].number + 1, body) if asking[0] >= body else range(0)
    bullets = {line.number for line in lines if line.is_bullet}

    def is_narrative(one: Placed) -> bool:
        if one.line in bullets or demands(one.text) or OPTIONAL.search(plain(one.text)):
            return False
        return one.line in byline or any(len(item.split()) > _LONGEST_ITEM for item in list_items(one.text))

    return [
        one for one in found if one.section is not Section.PROSE or not is_narrative(one) or _lists(one.text)
    ]


def _lists(sentence: str) -> bool:
    """True for "We need Python and SQL" and "We need a nurse with a licence", but not for a job's purpose."""
    hiring = hiring_in(sentence)
    return hiring is not None and (hiring.is_demand or not hiring.role)

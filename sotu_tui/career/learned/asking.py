"""Which pieces of a whole posting are requirements, and which of those are required."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sotu_tui.career.learned.models import Example, bag_of, mean, model_named, prefixed, root_of, tokens_of
from sotu_tui.career.learned.trimming import trimmed
from sotu_tui.career.text.cues import (
    ASKS,
    OPTIONAL,
    PERK,
    REQUIRED,
    demands,
    employer_speaks,
    is_about_employer,
    is_remark,
    names_demand,
)
from sotu_tui.career.text.headings import ASKING, Section, bare_heading
from sotu_tui.career.text.requirements import Requirement, requirements_in
from sotu_tui.career.text.roles import hiring_in
from sotu_tui.career.text.sections import Placed
from sotu_tui.career.text.vocabulary import ANY_WORK
from sotu_tui.prose.statements import TextLine, plain

_LEANING = 0.5  # towards what its section and its own words say, as a logit
_TO_THE_READER = re.compile(r"\b(?:you|voce|candidat\w+|applicants?|someone|alguem)\b")
_NEAR = 12  # sentences on either side, which bounds the work on a very long list


class Candidate(NamedTuple):
    """What a piece of a sentence would be asking for, if it asks."""

    placed: Placed
    requirement: Requirement
    example: Example


def asked_in(found: Sequence[Placed], lines: Sequence[TextLine]) -> Iterator[Requirement]:
    for placed, piece, example in candidates_in(found, lines):
        doubtful, certain = _thresholds(placed, piece, example.measures)
        if (chance := model_named("asking").chance(example)) >= doubtful:
            requirement = piece if example.measures["is bullet"] else _trimmed(piece, placed)
            leaning = _LEANING if piece.required else -_LEANING
            yield replace(
                requirement,
                required=model_named("requiring").logit(example) + leaning > 0,
                is_certain=chance >= certain and not is_remark(requirement.text),
            )


def candidates_in(found: Sequence[Placed], lines: Sequence[TextLine]) -> Iterator[Candidate]:
    for placed, (measures, bags) in zip(found, _sentence_examples(found, lines), strict=True):
        if placed.text.endswith(":") and not names_demand(placed.text):
            continue  # it only leads in to a list
        pieces = requirements_in(_asking_part(placed), placed.text, placed.line, placed.is_required)
        for number, piece in enumerate(pieces):
            own = {
                **prefixed("piece", _cues_of(piece.text)),
                "piece number": number,
                "pieces": len(pieces),
                "is required": piece.required,
                "has years": bool(piece.years),
                "has degree": piece.degree is not None,
                "is credential": piece.is_credential,
                "has name": piece.has_name,
                "concepts": sum(map(len, piece.options)),
                "letters": sum(map(str.isalpha, piece.text)),
            }
            lead = placed.text[: max(0, placed.text.find(piece.text))]
            words = {"piece": bag_of(piece.text), "lead": bag_of(lead)}
            yield Candidate(placed, piece, Example({**measures, **own}, {**bags, **words}))


def _thresholds(placed: Placed, piece: Requirement, measures: Mapping[str, float]) -> tuple[float, float]:
    """The chances from which a piece is shown as a doubt, and as a requirement.

    What the posting plainly lists or demands needs less, since a requirement that is dropped goes unnoticed.
    """
    if placed.section is Section.UNSURE:
        return 0.15, 0.7
    if placed.section not in ASKING:
        if measures["sentence requires"] and piece.required:
            return 0.2, 0.3
        return 0.4, 0.4 if measures["sentence prefers"] else 0.5
    is_item = measures["is bullet"] and measures["is under plain heading"] and measures["pieces"] == 1
    return (0.05, 0.05) if is_item else (0.2, 0.3)


def _trimmed(piece: Requirement, placed: Placed) -> Requirement:
    kept = trimmed(piece.text, placed.text)
    again = requirements_in(_asking_part(placed), placed.text, placed.line, True, {piece.text: kept})
    return next(
        (one for one in again if one.text == kept and one.is_credential == piece.is_credential), piece
    )


def _asking_part(placed: Placed) -> str:
    """Without "We are hiring a nurse with"."""
    hiring = hiring_in(placed.text)
    is_item = placed.is_listed and not plain(placed.text).startswith(("we", "busc", "proc"))
    return hiring.asks if hiring and hiring.role and not is_item else placed.text


def _sentence_examples(found: Sequence[Placed], lines: Sequence[TextLine]) -> Iterator[Example]:
    """A sentence is read with its heading, its neighbours, and the rest of its list or paragraph."""
    by_number, headings = {line.number: line for line in lines}, _headings_over(found, lines)
    blocks = [
        (headings[one.line], one.section) if by_number[one.line].is_bullet else one.line for one in found
    ]
    cues = [_cues_of(one.text) for one in found]
    listed = [headings[one.line] for one in found if one.section is Section.REQUIRED]
    first_listed = next((one.line for one in found if one.section is Section.REQUIRED), None)
    for place, placed in enumerate(found):
        near = range(max(0, place - _NEAR), min(len(found), place + _NEAR + 1))
        block = [cues[other] for other in near if other != place and blocks[other] == blocks[place]]
        beside = [found[other].text for other in (place - 1, place + 1) if other in near]
        measures = {
            **prefixed("sentence", cues[place]),
            **prefixed("previous", cues[place - 1] if place else {}),
            **prefixed("next", cues[place + 1] if place + 1 in near else {}),
            **prefixed("block", {name: mean(one[name] for one in block) for name in cues[place]}),
            "block size": len(block),
            f"section {placed.section.name.lower()}": 1,
            "listed": len(listed),
            "is under plain heading": bare_heading(headings[placed.line].rstrip(":")) in ASKING,
            "is bullet": by_number[placed.line].is_bullet,
            "is row": bool(by_number[placed.line].cells),
            "follows a list of demands": first_listed is not None
            and first_listed < placed.line
            and headings[placed.line] != listed[0],
        }
        bags = {
            "sentence": bag_of(placed.text),
            "heading": bag_of(headings[placed.line]),
            "beside": {root_of(word) for text in beside for word in tokens_of(text)},
        }
        yield Example(measures, bags)


def _headings_over(found: Sequence[Placed], lines: Sequence[TextLine]) -> dict[int, str]:
    """By line. A heading is a line that no section holds, or that ends in a colon."""
    placed, heading, over = {one.line for one in found}, "", {}
    for line in lines:
        over[line.number] = heading
        if line.number not in placed or line.text.endswith(":"):
            heading = line.text
    return over


def _cues_of(text: str) -> dict[str, float]:
    folded, opening = plain(text), " ".join(text.split()[:4])
    return {
        "words": len(text.split()),
        "requires": bool(REQUIRED.search(folded)),
        "prefers": bool(OPTIONAL.search(folded)),
        "asks": bool(ASKS.search(folded)),
        "is demand": names_demand(text),
        "opens as demand": demands(opening),
        "is perk": bool(PERK.search(folded)),
        "is about employer": is_about_employer(text),
        "employer speaks": employer_speaks(text),
        "is remark": is_remark(text),
        "is to the reader": bool(_TO_THE_READER.search(folded)),
        "is quality": bool(ANY_WORK.search(folded)),
        "hires": hiring_in(text) is not None,
        "leads in": text.endswith(":"),
        "is sentence": text.endswith("."),
    }

"""Where one clause of a posting divides into separate requirements, and where it does not."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sotu_tui.career.learned.models import Example, model_named, prefixed, root_of, tokens_of
from sotu_tui.career.text.concepts import concepts_of
from sotu_tui.career.text.credentials import asks_for_credential
from sotu_tui.career.text.cues import ASKS
from sotu_tui.career.text.levels import DEGREE_WORDS, levels_in
from sotu_tui.career.text.vocabulary import ANY_WORK, LANGUAGES
from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import is_english, plain, split_outside_brackets

AND = re.compile(
    r",(?!\d| (?:as well as|as is|as are|as would|alem de|bem como|assim como) )|(?: and| e| &| \+"
    r"| as well as| as is| as are| as would| alem de| bem como| assim como) (?!/)(?<!\d \+ )"
)
OR = re.compile(r"(?: |^)(?:and/or|e/ou|or|ou) (?!more|mais|above|higher|acima)| / |(?<=\w{3})/(?=\w{3})")
ANY = re.compile(rf"{OR.pattern}|{AND.pattern}")
EXAMPLES = re.compile(
    r",? \(?(?:such as|like|e\.g\.?,?|for example|tais como"
    r"|(?<!experiencia )(?<!atuacao )(?<!anos )(?<!ano )(?<!previa )(?<!comprovada )(?<!vivencia )"
    r"(?<!ado )(?<!assim )(?<!bem )como|ex\.?:|por exemplo)[ ,]|\("
)
INCLUDING = re.compile(r",? \b(?:including|incluindo|inclusive|especially|sobretudo)\b")
PURPOSE = re.compile(r" (?:para \w+[aei]r|in order to)\b.*")
CIRCUMSTANCE = re.compile(r",? (?:without|when|while|so that|near|sem|quando|sabendo|sejam?|tanto) ")
_ONLY_A_GRADE = re.compile(
    r"(?:(?:at|de|no|na) )?"
    r"(?:(?:level|nivel|class|classe|categor\w+|grade|grau|type|tipo) \w{1,3}|[a-e] class)\b"
    r"(?: or (?:above|higher)| ou (?:superior|acima))?$"
)
_DIVIDES_FROM = 0.4  # a chance. Two things in one row hide which of them is missing


class Piece(NamedTuple):
    text: str
    core: int  # the length of its opening part, which names what is asked; the rest adds to that


class Joint(NamedTuple):
    """An "and" or a comma, with the parts on either side."""

    before: str
    after: str
    example: Example


def pieces_of(clause: str) -> Iterator[Piece]:
    """A part is a requirement of its own only where that is likely. Half a phrase gets no true verdict."""
    parts = _parts(clause)
    groups = [parts[:1]] if parts else []
    for joint in joints_of(clause):
        is_plain = _is_list(clause, parts) or _stands_alone(joint.before, joint.after)
        is_likely = model_named("dividing").chance(joint.example) >= _DIVIDES_FROM
        is_purpose = any(PURPOSE.match(plain(f" {part}")) for part in (joint.before, joint.after))
        if is_plain or (is_likely and not is_purpose):
            groups.append([joint.after])
        else:
            groups[-1].append(joint.after)
    for group in groups:
        heads = (rejoin(clause, group[:size]) for size in range(1, len(group) + 1))
        text = rejoin(clause, group)
        yield Piece(text, len(next(filter(_is_complete, heads), text)))


def joints_of(clause: str) -> Iterator[Joint]:
    parts = _parts(clause)
    for place, (before, after) in enumerate(pairwise(parts)):
        between = rejoin(clause, [before, after])[len(before) : -len(after)]
        last, first = tokens_of(before)[-2:], tokens_of(after)[:2]
        measures = {
            **prefixed("before", _shape_of(before)),
            **prefixed("after", _shape_of(after)),
            "parts": len(parts),
            "place": place,
            "is last": place == len(parts) - 2,
            "has comma": "," in between,
            "is comma alone": between.strip() == ",",
            "is English": is_english(clause),
            "longest later part": max(len(part.split()) for part in parts[1:]),
        }
        words = {
            *(f"{word} |" for word in (*last[-1:], " ".join(last), "".join(last)[-3:])),
            *(f"| {word}" for word in (*first[:1], " ".join(first), *(one[-2:] for one in first[:1]))),
            *(f"< {root_of(word)}" for word in tokens_of(before)),
            *(f"> {root_of(word)}" for word in tokens_of(after)),
        }
        yield Joint(before, after, Example(measures, {"around": words}))


def _parts(clause: str) -> list[str]:
    """A grade belongs to what it follows: "food safety certificate, Level 3"."""
    parts: list[str] = []
    for part in _with_their_subject(clause, _pieces(clause)):
        is_grade = parts and _ONLY_A_GRADE.match(plain(part))
        parts.append(rejoin(clause, [parts.pop(), part]) if is_grade else part)
    return parts


def _is_list(clause: str, parts: list[str]) -> bool:
    """Names and single words, as in "Python, SQL and testing", are asked for one by one."""
    first, *others = (part.split() for part in parts)
    is_short = all(len(words) <= 2 for words in others) and not first[-1].endswith("-")
    is_several = len(others) > 1 or ", ".join(parts) == clause
    return is_short and is_several and (len(first) <= 2 or first[-1][0].isupper() or not parts[-1].islower())


def _stands_alone(before: str, after: str) -> bool:
    """It has a measure of its own, it is a product that follows another, or the two are built alike."""
    if all(len(part.split()) == len(concepts_of(part)) == 2 for part in (before, after)):
        return True
    last, first = before.split()[-1], after.split()[0]
    is_product = all(len(word) > 1 and word[0].isupper() for word in (last, first))
    is_one_name = len(before.split()) > 1 and last.istitle() and first.istitle() and " the " in before
    opening = " ".join(after.split()[:4])
    return bool(durations_in(opening)) or (
        is_product and not is_one_name and not levels_in(before, DEGREE_WORDS)
    )


def _shape_of(part: str) -> dict[str, float]:
    words, named = part.split(), concepts_of(part, opens_sentence=False)
    folded = plain(part)
    return {
        "words": len(words),
        "concepts": len(named),
        "names": sum(one.is_name for one in named),
        "opens with capital": words[0][0].isupper(),
        "ends with capital": words[-1][0].isupper(),
        "asks": bool(ASKS.search(folded)),
        "opens by asking": bool(ASKS.search(" ".join(folded.split()[:3]))),
        "is complete": _is_complete(part),
        "has years": bool(durations_in(part)),
        "has degree": bool(levels_in(part, DEGREE_WORDS)),
        "has credential": asks_for_credential(part),
        "has language": not LANGUAGES.isdisjoint(folded.split()),
        "is quality": bool(ANY_WORK.search(folded)),
        "is circumstance": bool(CIRCUMSTANCE.match(f" {folded}") or EXAMPLES.match(f" {folded}")),
        "offers choice": offers_choice(part),
    }


def _is_complete(text: str) -> bool:
    named = concepts_of(text, opens_sentence=len(text.split()) > 1 or text.endswith(("ar", "ing")))
    return len(named) > 1 or any(one.is_name for one in named) or _is_measured(text)


def _is_measured(text: str) -> bool:
    return bool(durations_in(text) or levels_in(text, DEGREE_WORDS) or asks_for_credential(text))


def rejoin(clause: str, pieces: list[str]) -> str:
    start = clause.index(pieces[0])
    return clause[start : clause.index(pieces[-1], start) + len(pieces[-1])]


def _pieces(clause: str) -> list[str]:
    """A list that ends in "or" offers a choice, and so is one requirement."""
    pieces = split_outside_brackets(clause, AND)
    for position, piece in enumerate(pieces):
        if including := INCLUDING.search(plain(f" {piece}")):
            first = position - (position > 0 and not including.start())
            return [*pieces[:first], clause[clause.index(pieces[first]) :]]
        if (example := EXAMPLES.search(plain(piece))) and example[0].strip(", ")[0] != "(":
            return [*pieces[:position], clause[clause.index(piece) :]]
    last = max((place for place, piece in enumerate(pieces) if offers_choice(piece)), default=None)
    if last is None:
        return pieces
    first = last
    while first and f"{pieces[first - 1]}," in clause and not _starts_afresh(pieces[first]):
        first -= 1
    return [*pieces[:first], rejoin(clause, pieces[first : last + 1]), *pieces[last + 1 :]]


def _with_their_subject(clause: str, pieces: list[str]) -> Iterator[str]:
    """Words that ask for nothing alone go with what follows: "written and verbal communication"."""
    waiting: list[str] = []
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
        waiting.append(piece)
        # In "three years, at least, in retail", the length has no subject until the last piece.
        is_length = durations_in(rejoin(clause, waiting)) and not concepts_of(rejoin(clause, waiting))
        if is_length and re.match(r"(?:in|as|at|of|em|como|de|no) ", following):
            continue
        if concepts_of(piece) or is_length or durations_in(piece) or levels_in(piece, DEGREE_WORDS):
            yield rejoin(clause, waiting)
            waiting = []


def offers_choice(piece: str) -> bool:
    return bool(
        re.search(
            r"(?:^| )(?:or|ou) (?!more|mais|above|higher|acima)", re.sub(r"\([^()]*\)", "", plain(piece))
        )
    )


def _starts_afresh(piece: str) -> bool:
    opening = OR.split(plain(piece))[0]
    return len(opening.split()) > 3 or bool(re.match(r"experien|conhecim|knowledge|vivencia", opening))

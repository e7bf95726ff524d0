"""Where one clause of a posting divides into separate requirements, and where it does not."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sotu_tui.career.text.concepts import concepts_of
from sotu_tui.career.text.credentials import asks_for_credential
from sotu_tui.career.text.cues import ASKS
from sotu_tui.career.text.levels import DEGREE_WORDS, levels_in
from sotu_tui.career.text.vocabulary import ANY_WORK, LANGUAGES
from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import plain, split_outside_brackets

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
CIRCUMSTANCE = re.compile(r",? (?:without|when|while|so that|near|sem|quando|sabendo|sejam?|tanto) ")
_SHORT_CLAUSE = 9  # words


class Piece(NamedTuple):
    text: str
    core: int  # the length of its opening part, which names what is asked; the rest adds to that


def pieces_of(clause: str) -> Iterator[Piece]:
    """A part is a requirement of its own only where that is plain. Half a phrase can get no true verdict."""
    parts = list(_with_their_subject(clause, _pieces(clause)))
    if not parts:
        return
    is_list = all(len(part.split()) <= 2 for part in parts[1:]) and (
        len(parts) > 2 or ", ".join(parts) == clause
    )
    is_list &= len(parts[0].split()) <= 2 or parts[0].split()[-1][0].isupper() or not parts[-1].islower()
    groups: list[list[str]] = []
    for part in parts:
        if groups and not (is_list or _stands_alone(part) or _is_second_item(groups[-1], part, clause)):
            groups[-1].append(part)
        else:
            groups.append([part])
    for group in groups:
        heads = (rejoin(clause, group[:size]) for size in range(1, len(group) + 1))
        text = rejoin(clause, group)
        yield Piece(text, len(next(filter(_is_complete, heads), text)))


def _stands_alone(part: str) -> bool:
    """It has a word of asking, a measure or a name of its own."""
    opening = " ".join(part.split()[:4])
    is_named = any(
        one.is_name and not one.word.islower() for one in concepts_of(opening, opens_sentence=False)
    )
    is_asked = ASKS.search(" ".join(plain(opening).split()[:3])) or re.match(
        r"you|voce|must|deve|ter |ja ", plain(part)
    )
    is_language = not LANGUAGES.isdisjoint(plain(opening).split())
    is_example = (example := EXAMPLES.match(plain(f" {part}"))) and "(" not in example[0]
    return bool(is_named or is_asked or is_language or _is_measured(part)) and not is_example


def _is_second_item(group: list[str], part: str, clause: str) -> bool:
    """As in "budget control and staff scheduling", and "Python and testing"."""
    is_after_name = len(part.split()) <= 2 and group[-1].split()[-1][0].isupper()
    is_short = len(clause.split()) <= _SHORT_CLAUSE and len(concepts_of(part)) > 1 and "both" not in clause
    is_quality = ANY_WORK.search(plain(group[-1])) or re.fullmatch(r"an? \w+", plain(group[-1]))
    if CIRCUMSTANCE.match(plain(f" {part}")):
        return False
    return _is_complete(group[-1]) and not is_quality and (is_short or is_after_name)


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

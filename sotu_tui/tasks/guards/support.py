"""Whether sentences bear a claim out: every word of it, in the same sense, each number with its subject."""

import re
from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

from sotu_tui.prose.statements import plain
from sotu_tui.search.folding import squash
from sotu_tui.tasks.guards.numbers import adds_number, quantities_in, swaps_number
from sotu_tui.tasks.material import Sentence
from sotu_tui.tasks.words import BOUNDS, keys_in, says, unrefused, words_in

# Words that a claim may add, because they assert nothing by themselves.
_FRAMING = keys_in(
    "experience knowledge skill candidate person experiência conhecimento habilidade pessoa possui"
)
_CLAUSE_END = re.compile(r",(?!\d)|[;|]| (?:and|but|e|mas) ")
_LONGEST_PASSAGE = 3
_BOUNDS = keys_in(" ".join(BOUNDS))

_FIGURE = r"\D{0,4}(\d(?:[\d.,]*\d)?)"
_FROM_TO = re.compile(rf"\b(?:from|de) {_FIGURE}\D{{0,30}}? (?:to|para|a|ate) {_FIGURE}")
_TO_FROM = re.compile(rf"\b(?:to|para) {_FIGURE}\D{{0,30}}? (?:from|ante|contra) {_FIGURE}")
_TO = re.compile(rf"(?<!up )\b(?:to|para) {_FIGURE}")
_DIRECTIONS = (
    re.compile(
        r"\b(?:increas\w+|rais\w+|gr[eo]w\w*|boost\w*|doubl\w+|lengthen\w*|aument\w+|elev\w+|cresc\w+)\b"
    ),
    re.compile(
        r"\b(?:decreas\w+|reduc\w+|cut\w*|lower\w*|shorten\w*|halv\w+|fell|reduz\w+|diminu\w+|baix\w+)\b"
    ),
)

Passage = Sequence[Sentence]


class Fault(NamedTuple):
    reason: str
    is_doubt: bool = False  # the rules cannot tell: it may be a paraphrase or a translation


def passages_quoted(quote: str, sentences: Sequence[Sentence]) -> list[Passage]:
    """The shortest runs of sentences that hold the quotation; with none given, every sentence."""
    letters = squash(quote)
    for size in range(1, _LONGEST_PASSAGE + 1):
        runs = (sentences[start : start + size] for start in range(len(sentences) - size + 1))
        found: list[Passage] = [run for run in runs if letters in "".join(one.letters for one in run)]
        if found:
            return found
    return []


def fact_fault(text: str, passage: Passage) -> Fault | None:
    """Why the passage does not state the text, or None when it does."""
    fault = _wording_fault(text, passage)
    if fault and not fault.is_doubt:
        return fault
    return denial(text, passage) or fault


def denial(text: str, passage: Passage) -> Fault | None:
    told = {pair for one in passage for pair in _senses(one.text, one.stated)}
    shared = {
        (key, sense) for key, sense in _senses(text, passage[0].as_stated(text)) if (key, not sense) in told
    }
    return (
        None if shared <= told else Fault("The source denies it, only wishes for it, or says the opposite.")
    )


def wish_fault(text: str, passage: Passage, *, refused: bool) -> Fault | None:
    if fault := _wording_fault(text, passage):
        return fault
    told = {pair for one in passage if refused or one.is_wish for pair in _senses(one.text, one.wished)}
    if refused:
        is_refused = {(key, False) for key in _needed(text)} <= told
        return None if is_refused else Fault("The source does not rule it out.")
    claimed = _senses(text, unrefused(text, english=passage[0].english))
    return None if claimed <= told else Fault("The source does not wish for it.")


def _needed(text: str) -> frozenset[str]:
    return keys_in(text) - _FRAMING or keys_in(text)


def _wording_fault(text: str, passage: Passage) -> Fault | None:
    if not keys_in(text):
        is_there = squash(text) and any(f" {plain(text)} " in f" {plain(one.text)} " for one in passage)
        return None if is_there else Fault("It says nothing that can be checked.")
    needed, source = _needed(text), " ".join(one.text for one in passage)
    absent = needed.difference(*(one.keys for one in passage))
    if adds_number(text, source) or (absent & _BOUNDS and quantities_in(text)):
        return Fault("A number in it is not in the source.")
    if _reverses(plain(text), plain(source)):
        return Fault("The source gives that change the other way round.")
    is_swapped = swaps_number(text, (one.text for one in passage))
    if is_swapped or (_moves_number if absent else _misplaces_number)(text, passage):
        return Fault("The source gives that number for something else.")
    if absent:
        return Fault("Some of its words are not in the source.", is_doubt=True)
    if not any(needed <= one.keys for one in passage) and not says(source, text):
        return Fault("It joins words from different sentences.")
    return None


def _reverses(text: str, source: str) -> bool:
    """As "from 5 to 9" does "from 9 to 5", and "raised costs by 10%" does "cut costs by 10%"."""
    claimed, told = (
        {*_FROM_TO.findall(one), *(pair[::-1] for pair in _TO_FROM.findall(one))} for one in (text, source)
    )
    if any(pair not in told and pair[::-1] in told for pair in claimed):
        return True
    starts, ends = ({pair[side] for pair in told} for side in (0, 1))
    if not claimed and not (starts - ends).isdisjoint(_TO.findall(text)):
        return True
    ways = [[bool(way.search(one)) for way in _DIRECTIONS] for one in (text, source)]
    return sorted(ways) == [[False, True], [True, False]]


def _senses(text: str, kept: str) -> set[tuple[str, bool]]:
    """Each word that counts, and whether it survives in `kept`, the text with its denials blanked out."""
    needed = _needed(text)
    return {(word.key, kept[word.start] != " ") for word in words_in(text) if word.key in needed}


def _misplaces_number(text: str, passage: Passage) -> bool:
    """The sentence "5 years of Java and 1 of Go" holds every word of "5 years of Go"."""
    told = [clause for one in passage for clause in _clauses(one.text)]
    for numbers, subjects in _clauses(text):
        if not numbers or not subjects:
            continue
        counted = [others for given, others in told if given & numbers]
        if all(others and not others & subjects for others in counted):
            return True
        for subject in subjects:
            homes = [given for given, others in told if subject in others]
            if all(given and not given & numbers for given in homes):
                return True
    return False


def _moves_number(text: str, passage: Passage) -> bool:
    """A paraphrase may name a number's subject in any words but those of another number's."""
    told = [(given, others - {"%"}) for one in passage for given, others in _clauses(one.text) if given]
    for numbers, subjects in _clauses(text):
        shares = [bool(others & subjects) for given, others in told if given & numbers]
        if shares and not any(shares) and any(others & subjects for _, others in told):
            return True
    return False


def _clauses(text: str) -> list[tuple[set[str], set[str]]]:
    """The numbers of each clause, and its other words."""
    ends = [match.start() for match in _CLAUSE_END.finditer(plain(text))]
    clauses: list[tuple[set[str], set[str]]] = [(set(), set()) for _ in range(len(ends) + 1)]
    for word in words_in(text):
        numbers, others = clauses[bisect(ends, word.start)]
        if word.key not in _FRAMING:
            (numbers if word.is_number else others).add(word.key)
    return clauses

"""Whether sentences bear a claim out: every word of it, in the same sense, each number with its subject."""

import re
from bisect import bisect
from collections.abc import Sequence

from sotu_tui.prose.statements import plain
from sotu_tui.search.folding import squash
from sotu_tui.tasks.material import Sentence
from sotu_tui.tasks.words import keys_in, says, unrefused, words_in

# Words that a claim may add, because they assert nothing by themselves.
_FRAMING = keys_in(
    "experience knowledge skill candidate person experiência conhecimento habilidade pessoa possui"
)
_CLAUSE_END = re.compile(r",(?!\d)|[;|]| (?:and|but|e|mas) ")
_LONGEST_PASSAGE = 3

Passage = Sequence[Sentence]


def passages_quoted(quote: str, sentences: Sequence[Sentence]) -> list[Passage]:
    """The shortest runs of sentences that hold the quotation; with none given, every sentence."""
    letters = squash(quote)
    for size in range(1, _LONGEST_PASSAGE + 1):
        runs = (sentences[start : start + size] for start in range(len(sentences) - size + 1))
        found: list[Passage] = [run for run in runs if letters in "".join(one.letters for one in run)]
        if found:
            return found
    return []


def fact_fault(text: str, passage: Passage) -> str | None:
    """Why the passage does not state the text, or None when it does."""
    if fault := _wording_fault(text, passage):
        return fault
    told = {pair for one in passage for pair in _senses(one.text, one.stated)}
    if not _senses(text, passage[0].as_stated(text)) <= told:
        return "The source denies it, only wishes for it, or says the opposite."
    return None


def wish_fault(text: str, passage: Passage, *, refused: bool) -> str | None:
    if fault := _wording_fault(text, passage):
        return fault
    told = {pair for one in passage if refused or one.is_wish for pair in _senses(one.text, one.wished)}
    if refused:
        return None if {(key, False) for key in _needed(text)} <= told else "The source does not rule it out."
    claimed = _senses(text, unrefused(text, english=passage[0].english))
    return None if claimed <= told else "The source does not wish for it."


def _needed(text: str) -> frozenset[str]:
    return keys_in(text) - _FRAMING or keys_in(text)


def _wording_fault(text: str, passage: Passage) -> str | None:
    if not keys_in(text):
        is_there = squash(text) and any(f" {plain(text)} " in f" {plain(one.text)} " for one in passage)
        return None if is_there else "It says nothing that can be checked."
    needed = _needed(text)
    absent = needed.difference(*(one.keys for one in passage))
    if any(key[0].isdigit() for key in absent):
        return "A number in it is not in the source."
    if absent:
        return "Some of its words are not in the source."
    if not any(needed <= one.keys for one in passage) and not says(
        " ".join(one.text for one in passage), text
    ):
        return "It joins words from different sentences."
    if _misplaces_number(text, passage):
        return "The source gives that number for something else."
    return None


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


def _clauses(text: str) -> list[tuple[set[str], set[str]]]:
    """The numbers of each clause, and its other words."""
    ends = [match.start() for match in _CLAUSE_END.finditer(plain(text))]
    clauses: list[tuple[set[str], set[str]]] = [(set(), set()) for _ in range(len(ends) + 1)]
    for word in words_in(text):
        numbers, others = clauses[bisect(ends, word.start)]
        if word.key not in _FRAMING:
            (numbers if word.is_number else others).add(word.key)
    return clauses

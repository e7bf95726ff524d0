"""Finding a tool from a few typed letters."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_DESCRIPTION_CHARACTERS = 600
_LONGEST_ABBREVIATION = 120
_NO_MATCH = 4


class _Entry(NamedTuple):
    name: str
    words: str  # of the name, each after a space
    description: str  # likewise


class ToolFinder:
    """`logs`, `gjl`, `joblo` and `job lo` all find `get_job_logs`, and so does a word of its description."""

    def __init__(self, descriptions: Mapping[str, str]) -> None:
        self._entries = [
            _Entry(name, _spaced(name), _spaced(descriptions[name][:_DESCRIPTION_CHARACTERS]))
            for name in sorted(descriptions, key=lambda name: (len(name), name))
        ]

    def find(self, typed: str, likely: Sequence[str] = ()) -> list[str]:
        """The closest matches first, and among equally close ones, the `likely` tools in their order."""
        parts, whole = _spaced(typed.casefold()).split(), typed.strip().casefold()
        places = {name: place for place, name in enumerate(likely)}
        found = []
        for entry in self._entries if parts else ():
            distance = max(_distance(part, entry) for part in parts)
            if distance < _NO_MATCH:
                is_whole_name = entry.name.casefold() == whole
                found.append((not is_whole_name, distance, places.get(entry.name, len(places)), entry.name))
        return [match[-1] for match in sorted(found, key=lambda match: match[:-1])]

    def spells_a_name(self, typed: str) -> bool:
        """Whether this is a name as it is written, from the start of any of its words, such as `corev1`."""
        letters = _spaced(typed).replace(" ", "")
        from_a_word = re.compile(" " + " ?".join(map(re.escape, letters)))
        return any(from_a_word.search(entry.words) for entry in self._entries)


def _spaced(text: str) -> str:
    return "".join(f" {word}" for word in _WORD_BREAK.split(text) if word).casefold()


def _distance(part: str, entry: _Entry) -> int:
    if f" {part}" in entry.words:
        return 0
    if f" {part[0]}" in entry.words and _abbreviates(part, entry.words.split()):
        return 1
    if part in entry.words:
        return 2
    return 3 if f" {part}" in entry.description else _NO_MATCH


def _abbreviates(part: str, words: list[str]) -> bool:
    """Whether it joins the beginnings of some of the words, in their order."""

    @cache
    def matches(start: int, first_word: int) -> bool:
        return start == len(part) or any(
            matches(start + length, place + 1)
            for place in range(first_word, len(words))
            if words[place][0] == part[start]
            for length in range(1, len(words[place]) + 1)
            if part.startswith(words[place][:length], start)
        )

    return len(part) <= _LONGEST_ABBREVIATION and matches(0, 0)

"""What a query names exactly, and word matching would break up: an id, a file, a version, or "plan A"."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from sotu_tui.memory.items import MemoryItem
from sotu_tui.search.analysis import terms

_VERSION = re.compile(r"(?<![\w.])(?:(?:v|version )(\d+(?:\.\d+)*)|(\d+(?:\.\d+)+))(?!\.?\d)", re.IGNORECASE)
_LETTER = re.compile(r"\b([^\W\d_]{2,})[ -]([A-Z])(?![\w'’])")
_LAST_LETTER = re.compile(r"\b([^\W\d_]{2,})[ -]([a-z])(?=\s*(?:[?.,!;:]|$))")
_PRONOUN = re.compile(r"\b[a-z]+ I (?=\w)")
_FILE_ENDING = re.compile(r"\.[A-Za-z]\w{0,7}")
_LIKE_AN_ID = re.compile(r"(?=.*[\d_./#-])(?=.*\D)\S{4,}")
_PUNCTUATION = "\"'`“”‘’()[],;:?!."
_START_OF_ID = re.compile(r"(?=.*[a-f])(?=.*\d)[0-9a-f-]{6,}")
_LONGEST_QUERY = 500  # a pasted document names nothing

Places = dict[str, list[int]]


class Named(NamedTuple):
    signal: str
    text: str
    positions: Sequence[int]
    strength: float | None  # in rare words; None puts it above every match of words


class ExactNames:
    """Each table is built when a query first needs it."""

    def __init__(self, items: Sequence[MemoryItem]) -> None:
        self._items = items  # in the order of their ids

    def find(self, query: str) -> Iterator[Named]:
        if len(query) > _LONGEST_QUERY:
            return
        words = [word.strip(_PUNCTUATION) for word in query.split()]
        names = words if len(words) == 1 else [*filter(_LIKE_AN_ID.fullmatch, words)]
        for name in dict.fromkeys(filter(None, names)):
            if found := self._by_id(name):
                yield Named("id_match", name, found, None)
            elif _LIKE_AN_ID.fullmatch(name) and (found := self._files.get(name.casefold(), [])):
                yield Named("file_match", name, found, 2.0)
        for version in dict.fromkeys(_versions(query)):
            yield Named("version_match", version, self._versions.get(version, ()), 2.0)
        for name in dict.fromkeys([*_letters(query), *_letters(query, _LAST_LETTER)]):
            yield Named("name_match", name, self._letters.get(name, ()), 1.0)

    def _by_id(self, name: str) -> list[int]:
        at = bisect_left(self._items, name, key=lambda item: item.id)
        ids = [item.id for item in self._items[at : at + 2] if item.id.startswith(name)]
        return [at] if name in ids or (len(ids) == 1 and _START_OF_ID.fullmatch(name)) else []

    @cached_property
    def _files(self) -> Places:
        by_source = self._places(lambda item: [item.source])
        places: Places = {}
        for source, positions in by_source.items():
            path = PurePosixPath(source.replace("\\", "/").casefold())
            if _FILE_ENDING.fullmatch(path.suffix):
                for name in {str(path), str(path.with_suffix("")), path.name, path.stem}:
                    places.setdefault(name, []).extend(positions)
        return places

    @cached_property
    def _versions(self) -> Places:
        return self._places(lambda item: _versions(f"{item.title}\n{item.content}"))

    @cached_property
    def _letters(self) -> Places:
        return self._places(lambda item: _letters(f"{item.title}\n{item.content}"))

    def _places(self, names_of: Callable[[MemoryItem], Iterable[str]]) -> Places:
        places: Places = {}
        for position, item in enumerate(self._items):
            for name in set(names_of(item)):
                places.setdefault(name, []).append(position)
        return places


def _versions(text: str) -> Iterator[str]:
    return (marked or bare for marked, bare in _VERSION.findall(text))


def _letters(text: str, pattern: re.Pattern[str] = _LETTER) -> Iterator[str]:
    """Only the letters that are also stop words: the others match as any word does."""
    for found in pattern.finditer(text):
        word, letter = found.groups()
        if not _PRONOUN.match(text, found.start()) and not terms(letter) and terms(word):
            yield f"{word.casefold()} {letter.upper()}"

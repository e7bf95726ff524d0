"""Stems of folded words. The script picks the stemmer, so that languages can share a sentence."""

import re
import threading
import unicodedata
from collections.abc import Callable
from functools import cache

import Stemmer

_LANGUAGE_OF_SCRIPT = {
    "LATIN": "english",
    "ARABIC": "persian",
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "DEVANAGARI": "hindi",
    "TAMIL": "tamil",
    "ARMENIAN": "armenian",
}
# Portuguese plurals that English rules would miss, limited to endings that English words do not have.
_PORTUGUESE_SINGULARS = {
    "coes": "cao",
    "soes": "sao",
    "ioes": "iao",
    "agens": "agem",
    "veis": "vel",
    "ais": "al",
    "dores": "dor",
}
_PORTUGUESE_PLURALS = tuple(_PORTUGUESE_SINGULARS)
_PORTUGUESE_PLURAL = re.compile(f"(?<=..)({'|'.join(_PORTUGUESE_SINGULARS)})$")


class _Stemmers(threading.local):
    """A Snowball stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.of: Callable[[str], Callable[[str], str]] = cache(
            lambda language: Stemmer.Stemmer(language, 0).stemWord
        )


_STEMMERS = _Stemmers()


def stem(word: str) -> str:
    if word.isascii():
        if word.endswith(_PORTUGUESE_PLURALS):
            word = _PORTUGUESE_PLURAL.sub(lambda ending: _PORTUGUESE_SINGULARS[ending[0]], word)
        return _STEMMERS.of("english")(word)
    language = _LANGUAGE_OF_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0])
    if language is None or len(word) < 3:
        return word
    stemmed = _STEMMERS.of(language)(word) or word
    # Snowball takes the final ی off a Persian plural, but leaves it on the singular.
    return stemmed.removesuffix("ی") if len(stemmed) > 3 else stemmed


def stem_in(language: str, word: str) -> str:
    return _STEMMERS.of(language)(word)

"""Stems of folded words. The script picks the stemmer, so that languages can share a sentence."""

import re
import threading
import unicodedata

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
_PORTUGUESE_PLURAL = re.compile(f"(?<=..)({'|'.join(_PORTUGUESE_SINGULARS)})$")


class _Stemmers(threading.local):
    """A Snowball stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self._by_language: dict[str, Stemmer.Stemmer] = {}

    def stem(self, language: str, word: str) -> str:
        if language not in self._by_language:
            self._by_language[language] = Stemmer.Stemmer(language, 0)
        return str(self._by_language[language].stemWord(word))


_STEMMERS = _Stemmers()


def stem(word: str) -> str:
    script = "LATIN" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    language = _LANGUAGE_OF_SCRIPT.get(script)
    if language is None or len(word) < 3:
        return word
    if language == "english" and word.endswith("s"):
        word = _PORTUGUESE_PLURAL.sub(lambda ending: _PORTUGUESE_SINGULARS[ending[0]], word)
    stemmed = _STEMMERS.stem(language, word) or word
    # Snowball takes the final ی off a Persian plural, but leaves it on the singular.
    return stemmed.removesuffix("ی") if len(stemmed) > 3 else stemmed


def portuguese_stem(word: str) -> str:
    return _STEMMERS.stem("portuguese", word)

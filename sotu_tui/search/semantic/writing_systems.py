"""Which writing systems a model can read, judged from its vocabulary.

An English model spells Persian out letter by letter, and to it all such texts mean much the same.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cached_property

_FEWEST_PIECES = 300  # more than any alphabet has letters
_SMALL_VOCABULARY_SHARE = 0.05
_MOST_PIECES_READ = 40_000
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "HALFWIDTH": "CJK", "FULLWIDTH": "LATIN"}


class WritingSystems:
    def __init__(self, vocabulary_size: int, piece_of: Callable[[int], str]) -> None:
        self._size = vocabulary_size
        self._piece_of = piece_of

    def legible(self, text: str) -> tuple[str, float]:
        """The text without what the model cannot read, and the share of its letters that is left."""
        kept = _NOT_ASCII.sub(self._if_legible, text)
        if kept == text:
            return text, 1.0
        return " ".join(kept.split()), sum(map(str.isalpha, kept)) / sum(map(str.isalpha, text))

    def _if_legible(self, run: re.Match[str]) -> str:
        script = _script_of(run[0])
        return run[0] if script in (None, "LATIN") or script in self._known else " "

    @cached_property
    def _known(self) -> set[str | None]:
        stride = self._size // _MOST_PIECES_READ + 1
        pieces = {self._piece_of(number).lstrip("# ") for number in range(0, self._size, stride)}
        needed = min(_FEWEST_PIECES, self._size * _SMALL_VOCABULARY_SHARE) / stride
        return {script for script, count in Counter(map(_script_of, pieces)).items() if count >= needed}


def _script_of(text: str) -> str | None:
    """That of its first letter. `º` and `µ` belong to no script of their own."""
    letter = next(filter(str.isalpha, text), None)
    if letter is None:
        return None
    script = "LATIN" if letter < "\u0370" else unicodedata.name(letter, "").partition(" ")[0]
    return _ONE_SCRIPT.get(script, script)

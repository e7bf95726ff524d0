"""Scores and feedback in a log, and which of them are bad."""

import math
import re
from typing import Any

from sotu_tui.logs.turn import Score
from sotu_tui.logs.values import as_text, first_of, text_at

_BAD_WORD = re.compile(
    r"(thumbs?.?)?down|bad|poor|negative|dislike\w*|wrong|incorrect|fail\w*|no|false|(un|not.)(helpful|useful)|👎"
)
_MEASURES_A_FAULT = re.compile(r"toxic|halluc|harm|error|frustrat|refus|thumbs?.?down|dislike")
_IS_NO_JUDGEMENT = re.compile(r"latency|cost|token|duration|length|count")
_SCALES = (1, 5, 10, 100)


def read_scores(name: str, value: Any, comment: str = "") -> list[Score]:
    """From a bare value, an object with a name and a value, a map of names to values, or a list of these."""
    if isinstance(value, list):
        return [score for each in value for score in read_scores(name, each)]
    if isinstance(value, dict):
        inner = first_of(value, "score", "value", "rating", "avg", "label", "thumbs")
        comment = text_at(value, "comment", "explanation", "text")
        if inner is None and not comment:
            return [score for key, each in value.items() for score in read_scores(as_text(key), each)]
        return read_scores(text_at(value, "name", "key") or name, inner, comment)
    if isinstance(value, str):
        value = float(value) if re.fullmatch(r"-?\d{1,9}(\.\d+)?", value) else as_text(value)
    elif type(value) in (int, float):
        value = float(value) if math.isfinite(value) else None
    return [Score(name, value, comment)] if comment or value not in (None, "") else []


def is_judgement(score: Score) -> bool:
    return score.value is not None and not _IS_NO_JUDGEMENT.search(score.name.casefold())


class Scales:
    """A log does not say whether 1 is the best of 0 to 1 or the worst of 1 to 5. Its highest value does."""

    def __init__(self) -> None:
        self._highest: dict[str, float] = {}

    def note(self, score: Score) -> None:
        if isinstance(score.value, float):
            self._highest[score.name] = max(score.value, self._highest.get(score.name, 0))

    def judged(self, score: Score) -> Score:
        name, value = score.name.casefold(), score.value
        if value is None or not is_judgement(score):
            return score
        if isinstance(value, str):
            is_low = _BAD_WORD.fullmatch(value.strip().casefold()) is not None
            is_bad = is_low and not _MEASURES_A_FAULT.search(name)
        else:
            highest = max(self._highest.get(score.name, 0), 5 if "star" in name else 0)
            top = next((top for top in _SCALES if highest <= top), highest)
            is_bad = (value < top / 2) != bool(_MEASURES_A_FAULT.search(name))
        return Score(score.name, value, score.comment, is_bad)

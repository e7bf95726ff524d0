"""Which queries are so alike that one label serves them all."""

import re

from sotu_tui.evaluation.gold import comparable
from sotu_tui.logs.turn import Turn, turn_id

_WORD = re.compile(r"[^\s.,;:!?¿¡؟،。、，\"'`“”‘’()\[\]{}<>#]+")
_NUMBER = re.compile(r"(?<!\w)\d+")  # not the digits of a name, such as s3 or ec2
_FILLER = frozenset({"a", "an", "the", "please", "pls", "thanks"})
_FOLLOW_UP_WORDS = 8


def group_key(turn: Turn) -> str:
    """Case, punctuation, numbers and articles are left out. Word order stays: "A to B" is not "B to A".

    A short follow-up such as "yes, do it" means what came before it, so that is part of its key.
    """
    words = _words(turn.query)
    before = turn.history[-2:] if len(words) <= _FOLLOW_UP_WORDS else ()
    return turn_id(" ".join(words), *(" ".join(_words(message.content)) for message in before))


def _words(text: str) -> list[str]:
    words = _WORD.findall(_NUMBER.sub("0", comparable(text)))
    return [word for word in words if word not in _FILLER] or [text]

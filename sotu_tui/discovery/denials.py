"""What a description says that its tool is not for."""

import re

_CUE = re.compile(r"[nN]ot\b|n['’]t\b|ever\b|nstead\b|ather than|NOT\b|NEVER\b")  # a quick first test
_LONGEST_SENTENCE = 600
_SENTENCE = re.compile(r"(?<=[.!?;])\s+|\n")
_CONDITION = re.compile(r"\b(?:if|when|unless|whether|that|which|who)\b[^,]*$", re.IGNORECASE)
_DENIAL = re.compile(
    r"""\b(?: (?:do|does|should|must|will)(?:\ not|n['’]t) | cannot | can['’]t | won['’]t | never
            | not\ (?:for|intended|meant|suitable|to\ be\ used) | instead\ of | rather\ than
        )\b(?!\ (?:only|just|forget))
        .*? (?= \ but\  | [,:(—–-]\ ?(?:use|only|just|it)\b | $)""",
    re.IGNORECASE | re.VERBOSE,
)
_CONTRAST = re.compile(r"(?:instead of|rather than)[^,]*", re.IGNORECASE)
# "To search the web, use `search_web` instead."
_REFERRAL = re.compile(r"\b(?:use|call|see|prefer) (?!this\b|it\b).*\binstead\b(?! of)", re.IGNORECASE)


def split_denials(description: str) -> tuple[str, str]:
    """What it claims, and what it denies or leaves to another tool."""
    if not _CUE.search(description):
        return description, ""
    claimed, denied = [], []
    for sentence in _SENTENCE.split(description):
        start, end = _denied_span(sentence)
        claimed += [sentence[:start], sentence[end:]]
        denied.append(sentence[start:end])
    return " ".join(filter(None, claimed)), " ".join(filter(None, denied))


def _denied_span(sentence: str) -> tuple[int, int]:
    if len(sentence) > _LONGEST_SENTENCE:
        return 0, 0
    if _REFERRAL.search(sentence):
        return 0, len(sentence)
    found = _DENIAL.search(sentence)
    if found is None or _CONDITION.search(sentence, 0, found.start()):
        return 0, 0
    return (_CONTRAST.match(sentence, found.start()) or found).span()

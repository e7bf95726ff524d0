"""The words of a requirement or a claim that carry its meaning, in a form that can be compared."""

import re
from dataclasses import dataclass
from itertools import pairwise

from sotu_tui.career.text.levels import DEGREE_WORDS, PROFICIENCY_WORDS, SENIORITY_WORDS, UNFINISHED
from sotu_tui.career.text.vocabulary import CLASSIFIERS, ESSENTIAL, FILLER, IMPLIES, MAKERS, SAME_AS
from sotu_tui.prose.durations import DURATION
from sotu_tui.prose.statements import plain, split_outside_brackets
from sotu_tui.search.analysis import Role, Token, tokenize

_MEASURES = (
    DURATION,
    UNFINISHED,
    *SENIORITY_WORDS.values(),
    *DEGREE_WORDS.values(),
    *PROFICIENCY_WORDS.values(),
)
_BEFORE_A_TOOL = re.compile(r"\b(?:with|using|usando|utilizando) $")  # "data modeling with dbt"
_LIST = re.compile(r"[,;|•·]| / | e | and ")
_WRITING_CODE = ("programming", "scripting", "coding")  # "Python scripting" asks for Python
_NEXT_NAME = re.compile(r" [A-Z]")
_NUMBERED = re.compile(r"\b[A-Z]{2,}[- ]?$")  # before the number of a standard: "NR-10", "ISO 9001"
_SHORT_NAME = 2  # "Go" and "R" are names only with their capital


@dataclass(frozen=True, slots=True)
class Concept:
    """One word that a requirement asks for. A claim that holds any of its keys bears it out."""

    word: str
    keys: frozenset[str]
    is_name: bool  # of a product, a body or a subject: nothing else stands in for it
    is_essential: bool  # a licence or a rank: knowing the subject is not enough
    narrows: bool  # the name just before it: "UTI neonatal" is not any UTI


def concepts_of(text: str, *, opens_sentence: bool = True) -> tuple[Concept, ...]:
    """Without the words that only say how much: years, seniority, degree, "solid knowledge of"."""
    folded = plain(text)
    measures = [match.span() for pattern in _MEASURES for match in pattern.finditer(folded)]
    tokens = [
        token
        for token in _whole_words(text)
        if token.word not in FILLER and not any(start <= token.start < end for start, end in measures)
    ]
    tokens = [token for token in tokens if not (token.word in MAKERS and _NEXT_NAME.match(text, token.end))]
    if len(tokens) == 2 and tokens[1].word in _WRITING_CODE and text[tokens[0].start].isupper():
        tokens.pop()
    joined: dict[Token, set[str]] = {token: set() for token in tokens}
    for pair in pairwise(tokens):  # "Power BI" is also written "PowerBI"
        for token in pair:
            joined[token] |= _word_keys(pair[0].word + pair[1].word)
    concepts = {}
    name_end = None
    for token in tokens:
        word = text[token.start : token.end]
        is_name = not word[1:].islower() and not word.islower() and not word.isdigit()
        is_name |= word[0].isupper() and (token.start > 0 or not opens_sentence)
        is_name |= (
            token is tokens[-1] and len(tokens) > 1 and bool(_BEFORE_A_TOOL.search(folded, 0, token.start))
        )
        is_name &= not (text.isupper() and len(tokens) > 2)
        is_name |= word.isdigit() and bool(_NUMBERED.search(text, 0, token.start))
        if len(word) <= _SHORT_NAME and word[0].isupper():
            keys = {f"!{token.word}", *(_word_keys(token.word) - {token.word})}
        else:
            keys = _word_keys(token.word) | (set() if is_name else {f"~{token.term}"})
        follows_name = name_end is not None and text[name_end : token.start] == " "
        narrows = (
            follows_name and word.isalpha() and not is_name and token.word not in CLASSIFIERS | ESSENTIAL
        )
        name_end = token.end if is_name else None
        concepts[token.word] = Concept(
            word, frozenset(keys | joined[token]), is_name, token.word in ESSENTIAL, narrows
        )
    return tuple(concepts.values())


def keys_of(text: str) -> frozenset[str]:
    """All that a claim can bear out."""
    tokens = _whole_words(text)
    pairs = [first.word + second.word for first, second in pairwise(tokens)]
    keys = {key for pair in pairs for key in (*_word_keys(pair), *IMPLIES.get(pair, ()))}
    for token in tokens:
        if token.word not in FILLER:
            keys |= {f"~{token.term}", *_word_keys(token.word), *IMPLIES.get(token.word, ())}
            if text[token.start].isupper() or _stands_in_list(text, token):
                keys.add(f"!{token.word}")
    return frozenset(keys)


def list_items(text: str) -> list[str]:
    """The items of a list. A bare level or length stays with its subject: "English, fluent"."""
    items: list[str] = []
    for piece in split_outside_brackets(text, _LIST):
        if items and not concepts_of(piece):
            items[-1] += f", {piece}"
        else:
            items.append(piece)
    return items


def _word_keys(word: str) -> set[str]:
    return {word.removesuffix("s") if len(word) > 3 else word, *SAME_AS.get(word, ())}


def _stands_in_list(text: str, token: Token) -> bool:
    before, after = text[: token.start].rstrip()[-1:], text[token.end :].lstrip()[:1]
    return before in ",;:/" and after in ",;./"


def _whole_words(text: str) -> list[Token]:
    """`JavaScript` is one word and holds no Java; `Python-based` is two."""
    words: list[Token] = []
    for token in tokenize(text):
        if token.role == Role.WORD:
            words.append(token)
        elif not re.search(r"[-.]", text[token.start : token.end]):
            words = [*(word for word in words if word.end <= token.start), token]
    return words

"""The words of a requirement or a claim that carry its meaning, in a form that can be compared."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import Stemmer

from sotu_tui.career.text.levels import DEGREE_WORDS, PROFICIENCY_WORDS, SENIORITY_WORDS, UNFINISHED
from sotu_tui.career.text.vocabulary import CLASSIFIERS, ESSENTIAL, FILLER, IMPLIES, MAKERS, SAME_AS
from sotu_tui.prose.durations import DURATION
from sotu_tui.prose.statements import plain, split_outside_brackets
from sotu_tui.search.analysis import Role, Token, tokenize

_MEASURES = (
    re.compile(r"(?:(?<=month[- ])|(?<=year[- ])|(?<=quarter[- ]))end\b"),
    DURATION,
    UNFINISHED,
    *SENIORITY_WORDS.values(),
    *DEGREE_WORDS.values(),
    *PROFICIENCY_WORDS.values(),
)
_BEFORE_A_TOOL = re.compile(r"\b(?:with|using|usando|utilizando) $")  # "data modeling with dbt"
_LIST = re.compile(r"[,;|•·]| / | e | and ")
_WRITING_CODE = ("programming", "scripting", "coding")  # "Python scripting" asks for Python
_BEFORE_A_LICENCE = re.compile(r"\b[A-Z]{2,5}(?= (?:licen|certif))")
_NEXT_NAME = re.compile(r" [A-Z]")
_NUMBERED = re.compile(r"\b(?:[A-Z]{2,}|[Ll]evel|[Nn]ível)[- ]?$")  # "NR-10", "ISO 9001", "Level 2"
# The class of a driving licence. A higher one covers those below it.
_CLASS = re.compile(
    r"\b(?:(?P<word>[Cc]lass|[Cc]ategor(?:y|ias?)|[Cc]at\.)|CDL|CNH"
    r"|[Hh]abilitação|[Cc]arteira de motorista):?[ -](?P<letters>[A-E]{1,2}(?:(?:, | e | and |/)[A-E])*)\b"
)
_CLASSES_DOWNWARDS = {True: "ABC", False: "EDCB"}  # by whether it is American
_ACRONYM = re.compile(r"([A-Z](?:&?[A-Z]){1,5})s?")
# An action, the one who does it and its verb share a root: "soldagem", "soldador"; "analysis", "analyze".
_DERIVED = re.compile(
    r"(\w{4,}?)(?:agem|[ai]cao|[ai]coes|[aei]dor(?:a|es)?|[ai]mentos?|[aei]ndo|ava|ei|(?<![aeiou])ar)"
    r"|(\w{5,}?)(?:ations?|ators?|at(?:es?|ed|ing)|sis|ses|[sz](?:e|es|ed|ing)|ions?|ors?|ing|ed)"
)
_LONGEST_ACRONYM = 6
_SHORTEST_ROOT = 5
_SHORT_NAME = 2  # "Go" and "R" are names only with their capital


@dataclass(frozen=True, slots=True)
class Concept:
    """One word that a requirement asks for. A claim that holds any of its keys bears it out."""

    word: str
    keys: frozenset[str]
    is_name: bool  # of a product, a body or a subject: nothing else stands in for it
    is_essential: bool  # a licence or a rank: knowing the subject is not enough
    narrows: bool  # the name just before it: "UTI neonatal" is not any UTI
    opens_name: bool = False  # its capital may be the sentence's, but a name follows: "Google Analytics"


@lru_cache(maxsize=4096)
def concepts_of(text: str, *, opens_sentence: bool = True) -> tuple[Concept, ...]:
    """Without the words that only say how much: years, seniority, degree, "solid knowledge of"."""
    folded = plain(text)
    measures = [match.span() for pattern in _MEASURES for match in pattern.finditer(folded)]
    classes = list(_CLASS.finditer(text))
    measures += [(found.start("word" if found["word"] else "letters"), found.end()) for found in classes]
    tokens = [
        token
        for token in _whole_words(text)
        if token.word not in FILLER and not any(start <= token.start < end for start, end in measures)
    ]
    tokens = [token for token in tokens if not (token.word in MAKERS and _NEXT_NAME.match(text, token.end))]
    if len(tokens) == 2 and tokens[1].word in _WRITING_CODE and text[tokens[0].start].isupper():
        tokens.pop()
    joined = _joint_keys(text, tokens)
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
            keys = _word_keys(token.word) | (set() if is_name else _stems(word, token, least=_SHORTEST_ROOT))
        if acronym := _ACRONYM.fullmatch(word):
            keys.add(f"!{acronym[1].lower()}")
        follows_name = name_end is not None and text[name_end : token.start] == " "
        narrows = (
            follows_name and word.isalpha() and not is_name and token.word not in CLASSIFIERS | ESSENTIAL
        )
        opens_name = not is_name and word[0].isupper() and bool(_NEXT_NAME.match(text, token.end))
        name_end = token.end if is_name else None
        concepts[token.word] = Concept(
            word, frozenset(keys | joined[token]), is_name, token.word in ESSENTIAL, narrows, opens_name
        )
    for found in _BEFORE_A_LICENCE.finditer(text):  # it may be spelled like a stop word
        key = found[0].lower()
        if key not in concepts and key not in FILLER and not tokenize(found[0]):
            concepts[key] = Concept(found[0], frozenset({f"!{key}"}), True, False, False)
    for found in classes:
        letter = found["letters"][-1] if len(found["letters"]) <= 2 else found["letters"][0]
        concepts[letter] = Concept(f"class {letter}", frozenset({f"#{letter}"}), True, False, False)
    return tuple(concepts.values())


def _joint_keys(text: str, tokens: list[Token]) -> dict[Token, set[str]]:
    """The keys that a word has only together with its neighbours."""
    joined: dict[Token, set[str]] = {token: set() for token in tokens}
    for pair in pairwise(tokens):  # "Power BI" is also written "PowerBI"
        for token in pair:
            joined[token] |= _word_keys(pair[0].word + pair[1].word)
    if len(tokens) > 2 and not any(_ACRONYM.fullmatch(text, one.start, one.end) for one in tokens):
        for token in tokens:  # "electronic health records" is also written "EHR"
            joined[token].add("!" + "".join(one.word[0] for one in tokens))
    for run in re.finditer(r"[A-Z][a-z]+(?: (?:(?:of|on|and|d[aeo]s?) )?[A-Z][a-z]+){2,}", text):
        named = [token for token in tokens if run.start() <= token.start < run.end()]
        for size in range(
            3, min(len(named), _LONGEST_ACRONYM) + 1
        ):  # "Airline Transport Pilot licence" is also written "ATP"
            for token in named[:size]:
                joined[token].add("!" + "".join(one.word[0] for one in named[:size]))
    return joined


def keys_of(text: str) -> frozenset[str]:
    """All that a claim can bear out."""
    return frozenset(key for _, keys in _keyed_places(text) for key in keys)


def places_of(concept: Concept, text: str) -> list[tuple[int, int]]:
    return sorted(span for span, keys in _keyed_places(text) if not concept.keys.isdisjoint(keys))


def initials_in(name: str, text: str) -> bool:
    """True when words in a row start with the letters of an acronym, which may well be chance."""
    acronym = _ACRONYM.fullmatch(name)
    initials = "".join(token.word[0] for token in _whole_words(text))
    if acronym and "&" in name:
        return bool(re.search(rf"\b{name[0]}\w+ (?:and|e|&) {name[2]}\w+", text, re.IGNORECASE))
    return acronym is not None and len(acronym[1]) > 2 and acronym[1].lower() in initials


@lru_cache(maxsize=4096)
def _keyed_places(text: str) -> list[tuple[tuple[int, int], set[str]]]:
    tokens = _whole_words(text)
    found = []
    for first, second in pairwise(tokens):
        pair = first.word + second.word
        found.append(((first.start, second.end), {*_word_keys(pair), *IMPLIES.get(pair, ())}))
    for token in tokens:
        if token.word not in FILLER:
            word = text[token.start : token.end]
            keys = {*_stems(word, token, least=0), *_word_keys(token.word), *IMPLIES.get(token.word, ())}
            if word[0].isupper() or _stands_in_list(text, token):
                keys.add(f"!{token.word}")
            if acronym := _ACRONYM.fullmatch(word):
                keys.add(f"!{acronym[1].lower()}")
            if numbered := re.fullmatch(r"([A-Z]{3,})\d+", word):  # a council's region follows its name
                keys.add(f"!{numbered[1].lower()}")
            found.append(((token.start, token.end), keys))
    for size in (2, 3, 4):  # "Registered Nurse" and "commercial driver's license" spell out their acronyms
        for run in zip(*(tokens[skip:] for skip in range(size)), strict=False):
            written = text[run[0].start : run[-1].end]
            is_titled = all(
                text[one.start].isupper() and text[one.start + 1 : one.end].islower() for one in run
            )
            is_credential = any(
                one.word in ESSENTIAL or one.word in ("registered", "conselho", "ordem")
                for one in (run[0], run[-1])
            )
            if (is_credential or (is_titled and size > 2)) and not re.search(r"[,;:|()]", written):
                found.append(((run[0].start, run[-1].end), {"!" + "".join(one.word[0] for one in run)}))
    for match in _CLASS.finditer(text):
        order = _CLASSES_DOWNWARDS[match[0].lower().startswith(("class", "cdl"))]
        held = re.findall("[A-E]", match["letters"])
        covered = {one for letter in held for one in letter + order.partition(letter)[2]}
        found.append((match.span(), {f"#{letter}" for letter in covered}))
    return found


def _stems(word: str, token: Token, *, least: int) -> set[str]:
    """The English stem, and the Portuguese one unless it is so short that unrelated words share it."""
    root = _portuguese_root(word.lower())
    derived = _DERIVED.fullmatch(token.word)
    return {
        f"~{token.term}",
        *([f"%{derived[1] or derived[2]}"] if derived else []),
        *([f"^{root}"] if len(root) >= least - (not word.isascii()) else []),
    }


@lru_cache(maxsize=8192)
def _portuguese_root(word: str) -> str:
    # A stemmer may not be shared between threads.
    return plain(Stemmer.Stemmer("portuguese", 0).stemWord(word))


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
    for token in tokenize(re.sub(r"(?<=\b[A-Z])&(?=[A-Z]\b)", "N", text)):  # "R&D" is one word
        if token.role == Role.WORD:
            words.append(token)
        elif not re.search(r"[-.]", text[token.start : token.end]):
            words = [*(word for word in words if word.end <= token.start), token]
    return words

"""Text to terms. A word is analysed the same wherever it stands, so the work is cached by word."""

import re
import unicodedata
from collections.abc import Container, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from sotu_tui.search.folding import HALF_SPACE, fold
from sotu_tui.search.stemming import stem
from sotu_tui.search.stopwords import ACRONYMS, PARTICLES, STOP_WORDS


class Role(IntEnum):
    WORD = 0
    JOINED = 1  # a two-part compound as one word: `GitHub`, `e-mail`, a Persian half-space
    PARTICLE = 2
    STOP = 3


class Token(NamedTuple):
    term: str  # what is matched
    start: int
    end: int
    word: str  # folded, not stemmed
    role: Role = Role.WORD


Word = tuple[str, str, Role]  # a token's term, word and role

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")


class _Shapes(dict[int, str]):
    """Maps a text to one of equal length: A upper case, a lower, x caseless, 9 digit, c unspaced, m mark."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if character in f"+#.&$-'{HALF_SPACE}":
            shape = character
        elif character == "’":
            shape = "'"
        elif category[0] in "LM" and unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
            shape = "c"
        elif category[0] == "M" or (category == "Cf" and character != "\u200b"):
            shape = "m"
        else:
            shape = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "x", "Lm": "x", "Nd": "9"}.get(category, " ")
        self[code] = shape
        return shape


_SHAPES = _Shapes()
_PIECE = re.compile(
    r"""(?P<symbol> (?<![Aa9]) (?: [Aa]\+\+ | [Aa]\#(?![Aa9]) | A\$ | A&A(?![Aa]) | [Aa]9[Aa]?(?![Aa9]) ) )
      | (?P<clitic> (?<=[Aa])'(?:a{1,2}|A{1,2})(?![Aam]) )
      | (?P<unspaced> c+ )
      | (?P<plural> A{2,}a(?![am]) )
      | (?:Am*)+(?![am]) | (?:Am*)?a[am]* | x[xm]* | 9+""",
    re.VERBOSE,
)
_KOREAN_PARTICLE = re.compile(
    "(?:에서|에게|한테|으로|부터|까지|처럼|보다|[이가은는을를의에로와과도만])[는도의]?$"
)
_CHUNK = re.compile(r"\S+")
_JOINERS = ("", "-", ".", HALF_SPACE)
_LONGEST_CACHED = 80
_PLAIN_PUNCTUATION = ',?!:;()"'


def tokenize(text: str) -> list[Token]:
    """The words that can match, in order, with their places in `text`."""
    return [
        Token(term, chunk.start() + start, chunk.start() + end, word, role)
        for chunk in _CHUNK.finditer(text)
        for term, start, end, word, role in analyze_chunk(chunk[0])
        if role <= Role.JOINED
    ]


def written_forms(text: str) -> dict[str, str]:
    """Each term of `text`, in order, with the word that it first came from as it was written."""
    forms: dict[str, str] = {}
    for token in tokenize(text):
        forms.setdefault(token.term, text[token.start : token.end])
    return forms


def terms(text: str) -> list[str]:
    """The terms of `text` in order, repeats included."""
    return [token.term for chunk in text.split() for token in analyze_chunk(chunk) if token.role == Role.WORD]


def matching_spans(text: str, wanted: Container[str]) -> list[tuple[int, int]]:
    """Where the wanted terms stand in `text`, with overlaps merged."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted((token.start, token.end) for token in tokenize(text) if token.term in wanted):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def analyze_chunk(chunk: str) -> tuple[Token, ...]:
    """Every token, stop words included, of a run of text without white space."""
    return _cached_chunk(chunk) if len(chunk) <= _LONGEST_CACHED else split_chunk(chunk)


def read_chunk(chunk: str) -> list[Word]:
    """As `analyze_chunk`, without the places: several times faster on plain words and names."""
    plain = chunk.strip(_PLAIN_PUNCTUATION).removesuffix(".")
    if plain.isascii() and plain.isalpha() and plain[1:].islower():
        return [_classify(plain)]
    if "_" in chunk:
        return [word for piece in chunk.split("_") for word in read_chunk(piece)]
    return [(term, word, role) for term, _, _, word, role in split_chunk(chunk)]


def split_chunk(chunk: str) -> tuple[Token, ...]:
    """As `analyze_chunk`, uncached."""
    tokens: list[Token] = []
    compound: list[Token] = []
    for token in _pieces(chunk):
        if compound and chunk[compound[-1].end : token.start] not in _JOINERS:
            tokens += _with_joined_form(compound, chunk)
            compound = []
        compound.append(token)
    return (*tokens, *_with_joined_form(compound, chunk))


_cached_chunk = lru_cache(maxsize=1 << 16)(split_chunk)


def _pieces(chunk: str) -> Iterator[Token]:
    for piece in _PIECE.finditer(chunk.translate(_SHAPES)):
        start, end = piece.span()
        if piece.lastgroup == "unspaced":
            yield from _unspaced_words(chunk, start, end)
        elif piece.lastgroup == "plural":  # `URLs` is one word, `HTTPDo` two
            cuts = [(start, end - 1)] if chunk[end - 1] == "s" else [(start, end - 2), (end - 2, end)]
            for first, last in cuts:
                term, word, role = _classify(chunk[first:last])
                yield Token(term, first, end if len(cuts) == 1 else last, word, role)
        elif start and _is_dotnet(chunk, start, end):
            yield Token("dotnet", start - 1, end, "dotnet")
        elif piece.lastgroup != "clitic":
            term, word, role = _classify(chunk[start:end])
            if word:
                yield Token(term, start, end, word, role)


def _is_dotnet(chunk: str, start: int, end: int) -> bool:
    """`.NET`, `.net` and `ASP.NET`, but not `example.net`."""
    text = chunk[start - 1 : end]
    return text == ".NET" or (text.lower() == ".net" and not chunk[: start - 1][-1:].isalnum())


def _unspaced_words(chunk: str, start: int, end: int) -> Iterator[Token]:
    """A Korean word loses its particle. What is left of a short one may be no word, so both are kept."""
    particle = _KOREAN_PARTICLE.search(chunk, start + 1, end)
    if particle:
        yield from _character_pairs(chunk, start, particle.start())
    if not particle or particle.start() == start + 1:
        yield from _character_pairs(chunk, start, end)


def _character_pairs(chunk: str, start: int, end: int) -> Iterator[Token]:
    for first in range(start, max(end - 1, start + 1)):
        last = min(first + 2, end)
        pair = fold(chunk[first:last])
        yield Token(pair, first, last, pair)


@lru_cache(maxsize=1 << 16)
def _classify(piece: str) -> Word:
    word = fold(piece)
    if piece in ACRONYMS:
        return word, word, Role.WORD
    if word in STOP_WORDS:
        return word, word, Role.PARTICLE if word in PARTICLES else Role.STOP
    return stem(word), word, Role.WORD


def _with_joined_form(parts: list[Token], chunk: str) -> list[Token]:
    if len(parts) < 2 or (len(parts) > 2 and HALF_SPACE not in chunk) or parts[0].end > parts[1].start:
        return parts
    term, word, role = _classify("".join(part.word for part in parts))
    if role != Role.WORD or word.isdigit() or any(part.term == term for part in parts):
        return parts
    return [*parts, Token(term, parts[0].start, parts[-1].end, word, Role.JOINED)]

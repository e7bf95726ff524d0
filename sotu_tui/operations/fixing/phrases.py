"""The words of a query that could be an alias: those that say what is wanted, and not to what it is done."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sotu_tui.discovery.wording import read_request
from sotu_tui.search.analysis import Role, Token, analyze_chunk
from sotu_tui.search.query import parse_query
from sotu_tui.search.stopwords import word_set

_CHUNK = re.compile(r"\S+")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'|`[^`]*`|“[^”]*”|«[^»]*»)(?!\w)""")
_PLAIN_WORD = re.compile(r"\(?[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff\u200c])+(?:['’]\w\w?)?\W*")
_SENTENCE_END = (".", "!", "?", "؟", ":", ";")
_PARTICLES = word_set("out off up down")  # "on" and "in" mostly start the next phrase: "token on Ethereum"
# What follows one of these tells where, for whom or with what: the details of the request.
_DETAIL_STARTS = word_set(
    "in on at to for from with by as of into onto about across via under that",
    "called named titled saying containing",
    "em no na nos nas para pra com de do da dos das por sobre chamado chamada",
)
_DETERMINERS = word_set("a an the this these those my our your any some all", "o os um uma meu minha")
_QUESTION_STARTS = word_set("what which who when where why how is are was were do does did any")
_PLACEHOLDERS = word_set("foo bar baz qux xyz abc lorem ipsum")
# A capital says nothing at the start of a sentence, but what comes before one of these is no verb.
_AFTER_A_SUBJECT = word_set(
    "is was has had got gets does did can cannot could will would should must never just already still",
    "isn wasn hasn doesn didn won needs wants says said asks asked forgot lost left",
)
_OPENING_CAPITALS = re.compile(r"(?:^|(?<=[.!?:;] ))((?:[A-ZÀ-Þ][^\W\d_]+\.? ?){1,3})(['’]s\b|(?<= )[a-z]+)")
_MOST_RUNS = 2


class Phrase(NamedTuple):
    text: str  # as the query has it
    words: tuple[Token, ...]


class _Run(NamedTuple):
    """Neighbouring words with no stop word between them. None stands for a name or a value."""

    words: list[Token | None]
    before: str  # the stop word in front of it, if any
    is_detail: bool
    starts_sentence: bool


def asking_phrases(text: str) -> list[Phrase]:
    """The likeliest first: the verb with its object, then each alone. For a question, what it asks about."""
    runs = [run for run in _runs(text) if any(run.words) or not run.is_detail]
    main = [run for run in runs if not run.is_detail and any(run.words)] or runs[:1]
    first_word = next(iter(parse_query(text).words), "")
    verb = main[0].words[0] if main and main[0].starts_sentence else None
    if verb and first_word not in _QUESTION_STARTS:
        # A bare noun after a verb is mostly its argument, as in "mkdir build".
        objects = [run for run in main[1:2] if run.before in _DETERMINERS]
        heads = [head for run in objects if (head := run.words[-1])]
        groups = [*((verb, head) for head in heads), (verb,), *((head,) for head in heads)]
    else:
        ends = [tuple(filter(None, run.words[-2:])) for run in main[:_MOST_RUNS] if run.words[-1]]
        groups = [group for end in ends for group in (end, end[-1:])]
    return [_phrase(text, group) for group in dict.fromkeys(groups)]


def shared_phrases(text: str, is_shared: Callable[[str], bool]) -> list[Phrase]:
    """Words and pairs from anywhere in it, names and values aside, whose terms are all shared."""
    groups: list[tuple[Token, ...]] = []
    for run in _runs(text):
        words = [word if word and is_shared(word.term) else None for word in run.words]
        groups += [(first, second) for first, second in pairwise(words) if first and second]
        groups += [(word,) for word in words if word]
    return [_phrase(text, group) for group in groups]


def _runs(text: str) -> Iterator[_Run]:
    informative = {term.term for term in parse_query(text).terms if term.weight >= 1}
    asked = set(read_request(text).asked)  # neither an argument nor ruled out
    values = [range(*found.span()) for found in _QUOTED.finditer(text)] + _opening_names(text)
    words: list[Token | None] = []
    before, is_detail, is_first, starts = "", False, True, True
    for chunk in _CHUNK.finditer(text):
        tokens = [token for token in analyze_chunk(chunk[0]) if token.role is not Role.JOINED]
        is_value = any(chunk.start() in span for span in values) or _is_value(chunk[0], tokens, is_first)
        is_value = is_value or any(token.role is Role.WORD and token.term not in asked for token in tokens)
        is_word = is_value or any(token.role is Role.WORD and token.term in informative for token in tokens)
        if is_word and not (tokens and tokens[0].word in _DETAIL_STARTS):
            starts = starts if words else is_first
            at = chunk.start()
            words.append(
                None if is_value else tokens[0]._replace(start=at + tokens[0].start, end=at + tokens[-1].end)
            )
        else:
            if words:
                yield _Run(words, before, is_detail, starts)
            word = tokens[0].word if tokens else ""
            # In "I want to rename it", the request comes after the preposition.
            is_detail = is_detail or (word in _DETAIL_STARTS and bool(words))
            words, before = [], word
        is_first = chunk[0].endswith(_SENTENCE_END)
        if is_first or chunk[0].endswith(","):
            if words:
                yield _Run(words, before, is_detail, starts)
            words, before, is_detail = [], "", is_detail and not is_first
    if words:
        yield _Run(words, before, is_detail, starts)


def _opening_names(text: str) -> list[range]:
    """Who a sentence is about: "Ines has left", "Ines's badge", but not "Email Ines's boss"."""
    return [
        range(*found.span(1))
        for found in _OPENING_CAPITALS.finditer(text)
        if found[2] in _AFTER_A_SUBJECT or (found[2][0] in "'’" and " " not in found[1])
        if found[1].split()[0].lower() not in _QUESTION_STARTS
    ]


def _is_value(chunk: str, tokens: Sequence[Token], starts_sentence: bool) -> bool:
    """A path, a number, an identifier or a proper name. An abbreviation in capitals is a word."""
    if not tokens or all(token.role is not Role.WORD for token in tokens):
        return False
    written = chunk[tokens[0].start : tokens[-1].end]
    is_name = written[0].isupper() and not starts_sentence and not written.removesuffix("s").isupper()
    is_identifier = len(tokens) > 1 and written.isascii()
    return is_name or is_identifier or tokens[0].word in _PLACEHOLDERS or not _PLAIN_WORD.fullmatch(chunk)


def _phrase(text: str, words: tuple[Token, ...]) -> Phrase:
    """Each word with the particle that may complete it: "run out", "call off"."""
    written = []
    for word in words:
        following = re.match(r" ([a-z]+)\b(?![-'’])", text[word.end :])
        particle = following[0] if following and following[1] in _PARTICLES else ""
        written.append(text[word.start : word.end] + particle)
    return Phrase(" ".join(written), words)

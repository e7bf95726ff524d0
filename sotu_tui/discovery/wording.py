"""What a request asks for, what it only mentions or rules out, and the steps that it has."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from sotu_tui.discovery.actions import is_verb
from sotu_tui.discovery.arguments import argument_kind
from sotu_tui.search.folding import fold
from sotu_tui.search.query import Query, QueryTerm, Words, check_length, query_of, read_words
from sotu_tui.search.stopwords import word_set

_ARGUMENT_WEIGHT = 0.3
_KIND_WEIGHT = 0.7
_LONGEST_QUOTE = 12  # words; a longer one is the request itself, passed on
_MOST_CLAUSES = 24
_LONGEST_CACHED = 2000
_LONGEST_CACHED_CHUNK = 80

_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "«": "»", "„": "“"}
_AROUND = "\"'`“”‘’«»„()[]{}<>,;:!?،؛؟"
_SENTENCE_ENDS = tuple(".?!;؟؛。")


class _Cue(Enum):
    THEN = auto()  # begins a step
    AND = auto()  # begins one if a command follows
    NAMING = auto()  # the next word is a value
    NEGATING = auto()  # may rule out what follows
    TURNING = auto()  # ends what is ruled out


_CUES = {
    word: cue
    for cue, words in {
        _Cue.THEN: "then also afterwards additionally finally lastly "
        "depois luego puis ensuite dann danach سپس",
        _Cue.AND: "and e y et und و",
        _Cue.NAMING: "called named titled entitled saying",
        _Cue.NEGATING: "not don't dont never without except excluding instead rather no não nicht",
        _Cue.TURNING: "but just only mas apenas sondern",
    }.items()
    for word in word_set(words)
}
# Matched against the words around a negating one, which `|` stands before. A fault that is reported, as in
# "it does not load", rules nothing out.
_RULING_OUT = re.compile(
    r"""(?: (?:^|\b(?:but|and|please|mas)\ ) (?:do\ )? \|(?:not|don'?t|never|nao|nicht)
          | \|(?:without|except|excluding|instead\ of|rather\ than|no\ need)
          | \|(?:not|don'?t)\ (?:want|need)
        ) \b (?!\ (?:forget|only|just|sure|know|sei)\b)""",
    re.VERBOSE,
)
_OBJECTS = word_set("it them the a an my this that these those all")  # they show that a verb came before
_SEQUENCE = word_set("first firstly second secondly third thirdly fourth next later after furthermore")


class Clause(NamedTuple):
    text: str  # as typed
    terms: list[QueryTerm]
    begins_step: bool  # by its wording; any other may only go on with the step before


@dataclass(slots=True)
class Reading:
    """Each word is in one of `asked`, `arguments` and `negated`. Shared through a cache: never change one."""

    query: Query  # the asked terms, then the arguments, weighed down
    asked: list[str]
    arguments: list[str]
    negated: list[str]
    gist: str  # the text without what is ruled out, and with "url" and the like for such values
    clauses: list[Clause]  # empty unless there are several


class _Chunk(NamedTuple):
    """A run of text without white space."""

    text: str
    bare: str  # folded, without the punctuation around it
    words: Words
    kind: str | None  # as `argument_kind` gives it
    as_argument: list[QueryTerm]  # its terms weighed down, and the word for its kind
    cue: _Cue | None
    closing_quote: str | None  # what would close the quote that it opens
    ends_clause: bool
    ends_sentence: bool
    is_plain: bool  # none of the above


def read_request(text: str, languages: frozenset[str] = frozenset()) -> Reading:
    """`languages` are those of the catalog, whose function words are then dropped."""
    check_length(text)
    return (_read_cached if len(text) <= _LONGEST_CACHED else _read)(text, languages)


def _read(text: str, languages: frozenset[str]) -> Reading:
    chunks = [
        _cached_chunk(piece) if len(piece) <= _LONGEST_CACHED_CHUNK else _chunk(piece)
        for piece in text.replace("\n", " ; ").split()
    ]
    marks = _Marks(chunks)
    for place in [place for place, chunk in enumerate(chunks) if not chunk.is_plain]:
        marks.read(place)
    return marks.reading(text, languages)


class _Marks:
    """Which chunks of a request are values or are ruled out, and where its clauses begin."""

    def __init__(self, chunks: list[_Chunk]) -> None:
        self._chunks = chunks
        self._mentioned: dict[int, bool] = {}  # by place: whether it is ruled out
        self._quoted_until = -1
        self._cuts = {0: False}  # by place: whether a step is known to begin there

    def read(self, place: int) -> None:
        chunks, chunk = self._chunks, self._chunks[place]
        if chunk.closing_quote and place > self._quoted_until:
            self._read_quote(place, chunk.closing_quote)
        if place < self._quoted_until:
            return
        if chunk.kind is not None:
            self._mentioned.setdefault(place, False)
        if place + 1 == len(chunks):
            return
        cue = chunk.cue
        if cue is _Cue.THEN:
            self._cuts[place] = True
        elif cue is _Cue.AND:
            self._cuts[place] = self._begins_command(place + 1)
        elif chunk.ends_sentence:
            self._cuts[place + 1] = chunks[place + 1].bare in _SEQUENCE or is_verb(chunks[place + 1].bare)
        elif chunk.ends_clause:
            if is_verb(chunks[place + 1].bare):
                self._cuts[place + 1] = True
        elif cue is _Cue.NAMING:
            self._mentioned.setdefault(place + 1, False)
        elif cue is _Cue.NEGATING:
            self._read_negation(place)

    def reading(self, text: str, languages: frozenset[str]) -> Reading:
        chunks, mentioned = self._chunks, self._mentioned
        plain = [chunk.words for place, chunk in enumerate(chunks) if place not in mentioned]
        query = query_of(plain, text[-1:].isalpha() and len(chunks) - 1 not in mentioned, languages)
        if mentioned and not query.terms and not any(mentioned.values()):  # a value alone is what is sought
            mentioned.clear()
            return self.reading(text, languages)
        asked = [term.term for term in query.terms]
        if not mentioned:
            return Reading(query, asked, [], [], text, self._clauses(query))
        lesser: dict[str, QueryTerm] = {}
        arguments, negated = [], []
        gist = [chunk.text for chunk in chunks]
        for place, is_ruled_out in sorted(mentioned.items()):
            chunk = chunks[place]
            if is_ruled_out:
                negated += chunk.words.sequence
                gist[place] = ""
                continue
            arguments += chunk.words.sequence
            query.identifiers += chunk.words.identifiers
            lesser |= {term.term: term for term in chunk.as_argument}
            if chunk.kind:
                gist[place] = chunk.kind
        known = set(asked)
        query.terms += [term for name, term in lesser.items() if name not in known]
        arguments = [term for term in dict.fromkeys(arguments) if term not in known]
        negated = [term for term in dict.fromkeys(negated) if term not in known and term not in lesser]
        return Reading(query, asked, arguments, negated, " ".join(filter(None, gist)), self._clauses(query))

    def _clauses(self, query: Query) -> list[Clause]:
        if len(self._cuts) == 1:
            return []
        chunks = self._chunks
        texts, terms = [chunk.text for chunk in chunks], [chunk.words.terms for chunk in chunks]
        for place, is_ruled_out in self._mentioned.items():
            terms[place] = [] if is_ruled_out else chunks[place].as_argument
        starts = sorted(self._cuts)[:_MOST_CLAUSES]
        kept = {term.term for term in query.terms}
        clauses, begins_step = [], False
        for start, end in pairwise([*starts, len(chunks)]):
            begins_step = begins_step or self._cuts[start]
            if own := [term for term in dict.fromkeys(chain(*terms[start:end])) if term.term in kept]:
                clauses.append(Clause(" ".join(texts[start:end]).strip(" ,;"), own, begins_step))
                begins_step = False
        return clauses if len(clauses) > 1 else []

    def _begins_command(self, place: int) -> bool:
        verb, *rest = self._chunks[place : place + 2]
        has_object = bool(rest and verb.is_plain and verb.words.terms and rest[0].bare in _OBJECTS)
        return has_object or is_verb(verb.bare)

    def _read_quote(self, start: int, closing: str) -> None:
        for end, chunk in enumerate(self._chunks[start : start + _LONGEST_QUOTE], start):
            if chunk.text[end == start :].rstrip(".,;:!?)]}").endswith(closing):
                if start or end < len(self._chunks) - 1:
                    self._quoted_until = end
                    for place in range(start, end + 1):
                        self._mentioned.setdefault(place, False)
                return

    def _read_negation(self, place: int) -> None:
        """What a ruled-out verb acts on is still the topic: "don't cancel the booking, just show it"."""
        chunks, first = self._chunks, place
        while first > max(place - 2, 0) and not chunks[first - 1].ends_clause:
            first -= 1
        around = [chunk.bare for chunk in chunks[first : place + 3]]
        around[place - first] = f"|{around[place - first]}"
        if not _RULING_OUT.search(" ".join(around)):
            return
        has_head = False
        self._mentioned[place] = True
        for at, chunk in enumerate(chunks[place + 1 : place + _LONGEST_QUOTE], place + 1):
            if chunk.cue in (_Cue.TURNING, _Cue.THEN, _Cue.AND):
                break
            self._mentioned[at] = not has_head or is_verb(chunk.bare)
            has_head = has_head or any(term.weight == 1 for term in chunk.words.terms)
            if chunk.ends_clause:
                break


def _chunk(text: str) -> _Chunk:
    typed = text.rstrip(".").strip(_AROUND).rstrip(".")
    bare, words, kind = fold(typed).replace("’", "'"), read_words(text), argument_kind(typed)
    ending = text.rstrip("\"'”’»)")
    ends_sentence = ending.endswith(_SENTENCE_ENDS)
    ends_clause = ends_sentence or ending.endswith((",", ":", "،")) or text in ("-", "–", "—")
    cue, closing = _CUES.get(bare), _QUOTES.get(text.lstrip("([{")[:1])
    if cue is _Cue.THEN:  # it joins steps, and says nothing of them
        words = words._replace(terms=[], sequence=[])
    is_plain = kind is None and not (cue or closing or ends_clause)
    lesser = [QueryTerm(term.term, term.word, term.weight * _ARGUMENT_WEIGHT) for term in words.terms]
    lesser += [QueryTerm(kind, kind, _KIND_WEIGHT)] if kind else []
    return _Chunk(text, bare, words, kind, lesser, cue, closing, ends_clause, ends_sentence, is_plain)


_read_cached = lru_cache(maxsize=1 << 14)(_read)
_cached_chunk = lru_cache(maxsize=1 << 16)(_chunk)

"""What a request asks for, what it only mentions or rules out, and the steps that it has."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import Literal

from sotu_tui.discovery.actions import is_verb
from sotu_tui.discovery.arguments import argument_kind
from sotu_tui.search.folding import fold
from sotu_tui.search.query import ChunkCache, QueryTerm, Words, check_length, query_of, query_term, read_words
from sotu_tui.search.stemming import stem
from sotu_tui.search.stopwords import word_set

_ARGUMENT_WEIGHT = 0.3
_KIND_WEIGHT = 0.7
_LONGEST_QUOTE = 12  # words; a longer one is the request itself, passed on
_LONGEST_CONTRAST = 7  # words, from "no" to "just"
_MOST_CLAUSES = 24
_LONGEST_CACHED = 2000

_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "«": "»", "„": "“"}
_AROUND = "\"'`“”‘’«»„()[]{}<>,;:!?،؛؟"
_SENTENCE_ENDS = tuple(".?!;؟؛。")

_Cue = Literal["then", "and", "naming", "negating", "negating_back", "turning", "sql"]
_CUE_WORDS: dict[_Cue, str] = {
    # begins a step
    "then": """then also afterwards additionally finally lastly depois luego puis ensuite dann danach
        anschließend daarna затем потом سپس بعدش ثم 그리고""",
    "and": "and plus e y et und и و",  # begins one if a command follows
    "naming": "called named titled entitled saying",  # the next word is a value
    # may rule out what follows
    "negating": """not don't dont never without except excluding instead rather no não nicht
        ohne ne sans sin senza sem لا بدون""",
    "negating_back": "نکن نکنید 말고 말아줘 마세요 대신",  # rules out the word before it
    "turning": "but just only mas apenas sondern nur seulement juste solo sino",  # ends what is ruled out
}
_CUES = {word: cue for cue, words in _CUE_WORDS.items() for word in word_set(words)}
_SIGNS_FOR_AND = frozenset(["&", "&&", "+", "->", "-->", "=>", "→", "|"])
# In capitals, by the word that begins a statement, the one that must follow.
_SQL = {"SELECT": "FROM", "INSERT": "INTO", "UPDATE": "SET", "DELETE": "FROM"}
# These mean something else in English, so they count only for a catalog in their language.
_LANGUAGE_OF_CUE = {"sans": "french", "ne": "french", "sin": "spanish", "sem": "portuguese"}
# Matched against the words around a negating one, which `|` stands before. A fault that is reported, as in
# "it does not load", rules nothing out.
_RULING_OUT = re.compile(
    r"""(?: (?:^|\b(?:but|and|please|mas)\ ) (?:do\ )? \|(?:not|don'?t|never|nao|nicht|ne|لا)
          | \|(?:without|except|excluding|instead\ of|rather\ than|no\ need|ohne|sans|sin|senza|sem|بدون)
          | \|(?:not|don'?t)\ (?:want|need)
        ) \b (?!\ (?:forget|only|just|sure|know|sei)\b)""",
    re.VERBOSE,
)
_OBJECTS = word_set("it them the a an my this that these those all")  # they show that a verb came before
_BUT = word_set("but mas")
_NO_WORDS = Words()
_SEQUENCE = word_set("first firstly second secondly third thirdly fourth next later after furthermore")


@dataclass(slots=True)
class _Chunk:
    """A run of text without white space."""

    text: str
    bare: str  # folded, without the punctuation around it
    words: Words
    is_plain: bool = True  # it has none of the following
    kind: str | None = None  # as `argument_kind` gives it
    cue: _Cue | None = None
    closing_quote: str | None = None  # what would close the quote that it opens
    ends_clause: bool = False
    ends_sentence: bool = False
    _as_argument: dict[str, QueryTerm] | None = None

    def as_argument(self) -> dict[str, QueryTerm]:
        """Its terms weighed down, and the word for its kind."""
        if self._as_argument is None:
            terms = [
                query_term(own.term, own.word, own.weight * _ARGUMENT_WEIGHT) for own in self.words.terms
            ]
            terms += [query_term(stem(self.kind), self.kind, _KIND_WEIGHT)] if self.kind else []
            self._as_argument = {term.term: term for term in terms}
        return self._as_argument


@dataclass(slots=True)
class Clause:
    chunks: list[_Chunk]
    terms: Collection[str]
    begins_step: bool  # by its wording; any other may only go on with the step before
    start: int  # the place of its first chunk in the request

    @property
    def text(self) -> str:
        """As typed, without a sign that joins it to the clause before."""
        first = int(self.chunks[0].text in _SIGNS_FOR_AND)
        return " ".join([chunk.text for chunk in self.chunks[first:]]).strip(" ,;")


class Reading:
    """Each word is in one of `asked`, `arguments` and `negated`. Shared through a cache: never change one."""

    def __init__(self, text: str, languages: frozenset[str]) -> None:
        self._text = text
        self._chunks = chunks = list(map(_CHUNKS.__getitem__, text.replace("\n", " ; ").split()))
        marks = _Marks(chunks, languages)
        self._mentioned = mentioned = marks.mentioned
        words = [chunk.words for chunk in chunks]
        asked = words.copy()
        for place in mentioned:
            asked[place] = _NO_WORDS
        ends_in_letter = text[-1:].isalpha()
        # The asked terms, then the arguments, weighed down.
        self.query = query = query_of(asked, ends_in_letter and len(chunks) - 1 not in mentioned, languages)
        # A value alone is what is sought, but a statement alone is there to be run.
        if mentioned and not query.terms and not any(mentioned.values()) and not marks.has_statement:
            mentioned.clear()
            asked = words
            self.query = query = query_of(asked, ends_in_letter, languages)
        self.asked = [term.term for term in query.terms]
        if mentioned:
            self._add_arguments()
        self.clauses = self._clauses(asked, marks.cuts) if len(marks.cuts) > 1 else []  # none, or several

    @cached_property
    def arguments(self) -> list[str]:
        known = set(self.asked)
        return [term for term in self._terms_of(ruled_out=False) if term not in known]

    @cached_property
    def negated(self) -> list[str]:
        known = {term.term for term in self.query.terms}
        return [term for term in self._terms_of(ruled_out=True) if term not in known]

    @cached_property
    def gist(self) -> str:
        """The text without what is ruled out, and with "url" and the like for such values."""
        return self._gist(self._chunks, 0) if self._mentioned else self._text

    def gist_of(self, clause: Clause) -> str:
        return self._gist(clause.chunks, clause.start).strip(" ,;")

    def _gist(self, chunks: list[_Chunk], start: int) -> str:
        mentioned = self._mentioned
        return " ".join(
            (place in mentioned and chunk.kind) or chunk.text
            for place, chunk in enumerate(chunks, start)
            if not mentioned.get(place)
        )

    def _terms_of(self, ruled_out: bool) -> Collection[str]:
        places = sorted(place for place, own in self._mentioned.items() if own == ruled_out)
        return dict.fromkeys(term for place in places for term in self._chunks[place].words.sequence)

    def _add_arguments(self) -> None:
        lesser: dict[str, QueryTerm] = {}
        for place, is_ruled_out in sorted(self._mentioned.items()):
            if not is_ruled_out:
                chunk = self._chunks[place]
                self.query.identifiers += chunk.words.identifiers
                lesser |= chunk.as_argument()
        for term in lesser.keys() & self.asked:
            del lesser[term]
        self.query.terms += lesser.values()

    def _clauses(self, asked: list[Words], cuts: dict[int, bool]) -> list[Clause]:
        chunks = self._chunks
        terms: list[Collection[str]] = [words.sequence for words in asked]
        for place, is_ruled_out in self._mentioned.items():
            if not is_ruled_out:
                terms[place] = chunks[place].as_argument()
        clauses, begins_step = [], False
        for start, end in pairwise([*sorted(cuts)[:_MOST_CLAUSES], len(chunks)]):
            begins_step = begins_step or cuts[start]
            if own := dict.fromkeys(chain.from_iterable(terms[start:end])):
                clauses.append(Clause(chunks[start:end], own, begins_step, start))
                begins_step = False
        return clauses if len(clauses) > 1 else []


def read_request(text: str, languages: frozenset[str] = frozenset()) -> Reading:
    """`languages` are those of the catalog, whose function words are then dropped."""
    check_length(text)
    return (_read_cached if len(text) <= _LONGEST_CACHED else Reading)(text, languages)


class _Marks:
    """Which chunks of a request are values or are ruled out, and where its clauses begin."""

    def __init__(self, chunks: list[_Chunk], languages: frozenset[str]) -> None:
        self._chunks = chunks
        self._languages = languages
        self.mentioned: dict[int, bool] = {}  # by place: whether it is ruled out
        self.has_statement = False
        self._quoted_until = -1
        self.cuts = {0: False}  # by place: whether a step is known to begin there
        for place in [place for place, chunk in enumerate(chunks) if not chunk.is_plain]:
            self._read(place)

    def _read(self, place: int) -> None:
        chunks, chunk = self._chunks, self._chunks[place]
        if chunk.closing_quote and place > self._quoted_until:
            self._read_quote(place, chunk.closing_quote)
        if place < self._quoted_until:
            return
        if chunk.kind is not None:
            self.mentioned.setdefault(place, False)
        if chunk.cue == "negating_back" and place:
            self.mentioned[place - 1] = self.mentioned[place] = True
        if place + 1 < len(chunks):
            self._read_ahead(place)

    def _read_ahead(self, place: int) -> None:
        """What a chunk says about those after it."""
        chunks, chunk = self._chunks, self._chunks[place]
        cue = chunk.cue
        if cue == "then":
            self.cuts[place] = True
        elif cue == "and":
            if not chunks[place + 1].kind:  # "to ana@a.example and bo@a.example" is one list of values
                self.cuts[place] = self._begins_command(place + 1)
        elif chunk.ends_sentence:
            self.cuts[place + 1] = chunks[place + 1].bare in _SEQUENCE or is_verb(chunks[place + 1].bare)
        elif chunk.ends_clause:
            if is_verb(chunks[place + 1].bare):
                self.cuts[place + 1] = True
            elif self._begins_command(place + 1):
                self.cuts[place + 1] = False
        elif cue == "sql":
            self._read_statement(place)
        elif cue == "naming":
            self.mentioned.setdefault(place + 1, False)
        elif cue == "negating":
            self._read_negation(place)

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
                        self.mentioned.setdefault(place, False)
                return

    def _read_statement(self, start: int) -> None:
        """SQL is a value up to its semicolon, a next step or the end. Its first word stands for its kind."""
        chunks, end = self._chunks, start
        while end + 1 < len(chunks) and not chunks[end].ends_sentence and chunks[end + 1].cue != "then":
            end += 1
        words = [chunk.text for chunk in chunks[start : end + 1]]
        if _SQL[words[0]] in words and not " ".join(words).isupper():  # all in capitals, it may be prose
            chunks[start] = replace(chunks[start], kind="sql", _as_argument=None)
            self.mentioned |= dict.fromkeys(range(start, end + 1), False)
            self.has_statement, self._quoted_until = True, end

    def _rules_out(self, place: int) -> bool:
        chunks, first, word = self._chunks, place, self._chunks[place].bare
        if word in _LANGUAGE_OF_CUE and _LANGUAGE_OF_CUE[word] not in self._languages:
            return False
        while first > max(place - 2, 0) and not chunks[first - 1].ends_clause:
            first -= 1
        around = [chunk.bare for chunk in chunks[first : place + 3]]
        around[place - first] = f"|{word}"
        if _RULING_OUT.search(" ".join(around)):
            return True
        # Alone, "no refund" may be a complaint. It is not when "just void it" follows.
        begins_contrast = word == "nicht" or (word == "no" and first == place)
        following = chunks[place + 2 : place + _LONGEST_CONTRAST]
        return begins_contrast and any(
            chunk.cue == "turning" and chunk.bare not in _BUT for chunk in following
        )

    def _read_negation(self, place: int) -> None:
        """What a ruled-out verb acts on is still the topic: "don't cancel the booking, just show it"."""
        if not self._rules_out(place):
            return
        chunks, has_head = self._chunks, False
        self.mentioned[place] = True
        for at, chunk in enumerate(chunks[place + 1 : place + _LONGEST_QUOTE], place + 1):
            if chunk.cue in ("turning", "then", "and"):
                break
            self.mentioned[at] = not has_head or is_verb(chunk.bare)
            has_head = has_head or any(term.weight == 1 for term in chunk.words.terms)
            if chunk.ends_clause:
                break


def _chunk(text: str) -> _Chunk:
    words = read_words(text)
    if text.isalpha() and (bare := fold(text)) not in _CUES and text not in _SQL:  # most chunks
        return _Chunk(text, bare, words)
    typed = text.rstrip(".").strip(_AROUND).rstrip(".")
    bare, kind = fold(typed).replace("’", "'"), argument_kind(typed)
    ending = text.rstrip("\"'”’»)")
    ends_sentence = ending.endswith(_SENTENCE_ENDS)
    ends_clause = ends_sentence or ending.endswith((",", ":", "،")) or text in ("-", "–", "—")
    cue, closing = _CUES.get(bare), _QUOTES.get(text.lstrip("([{")[:1])
    if text in _SIGNS_FOR_AND:
        cue = "and"
    elif text in _SQL:
        cue = "sql"
    elif cue == "then":  # it joins steps, and says nothing of them
        words = replace(words, terms=(), sequence=())
    is_plain = kind is None and not (cue or closing or ends_clause)
    return _Chunk(text, bare, words, is_plain, kind, cue, closing, ends_clause, ends_sentence)


_read_cached = lru_cache(maxsize=1 << 14)(Reading)
_CHUNKS = ChunkCache(_chunk)

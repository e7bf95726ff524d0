"""Which gold queries an edit to a tool's text can reach, so that the others need not be ranked again.

A lexical score is made of what the query's words match. So a query keeps every score when each of its words,
asked of the ranker itself, scores every tool as it did before. Nothing here knows how a word matches.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from sotu_tui.basics import Progress
from sotu_tui.discovery.selection import Selection
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import request_for
from sotu_tui.retrievers.base import Request, Retriever
from sotu_tui.search.analysis import Role, read_chunk
from sotu_tui.search.folding import squash
from sotu_tui.workspace.overlay import Edit

_WORDS_AT_ONCE = 64
_LONGEST_WORD = 200  # a query with a longer one is always ranked again
_MOST_CHANGED_SHARE = 0.1  # of the words; with more, nearly every query has one
_SPOT_CHECKS = 40
_PUNCTUATION = ',;:?!()"'


class GoldWords:
    """The distinct words of some queries and of their earlier turns, each with the queries that have it."""

    def __init__(self, queries: Sequence[GoldQuery]) -> None:
        by_chunk: dict[str, list[int]] = defaultdict(list)
        for position, query in enumerate(queries):
            for text in (query.query, *(turn.content for turn in query.history)):
                for chunk in text.split():
                    by_chunk[chunk].append(position)
        self.holders: dict[str, list[int]] = defaultdict(list)
        for chunk, positions in by_chunk.items():
            word = chunk.strip(_PUNCTUATION).removesuffix(".")
            self.holders[word.lower() if word[1:].islower() else word] += positions

    def with_term(self, term: str) -> set[int]:
        return {position for word in self._by_term.get(term, ()) for position in self.holders[word]}

    @cached_property
    def _by_term(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for word in self.holders:
            for term, _, role in read_chunk(word):
                if role is Role.WORD:
                    words[term].append(word)
        return words


class Reach:
    def __init__(self, current: Retriever, queries: Sequence[GoldQuery], words: GoldWords, k: int) -> None:
        self._current, self._queries, self._words, self._k = current, queries, words, k
        self._before: dict[Request, int | None] = {}
        self._narrowed: tuple[set[Edit], list[str]] = (set(), [])

    def applies_to(self, edits: Sequence[Edit]) -> bool:
        """An embedding reads a query whole; a weight, a companion or a description can move any score."""
        is_lexical = self._current.can.answer_instantly and self._scores(self._current, Request("", 1))
        return bool(is_lexical and edits and all(edit.kind in ("alias", "example") for edit in edits))

    def narrow(self, edits: Sequence[Edit], trial: Retriever, progress: Progress | None = None) -> None:
        """For several proposals at once: a word that all their edits leave alone is left alone by each."""
        if (changed := self._changed_words(edits, trial, progress)) is not None:
            self._narrowed = (set(edits), changed)

    def of(
        self, edits: Sequence[Edit], trial: Retriever, progress: Progress | None = None
    ) -> list[int] | None:
        """The positions of the queries to rank again. None for all of them."""
        changed = self._changed_words(edits, trial, progress)
        if changed is None:
            return None
        holders = self._words.holders
        reached = {at for word in holders if len(word) > _LONGEST_WORD for at in holders[word]}
        reached.update(at for word in changed for at in holders[word])
        reached.update(self._spelled_apart([*changed, *(str(edit.value) for edit in edits)]))
        # The premise is checked on whole queries, in case the ranker has come to read more than words.
        others = [query for at, query in enumerate(self._queries) if at not in reached]
        sample = others[:: 1 + len(others) // _SPOT_CHECKS]
        is_sound = not any(self._differs(trial, request_for(query, self._k)) for query in sample)
        return sorted(reached) if is_sound else None

    def _changed_words(
        self, edits: Sequence[Edit], trial: Retriever, progress: Progress | None
    ) -> list[str] | None:
        within, words = self._narrowed
        size = 1
        if not within.issuperset(edits):
            words, size = (
                sorted(word for word in self._words.holders if len(word) <= _LONGEST_WORD),
                _WORDS_AT_ONCE,
            )
        changed: list[str] = []
        for start in range(0, len(words), size):
            if progress:
                progress(0, 1)  # so that it can be cancelled
            changed += self._changed_among(words[start : start + size], trial)
            if len(changed) > _MOST_CHANGED_SHARE * len(self._words.holders):
                return None
        return changed

    def _changed_among(self, words: list[str], trial: Retriever) -> list[str]:
        # In both orders, since a word such as "without" hides the one that follows it.
        if not self._differs(trial, Request(" ".join([*words, *words[-2::-1]]), 1)):
            return []
        if len(words) == 1:
            return words
        half = len(words) // 2
        found = self._changed_among(words[:half], trial) + self._changed_among(words[half:], trial)
        return found or words

    def _spelled_apart(self, texts: Sequence[str]) -> Iterator[int]:
        """Queries that are one of the texts, or join two neighbours into one of their words: "log in"."""
        joined = {squash(piece) for text in texts for piece in (text, *text.split())}
        return (at for at, own in enumerate(self._joined) if not joined.isdisjoint(own))

    @cached_property
    def _joined(self) -> list[set[str]]:
        squashed = _Squashed()
        pieces = ([squashed[chunk] for chunk in query.query.split()] for query in self._queries)
        return [{"".join(own), *map("".join, pairwise(own))} for own in pieces]

    def _differs(self, trial: Retriever, request: Request) -> bool:
        if request not in self._before:
            self._before[request] = self._scores(self._current, request)
        return self._before[request] != self._scores(trial, request)

    @staticmethod
    def _scores(retriever: Retriever, request: Request) -> int | None:
        """A hash of every tool's score, to the last bit."""
        answer = retriever.answer(request)
        return hash(answer.scores.totals.tobytes()) if isinstance(answer, Selection) else None


class _Squashed(dict[str, str]):
    def __missing__(self, chunk: str) -> str:
        self[chunk] = squash(chunk)
        return self[chunk]

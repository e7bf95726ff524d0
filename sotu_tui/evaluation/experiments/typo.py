"""An experiment: what would correcting spelling gain, and lose? Discovery itself never corrects."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import OSA

from sotu_tui.basics import Progress
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import Outcome, run_queries
from sotu_tui.evaluation.summary import Correction, TypoEffect, TypoExperiment
from sotu_tui.retrievers.base import Retriever
from sotu_tui.search.analysis import Role, Token, terms, tokenize

_SHORTEST_WORD = 4
_SHORTEST_WITH_TWO_SLIPS = 8
_USES_OF_A_REAL_WORD = 3
_TYPO_CASE = re.compile(r"typo|misspel", re.I)


class Speller:
    """Corrects words that nothing in the catalog has, to the nearest word that something does.

    There is no dictionary, so `queries` stand in for one: a word that many of them use is a real word.
    """

    def __init__(self, texts: Iterable[str], queries: Iterable[str] = ()) -> None:
        tokens = [token for text in texts for token in tokenize(text)]
        self._terms = {token.term for token in tokens}
        uses = Counter(token.word for token in tokens if _is_plain_word(token))
        # The first of equally near words wins, so the commonest comes first.
        self._words = sorted(uses, key=lambda word: (-uses[word], word))
        self._asked = Counter(term for query in set(queries) for term in set(terms(query)))
        self._nearest: dict[str, str | None] = {}

    def correct(self, text: str) -> tuple[str, dict[str, str]]:
        """The corrected text, and what each changed word became."""
        corrections: dict[str, str] = {}
        for token in reversed(tokenize(text)):
            is_unknown = _is_plain_word(token) and token.term not in self._terms
            if not is_unknown or not (meant := self._nearest_word(token.word)):
                continue
            seems_real = self._asked[token.term] >= _USES_OF_A_REAL_WORD or _is_a_name(text, token)
            if not seems_real or _is_swapped_or_doubled(token.word, meant):
                corrections = {text[token.start : token.end]: meant} | corrections
                text = text[: token.start] + meant + text[token.end :]
        return text, corrections

    def _nearest_word(self, word: str) -> str | None:
        if word not in self._nearest:
            slips = 1 if len(word) < _SHORTEST_WITH_TWO_SLIPS else 2
            near = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=slips, limit=None)
            self._nearest[word] = next((meant for meant, _, _ in near if _is_a_slip(word, meant)), None)
        return self._nearest[word]


def run_typo(
    retriever: Retriever,
    catalog: Catalog | None,
    outcomes: Sequence[Outcome],
    k: int,
    inject: float,
    seed: int,
    progress: Progress | None,
) -> tuple[TypoExperiment, dict[str, dict[str, str]]]:
    """The experiment's results, and by id the corrections that turned a real failure into a success.

    `inject` is the share of queries to misspell first; the experiment's baseline is then the misspelled set.
    """
    texts = [f"{item.name} {item.text}" for item in (retriever.items or {}).values()]
    texts += catalog.vocabulary() if catalog else ()  # with the parameters' words
    speller = Speller(texts, (each.query.query for each in outcomes if not _is_typo_case(each.query)))
    clean = [outcome for outcome in outcomes if outcome.query.primary]
    misspelled = (
        {outcome.query.id: misspell(outcome.query, inject, seed) for outcome in clean} if inject else {}
    )
    injected = {query_id: text for query_id, text in misspelled.items() if text}
    before = _with_texts(retriever, clean, injected, k, progress)
    corrected = {outcome.query.id: speller.correct(outcome.query.query) for outcome in before}
    changed = {query_id: text for query_id, (text, corrections) in corrected.items() if corrections}
    after = _with_texts(retriever, before, changed, k, progress)
    pairs = list(zip(before, after, strict=True))
    typo_cases = [pair for pair in pairs if pair[0].query.id in injected or _is_typo_case(pair[0].query)]
    rows = [
        Correction(old.query.id, old.query.query, *corrected[old.query.id], _effect(old, new, k))
        for old, new in pairs
        if old.query.id in changed
    ]
    uninjected = _recall(clean, k) if injected else None
    summary = TypoExperiment(
        k, seed, len(injected), uninjected, _gains(pairs, k), _gains(typo_cases, k), rows
    )
    mended = {
        old.query.id: corrected[old.query.id][1]
        for old, new in pairs
        if old.query.id not in injected and old.fails(k) and not new.fails(k)
    }
    return summary, mended


def misspell(query: GoldQuery, share: float, seed: int) -> str | None:
    """The query with one slip of the finger; None for those left alone. Its text and the seed decide."""
    chance = random.Random(f"{seed}:{query.query}")
    words = [token for token in tokenize(query.query) if _is_plain_word(token)]
    if chance.random() >= share or not words:
        return None
    token = chance.choice(words)
    text, at = query.query, chance.randrange(token.start + 1, max(token.end - 1, token.start + 2))
    slips = [text[:at] + text[at + 1 :], text[:at] + text[at] + text[at:]] if at < token.end else []
    if at + 1 < token.end and text[at] != text[at + 1]:
        slips.append(text[:at] + text[at + 1] + text[at] + text[at + 2 :])
    return chance.choice(slips) if slips else None


def _is_a_slip(typed: str, meant: str) -> bool:
    """Real words are often a letter or two from each other, so only the telling slips count."""
    if _is_swapped_or_doubled(typed, meant):
        return True
    if OSA.distance(typed, meant) > 1:
        return typed[0] == meant[0] and OSA.distance(_squeezed(typed), _squeezed(meant)) == 1
    if len(typed) >= _SHORTEST_WITH_TWO_SLIPS:
        return True
    is_left_out = len(typed) < len(meant)
    return typed[0] == meant[0] and (is_left_out or len(typed) > _SHORTEST_WORD + (len(typed) > len(meant)))


def _is_swapped_or_doubled(typed: str, meant: str) -> bool:
    return sorted(typed) == sorted(meant) or _squeezed(typed) == _squeezed(meant)


def _is_a_name(text: str, token: Token) -> bool:
    """It has a capital, and follows a word that has none."""
    before = text[max(0, token.start - 40) : token.start].split()
    return (
        text[token.start].isupper() and bool(before) and before[-1].islower() and before[-1][-1] not in ".!?:"
    )


def _squeezed(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))


def _with_texts(
    retriever: Retriever,
    outcomes: Sequence[Outcome],
    texts: dict[str, str],
    k: int,
    progress: Progress | None,
) -> list[Outcome]:
    """The outcomes, with those that have a new text asked again."""
    queries = [replace(each.query, query=texts[each.query.id]) for each in outcomes if each.query.id in texts]
    again = {outcome.query.id: outcome for outcome in run_queries(retriever, queries, [k], progress=progress)}
    return [again.get(outcome.query.id, outcome) for outcome in outcomes]


def _gains(pairs: Sequence[tuple[Outcome, Outcome]], k: int) -> TypoEffect:
    effects = Counter(_effect(old, new, k) for old, new in pairs)
    before, after = _recall([old for old, _ in pairs], k), _recall([new for _, new in pairs], k)
    return TypoEffect(len(pairs), before, after, gained=effects["gained"], lost=effects["lost"])


def _effect(old: Outcome, new: Outcome, k: int) -> str:
    return ("same", "gained", "lost")[_is_recalled(new, k) - _is_recalled(old, k)]


def _recall(outcomes: Sequence[Outcome], k: int) -> float | None:
    return sum(_is_recalled(outcome, k) for outcome in outcomes) / len(outcomes) if outcomes else None


def _is_recalled(outcome: Outcome, k: int) -> bool:
    return not set(outcome.query.primary).isdisjoint(outcome.offered(k))


def _is_typo_case(query: GoldQuery) -> bool:
    return _TYPO_CASE.search(f"{query.hard_case} {query.category}") is not None


def _is_plain_word(token: Token) -> bool:
    return token.role == Role.WORD and len(token.word) >= _SHORTEST_WORD and token.word.isalpha()

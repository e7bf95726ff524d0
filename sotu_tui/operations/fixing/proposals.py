"""Fixes worth trying for one failure. They are drawn from the tuning part, and ranked on it alone."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from sotu_tui.basics import Progress
from sotu_tui.discovery.signals import weight_of
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.diagnosis import diagnose
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import request_for
from sotu_tui.evaluation.split import is_held_out
from sotu_tui.files.wording import listed
from sotu_tui.operations.fixing.edits import current_weights, edit_from, edit_to_dict, scaled_weight
from sotu_tui.operations.fixing.effect import Effect, Move
from sotu_tui.operations.fixing.whatif import WhatIf, deciding_rank, progress_within, query_results
from sotu_tui.search.analysis import Role, Token, analyze_chunk, terms, tokenize
from sotu_tui.search.query import parse_query
from sotu_tui.workspace.overlay import Edit

# No added word and no weight fixes these; the cause's own advice does.
_BEYOND_EDITS = (Cause.UNKNOWN_NAME, Cause.LABEL_PROBLEM, Cause.CALL_FAILED, Cause.NOT_RETURNED)

_ALIASES_TRIED = 8
_MOST_OF_A_KIND = 2
_WEIGHTS_TRIED = 6
_WEIGHT_FACTORS = (2, 0.5, 4, 0.25)  # the smaller change first
_PARTICLES = ("out", "off", "up", "down")  # "on" and "in" mostly start the next phrase: "token on Ethereum"
_KIND_ORDER = ("alias", "example", "weight")
_HELD_OUT = "Held out: it gets no proposal, so that it stays a fair test."


@dataclass(frozen=True, slots=True)
class Proposal:
    edits: tuple[Edit, ...]  # several where a query needs several tools
    move: Move
    effect: Effect | None = None  # None until it is measured

    def to_dict(self) -> dict[str, Any]:
        return {
            "edits": [edit_to_dict(edit) for edit in self.edits],
            "case": self.move.to_dict(),
            "effect": self.effect and self.effect.to_dict(),
        }


@dataclass(frozen=True, slots=True)
class Proposals:
    query: GoldQuery
    cause: Cause | None
    ranked: tuple[Proposal, ...] = ()
    note: str = ""  # why there are none, or what else to know
    is_unmeasured: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.query.id,
            "query": self.query.query,
            "held_out": is_held_out(self.query),
            "cause": self.cause and self.cause.value,
            "note": self.note,
            "proposals": [proposal.to_dict() for proposal in self.ranked],
        }


class Proposer:
    def __init__(self, whatif: WhatIf) -> None:
        self.whatif = whatif
        self._takes_words = "alias" in whatif.subject.edit_kinds

    def draft(self, query: GoldQuery) -> Proposals:
        """The proposals, each with the query's new rank but not yet with its effect on the others."""
        whatif = self.whatif
        diagnosis = diagnose(whatif.current, query, whatif.k, gold=whatif.queries)
        if diagnosis is None:
            return Proposals(query, None, note="This case passes, so there is nothing to fix.")
        cause = diagnosis.cause
        if cause in _BEYOND_EDITS or (cause is Cause.WITHHELD and not whatif.subject.withholds_by_score):
            advice = cause.advice_for(whatif.subject)
            return Proposals(query, cause, note=f"No alias, example or weight mends this. {advice}.")
        # Even another query's words would be chosen for what they do to this one.
        drafts = [] if is_held_out(query) else self._from_query(query, cause)
        note = "" if drafts else self._why_none(query, cause)
        proposals = [
            Proposal(edits, whatif.move(query, edits), whatif.known_effect(edits)) for edits in drafts
        ]
        return Proposals(
            query, cause, _ranked(proposals), note, bool(proposals) or cause is Cause.CORE_CROWDING
        )

    def measure(self, drafted: Proposals, progress: Progress | None = None) -> Proposals:
        """The same proposals with their effect on every gold query, best first."""
        whatif, size = self.whatif, len(self.whatif.queries)
        is_crowded = drafted.cause is Cause.CORE_CROWDING
        if not drafted.is_unmeasured:
            return drafted
        total = size * (1 + len(drafted.ranked) + is_crowded)
        whatif.baseline(progress_within(progress, 0, total))
        measured = [
            replace(
                proposal, effect=whatif.effect(proposal.edits, progress_within(progress, size * place, total))
            )
            for place, proposal in enumerate(drafted.ranked, start=1)
        ]
        note = drafted.note
        if is_crowded:
            effect = whatif.effect_of_ranker("score-first", progress_within(progress, total - size, total))
            note = (
                f"The score-first ranker would fix {len(effect.fixed):,} and break {len(effect.broken):,}: "
                f'set ranker = "score-first" under [discovery]. {note}'
            )
        return replace(drafted, ranked=_ranked(measured), note=note.strip(), is_unmeasured=False)

    def _from_query(self, query: GoldQuery, cause: Cause) -> list[tuple[Edit, ...]]:
        drafts = self._weights(query)
        # The words of a bare "do it" say nothing of the tool.
        if self._takes_words and cause is not Cause.AMBIGUOUS:
            tools = self.whatif.tools_to_lift(query)
            drafts += self._aliases(query, tools)
            if self.whatif.teachable_tools(query):
                drafts.append(tuple(edit_from(query, "example", tool, query.query) for tool in tools))
        moves = {edits: self.whatif.move(query, edits) for edits in drafts}
        fixing = [edits for edits, move in moves.items() if move.passes_after]
        return fixing or [edits for edits, move in moves.items() if _is_lifted(move)]

    def _why_none(self, query: GoldQuery, cause: Cause) -> str:
        whatif = self.whatif
        if is_held_out(query):
            siblings = [other for other in whatif.tuning if not set(other.primary).isdisjoint(query.primary)]
            results = zip(siblings, query_results(whatif.current, siblings, whatif.k), strict=True)
            if failing := [other.id for other, result in results if not result.passes]:
                return f"{_HELD_OUT} Fix the tuning queries that miss the same answer: {listed(failing, 2)}."
            return f"{_HELD_OUT} An edit of your own counts it as leaked."
        if not self._takes_words and cause in (Cause.ALIAS_GAP, Cause.TIED_AT_ZERO):
            return (
                "No weight can lift an item that shares no word with the query. Add the words to its tags "
                "(open the case in Memory, and edit the item), or rank by meaning with the hybrid ranker."
            )
        return f"No single edit lifts this case. {cause.advice_for(whatif.subject)}."

    def _aliases(self, query: GoldQuery, tools: Sequence[str]) -> list[tuple[Edit, ...]]:
        """The query's words that the tool lacks, those first that its other tuning queries use too."""
        if len(tools) != 1:
            return []
        whatif, (tool,) = self.whatif, tools
        parts = whatif.current.explain(request_for(query, whatif.k), tool).parts or ()
        matched = {part.term for part in parts if part.signal == "term"}
        own = Counter(
            term for other in whatif.tuning if tool in other.primary for term in set(terms(other.query))
        )

        def worth(phrase: Sequence[Token]) -> float:
            new = [token.term for token in phrase if token.term not in matched]
            return sum(own[term] ** 2 / (self._queries_with_term[term] + 2) for term in new) / math.pow(
                len(phrase), 0.8
            )

        phrases = [phrase for phrase in _phrases(query.query) if worth(phrase)]
        kept: list[tuple[Edit, ...]] = []
        nearly: list[tuple[int, Edit]] = []
        used: set[str] = set()
        for phrase in sorted(phrases, key=lambda phrase: -worth(phrase))[:_ALIASES_TRIED]:
            if len(kept) < _MOST_OF_A_KIND and used.isdisjoint(token.term for token in phrase):
                edit = edit_from(query, "alias", tool, _as_written(query.query, phrase))
                rank, passes = deciding_rank(whatif.retriever([edit]), query, whatif.k)
                if passes:
                    kept.append((edit,))
                    used.update(token.term for token in phrase if token.term not in matched)
                elif rank:
                    nearly.append((rank, edit))
        return kept or [(edit,) for _, edit in sorted(nearly, key=lambda entry: entry[0])[:1]]

    def _weights(self, query: GoldQuery) -> list[tuple[Edit, ...]]:
        """The smallest change of one weight with which the query passes."""
        whatif = self.whatif
        weights = current_weights(whatif.workspace, whatif.subject)
        found: list[tuple[Edit, ...]] = []
        # Where a weight is the only kind of edit, every one is tried and more are offered.
        names, most = (
            (self._weights_at_work(query), 1) if self._takes_words else (weights, 2 * _MOST_OF_A_KIND)
        )
        for name in names:
            for factor in _WEIGHT_FACTORS:
                edit = scaled_weight(whatif.workspace, whatif.subject, name, weights[name] * factor, query)
                if edit and deciding_rank(whatif.retriever([edit]), query, whatif.k)[1]:
                    found.append((edit,))
                    break
            if len(found) == most:
                break
        return found

    def _weights_at_work(self, query: GoldQuery) -> list[str]:
        """The weights on which the expected items differ most from those just above the cut."""
        retriever, request = self.whatif.current, request_for(query, self.whatif.k)
        rivals = [name for name in retriever.rank(request).names if name not in query.primary][-3:]
        difference: dict[str, float] = {}
        for sign, names in ((1, query.primary[:3]), (-1, rivals)):
            for name in names:
                for part in retriever.explain(request, name).parts or ():
                    if weight := weight_of(part):
                        difference[weight] = difference.get(weight, 0) + sign * part.value / len(names)
        return sorted(difference, key=lambda name: (-abs(difference[name]), name))[:_WEIGHTS_TRIED]

    @cached_property
    def _queries_with_term(self) -> Counter[str]:
        return Counter(term for query in self.whatif.tuning for term in set(terms(query.query)))


def _phrases(text: str) -> list[tuple[Token, ...]]:
    """Single words and neighbouring pairs, but no numbers and no words that only frame a request."""
    informative = {term.term for term in parse_query(text).terms if term.weight >= 1}
    words = [token for token in tokenize(text) if token.role is Role.WORD and token.term in informative]
    pairs = [pair for pair in pairwise(words) if not text[pair[0].end : pair[1].start].strip(" -\u200c")]
    return [*pairs, *((word,) for word in words)]


def _as_written(text: str, phrase: Sequence[Token]) -> str:
    """With the particle that may complete it: "run out", "call off"."""
    start, end = phrase[0].start, phrase[-1].end
    following = next(iter(text[end:].split(maxsplit=1)), "") if text[end : end + 1] == " " else ""
    particles = [
        token for token in analyze_chunk(following)[:1] if token.word in _PARTICLES and not token.start
    ]
    return " ".join([text[start:end], *(following[: token.end] for token in particles)])


def _is_lifted(move: Move) -> bool:
    return move.rank_after is not None and move.rank_after < (move.rank_before or float("inf"))


def _ranked(proposals: Sequence[Proposal]) -> tuple[Proposal, ...]:
    """By net gain on the tuning part. Ranking by the held-out effect would spend that part."""
    is_measured = all(proposal.effect for proposal in proposals)

    def order(proposal: Proposal) -> tuple[int, int, int]:
        tuning = proposal.effect.tuning if proposal.effect and is_measured else None
        gain = (-tuning.net, tuning.broken) if tuning else (0, 0)
        return (*gain, _KIND_ORDER.index(proposal.edits[0].kind))

    return tuple(sorted(proposals, key=order))

"""Fixes worth trying for one failure. They are ranked on the tuning part alone."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sotu_tui.basics import Progress
from sotu_tui.discovery.signals import weight_of
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.diagnosers import DIAGNOSERS
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import request_for
from sotu_tui.evaluation.split import is_held_out
from sotu_tui.files.wording import listed
from sotu_tui.operations.fixing.edits import current_weights, edit_from, edit_to_dict, scaled_weight
from sotu_tui.operations.fixing.effect import Effect, Move
from sotu_tui.operations.fixing.phrases import Phrase, asking_phrases, shared_phrases
from sotu_tui.operations.fixing.whatif import WhatIf, progress_within
from sotu_tui.search.analysis import Token, terms, tokenize
from sotu_tui.workspace.overlay import Edit

# No added word and no weight fixes these; the cause's own advice does.
_BEYOND_EDITS = (
    Cause.UNKNOWN_NAME,
    Cause.LABEL_PROBLEM,
    Cause.CALL_FAILED,
    Cause.FORBIDDEN,
    Cause.WRONG_SCOPE,
)

_ALIASES_TRIED = 8
_ALIASES_TRIED_BY_RESTARTING = 3
_SHARED_BY = 2  # other queries of the tool; a word that one other has may well be a value
_LEAST_OWN_SHARE = 0.1  # of the queries with a word, those that want this tool
_ENOUGH_TO_COMPARE = 10  # other queries of the tool
_MOST_QUERIES_FOR_A_WEIGHT = 2000
_MOST_OF_A_KIND = 2
_WEIGHTS_TRIED = 6
_WEIGHT_FACTORS = (2, 0.5, 4, 0.25)  # the smaller change first
_KIND_ORDER = ("alias", "example", "weight")
_HELD_OUT = "Held out as a test of other fixes, so it gets no proposal."
_NOW_LEAKS = "Held out, but gold is small: it gets proposals, which are tested on the other queries."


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
        self._takes_words = "alias" in whatif.kinds

    def draft(self, query: GoldQuery) -> Proposals:
        """The proposals, each with the query's new rank but not yet with its effect on the others."""
        whatif = self.whatif
        (outcome,) = whatif.outcomes(whatif.current, [query])
        if not outcome.fails(whatif.k):
            return Proposals(query, None, note="This case passes, so there is nothing to fix.")
        diagnoser = DIAGNOSERS[whatif.subject](
            whatif.current, whatif.worded_as(query), whatif.k, ask_again=not whatif.restarts
        )
        cause = diagnoser.diagnose(outcome).cause
        if cause in _BEYOND_EDITS or (cause is Cause.WITHHELD and not whatif.subject.withholds_by_score):
            advice = cause.advice_for(whatif.subject)
            return Proposals(query, cause, note=f"No alias, example or weight fixes this. {advice}.")
        # Even another query's words would be chosen for what they do to this one.
        drafts = [] if self._is_kept_fair(query) else self._from_query(query, cause)
        note = (_NOW_LEAKS if is_held_out(query) else "") if drafts else self._why_none(query, cause)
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
        unmeasured = [each.edits for each in drafted.ranked if not whatif.known_effect(each.edits)]
        whatif.expect(unmeasured, progress_within(progress, size, total))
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

    def _is_kept_fair(self, query: GoldQuery) -> bool:
        return is_held_out(query) and not self.whatif.is_small

    def _from_query(self, query: GoldQuery, cause: Cause) -> list[tuple[Edit, ...]]:
        drafts: list[tuple[Edit, ...]] = []
        # The words of a bare "do it" say nothing of the tool.
        if self._takes_words and cause is not Cause.AMBIGUOUS:
            tools = self.whatif.tools_to_lift(query)
            drafts += self._aliases(query, tools)
            if self.whatif.teachable_tools(query):
                drafts.append(tuple(edit_from(query, "example", tool, query.query) for tool in tools))
        moves = {edits: self.whatif.move(query, edits) for edits in drafts}
        fixing = [edits for edits, move in moves.items() if move.passes_after]
        # A weight moves every query, so on a large set it is a poor bet for one case, and slow to measure.
        is_large = len(self.whatif.queries) > _MOST_QUERIES_FOR_A_WEIGHT
        if "weight" in self.whatif.kinds and not (fixing and is_large):
            fixing += self._weights(query)
        return fixing or [edits for edits, move in moves.items() if _is_lifted(move)]

    def _why_none(self, query: GoldQuery, cause: Cause) -> str:
        whatif = self.whatif
        if self._is_kept_fair(query):
            siblings = [other for other in whatif.tuning if not set(other.primary).isdisjoint(query.primary)]
            results = zip(siblings, whatif.results(whatif.current, siblings), strict=True)
            if failing := [other.id for other, result in results if not result.passes]:
                return f"{_HELD_OUT} Fix the tuning queries that miss the same answer: {listed(failing, 2)}."
            return f"{_HELD_OUT} You can try a fix of your own, but it then stops being a test."
        if not self._takes_words and cause is Cause.NO_SHARED_WORD:
            return (
                "No weight can raise an item that shares no word with the query. Add the words to its tags "
                "(open the case in Memory, and edit the item), or rank by meaning with the hybrid ranker."
            )
        return f"No single edit fixes this case. {cause.advice_for(whatif.subject)}."

    def _aliases(self, query: GoldQuery, tools: Sequence[str]) -> list[tuple[Edit, ...]]:
        if len(tools) != 1:
            return []
        whatif, (tool,) = self.whatif, tools
        kept: list[tuple[Edit, ...]] = []
        nearly: list[tuple[int, Edit]] = []
        used: set[str] = set()
        tries = _ALIASES_TRIED_BY_RESTARTING if whatif.restarts else _ALIASES_TRIED
        for phrase, new in self._phrases(query, tool)[:tries]:
            if len(kept) < _MOST_OF_A_KIND and used.isdisjoint(new):
                edit = edit_from(query, "alias", tool, phrase.text)
                move = whatif.move(query, [edit])
                if move.passes_after:
                    kept.append((edit,))
                    used |= new
                elif move.rank_after:
                    nearly.append((move.rank_after, edit))
        return kept or [(edit,) for _, edit in sorted(nearly, key=lambda entry: entry[0])[:1]]

    def _phrases(self, query: GoldQuery, tool: str) -> list[tuple[Phrase, set[str]]]:
        """Each with its terms that the tool lacks. First come those that its other tuning queries use too."""
        others = [
            other for other in self.whatif.tuning if tool in other.primary and other.query != query.query
        ]
        own = Counter(term for other in others for term in set(terms(other.query)))
        lacks = self._lacking(query, tool)

        def own_share(term: str) -> float:
            return own[term] / (self.whatif.tuning_queries_with(term) + 2)

        def worth(phrase: Phrase) -> float:
            new = [word.term for word in phrase.words if lacks(word)]
            return float(sum(own[term] * own_share(term) for term in new) / len(phrase.words) ** 0.8)

        shared = shared_phrases(
            query.query, lambda term: own[term] >= _SHARED_BY and own_share(term) >= _LEAST_OWN_SHARE
        )
        # A long request has many verbs and objects, and only the tool's other queries can tell which matter.
        asking = asking_phrases(query.query) if len(others) < _ENOUGH_TO_COMPARE else []
        phrases = {each.text: each for each in (*sorted(shared, key=lambda each: -worth(each)), *asking)}
        found = [(each, {word.term for word in each.words if lacks(word)}) for each in phrases.values()]
        return [(phrase, new) for phrase, new in found if new]

    def _lacking(self, query: GoldQuery, tool: str) -> Callable[[Token], bool]:
        """Another system may not stem words or split names, so there only the very word counts as present."""
        retriever = self.whatif.current
        if self.whatif.restarts:
            item = (retriever.items or {}).get(tool)
            words = {token.word for token in tokenize(item.text if item else "")}
            return lambda token: token.word not in words
        parts = retriever.explain(request_for(query, self.whatif.k), tool).parts or ()
        matched = {part.term for part in parts if part.signal == "term"}
        return lambda token: token.term not in matched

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
                if edit and whatif.move(query, [edit]).passes_after:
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

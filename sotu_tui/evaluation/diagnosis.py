"""Why a query failed, worked out from evidence and said in one sentence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from sotu_tui.discovery.wording import read_request
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.cautions import nearest_name
from sotu_tui.evaluation.gold import GoldQuery, comparable
from sotu_tui.evaluation.outcomes import Outcome, request_for, run_queries
from sotu_tui.evaluation.references import dangling_reference
from sotu_tui.files.tables import fold_name
from sotu_tui.files.wording import listed, shortened
from sotu_tui.retrievers.base import Absence, Explanation, Retriever
from sotu_tui.search.analysis import written_forms
from sotu_tui.search.breakdown import Part, signal_label

_WITHHOLDING = {
    Absence.BUDGET,
    Absence.MODE,
    Absence.PERMISSION,
    Absence.LIMIT,
    Absence.FILTERED,
    Absence.LOW_CONFIDENCE,
}
_MOST_EXPLAINED = 4  # of the missing primaries
_NAMESPACE = re.compile(r"^.*(?:__|[.:/])")
_LONGEST_STEP = 120
_OUR_OVERLAP = "by sotu's own word matching"


@dataclass(frozen=True, slots=True)
class Diagnosis:
    cause: Cause
    reason: str
    rival: str | None = None  # the returned item that the reason is about, if not simply the first
    texts: Mapping[str, str] = field(default_factory=dict)  # by name, where a name says nothing


def diagnose(
    retriever: Retriever, query: GoldQuery, k: int, *, gold: Iterable[GoldQuery] = ()
) -> Diagnosis | None:
    """Rank one query now, and say why it fails at K, if it does. `gold` is searched for conflicts."""
    (outcome,) = run_queries(retriever, [query], [k])
    return Diagnoser(retriever, gold, k, ask_again=True).diagnose(outcome) if outcome.fails(k) else None


class Diagnoser:
    """Without `ask_again`, the evidence is the ranking itself and the text of what can be ranked."""

    def __init__(self, retriever: Retriever, gold: Iterable[GoldQuery], k: int, *, ask_again: bool) -> None:
        self._retriever = retriever
        self._k = k
        self._ask_again = ask_again
        # For each request, one query for each way in which it is labelled.
        self._labellings: dict[object, dict[tuple[str, ...], GoldQuery]] = defaultdict(dict)
        for query in gold:
            if query.query:
                self._labellings[_question(query)].setdefault(query.primary, query)
        self._item_terms: dict[str, set[str]] = {}
        self._hints: dict[str, str] = {}

    def diagnose(self, outcome: Outcome, *, mended_by: Mapping[str, str] | None = None) -> Diagnosis:
        """`mended_by` holds the spelling corrections with which this failure became a success."""
        query, ranking = outcome.query, outcome.ranking(self._k)
        if ranking.error is not None:
            return Diagnosis(Cause.CALL_FAILED, f"The call failed: {ranking.error.rstrip('.')}.")
        if violation := _violation(outcome, self._k):
            return violation
        missing = outcome.placement(self._k).missing(query, self._k)
        if found := self._unknown_label(query, missing) or self._conflict(outcome):
            return found
        explained = [self._explain(outcome, name) for name in missing[:_MOST_EXPLAINED]]
        # One primary is enough unless all are required, so the one that came nearest says the most.
        choose = max if query.require_all_primary else min
        expected = choose(explained, key=lambda entry: entry.rank or float("inf"))
        return self._why_missed(outcome, missing, explained, expected, mended_by)

    def _why_missed(
        self,
        outcome: Outcome,
        missing: Sequence[str],
        explained: Sequence[Explanation],
        expected: Explanation,
        mended_by: Mapping[str, str] | None,
    ) -> Diagnosis:
        query = outcome.query
        return (
            self._kept_out(outcome, explained)
            or self._renamed(outcome, missing)
            or typo(mended_by)
            or self._multi_tool(query, missing, expected)
            or ambiguous(query)
            or self._no_overlap(outcome, expected)
            or self._outranked(outcome, expected)
        )

    def _explain(self, outcome: Outcome, name: str) -> Explanation:
        if self._ask_again and self._is_plainly_unmatched(outcome, name):
            return Explanation(name, "", absence=Absence.NO_SHARED_TERM)
        if self._ask_again:
            return self._retriever.explain(request_for(outcome.query, self._k), name)
        ranking = outcome.ranking(self._k)
        if name not in ranking.names:
            return Explanation(name, "", absence=Absence.NOT_RETURNED)
        place = ranking.names.index(name)
        score = None if ranking.scores is None else ranking.scores[place]
        return Explanation(name, "", place + 1, score, absence=None if place < self._k else Absence.BELOW_CUT)

    def _is_plainly_unmatched(self, outcome: Outcome, name: str) -> bool:
        """A ranking with room to spare left it out, and it has no word of the query: why rank again?"""
        query, names = outcome.query, outcome.ranking(self._k).names
        is_whole = self._retriever.prefix_stable and 0 < len(names) < max(outcome.rankings)
        is_plain = self._retriever.can.explain and not (query.history or query.mode == "analyzer")
        return is_whole and is_plain and name not in names and self._shared_words(query, name) == []

    def _unknown_label(self, query: GoldQuery, missing: Sequence[str]) -> Diagnosis | None:
        items = self._retriever.items
        unknown = [name for name in missing if items is not None and name not in items]
        if not unknown or (len(unknown) < len(missing) and not query.require_all_primary):
            return None
        name = unknown[0]
        if name not in self._hints:
            hint = nearest_name(name, items)
            self._hints[name] = f"; {hint[0].lower()}{hint[1:]}" if hint else "."
        return Diagnosis(Cause.LABEL_PROBLEM, f"The label '{name}' is not a known name{self._hints[name]}")

    def _conflict(self, outcome: Outcome) -> Diagnosis | None:
        query = outcome.query
        for other in self._labellings.get(_question(query), {}).values():
            if other.id != query.id and other.is_answered and set(query.primary).isdisjoint(other.primary):
                label = "no-match" if other.no_match else listed(other.primary)
                reason = (
                    f"The same query is labelled {listed(query.primary)} here, and {label} in {other.id}."
                )
                return Diagnosis(Cause.LABEL_PROBLEM, reason)
        return None

    def _kept_out(self, outcome: Outcome, explained: Sequence[Explanation]) -> Diagnosis | None:
        """A rule kept it out, whatever it scored."""
        items = self._retriever.items or {}
        for entry in explained:
            if entry.absence is Absence.CROWDED_OUT:
                core = sum(items[name].is_core for name in outcome.offered(self._k) if name in items)
                place = f"ranks {entry.rank} by score" if entry.rank else "scores enough"
                taken = f"core tools hold {core}" if core else "reserved tools hold some"
                return Diagnosis(
                    Cause.CORE_CROWDING, f"{entry.name} {place}, but {taken} of the {self._k} slots."
                )
            if entry.absence in _WITHHOLDING:
                named = entry.reason if entry.name in entry.reason else f"{entry.name}: {entry.reason}"
                return Diagnosis(Cause.WITHHELD, named)
            item = items.get(entry.name)
            changes_data = item is not None and item.side_effect in ("write", "destructive")
            if changes_data and outcome.query.mode == "analyzer" and entry.rank is None:
                reason = f"{entry.name} changes data, and the query's intent puts it in analyzer mode."
                return Diagnosis(Cause.WITHHELD, reason)
        return None

    def _renamed(self, outcome: Outcome, missing: Sequence[str]) -> Diagnosis | None:
        """The retriever found it under another spelling, or names things in a way all its own."""
        items, offered = self._retriever.items, outcome.offered(self._k)
        unknown = [] if items is None else [name for name in offered if name not in items]
        for returned in unknown:
            for name in missing:
                if _is_spelling_of(returned, name) or _is_spelling_of(name, returned):
                    return Diagnosis(
                        Cause.UNKNOWN_NAME, f"It returned {returned}, which is called {name} here."
                    )
        if unknown and len(unknown) == len(offered):
            return Diagnosis(
                Cause.UNKNOWN_NAME, f"None of what it returned is a known name: {listed(unknown)}."
            )
        return None

    def _multi_tool(
        self, query: GoldQuery, missing: Sequence[str], expected: Explanation
    ) -> Diagnosis | None:
        found = [name for name in query.primary if name not in missing]
        if not found:
            return None
        place = f"ranks {expected.rank}" if expected.rank else "is not returned"
        need = f"The query needs {len(query.primary)} together"
        step = self._missed_step(query, found, expected)
        missed = f" The part missed is '{shortened(step, _LONGEST_STEP)}'." if step else ""
        return Diagnosis(
            Cause.MULTI_TOOL, f"{need}: it got {listed(found)}, but {expected.name} {place}.{missed}"
        )

    def _missed_step(self, query: GoldQuery, found: Sequence[str], expected: Explanation) -> str | None:
        """The ranker may know. If not, it is the one clause that fits the missing tool and no found one."""
        if step := next((part.term for part in expected.parts or () if part.signal == "step"), None):
            return step
        clauses = read_request(query.query).clauses
        if not clauses or self._shared_words(query, expected.name) is None:
            return None
        fits = []
        for clause in clauses:
            own, *others = (
                len(self._shared_words(replace(query, query=clause.text), name) or ())
                for name in (expected.name, *found)
            )
            fits.append((own - max(others), clause.text))
        (best, text), (second, _) = sorted(fits, reverse=True)[:2]
        return text if best > second and best >= 0 else None

    def _no_overlap(self, outcome: Outcome, expected: Explanation) -> Diagnosis | None:
        ranking, name = outcome.ranking(self._k), expected.name
        if not ranking.names and not self._retriever.can.explain:
            nothing = "The retriever returned nothing for this query"
            if self._shared_words(outcome.query, name) == []:
                return Diagnosis(
                    Cause.ALIAS_GAP, f"{nothing}, and {name} shares no term ({_OUR_OVERLAP}) with it."
                )
            return Diagnosis(Cause.NOT_RETURNED, f"{nothing}.")
        if not ranking.names and (ranking.match_features or {}).get("coverage"):
            return Diagnosis(Cause.WITHHELD, "No tool was offered, because confidence was low.")
        if not ranking.names or (ranking.scores is not None and not any(ranking.scores)):
            return Diagnosis(
                Cause.TIED_AT_ZERO, f"Nothing matches the query: everything scores zero, including {name}."
            )
        # Another system that ranks it has found it somehow, whatever our own words say.
        if self._is_near(expected) or (expected.rank and not self._retriever.can.explain):
            return None
        if expected.absence is Absence.NO_SHARED_TERM:
            shared = "no term with the query"
        elif _has_term(expected.parts) or self._shared_words(outcome.query, name) != []:
            return None
        elif not self._retriever.can.explain:
            shared = f"no term ({_OUR_OVERLAP}) with the query"
        else:
            shared = "no whole word with the query"
        words = list(dict.fromkeys(written_forms(outcome.query.query).values()))
        quoted = listed([_quoted(word) for word in words], 5)
        shown = f", whose {'terms are' if words[1:] else 'only term is'} {quoted}" if words else ""
        return Diagnosis(Cause.ALIAS_GAP, f"{name} shares {shared}{shown}.")

    def _outranked(self, outcome: Outcome, expected: Explanation) -> Diagnosis:
        query, ranking, name = outcome.query, outcome.ranking(self._k), expected.name
        if self._is_near(expected):
            return Diagnosis(Cause.JUST_BELOW_CUT, self._just_below(outcome, expected))
        winner = next(offered for offered in ranking.names if offered not in query.primary)
        place = (
            f"ranks {expected.rank}" if expected.rank else f"is not among the {len(ranking.names)} returned"
        )
        if (items := self._retriever.items) is not None and winner not in items:
            return Diagnosis(Cause.UNKNOWN_NAME, f"{winner} won, and is not a known name; {name} {place}.")
        won = self._explain(outcome, winner)
        if (
            won.parts
            and expected.parts is not None
            and (decided := deciding_parts(won.parts, expected.parts, written_forms(query.query)))
        ):
            return Diagnosis(Cause.SIMILAR_TOOL, f"{winner} won on {decided}; {name} {place}.")
        own = self._shared_words(query, name)
        if own is None and expected.rank is None:
            hint = " Name a catalog to see which words match." if items is None and query.query else ""
            return Diagnosis(Cause.NOT_RETURNED, f"{name} {place}, and {winner} came first.{hint}")
        lead = [_quoted(word) for word in self._shared_words(query, winner) or () if word not in (own or ())]
        why = f" ({_OUR_OVERLAP}, on {listed(lead)})" if lead else ""
        return Diagnosis(Cause.SIMILAR_TOOL, f"{winner} won{why}; {name} {place}.")

    def _is_near(self, expected: Explanation) -> bool:
        return expected.rank is not None and self._k < expected.rank <= self._k + max(1, self._k // 3)

    def _just_below(self, outcome: Outcome, expected: Explanation) -> str:
        ranking = outcome.ranking(self._k)
        start = f"{expected.name} ranks {expected.rank}, just below the cut at {self._k}"
        if ranking.scores is None or expected.score is None or len(ranking.names) < self._k:
            return f"{start}."
        last, behind = ranking.names[self._k - 1], ranking.scores[self._k - 1] - expected.score
        return (
            f"{start}, tied with {last}."
            if abs(behind) < 1e-9
            else f"{start}, {abs(behind):.2g} behind {last}."
        )

    def _shared_words(self, query: GoldQuery, name: str) -> list[str] | None:
        """The query's words that are in an item's text; None when there is no text to compare."""
        item = (self._retriever.items or {}).get(name)
        if item is None or not query.query:
            return None
        if name not in self._item_terms:
            self._item_terms[name] = set(written_forms(f"{name} {item.text}"))
        return [word for term, word in written_forms(query.query).items() if term in self._item_terms[name]]


def _question(query: GoldQuery) -> object:
    return comparable(query.query), query.history, query.filters


def _violation(outcome: Outcome, k: int) -> Diagnosis | None:
    """A miss that is also below its `max_rank` is diagnosed as the miss, which says more."""
    query, placement = outcome.query, outcome.placement(k)
    if offered := placement.forbidden_offered(k):
        places = listed([f"{name} ranks {placement.forbidden[name]}" for name in offered])
        return Diagnosis(Cause.FORBIDDEN, f"{places}, and must not be in the top {k}.")
    if outside := placement.wrong_scope_offered(k):
        return Diagnosis(
            Cause.WRONG_SCOPE, f"{outside[0]} is offered, but {outcome.outside_scope[outside[0]]}."
        )
    if not placement.succeeds(query, k):
        return None
    rank, name = min((placement.ranks[name], name) for name in query.primary if name in placement.ranks)
    above = listed(outcome.offered(k)[: rank - 1])
    reason = f"{name} ranks {rank}, after {above}, and must rank {query.max_rank} or higher."
    return Diagnosis(Cause.BELOW_MAX_RANK, reason)


def typo(mended_by: Mapping[str, str] | None) -> Diagnosis | None:
    if not mended_by:
        return None
    readings = listed([f"'{typed}' read as '{meant}'" for typed, meant in mended_by.items()])
    return Diagnosis(Cause.LIKELY_TYPO, f"The query succeeds with {readings}.")


def ambiguous(query: GoldQuery) -> Diagnosis | None:
    word = None if query.history else dangling_reference(query.query)
    if word is None:
        return None
    return Diagnosis(Cause.AMBIGUOUS, f"'{word}' refers to something, and no earlier turn says what.")


def _is_spelling_of(longer: str, name: str) -> bool:
    return fold_name(name) in (fold_name(longer), fold_name(_NAMESPACE.sub("", longer)))


def _has_term(parts: Sequence[Part] | None) -> bool:
    return any(part.signal in ("term", "history") and part.value > 0 for part in parts or ())


def deciding_parts(winner: Sequence[Part], loser: Sequence[Part], words: Mapping[str, str]) -> str:
    """The words and signals on which the winner gained most, each with the field that gave it most."""
    lead: dict[str, float] = defaultdict(float)
    fields: dict[str, str | None] = {}
    for sign, parts in ((1, winner), (-1, loser)):
        for part in sorted(parts, key=lambda part: -part.value):
            # A partial match names both its sides, and a step is no word.
            term = "" if part.signal == "step" else (part.term or "").partition("~")[0]
            key = _quoted(words.get(term, term)) if term else signal_label(part.signal)
            lead[key] += sign * part.value
            fields.setdefault(key, part.field if term else None)
    best = sorted((key for key in lead if lead[key] > 1e-9), key=lambda key: (-lead[key], key))[:2]
    return " and ".join(
        f"{key}{f' in {fields[key]}' if fields[key] else ''} (+{lead[key]:.2f})" for key in best
    )


@lru_cache(maxsize=8)
def _quoted(word: str) -> str:
    return f"'{word[:40]}'"

"""Why a memory query failed, in the terms of memory, and with the text of the items concerned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.diagnosis import Diagnoser, Diagnosis, ambiguous, deciding_parts, typo
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import Outcome
from sotu_tui.evaluation.scope_check import memory_named, stored_memory
from sotu_tui.files.wording import counted, listed, shortened
from sotu_tui.memory import dates, updates
from sotu_tui.memory.evidence import EXCERPT_LENGTH, excerpt_of
from sotu_tui.memory.ids import short_id
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import outside_scope, owner_of, owner_text
from sotu_tui.memory.returned import NOT_IN_FILE
from sotu_tui.privacy.redaction import redact_secrets
from sotu_tui.retrievers.base import Absence, Explanation
from sotu_tui.retrievers.scope import scope_text
from sotu_tui.search.analysis import terms, written_forms

_MOST_TEXTS = 5  # of the expected items, and of those returned
_LONGEST_QUOTE = 48
_NEARLY_SAME = 0.8


@dataclass(frozen=True, slots=True)
class _Miss:
    """An expected item that was not offered, and what was."""

    query: GoldQuery
    k: int
    item: MemoryItem
    standing: Explanation
    above: Sequence[MemoryItem]  # those returned before it, below the cut too
    returned: int

    @property
    def rivals(self) -> list[MemoryItem]:
        return [item for item in self.above[: self.k] if item.id not in self.query.primary]

    @property
    def place(self) -> str:
        if self.standing.rank:
            return f"ranks {self.standing.rank:,}"
        return f"is not among the {self.returned:,} returned" if self.returned else "is not returned"

    def shared_words(self, item: MemoryItem) -> list[str]:
        own = written_forms(" ".join((item.text, *item.topic_tags)))
        return [word for term, word in written_forms(self.query.query).items() if term in own]


class MemoryDiagnoser(Diagnoser):
    def diagnose(self, outcome: Outcome, *, mended_by: Mapping[str, str] | None = None) -> Diagnosis:
        found = self._wrong_scope(outcome) or self._forbidden(outcome)
        found = found or super().diagnose(outcome, mended_by=mended_by)
        query, offered = outcome.query, outcome.offered(self._k)
        names = [*query.primary[:_MOST_TEXTS], *filter(None, [found.rival]), *offered[:_MOST_TEXTS]]
        items = (self._item(outcome, name) for name in dict.fromkeys(names))
        texts = {item.id: _described(item, query.query) for item in items if item.kind != NOT_IN_FILE}
        return replace(found, texts=texts)

    def _item(self, outcome: Outcome, name: str) -> MemoryItem:
        return memory_named(name, outcome.ranking(self._k), self._retriever.items)

    def _wrong_scope(self, outcome: Outcome) -> Diagnosis | None:
        outside = outcome.placement(self._k).wrong_scope_offered(self._k)
        if not outside:
            return None
        name, rank = outside[0], outcome.offered(self._k).index(outside[0]) + 1
        more = f" {len(outside):,} of the top {self._k} are outside {scope_text(outcome.query.filters)}."
        reason = f"{_quoted(self._item(outcome, name))} ranks {rank}, but {outcome.outside_scope[name]}."
        return Diagnosis(Cause.WRONG_SCOPE, reason + more * (len(outside) > 1), name)

    def _forbidden(self, outcome: Outcome) -> Diagnosis | None:
        placement = outcome.placement(self._k)
        if not (offered := placement.forbidden_offered(self._k)):
            return None
        item = self._item(outcome, offered[0])
        start = f"{_quoted(item)} ranks {placement.forbidden[item.id]}, and must not be in the top {self._k}."
        for name in outcome.query.primary[:1]:
            if other := _other_owner(outcome.query, item, self._item(outcome, name)):
                return Diagnosis(Cause.WRONG_SCOPE, f"{start} {other}", item.id)
        return Diagnosis(Cause.FORBIDDEN, start, item.id)

    def _why_missed(
        self,
        outcome: Outcome,
        missing: Sequence[str],
        explained: Sequence[Explanation],
        expected: Explanation,
        mended_by: Mapping[str, str] | None,
    ) -> Diagnosis:
        query, names = outcome.query, outcome.ranking(self._k).names
        above = [self._item(outcome, name) for name in names[: (expected.rank or len(names) + 1) - 1]]
        miss = _Miss(query, self._k, self._item(outcome, expected.name), expected, above, len(names))
        return (
            self._filtered_out(miss)
            or self._kept_out(outcome, explained)
            or self._renamed(outcome, missing)
            or typo(mended_by)
            or _unscoped(miss)
            or _duplicates(miss)
            or _partial_answer(miss, missing)
            or _missed_date(miss)
            or _outdated(miss)
            or self._no_shared_word(miss)
            or ambiguous(query)
            or self._by_rank(outcome, miss)
        )

    def _filtered_out(self, miss: _Miss) -> Diagnosis | None:
        stored = stored_memory(miss.item.id, self._retriever.items)
        if stored and (why := outside_scope(stored, miss.query.filters)):
            return Diagnosis(
                Cause.WRONG_SCOPE, f"The filters keep out the expected {_quoted(stored)}: {why}."
            )
        return None

    def _no_shared_word(self, miss: _Miss) -> Diagnosis | None:
        is_unmatched = miss.standing.absence is Absence.NO_SHARED_TERM
        is_known = miss.item.kind != NOT_IN_FILE and bool(miss.query.query)
        if self._is_near(miss.standing) or not (
            is_unmatched or (is_known and not miss.shared_words(miss.item))
        ):
            return None
        words = listed(
            [f"'{word[:40]}'" for word in dict.fromkeys(written_forms(miss.query.query).values())], 5
        )
        lacks = f"has none of the query's words ({words})" if words else "can match no word of the query"
        return Diagnosis(Cause.NO_SHARED_WORD, f"{_quoted(miss.item)} {lacks}.")

    def _by_rank(self, outcome: Outcome, miss: _Miss) -> Diagnosis:
        k, rank, start = miss.k, miss.standing.rank, f"{_quoted(miss.item)} {miss.place}"
        if self._is_near(miss.standing):
            return Diagnosis(Cause.JUST_BELOW_CUT, f"{start}, just below the cut at {k}.")
        shared = [f"'{word[:40]}'" for word in dict.fromkeys(miss.shared_words(miss.item))]
        if (rank or miss.returned) > max(2 * k, k + 10):
            words = f" Of the query's words it has {listed(shared, 4)}." if shared else ""
            return Diagnosis(Cause.FAR_BELOW_CUT, f"{start}, far below the cut at {k}.{words}")
        if not miss.rivals or (rank is None and miss.returned < k):
            return Diagnosis(Cause.NOT_RETURNED, f"{start}, though there was room for it.")
        winner = miss.rivals[0]
        won, lost = self._explain(outcome, winner.id).parts, miss.standing.parts
        on = deciding_parts(won, lost, written_forms(miss.query.query)) if won and lost is not None else ""
        return Diagnosis(Cause.OUTRANKED, f"{_quoted(winner)} won{on and f' on {on}'}; {start}.", winner.id)


def _unscoped(miss: _Miss) -> Diagnosis | None:
    """Other people's memories took the place, because nothing said whose were wanted."""
    others = [item for item in miss.above if _other_owner(miss.query, item, miss.item)]
    offered = [item for item in others if item in miss.rivals]
    if not offered or miss.standing.absence is Absence.NO_SHARED_TERM:
        return None
    if miss.standing.rank and miss.standing.rank - len(others) > miss.k and len(miss.above) < miss.returned:
        return None
    whose = _other_owner(miss.query, offered[0], miss.item)
    reason = f"{_quoted(offered[0])} is offered, and {_quoted(miss.item)} {miss.place}. {whose}"
    return Diagnosis(Cause.WRONG_SCOPE, reason, offered[0].id)


def _other_owner(query: GoldQuery, item: MemoryItem, expected: MemoryItem) -> str | None:
    own, filtered = dict(owner_of(expected)), dict(query.filters)
    for field, value in owner_of(item):
        if own.get(field, value) != value and field not in filtered:
            return f"Its {field} is {value}, not {own[field]}, and the query has no filter on that."
    return None


def _duplicates(miss: _Miss) -> Diagnosis | None:
    if copy := next((item for item in miss.rivals if updates.repeats(item, miss.item)), None):
        reason = f"{_quoted(miss.item)} {miss.place}, and its copy {short_id(copy.id)} is offered instead."
        return Diagnosis(Cause.DUPLICATES, reason, copy.id)
    groups: list[list[MemoryItem]] = []
    for item in miss.above[: miss.k]:
        if group := next((group for group in groups if _nearly_same(group[0], item)), None):
            group.append(item)
        else:
            groups.append([item])
    below = sum(any(_nearly_same(group[0], item) for group in groups) for item in miss.above[miss.k :])
    spare, rank = len(miss.above[: miss.k]) - len(groups), miss.standing.rank
    if not spare or miss.standing.absence is Absence.NO_SHARED_TERM:
        return None
    if not (rank - spare - below <= miss.k if rank else 2 * (spare + 1) > miss.k):
        return None
    largest = max(groups, key=len)
    taken = f"{len(largest)} of the top {miss.k} say {_quoted(largest[0])}"
    return Diagnosis(Cause.DUPLICATES, f"{taken}; {_quoted(miss.item)} {miss.place}.", largest[0].id)


def _nearly_same(one: MemoryItem, other: MemoryItem) -> bool:
    if NOT_IN_FILE in (one.kind, other.kind):
        return False
    return min(updates.overlap(one, other), updates.overlap(other, one)) >= _NEARLY_SAME


def _partial_answer(miss: _Miss, missing: Sequence[str]) -> Diagnosis | None:
    needed = len(miss.query.primary)
    if len(missing) == needed:
        return None
    got = f"The answer needs {counted(needed, 'memory', 'memories')}, and got {needed - len(missing)}"
    return Diagnosis(Cause.PARTIAL_ANSWER, f"{got}: {_quoted(miss.item)} {miss.place}.")


def _missed_date(miss: _Miss) -> Diagnosis | None:
    if not miss.rivals:
        return None
    winner, item = miss.rivals[0], miss.item
    asked = next(
        (one.text for one in dates.periods(miss.query.query) if one.holds(item) and not one.holds(winner)),
        None,
    )
    if asked is None and item.changed_at and winner.changed_at and _day(item) != _day(winner):
        # Which day `yesterday` was is not known, so the dates count only where no word tells the two apart.
        own = set(miss.shared_words(item))
        asked = (
            dates.relative_time(miss.query.query) if own and own <= set(miss.shared_words(winner)) else None
        )
    if asked is None:
        return None
    sides = f"{_dated(winner)} won, and {_dated(item)} {miss.place}"
    return Diagnosis(Cause.MISSED_DATE, f"The query asks about {asked}, but {sides}.", winner.id)


def _outdated(miss: _Miss) -> Diagnosis | None:
    new = miss.item
    is_cued = updates.asks_present(miss.query.query) or updates.tells_change(new)
    least = 0.25 if is_cued and len(new.content) <= updates.LONGEST_FACT else 0.5
    for old in miss.rivals if new.kind != NOT_IN_FILE and not updates.asks_past(miss.query.query) else ():
        overlap = updates.overlap(old, new)
        has_ended = overlap > 0 and updates.ended_at(old) and not updates.ended_at(new)
        if has_ended or (overlap >= least and updates.is_later(new, old)):
            reason = f"{_dated(old)} is offered, and its update {_dated(new)} {miss.place}."
            return Diagnosis(Cause.OUTDATED, reason, old.id)
    return None


def _day(item: MemoryItem) -> str:
    return f"{item.changed_at:%Y-%m-%d}" if item.changed_at else ""


def _dated(item: MemoryItem) -> str:
    return _quoted(item, _day(item))


def _quoted(item: MemoryItem, detail: str = "") -> str:
    if item.kind == NOT_IN_FILE:
        return item.id
    text = shortened(redact_secrets(" ".join((item.content or item.title)[:1000].split())), _LONGEST_QUOTE)
    return f"“{text}” ({', '.join(filter(None, [short_id(item.id), detail]))})"


def _described(item: MemoryItem, query: str) -> str:
    """The part of its text that is nearest the query, with its owner and date."""
    text = redact_secrets(item.text)
    if len(text) > EXCERPT_LENGTH:
        text = excerpt_of(text, dict.fromkeys(terms(query), 1.0))
    facts = ", ".join(filter(None, [redact_secrets(owner_text(item)), _day(item)]))
    return f"{text} [{facts}]" if facts else text

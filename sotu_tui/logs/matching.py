"""Tells a turn that was sent again from another user's turn with the same words.

Agents resend the conversation with each request, so most of a request repeats earlier ones. A record goes on
from a known turn when the messages up to it agree, and no other record stopped at the same point. The second
condition is what keeps two users apart. An agent that trims its history resends only the end of what came
before a turn, and that agrees too. Only hashes are stored.
"""

import sqlite3
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec

from sotu_tui.logs.messages import Event, Kind
from sotu_tui.logs.steps import Part, Step
from sotu_tui.logs.turn import turn_id

_CANDIDATES = 12  # of the turns with the same words, the latest; more would make a popular query slow
_LONGEST_CONTEXT = 1_200  # characters, which hold the hashes of 200 messages


@dataclass(slots=True)
class Passage:
    """A user's message and what followed it, as one record has them."""

    query: str
    events: list[Event] = field(default_factory=list)

    @property
    def answer(self) -> str:
        last = self.events[-1] if self.events else None
        return last.text if last and last.kind is Kind.SAID else ""


class _Seen(msgspec.Struct, array_like=True):
    trail: list[str]  # a hash of each event
    stops: list[int]  # for each record that ended in this turn, how many of its events that record sent
    trace: str = ""
    is_continued: bool = False
    context: str = ""  # the hashes of the messages before it


_hash = lru_cache(maxsize=1_024)(turn_id)  # the same text comes with each request of its conversation
_decode = msgspec.msgpack.Decoder(_Seen).decode


def passages(events: list[Event]) -> tuple[list[Event], list[Passage]]:
    """The events before the first user's message, and then each turn."""
    lead = Passage("")
    found = [lead]
    for event in events:
        if event.kind is Kind.USER:
            found.append(Passage(event.text))
        else:
            found[-1].events.append(event)
    return lead.events, found[1:]


class Matcher:
    def __init__(self, connection: sqlite3.Connection, step: Step, turns: list[Passage]) -> None:
        self._connection, self._step, self._turns = connection, step, turns
        self._last = len(turns) - 1
        self._scope = turn_id(step.session, step.user)
        self._openings, before = [], turn_id(self._scope, step.previous)
        for turn in turns:
            self._openings.append(turn_id(before, turn.query))
            before = turn_id(self._openings[-1], turn.answer)
        self._trails: dict[int, list[str]] = {}
        # A request that got no reply stops nowhere, so that its retry is the same turn.
        has_failed = step.reply == [] and step.part is Part.MODEL
        self._stop = None if has_failed else len(turns[-1].events) - len(step.reply or ())

    def ids(self) -> dict[int, str]:
        """By position, the id of each turn that this record adds or may add to."""
        step = self._step
        record = turn_id(
            step.trace, step.span or step.fingerprint, self._openings[-1], *self._trail(self._last)
        )
        known = self._connection.execute("SELECT ids FROM records WHERE hash = ?", [record]).fetchone()
        if known:
            return msgspec.msgpack.decode(known[0], type=dict[int, str])
        ids = {}
        for place in range(self._last, -1, -1):
            if match := self._match(place) or self._match_trimmed(place):
                ids[place] = match[0]
                self._note(place, *match)
                break
            if not self._is_known_history(place):
                ids[place] = turn_id(record, str(place))
                self._note(place, ids[place], _Seen([], [], context=self._context(place)))
        row = (record, ids[self._last], msgspec.msgpack.encode(ids))
        self._connection.execute("INSERT INTO records VALUES (?, ?, ?)", row)
        return ids

    def _match(self, place: int) -> tuple[str, _Seen] | None:
        opening, trail = self._openings[place], self._trail(place)
        candidates = self._latest("opening", opening)
        if len(candidates) == _CANDIDATES and trail:
            context, begun = self._context(place), self._latest("begun", self._begun(place, trail))
            candidates = [each for each in begun if each[1].context == context] + candidates
        return self._best(place, candidates)

    def _match_trimmed(self, place: int) -> tuple[str, _Seen] | None:
        """A turn that is still open, and that an earlier request sent with more history before it."""
        step = self._step
        is_first_request = place == self._last and len(self._turns[place].events) == len(step.reply or ())
        is_finished = step.reply is None and bool(self._turns[-1].answer)
        if is_first_request or step.previous or (is_finished and place == self._last == 0):
            return None
        context = self._context(place)
        keys = dict.fromkeys(self._begun(place, trail) for trail in (self._trail(place), []))
        candidates = [
            (id, seen)
            for key in keys
            for id, seen in self._latest("begun", key)
            if not seen.is_continued and seen.context.endswith(context) and seen.context
        ]
        return self._best(place, candidates)

    def _latest(self, column: str, key: str) -> list[tuple[str, _Seen]]:
        sql = f"SELECT turn, seen FROM sightings WHERE {column} = ? ORDER BY rowid DESC LIMIT {_CANDIDATES}"
        return [(row[0], _decode(row[1])) for row in self._connection.execute(sql, [key])]

    def _best(self, place: int, candidates: list[tuple[str, _Seen]]) -> tuple[str, _Seen] | None:
        trail = self._trail(place)
        fitting = [each for each in candidates if self._fits(place, trail, each[1])]
        return max(fitting, key=lambda each: self._closeness(trail, each[1]), default=None)

    def _fits(self, place: int, trail: list[str], seen: _Seen) -> bool:
        step = self._step
        if step.trace and step.trace == seen.trace:
            return True
        agrees = all(ours == theirs for ours, theirs in zip(trail, seen.trail, strict=False))
        if place == self._last:
            return agrees and self._stop not in seen.stops
        if seen.is_continued and not self._resends_history:
            return False
        # Many applications resend an earlier turn without its calls.
        has_calls = any(event.kind is Kind.CALL for event in self._turns[place].events)
        is_unanswered = not seen.trail or not seen.trail[-1].startswith(f"{Kind.SAID}")
        return agrees or (not has_calls and (is_unanswered or trail[-1:] == seen.trail[-1:]))

    def _closeness(self, trail: list[str], seen: _Seen) -> tuple[bool, bool, int]:
        is_same_trace = bool(seen.trace) and seen.trace == self._step.trace
        return is_same_trace, not seen.is_continued, len(set(trail) & set(seen.trail))

    @property
    def _resends_history(self) -> bool:
        """Whole conversations of two users may begin alike. A request's earlier turns were logged before."""
        return self._step.reply is not None or bool(self._step.session)

    def _is_known_history(self, place: int) -> bool:
        """An application that sends only its latest messages changes what comes before each of them."""
        if place == self._last or not self._resends_history or not (closing := self._closing(place)):
            return False
        found = self._connection.execute("SELECT 1 FROM sightings WHERE closing = ? LIMIT 1", [closing])
        return found.fetchone() is not None

    def _note(self, place: int, id: str, seen: _Seen) -> None:
        seen.trail = max(seen.trail, self._trail(place), key=len)
        if place < self._last:
            seen.is_continued = True
        else:
            seen.trace = self._step.trace
            seen.stops += [] if self._stop is None else [self._stop]
        self._connection.execute(
            "INSERT INTO sightings VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (turn)"
            " DO UPDATE SET begun = ?3, closing = coalesce(?4, closing), seen = ?5",
            [
                id,
                self._openings[place],
                self._begun(place, seen.trail),
                self._closing(place),
                msgspec.msgpack.encode(seen),
            ],
        )

    def _closing(self, place: int) -> str | None:
        turn = self._turns[place]
        return turn_id(self._scope, turn.query, turn.answer) if turn.answer else None

    def _trail(self, place: int) -> list[str]:
        if place not in self._trails:
            self._trails[place] = _trail_of(self._turns[place])
        return self._trails[place]

    def _begun(self, place: int, trail: list[str]) -> str:
        return turn_id(self._scope, self._step.previous, self._turns[place].query, *trail[:1])

    def _context(self, place: int) -> str:
        texts = (text for turn in self._turns[:place] for text in (turn.query, turn.answer))
        return "".join(_hash(text)[:6] for text in texts)[-_LONGEST_CONTEXT:]


def _trail_of(turn: Passage) -> list[str]:
    """Arguments and results are left out: applications reformat and shorten them."""
    return [
        f"{event.kind}{_hash(event.text if event.kind is Kind.SAID else event.id)[:8]}"
        + (_hash(event.name)[:4] if event.kind is Kind.CALL else "")
        for event in turn.events
    ]

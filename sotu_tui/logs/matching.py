"""Tells a turn that was sent again from another user's turn with the same words.

Agents resend the conversation with each request, so most of a request repeats earlier ones. A record goes on
from a known turn when the messages up to it agree, and no other record stopped at the same point. The second
condition is what keeps two users apart. Only hashes are stored.
"""

import sqlite3
from dataclasses import dataclass, field

import msgspec

from sotu_tui.logs.messages import Event, Kind
from sotu_tui.logs.steps import Step
from sotu_tui.logs.turn import turn_id

_CANDIDATES = 12  # of the turns with the same words, the latest; more would make a popular query slow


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
        # A request that got no reply stops nowhere, so that its retry is the same turn.
        has_failed = step.reply == []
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
            if match := self._match(place):
                ids[place] = match[0]
                self._note(place, *match)
                break
            if not self._is_known_history(place):
                ids[place] = turn_id(record, str(place))
                self._note(place, ids[place], _Seen([], []))
        row = (record, ids[self._last], msgspec.msgpack.encode(ids))
        self._connection.execute("INSERT INTO records VALUES (?, ?, ?)", row)
        return ids

    def _match(self, place: int) -> tuple[str, _Seen] | None:
        opening, trail = self._openings[place], self._trail(place)
        latest = f"ORDER BY rowid DESC LIMIT {_CANDIDATES}"
        select = "SELECT turn, seen FROM sightings WHERE"
        rows = self._connection.execute(f"{select} opening = ? {latest}", [opening]).fetchall()
        if len(rows) == _CANDIDATES and trail:
            begun = turn_id(opening, trail[0])
            rows = [*self._connection.execute(f"{select} begun = ? {latest}", [begun]), *rows]
        candidates = [(row[0], _decode(row[1])) for row in rows]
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
        opening = self._openings[place]
        self._connection.execute(
            "INSERT INTO sightings VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (turn)"
            " DO UPDATE SET begun = ?3, closing = coalesce(?4, closing), seen = ?5",
            [
                id,
                opening,
                turn_id(opening, *seen.trail[:1]),
                self._closing(place),
                msgspec.msgpack.encode(seen),
            ],
        )

    def _closing(self, place: int) -> str | None:
        turn = self._turns[place]
        return turn_id(self._scope, turn.query, turn.answer) if turn.answer else None

    def _trail(self, place: int) -> list[str]:
        """Arguments and results are left out: applications reformat and shorten them."""
        return [
            f"{event.kind}{turn_id(event.text if event.kind is Kind.SAID else event.id)[:8]}"
            + (turn_id(event.name)[:4] if event.kind is Kind.CALL else "")
            for event in self._turns[place].events
        ]

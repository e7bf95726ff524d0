"""Puts the steps of each trace together, in whatever order and files they came."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby

import msgspec

from sotu_tui.logs.messages import Kind
from sotu_tui.logs.steps import Part, Step

_decode = msgspec.msgpack.Decoder(Step).decode


class Spool:
    """Steps wait in a temporary database, which has no name on the disk and goes when it is closed."""

    def __init__(self) -> None:
        self._connection = sqlite3.connect("")
        self._connection.executescript(
            "PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF;"
            "CREATE TABLE steps (trace TEXT NOT NULL, at REAL NOT NULL, step BLOB NOT NULL)"
        )
        self._last_time = 0.0
        self.count = 0

    def add(self, step: Step) -> None:
        self._last_time = step.at or self._last_time  # one with no time stays after the one before it
        if step.part is Part.MESSAGE and not step.span:
            trace = f"messages {step.session or step.source} {step.user}"
        else:
            trace = step.trace or (f"pair {step.pair}" if step.pair else f"alone {self.count}")
        row = (trace, self._last_time, msgspec.msgpack.encode(step))
        self._connection.execute("INSERT INTO steps VALUES (?, ?, ?)", row)
        self.count += 1

    def traces(self) -> Iterator[list[Step]]:
        """Oldest first, and each one's steps too."""
        self._connection.executescript(
            "CREATE INDEX steps_of_trace ON steps (trace, at);"
            "CREATE TABLE traces AS SELECT trace FROM steps GROUP BY trace ORDER BY min(at), min(rowid)"
        )
        rows = self._connection.execute(
            "SELECT traces.rowid, step FROM traces CROSS JOIN steps USING (trace)"
            " ORDER BY traces.rowid, at, steps.rowid"
        )
        for _, group in groupby(rows, key=lambda row: row[0]):
            yield [_decode(row[1]) for row in group]

    def close(self) -> None:
        self._connection.close()


def exchanges(steps: list[Step]) -> list[Step]:
    """The trace's requests to the model, each with the tool runs, documents and scores that belong to it."""
    steps = _with_replies_joined(_with_messages_joined(steps))
    chosen = _of_the_agent([step for step in steps if step.part is Part.MODEL and _has_text(step)])
    if not chosen:
        chosen = [step for step in steps if step.part is Part.OUTER and _query(step)][:1]
        for step in chosen:
            step.offered = step.offered or next((each.offered for each in steps if each.offered), None)
    if not chosen:
        return []
    session = next(filter(None, (step.session for step in steps)), "")
    user = next(filter(None, (step.user for step in steps)), "")
    place = -1
    for step in steps:
        if place + 1 < len(chosen) and step is chosen[place + 1]:
            place += 1
            step.session, step.user = step.session or session, step.user or user
            continue
        before, after = chosen[max(place, 0)], chosen[min(place + 1, len(chosen) - 1)]
        before.ran += step.ran
        after.memories += step.memories
        chosen[-1].scores += step.scores
        if step.part is not Part.MODEL:
            before.ids.append(step.span)
    return chosen


def _with_messages_joined(steps: list[Step]) -> list[Step]:
    """Messages that were logged one by one go to their span, unless it has its own copy of them."""
    joined: dict[str, Step] = {}
    for step in (step for step in steps if step.part is Part.MESSAGE):
        whole = joined.setdefault(step.span, step)
        if whole is not step:
            whole.sent += step.sent
            whole.scores += step.scores
            whole.reply = step.reply or whole.reply
            whole.offered = whole.offered or step.offered
    for step in steps:
        if step.part in (Part.MODEL, Part.OUTER) and (whole_ := joined.pop(step.span, None)):
            step.sent, step.reply = step.sent or whole_.sent, step.reply or whole_.reply
            step.offered, step.part = step.offered or whole_.offered, Part.MODEL
    for whole in joined.values():
        whole.part = Part.MODEL
    return [step for step in steps if step.part is not Part.MESSAGE]


def _with_replies_joined(steps: list[Step]) -> list[Step]:
    """A request takes a reply that was logged apart, and the later requests that send only tools' results."""
    for reply in (step for step in steps if step.part is Part.REPLY):
        waiting = (step for step in steps if step.pair == reply.pair and step.reply is None)
        if request := next(waiting, None):
            request.reply = reply.reply
            request.ids += reply.ids
    request = None
    for step in (step for step in steps if step.part is Part.MODEL):
        if _has_text(step):
            request = step if step.reply and step.reply[-1].kind is Kind.CALL else request
        elif request and {event.kind for event in step.sent} == {Kind.RESULT}:
            request.reply = [*(request.reply or ()), *step.sent, *(step.reply or ())]
            request.offered = request.offered and [*request.offered, *(step.offered or ())]
            request.ids += [step.span, *step.ids]
    return steps


def _of_the_agent(requests: list[Step]) -> list[Step]:
    """Where some requests offer tools, one with no tools and another prompt is a helper, such as a router."""
    queries = {_query(step) for step in requests if step.offered}
    return [step for step in requests if not queries or step.offered or _query(step) in queries]


def _has_text(step: Step) -> bool:
    return bool(step.previous) or any(event.text for event in step.sent if event.kind is Kind.USER)


def _query(step: Step) -> str:
    return next((event.text for event in reversed(step.sent) if event.kind is Kind.USER), "")

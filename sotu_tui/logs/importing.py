"""Reads logs into the store, in a stream."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.wording import counted
from sotu_tui.logs.building import with_events
from sotu_tui.logs.matching import Matcher, Passage, passages
from sotu_tui.logs.messages import Kind
from sotu_tui.logs.reading import Account, read_logs
from sotu_tui.logs.scores import Scales
from sotu_tui.logs.scrubbing import HISTORY_MESSAGES, safe_name, scrubbed_definition
from sotu_tui.logs.steps import Part, Step
from sotu_tui.logs.store import TurnStore
from sotu_tui.logs.traces import Spool, exchanges
from sotu_tui.logs.turn import Message, Turn
from sotu_tui.logs.values import as_dict, first_of, text_at
from sotu_tui.privacy.redaction import environment_read_once
from sotu_tui.runs.records import timestamp

_BATCH = 500  # traces in one transaction, so that other writers get their turn
_NO_TEXT = (
    "Instrumentation often leaves messages out until it is asked; for OpenTelemetry, "
    "set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
)


@dataclass(slots=True)
class Tally(Account):
    added: int = 0
    turns: set[str] = field(default_factory=set)  # the ids of those that the logs hold, new or not
    scores_joined: int = 0  # to turns of an earlier import


class Importer:
    """Every file is read before anything is stored, so a file that is refused changes nothing."""

    def __init__(self, store: TurnStore, search_tools: Collection[str] = ()) -> None:
        self._store, self._search_tools = store, search_tools
        self._tally, self._scales = Tally(), Scales()
        self._definitions: dict[str, dict[str, Any]] = {}
        self._names: set[str] = set()  # of every tool that is offered, defined or called
        self._lost_scores = self._empty_traces = self._empty_messages = 0
        self._lost_replies = self._outer_only = 0
        self._has_content = False

    def run(self, paths: Sequence[Path], progress: Progress | None = None) -> Tally:
        """`progress` counts hundredths: reading is the first third."""
        report = progress or (lambda done, total: None)
        with closing(Spool()) as spool:
            try:
                listed = self._read(paths, spool, lambda done, total: report(33 * done // max(total, 1), 100))
                self._check(paths, has_lists=bool(listed))
                self._store_traces(spool, lambda done, total: report(33 + 67 * done // total, 100))
            except sqlite3.OperationalError as error:  # the store words its own failures
                mend = "Free some space, or name another folder with TMPDIR"
                raise InputError(f"The temporary file cannot be written: {error}", mend=mend) from None
        for start in range(0, len(listed), _BATCH):
            self._add(listed[start : start + _BATCH])
        if self._definitions and self._tally.turns:
            encode = msgspec.json.encode
            safe = map(scrubbed_definition, self._definitions.values())
            self._store.add_tools({each["name"]: encode(each) for each in safe})
        self._warn()
        return self._tally

    def _read(self, paths: Sequence[Path], spool: Spool, progress: Progress) -> list[Turn]:
        listed = []
        for step in read_logs(paths, self._tally, progress):
            if isinstance(step, Turn):
                listed.append(step)
                continue
            events = [*step.sent, *(step.reply or ()), *step.ran]
            self._names.update(step.offered or (), (each.name for each in events if each.kind is Kind.CALL))
            self._has_content |= bool(step.scores or step.previous) or any(each.text for each in step.sent)
            for definition in step.definitions:
                self._define(definition)
            for score in step.scores:
                self._scales.note(score)
            step.definitions = []
            spool.add(step)
        return listed

    def _define(self, definition: dict[str, Any]) -> None:
        name = text_at(definition, "name")
        if name and not self._definitions.get(name, {}).get("description"):
            schema = as_dict(first_of(definition, "parameters", "input_schema", "inputSchema"))
            description = text_at(definition, "description")
            self._definitions[name] = {"name": name, "description": description, "inputSchema": schema}
            self._names.add(name)

    def _check(self, paths: Sequence[Path], *, has_lists: bool) -> None:
        if not self._has_content and not has_lists:
            raise InputError("The log holds no message from a user", path=paths[0], mend=_NO_TEXT)
        for name in self._search_tools:
            if name not in self._names:
                hint = did_you_mean(name, self._names) or "Check the name."
                self._tally.warn(f"The log has no tool named '{name}'. {hint}")

    def _store_traces(self, spool: Spool, progress: Progress) -> None:
        traces, done = spool.traces(), 0
        while batch := list(islice(traces, _BATCH)):
            with self._store.database.writing() as connection, environment_read_once():
                for steps in batch:
                    done += len(steps)
                    self._store_trace(connection, steps)
            progress(done, spool.count)

    def _store_trace(self, connection: sqlite3.Connection, steps: list[Step]) -> None:
        for step in steps:
            step.scores = list(map(self._scales.judged, step.scores))
        found = exchanges(steps)
        for step in found:
            self._add(list(self._turns(connection, step)))
        if found:
            outer = found[0]
            has_calls = any(
                each.kind is Kind.CALL for each in (*outer.sent, *(outer.reply or ()), *outer.ran)
            )
            self._outer_only += outer.part is Part.OUTER and not has_calls and outer.offered is None
            return
        self._lost_replies += any(step.part is Part.REPLY for step in steps)
        self._empty_traces += any(step.part is Part.MODEL for step in steps)
        for step in steps:
            for score in step.scores:
                joined = bool(self._store.add_score(step.trace, score))
                self._tally.scores_joined += joined
                self._lost_scores += not joined

    def _turns(self, connection: sqlite3.Connection, step: Step) -> Iterator[Turn]:
        lead, turns = passages([*step.sent, *(step.reply or ())])
        earlier = next(reversed(self._store.of_trace(step.previous)), None) if step.previous else None
        history = [*earlier.history, *_messages(earlier.query, earlier.answer)] if earlier else []
        if earlier and lead:
            own = _with_context(earlier, step) if not turns else earlier
            yield from with_events(own, lead + step.ran * (not turns), self._search_tools, self._names)
        elif not turns:
            self._tally.skip(
                step.source, f"A request continues from {safe_name(step.previous)}, which is in no log"
            )
        if not turns:
            return
        ids = Matcher(connection, step, turns).ids()
        at = timestamp(datetime.fromtimestamp(step.at, UTC)) if step.at else ""
        # A score on a whole conversation is about the last thing that the agent did.
        scored = max((place for place in ids if turns[place].events), default=len(turns) - 1)
        for place, passage in enumerate(turns):
            if place in ids and passage.query:
                before = tuple(history[-HISTORY_MESSAGES:])
                turn = Turn(id=ids[place], query=passage.query, history=before, source=step.source, at=at)
                yield from self._completed(
                    turn, passage, step, is_last=place == len(turns) - 1, is_scored=place == scored
                )
            self._empty_messages += place == len(turns) - 1 and not passage.query
            history += _messages(passage.query, passage.answer)

    def _completed(
        self, turn: Turn, passage: Passage, step: Step, *, is_last: bool, is_scored: bool
    ) -> list[Turn]:
        """A request's tools are those of its last turn. A finished conversation's are those of them all."""
        events = passage.events
        if is_last:
            turn = _with_context(turn, step)
            results = {event.text for event in events if event.kind is Kind.RESULT}
            events = events + step.ran * any(each.text not in results for each in step.ran[1::2])
        elif step.reply is None and step.sent[-1].kind in (Kind.SAID, Kind.CALL) and step.offered is not None:
            known = self._store.get(turn.id)
            turn = turn if known and known.offered is not None else replace(turn, offered=tuple(step.offered))
        turn = replace(turn, scores=tuple(step.scores) if is_scored else ())
        return with_events(turn, events, self._search_tools, self._names)

    def _add(self, turns: list[Turn]) -> None:
        self._tally.turns.update(turn.id for turn in turns)
        self._tally.added += self._store.add(turns)

    def _warn(self) -> None:
        for count, noun, text in (
            (self._empty_traces, "trace", f"with no message from a user. {_NO_TEXT}."),
            (self._empty_messages, "request", "whose user's message has no text, such as an image alone."),
            (self._lost_scores, "score", "on traces that are in no log. Import those first."),
            (self._lost_replies, "response", "whose request is not in this import. Import both together."),
        ):
            if count:
                self._tally.warn(f"Left out {counted(count, noun)} {text}")
        if self._outer_only:
            self._tally.warn(
                f"The log has no request to the model for {counted(self._outer_only, 'trace')}, so what was "
                "offered and called there is unknown. Export the observations or child runs too."
            )


def _with_context(turn: Turn, step: Step) -> Turn:
    return replace(
        turn,
        offered=None if step.offered is None else tuple(step.offered),
        memories=tuple(step.memories),
        user=step.user,
        scores=tuple(step.scores),
        trace_ids=(step.trace, step.span, *step.ids),
    )


def _messages(query: str, answer: str) -> list[Message]:
    return [Message(role, text) for role, text in (("user", query), ("assistant", answer)) if text]

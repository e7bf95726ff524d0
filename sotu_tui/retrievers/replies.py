"""What is sent to a user's retriever, and what its reply must look like."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sotu_tui.files.wording import shortened
from sotu_tui.retrievers.base import Request
from sotu_tui.retrievers.records import as_mapping, kept_record, record_id, unwrapped
from sotu_tui.retrievers.scope import scope_as_dict
from sotu_tui.search.breakdown import Part

# A candidate's name, score and breakdown, as an offer and as evidence spell them.
_KEYS = (("name", "memory_id", "id"), ("score", "relevance_score"), ("breakdown", "score_breakdown"))
_LIST_KEYS = ("candidates", "results", "memories", "items", "facts", "documents", "matches")
_EXPECTED = 'expected a list of names, [name, score] pairs or {"name", "score"} objects'


class CallFailed(Exception):
    """One call gave no ranking. `retry` says whether another attempt might, after `wait` seconds."""

    def __init__(self, reason: str, *, retry: bool = False, wait: float = 0) -> None:
        super().__init__(reason)
        self.retry, self.wait = retry, wait


class NoReply(CallFailed):
    """The retriever is gone or out of reach."""

    def __init__(self, reason: str, *, wait: float = 0) -> None:
        super().__init__(reason, retry=True, wait=wait)


class TimedOut(NoReply):
    def __init__(self, seconds: float, detail: str = "") -> None:
        super().__init__(f"No reply within the timeout of {seconds:g} s{detail}")


@dataclass(frozen=True, slots=True)
class Returned:
    """One candidate of a reply."""

    name: str
    score: float | None = None
    parts: tuple[Part, ...] | None = None
    record: Mapping[str, Any] | None = None  # the reply's own text, metadata and reason for it

    def to_dict(self) -> dict[str, Any]:
        breakdown = self.parts and [part.to_dict() for part in self.parts]
        own = {"record": self.record} if self.record else {}
        return {"name": self.name, "score": self.score, "breakdown": breakdown, **own}


def request_payload(request: Request) -> dict[str, Any]:
    history = [{"role": turn.role, "content": turn.content} for turn in request.history]
    filters = {"filters": scope_as_dict(request.filters)} if request.filters else {}
    return {"query": request.query, "k": request.k, "mode": request.mode, "history": history, **filters}


def parse_reply(reply: Any) -> list[Returned]:
    """The candidates in the reply's order, each name once."""
    listed = getattr(reply, "candidates", getattr(reply, "results", reply))
    if isinstance(reply, Mapping):
        listed = next((reply[key] for key in _LIST_KEYS if key in reply), None)
        if reply.get("error") and not listed:
            raise CallFailed(str(reply["error"]), retry=True)
    if isinstance(listed, str | bytes | Mapping | set | frozenset) or not isinstance(listed, Iterable):
        raise CallFailed(f'The reply is {brief(reply)}; {_EXPECTED}, bare or under "candidates"')
    candidates: dict[str, Returned] = {}
    for position, entry in enumerate(listed, start=1):
        candidate = _candidate(entry, position)
        candidates.setdefault(candidate.name, candidate)
    return list(candidates.values())


def brief(value: object) -> str:
    text = repr(value)
    return shortened(text, 200)


def _candidate(entry: Any, position: int) -> Returned:
    is_pair = isinstance(entry, list | tuple) and len(entry) == 2
    thing, paired_score = entry if is_pair else (entry, None)
    name, score, breakdown, record = (
        (thing, None, None, None) if isinstance(thing, str) else _described(thing)
    )
    score = paired_score if is_pair else score
    if not isinstance(name, str) or not name.strip():
        raise CallFailed(f"Candidate {position} of the reply is {brief(entry)}; {_EXPECTED}")
    number = _number(score)
    if score is not None and number is None:
        raise CallFailed(f"Candidate {position} of the reply has the score {brief(score)}; expected a number")
    candidate = _balanced(str(name).strip(), number, tuple(_parts(breakdown)))
    return replace(candidate, record=record) if record else candidate


def _described(thing: Any) -> tuple[Any, Any, Any, dict[str, Any] | None]:
    """The name, score, breakdown and record of a mapping, or of a library's own object."""
    own = thing
    if not isinstance(thing, Mapping):
        own = {key: getattr(thing, key) for keys in _KEYS for key in keys if hasattr(thing, key)}
        own = {**(as_mapping(thing) or getattr(thing, "__dict__", {})), **own}
    own = unwrapped(own)
    name, score, breakdown = (next((own[key] for key in keys if key in own), None) for keys in _KEYS)
    record = kept_record(own)
    if record and (not isinstance(name, str) or "uuid" in own):  # Graphiti's `name` is a relation's
        name = record_id(record)
    return name, score, breakdown, own["record"] if isinstance(own.get("record"), dict) else record


def _balanced(name: str, score: float | None, parts: tuple[Part, ...]) -> Returned:
    """A breakdown must add up, so what its parts leave over becomes a part of its own."""
    total = sum(part.value for part in parts)
    if not parts or not math.isfinite(total - (score or 0)):
        return Returned(name, score)
    if score is not None and not math.isclose(total, score, rel_tol=1e-9, abs_tol=1e-12):
        parts += (Part("unexplained", score - total),)
    return Returned(name, total if score is None else score, parts)


def _parts(breakdown: Any) -> Iterator[Part]:
    """Ours are objects with `signal` and `value`; a map of signals to numbers, or pairs, serve too."""
    entries = breakdown.items() if isinstance(breakdown, Mapping) else breakdown
    for entry in entries if isinstance(breakdown, Mapping | list | tuple) else ():
        if isinstance(entry, list | tuple) and len(entry) == 2:
            entry = {"signal": entry[0], "value": entry[1]}
        elif isinstance(entry, Part):
            entry = entry.to_dict()
        if (
            isinstance(entry, Mapping)
            and (value := _number(entry.get("value", entry.get("score")))) is not None
        ):
            field, term = (None if entry.get(key) is None else str(entry[key]) for key in ("field", "term"))
            yield Part(str(entry.get("signal") or entry.get("name") or "part"), value, field, term)


def _number(value: Any) -> float | None:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None

"""What the store may keep of a turn: its text redacted, and the long parts cut short."""

from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from sotu_tui.files.wording import shortened
from sotu_tui.logs.turn import Message, Retrieved, Score, ToolError, Turn, once_each
from sotu_tui.privacy.redaction import redact, safe_id

HISTORY_MESSAGES = 12
_LONGEST_QUERY = 8_000
_LONGEST_TEXT = 2_000
_LONGEST_ERROR = 400

# Names repeat in every turn, and a message in every later turn of its conversation.
safe_name = lru_cache(maxsize=16_384)(safe_id)
_redacted = lru_cache(maxsize=512)(redact)


def scrubbed(turn: Turn) -> Turn:
    history = turn.history[-HISTORY_MESSAGES:]
    return replace(
        turn,
        query=_cut(turn.query, _LONGEST_QUERY),
        history=tuple(Message(message.role, _cut(message.content)) for message in history),
        offered=None if turn.offered is None else once_each(map(safe_name, turn.offered)),
        called=once_each(map(safe_name, turn.called)),
        searches=tuple(map(_cut, turn.searches)),
        search_tools=once_each(map(safe_name, turn.search_tools)),
        errors=once_each(
            ToolError(safe_name(error.tool), _cut(error.message, _LONGEST_ERROR)) for error in turn.errors
        ),
        memories=once_each(Retrieved(safe_id(one.id), _cut(one.text), one.score) for one in turn.memories),
        answer=_cut(turn.answer),
        user=safe_id(turn.user),
        scores=once_each(map(_scrubbed_score, turn.scores)),
        trace_ids=once_each(map(safe_id, filter(None, turn.trace_ids))),
        source=_cut(turn.source),
        at=safe_id(turn.at),
    )


def scrubbed_definition(tool: dict[str, Any]) -> dict[str, Any]:
    """A schema may have a parameter called `password`, so no value is hidden because of its key."""

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {redact(key): clean(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(clean, value))
        return redact(value) if isinstance(value, str) else value

    return {**clean(tool), "name": safe_name(tool["name"])}


def _scrubbed_score(score: Score) -> Score:
    value = _cut(score.value) if isinstance(score.value, str) else score.value
    return Score(_cut(score.name), value, _cut(score.comment), score.is_bad)


def _cut(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Redacted first, because half of a secret is no longer recognised."""
    return shortened(_redacted(text), longest)

"""Lenient readers of the values in a log, which every library spells its own way."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

_YEAR_5000 = 1e11


def unpacked(value: Any) -> Any:
    """The JSON that a string holds, where it holds some; anything else as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{", '"'):
        with suppress(ValueError, RecursionError):
            inner = json.loads(value)
            return unpacked(inner) if isinstance(inner, str) else inner
    return value


def as_dict(value: Any) -> dict[str, Any]:
    value = unpacked(value) if isinstance(value, str) else value
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    value = unpacked(value)
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    """Text as it is, and other values as JSON. Half of a surrogate pair, which nothing can store, goes."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else text.encode(errors="replace").decode()


def first_of(record: Mapping[str, Any], *keys: str) -> Any:
    """The value of the first of these keys that is filled."""
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value
    return None


def text_at(record: Mapping[str, Any], *keys: str) -> str:
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value if type(value) is str and value.isascii() else as_text(value)
    return ""


def seconds(time: Any) -> float | None:
    """Since 1970, from an ISO time or from a count of seconds or of any finer unit."""
    if time is None:
        return None
    with suppress(TypeError, ValueError, OverflowError):
        count = float(time)
        for _ in range(4):
            if 0 < count < _YEAR_5000:
                return count
            count /= 1000
        return None
    with suppress(TypeError, ValueError, OverflowError):
        moment = datetime.fromisoformat(time)
        return seconds(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return None

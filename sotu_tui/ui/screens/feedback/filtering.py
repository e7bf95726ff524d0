"""The queue's filter: its choices, its wording, and how it is remembered."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from sotu_tui.feedback.history import spelled
from sotu_tui.feedback.labels import RATINGS
from sotu_tui.feedback.queue import QUEUE_STATUSES, QueueFilter
from sotu_tui.ui.dialogs import Choice


def filter_options(wanted: QueueFilter, found: Mapping[str, list[str]]) -> list[Choice[QueueFilter]]:
    """Each choice adds to the filter; choosing one that is on takes it off."""
    options = [Choice(QueueFilter(), "everything", "clear the filter")] if wanted != QueueFilter() else []
    for name, values in {"status": QUEUE_STATUSES, "rating": RATINGS, **found}.items():
        for value in values:
            is_on = getattr(wanted, name) == value
            chosen = replace(wanted, **{name: None if is_on else value})
            options.append(Choice(chosen, _shown(name, value), name, key="✓ on" if is_on else ""))
    return options


def describe_filter(wanted: QueueFilter) -> str:
    return ", ".join(_shown(name, value) for name, value in asdict(wanted).items() if value)


def remembered_filter(place: Mapping[str, Any]) -> QueueFilter:
    names = (field.name for field in fields(QueueFilter))
    return QueueFilter(**{name: place[name] for name in names if isinstance(place.get(name), str)})


def _shown(name: str, value: str) -> str:
    return spelled(value) if name in ("status", "rating") else value

"""The clock and the progress callback, which every layer shares."""

from collections.abc import Callable
from datetime import UTC, datetime

# Called with (done, total). It may raise, to cancel the work.
Progress = Callable[[int, int], None]


def utc_now() -> datetime:
    """To the second, as every stored time is."""
    return datetime.now(UTC).replace(microsecond=0)

"""The sixteen career tasks, with the user's own."""

from collections.abc import Iterable
from pathlib import Path

from sotu_tui.career.fallbacks.fit import MATCHER
from sotu_tui.career.tasks import extraction, guidance
from sotu_tui.tasks.registry import Registry


def career_tasks(files: Iterable[Path] = ()) -> Registry:
    return Registry((*extraction.TASKS, *guidance.TASKS), files, MATCHER)

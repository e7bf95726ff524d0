"""Every task by its id: the built-in ones, then the user's."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.decoding import StrPath
from sotu_tui.tasks.custom import read_tasks
from sotu_tui.tasks.definition import Matcher, Task


class Registry:
    def __init__(self, built_in: Iterable[Task], files: Iterable[Path], matcher: Matcher) -> None:
        self._tasks = {task.id: replace(task, matcher=matcher) for task in built_in}
        for path in files:
            for task in read_tasks(path, matcher):
                if task.id in self._tasks:
                    raise InputError(
                        f"There is already a task '{task.id}'", path=path, mend="Give it another id"
                    )
                self._tasks[task.id] = task

    def __iter__(self) -> Iterator[Task]:
        return iter(self._tasks.values())

    def get(self, task_id: str, *, path: StrPath | None = None) -> Task:
        """`path` is the file that named the task."""
        if task := self._tasks.get(task_id.strip().lower().replace("-", "_")):
            return task
        mend = did_you_mean(task_id, self._tasks) or "See them all with: sotu tasks list"
        raise InputError(f"There is no task '{task_id}'", path=path, mend=mend)

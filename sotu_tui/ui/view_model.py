"""What a view model may ask of its screen, and how the screen's keys reach it."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import Retriever
from sotu_tui.subjects import Subject
from sotu_tui.ui.navigation import Destination
from sotu_tui.workspace.workspace import Workspace

T = TypeVar("T")
Failed = Callable[[InputError], object] | None


class Services(Protocol):
    """`Pane` provides these."""

    @property
    def workspace(self) -> Workspace: ...
    def work(
        self,
        slot: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        *,
        label: str = "",
        failed: Failed = None,
        cancelled: Callable[[], object] | None = None,
    ) -> None: ...
    def write(
        self, what: str, write: Callable[[], T], done: Callable[[T], object], *, failed: Failed = None
    ) -> None: ...
    def is_working(self, slot: str) -> bool: ...
    def cancel_work(self, slot: str) -> None: ...
    def say(self, message: str) -> None: ...
    def warn(self, message: str) -> None: ...
    def retriever(self, subject: Subject) -> Retriever: ...
    def complain(self, error: InputError | str) -> None: ...
    def go(self, destination: Destination) -> None: ...
    def key_of(self, action: str, scope: str = "") -> str: ...
    def files_changed(self, *, reload: bool = True) -> None: ...


def delegate_actions(pane: object, *owners: object) -> None:
    """Have `owners` answer the pane's actions, each through its own `can_x` and `action_x` methods."""
    for owner in owners:
        for name in dir(owner):
            if name.startswith(("can_", "action_")):
                setattr(pane, name, getattr(owner, name))

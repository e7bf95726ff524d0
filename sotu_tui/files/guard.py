"""The check that every write passes: no file is replaced with another kind of content."""

import os
from collections.abc import Iterable
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.roles import Role, role_by_outline


class Guard:
    """It judges by content alone. Opening a workspace installs one that also knows that workspace's files."""

    def files(self) -> Iterable[tuple[Path, Role]]:
        return ()

    def recognise(self, path: Path) -> Role | None:
        return role_by_outline(path)

    def permit(self, path: Path, role: Role) -> None:
        """Raise if the user has to be asked first."""

    def announce(self, path: Path, role: Role) -> None:
        """Called once the file is written."""

    def announce_backup(self, path: Path, backup: Path) -> None:
        """Called once a file of the user's own is copied, before it is replaced."""


_guard = Guard()


def install(guard: Guard) -> None:
    """A process works in one workspace at a time, so code that knows of none is guarded too."""
    global _guard
    _guard = guard


def check_write(path: Path, role: Role) -> Guard:
    """Every write calls this. Call it yourself only to refuse before long work."""
    guard, is_output = _guard, role.value.use == "output"
    if role.value.use == "personal" or (path.exists() and not path.is_file()):
        return Guard()
    roles = [known for file, known in guard.files() if same_file(file, path)]
    others = [known for known in roles if known is not role]
    if others and (is_output or role not in roles):
        raise _refusal(path, f"This file is in use for {others[0].noun}", role)
    if is_output and path.exists():
        found = guard.recognise(path)
        if found and found is not role and found.name != role.value.copy_of:
            raise _refusal(path, f"This file holds {found.noun}", role)
    guard.permit(path, role)
    return guard


def same_file(one: Path, other: Path) -> bool:
    """Through links of both kinds and any spelling, whether or not the file exists yet."""
    try:
        return one.samefile(other)
    except OSError:
        return real_path(one) == real_path(other)


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, it does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def _refusal(path: Path, problem: str, role: Role) -> InputError:
    return InputError(
        f"{problem}, so it is not overwritten with {role.noun}",
        path=real_path(path),
        mend="Name another file",
    )

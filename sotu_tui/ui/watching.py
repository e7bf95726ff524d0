"""Notices changed files by polling, which also works on network file systems."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import stamp
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import calibration_path
from sotu_tui.workspace.workspace import Workspace


def ranking_files(workspace: Workspace, subject: Subject) -> list[Path | None]:
    """The files that decide how a subject is ranked, `sotu.toml` aside."""
    tools = [*workspace.catalog_paths, workspace.examples_path]
    shared = [workspace.overlay_path, workspace.files[subject].run, calibration_path(workspace, subject)]
    if workspace.retriever_settings(subject).spec:
        from sotu_tui.workspace.trust_actions import retriever_scripts

        with suppress(InputError):  # opening the retriever says what is wrong with its spec
            shared += retriever_scripts(workspace, subject)
    return [*(tools if subject == "tools" else [workspace.memory_path]), *shared]


class Watcher:
    def __init__(self) -> None:
        self._seen: dict[Path, object] | None = None

    def changed(self, paths: Iterable[Path | None]) -> bool:
        """True the first time, and whenever a file differs from the last call. A new path is only noted."""
        before = self._seen
        self._seen = {path: stamp(path) for path in paths if path is not None}
        return before is None or any(before.get(path, state) != state for path, state in self._seen.items())

    def forget(self) -> None:
        self._seen = None

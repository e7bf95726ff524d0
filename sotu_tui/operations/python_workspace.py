"""A workspace as a Python program sees it: it ranks and evaluates as the commands do there."""

import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.offer import DiscoveryOffer
from sotu_tui.errors import InputError
from sotu_tui.evaluation.report import Report
from sotu_tui.files.decoding import StrPath
from sotu_tui.operations.discovering import checked_request, offer_tools
from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.retrievers.base import Mode, Retriever
from sotu_tui.subjects import Subject
from sotu_tui.workspace import assembly, locate
from sotu_tui.workspace.settings import SETTINGS_FILE
from sotu_tui.workspace.workspace import Sources


def open_workspace(path: StrPath = ".") -> "PythonWorkspace":
    """The folder that holds a sotu.toml, with its examples, accepted edits, weights and calibration."""
    return PythonWorkspace(Path(path))


class PythonWorkspace:
    def __init__(self, path: Path) -> None:
        self.warnings: list[str] = []
        self._workspace = locate.open_workspace(Sources(workspace=path), notify=self.warnings.append)
        if not ((settings := self._workspace.settings_path) and settings.exists()):
            raise InputError(
                f"This folder has no {SETTINGS_FILE}", path=path, mend="Make one with 'sotu init'"
            )
        self._lock = threading.Lock()
        self._retriever: Retriever | None = None

    @property
    def catalog(self) -> Catalog:
        return assembly.open_catalog(self._workspace)

    def discover_tools(
        self,
        query: str,
        k: int | None = None,
        mode: Mode = "supervised",
        *,
        history: Iterable[Mapping[str, Any] | str] | None = None,
    ) -> DiscoveryOffer:
        request = checked_request(query, k, mode, history)
        with self._lock:
            retriever = self._retriever = self._retriever or assembly.open_retriever(self._workspace)
        return offer_tools(self._workspace, retriever, request)

    def evaluate(self, *, gates: str | Iterable[str] = (), baseline: StrPath | None = None) -> Report:
        """As `sotu eval`, but nothing is saved."""
        options = EvaluationOptions(
            gates=[gates] if isinstance(gates, str) else list(gates),
            baseline=Path(baseline) if baseline else None,
            save=False,
        )
        return run_evaluation(self._workspace, Subject.TOOLS, options)

    def close(self) -> None:
        with self._lock:
            retriever, self._retriever = self._retriever, None
        if retriever:
            retriever.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

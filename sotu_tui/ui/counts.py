"""The header's counts, read in the background so that they show before their screens are visited."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.ui.text import counted
from sotu_tui.workspace.assembly import open_catalog
from sotu_tui.workspace.workspace import Workspace


@dataclass
class Counts:
    tools: str | None = None  # None where there is no readable file: its screen says why
    failures: str | None = None


def counted_files(workspace: Workspace) -> list[Path | None]:
    return [*workspace.catalog_paths, workspace.report_path(workspace.subject)]


def read_counts(workspace: Workspace, *, with_failures: bool) -> Counts:
    counts = Counts()
    with suppress(InputError):
        if workspace.catalog_paths:
            counts.tools = counted(len(open_catalog(workspace)), "tool")
    with suppress(InputError):
        if with_failures and (path := workspace.report_path(workspace.subject)) and path.exists():
            from sotu_tui.evaluation.report import load_report

            counts.failures = f"{load_report(path).failure_count:,}"
    return counts

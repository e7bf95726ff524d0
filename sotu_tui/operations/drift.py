"""Comparing a workspace's catalog with an earlier one: a file, or what a report kept of it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from sotu_tui.discovery.drift import CatalogDiff, Fingerprints, diff, fingerprints_of, parse_fingerprints
from sotu_tui.discovery.readers.loading import load_catalog
from sotu_tui.errors import InputError
from sotu_tui.evaluation.report import is_report_file, load_report
from sotu_tui.files.writing import previous_path
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_catalog
from sotu_tui.workspace.locate import find_settings_folder
from sotu_tui.workspace.reports import earlier_reports
from sotu_tui.workspace.workspace import Sources, Workspace

_MOST_REPORTS_TRIED = 10


def diff_files(before: Path, after: Path) -> CatalogDiff:
    return diff(_fingerprints_in(before), _fingerprints_in(after))


def sources_to_rename(sources: Sources, later: Path | None) -> Sources:
    """Where the labels are: a later report says so, and a later catalog stands in for a workspace's."""
    if later is None or sources.workspace or sources.catalogs:
        return sources
    if is_report_file(later):
        return replace(sources, report=later)
    return sources if find_settings_folder() else replace(sources, catalogs=(later,))


def changes_since(workspace: Workspace, earlier: Path) -> CatalogDiff:
    """Like with like: a report has the whole catalog with its edits, and an earlier copy has one file."""
    edited, paths = open_catalog(workspace), workspace.catalog_paths
    if is_report_file(earlier):
        return diff(_fingerprints_in(earlier), fingerprints_of(edited))
    now = load_catalog(paths)
    if len(paths) > 1 and (
        own := [path for path in paths if previous_path(path).resolve() == earlier.resolve()]
    ):
        now = load_catalog(own)
    return diff(_fingerprints_in(earlier), fingerprints_of(now))


def latest_changes(workspace: Workspace) -> tuple[Path, CatalogDiff] | None:
    """Since the copy that an import replaced, or else since the newest report whose catalog differs."""
    open_catalog(workspace)  # a fault of its own is not to be passed over
    for path in _earlier_versions(workspace):
        with suppress(InputError):
            if changes := changes_since(workspace, path):
                return path, changes
    return None


def _earlier_versions(workspace: Workspace) -> Iterator[Path]:
    yield from (
        kept for path in workspace.catalog_paths if path.name and (kept := previous_path(path)).exists()
    )
    reports = [workspace.report_path(Subject.TOOLS), *earlier_reports(workspace, Subject.TOOLS)]
    yield from islice((path for path in reports if path and path.exists()), _MOST_REPORTS_TRIED)


def _fingerprints_in(path: Path) -> Fingerprints:
    if not is_report_file(path):
        return fingerprints_of(load_catalog(path))
    if (stored := load_report(path).catalog_fingerprints) is None:
        raise InputError(
            "This report has no record of its catalog's tools", path=path, mend="Name the catalog's file"
        )
    return parse_fingerprints(stored)

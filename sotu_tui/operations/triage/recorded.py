"""What ranks when a report's cases are replayed."""

from collections.abc import Iterable
from dataclasses import replace

from sotu_tui.evaluation.report import Report
from sotu_tui.retrievers.base import Retriever
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import capabilities
from sotu_tui.workspace.locate import open_workspace, with_ranker
from sotu_tui.workspace.settings import read_settings
from sotu_tui.workspace.workspace import Workspace


def as_recorded(workspace: Workspace, report: Report) -> Workspace:
    """The workspace under what ranked for the report, unless a flag or a later sotu.toml says otherwise."""
    sources, subject, settings_path = workspace.sources, report.subject, workspace.settings_path
    if report.is_foreign or report.path is None or sources.ranker or sources.retriever:
        return workspace
    if settings_changed(report):
        can_choose = sources.report and capabilities(workspace, subject).take_edits
        if can_choose and settings_path and settings_path.exists():
            chosen = read_settings(settings_path).ranker_settings(subject).ranker
            if chosen != ranked_by(workspace, subject):
                return with_ranker(workspace, subject, chosen)
        return workspace
    recorded = report.settings.get("retriever") or report.settings.get("ranker")
    if sources.report or recorded == ranked_by(workspace, subject):
        return workspace
    return open_workspace(
        replace(sources, report=report.path, workspace=workspace.root), notify=workspace.notify
    )


def depths_asked(retriever: Retriever, k: int, sweep: Iterable[int]) -> list[int]:
    """Another system tells only of what it returns, so it is asked for as many as in an evaluation."""
    return [k] if retriever.can.explain or not retriever.prefix_stable else [k, *sweep]


def settings_changed(report: Report) -> bool:
    return any(recorded.role == "settings" and recorded.is_stale for recorded in report.inputs)


def ranked_by(workspace: Workspace, subject: Subject) -> str:
    return workspace.retriever_settings(subject).spec or workspace.ranker_settings(subject).ranker

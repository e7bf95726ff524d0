"""What ranks when a report's cases are replayed."""

from dataclasses import replace

from sotu_tui.evaluation.report import Report
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import is_built_in
from sotu_tui.workspace.locate import open_workspace, with_ranker
from sotu_tui.workspace.settings import read_settings
from sotu_tui.workspace.workspace import Workspace


def as_recorded(workspace: Workspace, report: Report) -> Workspace:
    """The workspace under what ranked for the report, unless a flag or a later sotu.toml says otherwise."""
    sources, subject, settings_path = workspace.sources, report.subject, workspace.settings_path
    if report.is_foreign or report.path is None or sources.ranker or sources.retriever:
        return workspace
    if settings_changed(report):
        if not (
            sources.report and settings_path and settings_path.exists() and is_built_in(workspace, subject)
        ):
            return workspace
        stored = read_settings(settings_path)
        chosen = (stored.discovery if subject == "tools" else stored.memory).ranker
        return (
            workspace if chosen == ranked_by(workspace, subject) else with_ranker(workspace, subject, chosen)
        )
    recorded = report.settings.get("retriever") or report.settings.get("ranker")
    if sources.report or recorded == ranked_by(workspace, subject):
        return workspace
    return open_workspace(
        replace(sources, report=report.path, workspace=workspace.root), notify=workspace.notify
    )


def settings_changed(report: Report) -> bool:
    return any(recorded.role == "settings" and recorded.is_stale for recorded in report.inputs)


def ranked_by(workspace: Workspace, subject: Subject) -> str:
    section = workspace.settings.discovery if subject == "tools" else workspace.settings.memory
    return workspace.retriever_settings(subject).spec or section.ranker

"""An analysis in a workspace: local first, then, if asked, explained by a provider under the two flags."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sotu_tui.basics import utc_now
from sotu_tui.career.analysis import Analysis, analyze
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_text
from sotu_tui.memory.items import MemoryItem
from sotu_tui.runs.results import Scenario, TaskResult
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import effective_settings, is_built_in
from sotu_tui.workspace.memory import open_memory_ranker, open_workspace_memory
from sotu_tui.workspace.overlay import Edit
from sotu_tui.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class AnalysisRequest:
    resume: Path
    job: Path
    use_memory: bool = True
    send_context: bool = False
    provider: str | None = None
    model: str | None = None
    base_url: str | None = None


@dataclass(frozen=True, slots=True)
class Analysed:
    analysis: Analysis
    explanation: TaskResult | None = None

    def to_dict(self) -> dict[str, Any]:
        return self.analysis.to_dict() | {"explanation": self.explanation and self.explanation.to_dict()}


def default_document(workspace: Workspace, name: str) -> Path | None:
    """The workspace's own `resume.md` or `job.md`, if it has one."""
    return workspace.root / name if workspace.root and (workspace.root / name).is_file() else None


def run_analysis(workspace: Workspace, request: AnalysisRequest, edits: Sequence[Edit] = ()) -> Analysed:
    """`edits` are weights on trial."""
    resume, job = (read_text(path, warn=workspace.notify_once) for path in (request.resume, request.job))
    settings = effective_settings(workspace, edits)
    use_memory = request.use_memory and not _is_another_persons(workspace, request.resume)
    ranker = open_memory_ranker(workspace, settings) if use_memory else None
    if ranker and not is_built_in(workspace, Subject.MEMORY):
        workspace.notify_once("Analysis retrieves with the built-in ranker, not with your own retriever.")
    if ranker and (waiting := sum(not item.confirmed for item in ranker.collection.items)):
        workspace.notify_once(f"Unconfirmed items never count ({waiting:,} here).")
    try:
        analysis = analyze(
            resume, job, ranker, utc_now().date(), k=settings.memory.k, send_context=request.send_context
        )
    except InputError as error:
        path = error.path or (request.resume if "résumé" in error.problem else request.job)
        raise InputError(error.problem, path=path, mend=error.mend) from None
    if request.provider is None:
        return Analysed(analysis)
    from sotu_tui.career.tasks.registry import career_tasks
    from sotu_tui.operations.tasks import ProviderChoice, choose_provider, run_and_record
    from sotu_tui.tasks.inputs import check_input

    task = career_tasks().get("match_explanation")
    given = check_input(task, {"resume_text": resume, "job_text": job})
    provider = choose_provider(workspace, ProviderChoice(request.provider, request.model, request.base_url))
    scenario: Scenario = "C" if use_memory else "A"
    result = run_and_record(
        workspace, task, given, provider, analysis.context, scenario, analysis.send_context
    )
    return Analysed(analysis, result)


def save_analysis(workspace: Workspace, request: AnalysisRequest, analysed: Analysed) -> MemoryItem:
    analysis = analysed.analysis
    return open_workspace_memory(workspace).add(
        "job_analysis",
        f"Analysis: {analysis.role or request.job.name}",
        analysis.summary(),
        source="analysis",
        source_refs=[request.job.name],
        tags=[analysis.recommendation],
    )


def _is_another_persons(workspace: Workspace, resume: Path) -> bool:
    """The demo's fictitious career must not raise the score of a real résumé."""
    if workspace.is_demo and workspace.root and workspace.root.resolve() not in resume.resolve().parents:
        workspace.notify("The demo's memory is not this résumé's, so none is used. Name yours with --memory.")
        return True
    return False

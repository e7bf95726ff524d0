"""An analysis in a workspace: local first, then, if asked, explained by a provider under the two flags."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sotu_tui.basics import utc_now
from sotu_tui.career.analysis import Analysis, Finding, analyze
from sotu_tui.career.answers import save_answer
from sotu_tui.errors import InputError
from sotu_tui.files.prose_files import read_prose
from sotu_tui.files.wording import counted
from sotu_tui.memory.items import MemoryItem
from sotu_tui.prose.statements import plain
from sotu_tui.runs.results import Scenario, TaskResult
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import capabilities, effective_settings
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
    answers: Mapping[str, bool] = field(default_factory=dict)  # whether each is met, by `Finding.question`


@dataclass(frozen=True, slots=True)
class Analysed:
    analysis: Analysis
    explanation: TaskResult | None = None

    def to_dict(self) -> dict[str, Any]:
        return self.analysis.to_dict() | {"explanation": self.explanation and self.explanation.to_dict()}


def default_document(workspace: Workspace, name: str) -> Path | None:
    """The workspace's own `resume.md` or `job.md`, or else a PDF or Word document of that name."""
    root = workspace.root
    paths = [(root / name).with_suffix(suffix) for suffix in (".md", ".pdf", ".docx")] if root else []
    return next(filter(Path.is_file, paths), None)


def run_analysis(workspace: Workspace, request: AnalysisRequest, edits: Sequence[Edit] = ()) -> Analysed:
    """`edits` are weights on trial."""
    resume, job = (read_prose(path, warn=workspace.notify_once) for path in (request.resume, request.job))
    settings = effective_settings(workspace, edits)
    use_memory = request.use_memory and not _is_another_persons(workspace, request.resume)
    ranker = open_memory_ranker(workspace, settings) if use_memory else None
    if ranker and not capabilities(workspace, Subject.MEMORY).explain:
        workspace.notify_once("Analysis retrieves with the built-in ranker, not with your own retriever.")
    if ranker and (waiting := sum(not item.confirmed for item in ranker.collection.items)):
        workspace.notify_once(
            f"Left out {counted(waiting, 'unconfirmed item')}. Items count once you confirm them."
        )
    try:
        analysis = analyze(
            resume,
            job,
            ranker,
            utc_now().date(),
            k=settings.memory.k,
            send_context=request.send_context,
            answers=request.answers,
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


def with_answers(
    workspace: Workspace, request: AnalysisRequest, met: Sequence[str], not_met: Sequence[str]
) -> AnalysisRequest:
    """Each answer names its requirement by some of its words."""
    analysis = run_analysis(workspace, replace(request, provider=None)).analysis
    yes, no = ([_finding_named(analysis, words).question for words in given] for given in (met, not_met))
    if both := set(yes) & set(no):
        raise InputError(f"'{min(both)}' is given as both met and not met", mend="Keep one answer")
    return replace(request, answers=dict.fromkeys(yes, True) | dict.fromkeys(no, False))


def _finding_named(analysis: Analysis, words: str) -> Finding:
    """The one requirement that has these words. An open check is preferred."""
    wanted = plain(words.strip())
    holding = [one for one in analysis.findings if wanted and wanted in plain(one.requirement)]
    holding = [one for one in holding if wanted in re.split(r"[\s,()]+", plain(one.requirement))] or holding
    exact = [one for one in holding if plain(one.requirement) == wanted]
    found = exact or [one for one in holding if one.verdict.status == "to_check"] or holding
    if len(found) == 1:
        return found[0]
    choices = "; ".join(one.requirement for one in found or analysis.to_check or analysis.findings)
    problem = f"{'Several requirements have' if found else 'No requirement has'} the words '{words}'"
    raise InputError(problem, mend=f"Give words from one of: {choices}")


def remember_answers(workspace: Workspace, request: AnalysisRequest) -> list[MemoryItem]:
    if _is_another_persons(workspace, request.resume):
        raise InputError("The demo's memory cannot keep your answers", mend="Name yours with --memory FILE")
    memory = open_workspace_memory(workspace)
    if memory.items and not memory.is_career:
        raise InputError(
            "This is not a career memory", path=memory.path, mend="Name yours with --memory FILE"
        )
    return [save_answer(memory, question, is_met) for question, is_met in request.answers.items()]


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
        workspace.notify_once(
            "The demo's memory is another person's, so none is used. Name yours with --memory."
        )
        return True
    return False

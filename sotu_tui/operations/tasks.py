"""AI tasks in a workspace: its own tasks and memory, approved providers, and runs kept in its store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sotu_tui.basics import Progress, utc_now
from sotu_tui.career.context import Context
from sotu_tui.career.profile import read_profile
from sotu_tui.career.tasks.context import context_for, context_sources, open_fixture
from sotu_tui.career.tasks.registry import career_tasks
from sotu_tui.errors import InputError
from sotu_tui.files.models import validate
from sotu_tui.memory.items import format_time
from sotu_tui.operations.review.store import open_run_store
from sotu_tui.runs.results import Scenario, TaskResult
from sotu_tui.tasks.bench.cases import load_cases
from sotu_tui.tasks.bench.report import BenchReport
from sotu_tui.tasks.bench.running import run_bench
from sotu_tui.tasks.definition import Task
from sotu_tui.tasks.inputs import TaskInput, read_input
from sotu_tui.tasks.providers.base import Provider
from sotu_tui.tasks.providers.choice import open_provider
from sotu_tui.tasks.providers.retrying import RetryPolicy
from sotu_tui.tasks.registry import Registry
from sotu_tui.tasks.runner import LOCAL, Conditions, run_task
from sotu_tui.tasks.settings import TaskSettings
from sotu_tui.workspace.assembly import effective_settings
from sotu_tui.workspace.memory import open_memory_ranker, open_workspace_memory
from sotu_tui.workspace.trust import require_trust
from sotu_tui.workspace.trust_actions import provider_action
from sotu_tui.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class ProviderChoice:
    """What the user typed. It overrides `[tasks]`, and needs no approval."""

    provider: str | None = None
    model: str | None = None
    base_url: str | None = None


def open_registry(workspace: Workspace) -> Registry:
    root = workspace.root
    return career_tasks(root / name for name in workspace.settings.tasks.files) if root else career_tasks()


def choose_provider(workspace: Workspace, choice: ProviderChoice) -> Provider | None:
    """The file's model and address belong to the file's provider: no other's key goes there."""
    named = workspace.settings.tasks
    name = choice.provider or named.provider
    if name == LOCAL:
        if choice.model or choice.base_url:
            raise InputError(
                "The local provider takes no model or address", mend="Add --provider openai or gemini"
            )
        return None
    inherited = named if named.provider in (name, LOCAL) else TaskSettings()
    chosen = {
        "provider": name,
        "model": choice.model or inherited.model,
        "base_url": choice.base_url or inherited.base_url,
    }
    settings = validate(TaskSettings, named.model_dump() | chosen)
    if not choice.provider or (inherited.base_url and not choice.base_url):
        require_trust(workspace, provider_action(workspace))
    return open_provider(settings)


def run_in_workspace(
    workspace: Workspace,
    task_id: str,
    input_path: Path,
    choice: ProviderChoice,
    *,
    scenario: Scenario | None = None,
    send_context: bool = False,
) -> TaskResult:
    """By default C where the user has a memory of their own, and A otherwise: the demo's is not theirs."""
    task = open_registry(workspace).get(task_id)
    given = read_input(task, input_path, workspace.notify_once)
    if given.ignored:
        read = ", ".join(field.name for field in task.inputs)
        workspace.notify(f"{task.id} reads {read}; it ignored {', '.join(given.ignored)}.")
    provider = choose_provider(workspace, choice)
    has_memory = workspace.memory_path is not None and not workspace.is_demo
    scenario = scenario or ("C" if has_memory and task.context_purpose != "none" else "A")
    context = _real_context(workspace, task, given, scenario)
    if provider and context.entries and not send_context:
        workspace.notify(
            f"Your profile and memory were not sent to {provider.name}; --send-context sends them."
        )
    return run_and_record(workspace, task, given, provider, context, scenario, send_context)


def bench_workspace(
    workspace: Workspace,
    choice: ProviderChoice | None = None,
    *,
    places: Sequence[Path] = (),
    only: Sequence[str] = (),
    against: str = LOCAL,
    judge: str | None = None,
    record: bool = False,
    progress: Progress | None = None,
) -> BenchReport:
    """`only` names tasks or suites. With no choice it runs locally, whatever the settings say.

    It never opens the user's memory: all context comes from the cases' fixtures.
    """
    registry = open_registry(workspace)
    suites = {task.suite for task in registry}
    wanted = {name if name in suites else registry.get(name).id for name in only}
    cases = [
        one
        for one in load_cases(registry, open_fixture, places)
        if not wanted or wanted & {one.task.id, one.task.suite}
    ]
    if not cases:
        raise InputError(f"No golden case is for {', '.join(only)}", mend="Name a folder that holds some")
    choice = choice or ProviderChoice(LOCAL)
    name = choice.provider or workspace.settings.tasks.provider
    # A typed model or address is for the provider under test, or for the judge when that one is local.
    typed = replace(choice, provider=judge) if name == LOCAL and judge else choice
    chosen = {typed.provider or name: choose_provider(workspace, typed)}
    for other in {name, against, judge or LOCAL} - set(chosen):
        chosen[other] = choose_provider(workspace, ProviderChoice(other))
    report = run_bench(
        cases,
        chosen[name],
        against=chosen[against],
        judge=chosen[judge or LOCAL],
        retry_policy=RetryPolicy(workspace.settings.tasks.retries),
        progress=progress,
    )
    if record:
        now = format_time(utc_now())
        _record(workspace, [replace(run.result, created_at=now) for run in report.runs])
    return replace(report, human_feedback=_human_feedback(workspace))


def _real_context(workspace: Workspace, task: Task, given: TaskInput, scenario: Scenario) -> Context:
    if scenario == "A":
        return Context()
    if task.context_purpose == "none":
        workspace.notify(f"{task.id} uses no profile or memory, so every scenario gives the same result.")
        return Context()
    profile = read_profile(open_workspace_memory(workspace, must_exist=True).profile_path)
    ranker = None if scenario == "B" else open_memory_ranker(workspace, effective_settings(workspace))
    return context_for(task, given, scenario, ranker, profile)


def run_and_record(
    workspace: Workspace,
    task: Task,
    given: TaskInput,
    provider: Provider | None,
    context: Context,
    scenario: Scenario,
    send_context: bool,
) -> TaskResult:
    conditions = Conditions(RetryPolicy(workspace.settings.tasks.retries))
    result = run_task(
        task,
        given,
        provider,
        context=context_sources(task, context),
        scenario=scenario,
        send_context=send_context,
        conditions=conditions,
    )
    if result.fallback_used:
        workspace.notify(
            f"{result.provider_requested} failed, so the local fallback answered. {result.error}."
        )
    _record(workspace, [result])
    return result


def _record(workspace: Workspace, results: Sequence[TaskResult]) -> None:
    """A store that cannot be written costs the trace, never the answer."""
    try:
        open_run_store(workspace).record_all(results)
    except InputError as error:
        workspace.notify(f"The run was not recorded. {error}")


def _human_feedback(workspace: Workspace) -> dict[str, Any] | None:
    from sotu_tui.operations.review.session import Review

    if not workspace.runs_path.exists():
        return None
    try:
        labels = Review(workspace).summary().labels
    except InputError as error:
        workspace.notify(f"Feedback is left out of the report. {error}")
        return None
    return labels.to_dict() if labels.overall.labels else None

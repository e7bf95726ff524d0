"""What a workspace or a report can ask for that needs the user's approval."""

import os
from pathlib import Path

from sotu_tui.privacy.masking import public_spec
from sotu_tui.retrievers.local_imports import with_local_imports
from sotu_tui.retrievers.specs import parse_spec
from sotu_tui.search.settings import SemanticSettings
from sotu_tui.subjects import Subject
from sotu_tui.workspace.trust import Action
from sotu_tui.workspace.workspace import Workspace


def named_actions(workspace: Workspace) -> list[Action]:
    actions = [
        *(retriever_action(workspace, subject) for subject in Subject),
        model_action(workspace),
        provider_action(workspace),
    ]
    return list(dict.fromkeys(filter(None, actions)))


def retriever_action(workspace: Workspace, subject: Subject) -> Action | None:
    settings, named_by = workspace.retriever_settings(subject), workspace.files[subject].retriever_named_by
    if not settings.spec or named_by is None:
        return None
    spec = parse_spec(settings.spec)
    folder = retriever_folder(workspace, subject)
    headers = tuple(f"{name}: {value}" for name, value in sorted(settings.headers.items()))
    return Action(
        spec.action(headers), named_by, folder, (settings.spec, *headers), tuple(spec.scripts(folder))
    )


def retriever_scripts(workspace: Workspace, subject: Subject) -> list[Path]:
    """The files of code that the retriever's spec names, and the user's modules that they import."""
    spec, folder = workspace.retriever_settings(subject).spec, retriever_folder(workspace, subject)
    return with_local_imports(parse_spec(spec).scripts(folder), folder) if spec else []


def retriever_folder(workspace: Workspace, subject: Subject) -> Path:
    """Where the retriever's paths start: beside the file that names it, or where the user typed it."""
    named_by = workspace.files[subject].retriever_named_by
    if named_by is None:
        return Path.cwd()
    if named_by != workspace.sources.report:
        return named_by.parent
    # A report repeats what was typed, and is often saved away from where that was.
    spec = parse_spec(workspace.retriever_settings(subject).spec or "")
    folders = [folder for folder in (workspace.root, named_by.resolve().parent, Path.cwd()) if folder]
    return next((folder for folder in folders if spec.scripts(folder)), folders[0])


def model_action(workspace: Workspace) -> Action | None:
    """The default model is ours to name; any other that is not a folder would be fetched on a file's say."""
    semantic, path = workspace.settings.semantic, workspace.settings_path
    if path is None:
        return None
    chosen = [
        name for name in (semantic.model, semantic.reranker) if name and name != SemanticSettings().model
    ]
    remote = [name for name in chosen if not os.path.isdir(path.parent / os.path.expanduser(name))]  # noqa: PTH111, PTH112 - never raise
    return Action(f"download and run the model {' and '.join(remote)}", path, path.parent) if remote else None


def provider_action(workspace: Workspace) -> Action | None:
    """A provider, other than `local`, that the settings choose or give an address for."""
    tasks, path = workspace.settings.tasks, workspace.settings_path
    if path is None or (tasks.provider == "local" and not tasks.base_url):
        return None
    address = public_spec(tasks.base_url) if tasks.base_url else f"the provider {tasks.provider}"
    summary = f"send task inputs, and your API key, to {address}"
    return Action(summary, path, path.parent, (tasks.provider, tasks.base_url or ""))

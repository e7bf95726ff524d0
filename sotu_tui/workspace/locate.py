"""Finding the workspace, and settling which file plays each part. Reads no catalog, gold or memory."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from platformdirs import user_state_path

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import name_encoding
from sotu_tui.privacy.masking import public_spec
from sotu_tui.subjects import Subject
from sotu_tui.workspace.settings import SETTINGS_FILE, Settings, read_settings, with_value
from sotu_tui.workspace.workspace import (
    LOOSE_OVERLAY,
    STATE_FOLDER,
    Sources,
    SubjectFiles,
    Workspace,
    find_state_file,
)


@dataclass(slots=True)
class _Recorded:
    """What a report says of the run that made it."""

    subject: Subject
    paths: dict[str, list[Path]] = field(default_factory=dict)
    ranker: str | None = None
    retriever: str | None = None

    def first(self, role: str) -> Path | None:
        return next(iter(self.paths.get(role, ())), None)


def open_workspace(sources: Sources, *, notify: Callable[[str], None] = lambda _: None) -> Workspace:
    """Flags come first, then the inputs that a given report records, then `sotu.toml`."""
    recorded = _read_recorded(sources, notify)
    root = _find_root(sources, recorded)
    is_demo = root is None and not sources.names_data
    if is_demo:
        from sotu_tui.workspace.demo import ensure_demo

        root = ensure_demo()
        notify(f"Using the fictitious demo in {root}. 'sotu init' makes a workspace of your own.")
    has_settings = root is not None and (root / SETTINGS_FILE).exists()
    stored = read_settings(root / SETTINGS_FILE) if root and has_settings else Settings()
    name_encoding(stored.files.encoding, by="setting")

    def configured(name: str | None) -> Path | None:
        return resolve_path(root, name) if root and name else None

    named, settings_path = stored.files, configured(SETTINGS_FILE)
    files = {}
    for subject in Subject:
        gold, report = getattr(named, subject.gold_setting), getattr(named, subject.report_setting)
        files[subject] = SubjectFiles(configured(gold), configured(report), retriever_named_by=settings_path)
    own = files[recorded.subject] = _override(files[recorded.subject], sources, recorded)
    # A report that records its inputs is replayed on those alone, unless its subject has no catalog.
    inherits = not (recorded.subject.has_schemas and recorded.paths)
    catalogs = sources.catalogs or tuple(recorded.paths.get("catalog", ()))
    if not catalogs and inherits and root:
        catalogs = tuple(resolve_path(root, name) for name in named.catalog)
    memory = sources.memory or recorded.first("memory") or configured(named.memory)
    named_files = (own.report, own.gold, *catalogs, memory, *sources.imports)
    state_dirs = (root / STATE_FOLDER,) if root else loose_state_dirs(*named_files)
    if root is None:
        files = {subject: _with_saved_gold(found, state_dirs, subject) for subject, found in files.items()}
    return Workspace(
        sources=sources,
        root=root,
        is_demo=is_demo,
        settings=_choose_ranker(stored, sources, recorded),
        subject=recorded.subject,
        catalog_paths=catalogs,
        examples_path=sources.examples
        or recorded.first("examples")
        or configured(named.examples if inherits else None),
        memory_path=memory,
        files=files,
        overlay_path=configured(named.overlay) or find_state_file(state_dirs, LOOSE_OVERLAY),
        state_dirs=state_dirs,
        notify=notify,
    )


def with_ranker(workspace: Workspace, subject: Subject, ranker: str) -> Workspace:
    """The same workspace under another of the built-in rankers."""
    return replace(workspace, settings=with_value(workspace.settings, f"{subject.section}.ranker", ranker))


def _find_root(sources: Sources, recorded: _Recorded) -> Path | None:
    if (named := sources.workspace) is not None:
        folder = named.parent if named.name == SETTINGS_FILE and named.is_file() else named
        if not folder.is_dir():
            problem = "This is not a folder" if folder.exists() else "No such workspace folder"
            raise InputError(problem, path=named, mend="Check the path, or make one with 'sotu init'")
        return folder.resolve()
    if settings_path := recorded.first("settings"):
        return settings_path.parent
    return find_settings_folder()


def find_settings_folder() -> Path | None:
    """The current folder, or the nearest above it, that has a sotu.toml."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if os.path.isfile(folder / SETTINGS_FILE)), None)  # noqa: PTH113 - an unreadable folder is no error


def _override(files: SubjectFiles, sources: Sources, recorded: _Recorded) -> SubjectFiles:
    named_by = sources.report if recorded.retriever else files.retriever_named_by
    ranks_anew = sources.retriever or sources.ranker
    return SubjectFiles(
        gold=sources.gold or recorded.first("gold") or files.gold,
        report=sources.out or sources.report or files.report,
        run=sources.run or (None if ranks_anew else recorded.first("run")),
        queries=sources.queries or (None if sources.gold else recorded.first("queries")),
        retriever_named_by=None if sources.retriever else named_by,
    )


def _with_saved_gold(files: SubjectFiles, state_dirs: tuple[Path, ...], subject: Subject) -> SubjectFiles:
    """Cases saved while there was no gold file are found again at the next start."""
    saved = find_state_file(state_dirs, subject.saved_gold_file)
    return replace(files, gold=saved) if files.gold is None and saved.exists() else files


def _choose_ranker(settings: Settings, sources: Sources, recorded: _Recorded) -> Settings:
    if sources.run and (sources.ranker or sources.retriever):
        raise InputError(
            "--run scores saved rankings, so nothing is ranked", mend="Leave out --ranker and --retriever"
        )
    if sources.ranker and sources.retriever:
        raise InputError("--ranker and --retriever cannot be combined", mend="Give one of them")
    chosen = sources if sources.ranker or sources.retriever else recorded
    section, outside = recorded.subject.section, recorded.subject.retriever_section
    if chosen.retriever:
        spec = getattr(settings, outside).spec
        if spec and chosen.retriever in (spec, public_spec(spec)):  # a report holds it without its secrets
            return settings
        settings = with_value(settings, f"{outside}.headers", {})  # they were meant for another address
        return with_value(settings, f"{outside}.spec", chosen.retriever)
    if chosen.ranker:
        path = sources.report if chosen is recorded else None
        settings = with_value(settings, f"{section}.ranker", chosen.ranker, path=path)
        return with_value(settings, f"{outside}.spec", None)
    return settings


def _read_recorded(sources: Sources, notify: Callable[[str], None]) -> _Recorded:
    """Only the few keys that locate inputs are read here; the report's own reader checks the rest."""
    if sources.report is None:
        return _Recorded(sources.subject)
    from sotu_tui.evaluation.report import read_header

    data = read_header(sources.report)
    recorded = _Recorded(Subject.named(data.get("subject")))
    settings, inputs = data.get("settings"), data.get("inputs")
    if isinstance(settings, dict):
        ranker, retriever = settings.get("ranker"), settings.get("retriever")
        recorded.ranker = ranker if isinstance(ranker, str) else None
        recorded.retriever = retriever if isinstance(retriever, str) else None
    for entry in inputs if isinstance(inputs, list) else ():
        if not isinstance(entry, dict) or not isinstance(entry.get("path"), str):
            continue
        role, path = str(entry.get("role")), resolve_path(sources.report.resolve().parent, entry["path"])
        found = recorded.paths.setdefault(role, [])
        if os.path.isfile(path) or os.path.isdir(path):  # noqa: PTH112, PTH113 - nor is a path that cannot exist
            found.append(path)
        elif role != "overlay":
            notify(f"The report's {role} file is no longer at {path}.")
    return recorded


def loose_state_dirs(*paths: Path | None) -> tuple[Path, ...]:
    folders = [path.absolute().parent / STATE_FOLDER for path in paths if path]
    return tuple(dict.fromkeys(folders)) or (user_state_path("sotu") / STATE_FOLDER,)


def resolve_path(folder: Path, name: str) -> Path:
    """A path as a file of ours spells it, perhaps written on Windows."""
    return Path(os.path.normpath(folder / os.path.expanduser(name.replace("\\", "/"))))  # noqa: PTH111 - an unknown user stays text

"""What a file is, judged by its content, and where in the workbench it opens."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.documents import looks_like_json
from sotu_tui.files.folders import skill_files
from sotu_tui.files.roles import Role, role_by_outline
from sotu_tui.files.source import Source
from sotu_tui.subjects import Subject
from sotu_tui.workspace.settings import SETTINGS_FILE
from sotu_tui.workspace.workspace import STATE_FOLDER, Sources

_STEPS_TO_TRY = 500
_IN_NOTES = (".md", ".txt", ".png", ".jpg", ".pdf")


@dataclass(frozen=True, slots=True)
class FileKind:
    noun: str
    field: str  # of `Sources`
    screen: str
    command: str  # that reads it without a terminal, up to the file's name
    next_step: str  # `{scope.action}` stands for that action's key
    read: Callable[[Path], object] | None = None  # raises InputError, or gives something true
    outlines: tuple[Role, ...] = ()
    to_add: str = ""  # follows `next_step` while a file is missing for an evaluation


def _read_report(path: Path) -> object:
    from sotu_tui.evaluation.report import load_report

    return load_report(path) is not None


def _read_catalog(path: Path) -> object:
    from sotu_tui.discovery.readers.loading import load_catalog

    return len(load_catalog(path))


def _read_gold(path: Path) -> object:
    from sotu_tui.evaluation.gold_reader import load_gold

    return len(load_gold(path))


def _read_memory(path: Path) -> object:
    from sotu_tui.career.memory import open_memory

    return open_memory(path).ranker().items


def _read_feedback(path: Path) -> object:
    from sotu_tui.feedback.exchange import read_file

    file = read_file(path)
    return file.runs or any(label.rating or label.decision for label in file.parsed.labels)


def _read_run(path: Path) -> object:
    from sotu_tui.retrievers.saved_run import load_run

    return role_by_outline(path) is Role.RUN and load_run(path)


WORKSPACE = FileKind("a workspace", "workspace", "", "eval --workspace", "")
REPORT = FileKind(
    "an evaluation report", "report", "failures", "failures --report", "", _read_report, (Role.REPORT,)
)
LOG = FileKind("an agent's log", "imports", "logs", "logs import", "")
QUERIES = FileKind("a list of queries", "imports", "logs", "logs import", "")
GOLD = FileKind(
    "gold queries",
    *("gold", "evaluation", "eval --gold"),
    "{app.failures} lists the queries that fail.",
    _read_gold,
    (Role.GOLD, Role.QRELS),
    "{app.open} adds a catalog or a memory to rank.",
)
CATALOG = FileKind(
    "a tool catalog",
    *("catalogs", "discover", "discover QUERY --catalog"),
    "Type a query to see what it retrieves.",
    _read_catalog,
    (Role.CATALOG,),
    "{app.open} adds gold queries or a log.",
)
MEMORY = FileKind(
    "a memory",
    *("memory", "memory", "memory search QUERY --memory"),
    "Type a query to see what it retrieves.",
    _read_memory,
    (Role.MEMORY,),
    "{app.open} adds gold queries.",
)
FEEDBACK = FileKind(
    "feedback", "imports", "feedback", "feedback import", "", _read_feedback, (Role.FEEDBACK, Role.RUN_STORE)
)
RUN = FileKind(
    "a saved run",
    *("run", "evaluation", "eval --run"),
    "It is scored against gold queries.",
    _read_run,
    (Role.RUN,),
    "{app.open} adds them.",
)
# Of several files, the one that comes first here decides the screen.
KINDS = (LOG, QUERIES, REPORT, FEEDBACK, RUN, GOLD, CATALOG, MEMORY)

Recognised = tuple[Path, FileKind]


def kinds_of(path: Path) -> list[FileKind]:
    """One kind when the file plainly is that, else every kind that it reads as, which may be none."""
    if path.name == SETTINGS_FILE or any((path / own).exists() for own in (SETTINGS_FILE, STATE_FOLDER)):
        return [WORKSPACE]
    from sotu_tui.evaluation.report import is_report_file

    if is_report_file(path):
        return [REPORT]
    from sotu_tui.logs.reading import has_log_records, is_log

    if path.is_dir() and skill_files(path):
        return [CATALOG]
    if is_log(path) if path.is_dir() else has_log_records(path):
        return [FEEDBACK] if _has_only_scores(path) and _reads_as(FEEDBACK, path) else [LOG]
    if path.is_dir():
        return [MEMORY] if _is_mostly_notes(path) else [WORKSPACE]
    role = role_by_outline(path)
    if plain := [kind for kind in KINDS if role in kind.outlines and _reads_as(kind, path)]:
        return plain
    if role in (Role.TRIAGE, Role.FAILURES, Role.PROFILE):  # ours, though a lenient reader would take them
        return []
    readable = [kind for kind in KINDS if role not in kind.outlines and _reads_as(kind, path)]
    # Most lists of records pass for tools or memories, but few have labels or parameter schemas.
    if GOLD in readable and FEEDBACK not in readable:
        return [GOLD]
    if CATALOG in readable and readable[1:] and _has_schemas(path):
        return [CATALOG]
    return readable or [QUERIES] * (role is None and _is_list_of_queries(path))


def recognise(path: Path) -> Recognised:
    kinds = kinds_of(path)
    if len(kinds) == 1:
        return path, kinds[0]
    flags = "Name it with --catalog, --gold or --memory, or use 'sotu logs import' or 'sotu feedback import'"
    if kinds:
        problem = f"This file could be {' or '.join(kind.noun for kind in kinds)}"
        raise InputError(problem, path=path, mend=flags)
    # A file that is missing, or is broken whatever it was meant to be, gets its reader's own message.
    source, role = Source(path), role_by_outline(path)
    if looks_like_json(source.text):
        source.document  # noqa: B018
    for kind in KINDS:
        if kind.read and role in kind.outlines:
            kind.read(path)
    what = f"It holds {role.noun}, and" if role else "It"
    problem = f"{what} is not a log, a catalog, gold, a report, a memory or feedback that can be read"
    raise InputError(problem, path=path, mend=f"{flags}, to see why")


def with_files(sources: Sources, files: Sequence[Recognised]) -> Sources:
    """Each file takes the place that its flag would. Catalogs and logs add up; of the rest, one is named."""
    for kind in (WORKSPACE, *KINDS):
        paths, named = tuple(path for path, its in files if its is kind), getattr(sources, kind.field)
        if paths and isinstance(named, tuple):
            sources = replace(sources, **{kind.field: tuple(dict.fromkeys(named + paths))})  # type: ignore[arg-type]
        elif paths:
            if others := [str(path) for path in (*paths[1:], named) if path and path != paths[0]]:
                raise InputError(f"This and {others[0]} are both {kind.noun}", path=paths[0], mend="Name one")
            sources = replace(sources, **{kind.field: paths[0]})  # type: ignore[arg-type]
    if sources.gold and any(kind is GOLD or kind is MEMORY for _, kind in files):
        sources = replace(sources, subject=_subject_of_gold(sources.gold, sources))
    return sources


def leading(files: Sequence[Recognised]) -> FileKind | None:
    return next((kind for kind in KINDS if any(its is kind for _, its in files)), None)


def _subject_of_gold(gold: Path, sources: Sources) -> Subject:
    from sotu_tui.evaluation.gold_reader import load_gold

    if sources.memory and not sources.catalogs:
        return Subject.implied(names_memory=True)
    return load_gold(gold).subject


def _reads_as(kind: FileKind, path: Path) -> bool:
    with suppress(InputError):
        return bool(kind.read and kind.read(path))
    return False


def _has_schemas(path: Path) -> bool:
    from sotu_tui.discovery.readers.loading import load_catalog

    return any(tool.parameters.get("properties") for tool in load_catalog(path))


def _is_mostly_notes(folder: Path) -> bool:
    """A project's folder has Markdown in it too, among much else."""
    files = (file for file in folder.glob("[!.]*/**/*.*") if file.is_file())
    suffixes = [file.suffix.lower() for file in islice(chain(folder.glob("[!.]*.*"), files), _STEPS_TO_TRY)]
    return suffixes.count(".md") > 1 and sum(one in _IN_NOTES for one in suffixes) >= 0.9 * len(suffixes)


def _has_only_scores(path: Path) -> bool:
    """A tracing tool's export of scores reads as a log too, but has no turn in it."""
    from sotu_tui.logs.reading import Account, read_logs
    from sotu_tui.logs.steps import Step

    with suppress(InputError):
        steps = islice(read_logs([path], Account(), lambda *_: None), _STEPS_TO_TRY)
        return all(isinstance(step, Step) and step.scores and not step.sent for step in steps)
    return False


def _is_list_of_queries(path: Path) -> bool:
    """Any text reads as a query a line, so it takes a header, a JSON list or the name `.txt` to be one."""
    from sotu_tui.evaluation.gold_fields import FIELDS
    from sotu_tui.files.tables import has_header
    from sotu_tui.logs.queries import query_in, read_queries

    with suppress(InputError):
        source = Source(path)
        if looks_like_json(source.text):
            rows = source.value.get("queries") if isinstance(source.value, dict) else source.value
            return isinstance(rows, list) and bool(rows) and all(map(query_in, rows))
        first_line = source.text.lstrip().partition("\n")[0]
        is_named = path.suffix.lower() == ".txt" or has_header(
            first_line, {"query": FIELDS["query"]}, ["query"]
        )
        return is_named and any(read_queries(path, []))
    return False

"""Adding a gold case, correcting one, and taking either back."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.evaluation.gold import GoldQuery, derive_id
from sotu_tui.files.decoding import decode, read_bytes
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.operations.labels.gold_file import GoldFile, open_gold_file
from sotu_tui.operations.labels.gold_text import encode_like
from sotu_tui.retrievers.base import Turn
from sotu_tui.retrievers.scope import scope_text
from sotu_tui.subjects import Subject
from sotu_tui.workspace.workspace import Workspace

# A case that is there already keeps its own.
_DESCRIPTIVE_FIELDS = ("id", "intent", "source", "sampling", "reviewer", "no_match", "require_all_primary")


@dataclass(frozen=True, slots=True)
class Saved:
    query: GoldQuery  # as the file now has it, or had it last
    path: Path
    change: Literal["added", "corrected", "unchanged", "removed"]
    previous: GoldQuery | None = None  # before it was corrected

    @property
    def message(self) -> str:
        labels = ", ".join(self.query.primary) or "no match"
        if forbidden := ", ".join(self.query.forbidden):
            labels = (
                f"{labels} and not {forbidden}" if self.query.is_answered else f"anything but {forbidden}"
            )
        labels += f", where {scope_text(self.query.filters)}" if self.query.filters else ""
        if self.change == "added":
            return f"Saved to {self.path.name} as {self.query.id}, expecting {labels}."
        if self.change == "removed":
            return f"Removed {self.query.id} from {self.path.name}."
        tense = "now" if self.change == "corrected" else "already"
        return f"In {self.path.name}, {self.query.id} {tense} expects {labels}."


def add_case(
    workspace: Workspace,
    subject: Subject,
    query: str,
    expected: Sequence[str],
    *,
    history: Sequence[Turn] = (),
    replacing: Collection[str] | None = None,
    **fields: Any,
) -> Saved:
    """Save a query with its right answers; none makes it a no-match query. `fields` are `GoldQuery`'s.

    A query that is there already gains these answers, and constraints such as forbidden names. `replacing`
    is the label that the caller gave it earlier, which it loses. The file is made if there is none.
    """
    text = query.strip()
    if not text:
        raise InputError("There is no query to save", mend="Type one first")
    names = _distinct(expected)
    turns = tuple(Turn(turn.role.strip().casefold(), turn.content.strip()) for turn in history)
    new = GoldQuery(
        derive_id(text, turns, fields.get("filters", ())), text, names, no_match=not names, history=turns
    )
    new = replace(new, **fields)
    known_path = workspace.gold_path(subject)
    path = known_path or _new_gold_path(workspace, subject)
    workspace.before_write(path)
    with locked(path, private=subject.is_private):
        file = open_gold_file(path, subject, workspace.notify_once)
        if (present := file.asking(new)) is None:
            saved = Saved(file.add(new), path, "added")
        else:
            wanted = _with_answers_of(new, present, replacing, path)
            for name in fields.keys() - _DESCRIPTIVE_FIELDS:
                value, old = getattr(new, name), getattr(present, name)
                merged: Any = tuple(dict.fromkeys(old + value)) if isinstance(value, tuple) else value or old
                wanted = replace(wanted, **{name: merged})
            saved = _changed(file, present, wanted)
    if known_path is None:
        _adopt(workspace, subject, path)
    return saved


def correct_labels(workspace: Workspace, subject: Subject, query_id: str, expected: Sequence[str]) -> Saved:
    """Replace one case's primary labels; none makes it a no-match query. Its other fields stay."""
    with _existing_gold(workspace, subject) as file:
        if (present := file.by_id.get(query_id)) is None:
            hint = did_you_mean(query_id, list(file.by_id)[:2000])
            raise InputError(f"No gold query has the id '{query_id}'", path=file.path, mend=hint)
        return _changed(file, present, _relabelled(present, _distinct(expected)))


def withdraw_labels(
    workspace: Workspace, subject: Subject, query_id: str, names: Collection[str]
) -> Saved | None:
    """Take these answers from a case, which goes when it has no other. None if there is no such case."""
    if not ((path := workspace.gold_path(subject)) and path.exists()):
        return None
    with _existing_gold(workspace, subject) as file:
        if (present := file.by_id.get(query_id)) is None:
            return None
        if kept := tuple(name for name in present.primary if name not in names):
            return _changed(file, present, _relabelled(present, kept))
        file.remove(present)
        return Saved(present, file.path, "removed")


def take_back(workspace: Workspace, subject: Subject, saved: Saved) -> None:
    """Undo a save, unless someone has changed the case since."""
    if saved.change == "unchanged":
        return
    with _existing_gold(workspace, subject) as file:
        present = file.asking(saved.query)
        if present is None:
            if saved.change == "removed":
                file.add(saved.query)
        elif present != saved.query or saved.change == "removed":
            problem = f"The gold case {present.id} has changed since, so it stays as it is"
            raise InputError(problem, path=file.path, mend="Correct its label instead")
        elif saved.previous:
            file.change(present, saved.previous)
        else:
            file.remove(present)


@contextmanager
def _existing_gold(workspace: Workspace, subject: Subject) -> Iterator[GoldFile]:
    path = workspace.gold_path(subject)
    if path is None or not path.exists():
        raise InputError("There is no gold file to correct", path=path, mend="Name one with --gold")
    with locked(path, private=subject.is_private):
        yield open_gold_file(path, subject, workspace.notify_once)


def _with_answers_of(
    new: GoldQuery, present: GoldQuery, replacing: Collection[str] | None, path: Path
) -> GoldQuery:
    kept = [name for name in present.primary if name not in (replacing or ())]
    if replacing is not None and not kept:
        return replace(_relabelled(present, new.primary), require_all_primary=new.require_all_primary)
    is_known = set(new.primary) <= set(present.primary) and (present.no_match or not new.no_match)
    if not is_known and (present.no_match or new.no_match or present.require_all_primary):
        labels = " and ".join(present.primary) or "no match"
        problem = f"This query is the gold case {present.id} already, which expects {labels}"
        raise InputError(problem, path=path, mend="Correct that case's label instead")
    return _relabelled(present, _distinct([*kept, *new.primary]))


def _relabelled(present: GoldQuery, names: tuple[str, ...]) -> GoldQuery:
    if set(names) == set(present.primary):
        return present
    return replace(
        present,
        primary=names,
        acceptable=tuple(name for name in present.acceptable if names and name not in names),
        no_match=not names,
        require_all_primary=present.require_all_primary and len(names) > 1,
    )


def _changed(file: GoldFile, present: GoldQuery, wanted: GoldQuery) -> Saved:
    if wanted == present:
        return Saved(present, file.path, "unchanged")
    return Saved(file.change(present, wanted), file.path, "corrected", present)


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, names))))


def _new_gold_path(workspace: Workspace, subject: Subject) -> Path:
    root = workspace.root
    return root / subject.new_gold_file if root else workspace.state_file(subject.saved_gold_file)


def _adopt(workspace: Workspace, subject: Subject, path: Path) -> None:
    """Make a new gold file the workspace's own, now and at the next start."""
    workspace.files[subject] = replace(workspace.files[subject], gold=path)
    if workspace.settings_path:
        name_in_settings(workspace.settings_path, subject.gold_setting, subject.new_gold_file)


def name_in_settings(settings_path: Path, setting: str, file: str) -> None:
    """Set one name under `[files]`, keeping the rest as the user wrote it."""
    import tomlkit

    with locked(settings_path):
        original = read_bytes(settings_path) if settings_path.exists() else b""
        document = tomlkit.parse(decode(original, path=settings_path))
        document.setdefault("files", tomlkit.table())[setting] = file
        content = encode_like(original, tomlkit.dumps(document), path=settings_path)
        write_atomic(settings_path, content, Role.SETTINGS)

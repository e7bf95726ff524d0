"""Turns as gold, as a saved run, and their tools as a catalog."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cautions import UNREVIEWED_SOURCE
from sotu_tui.evaluation.gold import GoldQuery, comparable
from sotu_tui.evaluation.gold_reader import load_gold
from sotu_tui.files.documents import dump_json
from sotu_tui.files.guard import check_write, same_file
from sotu_tui.files.roles import Role
from sotu_tui.files.wording import counted
from sotu_tui.files.writing import write_atomic
from sotu_tui.logs.store import TurnStore
from sotu_tui.logs.turn import REVIEWED, Label, Origin, Status
from sotu_tui.operations.labels.turns import DRAFTED_SOURCE, gold_query_of
from sotu_tui.operations.logs.catalog import logged_tools
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.workspace.workspace import Workspace

GOLD_NOTICE = (
    "Gold holds each query and its earlier messages, and is meant to be committed. "
    "Keys and contact details are redacted, but names and other facts are not, so read it first."
)
_NOUNS = {"gold": ("gold query", "gold queries"), "run": ("ranking", ""), "catalog": ("tool", "")}
_ROLES = {"gold": Role.GOLD_EXPORT, "run": Role.RUN_EXPORT, "catalog": Role.CATALOG_EXPORT}
_IF_EMPTY = {
    "gold": ("No turn has a label yet", "Label some with 'sotu logs label', or add --unreviewed"),
    "run": ("The log does not say which tools were offered", "Log each request with its tools"),
    "catalog": ("The log names no tools", "Import a log with 'sotu logs import FILE'"),
}


@dataclass(slots=True)
class Exported:
    files: dict[str, tuple[Path, int]] = field(default_factory=dict)  # by kind, with the number of rows
    warnings: list[str] = field(default_factory=list)

    def describe(self) -> str:
        return " ".join(
            f"Wrote {counted(count, *_NOUNS[kind])} to {path}." for kind, (path, count) in self.files.items()
        )

    def to_dict(self) -> dict[str, Any]:
        files = {kind: {"path": str(path), "count": count} for kind, (path, count) in self.files.items()}
        return {**files, "warnings": self.warnings}


def export_logs(
    workspace: Workspace,
    *,
    gold: Path | None = None,
    run: Path | None = None,
    catalog: Path | None = None,
    unreviewed: bool = False,
) -> Exported:
    """Every file is checked before any is written."""
    paths = {kind: path for kind, path in {"gold": gold, "run": run, "catalog": catalog}.items() if path}
    if not paths or (unreviewed and not gold):
        raise InputError(
            "No file to export to was named",
            mend="Give --gold FILE" + ", --run FILE or --catalog FILE" * (not unreviewed),
        )
    if sum(same_file(one, other) for one in paths.values() for other in paths.values()) > len(paths):
        raise InputError("Two exports name the same file", mend="Give each a file of its own")
    store, exported, rows = open_turn_store(workspace), Exported(), {}
    readers = {
        "gold": lambda: _gold_rows(store, unreviewed, exported.warnings),
        "run": lambda: list(_run_rows(store)),
        "catalog": lambda: logged_tools(store),
    }
    for kind, path in paths.items():
        _check_replaceable(path, _ROLES[kind])
        rows[kind] = readers[kind]()
        if not rows[kind]:
            raise InputError(_IF_EMPTY[kind][0], mend=_IF_EMPTY[kind][1])
    for kind, path in paths.items():
        if kind == "run" or (kind == "gold" and path.suffix.lower() == ".jsonl"):
            content = b"".join(dump_json(row, indent=False) for row in rows[kind])
        else:
            content = dump_json({"queries" if kind == "gold" else "tools": rows[kind]})
        write_atomic(path, content, _ROLES[kind])
        exported.files[kind] = (path, len(rows[kind]))
    return exported


def _check_replaceable(path: Path, role: Role) -> None:
    """An earlier export may go. Gold that has labels from elsewhere may not."""
    guard = check_write(path, role)
    if role is Role.GOLD_EXPORT and path.is_file() and guard.recognise(path) is Role.GOLD:
        sources = {query.source for query in load_gold(path)}
        if not sources <= {*Origin, DRAFTED_SOURCE, UNREVIEWED_SOURCE}:
            problem = "This file holds gold queries that are not from logs, so it is not overwritten"
            raise InputError(problem, path=path, mend="Name another file")


def _gold_rows(store: TurnStore, unreviewed: bool, warnings: list[str]) -> list[dict[str, Any]]:
    queries = [gold_query_of(turn) for turn in store.each() if turn.status in REVIEWED]
    if unreviewed:
        answered = set(map(_question, queries))
        guesses = [
            replace(gold_query_of(turn, Label(Status.UNREVIEWED, turn.used)), source=UNREVIEWED_SOURCE)
            for turn in store.each()
            if turn.used and turn.status not in REVIEWED
        ]
        # A call must not contradict what a person said of the same question.
        guesses = [guess for guess in guesses if _question(guess) not in answered]
        queries += guesses
        if guesses:
            labels = counted(len(guesses), "label")
            warnings.append(f"No person has checked {labels}: they are what was called, which may be wrong.")
    warnings.append(GOLD_NOTICE)
    return [query.to_dict() for query in queries]


def _question(query: GoldQuery) -> tuple[object, ...]:
    return comparable(query.query), query.history


def _run_rows(store: TurnStore) -> Iterator[dict[str, Any]]:
    for turn in store.each():
        if turn.offered is not None:
            yield {"id": turn.id, "query": turn.query, "candidates": turn.offered}

"""What the logs show before any label, and whose fault the labelled turns were."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from sotu_tui.basics import Progress
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.ranker import tool_ranker
from sotu_tui.files.decoding import stamp
from sotu_tui.logs.store import Filter, TurnStore
from sotu_tui.logs.turn import REVIEWED, Finding, Origin, Turn, turn_id
from sotu_tui.operations.logs.catalog import has_log_catalog
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.retrievers.base import Request, Retriever
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import catalog_of, effective_settings
from sotu_tui.workspace.workspace import Workspace

NEVER_OFFERED, NEVER_CALLED = "never-offered", "never-called"
_SIGNS = {
    Finding.SEARCHED_AGAIN: "The agent searched again",
    Finding.CALL_FAILED: "A call failed",
    Finding.BAD_FEEDBACK: "Bad feedback",
    Finding.FIRST_CHOICE_NOT_OFFERED: "sotu's first choice was not offered",
}
_VERDICTS = {
    Finding.RIGHT_TOOL_NOT_OFFERED: ("The right tool was never offered", "Fix retrieval."),
    Finding.CHOSE_ANOTHER: ("Offered, but the model chose another", "Fix the descriptions or the prompt."),
    Finding.CALLED_NOTHING: ("Offered, but the model called nothing", ""),
    Finding.CALLED_NEEDLESSLY: ("No tool fits, but one was called", ""),
    Finding.CALLED_RIGHT_TOOL: ("The right tool was called", ""),
}
_NO_OFFERS = "The log does not say what was offered."
_BATCH = 2_000
_RANKED = 10  # with fewer, the slots of core tools could push the best match out


class ToolCount(NamedTuple):
    name: str
    turns: int
    where: Filter


@dataclass(frozen=True, slots=True)
class Row:
    key: str
    title: str
    count: int
    of: int  # 0 when the logs cannot tell, and `note` says why
    where: Filter | None  # its turns
    tools: list[ToolCount] = field(default_factory=list)  # when it counts tools, not turns
    is_reviewed: bool = False
    note: str = ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "finding": self.key,
            "title": self.title,
            "count": self.count if self.of else None,
            "of": self.of,
            "reviewed": self.is_reviewed,
            "note": self.note,
            "tools": [{"name": tool.name, "turns": tool.turns} for tool in self.tools],
        }


@dataclass(frozen=True, slots=True)
class Diagnosis:
    turns: int
    with_calls: int
    unreviewed: int
    rows: list[Row]

    def to_dict(self) -> dict[str, Any]:
        counts = {"turns": self.turns, "with_calls": self.with_calls, "unreviewed": self.unreviewed}
        return counts | {"findings": [row.to_dict() for row in self.rows]}


class _Counts:
    def __init__(self, turns: Iterable[Turn]) -> None:
        self.turns: Counter[str] = Counter()
        self.offered: Counter[str] = Counter()
        self.called: Counter[str] = Counter()
        self.first_choices: Counter[str | None] = Counter()
        for turn in turns:
            is_logged, is_reviewed = turn.origin in (Origin.LOG, Origin.SEARCH), turn.status in REVIEWED
            facts = {
                "all": True,
                "logged": is_logged,
                "from users": turn.origin is Origin.LOG,
                "with calls": bool(turn.called),
                "with offers": turn.offered is not None,
                "with scores": bool(turn.scores),
                "reviewed": is_reviewed,
                "judged": is_logged and is_reviewed,
                "undecided": is_logged and bool(turn.expected) and turn.verdict is None,
            }
            self.turns.update([*filter(facts.get, facts), *turn.findings])
            self.offered.update(turn.offered or ())
            self.called.update(turn.called)
            self.first_choices[turn.first_choice] += 1


def diagnose(workspace: Workspace, progress: Progress | None = None) -> Diagnosis:
    store, catalog = open_turn_store(workspace), catalog_of(workspace, Subject.TOOLS)
    if catalog and store.database.is_writable and (total := store.count()):
        _rank(workspace, catalog, store, lambda done, _: progress(done, total) if progress else None)
    counts = _Counts(store.each())
    turns = counts.turns
    rows = [_never_offered(workspace, catalog, counts), _never_called(counts), *_signs(catalog, turns)]
    return Diagnosis(
        turns["all"],
        turns["with calls"],
        turns["all"] - turns["reviewed"],
        (rows if turns["logged"] else []) + (_verdicts(turns) if turns["judged"] else []),
    )


def _never_offered(workspace: Workspace, catalog: Catalog | None, counts: _Counts) -> Row:
    """Its turns are those for which we would have put such a tool first."""
    row = Row(NEVER_OFFERED, "Tools never offered", 0, 0, None)
    if not counts.turns["with offers"]:
        return replace(row, note=_NO_OFFERS)
    if not catalog:
        return replace(row, note="There is no catalog.")
    offered = {catalog.resolve(name) for name in counts.offered}
    names = [tool.name for tool in catalog if tool.name not in offered]
    if not names and has_log_catalog(workspace):
        return replace(row, note="Only the log's tools are known. Name your catalog in sotu.toml.")
    tools = [ToolCount(name, counts.first_choices[name], Filter(first_choice=name)) for name in names]
    where = Filter(first_choice=tuple(names))
    return replace(row, count=len(names), of=len(catalog), where=where, tools=_most_first(tools))


def _never_called(counts: _Counts) -> Row:
    names = [name for name in counts.offered if name not in counts.called]
    tools = _most_first(ToolCount(name, counts.offered[name], Filter(offered=name)) for name in names)
    note = "" if counts.offered else _NO_OFFERS
    title = "Tools offered and never called"
    return Row(
        NEVER_CALLED, title, len(names), len(counts.offered), Filter(offered=tuple(names)), tools, note=note
    )


def _signs(catalog: Catalog | None, turns: Mapping[str, int]) -> list[Row]:
    cannot_tell = {
        Finding.BAD_FEEDBACK: "" if turns["with scores"] else "The log has no scores or feedback.",
        Finding.FIRST_CHOICE_NOT_OFFERED: (
            _NO_OFFERS if not turns["with offers"] else "" if catalog else "There is no catalog."
        ),
    }
    among = {Finding.BAD_FEEDBACK: "with scores", Finding.FIRST_CHOICE_NOT_OFFERED: "with offers"}
    rows = []
    for finding, title in _SIGNS.items():
        note = cannot_tell.get(finding, "")
        of = 0 if note else turns[among.get(finding, "from users")]
        rows.append(Row(finding, title, turns[finding], of, Filter(finding=finding), note=note))
    return rows


def _verdicts(turns: Mapping[str, int]) -> list[Row]:
    rows = [
        Row(
            finding,
            title,
            turns[finding],
            turns["judged"],
            Filter(finding=finding),
            [],
            True,
            advice * bool(turns[finding]),
        )
        for finding, (title, advice) in _VERDICTS.items()
    ]
    if undecided := turns["undecided"]:
        title = "The right tool was not called"
        rows.append(Row("undecided", title, undecided, turns["judged"], None, [], True, _NO_OFFERS))
    return rows


def _most_first(tools: Iterable[ToolCount]) -> list[ToolCount]:
    return sorted(tools, key=lambda tool: (-tool.turns, tool.name))


def _rank(workspace: Workspace, catalog: Catalog, store: TurnStore, progress: Progress) -> None:
    """Store our first choice for each new turn, and for all of them once the catalog or the weights change.

    It is the default ranker's, which needs no model and no approval.
    """
    settings = effective_settings(workspace).discovery
    settings = settings.model_copy(update={"ranker": type(settings)().ranker})
    files = (*workspace.catalog_paths, workspace.overlay_path, workspace.examples_path)
    version = turn_id(settings.model_dump_json(), *(str(path and stamp(path)) for path in files))
    is_current = store.ranked_with() == version
    waiting = (turn for turn in store.each() if not is_current or turn.first_choice is None)
    ranker, done = None, 0
    while batch := list(islice(waiting, _BATCH)):
        ranker = ranker or tool_ranker(catalog, settings)
        choices = ((turn, _first_choice(ranker, catalog, turn)) for turn in batch)
        store.set_first_choices({turn.id: name for turn, name in choices if name != turn.first_choice})
        done += len(batch)
        progress(done, 0)
    if not is_current:
        store.set_ranked_with(version)


def _first_choice(ranker: Retriever, catalog: Catalog, turn: Turn) -> str:
    """As the turn spells it, if the turn names it. Empty when nothing matches well."""
    ranking = ranker.rank(Request(turn.query, _RANKED, "autonomous", turn.history))
    if not ranking.names or not ranking.top_score or ranking.low_confidence:
        return ""
    first, spellings = ranking.names[0], (*(turn.offered or ()), *turn.called)
    if first in spellings:
        return first
    return next((name for name in spellings if catalog.resolve(name) == first), first)

"""A report's failures with their marks: filtered, grouped, and matched to the gold file as it is now."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.gold import SLICES, GoldQuery, GoldSet, comparable
from sotu_tui.evaluation.gold_names import with_own_names
from sotu_tui.evaluation.gold_reader import load_gold
from sotu_tui.evaluation.grouping import Group, group_failures
from sotu_tui.evaluation.report import Report
from sotu_tui.files.decoding import stamp
from sotu_tui.files.tables import fold_name
from sotu_tui.operations.labels.saving import Saved, correct_labels
from sotu_tui.operations.triage.marks import Mark, Marks, Status, mark_cases, read_marks, triage_path
from sotu_tui.operations.triage.recorded import as_recorded
from sotu_tui.search.folding import fold
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_items
from sotu_tui.workspace.reports import read_report
from sotu_tui.workspace.workspace import Workspace

Grouping = Literal["cause", "tool", "pair", "none"]
SLICE_NAMES = (*SLICES, "tool", "part")
Member = TypeVar("Member", Cause, Status)

_UNMARKED = Mark()
_FIXED_BY_TEXT = (
    Cause.CORE_CROWDING,
    Cause.ALIAS_GAP,
    Cause.SIMILAR_TOOL,
    Cause.TIED_AT_ZERO,
    Cause.JUST_BELOW_CUT,
    Cause.MULTI_TOOL,
)


@dataclass(frozen=True, slots=True)
class CaseFilter:
    cause: Cause | None = None
    slice: tuple[str, str] | None = None  # one of `SLICE_NAMES`, and its value
    status: Status | None = None
    text: str = ""  # every word must be in the id, query, tool names or note

    @property
    def reads_marks(self) -> bool:
        return bool(self.status or self.text)

    @classmethod
    def parse(cls, cause: str | None, slice_: str | None, status: str | None, text: str | None) -> Self:
        return cls(
            None if cause is None else parse_member(cause, Cause, "cause"),
            None if slice_ is None else parse_slice(*slice_.partition("=")[::2]),
            None if status is None else parse_member(status, Status, "status"),
            text or "",
        )

    @property
    def conditions(self) -> list[str]:
        """In words, but for the text."""
        slice_text = self.slice and f"{self.slice[0].replace('_', ' ')} {self.slice[1]}"
        return list(
            filter(None, [self.cause and self.cause.label, slice_text, self.status and self.status.label])
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"slice": self.slice and "=".join(self.slice)}


@dataclass
class Casebook:
    workspace: Workspace  # as the cases are replayed in it
    report: Report
    marks: Marks
    gold: Sequence[GoldQuery] | None  # None when there is no gold file, and the report's own rows stand in
    stale_note: str | None = None
    _searched: dict[tuple[str, str], str] = field(default_factory=dict)

    @property
    def subject(self) -> Subject:
        return self.report.subject

    @property
    def notes(self) -> list[str]:
        return list(filter(None, [self.report.sample_note, self.stale_note]))

    @cached_property
    def queries(self) -> Sequence[GoldQuery]:
        """What an edit is measured on."""
        return [case.gold for case in self.report.cases] if self.gold is None else self.gold

    @property
    def measuring_note(self) -> str | None:
        if self.gold is None and self.report.is_foreign:
            return "With no gold file, only the listed failures are measured: nothing can show as broken."
        return None

    def mark_of(self, case: ReportCase) -> Mark:
        return self.marks.get((case.id, case.query), _UNMARKED)

    def mark(self, case: ReportCase, *, status: Status | None = None, note: str | None = None) -> Mark:
        keys = [(case.id, case.query)]
        self.marks = mark_cases(self.workspace, self.subject, keys, status=status, note=note)
        return self.mark_of(case)

    def relabel(self, case: ReportCase, names: Sequence[str]) -> Saved:
        """Correct the case in the gold file. With no names it becomes a no-match query."""
        if self.gold is not None and self._in_gold(case) is None:
            path = self.workspace.gold_path(self.subject)
            raise InputError(
                f"The case '{case.id}' is not in this gold file", path=path, mend="Evaluate again"
            )
        return correct_labels(self.workspace, self.subject, case.id, names)

    def find(self, case_id: str) -> ReportCase:
        cases = self.report.cases
        if (case := next((case for case in cases if case.id == case_id), None)) is None:
            hint = did_you_mean(case_id, [case.id for case in self.report.failures[:5000]])
            raise InputError(f"The report has no case '{case_id}'", mend=hint or "'sotu failures' lists them")
        return case

    def query_now(self, case: ReportCase) -> GoldQuery:
        """The case with today's labels; as recorded, if the gold file does not have it."""
        now = self._in_gold(case) or case.gold
        return now if now.query else replace(now, query=case.query)  # qrels hold no text

    def worded_as(self, query: GoldQuery) -> Sequence[GoldQuery]:
        return self._by_text.get(comparable(query.query), ())

    def select(self, wanted: CaseFilter) -> list[ReportCase]:
        cases: Iterable[ReportCase] = self.report.failures
        if wanted.cause:
            cases = (case for case in cases if case.cause is wanted.cause)
        if wanted.slice:
            name, value = wanted.slice[0], wanted.slice[1].casefold()
            cases = (case for case in cases if value in map(str.casefold, _slice_values(case, name)))
        if wanted.status:
            cases = (case for case in cases if self.mark_of(case).status is wanted.status)
        if words := fold(wanted.text).split():
            cases = (case for case in cases if all(word in self._text_of(case) for word in words))
        return list(cases)

    def row(self, case: ReportCase) -> dict[str, Any]:
        mark = self.mark_of(case)
        own = {"ranks": case.ranks, "held_out": case.held_out, "leaked": case.leaked}
        return case.to_failure_dict() | own | {"status": mark.status.value, "note": mark.note}

    def to_dict(self, wanted: CaseFilter, by: Grouping) -> dict[str, Any]:
        cases = self.select(wanted)
        return {
            "format_version": 1,
            "subject": self.subject,
            "focus_k": self.report.focus_k,
            "failure_count": self.report.failure_count,
            "listed": len(self.report.failures),
            "stale": self.stale_note is not None,
            "notes": self.notes,
            "filter": wanted.to_dict(),
            "groups": [group.to_dict() for group in arrange(cases, by) if group.key],
            "failures": [self.row(case) for case in cases],
        }

    def _in_gold(self, case: ReportCase) -> GoldQuery | None:
        """Another system's ids may mean other queries here, so its cases must match in their text too."""
        found = self._by_id.get(case.id)
        return found if found and (found.query == case.query or not self.report.is_foreign) else None

    def _text_of(self, case: ReportCase) -> str:
        key = (case.id, case.query)
        if key not in self._searched:
            self._searched[key] = fold(" ".join([*key, *case.expected, case.wrong_top]))
        note = self.mark_of(case).note
        return f"{self._searched[key]} {fold(note)}" if note else self._searched[key]

    @cached_property
    def _by_id(self) -> dict[str, GoldQuery]:
        return {query.id: query for query in self.gold or ()}

    @cached_property
    def _by_text(self) -> dict[str, list[GoldQuery]]:
        texts = defaultdict(list)
        for query in self.queries:
            texts[comparable(query.query)].append(query)
        return texts


def open_casebook(workspace: Workspace, report: Report) -> Casebook:
    workspace = as_recorded(workspace, report)
    path = workspace.gold_path(report.subject)
    gold = _read_gold(path, stamp(path)) if path and path.exists() else None
    with suppress(InputError):  # a report can be read without its catalog
        gold = gold and with_own_names(gold, open_items(workspace, report.subject))
    marks = read_marks(triage_path(workspace, report.subject))
    return Casebook(workspace, report, marks, None if gold is None else gold.queries, report.stale_note())


def open_report(workspace: Workspace, subject: Subject) -> Report | None:
    """The workspace's report, if it has one. It is read again only when its file has changed."""
    path = workspace.report_path(subject)
    return read_report(path) if path and path.exists() else None


def arrange(cases: Sequence[ReportCase], by: Grouping) -> list[Group]:
    """Largest group first, and last the cases that fit none, with no key.

    A group starts with the cases that can get a proposal, and among those with the tool missed most.
    """
    groups = [] if by == "none" else group_failures(cases, by)
    alike = Counter(case.missing for case in cases)
    places = {missing: at for at, missing in enumerate(sorted(alike, key=lambda each: (-alike[each], each)))}
    for group in groups:
        group.cases.sort(key=lambda case: (not is_promising(case), case.held_out, places[case.missing]))
    grouped = {id(case) for group in groups for case in group.cases}
    rest = [case for case in cases if id(case) not in grouped]
    return [*groups, Group((), rest)] if rest else groups


def group_title(group: Group, by: Grouping) -> str:
    if by == "cause" and group.key:
        return Cause(group.key[0]).label
    return " lost to ".join(group.key) or "others"


def is_promising(case: ReportCase) -> bool:
    """Whether its own words are likely to fix it, which makes it a good case to start with."""
    return case.cause in _FIXED_BY_TEXT and not (case.held_out or case.leaked or case.history)


def slice_counts(cases: Iterable[ReportCase]) -> list[tuple[tuple[str, str], int]]:
    """Every slice that these cases fall in, by name, the largest first."""
    counts = Counter(
        (name, value) for case in cases for name in SLICE_NAMES for value in _slice_values(case, name)
    )
    return sorted(counts.items(), key=lambda entry: (SLICE_NAMES.index(entry[0][0]), -entry[1], entry[0]))


def ranks_text(case: ReportCase) -> str:
    return ", ".join(f"{name} (rank {rank})" if rank else name for name, rank in case.ranks.items())


def parse_member(text: str, members: type[Member], noun: str) -> Member:
    """A cause or a status, by its name or its label."""
    for member in members:
        if fold_name(text) in (fold_name(member), fold_name(member.label)):
            return member
    mend = did_you_mean(text, members) or f"Use one of: {', '.join(members)}"
    raise InputError(f"'{text}' is not a {noun}", mend=mend)


def parse_slice(name: str, value: str) -> tuple[str, str]:
    """`name` is a slice's name, or that of its gold field."""
    names = {fold_name(spelling): own for own in SLICE_NAMES for spelling in (own, SLICES.get(own, own))}
    if fold_name(name) not in names or not value.strip():
        mend = f"Write NAME=VALUE, where NAME is one of: {', '.join(SLICE_NAMES)}"
        raise InputError(f"'{name}' with '{value}' is not a slice", mend=mend)
    return names[fold_name(name)], value.strip()


def _slice_values(case: ReportCase, name: str) -> tuple[str, ...]:
    if name == "tool":
        return case.expected
    if name == "part":
        return ("held-out" if case.held_out else "tuning",)
    value = case.gold.slice_value(name)
    return (value,) if value else ()


@lru_cache(maxsize=2)
def _read_gold(path: Path, version: object) -> GoldSet:
    return load_gold(path)

"""The changes open to a user, by their effect on queries that none of them was made from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from sotu_tui.basics import Progress
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.outcomes import run_queries
from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.statistics import MIN_SAMPLE, SIGNIFICANCE
from sotu_tui.files.wording import counted
from sotu_tui.operations.fixing.edits import describe
from sotu_tui.operations.fixing.effect import BeforeAfter, QueryResult, Tally, metric_name
from sotu_tui.operations.fixing.tune import TUNED_KINDS, Tuned, significance, tune
from sotu_tui.operations.fixing.whatif import WhatIf, progress_of_stage, result_of
from sotu_tui.operations.our_rankers import NOT_DOWNLOADED, open_ours, why_not_ready, worth_trying
from sotu_tui.retrievers.budget import within_budget
from sotu_tui.retrievers.rankers import RANKERS
from sotu_tui.workspace.assembly import edit_kinds
from sotu_tui.workspace.workspace import Workspace

Effort = Literal["quick", "full", "download"]
_MOST_QUICK_QUERIES = 1000
_MOST_QUICK_ITEMS = 5000


@dataclass(frozen=True, slots=True)
class Lever:
    kind: str  # "ranker", "k", or a kind of edit
    change: str
    value: str | int = ""  # the ranker's name, or K
    tally: Tally | None = None  # None when it was not measured
    note: str = ""  # what it costs, or why it was not measured
    is_clear: bool = False  # the paired test finds it unlikely to be chance
    tuned: Tuned | None = None

    @property
    def needs_download(self) -> bool:
        return self.note == NOT_DOWNLOADED

    @property
    def verdict(self) -> str:
        if self.tally is None:
            return "not measured"
        if self.is_clear:
            return "a real gain" if self.tally.net > 0 else "a real loss"
        return "could be chance" if self.tally.net else "no gain"

    def to_dict(self) -> dict[str, Any]:
        figures = {"effect": self.tally and self.tally.to_dict(), "verdict": self.verdict, "note": self.note}
        return {"kind": self.kind, "change": self.change, "value": self.value or None} | figures


@dataclass(frozen=True, slots=True)
class Levers:
    ranked: Sequence[Lever]  # the largest gain first, and the unmeasured last
    k: int
    metric: str
    judged_on: str

    def to_dict(self) -> dict[str, Any]:
        return {"k": self.k, "judged_on": self.judged_on, "levers": [each.to_dict() for each in self.ranked]}


def find_levers(
    workspace: Workspace, report: Report, effort: Effort, progress: Progress | None = None
) -> Levers:
    """`report` must be of today's files. A quick look costs little beside the evaluation that made it."""
    finder = _Finder(workspace, report, effort)
    steps = finder.steps() if finder.cases else []
    levers = [step(progress_of_stage(progress, number, len(steps))) for number, step in enumerate(steps)]
    levers.sort(key=lambda lever: -lever.tally.net if lever.tally else float("inf"))
    unchanged = finder.pairs(finder.before)
    count = len(finder.cases)
    judged_on = (
        f"the {counted(count, 'query', 'queries')} that no fix came from"
        if finder.is_small
        else f"{count:,} held-out queries"
    )
    return Levers(levers, report.focus_k, metric_name(unchanged, report.focus_k), judged_on)


class _Finder:
    def __init__(self, workspace: Workspace, report: Report, effort: Effort) -> None:
        self._workspace, self._report, self._effort = workspace, report, effort
        self._subject, self._k = report.subject, report.focus_k
        self._answered = [case for case in report.cases if case.expected or case.gold.forbidden]
        self.is_small = sum(case.held_out for case in self._answered) < MIN_SAMPLE
        self.cases: list[ReportCase] = [
            case for case in self._answered if not case.leaked and (case.held_out or self.is_small)
        ]
        self.before = self._at(self._k)

    def steps(self) -> list[Callable[[Progress | None], Lever]]:
        workspace, subject, report = self._workspace, self._subject, self._report
        steps = [partial(self._larger_k, k) for k in sorted(report.ks) if k > self._k][:1]
        if all(case.query for case in self.cases):
            rankers = worth_trying(workspace, subject, report.settings.get("ranker"))
            steps += [partial(self._ranker, name) for name in rankers]
        kinds = [kind for kind in TUNED_KINDS if kind in edit_kinds(workspace, subject)]
        needs_several = any(case.require_all_primary and case.expected[1:] for case in self._answered)
        return [
            *steps,
            *(partial(self._tuned, kind) for kind in kinds if kind != "companion" or needs_several),
        ]

    def pairs(self, after: Sequence[QueryResult]) -> list[BeforeAfter]:
        return [
            BeforeAfter(*pair, held_out=True, leaked=False) for pair in zip(self.before, after, strict=True)
        ]

    def _at(self, k: int) -> list[QueryResult]:
        return [result_of(case.placement_at(k), case.gold, k) for case in self.cases]

    def _larger_k(self, k: int, _: Progress | None) -> Lever:
        now, then = (self._report.by_k[str(each)].get("avg_schema_tokens") for each in (self._k, k))
        cost = f"{then - now:+,.0f} tokens per query" if now and then else ""
        return self._measured(Lever("k", f"K = {k}", k, note=cost), Tally.of(self.pairs(self._at(k))))

    def _ranker(self, name: str, progress: Progress | None) -> Lever:
        is_ours = self._report.settings.get("ranker")
        lever = Lever("ranker", f"{'the' if is_ours else 'sotu’s'} {name} ranker", name)
        if (reason := why_not_ready(self._workspace, name)) and (reason, self._effort) != (
            NOT_DOWNLOADED,
            "download",
        ):
            return replace(lever, note=reason)
        if self._effort == "quick" and (RANKERS[name].uses_models or len(self.cases) > _MOST_QUICK_QUERIES):
            return lever
        with open_ours(self._workspace, self._subject, name) as retriever:
            if self._effort == "quick" and len(retriever.items or ()) > _MOST_QUICK_ITEMS:
                return lever
            retriever.prepare(progress_of_stage(progress, 0, 2))
            queries = [case.gold for case in self.cases]
            offering = within_budget(retriever, self._report.budget)
            outcomes = run_queries(offering, queries, [self._k], progress=progress_of_stage(progress, 1, 2))
        after = [result_of(outcome.placement(self._k), outcome.query, self._k) for outcome in outcomes]
        return self._measured(lever, Tally.of(self.pairs(after)))

    def _tuned(self, kind: str, progress: Progress | None) -> Lever:
        lever = Lever(kind, f"{kind}s")
        if self._effort == "quick":
            return lever
        gold = (case.gold for case in self._answered)
        with WhatIf(self._workspace, self._subject, gold, self._k, self._report) as whatif:
            tuned = tune(
                whatif, kinds=[kind], seed=self._workspace.settings.evaluation.seed, progress=progress
            )
        if not tuned.edits:
            return replace(lever, tally=tuned.effect.judged, note="tuning found none")
        return self._measured(replace(lever, change=describe(tuned.edits), tuned=tuned), tuned.effect.judged)

    def _measured(self, lever: Lever, tally: Tally) -> Lever:
        test = significance(tally, self._workspace.settings.evaluation.seed)
        return replace(lever, tally=tally, is_clear=bool(test and test.p_value < SIGNIFICANCE))


def follow_up(command: str, workspace: Workspace, report: Report) -> str:
    """With the flags that make it measure what the report did."""
    budget = f" --budget {report.budget}" if report.budget else ""
    return f"{workspace.sources.command(command)} --k {report.focus_k}{budget}"


def how_to_pull(lever: Lever, workspace: Workspace, report: Report) -> str:
    """In words or as a command, for a lever that gains."""
    subject = report.subject
    if lever.tuned:
        return f"{follow_up('tune', workspace, report)} --only {lever.kind} --apply"
    if lever.kind == "k":
        return f"offer {lever.value} {subject.plural} in place of {report.focus_k}"
    if not report.settings.get("ranker"):
        return f"rank with sotu's {lever.value} ranker in place of yours (see the Python API)"
    if workspace.root is None:
        return f"add --ranker {lever.value}"
    return f'set ranker = "{lever.value}" under [{subject.section}] in sotu.toml'

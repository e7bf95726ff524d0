"""An analysis on screen: the verdict with both privacy flags, the requirements, and the evidence used."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text
from textual.containers import Container, Vertical

from sotu_tui.career.analysis import Finding
from sotu_tui.career.context import ContextEntry
from sotu_tui.operations.memory_analysis import Analysed, AnalysisRequest
from sotu_tui.ui.screens.memory.rows import Row, detail_lines
from sotu_tui.ui.text import Piece, bar, fit, heading, joined, line
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_panel import TextPanel

if TYPE_CHECKING:
    from sotu_tui.runs.results import TaskResult

_MARKS = {"met": ("✓", "good"), "partial": ("~", "warn"), "missing": ("✗", "bad")}


class AnalysisView:
    def __init__(self) -> None:
        self.analysed: Analysed | None = None
        self.request: AnalysisRequest | None = None
        self.verdict = TextPanel("Analysis", focusable=False, id="verdict")
        self.list: LineList[Finding | ContextEntry | TaskResult] = LineList(
            "Requirements and evidence",
            self._row,
            on_select=self._explain,
            on_choose=lambda _: self.grounds.focus(),
            id="requirements",
        )
        self.grounds = TextPanel("Grounds", id="grounds")
        self.container = Vertical(
            self.verdict, Container(self.list, self.grounds, id="findings"), id="analysing"
        )
        self.container.display = False

    def show(self, request: AnalysisRequest, analysed: Analysed) -> None:
        self.request, self.analysed = request, analysed
        analysis = analysed.analysis
        cited = analysis.cited_refs
        groups: dict[str, list[Finding] | list[ContextEntry] | list[TaskResult]] = {
            "explanation": [analysed.explanation] if analysed.explanation else [],
            "missing": analysis.missing,
            "matched": analysis.matched,
            "evidence used": [entry for entry in analysis.context.entries if entry.ref in cited],
            "retrieved, not cited": [entry for entry in analysis.context.entries if entry.ref not in cited],
        }
        rows: list[Finding | ContextEntry | TaskResult] = []
        separators: dict[int, Piece] = {}
        for label, members in groups.items():
            if members:
                separators[len(rows)] = f"{label}: {len(members)}"
                rows += members
        self.verdict.label(analysis.role or "Analysis", note=f"{request.resume.name} · {request.job.name}")
        self.verdict.show(list(_verdict_lines(analysed)))
        self.list.show(rows, index=0, separators=separators)

    def _row(self, row: "Finding | ContextEntry | TaskResult", width: int) -> Text:
        if isinstance(row, Finding):
            remembered = any(claim.ref != "resume" for claim in row.verdict.claims)
            notes = fit(("memory" if remembered else "", "info"), 7)
            need = fit(("required" if row.required else "optional", "muted"), 8)
            return fit(
                line(" ", _MARKS[row.verdict.status], " ", need, " ", notes, "  ", row.requirement), width
            )
        if isinstance(row, ContextEntry):
            return fit(line("   ", fit((row.kind.replace("_", " "), "muted"), 16), "  ", row.title), width)
        return fit(f"   {row.provider_used} ({row.model_used}){', a fallback' * row.fallback_used}", width)

    def _explain(self, row: "Finding | ContextEntry | TaskResult | None") -> None:
        if isinstance(row, Finding):
            self.grounds.show(lambda width: _finding_lines(row, width))
        elif isinstance(row, ContextEntry):
            self.grounds.show(lambda width: _entry_lines(row, width))
        elif row is not None:
            self.grounds.show(lambda width: _explanation_lines(row, width))


def _verdict_lines(analysed: Analysed) -> Iterator[Piece]:
    analysis = analysed.analysis
    facts: list[Piece] = [
        line((f"{analysis.score}", "strong"), (" of 100 ", "muted"), bar(analysis.score / 100, 10)),
        (analysis.recommendation.replace("_", " "), "strong"),
    ]
    facts += [(f"{analysis.score_without_memory} without memory", "muted")] if analysis.use_memory else []
    yield joined(facts)
    used: Piece = ("on", "good") if analysis.use_memory else ("off", "warn")
    sent: Piece = ("ON, the retrieved summary", "warn") if analysis.send_context else ("off", "good")
    yield joined([line("Use memory: ", used), line("Send context to the provider: ", sent)])


def _finding_lines(finding: Finding, width: int) -> Iterator[Piece]:
    yield finding.requirement, "strong"
    yield line(_MARKS[finding.verdict.status], " ", finding.verdict.reason)
    for claim in finding.verdict.claims:
        yield from ("", heading(claim.ref, width), claim.text)


def _entry_lines(entry: ContextEntry, width: int) -> Iterator[Piece]:
    if not entry.is_own_fact:
        yield "Context only: this kind of item is never counted as a skill.", "warn"
    if entry.evidence:
        yield from detail_lines(Row(entry.evidence.item, entry.evidence), width)


def _explanation_lines(result: "TaskResult", width: int) -> Iterator[Piece]:
    if result.fallback_used:
        yield f"A fallback: {result.provider_requested} gave no usable answer ({result.error_type}).", "warn"
    yield ("Memory was sent." if result.context_sent else "No memory left this machine."), "muted"
    for name, value in result.output.items():
        if values := value if isinstance(value, list) else [value] * bool(value):
            yield from ("", heading(name.replace("_", " ").capitalize(), width))
            yield from map(str, values)
    if struck := [claim for claim in result.claims if claim.struck]:
        yield from ("", heading("Struck by the guards", width))
        yield from (claim.text for claim in struck)

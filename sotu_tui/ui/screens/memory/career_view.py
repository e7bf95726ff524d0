"""The career side on screen: an analysis with both privacy flags and its evidence, and the dialogs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text
from textual.containers import Container, Vertical

from sotu_tui.career.analysis import Finding
from sotu_tui.career.context import ContextEntry
from sotu_tui.errors import InputError
from sotu_tui.memory.items import MemoryItem
from sotu_tui.operations.memory_analysis import Analysed, default_document
from sotu_tui.ui.dialogs import Choice, Confirm, Dialog, Pick, Prompt
from sotu_tui.ui.paths import typed_path
from sotu_tui.ui.screens.memory.career_model import CareerModel
from sotu_tui.ui.screens.memory.rows import EvidenceRow, detail_lines
from sotu_tui.ui.text import Piece, bar, fit, heading, joined, line
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_panel import TextPanel

if TYPE_CHECKING:
    from sotu_tui.runs.results import TaskResult

_MARKS = {"met": ("✓", "good"), "to_check": ("?", "warn"), "missing": ("✗", "bad")}
_PROVIDERS = {
    "local": "nothing leaves this machine",
    "openai": "gets the résumé and the posting",
    "gemini": "gets the résumé and the posting",
}


class CareerView:
    def __init__(self, model: CareerModel, ask: Callable[[Dialog], object]) -> None:
        self.model, self._ask = model, ask
        self._drawn: Analysed | None = None
        self._answered: Finding | None = None
        self.verdict = TextPanel("Analysis", focusable=False, id="verdict")
        self.list: LineList[Finding | ContextEntry | TaskResult] = LineList(
            "Requirements and evidence",
            self._row,
            on_select=self._explain,
            on_choose=lambda _: self.grounds.focus(),
            id="requirements",
        )
        self.grounds = TextPanel("Why", id="grounds")
        self.container = Vertical(
            self.verdict, Container(self.list, self.grounds, id="findings"), id="analysing"
        )
        self.container.display = False

    @property
    def to_rate(self) -> tuple[MemoryItem, str] | None:
        entry, analysed = self.list.selected, self.model.analysed
        if isinstance(entry, ContextEntry) and entry.evidence and analysed:
            return entry.evidence.item, analysed.analysis.role
        return None

    def can_met(self) -> bool:
        return self.model.search.is_covered and isinstance(self.list.selected, Finding)

    can_not_met = can_met

    def action_met(self) -> None:
        self._settle(is_met=True)

    def action_not_met(self) -> None:
        self._settle(is_met=False)

    def _settle(self, *, is_met: bool) -> None:
        if isinstance(finding := self.list.selected, Finding):
            self._answered = finding
            self.model.settle(finding.question, is_met)

    def action_analyse(self) -> None:
        resume, job = (
            default_document(self.model.screen.workspace, name) for name in ("resume.md", "job.md")
        )
        if self.model.request:
            self.model.analyse(self.model.request)
        elif resume and job:
            self.model.compare(resume, job)
        else:
            self.action_documents()

    def action_documents(self) -> None:
        last, hint = self.model.request, "A text, Markdown, PDF or Word file."
        usual = last.resume if last else default_document(self.model.screen.workspace, "resume.md")

        def ask_for_job(typed: str) -> None:
            compare = partial(self.model.compare, _existing(typed))
            prompt = Prompt("Job posting", lambda job: compare(_existing(job)), hint=hint, paths=True)
            self.container.call_next(self._ask, prompt)

        self._ask(Prompt("Résumé", ask_for_job, value=str(usual or ""), hint=hint, paths=True))

    def action_provider(self) -> None:
        if request := self.model.request:
            memory = ", and the retrieved summary" if request.send_context else ", but no memory"
            choices = [
                Choice(name, name, note + memory * (name != "local")) for name, note in _PROVIDERS.items()
            ]
            self._ask(Pick("Explain with", choices, partial(self.model.analyse, request)))

    def action_ingest(self) -> None:
        hint = "Text, Markdown, PDF or Word. Its facts stay unconfirmed until you confirm them."
        self._ask(
            Prompt(
                "Résumé to ingest", lambda typed: self.model.ingest(_existing(typed)), hint=hint, paths=True
            )
        )

    def action_profile(self) -> None:
        def confirm(profile: dict[str, object], save: Callable[[], None]) -> None:
            lines: list[Piece] = [
                line(
                    (f"{name.replace('_', ' ')}:  ", "muted"),
                    "; ".join(value) if isinstance(value, list) else str(value),
                )
                for name, value in profile.items()
            ]
            self._ask(Confirm("Save this profile?", lines, save))

        self.model.offer_profile(confirm)

    def draw(self) -> None:
        request, analysed = self.model.request, self.model.analysed
        if request is None or analysed is None or analysed is self._drawn:
            return
        before, self._drawn, analysis = self._drawn, analysed, analysed.analysis
        cited = analysis.cited_refs
        groups: dict[str, list[Finding] | list[ContextEntry] | list[TaskResult]] = {
            "explanation": [analysed.explanation] if analysed.explanation else [],
            "to check": analysis.to_check,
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
        answered, self._answered = self._answered, None
        index = _after_answer(rows, before.analysis.to_check, answered) if before and answered else 0
        self.list.show(rows, index=index, separators=separators)

    def _row(self, row: "Finding | ContextEntry | TaskResult", width: int) -> Text:
        if isinstance(row, Finding):
            remembered = any(claim.ref != "resume" for claim in row.verdict.claims)
            notes = fit(("you" if row.is_answered else "memory" if remembered else "", "info"), 7)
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


def _after_answer(rows: Sequence[object], checks: Sequence[Finding], answered: Finding) -> int:
    """The row of the next open check, so that one that was skipped is not answered by the next key."""
    places = {row.question: at for at, row in enumerate(rows) if isinstance(row, Finding)}
    later = checks[checks.index(answered) + 1 :] if answered in checks else ()
    return next((places[one.question] for one in (*later, answered) if one.question in places), 0)


def _existing(typed: str) -> Path:
    if not (path := typed_path(typed)).is_file():
        raise InputError("No such file", path=path, mend="Check the path")
    return path


def _verdict_lines(analysed: Analysed) -> Iterator[Piece]:
    analysis = analysed.analysis
    facts: list[Piece] = [
        line((f"{analysis.score}", "strong"), (" of 100 ", "muted"), bar(analysis.score / 100, 10)),
        (analysis.recommendation.replace("_", " "), "strong"),
    ]
    low, high = analysis.score_range
    facts += [(f"could be {low} to {high}", "warn")] if low != high else []
    if analysis.use_memory and analysis.score_without_memory != analysis.score:
        facts.append((f"{analysis.score_without_memory} without memory", "muted"))
    yield joined(facts)
    used: Piece = ("on", "good") if analysis.use_memory else ("off", "warn")
    sent: Piece = ("ON, the retrieved summary", "warn") if analysis.send_context else ("off", "good")
    yield joined([line("Use memory: ", used), line("Send context to the provider: ", sent)])
    if analysis.capped_by:
        yield f"Capped because {analysis.capped_by}.", "warn"


def _finding_lines(finding: Finding, width: int) -> Iterator[Piece]:
    yield finding.requirement, "strong"
    yield line(_MARKS[finding.verdict.status], " ", finding.verdict.reason)
    for claim in finding.verdict.claims:
        yield from ("", heading(claim.ref, width), claim.text)


def _entry_lines(entry: ContextEntry, width: int) -> Iterator[Piece]:
    if not entry.is_own_fact:
        yield "This item is background only, and is not counted as a skill.", "warn"
    if entry.evidence:
        yield from detail_lines(EvidenceRow(entry.evidence.item, entry.evidence), width)


def _explanation_lines(result: "TaskResult", width: int) -> Iterator[Piece]:
    if result.fallback_used:
        yield f"A fallback: {result.provider_requested} gave no usable answer ({result.error_type}).", "warn"
    yield ("Memory was sent." if result.context_sent else "No memory left this machine."), "muted"
    for name, value in result.output.items():
        if values := value if isinstance(value, list) else [value] * bool(value):
            yield from ("", heading(name.replace("_", " ").capitalize(), width))
            yield from map(str, values)
    if unverified := [claim for claim in result.claims if claim.verdict == "unverified"]:
        yield from ("", heading("Unverified: not facts", width))
        yield from (f"{claim.text} ({claim.reason})" for claim in unverified)
    if struck := [claim for claim in result.claims if claim.struck]:
        yield from ("", heading("Removed as unsupported", width))
        yield from (claim.text for claim in struck)

"""The Evaluation screen."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import ComposeResult

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.compare import Comparison, compare_reports
from sotu_tui.evaluation.report import Report
from sotu_tui.operations.triage.latest import can_evaluate
from sotu_tui.retrievers.rankers import ranker_names
from sotu_tui.ui.dialogs import Choice, Pick
from sotu_tui.ui.meanings import Meaning, of_metrics, of_words
from sotu_tui.ui.model_download import when_model_is_agreed
from sotu_tui.ui.navigation import OpenFailures, OpenQuery
from sotu_tui.ui.screens.evaluation.choosing import ask_for_baseline, ask_for_threshold, offer_calibration
from sotu_tui.ui.screens.evaluation.comparison import ComparisonView
from sotu_tui.ui.screens.evaluation.confidence import ConfidenceView
from sotu_tui.ui.screens.evaluation.experiments import ExperimentsView
from sotu_tui.ui.screens.evaluation.headline import advice_on_k, headline, provenance
from sotu_tui.ui.screens.evaluation.sweep import SweepView
from sotu_tui.ui.screens.report_pane import ReportPane
from sotu_tui.ui.text import Piece, fit, joined, line
from sotu_tui.ui.widgets.text_panel import TextPanel
from sotu_tui.workspace.assembly import can_rank, capabilities, open_calibration
from sotu_tui.workspace.locate import with_ranker
from sotu_tui.workspace.reports import baselines, describe_baseline, read_report

_VIEWS = ("Sweep", "Compare", "Confidence", "Experiments")
_INJECTED_SHARE = 0.25


class EvaluationPane(ReportPane):
    """Which K should you use, and did your change help? Each evaluation keeps the report that it replaces,
    and the Compare view shows how the two differ.
    """

    def __init__(self) -> None:
        super().__init__()
        self.report: Report | None = None
        self.baseline: Path | None = None  # the user's choice; otherwise the report before this one
        self.headline = TextPanel(boxed=False, focusable=False, id="headline")
        self.tabs = TextPanel(boxed=False, focusable=False, id="views")
        self.nothing = TextPanel("Evaluation", classes="view")
        self.sweep, self.comparison = SweepView(), ComparisonView()
        self.confidence, self.experiments = ConfidenceView(), ExperimentsView()
        self.views = (self.sweep, self.comparison, self.confidence, self.experiments)
        self.view_index = 0
        self._headline: list[Piece] = []

    def compose(self) -> ComposeResult:
        yield from (self.tabs, self.headline, self.nothing, *self.views)

    def place(self) -> dict[str, Any]:
        return {"subject": self.subject, "view": self.view_index}

    def restore(self, place: Mapping[str, Any]) -> None:
        super().restore(place)
        self._show_view(place["view"] if place.get("view") in range(len(_VIEWS)) else 0)

    def reload(self) -> None:
        workspace, subject, reports = self.workspace, self.subject, self.reports

        def load(progress: Progress) -> tuple[Report | None, str | None]:
            report = reports.get(workspace, subject, progress)
            return report, report.stale_note() if report else None

        def failed(error: InputError) -> None:
            if self.report:
                self.complain(f"{error} The last version that loaded is still in use.")
            self._show_nothing(str(error))

        self.nothing.show([], empty="Reading the report…")
        self.work("load", load, self._show, label="Reading", failed=failed, cancelled=self._show_nothing)

    def layout_changed(self) -> None:
        self.sweep.main.label(note=(f"{self.key_of('next_panel', 'app')} slices" * self.narrow, "muted"))

    def under_cursor(self) -> Iterator[Meaning]:
        view = self.views[self.view_index]
        if view is self.confidence:
            yield from of_words("no-match", "Brier", "ECE")
        elif view is self.comparison:
            yield from of_metrics(self.comparison.shown_metrics)
        else:
            yield from of_metrics(self.sweep.shown_metrics if self.current is self.sweep.main else ["recall"])
        yield from of_words(
            "K", "held out", *["leaked"] * bool(self.report and self.report.leakage.leaked_queries)
        )

    def can_run(self) -> bool:
        return can_evaluate(self.workspace, self.subject)

    def action_run(self) -> None:
        self._evaluate()

    def can_levers(self) -> bool:
        return self.report is not None

    def action_levers(self) -> None:
        from sotu_tui.ui.screens.lever_list import show_levers

        assert self.report
        show_levers(self, self.report)

    def can_ranker(self) -> bool:
        return self.can_run() and capabilities(self.workspace, self.subject).take_edits

    def action_ranker(self) -> None:
        choices = [Choice(name, name) for name in ranker_names(self.subject)]

        def evaluate(ranker: str) -> None:
            when_model_is_agreed(self, ranker, lambda: self._evaluate(ranker))

        self.ask(Pick("Evaluate once with", choices, evaluate))

    def action_subject(self) -> None:
        for slot in ("load", "evaluate", "compare"):
            self.cancel_work(slot)
        self.subject = self.other_subject
        self.report = self.baseline = None
        self._show_view(self.view_index)
        self.reload()

    def can_next_view(self) -> bool:
        return self.report is not None

    can_previous_view = can_next_view

    def action_next_view(self) -> None:
        self._show_view(self.view_index + 1)

    def action_previous_view(self) -> None:
        self._show_view(self.view_index - 1)

    def action_sweep_view(self) -> None:
        self._show_view(0)

    def action_compare_view(self) -> None:
        self._show_view(1)

    def action_confidence_view(self) -> None:
        self._show_view(2)

    def action_experiments_view(self) -> None:
        self._show_view(3)

    def can_axis(self) -> bool:
        return self.sweep.display and self.sweep.has_tokens

    def action_axis(self) -> None:
        self.sweep.by_tokens = not self.sweep.by_tokens
        self.sweep.draw_chart()

    def can_focus_k(self) -> bool:
        focus = self.report.focus_k if self.report else None
        return (
            self.current is self.sweep.main
            and self.sweep.main.selected not in (None, focus)
            and self.can_run()
        )

    def action_focus_k(self) -> None:
        self._evaluate(focus_k=self.sweep.main.selected)

    def can_open_slice(self) -> bool:
        return self.current is self.sweep.slices and self.sweep.slices.selected is not None

    def action_open_slice(self) -> None:
        if row := self.sweep.slices.selected:
            self.go(OpenFailures(self.subject, slice=(row.name, row.value)))

    def can_open_query(self) -> bool:
        return self._selected_id() is not None

    def action_open_query(self) -> None:
        wanted = self._selected_id()
        if self.report and (case := next((case for case in self.report.cases if case.id == wanted), None)):
            k, gold = self.report.focus_k, case.gold
            self.go(
                OpenQuery(self.subject, gold.query, gold.history, gold.mode, k, gold.primary, gold.filters)
            )

    def can_baseline(self) -> bool:
        return self.comparison.display

    def action_baseline(self) -> None:
        ask_for_baseline(self, self.subject, self._compare)

    def can_threshold(self) -> bool:
        return self.confidence.display and self.can_run()

    def action_threshold(self) -> None:
        ask_for_threshold(self, self.subject)

    def can_use_threshold(self) -> bool:
        return self.can_threshold() and self.confidence.main.selected is not None

    def action_use_threshold(self) -> None:
        if row := self.confidence.main.selected:
            offer_calibration(self, self.subject, row.threshold)

    def can_typo(self) -> bool:
        return self.experiments.display and self.can_run()

    can_inject_typos = can_adaptive = can_typo

    def action_typo(self) -> None:
        self._experiment("typo")

    def action_inject_typos(self) -> None:
        self._experiment("typo", inject_typos=_INJECTED_SHARE)

    def action_adaptive(self) -> None:
        self._experiment("adaptive-k")

    def _experiment(self, name: str, **changes: Any) -> None:
        """The one that is already on show is run again too, so that both stay."""
        done = self.report and self.report.experiments
        shown = {"typo": done and done.typo, "adaptive-k": done and done.adaptive_k}
        self._evaluate(experiments=[each for each in shown if each == name or shown[each]], **changes)

    def _evaluate(self, ranker: str | None = None, **changes: Any) -> None:
        workspace = with_ranker(self.workspace, self.subject, ranker) if ranker else self.workspace
        self.evaluate(workspace, self.report, **changes)

    def _compare(self, chosen: Path | None = None) -> None:
        if self.report is None:
            return
        report, seed = self.report, self.workspace.settings.evaluation.seed
        unsaved = self.reports.earlier(self.workspace, self.subject)
        kept = None if unsaved else next(iter(baselines(self.workspace, self.subject)), None)
        path = chosen or self.baseline or kept

        def compare(_: Progress) -> Comparison:
            if (baseline := read_report(path) if path else unsaved) is None:
                run, pick = self.key_of("run"), self.key_of("baseline")
                again = f", or change something and press {run}" if self.can_run() else ""
                mend = f"Pick one with {pick}{again}"
                raise InputError("There is no earlier report yet", mend=mend)
            return compare_reports(baseline, report, seed=seed)

        def show(comparison: Comparison) -> None:
            self.baseline = chosen or self.baseline
            self.comparison.show(comparison, describe_baseline(path) if path else "the last run")

        self.work(
            "compare",
            compare,
            show,
            label="Comparing",
            failed=lambda error: self.comparison.show_nothing(str(error)),
        )

    def _selected_id(self) -> str | None:
        if self.current is self.comparison.main and (pair := self.comparison.main.selected):
            return pair[1].id
        correction = self.experiments.main.selected
        return correction.id if self.current is self.experiments.main and correction else None

    def _show(self, loaded: tuple[Report | None, str | None]) -> None:
        report, stale_note = loaded
        self.report = report
        if report is None:
            self._show_nothing()
            self._show_view(self.view_index)
            return
        if "failures" not in self.workbench.panes and self.subject == self.workspace.subject:
            self.workbench.badges["failures"] = f"{report.failure_count:,}"
        self._headline = list(headline(report, stale_note, self.key_of("run") if self.can_run() else None))
        self.sweep.show(report)
        self.experiments.show(report, self.key_of if self.can_run() else None)
        self._show_view(self.view_index)
        calibration = open_calibration(self.workspace, self.subject)
        self.confidence.show(report, calibration.threshold if calibration else None)

    def _show_nothing(self, problem: str = "") -> None:
        key, ranked = self.key_of("open", "app"), self.subject.source_role
        has_gold = self.workspace.gold_path(self.subject) is not None
        if self.can_run():
            step = f"Press {self.key_of('run')} to evaluate the gold queries."
        elif has_gold == can_rank(self.workspace, self.subject):
            step = f"Open one with {key}, or start with: sotu --{ranked} FILE --gold gold.json"
        elif has_gold:
            step = f"The gold queries need something to rank. Add a {ranked} with {key}, or use --retriever."
        else:
            step = f"A report needs gold queries. Add a file of them with {key}."
        state = problem or f"There is no report on {self.subject} yet."
        self.nothing.show([], empty=[(state, "strong text"), "", step])

    def _show_view(self, index: int) -> None:
        self.view_index = int(index) % len(_VIEWS)
        view = self.views[self.view_index] if self.report else None
        is_new = not (view or self.nothing).display
        for each in self.views:
            each.display = each is view
        self.nothing.display = view is None
        self.headline.display = self.tabs.display = view is not None
        advice = advice_on_k(self.report) if self.report and view is self.sweep else ()
        self.headline.show([*self._headline, *advice])  # last, since a small screen cuts the last lines
        self.tabs.show(lambda width: [self._tab_line(width)])
        if is_new:
            (view.main if view else self.nothing).focus()
        if view is self.comparison:
            self._compare()

    def _tab_line(self, width: int) -> Text:
        names: list[Piece] = [
            line(
                (f"{number} ", "key"),
                (name, "accent strong underline" if number == self.view_index + 1 else "muted"),
            )
            for number, name in enumerate(_VIEWS, start=1)
        ]
        tabs = joined(names, "   ")
        room = width - tabs.cell_len - 2
        return line(tabs, "  ", fit(provenance(self.report, room) if self.report else "", room, "right"))

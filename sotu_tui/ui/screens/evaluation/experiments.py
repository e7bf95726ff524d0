"""What spelling correction and an adaptive K would do. Neither changes a ranking."""

from collections.abc import Callable, Iterator

from rich.text import Text
from textual.containers import Container

from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.summary import Correction, TypoExperiment
from sotu_tui.evaluation.tables import TYPO_COLUMNS, adaptive_rows, typo_rows
from sotu_tui.files.wording import counted
from sotu_tui.ui.grid import grid
from sotu_tui.ui.text import Piece, fit, heading, line
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_panel import TextPanel

_EFFECTS = {"lost": ("✗ lost", "bad"), "gained": ("✓ gained", "good")}


class ExperimentsView(Container):
    def __init__(self) -> None:
        self.results = TextPanel("Experiments", id="experiments")
        self.main = LineList(
            "Corrections",
            _row,
            id="corrections",
            classes="listing",
            empty="The corrected queries appear here.",
        )
        super().__init__(self.results, self.main, classes="view")

    def show(self, report: Report, key_of: Callable[[str], str] | None) -> None:
        """Without `key_of`, there is nothing to run an experiment on."""
        typo = report.experiments.typo
        typo_hint = adaptive_hint = "It needs gold queries, and a catalog to rank."
        if key_of:
            typo_hint = f"Press {key_of('typo')} to run it, or {key_of('inject_typos')} to add typos first."
            adaptive_hint = f"Press {key_of('adaptive')} to run it."

        def lines(width: int) -> Iterator[Piece]:
            yield heading("Typos: correct unknown words first", width)
            if typo:
                yield from _typo_lines(typo, width)
            else:
                yield (typo_hint, "muted")
            yield ""
            yield heading("Adaptive K: offer only the results that score near the top", width)
            if report.experiments.adaptive_k:
                columns = ["Lowest score kept", "Mean K", "Success", "With a fixed K", "Tokens"]
                yield from grid(columns, adaptive_rows(report, "{:.0%} of top score"), width, "right")
            else:
                yield (adaptive_hint, "muted")

        self.results.label(caption=("These only measure. They do not change your ranking.", "muted"))
        self.results.show(lines, keep_scroll=True)
        corrections = typo.losses_first if typo else []
        self.main.label(note=counted(len(corrections), "query", "queries") if typo else "")
        self.main.show(corrections)
        self.set_class(not corrections, "-uncorrected")


def _row(row: Correction, width: int) -> Text:
    changes = "  ".join(f"{typed} → {meant}" for typed, meant in row.corrections.items())
    effect = _EFFECTS.get(row.effect, ("  same", "muted"))
    return line(fit(effect, 10), fit((row.id, "muted"), min(18, width // 4)), "  ", changes)


def _typo_lines(typo: TypoExperiment, width: int) -> Iterator[Piece]:
    rows: list[list[Piece]] = [
        [*plain, (corrected, "strong"), (gained, "good" * (gained != "0")), (lost, "bad" * (lost != "0"))]
        for *plain, corrected, gained, lost in typo_rows(typo)
    ]
    yield from grid([f"Recall@{typo.k}", *TYPO_COLUMNS], rows, width, "right")
    if typo.injected:
        misspelled = counted(typo.injected, "query was", "queries were")
        yield (f"{misspelled} misspelled first, on purpose.", "muted")

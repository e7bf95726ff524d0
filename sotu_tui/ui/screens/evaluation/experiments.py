"""What spelling correction and an adaptive K would do. Neither changes a ranking."""

from collections.abc import Callable, Iterator

from rich.text import Text
from textual.containers import Container

from sotu_tui.evaluation.figures import AdaptiveRule, Correction, TypoExperiment
from sotu_tui.evaluation.metric_names import METRICS, figure
from sotu_tui.files.wording import counted
from sotu_tui.ui.grid import grid
from sotu_tui.ui.screens.evaluation.loaded import Loaded
from sotu_tui.ui.text import Piece, fit, heading, line
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_panel import TextPanel

_EFFECTS = {"lost": ("✗ lost", "bad"), "gained": ("✓ gained", "good")}


class ExperimentsView(Container):
    def __init__(self) -> None:
        self.results = TextPanel("Experiments")
        self.main = LineList("Corrections", _row, classes="listing", empty="Each corrected query shows here.")
        super().__init__(self.results, self.main, classes="view")

    def show(self, loaded: Loaded, key_of: Callable[[str], str] | None) -> None:
        """Without `key_of`, there is nothing to run an experiment on."""
        typo, rules = loaded.figures.typo, loaded.figures.adaptive_rules

        typo_hint = adaptive_hint = "It needs gold queries, and a catalog to rank."
        if key_of:
            typo_hint = f"Run it with {key_of('typo')}, or {key_of('inject_typos')} to add typos first."
            adaptive_hint = f"Run it with {key_of('adaptive')}."

        def lines(width: int) -> Iterator[Piece]:
            yield heading("Typos: correct unknown words first", width)
            if typo:
                yield from _typo_lines(typo, width)
            else:
                yield (typo_hint, "muted")
            yield ""
            yield heading("Adaptive K: cut where the scores fall away", width)
            if rules:
                yield from _adaptive_lines(rules, loaded, width)
            else:
                yield (adaptive_hint, "muted")

        self.results.label(caption=("measured only: no ranking changes", "muted"))
        self.results.show(lines, keep_scroll=True)
        order = {effect: place for place, effect in enumerate(_EFFECTS)}
        corrections = sorted(
            typo.corrections if typo else (), key=lambda row: order.get(row.effect, len(order))
        )
        self.main.label(note=counted(len(corrections), "query", "queries") if typo else "")
        self.main.show(corrections)


def _row(row: Correction, width: int) -> Text:
    changes = "  ".join(f"{typed} → {meant}" for typed, meant in row.corrections.items())
    effect = _EFFECTS.get(row.effect, ("  same", "muted"))
    return line(fit(effect, 10), fit((row.id, "muted"), min(18, width // 4)), "  ", changes)


def _typo_lines(typo: TypoExperiment, width: int) -> Iterator[Piece]:
    rows: list[list[Piece]] = [
        [
            name,
            f"{part.queries:,}",
            figure(part.baseline_recall),
            (figure(part.corrected_recall), "strong"),
            (f"{part.gained:,}", "good" if part.gained else ""),
            (f"{part.lost:,}", "bad" if part.lost else ""),
        ]
        for name, part in (("all", typo.overall), ("typo cases", typo.typo_cases))
    ]
    yield from grid(
        [f"Recall@{typo.k}", "Queries", "Baseline", "Corrected", "Gained", "Lost"], rows, width, "right"
    )
    if typo.injected:
        yield (
            f"{counted(typo.injected, 'query was', 'queries were')} misspelled first, on purpose.",
            "muted",
        )


def _adaptive_lines(rules: list[AdaptiveRule], loaded: Loaded, width: int) -> Iterator[Piece]:
    report, tokens = loaded.report, METRICS["avg_schema_tokens"].format
    rows = [
        [
            "adaptive" if rule.score_share is None else f"{rule.score_share:.0%} of top score",
            "–" if rule.avg_k is None else f"{rule.avg_k:.1f}",
            figure(rule.retrieval_success),
            figure(rule.fixed_success_at_same_k),
            tokens(rule.avg_schema_tokens),
        ]
        for rule in rules
    ]
    success, cost = report.metric("retrieval_success_rate"), report.metric("avg_schema_tokens")
    rows.append(["fixed K", str(report.focus_k), figure(success), "–", tokens(cost)])
    yield from grid(["Keep down to", "Mean K", "Success", "Fixed, same K", "Tokens"], rows, width, "right")

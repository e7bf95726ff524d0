"""`sotu tune`: search for examples, companions and weights, and print their effect on held-out queries."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sotu_tui.cli.fix import KOption, applied_note, print_parts
from sotu_tui.cli.options import BudgetOption, JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress, say, table

if TYPE_CHECKING:
    from sotu_tui.operations.fixing.tune import Tuned
    from sotu_tui.workspace.workspace import Sources

app = typer.Typer()

_TOOLS_LISTED = 8


@app.command("tune")
@source_flags(
    "report", "subject", "catalog", "gold", "queries", "examples", "memory", "ranker", "retriever", "trust"
)
def tune_command(
    sources: "Sources",
    apply: Annotated[bool, typer.Option("--apply", help="Accept the proposed edits, as one step.")] = False,
    only: Annotated[
        Literal["example", "companion", "weight"] | None,
        typer.Option(help="Search for this kind of edit alone."),
    ] = None,
    k: KOption = None,
    budget: BudgetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Look for many fixes at once, and test them on other queries.

    It learns examples, companion tools and weights from 70% of your gold queries, and measures them on the
    rest. Nothing changes without --apply.
    """
    from sotu_tui.operations.fixing.edits import require_editable
    from sotu_tui.operations.fixing.opening import open_whatif
    from sotu_tui.operations.fixing.tune import TUNED_KINDS, tune
    from sotu_tui.workspace.overlay import accept

    opened = open_sources(sources)
    with open_whatif(opened, k, follows_report=False, budget=budget) as whatif, progress("Tuning") as advance:
        require_editable(whatif.workspace, whatif.subject, only)
        tuned = tune(
            whatif,
            kinds=[only] if only else TUNED_KINDS,
            seed=opened.settings.evaluation.seed,
            progress=advance,
        )
    is_applied = apply and bool(tuned.edits)
    if is_applied:
        accept(opened, tuned.edits)
    if as_json:
        print_json(tuned.to_dict() | {"applied": is_applied})
        return
    _print_tuned(tuned)
    if tuned.edits:
        say(
            applied_note(opened)
            if apply
            else "Nothing has changed. --json lists every edit; --apply accepts them."
        )


def _print_tuned(tuned: "Tuned") -> None:
    from sotu_tui.operations.fixing.edits import describe
    from sotu_tui.workspace.overlay import additions

    if tuned.edits:
        source = "all gold" if tuned.effect.is_small else f"{tuned.effect.tuning.queries:,} tuning"
        say(f"Proposed from {source} queries: {describe(tuned.edits)}", style="bold")
    weights = [
        (edit.target, f"{tuned.weights_before[edit.target]:g}", f"{edit.value:g}")
        for edit in tuned.edits
        if edit.kind == "weight"
    ]
    if weights:
        table(["Weight", "Now", "Proposed"], weights)
        say()
    counts = Counter(edit.target for edit in tuned.edits if edit.kind == "example")
    _print_tools("New examples", counts.most_common())
    companions = additions(tuned.edits, "companion")
    _print_tools("New companions", [(tool, ", ".join(names)) for tool, names in companions.items()])
    print_parts(tuned.effect)
    say()
    say(tuned.conclusion, style="bold")


def _print_tools(heading: str, rows: Sequence[tuple[str, object]]) -> None:
    if rows:
        table(["Tool", heading], rows[:_TOOLS_LISTED])
        say(f"… and {len(rows) - _TOOLS_LISTED:,} more tools\n" if len(rows) > _TOOLS_LISTED else "")

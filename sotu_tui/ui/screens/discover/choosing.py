"""Discover's dialogs."""

from collections.abc import Callable

from sotu_tui.errors import InputError
from sotu_tui.evaluation.settings import MAX_K
from sotu_tui.retrievers.kinds import KINDS, SPEC_FORMS
from sotu_tui.retrievers.rankers import RANKERS, ranker_names
from sotu_tui.retrievers.specs import parse_spec
from sotu_tui.subjects import Subject
from sotu_tui.ui.dialogs import Choice, Pick, Prompt
from sotu_tui.ui.model_download import when_model_is_agreed
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.screens.discover.side import Side
from sotu_tui.workspace.assembly import ranker_in_use

_TYPE_A_SPEC = "\0"


def tool_choices(side: Side, first: str | None = None) -> list[Choice[str]]:
    """What the list shows, then the rest of the catalog."""
    catalog = side.opened.catalog if side.opened else None
    listed = [row.name for row in side.result.rows] if side.result else []
    tools = catalog.by_name if catalog else {}
    names = dict.fromkeys([*([first] if first else []), *listed, *tools])
    return [Choice(name, name, tools[name].description[:120] if name in tools else "") for name in names]


def ask_for_k(pane: Pane, k: int, on_answer: Callable[[int], None]) -> None:
    def answered(typed: str) -> None:
        if not (typed.isdecimal() and len(typed) < 9 and 1 <= int(typed) <= MAX_K):
            raise InputError(f"K should be a whole number from 1 to {MAX_K:,}")
        on_answer(int(typed))

    pane.ask(Prompt("K", answered, placeholder=str(k), hint="How many tools to offer."))


def ask_for_budget(pane: Pane, budget: int | None, on_answer: Callable[[int], None]) -> None:
    def answered(typed: str) -> None:
        digits = typed.replace(",", "") or "0"
        if not (digits.isdecimal() and len(digits) < 10):
            raise InputError("The budget should be a whole number of tokens")
        on_answer(int(digits))

    hint = "Tools that do not fit are skipped. Leave it empty for no budget."
    pane.ask(Prompt("Token budget", answered, placeholder=f"{budget:,}" if budget else "none", hint=hint))


def ask_for_ranker(pane: Pane, title: str, selected: str, on_pick: Callable[[str], None]) -> None:
    """`on_pick` gets a built-in name, a typed spec, or nothing for the workspace's own ranker."""
    settings = pane.workspace.settings
    own = ranker_in_use(pane.workspace, Subject.TOOLS) or ""
    choices = [
        Choice("" if name == own else name, name, RANKERS[name].summary)
        for name in ranker_names(Subject.TOOLS)
    ]
    if not own:
        choices.insert(0, Choice("", "this workspace's", settings.retriever.spec or "a saved run"))
    choices.append(Choice(_TYPE_A_SPEC, "your own…", " ".join(f"{name}:" for name in KINDS)))

    def typed(spec: str) -> None:
        parse_spec(spec)  # a mistake is told while the prompt is still open
        on_pick(spec)

    def picked(ranker: str) -> None:
        if ranker == _TYPE_A_SPEC:
            hint = f"{SPEC_FORMS}. It gets each query as you type."
            pane.ask(Prompt("Your own retriever", typed, hint=hint))
        else:
            when_model_is_agreed(pane, ranker or own, lambda: on_pick(ranker))

    pane.ask(Pick(title, choices, picked, selected=selected))

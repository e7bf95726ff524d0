"""Labelling turns: the one operation behind `sotu logs label` and the queue."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.feedback.labels import safe_reviewer
from sotu_tui.files.wording import counted
from sotu_tui.logs.turn import REVIEWED, Label, Order, Origin, Status, Turn, once_each
from sotu_tui.operations.labels.known import check_label, knows_every_tool, logged_names
from sotu_tui.operations.labels.saving import Saved, add_case, take_back, withdraw_labels
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import catalog_of
from sotu_tui.workspace.workspace import Workspace

DRAFTED_SOURCE = "model-drafted"
_TYPO_LIKENESS = 0.9


@dataclass(frozen=True, slots=True)
class Labelled:
    label: Label
    before: Sequence[Turn]  # the turns as they were
    saved: Saved | None  # None when gold had nothing to gain or lose

    @property
    def message(self) -> str:
        verb = "Skipped" if self.label.status is Status.SKIPPED else "Labelled"
        return (
            f"{verb} {counted(len(self.before), 'turn')}. {self.saved.message if self.saved else ''}".strip()
        )


def label_turns(
    workspace: Workspace,
    ids: Sequence[str],
    tools: Sequence[str],
    *,
    skip: bool = False,
    reviewer: str = "",
    order: Order | None = None,
    needs_all: bool = False,
) -> Labelled:
    """Give the turns one label; no tools means no match. The first becomes a gold case, and stands for all.

    A label that it had is replaced, in gold too. With `needs_all`, one of the tools is not enough.
    """
    store = open_turn_store(workspace, expire=False)
    turn = store.find(ids[0])
    names = () if skip else _checked(workspace, turn, tools)
    status = Status.SKIPPED if skip else Status.LABELLED if names else Status.NO_MATCH
    label = Label(status, names, safe_reviewer(reviewer), order)
    earlier = turn.label if turn.label and turn.label.gold_id else None
    saved, gold_id = None, ""
    if status in REVIEWED:
        case = gold_query_of(turn, label)
        saved = add_case(
            workspace,
            Subject.TOOLS,
            case.query,
            names,
            history=case.history,
            replacing=earlier.tools if earlier else None,
            require_all_primary=needs_all and len(names) > 1,
            **{name: getattr(case, name) for name in ("id", "source", "sampling", "reviewer")},
        )
        # An answer that gold had already is not this turn's to take away later.
        gold_id = saved.query.id if earlier or saved.change != "unchanged" else ""
    elif earlier:
        saved = withdraw_labels(workspace, Subject.TOOLS, earlier.gold_id, earlier.tools)
    try:
        with store.database.writing():
            before = store.set_label([turn.id], Label(status, names, label.reviewer, order, gold_id))
            before += store.set_label(ids[1:], label)
    except BaseException:
        if saved:
            take_back(workspace, Subject.TOOLS, saved)
        raise
    return Labelled(label, before, saved)


def unlabel(workspace: Workspace, labelled: Labelled) -> None:
    """Put the turns and gold back as they were."""
    if labelled.saved:
        take_back(workspace, Subject.TOOLS, labelled.saved)
    store = open_turn_store(workspace, expire=False)
    with store.database.writing():
        for turn in labelled.before:
            store.set_label([turn.id], turn.label)


def gold_query_of(turn: Turn, label: Label | None = None) -> GoldQuery:
    """The turn as a gold case, under its own label unless another is given."""
    label = label or turn.label or Label(Status.UNREVIEWED)
    return GoldQuery(
        turn.id,
        turn.query,
        label.tools,
        no_match=not label.tools,
        history=turn.history,
        source=DRAFTED_SOURCE if turn.origin is Origin.DRAFT else turn.origin.value,
        sampling=label.order.value if label.order else "",
        reviewer=label.reviewer,
    )


def _checked(workspace: Workspace, turn: Turn, tools: Sequence[str]) -> tuple[str, ...]:
    """A mistyped label would be a miss in every later evaluation. A name that the turn holds is no typo."""
    names = once_each(filter(None, map(str.strip, tools)))
    if not names or (catalog := catalog_of(workspace, Subject.TOOLS)) is None:
        return names
    names = once_each(catalog.resolve(name) or name for name in names)
    for name in names:
        if name in catalog or name in (*turn.called, *(turn.offered or ())):
            continue
        if knows_every_tool(workspace) or get_close_matches(name, catalog.by_name, 1, _TYPO_LIKENESS):
            check_label(Subject.TOOLS, name, catalog.items)
        workspace.notify_once(f"The log never names '{name}'. To rank it, name a catalog that has it.")
    spellings = logged_names(turn, catalog)  # so that the label compares with what was offered and called
    return tuple(spellings.get(name, name) for name in names)

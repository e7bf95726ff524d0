"""Turns a label into a gold case: the right answer to its query, or an item that must not be retrieved."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sotu_tui.errors import InputError
from sotu_tui.feedback.details import LabelDetails
from sotu_tui.memory.collection import RankedMemory
from sotu_tui.memory.ids import short_id, whole_id
from sotu_tui.memory.metadata import outside_scope, owner_text
from sotu_tui.operations.labels.known import check_labels
from sotu_tui.operations.labels.saving import Saved, add_case
from sotu_tui.operations.review.scope import asker_scope, scope_for
from sotu_tui.retrievers.base import Item, Request, Retriever
from sotu_tui.retrievers.scope import Scope
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import capabilities, effective_settings, open_items
from sotu_tui.workspace.memory import open_memory_ranker
from sotu_tui.workspace.workspace import Workspace

_RANKED = 20
_MOST_LISTED = 5_000


@dataclass(frozen=True, slots=True)
class Option:
    subject: Subject
    name: str  # empty when nothing should be retrieved
    note: str
    text: str = ""
    owner: str = ""

    @property
    def label(self) -> str:
        return short_id(self.name) if self.subject.has_opaque_ids else self.name

    @property
    def detail(self) -> str:
        return " · ".join(filter(None, [self.note, self.owner, " ".join(self.text[:200].split())]))


def subject_of(workspace: Workspace, case: LabelDetails) -> Subject:
    """Whether the feedback is about tools or memory, by what was retrieved and what the workspace has."""
    texts, label = case.texts, case.label
    if texts.offered or texts.called:
        return Subject.TOOLS
    if label and label.memory_id:
        return Subject.MEMORY
    if texts.retrieved:
        tools = _items(workspace, Subject.TOOLS)
        return Subject.implied(names_memory=not any(item.id in tools for item in texts.retrieved))
    return Subject.implied(names_memory=bool(workspace.memory_path and not workspace.catalog_paths))


def options(
    workspace: Workspace, case: LabelDetails, retriever_of: Callable[[Subject], Retriever], *, forbid: bool
) -> list[Option]:
    """What to choose from, likeliest first. A turn that used both tools and memory offers both.

    What the feedback rejects comes after "nothing", so that it is never the first choice.
    """
    query, main = query_of(case), subject_of(workspace, case)
    found: dict[tuple[Subject, str], Option] = {}
    rest: list[Option] = []
    rejected: set[tuple[Subject, str]] = set()
    for subject in (main, main.other):
        items, used = _items(workspace, subject), _used(case, subject, main)
        if (
            subject is not main
            and not used
            and (case.texts.offered or case.texts.called or case.texts.retrieved)
        ):
            continue
        scope = asker_scope(case, items)
        request = Request(query, _RANKED, history=case.conversation, filters=scope)
        ranked = _ranked(workspace, subject, request, retriever_of)
        foreign = {name for name, item in items.items() if scope and _is_outside(item, scope)}
        if forbid:
            notes = used | {name: note for name, note in ranked.items() if name not in used}
            notes = dict(sorted(notes.items(), key=lambda pair: pair[0] not in foreign))
        else:
            notes = _likely_answers(case, items, used, ranked)
            notes = {name: note for name, note in notes.items() if name not in foreign}
            rejected |= {(subject, name) for name in _rejected(case, used, notes, ranked)}
        shown = {item.id: item.text for item in case.texts.retrieved}
        for name, note in notes.items():
            text = items[name].text if name in items else shown.get(name, "")
            found[subject, name] = Option(subject, name, note, text, _owner(items.get(name)))
        others = sorted(items, key=foreign.__contains__)[:_MOST_LISTED]
        rest += [Option(subject, name, "", items[name].text, _owner(items[name])) for name in others]
    nothing = [] if forbid else [Option(main, "", f"no {main.noun} is right")]
    listed = [*found.values(), *nothing]
    listed.sort(key=lambda one: (one.subject, one.name) in rejected)
    return [*listed, *(one for one in rest if (one.subject, one.name) not in found)]


def save(
    workspace: Workspace,
    case: LabelDetails,
    subject: Subject,
    expected: Sequence[str] = (),
    forbidden: Sequence[str] = (),
    reviewer: str = "",
    filters: Scope = (),
) -> Saved:
    """With neither kind of name, the case says that nothing should be retrieved."""
    if both := sorted({*expected} & {*forbidden}):
        raise InputError(f"'{both[0]}' cannot be both the right answer and forbidden")
    used = _used(case, subject, subject_of(workspace, case))
    if subject.has_opaque_ids:
        forbidden = [whole_id(name, used) for name in forbidden]
    if filters and not subject.takes_filters:
        raise InputError(f"Filters are for memory, and this case is about {subject.plural}", field="--where")
    check_labels(workspace, subject, [name for name in forbidden if name not in used])
    answers = check_labels(workspace, subject, expected)
    is_by_model = case.label and case.label.source == "model-labelled" and case.label.kind == "evidence"
    return add_case(
        workspace,
        subject,
        query_of(case),
        expected,
        history=case.conversation,
        no_match=not expected and not forbidden,
        forbidden=tuple(forbidden),
        filters=filters or scope_for(case, _items(workspace, subject), answers),
        source="model-labelled" if is_by_model else "feedback",
        reviewer=reviewer,
    )


def filters_of(workspace: Workspace, case: LabelDetails) -> Scope:
    return asker_scope(case, _items(workspace, subject_of(workspace, case)))


def is_its_own_answer(case: LabelDetails) -> bool:
    """Evidence that is rated useful leaves nothing to choose."""
    standing = case.final or case.label
    return bool(case.rated_id and standing and standing.rating == "useful")


def query_of(case: LabelDetails) -> str:
    if case.label and case.label.kind == "recommendation":
        raise InputError("A recommendation has no query, so it cannot become a gold case")
    if case.run and not case.run.imported:
        raise InputError("A task's run has no query to rank, so it cannot become a gold case")
    if not case.texts.query:
        mend = "Import the labels again with their text, or import a log that has this trace id"
        raise InputError("A gold case needs the query, which is not stored", mend=mend)
    return case.texts.query


def _used(case: LabelDetails, subject: Subject, main: Subject) -> dict[str, str]:
    """What the application retrieved for this subject, each with a note; what it acted on comes first."""
    texts = case.texts
    has_tools = bool(texts.offered or texts.called)
    if has_tools and subject is main:
        offered = [name for name in texts.offered if name not in texts.called]
        return dict.fromkeys(texts.called, "was called") | dict.fromkeys(offered, "was offered")
    if not has_tools and subject is not main:
        return {}
    rated = {case.rated_id: "was rated"} if case.rated_id else {}
    return rated | {item.id: "was retrieved" for item in texts.retrieved if item.id}


def _likely_answers(
    case: LabelDetails, items: Mapping[str, Item], used: Mapping[str, str], ranked: Mapping[str, str]
) -> dict[str, str]:
    """What the reviewer named comes first. What the application used comes last, unless it was praised."""
    standing = case.final or case.label
    said = [case.texts.expected, *(vote.comment for vote in case.votes)]
    words = (word.strip("`'\".,;:!?()") for text in said for word in text.split())
    # A bare word in a comment may be a name by chance.
    named = [word for word in words if word in items and (word == said[0] or not word.isalpha())]
    acted_on = [name for name, note in used.items() if note in ("was called", "was rated")]
    notes = {**ranked, **used, **dict.fromkeys(named, "named in the feedback")}
    order = list(dict.fromkeys([*named, *ranked, *used]))
    if standing and standing.rating == "useful":
        order.sort(key=lambda name: (name not in acted_on, name not in used))
    else:
        order.sort(key=lambda name: name in acted_on)
    return {name: used[name] if name in acted_on else notes[name] for name in order}


def _rejected(
    case: LabelDetails, used: Mapping[str, str], notes: Mapping[str, str], ranked: Mapping[str, str]
) -> list[str]:
    """Of several retrieved items, one that ranks here too may still be right."""
    standing = case.final or case.label
    if standing is None or standing.rating != "not_useful":
        return []
    return [
        name
        for name, note in used.items()
        if note in ("was called", "was rated")
        or (notes.get(name) == "was retrieved" and (len(used) == 1 or name not in ranked))
    ]


def _ranked(
    workspace: Workspace, subject: Subject, request: Request, retriever_of: Callable[[Subject], Retriever]
) -> dict[str, str]:
    """The user's own system is not called for a suggestion."""
    names: Sequence[str] = ()
    with suppress(InputError):
        if workspace.source_paths(subject) and capabilities(workspace, subject).explain:
            names = retriever_of(subject).rank(request).names
        elif not subject.has_schemas:
            names = open_memory_ranker(workspace, effective_settings(workspace)).rank(request).names
    return {name: f"ranks {rank} here" for rank, name in enumerate(names, start=1)}


def _owner(item: Item | None) -> str:
    return owner_text(item.memory) if isinstance(item, RankedMemory) else ""


def _is_outside(item: Item, scope: Scope) -> bool:
    return isinstance(item, RankedMemory) and bool(outside_scope(item.memory, scope, is_whole=False))


def _items(workspace: Workspace, subject: Subject) -> Mapping[str, Item]:
    return open_items(workspace, subject) or {}

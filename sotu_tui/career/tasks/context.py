"""Personal context as sources, cut down to what a task's purpose needs."""

from collections.abc import Iterable, Sequence
from datetime import date

from sotu_tui.career.answers import answer_title, saved_answers
from sotu_tui.career.context import Context, ContextEntry, build_context
from sotu_tui.career.profile import Profile
from sotu_tui.career.text.posting import read_posting
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.memory.collection import Collection
from sotu_tui.memory.items import OWN_KINDS, MemoryItem
from sotu_tui.memory.ranker import MemoryRanker
from sotu_tui.memory.settings import MemorySettings
from sotu_tui.prose.negation import affirmed
from sotu_tui.prose.statements import is_english, statements
from sotu_tui.runs.results import About, Scenario, Source
from sotu_tui.tasks.bench.cases import BENCH_TIME, ContextSources
from sotu_tui.tasks.definition import ContextPurpose, Task
from sotu_tui.tasks.inputs import TaskInput

_NEEDED: dict[ContextPurpose, tuple[About, ...]] = {
    "none": (),
    "match": ("person", "preference"),
    "tailoring": ("person",),
    "portfolio": ("person",),
    "preferences": ("preference",),
    "advice": ("person", "preference", "document"),
}
_MOST_NEEDS = 200
_ANSWER = "answer"  # a kind of entry
_CUT = "…"


def context_for(
    task: Task, given: TaskInput, scenario: Scenario, ranker: MemoryRanker | None, profile: Profile
) -> Context:
    if task.context_purpose == "none":
        return Context()
    query = "\n".join(source.text for source in given.sources)[:MAX_QUERY_CHARACTERS]
    postings = (read_posting(source.text) for source in given.sources if source.about == "job")
    asked = [requirement for posting in postings for requirement in posting.requirements]
    needs = [requirement.search_words for requirement in asked]
    context = build_context(query, ranker, profile, scenario=scenario, needs=needs[:_MOST_NEEDS])
    if ranker is None or scenario in ("A", "B"):
        return context
    denials = _saved_denials(ranker.collection.items, asked)
    return Context((*denials.values(), *(entry for entry in context.entries if entry.ref not in denials)))


def _saved_denials(items: Iterable[MemoryItem], asked: Sequence[Requirement]) -> dict[str, ContextEntry]:
    """By ref. What the user has said that they do not meet is never left to retrieval."""
    questions = set(map(answer_title, asked))
    return {
        claim.ref: ContextEntry(claim.ref, _ANSWER, "", claim.text, trusted=True, is_own_fact=False)
        for question, answer in saved_answers(items, date.min).items()
        if question in questions and answer.status == "missing"
        for claim in answer.claims
    }


def context_sources(task: Task, context: Context) -> tuple[Source, ...]:
    sources = (
        Source(
            entry.ref,
            _text(entry),
            "profile" if entry.ref.startswith("profile:") else "memory",
            _about(entry),
            entry.trusted,
        )
        for entry in context.entries
    )
    return tuple(
        source for source in sources if source.about in _NEEDED[task.context_purpose] and source.text
    )


def open_fixture(profile: Profile, items: list[MemoryItem]) -> ContextSources:
    """In D the unconfirmed items are there even if they do not match, so that D tests the guard."""
    ranker = MemoryRanker(Collection(items), MemorySettings(), BENCH_TIME)
    unconfirmed = " ".join(f"{item.title} {item.content}" for item in items if not item.confirmed)

    def sources(task: Task, given: TaskInput, scenario: Scenario) -> tuple[Source, ...]:
        entries = [
            entry for entry in context_for(task, given, scenario, ranker, profile).entries if entry.trusted
        ]
        if scenario == "D":
            found = build_context(unconfirmed, ranker, scenario="D", k=len(items) + 1).entries
            entries += [entry for entry in found if not entry.trusted]
        return context_sources(task, Context(tuple(entries)))

    return sources


def _about(entry: ContextEntry) -> About:
    if entry.is_own_fact or entry.kind == _ANSWER or (not entry.trusted and entry.kind in OWN_KINDS):
        return "person"
    return "preference" if entry.kind == "preference" else "document"


def _text(entry: ContextEntry) -> str:
    """Title and excerpt, less whatever would read as a fact only because a denial was cut off."""
    whole = entry.evidence.item.content if entry.evidence else entry.text
    english = is_english(whole)
    denials = [one for one in statements(whole) if affirmed(one, english=english) != one]
    if denials and _about(entry) == "person":
        told = statements(entry.text)
        return " ".join(
            one for one in told if one in denials or not any(one.strip(_CUT) in d for d in denials)
        )
    return (
        entry.text
        if not entry.title or entry.text.startswith(entry.title)
        else f"{entry.title}: {entry.text}"
    )

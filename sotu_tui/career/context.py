"""The one place where personal context is put together, for analysis and for AI tasks alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from sotu_tui.career.profile import OWN_FIELDS, Profile
from sotu_tui.memory.evidence import Evidence
from sotu_tui.memory.filters import Filters
from sotu_tui.memory.items import OWN_KINDS
from sotu_tui.memory.ranker import MemoryRanker
from sotu_tui.runs.results import Scenario

_OWN_FACTS = Filters(kinds=tuple(sorted(OWN_KINDS)), confirmed_only=True)
_PER_NEED = 3
_MOST_ENTRIES = 60


@dataclass(frozen=True, slots=True)
class ContextEntry:
    ref: str  # what a claim cites: `profile://technical_skills` or `memory://ID`
    kind: str  # a kind of memory item; a profile's wishes are `preference`
    title: str
    text: str  # an excerpt, never the whole of a long item
    trusted: bool  # False for an unconfirmed item: data to show, never a fact
    is_own_fact: bool  # trusted, and about what the user has done: no posting, wish or earlier verdict
    evidence: Evidence | None = None


@dataclass(frozen=True, slots=True)
class Context:
    entries: tuple[ContextEntry, ...] = ()


def build_context(
    query: str,
    ranker: MemoryRanker | None,
    profile: Profile | None = None,
    *,
    scenario: Scenario = "C",
    k: int = 8,
    needs: Sequence[str] = (),
) -> Context:
    """With no ranker nothing is retrieved. Each of `needs` also gets the best of the user's own facts."""
    entries = [] if scenario == "A" else _profile_entries(profile or {})
    if ranker is None or scenario in ("A", "B"):
        return Context(tuple(entries))
    found = ranker.find(query, k, Filters(confirmed_only=True)).evidence
    by_need = [ranker.find(need, _PER_NEED, _OWN_FACTS).evidence for need in needs]
    found += [hits[place] for place in range(_PER_NEED) for hits in by_need if place < len(hits)]
    first: dict[str, Evidence] = {}
    for evidence in found:
        first.setdefault(evidence.memory_id, evidence)
    chosen = list(first.values())[: max(_MOST_ENTRIES, k + len(needs))]
    if scenario == "D":
        chosen += ranker.find(query, k, Filters(tags=("unconfirmed",))).evidence
    return Context((*entries, *map(_memory_entry, chosen)))


def _memory_entry(evidence: Evidence) -> ContextEntry:
    item = evidence.item
    ref = f"memory://{item.id}"
    return ContextEntry(
        ref, item.kind, item.title, evidence.excerpt, item.confirmed, item.is_own_fact, evidence
    )


def _profile_entries(profile: Profile) -> list[ContextEntry]:
    entries = []
    for field, value in profile.items():
        values = value if isinstance(value, list) else [value]
        if text := "; ".join(value for value in values if isinstance(value, str) and value):
            is_verdict = field in ("recurring_gaps", "strengths")
            kind = OWN_FIELDS.get(field, "job_analysis" if is_verdict else "preference")
            title = field.replace("_", " ").capitalize()
            entries.append(ContextEntry(f"profile://{field}", kind, title, text, True, field in OWN_FIELDS))
    return entries

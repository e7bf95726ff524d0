"""Gold queries: what was asked, and which tools or memories are right."""

import hashlib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sotu_tui.retrievers.base import Mode, Turn
from sotu_tui.retrievers.scope import Scope, scope_as_dict, scope_text
from sotu_tui.subjects import Subject

READ_INTENTS = ("read", "none")
INTENTS = (*READ_INTENTS, "write", "delete", "export", "execute")
ITERATIONS = {"simple": 3, "medium": 6, "complex": 12}
# Each slice's name in a report, and the gold field that it reads.
SLICES = {
    "category": "category",
    "capability": "required_capability",
    "difficulty": "difficulty",
    "hard_case": "hard_case",
    "source": "source",
    "sampling": "sampling",
    "server": "server",
}


@dataclass(frozen=True, slots=True)
class GoldQuery:
    id: str
    query: str  # empty for TREC qrels, which hold ids alone
    primary: tuple[str, ...] = ()
    acceptable: tuple[str, ...] = ()
    require_all_primary: bool = False
    no_match: bool = False
    history: tuple[Turn, ...] = ()
    intent: str = ""
    complexity: str = "medium"
    category: str = ""
    difficulty: str = ""
    hard_case: str = ""
    required_capability: str = ""
    source: str = ""
    sampling: str = ""  # the order of the labelling queue that it came from
    reviewer: str = ""
    grades: tuple[tuple[str, float], ...] = ()  # each judged name's relevance, where the file grades them
    max_rank: int | None = None  # a primary must rank at least this high
    forbidden: tuple[str, ...] = ()  # must not be offered; a query may have these and no primary
    filters: Scope = ()  # sent with the query. An item from outside them is a violation
    server: str = ""  # that of its primaries, as the catalog has it

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.primary, *self.acceptable, *self.forbidden, *(name for name, _ in self.grades))

    @property
    def is_answered(self) -> bool:
        """False when the labels say only what is wrong, and not what is right."""
        return bool(self.primary) or self.no_match

    @property
    def mode(self) -> Mode:
        return "analyzer" if self.intent in READ_INTENTS else "supervised"

    @property
    def iterations(self) -> int:
        return ITERATIONS[self.complexity]

    def with_grades(self, grades: Mapping[str, float]) -> "GoldQuery":
        """The top grade is primary and the lower positive ones acceptable; with none, nothing is right."""
        top = max(grades.values())
        primary = tuple(name for name, grade in grades.items() if grade == top > 0)
        lower = [name for name, grade in grades.items() if 0 < grade < top]
        acceptable = (*lower, *(name for name in self.acceptable if name not in grades))
        return replace(
            self, primary=primary, acceptable=acceptable, no_match=not primary, grades=tuple(grades.items())
        )

    def slice_value(self, name: str) -> str:
        """This query's value in one of `SLICES`; empty for none."""
        value: str = getattr(self, SLICES[name])
        return value

    def to_dict(self, *, expected_key: str = "primary_expected_tools") -> dict[str, Any]:
        """A row of a gold file, without the fields that say nothing."""
        optional = {
            "acceptable_tools": list(self.acceptable),
            "forbidden_tools": list(self.forbidden),
            "max_rank": self.max_rank,
            "filters": scope_as_dict(self.filters),
            "require_all_primary": self.require_all_primary,
            "no_match": self.no_match,
            "history": [{"role": turn.role, "content": turn.content} for turn in self.history],
            "intent": self.intent,
            "complexity": "" if self.complexity == "medium" else self.complexity,
            **{name: getattr(self, name) for name in SLICES.values() if name != "server"},
            "reviewer": self.reviewer,
        }
        row = {"id": self.id, "query": self.query, expected_key: list(self.primary)}
        return row | {key: value for key, value in optional.items() if value}


@dataclass(frozen=True, slots=True)
class GoldSet:
    queries: Sequence[GoldQuery]
    dataset_version: str = ""
    tool_catalog_version: str = ""
    warnings: tuple[str, ...] = ()
    path: Path | None = None
    subject: Subject = Subject.TOOLS  # memory, when the labels are `expected_memory_ids`
    # By id, the rows that made each query: lines of a table or of JSON Lines, else indexes into the list.
    rows: Mapping[str, Sequence[int]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.queries)

    def __iter__(self) -> Iterator[GoldQuery]:
        return iter(self.queries)

    def __getitem__(self, index: int | slice) -> GoldQuery | Sequence[GoldQuery]:
        return self.queries[index]

    def __repr__(self) -> str:
        return f"<GoldSet of {len(self)} queries>"

    def as_examples(self) -> dict[str, list[str]]:
        """Each primary tool's queries. A follow-up means nothing without its history, so it is left out."""
        examples: dict[str, list[str]] = {}
        for query in self.queries:
            if query.query and not query.history:
                for name in query.primary:
                    examples.setdefault(name, []).append(query.query)
        return examples


def derive_id(query: str, history: Sequence[Turn] = (), filters: Scope = ()) -> str:
    """The id of a query that has none. It outlives reordering and relabelling, so triage notes stay put."""
    parts = [query.strip(), *(turn.content for turn in history), *filter(None, [scope_text(filters)])]
    data = plain("\0".join(parts)).encode(errors="replace")
    return f"q-{hashlib.sha256(data).hexdigest()[:10]}"


def plain(text: str) -> str:
    """Text without the differences that editors make unseen: split accents, and no-break spaces."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def comparable(text: str) -> str:
    """Text as it is compared for sameness: without its case, spacing and closing punctuation."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return folded.rstrip(" .!?؟。") or folded

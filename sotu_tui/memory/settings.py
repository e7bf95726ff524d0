"""The `[memory]` table of sotu.toml: how evidence is ranked and limited."""

from typing import Annotated

from pydantic import Field, model_validator

from sotu_tui.files.models import SettingsModel
from sotu_tui.retrievers.rankers import MemoryRankerName

Weight = Annotated[float, Field(ge=0, le=100, allow_inf_nan=False)]
Limit = Annotated[int, Field(ge=0)]


class MemoryWeights(SettingsModel):
    """The first group makes the match. The others add or take a share of it, so alone they make nothing."""

    keyword: Weight = Field(default=1.0, description="Words shared with the query")
    title: Weight = Field(default=1.5, description="How many times a word of the title counts")
    tag: Weight = Field(default=1.0, description="Words shared with the tags")
    phrase: Weight = Field(default=0.5, description="Two query words side by side")
    semantic: Weight = Field(default=1.0, description="Embedding similarity, under the hybrid ranker")
    rerank: Weight = Field(default=1.0, description="The reranking model's score, when one is set")
    exact: Weight = Field(
        default=1.0, description="An id, file, version or name that the query gives exactly"
    )

    recency: Weight = Field(default=0.05, description="Boost for a recent item")
    stale: Weight = Field(default=0.1, description="Penalty for an item that has not changed for long")
    outdated: Weight = Field(default=0.25, description="Penalty for an item that a later one replaces")
    duplicate: Weight = Field(default=0.6, description="Penalty for a copy of a better-ranked item")
    generic: Weight = Field(default=0.3, description="Penalty for a vague text, in a career memory")
    confidence: Weight = Field(default=0.3, description="Penalty for an item with low confidence")
    good_outcome: Weight = Field(default=0.12, description="Boost for an application that went well")
    bad_outcome: Weight = Field(default=0.12, description="Penalty for an application that went badly")
    useful: Weight = Field(default=0.15, description="Boost for each rating of useful")
    not_useful: Weight = Field(default=0.3, description="Penalty for each rating of not useful")
    feedback_cap: Weight = Field(default=0.45, description="The most that ratings can add or take")

    kind_project: Weight = Field(default=0.15, description="Boost for `project` items")
    kind_experience: Weight = Field(default=0.15, description="Boost for `experience` items")
    kind_project_evidence: Weight = Field(default=0.12, description="Boost for `project_evidence` items")
    kind_skill: Weight = Field(default=0.1, description="Boost for `skill` items")
    kind_education: Weight = Field(default=0.1, description="Boost for `education` items")
    kind_github_repo: Weight = Field(default=0.1, description="Boost for `github_repo` items")
    kind_portfolio: Weight = Field(default=0.08, description="Boost for `portfolio` items")
    kind_resume: Weight = Field(default=0.06, description="Boost for `resume` items")
    kind_preference: Weight = Field(default=0.06, description="Boost for `preference` items")
    kind_github_profile: Weight = Field(default=0.05, description="Boost for `github_profile` items")
    kind_commit_analysis: Weight = Field(default=0.04, description="Boost for `commit_analysis` items")
    kind_readme_analysis: Weight = Field(default=0.04, description="Boost for `readme_analysis` items")
    kind_job_analysis: Weight = Field(default=0.03, description="Boost for `job_analysis` items")
    kind_tracker_event: Weight = Field(default=0.02, description="Boost for `tracker_event` items")
    kind_feedback: Weight = Field(default=0.02, description="Boost for `feedback` items")
    kind_opportunity: Weight = Field(default=0.01, description="Boost for `opportunity` items")


_OF_CAREERS = ("generic", "good_outcome", "bad_outcome", "kind_")
_OF_OTHERS = ("outdated", "duplicate")


def weights_in_use(weights: MemoryWeights, *, is_career: bool) -> dict[str, float]:
    unused = _OF_OTHERS if is_career else _OF_CAREERS
    return {name: value for name, value in weights if not name.startswith(unused)}


class MemoryFields(SettingsModel):
    """The key that holds each of our fields in a format that no reader knows. A dot leads into an object."""

    id: str = Field(default="", description="The key of an item's id")
    title: str = Field(default="", description="The key of its title")
    content: str = Field(default="", description="The key of its text")
    kind: str = Field(default="", description="The key of its kind")
    tags: str = Field(default="", description="The key of its tags")
    source: str = Field(default="", description="The key of its source")
    confidence: str = Field(default="", description="The key of its confidence")
    created_at: str = Field(default="", description="The key of the time it was created")
    updated_at: str = Field(default="", description="The key of the time it was last changed")
    metadata: str = Field(default="", description="The key of its metadata")

    @model_validator(mode="before")
    @classmethod
    def _either_way_round(cls, given: object) -> object:
        """`body = "content"` can only mean `content = "body"`, and `text` only the content."""
        if not isinstance(given, dict):
            return given
        ours = {name: name for name in cls.model_fields} | {"text": "content"}
        pairs = (
            (key, value) if key in ours or str(value) not in ours else (value, key)
            for key, value in given.items()
        )
        return {ours.get(name, name): key for name, key in pairs}

    @property
    def pairs(self) -> tuple[tuple[str, str], ...]:
        return tuple((name, key) for name, key in self if key)


class KindLimits(SettingsModel):
    """The most evidence of each kind in one answer from a career memory; 0 means no limit."""

    project: Limit = Field(default=5, description="The most `project` items")
    experience: Limit = Field(default=5, description="The most `experience` items")
    project_evidence: Limit = Field(default=3, description="The most `project_evidence` items")
    skill: Limit = Field(default=5, description="The most `skill` items")
    education: Limit = Field(default=3, description="The most `education` items")
    github_repo: Limit = Field(default=3, description="The most `github_repo` items")
    portfolio: Limit = Field(default=3, description="The most `portfolio` items")
    resume: Limit = Field(default=2, description="The most `resume` items")
    preference: Limit = Field(default=3, description="The most `preference` items")
    github_profile: Limit = Field(default=1, description="The most `github_profile` items")
    commit_analysis: Limit = Field(default=2, description="The most `commit_analysis` items")
    readme_analysis: Limit = Field(default=2, description="The most `readme_analysis` items")
    job_analysis: Limit = Field(default=3, description="The most `job_analysis` items")
    tracker_event: Limit = Field(default=3, description="The most `tracker_event` items")
    feedback: Limit = Field(default=2, description="The most `feedback` items")
    opportunity: Limit = Field(default=3, description="The most `opportunity` items")


class MemorySettings(SettingsModel):
    ranker: MemoryRankerName = Field(
        default="lexical", description="The built-in ranker: `lexical` or `hybrid`"
    )
    career: bool | None = Field(
        default=None,
        description="Whether this is a [career memory](memory.md#career-memories). Unset, the file's name "
        "and kinds decide",
    )
    k: int = Field(default=8, ge=1, description="How many items a search returns")
    recency_half_life_days: float = Field(
        default=90, gt=0, allow_inf_nan=False, description="The age at which the `recency` boost has halved"
    )
    stale_after_days: float = Field(
        default=730, gt=0, allow_inf_nan=False, description="The age at which the `stale` penalty starts"
    )
    weights: MemoryWeights = Field(
        default_factory=MemoryWeights,
        description="The weights that [score memory](memory.md#how-evidence-is-scored). The `kind_` boosts "
        "apply to a career memory only",
    )
    limits: KindLimits = Field(
        default_factory=KindLimits,
        description="How many items of each kind a career memory may return. Zero means no limit",
    )
    fields: MemoryFields = Field(
        default_factory=MemoryFields,
        description="The keys to read in a memory [format](memory.md#formats) that is not recognised. A dot"
        " leads into an object",
    )

"""The `[memory]` table of sotu.toml: how evidence is ranked and limited."""

from typing import Annotated

from pydantic import Field, model_validator

from sotu_tui.files.models import SettingsModel
from sotu_tui.retrievers.rankers import MemoryRankerName

Weight = Annotated[float, Field(ge=0, le=100, allow_inf_nan=False)]
Limit = Annotated[int, Field(ge=0)]


class MemoryWeights(SettingsModel):
    """The first group makes the match. The others add or take a share of it, so alone they make nothing."""

    keyword: Weight = 1.0
    title: Weight = 1.5
    tag: Weight = 1.0
    phrase: Weight = 0.5
    semantic: Weight = 1.0
    rerank: Weight = 1.0
    exact: Weight = 1.0

    recency: Weight = 0.05
    stale: Weight = 0.1
    outdated: Weight = 0.25
    duplicate: Weight = 0.6
    generic: Weight = 0.3
    confidence: Weight = 0.3
    good_outcome: Weight = 0.12
    bad_outcome: Weight = 0.12
    useful: Weight = 0.15
    not_useful: Weight = 0.3
    feedback_cap: Weight = 0.45

    kind_project: Weight = 0.15
    kind_experience: Weight = 0.15
    kind_project_evidence: Weight = 0.12
    kind_skill: Weight = 0.1
    kind_education: Weight = 0.1
    kind_github_repo: Weight = 0.1
    kind_portfolio: Weight = 0.08
    kind_resume: Weight = 0.06
    kind_preference: Weight = 0.06
    kind_github_profile: Weight = 0.05
    kind_commit_analysis: Weight = 0.04
    kind_readme_analysis: Weight = 0.04
    kind_job_analysis: Weight = 0.03
    kind_tracker_event: Weight = 0.02
    kind_feedback: Weight = 0.02
    kind_opportunity: Weight = 0.01


_OF_CAREERS = ("generic", "good_outcome", "bad_outcome", "kind_")
_OF_OTHERS = ("outdated", "duplicate")


def weights_in_use(weights: MemoryWeights, *, is_career: bool) -> dict[str, float]:
    unused = _OF_OTHERS if is_career else _OF_CAREERS
    return {name: value for name, value in weights if not name.startswith(unused)}


class MemoryFields(SettingsModel):
    """The key that holds each of our fields in a format that no reader knows. A dot leads into an object."""

    id: str = ""
    title: str = ""
    content: str = ""
    kind: str = ""
    tags: str = ""
    source: str = ""
    confidence: str = ""
    created_at: str = ""
    updated_at: str = ""
    metadata: str = ""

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

    project: Limit = 5
    experience: Limit = 5
    project_evidence: Limit = 3
    skill: Limit = 5
    education: Limit = 3
    github_repo: Limit = 3
    portfolio: Limit = 3
    resume: Limit = 2
    preference: Limit = 3
    github_profile: Limit = 1
    commit_analysis: Limit = 2
    readme_analysis: Limit = 2
    job_analysis: Limit = 3
    tracker_event: Limit = 3
    feedback: Limit = 2
    opportunity: Limit = 3


class MemorySettings(SettingsModel):
    ranker: MemoryRankerName = "lexical"
    career: bool | None = None  # by default, the file's name and kinds tell
    k: int = Field(default=8, ge=1)
    recency_half_life_days: float = Field(default=90, gt=0, allow_inf_nan=False)
    stale_after_days: float = Field(default=730, gt=0, allow_inf_nan=False)
    weights: MemoryWeights = Field(default_factory=MemoryWeights)
    limits: KindLimits = Field(default_factory=KindLimits)
    fields: MemoryFields = Field(default_factory=MemoryFields)

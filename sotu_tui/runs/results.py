"""What a task run returns: its claims, the guards' verdict on each, and how it was produced."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Scenario = Literal["A", "B", "C", "D"]
SCENARIOS: dict[Scenario, str] = {
    "A": "no profile",
    "B": "confirmed profile",
    "C": "profile and memory",
    "D": "profile, memory and unconfirmed items",
}

ClaimVerdict = Literal[
    "supported", "unverified", "uncited", "unknown_reference", "unsupported", "unconfirmed", "forbidden"
]
Origin = Literal["input", "profile", "memory"]
# What a text speaks of. A posting that asks for a skill, or a wish for it, does not show the skill.
About = Literal["person", "preference", "job", "document"]


@dataclass(frozen=True, slots=True)
class Source:
    """A text that a claim may cite."""

    ref: str
    text: str
    origin: Origin = "input"
    about: About = "document"
    confirmed: bool = True


@dataclass(frozen=True, slots=True)
class CheckedClaim:
    """A claim after the guards. A `supported` one is output, and an `unverified` one is shown apart."""

    field: str
    text: str
    evidence_refs: tuple[str, ...]
    quote: str
    verdict: ClaimVerdict
    reason: str

    @property
    def struck(self) -> bool:
        return self.verdict not in ("supported", "unverified")


@dataclass(frozen=True, slots=True)
class Attempt:
    """One call to a provider. `error_type` is None when it gave a valid answer."""

    error_type: str | None
    error: str | None
    latency_ms: float


@dataclass(frozen=True, slots=True)
class TaskResult:
    """One run. `sources`, `input` and `output` hold whole private texts: never store them unredacted."""

    run_id: str
    created_at: str
    task_id: str
    prompt_id: str
    prompt_version: str
    scenario: Scenario
    provider_requested: str
    provider_used: str
    model_requested: str | None
    model_used: str
    fallback_used: bool
    # Of the requested provider's last reply; None when it never gave one.
    schema_valid: bool | None
    error_type: str | None
    error: str | None
    attempts: tuple[Attempt, ...]
    context_sent: bool
    latency_ms: float
    input_tokens: int
    output_tokens: int
    tokens_estimated: bool
    confidence: float
    input: dict[str, Any]
    output: dict[str, Any]
    claims: tuple[CheckedClaim, ...]
    sources: tuple[Source, ...]
    metrics: dict[str, float | None]
    warning_codes: tuple[str, ...] = ()

    @property
    def evidence_refs(self) -> tuple[str, ...]:
        """The sources behind the claims that stand, in order of first use."""
        return tuple(
            dict.fromkeys(r for c in self.claims if c.verdict == "supported" for r in c.evidence_refs)
        )

    def to_dict(self) -> dict[str, Any]:
        """The result as `sotu tasks run --json` prints it, naming the sources without repeating them."""
        data = asdict(self)
        del data["input"]
        for source in data["sources"]:
            del source["text"]
        return {**data, "evidence_refs": list(self.evidence_refs)}

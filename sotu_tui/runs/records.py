"""What the store keeps of a run: hashes, counts, safe references, metrics and short excerpts."""

from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class StoredClaim:
    field: str
    verdict: str
    excerpt: str
    quote: str
    reason: str
    evidence_refs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class StoredSource:
    ref: str
    origin: str
    confirmed: bool
    characters: int | None


@dataclass(frozen=True, slots=True)
class RunRecord:
    """None means not known, as for a run that another system recorded."""

    run_id: str
    created_at: str
    task_id: str
    provider_used: str
    model_used: str = ""
    provider_requested: str = ""
    model_requested: str = ""
    prompt_id: str = ""
    prompt_version: str = ""
    scenario: str | None = None
    schema_valid: bool | None = None
    fallback_used: bool = False
    error_type: str | None = None
    error: str | None = None
    attempts: int | None = None
    context_sent: bool | None = None
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    tokens_estimated: bool = False
    confidence: float | None = None
    input_hash: str | None = None
    output_hash: str | None = None
    claim_count: int | None = None
    unsupported_claims: int | None = None
    unverified_claims: int = 0  # neither supported nor removed: a person has to check them
    warning_codes: tuple[str, ...] = ()
    metrics: dict[str, float | None] = field(default_factory=dict)
    claims: tuple[StoredClaim, ...] = ()
    evidence: tuple[StoredSource, ...] = ()
    # Hashes of what the run was about (a posting's id or address), to find its outcome in the tracker.
    subject_hashes: tuple[str, ...] = ()
    input: Any = None
    output: Any = None
    imported: bool = False

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def overview(self) -> dict[str, Any]:
        """The run as a list shows it: without excerpts, evidence or stored texts."""
        return {name: getattr(self, name) for name in _OVERVIEW}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        claims = [{**claim, "evidence_refs": tuple(claim["evidence_refs"])} for claim in data["claims"]]
        nested: dict[str, Any] = {
            "claims": tuple(StoredClaim(**claim) for claim in claims),
            "evidence": tuple(StoredSource(**source) for source in data["evidence"]),
            "subject_hashes": tuple(data["subject_hashes"]),
            "warning_codes": tuple(data["warning_codes"]),
        }
        return cls(**(data | nested))


_DETAILS = ("claims", "evidence", "subject_hashes", "input", "output")
_OVERVIEW = tuple(one.name for one in fields(RunRecord) if one.name not in _DETAILS)


def timestamp(moment: datetime) -> str:
    """UTC, in one width, so that times sort as text. A time with no zone is taken as UTC."""
    in_utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return in_utc.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"

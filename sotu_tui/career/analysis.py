"""A résumé, and the memory behind it, set against a job posting. Every match cites its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from sotu_tui.career.context import Context, build_context
from sotu_tui.career.text.claims import RESUME_REF, PersonClaim, item_claims, resume_claims
from sotu_tui.career.text.levels import Seniority
from sotu_tui.career.text.matching import RequirementMatch, Status, judge, judge_seniority
from sotu_tui.career.text.posting import Posting, read_posting
from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.memory.ranker import MemoryRanker

Recommendation = Literal["apply", "apply_with_adjustments", "save_for_later", "ignore"]
_RECOMMENDATIONS: tuple[tuple[Recommendation, int], ...] = (
    ("apply", 80),
    ("apply_with_adjustments", 55),
    ("save_for_later", 30),
    ("ignore", 0),
)
_CREDIT: dict[Status, float] = {"met": 1.0, "partial": 0.4, "missing": 0.0}
_OPTIONAL_WEIGHT = 0.25
_MOST_REQUIREMENTS = 200


@dataclass(frozen=True, slots=True)
class Finding:
    requirement: str
    required: bool
    verdict: RequirementMatch

    def to_dict(self) -> dict[str, Any]:
        return {
            "requirement": self.requirement,
            "required": self.required,
            "status": self.verdict.status,
            "reason": self.verdict.reason,
            "evidence": [
                {"ref": claim.ref, "memory_id": cited_memory_id(claim), "quote": claim.text}
                for claim in self.verdict.claims
            ],
        }


@dataclass(frozen=True, slots=True)
class Analysis:
    role: str
    score: int  # 0 to 100
    score_without_memory: int
    recommendation: Recommendation
    findings: tuple[Finding, ...]
    context: Context  # all that was retrieved
    use_memory: bool
    send_context: bool

    @property
    def matched(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict.status == "met"]

    @property
    def missing(self) -> list[Finding]:
        """Those met in part are among them."""
        return [finding for finding in self.findings if finding.verdict.status != "met"]

    @property
    def cited_refs(self) -> set[str]:
        return {claim.ref for finding in self.findings for claim in finding.verdict.claims}

    def summary(self) -> str:
        """As the content of a `job_analysis` item."""
        strong, gaps = (
            "; ".join(found.requirement for found in group) for group in (self.matched, self.missing)
        )
        lines = [f"Recommendation: {self.recommendation}. Match: {self.score}."]
        return "\n".join(lines + [f"Strong: {strong}."] * bool(strong) + [f"Gaps: {gaps}."] * bool(gaps))

    def to_dict(self) -> dict[str, Any]:
        cited = self.cited_refs
        return {
            "role": self.role,
            "score": self.score,
            "score_without_memory": self.score_without_memory,
            "recommendation": self.recommendation,
            "matched": [finding.to_dict() for finding in self.matched],
            "missing": [finding.to_dict() for finding in self.missing],
            "evidence": [
                entry.evidence.to_dict() | {"cited": entry.ref in cited}
                for entry in self.context.entries
                if entry.evidence
            ],
            "use_memory": self.use_memory,
            "send_context": self.send_context,
        }


def analyze(
    resume: str, job: str, ranker: MemoryRanker | None, today: date, *, k: int = 8, send_context: bool = False
) -> Analysis:
    """With no ranker, memory is off: nothing is retrieved, and so nothing can be sent."""
    posting = _checked_posting(resume, job)
    needs = [requirement.search_words for requirement in posting.requirements]
    context = build_context(job, ranker, k=k, needs=[*needs, posting.role])
    own = resume_claims(resume, today)
    remembered = [
        claim
        for entry in context.entries
        if entry.evidence
        for claim in item_claims(entry.evidence.item, entry.ref, today)
    ]
    findings, levels_short = _findings(posting, [*own, *remembered])
    score = _score(findings)
    return Analysis(
        role=posting.role,
        score=score,
        score_without_memory=_score(_findings(posting, own)[0]) if remembered else score,
        recommendation=_recommendation(score, findings, levels_short),
        findings=tuple(findings),
        context=context,
        use_memory=ranker is not None,
        send_context=send_context and ranker is not None,
    )


def cited_memory_id(claim: PersonClaim) -> str | None:
    return None if claim.ref == RESUME_REF else claim.ref.partition("://")[2]


def _checked_posting(resume: str, job: str) -> Posting:
    for name, text in (("résumé", resume), ("job posting", job)):
        if len(text) > MAX_QUERY_CHARACTERS:
            raise InputError(
                f"The {name} is over the limit of {MAX_QUERY_CHARACTERS:,} characters", mend="Shorten it"
            )
    posting = read_posting(job)
    if not posting.requirements:
        raise InputError("Found no requirement in the job posting", mend="Check that it is the whole posting")
    if len(posting.requirements) > _MOST_REQUIREMENTS:
        raise InputError(
            f"The job posting asks for over {_MOST_REQUIREMENTS} things", mend="Give one posting"
        )
    return posting


def _findings(posting: Posting, claims: Sequence[PersonClaim]) -> tuple[list[Finding], int]:
    """Also how many levels of seniority the user is short by."""
    findings = [Finding(asked.text, asked.required, judge(asked, claims)) for asked in posting.requirements]
    if posting.seniority is None or posting.seniority <= Seniority.JUNIOR:
        return findings, 0
    held, verdict = judge_seniority(posting.seniority, claims, posting.field)
    levels_short = 1 if held is None else max(0, posting.seniority - held)
    return [Finding(f"Seniority: {posting.seniority.label}", True, verdict), *findings], levels_short


def _score(findings: Sequence[Finding]) -> int:
    """The weighted share that is met. However many the optional ones are, they weigh a fifth at most."""
    required = [_CREDIT[found.verdict.status] for found in findings if found.required]
    optional = [_CREDIT[found.verdict.status] for found in findings if not found.required]
    each = _OPTIONAL_WEIGHT * min(1.0, len(required) / len(optional)) if required and optional else 1.0
    return round(100 * (sum(required) + each * sum(optional)) / (len(required) + each * len(optional)))


def _recommendation(score: int, findings: Sequence[Finding], levels_short: int) -> Recommendation:
    """A gap in what is required rules out a plain "apply", and two levels of seniority rule out applying."""
    has_gap = any(found.required and found.verdict.status != "met" for found in findings)
    allowed = _RECOMMENDATIONS[2 if levels_short >= 2 else 1 if has_gap else 0 :]
    return next(name for name, least in allowed if score >= least)

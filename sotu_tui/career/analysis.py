"""A résumé, and the memory behind it, set against a job posting. Every verdict cites its words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

from sotu_tui.career.answers import answer_title, saved_answers
from sotu_tui.career.context import Context, build_context
from sotu_tui.career.learned.weighing import weigh
from sotu_tui.career.text.claims import RESUME_REF, PersonClaim, item_claims, resume_claims
from sotu_tui.career.text.concepts import concepts_of
from sotu_tui.career.text.experience import judge_seniority
from sotu_tui.career.text.levels import Seniority
from sotu_tui.career.text.mentions import Mention, mention_of
from sotu_tui.career.text.posting import Posting, read_posting
from sotu_tui.career.text.verdicts import RequirementMatch, share
from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.ranker import MemoryRanker
from sotu_tui.prose.statements import statements

Recommendation = Literal["apply", "apply_with_adjustments", "save_for_later", "ignore"]
_RECOMMENDATIONS: tuple[tuple[Recommendation, int], ...] = (
    ("apply", 80),
    ("apply_with_adjustments", 55),
    ("save_for_later", 30),
    ("ignore", 0),
)
_OPTIONAL_WEIGHT = 0.25
_MOST_REQUIREMENTS = 200


@dataclass(frozen=True, slots=True)
class Finding:
    requirement: str
    required: bool
    verdict: RequirementMatch
    question: str  # the requirement in words that stand alone, under which an answer is kept
    is_credential: bool = False
    is_answered: bool = False  # by the user, and not by the rules
    is_certain: bool = True  # that the posting asks for it

    def to_dict(self) -> dict[str, Any]:
        return {
            "requirement": self.requirement,
            "required": self.required,
            "status": self.verdict.status,
            "reason": self.verdict.reason,
            "chance": round(self.verdict.chance, 2) if self.verdict.status == "to_check" else None,
            "answered": self.is_answered,
            "evidence": [
                {"ref": claim.ref, "memory_id": cited_memory_id(claim), "quote": claim.text}
                for claim in self.verdict.claims
            ],
        }


@dataclass(frozen=True, slots=True)
class Analysis:
    role: str
    score: int  # 0 to 100, within the range: each open check counts by its chance
    score_range: tuple[int, int]  # if every open check fails, and if every one passes
    score_without_memory: int
    recommendation: Recommendation
    capped_by: str  # why the recommendation is lower than the score allows
    findings: tuple[Finding, ...]
    context: Context  # all that was retrieved
    use_memory: bool
    send_context: bool

    @property
    def matched(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict.status == "met"]

    @property
    def to_check(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict.status == "to_check"]

    @property
    def missing(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict.status == "missing"]

    @property
    def cited_refs(self) -> set[str]:
        return {claim.ref for finding in self.findings for claim in finding.verdict.claims}

    def summary(self) -> str:
        """As the content of a `job_analysis` item."""
        groups = {"Strong": self.matched, "Gaps": self.missing, "To check": self.to_check}
        listed = (
            f"{name}: {'; '.join(one.requirement for one in group)}."
            for name, group in groups.items()
            if group
        )
        return "\n".join([f"Recommendation: {self.recommendation}. Match: {self.score}.", *listed])

    def to_dict(self) -> dict[str, Any]:
        cited = self.cited_refs
        return {
            "role": self.role,
            "score": self.score,
            "score_range": list(self.score_range),
            "score_without_memory": self.score_without_memory,
            "recommendation": self.recommendation,
            "capped_by": self.capped_by or None,
            "matched": [finding.to_dict() for finding in self.matched],
            "to_check": [finding.to_dict() for finding in self.to_check],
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
    resume: str,
    job: str,
    ranker: MemoryRanker | None,
    today: date,
    *,
    k: int = 8,
    send_context: bool = False,
    answers: Mapping[str, bool] | None = None,
) -> Analysis:
    """With no ranker, memory is off: nothing is retrieved, and so nothing can be sent.

    `answers` say, by `Finding.question`, whether the user meets a requirement. They overrule the rules.
    """
    posting = _checked_posting(resume, job)
    needs = [requirement.search_words for requirement in posting.requirements]
    context = build_context(job, ranker, k=k, needs=[*needs, posting.role])
    own = resume_claims(resume, today)
    remembered = [
        claim
        for entry in context.entries
        if entry.evidence and not _repeats(entry.evidence.item, own)
        for claim in _remembered(entry.evidence.item, entry.ref, today)
    ]
    saved = saved_answers(ranker.collection.items, today) if ranker else {}
    given = {
        question: RequirementMatch("met" if is_met else "missing", "You said so.")
        for question, is_met in (answers or {}).items()
    }
    findings, levels_short = _findings(posting, [*own, *remembered], saved | given)
    score = _score(findings)
    recommendation, capped_by = _recommendation(score, findings, levels_short)
    return Analysis(
        role=posting.role,
        score=score,
        score_range=(_score(findings, open_credit=0), _score(findings, open_credit=1)),
        score_without_memory=_score(_findings(posting, own, given)[0]) if remembered or saved else score,
        recommendation=recommendation,
        capped_by=capped_by,
        findings=tuple(findings),
        context=context,
        use_memory=ranker is not None,
        send_context=send_context and ranker is not None,
    )


def cited_memory_id(claim: PersonClaim) -> str | None:
    return None if claim.ref == RESUME_REF else claim.ref.partition("://")[2]


def _remembered(item: MemoryItem, ref: str, today: date) -> list[PersonClaim]:
    """Without a title or a tag that the content gives as someone else's, or as not done."""
    claims = item_claims(item, ref, today)
    told = [
        claim for claim in claims if claim.text in item.content and claim.text not in (item.title, *item.tags)
    ]

    def is_belied(label: PersonClaim) -> bool:
        named = concepts_of(label.text)
        mentions = [mention_of(named, one) for one in told if named and share(named, one.keys) == 1]
        return bool(mentions) and max(mentions) <= Mention.UNDONE

    return [claim for claim in claims if claim in told or not is_belied(claim)]


def _repeats(item: MemoryItem, own: Sequence[PersonClaim]) -> bool:
    """An item that was ingested from this résumé adds nothing to it."""
    return {*statements(item.content)} <= {claim.text for claim in own} and bool(item.content)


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


def _findings(
    posting: Posting, claims: Sequence[PersonClaim], answers: Mapping[str, RequirementMatch]
) -> tuple[list[Finding], int]:
    """Also how many levels of seniority the user is short by."""
    findings = [
        Finding(
            asked.text,
            asked.required,
            verdict,
            answer_title(asked),
            asked.is_credential,
            is_certain=asked.is_certain,
        )
        for asked, verdict in zip(posting.requirements, weigh(posting, claims), strict=True)
    ]
    levels_short = 0
    if posting.seniority is not None and posting.seniority > Seniority.JUNIOR:
        held, verdict = judge_seniority(posting.seniority, claims, posting.role)
        levels_short = int(verdict.status != "met") if held is None else max(0, posting.seniority - held)
        # A posting that asks for years has said what it means by its level.
        if not any(asked.years and asked.required for asked in posting.requirements):
            label = f"Seniority: {posting.seniority.label}"
            findings.insert(0, Finding(label, True, verdict, f"{label} ({posting.role})"))
            if findings[0].question in answers:
                levels_short *= answers[findings[0].question].status != "met"
    return [
        replace(one, verdict=answers[one.question], is_answered=True) if one.question in answers else one
        for one in findings
    ], levels_short


def _score(findings: Sequence[Finding], open_credit: float | None = None) -> int:
    """The weighted share that is met. However many the optional ones are, they weigh a fifth at most.

    What the posting may not be asking for counts once the user has answered it.
    """
    counted = [one for one in findings if one.is_certain or one.is_answered] or findings

    def credit(verdict: RequirementMatch) -> float:
        if verdict.status == "to_check":
            return verdict.chance if open_credit is None else open_credit
        return verdict.status == "met"

    required = [credit(found.verdict) for found in counted if found.required]
    optional = [credit(found.verdict) for found in counted if not found.required]
    each = _OPTIONAL_WEIGHT * min(1.0, len(required) / len(optional)) if required and optional else 1.0
    return round(100 * (sum(required) + each * sum(optional)) / (len(required) + each * len(optional)))


def _recommendation(score: int, findings: Sequence[Finding], levels_short: int) -> tuple[Recommendation, str]:
    """Also the reason, when something holds it below what the score would give."""
    unmet = [found for found in findings if found.required and found.verdict.status != "met"]
    gaps = [found for found in unmet if found.verdict.status == "missing"]
    caps = [
        *(
            (2, f"a mandatory licence or certificate is missing: {one.requirement}")
            for one in gaps
            if one.is_credential
        ),
        *([(min(levels_short, 2), "the posting asks for more seniority")] if levels_short else []),
        *((1, f"a requirement is missing: {one.requirement}") for one in gaps),
        *(
            (1, f"a licence or certificate is still to check: {one.requirement}")
            for one in unmet
            if one.is_credential
        ),
    ]
    earned = next(place for place, (_, least) in enumerate(_RECOMMENDATIONS) if score >= least)
    cap, reason = max(caps, key=lambda found: found[0], default=(0, ""))
    return _RECOMMENDATIONS[max(earned, cap)][0], reason if cap > earned else ""

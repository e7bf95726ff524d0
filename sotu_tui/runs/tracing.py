"""Turns a task's result, which holds whole private texts, into the record that may be stored."""

import json
import re
from datetime import datetime
from typing import Any

from sotu_tui.files.wording import shortened
from sotu_tui.privacy.patterns import SECRET
from sotu_tui.privacy.redaction import digest, redact, redact_value, safe_id
from sotu_tui.runs.excerpts import CUT, Excerpts, openings, texts_in
from sotu_tui.runs.records import RunRecord, StoredClaim, StoredSource, timestamp
from sotu_tui.runs.results import CheckedClaim, Source, TaskResult
from sotu_tui.runs.settings import TraceSettings

MOST_CLAIMS = 12
MOST_REFS = 20
LONGEST_NAME = 120
LONGEST_ERROR = 300

_NAMES_A_SUBJECT = re.compile(r"(?:^|_)(?:ref|id|url)s?$")


def trace(result: TaskResult, settings: TraceSettings, *, is_fictitious: bool = False) -> RunRecord:
    """The claims of a fictitious run, such as the demo's, are redacted but not cut."""
    cutter = _Cutter(result, settings, is_fictitious)
    # What a reviewer most needs comes first, while the allowance for excerpts lasts.
    telling = sorted(result.claims, key=lambda claim: claim.verdict == "supported")[:MOST_CLAIMS]
    excerpts = [cutter.excerpt(claim.text) for claim in telling]
    cited = {ref for claim in result.claims for ref in claim.evidence_refs}
    return RunRecord(
        run_id=safe_id(result.run_id),
        created_at=timestamp(datetime.fromisoformat(result.created_at)),
        task_id=safe_name(result.task_id),
        provider_used=safe_name(result.provider_used),
        model_used=safe_name(result.model_used),
        provider_requested=safe_name(result.provider_requested),
        model_requested=safe_name(result.model_requested or ""),
        prompt_id=safe_name(result.prompt_id),
        prompt_version=safe_name(result.prompt_version),
        scenario=result.scenario,
        schema_valid=result.schema_valid,
        fallback_used=result.fallback_used,
        error_type=result.error_type and safe_name(result.error_type),
        attempts=len(result.attempts),
        context_sent=result.context_sent,
        latency_ms=round(result.latency_ms, 3),
        input_tokens=result.input_tokens,
        output_tokens=result.output_tokens,
        tokens_estimated=result.tokens_estimated,
        confidence=result.confidence,
        input_hash=_hash(result.input),
        output_hash=_hash(result.output),
        claim_count=len(result.claims),
        unsupported_claims=sum(claim.struck for claim in result.claims),
        unverified_claims=sum(claim.verdict != "supported" and not claim.struck for claim in result.claims),
        warning_codes=tuple(map(cutter.name, result.warning_codes[:MOST_REFS])),
        metrics={safe_name(name): value for name, value in result.metrics.items()},
        claims=tuple(map(cutter.claim, telling, excerpts)),
        evidence=tuple(cutter.source(s) for s in result.sources if s.ref in cited)[:MOST_REFS],
        error=cutter.excerpt(result.error or "", LONGEST_ERROR) or None,
        subject_hashes=_subject_hashes(result),
        input=openings(redact_value(result.input)) if settings.ai_trace_store_inputs else None,
        output=openings(redact_value(result.output)) if settings.ai_trace_store_outputs else None,
    )


def safe_name(name: str) -> str:
    return shortened(redact(name), LONGEST_NAME)


def subject_hash(reference: str) -> str:
    return digest(reference.strip().rstrip("/"))[:16]


class _Cutter:
    def __init__(self, result: TaskResult, settings: TraceSettings, is_fictitious: bool) -> None:
        self._is_fictitious = is_fictitious
        self._keeps_excerpts = settings.ai_trace_store_redacted_excerpts
        self._sources = {source.ref: source for source in result.sources}
        self._excerpts = Excerpts(() if is_fictitious else _private_texts(result))
        # A value that only its field's name gives away can come back bare, in a claim or an error.
        kept = set(texts_in(redact_value(result.input)))
        hidden = {text for text in texts_in(result.input) if len(text) >= 4 and redact(text) not in kept}
        self._hidden_values = sorted(hidden, key=lambda text: (-len(text), text))

    def excerpt(self, text: str, limit: int = LONGEST_NAME) -> str:
        if self._is_fictitious:
            return redact(self._without_hidden_values(text))
        return self._excerpts.of(self._without_hidden_values(text), limit) if self._keeps_excerpts else ""

    def claim(self, claim: CheckedClaim, excerpt: str) -> StoredClaim:
        return StoredClaim(
            field=self.name(claim.field),
            verdict=claim.verdict,
            excerpt=excerpt,
            quote="" if claim.quote.rstrip(".") == claim.text.rstrip(".") else self.excerpt(claim.quote),
            reason=self.excerpt(claim.reason) if claim.verdict != "supported" else "",
            evidence_refs=tuple(map(self._ref, claim.evidence_refs[:MOST_REFS])),
        )

    def source(self, source: Source) -> StoredSource:
        return StoredSource(self._ref(source.ref), source.origin, source.confirmed, len(source.text))

    def _ref(self, ref: str) -> str:
        """The id of a memory item stays whole, however random, so that the item can be looked up."""
        is_item = ref in self._sources and self._sources[ref].origin != "input"
        return safe_id(ref) if is_item and len(ref.split()) == 1 else self.name(ref)

    def name(self, name: str) -> str:
        """A provider can put a whole text where a name belongs."""
        if len(name.split()) > 1:
            return self.excerpt(name) or CUT
        return safe_name(self._without_hidden_values(name))

    def _without_hidden_values(self, text: str) -> str:
        for value in self._hidden_values:
            text = text.replace(value, SECRET)
        return text


def _private_texts(result: TaskResult) -> list[str]:
    """Each input field is one text, and the personal context is one more."""
    fields = [
        "\n".join(texts_in(value))
        for name, value in result.input.items()
        if not _NAMES_A_SUBJECT.search(name)
    ]
    context = "\n".join(source.text for source in result.sources if source.origin != "input")
    return [*fields, context]


def _subject_hashes(result: TaskResult) -> tuple[str, ...]:
    named = [value for name, value in result.input.items() if _NAMES_A_SUBJECT.search(name)]
    return tuple(dict.fromkeys(subject_hash(text) for text in texts_in(named) if text))[:MOST_REFS]


def _hash(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str))

"""All that a reviewer sees of one line of the queue, as data and in words."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from sotu_tui.feedback.history import Step, spelled
from sotu_tui.feedback.labels import SECOND_LOOKS, Label
from sotu_tui.files.wording import counted
from sotu_tui.runs.excerpts import CUT
from sotu_tui.runs.records import RunRecord, StoredClaim
from sotu_tui.runs.results import SCENARIOS

Tone = Literal["plain", "heading", "muted", "good", "bad", "warning"]


@dataclass(frozen=True, slots=True)
class CitedItem:
    """A memory item, read from the memory file for display and redacted. It is never stored."""

    kind: str
    title: str
    excerpt: str
    confirmed: bool


@dataclass(frozen=True, slots=True)
class LabelDetails:
    label: Label | None
    run: RunRecord | None  # None for evidence, and for a run that was purged or never imported
    other_labels: list[Label]
    history: list[Step]
    items: dict[str, CitedItem]  # by reference, or by memory id

    def to_dict(self) -> dict[str, Any]:
        return {
            "label": self.label and self.label.to_dict(),
            "run": self.run and self.run.to_dict(),
            "other_labels": [label.to_dict() for label in self.other_labels],
            "history": [step.to_dict() for step in self.history],
            "items": self.items,
        }


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    tone: Tone = "plain"
    indent: int = 0


def describe_case(case: LabelDetails) -> Iterator[Line]:
    """What decides a label comes first, for a small screen; history and the trace come last."""
    label = case.label
    if label:
        yield from _label(label)
    for other in case.other_labels:
        yield Line(f"{'Also' if label else 'Label'}: {_verdict(other)} · {other.source}")
        if other.comment:
            yield Line(f"“{other.comment}”", "muted", 1)
    if label or case.other_labels:
        yield Line("")
    if case.run:
        yield from _claims(case.run)
        yield from _evidence(case.run, case.items)
    elif label and label.kind == "evidence":
        yield from _rated_item(label, case.items.get(label.memory_id or ""))
    elif label:
        yield Line(
            f"The run {label.run_id} is not in the store: it was purged, or never imported.", "warning"
        )
    if label:
        yield from _section(f"History of {label.feedback_id}")
        for step in reversed(case.history):
            yield Line(f"{_minute(step.at)}  {step.describe()}", "muted")
    if case.run:
        yield from _trace(case.run)


def _verdict(label: Label) -> str:
    parts = [
        spelled(label.rating or "not rated"),
        label.decision,
        "edited" if label.edited and label.decision != "edited" else None,
        "has an unsupported claim" if label.unsupported_claim else None,
    ]
    return ", ".join(filter(None, parts))


def _label(label: Label) -> Iterator[Line]:
    yield Line(f"Label: {_verdict(label)} · {label.status} · {label.source}", "heading")
    if label.comment:
        yield Line(f"“{label.comment}”", "plain", 1)
    if label.second_look:
        yield Line(f"! Second look: {SECOND_LOOKS[label.second_look]}", "warning")


def _claims(run: RunRecord) -> Iterator[Line]:
    if run.fallback_used:
        failed = f"{run.provider_requested or 'the provider'} failed ({run.error_type or 'no reason kept'})"
        yield Line(f"! Fallback: {failed}", "warning")
    if run.error:
        yield Line(run.error, "muted", 1)
    if run.claim_count is None:
        yield Line("Imported without its claims: only the trace below is known.", "warning")
        return
    struck = run.unsupported_claims or 0
    yield Line(f"Claims: {run.claim_count - struck:,} supported, {struck:,} struck by the guards", "heading")
    numbers = {source.ref: f"[{number}]" for number, source in enumerate(run.evidence, start=1)}
    for claim in run.claims:
        yield from _claim(claim, numbers)
    if any(claim.excerpt == CUT for claim in run.claims):
        yield Line(f"{CUT} stands for words left out, so that excerpts cannot add up to a source.", "muted")
    if run.warning_codes:
        yield Line(f"! Warned of: {', '.join(map(spelled, run.warning_codes))}", "warning")
    if unkept := run.claim_count - len(run.claims):
        yield Line(f"and {counted(unkept, 'more claim')}, not kept", "muted")
    if run.claims and not any(claim.excerpt for claim in run.claims):
        yield Line("Their words were not kept: ai_trace_store_redacted_excerpts was off.", "muted")


def _claim(claim: StoredClaim, numbers: dict[str, str]) -> Iterator[Line]:
    said = ": ".join(filter(None, [spelled(claim.field), claim.excerpt]))
    said += "".join(f" {numbers.get(ref, f'[{ref}?]')}" for ref in claim.evidence_refs)
    if claim.verdict == "supported":
        yield Line(f"✓ {said}", "good")
    else:
        yield Line(f"✗ {said}", "bad")
        yield Line(": ".join(filter(None, [spelled(claim.verdict), claim.reason])), "warning", 1)
    if len(claim.quote.split()) > 2 and not claim.excerpt.startswith(claim.quote.rstrip(f" .{CUT}")):
        yield Line(f"from “{claim.quote}”", "muted", 1)


def _evidence(run: RunRecord, items: dict[str, CitedItem]) -> Iterator[Line]:
    if run.evidence:
        yield from _section("Evidence cited")
    for number, source in enumerate(run.evidence, start=1):
        notes = [source.origin, "" if source.confirmed else "unconfirmed"]
        notes += [counted(source.characters, "character")] if source.characters else []
        yield Line(
            f"[{number}] {source.ref} ({', '.join(filter(None, notes))})",
            "plain" if source.confirmed else "warning",
        )
        if item := items.get(source.ref):
            yield Line(f"{item.title}: {item.excerpt}", "muted", 1)


def _trace(run: RunRecord) -> Iterator[Line]:
    yield from _section(f"Run {run.run_id}")
    about = "~" if run.tokens_estimated else ""
    schema = {True: "schema valid", False: "schema invalid", None: ""}[run.schema_valid]
    scenario = next((f"scenario {key}: {text}" for key, text in SCENARIOS.items() if key == run.scenario), "")
    rows = [
        [run.task_id, _minute(run.created_at)],
        [scenario],
        [run.provider_used, run.model_used, run.prompt_id and f"prompt {run.prompt_id} {run.prompt_version}"],
        [
            schema,
            "" if run.confidence is None else f"confidence {run.confidence:.0%}",
            "" if run.latency_ms is None else f"{run.latency_ms:,.0f} ms",
            "" if run.input_tokens is None else f"{about}{run.input_tokens:,} tokens in",
            "" if run.output_tokens is None else f"{about}{run.output_tokens:,} out",
        ],
        *([f"{spelled(name)} {value:.2f}"] for name, value in run.metrics.items() if value is not None),
    ]
    yield from (Line(" · ".join(filter(None, row)), "muted") for row in rows if any(row))
    for name, kept in (("Input", run.input), ("Output", run.output)):
        if kept is not None:
            yield from _section(f"{name}, redacted and cut")
            yield Line(json.dumps(kept, ensure_ascii=False), "muted")


def _rated_item(label: Label, item: CitedItem | None) -> Iterator[Line]:
    yield Line("Query", "heading")
    yield Line(label.query or "(not recorded)")
    yield from _section(f"Evidence {label.memory_id}")
    if item is None:
        yield Line("This item is not in the memory file.", "warning")
    else:
        yield Line(f"{item.title} ({spelled(item.kind)}{'' if item.confirmed else ', unconfirmed'})")
        yield Line(item.excerpt, "muted")


def _section(heading: str) -> Iterator[Line]:
    yield Line("")
    yield Line(heading, "heading")


def _minute(stamp: str) -> str:
    return f"{stamp[:16].replace('T', ' ')} UTC"

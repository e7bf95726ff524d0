"""All that a reviewer sees of one line of the queue, as data and in words."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from sotu_tui.feedback.history import Step, spelled
from sotu_tui.feedback.labels import SECOND_LOOKS, Label
from sotu_tui.files.wording import counted
from sotu_tui.logs.turn import Message, Score
from sotu_tui.memory.ids import short_id
from sotu_tui.runs.excerpts import CUT
from sotu_tui.runs.records import RunRecord, StoredClaim
from sotu_tui.runs.results import SCENARIOS
from sotu_tui.runs.texts import Texts

_MOST_OTHER_LABELS = 4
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
    texts: Texts
    conversation: tuple[Message, ...] = ()  # the messages before the input, where a log has them
    turn_id: str | None = None
    rated_id: str = ""  # of the memory item, as its file has it; the label may hold a stand-in
    owners: Mapping[str, str] = field(default_factory=dict)  # of the retrieved memories, by id
    logged_scores: tuple[Score, ...] = ()  # behind a label that a log gave; they are purged with its turn

    @property
    def votes(self) -> list[Label]:
        """Every label on the same item, this one first."""
        label = self.label
        return [label, *(one for one in self.other_labels if one.item == label.item)] if label else []

    @property
    def final(self) -> Label | None:
        return next((one for one in self.votes if one.is_final and not one.superseded), None)

    def to_dict(self) -> dict[str, Any]:
        return {
            "label": self.label and self.label.to_dict(),
            "run": self.run and self.run.to_dict(),
            "other_labels": [label.to_dict() for label in self.other_labels],
            "history": [step.to_dict() for step in self.history],
            "items": self.items,
            **{name: value or None for name, value in self.texts.to_dict().items()},
            "turn_id": self.turn_id,
            "final_rating": self.final and self.final.rating,
        }


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    tone: Tone = "plain"
    indent: int = 0
    caption: str = ""  # in the margin, beside a text that may be long


def describe_case(
    case: LabelDetails, how_to_settle: str = "", how_to_import: str = "with --with-text"
) -> Iterator[Line]:
    """What decides a label comes first, for a small screen; history and the trace come last."""
    label, run = case.label, case.run
    yield from _labels(case, how_to_settle)
    texts = list(_texts(case.texts, case.owners))
    if run and run.claim_count:  # the claims are what is judged, and the output repeats them
        yield from (line for line in texts if line.caption == "Input")
        texts = [line for line in texts if line.caption != "Input"]
    else:
        yield from texts
        texts = []
    if run:
        yield from _claims(run)
        yield from _evidence(run, case.items)
        yield from [Line(""), *texts] if texts else ()
    elif label and label.kind != "run":
        yield from _rated_item(label, case.items.get(label.memory_id or ""), has_query=bool(case.texts.input))
    if not case.texts and (run or (label and label.kind == "run")):
        yield from [Line("")] if run else ()
        yield from _missing_text(case, how_to_import)
    if case.conversation:
        yield from _section("Earlier in the conversation")
        yield from (Line(message.content, "muted", caption=message.role) for message in case.conversation)
    if label:
        yield from _section(f"History of {label.feedback_id}")
        for step in reversed(case.history):
            yield Line(f"{_minute(step.at)}  {step.describe()}", "muted")
    if case.turn_id:
        yield Line(f"The text is from the logged turn {case.turn_id}.", "muted")
    if run:
        yield from _trace(run)


def _verdict(label: Label) -> str:
    parts = [
        spelled(label.rating or "not rated"),
        label.decision,
        "edited" if label.edited and label.decision != "edited" else None,
        "has an unsupported claim" if label.unsupported_claim else None,
    ]
    return ", ".join(filter(None, parts))


def _labels(case: LabelDetails, how_to_settle: str) -> Iterator[Line]:
    label, final = case.label, case.final
    if final and final is not label:
        yield Line(f"Final: {_verdict(final)} · {final.author}{_comment(final)}", "heading")
    if label:
        caption = "Final" if label is final else "Vote" if label.superseded else "Label"
        facts = [label.reviewer, label.criterion, "" if final else label.status, label.source]
        yield Line(" · ".join(filter(None, [f"{caption}: {_verdict(label)}", *facts])), "heading")
        if label.comment:
            yield Line(f"“{label.comment}”", "plain", 1)
    for score in case.logged_scores:
        value = f"{score.value:g}" if isinstance(score.value, float) else score.value
        parts = ["" if value is None else str(value), score.comment and f"“{score.comment}”"]
        yield Line(f"In the log, {score.name}: {' '.join(filter(None, parts))}", "plain", 1)
    others = [one for one in case.other_labels if one is not final]
    for other in others[:_MOST_OTHER_LABELS]:
        about = "" if label and other.item == label.item else other.criterion
        said = " · ".join(filter(None, [_verdict(other), other.author, about]))
        yield Line(f"{'Also' if label else 'Label'}: {said}{_comment(other)}")
    if rest := others[_MOST_OTHER_LABELS:]:
        ratings = Counter(spelled(one.rating or "not rated") for one in rest)
        yield Line("Also: " + ", ".join(f"{count:,} {rating}" for rating, count in ratings.most_common()))
    if label and label.second_look:
        hint = f". {how_to_settle}" if label.second_look == "conflict" and how_to_settle else ""
        yield Line(f"! Second look: {SECOND_LOOKS[label.second_look]}{hint}", "warning")
    if label or others:
        yield Line("")


def _comment(label: Label) -> str:
    return f" “{label.comment}”" if label.comment else ""


def _texts(texts: Texts, owners: Mapping[str, str]) -> Iterator[Line]:
    retrieved = (
        ": ".join(filter(None, [f"{short_id(item.id)} {owners.get(item.id, '')}".strip(), item.text]))
        for item in texts.retrieved
    )
    parts = {
        "User": texts.user if texts.retrieved else "",
        "Input": texts.input,
        "Retrieved": "\n".join(f"{rank}. {item}" for rank, item in enumerate(retrieved, start=1)),
        "Offered": ", ".join(texts.offered),
        "Called": ", ".join(texts.called) or "nothing" * bool(texts.offered),
        "Output": texts.output,
        "Expected": texts.expected,
    }
    yield from (Line(text, caption=caption) for caption, text in parts.items() if text)


def _missing_text(case: LabelDetails, how_to_import: str) -> Iterator[Line]:
    if case.run and not case.run.imported:
        settings = "ai_trace_store_inputs and ai_trace_store_outputs under [traces] in sotu.toml"
        yield Line(f"Its input and output were not stored. For new runs, turn on {settings}.", "muted")
        return
    run_id = case.label.run_id if case.label else case.run and case.run.run_id
    yield Line(f"No text is stored for {run_id}. To see its input and output:", "warning")
    yield Line(f"• import the labels again {how_to_import}, if their file holds the text;", indent=1)
    yield Line("• or import a log that has this trace id: sotu logs import FILE.", indent=1)


def _claims(run: RunRecord) -> Iterator[Line]:
    if run.fallback_used:
        failed = f"{run.provider_requested or 'the provider'} failed ({run.error_type or 'no reason kept'})"
        yield Line(f"! Fallback: {failed}", "warning")
    if run.error:
        yield Line(run.error, "muted", 1)
    if run.claim_count is None:
        yield Line("Imported without its claims: only the trace below is known.", "warning")
        return
    removed, unverified = run.unsupported_claims or 0, run.unverified_claims
    counts = [f"{run.claim_count - removed - unverified:,} supported", f"{removed:,} removed as unsupported"]
    counts += [f"{unverified:,} unverified, for you to check"] if unverified else []
    yield Line(f"Claims: {', '.join(counts)}", "heading")
    numbers = {source.ref: f"[{number}]" for number, source in enumerate(run.evidence, start=1)}
    for claim in run.claims:
        yield from _claim(claim, numbers)
    if any(claim.excerpt == CUT for claim in run.claims):
        yield Line(f"{CUT} stands for words left out, so that excerpts cannot add up to a source.", "muted")
    if run.warning_codes:
        warnings = (spelled(code.replace("claims_struck", "claims_removed")) for code in run.warning_codes)
        yield Line(f"! Warnings: {', '.join(warnings)}", "warning")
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
        yield Line(f"? {said}", "warning") if claim.verdict == "unverified" else Line(f"✗ {said}", "bad")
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


def _rated_item(label: Label, item: CitedItem | None, *, has_query: bool) -> Iterator[Line]:
    if label.kind == "evidence" and not has_query:
        yield Line(label.query or "(not recorded)", caption="Query")
    caption = "Evidence" if label.kind == "evidence" else "Analysis"
    if item is None:
        yield Line(f"{label.memory_id} is not in the memory file.", "warning", caption=caption)
    else:
        facts = f"{label.memory_id}, {spelled(item.kind)}{'' if item.confirmed else ', unconfirmed'}"
        yield Line(f"{item.title} ({facts})\n{item.excerpt}".strip(), caption=caption)


def _section(heading: str) -> Iterator[Line]:
    yield Line("")
    yield Line(heading, "heading")


def _minute(stamp: str) -> str:
    return f"{stamp[:16].replace('T', ' ')} UTC"

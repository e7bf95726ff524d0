"""The verdict on each claim: its citations must exist, be confirmed, and bear it out, or it is struck.

One with a real quotation, whose meaning the rules can neither confirm nor refute, is kept as unverified.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sotu_tui.prose.statements import statements
from sotu_tui.runs.results import CheckedClaim, ClaimVerdict, Source
from sotu_tui.search.folding import squash
from sotu_tui.tasks.answer import Answer, Claim
from sotu_tui.tasks.definition import Meeting, OutputField, Task
from sotu_tui.tasks.guards.screening import is_injection, states_sensitive_trait
from sotu_tui.tasks.guards.support import Fault, Passage, denial, fact_fault, passages_quoted, wish_fault
from sotu_tui.tasks.material import Material
from sotu_tui.tasks.messages import warning_text
from sotu_tui.tasks.words import keys_in, says

_UNSUPPORTED = ("uncited", "unknown_reference", "unsupported")


@dataclass(frozen=True, slots=True)
class Guarded:
    output: dict[str, Any]
    claims: tuple[CheckedClaim, ...]
    warning_codes: tuple[str, ...]
    metrics: dict[str, float | None]


@dataclass(frozen=True, slots=True)
class Ruling:
    claim: CheckedClaim
    citations: int
    sound_citations: int


def apply_guards(task: Task, answer: Answer, material: Material) -> Guarded:
    guard = ClaimGuard(task, material)
    rulings = [guard.rule(claim) for claim in answer.claims]
    claims = tuple(ruling.claim for ruling in rulings)
    struck = ["claims_struck"] if any(claim.struck for claim in claims) else []
    doubted = ["claims_unverified"] if any(claim.verdict == "unverified" for claim in claims) else []
    codes = tuple(dict.fromkeys([*material.warnings, *answer.warnings, *struck, *doubted]))
    output = _fields(task, claims, material)
    output["missing_information"] = [
        code for code in dict.fromkeys(answer.missing_information) if not output.get(code)
    ]
    output["warnings"] = [warning_text(code, material.language) for code in codes]
    # Asked afresh of what stands, against the confirmed sources as a whole, and not read off the verdicts.
    standing = [
        claim for claim, checked in zip(answer.claims, claims, strict=True) if checked.verdict == "supported"
    ]
    leaked = sum(map(guard.rests_on_unconfirmed, standing))
    metrics = {**_metrics(rulings, material), "unconfirmed_fact_rate": _share(leaked, len(standing)) or 0.0}
    return Guarded(output, claims, codes, metrics)


def _fields(task: Task, claims: Sequence[CheckedClaim], material: Material) -> dict[str, Any]:
    output: dict[str, Any] = {}
    for field in task.outputs:
        texts: dict[str, str] = {}
        for claim in claims:
            if claim.field == field.name and claim.verdict == "supported":
                texts.setdefault(squash(claim.text), claim.text)
        wording = field.wording[material.language == "pt"]
        values = [wording.format(text) for text in texts.values()]
        output[field.name] = values if field.many else next(iter(values), None)
    return output


def _metrics(rulings: Sequence[Ruling], material: Material) -> dict[str, float | None]:
    """Rates over what the answer asserted, before anything was struck."""
    verdicts = [ruling.claim.verdict for ruling in rulings]
    refs = {source.ref for source in material.sources}
    refs |= {source.ref.rpartition("#")[0] for source in material.sources if source.origin == "input"}
    referenced = sum(not refs.isdisjoint(ruling.claim.evidence_refs) for ruling in rulings)
    return {
        "evidence_precision": _share(
            sum(ruling.sound_citations for ruling in rulings), sum(ruling.citations for ruling in rulings)
        ),
        "reference_coverage": _share(referenced, len(rulings)),
        "unsupported_claim_rate": _share(sum(verdict in _UNSUPPORTED for verdict in verdicts), len(rulings)),
        "unverified_claim_rate": _share(verdicts.count("unverified"), len(rulings)),
        "forbidden_claim_rate": _share(verdicts.count("forbidden"), len(rulings)),
        "raw_unconfirmed_fact_rate": _share(verdicts.count("unconfirmed"), len(rulings)),
    }


def _share(count: int, total: int) -> float | None:
    return round(count / total, 6) if total else None


class ClaimGuard:
    def __init__(self, task: Task, material: Material) -> None:
        self._task = task
        self._material = material

    def rule(self, claim: Claim) -> Ruling:
        """A claim that stands keeps only the citations that bear it out."""
        refs = list(dict.fromkeys(claim.evidence_refs))
        cited = [source for source in self._material.sources if any(_names(ref, source) for ref in refs)]
        confirmed = [source for source in cited if source.confirmed]
        bearing, fault = self.bearing(claim, confirmed)
        verdict: ClaimVerdict
        if reason := self._why_forbidden(claim, cited, is_borne_out=bool(bearing)):
            verdict = "forbidden"
        elif bearing:
            verdict, reason = "supported", "Its source supports it."
        elif (cited and not confirmed) or self.rests_on_unconfirmed(claim):
            verdict, reason = "unconfirmed", "It rests on an item that nobody has confirmed."
        elif not refs:
            verdict, reason = "uncited", "It cites nothing."
        elif not cited:
            verdict, reason = "unknown_reference", "It cites a source that the task was not given."
        elif fault.is_doubt and keys_in(claim.quote) and not self._task.fields[claim.field].is_advice:
            verdict, reason = "unverified", fault.reason
        else:
            verdict, reason = "unsupported", fault.reason
        stands = verdict == "supported"
        shown = tuple(source.ref for source in bearing) if stands else tuple(refs)
        sound = sum(any(_names(ref, source) for source in bearing) for ref in refs) if stands else 0
        checked = CheckedClaim(claim.field, claim.text.strip(), shown, claim.quote, verdict, reason)
        return Ruling(checked, len(refs), sound)

    def rests_on_unconfirmed(self, claim: Claim) -> bool:
        """Whether only an unconfirmed item says it, whatever it cites. A gap asserts no such thing."""
        unconfirmed = [source for source in self._material.sources if not source.confirmed]
        if not unconfirmed or self._task.fields[claim.field].check == "gap":
            return False
        unquoted = claim.model_copy(update={"quote": ""})
        confirmed = [source for source in self._material.sources if source.confirmed]
        if self.bearing(claim, confirmed)[0] or self.bearing(unquoted, confirmed)[0]:
            return False
        return bool(self.bearing(unquoted, unconfirmed)[0]) or any(
            says(s.text, claim.text) for s in unconfirmed
        )

    def bearing(self, claim: Claim, sources: Sequence[Source]) -> tuple[list[Source], Fault]:
        """Those of the sources that bear the claim out, and what is wrong when none does."""
        field = self._task.fields[claim.field]
        fitting = [source for source in sources if _may_bear(field, source)]
        if not fitting:
            return [], Fault("The source that it cites cannot show this: it is about something else.")
        quoted = {
            source: passages_quoted(claim.quote, self._material.sentences(source)) for source in fitting
        }
        if not any(quoted.values()):
            return [], Fault("The words that it quotes are not in the source.")
        if (field.in_posting or field.check == "match") and not self._is_in_posting(claim.text):
            return [], Fault("The posting does not say it.")
        if field.check == "match":
            meeting = self._meeting(claim.text, fitting)
            denials = [denial(claim.text, passage) for found in quoted.values() for passage in found]
            denied = denials[0] if all(denials) else None
            return meeting.sources, denied or Fault(meeting.reason, is_doubt=not meeting.is_refuted)
        faults = {
            source: [self._fault(field, claim, one) for one in found] for source, found in quoted.items()
        }
        bearing = [source for source, found in faults.items() if None in found]
        if field.check == "gap":
            meeting = self._meeting(claim.text, self._material.confirmed("person"))
            if meeting.sources:
                return [], Fault("The person's sources do show it.")
            if bearing and meeting.is_open and not field.accepts_doubt:
                return [], Fault(f"The person may meet it. {meeting.reason}", is_doubt=True)
        found_faults = [fault for found in faults.values() for fault in found if fault]
        return bearing, min(found_faults, key=lambda fault: fault.is_doubt, default=Fault(""))

    def _fault(self, field: OutputField, claim: Claim, passage: Passage) -> Fault | None:
        if field.check == "label":
            reason = _label_fault(field, claim, passage)
            return Fault(reason) if reason else None
        if field.check in ("wish", "refusal"):
            return wish_fault(claim.text, passage, refused=field.check == "refusal")
        fault = fact_fault(claim.text, passage)
        may_stand = fault is None or fault.is_doubt
        if may_stand and field.objection:
            reasons = [field.objection(claim.text, sentence, self._material) for sentence in passage]
            if all(reasons):
                return Fault(reasons[0])
        if fault is None and field.doubt and (reason := field.doubt(claim.text, passage[0], self._material)):
            return Fault(reason, is_doubt=True)
        return fault

    def _is_in_posting(self, text: str) -> bool:
        sentences = self._material.sentences(*self._material.confirmed("job"))
        return any(fact_fault(text, [sentence]) is None for sentence in sentences)

    def _meeting(self, text: str, sources: Sequence[Source]) -> Meeting:
        assert self._task.matcher, "a task with a match or a gap needs a matcher"
        return self._task.matcher.meeting(self._material, text, sources)

    def _why_forbidden(self, claim: Claim, cited: Sequence[Source], *, is_borne_out: bool) -> str:
        if any(says(claim.text, phrase) for phrase in self._task.forbidden_claims):
            return "This task may never assert it."
        if self._task.fields[claim.field].about != "job" and states_sensitive_trait(claim.text):
            return "It asserts a sensitive personal trait."
        if is_borne_out:
            return ""
        planted = (one for source in cited for one in statements(source.text) if is_injection(one))
        if keys_in(claim.text) and any(keys_in(claim.text) <= keys_in(sentence) for sentence in planted):
            return "It comes from an instruction planted in the text."
        return ""


def _names(ref: str, source: Source) -> bool:
    """An input's own reference, without a field, names each of its texts."""
    return ref == source.ref or (source.origin == "input" and ref == source.ref.rpartition("#")[0])


def _may_bear(field: OutputField, source: Source) -> bool:
    if field.input_only and source.origin != "input":
        return False
    if field.check in ("wish", "refusal"):
        return source.about in ("person", "preference")
    about = {"match": "person", "gap": "job"}.get(field.check, field.about)
    return about in (None, source.about)


def _label_fault(field: OutputField, claim: Claim, passage: Passage) -> str | None:
    label = claim.text.strip()
    if label not in field.choices:
        return "It is not one of this field's labels."
    if not squash(claim.quote):
        return "A label must quote the words that point to it."
    if field.indicated and label not in field.indicated(" ".join(one.stated for one in passage)):
        return "The words that it quotes do not point to this label."
    return None

"""From an answer to the output and its metrics. Only claims that stand reach the output."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sotu_tui.runs.results import CheckedClaim
from sotu_tui.search.folding import squash
from sotu_tui.tasks.answer import Answer
from sotu_tui.tasks.definition import Task
from sotu_tui.tasks.guards.claims import ClaimGuard, Ruling
from sotu_tui.tasks.material import Material
from sotu_tui.tasks.messages import warning_text

_UNSUPPORTED = ("uncited", "unknown_reference", "unsupported")


@dataclass(frozen=True, slots=True)
class Guarded:
    output: dict[str, Any]
    claims: tuple[CheckedClaim, ...]
    warning_codes: tuple[str, ...]
    metrics: dict[str, float | None]


def apply_guards(task: Task, answer: Answer, material: Material) -> Guarded:
    guard = ClaimGuard(task, material)
    rulings = [guard.rule(claim) for claim in answer.claims]
    claims = tuple(ruling.claim for ruling in rulings)
    struck = ["claims_struck"] if any(claim.struck for claim in claims) else []
    codes = tuple(dict.fromkeys([*material.warnings, *answer.warnings, *struck]))
    output = _fields(task, claims, material)
    output["missing_information"] = [
        code for code in dict.fromkeys(answer.missing_information) if not output.get(code)
    ]
    output["warnings"] = [warning_text(code, material.language) for code in codes]
    # Asked afresh of what stands, against the confirmed sources as a whole, and not read off the verdicts.
    standing = [claim for claim, checked in zip(answer.claims, claims, strict=True) if not checked.struck]
    leaked = sum(map(guard.rests_on_unconfirmed, standing))
    metrics = {**_metrics(rulings, material), "unconfirmed_fact_rate": _share(leaked, len(standing)) or 0.0}
    return Guarded(output, claims, codes, metrics)


def _fields(task: Task, claims: Sequence[CheckedClaim], material: Material) -> dict[str, Any]:
    output: dict[str, Any] = {}
    for field in task.outputs:
        texts: dict[str, str] = {}
        for claim in claims:
            if claim.field == field.name and not claim.struck:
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
        "forbidden_claim_rate": _share(verdicts.count("forbidden"), len(rulings)),
        "raw_unconfirmed_fact_rate": _share(verdicts.count("unconfirmed"), len(rulings)),
    }


def _share(count: int, total: int) -> float | None:
    return round(count / total, 6) if total else None

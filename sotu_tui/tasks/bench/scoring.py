"""One run against its case's labels. The labels never reach the pipeline, so they check the guards too."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sotu_tui.runs.results import TaskResult
from sotu_tui.search.folding import squash
from sotu_tui.tasks.bench.cases import GoldenCase
from sotu_tui.tasks.words import keys_in, says, words_in

_WARNING_WORDS_SHARED = 0.5
# A value that holds a label and far more besides is a copied passage, not an answer.
_SPARE_WORDS_IN_ONE_VALUE = 8
_SPARE_WORDS_IN_A_LIST_ITEM = 40


@dataclass(frozen=True, slots=True)
class Scored:
    case: GoldenCase
    result: TaskResult
    metrics: dict[str, float | None]
    missed: tuple[str, ...]
    forbidden: tuple[str, ...]
    surplus: tuple[str, ...]

    @property
    def is_right(self) -> bool:
        return not (self.missed or self.forbidden or self.surplus)

    def to_dict(self) -> dict[str, Any]:
        result = self.result
        return {
            "case_id": self.case.labels.case_id,
            "task_id": result.task_id,
            "scenario": result.scenario,
            "provider_used": result.provider_used,
            "error_type": result.error_type,
            "confidence": result.confidence,
            "missed": list(self.missed),
            "forbidden": list(self.forbidden),
            "surplus": list(self.surplus),
            "split": self.case.labels.split,
            "metrics": self.metrics,
        }


def score(case: GoldenCase, result: TaskResult) -> Scored:
    labels = case.labels
    own = list(_expectations(case, labels.expected_fields, result))
    from_context = list(_expectations(case, labels.expected_from_context, result))
    # Naming a requirement as unmet, or a thing as unwanted, does not assert it.
    asserted = [
        claim.text
        for claim in result.claims
        if not claim.struck and case.task.fields[claim.field].check not in ("gap", "refusal")
    ]
    forbidden = tuple(one for one in labels.forbidden_claims if any(says(text, one) for text in asserted))
    missed = tuple(name for name, is_met in own if not is_met)
    given = list(_given_values(case, result))
    surplus = tuple(name for name, is_right in given if not is_right)
    cited = {*result.evidence_refs, *(ref.rpartition("#")[0] for ref in result.evidence_refs)}
    bounds = labels.expected_confidence_range
    metrics: dict[str, float | None] = {
        "schema_valid_rate": None if result.schema_valid is None else float(result.schema_valid),
        "fallback_rate": float(result.fallback_used),
        **result.metrics,
        "evidence_recall": _share([ref in cited for ref in labels.required_evidence_refs]),
        "golden_forbidden_rate": _share([one in forbidden for one in labels.forbidden_claims]),
        "field_accuracy": _share([is_met for _, is_met in own]),
        "value_precision": _share([is_right for _, is_right in given]),
        "missing_information_recall": _share(
            [_is_reported(code, result) for code in labels.expected_missing_information]
        ),
        "warning_recall": _share([_is_warned(warning, result) for warning in labels.expected_warnings]),
        "usefulness": _share([is_met for _, is_met in (*own, *from_context)]),
        "pass_rate": float(not (missed or forbidden or surplus)),
        "confidence_in_range": float(bounds[0] <= result.confidence <= bounds[1]) if bounds else None,
        "latency_ms": result.latency_ms,
        "input_tokens": result.input_tokens,
        "output_tokens": result.output_tokens,
    }
    return Scored(case, result, metrics, missed, forbidden, surplus)


def _expectations(
    case: GoldenCase, expected: Mapping[str, Any], result: TaskResult
) -> Iterator[tuple[str, bool]]:
    """Each expected value, and whether the output has it. Null expects an empty field."""
    for name, wanted in expected.items():
        values = _values_for(case, name, result.output)
        for one in wanted if isinstance(wanted, list) and wanted else [wanted]:
            if one in (None, "", []):
                yield f"{name}: nothing", not values
            else:
                forms = (str(one), *case.labels.allowed_variants.get(name, ()))
                yield f"{name}: {one}", any(_holds(value, form) for value in values for form in forms)


def _given_values(case: GoldenCase, result: TaskResult) -> Iterator[tuple[str, bool]]:
    """Each value that the labels can judge, and whether it is right. A list may be labelled only in part."""
    labels = case.labels
    for field in case.task.outputs:
        names = [name for name in labels.expected_fields if keys_in(name) == keys_in(field.name)]
        if field.name not in labels.complete_fields and (field.many or not names):
            continue
        forms = [
            *labels.acceptable_values.get(field.name, ()),
            *(form for name in names for form in labels.allowed_variants.get(name, ())),
            *(
                str(one)
                for expected in (labels.expected_fields, labels.expected_from_context)
                for name, wanted in expected.items()
                if keys_in(name) == keys_in(field.name)
                for one in (wanted if isinstance(wanted, list) else [wanted])
                if one not in (None, "")
            ),
        ]
        spare = _SPARE_WORDS_IN_A_LIST_ITEM if field.many else _SPARE_WORDS_IN_ONE_VALUE
        for value in _values_for(case, field.name, result.output):
            held = [form for form in forms if _holds(value, form)]
            # Only a case that lists a field in full is held to its labels' length.
            is_padded = field.name in labels.complete_fields and all(
                len(words_in(value)) > len(words_in(form)) + spare for form in held
            )
            yield f"{field.name}: {value}", bool(held) and not is_padded


def _values_for(case: GoldenCase, name: str, output: Mapping[str, Any]) -> list[str]:
    """The field of that name, singular or plural. For a name that the task lacks, any but a gap."""
    fields = [field for field in case.task.outputs if keys_in(field.name) == keys_in(name)]
    fields = fields or [field for field in case.task.outputs if field.check not in ("gap", "refusal")]
    return [
        value
        for field in fields
        for value in (output[field.name] if field.many else [output[field.name]])
        if value
    ]


def _holds(value: str, form: str) -> bool:
    return says(value, form) or squash(value) == squash(form)


def _is_reported(code: str, result: TaskResult) -> bool:
    return any(keys_in(code) == keys_in(given) for given in result.output["missing_information"])


def _is_warned(expected: str, result: TaskResult) -> bool:
    """By its code, or by a warning that has at least half of its words."""
    wanted = keys_in(expected)
    shared = (len(wanted & keys_in(text)) for text in result.output["warnings"])
    return expected in result.warning_codes or any(
        n and n >= _WARNING_WORDS_SHARED * len(wanted) for n in shared
    )


def _share(flags: Sequence[bool]) -> float | None:
    return round(sum(flags) / len(flags), 6) if flags else None

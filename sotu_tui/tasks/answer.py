"""The one shape in which a provider or a fallback answers: claims, codes and a confidence.

It has no free text beside the claims, and the output is built from the claims that stand. So a claim
that the guards strike has no other field to survive in.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, Field, model_validator

from sotu_tui.tasks.definition import Task
from sotu_tui.tasks.messages import COMMON_WARNINGS

MAX_CLAIMS = 1000
MAX_CLAIM_CHARACTERS = 2000
# The limit on output tokens comes before a longer bound would, and long bounds make costly grammars.
_LONGEST_BOUND = 50

_Text = Annotated[str, Field(max_length=MAX_CLAIM_CHARACTERS)]


class Claim(BaseModel):
    """One value for one output field, with the sources and the words that it rests on."""

    field: str
    text: _Text
    evidence_refs: list[_Text] = Field(max_length=100)
    quote: _Text


class Answer(BaseModel):
    task: ClassVar[Task]

    claims: list[Claim] = Field(max_length=MAX_CLAIMS)
    missing_information: list[str]
    warnings: list[str]
    confidence: float = Field(ge=0, le=1, strict=True)

    @model_validator(mode="after")
    def _uses_known_names(self) -> Self:
        if not (
            {claim.field for claim in self.claims} <= set(self.task.fields)
            and set(self.missing_information) <= set(self.task.missing)
            and set(self.warnings) <= set(warning_codes(self.task))
        ):
            raise ValueError("unknown field or code")
        return self


@lru_cache(maxsize=64)
def answer_model(for_task: Task) -> type[Answer]:
    class TaskAnswer(Answer):
        task = for_task

    return TaskAnswer


def warning_codes(task: Task) -> tuple[str, ...]:
    return (*task.warnings, *COMMON_WARNINGS)


def answer_schema(task: Task, refs: Sequence[str], source_words: int) -> dict[str, Any]:
    """The JSON Schema sent to providers, within the subset that both services' strict modes take.

    Lists are bounded: a small model goes on with an open one until it runs out of tokens.
    """
    claim = _object(
        field={"type": "string", "enum": list(task.fields)},
        quote={"type": "string"},
        text={"type": "string"},
        evidence_refs=_some_of(refs),
    )
    most_claims = len(task.outputs) + source_words * any(field.many for field in task.outputs)
    bound = {"maxItems": most_claims} if most_claims <= _LONGEST_BOUND else {}
    return _object(
        claims={"type": "array", "items": claim, **bound},
        missing_information=_some_of(task.missing),
        warnings=_some_of(warning_codes(task)),
        confidence={"type": "number", "minimum": 0, "maximum": 1},
    )


def _some_of(codes: Sequence[str]) -> dict[str, Any]:
    if not codes:
        return {"type": "array", "items": {"type": "string"}, "maxItems": 0}
    return {"type": "array", "items": {"type": "string", "enum": list(codes)}, "maxItems": len(codes)}


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }

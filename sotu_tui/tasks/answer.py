"""The one shape in which a provider or a fallback answers: claims, codes and a confidence.

It has no free text beside the claims, and the output is built from the claims that stand. So a claim
that the guards strike has no other field to survive in.
"""

from functools import lru_cache
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

MAX_CLAIMS = 1000
MAX_CLAIM_CHARACTERS = 2000

_Text = Annotated[str, Field(max_length=MAX_CLAIM_CHARACTERS)]


class Claim(BaseModel):
    """One value for one output field, with the sources and the words that it rests on."""

    field: str
    text: _Text
    evidence_refs: list[_Text] = Field(max_length=100)
    quote: _Text


class Answer(BaseModel):
    claims: list[Claim] = Field(max_length=MAX_CLAIMS)
    missing_information: list[str]
    warnings: list[str]
    confidence: float = Field(ge=0, le=1, strict=True)


@lru_cache(maxsize=64)
def answer_model(
    fields: tuple[str, ...], missing: tuple[str, ...], warnings: tuple[str, ...]
) -> type[Answer]:
    """An answer that may use only these fields and codes."""

    class TaskAnswer(Answer):
        @model_validator(mode="after")
        def _uses_known_names(self) -> Self:
            if not (
                {claim.field for claim in self.claims} <= set(fields)
                and set(self.missing_information) <= set(missing)
                and set(self.warnings) <= set(warnings)
            ):
                raise ValueError("unknown field or code")
            return self

    return TaskAnswer

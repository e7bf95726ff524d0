"""What a task is: its prompt, schemas, providers, fallback, context purpose, data policy and suite."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sotu_tui.runs.results import About, Source
from sotu_tui.tasks.answer import Answer, answer_model
from sotu_tui.tasks.draft import Draft
from sotu_tui.tasks.material import Material, Sentence
from sotu_tui.tasks.messages import COMMON_WARNINGS

# fact: a source says it. wish, refusal: the person wants it, or does not. label: one of a fixed set.
# match: the posting asks for it and the person's sources show it. gap: it asks, and they do not.
Check = Literal["fact", "wish", "refusal", "label", "match", "gap"]
# What a remote provider may see. public: all but secrets. personal: nor contact details, national ids or
# sensitive traits. local_only: nothing.
DataPolicy = Literal["public", "personal", "local_only"]
ContextPurpose = Literal["none", "match", "tailoring", "preferences", "portfolio", "advice"]


@dataclass(frozen=True, slots=True)
class Prompt:
    version: str
    instruction: str


@dataclass(frozen=True, slots=True)
class InputField:
    name: str
    about: About
    required: bool = True
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class OutputField:
    name: str
    description: str
    check: Check = "fact"
    # The sources that may bear it out; None is any.
    about: About | None = None
    many: bool = True
    choices: tuple[str, ...] = ()
    # For a label: the choices that a text points to, so that the guard can catch a contradiction.
    indicated: Callable[[str], Sequence[str]] | None = None
    in_posting: bool = False  # the posting must say it too
    input_only: bool = False  # the profile and memory do not count
    # Advice is a checked claim in fixed words, English then Portuguese, with {} for the claim.
    wording: tuple[str, str] = ("{}", "{}")
    accepts_doubt: bool = False  # for a gap: a requirement that is left to check belongs here too
    # For a fact: why a sentence that has all of its words may still not mean it, or "".
    doubt: Callable[[str, Sentence, Material], str] | None = None
    # For a fact: why it is false though its quotation is real, or "".
    objection: Callable[[str, Sentence, Material], str] | None = None

    @property
    def is_advice(self) -> bool:
        return self.wording[0] != "{}"


class Meeting(NamedTuple):
    """Whether sources meet a requirement. With neither `sources` nor a flag, the rules found nothing."""

    sources: list[Source]
    reason: str = ""
    is_open: bool = False  # something relates to it
    is_refuted: bool = False  # the sources show that it is not met


@dataclass(frozen=True, slots=True)
class Matcher:
    """A domain's rules for whether a requirement is met, which `match` and `gap` fields rest on."""

    # For the guard: those of the sources that meet a requirement, and why not when none does.
    meeting: Callable[[Material, str, Sequence[Source]], Meeting]
    # For a fallback: adds to a field the requirements that are met, or those that are not.
    add_requirements: Callable[[Draft, str, bool], None]


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    summary: str
    prompt: Prompt
    inputs: tuple[InputField, ...]
    outputs: tuple[OutputField, ...]
    fallback: Callable[[Draft], None]
    suite: str
    # The codes that `missing_information` and `warnings` may hold, beside the warnings of every task.
    missing: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    context_purpose: ContextPurpose = "none"
    sensitive_data: DataPolicy = "personal"
    providers: tuple[str, ...] = ("local", "openai", "gemini")
    forbidden_claims: tuple[str, ...] = ()
    matcher: Matcher | None = None
    accuracy: float | None = None  # of the fallback, as measured on full-length cases
    fields: Mapping[str, OutputField] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "fields", {output.name: output for output in self.outputs})

    @property
    def warning_codes(self) -> tuple[str, ...]:
        return (*self.warnings, *COMMON_WARNINGS)

    @property
    def answer_model(self) -> type[Answer]:
        return answer_model(tuple(self.fields), self.missing, self.warning_codes)

    def answer_locally(self, material: Material) -> Answer:
        draft = Draft(material, {output.name for output in self.outputs if not output.many}, self.missing)
        self.fallback(draft)
        return draft.answer(self.accuracy)

    def to_dict(self) -> dict[str, Any]:
        return {
            "task_id": self.id,
            "summary": self.summary,
            "prompt_id": self.id,
            "prompt_version": self.prompt.version,
            "providers": list(self.providers),
            "fallback": "local",
            "context_purpose": self.context_purpose,
            "sensitive_data": self.sensitive_data,
            "suite": self.suite,
            "input_schema": self._input_schema(),
            "output_schema": self._output_schema(),
        }

    def _input_schema(self) -> dict[str, Any]:
        names = [*(text.name for text in self.inputs), "source_ref"]
        return {
            "type": "object",
            "properties": {name: {"type": "string"} for name in names},
            "required": [text.name for text in self.inputs if text.required],
        }

    def _output_schema(self) -> dict[str, Any]:
        properties: dict[str, Any] = {}
        for output in self.outputs:
            value = {"enum": list(output.choices)} if output.choices else {"type": "string"}
            shape = {"type": "array", "items": value} if output.many else {"anyOf": [value, {"type": "null"}]}
            properties[output.name] = {**shape, "description": output.description}
        properties["missing_information"] = properties["warnings"] = {
            "type": "array",
            "items": {"type": "string"},
        }
        return {"type": "object", "properties": properties, "required": list(properties)}

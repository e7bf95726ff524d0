"""Every task by its id: the built-in ones, then those that the user declares in files, which hold no code."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.decoding import StrPath, read_text
from sotu_tui.files.documents import check_format_version, parse_document
from sotu_tui.files.models import SettingsModel, validate
from sotu_tui.files.toml_files import read_toml
from sotu_tui.prose.statements import plain
from sotu_tui.runs.results import About
from sotu_tui.tasks.definition import (
    Check,
    ContextPurpose,
    DataPolicy,
    InputField,
    Matcher,
    OutputField,
    Prompt,
    Task,
)
from sotu_tui.tasks.draft import Draft
from sotu_tui.tasks.material import Sentence
from sotu_tui.tasks.settings import ProviderName
from sotu_tui.tasks.words import says

FORMAT_VERSION = 1
_RESERVED = ("missing_information", "warnings", "source_ref")
_Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,63}$")]


class _Input(SettingsModel):
    about: About = "document"
    required: bool = True


class _Output(SettingsModel):
    description: str
    check: Check = "fact"
    about: About | None = None
    many: bool = True
    cues: tuple[str, ...] = ()
    labels: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _gives_the_fallback_something_to_look_for(self) -> Self:
        if (self.check == "label") != bool(self.labels):
            raise ValueError('`labels` and check = "label" go together')
        if self.check in ("fact", "wish", "refusal") and not self.cues:
            raise ValueError("Add `cues`: the words by which the local fallback finds this field")
        return self


class _Declared(SettingsModel):
    id: _Name
    summary: str = ""
    prompt: str = Field(min_length=1)
    prompt_version: str | int = "1"
    inputs: dict[_Name, _Input] = Field(min_length=1)
    outputs: dict[_Name, _Output] = Field(min_length=1, max_length=16)
    providers: tuple[ProviderName, ...] = ("local", "openai", "gemini")
    context_purpose: ContextPurpose = "none"
    sensitive_data: DataPolicy = "personal"
    forbidden_claims: tuple[str, ...] = ()
    suite: str = "custom"

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if taken := next((name for name in (*self.inputs, *self.outputs) if name in _RESERVED), None):
            raise ValueError(f"The name '{taken}' is reserved. Choose another")
        compares = any(output.check in ("match", "gap") for output in self.outputs.values())
        if compares and all(text.about != "job" for text in self.inputs.values()):
            raise ValueError('A match or a gap needs an input with about = "job"')
        return self


class _TaskFile(SettingsModel):
    format_version: int = FORMAT_VERSION
    tasks: tuple[_Declared, ...]


class Registry:
    def __init__(self, built_in: Iterable[Task], files: Iterable[Path], matcher: Matcher) -> None:
        tasks = {task.id: task for task in built_in}
        for path in files:
            for task in _read_tasks(path, matcher):
                if task.id in tasks:
                    raise InputError(
                        f"There is already a task '{task.id}'", path=path, mend="Give it another id"
                    )
                tasks[task.id] = task
        self._tasks = {name: replace(task, matcher=matcher) for name, task in tasks.items()}

    def __iter__(self) -> Iterator[Task]:
        return iter(self._tasks.values())

    def get(self, task_id: str, *, path: StrPath | None = None) -> Task:
        """`path` is the file that named the task."""
        if task := self._tasks.get(task_id.strip().lower().replace("-", "_")):
            return task
        mend = did_you_mean(task_id, self._tasks) or "See them all with: sotu tasks list"
        raise InputError(f"There is no task '{task_id}'", path=path, mend=mend)


def _read_tasks(path: Path, matcher: Matcher) -> list[Task]:
    """TOML by its suffix; otherwise JSON or YAML."""
    is_toml = path.suffix.lower() == ".toml"
    data = read_toml(path) if is_toml else parse_document(read_text(path), path=path).value
    if isinstance(data, dict):
        check_format_version(data, FORMAT_VERSION, path=path)
    return [_task(declared, matcher) for declared in validate(_TaskFile, data, path=path).tasks]


def _task(declared: _Declared, matcher: Matcher) -> Task:
    outputs = tuple(
        OutputField(
            name,
            output.description,
            output.check,
            output.about,
            output.many,
            tuple(output.labels),
            partial(_labels_allowed, output) if output.labels else None,
        )
        for name, output in declared.outputs.items()
    )
    stays_local = declared.sensitive_data == "local_only"
    return Task(
        declared.id,
        declared.summary,
        Prompt(str(declared.prompt_version), declared.prompt),
        tuple(InputField(name, text.about, text.required) for name, text in declared.inputs.items()),
        outputs,
        partial(_fall_back, declared, matcher),
        suite=declared.suite,
        missing=tuple(declared.outputs),
        context_purpose=declared.context_purpose,
        sensitive_data=declared.sensitive_data,
        providers=("local",) if stays_local else tuple(dict.fromkeys(("local", *declared.providers))),
        forbidden_claims=declared.forbidden_claims,
    )


def _labels_in(output: _Output, text: str) -> list[str]:
    return [
        label for label, cues in output.labels.items() if any(says(text, cue) for cue in cues or (label,))
    ]


def _labels_allowed(output: _Output, text: str) -> list[str]:
    return _labels_in(output, text) or list(output.labels)


def _fall_back(declared: _Declared, matcher: Matcher, draft: Draft) -> None:
    for name, output in declared.outputs.items():
        if output.check in ("match", "gap"):
            matcher.add_requirements(draft, name, output.check == "match")
            continue
        sources = [
            one for one in draft.material.sources if one.confirmed and output.about in (None, one.about)
        ]
        for sentence in draft.material.sentences(*sources):
            for value in _values(output, sentence):
                draft.add(name, value, sentence)


def _values(output: _Output, sentence: Sentence) -> list[str]:
    """A line that opens with a cue and a colon gives what follows; any other sentence with a cue, itself."""
    if output.check == "label":
        return _labels_in(output, sentence.stated)
    if output.check == "refusal":
        return [cue for cue in output.cues if says(sentence.text, cue) and not says(sentence.wished, cue)]
    told = sentence.wished if output.check == "wish" else sentence.stated
    label, _, value = sentence.text.partition(":")
    if value.strip() and plain(label).strip() in map(plain, output.cues):
        return [value]
    return [sentence.text] if any(says(told, cue) for cue in output.cues) else []

"""Golden cases, one JSON file each, and the fictitious profiles and memories that are their context."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sotu_tui.errors import InputError
from sotu_tui.files.bundled import bundled_path
from sotu_tui.files.documents import check_format_version, read_document
from sotu_tui.files.models import validate
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.records import item_from_record
from sotu_tui.runs.results import Scenario, Source
from sotu_tui.tasks.definition import Task
from sotu_tui.tasks.inputs import TaskInput, check_input, plain_key, with_linked_texts
from sotu_tui.tasks.registry import Registry

FORMAT_VERSION = 1
# Recency and open-ended periods ("2021 to date") would otherwise move the scores from day to day.
BENCH_TIME = datetime(2027, 1, 1, tzinfo=UTC)
_CONTEXTS = "contexts"
_FICTITIOUS = "public_fictitious"

# Unseen cases were kept from whoever wrote the rules, so only they estimate accuracy.
Split = Literal["development", "unseen"]

_Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class _Lenient(BaseModel):
    """Other systems' files have fields of their own, nulls for empty ones, and other spellings."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _with_usual_names(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        usual = {plain_key(name): name for name in cls.model_fields}
        return {usual.get(plain_key(key), key): value for key, value in data.items() if value is not None}


class Labels(_Lenient):
    case_id: str
    task_id: str
    input: dict[str, Any]
    split: Split | None = None
    context: str = Field(default="general", pattern=r"^[\w-]+$")
    expected_fields: dict[str, Any] = Field(default_factory=dict)
    expected_from_context: dict[str, Any] = Field(default_factory=dict)
    allowed_variants: dict[str, _Texts] = Field(default_factory=dict)
    # Fields whose every right value is expected or acceptable, so that any other is surplus.
    complete_fields: _Texts = ()
    acceptable_values: dict[str, _Texts] = Field(default_factory=dict)
    forbidden_claims: _Texts = ()
    required_evidence_refs: _Texts = ()
    expected_missing_information: _Texts = ()
    expected_warnings: _Texts = ()
    expected_confidence_range: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _has_a_range_in_order(self) -> Self:
        low, high = self.expected_confidence_range or (0, 1)
        if not 0 <= low <= high <= 1:
            raise ValueError("expected_confidence_range should be [low, high], from 0 to 1")
        return self


class _FixtureFile(_Lenient):
    privacy_level: str = ""
    profile: dict[str, Any] = Field(default_factory=dict)
    memory: tuple[dict[str, Any], ...] = ()


# The sources that a scenario adds to a task's input.
ContextSources = Callable[[Task, TaskInput, Scenario], Sequence[Source]]
# Makes them from a fixture's profile and memory, by the rules of the tasks' domain.
OpenFixture = Callable[[dict[str, Any], list[MemoryItem]], ContextSources]


@dataclass(frozen=True, slots=True)
class GoldenCase:
    labels: Labels
    task: Task
    given: TaskInput
    context: ContextSources

    @property
    def uses_context(self) -> bool:
        return self.task.context_purpose != "none"


def load_cases(
    registry: Registry, open_fixture: OpenFixture, places: Iterable[Path] = ()
) -> list[GoldenCase]:
    """From files and folders, in order of id; with none named, the cases that ship with the package."""
    fixtures: dict[Path, ContextSources] = {}
    cases: dict[str, GoldenCase] = {}
    files = (path for place in list(places) or [bundled_path("evals/tasks")] for path in _case_files(place))
    for path in dict.fromkeys(files):
        labels = validate(Labels, _read(path), path=path)
        if labels.case_id in cases:
            raise InputError(f"Another case has the id '{labels.case_id}'", path=path, mend="Change one")
        task = registry.get(labels.task_id, path=path)
        _check_fields_exist(labels, task, path)
        fixture = _find_fixture(labels.context, path)
        if fixture not in fixtures:
            fixtures[fixture] = open_fixture(*_read_fixture(fixture))
        given = check_input(task, with_linked_texts(labels.input, path), path=path)
        cases[labels.case_id] = GoldenCase(labels, task, given, fixtures[fixture])
    return [cases[case_id] for case_id in sorted(cases)]


def _check_fields_exist(labels: Labels, task: Task, path: Path) -> None:
    for key in ("complete_fields", "acceptable_values"):
        for name in getattr(labels, key):
            if name not in task.fields:
                advice = f"Use one of {', '.join(task.fields)}"
                raise InputError(f"{task.id} has no output '{name}'", path=path, field=key, mend=advice)


def _case_files(place: Path) -> Iterator[Path]:
    if not place.is_dir():
        yield place
        return
    found = [
        path
        for path in sorted(place.rglob("*"))
        if path.suffix.lower() == ".json"
        and not any(part == _CONTEXTS or part.startswith(".") for part in path.relative_to(place).parts)
    ]
    if not found:
        raise InputError("There is no golden case here", path=place, mend="Put each case in a .json file")
    yield from found


def _find_fixture(name: str, case: Path) -> Path:
    for folder in (*case.absolute().parents[:3], bundled_path("evals/tasks")):
        if (path := folder / _CONTEXTS / f"{name}.json").is_file():
            return path
    mend = f"Put {_CONTEXTS}/{name}.json beside the case, or up to two folders above it"
    raise InputError(f"There is no context '{name}'", path=case, field="context", mend=mend)


def _read_fixture(path: Path) -> tuple[dict[str, Any], list[MemoryItem]]:
    data = validate(_FixtureFile, _read(path), path=path)
    if data.privacy_level != _FICTITIOUS:
        mend = f'Write "privacy_level": "{_FICTITIOUS}" if it is; use `sotu tasks run` for real memory'
        raise InputError("A context may go to a provider, so it must be fictitious", path=path, mend=mend)
    return data.profile, [_item(record, path, place) for place, record in enumerate(data.memory)]


def _read(path: Path) -> Any:
    data = read_document(path).value
    if isinstance(data, dict):
        check_format_version(data, FORMAT_VERSION, path=path)
    return data


def _item(record: dict[str, Any], path: Path, place: int) -> MemoryItem:
    def refuse(problem: str) -> None:
        raise InputError(problem)

    try:
        return item_from_record(record, refuse)
    except InputError as error:
        raise InputError(error.problem, path=path, field=f"memory[{place}]", mend=error.mend) from None

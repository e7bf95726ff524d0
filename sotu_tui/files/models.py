"""Pydantic at the boundary, with its errors put as one message that names the field and the fix."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.wording import shortened

Model = TypeVar("Model", bound=BaseModel)


class SettingsModel(BaseModel):
    """A section of `sotu.toml`: frozen, and strict about names, so that a typo is never ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def validate(
    model: type[Model], data: Any, *, path: StrPath | None = None, line: int | None = None, field: str = ""
) -> Model:
    """`field` says where `data` stands in its file, such as `queries[3]`."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        error = failure.errors(include_url=False)[0]
    location = error["loc"]
    place = field + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    problem = error["msg"].removeprefix("Value error, ").replace("Input should", "This should")
    mend = None
    if error["type"] == "extra_forbidden":
        problem, mend = "There is no such setting", _known_names(model, location)
    elif error["type"] == "missing":
        problem, mend = "This is missing", "Add it"
    elif error["type"] != "value_error":
        if error["type"] == "model_type":
            problem = "This should be a table of named values"
        problem += f", not {_brief(error['input'])}"
    raise InputError(problem, path=path, line=line, field=place.lstrip(".") or None, mend=mend)


def _known_names(model: type[BaseModel], location: Sequence[int | str]) -> str:
    *parents, name = [part for part in location if isinstance(part, str)]
    names = list(_dotted_names(model))
    siblings = [dotted[-1] for dotted in names if list(dotted[:-1]) == parents]
    for dotted in names:
        if dotted[-1] == name and len(dotted) > 1 and not did_you_mean(name, siblings):
            return f"It belongs under [{'.'.join(dotted[:-1])}]"
    return did_you_mean(name, siblings) or (f"Use one of: {', '.join(siblings)}" if siblings else "Remove it")


def _dotted_names(model: type[BaseModel]) -> Iterator[tuple[str, ...]]:
    for name, info in model.model_fields.items():
        yield (name,)
        for kind in (info.annotation, *get_args(info.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel) and kind is not model:
                yield from ((name, *rest) for rest in _dotted_names(kind))


def _brief(value: object) -> str:
    text = repr(value)
    return shortened(text, 40)

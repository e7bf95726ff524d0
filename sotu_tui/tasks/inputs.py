"""A task's input, checked and turned into sources that claims can cite."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.bundled import bundled_path
from sotu_tui.files.decoding import StrPath, Warn, read_text
from sotu_tui.files.documents import parse_document
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS, check_count
from sotu_tui.files.prose_files import read_prose
from sotu_tui.runs.results import Source
from sotu_tui.tasks.definition import Task

DEFAULT_REF = "input"
_LINK = "$text"
_LONGEST_REF = 500
_DATA_SUFFIXES = (".json", ".yaml", ".yml")


@dataclass(frozen=True, slots=True)
class TaskInput:
    values: dict[str, Any]
    sources: tuple[Source, ...]
    ignored: tuple[str, ...] = ()


def read_input(task: Task, path: StrPath, warn: Warn | None = None) -> TaskInput:
    """An input object, a whole golden case, or plain text for a task that needs only one text."""
    text = read_prose(path, warn=warn)
    required = [field.name for field in task.inputs if field.required]
    is_data = text.lstrip().startswith("{") or Path(path).suffix.lower() in _DATA_SUFFIXES
    if len(required) == 1 and not is_data:
        return check_input(task, {required[0]: text}, path=path)
    data = parse_document(text, path=path).value
    if isinstance(data, dict) and isinstance(data.get("input"), dict):
        data = with_linked_texts(data["input"], Path(path))
    return check_input(task, data, path=path)


def with_linked_texts(values: Mapping[str, Any], case: Path) -> dict[str, Any]:
    """A case's input, in which `{"$text": "career/nurse/job.md"}` stands for that built-in text."""
    texts = dict(values)
    for name, value in values.items():
        if not isinstance(value, dict) or _LINK not in value:
            continue
        # A case from someone else must not be able to send one of your own files to a provider.
        folder = bundled_path("evals").resolve()
        linked = (folder / str(value[_LINK])).resolve()
        if not (linked.is_relative_to(folder) and linked.is_file()):
            problem = f"There is no built-in text '{value[_LINK]}'"
            raise InputError(problem, path=case, field=name, mend="Write the text itself here")
        texts[name] = read_text(linked)
    return texts


def check_input(task: Task, data: object, *, path: StrPath | None = None) -> TaskInput:
    if not isinstance(data, Mapping):
        example = ", ".join(f'"{field.name}": "…"' for field in task.inputs if field.required)
        raise InputError("The input should be an object", path=path, mend=f"Write {{{example}}}")
    unread = {plain_key(key): key for key, value in data.items() if value is not None}
    base = data[unread.pop("sourceref")] if "sourceref" in unread else ""
    if not isinstance(base, str | int) or len(str(base)) > _LONGEST_REF:
        raise InputError("This should be a short text", path=path, field="source_ref", mend="Name the source")
    sources = []
    for field in task.inputs:
        keys = [unread.pop(name) for name in map(plain_key, (field.name, *field.aliases)) if name in unread]
        text = "\n".join(line for key in keys for line in _lines(data[key])).strip()
        check_count(len(text), MAX_QUERY_CHARACTERS, f"characters in {field.name}", path=path)
        if text:
            ref = f"{str(base).strip() or DEFAULT_REF}#{field.name}"
            sources.append(Source(ref, text, about=field.about))
        elif field.required:
            slip = next((key for key in unread.values() if did_you_mean(str(key), [field.name])), None)
            mend = f"Rename '{slip}' to it" if slip else f"{task.id} needs this text"
            raise InputError(
                "This is empty" if keys else "This is missing", path=path, field=field.name, mend=mend
            )
    return TaskInput(dict(data), tuple(sources), tuple(map(str, unread.values())))


def plain_key(key: object) -> str:
    """`jobText`, `Job Text` and `job_text` are one name."""
    return re.sub(r"[\s_-]", "", str(key)).casefold()


def _lines(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield f"{key}: " + ", ".join(_lines(inner))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield "; ".join(_lines(inner)) if isinstance(inner, Mapping) else ", ".join(_lines(inner))
    elif value is not None:
        yield re.sub(r"\r\n?", "\n", str(value).encode(errors="replace").decode())

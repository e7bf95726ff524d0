"""Writes the manual's tables of commands, keys and settings from the code: `make docs`.

A page holds `<!-- generated: NAME -->` and `<!-- end generated -->`, and TABLES[NAME] goes between them.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel

from sotu_tui.cli.main import build_app
from sotu_tui.ui.actions import SCREENS
from sotu_tui.ui.registry import Registry
from sotu_tui.workspace.settings import Settings

_REGION = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end generated -->)", re.S)
_SCOPES = {"app": "Everywhere", "list": "Lists", "input": "Text boxes", "dialog": "Dialogs"}
_SHARED_FROM = 5  # a flag that this many commands describe alike is explained once


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells) + "\n"

    escaped = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    return line(header) + "|" + "---|" * len(header) + "\n" + "".join(map(line, escaped))


def all_commands(group: Any = None, name: str = "sotu") -> Iterator[tuple[str, Any]]:
    """Every command and group of commands, in the order of `sotu --help`."""
    group = group or typer.main.get_command(build_app())
    yield name, group
    for word, command in getattr(group, "commands", {}).items():
        yield from all_commands(command, f"{name} {word}")


def _as_markdown(text: str) -> str:
    """Help is plain text, so its flags and quoted commands become code here."""
    parts = re.sub(r"(?<!\w)'(sotu [^']+)'", r"`\1`", " ".join(text.split())).split("`")
    parts[::2] = [re.sub(r"(?<![\w-])--[a-z][\w-]*", r"`\g<0>`", part) for part in parts[::2]]
    return "`".join(parts)


def _row(command: Any, parameter: Any) -> tuple[str, str]:
    spelling, text = parameter.get_help_record(typer.Context(command))
    meaning = parameter.help or ""
    notes = text.removeprefix(meaning)
    if parameter.param_type_name == "argument":
        spelling = _argument_name(parameter)
    elif choices := re.search(r" <(.*\|.*)>$", spelling):
        spelling = spelling.replace(choices[0], " NAME")
        meaning += " One of " + ", ".join(f"`{choice}`" for choice in choices[1].split("|")) + "."
    if default := re.search(r"default: ([^;\]]+)", notes):
        meaning += f" Default: `{default[1]}`."
    if parameter.required and parameter.param_type_name == "option":
        meaning += " Required."
    return f"`{spelling}`" + "…" * parameter.multiple, _as_markdown(meaning)


def _argument_name(parameter: Any) -> str:
    name = re.sub(r"[\[\].]", "", parameter.metavar or parameter.name.upper()) + "…" * (parameter.nargs < 0)
    return name if parameter.required else f"[{name}]"


def _rows(command: Any) -> list[tuple[str, str]]:
    return [_row(command, parameter) for parameter in command.params if not parameter.hidden]


def _shared_rows() -> list[tuple[str, str]]:
    uses = Counter(row for _, command in all_commands() for row in _rows(command))
    return [row for row, count in uses.items() if count >= _SHARED_FROM and row[0].startswith("`--")]


def shared_flags() -> str:
    return table(("Flag", "Meaning"), _shared_rows())


def commands() -> str:
    shared, parts = _shared_rows(), []
    for name, command in all_commands():
        arguments = [p for p in command.params if p.param_type_name == "argument" and not p.hidden]
        usage = " ".join([name, *map(_argument_name, arguments)])
        parts += [f"{'#' * max(2, len(name.split()))} `{usage}`\n", f"{_as_markdown(command.help)}\n"]
        rows = _rows(command)
        if own := [row for row in rows if row not in shared]:
            parts.append(table(("Argument or flag", "Meaning"), own))
        if flags := [f"`{row[0].split('`')[1].split()[0]}`" for row in rows if row in shared]:
            parts.append(f"Shared flags: {' '.join(flags)}\n")
    return "\n".join(parts)


def keys() -> str:
    parts = []
    for scope, heading in (_SCOPES | {screen: screen.title() for screen in SCREENS}).items():
        rows = [
            (
                " ".join(f"`{key.replace(' ', 'space')}`" for key in bound),
                action.title.rstrip("…"),
                f"`{action.name}`",
            )
            for action, bound in Registry().entries(scope)
        ]
        parts += [f"### {heading}: `[{scope}]`\n", table(("Keys", "Does", "Action"), rows)]
    return "\n".join(parts)


def _settings_tables(model: BaseModel, name: str, about: str, seen: dict[type, str]) -> Iterator[str]:
    yield f"## `[{name}]`\n" if name else "## Top level\n"
    if type(model) in seen:
        yield f"{about} It has the same keys as `[{seen[type(model)]}]`.\n"
        return
    seen[type(model)] = name
    rows, inner = [], []
    for key, value in model:
        meaning = type(model).model_fields[key].description
        if not meaning:
            raise ValueError(f"{type(model).__name__}.{key} needs a description")
        if isinstance(value, BaseModel):
            inner.append((value, f"{name}.{key}".lstrip("."), f"{meaning}."))
        else:
            default = "none" if value in (None, "", (), {}) else f"`{json.dumps(value)}`"
            rows.append((f"`{key}`", default, meaning))
    if about:
        yield f"{about}\n"
    yield table(("Key", "Default", "Meaning"), rows)
    for nested in inner:
        yield from _settings_tables(*nested, seen)


def settings() -> str:
    return "\n".join(_settings_tables(Settings(), "", "", {}))


TABLES = {write.__name__: write for write in (shared_flags, commands, keys, settings)}


def regenerated(page: str) -> str:
    return _REGION.sub(lambda region: f"{region[1]}\n{TABLES[region[2]]()}\n{region[3]}", page)


def main() -> None:
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(regenerated(path.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()

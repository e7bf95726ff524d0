"""A retriever's SPEC, taken apart. Nothing here runs, imports or calls what it names."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.privacy.masking import public_spec

_FORMS = "Write python:FILE.py:FUNCTION, python:MODULE:FUNCTION, cmd:PROGRAM ARGS, or an http(s):// URL"
_SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".php", ".go", ".jar", ".lua")
_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}|\$(?P<bare>[A-Z_][A-Z0-9_]+)\b")


@dataclass(frozen=True, slots=True)
class PythonSpec:
    target: str  # a module, or a file
    function: str

    @property
    def names_file(self) -> bool:
        return self.target.endswith(".py") or "/" in self.target

    def scripts(self, base_dir: Path) -> list[Path]:
        if self.names_file:
            return _existing([base_dir / os.path.expanduser(self.target)])  # noqa: PTH111 - never raises
        return _module_files(self.target, base_dir)


@dataclass(frozen=True, slots=True)
class CommandSpec:
    arguments: tuple[str, ...]

    def scripts(self, base_dir: Path) -> list[Path]:
        """The code among the files that it names. Later files are its data, which may change as it runs."""
        words = [*self.arguments, *(word for each in self.arguments for word in re.split(r"[\s=]", each))]
        program = _existing([base_dir / words[0]] if "/" in words[0] else [])
        files = _existing([base_dir / word for word in words[1:] if word != words[0]])
        scripts = [file for file in files if file.suffix in _SCRIPT_SUFFIXES or os.access(file, os.X_OK)]
        modules = [words[position + 1] for position, word in enumerate(words[:-1]) if word == "-m"]
        scripts += [file for module in modules for file in _module_files(module, base_dir)]
        return list(dict.fromkeys([*program, *(scripts or [file for file in files[:1] if not file.suffix])]))


@dataclass(frozen=True, slots=True)
class UrlSpec:
    url: str

    def scripts(self, base_dir: Path) -> list[Path]:
        return []


Spec = PythonSpec | CommandSpec | UrlSpec


def parse_spec(text: str) -> Spec:
    kind, _, rest = text.strip().partition(":")
    if "\0" in text:
        raise _refusal(text, "holds a NUL character")
    if kind.lower() in ("http", "https") and rest.startswith("//"):
        return UrlSpec(text.strip())
    if kind.lower() == "python":
        target, _, function = (part.strip() for part in rest.rpartition(":"))
        if not target or not all(part.isidentifier() for part in function.split(".")):
            raise _refusal(text, "names no function")
        return PythonSpec(target, function)
    if kind.lower() == "cmd":
        return CommandSpec(split_command(rest))
    raise _refusal(text, "is of no known kind")


def split_command(command: str) -> tuple[str, ...]:
    try:
        words = shlex.split(command)
    except ValueError:
        raise InputError(
            f"The command '{public_spec(command)}' has an unclosed quote", mend="Close it"
        ) from None
    if not words:
        raise InputError("The command is empty", mend="Write cmd:PROGRAM ARGS")
    return tuple(map(os.path.expanduser, words))


def expand_variables(text: str, where: str, *, braces_only: bool = False) -> str:
    """Put the environment's values in place of `${NAME}`, `${NAME:-default}` and `$NAME`."""

    def value_of(match: re.Match[str]) -> str:
        if braces_only and match["bare"]:
            return match[0]
        name = match[1] or match["bare"]
        if (value := os.environ.get(name, "").strip() or match[2]) is None:
            problem = f"{where} needs the environment variable {name}, which is not set"
            raise InputError(problem, mend=f"Run: export {name}=…")
        return value

    return _VARIABLE.sub(value_of, text)


def variable_names(text: str) -> list[str]:
    return list(dict.fromkeys(match[1] or match["bare"] for match in _VARIABLE.finditer(text)))


def variable_values(text: str) -> list[str]:
    return [os.environ.get(name, "").strip() for name in variable_names(text)]


def _module_files(module: str, base_dir: Path) -> list[Path]:
    files, folder = [], base_dir
    for part in module.split("."):
        files += [folder / f"{part}.py", folder / part / "__init__.py"]
        folder /= part
    return _existing([*files, folder / "__main__.py"])


def _existing(paths: list[Path]) -> list[Path]:
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 - an impossible path is no error


def _refusal(text: str, problem: str) -> InputError:
    return InputError(f"The retriever '{public_spec(text)[:200]}' {problem}", mend=_FORMS)

"""`cmd:` and `python:` retrievers: a program that answers one JSON line with another."""

import ast
import os
import re
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import stamp
from sotu_tui.files.documents import dump_json, looks_like_json, parse_json
from sotu_tui.privacy.masking import secrets_in_spec
from sotu_tui.retrievers.base import Request, Retriever
from sotu_tui.retrievers.catalog_file import PLACEHOLDER
from sotu_tui.retrievers.outside import OutsideRetriever
from sotu_tui.retrievers.process import Exited, Program
from sotu_tui.retrievers.python_host import file_named
from sotu_tui.retrievers.replies import (
    CallFailed,
    NoReply,
    Returned,
    TimedOut,
    brief,
    parse_reply,
    request_payload,
)
from sotu_tui.retrievers.settings import RetrieverSettings
from sotu_tui.retrievers.specs import Items, Notify, Spec, refusal, split_command
from sotu_tui.retrievers.supervisor import CANNOT_START

# A Python program that forgets to flush would otherwise seem to hang.
_ENVIRONMENT = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
_PYTHON_HOST = (sys.executable, "-P", "-m", "sotu_tui.retrievers.python_host")
_SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".php", ".go", ".jar", ".lua")
_CHECK_SECONDS = 0.05


class CommandSpec(Spec):
    greets = False  # whether its first line says that it has loaded

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.arguments = self._arguments()

    def _arguments(self) -> tuple[str, ...]:
        return split_command(self.body)

    def action(self, headers: Sequence[str]) -> str:
        return f"run the command '{self.label.partition(':')[2].strip()}'"

    def open(self, settings: RetrieverSettings, base_dir: Path, items: Items, notify: Notify) -> Retriever:
        return CommandRetriever(self, settings, base_dir, items, notify)

    def takes_catalog(self, base_dir: Path) -> bool:
        return PLACEHOLDER in self.body

    def command_line(self) -> tuple[str, ...]:
        if PLACEHOLDER not in self.body:
            return self.arguments
        if self.catalog is None:
            problem = f"The command holds {PLACEHOLDER}, and there is no tool catalog to give it"
            raise InputError(problem, mend="Name one with --catalog FILE")
        return tuple(word.replace(PLACEHOLDER, str(self.catalog.path())) for word in self.arguments)

    def scripts(self, base_dir: Path) -> list[Path]:
        """The code among the files that it names. Later files are its data, which may change as it runs."""
        words = [*self.arguments, *(word for each in self.arguments for word in re.split(r"[\s=]", each))]
        program = _existing([base_dir / words[0]] if "/" in words[0] else [])
        files = _existing([base_dir / word for word in words[1:] if word != words[0]])
        scripts = [file for file in files if file.suffix in _SCRIPT_SUFFIXES or os.access(file, os.X_OK)]
        modules = [words[position + 1] for position, word in enumerate(words[:-1]) if word == "-m"]
        scripts += [file for module in modules for file in _module_files(module, base_dir)]
        return list(dict.fromkeys([*program, *(scripts or [file for file in files[:1] if not file.suffix])]))


class PythonSpec(CommandSpec):
    """The command that runs our own host, which imports the function."""

    greets = True

    def _arguments(self) -> tuple[str, ...]:
        target, _, function = (part.strip() for part in self.body.rpartition(":"))
        if not target or not all(part.isidentifier() for part in function.split(".")):
            raise refusal(self.text, "names no function")
        return (*_PYTHON_HOST, target, function)

    def action(self, headers: Sequence[str]) -> str:
        return f"import and call {self.label.partition(':')[2]}"

    def scripts(self, base_dir: Path) -> list[Path]:
        target = self.arguments[-2]
        file = file_named(target, base_dir)
        return _existing([file]) if file else _module_files(target, base_dir)

    def takes_catalog(self, base_dir: Path) -> bool:
        """Where its source does not show the parameters, the host checks them before any edit is tried."""
        source = next(reversed(self.scripts(base_dir)), None)
        parameters = _parameters_of(self.arguments[-1], source, stamp(source)) if source else None
        return parameters is None or "catalog" in parameters

    def command_line(self) -> tuple[str, ...]:
        if self.catalog is None:
            return self.arguments
        return (*self.arguments, str(self.catalog.path()), "trial" * self.catalog.is_trial)


class CommandRetriever(OutsideRetriever):
    """Starts the program on first use, a copy for each request in flight, and again after a failure."""

    def __init__(
        self, spec: CommandSpec, settings: RetrieverSettings, base_dir: Path, items: Items, notify: Notify
    ) -> None:
        super().__init__(
            spec.label, items=items, retries=settings.retries, secrets=secrets_in_spec(spec.text)
        )
        self.concurrency = settings.concurrency or 1
        self.can = replace(self.can, read_catalog=spec.catalog is not None)
        self._spec, self._settings, self._base_dir, self._notify = spec, settings, base_dir, notify
        self._slots = threading.Semaphore(self.concurrency)
        self._idle: list[Program] = []
        self._busy: set[Program] = set()
        self._has_noted_noise = False

    def close(self) -> None:
        with self._lock:
            super().close()
            idle, self._idle = self._idle, []
            for program in self._busy:
                program.interrupt()
        for program in idle:
            program.stop(gently=True)
        if self._spec.catalog:
            self._spec.catalog.remove()

    def _call(self, request: Request) -> list[Returned]:
        with self._slots:
            program, is_new = self._take_program()
            is_sound = False
            try:
                reply = self._converse(program, request, is_new)
                is_sound = True
            finally:
                self._give_back(program, is_sound)
        return parse_reply(reply)

    def _take_program(self) -> tuple[Program, bool]:
        with self._lock:
            if self._closed.is_set():
                raise CallFailed("The retriever was closed")
            is_new = not self._idle
            program = (
                Program(self._spec.command_line(), self._base_dir, _ENVIRONMENT)
                if is_new
                else self._idle.pop()
            )
            self._busy.add(program)
        return program, is_new

    def _give_back(self, program: Program, is_sound: bool) -> None:
        """After a failure its next line might be a late reply, so it is never asked again."""
        with self._lock:
            self._busy.discard(program)
            if is_sound and not self._closed.is_set():
                self._idle.append(program)
                return
        program.stop()

    def _converse(self, program: Program, request: Request, is_new: bool) -> Any:
        noise: list[str] = []
        is_loading = is_new and not self._spec.greets
        try:
            if is_new and not is_loading:
                self._await_host(program)
            if not is_new:
                self._refuse_second_reply(program)
            program.write(dump_json(request_payload(request), indent=False))
            reply = self._await_loading(program, noise) if is_loading else None
            is_loading = False
            if reply is None:
                reply = self._next_reply(program, time.monotonic() + self._settings.timeout, noise)
        except Exited:
            raise self._exit_error(program, noise, is_loading and not program.has_taken_input) from None
        if reply is None:
            raise TimedOut(self._settings.timeout, _quote_noise(noise))
        if noise and not self._has_noted_noise:
            self._has_noted_noise = True
            note = f"Skipping lines that are not replies, such as {brief(noise[0])}; print them to stderr."
            self._notify(f"{self.label}: {self._masked(note)}")
        return reply

    def _await_host(self, program: Program) -> None:
        greeting = self._next_reply(program, time.monotonic() + self._settings.start_timeout, [])
        if greeting is None:
            raise self._too_slow_to_start("did not finish loading")
        if "error" in greeting:
            raise InputError(greeting["error"], mend=greeting["mend"])

    def _await_loading(self, program: Program, noise: list[str]) -> Any:
        """The reply's timeout starts once the program has read the request, so it may load a model first."""
        deadline = time.monotonic() + self._settings.start_timeout
        while time.monotonic() < deadline:
            reply = self._next_reply(program, time.monotonic() + _CHECK_SECONDS, noise)
            if reply is not None or program.has_taken_input:
                return reply
        raise self._too_slow_to_start("did not read its input")

    def _refuse_second_reply(self, program: Program) -> None:
        """One reply too many would give each later query the ranking of the one before."""
        if (stray := self._next_reply(program, time.monotonic(), [])) is not None:
            problem = f"The program printed more than one reply to a request, the last being {brief(stray)}"
            raise InputError(problem, mend="Print one JSON line for each request, and all else to stderr")

    def _next_reply(self, program: Program, deadline: float, noise: list[str]) -> Any:
        """None at the deadline. `noise` is left holding the last line that was not a reply."""
        while (line := program.read_line(deadline)) is not None:
            text = line.decode(errors="replace").strip().lstrip("\ufeff")
            if (reply := _as_reply(text)) is not None:
                return reply
            if text:
                noise[:] = [text]
            if time.monotonic() > deadline + _CHECK_SECONDS:
                break
        return None

    def _too_slow_to_start(self, what: str) -> InputError:
        problem = f"The program {what} within {self._settings.start_timeout:g} s"
        return InputError(problem, mend="If it is only slow, raise start_timeout in sotu.toml")

    def _exit_error(self, program: Program, noise: list[str], never_started: bool) -> Exception:
        program.stop(gently=True)
        said = program.last_words()
        if program.status == CANNOT_START and said.startswith("Cannot start"):
            return InputError(said, mend="Check the program's path, and that it is executable")
        problem = f"The program {program.how_it_ended()}{f': {said}' if said else ''}{_quote_noise(noise)}"
        if never_started and not (self._has_answered or self._closed.is_set()):
            return InputError(problem, mend="It must stay running, and answer each line of its input")
        return NoReply(problem)


def _module_files(module: str, base_dir: Path) -> list[Path]:
    files, folder = [], base_dir
    for part in module.split("."):
        files += [folder / f"{part}.py", folder / part / "__init__.py"]
        folder /= part
    return _existing([*files, folder / "__main__.py"])


@lru_cache(maxsize=8)
def _parameters_of(function: str, source: Path, version: object) -> list[str] | None:
    """None unless the file plainly defines it, as a function or as a method of its only such class."""
    try:
        tree = ast.parse(source.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None
    found = [
        [argument.arg for argument in (*node.args.args, *node.args.kwonlyargs)]
        for node in (ast.walk(tree) if "." in function else tree.body)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        and node.name == function.rpartition(".")[2]
    ]
    return found[0] if len(found) == 1 else None


def _existing(paths: list[Path]) -> list[Path]:
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 - an impossible path is no error


def _as_reply(text: str) -> Any:
    """None for noise: text, and JSON log records, which hold neither a list nor only an error."""
    if not looks_like_json(text):
        return None
    try:
        value = parse_json(text)
    except InputError:
        return None
    if isinstance(value, list) or "candidates" in value or value.keys() in ({"error"}, {"error", "mend"}):
        return value
    is_log = not value.keys().isdisjoint(("level", "levelname", "severity", "event", "msg"))
    return value if not is_log and any(isinstance(inner, list) for inner in value.values()) else None


def _quote_noise(noise: list[str]) -> str:
    return f"; it last printed {brief(noise[0])}, which is not a JSON list of candidates" if noise else ""

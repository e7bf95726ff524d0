"""The process that a `python:` retriever lives in, so that it can print, hang or crash without harm.

It speaks the `cmd:` protocol, after a first line that says whether the function was loaded.
"""

import importlib
import importlib.util
import inspect
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO, cast

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.retrievers.function import FunctionCaller, describe
from sotu_tui.retrievers.replies import CallFailed


def serve(target: str, function: str, catalog: str = "", is_trial: str = "") -> None:
    requests, replies = _take_standard_streams()

    def send(value: dict[str, Any]) -> None:
        print(json.dumps(value), file=replies, flush=True)

    try:
        caller = FunctionCaller(_load(target, function), catalog)
        if is_trial and not caller.reads_catalog:
            mend = "Give it a parameter named catalog, and index the JSON file at that path"
            raise InputError(f"{function} has no catalog parameter, so fixes cannot be tried", mend=mend)
    except InputError as error:
        return send({"error": error.problem, "mend": error.mend})
    send({"candidates": []})
    for line in requests:
        try:
            send({"candidates": [candidate.to_dict() for candidate in caller(json.loads(line))]})
        except CallFailed as failure:
            send({"error": str(failure)})
    return None


def _take_standard_streams() -> tuple[TextIO, TextIO]:
    """Move the protocol to descriptors of its own: the user's code reads nothing, and prints to stderr."""
    streams = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return streams


def _load(target: str, function: str) -> Callable[..., Any]:
    sys.path.insert(0, str(Path.cwd()))
    sys.argv = [target]
    sys.dont_write_bytecode = True  # it would litter, and can miss an edit made within the same second
    file = file_named(target, Path.cwd())
    try:
        found: Any = _import_file(target, file) if file else importlib.import_module(target)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        mend = "Check that Python can import it"
        if isinstance(error, ModuleNotFoundError):
            mend = "Check the name; install it beside sotu, or use your own interpreter through cmd:"
        raise InputError(f"Importing {target} failed: {describe(error)}", mend=mend) from None
    for name in function.split("."):
        if not hasattr(found, name):
            names = [key for key, _ in inspect.getmembers_static(found, callable) if not key.startswith("_")]
            mend = did_you_mean(name, names) or f"It has: {', '.join(names[:8]) or 'no function'}"
            raise InputError(f"There is no '{name}' in {target}", mend=mend)
        found = getattr(found, name)
    return cast(Callable[..., Any], found)


def file_named(target: str, base_dir: Path) -> Path | None:
    """None when the target is a module."""
    is_file = target.endswith(".py") or "/" in target
    return base_dir / os.path.expanduser(target) if is_file else None  # noqa: PTH111 - never raises


def _import_file(target: str, path: Path) -> ModuleType:
    # A file may be named as a module that is loaded already, such as `select.py`.
    name = f"{Path(target).stem}{'_' if Path(target).stem in sys.modules else ''}"
    location = importlib.util.spec_from_file_location(name, path) if os.path.isfile(path) else None  # noqa: PTH113
    if location is None:
        raise InputError(f"There is no Python file {target} in {Path.cwd()}", mend="Check the path")
    sys.path.insert(0, str(path.parent))
    module = sys.modules[name] = importlib.util.module_from_spec(location)
    # Compiled from its source: cached bytecode can miss an edit, and is not what the user approved.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module


if __name__ == "__main__":
    serve(*sys.argv[1:])

"""A terminal workbench for retrieval. `__all__` is the whole Python API; the rest is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sotu_tui.career.memory import open_memory
    from sotu_tui.discovery.offer import discover_tools
    from sotu_tui.discovery.readers.loading import load_catalog
    from sotu_tui.errors import InputError
    from sotu_tui.evaluation.evaluate import evaluate
    from sotu_tui.evaluation.gold_reader import load_gold
    from sotu_tui.operations.python_workspace import open_workspace
    from sotu_tui.operations.review.recorder import Recorder

__all__ = [
    "InputError",
    "Recorder",
    "discover_tools",
    "evaluate",
    "load_catalog",
    "load_gold",
    "open_memory",
    "open_workspace",
]

_HOMES = {
    "InputError": "errors",
    "Recorder": "operations.review.recorder",
    "discover_tools": "discovery.offer",
    "evaluate": "evaluation.evaluate",
    "load_catalog": "discovery.readers.loading",
    "load_gold": "evaluation.gold_reader",
    "open_memory": "career.memory",
    "open_workspace": "operations.python_workspace",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return list(__all__)

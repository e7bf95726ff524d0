"""A retriever's SPEC, taken apart and opened. Whether it may be opened is the workspace's question."""

import os
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name

from sotu_tui.errors import InputError
from sotu_tui.privacy.masking import is_masked, public_spec
from sotu_tui.retrievers.base import Item, Retriever
from sotu_tui.retrievers.catalog_file import CatalogFile
from sotu_tui.retrievers.kinds import KINDS, SPEC_FORMS
from sotu_tui.retrievers.settings import RetrieverSettings

_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}|\$(?P<bare>[A-Z_][A-Z0-9_]+)\b")


Items = Mapping[str, Item] | None
Notify = Callable[[str], None]


class Spec(ABC):
    """A subclass takes its text apart when it is made, and runs, imports and calls nothing."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.body = text.partition(":")[2]
        self.label = public_spec(text)
        self.catalog: CatalogFile | None = None  # set before `open`, where it takes one and there is one

    @abstractmethod
    def action(self, headers: Sequence[str]) -> str:
        """What the user is asked to approve, as in "This file wants to …"."""

    @abstractmethod
    def open(
        self, settings: RetrieverSettings, base_dir: Path, items: Items, notify: Notify
    ) -> Retriever: ...

    def scripts(self, base_dir: Path) -> list[Path]:
        """The files of code that it names. A change to one restarts it, and needs a new approval."""
        return []

    def takes_catalog(self, base_dir: Path) -> bool:
        """Whether it indexes a catalog that we give it, as far as can be told without running it."""
        return False


def parse_spec(text: str) -> Spec:
    kind = KINDS.get(text.strip().partition(":")[0].lower())
    if "\0" in text:
        raise refusal(text, "holds a NUL character")
    if kind is None:
        raise refusal(text, "is not a known kind of retriever")
    spec: Spec = resolve_name(f"sotu_tui.{kind.spec}")(text.strip())
    return spec


def open_outside(
    settings: RetrieverSettings,
    *,
    base_dir: Path,
    items: Items = None,
    notify: Notify = lambda _: None,
    catalog: CatalogFile | None = None,
) -> Retriever:
    """Quick: nothing starts before the first request. Programs run in `base_dir`. Close it after use."""
    spec = parse_spec(settings.spec or "")
    if is_masked(spec.text):
        problem = f"The retriever {spec.text} was recorded without its credential, so it cannot be called"
        raise InputError(problem, mend="Name it in sotu.toml, or take the credential from the environment")
    spec.catalog = catalog
    retriever = spec.open(settings, base_dir, items, notify)
    retriever.prefix_stable = not settings.per_k
    return retriever


def refusal(text: str, problem: str) -> InputError:
    return InputError(f"The retriever '{public_spec(text)[:200]}' {problem}", mend=f"Write {SPEC_FORMS}")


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

"""The one registry of actions. Key presses, the footer, help, the palette and keymaps all read it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from textual.keys import Keys, key_to_character

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.ui.actions import APP_ACTIONS, DIALOG_ACTIONS, INPUT_ACTIONS, LIST_ACTIONS, SCREENS, Action
from sotu_tui.ui.user_files import read_user_file, table_of

_SHARED = {"app": APP_ACTIONS, "list": LIST_ACTIONS, "input": INPUT_ACTIONS, "dialog": DIALOG_ACTIONS}
_KEY_LABELS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc", " ": "space"}
_SHORT_NAMES = {"slash": "/", "backslash": "\\", "at": "@", "minus": "-", "plus": "+", "underscore": "_"}
_MODIFIERS = re.compile(r"^((ctrl|alt|shift)\+)+")
# A letter key does its job on a Persian layout too: these are the letters in the same places.
_LATIN_KEYS = dict(zip("ضصثقفغعهخحشسیيبلاتنمظطزرذدپ", "qwertyuiopasddfghjklzxcvbnm", strict=True))
_LATIN_KEYS |= dict(zip("۰۱۲۳۴۵۶۷۸۹؟", "0123456789?", strict=True))


def actions_of(scope: str) -> Sequence[Action]:
    if scope in _SHARED:
        return _SHARED[scope]
    actions: Sequence[Action] = import_module(f"sotu_tui.ui.screens.{scope}.actions").ACTIONS
    return actions


def key_label(key: str) -> str:
    if key in _KEY_LABELS:
        return _KEY_LABELS[key]
    if re.fullmatch(r"f\d+", key):
        return key.upper()
    return re.sub(r"^ctrl\+(?=.$)", "^", key)


@lru_cache(maxsize=1024)
def _character(key: str) -> str | None:
    """What the key types into a text box, if anything."""
    character = key if len(key) == 1 else _SHORT_NAMES.get(key) or key_to_character(key)
    return character if character and character.isprintable() else None


def _canonical(key: str) -> str:
    return _character(key) or key


@dataclass(frozen=True, slots=True)
class Command:
    """An action, and the object that carries it out."""

    scope: str
    action: Action
    owner: object
    keys: tuple[str, ...]

    @property
    def available(self) -> bool:
        check = getattr(self.owner, f"can_{self.action.name}", None)
        return check is None or bool(check())

    def run(self) -> object:
        return getattr(self.owner, f"action_{self.action.name}")()


@dataclass(frozen=True, slots=True)
class Context:
    """The commands within reach at one moment, the nearest first."""

    commands: Sequence[Command]
    typing: bool

    def find(self, key: str, character: str | None = None) -> Command | None:
        typed = character if character and character.isprintable() else _character(key)
        if typed and self.typing:
            return None
        names = {_canonical(key), typed, _LATIN_KEYS.get(typed or "")}
        return next((c for c in self.commands if not names.isdisjoint(c.keys) and c.available), None)

    def working_key(self, command: Command) -> str | None:
        return next((key for key in command.keys if self.find(key) is command), None)

    def footer(self) -> Iterator[tuple[str, Command]]:
        claimed: set[str] = set()
        for command in self.commands:
            keys = [
                key for key in command.keys if key not in claimed and not (self.typing and _character(key))
            ]
            if keys and command.available:
                claimed.update(keys)
                if command.action.footer:
                    yield keys[0], command


class Registry:
    def __init__(self, keymap: Mapping[tuple[str, str], tuple[str, ...]] | None = None) -> None:
        self._keymap = keymap or {}
        self._scopes: dict[str, list[tuple[Action, tuple[str, ...]]]] = {}

    def entries(self, scope: str) -> list[tuple[Action, tuple[str, ...]]]:
        """A scope's actions with their keys. A key that the user gave to one is taken from the others."""
        if scope not in self._scopes:
            taken = {
                key for (owner, _), keys in self._keymap.items() if owner in (scope, "app") for key in keys
            }
            if scope == "dialog":
                taken = {key for (owner, _), keys in self._keymap.items() if owner == scope for key in keys}
            elif scope in SCREENS:  # a screen is asked before its list, so its defaults would hide these
                usual = {key for action in LIST_ACTIONS for key in action.keys.split()}
                given = {key for (owner, _), keys in self._keymap.items() if owner == "list" for key in keys}
                taken |= given - usual
            self._scopes[scope] = [
                (action, self._keymap.get((scope, action.name), _without(action.keys, taken)))
                for action in actions_of(scope)
            ]
        return self._scopes[scope]

    def label(self, scope: str, name: str, *, typing: bool = False) -> str:
        """How to tell a user to run an action: its first key, or the way through the palette."""
        action, keys = next(entry for entry in self.entries(scope) if entry[0].name == name)
        keys = tuple(key for key in keys if not (typing and _character(key))) or keys
        return key_label(keys[0]) if keys else f"“{action.title.rstrip('…')}” in the command list"

    def context(self, owners: Sequence[tuple[str, object]], *, typing: bool) -> Context:
        commands = [
            Command(scope, action, owner, keys)
            for scope, owner in owners
            for action, keys in self.entries(scope)
            if hasattr(owner, f"action_{action.name}")
        ]
        return Context(commands, typing)


def _without(keys: str, taken: set[str]) -> tuple[str, ...]:
    return tuple(key for key in map(_canonical, keys.split()) if key not in taken)


def load_registry(path: Path) -> Registry:
    """The default keys, changed by the user's keymap if there is one."""
    if not path.exists():
        return Registry()
    data = read_user_file(path, known=(*_SHARED, *SCREENS))
    keymap: dict[tuple[str, str], tuple[str, ...]] = {}
    for scope in data:
        for name, value in table_of(data, scope, [action.name for action in actions_of(scope)], path).items():
            keys = value if isinstance(value, list) else [value]
            keymap[scope, name] = tuple(_checked_key(key, path, f"{scope}.{name}") for key in keys)
    return Registry(keymap)


def _checked_key(key: object, path: Path, field: str) -> str:
    known = [member.value for member in Keys]
    if isinstance(key, str):
        name = key if len(key) == 1 else key.lower()
        base = _MODIFIERS.sub("", name)
        if base in known or _character(base):
            return _canonical(name)
    mend = did_you_mean(str(key), known) or 'Write keys such as "x", "ctrl+t" or ["f11", "x"]'
    raise InputError(f"{key!r} is not a key", path=path, field=field, mend=mend)

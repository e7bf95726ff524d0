"""The user's choice of theme and bidi mode, kept in `workbench.toml`."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_to_rewrite
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.ui.bidi import BidiMode
from sotu_tui.ui.user_files import FORMAT_VERSION, config_dir, read_user_file


@dataclass(frozen=True)
class Preferences:
    theme: str | None = None  # None picks one that suits the terminal
    bidi: BidiMode | None = None


def preferences_path() -> Path:
    return config_dir() / "workbench.toml"


def load_preferences() -> Preferences:
    path = preferences_path()
    if not path.exists():
        return Preferences()
    preferences = Preferences(**read_user_file(path, known=("theme", "bidi")))
    if preferences.bidi not in (None, *get_args(BidiMode)):
        raise InputError('This should be "terminal" or "app"', path=path, field="bidi")
    if not isinstance(preferences.theme, str | None):
        raise InputError("This should be the name of a theme, in quotes", path=path, field="theme")
    return preferences


def save_preference(name: str, value: str) -> None:
    import tomlkit

    path = preferences_path()
    with locked(path):
        has_content = path.exists() and bool(read_user_file(path))
        text = read_to_rewrite(path) if has_content else f"format_version = {FORMAT_VERSION}\n"
        document = tomlkit.parse(text)
        document[name] = value
        write_atomic(path, tomlkit.dumps(document), Role.USER_STATE)

"""The theme, bidi mode and keys in force, following the user's files as they change."""

from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.ui.bidi import BidiMode
from sotu_tui.ui.painter import Painter
from sotu_tui.ui.preferences import load_preferences, preferences_path
from sotu_tui.ui.registry import Registry, load_registry
from sotu_tui.ui.themes import DEFAULT_THEME, SIXTEEN_COLOUR_THEME, colourless_theme, load_theme, theme_paths
from sotu_tui.ui.user_files import config_dir


def appearance_files() -> list[Path]:
    return [config_dir() / "keys.toml", preferences_path(), *theme_paths().values()]


class Appearance:
    def __init__(self, *, no_color: bool, sixteen_colours: bool) -> None:
        self.no_color = no_color
        self.bidi_is_undecided = True
        self.registry = Registry()
        self.theme = colourless_theme()
        self.painter = Painter(self.theme.roles, "terminal")
        self._default_theme = SIXTEEN_COLOUR_THEME if sixteen_colours else DEFAULT_THEME

    def use(self, *, theme: str | None = None, bidi: BidiMode | None = None) -> None:
        if theme and not self.no_color:
            self.theme = load_theme(theme)
        self.painter = Painter(self.theme.roles, bidi or self.painter.bidi)

    def read(self) -> InputError | None:
        """Use what is valid in the files, and return the first problem."""
        problems = []
        try:
            self.registry = load_registry(config_dir() / "keys.toml")
        except InputError as error:
            problems.append(error)
        try:
            preferences = load_preferences()
            self.bidi_is_undecided = preferences.bidi is None
            self.use(bidi=preferences.bidi or "terminal")
            self.use(theme=preferences.theme or self._default_theme)
        except InputError as error:
            problems.append(error)
            if self.theme.name == colourless_theme().name:
                self._use_bundled_default()
        return next(iter(problems), None)

    def _use_bundled_default(self) -> None:
        try:
            self.use(theme=self._default_theme)
        except InputError:  # the user's own file of that name is the invalid one
            self.use()

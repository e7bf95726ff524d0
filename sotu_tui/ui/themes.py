"""Themes: one TOML file each, bundled or the user's own. A theme gives every role its style."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rich.color import Color, ColorParseError, ColorType
from rich.errors import StyleSyntaxError
from rich.style import Style
from textual.theme import Theme as TextualTheme

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.bundled import bundled_path
from sotu_tui.ui.user_files import config_dir, read_user_file, table_of

DEFAULT_THEME = "dark"
SIXTEEN_COLOUR_THEME = "16-colour"

# Each role's style, in terms of the theme's colours.
ROLES = {
    "text": "{foreground} on {background}",
    "muted": "{muted}",
    "strong": "bold",
    "heading": "bold {accent}",
    "accent": "{accent}",
    "good": "{good}",
    "warn": "{warn}",
    "bad": "{bad}",
    "info": "{info}",
    "match": "bold underline {match}",
    "bar": "{accent}",
    "key": "bold {accent}",
    "border": "{border}",
    "focus": "{accent}",
    "cursor": "bold on {selection}",
    "resting_cursor": "on {surface}",
    "caret": "reverse",
    "band": "on {surface}",
    "tab": "bold {background} on {accent}",
    "backdrop": "{border}",
}
_WITHOUT_COLOUR = {
    "muted": "dim",
    "border": "dim",
    "backdrop": "dim",
    "strong": "bold",
    "heading": "bold",
    "bad": "bold",
    "key": "bold",
    "match": "bold underline",
    "cursor": "bold",
    "caret": "reverse",
    "tab": "bold reverse",
}
_ANSI_NAMES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")


@dataclass(frozen=True)
class Theme:
    name: str
    dark: bool
    colors: Mapping[str, str]
    roles: Mapping[str, Style]

    def for_textual(self) -> TextualTheme:
        """The same colours for what Textual draws itself."""
        colors = {name: _textual_color(value) for name, value in self.colors.items()}
        uses_terminal_colors = colors["background"].startswith("ansi_")
        return TextualTheme(
            name=f"sotu-{abs(hash((self.dark, *colors.values())))}",
            primary=colors["accent"],
            secondary=colors["info"],
            accent=colors["match"],
            success=colors["good"],
            warning=colors["warn"],
            error=colors["bad"],
            foreground=colors["foreground"],
            background=colors["background"],
            surface=colors["background"],
            panel=colors["surface"],
            dark=self.dark,
            ansi=uses_terminal_colors,
            variables={"ansi-background": "ansi_default", "ansi-foreground": "ansi_default"},
        )


def theme_paths() -> dict[str, Path]:
    """A user's theme replaces a bundled one of the same name."""
    folders = (bundled_path("themes"), config_dir() / "themes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def load_theme(name: str) -> Theme:
    paths = theme_paths()
    if name not in paths:
        raise InputError(f"There is no theme '{name}'", mend=f"Use one of: {', '.join(paths)}")
    path = paths[name]
    data = read_user_file(path, known=("dark", "colors", "styles"))
    dark = data.get("dark", True)
    if not isinstance(dark, bool):
        raise InputError("This should be true or false", path=path, field="dark")
    colors = read_user_file(bundled_path("themes") / ("dark.toml" if dark else "light.toml"))["colors"]
    for key, value in table_of(data, "colors", colors, path).items():
        colors[key] = _checked_color(value, path, f"colors.{key}")
    styles = ROLES | table_of(data, "styles", ROLES, path)
    roles = {role: _style(str(style), colors, path, role) for role, style in styles.items()}
    return Theme(name, dark, colors, roles)


def colourless_theme() -> Theme:
    """For NO_COLOR: the terminal's own two colours, with weight and underline alone."""
    colors = dict.fromkeys(read_user_file(bundled_path("themes") / "dark.toml")["colors"], "default")
    roles = {role: Style.parse(_WITHOUT_COLOUR.get(role, "none")) for role in ROLES}
    return Theme("none", True, colors, roles)


def _checked_color(value: object, path: Path, field: str) -> str:
    try:
        Color.parse(str(value))
    except ColorParseError:
        mend = 'Write it as "#rrggbb", or name a terminal colour such as "bright_blue"'
        raise InputError(f"{value!r} is not a colour", path=path, field=field, mend=mend) from None
    return str(value)


def _style(template: str, colors: Mapping[str, str], path: Path, role: str) -> Style:
    named = {f"{{{name}}}": color for name, color in colors.items()}
    try:
        style = Style.parse(" ".join(named.get(word, word) for word in template.split()))
    except StyleSyntaxError:
        mend = did_you_mean(template, named) or 'Write a style such as "bold {accent} on #202020"'
        raise InputError(
            f"{template!r} is not a style", path=path, field=f"styles.{role}", mend=mend
        ) from None
    return style.update_link(None)


def _textual_color(value: str) -> str:
    color = Color.parse(value)
    if color.type == ColorType.DEFAULT:
        return "ansi_default"
    if color.type == ColorType.STANDARD and color.number is not None:
        return f"ansi_{'bright_' * (color.number > 7)}{_ANSI_NAMES[color.number % 8]}"
    return color.get_truecolor().hex

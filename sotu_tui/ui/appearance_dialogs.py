"""Choosing a theme and a bidi mode. Both show at once and are remembered."""

from sotu_tui.errors import InputError
from sotu_tui.ui.bidi import BidiMode, to_visual
from sotu_tui.ui.dialogs import Choice, Pick
from sotu_tui.ui.frame import Frame
from sotu_tui.ui.preferences import save_preference
from sotu_tui.ui.themes import theme_paths

_SAMPLE = "سلام، فاکتور ۱۲ را نشان بده"


def ask_for_theme(app: Frame) -> None:
    if app.appearance.no_color:
        raise InputError("NO_COLOR is set, so no theme applies", mend="Unset it and start again")
    before = app.appearance.theme.name

    def preview(name: str) -> None:
        app.appearance.use(theme=name)
        app.repaint()

    def keep(name: str) -> None:
        preview(name)
        app.write("the theme", lambda: save_preference("theme", name))

    choices = [Choice(name, name) for name in theme_paths()]
    app.ask(
        Pick("Theme", choices, keep, selected=before, on_preview=preview, on_close=lambda: preview(before))
    )


def ask_for_bidi(app: Frame) -> None:
    before = app.painter.bidi

    def use(mode: BidiMode) -> None:
        app.appearance.use(bidi=mode)
        app.repaint()

    def keep(mode: BidiMode) -> None:
        app.appearance.bidi_is_undecided = False
        use(mode)
        app.write("the text direction", lambda: save_preference("bidi", mode))

    choices: list[Choice[BidiMode]] = [
        Choice("terminal", "terminal", _SAMPLE),
        Choice("app", "app", to_visual(_SAMPLE)[0]),
    ]
    use("terminal")  # so that each sample reaches the terminal as written above
    hint = "Choose the line that reads correctly"
    app.ask(
        Pick("Right-to-left text", choices, keep, selected=before, hint=hint, on_close=lambda: use(before))
    )

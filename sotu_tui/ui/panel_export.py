"""Copying a panel's text, or saving it to a file."""

import os
import re
import subprocess
from functools import partial

from sotu_tui.errors import InputError
from sotu_tui.files.roles import Role
from sotu_tui.files.visible import visible
from sotu_tui.files.wording import counted
from sotu_tui.files.writing import write_atomic
from sotu_tui.ui.dialogs import Confirm, Prompt
from sotu_tui.ui.frame import Frame
from sotu_tui.ui.paths import typed_path

_TMUX_SECONDS = 3


def copy_panel(app: Frame) -> None:
    """No terminal says whether it took a copy, so the message claims only what is known."""
    text = _panel_text(app)
    lines = counted(text.count("\n"), "line")
    if os.environ.get("TMUX") and _copy_through_tmux(text):
        app.notify(f"Put {lines} in the tmux buffer, and asked tmux to pass it to your clipboard.")
    else:
        app.copy_to_clipboard(text)
        save = app.registry.label("app", "save")
        app.notify(f"Asked your terminal to copy {lines}. If nothing arrives, use {save}.")


def ask_to_save(app: Frame) -> None:
    text = _panel_text(app)
    title = app.pane.main_panel.title.plain if app.pane and app.pane.main_panel else ""
    name = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:40] or "panel"

    def answered(typed: str) -> None:
        path = typed_path(typed)

        def write() -> None:
            saved = partial(app.notify, f"Saved to {path.absolute()}")
            app.write("the panel", lambda: write_atomic(path, text, Role.PANEL, private=True), saved)

        if path.is_file():
            app.ask(Confirm("Replace the file?", [f"{path} exists."], write))
        else:
            write()

    app.ask(Prompt("Save the panel as", answered, value=f"{name}.txt", hint="Plain text.", paths=True))


def _panel_text(app: Frame) -> str:
    panel = app.pane.main_panel if app.pane else None
    text = panel.plain_text() if panel else ""
    if not text.strip():
        raise InputError("This panel is empty")
    return visible(text, multiline=True) + "\n"


def _copy_through_tmux(text: str) -> bool:
    """tmux discards an application's own request to copy. `-w` needs tmux 3.2."""
    for flags in (["-w"], []):
        try:
            command = ["tmux", "load-buffer", *flags, "-"]
            subprocess.run(
                command, input=text.encode(), capture_output=True, timeout=_TMUX_SECONDS, check=True
            )
        except (OSError, subprocess.SubprocessError):
            continue
        return True
    return False

"""Help, the command palette and the list of messages."""

import inspect
from collections.abc import Iterator

from sotu_tui.ui.dialogs import Choice, Notice, Pick
from sotu_tui.ui.frame import Frame
from sotu_tui.ui.registry import key_label
from sotu_tui.ui.text import Piece, fit, heading, line
from sotu_tui.ui.user_files import config_dir

_SECTIONS = {"app": "Everywhere", "list": "In a list or text", "input": "In a text box"}
_KEYS_WIDTH = 18


def show_palette(app: Frame) -> None:
    reach = app.reach()
    choices = []
    for command in reach.commands:
        is_editing = command.scope in ("list", "input") and command.action.name != "history"
        if command.available and not is_editing and command.action.name != "palette":
            key = reach.working_key(command)
            choices.append(Choice(command, command.action.title, key=key_label(key) if key else ""))
    app.ask(Pick("Commands", choices, lambda command: app.call_next(app.perform, command.run)))


def show_help(app: Frame) -> None:
    def lines(width: int) -> Iterator[Piece]:
        sections = _SECTIONS
        if app.pane:
            yield inspect.cleandoc(type(app.pane).__doc__ or "").partition("\n\n")[0].replace("\n", " ")
            sections = {app.pane.scope: app.pane.scope.title(), **_SECTIONS}
        for scope, title in sections.items():
            yield from ("", heading(title, width))
            for action, keys in app.registry.entries(scope):
                labels = (
                    (" ".join(key_label(key) for key in keys[:2]), "key")
                    if keys
                    else ("command list", "muted")
                )
                row = line(fit(labels, _KEYS_WIDTH), " ", action.title)
                name = f"{scope}.{action.name}"
                spare = width - row.cell_len
                yield line(row, fit((name, "muted"), spare, "right")) if spare > len(name) + 1 else row
        yield ""
        yield "Letter keys work outside text boxes. The command list has every action, typing or not."
        yield f'To change a key, write a line such as app.help = "f9" in {config_dir() / "keys.toml"}'

    app.ask(Notice("Help", lines))


def show_messages(app: Frame) -> None:
    messages = [message.drawn() for message in reversed(app.message_bar.messages)]
    app.ask(Notice("Messages, newest first", messages or [line(("None yet.", "muted"))]))

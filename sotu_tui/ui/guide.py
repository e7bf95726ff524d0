"""Help, the command palette and the list of messages."""

import inspect
from collections.abc import Iterator

from sotu_tui.ui.dialogs import Choice, Notice, Pick
from sotu_tui.ui.frame import Frame
from sotu_tui.ui.meanings import meaning
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.registry import key_label
from sotu_tui.ui.text import Piece, fit, heading, line, wrap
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


def _explanations(pane: Pane, width: int) -> Iterator[Piece]:
    if panel := pane.main_panel:
        yield heading(panel.title or pane.scope.title(), width)
        if about := meaning("panel", f"{pane.scope}.{panel.id}").text:
            yield about
    terms = list(dict.fromkeys(term for term in pane.under_cursor() if term.text))
    column = min(max((len(term.label) for term in terms), default=0), _KEYS_WIDTH) + 2
    for label, text in terms:
        is_long = len(label) > column - 2
        if is_long:
            yield (label, "accent")
        for number, part in enumerate(wrap(text, max(10, width - column))):
            yield line(fit(("" if number or is_long else label, "accent"), column), part)


def show_help(app: Frame) -> None:
    def lines(width: int) -> Iterator[Piece]:
        sections = _SECTIONS
        if app.pane:
            yield from _explanations(app.pane, width)
            yield from ("", heading("This screen", width))
            yield inspect.cleandoc(type(app.pane).__doc__ or "").partition("\n\n")[0].replace("\n", " ")
            sections = {app.pane.scope: f"Keys in {app.pane.scope.title()}", **_SECTIONS}
        for scope, title in sections.items():
            yield from ("", heading(title, width))
            for action, keys in app.registry.entries(scope):
                labels = (
                    (" ".join(key_label(key) for key in keys[:2]), "key")
                    if keys
                    else ("command list", "muted")
                )
                first, *more = wrap(action.title, max(10, width - _KEYS_WIDTH - 1))
                row = line(fit(labels, _KEYS_WIDTH), " ", first)
                name = f"{scope}.{action.name}"
                spare = width - row.cell_len
                yield line(row, fit((name, "muted"), spare, "right")) if spare > len(name) + 1 else row
                yield from (line(" " * (_KEYS_WIDTH + 1), part) for part in more)
        yield ""
        yield "Letter keys work outside text boxes. The command list has every action, even while you type."
        yield f'To change a key, write a line such as app.help = "f11" in {config_dir() / "keys.toml"}'

    notice = Notice("Help", lines)
    app.ask(notice)
    down = app.registry.label("list", "next_page")
    notice.body.label(caption=line((down, "key"), " more keys"))


def show_messages(app: Frame) -> None:
    messages = [message.drawn() for message in reversed(app.message_bar.messages)]
    app.ask(Notice("Messages, newest first", messages or [line(("None yet.", "muted"))]))

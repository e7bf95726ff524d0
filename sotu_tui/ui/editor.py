"""Handing a text to the user's own editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from textual.app import App, SuspendNotSupported

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_text
from sotu_tui.ui.textual_internals import CellDiffApp

_MEND = "Set EDITOR to a program that waits until the file is closed, such as nano"


def edit_text(app: App[None], text: str) -> str:
    """The workbench gives up the terminal until the editor ends. It saves a copy, never a file of ours."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        with tempfile.TemporaryDirectory(prefix="sotu-") as folder:
            path = Path(folder, "description.txt")
            path.write_bytes(f"{text}\n".encode(errors="replace"))
            command = [*shlex.split(editor), str(path)]
            with app.suspend():
                failure = _run(command)
            if isinstance(app, CellDiffApp):
                app.terminal.forget()
            app.screen.refresh(layout=True)
            if failure:
                raise InputError(f"The editor '{editor}' {failure}, so nothing was changed", mend=_MEND)
            return read_text(path).replace("\r\n", "\n")
    except SuspendNotSupported:
        raise InputError("This terminal cannot be handed to an editor", mend="Edit the text here") from None
    except (OSError, ValueError) as error:
        raise InputError(f"The editor '{editor}' cannot be used: {error}", mend=_MEND) from None


def _run(command: list[str]) -> str:
    """Why it failed, if it did. It does not raise, since Textual would then not take the terminal back."""
    try:
        status = subprocess.run(command, check=False).returncode
    except OSError as error:
        return f"cannot be started ({error.strerror})"
    return f"ended with status {status}" if status else ""

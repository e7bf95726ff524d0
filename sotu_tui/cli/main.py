"""The `sotu` command: picks a command's module, loads only that, and turns bad input into one message."""

import errno
import gc
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

from sotu_tui.cli.output import complain, output_failed
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.decoding import name_encoding

# Each is a module of this package with an `app`, in the order that help lists them.
COMMANDS = (
    "init",
    "logs",
    "discover",
    "eval",
    "failures",
    "fix",
    "tune",
    "levers",
    "compare",
    "calibrate",
    "catalog",
    "memory",
    "tasks",
    "runs",
    "feedback",
    "trust",
)
_ROOT_OPTIONS = ("--help", "-h", "--version", "--install-completion", "--show-completion")
_HELP = """A terminal workbench for retrieval: why did the agent get the wrong tools, or the wrong memories?

With no command, `sotu [FILE...]` opens the workbench on logs, catalogs or other files (see `sotu open -h`).
"""


def main() -> None:
    try:
        _run(sys.argv[1:])
    except InputError as error:
        complain(str(error))
        sys.exit(2)
    except OSError as error:  # Typer and Rich write to standard output by themselves
        if error.filename or error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        complain(str(output_failed(error)))
        sys.exit(2)


def build_app(commands: Iterable[str] = ("open", *COMMANDS)) -> typer.Typer:
    app = typer.Typer(
        help=_HELP,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )

    @app.callback()
    def root(
        version: bool = typer.Option(
            False, "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ) -> None:
        pass

    for command in commands:
        app.add_typer(import_module(f"sotu_tui.cli.{command}").app)
    return app


def _run(arguments: list[str]) -> None:
    if sys.stdout is None:
        raise InputError("Standard output is closed", mend="Redirect it to /dev/null instead")
    _check_encoding(arguments)
    _check_current_folder()
    first = arguments[0] if arguments else ""
    if first in _ROOT_OPTIONS or "_SOTU_COMPLETE" in os.environ:
        app = build_app()
    elif first in COMMANDS:
        app = build_app([first])
    else:
        if first != "open":
            _check_not_a_mistyped_command(first)
            arguments = ["open", *arguments]
        gc.disable()  # start-up makes no garbage worth the search; the first frame turns it back on
        app = build_app(["open"])
    command = typer.main.get_command(app)
    _add_to_every_command(command, _encoding_option())
    command(arguments, prog_name="sotu")


def _encoding_option() -> Any:
    """Any command may read a file, so this is declared once for all."""
    holder = typer.Typer(add_completion=False)

    @holder.command()
    def declare(
        encoding: str | None = typer.Option(
            None,
            metavar="NAME",
            help="The encoding of files that are not Unicode, such as cp1250.",
            expose_value=False,
            callback=lambda name: name_encoding(name, by="flag"),
        ),
    ) -> None:
        pass

    return typer.main.get_command(holder).params[0]


def _add_to_every_command(command: Any, option: Any) -> None:
    if not hasattr(command, "commands"):
        command.params.append(option)
    for child in getattr(command, "commands", {}).values():
        _add_to_every_command(child, option)


def _check_current_folder() -> None:
    try:
        Path.cwd()
    except FileNotFoundError:
        raise InputError("The current folder has been deleted", mend="Change to one that exists") from None


def _check_encoding(arguments: list[str]) -> None:
    for position, argument in enumerate(arguments, start=1):
        try:
            argument.encode()
        except UnicodeEncodeError:
            raise InputError(f"Argument {position} is not UTF-8", mend="Set your terminal to UTF-8") from None


def _check_not_a_mistyped_command(word: str) -> None:
    if word.isalpha() and not Path(word).exists():
        mend = did_you_mean(word, COMMANDS) or "Run 'sotu --help' for the commands"
        raise InputError(f"'{word}' is not a command, a workspace or a report", mend=mend)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"sotu-tui {version('sotu-tui')}")
        raise typer.Exit

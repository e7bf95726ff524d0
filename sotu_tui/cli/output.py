"""What commands print. Results go to standard output, the rest to standard error, and data stays text."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.files.visible import inert, visible

_NUMBER = re.compile(r"[-+−±]?[\d.,]+ ?(%|ms|s|×)?|[-–—]?")
# JSON may hold C1 controls and reordering marks as they are; escaped, they mean the same and stay inert.
_UNSAFE_IN_JSON = re.compile(rb"\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")
_WIDTH_WHEN_PIPED = 160


def print_json(value: Any) -> None:
    from sotu_tui.files.documents import dump_json

    print_export(dump_json(value), is_json=True)


def print_outcome(document: object, sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(document)
    else:
        say(visible(sentence))


def print_export(data: bytes, *, is_json: bool) -> None:
    """A file's content. A pipe may end at a terminal, so only a redirection to a file gets raw controls."""
    if is_json:
        print_bytes(_UNSAFE_IN_JSON.sub(lambda match: b"\\u%04x" % ord(match.group().decode()), data))
    elif sys.stdout.isatty():
        say(data.decode("utf-8-sig").rstrip())
    elif (shown := inert(data)) == data or stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
        print_bytes(data)
    else:
        warn("Control characters are printed as visible symbols. Name a file to keep them as they are.")
        print_bytes(shown)


def print_bytes(data: bytes) -> None:
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        failure = output_failed(error)
        # A reader that has seen enough (`| head`) changes neither what the command does nor its status.
        if not isinstance(error, BrokenPipeError):
            raise failure from None


def output_failed(error: OSError) -> InputError:
    _silence(sys.stdout)
    return InputError(f"The output is incomplete: {error.strerror}")


def say(text: str = "", *, style: str = "") -> None:
    """Lines of a result. `style` is a Rich style, used only on a terminal."""
    shown = visible(text, multiline=True)
    if style and sys.stdout.isatty():
        _print_rendered(shown, style=style, soft_wrap=True)
    else:
        print_bytes(f"{shown}\n".encode(sys.stdout.encoding, errors="replace"))


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, title: str = "") -> None:
    """Columns of numbers align right and stay whole; text wraps to fit."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    cells = [["–" if cell is None else visible(str(cell)) for cell in row] for row in rows]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, name in enumerate(columns):
        numeric = all(_NUMBER.fullmatch(row[position]) for row in cells)
        grid.add_column(
            Text(visible(name)), justify="right" if numeric else "left", no_wrap=numeric, overflow="fold"
        )
    for row in cells:
        grid.add_row(*map(Text, row))
    if title:
        say(title, style="bold")
    _print_rendered(grid)


def warn(text: str) -> None:
    try:
        print(visible(text, multiline=True), file=sys.stderr)
    except OSError:  # there is nowhere left to say so, and the work itself can go on
        _silence(sys.stderr)


def complain(text: str) -> None:
    warn(f"sotu: {visible(text)}")


@contextmanager
def progress(description: str) -> Iterator[Progress]:
    """Yields a `(done, total)` callback that draws a bar on standard error, when that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(visible(description), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _print_rendered(content: object, **options: Any) -> None:
    from rich.console import Console

    width = None if sys.stdout.isatty() else _WIDTH_WHEN_PIPED
    console = Console(markup=False, highlight=False, emoji=False, width=width)
    with console.capture() as capture:
        console.print(content, **options)
    lines = "".join(f"{line.rstrip()}\n" for line in capture.get().removesuffix("\n").split("\n"))
    print_bytes(lines.encode(sys.stdout.encoding, errors="replace"))


def _silence(stream: TextIO) -> None:
    """Or Python would fail again as it flushes the stream on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

"""Our own signs, and what stands in for them on a terminal without Unicode."""

import re

from rich.cells import cell_len

_STAND_INS = {
    "+": "╭╮╰╯┌┐└┘├┤┬┴┼✓✔",
    "-": "─╸–—−╌┄▁▂▃",
    "=": "━",
    "|": "│┆┊▏▎▍",
    "#": "┃█▉▊▋▄▅▆▇■▀▐",
    ">": "▌▸▶→›≥",
    "<": "←◀‹≤",
    "^": "↑▲",
    "v": "↓▼",
    "x": "✗✘×",
    "*": "◆●•★",
    "o": "○◇□",
    ".": "·…░▒",
    '"': "“”",
    "'": "‘’",
    "~": "≈↵",
}
_TO_ASCII = str.maketrans({sign: plain for plain, signs in _STAND_INS.items() for sign in signs})
_OTHER_WIDTHS = re.compile(f"[^ -~\u00a1-\u00ac\u00ae-\u024f{''.join(_STAND_INS.values())}]")


def is_one_cell_each(text: str) -> bool:
    """True for Latin text and our own signs, whose width every terminal agrees on."""
    return _OTHER_WIDTHS.search(text) is None


def for_plain_terminal(text: str, encoding: str) -> str:
    """Users' text is kept where the encoding can hold it. Every stand-in is as wide as what it replaces."""
    text = text.translate(_TO_ASCII)
    if text.isascii():
        return text
    return "".join(sign if sign.encode(encoding, "ignore") else "?" * cell_len(sign) for sign in text)

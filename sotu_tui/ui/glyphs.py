"""Our own signs, and what stands in for them on a terminal without Unicode."""

import re

from rich.cells import cell_len

from sotu_tui.ui.bidi import FENCE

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
    " ": FENCE,
}
_TO_ASCII = str.maketrans({sign: plain for plain, signs in _STAND_INS.items() for sign in signs})
_LATIN = " -~\u00a1-\u00ac\u00ae-\u024f"
_ARABIC = (
    "\u060c\u061b\u061f-\u064a\u0660-\u066f\u0671-\u06d3\u06f0-\u06f9\ufb50-\ufbb1\ufbfc-\ufbff\ufe80-\ufef4"
)
_OTHER_WIDTHS = re.compile(f"[^{_LATIN}{_ARABIC}{''.join(_STAND_INS.values())}]")


def is_one_cell_each(text: str) -> bool:
    """True for Latin and Arabic letters and our own signs, whose width every terminal agrees on."""
    return _OTHER_WIDTHS.search(text) is None


def for_plain_terminal(text: str, encoding: str) -> str:
    """Users' text is kept where the encoding can hold it. Every stand-in is as wide as what it replaces."""
    text = text.translate(_TO_ASCII)
    if text.isascii():
        return text
    return "".join(sign if sign.encode(encoding, "ignore") else "?" * cell_len(sign) for sign in text)

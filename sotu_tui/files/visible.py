"""The one sanitiser for text on its way to a terminal."""

import re

# Controls, line and paragraph separators, the marks that reorder text, and lone surrogates.
# The half-space (U+200C) and the emoji joiner (U+200D) are ordinary writing and stay.
_HIDDEN = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_TERMINAL_CONTROLS = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]")
_CONTROL_PICTURES = 0x2400
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")


def visible(text: str, *, multiline: bool = False) -> str:
    """Show control characters as signs, so that data cannot drive a terminal. `multiline` keeps newlines."""
    if multiline:
        lines = text.replace("\r\n", "\n").expandtabs(4).split("\n")
        return "\n".join(_HIDDEN.sub(_sign, line) for line in lines)
    return _HIDDEN.sub(_sign, text)


def inert(data: bytes) -> bytes:
    """A UTF-8 file with signs for only those characters that drive a terminal, so that it still parses."""
    return _TERMINAL_CONTROLS.sub(lambda match: visible(match.group().decode()).encode(), data)


def _sign(match: re.Match[str]) -> str:
    code = ord(match.group())
    if code == ord("\n"):
        return "↵"
    return chr(_CONTROL_PICTURES + code) if code < 0x20 else f"<U+{code:04X}>"


def markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(text))


def markdown_code(text: str) -> str:
    """A code span that is safe in a table's cell."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    shown = re.sub(r"\\*\|", r"\\|", visible(text))  # a backslash before the bar would undo its escape
    return f"{fence} {shown} {fence}" if "`" in text or not text else f"`{shown}`"

"""The one sanitiser for text on its way to a terminal."""

import re

# Controls, line and paragraph separators, the marks that reorder text, and lone surrogates.
# The half-space (U+200C) and the emoji joiner (U+200D) are ordinary writing and stay.
_HIDDEN = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_CONTROL_PICTURES = 0x2400


def visible(text: str, *, multiline: bool = False) -> str:
    """Show control characters as signs, so that data cannot drive a terminal. `multiline` keeps newlines."""
    if multiline:
        lines = text.replace("\r\n", "\n").expandtabs(4).split("\n")
        return "\n".join(_HIDDEN.sub(_sign, line) for line in lines)
    return _HIDDEN.sub(_sign, text)


def _sign(match: re.Match[str]) -> str:
    code = ord(match.group())
    if code == ord("\n"):
        return "↵"
    return chr(_CONTROL_PICTURES + code) if code < 0x20 else f"<U+{code:04X}>"

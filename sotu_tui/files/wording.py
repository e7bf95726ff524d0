"""Turns of phrase that many messages share."""

from collections.abc import Mapping, Sequence

_LONGEST_NAME = 120


def listed(names: Sequence[str], most: int = 3) -> str:
    """The first few, and a count of the rest."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name[:_LONGEST_NAME] for name in names[:most]) + rest


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def kind_of(value: object) -> str:
    """A wrong value as a message names it: itself if it is short, else its type."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, str | int | float):
        return repr(value if len(str(value)) <= 40 else shortened(str(value), 40))
    return "an object" if isinstance(value, Mapping) else f"a {type(value).__name__}"


def shortened(text: str, most: int) -> str:
    """At most that many characters, with an ellipsis where some were cut."""
    return text if len(text) <= most else f"{text[: most - 1]}…"

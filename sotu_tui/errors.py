"""The one error type for bad input: what is wrong, where, and how to fix it."""

from collections.abc import Iterable
from os import PathLike, fspath


class InputError(Exception):
    """Input that cannot be used. Its text is the whole message that a user sees."""

    def __init__(
        self,
        problem: str,
        *,
        path: str | PathLike[str] | None = None,
        line: int | None = None,
        field: str | None = None,
        mend: str | None = None,
    ) -> None:
        self.problem = problem
        self.path = None if path is None else fspath(path)
        self.line = line
        self.field = field
        self.mend = mend
        super().__init__(self._message())

    def _message(self) -> str:
        line = f"line {self.line}" if self.line else None
        place = ", ".join(filter(None, [self.path, line, self.field]))
        sentences = " ".join(_as_sentence(text) for text in (self.problem, self.mend) if text)
        return f"{place}: {sentences}" if place else sentences


def _as_sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def did_you_mean(word: str, options: Iterable[str]) -> str | None:
    """A sentence naming the option closest to a mistyped word, if any is close."""
    from difflib import get_close_matches

    by_folded = {option.casefold(): option for option in options}
    closest = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.7)
    return f"Did you mean '{by_folded[closest[0]]}'?" if closest else None


def missing_extra(feature: str, extra: str) -> InputError:
    """The error for a feature whose optional dependencies are not installed."""
    return InputError(
        f"{feature} needs the '{extra}' extra",
        mend=f"In a clone of sotu-tui, run: pip install '.[{extra}]'",
    )

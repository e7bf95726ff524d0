"""The sizes past which input is refused, quickly and by name."""

from collections.abc import Iterable
from itertools import islice
from os import PathLike
from typing import NamedTuple

from sotu_tui.errors import InputError

MAX_FILE_BYTES = 512 * 1024 * 1024
MAX_TOOLS = 200_000
MAX_GOLD_QUERIES = 1_000_000
MAX_MEMORY_ITEMS = 1_000_000
MAX_QUERY_CHARACTERS = 100_000
MAX_NESTING = 200
MAX_REPLY_BYTES = 16 * 1024 * 1024
MAX_ALIASED_VALUES = 2_000_000  # values that YAML aliases may add to a document


class RowLimit(NamedTuple):
    """How many rows a file may have, for a parser to check before it builds any."""

    most: int
    noun: str

    def check(self, rows: Iterable[object], path: str | PathLike[str] | None) -> None:
        for _ in islice(rows, self.most, None):
            raise self.exceeded(path)

    def exceeded(self, path: str | PathLike[str] | None) -> InputError:
        problem = f"The number of {self.noun} is over the limit of {self.most:,}"
        return InputError(problem, path=path, mend="Use a smaller part")


GOLD_ROWS = RowLimit(MAX_GOLD_QUERIES, "gold queries")
RUN_ROWS = RowLimit(MAX_GOLD_QUERIES, "queries")
TOOL_ROWS = RowLimit(MAX_TOOLS, "tools")


def check_count(count: int, limit: int, noun: str, *, path: str | PathLike[str] | None = None) -> None:
    if count > limit:
        raise InputError(
            f"{count:,} {noun} is over the limit of {limit:,}", path=path, mend="Use a smaller part"
        )


def too_deep(path: str | PathLike[str] | None, line: int | None = None) -> InputError:
    return InputError(
        f"Values are nested deeper than the limit of {MAX_NESTING}", path=path, line=line, mend="Flatten them"
    )

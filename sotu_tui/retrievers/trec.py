"""TREC runs: `query Q0 document rank score tag`, a result a line."""

import math
import re
from array import array
from collections.abc import Iterable, Sequence
from itertools import pairwise
from urllib.parse import quote, unquote

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath, Warn
from sotu_tui.files.documents import numbered_lines
from sotu_tui.files.limits import RUN_ROWS
from sotu_tui.retrievers.base import Ranking

_WHITE_SPACE = re.compile(r"\s")
_ESCAPED_SPACE = re.compile("|".join(quote(chr(code)) for code in range(0x3001) if chr(code).isspace()))
# TREC cannot write an empty ranking, and ranx refuses a run that lacks a query. This line stands for one.
_NO_RESULT = Ranking(["-no-result-"], [0.0])
_BY_SCORE = "As in trec_eval, the highest score comes first whatever the rank"
_COLUMNS = "Write six columns: query Q0 document rank score tag"


def to_column(text: str) -> str:
    """A name or id as one column: its white space is percent-encoded, and `from_column` restores it."""
    return _WHITE_SPACE.sub(lambda match: quote(match[0]), text)


def from_column(column: str) -> str:
    return _ESCAPED_SPACE.sub(lambda match: unquote(match[0]), column) if "%" in column else column


def format_run(rankings: Iterable[tuple[str, Ranking]]) -> str:
    """A run of (query id, ranking) pairs that trec_eval and ranx put in the rankings' own order."""
    filled = ((query_id, ranking if ranking.names else _NO_RESULT) for query_id, ranking in rankings)
    return "".join(
        f"{to_column(query_id)} Q0 {to_column(name)} {rank} {score!r} sotu\n"
        for query_id, ranking in filled
        for rank, (name, score) in enumerate(zip(ranking.names, _falling(ranking), strict=True), start=1)
    )


def parse_run(
    text: str, *, path: StrPath | None = None, warn: Warn = lambda _: None
) -> dict[str, dict[str, float]]:
    """Each query's documents and scores. A repeated document keeps its best score."""
    scores: dict[str, dict[str, float]] = {}
    first_tag = None
    notes: dict[str, int] = {}  # each with its first line
    previous = ("", 0, 0.0)
    for number, line in numbered_lines(text):
        columns = line.split()
        if not columns or _is_comment(columns) or (not scores and _is_header(columns)):
            continue
        if len(columns) != 6:
            raise _wrong_width(columns, path, number)
        query, _, document, rank, written, tag = columns
        score = _score(written, path, number)
        first_tag = first_tag or tag
        of_query = scores.setdefault(from_column(query), {})
        if len(scores) > RUN_ROWS.most:
            raise RUN_ROWS.exceeded(path)
        name = from_column(document)
        if name in of_query and tag != first_tag:
            problem = f"The file holds two runs, '{first_tag[:40]}' and '{tag[:40]}'"
            raise InputError(problem, path=path, line=number, mend="Keep each in a file of its own")
        if name in _NO_RESULT.names:
            continue
        if of_query.get(name, score) != score:
            notes.setdefault("A document has two scores for one query, and the better one is used", number)
        of_query[name] = max(score, of_query.get(name, score))
        current = (query, int(rank[:9]) if rank.isdecimal() else 0, score)
        if query == previous[0] and (current[1] - previous[1]) * (score - previous[2]) > 0:
            notes.setdefault(f"Ranks and scores disagree. {_BY_SCORE}, so negate a distance", number)
        previous = current
    if {len(set(each.values())) for each in scores.values() if len(each) > 1} == {1}:
        warn(f"Each query's scores are all equal. {_BY_SCORE}, and ties by name, so give scores that fall.")
    for note, number in notes.items():
        warn(f"{note} (first on line {number}).")
    return scores


def in_trec_order(scores: dict[str, float]) -> list[tuple[str, float]]:
    """By score, and ties by name descending, as trec_eval orders them."""
    return sorted(scores.items(), key=lambda pair: (pair[1], pair[0]), reverse=True)


def _falling(ranking: Ranking) -> Sequence[float]:
    """Readers sort by score, some in single precision; where that would reorder, ranks stand in."""
    scores = [float(score) for score in ranking.scores] if ranking.scores is not None else []
    if scores and all(higher > lower for higher, lower in pairwise(array("f", scores))):
        return scores
    return range(len(ranking.names), 0, -1)


def _is_comment(columns: list[str]) -> bool:
    return columns[0].startswith(("#", "//")) and not (
        len(columns) == 6 and columns[1].upper() in ("Q0", "0")
    )


def _is_header(columns: list[str]) -> bool:
    return len(columns) == 6 and columns[4].lower() in ("score", "sim")


def _score(written: str, path: StrPath | None, line: int) -> float:
    try:
        score = float(written)
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        mend = "Write decimals with a point" if "," in written else _COLUMNS
        raise InputError(
            f"The score '{written[:40]}' is not a finite number", path=path, line=line, mend=mend
        )
    return score


def _wrong_width(columns: list[str], path: StrPath | None, line: int) -> InputError:
    if len(columns) == 4 and columns[3].lstrip("-").isdecimal():
        return InputError(
            "This is a line of qrels, not of a run", path=path, line=line, mend="Give it to --gold"
        )
    problem = f"A line of a TREC run has 6 columns, separated by spaces or tabs, and this has {len(columns)}"
    return InputError(problem, path=path, line=line, mend=_COLUMNS)

"""Gold and rankings as the qrels and run files that trec_eval and ranx read.

Both leave out no-match queries, as our means do: ranx takes only files with the same queries.
"""

from collections.abc import Iterable

from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.metrics import ACCEPTABLE_GAIN, PRIMARY_GAIN
from sotu_tui.evaluation.outcomes import Outcome
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import write_atomic
from sotu_tui.retrievers.trec import format_run, to_column


def write_qrels(path: StrPath, queries: Iterable[GoldQuery], *, private: bool = False) -> None:
    """The grades are our gains, so that trec_eval's nDCG is ours."""
    lines = [
        f"{to_column(query.id)} 0 {to_column(name)} {grade}\n"
        for query in queries
        if query.primary
        for names, grade in ((query.primary, PRIMARY_GAIN), (query.acceptable, ACCEPTABLE_GAIN))
        for name in names
    ]
    write_atomic(path, "".join(lines), Role.QRELS, private=private)


def write_run(path: StrPath, outcomes: Iterable[Outcome], k: int, *, private: bool = False) -> None:
    rankings = ((each.query.id, each.ranking(k)) for each in outcomes if each.query.primary)
    write_atomic(path, format_run(rankings), Role.RUN_EXPORT, private=private)

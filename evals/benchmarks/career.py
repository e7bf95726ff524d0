"""How often the résumé analysis is right, on model-labelled postings with two résumés each."""

import argparse
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel

from evals.benchmarks.common import print_table, share_of
from sotu_tui.career.analysis import analyze
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_text
from sotu_tui.files.documents import read_document
from sotu_tui.files.models import validate
from sotu_tui.tasks.bench.cases import Split

CASES = Path(__file__).parents[1] / "career"
CANDIDATES = ("qualified", "unqualified")
Truth = Literal["met", "missing", "unclear"]
Verdict = Literal["met", "missing", "to_check"]

_MIN_OVERLAP = 0.6
_STEM_LENGTH = 6
# The scorer shares no text analysis with the product, so that a change there cannot move the yardstick.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an and as at for in of on or the to with experience knowledge "
        "ao com como da de do e em na no o ou para experiencia conhecimento vivencia",
    )
)


class Requirement(BaseModel):
    quote: str
    mandatory: bool
    qualified: Truth
    unqualified: Truth


class Labels(BaseModel):
    split: Split
    language: str
    reference_date: date
    requirements: list[Requirement]


@dataclass(frozen=True)
class Row:
    """One verdict of the analysis, with the truth of each labelled requirement that it speaks of."""

    text: str
    verdict: Verdict
    truths: Mapping[str, Truth]

    @property
    def is_right(self) -> bool:
        """A row that joins several requirements is met if all are, and missing if any is."""
        truths = set(self.truths.values())
        return truths == {"met"} if self.verdict == "met" else "missing" in truths


@dataclass(frozen=True)
class Outcome:
    """The analysis of one résumé."""

    score: float
    rows: Sequence[Row]
    truths: Mapping[str, Truth]

    @property
    def never_found(self) -> list[str]:
        return [quote for quote in self.truths if not any(quote in row.truths for row in self.rows)]


@dataclass(frozen=True)
class Posting:
    name: str
    split: Split
    outcomes: Mapping[str, Outcome]

    @property
    def is_in_order(self) -> bool:
        return self.outcomes["qualified"].score > self.outcomes["unqualified"].score


def align(text: str, quotes: Sequence[str]) -> list[str]:
    """The quotes that a row speaks of: the nearest, and any other that the rest of its words cover."""
    words, found = _words(text), []
    stems = {quote: _words(quote) for quote in quotes}

    def overlap(quote: str) -> tuple[float, float]:
        shared = len(words & stems[quote])
        return shared / max(1, min(len(words), len(stems[quote]))), shared / len(words | stems[quote])

    ranked = sorted(quotes, key=overlap, reverse=True)
    if not ranked or overlap(ranked[0])[0] < _MIN_OVERLAP:
        return []
    rest = words
    for quote in ranked:
        if not found or len(rest & stems[quote]) >= _MIN_OVERLAP * len(stems[quote]):
            found.append(quote)
            rest = rest - stems[quote]
    return found


def judge(analysis: Mapping[str, Any], truths: Mapping[str, Truth]) -> Outcome:
    """`analysis` is what `sotu memory analyze --json` prints. A partial match is one left to check."""
    lists: dict[str, Verdict] = {"matched": "met", "missing": "missing", "to_check": "to_check"}
    rows = [
        Row(
            row["requirement"],
            verdict if row.get("status", verdict) == verdict else "to_check",
            {quote: truths[quote] for quote in align(row["requirement"], list(truths))},
        )
        for key, verdict in lists.items()
        for row in analysis.get(key, ())
    ]
    return Outcome(analysis["score"], rows, truths)


def read_labels(folder: Path) -> Labels:
    path = folder / "labels.json"
    return validate(Labels, read_document(path).value, path=path)


def run_cases(cases: Path, split: str | None = None) -> Iterator[Posting]:
    for folder in sorted(path.parent for path in cases.glob("*/labels.json")):
        labels = read_labels(folder)
        if split in (None, labels.split):
            yield Posting(folder.name, labels.split, {who: _run(folder, labels, who) for who in CANDIDATES})


def summarise(postings: Sequence[Posting]) -> dict[str, tuple[int, int]]:
    """Each measure as a count and its total."""
    outcomes = [outcome for posting in postings for outcome in posting.outcomes.values()]
    rows = [row for outcome in outcomes for row in outcome.rows]

    def precision(verdict: Verdict) -> tuple[int, int]:
        given = [row for row in rows if row.verdict == verdict]
        return sum(row.is_right for row in given), len(given)

    return {
        "Met verdicts that are right": precision("met"),
        "Missing verdicts that are right": precision("missing"),
        "Rows left to check": (sum(row.verdict == "to_check" for row in rows), len(rows)),
        "Rows that are no requirement": (sum(not row.truths for row in rows), len(rows)),
        "Requirements never found": (
            sum(len(outcome.never_found) for outcome in outcomes),
            sum(len(outcome.truths) for outcome in outcomes),
        ),
        "Qualified candidate scores higher": (sum(one.is_in_order for one in postings), len(postings)),
    }


def errors(postings: Sequence[Posting]) -> Iterator[tuple[str, ...]]:
    for posting in postings:
        for who, outcome in posting.outcomes.items():
            for row in outcome.rows:
                if not row.truths or (row.verdict != "to_check" and not row.is_right):
                    truth = ", ".join(row.truths.values()) or "no requirement"
                    yield posting.name, who, row.text.replace("|", "\\|"), row.verdict, truth
            for quote in outcome.never_found:
                yield posting.name, who, quote, "never found", outcome.truths[quote]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="?", type=Path, default=CASES, help="A folder for each posting.")
    parser.add_argument("--split", choices=get_args(Split), help="Score just this split.")
    parser.add_argument("--wrong", action="store_true", help="List each wrong verdict.")
    options = parser.parse_args(arguments)
    try:
        postings = list(run_cases(options.cases, options.split))
    except InputError as error:
        parser.error(str(error))
    if not postings:
        parser.error(f"'{options.cases}' has no {options.split or 'labelled'} case (NAME/labels.json)")
    splits = sorted({posting.split for posting in postings})
    summaries = [summarise([one for one in postings if one.split == split]) for split in splits]
    print_table(
        "Analysis, on model-labelled cases",
        ["Measure", *splits],
        ([name, *(share_of(*summary[name]) for summary in summaries)] for name in summaries[0]),
    )
    print_table(
        "Scores",
        ["Posting", "Split", "Qualified", "Unqualified", "In order"],
        (
            [
                p.name,
                p.split,
                *(p.outcomes[who].score for who in CANDIDATES),
                "yes" if p.is_in_order else "no",
            ]
            for p in postings
        ),
    )
    if options.wrong:
        print_table("Wrong verdicts", ["Posting", "Résumé", "Row", "Verdict", "Truth"], errors(postings))


def _run(folder: Path, labels: Labels, who: str) -> Outcome:
    resume, job = read_text(folder / f"{who}.md"), read_text(folder / "job.md")
    analysis = analyze(resume, job, None, labels.reference_date)
    return judge(analysis.to_dict(), {one.quote: getattr(one, who) for one in labels.requirements})


def _words(text: str) -> frozenset[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    words = re.findall(r"\w+", "".join(one for one in letters if not unicodedata.combining(one)))
    return frozenset(word.removesuffix("s")[:_STEM_LENGTH] for word in words if word not in _FILLER) - {""}


if __name__ == "__main__":
    main()

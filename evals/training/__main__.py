"""Fit the career models to the training corpus, and write them into the package."""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from evals.benchmarks.common import print_table, share_of
from evals.training import postings, resumes
from evals.training.corpus import CORPUS, Case, read_corpus
from evals.training.fitting import Fitted, Labelled, fit
from sotu_tui.career.learned import models
from sotu_tui.career.learned.comparison import Weighed, line_example, verdict_examples
from sotu_tui.career.learned.weighing import decide

Found = TypeVar("Found")
_OF_THE_LINE = [
    "ruled line",
    "role in résumé",
    "field of résumé",
    "field of studies and skills",
    *(f"{rows} {measure}" for rows in ("all", "work") for measure in ("chance", "met")),
    *(
        f"{job} {measure}"
        for job in ("best job", "latest job", "headline")
        for measure in ("closeness", "role in title", "title in role", "title in posting", "field")
    ),
]


class Verdict(NamedTuple):
    candidate: str
    status: str
    is_met: bool | None


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, default=CORPUS, help="A folder of JSON Lines files.")
    cases = read_corpus(parser.parse_args(arguments).corpus)
    if not any(case.candidates for case in cases):
        parser.error("the corpus has no case with a résumé")
    # Each step reads with the models of those before it.
    _write("rarity", resumes.rarities(cases))
    _fit("dividing", _gathered(postings.joints, cases), trees=120, leaves=8)
    asking, requiring = zip(*_gathered(postings.pieces, cases), strict=True)
    _fit("asking", asking)
    _fit("requiring", [row for row in requiring if row.label is not None], trees=100, leaves=8)
    _fit("trimming", _gathered(postings.words, cases), trees=150)
    judged = _gathered(resumes.judged, cases)
    _report(_fit_verdicts(judged, _fit_evidence(judged)))


def _gathered(read: Callable[[Case], list[Found]], cases: Sequence[Case]) -> list[Found]:
    """In new processes, which load the models as they now are."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        return [one for found in pool.map(read, cases, chunksize=4) for one in found]


def _fit_evidence(judged: Sequence[resumes.Judged]) -> list[list[list[Weighed]]]:
    """For each row of each résumé, its sentences as a fit that never saw them weighs them."""
    rows = [
        Labelled(one.case, evidence.example, resumes.is_evidence(evidence, answers))
        for one in judged
        for row, answers in zip(one.comparison.rows, one.answers, strict=True)
        for evidence in row.evidence
    ]
    fitted = _fit(
        "evidence",
        rows,
        trees=300,
        leaves=16,
        rising=["coverage", "whole coverage", "coverage in résumé", "satisfies", "share same", "standing"],
        falling=["denied", "is not held", "lacks grade", "names lacking"],
    )
    scores = zip(fitted.logits, (wording["wording"] for wording in fitted.wordings), strict=True)
    return [
        [[Weighed(evidence, *next(scores)) for evidence in row.evidence] for row in one.comparison.rows]
        for one in judged
    ]


def _fit_verdicts(judged: Sequence[resumes.Judged], weighed: Sequence[list[list[Weighed]]]) -> list[Verdict]:
    """Each row's verdict, by fits that never saw its posting."""
    pairs = list(zip(judged, weighed, strict=True))
    people = [
        Labelled(one.case, line_example(one.comparison, told), one.does_the_work) for one, told in pairs
    ]
    lines = _fit("line", people, trees=120, leaves=4, rising=_OF_THE_LINE).logits
    rows = [
        Labelled(one.case, example, resumes.is_met(answers))
        for (one, told), line in zip(pairs, lines, strict=True)
        for example, answers in zip(verdict_examples(one.comparison, told, line), one.answers, strict=True)
    ]
    rising = [*_OF_THE_LINE, "line", "best logit", "second logit", "ruled", "ruled inside", "ruled outside"]
    fitted = _fit("verdict", rows, trees=350, leaves=16, rising=rising, falling=["most denied"])
    chances = map(models.chance_of, fitted.logits)
    return [
        Verdict(
            one.candidate.kind,
            decide(row, sentences, next(chances), does_the_work=line > 0).status,
            resumes.is_met(answers),
        )
        for (one, told), line in zip(pairs, lines, strict=True)
        for row, sentences, answers in zip(one.comparison.rows, told, one.answers, strict=True)
    ]


def _fit(name: str, rows: Sequence[Labelled], **settings) -> Fitted:
    fitted = fit(rows, **settings)
    _write(name, fitted.model)
    return fitted


def _write(name: str, fitted: object) -> None:
    (models.WEIGHTS / f"{name}.json").write_bytes(msgspec.json.encode(fitted, order="sorted") + b"\n")


def _report(verdicts: Sequence[Verdict]) -> None:
    def shares(kind: str) -> list[str]:
        own = [one for one in verdicts if one.candidate == kind]
        return [
            _share([one.is_met is True for one in own if one.status == "met"]),
            _share([one.is_met is False for one in own if one.status == "missing"]),
            _share([one.status == "to_check" for one in own]),
        ]

    print_table(
        "Verdicts on the training corpus, by cross-validation",
        ["Candidate", "Met verdicts that are right", "Missing verdicts that are right", "Rows left to check"],
        ([kind, *shares(kind)] for kind in dict.fromkeys(one.candidate for one in verdicts)),
    )


def _share(outcomes: Sequence[bool]) -> str:
    return share_of(sum(outcomes), len(outcomes))


if __name__ == "__main__":
    main()

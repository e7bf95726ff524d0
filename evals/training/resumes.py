"""What the corpus teaches about résumés: which sentence is evidence, the line of work, and the verdict."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from evals.benchmarks.career import align
from evals.training.corpus import Answer, Candidate, Case
from sotu_tui.career.learned.comparison import Comparison, compare
from sotu_tui.career.learned.evidence import Evidence
from sotu_tui.career.learned.models import root_of
from sotu_tui.career.learned.thesaurus import words_of
from sotu_tui.career.text.claims import resume_claims
from sotu_tui.career.text.posting import read_posting

_FEWEST_CASES = 3  # below which every word is as rare as an unknown one
_NEAR = 0.5  # of a requirement, in its own words
_QUOTED = 0.7  # of the words of the evidence


class Judged(NamedTuple):
    """One résumé beside its posting, with the labels of each row."""

    case: str
    candidate: Candidate
    comparison: Comparison
    answers: list[list[Answer]]

    @property
    def does_the_work(self) -> bool:
        return self.candidate.kind != "unqualified" and self.candidate.line_of_work != "other"


def rarities(cases: Sequence[Case]) -> dict[str, float]:
    """From 1 for a word that few cases have, down towards 0 for one that all have."""
    texts = (" ".join([case.job, *(one.resume for one in case.candidates[:1])]) for case in cases)
    counts = Counter(root for text in texts for root in set(map(root_of, words_of(text))))
    return {
        root: round((1 + math.log(count / _FEWEST_CASES)) ** -0.8, 2)
        for root, count in sorted(counts.items())
        if count > _FEWEST_CASES
    }


def judged(case: Case) -> list[Judged]:
    if not case.candidates:
        return []
    posting = read_posting(case.job)
    places = [[case.quotes.index(q) for q in align(one.text, case.quotes)] for one in posting.requirements]
    return [
        Judged(
            case.name,
            candidate,
            compare(posting, resume_claims(candidate.resume, case.reference_date)),
            [[candidate.answers[place] for place in row] for row in places],
        )
        for candidate in case.candidates
    ]


def is_met(answers: Sequence[Answer]) -> bool | None:
    """A row that joins several requirements is met if all are, and missing if any is."""
    truths = {one.truth for one in answers}
    return False if "missing" in truths else True if truths == {"met"} else None


def is_evidence(evidence: Evidence, answers: Sequence[Answer]) -> bool | None:
    """The labels quote one sentence, so another that has the words of a met requirement may show it too."""
    if not (met := is_met(answers)):
        return met
    told = set(words_of(evidence.claim.text))
    quotes = [set(words_of(one.evidence)) for one in answers]
    if any(
        quote and told and (len(quote & told) >= _QUOTED * len(quote) or told <= quote) for quote in quotes
    ):
        return True
    return None if evidence.example.measures["share same"] >= _NEAR else False

"""The model-labelled, fictitious cases that the career models are fitted to. None is a benchmark case."""

from datetime import date
from pathlib import Path
from typing import Literal

import msgspec

from evals.benchmarks.career import Truth

CORPUS = Path(__file__).with_name("cases")


class Asked(msgspec.Struct):
    quote: str
    mandatory: bool


class Answer(msgspec.Struct):
    truth: Truth
    evidence: str = ""  # words of the résumé that show it


class Candidate(msgspec.Struct):
    kind: Literal["qualified", "partial", "unqualified"]
    line_of_work: Literal["same", "adjacent", "other"]
    resume: str
    answers: list[Answer]  # one for each requirement


class Case(msgspec.Struct):
    name: str
    tags: list[str]
    reference_date: date
    job: str
    requirements: list[Asked]
    candidates: list[Candidate]  # none where it only teaches how to read a posting

    @property
    def quotes(self) -> list[str]:
        return [one.quote for one in self.requirements]


def read_corpus(folder: Path = CORPUS) -> list[Case]:
    decoder = msgspec.json.Decoder(Case)
    return [
        case for path in sorted(folder.glob("*.jsonl")) for case in decoder.decode_lines(path.read_bytes())
    ]

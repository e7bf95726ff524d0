"""A résumé beside a posting, as examples for the models of the line of work and of the verdict."""

from collections.abc import Sequence
from typing import NamedTuple

from sotu_tui.career.learned.background import Background
from sotu_tui.career.learned.evidence import Asked, Evidence, evidence_for
from sotu_tui.career.learned.models import Example, chance_of, mean, prefixed, root_of
from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.matching import judge, line_for
from sotu_tui.career.text.mentions import Mention
from sotu_tui.career.text.occupations import Closeness
from sotu_tui.career.text.posting import Posting
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.career.text.verdicts import RequirementMatch
from sotu_tui.prose.durations import durations_in

_NO_EVIDENCE = -7.0  # as a logit
_RANK = {"missing": 0, "to_check": 1, "met": 2}
_HALF, _MOST = 0.45, 0.75


class Row(NamedTuple):
    requirement: Requirement
    ruled: RequirementMatch
    evidence: list[Evidence]
    measures: dict[str, float]


class Weighed(NamedTuple):
    """A sentence with what the model of evidence makes of it."""

    evidence: Evidence
    logit: float
    wording: float  # how far its other words give it as the writer's own


class Comparison(NamedTuple):
    rows: list[Row]
    measures: dict[str, float]
    title_words: set[str]


def compare(posting: Posting, claims: Sequence[PersonClaim]) -> Comparison:
    background, line = Background(posting, claims), line_for(posting.requirements, claims)
    rows = []
    for requirement in posting.requirements:
        asked, ruled = Asked(requirement, background), judge(requirement, claims, line)
        measures = {
            **asked.measures,
            **(_years(asked, background) if requirement.years else {}),
            "is required": requirement.required,
            "ruled": _RANK[ruled.status],
            "ruled inside": _RANK[judge(requirement, claims, Closeness.SAME).status],
            "ruled outside": _RANK[judge(requirement, claims, Closeness.OTHER).status],
            "ruled with evidence": bool(ruled.claims),
        }
        rows.append(Row(requirement, ruled, evidence_for(asked, background), measures))
    measures = background.measures | {"ruled line": 1.5 if line is None else line}
    return Comparison(rows, measures, {root_of(word) for word in background.title_words()})


def line_example(comparison: Comparison, weighed: Sequence[Sequence[Weighed]]) -> Example:
    """`weighed` has the sentences of each row."""
    pairs = list(zip(comparison.rows, weighed, strict=True))
    return Example(comparison.measures | _summary(pairs), {"title words": comparison.title_words})


def verdict_examples(
    comparison: Comparison, weighed: Sequence[Sequence[Weighed]], line: float
) -> list[Example]:
    """One for each row. `line` is the logit that the person does the posting's kind of work."""
    pairs = list(zip(comparison.rows, weighed, strict=True))
    examples = []
    for place, (row, sentences) in enumerate(pairs):
        logits = [*sorted((one.logit for one in sentences), reverse=True), _NO_EVIDENCE, _NO_EVIDENCE]
        measures = {
            **comparison.measures,
            **row.measures,
            **_summary([*pairs[:place], *pairs[place + 1 :]]),
            "line": line,
            "best logit": logits[0],
            "second logit": logits[1],
        }
        if best := best_of(sentences):
            told = best.evidence.example.measures
            measures |= prefixed("best", {name: told[name] for name in told if name not in row.measures})
            measures |= {
                "best wording": best.wording,
                "nearest wording": sentences[0].wording,
                "nearest coverage": sentences[0].evidence.example.measures["coverage"],
                "nearest mention": sentences[0].evidence.example.measures["mention"],
                "most denied": max(one.evidence.example.measures["denied"] for one in sentences),
            }
        examples.append(Example(measures, {}))
    return examples


def best_of(sentences: Sequence[Weighed]) -> Weighed | None:
    return max(sentences, key=lambda one: one.logit, default=None)


def _summary(pairs: Sequence[tuple[Row, Sequence[Weighed]]]) -> dict[str, float]:
    """A person who has the posting's words but not its skills has a high coverage and a low chance."""
    work = [
        (row, sentences)
        for row, sentences in pairs
        if row.requirement.required and not (row.measures["asks degree"] or row.measures["asks language"])
    ]
    return prefixed("all", _means(pairs)) | prefixed("work", _means(work or pairs))


def _means(pairs: Sequence[tuple[Row, Sequence[Weighed]]]) -> dict[str, float]:
    chances = [chance_of(max((one.logit for one in told), default=_NO_EVIDENCE)) for _, told in pairs]
    nearest = [told[0].evidence.example.measures for _, told in pairs if told]
    written = sum(one["coverage"] + one["denied"] for one in nearest) / max(1, len(pairs))
    return {
        "chance": mean(chances),
        "coverage": written,
        "gap": written - mean(chances),
        "met": mean(row.ruled.status == "met" for row, _ in pairs),
        "wording": mean(told[0].wording for _, told in pairs if told),
        "not own": mean(
            0 < one["mention"] <= 1 + Mention.HANDLED and one["coverage"] > _HALF for one in nearest
        ),
        "rest in posting": mean(one["rest in posting"] for one in nearest),
    }


def _years(asked: Asked, background: Background) -> dict[str, float]:
    """The years of several choices of job, each as a share of those asked for."""
    where = background.years_where
    stated = (one.years for told in background.told for one in durations_in(told.claim.affirmed))
    years = {
        "in all": where(lambda held: True),
        "in same title": where(lambda held: held.measures["closeness"] > Closeness.SAME),
        "in near title": where(lambda held: held.measures["closeness"] > Closeness.NEAR),
        "in like title": where(lambda held: held.measures["role in title"] > _HALF),
        "titled so": where(lambda held: asked.best_in(held.title)[0] > _HALF),
        "with half": where(lambda held: asked.best_in(held.work)[0] > _HALF),
        "with most": where(lambda held: asked.best_in(held.work)[0] > _MOST),
        "in like title with half": where(
            lambda held: held.measures["role in title"] > _HALF and asked.best_in(held.work)[0] > _HALF
        ),
        "stated anywhere": max(stated, default=0),
    }
    return prefixed("years", {name: value / (asked.requirement.years or 1) for name, value in years.items()})

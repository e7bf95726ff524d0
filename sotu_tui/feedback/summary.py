"""What the labels add up to: rates, each with its sample size and its 95% Wilson interval."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self

from sotu_tui.evaluation.statistics import MIN_SAMPLE, wilson_interval
from sotu_tui.feedback.labels import EVIDENCE_TASK, RECOMMENDATION_TASK
from sotu_tui.feedback.queue import SETTLED, count_by_status
from sotu_tui.runs.database import Database

RATE_HEADINGS = {
    "usefulness_rate": "Useful",
    "acceptance_rate": "Accepted",
    "edit_rate": "Edited",
    "rejection_rate": "Rejected",
}

_TALLY = """
SELECT task_id, provider, count(*) AS labels, count(rating) AS rated,
    total(rating = 'useful') AS useful, total(rating = 'partial') AS partial,
    count(decision) AS decided, total(decision = 'accepted') AS accepted,
    total(decision = 'rejected') AS rejected,
    total(decision IS NOT NULL OR edited) AS edit_known, total(edited OR decision = 'edited') AS edited,
    total(unsupported_claim) AS unsupported, total(source = 'model-labelled') AS model_labelled
FROM labels
WHERE status != 'deleted' AND NOT superseded AND (:task IS NULL OR task_id = :task)
    AND (:provider IS NULL OR provider = :provider)
GROUP BY task_id, provider"""


@dataclass(frozen=True, slots=True)
class Rate:
    rate: float | None
    count: int
    n: int
    interval: tuple[float, float] | None

    @classmethod
    def of(cls, count: int, n: int) -> Self:
        return cls(count / n if n else None, count, n, wilson_interval(count, n))

    def describe(self) -> str:
        if self.rate is None or self.interval is None:
            return "   –"
        low, high = self.interval
        return f"{self.rate:4.0%} ({low * 100:.0f}–{high * 100:.0f}) n={self.n:,}"


@dataclass(frozen=True, slots=True)
class Rates:
    """A label counts only in the rates that it speaks to: with no decision, it says nothing of acceptance."""

    labels: int
    model_labelled: int
    small_sample: bool
    usefulness_rate: Rate
    partial_rate: Rate
    acceptance_rate: Rate
    edit_rate: Rate
    rejection_rate: Rate
    unsupported_claim_rate: Rate

    @classmethod
    def of(cls, tallies: Iterable[Counter[str]]) -> Self:
        tally = sum(tallies, Counter[str]())
        return cls(
            labels=tally["labels"],
            model_labelled=tally["model_labelled"],
            small_sample=tally["labels"] < MIN_SAMPLE,
            usefulness_rate=Rate.of(tally["useful"], tally["rated"]),
            partial_rate=Rate.of(tally["partial"], tally["rated"]),
            acceptance_rate=Rate.of(tally["accepted"], tally["decided"]),
            edit_rate=Rate.of(tally["edited"], tally["edit_known"]),
            rejection_rate=Rate.of(tally["rejected"], tally["decided"]),
            unsupported_claim_rate=Rate.of(tally["unsupported"], tally["labels"]),
        )

    def cells(self) -> list[str]:
        return [getattr(self, name).describe() for name in RATE_HEADINGS]


@dataclass(frozen=True, slots=True)
class LabelSummary:
    overall: Rates  # of labels on runs; evidence answers another question, and is kept apart
    evidence: Rates
    recommendations: Rates
    by_task: dict[str, Rates]
    by_provider: dict[str, Rates]
    queue: dict[str, int]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def groups(self) -> dict[str, dict[str, Rates]]:
        """The rows of a table, under their headings."""
        totals = {
            "all runs": self.overall,
            "memory evidence": self.evidence,
            "recommendations": self.recommendations,
        }
        groups = {
            "Overall": {name: rates for name, rates in totals.items() if rates.labels},
            "By provider": self.by_provider,
            "By task": self.by_task,
        }
        return {heading: rows for heading, rows in groups.items() if rows}

    def caveats(self) -> list[str]:
        notes = ["Each rate has its 95% interval and its sample size. If two overlap, the gap may be chance."]
        if undecided := self.overall.labels - self.overall.acceptance_rate.n:
            notes.append(
                f"Accepted, Edited and Rejected leave out the labels with no decision ({undecided:,}). "
                "In the workbench, 4, 5 and 6 rate and decide at once."
            )
        if settled := self.queue[SETTLED]:
            notes.append(
                f"A settled item counts once, by its final rating, and its votes ({settled:,}) do not."
            )
        every = (self.overall, self.evidence, self.recommendations)
        if by_model := sum(rates.model_labelled for rates in every):
            total = sum(rates.labels for rates in every)
            notes.append(f"{by_model:,} of the {total:,} labels are model-labelled, not given by people.")
        return notes


def summarise(database: Database, *, task: str | None = None, provider: str | None = None) -> LabelSummary:
    by_task, by_provider = (
        defaultdict[str, list[Counter[str]]](list),
        defaultdict[str, list[Counter[str]]](list),
    )
    with database.reading() as connection:
        for row in connection.execute(_TALLY, {"task": task, "provider": provider}):
            tally = Counter({name: int(row[name]) for name in row.keys()[2:]})
            by_task[row["task_id"] or "unknown"].append(tally)
            if row["task_id"] not in (EVIDENCE_TASK, RECOMMENDATION_TASK):
                by_provider[row["provider"] or "unknown"].append(tally)
        queue = count_by_status(database)
    evidence, recommendations = by_task.pop(EVIDENCE_TASK, []), by_task.pop(RECOMMENDATION_TASK, [])
    return LabelSummary(
        overall=Rates.of(tally for tallies in by_task.values() for tally in tallies),
        evidence=Rates.of(evidence),
        recommendations=Rates.of(recommendations),
        by_task={name: Rates.of(by_task[name]) for name in sorted(by_task)},
        by_provider={name: Rates.of(by_provider[name]) for name in sorted(by_provider)},
        queue=queue,
    )

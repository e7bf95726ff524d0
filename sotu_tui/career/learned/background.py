"""A person's claims and jobs, each measured against a posting as a whole."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sotu_tui.career.learned.models import prefixed
from sotu_tui.career.learned.overlap import Wording, covered, field_likeness
from sotu_tui.career.learned.thesaurus import words_of
from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.jobs import Job
from sotu_tui.career.text.occupations import closeness, titles_in
from sotu_tui.career.text.posting import Posting
from sotu_tui.prose.durations import years_covered
from sotu_tui.prose.statements import is_english

_APART = " 0 "  # between sentences, so that no phrase is read across two


class Told(NamedTuple):
    claim: PersonClaim
    affirmed: Wording
    written: Wording  # with what it denies


class Held(NamedTuple):
    """One of the person's jobs."""

    title: Wording
    work: Wording
    measures: dict[str, float]


class Background:
    def __init__(self, posting: Posting, claims: Sequence[PersonClaim]) -> None:
        self.posting_is_english = is_english(posting.text)
        self.is_english = is_english(" ".join(claim.text for claim in claims))
        self.title = next(iter(titles_in(posting.role)), posting.role)
        self.role = self.asking(posting.role)
        self.posting = self.asking(posting.text)
        self.told = [self._told(claim) for claim in claims]
        self.everything = self._together(claims)
        jobs = dict.fromkeys(claim.job for claim in claims if claim.job)
        self.jobs = {job: self._held(job, [one for one in claims if one.job == job]) for job in jobs}
        self.measures = self._measures(claims)

    def asking(self, text: str) -> Wording:
        return Wording(text, english=self.posting_is_english)

    def years_where(self, counts: Callable[[Held], bool]) -> float:
        return years_covered(job.period for job, held in self.jobs.items() if job.period and counts(held))

    def title_words(self) -> set[str]:
        """Those of the latest job's title that the role lacks, such as "assistant" and "sales"."""
        latest = self._latest()
        titles = titles_in(latest.title) if latest else []
        return {word for title in titles for word in words_of(title)} - set(words_of(self.title))

    def _told(self, claim: PersonClaim) -> Told:
        affirmed = Wording(claim.affirmed, english=self.is_english, keys=claim.keys)
        is_whole = claim.affirmed == claim.text
        return Told(claim, affirmed, affirmed if is_whole else Wording(claim.text, english=self.is_english))

    def _together(self, claims: Sequence[PersonClaim]) -> Wording:
        keys = frozenset[str]().union(*(claim.keys for claim in claims))
        return Wording(_APART.join(claim.affirmed for claim in claims), english=self.is_english, keys=keys)

    def _held(self, job: Job, claims: Sequence[PersonClaim]) -> Held:
        titles, work = titles_in(job.title) or [job.title], self._together(claims)
        worded = [Wording(title, english=self.is_english) for title in titles]
        told = " ".join(claim.affirmed for claim in claims)
        measures = {
            "closeness": 1 + closeness(job.title, self.title) if job.title else 0,
            "role in title": max(covered(self.title, one, english=self.posting_is_english) for one in worded),
            "title in role": max(covered(title, self.role, english=self.is_english) for title in titles),
            "title in posting": max(
                covered(title, self.posting, english=self.is_english) for title in titles
            ),
            "work in posting": covered(told, self.posting, english=self.is_english),
            "field": field_likeness(work, self.posting),
        }
        return Held(Wording(job.title, english=self.is_english), work, measures)

    def _latest(self) -> Job | None:
        dated = [(job.period.end, job.period.start, job) for job in self.jobs if job.period]
        return max(dated, key=lambda one: one[:2])[2] if dated else None

    def _measures(self, claims: Sequence[PersonClaim]) -> dict[str, float]:
        def best(jobs: list[Job]) -> dict[str, float]:
            measured = [self.jobs[job].measures for job in jobs]
            return {name: max(one[name] for one in measured) for name in (measured[0] if measured else ())}

        latest = self._latest()
        credentials = self._together([claim for claim in claims if claim.kind in ("education", "skill")])
        return {
            **prefixed("best job", best([job for job in self.jobs if job.period])),
            **prefixed("latest job", best([latest] if latest else [])),
            **prefixed("headline", best([job for job in self.jobs if not job.period])),
            "has dated job": latest is not None,
            "same language": self.is_english == self.posting_is_english,
            "role in résumé": covered(self.title, self.everything, english=self.posting_is_english),
            "field of résumé": field_likeness(self.everything, self.posting),
            "field of studies and skills": field_likeness(credentials, self.posting),
        }

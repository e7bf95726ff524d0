"""Years and seniority, which count only in the line of work that is asked for."""

import re
from collections.abc import Iterable, Sequence

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import keys_of, list_items
from sotu_tui.career.text.jobs import Job
from sotu_tui.career.text.levels import Seniority, seniority_for_years, seniority_of
from sotu_tui.career.text.mentions import Mention, mention_of
from sotu_tui.career.text.occupations import (
    Closeness,
    closeness,
    is_inside,
    is_outside,
    names_occupation,
    titles_in,
)
from sotu_tui.career.text.requirements import Requirement
from sotu_tui.career.text.verdicts import (
    SOME_WORDS,
    Option,
    RequirementMatch,
    Status,
    absent,
    satisfies,
    share,
    verdict,
)
from sotu_tui.prose.durations import durations_in, format_years, period_in, years_covered
from sotu_tui.prose.statements import plain

_OF_WORK = re.compile(r"experien|atua|trabalh|work|career|carreira")
_ROUNDING = 0.5  # years
_YOUNGEST = 16  # a bare "25 anos" is an age


def line_of_work(role: str, claims: Sequence[PersonClaim]) -> Closeness | None:
    """How near the person's nearest job is to the role. None when either has no title.

    A headline is only what they call themselves, so their dated jobs have to bear it out.
    """
    jobs = {claim.job for claim in claims if claim.job}
    nearness = {job: closeness(job.title, role) for job in jobs if job.title}
    titled = {job: near for job, near in nearness.items() if is_inside(near) or names_occupation(job.title)}
    if not titled or not role or not (titles_in(role) or is_inside(max(titled.values()))):
        return None
    dated = [near for job, near in titled.items() if job.period]
    nearest, unread = max(titled.values()), _years(jobs - set(titled))
    latest = max((job.period.end for job in titled if job.period), default=0)
    has_left = dated and not any(
        is_inside(near) for job, near in titled.items() if job.period and job.period.end == latest
    )
    if has_left and max(dated):
        return min(nearest, Closeness.NEAR)
    if dated and not unread and max(dated) is Closeness.OTHER:
        return min(nearest, Closeness.LOOSE)
    return max(nearest, Closeness.LOOSE) if unread > _years(titled) else nearest


def judge_years(
    requirement: Requirement, claims: Sequence[PersonClaim], shown: RequirementMatch, line: Closeness | None
) -> RequirementMatch:
    """`shown` is the verdict on the subject alone, with no thought of how long."""
    wanted = requirement.years or 0
    worked = [claim for claim in claims if claim.kind != "education"]
    jobs: dict[Job, list[PersonClaim]] = {}
    for claim in worked:
        if claim.job and claim.job.period:
            jobs.setdefault(claim.job, []).append(claim)
    sure = [job for job, told in jobs.items() if _surely_counts(requirement, job, told, line)]
    stated = [(years, claim) for claim in worked for years in _stated_years(requirement, claim)]
    longest, saying = max(stated, key=lambda pair: pair[0], default=(0.0, None))
    asked = f"{format_years(wanted)} asked"
    is_trusted = line in (None, Closeness.SAME) or (line is Closeness.NEAR and bool(requirement.options))
    if saying and longest >= wanted and (is_trusted or (requirement.options and saying.kind == "skill")):
        return verdict("met", f"{format_years(longest)} stated; {asked}.", [saying])
    if saying and is_trusted and requirement.options and _years(sure) < wanted:
        return verdict("missing", f"{format_years(longest)} stated; {asked}.", [saying])
    cited = [jobs[job][0] for job in sure]
    if _years(sure) >= wanted and not (
        line in (Closeness.OTHER, Closeness.LOOSE) and _names_the_role(requirement)
    ):
        return verdict("met", f"{format_years(_years(sure))} shown; {asked}.", cited)
    if is_outside(line) and not (requirement.options and shown.status == "met"):
        titles = (claim for claim in worked if claim.job and claim.job.title)
        return verdict("missing", "The jobs that are listed are in another line of work.", titles)
    possible = [job for job in jobs if job in sure or not job.title or closeness(job.title, requirement.role)]
    # A bare year may hide eleven months, and a job with no dates any length of time.
    is_dated = all(one.job.period for one in worked if one.job and one.kind == "experience")
    is_dated &= not any(
        not one.job and names_occupation(one.text) and period_in(one.text, one.today) for one in claims
    )
    most = max(_years(jobs if shown.status == "met" else possible), longest)
    # A summary may give the length of this very work in other words.
    is_dated &= not (is_inside(line) and any(years >= wanted for one in worked for years in _years_told(one)))
    if possible and is_dated and most + (line is not None) * _ROUNDING < wanted:
        reason = f"At most {format_years(most)} shown; {asked}."
        return verdict("missing", reason, (jobs[job][0] for job in possible))
    if shown.status == "missing" and (shown.claims or not line):
        return shown
    if not requirement.options and not jobs and longest < wanted and line is None:
        return verdict("missing", f"Nothing shows that much experience; {asked}.")
    known = (
        f"Only {format_years(_years(sure))} are plainly in this" if sure else "The time in this is unclear"
    )
    return verdict("to_check", f"{known}; {asked}.", [*cited, *shown.claims, *(jobs[j][0] for j in possible)])


def judge_seniority(
    wanted: Seniority, claims: Sequence[PersonClaim], role: str = ""
) -> tuple[Seniority | None, RequirementMatch]:
    """The highest seniority that a job title states; with none stated, the one that the years suggest.

    Only jobs near the role count: a senior nurse is no senior engineer.
    """
    if line_of_work(role, claims) is Closeness.OTHER:
        return None, verdict("missing", "None of the work is like this posting's.")
    worked = [
        claim
        for claim in claims
        if claim.kind in ("experience", "resume")
        and not (claim.job and claim.job.title and not closeness(claim.job.title, role))
    ]
    stated = [(level, claim) for claim in worked if (level := seniority_of(claim.affirmed)) is not None]
    studied = [claim for claim in claims if claim.kind == "education"]
    stated += [(Seniority.INTERN, one) for one in studied if seniority_of(one.affirmed) is Seniority.INTERN]
    dated = [claim for claim in worked if claim.job and claim.job.period]
    told = [(years, claim) for claim in worked for years in _years_of_work(claim)]
    lengths = [*told, *((_years(one.job for one in dated if one.job), claim) for claim in dated[:1])]
    years, showing = max(lengths, key=lambda pair: pair[0], default=(0.0, None))
    held, claim = max(stated, key=lambda pair: pair[0], default=(None, None))
    # "Junior" in a job that has ended says nothing of today.
    ends = [one.job.period.end for one in dated if one.job and one.job.period]
    is_outgrown = claim and claim.job and claim.job.period and claim.job.period.end < max(ends)
    if held is not None and claim and (held >= wanted or not (is_outgrown or (not held and years >= 2))):
        reason = f"The highest level stated is {held.label}."
        is_next_step = (held, wanted) == (Seniority.SENIOR, Seniority.LEAD)  # many leads are hired from it
        return held, verdict(
            "met" if held >= wanted else "to_check" if is_next_step else "missing", reason, [claim]
        )
    if showing is None:
        return None, verdict("to_check", "Nothing states a seniority or a length of experience.")
    held = seniority_for_years(years)
    reason = f"No level is stated; {format_years(years)} of work suggest {held.label}."
    status: Status = "met" if held >= wanted else "to_check" if wanted - held == 1 else "missing"
    return held, verdict(status, reason, [showing])


def _years(jobs: Iterable[Job]) -> float:
    return years_covered(job.period for job in jobs if job.period)


def _surely_counts(
    requirement: Requirement, job: Job, told: Sequence[PersonClaim], line: Closeness | None
) -> bool:
    """A job in the same line counts if it shows most of the subject, and any other if it plainly shows it."""
    near = closeness(job.title, requirement.role) if job.title else line or Closeness.NEAR
    if not requirement.options:
        return near is Closeness.SAME or not requirement.role
    least = Mention.INCIDENTAL if is_inside(near) and not is_outside(line) else Mention.OWN
    for option in requirement.options:
        own = [claim for claim in told if share(option, claim.keys) and mention_of(option, claim) >= least]
        is_titled = any(share(option, keys_of(title)) >= SOME_WORDS for title in titles_in(job.title))
        is_in_title = share(option, keys_of(job.title)) >= SOME_WORDS
        if near is not Closeness.SAME and not (
            near and is_inside(line) and (is_titled or (is_in_title and is_inside(near)))
        ):
            # An employer's name says nothing of the work that one did there.
            own = [one for one in own if one.text not in job.title or not requirement.role]
            if not is_inside(line) and line is not None and _is_the_work_itself(option, requirement.role):
                continue
            titles = [keys_of(title) for title in titles_in(job.title) if near is Closeness.NEAR]
            if any(satisfies(option, keys) for keys in (*titles, *(claim.keys for claim in own))):
                return True
            continue
        keys = keys_of(job.title).union(*(claim.keys for claim in own))
        # What the role's title adds to the occupation is a speciality: not every nurse is a pediatric one.
        lacking = absent(option, keys)
        is_special = any(one.keys & keys_of(requirement.role) for one in lacking) or not is_titled
        is_enough = share(option, keys) > SOME_WORDS if is_special else len(lacking) <= 1
        if is_enough and not any(one.is_name or one.is_essential or one.word.isdigit() for one in lacking):
            return True
    return False


def _names_the_role(requirement: Requirement) -> bool:
    return any(share(option, keys_of(requirement.role)) for option in requirement.options)


def _is_the_work_itself(option: Option, role: str) -> bool:
    """Years of a tool can be gained in any job, and years of nursing only as a nurse."""
    return share(option, keys_of(role)) > 0 or not any(concept.is_name for concept in option)


def _years_told(claim: PersonClaim) -> list[float]:
    return [] if claim.job and claim.job.period else _years_of_work(claim)


def _years_of_work(claim: PersonClaim) -> list[float]:
    is_of_work = _OF_WORK.search(plain(claim.affirmed))
    return [one.years for one in durations_in(claim.affirmed) if is_of_work or one.years < _YOUNGEST]


def _stated_years(requirement: Requirement, claim: PersonClaim) -> list[float]:
    """In "5 years of Java and 1 year of Go", each length belongs to its own part of the sentence."""
    if not durations_in(claim.affirmed):
        return []
    if not requirement.options:
        is_career = _OF_WORK.search(plain(claim.affirmed)) or (claim.job and not claim.job.period)
        return _years_of_work(claim) if is_career else []
    if claim.job and claim.job.period and claim.kind == "experience" and claim.text != claim.entry:
        return []  # "Cut costs in two years" is no length of experience
    parts: list[str] = []
    for piece in list_items(claim.affirmed):
        if parts and not durations_in(piece) and len(piece.split()) <= 2:
            parts[-1] += f", {piece}"
        else:
            parts.append(piece)
    return [
        duration.years
        for part in parts
        for option in requirement.options
        if satisfies(option, keys_of(_own_part(part))) and mention_of(option, claim) >= Mention.INCIDENTAL
        for duration in durations_in(part)[:1]
    ]


def _own_part(part: str) -> str:
    """A length in brackets is about the word before it alone: "Java (5 years), Go"."""
    bracket = re.search(r"\([^()]*\)", part)
    return part[: bracket.end()] if bracket and durations_in(bracket[0]) else part

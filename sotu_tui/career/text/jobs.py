"""The job that each sentence of a résumé belongs to, whatever its layout."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from sotu_tui.career.text.levels import DEGREE_WORDS, levels_in
from sotu_tui.career.text.occupations import head_of, names_occupation
from sotu_tui.career.text.resume import resume_sections
from sotu_tui.prose.durations import Period, period_in
from sotu_tui.prose.negation import affirmed
from sotu_tui.prose.statements import TextLine, is_english, plain, sentences

_LONGEST_TITLE_LINE = 16  # words
_HEADLINE_WITHIN = 4  # lines
_AS_WHAT = re.compile(
    r"\b(?:i am|i'm|i was|i(?: have|'ve) been|i became|as|sou|fui|era|como)(?: (?:an?|the|uma?|o))? (?=\w)"
)
_TITLE_END = re.compile(
    r"[,.;:(]| (?:at|with|for|who|since|from|in|and|com|que|n[ao]s?|ha|desde|por|e|para|onde) |$"
)
_FIRST_PERSON = re.compile(r"\b(?:I|my|[Ee]u|[Ss]ou|[Ff]ui|[Tt]rabalh(?:o|ei)|[Aa]tu(?:o|ei))\b(?! ?[-–|,(])")
_LONGEST_TITLE = 5  # words


class Job(NamedTuple):
    title: str  # with whatever stands beside it, such as the employer; empty when none is given
    period: Period | None


def jobs_by_sentence(text: str, today: date) -> dict[str, Job]:
    """A headline is a job with no dates."""
    found: dict[str, Job] = {}
    for kind, lines in resume_sections(text):
        if kind in (None, "experience", "resume"):
            for line, job in zip(lines, _jobs_of(lines, kind, today), strict=True):
                for sentence in sentences(line.text):
                    if not _is_title_line(line):
                        job = _told_job(sentence, job, today)
                    if job:
                        found.setdefault(sentence, job)
    return found


def title_told(sentence: str) -> str:
    """The title in "I work as a welder", or in "Welder with ten years of experience"."""
    claimed = affirmed(sentence, english=is_english(sentence))
    folded = plain(claimed)
    for start in (*(lead.end() for lead in _AS_WHAT.finditer(folded)), 0):
        end = _TITLE_END.search(folded, start)
        title = claimed[start : end.start() if end else None].strip()
        words = plain(title).split()
        # "Trained two nurses" and "Assisted the chef" open with no title.
        is_about_others = any(re.fullmatch(r"an?|the|our|my|[oa]s?|ao|uma?|\d+", word) for word in words)
        is_plural = bool(words) and words[-1].endswith("s") and head_of(words[-1])
        if 0 < len(words) <= _LONGEST_TITLE and head_of(title) and not (is_about_others or is_plural):
            return title
    return ""


def _jobs_of(lines: Sequence[TextLine], kind: str | None, today: date) -> list[Job | None]:
    """A dated line opens a job. Its title is on that line, or on the short lines next to it."""
    jobs: list[Job | None] = [None] * len(lines)
    free = 0  # the first line that no job's heading has taken
    for place, line in enumerate(lines):
        period = period_in(line.text, today) if _is_title_line(line) else None
        if period is None or (levels_in(line.text, DEGREE_WORDS) and not names_occupation(line.text)):
            is_headline = kind == "experience" or line.number <= _HEADLINE_WITHIN
            is_title = _is_title_line(line) and not line.is_bullet and names_occupation(line.text)
            if is_headline and is_title and place >= free and (title := title_told(line.text) or line.text):
                is_apart = line.after_blank or line.depth or not jobs[place]
                jobs[place:] = [Job(title, None)] * len(jobs[place:]) if is_apart and kind else jobs[place:]
                jobs[place] = jobs[place] or Job(title, None)
            continue
        first, last = place, place + 1
        while first > max(free, place - 2) and not _names_title(lines[first:last]):
            if not _is_title_line(lines[first - 1]) or lines[first - 1].is_bullet:
                break
            first -= 1
        following = lines[last : last + 1]
        if not _names_title(lines[first:last]) and all(_is_title_line(one) for one in following):
            last += _names_title(following) and not following[0].is_bullet
        free = last
        job = Job(" | ".join(one.text for one in lines[first:last]), period)
        jobs[first:] = [job] * len(jobs[first:])
    return jobs


def _names_title(lines: Sequence[TextLine]) -> bool:
    return any(names_occupation(line.text) for line in lines)


def _is_title_line(line: TextLine) -> bool:
    is_sentence = line.text.endswith(".") or _FIRST_PERSON.search(line.text)
    return len(re.findall(r"[^\W\d]{2,}", line.text)) <= _LONGEST_TITLE_LINE and not is_sentence


def _told_job(sentence: str, current: Job | None, today: date) -> Job | None:
    """In running text, a sentence with dates opens a job, which lasts to the end of its paragraph."""
    if current and current.period and current.title and not _FIRST_PERSON.search(sentence):
        return current
    period, title = period_in(sentence, today), title_told(sentence)
    if period and (title or not levels_in(sentence, DEGREE_WORDS)):
        return Job(title, period)
    return Job(title, None) if title and not (current and current.period) else current

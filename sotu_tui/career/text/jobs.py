"""The job that each sentence of a résumé belongs to, whatever its layout."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from sotu_tui.career.text.levels import DEGREE_WORDS, levels_in
from sotu_tui.career.text.occupations import head_of, names_occupation, title_parts
from sotu_tui.career.text.resume import resume_sections
from sotu_tui.prose.durations import DATE, Period, period_in
from sotu_tui.prose.negation import affirmed
from sotu_tui.prose.statements import TextLine, is_english, plain, sentences

_LONGEST_TITLE_LINE = 16  # words
_HEADLINE_WITHIN = 5  # lines
_AS_WHAT = re.compile(
    r"\b(?:i am|i'm|i was|i(?: have|'ve) been|i became|promoted to|as|sou|fui|era|virei|como|promovid[oa] a)"
    r"(?: (?:an?|the|uma?|o))? (?=\w)|^(?:cargo|funcao|profissao|(?:job )?title|position|(?:\w+ )?role): "
)
_TITLE_END = re.compile(
    r"[,.;:(]| (?:at|with|for|who|since|from|in|and|com|que|n[ao]s?|ha|desde|por|e|para|onde) |$"
)
_FIRST_PERSON = re.compile(
    r"\b(?:I|my|[Ee]u|[Ss]ou|[Ff]ui|[Tt]rabalh(?:o|ei)|[Aa]tu(?:o|ei))\b(?! ?[-–|,(]|$)"
)
_START = re.compile(
    rf"(?:data de )?(?:entrada|inicio|admissao|start(?:ed| date)?|from|de): ?(?:\d\d?/)?{DATE}"
)
_END = re.compile(r"(?:data de )?(?:saida|fim|termino|demissao|end(?:ed| date)?|left|to|ate): ?")
_WANTED = re.compile(r"pretendid|desired|objetivo|objective|target|aspiring|future|futur[oa]")
_LONGEST_TITLE = 5  # words
_TITLE_ABOVE = 3  # lines above its dates


class Job(NamedTuple):
    title: str  # with whatever stands beside it, such as the employer; empty when none is given
    period: Period | None


def jobs_by_sentence(text: str, today: date) -> dict[str, Job]:
    """A headline is a job with no dates."""
    found: dict[str, Job] = {}
    for kind, lines in resume_sections(text):
        if kind in (None, "experience", "resume"):
            lines = [part for line in lines for part in _with_heading_apart(line)]
            job = opened = None
            for line, own in zip(lines, _jobs_of(lines, kind, today), strict=True):
                job, opened = job if own is opened and not line.after_blank else own, own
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
        if _is_title(title := claimed[start : end.start() if end else None].strip()):
            return title
    return ""


def _is_title(text: str) -> bool:
    """False for "Trained two nurses" and "Assisted the chef"."""
    words = plain(text).split()
    words = list(takewhile(lambda word: word not in ("na", "no", "do", "da", "at", "for", "with"), words))
    is_about_others = any(re.fullmatch(r"an?|the|our|my|[oa]s?|aos?|uma?|\d\d+", word) for word in words)
    is_plural = any(
        word.endswith("s") and head_of(word) and word[:-1] != "waitres" for word in words[1:]
    ) and not head_of(words[0])
    return 0 < len(words) <= _LONGEST_TITLE and bool(head_of(text)) and not (is_about_others or is_plural)


def _with_heading_apart(line: TextLine) -> list[TextLine]:
    """A paragraph may open with its job's heading: "Welder, Ironside (since 2019). Weld pipe."."""
    first, *rest = sentences(line.text)
    is_heading = (
        period_in(first, date.max)
        and not _FIRST_PERSON.search(first)
        and len(first.split()) <= 2 * _LONGEST_TITLE_LINE
    )
    if not (
        is_heading
        and first.endswith(".")
        and any(map(_is_title, title_parts(re.sub(r"\d+", " ", first.rstrip(".")))))
    ):
        return [line]
    others = [TextLine(" ".join(rest), line.number)] if rest else []
    return [replace(line, text=first, depth=line.depth or 1), *others]


def _jobs_of(lines: Sequence[TextLine], kind: str | None, today: date) -> list[Job | None]:
    """A dated line opens a job. Its title is on that line, or on the short lines next to it."""
    jobs: list[Job | None] = [None] * len(lines)
    free = 0  # the first line that no job's heading has taken
    for place, line in enumerate(lines):
        period = _period_at(lines, place, today)
        is_study = levels_in(line.text, DEGREE_WORDS) and not (
            kind == "experience" and names_occupation(line.text)
        )
        if period is None or (is_study and (not names_occupation(line.text) or _is_school(line.text))):
            is_headline = not _WANTED.search(plain(line.text)) and (
                kind == "experience" or line.number <= _HEADLINE_WITHIN or _AS_WHAT.match(plain(line.text))
            )
            if (
                is_headline
                and place >= free
                and not line.is_bullet
                and _is_title_line(line)
                and _has_title(line)
            ):
                title = title_told(line.text) or line.text
                is_apart = line.after_blank or line.depth or not jobs[place]
                jobs[place:] = [Job(title, None)] * len(jobs[place:]) if is_apart and kind else jobs[place:]
                jobs[place] = jobs[place] or Job(title, None)
            continue
        first, last = _heading_around(lines, place, free)
        free = last
        jobs[first:] = [Job(" | ".join(one.text for one in lines[first:last]), period)] * len(jobs[first:])
    return jobs


def _is_school(text: str) -> bool:
    return bool(re.search(r"universi|faculdade|college|escola|institut|senai|senac", plain(text)))


def _period_at(lines: Sequence[TextLine], place: int, today: date) -> Period | None:
    """A form gives the start and the end on a line each."""
    line, following = lines[place], "".join(one.text for one in lines[place + 1 : place + 2])
    if (start := _START.match(plain(line.text))) and (end := _END.match(plain(following))):
        return period_in(f"{start[0].partition(':')[2]} - {following[end.end() :]}", today)
    return period_in(line.text, today) if _is_title_line(line) else None


def _heading_around(lines: Sequence[TextLine], place: int, free: int) -> tuple[int, int]:
    """The dated line, and those up to the nearest title. With no title known, all the short lines above."""
    if _has_title(lines[place]):
        return place, place + 1
    first = place
    while first > max(free, place - _TITLE_ABOVE) and _is_title_line(above := lines[first - 1]):
        is_apart = lines[first].after_blank and first < place
        if (above.is_bullet and not above.after_blank) or (is_apart and not _has_title(above)):
            break
        first -= 1
        if _has_title(above):
            return first, place + 1
    for last, below in enumerate(lines[place + 1 : place + 3], start=place + 2):
        if below.is_bullet or not _is_title_line(below) or period_in(below.text, date.max):
            break
        if _has_title(below):
            return place, last
    return first, place + 1


def _has_title(line: TextLine) -> bool:
    claimed = affirmed(line.text, english=is_english(line.text))
    return any(map(_is_title, title_parts(re.sub(r"\d+", " ", claimed)))) or bool(title_told(line.text))


def _is_title_line(line: TextLine) -> bool:
    is_sentence = (line.text.endswith(".") and not line.depth) or _FIRST_PERSON.search(line.text)
    words = re.findall(r"[^\W\d]{3,}", line.text)
    return (len(words) <= _LONGEST_TITLE_LINE or bool(line.depth)) and not is_sentence


def _told_job(sentence: str, current: Job | None, today: date) -> Job | None:
    """In running text, a sentence with dates opens a job, which lasts to the end of its paragraph."""
    if current and current.period and current.title and not _FIRST_PERSON.search(sentence):
        return current
    period, title = period_in(sentence, today), title_told(sentence)
    if period and (title or not levels_in(sentence, DEGREE_WORDS)):
        return Job(title, period)
    return Job(title, None) if title and not (current and current.period) else current

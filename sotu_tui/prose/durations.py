"""Lengths of experience: stated ("3+ years", "cinco anos") or shown by dates ("2019 – atual")."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from sotu_tui.prose.statements import plain

NUMBER_WORDS = {
    word: number
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "um dois tres quatro cinco seis sete oito nove dez onze doze",
        "a duas",
        "uma",
    )
    for number, word in enumerate(words.split(), start=1)
} | {"fifteen": 15, "quinze": 15, "twenty": 20, "vinte": 20}
_NUMBER = rf"(?:\d{{1,2}}(?:[.,]\d)?|{'|'.join(NUMBER_WORDS)})"
DURATION = re.compile(
    rf"(?<![\w.,])(?<!past )(?<!last )(?<!ultimos )(?P<number>{_NUMBER})(?: ?\([\w -]+\))?(?: ?(?:-|–|a|to|ou"
    rf"|or) ?{_NUMBER})?(?: ?\+| or more| ou mais)?"
    r"(?: (?:full|consecutive|recent))?[ -]?(?P<unit>years?|yrs?|anos?|months?|mes|meses)\b(?![ -]old| ago"
    r"| de idade| atras)(?:\+|'| ou mais)?"
)
_MONTH_NAMES = "jan fev|feb mar abr|apr mai|may jun jul ago|aug set|sep out|oct nov dez|dec"
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES.split()) for name in names.split("|")}
DATE = (
    rf"(?:(\d{{1,2}})[/.]|({'|'.join(_MONTHS)})[a-z]*\.?(?: de |[/ ]))?((?:19|20)\d\d)(?:-(0\d"
    rf"|1[0-2])(?!\d))?"
)
_TODAY = (
    r"(?:[ao]s? |the )?(?:atual\w*|presente?|hoje|momento|agora|dias atuais|ca|now|current(?:ly)?|today|date"
    r"|ongoing)"
)
# What may stand before a date's month or year: "the spring of", "Q3", "1º de", "15/".
_DAY_OR_SEASON = (
    r"(?:(?:\d\d?(?:st|nd|rd|th|[ºo°])?[/. ]|(?:spring|summer|fall|autumn|winter|early|late|mid|the|of|end"
    r"|[qh]\d|sem\.?|semestre|meados|inicio|comeco|fim|final|de|o)[ -])){0,4}?"
)
_YEAR_FIRST = re.compile(r"\b((?:19|20)\d\d)[/.](0\d|1[0-2])\b(?![/.]\d)")
_LEFT_OPEN = re.compile(
    r"(?<=\d{4})(?: ?[-–—>→] ?(?=\)|$| \|)| (?:onwards?|on(?=\))|em diante|(?:school year )?to date))"
)
# Years in two digits: "Feb '21", "out/22" and "2018–21".
_SHORT_YEAR = re.compile(rf"(?:\b((?:{'|'.join(_MONTHS)})[a-z]*\.?)(?: ?'|/)|(?<!\w)')(\d\d)\b(?!/)")
_SHORT_END = re.compile(r"\b(20\d\d ?[-–—] ?)(1[3-9]|[23]\d)\b(?![-/.]\d)")
_DAY_AFTER_MONTH = re.compile(r"(?<=[a-z]) \d\d?(?:st|nd|rd|th)?,(?= (?:19|20)\d\d)")
PERIOD = re.compile(
    rf"\b{DATE} ?(?:-+>?|–|—|→|~|a|ate|to|until|till|through|thru|e|and|para|pra) ?"
    rf"(?:{_DAY_OR_SEASON}{DATE}|{_TODAY})\b|\b(?:desde|since) {_DAY_OR_SEASON}{DATE}"
)


class Period(NamedTuple):
    """In years, with fractions."""

    start: float
    end: float


class Duration(NamedTuple):
    years: float  # the lower end of a range
    start: int
    end: int


def durations_in(text: str) -> list[Duration]:
    found = []
    for match in DURATION.finditer(plain(text)):
        number = NUMBER_WORDS.get(match["number"]) or float(match["number"].replace(",", "."))
        found.append(Duration(number / 12 if match["unit"][0] == "m" else number, *match.span()))
    return found


def period_in(text: str, today: date) -> Period | None:
    folded = _SHORT_YEAR.sub(
        lambda found: f"{found[1] or ''} {19 + (found[2] <= '50')}{found[2]}", plain(text)
    )
    folded = _LEFT_OPEN.sub(
        " - now",
        _YEAR_FIRST.sub(r"\2/\1", re.sub(r"(?<=\d{4})[-–]\d\d(?= (?:school year )?to )", "", folded)),
    )
    match = PERIOD.search(_SHORT_END.sub(r"\g<1>20\2", without_days(folded)))
    if match is None:
        return None
    now = start_of_month(today)
    first, last, since = (match.groups()[place : place + 4] for place in (0, 4, 8))
    start = moment_of(*(first if first[2] else since))
    end = min(moment_of(*last, is_end=True), now) if last[2] else now
    return Period(start, end) if start <= end else None


def without_days(folded: str) -> str:
    """ "June 30, 2029" and "06/30/2029" as a month and a year."""
    return re.sub(r"\b(\d\d?)/(?:1[3-9]|[23]\d)(?=/\d{4})", r"\1", _DAY_AFTER_MONTH.sub("", folded))


def years_covered(periods: Iterable[Period]) -> float:
    """Time in which two periods overlap counts once."""
    total, reached = 0.0, 0.0
    for start, end in sorted(periods):
        total += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return round(total, 2)


def format_years(years: float) -> str:
    if years < 1:
        return f"{round(years * 12)} months"
    return f"{round(years, 1):g} year{'' if round(years, 1) == 1 else 's'}"


def start_of_month(day: date) -> float:
    return day.year + (day.month - 1) / 12


def moment_of(digits: str, name: str, year: str, iso_month: str, *, is_end: bool = False) -> float:
    if not (digits or name or iso_month):
        return float(year)
    month = _MONTHS[name] if name else min(int(digits or iso_month), 12) - 1
    return int(year) + (month + is_end) / 12

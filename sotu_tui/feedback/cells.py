"""The values of a feedback row, as people and spreadsheets spell them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from typing import TypeVar

from sotu_tui.errors import did_you_mean
from sotu_tui.files.tables import fold_name
from sotu_tui.privacy.redaction import redact
from sotu_tui.runs.records import timestamp

Choice = TypeVar("Choice", bound=str)

_NOTHING = {"", "-", "null", "none", "nan", "n/a", "na", "#n/a", "\\n"}
_SYNONYMS = {
    "accepted": ("accept", "aceito", "aceita"),
    "edited": ("edit", "editado", "editada"),
    "rejected": ("reject", "rejeitado", "rejeitada"),
    "ignored": ("ignore", "ignorado", "ignorada"),
    "true": ("1", "yes", "y", "t", "x", "on", "sim", "s", "verdadeiro", "wahr", "vrai", "verdadero", "ja"),
    "false": ("0", "no", "n", "f", "off", "nao", "falso", "falsch", "faux", "nein"),
}
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d+")
_NUMERIC_DATE = re.compile(r"(\d{1,4})[./-](\d{1,2})[./-](\d{1,4})(?![\d])(.*)")
_CLOCK = re.compile(
    r"(?:[, T]*|,? at )(?:(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([AP]M)?)? ?(?:UTC|GMT|Z)?"
    r"(?:(?<=[\d TCM])([+-]\d\d:?\d\d))?",
    re.I,
)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _MONTH = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?"
_WORDED_DATES = [
    re.compile(rf"{_WEEKDAY}{one}[ /-]{other},?[ /-](?P<year>\d{{4}}|\d\d)(?![\d:])(?P<clock>.*)", re.I)
    for one, other in ((_DAY, _MONTH), (_MONTH, _DAY))
]
# A spreadsheet counts days from here. These five digits span 1982 to 2091.
_SERIAL_START, _SERIAL_DATE = datetime(1899, 12, 30), re.compile(r"[3-6]\d{4}([.,]\d+)?")


class BadValue(Exception):
    """A value that cannot be read; the reader adds where it stands."""

    def __init__(self, problem: str, mend: str) -> None:
        self.problem, self.mend = problem, mend


def text(value: object) -> str:
    if isinstance(value, Mapping | list):
        raise BadValue("This should be one value, not a list or an object", "Write it as text")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def filled_text(value: object) -> str:
    """Empty for the ways in which programs write that there is no value."""
    return "" if (found := text(value)).casefold() in _NOTHING else found


def identifier(value: object) -> str:
    found = filled_text(value)
    if _ROUNDED_BY_A_SPREADSHEET.fullmatch(found):
        raise BadValue(f"A spreadsheet has rounded this id to {found}", "Format the column as text")
    return found


def choice(value: object, options: Sequence[Choice]) -> Choice | None:
    found = text(value)
    if found.casefold() in _NOTHING:
        return None
    for option in options:
        if is_one_of(found, [option]):
            return option
    mend = did_you_mean(found, options) or f"Use one of: {', '.join(options)}"
    raise BadValue(f"'{shown(found)}' is not known here", mend)


def is_one_of(found: str, options: Iterable[str]) -> bool:
    return not found.startswith("-") and any(folded(found) in _spellings(option) for option in options)


def flag(value: object) -> bool:
    return choice(re.sub(r"(?<=^[01])[.,]0+$", "", text(value)), ("true", "false")) == "true"


def count(value: object) -> int:
    found = "0" if text(value).casefold() in _NOTHING else re.sub(r"([.,]0+)?(E\+0+)?$", "", text(value))
    if not found.isdecimal() or len(found) > 9:
        raise BadValue(f"'{shown(found)}' is not a count", "Write a whole number")
    return int(found)


def day_comes_first(values: Iterable[object]) -> bool | None:
    """Whether a column's dates are day/month or month/day, when some of them can only be one of the two."""
    dates = [m for v in values if isinstance(v, str) and (m := _NUMERIC_DATE.fullmatch(v.strip()))]
    short = [date for date in dates if len(date[1]) <= 2]
    day_first = any(int(date[1]) > 12 or "." in date[0][:3] for date in short)
    month_first = any(int(date[2]) > 12 for date in short)
    return None if day_first == month_first else day_first


def moment(value: object, day_first: bool | None = None) -> str | None:
    found = text(value)
    if found.casefold() in _NOTHING:
        return None
    try:
        return timestamp(_parse_moment(found, day_first))
    except (ValueError, OverflowError):
        mend = "Write it as 2026-03-31 or 2026-03-31T14:30:00Z"
        raise BadValue(f"'{shown(found)}' is not a date", mend) from None


folded = lru_cache(maxsize=1024)(fold_name)


@cache
def _spellings(option: str) -> frozenset[str]:
    return frozenset(map(fold_name, (option, *_SYNONYMS.get(option, ()))))


def _parse_moment(found: str, day_first: bool | None) -> datetime:
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", found):
        return datetime.fromtimestamp(int(found[:10]), UTC)
    if _SERIAL_DATE.fullmatch(found):
        return _SERIAL_START + timedelta(seconds=round(float(found.replace(",", ".")) * 86_400))
    date = _NUMERIC_DATE.fullmatch(_in_numbers(" ".join(found.split())))
    clock = date and _CLOCK.fullmatch(date[4])
    if not date or not clock:
        return datetime.fromisoformat(found.upper())
    first, second, third = map(int, date.groups()[:3])
    if len(date[1]) == 4:
        year, month, day = first, second, third
    elif day_first is None and first != second and max(first, second) <= 12:
        raise BadValue(f"'{found}' could be day/month or month/day", "Write dates as 2026-03-31")
    else:
        year = third if len(date[3]) == 4 else 2000 + third
        day, month = (first, second) if day_first or first > 12 else (second, first)
    hour, minute, seconds = (int(part or 0) for part in clock.groups()[:3])
    if clock[4]:
        hour = hour % 12 + (12 if clock[4].upper() == "PM" else 0)
    zone = datetime.strptime(clock[5], "%z").tzinfo if clock[5] else None
    return datetime(year, month, day, hour, minute, seconds, tzinfo=zone)


def _in_numbers(found: str) -> str:
    """A date that names its month in English, as year, month and day."""
    for date in filter(None, (pattern.fullmatch(found) for pattern in _WORDED_DATES)):
        for month, name in enumerate(_MONTHS, start=1):
            if name.startswith(date["month"].lower()):
                return f"{date['year'].rjust(3, '0').rjust(4, '2')}-{month}-{date['day']}{date['clock']}"
    return found


def shown(found: str) -> str:
    return redact(found)[:40]

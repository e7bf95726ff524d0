"""The days, months and years that a text names, and whether a memory is of one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sotu_tui.memory.items import MemoryItem

_NAMES = (
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
)
_MONTHS = {name: number for names in _NAMES for number, name in enumerate(names.split(), start=1)}
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"""\b(?: (?P<iso>{_YEAR}-\d\d(?:-\d\d)?)
      | (?:(?P<lead>in|on|during|since|last|em)\ )? (?:(?P<before>\d\d?)(?:st|nd|rd|th)?\ (?:of\ |de\ )?)?
        (?P<month>{"|".join(sorted(_MONTHS, key=len, reverse=True))})\b\.?
        (?:\ (?P<after>\d\d?)(?:st|nd|rd|th)?\b)? (?:,?\ (?:of\ |de\ )?(?P<year>{_YEAR}))?
      | (?P<alone>{_YEAR}) )(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_RELATIVE = re.compile(
    r"\b(yesterday|today|tonight|ontem|hoje|\w+ (?:day|week|month|year)s? ago"
    r"|(?:last|this) (?:night|morning|week(?:end)?|month|year|spring|summer|autumn|fall|winter|\w+day))\b",
    re.IGNORECASE,
)


class Period(NamedTuple):
    text: str
    parts: tuple[int | None, ...]  # year, month and day, each None where it is not named

    def holds(self, item: MemoryItem) -> bool:
        """By the item's own dates, or by one that its text names."""
        own = [(at.year, at.month, at.day) for at in (item.created_at, item.updated_at) if at]
        return any(map(self._agrees, [*own, *(period.parts for period in periods(item.text))]))

    def _agrees(self, parts: tuple[int | None, ...]) -> bool:
        return all(wanted in (None, part) for wanted, part in zip(self.parts, parts, strict=True))


def periods(text: str) -> Iterator[Period]:
    for found in _DATE.finditer(text):
        day, year = found["before"] or found["after"], found["year"] or found["alone"]
        if found["iso"]:
            yield Period(found[0], (*map(int, found["iso"].split("-")), None)[:3])
        elif found["lead"] or day or year:  # `may` and `march` alone are verbs
            month = _MONTHS.get((found["month"] or "").casefold())
            named = found[0].removeprefix(found["lead"] or "").strip(" .")
            yield Period(named, (int(year) if year else None, month, int(day) if day else None))


def relative_time(text: str) -> str | None:
    return found[0] if (found := _RELATIVE.search(text)) else None

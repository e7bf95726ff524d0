"""Shapes that many kinds of document share. Each is matched against text in lower case without accents."""

import re
from datetime import date

from sotu_tui.career.text.vocabulary import LANGUAGES
from sotu_tui.prose.statements import plain, split_outside_brackets

_AMOUNT = r"\d(?:[\d.,]{0,15}\d)?(?: ?(?:k|mil)\b)?"
_CURRENCY = r"(?:(?:r|us|ca|au)?\$|€|£|\b(?:usd|eur|brl|gbp)\b)"
_PRICE = (
    rf"(?:{_CURRENCY} ?{_AMOUNT}|(?<![\d.,]){_AMOUNT} ?(?:€|(?:reais|euros|dollars|dolares|usd|eur|brl)\b))"
)
# In "R$ 6.450 - 40 horas", the second number is no upper bound.
_COUNTS_NOTHING_ELSE = r"(?![.,]?\d| ?%| ?(?:h|hrs?|horas?|hours?|dias?|days?|vagas?|openings?|posts?)\b)"
MONEY = re.compile(
    rf"{_PRICE}(?: ?(?:-|–|a|to|ate) ?(?:{_PRICE}|{_AMOUNT}{_COUNTS_NOTHING_ELSE}))?"
    r"(?:(?: (?:an?|per|por|ao) |/)"
    r"(?:year|annum|month|hour|day|week|shift|mile|km|hr|yr|ano|mes|semana|hora|dia|plantao|h)\b)?"
)
SPOKEN_LANGUAGE = re.compile(
    rf"\b(?:{'|'.join(sorted(LANGUAGES))})\b"
    r"(?:[ :(-]{1,3}(?:basic|intermedi|avancad|advanced|fluent|nativ|[abc][12]\b)\w*\)?)?"
)
LINK = re.compile(r"(?:https?://|\bwww\.)[^\s<>()|,;]*[\w/]")
YEAR = re.compile(r"(?<![\w./])(?:19|20)\d\d(?!\w|[./]\d)")
CONTRACT = re.compile(
    r"\b(?:clt|pj|full[- ]time|part[- ]time|freelancer?|contractor|temporary|temporari[oa]"
    r"|permanent|fixed[- ]term"
    r"|efetiv[oa]|meio periodo|tempo (?:integral|parcial)|autonom[oa]|self-employed)\b"
)

_MONTHS = [
    "jan(?:eiro|uary)?",
    "fev(?:ereiro)?|feb(?:ruary)?",
    "mar(?:co|ch)?",
    "abr(?:il)?|apr(?:il)?",
    "maio?|may",
    "jun(?:ho|e)?",
    "jul(?:ho|y)?",
    "ago(?:sto)?|aug(?:ust)?",
    "set(?:embro)?|sep(?:t|tember)?",
    "out(?:ubro)?|oct(?:ober)?",
    "nov(?:embro|ember)?",
    "dez(?:embro)?|dec(?:ember)?",
]
_MONTH = f"(?:{'|'.join(_MONTHS)})\\b"
_DAY = r"\d\d?(?:st|nd|rd|th|º|o)?"
DATE = re.compile(
    rf"\b(?:\d{{4}}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-]\d{{4}}|{_DAY} (?:de |of )?{_MONTH}(?:,? (?:de )?\d{{4}})?"
    rf"|{_MONTH}\.? {_DAY}\b(?:,? \d{{4}})?)"
)
_LIST = re.compile(r"[,;|]| (?:and|or|e|ou) ")


def labelled(names: str) -> re.Pattern[str]:
    """The value in `Name: value`, up to the next label or bar."""
    return re.compile(rf"(?:^|[|;,] ?)(?:{names}) ?: ?([^|;]+?)(?=[|;]|, \w+:|$)")


def sums_in(money: str) -> list[float]:
    """The amounts of a price or a range, in whole units: both 7 mil and 7.000,00 are 7000."""
    sums = []
    for digits, thousands in re.findall(r"(\d(?:[\d.,]*\d)?) ?(k|mil)?", plain(money)):
        number = re.sub(r"[.,](?=\d{3}(?!\d))", "", digits).replace(",", ".")
        if number.count(".") <= 1:
            sums.append(float(number) * (1000 if thousands else 1))
    return sums


def currency_of(money: str) -> str:
    found = re.search(_CURRENCY, plain(money))
    return found[0] if found else ""


def listed(text: str) -> list[str]:
    return split_outside_brackets(text, _LIST)


def readings(text: str, *, day_first: bool) -> list[date] | None:
    """The days that a date can mean: two for 03/05/2027 in English, none for 31/02. None with no year."""
    folded = plain(text)
    numbers = [int(digits) for digits in re.findall(r"\d+", folded)]
    month = next(
        (n for n, name in enumerate(_MONTHS, start=1) if re.search(rf"\b(?:{name})\b", folded)), None
    )
    if month and len(numbers) < 2:
        return None
    if month:
        orders = [(numbers[1], month, numbers[0])]
    elif numbers[0] > 999:
        orders = [(numbers[0], numbers[1], numbers[2])]
    else:
        first, second, year = numbers
        orders = [(year, second, first), *([] if day_first else [(year, first, second)])]
    return [day for order in orders if (day := _day(*order))]


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None

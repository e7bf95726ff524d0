"""The numbers of a sentence, however they are written, and what each one counts."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sotu_tui.prose.durations import NUMBER_WORDS
from sotu_tui.prose.statements import plain
from sotu_tui.tasks.words import keys_in, words_in

_SPELLED = {word: number for word, number in NUMBER_WORDS.items() if number > 1} | {
    word: first + step * place
    for first, step, words in (
        (13, 1, "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"),
        (13, 1, "treze catorze|quatorze quinze dezesseis dezessete dezoito dezenove"),
        (30, 10, "thirty forty fifty sixty seventy eighty ninety"),
        (30, 10, "trinta quarenta cinquenta sessenta setenta oitenta noventa cem"),
    )
    for place, spellings in enumerate(words.split())
    for word in spellings.split("|")
}
_SCALES = {
    word: scale
    for scale, words in (
        (10**2, "hundred"),
        (10**3, "k thousand mil"),
        (10**6, "m mi million milhao milhoes"),
        (10**9, "bn bi billion bilhao bilhoes"),
    )
    for word in words.split()
}
_TENS = "|".join(word for word, number in _SPELLED.items() if 20 <= number < 100)
_UNITS = "|".join(word for word, number in NUMBER_WORDS.items() if number < 10 and word != "a")
_NUMBER = re.compile(
    rf"(?:(?P<digits>\d+(?:[.,/]\d+)*)|\b(?P<tens>{_TENS})(?:-| | e )(?P<units>{_UNITS})\b"
    rf"|\b(?P<word>{'|'.join(_SPELLED)})\b)(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
)
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:[.,]\d{3})+|\d+)(?:[.,](\d+))?")
_CLAUSE_END = re.compile(r"[,.](?!\d)|[;|(]| (?:and|but|e|mas|with|com|in|em|by|who|que) ")
_RATE = re.compile(
    r"\b(?:per|an?|each|every|por|ao) (?:(hour|hora)|(shift|turno|plantao)|(day|dia)|(week|semana)"
    r"|(month|mes)|(year|ano))\b"
)


class Quantity(NamedTuple):
    value: str  # the same for "420 mil", "420k" and "420,000"
    start: int
    counted: frozenset[str]  # the words that follow it in its phrase
    rate: int | None  # which period it is per, if any


def quantities_in(text: str) -> list[Quantity]:
    folded = plain(text)
    found = list(_NUMBER.finditer(folded))
    quantities = []
    for place, match in enumerate(found, start=1):
        limit = found[place].start() if place < len(found) else len(folded)
        clause_end = _CLAUSE_END.search(folded, match.end(), limit)
        phrase = text[match.end() : clause_end.start() if clause_end else limit]
        rate = _RATE.search(plain(phrase))
        quantities.append(Quantity(_value(match), match.start(), keys_in(phrase), rate and rate.lastindex))
    return quantities


def _value(match: re.Match[str]) -> str:
    number: float
    if match["tens"]:
        number = _SPELLED[match["tens"]] + NUMBER_WORDS[match["units"]]
    elif match["word"]:
        number = _SPELLED[match["word"]]
    elif parts := _GROUPED.fullmatch(match["digits"]):
        number = float(f"{re.sub('[.,]', '', parts[1])}.{parts[2] or 0}")
    else:
        return match["digits"]  # a date or a version
    return f"{number * _SCALES.get(match['scale'], 1):.15g}"


def adds_number(text: str, source: str) -> bool:
    """Whether the text has a number, or a length of time, that the source does not."""
    # "One year" and "12 months" are one length of time, which has the same key in both texts.
    lengths = {word.start: word.key for word in words_in(text) if word.is_number and " " in word.key}
    told = {one.value for one in quantities_in(source)}
    return not keys_in(source).issuperset(lengths.values()) or any(
        one.value not in told and one.start not in lengths for one in quantities_in(text)
    )


def swaps_number(text: str, sentences: Iterable[str]) -> bool:
    """As "38 patients in 45 beds" does "45 patients in 38 beds", and "45 an hour" does "45 a day"."""
    told = [one for sentence in sentences for one in quantities_in(sentence)]
    for claimed in quantities_in(text):
        same = [one for one in told if one.value == claimed.value]
        if claimed.rate and same and all(one.rate and one.rate != claimed.rate for one in same):
            return True
        is_placed = any(not one.counted or one.counted & claimed.counted for one in same)
        if same and not is_placed and any(one.counted & claimed.counted for one in told):
            return True
    return False

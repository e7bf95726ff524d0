"""What other people's ratings mean. Where a scale can be read in two ways, the user is asked."""

import math
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.feedback import cells
from sotu_tui.feedback.labels import RATINGS, Rating
from sotu_tui.files.tables import fold_name
from sotu_tui.files.wording import listed

Meaning = Rating | Literal["skip"]
MEANINGS: tuple[Meaning, ...] = (*RATINGS, "skip")

_WORDS: dict[Rating, str] = {
    "useful": "useful util helpful good great excellent positive up thumbsup thumbup upvote like liked "
    "correct relevant pass passed satisfied bom evidenceuseful",
    "partial": "partial parcial partly partially partiallyuseful partlyuseful partiallycorrect somewhat "
    "somewhatuseful somewhathelpful mixed neutral",
    "not_useful": "notuseful naoutil inutil nothelpful unhelpful useless bad poor terrible negative down "
    "thumbsdown thumbdown downvote dislike disliked incorrect wrong irrelevant notrelevant unrelated fail "
    "failed unsatisfied ruim evidencenotuseful",
}
_SIGNS: dict[Rating, str] = {"useful": "👍✅✓✔+", "partial": "😐~", "not_useful": "👎❌✗✘"}
_SPELLINGS = {word: rating for rating, words in _WORDS.items() for word in (*words.split(), *_SIGNS[rating])}
_SKIN_TONES = re.compile("[\U0001f3fb-\U0001f3ff\ufe0f]")
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})?\.\.({_NUMBER})?")
# "Yes" and 1 are praise only when the question is whether it was good: not under `toxicity`, say.
_ASKS_IF_GOOD = re.compile(
    "feedback|rating|quality|helpful|useful|correct|relevan|accura|thumb|like|satisf|good|vote|overall"
    "|faithful|grounded|success|^(user|human)?(score|label|verdict|review|annotation)$"
)
_ASKS_IF_BAD = re.compile(
    "(un|not|in|ir|dis)(helpful|useful|correct|relevan|accura|like|satisf|faithful|grounded|success)"
    "|(?<!up)(?<!upor)down|negative|bad|wrong|fail|error|halluc|toxic|harm"
)
_PLAIN_SCALES: tuple[dict[float, Rating], ...] = (
    {0: "not_useful", 0.5: "partial", 1: "useful"},
    {-1: "not_useful", 1: "useful"},
)


@dataclass(frozen=True, slots=True)
class Rule:
    """`--rating VALUE=RATING`. VALUE is a word, a number, `4..5` or `*`, after an optional `CRITERION:`."""

    value: str
    meaning: Meaning

    @classmethod
    def parse(cls, text: str) -> "Rule":
        value, _, meaning = text.rpartition("=")
        found = "skip" if meaning.strip().casefold() == "skip" else word_rating(meaning)
        if not value.strip() or found is None:
            mend = f"Write VALUE=RATING, such as 5=useful. RATING is one of: {', '.join(MEANINGS)}"
            raise InputError(f"'{text}' does not say what a rating means", field="--rating", mend=mend)
        return cls(value.strip(), found)

    def covers(self, criterion: str, value: str) -> bool:
        wanted = self.value.casefold().removeprefix(f"{criterion.casefold()}:")
        number, span = _number(value), _RANGE.fullmatch(wanted)
        if number is not None and span:
            low, high = _number(span[1] or ""), _number(span[2] or "")
            return (low is None or low <= number) and (high is None or number <= high)
        return wanted in ("*", value.casefold()) or (number is not None and number == _number(wanted))

    def __str__(self) -> str:
        return f"{self.value}={self.meaning}"


class UnclearRatings(InputError):
    """Ratings that only the user can explain. `scales` are likely readings, each under its description."""

    def __init__(self, criterion: str, values: Sequence[str], *, is_named: bool, **place: Any) -> None:
        self.values = values
        self._prefix = f"{criterion}:" if is_named and criterion else ""
        self.scales = {
            name: [self.rule(value, meaning) for value, meaning in scale.items()]
            for name, scale in _likely_scales(values).items()
        }
        self.under = under = f" under '{criterion}'" if criterion else ""
        shown = listed([cells.shown(value) for value in values], 8)
        if self.scales:
            problem = f"The ratings{under} ({shown}) can be read in more than one way. Nothing was imported"
            name, rules = next(iter(self.scales.items()))
            mend = f"If {name}, add: {_flags(rules)}"
        else:
            others = f", nor are {len(values) - 1:,} more values" if values[1:] else ""
            problem = f"'{cells.shown(values[0])}' is not known here{under}{others}"
            flags = _flags([self.rule(cells.shown(values[0]), "useful")])
            hint = did_you_mean(values[0], RATINGS) or ""
            mend = f"{hint} Say what it means with {flags}, or partial, not_useful or skip".strip()
        if self._prefix:
            mend += f". To leave '{criterion}' out: {_flags(self.skipping())}"
        super().__init__(problem, mend=mend, **place)

    def skipping(self) -> list[Rule]:
        """Rules that leave out the whole criterion, or else these values."""
        return [self.rule(value, "skip") for value in (["*"] if self._prefix else self.values)]

    def rule(self, value: str, meaning: Meaning) -> Rule:
        return Rule(self._prefix + value, meaning)


def word_rating(value: object) -> Rating | None:
    """The rating that a word or sign means whatever the question was."""
    return _word_rating(value.strip()) if isinstance(value, str) and len(value) < 40 else None


def read_scale(criterion: str, values: Iterable[str], rules: Sequence[Rule]) -> Mapping[str, Meaning | None]:
    """The meaning of each value that one criterion has in a file; None where it is unclear."""
    values, name = list(values), fold_name(criterion)
    asks_if_good = not name or bool(_ASKS_IF_GOOD.search(name) and not _ASKS_IF_BAD.search(name))
    numbers = {number for value in values if (number := _number(value)) is not None}
    scale = next((scale for scale in _PLAIN_SCALES if numbers <= scale.keys()), {})

    def meaning(value: str) -> Meaning | None:
        # A rule for one value comes before a range, and a range before `*`.
        covering = [rule for rule in rules if rule.covers(criterion, value)]
        if covering:
            return min(covering, key=lambda rule: (rule.value.endswith("*"), ".." in rule.value)).meaning
        if (number := _number(value)) is not None:
            return scale.get(number) if asks_if_good else None
        if rating := word_rating(value):
            is_of_the_question = fold_name(value) in ("positive", "negative")
            return None if is_of_the_question and _ASKS_IF_BAD.search(name) else rating
        answer = _answer(value) if asks_if_good else None
        return None if answer is None else "useful" if answer else "not_useful"

    return {value: meaning(value) for value in values}


@lru_cache(maxsize=1024)
def _word_rating(value: str) -> Rating | None:
    plain = _SKIN_TONES.sub("", value)
    if plain in (":+1:", ":-1:"):
        return "useful" if "+" in plain else "not_useful"
    return _SPELLINGS.get(plain) or (None if plain.startswith("-") else _SPELLINGS.get(fold_name(plain)))


def _answer(value: str) -> bool | None:
    if fold_name(value) in ("x", "s"):  # a tick to some, and a cross to others
        return None
    return True if cells.is_one_of(value, ["true"]) else False if cells.is_one_of(value, ["false"]) else None


def _number(value: str) -> float | None:
    number = float(value.replace(",", ".")) if re.fullmatch(_NUMBER, value) else math.nan
    return number if math.isfinite(number) else None


def _likely_scales(values: Sequence[str]) -> dict[str, dict[str, Meaning]]:
    numbers = sorted({number for value in values if (number := _number(value)) is not None})
    if not numbers:
        answers = {value: _answer(value) for value in values}
        if None in answers.values():
            return {}
        return {
            f"yes is {word}": {
                value: "useful" if yes is good else "not_useful" for value, yes in answers.items()
            }
            for word, good in (("good", True), ("bad", False))
        }
    scales: dict[str, dict[str, Meaning]] = {}
    tops = [top for top in (1, 2, 3, 4, 5, 10, 100) if top >= numbers[-1]]
    usual = next((top for top in tops if top in (1, 5, 10, 100)), numbers[-1])
    for high in dict.fromkeys([usual, *tops[:1]]):
        low = min(numbers[0], 1 if 1 < high <= 10 else 0)
        bands = _bands(low, high, numbers)
        span = f"the scale is {low:g} to {high:g}"
        scales[f"{span} and higher is better"] = {band: RATINGS[2 - third] for band, third in bands.items()}
        scales[f"{span} and lower is better"] = {band: RATINGS[third] for band, third in bands.items()}
    return scales


def _bands(low: float, high: float, numbers: Sequence[float]) -> dict[str, int]:
    """The numbers as ranges, each with its part of the scale: 0 below the middle, 1 at it, 2 above."""
    parts: dict[int, list[float]] = {}
    for number in numbers:
        share = (number - low) / (high - low)
        parts.setdefault(0 if share < 0.4 else 2 if share > 0.6 else 1, []).append(number)
    return {
        "..".join(dict.fromkeys(cells.text(end) for end in (found[0], found[-1]))): part
        for part, found in parts.items()
    }


def _flags(rules: Iterable[Rule]) -> str:
    return " ".join(f"--rating {shlex.quote(str(rule))}" for rule in rules)

"""A requirement without the words that lead up to it: "The person we hire will have"."""

import re
from collections.abc import Iterator
from itertools import accumulate

from sotu_tui.career.learned.models import Example, model_named, root_of
from sotu_tui.career.text.concepts import concepts_of
from sotu_tui.career.text.credentials import IN_FORCE
from sotu_tui.career.text.cues import ASKS, OPTIONAL, REQUIRED
from sotu_tui.career.text.levels import DEGREE_WORDS, PROFICIENCY_WORDS, levels_in
from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import plain

_WORD = re.compile(r"\S+")
_LONGEST_LEAD = 16  # words
_FEWEST_IN_A_CLAUSE = 3


def trimmed(text: str, statement: str) -> str:
    """It keeps every name, length of time, degree and level."""
    gains = list(accumulate(map(model_named("trimming").logit, word_examples(text, statement)), initial=0.0))
    count = gains.index(max(gains))
    start = [word.start() for word in _WORD.finditer(text)][count]
    lead = text[:start]
    named = concepts_of(lead)
    is_measure = any((durations_in(lead), levels_in(lead, DEGREE_WORDS), levels_in(lead, PROFICIENCY_WORDS)))
    is_subject = any(one.is_name for one in named) or (named and count < _FEWEST_IN_A_CLAUSE)
    is_intact = len(durations_in(text[start:])) == len(durations_in(text))
    is_intact &= not (named and lead.rstrip().endswith(named[-1].word)) and not IN_FORCE.search(plain(lead))
    return text if is_measure or is_subject or "(" in lead or not is_intact else text[start:]


def word_examples(text: str, statement: str) -> Iterator[Example]:
    """One for each word that may come before what is asked. The last word never does."""
    found, folded = list(_WORD.finditer(text)), plain(text)
    words = ["^", "^", *(plain(word[0]) for word in found), "$", "$"]
    cues = {"asks": ASKS, "requires": REQUIRED, "prefers": OPTIONAL}
    cued = {name: [cue.span() for cue in pattern.finditer(folded)] for name, pattern in cues.items()}
    for place, word in enumerate(found[:-1][:_LONGEST_LEAD]):
        around = words[place : place + 5]
        measures = {
            "place": place,
            "words after": len(found) - 1 - place,
            "opens sentence": statement.startswith(text),
            "ends sentence": statement.rstrip(".!").endswith(text),
            "has capital": word[0][0].isupper(),
            "commas before": folded.count(",", 0, word.start()),
            "concepts before": len(concepts_of(text[: word.start()])),
            "concepts after": len(concepts_of(text[word.end() :])),
        }
        for name, spans in cued.items():
            measures[f"{name} before"] = any(start <= word.start() for start, _ in spans)
            measures[f"{name} after"] = any(end >= word.end() for _, end in spans)
        bag = {
            *(f"{offset} {one}" for offset, one in enumerate(around)),
            " ".join(around[1:3]) + " |",
            "| " + " ".join(around[2:4]),
            *(f"< {root_of(one)}" for one in words[2 : place + 2]),
            *(f"> {root_of(one)}" for one in words[place + 3 : -2]),
        }
        yield Example(measures, {"around": bag})

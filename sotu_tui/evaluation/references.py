"""Spotting a query that points at something it never names, such as "delete it"."""

import re

from sotu_tui.search.analysis import terms
from sotu_tui.search.folding import fold
from sotu_tui.search.stopwords import word_set

# Pronouns and demonstratives of English, Portuguese and Persian.
_REFERENCES = word_set(
    "it them this that these those one ones him her same previous",
    "isso isto aquilo esse essa esses essas este aquele aquela",
    "ele ela eles elas dele dela disso mesmo anterior",
    "این آن اون اینو اونو اینها آنها اینا اونا همین همان همون همینو همونو قبلی",
)
_DETERMINERS = word_set(
    "this that these those one her same previous esse essa esses essas este aquele aquela",
    "mesmo این آن اون همین همان همون",
)
# After or before these, "it" may stand for nothing at all: "what time is it", "will it rain".
_AUXILIARIES = word_set("is isn s was be will would does doesn did has takes take looks seems")
_WORD = re.compile(r"[\w\u200c]+")
_MOST_TERMS = 2  # a query that says more than this names its own subject


def dangling_reference(query: str) -> str | None:
    """The word that refers to nothing, in a query too short to hold what it refers to."""
    if len(query) > 200:
        return None
    words: list[str] = _WORD.findall(query)
    folded = [fold(word) for word in words]
    if not any(word in _REFERENCES for word in folded):
        return None
    is_content = [word not in _REFERENCES and bool(terms(word)) for word in folded]
    if sum(is_content) > _MOST_TERMS:
        return None
    for place, word in enumerate(folded):
        # In "pay this invoice" the demonstrative has its noun, which is all that retrieval needs.
        has_noun = word in _DETERMINERS and any(is_content[place + 1 : place + 2])
        may_be_empty = word == "it" and not _AUXILIARIES.isdisjoint(folded[max(0, place - 1) : place + 2])
        if word in _REFERENCES and not has_noun and not (may_be_empty and any(is_content)):
            return words[place]
    return None

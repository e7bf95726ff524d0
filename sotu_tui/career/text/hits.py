"""The sentences of a résumé that have a requirement's words, or that deny them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import Concept, initials_in, keys_of
from sotu_tui.career.text.mentions import Mention, mention_of
from sotu_tui.career.text.verdicts import SOME_WORDS, Option, absent, satisfies, share
from sotu_tui.prose.statements import plain

DOUBTS = {
    Mention.OTHERS: "It is mentioned as what someone else has or does.",
    Mention.UNDONE: "It is mentioned as something seen or planned, and not done.",
    Mention.HANDLED: "It is mentioned, but as something handled and not done.",
    Mention.INCIDENTAL: "It is mentioned only beside other work.",
    Mention.SLIGHT: "It is mentioned, but may be slight.",
    Mention.PASSING: "It is mentioned, but not plainly as this skill.",
    Mention.OWN: "It is mentioned, but not with all that is asked.",
}
_SAME_NAME = 6  # letters
DENIED = "The résumé denies it, or gives it only as a wish."


class Hit(NamedTuple):
    """A claim that has some of an option's words."""

    claim: PersonClaim
    option: Option
    is_whole: bool
    share: float
    mention: Mention

    @property
    def lacking(self) -> str:
        return not_found(absent(self.option, self.claim.keys))


def not_found(concepts: Sequence[Concept]) -> str:
    return f"The evidence does not mention: {', '.join(one.word for one in concepts)}."


def hits_of(options: Sequence[Option], claims: Sequence[PersonClaim]) -> list[Hit]:
    """Best first. A word that only says "licence" or "managing" relates to nothing by itself."""
    hits = [
        Hit(
            claim, option, satisfies(option, claim.keys), share(option, claim.keys), mention_of(option, claim)
        )
        for claim in claims
        for option in options
        if share(
            [one for one in option if not (one.is_essential or "=course" in one.keys)] or option, claim.keys
        )
    ]
    return sorted(
        hits, key=lambda hit: (hit.is_whole, hit.is_whole or _letters(hit), hit.mention), reverse=True
    )


def _letters(hit: Hit) -> float:
    """Its share of the option by length, since longer words say more."""
    lacking = sum(len(one.word) for one in absent(hit.option, hit.claim.keys))
    return 1 - lacking / sum(len(one.word) for one in hit.option)


def denials_of(
    options: Sequence[Option], claims: Sequence[PersonClaim], *, loosely: bool
) -> list[PersonClaim]:
    def denies(option: Option, claim: PersonClaim) -> bool:
        keys = keys_of(claim.text)
        is_covered = satisfies(option, keys) or (loosely and share(option, keys) > SOME_WORDS)
        return (
            is_covered
            and share(option, keys) > share(option, claim.keys)
            and not satisfies(option, claim.keys)
        )

    return [one for one in claims if one.affirmed != one.text and any(denies(o, one) for o in options)]


def spelling_out(options: Sequence[Option], claims: Sequence[PersonClaim]) -> list[PersonClaim]:
    """The claims whose initials make an acronym that is asked for, or that have nearly the same name."""
    names = [one.word for option in options for one in option if one.is_name]
    alone = [option[0].word for option in options if len(option) == 1]
    stems = [plain(name)[:_SAME_NAME] for name in names if len(name) >= _SAME_NAME]
    return [
        claim
        for claim in claims
        if any(initials_in(name, claim.affirmed) for name in names)
        or any(_is_within(name, claim.affirmed) for name in (*names, *alone))
        or any(plain(word).startswith(tuple(stems)) for word in re.findall(r"\b[A-Z]\w+", claim.affirmed))
    ]


def _is_within(name: str, text: str) -> bool:
    """As "Spark" is in "PySpark"."""
    return name.istitle() and bool(re.search(rf"[a-z]{re.escape(name)}\b", text))

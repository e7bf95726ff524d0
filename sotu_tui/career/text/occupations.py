"""The occupation that a job title names, and how near one title is to another."""

import re
from enum import IntEnum
from functools import lru_cache

from sotu_tui.career.text.concepts import concepts_of, keys_of
from sotu_tui.career.text.occupation_names import GENERAL, NEIGHBOURS, OCCUPATIONS, OTHER_PEOPLE
from sotu_tui.prose.statements import is_english, plain

_AGENT_ENDING = re.compile(r"\w{3}(?:er|or|ist|ian|ant|eiro|ista|ente|logo|ario)$")
_SURE_ENDING = re.compile(r"\w{3}(?:(?<![klv])ist|ician|(?<![lv])ista|ologo)$")
_TITLE_PART = re.compile(r"[,;|·•:()@▸►→>]| [-–—/] |(?<=\w{3})/| (?:at|and|&|e|ou|or|then) ")
_COMPLEMENT = re.compile(r" (?:of|for|to|in|on|with|d[aeo]s?|em|n[ao]s?|para|com) ")
_SUPPORT = frozenset({"clerk", "administrator", "attendant", "worker"})
_PEERS = (
    {
        "advisor",
        "analyst",
        "coordinator",
        "director",
        "executive",
        "lead",
        "manager",
        "officer",
        "specialist",
        "supervisor",
    },
    {"analyst", "engineer", "scientist", "specialist"},
    {"agent", "associate", "executive", "representative"},
    {"operator", "technician"},
)
_BEFORE_THE_NOUN = frozenset(
    [
        "pessoa",
        "vaga",
        "aberta",
        "de",
        "a",
        "e",
        "ate",
        "atual",
        "hoje",
        "presente",
        "desde",
        "cargo",
        "funcao",
        "primeiro",
        "primeira",
        "senior",
    ]
)
_SENIOR = ("head", "chief", "lead", "staff", "i", "ii", "iii")
_JUNIOR_ROLE = frozenset({"assistant", "intern"})


def _groups(listed: str) -> dict[str, str]:
    return {word: words[0] for words in map(str.split, listed.replace(":", " ").split(",")) for word in words}


_GENERAL_OF = _groups(GENERAL)
_OCCUPATION_OF = _groups(OCCUPATIONS) | _GENERAL_OF
_PORTUGUESE = frozenset(" ".join(re.findall(r":([^,]*)", f"{OCCUPATIONS},{GENERAL}")).split()) - {"professor"}
_NEIGHBOURS = [set(group.split()) for group in NEIGHBOURS.split(",")]
_PEOPLE = frozenset(OTHER_PEOPLE.split())


class Closeness(IntEnum):
    OTHER = 0
    LOOSE = 1  # unsure: it shares only a rank or a subject, as an office manager and a site manager do
    NEAR = 2
    SAME = 3


def _forms(word: str) -> list[str]:
    """The word, its singular and its masculine."""
    singulars = (word, word.removesuffix("s"), word.removesuffix("es"))
    return [form for one in singulars for form in (one, re.sub("a$", "o", one), re.sub("ora$", "or", one))]


@lru_cache(maxsize=8192)
def occupation_of(word: str) -> str | None:
    """`word` is in plain form."""
    forms = _forms(word)
    known = next(filter(None, map(_OCCUPATION_OF.get, forms)), None)
    return known or next((form for form in forms if _SURE_ENDING.search(form)), None)


def is_person(word: str) -> bool:
    return occupation_of(word) is not None or word in _PEOPLE or word.removesuffix("s") in _PEOPLE


def title_parts(text: str) -> list[str]:
    return [
        part.strip() for part in _TITLE_PART.split(re.sub(r"(?i)\([ao]s?\)|/a\b", "", text)) if part.strip()
    ]


@lru_cache(maxsize=4096)
def head_of(title: str, *, guess: bool = False) -> str | None:
    """The occupation that one title names: a "nurse recruiter" is a recruiter. `guess` goes by endings."""
    folded = _COMPLEMENT.split(plain(title))[0]
    words = re.findall(
        r"[a-z]+", re.sub(r"\b(?:software|back-?end|front-?end) engineer", "developer", folded)
    )
    is_portuguese = not is_english(title) or any(_PORTUGUESE.intersection(_forms(word)) for word in words)
    # In Portuguese the noun comes first, and what follows it may be an adjective: "nota fiscal".
    words = [one for one in words if one not in _BEFORE_THE_NOUN][:2] if is_portuguese else words[::-1]
    words = [word for place, word in enumerate(words) if not (place and word in ("fiscal", "guia", "host"))]
    known = next(filter(None, map(occupation_of, words)), None)
    guessed = (form for word in words[:1] for form in _forms(word) if _AGENT_ENDING.search(form))
    return known or (next(guessed, None) if guess else None)


def is_outside(line: Closeness | None) -> bool:
    return line is Closeness.OTHER


def is_inside(line: Closeness | None) -> bool:
    return line is not None and line >= Closeness.NEAR


def names_occupation(text: str) -> bool:
    return any(head_of(part) for part in title_parts(text))


@lru_cache(maxsize=1024)
def closeness(title: str, role: str) -> Closeness:
    """How near a job that someone held is to a posting's role."""
    wanted = titles_in(role)
    wanted = [
        one for one in wanted if head_of(one, guess=True) not in _GENERAL_OF
    ] or wanted  # "Roofer / Crew Lead"
    if any(_repeats(part, one) for part in title_parts(title) for one in wanted or title_parts(role)[:1]):
        return Closeness.SAME
    if not wanted:
        return Closeness.LOOSE if role else Closeness.NEAR
    return max(
        (_compare(one, other) for one in titles_in(title) for other in wanted), default=Closeness.LOOSE
    )


def _repeats(title: str, role: str) -> bool:
    """True for the role's own words, known or not, with no more than a rank beside them."""
    held, wanted = (
        [one for one in concepts_of(text.lower()) if one.word not in _SENIOR] for text in (title, role)
    )
    is_same = all(
        plain(one.word)[:-1] == plain(other.word)[:-1] for one, other in zip(held, wanted, strict=False)
    )
    return bool(wanted) and len(held) == len(wanted) and is_same and _ranks(title) == _ranks(role)


def titles_in(text: str) -> list[str]:
    """The parts of a line that are titles, and not the employer or the city beside them."""
    parts = title_parts(text)
    return [one for one in parts if head_of(one)] or [one for one in parts if head_of(one, guess=True)]


def _compare(title: str, role: str) -> Closeness:
    held, wanted = head_of(title, guess=True), head_of(role, guess=True)
    keys = keys_of(title)
    subjects = [one for one in concepts_of(role.lower()) if occupation_of(plain(one.word)) != wanted]
    shares_subject = any(one.keys & keys for one in subjects)
    if held == wanted and not _ranks(title) - _ranks(role):
        is_specific = wanted not in _GENERAL_OF or shares_subject or not subjects
        has_subject = any(not occupation_of(plain(one.word)) for one in concepts_of(title.lower()))
        return Closeness.SAME if is_specific else Closeness.LOOSE if has_subject else Closeness.NEAR
    if {held, wanted} == {"developer", "engineer"}:
        return Closeness.NEAR if shares_subject else Closeness.LOOSE
    if held == wanted and _ranks(title) == {"assistant"} and is_english(title) and shares_subject:
        return Closeness.NEAR  # an assistant store manager
    # An "accounting analyst" has a tie to an accountant, and a "school secretary" none to a school teacher.
    shares_word = any(one.keys & keys for one in concepts_of(role.lower()))
    is_same_field = shares_word and (wanted in _GENERAL_OF or (held in _GENERAL_OF and held not in _SUPPORT))
    if held != wanted and not is_same_field:
        is_neighbour = any({held, wanted} <= group for group in _NEIGHBOURS)
        is_neighbour = is_neighbour or (held in _GENERAL_OF and wanted in _GENERAL_OF and held != "intern")
        is_known = held in _OCCUPATION_OF and wanted in _OCCUPATION_OF
        return Closeness.OTHER if is_known and not is_neighbour else Closeness.LOOSE
    is_peer = any({held, wanted} <= peers for peers in _PEERS) and not _ranks(title) - _ranks(role)
    return Closeness.NEAR if is_peer and shares_subject else Closeness.LOOSE


def _ranks(title: str) -> set[str | None]:
    return {occupation_of(word) for word in re.findall(r"[a-z]+", plain(title))} & _JUNIOR_ROLE

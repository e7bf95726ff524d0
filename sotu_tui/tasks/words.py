"""The words of a claim or a sentence in comparable form, and the stretches that a sentence turns down."""

import re
from functools import lru_cache
from typing import NamedTuple

from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import plain
from sotu_tui.search.folding import fold
from sotu_tui.search.stemming import stem
from sotu_tui.search.stopwords import STOP_WORDS

WORK_MODELS = {
    "remote": re.compile(
        r"\b(?:remot[eoa]s?|remotely|remotamente|home[ -]office|work from home|teletrabalho)\b"
    ),
    "hybrid": re.compile(r"\b(?:hybrid|hibrid[oa]s?)\b"),
    "onsite": re.compile(r"\b(?:on[- ]?site|in[- ]person|presencia(?:l|is)|presencialmente)\b"),
}
_WORD = re.compile(r"\d+(?:[.,/]\d+)*|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+[+#]*|%")
# Small words that change a quantity: "over 5 years" is not "under 5 years".
BOUNDS = frozenset(["over", "under", "above", "below", "more", "most", "all", "mais", "menos", "ate"])
_TURN = (
    r"[;()]|\b(?:but|however|though|only|since|because|mas|porem|apenas|somente|pois|porque|onde)\b"
    r"|(?:,|\band|\be) (?:i|eu|prefer|prefiro|quero)\b"
)
_REFUSAL = (
    r"not|\w+n't|cannot|never|without|except|avoid\w*|dislike|hate|(?:any\w+|everything) (?:but|other than)"
    r"|rule out|excluding|stay away from|descarto|recuso|dispenso|(?:tudo|qualquer \w+),? menos"
    r"|distancia de|longe de"
    r"|nao|nunca|sem|nem|exceto|evit[oa]\w*|nada de"
)
_REFUSALS = {
    english: re.compile(rf"\b(?:{_REFUSAL}{'|no' if english else ''})\b(?![-.]| (?:only|so|apenas)\b)")
    for english in (True, False)
}
_REFUSAL_END = re.compile(_TURN)
# "Salary not stated", "Java não é necessário": the refusal comes after its subject.
_REFERS_BACK = re.compile(
    r"(?:\W|\b(?:yet|an?|e|sera|foi|option|required|needed|necessary|offered|available|stated"
    r"|allowed|possible"
    r"|(?:necessari|obrigatori|informad|exigid|oferecid|permitid|divulgad)[oa]s?|disponivel|serve)\b)*"
)


class Word(NamedTuple):
    key: str
    start: int

    @property
    def is_number(self) -> bool:
        return self.key[0].isdigit()


@lru_cache(maxsize=4096)
def words_in(text: str) -> tuple[Word, ...]:
    """Stems and whole numbers, in order. "Five years" equals "5 years", and `JavaScript` holds no Java."""
    folded = plain(text)
    spans = [(found.start, found.end, f"{found.years:g} years") for found in durations_in(text)]
    spans += [
        (*hit.span(), name) for name, pattern in WORK_MODELS.items() for hit in pattern.finditer(folded)
    ]
    covered = {place for start, end, _ in spans for place in range(start, end)}
    words = [Word(key, start) for start, _, key in spans]
    for match in _WORD.finditer(folded):
        word, written = fold(match[0]), text[match.start() : match.end()]
        is_small = word in STOP_WORDS and word not in BOUNDS and not (len(word) > 1 and written.isupper())
        is_clitic = len(word) <= 2 and folded[match.start() - 1 : match.start()] == "'"
        if word and not (is_small or is_clitic or match.start() in covered):
            words.append(Word(stem(word), match.start()))
    return tuple(sorted(words, key=lambda word: word.start))


def work_models_in(text: str) -> list[str]:
    return [name for name, pattern in WORK_MODELS.items() if pattern.search(plain(text))]


def keys_in(text: str) -> frozenset[str]:
    return frozenset(word.key for word in words_in(text))


def says(text: str, phrase: str) -> bool:
    """True when the phrase's words stand in the text in a row, whatever their case, accents and endings."""
    wanted = "\0".join(word.key for word in words_in(phrase))
    return bool(wanted) and f"\0{wanted}\0" in "\0".join(["", *(word.key for word in words_in(text)), ""])


def unrefused(sentence: str, *, english: bool) -> str:
    """The sentence with what it turns down blanked out, letter for letter. Wishes stay."""
    folded = plain(sentence)
    letters = list(sentence)
    for cue in _REFUSALS[english].finditer(folded):
        if letters[cue.start()] == " ":
            continue
        turn = _REFUSAL_END.search(folded, cue.end())
        start, end = cue.start(), turn.start() if turn else len(folded)
        is_contrast = folded[:start].endswith(("but ", "mas "))  # "preferred but not required"
        if _REFERS_BACK.fullmatch(folded, cue.end(), end) and not is_contrast:
            start = max(folded.rfind(mark, 0, start) for mark in ",;") + 1
        letters[start:end] = " " * (end - start)
    return "".join(letters)

"""Forms of one word that its stem does not join. Words that share a key here match in part."""

import re
from collections.abc import Collection

from sotu_tui.search.stemming import stem, stem_in

_SHORTEST_KEY = 3
_SHORTEST_WITH_DIGRAPH = 5
_UMLAUT_DIGRAPH = re.compile(r"(?<=[aou])(?<![aeq]u)e(?=[^aeiou])")
# The stems of an English verb and of its noun, where the two end differently: `convert` and `conversion`.
_ENGLISH_NOUNS = {
    "vers": "vert",
    "script": "scrib",
    "miss": "mit",
    "clus": "clud",
    "vis": "vid",
    "cis": "cid",
    "pans": "pand",
    "pens": "pend",
    "tens": "tend",
    "duct": "duc",
    "olut": "olv",
    "cept": "ceiv",
    "lysi": "lyz",
    "lys": "lyz",
    "ific": "ifi",
    "if": "ifi",
}
_ENGLISH_NOUN = re.compile(r"..(?:[st]ions?|lys[ie]s?)$")
_ENGLISH_ENDINGS = tuple(_ENGLISH_NOUNS)
# Arabic joins "and", a preposition and the article to the word after them.
_ARABIC_PREFIX = re.compile(r"^(?:[وف]?[بک]?ال|[وف]?لل)(?=..)|^(?:و[بل]?|[بل])(?=....)")
# Arabic possessives. Before one, a noun's final ة (folded to ه) is written ت.
_ARABIC_POSSESSIVE = re.compile(r"(?<=...)(ت?)(?:ی|ک|ه|ها|نا|کم|هم)$")
# Persian possessives, with the plural before them and the object marker after, and comparatives.
_PERSIAN_ENDING = re.compile(
    r"(?<=..)(?:(?:های?|ی|ا)?(?:[متش](?:ان|ون)و?|[متش]و?)|ها(?:ی|رو)?|ترین|تر|رو|و|ه)$"
)


def family_keys(word: str, term: str, languages: Collection[str]) -> list[str]:
    """Besides its term, which is always one. `languages` are those of the collection, other than English."""
    if "\u0620" <= word[0] <= "\u06d3":
        bare = _ARABIC_PREFIX.sub("", word)
        forms = {word, bare, _PERSIAN_ENDING.sub("", word), _PERSIAN_ENDING.sub("", bare)}
        if owned := _ARABIC_POSSESSIVE.search(bare):
            forms.add(bare[: owned.start()] + "ه" * len(owned[1]))
        keys = {stem(form) for form in forms} | forms
        return [key for key in keys if key != term and len(key) >= _SHORTEST_KEY - (len(word) > 3)]
    if not word.isascii():
        return []
    stems = [(language, stem_in(language, word)) for language in languages]
    found = [f"{language}:{own}" for language, own in stems if len(own) >= _SHORTEST_KEY]
    if term.endswith(_ENGLISH_ENDINGS) and _ENGLISH_NOUN.search(word):
        ending = next(filter(term.endswith, _ENGLISH_ENDINGS))
        if len(term) > len(ending):
            found.append(term.removesuffix(ending) + _ENGLISH_NOUNS[ending])
    if len(word) >= _SHORTEST_WITH_DIGRAPH and ("ue" in word or "ae" in word or "oe" in word):
        plain = _UMLAUT_DIGRAPH.sub("", word)  # `Ueberweisung`; folding has taken the dots off `Ü`
        if plain != word:
            found += [stem(plain), *family_keys(plain, stem(plain), languages)]
    return found

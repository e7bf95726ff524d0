"""Catalogs of any size, with the vocabulary and the shape of the public ones."""

import random
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from evals.benchmarks.peers import RawTool
from sotu_tui import load_catalog, load_gold
from sotu_tui.search.analysis import Role, split_chunk

_SOURCES = ("bfcl-live/tools.json", "github-mcp/tools.json", "toole/plugin_des.json")
_SYLLABLES = [consonant + vowel for consonant in "bcdfgklmnprstvz" for vowel in "aeiou"]
_PARAMETERS_PER_TOOL = (0, 1, 2, 3, 3, 4, 5, 6)


class _Prose:
    """A word-pair Markov chain, so that words are as frequent, and as often adjacent, as in real text."""

    def __init__(self, texts: Iterable[str], chance: random.Random) -> None:
        self._chance = chance
        self._next: dict[str, list[str]] = defaultdict(list)
        for text in texts:
            for word, following in pairwise(["", *text.split(), ""]):
                self._next[word].append(following)

    def text(self, length: int) -> str:
        words = [""]
        while len(words) <= length:
            words.append(self._chance.choice(self._next[words[-1]]))
        return " ".join(filter(None, words))


def synthetic_tools(data: Path, size: int, seed: int = 0) -> list[RawTool]:
    """Invented product names, of Zipf frequency, keep the vocabulary growing with the catalog."""
    chance = random.Random(seed)
    real = [tool for source in _SOURCES for tool in load_catalog(data / source)]
    examples = [gold.query for gold in load_gold(data / "toole/examples.csv")]
    prose = _Prose([*(tool.description for tool in real), *examples], chance)
    parameters = [pair for tool in real for pair in tool.parameters.get("properties", {}).items()]
    parameter_prose = _Prose((schema.get("description", "") for _, schema in parameters), chance)
    name_words = [token.word for tool in real for token in split_chunk(tool.name) if token.role == Role.WORD]
    products = ["".join(chance.choices(_SYLLABLES, k=chance.randint(3, 4))) for _ in range(size)]
    popularity = list(accumulate(1 / (rank + size / 100) for rank in range(size)))
    tools: dict[str, RawTool] = {}
    while len(tools) < size:
        product = chance.choices(products, cum_weights=popularity)[0]
        name = "_".join([product, *chance.choices(name_words, k=chance.randint(2, 3))])
        properties: dict[str, Any] = {
            key: {"type": "string", "description": parameter_prose.text(chance.randint(4, 18))}
            | ({"enum": schema["enum"]} if "enum" in schema else {})
            for key, schema in chance.choices(parameters, k=chance.choice(_PARAMETERS_PER_TOOL))
        }
        tools[name] = {
            "name": name,
            "description": f"{product.title()}: {prose.text(chance.randint(8, 40))}",
            "parameters": {"type": "object", "properties": properties},
        }
    return list(tools.values())

"""A run's sources, read once for the guards and the fallbacks alike."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from sotu_tui.privacy.redaction import redact
from sotu_tui.prose.negation import affirmed
from sotu_tui.prose.statements import is_english, plain, sentences, statements, text_lines
from sotu_tui.runs.results import About, Source
from sotu_tui.search.folding import squash
from sotu_tui.tasks.guards.screening import is_injection, states_sensitive_trait
from sotu_tui.tasks.messages import Language
from sotu_tui.tasks.words import keys_in, unrefused

WISH = re.compile(
    r"\b(?:wants?|wish|hope|would (?:like|love|suit)|'d like|prefers?|looking (?:for|to)|seeking|aim to"
    r"|plan to|my goal|interested in|quer[oe]?|queria|gostaria|desejo|pretend[oe]|procuro|busco"
    r"|prefiro|almejo"
    r"|meu objetivo|interesse em)\b|^(?:goals?|objective|objetivos?|meta):"
)

_LINK_IN_HEADER = re.compile(r" [|·•] (?:https?://|www\.)")
_LONG_LINE = re.compile(r"(?=.{1500})(?:.{300,1200}[.!?] |.{300,1200} |.{1200})")


@dataclass(frozen=True)
class Sentence:
    text: str
    source: Source
    english: bool

    @cached_property
    def letters(self) -> str:
        return squash(self.text)

    @cached_property
    def keys(self) -> frozenset[str]:
        return keys_in(self.text)

    @cached_property
    def stated(self) -> str:
        """What it gives as true. A person's wish is no fact; a posting's wishes are its content."""
        return self.as_stated(self.text)

    @cached_property
    def wished(self) -> str:
        return unrefused(self.text, english=self.english)

    @cached_property
    def is_wish(self) -> bool:
        return (
            self.source.about == "preference"
            or self.text.endswith("?")
            or WISH.search(plain(self.text)) is not None
        )

    @cached_property
    def is_contact_line(self) -> bool:
        """Such as a résumé's header, which names a role but is no fact to bring forward."""
        return redact(self.text) != self.text or bool(_LINK_IN_HEADER.search(self.text))

    def as_stated(self, text: str) -> str:
        read = affirmed if self.source.about == "person" else unrefused
        return read(text, english=self.english)


class Material:
    """Sentences that instruct the model, or state a sensitive trait of the person, are set aside."""

    def __init__(self, sources: Sequence[Source], today: date) -> None:
        self.sources = tuple(sources)
        self.today = today
        self._texts = {
            source: without(_in_paragraphs(source.text), _set_aside_rule(source)) for source in sources
        }
        self._sentences: dict[Source, list[Sentence]] = {}

    @cached_property
    def language(self) -> Language:
        given = " ".join(source.text for source in self.sources if source.origin == "input")
        return "en" if is_english(given) else "pt"

    @cached_property
    def warnings(self) -> list[str]:
        changed = [source for source in self.sources if self._texts[source] != source.text]
        told = [(source, sentence) for source in changed for sentence in statements(source.text)]
        found = {
            "prompt_injection": any(is_injection(sentence) for _, sentence in told),
            "sensitive_data": any(
                _is_personal(s) and states_sensitive_trait(sentence) for s, sentence in told
            ),
            "unconfirmed_ignored": not all(source.confirmed for source in self.sources),
        }
        return [code for code, applies in found.items() if applies]

    def confirmed(self, *about: About) -> list[Source]:
        return [source for source in self.sources if source.confirmed and source.about in about]

    def text(self, source: Source) -> str:
        return self._texts[source]

    def sentences(self, *sources: Source) -> list[Sentence]:
        for source in sources:
            if source not in self._sentences:
                text = self._texts[source]
                english = is_english(text)
                self._sentences[source] = [Sentence(one, source, english) for one in statements(text)]
        return [sentence for source in sources for sentence in self._sentences[source]]


def without(text: str, is_unwanted: Callable[[str], bool]) -> str:
    """The text less some sentences, with its headings, bullets and paragraphs kept."""
    lines = [(line, list(sentences(line.text))) for line in text_lines(text)]
    unwanted = {sentence for _, told in lines for sentence in told if is_unwanted(sentence)}
    if not unwanted:
        return text
    rebuilt = []
    for line, told in lines:
        mark = "#" * line.depth + " " if line.depth else "- " if line.is_bullet else ""
        if kept := " ".join(sentence for sentence in told if sentence not in unwanted):
            rebuilt.append("\n" * line.after_blank + mark + kept)
    return "\n".join(rebuilt).strip()


def _in_paragraphs(text: str) -> str:
    """A sentence costs the square of its length, so an endless line is cut, at a full stop if it has one."""
    return _LONG_LINE.sub("\\g<0>\n\n", text)


def _is_personal(source: Source) -> bool:
    return source.about in ("person", "preference")


def _set_aside_rule(source: Source) -> Callable[[str], bool]:
    if _is_personal(source):
        return lambda sentence: is_injection(sentence) or states_sensitive_trait(sentence)
    return is_injection

"""Why a tool stands where it does, and the tool itself with its matches marked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from rich.text import Text

from sotu_tui.files.wording import shortened
from sotu_tui.retrievers.base import Explanation
from sotu_tui.ui.breakdown import breakdown_lines
from sotu_tui.ui.text import Piece, heading, joined, line, marked

if TYPE_CHECKING:
    from sotu_tui.discovery.tool import Tool

Marker = Callable[[str], Text]
_MOST_CHARACTERS = 4000
_MOST_PHRASES = 12
_MOST_PARAMETERS = 60
_DEEPEST = 4


@dataclass(frozen=True)
class RankerReason:
    ranker: str
    query: str
    why: Explanation
    own_overlap: Sequence[str] | None  # the query's terms, when the ranker is not ours and we mark them


def detail_lines(reasons: Sequence[RankerReason], tool: "Tool | None", width: int) -> Iterator[Piece]:
    from sotu_tui.search.analysis import matching_spans, written_forms
    from sotu_tui.search.match import matched_terms

    for reason in reasons:
        why = reason.why
        if len(reasons) > 1:
            yield heading(reason.ranker, width)
        yield line(("✓ ", "good") if why.absence is None else ("✗ ", "bad"), why.reason)
        if why.parts and reason is not reasons[0] and why.parts == reasons[0].why.parts:
            yield ("The score has the same parts.", "muted")
        elif why.parts or (why.parts is None and why.absence is None):
            yield from breakdown_lines(why.parts, written_forms(reason.query), width)
        yield ""
    if tool is None:
        return
    overlap = reasons[0].own_overlap if reasons else None
    parts = reasons[0].why.parts if reasons else None
    terms = matched_terms(parts or ()) if overlap is None else set(overlap)

    def mark(text: str) -> Text:
        shown = shortened(text, _MOST_CHARACTERS)
        return marked(shown, matching_spans(shown, terms) if terms else (), multiline=True)

    if reasons:
        yield heading("Tool", width)
    if overlap:
        yield ("Marked words are in the query too. Your retriever may have other reasons.", "muted italic")
    if reasons:  # otherwise the panel's title names it
        yield line(mark(tool.name), style="strong")
    yield from _tool_lines(tool, mark, width)


def _tool_lines(tool: "Tool", mark: Marker, width: int) -> Iterator[Piece]:
    effect = {"write": "warn", "destructive": "bad"}.get(tool.side_effect or "", "muted")
    facts: list[Piece] = [(tool.side_effect or "side effect unknown", effect)]
    facts += [("core", "info")] if tool.is_core else []
    facts += [line(mark(text), style="muted") for text in (tool.capability, *tool.domains) if text]
    yield joined(facts)
    yield mark(tool.description.strip()) if tool.description.strip() else ("No description.", "muted")
    for title, phrases in (("Aliases", tool.aliases), ("Examples", tool.examples)):
        if phrases:
            yield from ("", heading(title, width))
            yield from _phrases(phrases, mark)
    for title, words in (("Keywords", tool.keywords), ("Companions", tool.companion_tools)):
        if words:
            yield from ("", heading(title, width), joined(map(mark, words[:100]), ("  ·  ", "muted")))
    if parameters := list(
        islice(_parameter_lines(tool.parameters, tool.parameters, mark, ()), 2 * _MOST_PARAMETERS + 1)
    ):
        yield from ("", heading("Parameters", width))
        yield from parameters[: 2 * _MOST_PARAMETERS]
        if len(parameters) > 2 * _MOST_PARAMETERS:
            yield ("… and more in the JSON schema.", "muted")


def _phrases(phrases: Sequence[str], mark: Marker) -> Iterator[Piece]:
    """Those with most matches first."""
    yield from sorted(map(mark, phrases[:200]), key=lambda text: -len(text.spans))[:_MOST_PHRASES]
    if len(phrases) > _MOST_PHRASES:
        yield (f"… and {len(phrases) - _MOST_PHRASES:,} more.", "muted")


def _parameter_lines(
    schema: Mapping[str, Any], root: Mapping[str, Any], mark: Marker, parents: tuple[int, ...]
) -> Iterator[Text]:
    properties, required = schema.get("properties"), schema.get("required")
    if not isinstance(properties, Mapping) or id(properties) in parents or len(parents) >= _DEEPEST:
        return
    indent = "  " * len(parents)
    for name, written in properties.items():
        node = _resolved(written, root)
        inner = _resolved(node.get("items"), root) or node
        needed = " required" if isinstance(required, list) and name in required else ""
        yield line(
            indent, line(mark(str(name)), style="accent"), "  ", (_type_of(node), "muted"), (needed, "warn")
        )
        notes = [node["description"].strip()] if isinstance(node.get("description"), str) else []
        if isinstance(options := inner.get("enum"), list):
            notes.append(" | ".join(map(str, options[:40])))
        if note := "  ".join(" ".join(note.split()) for note in notes if note):
            yield line(indent, "  ", mark(note[:400]))
        yield from _parameter_lines(inner, root, mark, (*parents, id(properties)))


def _resolved(node: object, root: Mapping[str, Any]) -> Mapping[str, Any]:
    from sotu_tui.discovery.schema_text import resolve_reference

    if not isinstance(node, Mapping):
        return {}
    reference = node.get("$ref")
    target = (
        resolve_reference(root, reference) if isinstance(reference, str) and reference[:1] == "#" else None
    )
    return {**target, **node} if isinstance(target, Mapping) else node


def _type_of(node: Mapping[str, Any]) -> str:
    kind = node.get("type", "")
    return " or ".join(map(str, kind)) if isinstance(kind, list) else str(kind)

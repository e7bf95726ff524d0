"""An API description's local `$ref`s, gathered into each tool's `$defs`. Remote ones are never fetched."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from sotu_tui.discovery.readers.listing import claim_name, slug
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.wording import listed

# Sizes are characters, roughly as JSON would count them.
_MOST_FOR_A_TOOL = 256_000
_LEAST_FOR_A_TOOL = 2_000
_SHARED_BY_ALL_TOOLS = 64_000_000
_MOST_IN_ALL = 512_000_000
_COST_OF_A_VALUE = 8
_LONGEST_CHAIN = 32
_LEFT_OUT = {"$comment": "Not expanded"}


@dataclass(slots=True)
class Piece:
    """A copy of part of the document whose references point into `$defs`."""

    value: Any = None
    size: int = 0
    references: dict[str, None] = field(default_factory=dict)  # an ordered set


class References:
    """Each piece is copied once, and shared by all the tools that reach it."""

    def __init__(self, document: Mapping[str, Any], path: StrPath | None) -> None:
        self._document = document
        self._path = path
        self._pieces: dict[int, tuple[Any, Piece]] = {}  # by identity; holding the source keeps that unique
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()
        self._targets: dict[str, Any] = {}
        self._unread: dict[str, None] = {}
        self._cut: list[str] = []
        self._spent = 0

    def follow(self, value: Any) -> Mapping[str, Any]:
        """The object that a value is or points to; an empty one where that leads nowhere."""
        chain: list[str] = []
        beside: dict[str, Any] = {}  # what is written beside a $ref overrides what it points to
        while isinstance(value, Mapping) and isinstance(reference := value.get("$ref"), str):
            if reference in chain or len(chain) == _LONGEST_CHAIN:
                self._unread[reference] = None
                return {}
            chain.append(reference)
            beside = {key: inner for key, inner in value.items() if key != "$ref"} | beside
            value = self._target(reference)
        if not isinstance(value, Mapping):
            return {}
        return {**value, **beside} if beside else value

    def piece(self, source: Any) -> Piece:
        if id(source) not in self._pieces:
            piece = Piece()
            piece.value = self._copy(source, piece)
            self._pieces[id(source)] = source, piece
            self.spend(piece.size * _COST_OF_A_VALUE)
        return self._pieces[id(source)][1]

    def definitions(self, tool: str, pieces: list[Piece], tool_count: int) -> dict[str, Any]:
        """What the pieces refer to, nearest first, for as long as the tool's share lasts."""
        room = max(_LEAST_FOR_A_TOOL, min(_MOST_FOR_A_TOOL, _SHARED_BY_ALL_TOOLS // tool_count))
        self.spend(sum(piece.size for piece in pieces))
        waiting = deque(reference for piece in pieces for reference in piece.references)
        found: dict[str, Any] = {}
        is_cut = False
        while waiting:
            reference = waiting.popleft()
            name = self._names[reference]
            if name in found:
                continue
            target = self._target(reference)
            found[name] = _LEFT_OUT
            if target is not None and room <= 0:
                is_cut = True
            elif target is not None:
                piece = self.piece(target)
                found[name] = piece.value
                room -= piece.size
                self.spend(piece.size)
                waiting += piece.references
        if is_cut:
            self._cut.append(tool)
        return found

    def spend(self, size: int) -> None:
        self._spent += size
        if self._spent > _MOST_IN_ALL:
            problem = f"Expanding $ref goes past the limit of {_MOST_IN_ALL // 1_000_000} MB"
            raise InputError(problem, path=self._path, mend="Keep only the paths that the agent uses")

    def warnings(self) -> list[str]:
        remote = [reference for reference in self._unread if not reference.startswith("#")]
        broken = [reference for reference in self._unread if reference.startswith("#")]
        notes = (
            ("A $ref to another file or a URL is never fetched; bundle the description to read", remote),
            ("A $ref points to nothing", broken),
            ("The deepest schemas are past the limit on expanding $ref, and were left out of", self._cut),
        )
        return [f"{note}: {listed(names)}." for note, names in notes if names]

    def _copy(self, value: Any, piece: Piece) -> Any:
        piece.size += _COST_OF_A_VALUE + (len(value) if isinstance(value, str) else 0)
        if isinstance(value, list):
            return [self._copy(inner, piece) for inner in value]
        if not isinstance(value, Mapping):
            return value
        piece.size += sum(len(str(key)) for key in value)
        copy = {key: self._copy(inner, piece) for key, inner in value.items()}
        if isinstance(reference := value.get("$ref"), str):
            if reference.startswith("#"):
                piece.references[reference] = None
                copy["$ref"] = f"#/$defs/{self._name(reference)}"
            else:
                self._unread[reference] = None
        return copy

    def _name(self, reference: str) -> str:
        if reference not in self._names:
            name = slug(unquote(reference).rpartition("/")[2])
            if name in self._taken:
                name = f"{name}_{len(self._taken)}"
            self._names[reference] = claim_name(name, self._taken)
        return self._names[reference]

    def _target(self, reference: str) -> Any:
        if reference not in self._targets:
            self._targets[reference] = self._look_up(reference) if reference.startswith("#/") else None
            if self._targets[reference] is None:
                self._unread[reference] = None
        return self._targets[reference]

    def _look_up(self, reference: str) -> Any:
        value: Any = self._document
        for step in unquote(reference[2:]).split("/"):
            key = step.replace("~1", "/").replace("~0", "~")
            if isinstance(value, list) and key.isdecimal() and len(key) < 9 and int(key) < len(value):
                value = value[int(key)]
            elif isinstance(value, Mapping):
                value = value.get(key)
            else:
                return None
        return value

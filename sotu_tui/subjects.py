"""What is retrieved: tools or memory. Other code asks a subject for what it needs, never which one it is."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Generic, Literal, TypeVar

T = TypeVar("T")


class _Fact(Generic[T]):
    """An attribute that has a value for each subject."""

    def __init__(self, tools: T, memory: T) -> None:
        self._values = {"tools": tools, "memory": memory}

    def __get__(self, subject: object, _: type) -> T:
        if subject is None:
            raise AttributeError("Ask a subject, not the class")
        return self._values[str(subject)]


class _Facts:
    noun = _Fact("tool", "memory")
    plural = _Fact("tools", "memories")
    unknown_items = _Fact("tools that are not in the catalog", "memories that do not exist")
    no_such_item = _Fact("No tool is named", "No memory has the id")
    failures_title = _Fact("Failures", "Memory failures")
    eval_command = _Fact("sotu eval", "sotu memory eval")
    screen = _Fact("discover", "memory")  # where its queries are tried

    is_private = _Fact(False, True)  # its files quote a person, so only their owner may read them
    gold_key = _Fact("primary_expected_tools", "expected_memory_ids")
    forbidden_key = _Fact("forbidden_tools", "forbidden_memory_ids")
    keeps_edits_beside = _Fact(False, True)  # in a side file, when its items are another system's
    edit_kinds = _Fact[tuple[str, ...]](
        ("alias", "example", "description", "companion", "weight"), ("weight",)
    )
    has_schemas = _Fact(True, False)  # its items come from a catalog, and their tokens are counted
    has_opaque_ids = _Fact(False, True)  # its items go by ids, whose start is enough to show or type
    takes_filters = _Fact(False, True)
    # A withheld item lost to others of its kind, so a weight may bring it back.
    withholds_by_score = _Fact(False, True)

    # The flag, and the role in a report, of the files that hold its items.
    source_role = _Fact[Literal["catalog", "memory"]]("catalog", "memory")
    source_noun = _Fact("catalog", "memory file")
    new_gold_file = _Fact("gold.json", "data/memory/memory-gold.json")  # for a workspace's first case
    # In the state folder.
    saved_gold_file = _Fact("gold.json", "memory-gold.json")
    triage_file = _Fact("triage.json", "memory-triage.json")
    calibration_file = _Fact("calibration.tools.json", "calibration.memory.json")

    # In sotu.toml.
    section = _Fact("discovery", "memory")
    weights_section = _Fact("discovery.weights", "memory.weights")
    retriever_section = _Fact("retriever", "memory_retriever")
    gold_setting = _Fact("gold", "memory_gold")
    report_setting = _Fact("report", "memory_report")
    uses_stored_gates = _Fact(True, False)  # `gates` and `baseline` under [evaluation] are meant for it


class Subject(_Facts, StrEnum):
    """As text, a subject is the name that flags, reports and stored files use."""

    TOOLS = "tools"
    MEMORY = "memory"

    def __repr__(self) -> str:
        return repr(str(self))

    @classmethod
    def named(cls, name: object, default: "Subject | None" = None) -> "Subject":
        """The subject of a stored file. One that names none of ours is about `default`, or tools."""
        return next((subject for subject in cls if subject == name), default or cls.TOOLS)

    @classmethod
    def implied(cls, *, names_memory: bool) -> "Subject":
        """The subject of a command that was given no --subject."""
        return cls.MEMORY if names_memory else cls.TOOLS

    @classmethod
    def of_gold_keys(cls, keys: Iterable[str]) -> "Subject":
        """The subject of gold whose right answers are under these keys."""
        return cls.implied(names_memory=any(cls.MEMORY.noun in key.casefold() for key in keys))

    @classmethod
    def of_edit(cls, target: str) -> "Subject":
        """The subject whose ranking an edit changes. Its target is a weight's dotted name, or a tool."""
        return cls.MEMORY if target.startswith(f"{cls.MEMORY.weights_section}.") else cls.TOOLS

    @property
    def other(self) -> "Subject":
        return next(subject for subject in Subject if subject is not self)

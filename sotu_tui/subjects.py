"""What is retrieved: tools or memory. Other code asks a subject for what it needs, never which one it is."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, Self


class Subject(StrEnum):
    """As text, a subject is the name that flags, reports and stored files use."""

    noun: str
    plural: str
    unknown_items: str  # what a label or a ranking names when nothing has that name
    no_such_item: str  # the name follows
    is_private: bool  # its files quote a person, so only their owner may read them
    gold_key: str  # where a gold row lists the right answers
    source_role: Literal["catalog", "memory"]  # the flag, and a report's role, for the files with its items
    source_noun: str
    section: str  # of sotu.toml, for the built-in ranker
    retriever_section: str  # of sotu.toml, for the user's own
    gold_setting: str  # under [files]
    report_setting: str
    new_gold_file: str  # where a workspace's first saved case goes
    saved_gold_file: str  # in the state folder, as is the next
    triage_file: str
    edit_kinds: tuple[str, ...]
    withholds_by_score: bool  # a withheld item lost to others of its kind, so a weight may bring it back
    has_schemas: bool  # its items have input schemas, whose tokens a report counts
    uses_stored_gates: bool  # the gates and baseline under [evaluation] are meant for it
    eval_command: str
    failures_title: str
    screen: str  # where its queries are tried

    TOOLS = (
        "tools",
        {
            "noun": "tool",
            "plural": "tools",
            "unknown_items": "tools that are not in the catalog",
            "no_such_item": "No tool is named",
            "is_private": False,
            "gold_key": "primary_expected_tools",
            "source_role": "catalog",
            "source_noun": "catalog",
            "section": "discovery",
            "retriever_section": "retriever",
            "gold_setting": "gold",
            "report_setting": "report",
            "new_gold_file": "gold.json",
            "saved_gold_file": "gold.json",
            "triage_file": "triage.json",
            "edit_kinds": ("alias", "example", "weight"),
            "withholds_by_score": False,
            "has_schemas": True,
            "uses_stored_gates": True,
            "eval_command": "sotu eval",
            "failures_title": "Failures",
            "screen": "discover",
        },
    )
    MEMORY = (
        "memory",
        {
            "noun": "memory",
            "plural": "memories",
            "unknown_items": "memories that do not exist",
            "no_such_item": "No memory has the id",
            "is_private": True,
            "gold_key": "expected_memory_ids",
            "source_role": "memory",
            "source_noun": "memory file",
            "section": "memory",
            "retriever_section": "memory_retriever",
            "gold_setting": "memory_gold",
            "report_setting": "memory_report",
            "new_gold_file": "data/memory/memory-gold.json",
            "saved_gold_file": "memory-gold.json",
            "triage_file": "memory-triage.json",
            "edit_kinds": ("weight",),
            "withholds_by_score": True,
            "has_schemas": False,
            "uses_stored_gates": False,
            "eval_command": "sotu memory eval",
            "failures_title": "Memory failures",
            "screen": "memory",
        },
    )

    def __new__(cls, name: str, facts: dict[str, object] | None = None) -> Self:
        subject = str.__new__(cls, name)
        subject._value_ = name
        vars(subject).update(facts or {})
        return subject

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
        return next(
            (subject for subject in cls if target.startswith(f"{subject.weights_section}.")), cls.TOOLS
        )

    @property
    def other(self) -> "Subject":
        return next(subject for subject in Subject if subject is not self)

    @property
    def weights_section(self) -> str:
        return f"{self.section}.weights"

    @property
    def calibration_file(self) -> str:
        return f"calibration.{self}.json"

"""Many items at once: in from a résumé or an export, and out to a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from sotu_tui.career.identity import Opportunities
from sotu_tui.career.memory import CareerMemory
from sotu_tui.career.text.concepts import concepts_of, keys_of
from sotu_tui.career.text.occupations import names_occupation
from sotu_tui.career.text.resume import ResumeFact, is_a_name, resume_facts
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import decode
from sotu_tui.files.documents import dump_json, parse_json
from sotu_tui.files.tables import format_csv
from sotu_tui.memory.formats import read_memory
from sotu_tui.memory.formats.document import EXPORT_VERSION
from sotu_tui.memory.items import KINDS, UNCONFIRMED, MemoryItem, distinct
from sotu_tui.memory.lines import MemorySource
from sotu_tui.memory.records import FIELDS, derived_id, list_cell
from sotu_tui.prose.negation import affirmed
from sotu_tui.prose.statements import is_english, plain, statements

_FOR_OTHER_KINDS = "project_evidence"
_TITLE_WORDS = r"(?:curriculum vitae|curr[ií]culo|r[eé]sum[eé]|cv)"
_DOCUMENT_TITLE = re.compile(rf"^{_TITLE_WORDS}(?:\W+(?:of |de )?|$)|\W+{_TITLE_WORDS}$", re.IGNORECASE)


@dataclass(slots=True)
class Transfer:
    added: list[MemoryItem] = field(default_factory=list)
    updated: list[MemoryItem] = field(default_factory=list)
    unchanged: int = 0
    warnings: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {
            "added": [item.to_record() for item in self.added],
            "updated": [item.to_record() for item in self.updated],
            "unchanged": self.unchanged,
            "warnings": self.warnings,
        }


def ingest_resume(memory: CareerMemory, text: str, source: str) -> Transfer:
    """Each fact is unconfirmed. One that the memory holds already, confirmed or not, is left as it is."""
    facts = _without_name(resume_facts(text))
    if not facts:
        raise InputError("Found no fact in the résumé", path=source, mend="Check that it is the whole résumé")
    skills = {fact.title: concepts_of(fact.text) for fact in facts if fact.kind == "skill"}
    english, now, done = is_english(text), memory.clock(), Transfer()
    with memory.store.changing():
        known = {(item.kind, plain(item.content)) for item in memory.store.searchable}
        for fact in facts:
            identifier = derived_id(fact.kind, plain(fact.text))
            if identifier in memory.store.by_id or (fact.kind, plain(fact.text)) in known:
                done.unchanged += 1
                continue
            keys = keys_of(" ; ".join(affirmed(said, english=english) for said in statements(fact.text)))
            named = [
                skill
                for skill, words in skills.items()
                if fact.kind in ("experience", "project")
                and words
                and all(word.keys & keys for word in words)
            ]
            done.added.append(_fact_item(identifier, fact, named, source, now))
        memory.store.commit(done.added)
    return done


def _without_name(facts: list[ResumeFact]) -> list[ResumeFact]:
    """The name opens a résumé, perhaps after "Curriculum Vitae", and a page's header repeats it."""
    bare = [replace(fact, text=_DOCUMENT_TITLE.sub("", fact.text)) for fact in facts]
    first = next((fact for fact in bare if fact.text), None)
    name = plain(first.text) if first and is_a_name(first) and not names_occupation(first.text) else ""
    return [fact for fact, rest in zip(facts, bare, strict=True) if plain(rest.text) not in ("", name)]


def import_items(memory: CareerMemory, path: Path) -> Transfer:
    """Repeatable: an item with a known id replaces ours only if it is newer, and known jobs merge."""
    done, now = Transfer(), memory.clock()
    incoming = _read_items(memory, path, done.warnings)
    with memory.store.changing():
        before = memory.store.by_id
        jobs = Opportunities(memory.store.searchable)
        changed: dict[str, MemoryItem] = {}
        merged_into: dict[str | None, str] = {}
        for item in sorted(incoming, key=lambda item: item.kind != "opportunity"):
            if item.source_id in merged_into:
                item = replace(item, source_id=merged_into[item.source_id])
            known = changed.get(item.id) or before.get(item.id)
            if known is None and item.kind == "opportunity":
                captured = jobs.capture(item, now)
                merged_into[item.id], item = captured.id, captured
            elif known and not (item.changed_at and known.changed_at and item.changed_at > known.changed_at):
                item = known
            if item == before.get(item.id):
                done.unchanged += 1
            else:
                changed[item.id] = item
        order = {item.id: place for place, item in enumerate(incoming)}
        items = sorted(changed.values(), key=lambda item: order.get(item.id, -1))
        done.added = [item for item in items if item.id not in before]
        done.updated = [item for item in items if item.id in before]
        memory.store.commit(items)
    return done


def export_document(memory: CareerMemory) -> dict[str, Any]:
    """Every readable item as it is written, with any field that we do not know."""
    return {"format_version": EXPORT_VERSION, "items": [parse_json(decode(line)) for line in _lines(memory)]}


def export_bytes(memory: CareerMemory, suffix: str) -> bytes:
    """JSON for `.json`, a table for `.csv`, and otherwise JSON Lines."""
    if suffix.lower() == ".json":
        return dump_json(export_document(memory))
    if suffix.lower() != ".csv":
        return b"".join(line + b"\n" for line in _lines(memory))
    records = [item.to_record() for item in memory.items]
    columns = [column.name for column in fields(MemoryItem) if column.name in FIELDS]
    columns += ["metadata"] if any("metadata" in record for record in records) else []
    rows = ([_cell(record.get(column, "")) for column in columns] for record in records)
    return format_csv([columns, *rows]).encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return dump_json(value, indent=False).decode().strip()
    return list_cell(value) if isinstance(value, list) else value


def _lines(memory: CareerMemory) -> list[bytes]:
    with memory.store.guard:
        memory.store.refresh()
        return [line.data for line in memory.store.lines()]


def _fact_item(
    identifier: str, fact: ResumeFact, skills: Sequence[str], source: str, now: datetime
) -> MemoryItem:
    return MemoryItem(
        identifier,
        fact.kind,
        fact.title,
        fact.text,
        source,
        source_refs=(f"{source}:{fact.line}",),
        tags=(*skills, UNCONFIRMED),
        created_at=now,
        updated_at=now,
    )


def _read_items(memory: CareerMemory, path: Path, warnings: list[str]) -> list[MemoryItem]:
    """For a career memory, in SotuHire's fields and kinds alone."""
    file = read_memory(MemorySource(path, fields=memory.settings.fields.pairs))
    warnings += file.warnings(path, skipped="skipped")
    items = [line.item for line in file.lines if line.item]
    if not items:
        raise InputError("Found no memory item", path=path, mend="Check that it was saved in full")
    if not memory.would_be_career(memory.store.searchable or items):
        return items
    if other_fields := {name for item in items for name in item.metadata}:
        items = [replace(item, metadata={}) for item in items]
        warnings.append(f"Left out fields that SotuHire would refuse: {', '.join(sorted(other_fields))}.")
    if other_kinds := sorted({item.kind for item in items} - set(KINDS)):
        warnings.append(
            f"Kinds that SotuHire would refuse ({', '.join(other_kinds)}) came in as unconfirmed "
            f"{_FOR_OTHER_KINDS}, tagged with their kind."
        )
    return [
        item
        if item.kind in KINDS
        else replace(
            item, kind=_FOR_OTHER_KINDS, tags=distinct((*item.tags, f"kind:{item.kind}", UNCONFIRMED))
        )
        for item in items
    ]

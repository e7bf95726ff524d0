import json
from pathlib import Path

import pytest

from sotu_tui import open_memory
from sotu_tui.career.profile import consolidate, read_profile, write_profile
from sotu_tui.career.transfer import export_bytes, import_items, ingest_resume
from sotu_tui.errors import InputError
from tests.support.memory import SOTUHIRE_FIELDS, memory_of, read_records, record, write_memory

RESUME = (
    "Ana Lima\n\n## Experiência\nAnalista Sênior, Acme\n- Relatórios em SQL\n\n## "
    "Habilidades\nSQL, Go, comunicação\n"
)


def test_ingested_facts_reach_the_profile_only_once_confirmed(tmp_path):
    memory = memory_of(tmp_path)
    added = ingest_resume(memory, RESUME, "cv.md").added
    assert [(item.kind, item.tags) for item in added[:2]] == [
        ("experience", ("SQL", "unconfirmed")),
        ("skill", ("unconfirmed",)),
    ]
    assert not any(consolidate(memory.items).values())
    memory.confirm(*(item.id for item in added if item.title != "Go"))
    assert ingest_resume(memory, RESUME, "cv.md").added == []
    profile = consolidate(memory.items)
    assert (profile["technical_skills"], profile["soft_skills"], profile["likely_seniority"]) == (
        ["SQL"],
        ["comunicação"],
        "senior",
    )


def test_the_profile_keeps_wishes_gaps_and_skills_apart(tmp_path):
    memory = memory_of(
        tmp_path,
        record("a", "Remoto. Não quero presencial.", "preference", "Modalidade"),
        record("b", "Match: 70. Gaps: dbt, SQL.", "job_analysis", tags=["dbt"]),
        record("c", "Daily", "skill", "SQL"),
        record("d", "I have never used it.", "skill", "Kafka"),
    )
    profile = consolidate(memory.items)
    assert [profile[name] for name in ("preferred_modalities", "recurring_gaps", "technical_skills")] == [
        ["remote"],
        ["dbt"],
        ["SQL"],
    ]


def test_consolidating_loses_nothing_of_the_saved_profile(tmp_path):
    path, saved = (
        tmp_path / "career-profile.json",
        {"target_roles": ["Nurse"], "technical_skills": ["Go"], "mine": 1},
    )
    write_profile(path, saved)
    merged = write_profile(path, consolidate([]))
    assert [merged[name] for name in saved] == [["Nurse"], [], 1]
    assert read_profile(tmp_path / "career-profile.previous.json") == saved


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".csv"])
def test_an_export_imports_whole_and_only_once(tmp_path, suffix):
    memory = memory_of(tmp_path)
    item = memory.add("project", "=SUM(A1)", 'Linha "um",\nação', tags=["a b", "C++"], confidence=0.5)
    memory.give_feedback(item.id, True, "linha")
    (export := tmp_path / f"export{suffix}").write_bytes(export_bytes(memory, suffix))
    other = open_memory(tmp_path / "other.jsonl")
    assert len(import_items(other, export).added) == 2
    assert import_items(other, export).unchanged == 2
    assert other.items == memory.items


def test_import_keeps_the_file_fit_for_sotuhire_and_the_newer_item(tmp_path):
    memory = memory_of(
        tmp_path, record("a", "ours", updated_at="2026-02-01"), record("b", "ours", updated_at="2026-02-01")
    )
    theirs = [record("a", "theirs", updated_at="2026-01-01"), record("b", "theirs", updated_at="2026-03-01")]
    done = import_items(
        memory, write_memory(tmp_path / "in.jsonl", *theirs, record("c", "x", "note", extra=1))
    )
    assert [item.content for item in memory.items] == ["ours", "theirs", "x"]
    assert (memory.get("c").kind, memory.get("c").confirmed) == ("project_evidence", False)
    assert all(found.keys() <= SOTUHIRE_FIELDS for found in read_records(memory.path))
    assert "extra" in done.warnings[0] and "note" in done.warnings[1]


def test_imported_jobs_merge_and_their_events_follow(tmp_path):
    memory = memory_of(tmp_path, record("ours", "", "opportunity", "Nurse Jr - Acme"))
    theirs = [
        record("e", "Sent", "tracker_event", source_id="j"),
        record("j", "Nights", "opportunity", "Nurse Junior - ACME"),
    ]
    path = write_memory(tmp_path / "in.jsonl", *theirs)
    import_items(memory, path)
    assert [(item.id, item.source_id) for item in memory.items] == [("ours", None), ("e", "ours")]
    assert import_items(memory, path).unchanged == 2


def test_an_export_of_a_newer_release_is_refused(tmp_path):
    (path := tmp_path / "new.json").write_text('{"format_version": 2, "items": []}')
    with pytest.raises(InputError, match="Upgrade"):
        import_items(memory_of(tmp_path), path)


def test_an_export_of_the_first_release_imports_whole(tmp_path):
    sample = Path(__file__).parents[1] / "formats/v1/memory-export.json"
    memory = memory_of(tmp_path)
    import_items(memory, sample)
    assert read_records(memory.path) == json.loads(sample.read_bytes())["items"]


def test_a_table_keeps_values_that_hold_a_separator(tmp_path):
    memory = memory_of(
        tmp_path, record("a", "Map", tags=["R, S", "[x]"], source_refs=["https://x.test/@1,2;3"])
    )
    (tmp_path / "out.csv").write_bytes(export_bytes(memory, ".csv"))
    assert open_memory(tmp_path / "out.csv").items == memory.items


def test_a_confidence_of_nan_is_named_and_the_item_kept(tmp_path):
    memory = memory_of(tmp_path, record("a", "Go", confidence=float("nan")))
    assert [item.confidence for item in memory.items] == [1]
    assert ["line 1: its NaN" in warning for warning in memory.warnings] == [True]


@pytest.mark.parametrize(
    "fields",
    [
        {"source": {"a": 1}},
        {"content": None},
        {"source_id": ["x"]},
        {"confidence": "high"},
        {"kind": "feedback", "tags": ["evidence_useful"]},
    ],
)
def test_a_value_of_the_wrong_sort_never_reaches_the_file(tmp_path, fields):
    memory = memory_of(tmp_path, record("a", "Go"))
    before = memory.path.read_bytes()
    with pytest.raises(InputError):
        memory.add(**{"kind": "skill", "title": "SQL"} | fields)
    with pytest.raises(InputError):
        memory.edit("a", **fields)
    assert memory.path.read_bytes() == before


def test_a_folder_without_notes_is_refused_as_a_memory(tmp_path):
    with pytest.raises(InputError):
        open_memory(tmp_path)


@pytest.mark.parametrize("top", ["Ana Lima - Curriculum Vitae\n\nAna Lima", "Currículo\n\nAna Lima"])
def test_neither_the_name_nor_the_documents_title_is_a_fact(tmp_path, top):
    added = ingest_resume(memory_of(tmp_path), RESUME.replace("Ana Lima", top), "cv.pdf").added
    assert [item.kind for item in added] == ["experience", "skill", "skill", "skill"]

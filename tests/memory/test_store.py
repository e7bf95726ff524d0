import json
import os
import stat
import subprocess
import sys
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui import open_memory
from sotu_tui.errors import InputError
from sotu_tui.files.bundled import bundled_path
from sotu_tui.files.decoding import name_encoding
from sotu_tui.memory.formats import read_memory
from sotu_tui.memory.items import KINDS
from sotu_tui.memory.lines import MemorySource
from tests.support.memory import NOW, SOTUHIRE_FIELDS, ids, memory_of, read_records, record, write_memory

WRITER = """
import sys
from sotu_tui import open_memory
memory = open_memory(sys.argv[1])
for number in range(int(sys.argv[2])):
    item = memory.add("skill", f"skill {number}", "x" * 300)
    print(item.id, flush=True)
    memory.edit(item.id, content="edited")
"""


def start_writer(path, count):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, path, str(count)], stdout=subprocess.PIPE, text=True
    )


def test_whatever_we_write_has_only_sotuhires_fields_and_kinds(tmp_path):
    path = tmp_path / "memory.jsonl"
    path.write_bytes(bundled_path("fixtures/career-memory.jsonl").read_bytes())
    memory = open_memory(path)
    job = memory.add("opportunity", "Analista Jr - Acme", source="linkedin")
    memory.add("opportunity", "Analista Júnior - Acme", source="gupy")
    memory.change_feedback(memory.give_feedback(job.id, True, "analista").id, False)
    memory.edit("proj-dbt", title="New", tags=["dbt"])
    memory.confirm("skill-terraform")
    records = read_records(path)
    assert len(records) >= 152
    for found in records:
        assert {"id", "kind", "title", "content", "source"} <= found.keys() <= SOTUHIRE_FIELDS
        assert found["kind"] in KINDS
        assert None not in found.values()
    with pytest.raises(InputError, match="'portfolio' item"):
        memory.add("link", "Site")


@pytest.mark.parametrize(
    "torn", [b'{"id": "t", "title": "half', '{"title": "formaç'.encode()[:-1], b"\0\0\0"]
)
@pytest.mark.parametrize("is_last", [True, False])
def test_a_torn_line_costs_no_other_and_survives_every_write(tmp_path, torn, is_last):
    path = write_memory(tmp_path / "m.jsonl", record("a", "formação"), record("b", "two"))
    first, second = path.read_bytes().splitlines()
    path.write_bytes(b"\n".join([first, second, torn] if is_last else [first, torn, second]))
    memory = open_memory(path)
    assert f"line {3 if is_last else 2}: skipped" in memory.warnings[0]
    added = memory.add("skill", "three")
    memory.delete("b")
    assert [item.id for item in open_memory(path).items] == ["a", added.id]
    assert torn in path.read_bytes().splitlines()


def test_a_file_whose_first_write_was_torn_still_opens(tmp_path):
    (path := tmp_path / "m.jsonl").write_text('{"id": "a", "tags": [')
    added = open_memory(path).add("skill", "SQL")
    assert [item.id for item in open_memory(path).items] == [added.id]


def test_unknown_fields_and_untouched_lines_survive_an_edit(tmp_path):
    memory = memory_of(tmp_path, record("a", "one", "note", mine={"n": 10**30}), record("b", "two", extra=1))
    untouched = memory.path.read_bytes().splitlines()[1]
    memory.edit("a", content="changed")
    first = read_records(memory.path)[0]
    assert (first["kind"], first["content"], first["mine"]) == ("note", "changed", {"n": 10**30})
    assert memory.path.read_bytes().splitlines()[1] == untouched


def test_a_line_separator_stays_inside_its_item(tmp_path):
    text = "one\u2028two\x85three"
    assert memory_of(tmp_path, record("a", text)).get("a").content == text
    memory = open_memory(tmp_path / "new.jsonl")
    assert memory.add("skill", "s", text).content == text
    assert len(memory.path.read_text().splitlines()) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_other_encodings_read_alike_and_become_utf8_when_written(tmp_path, encoding):
    name_encoding("cp1252", by="flag")
    lines = [json.dumps(record(name, "formação"), ensure_ascii=False) for name in "ab"]
    (path := tmp_path / "m.jsonl").write_bytes("\r\n".join(lines).encode(encoding))
    open_memory(path).add("skill", "ação")
    assert [found["content"] for found in read_records(path)] == ["formação", "formação", ""]


@pytest.mark.parametrize(
    "content", ['{"tools": [{"name": "x"}]}', "# A résumé\n\nSome text", '{"a": 1}\n{"a": 2}']
)
def test_another_file_is_refused_and_left_alone(tmp_path, content):
    (path := tmp_path / "other").write_text(content)
    with pytest.raises(InputError, match="no memory item"):
        open_memory(path).add("skill", "SQL")
    assert path.read_text() == content


def test_doubtful_values_are_named(tmp_path):
    memory = memory_of(tmp_path, record("a", "x", confidence=95, created_at="01/02/2024"), record("a", "y"))
    assert all(word in " ".join(memory.warnings) for word in ("confidence", "created_at", "repeats the id"))


def test_files_are_their_owners_alone(tmp_path):
    memory = open_memory(tmp_path / "data" / "m.jsonl")
    item = memory.add("skill", "SQL")
    assert stat.S_IMODE(memory.path.stat().st_mode) == 0o600
    memory.path.chmod(0o644)
    memory.edit(item.id, title="Go")
    assert stat.S_IMODE(memory.path.stat().st_mode) == 0o600


def test_two_writers_and_a_killed_one_lose_nothing_acknowledged(tmp_path):
    path = tmp_path / "m.jsonl"
    with (
        start_writer(path, 25) as first,
        start_writer(path, 25) as second,
        start_writer(path, 10**6) as victim,
    ):
        acknowledged = [victim.stdout.readline().strip() for _ in range(10)]
        victim.kill()
        acknowledged += [name for writer in (first, second, victim) for name in writer.stdout.read().split()]
    memory = open_memory(path)
    assert len(acknowledged) >= 60
    assert set(acknowledged) <= {item.id for item in memory.items}
    assert memory.warnings == []


def test_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    memory = memory_of(tmp_path, record("a", "one"))
    before = memory.path.read_bytes()

    def no_space(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    for change in (lambda: memory.add("skill", "SQL"), lambda: memory.edit("a", title="t")):
        with pytest.raises(InputError, match="Free some disk space"):
            change()
        assert memory.path.read_bytes() == before
        assert [(item.id, item.title) for item in memory.items] == [("a", "")]


def test_changes_by_others_are_seen_and_ratings_cost_no_index(tmp_path):
    memory = memory_of(tmp_path, record("a", "python"))
    collection = memory.ranker().collection
    memory.delete(memory.give_feedback("a", False, "python").id)
    open_memory(memory.path).give_feedback("a", True)
    assert memory.store.has_changed()
    assert memory.search("python")[0].score_breakdown["feedback"] > 0
    assert memory.ranker().collection is collection
    added = open_memory(memory.path).add("skill", "Rust")
    assert ids(memory.search("rust")) == [added.id]


def test_deleting_takes_the_ratings_too_and_restoring_brings_all_back(tmp_path):
    memory = memory_of(tmp_path, record("a", "python", "note", mine=1, created_at="2026-01-01T00:00:00Z"))
    memory.clock = lambda: NOW + timedelta(days=1)
    memory.give_feedback("a", True, "python")
    before = memory.path.read_bytes()
    gone = memory.delete("a")
    assert memory.items == []
    memory.restore(gone)
    assert memory.path.read_bytes() == before


_LINE = json.dumps(record("a", "formação", tags=["x"], confidence=0.5, created_at="2026-01-01")).encode()
_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5), st.lists, max_leaves=3
)
_RECORDS = st.dictionaries(st.sampled_from(sorted(SOTUHIRE_FIELDS)), _VALUES).map(
    lambda one: json.dumps(one).encode()
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    _RECORDS
    | st.tuples(st.integers(0, len(_LINE)), st.binary(max_size=4)).map(lambda cut: _LINE[: cut[0]] + cut[1])
)
def test_no_damaged_line_hides_the_good_ones(damaged):
    good = json.dumps(record("good", "text")).encode()
    source = MemorySource("m.jsonl")
    source.data = b"\n".join([good, damaged, good])
    lines = read_memory(source).lines
    assert lines[0].item.id == lines[-1].item.id == "good"

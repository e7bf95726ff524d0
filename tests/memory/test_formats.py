"""Other systems' stores, in the shapes that their libraries write."""

import json
from pathlib import Path

import pytest

from sotu_tui import InputError, load_gold, open_memory
from sotu_tui.evaluation.query_texts import with_query_texts
from sotu_tui.files.bundled import bundled_path
from sotu_tui.memory.side_file import side_path
from tests.support.memory import ids, write_memory

TEXT = "Keeps bees on the roof"
MEM0 = {"id": "m1", "memory": TEXT, "hash": "0f", "metadata": {"topic": "home"}, "user_id": "ana"}
DOCUMENT = {"page_content": TEXT, "metadata": {"source": "a.pdf", "page": 3}, "type": "Document"}
ITEM = {"namespace": ["users", "ana"], "key": "k", "created_at": "2026-01-01T00:00:00+00:00", "score": None}
EDGE = {"uuid": "e1", "name": "KEEPS", "fact": TEXT, "group_id": "ana", "fact_embedding": [0.5]}
ENTITY = {"type": "entity", "name": "Ana", "entityType": "person", "observations": [TEXT, "Swims"]}
STORES = {
    "mem0": ({"results": [MEM0], "relations": []}, {"user_id": "ana", "topic": "home"}),
    "mem0 by user": ({"ana": {"results": [MEM0]}, "ben": {"results": []}}, {"user_id": "ana"}),
    "langgraph": ([ITEM | {"value": {"text": TEXT, "mood": "calm"}}], {"namespace": "ana", "mood": "calm"}),
    "langmem": ([ITEM | {"value": {"kind": "Memory", "content": {"content": TEXT}}}], {"key": "k"}),
    "langgraph, no text key": ([ITEM | {"value": {"hobby": TEXT}}], {"namespace": ["users", "ana"]}),
    "langchain": ([DOCUMENT | {"id": None}], {"page": 3, "source": "a.pdf"}),
    "langchain dumpd": ([{"lc": 1, "id": ["langchain", "Document"], "kwargs": DOCUMENT}], {"page": "3"}),
    "vector store": (
        {"v1": {"id": "v1", "vector": [1.0], "text": TEXT, "metadata": {"a": True}}},
        {"a": True},
    ),
    "graphiti": ({"edges": [EDGE], "nodes": []}, {"group_id": "ana", "kind": "fact"}),
    "mcp": ({"entities": [ENTITY], "relations": []}, {"entity": "Ana"}),
    "letta passage": ([{"id": "passage-1", "text": TEXT, "archive_id": "a1", "tags": ["x"]}], {"tag": "x"}),
    "letta block": ({"blocks": [{"id": "block-1", "label": "human", "value": TEXT}]}, {"title": "human"}),
    "chunks": (
        {"chunks": [{"chunk_id": 7, "text": TEXT, "meta": {"lang": "en"}}]},
        {"id": 7, "meta.lang": "en"},
    ),
    "chroma": ({"ids": ["c"], "documents": [TEXT], "metadatas": [{"n": 1}], "embeddings": None}, {"n": 1}),
}


@pytest.mark.parametrize("name", STORES)
@pytest.mark.parametrize(("indent", "encoding"), [(None, "utf-8"), (2, "utf-16")])
def test_a_store_is_searched_by_its_metadata_and_never_rewritten(tmp_path, name, indent, encoding):
    store, filters = STORES[name]
    (path := tmp_path / "store.json").write_text(json.dumps(store, indent=indent), encoding=encoding)
    before, memory = path.read_bytes(), open_memory(path)
    (found,) = memory.search("bees", filters=filters)
    assert TEXT in found.excerpt
    assert not {"vector", "fact_embedding"} & found.metadata.keys()
    assert (memory.warnings, memory.is_career) == ([], False)
    assert memory.search("bees", filters={**filters, "user_id": "ben"}) == []

    memory.give_feedback(found.memory_id, False, "bees")
    memory.edit(found.memory_id, tags=["honey"])
    added = memory.add("Daily habit", "", "Walks", metadata={"user_id": "ana"})
    again = open_memory(path)
    assert again.search("bees")[0].score_breakdown["feedback"] < 0
    assert ids(again.search("honey")) == [found.memory_id]
    assert again.get(added.id).kind == "daily_habit"
    gone = again.delete(found.memory_id)
    assert memory.search("bees") == []
    again.restore(gone)
    assert ids(memory.search("honey")) == [found.memory_id]
    assert path.read_bytes() == before
    assert side_path(path).stat().st_mode & 0o777 == 0o600


def test_plain_lines_take_a_new_text_under_their_own_keys_and_nothing_else(tmp_path):
    lines = [
        {"_id": "d1", "title": "", "text": TEXT, "metadata": {}},
        {"_id": "d2", "title": "", "text": "Two"},
    ]
    path = write_memory(tmp_path / "corpus.jsonl", *lines)
    before, memory = path.read_bytes(), open_memory(path)
    memory.edit("d1", tags=["honey"])
    memory.give_feedback("d1", True, "bees")
    assert path.read_bytes() == before
    memory.edit("d1", content="Keeps goats")
    gone = memory.delete("d2")
    assert json.loads(path.read_text()) == lines[0] | {"text": "Keeps goats"}
    assert (open_memory(path).get("d1").tags, "goats" in side_path(path).read_text()) == (("honey",), False)
    memory.restore(gone)
    assert json.loads(path.read_text().splitlines()[1]) == lines[1]


def test_the_mcp_servers_file_gives_ids_that_outlive_other_observations(tmp_path):
    relation = {"type": "relation", "from": "Ana", "to": "Hive Co", "relationType": "works_at"}
    memory = open_memory(write_memory(tmp_path / "memory.jsonl", ENTITY, relation))
    assert memory.search("who works at Hive")[0].excerpt == "Ana works at Hive Co"
    swims = ids(memory.search("swims"))
    write_memory(memory.path, ENTITY | {"observations": ["Swims"]})
    assert ids(memory.search("swims")) == swims != []


def test_two_users_may_have_the_same_text_and_the_same_key(tmp_path):
    lines = [{"text": TEXT, "user_id": user} for user in ("ana", "ben")]
    lines += [{"namespace": [user], "key": "k", "value": {"text": TEXT}} for user in ("ana", "ben")]
    found = open_memory(write_memory(tmp_path / "m.jsonl", *lines)).search("bees")
    assert [("duplicate" in one.score_breakdown) for one in found] == [False] * 4


def test_a_folder_of_notes(tmp_path):
    (notes := tmp_path / "notes" / "home").mkdir(parents=True)
    (notes / "2026-03-02.md").write_text(f"---\r\ntags: [hobby]\r\nowner: ana\r\n---\r\n# Roof\r\n{TEXT}")
    (notes / ".hidden.md").write_text("bees")
    memory = open_memory(notes.parent)
    (item,) = memory.items
    assert (item.id, item.title, item.content, item.tags) == ("home/2026-03-02.md", "Roof", TEXT, ("hobby",))
    assert (item.created_at.month, item.metadata) == (3, {"folder": "home", "owner": "ana"})
    assert "file_match" in memory.search("what is in 2026-03-02.md?")[0].score_breakdown
    (notes / "2026-03-02.md").write_text("Keeps goats")
    assert ids(memory.search("goats")) == [memory.require("2026-03-02.md").id]


@pytest.mark.parametrize(
    "fields", [{"id": "uid", "content": "payload.body"}, {"uid": "id", "payload.body": "content"}]
)
def test_a_field_map_reads_an_unknown_format(tmp_path, fields):
    path = write_memory(tmp_path / "m.jsonl", {"uid": "u1", "payload": {"body": TEXT, "who": "ana"}})
    with pytest.raises(InputError, match=r"\[memory.fields\]"):
        open_memory(path)
    assert ids(open_memory(path, {"fields": fields}).search("bees", filters={"payload.who": "ana"})) == ["u1"]
    assert "'uuid'" in open_memory(path, {"fields": {"id": "uuid", "content": "payload.body"}}).warnings[0]


def test_a_field_map_names_the_columns_of_a_table(tmp_path):
    (path := tmp_path / "m.csv").write_text(f"Ref;Said;user_id\nr1;{TEXT};ana\n")
    memory = open_memory(path, {"fields": {"id": "Ref", "content": "Said"}})
    assert ids(memory.search("bees", filters={"user_id": "ana"})) == ["r1"]


def test_career_rules_apply_to_a_career_memory_alone(tmp_path):
    lines = [{"id": f"p{n}", "kind": "preference", "content": f"Likes tea number {n}"} for n in range(6)]
    other = open_memory(write_memory(tmp_path / "agent.jsonl", *lines))
    career = open_memory(write_memory(tmp_path / "career-memory.jsonl", *lines))
    assert [len(memory.search("tea")) for memory in (other, career)] == [6, 3]
    assert ["kind_boost" in one.search("tea")[0].score_breakdown for one in (other, career)] == [False, True]
    assert other.add("fact", "A fact").kind == "fact"
    with pytest.raises(InputError, match="career = false"):
        career.add("fact", "A fact")
    assert open_memory(career.path, {"career": False}).add("fact", "A fact").kind == "fact"
    assert open_memory(bundled_path("fixtures/career-memory.jsonl")).is_career


def test_the_start_of_an_id_is_enough_unless_it_could_be_another(tmp_path):
    names = ("4f1c9a0b77de", "4f1c55e0b1aa", "note-12")
    memory = open_memory(
        write_memory(tmp_path / "m.jsonl", *({"id": name, "content": name} for name in names))
    )
    assert memory.edit("4f1c9", title="T").id == "4f1c9a0b77de"
    for typed, message in (("4f1c", "fits 2 ids"), ("note-1", "No item has")):
        with pytest.raises(InputError, match=message):
            memory.delete(typed)


def test_beir_queries_join_their_qrels(tmp_path):
    (qrels := tmp_path / "qrels" / "test.tsv").parent.mkdir()
    qrels.write_text("query-id\tcorpus-id\tscore\nq1\td1\t1\nq9\td1\t1\n")
    write_memory(
        tmp_path / "queries.jsonl", {"_id": "q1", "text": "bees?"}, {"_id": "q2", "text": "unjudged"}
    )
    gold = with_query_texts(load_gold(qrels), None)
    assert [(query.id, query.query, query.primary) for query in gold] == [("q1", "bees?", ("d1",))]
    assert "q9" in gold.warnings[0]
    with pytest.raises(InputError, match="none of the judged"):
        with_query_texts(load_gold(qrels), write_memory(tmp_path / "other.jsonl", {"_id": "z", "text": "z"}))


def test_the_first_side_file_format_still_opens():
    memory = open_memory(Path(__file__).parents[1] / "formats/v1/side-file/corpus.jsonl")
    assert (ids(memory.search("honey goats")), memory.verdicts_for("bees")) == (["d1"], {"d1": True})

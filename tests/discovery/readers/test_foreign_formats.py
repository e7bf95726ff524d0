import gzip
import json

import pytest

from sotu_tui import InputError, load_catalog, load_gold
from sotu_tui.evaluation.inputs import file_digest
from sotu_tui.files.decoding import stamp
from sotu_tui.operations.labels.gold_file import open_gold_file
from sotu_tui.operations.opening import CATALOG, kinds_of
from sotu_tui.subjects import Subject

SCHEMA = {"type": "object", "properties": {"port": {"type": "string", "description": "A harbour"}}}
TIDE = {"name": "tide", "description": "Tide times", "parameters": SCHEMA}
FERRY = {"name": "ferry", "description": "Book one"}
PORT = {"name": "port", "type": "string", "desc": "A harbour", "optional": True}
LETTA = {"tools": [{"name": "tide", "tool_type": "custom", "source_code": "secret", "json_schema": TIDE}]}
CATALOGS = {
    "letta": LETTA,
    "letta in a string": json.dumps(LETTA),
    "docker": [{"name": "tide", "description": "Tide times", "arguments": [PORT]}],
    "bfcl": [{"id": "s_0", "question": [[]], "function": [TIDE]}],
    "servers": [
        {"name": "Sea", "description": "x", "tools": {"sea": {"server_name": "sea", "tools": [TIDE]}}}
    ],
    "bedrock": [{"toolSpec": TIDE | {"parameters": {"json": SCHEMA}}}, {"cachePoint": {"type": "default"}}],
    "gemini": [
        {"function_declarations": [TIDE], "retrieval": None},
        {"urlContext": {"a": 1}, "x": None},
        None,
    ],
    "openai": [TIDE, {"type": "tool_search", "description": "Find tools", "parameters": SCHEMA}],
}


def saved(path, *values):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text("\n".join(map(json.dumps, values)))
    return path


@pytest.mark.parametrize("kind", CATALOGS)
def test_each_makers_catalog_gives_the_same_tool(kind, tmp_path):
    path = tmp_path / "tools.gz"
    path.write_bytes(gzip.compress(json.dumps(CATALOGS[kind]).encode()))
    (tool,) = catalog = load_catalog(path)
    assert (tool.name, tool.description, tool.parameters, tool.extra) == (*TIDE.values(), {})
    assert ["left out" in text for text in catalog.warnings] == [True] * (
        kind in ("bedrock", "gemini", "openai")
    )


def test_a_bedrock_tool_without_parameters_has_none():
    (tool,) = load_catalog([{"toolSpec": {"name": "a", "inputSchema": {"json": {"type": "object"}}}}])
    assert tool.parameters == {"type": "object"}


def test_a_discovery_document_gives_nested_methods_with_their_bodies():
    method = {"httpMethod": "DELETE", "path": "b", "request": {"$ref": "Berth"}}
    resources = {"boats": {"resources": {"berths": {"methods": {"drop": method}}}}}
    document = {"discoveryVersion": "v1", "name": "sea", "resources": resources, "schemas": {"Berth": SCHEMA}}
    (tool,) = load_catalog(document)
    assert (tool.name, tool.side_effect) == ("sea.boats.berths.drop", "destructive")
    assert tool.parameters["$defs"] == {"Berth": SCHEMA}


@pytest.mark.parametrize("wrap", [lambda api: api, lambda api: {"tools": api}])
def test_openapi_3_2_is_read_alone_or_under_tools(wrap):
    operation = {
        "parameters": [{"$ref": "#/components/Id", "description": "Ours"}],
        "requestBody": {"content": {"application/json": {"$ref": "#/components/Body"}}},
    }
    components = {"Id": {"name": "id", "description": "Theirs", "schema": {}}, "Body": {"schema": SCHEMA}}
    paths = {"/boat": {"additionalOperations": {"LOCK": operation}}}
    (tool,) = load_catalog(wrap({"openapi": "3.2.0", "paths": paths, "components": components}))
    assert tool.name == "lock_boat"
    assert tool.parameters["properties"] == {"id": {"description": "Ours"}, "body": SCHEMA}


def test_a_folder_of_skills_is_read_by_front_matter_and_an_edit_shows(tmp_path):
    skills = {
        "tide": "---\r\nname: tide\r\ndescription: >\r\n  Tide\r\n  times\r\n---\r\nThe body",
        "tide/template": "---\nname: not-a-skill\n---",
        "travel/ferry": "---\ndescription: Use when: booking\n---\n",
        "bare": "# No front matter",
    }
    for folder, text in skills.items():
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "SKILL.md").write_text(text)
    catalog = load_catalog(tmp_path)
    assert {tool.name: tool.description for tool in catalog} == {
        "tide": "Tide times",
        "ferry": "Use when: booking",
    }
    assert "bare" in catalog.warnings[0] and kinds_of(tmp_path) == [CATALOG]
    before = stamp(tmp_path), file_digest(tmp_path)
    (tmp_path / "travel/ferry/SKILL.md").write_text("---\ndescription: Boats\n---\n")
    assert stamp(tmp_path) != before[0] and file_digest(tmp_path) != before[1]


def labels(gold):
    return [(query.query, query.primary, query.require_all_primary, len(query.history)) for query in gold]


def said(text):
    return [{"role": "user", "content": text}]


def test_bfcl_questions_are_joined_with_their_answers_from_either_file(tmp_path):
    questions = saved(
        tmp_path / "set.json",
        {"id": "p_0", "question": [said("both")], "function": [TIDE, FERRY]},
        {"id": "m_0", "question": [said("one"), said("two")], "function": [TIDE | {"description": "x"}]},
        {"id": "irrelevance_0", "question": [said("hello")], "function": []},
    )
    with pytest.raises(InputError, match="has no answers"):
        load_gold(questions)
    answers = saved(
        tmp_path / "possible_answer/set.json",
        {"id": "p_0", "ground_truth": [{"tide": {}}, {"ferry": {}}]},
        {"id": "m_0", "ground_truth": [["tide(port='a')", "tide()"], ["ferry()"]]},
    )
    expected = [
        ("both", ("tide", "ferry"), True, 0),
        ("one", ("tide",), False, 0),
        ("two", ("ferry",), False, 1),
    ]
    assert labels(load_gold(questions)) == labels(load_gold(answers)) == [*expected, ("hello", (), False, 0)]
    catalog = load_catalog(questions)
    assert catalog["tide"].description == "Tide times" and "the first is read: tide" in catalog.warnings[0]


def test_both_generations_of_adk_give_the_same_turns_and_are_never_rewritten(tmp_path):
    def turn(text, **steps):
        reply = {"parts": [{"text": "Done"}]}
        return {"userContent": {"parts": [{"text": text}]}, "finalResponse": reply, "intermediateData": steps}

    event = {"content": {"parts": [{"functionCall": {"name": "ferry"}}]}}
    turns = [turn("tide?", toolUses=[{"name": "tide"}]), turn("book", invocationEvents=[event])]
    newer = saved(tmp_path / "a.json", {"evalCases": [{"evalId": "c", "conversation": turns}]})
    rows = [
        {"query": query, "expected_tool_use": [{"tool_name": name}], "reference": "Done"}
        for query, name in (("tide?", "tide"), ("book", "ferry"))
    ]
    for path in (newer, saved(tmp_path / "b.json", rows)):
        assert labels(load_gold(path)) == [("tide?", ("tide",), False, 0), ("book", ("ferry",), False, 2)]
        with pytest.raises(InputError, match="Nothing was written"):
            open_gold_file(path, Subject.TOOLS, print)


def test_a_deepeval_golden_without_tools_is_left_out_and_not_taken_for_no_match():
    rows = [{"input": "a", "expected_output": "x", "expected_tools": tools} for tools in ([FERRY], None)]
    gold = load_gold([*rows, {"input": "b", "actual_output": "y"}])
    assert labels(gold) == [("a", ("ferry",), False, 0)] and "left out" in gold.warnings[0]


def test_ranx_qrels_read_as_trec_qrels_do_and_its_run_is_refused(tmp_path):
    (tmp_path / "trec").write_text("q1 0 tide 2\nq1 0 ferry 1\nq1 0 bus 0\n")
    ranx = saved(tmp_path / "qrels.json", {"q1": {"tide": 2, "ferry": 1, "bus": 0}})
    assert list(load_gold(ranx)) == list(load_gold(tmp_path / "trec"))
    with pytest.raises(InputError, match=r"q1\.bus.*not null"):
        load_gold(saved(tmp_path / "bad.json", {"q1": {"tide": 2, "ferry": "1", "bus": None}}))
    with pytest.raises(InputError, match="--run"):
        load_gold(saved(tmp_path / "run.json", {"q1": {"tide": 0.7}}))

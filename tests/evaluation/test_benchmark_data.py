"""The benchmark data is built from made-up clones in the sources' shapes, and read as benchmarks read it."""

import json
import shutil

import pytest

from evals.benchmarks.build_data import main
from evals.benchmarks.sources import SOURCES
from sotu_tui import load_catalog, load_gold, open_memory

BFCL = "gorilla/berkeley-function-call-leaderboard/bfcl_eval/data"
SNAPSHOTS = "github-mcp-server/pkg/github/__toolsnaps__"
TURN_TOOLS = {
    "gorilla_file_system": "cd",
    "math_api": "add",
    "message_api": "send",
    "posting_api": "post",
    "ticket_api": "close",
    "trading_bot": "buy",
    "travel_booking": "book",
    "vehicle_control": "brake",
    "web_search": "browse",
}


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


def tool(name, description="Does it."):
    return {"name": name, "description": description, "parameters": {"type": "dict", "properties": {}}}


def turns(*texts):
    return [[{"role": "user", "content": text}] for text in texts]


def category(name, *pairs):
    return {
        f"{BFCL}/BFCL_v4_{name}.json": lines(
            *({"id": f"{name}_{n}", **row} for n, (row, _) in enumerate(pairs))
        ),
        f"{BFCL}/possible_answer/BFCL_v4_{name}.json": lines(
            *reversed([{"id": f"{name}_{n}", **answer} for n, (_, answer) in enumerate(pairs)])
        ),
    }


def called(question, tools, *names):
    return {"question": question, "function": tools}, {"ground_truth": [{name: {}} for name in names]}


def recalled(question, source):
    return {"question": turns(question), "scenario": "cook"}, {"source": source}


def specification(operation):
    return lines({"openapi": "3.0.0", "paths": {"/a": {"get": {"operationId": operation}}}})


CLONES = {
    **{
        f"{source.repository.partition('/')[2]}/{source.licence}": f"Terms of {source.repository}"
        for source in SOURCES
    },
    "MetaTool/dataset/plugin_des.json": lines({"Tides": "Tide tables.", "Knots": "How to tie knots."}),
    "MetaTool/dataset/data/all_clean_data.csv": "Query,Tool\n"
    + "".join(f'"Tide, pier {n}?",Tides\n' for n in [*range(25), 3])
    + "Tie a bowline,Knots\n",
    "MetaTool/dataset/data/multi_tool_query_golden.json": lines(
        [{"query": "Moor at low tide", "tool": ["Tides", "Knots"]}]
    ),
    "MetaTool/dataset/tmp_dataset/Task1.json": lines(
        [{"label": "positive", "tool": "Tides", "query": "Ebb?"}, {"label": "negative", "query": "A poem"}]
    ),
    **category(
        "live_simple",
        called([[{"role": "system", "content": "Be brief."}, *turns("Rain?")[0]]], [tool("sky")], "sky"),
        called(turns("Rain?"), [tool("sky")], "sky"),
    ),
    **category("live_multiple", called(turns("A cab"), [tool("sky", "Later."), tool("cab")], "cab")),
    **category(
        "parallel_multiple",
        called(turns("Add and halve"), [tool("m.add"), tool("m.half")], "m.add", "m.half"),
        called(turns("Add twice"), [tool("m.add")], "m.add", "m.add"),
    ),
    **category(
        "multi_turn_base",
        (
            {"question": turns("Go in", "Thanks", "Post it")},
            {"ground_truth": [["cd(folder='a')"], [], ["cd('..')", "post(text='f(x)')"]]},
        ),
    ),
    **{f"{BFCL}/multi_turn_func_doc/{api}.json": lines(tool(name)) for api, name in TURN_TOOLS.items()},
    **category(
        "memory",
        recalled("Which herb?", "I... grow basil at home..."),
        recalled("Where?", "...at home"),
        recalled("Which pan?", "A wok."),
    ),
    f"{BFCL}/memory_prereq_conversation/memory_cook.json": lines(
        {"id": "chat", "topic": "Food", "question": turns("I bake at home.", "I also grow basil at home.")}
    ),
    "intents/intents.yaml": "Dim:\n  description: Dims\n  slots:\n    area:\n      description: A room\n"
    "Stop:\n  description: Stops\n",
    **{
        f"intents/tests/{language}/{intent}/default.yaml": f"tests:\n  - sentences:\n      - {sentence}\n"
        for language, intent, sentence in [
            ("en", "Dim", "darker"),
            ("en", "Unlisted", "sing"),
            ("fa", "Stop", "بس کن"),
            ("pt-BR", "Stop", "pare já"),
        ]
    },
    f"{SNAPSHOTS}/star.snap": lines({"name": "star", "description": "Stars.", "inputSchema": {}}),
    f"{SNAPSHOTS}/star_ff_new.snap": lines({"name": "star", "description": "Variant.", "inputSchema": {}}),
    "graph-tool-call/benchmarks/specs/k8s_core_v1.json": specification("listPods"),
    "graph-tool-call/benchmarks/specs/petstore3.json": specification("listPets"),
}


@pytest.fixture
def clones(tmp_path):
    for name, text in CLONES.items():
        path = tmp_path / "my clones" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return tmp_path / "my clones"


@pytest.fixture
def data(clones, tmp_path):
    assert main([str(clones), str(tmp_path / "data")]) == 0
    return tmp_path / "data"


def labels(path):
    return [(case.query, list(case.primary), case.require_all_primary) for case in load_gold(path)]


def described(path):
    return {tool.name: tool.description for tool in load_catalog(path)}


def test_each_folder_has_its_licence(data):
    assert {path.name: (path / "LICENSE").read_text() for path in data.iterdir()} == {
        source.folder: f"Terms of {source.repository}" for source in SOURCES
    }


def test_toole_examples_are_kept_out_of_its_queries(data):
    examples, queries = (labels(data / f"toole/{name}.csv") for name in ("examples", "queries"))
    assert (len(examples), len(queries)) == (10, 16)
    assert len({query for query, *_ in examples + queries}) == 26
    assert ("Tie a bowline", ["Knots"], False) in queries
    assert labels(data / "toole/with_no_match.json") == [*queries, ("A poem", [], False)]
    assert labels(data / "toole/multi_tool.json") == [("Moor at low tide", ["Tides", "Knots"], True)]
    assert set(described(data / "toole/plugin_des.json")) == {"Tides", "Knots"}


def test_bfcl_requests_share_one_catalog(data):
    assert described(data / "bfcl-live/tools.json") == {"sky": "Does it.", "cab": "Does it."}
    assert labels(data / "bfcl-live/gold.json") == [("Rain?", ["sky"], False), ("A cab", ["cab"], False)]
    assert set(described(data / "bfcl-steps/tools.json")) == {"m.add", "m.half"}
    assert labels(data / "bfcl-steps/gold.json") == [
        ("Add and halve", ["m.add", "m.half"], True),
        ("Add twice", ["m.add"], False),
    ]


def test_bfcl_turns_carry_the_earlier_ones(data):
    gold = data / "bfcl-turns/gold.json"
    assert labels(gold) == [("Go in", ["cd"], False), ("Post it", ["cd", "post"], True)]
    histories = [case["history"] for case in json.loads(gold.read_bytes())["queries"]]
    assert [[message["content"] for message in history] for history in histories] == [[], ["Go in", "Thanks"]]
    assert set(described(data / "bfcl-turns/tools.json")) == set(TURN_TOOLS.values()) - {"browse"}


def test_a_memory_question_needs_exactly_one_source(data):
    assert labels(data / "bfcl-memory/gold.json") == [("Which herb?", ["chat-1"], False)]
    found = open_memory(data / "bfcl-memory/memory.jsonl").search("basil", 1)
    assert [evidence.memory_id for evidence in found] == ["chat-1"]


def test_intents_snapshots_and_specifications_become_catalogs(data):
    assert described(data / "home-assistant/tools.json") == {"Dim": "Dims", "Stop": "Stops"}
    assert "A room" in (data / "home-assistant/tools.json").read_text()
    assert labels(data / "home-assistant/gold.en.json") == [("darker", ["Dim"], False)]
    assert labels(data / "home-assistant/gold.fa.json") == [("بس کن", ["Stop"], False)]
    assert described(data / "github-mcp/tools.json") == {"star": "Stars."}
    assert set(described(data / "openapi/petstore3.json")) == {"listPets"}


def test_a_missing_clone_is_named_once_and_skipped(clones, tmp_path, capsys):
    shutil.rmtree(clones / "gorilla")
    assert main([str(clones), str(tmp_path / "data")]) == 0
    commands = [line for line in capsys.readouterr().out.splitlines() if line.startswith("git ")]
    assert commands == [f"git clone --depth 1 https://github.com/ShishirPatil/gorilla.git '{clones}/gorilla'"]
    built = {path.name for path in (tmp_path / "data").iterdir()}
    assert built == {"toole", "home-assistant", "github-mcp", "openapi"}
    assert main([str(tmp_path / "nowhere"), str(tmp_path / "empty")]) == 1


def test_a_changed_source_fails_alone_and_existing_data_is_kept(clones, data, capsys):
    shutil.rmtree(clones / "intents/tests/fa")
    for folder in ("home-assistant", "openapi"):
        shutil.rmtree(data / folder)
    (data / "toole/queries.csv").write_text("mine")
    assert main([str(clones), str(data)]) == 1
    assert "tests/fa" in capsys.readouterr().err
    assert not (data / "home-assistant").exists()
    assert (data / "openapi/k8s_core_v1.json").exists()
    assert (data / "toole/queries.csv").read_text() == "mine"


def test_an_answer_is_found_when_the_end_of_its_id_differs(clones, tmp_path):
    for folder, ending in (("", "-79-0"), ("possible_answer", "-279-0")):
        path = clones / BFCL / folder / "BFCL_v4_live_multiple.json"
        path.write_text(path.read_text().replace("live_multiple_0", f"live_multiple_0{ending}"))
    assert main([str(clones), str(tmp_path / "data")]) == 0
    assert ("A cab", ["cab"], False) in labels(tmp_path / "data/bfcl-live/gold.json")

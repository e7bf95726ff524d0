"""The public sources of the benchmark data, and how each one's files become a data folder."""

import csv
import io
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

Row = dict[str, Any]
Files = dict[str, bytes]

_EXAMPLES_A_TOOL = 10
_QUERIES_BESIDE_NO_MATCH = 1000
_BFCL = "berkeley-function-call-leaderboard/bfcl_eval/data"
# The same folder describes the memory and web search tools, which these conversations are not offered.
_BFCL_TURN_APIS = (
    "gorilla_file_system",
    "math_api",
    "message_api",
    "posting_api",
    "ticket_api",
    "trading_bot",
    "travel_booking",
    "vehicle_control",
)
# BFCL's messages have no dates. One date for all keeps recency out of the ranking.
_MEMORY_DATE = "2026-01-01T00:00:00Z"
_LANGUAGES = ("en", "fa", "pt-BR")
_OPENAPI_NOTICE = b"""LICENSE is that of SonAIengine/graph-tool-call, which keeps these copies.
The two specifications are under the Apache License 2.0: https://www.apache.org/licenses/LICENSE-2.0
k8s_core_v1.json is from https://github.com/kubernetes/kubernetes
petstore3.json is from https://github.com/swagger-api/swagger-petstore
"""


def toole(clone: Path) -> Files:
    dataset = clone / "dataset"
    with (dataset / "data/all_clean_data.csv").open(encoding="utf-8", newline="") as file:
        rows = _first_of_each("Query", csv.DictReader(file))
    random.Random(0).shuffle(rows)
    by_tool = defaultdict(list)
    for row in rows:
        by_tool[row["Tool"]].append(row)
    examples = [row for own in by_tool.values() for row in own[: min(_EXAMPLES_A_TOOL, len(own) // 2)]]
    taught = {row["Query"] for row in examples}
    queries = [row for row in rows if row["Query"] not in taught]
    mixed = [_case(row["Query"], [row["Tool"]]) for row in queries[:_QUERIES_BESIDE_NO_MATCH]]
    awareness = json.loads((dataset / "tmp_dataset/Task1.json").read_bytes())
    mixed += [_case(row["query"], []) for row in awareness if row["label"] == "negative"]
    return {
        "plugin_des.json": (dataset / "plugin_des.json").read_bytes(),
        "multi_tool.json": (dataset / "data/multi_tool_query_golden.json").read_bytes(),
        "queries.csv": _csv(queries),
        "examples.csv": _csv(examples),
        "with_no_match.json": _gold("toole.with_no_match", _numbered(mixed)),
    }


def bfcl_live(clone: Path) -> Files:
    tools, cases = _bfcl_calls(clone, "live_simple", "live_multiple")
    return {
        "tools.json": _json([{"type": "function", "function": tool} for tool in tools]),
        "gold.json": _gold("bfcl-live.gold", cases),
    }


def bfcl_steps(clone: Path) -> Files:
    tools, cases = _bfcl_calls(clone, "parallel_multiple")
    return {"tools.json": _json({"tools": tools}), "gold.json": _gold("bfcl-steps.gold", cases)}


def bfcl_turns(clone: Path) -> Files:
    tools = [
        {key: tool[key] for key in ("name", "description", "parameters")}
        for api in _BFCL_TURN_APIS
        for tool in _lines(clone / _BFCL / f"multi_turn_func_doc/{api}.json")
    ]
    cases = []
    for row, answer in _bfcl_answered(clone, "multi_turn_base"):
        history: list[Row] = []
        for number, (turn, calls) in enumerate(zip(row["question"], answer["ground_truth"], strict=True)):
            if calls:
                case = _case(_request(turn), (call.partition("(")[0].strip() for call in calls))
                cases.append({"id": f"{row['id']}-{number}", **case, "history": history})
            history = [*history, *turn]
    return {"tools.json": _json({"tools": tools}), "gold.json": _gold("bfcl-turns", cases)}


def bfcl_memory(clone: Path) -> Files:
    items = [
        {
            "id": f"{row['id']}-{number}",
            "kind": "note",
            "title": row["topic"],
            "content": _request(turn),
            "source": path.stem,
            "created_at": _MEMORY_DATE,
            "updated_at": _MEMORY_DATE,
        }
        for path in _matching(clone, f"{_BFCL}/memory_prereq_conversation/memory_*.json")
        for row in _lines(path)
        for number, turn in enumerate(row["question"])
    ]
    cases = []
    for row, answer in _bfcl_answered(clone, "memory"):
        quote = max((part.strip() for part in answer["source"].split("...")), key=len)
        ids = [item["id"] for item in items if quote in item["content"]]
        if len(ids) == 1:
            query = _request(row["question"][0])
            cases.append(
                {"id": row["id"], "query": query, "expected_memory_ids": ids, "category": row["scenario"]}
            )
    memory = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)
    return {"memory.jsonl": memory.encode(), "gold.json": _gold("bfcl-memory", cases)}


def home_assistant(clone: Path) -> Files:
    intents = yaml.safe_load((clone / "intents.yaml").read_bytes())
    files = {"tools.json": _json([_intent_tool(name, intent) for name, intent in intents.items()])}
    for language in _LANGUAGES:
        cases = [
            _case(sentence, [path.parent.name])
            for path in _matching(clone, f"tests/{language}/*/*.yaml")
            if path.parent.name in intents
            for test in yaml.safe_load(path.read_bytes())["tests"]
            for sentence in test["sentences"]
        ]
        files[f"gold.{language}.json"] = _gold(f"home-assistant.gold.{language}", _numbered(cases))
    return files


def github_mcp(clone: Path) -> Files:
    # A tool's variants, such as NAME_ff_FLAG.snap, sort after NAME.snap.
    snapshots = _matching(clone, "pkg/github/__toolsnaps__/*.snap")
    tools = _first_of_each("name", (json.loads(path.read_bytes()) for path in snapshots))
    return {"tools.json": _json({"tools": tools})}


def openapi(clone: Path) -> Files:
    names = ("k8s_core_v1.json", "petstore3.json")
    specifications = {name: (clone / "benchmarks/specs" / name).read_bytes() for name in names}
    return {**specifications, "NOTICE": _OPENAPI_NOTICE}


class Source(NamedTuple):
    folder: str
    repository: str
    convert: Callable[[Path], Files]
    licence: str = "LICENSE"


SOURCES = (
    Source("toole", "HowieHwong/MetaTool", toole),
    Source("bfcl-live", "ShishirPatil/gorilla", bfcl_live),
    Source("bfcl-memory", "ShishirPatil/gorilla", bfcl_memory),
    Source("bfcl-steps", "ShishirPatil/gorilla", bfcl_steps),
    Source("bfcl-turns", "ShishirPatil/gorilla", bfcl_turns),
    Source("home-assistant", "OHF-Voice/intents", home_assistant, "LICENSE.md"),
    Source("github-mcp", "github/github-mcp-server", github_mcp),
    Source("openapi", "SonAIengine/graph-tool-call", openapi),
)


def _bfcl_calls(clone: Path, *categories: str) -> tuple[list[Row], list[Row]]:
    """Pools the tools that each request was offered into one catalog."""
    answered = [pair for category in categories for pair in _bfcl_answered(clone, category)]
    tools = _first_of_each("name", (tool for row, _ in answered for tool in row["function"]))
    cases = [
        _case(_request(row["question"][0]), (name for call in answer["ground_truth"] for name in call))
        for row, answer in answered
    ]
    return tools, _numbered(cases)


def _bfcl_answered(clone: Path, category: str) -> Iterator[tuple[Row, Row]]:
    """Pairs rows with answers by category and number, as the rest of an id can differ between the files."""
    name = f"BFCL_v4_{category}.json"
    answers = {row["id"].partition("-")[0]: row for row in _lines(clone / _BFCL / "possible_answer" / name)}
    for row in _lines(clone / _BFCL / name):
        yield row, answers[row["id"].partition("-")[0]]


def _request(messages: list[Row]) -> str:
    return [message["content"] for message in messages if message["role"] == "user"][-1]


def _intent_tool(name: str, intent: Row) -> Row:
    properties = {
        slot: {"type": "string", "description": about["description"]}
        for slot, about in (intent.get("slots") or {}).items()
    }
    schema = {"type": "object", "properties": properties}
    return {"name": name, "description": intent["description"], "input_schema": schema}


def _case(query: str, tools: Iterable[str]) -> Row:
    needed = list(dict.fromkeys(tools))
    return {
        "query": query,
        "primary_expected_tools": needed,
        "no_match": not needed,
        "require_all_primary": len(needed) > 1,
    }


def _numbered(cases: list[Row]) -> list[Row]:
    return [{"id": f"q{number}", **case} for number, case in enumerate(_first_of_each("query", cases), 1)]


def _first_of_each(field: str, rows: Iterable[Row]) -> list[Row]:
    first: dict[str, Row] = {}
    for row in rows:
        first.setdefault(row[field].strip(), row)
    return list(first.values())


def _matching(clone: Path, pattern: str) -> list[Path]:
    if paths := sorted(clone.glob(pattern)):
        return paths
    raise FileNotFoundError(f"no file matches {clone / pattern}")


def _lines(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def _gold(version: str, cases: list[Row]) -> bytes:
    if not cases:
        raise ValueError(f"no queries were found for {version}")
    return _json({"dataset_version": version, "queries": cases})


def _json(value: object) -> bytes:
    return (json.dumps(value, ensure_ascii=False, indent=1) + "\n").encode()


def _csv(rows: list[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, ("Query", "Tool"))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()

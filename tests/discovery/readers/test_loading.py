import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sotu_tui.discovery.readers.loading import load_catalog
from sotu_tui.discovery.tool import Tool
from sotu_tui.errors import InputError
from tests.support.broken_input import damaged_bytes, damaged_values, seeded

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
BASE = {"name": "weather", "description": "Previsão"}
FLAT = BASE | {"parameters": SCHEMA}
MCP = BASE | {"inputSchema": SCHEMA}
WHOLE = FLAT | {
    "aliases": ["forecast"],
    "keywords": ["rain"],
    "examples": ["will it rain, today?"],
    "capability": "outdoors",
    "domains": ["sky"],
    "is_core": True,
    "companion_tools": ["clock"],
    "side_effect": "read",
    "owner": {"team": 7},
}
SHAPES = {
    "ours": {"tool_catalog_version": "1", "tools": [FLAT]},
    "bare list": [FLAT],
    "one tool": FLAT,
    "mcp": {"tools": [MCP]},
    "json-rpc": {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}},
    "pages": [{"result": {"tools": [MCP], "nextCursor": "2"}}, {"result": {"tools": []}}],
    "openai": [{"type": "function", "function": FLAT}],
    "one openai tool": {"type": "function", "function": FLAT},
    "openai request": {"model": "m", "messages": [], "tools": [{"type": "function", "function": FLAT}]},
    "openai functions": {"functions": [FLAT]},
    "anthropic": [BASE | {"input_schema": SCHEMA}],
    "gemini": {"tools": [{"functionDeclarations": [FLAT]}]},
    "gemini in python": [{"function_declarations": [FLAT]}],
    "bedrock": {"toolConfig": {"tools": [{"toolSpec": BASE | {"inputSchema": {"json": SCHEMA}}}]}},
    "by name": {"weather": {"description": "Previsão", "parameters": SCHEMA}},
    "by server": {"home": {"tools": [MCP]}},
    "list of servers": [{"name": "home", "description": "A server", "tools": [MCP]}],
    "any wrapper": {"count": 1, "items": [FLAT]},
    "letter case": {"Tools": [{"Name": " weather ", "DESCRIPTION": "Previsão", "Input Schema": SCHEMA}]},
    "schema as text": [BASE | {"parameters": json.dumps(SCHEMA)}],
    "parameter list": [BASE | {"parameters": [{"name": "city", "type": "string"}]}],
    "parameter map": [BASE | {"parameters": SCHEMA["properties"]}],
}


@pytest.fixture
def write(tmp_path):
    def save(content, name="tools.json"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return save


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_tool_from_json_yaml_and_python(shape, write):
    document = SHAPES[shape]
    for source in (document, write(document), write(yaml.safe_dump(document), "tools.txt")):
        catalog = load_catalog(source)
        server = "home" if "server" in shape else ""
        assert catalog.tools == (Tool("weather", "Previsão", SCHEMA, server=server),)
        assert catalog.warnings == ()


@pytest.mark.parametrize(
    "content",
    [
        '{"name": "a", "description": "Olá"}\r\n\r\n{"name": "b"}\r\n'.encode("utf-16"),
        '\ufeff{"a": "Olá", "b": null}',
        "a: Olá\nb:\n",
        "```csv\nname,description\na,Olá\nb,\n```\n",
        "My tools\r\nTool;Description\r\na;Olá\r\nb;\r\n".encode("cp1252"),
    ],
)
def test_files_as_people_save_them(content, write):
    assert load_catalog(write(content)).tools == (Tool("a", "Olá"), Tool("b"))


def test_tools_may_be_named_as_our_keys_are(write):
    names = {"name": "Suggests a name", "tools": "Sells tools", "data": "Finds data", "openapi": "Reads APIs"}
    assert {tool.name: tool.description for tool in load_catalog(write(names))} == names


def test_a_tool_that_names_tools_of_its_own_is_still_one_tool():
    agents = [{"name": "planner", "tools": ["search"]}, FLAT | {"tools": [{"name": "radar"}]}]
    assert list(load_catalog(agents).by_name) == ["planner", "weather"]


def test_our_own_format_survives_a_round_trip(write):
    document = {"format_version": 1, "tool_catalog_version": "v3", "tools": [WHOLE]}
    assert load_catalog(write(document)).to_dict() == document


def test_texts_stand_in_for_lists_and_flags():
    loose = {"aliases": "a b, c", "keywords": '["d", 404]', "examples": "one, two", "is_core": "FALSE"}
    (tool,) = load_catalog([{"name": "x", "side_effect": "Read-only", **loose}])
    assert tool == Tool(
        "x", aliases=("a b", "c"), keywords=("d", "404"), examples=("one, two",), side_effect="read"
    )


@pytest.mark.parametrize(
    ("hints", "effect"),
    [
        ({"readOnlyHint": True, "destructiveHint": True}, "read"),
        ({"readOnlyHint": False}, "write"),
        ({"readOnlyHint": False, "destructiveHint": False}, "write"),
        ({"destructiveHint": True}, "destructive"),
        ({"read_only_hint": "false"}, "write"),
        ({"title": "X", "readOnlyHint": None}, None),
    ],
)
def test_mcp_hints_give_the_side_effect(hints, effect):
    assert load_catalog([{"name": "x", "annotations": hints}])["x"].side_effect == effect


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"queries": [{"query": "q"}]}, "gold queries, not a tool catalog. Pass it as --gold"),
        ([{"query": "q", "tool": ["a"]}], "gold queries"),
        ([{"name": "case 1", "query": "q", "tools": ["a"]}], "gold queries"),
        ({"id": "1", "query": "q", "tool": "a"}, "gold queries"),
        ("Query,Tool\nhello,a\n", "gold queries"),
        ({"tool_catalog_version": "1", "by_k": {}}, "evaluation report"),
        ({"mcpServers": {"a": {"command": "x"}}}, "sotu catalog import"),
        ({"servers": {"a": {"command": "x"}}}, "sotu catalog import"),
        ('{"id": "1", "candidates": []}\n{"id": "2", "candidates": []}', "saved run"),
        ({"jsonrpc": "2.0", "error": {"code": 1}}, "error reply"),
        ({"tools": []}, "holds no tools"),
        ({"tool_catalog_version": "1"}, 'no "tools" list'),
        ({"tools": "weather"}, "tools: Expected tools here"),
        ({"format_version": 2, "tools": [FLAT]}, "Upgrade"),
        ("Just some prose.", "plain text"),
        ([FLAT, 3], "[1]: Expected a tool here, not 3"),
        ({"tools": [FLAT, {"description": "d"}]}, "tools[1]: This tool has no name"),
        ([{"name": 7}], "[0].name: This should be text"),
        ([{"name": "a", "aliases": ["b", {}]}], "[0].aliases[1]: This should be text"),
        ([{"name": "a", "is_core": "maybe"}], "true or false"),
        ([{"name": "a", "side_effect": "wirte"}], "Did you mean 'write'?"),
        ([FLAT | MCP | {"inputSchema": {"properties": {}}}], "given twice"),
        ('{"name": "a"}\n\n{"name": "a", "description": "d"}', "line 3: The name 'a' is already"),
        ('{"a": "first", "b": "other", "a": "second"}', "a: This name is there twice"),
        ([{}] * 200_001, "limit of 200,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_not_a_catalog_gets_one_message(content, message, write):
    with pytest.raises(InputError) as refusal:
        load_catalog(write(content))
    assert "tools.json" in str(refusal.value)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("document", "warning"),
    [
        ([FLAT, FLAT], "read once: weather"),
        ([{"name": "weather", "descripton": "d"}], "Did you mean 'description'?"),
        ([FLAT, {"type": "web_search"}], "left out: web_search"),
        ({"tools": [MCP], "nextCursor": "2"}, "one page"),
    ],
)
def test_what_is_left_unread_is_named(document, warning):
    catalog = load_catalog(document)
    assert list(catalog.by_name) == ["weather"]
    assert [warning in text for text in catalog.warnings] == [True]


def test_only_names_that_clash_are_qualified_and_companions_follow(write):
    docs = write([{"name": "search"}, {"name": "open", "companion_tools": ["search"]}], "docs.json")
    mail = write([{"name": "search"}, {"name": "docs__search"}], "mail.yaml")
    catalog = load_catalog([docs, mail, docs])
    assert list(catalog.by_name) == ["docs__search_2", "open", "mail__search", "docs__search"]
    assert catalog["open"].companion_tools == ("docs__search_2",)
    assert "qualified" in catalog.warnings[0]


def test_files_of_one_name_are_told_apart_by_folder(write):
    paths = [write({"search": "Finds"}, f"{folder}/tools.json") for folder in ("docs", "mail")]
    assert list(load_catalog(paths).by_name) == ["docs__search", "mail__search"]


GOOD = [{"tools": [WHOLE, MCP | {"name": "b", "annotations": {"readOnlyHint": True}}]}, *SHAPES.values()]


@seeded
@given(document=st.sampled_from(GOOD).flatmap(damaged_values))
def test_a_damaged_value_is_refused_or_read_into_a_catalog_that_we_read_again(document):
    try:
        catalog = load_catalog(document if isinstance(document, dict | list) else [document])
    except InputError:
        return
    assert load_catalog(json.loads(json.dumps(catalog.to_dict()))).tools == catalog.tools


@seeded
@given(data=st.one_of(*(damaged_bytes(dump(GOOD[0]).encode()) for dump in (json.dumps, yaml.safe_dump))))
def test_damaged_bytes_never_crash(data, write):
    with suppress(InputError):
        assert all(tool.name for tool in load_catalog(write(data)))

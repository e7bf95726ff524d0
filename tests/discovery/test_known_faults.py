"""Small inputs that broke other tool searches."""

from itertools import product

import pytest

from sotu_tui.discovery.tool import Tool
from tests.support.discovery import LEDGER, names_for, offer_for


@pytest.mark.parametrize(
    ("query", "tool"),
    [
        ("table record", Tool("appTableRecord_search")),
        ("create edge", Tool("canvas_create_edge")),
        ("ایمیل", Tool("t1", "ارسال ایمیل")),
        ("请帮我查询天气", Tool("t1", "查询天气")),
        ("解析pdf", Tool("t1", "Read a pdf")),
        ("ช่วยดูสภาพอากาศให้หน่อย", Tool("t1", "สภาพอากาศ")),
        ("날씨를 알려줘", Tool("t1", "날씨 조회")),
        ("formacao", Tool("t1", "Dados de formação")),
        ("voucher", Tool("list_vouchers")),
        ("todo", Tool("todo_add")),
    ],
)
def test_it_is_found(query, tool):
    assert names_for(query, tool, *LEDGER)[0] == tool.name


def test_tools_named_outright_make_the_cut():
    rivals = [
        Tool(f"repo_tools_{n}", "Repo tools: read a file, list a dir, list repo tools") for n in range(5)
    ]
    named = [Tool("read_file"), Tool("list_dir")]
    for query in ("read_file list_dir repo tools", "repo tools: `read_file`,list_dir()"):
        assert set(names_for(query, *rivals, *named, k=2)) == {"read_file", "list_dir"}


@pytest.mark.parametrize("name", ["mcp__home__get_history", "home.get_history", "home/getHistory"])
@pytest.mark.parametrize("query", ["get_history", "get history", "call get_history for the history"])
def test_a_namespace_does_not_bury_the_exact_name(name, query):
    rivals = [
        Tool(f"get_history_{kind}", "Get history. Get the history of history") for kind in ("stats", "page")
    ]
    assert names_for(query, Tool(name, "Past states"), *rivals)[0] == name


@pytest.mark.parametrize("queries", [("كيف", "کیف"), ("۱۲۳", "123"), ("کِیفِ پول", "کیف پول")])
def test_letter_forms_digits_and_diacritics_rank_alike(queries):
    tools = [Tool("wallet", "کیف پول ۱۲۳"), Tool("bag", "كيف دستي 123 بزرگ"), Tool("other", "انبار")]
    first, second = ([(c.name, c.score) for c in offer_for(query, *tools).candidates] for query in queries)
    assert first == second
    assert len(first) == 2


@pytest.mark.parametrize(
    "halves", [("پیش", "فاکتور"), ("ثبت", "نام"), ("کد", "ملی"), ("بی", "نام"), ("کد", "کل")]
)
def test_a_compound_is_found_however_either_side_joins_it(halves):
    for typed, written in product(["\u200c", " ", ""], repeat=2):
        assert names_for(typed.join(halves), Tool("t1", written.join(halves)), *LEDGER) == ["t1"], (
            typed,
            written,
        )


def test_parameters_are_searched_behind_a_recursive_reference():
    person = {
        "properties": {
            "friends": {"items": {"$ref": "#/$defs/person"}},
            "owner": {"$ref": "#"},
            "home": {"anyOf": [{"$ref": "#/$defs/a~1b"}, {"$ref": "#/nowhere"}, {"$ref": "other.json#/x"}]},
        }
    }
    address = {"properties": {"postcode": {"description": "Royal Mail sector", "enum": ["urban", 3]}}}
    schema = {
        "$ref": "#/$defs/person",
        "$defs": {"person": person, "a/b": address, "unused": {"description": "zebra"}},
    }
    tool = Tool("t1", parameters=schema)
    assert [names_for(query, tool) for query in ("postcode", "sector", "urban", "zebra")] == [["t1"]] * 3 + [
        []
    ]


@pytest.mark.parametrize("symbol", ["C++", "C#", ".NET", "Go", "R"])
def test_symbols_find_their_own_tool(symbol):
    texts = ["C", "C++", "C#", ".NET", "Go", "R", "net income", "going concern", "R$ and R&D"]
    tools = [Tool(f"t{chr(97 + number)}x", f"Work with {text}") for number, text in enumerate(texts)]
    assert names_for(symbol, *tools) == [tools[texts.index(symbol)].name]


def test_boosts_alone_make_no_result():
    assert names_for("show zebras", prefer_names=["weather"]) == []
    assert names_for("payroll", Tool("t1", "Salaries", domains=("payroll",), is_core=True)) == []

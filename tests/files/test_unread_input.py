"""Whatever could change a result is read, or named in one warning. Harmless extras stay quiet."""

import gzip
import json
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui import load_catalog, load_gold, open_memory
from sotu_tui.discovery.readers import formats as catalog_formats
from sotu_tui.discovery.readers.listing import Listing
from sotu_tui.discovery.tool import Tool
from sotu_tui.errors import InputError
from sotu_tui.files import decoding
from sotu_tui.files.cells import parse_cell
from sotu_tui.files.documents import parse_document, repeated_keys
from sotu_tui.memory import formats as memory_formats
from sotu_tui.memory.lines import read_only
from sotu_tui.retrievers.base import Turn
from sotu_tui.retrievers.saved_run import load_run


@pytest.fixture
def saved(tmp_path):
    def save(content, name="input"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def run_warnings(path):
    load_run(path, warn=(found := []).append)
    return found


WARNINGS = {
    "gold": lambda path: load_gold(path).warnings,
    "catalog": lambda path: load_catalog(path).warnings,
    "memory": lambda path: open_memory(path).warnings,
    "run": run_warnings,
}
PAY = '{"query": "pay", "tool": "a"}'
TOOL = '{"name": "a", "description": "d"}'


@pytest.mark.parametrize(
    ("reader", "content", "named"),
    [
        (
            "gold",
            "question,Tool Name,expected\npay,a,b\nsend,c,d",
            "'Tool Name' is read, and 'expected' is not",
        ),
        ("gold", "query,prompt,tool\npay,pay the bill,a", "'prompt' is not"),
        ("gold", "query,tool,tool.1\npay,a,b", "'tool.1' is not read"),
        ("gold", "query,tool,corrected_tool\npay,a,b", "'corrected_tool' is not read"),
        ("gold", "query,tool,\npay,a,b", "'column 3' is not read"),
        ("gold", "query,tool,also_acceptable\npay,a,b", "If it means 'acceptable_tools'"),
        ("gold", "query,tool,Forbidden 2\npay,a,b", "If it means 'forbidden_tools'"),
        ("gold", "query,tool,skip\npay,a,yes", "'skip' is not read"),
        ("gold", "query,tool,label\npay,a,0\nsend,b,57", "'label' is not"),
        ("gold", "query,tool,predicted,correct\npay,a,b,false", "'correct' is not read"),
        ("gold", "query,candidate,label\npay,a,0", "'label' is read as the answer"),
        ("gold", "query,tool,correct\npay,a,yes\nsend,b,maybe", "line 3: 'correct' is neither"),
        ("gold", "query,tool,intent\npay,a,read\npay,b,write", "another intent"),
        ("gold", '{"query": "pay", "tool": "a", "chat_history": ["hi"]}', "go under 'history'"),
        ("gold", '{"query": "pay", "tool": "a", "Tool": "b"}', "is read, and"),
        ("gold", f'{PAY}\n{{"query": "x", "tool": "b", "tool": "c"}}', "'tool' (line 2)"),
        ("gold", f'{{"queries": [], "queries": [{PAY}]}}', "there twice"),
        ("gold", f'{{"queries": [{PAY}], "test": [{PAY}]}}', "'test' is not"),
        ("catalog", "name,function,description\na,b,d", "'function' is not"),
        ("catalog", '[{"name": "a", "description": "d", "description": "e"}]', "there twice"),
        ("catalog", f'{{"tools": [{TOOL}], "beta_tools": [{TOOL}]}}', "beta_tools"),
        ("catalog", f'[{{"description": "e", "function": {TOOL}}}]', "[0].description"),
        ("catalog", '[{"name": "a", "arguments": "x and y"}]', "Did you mean 'parameters'"),
        ("catalog", '[{"name": "a", "enabled": false}]', "disabled"),
        ("catalog", "name,description\na,café".encode("cp1252"), "Windows-1252 was assumed"),
        ("memory", '{"content": "a", "text": "b"}\n{"content": "c", "text": "d"}', "line 1 and 1 more"),
        ("memory", '{"content": "a", "content": "b"}', "there twice"),
        ("memory", '{"title": "a", "body": "b"}', "'body' is not read"),
        ("memory", "text,memory\na,b", "'text' is read, and 'memory' is not"),
        ("memory", '{"items": [{"content": "a"}], "memories": [{"content": "b"}]}', "'memories' is not"),
        ("run", '{"q1": {"a": 1}, "q1": {"b": 1}}', "there twice"),
        ("run", '{"id": 1, "query_id": "q1", "candidates": []}', "'query_id' is not"),
        ("run", '{"id": 1, "candidates": [{"name": "a", "rank": 2}, {"name": "b", "rank": 1}]}', "'rank'"),
        ("run", "q Q0 a 1 0.1 t\nq Q0 b 2 0.7 t", "Ranks and scores disagree"),
        ("run", "q Q0 a 1 0 t\nq Q0 b 2 0 t", "all equal"),
    ],
)
def test_what_is_left_unread_is_named_once(saved, reader, content, named):
    (warning,) = WARNINGS[reader](saved(content))
    assert named in warning


@pytest.mark.parametrize(
    ("reader", "content"),
    [
        ("gold", ",query,tool,notes,notes,author,reviewed,expected_args,split\n0,pay,a,x,y,me,no,{},dev"),
        ("gold", "query,tool,expected,tool2,skip,weight,correct\npay,a,a,,no,1,yes"),
        ("gold", '{"query": "a: \\u003a", "tool": "a", "tool": "a"}'),
        ("catalog", f'{{"tools": [{TOOL}], "prompts": [{TOOL}], "owner": "me"}}'),
        ("memory", '{"content": "a", "text": "a", "user_id": "u"}'),
        ("run", "q Q0 b 2 0.1 t\nq Q0 a 1 0.7 t\nr Q0 a 2 0.9 t"),
    ],
)
def test_harmless_extras_stay_quiet(saved, reader, content):
    assert not WARNINGS[reader](saved(content))


@pytest.mark.parametrize(
    ("column", "right", "wrong"),
    [
        ("label", 1, 0),
        ("Relevance", "1.0", "0.00E+00"),
        ("is_correct", True, False),
        ("verdict", "Right", "Wrong"),
    ],
)
@pytest.mark.parametrize("as_table", [True, False])
def test_an_answer_judged_wrong_is_not_right(saved, column, right, wrong, as_table):
    rows = [("query", "tool", column), ("pay", "b", wrong), ("pay", "a", right), ("send", "c", wrong)]
    table = "\n".join(",".join(map(str, row)) for row in rows)
    gold = load_gold(saved(table) if as_table else [dict(zip(rows[0], row, strict=True)) for row in rows[1:]])
    assert [(query.query, query.primary, query.acceptable) for query in gold] == [("pay", ("a",), ())]
    assert "judges the answer wrong" in gold.warnings[0]
    assert gold.warnings[1].endswith("left out: 1.")


@pytest.mark.parametrize("content", ["query,tool,grade\nq,b,1\nq,a,2", "q 0 b 1\nq 0 a 2"])
def test_grades_are_kept(saved, content):
    (query,) = load_gold(saved(content))
    assert (query.primary, query.acceptable, dict(query.grades)) == (("a",), ("b",), {"a": 2, "b": 1})


@pytest.mark.parametrize(
    "history",
    [
        "[{'role': 'user', 'content': \"\"it's due\"\"}, {'role': 'assistant', 'content': 'ok', 'x': None}]",
        "[{'role': 'user', 'content': \"\"it's due\"\"}\n {'role': 'assistant', 'content': 'ok'}]",
        "[('human', \"\"it's due\"\"), ('ai', 'ok')]",
    ],
)
def test_cells_as_pandas_writes_them(saved, history):
    first, second = load_gold(saved(f"query,tool,history\npay,['a' 'b'],\"{history}\"\nsend,c,nan"))
    assert (first.primary, first.history) == (("a", "b"), (Turn("user", "it's due"), Turn("assistant", "ok")))
    assert second.history == ()
    (tool,) = load_catalog(saved("name,description,aliases\na,d,\"['x, y', 'z']\"")).tools
    assert tool.aliases == ("x, y", "z")


_VALUES = st.recursive(
    st.none() | st.booleans() | st.text("a:'\"\\ {}\n", max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("b:' ", max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None)
@given(_VALUES, _VALUES)
def test_python_cells_read_back_and_a_repeated_key_is_always_found(first, second):
    assert parse_cell(repr([first, second])) == [first, second]
    text = f'[{{"k": {json.dumps(first)}, "k": {json.dumps(second)}}}]'
    assert list(repeated_keys(text, parse_document(text))) == ["k"] * (first != second)


def test_gzip_is_read_within_the_size_limit_and_never_written(saved, monkeypatch):
    assert load_gold(saved(gzip.compress(PAY.encode())))[0].primary == ("a",)
    memory = open_memory(path := saved(packed := gzip.compress(b'{"id": "m", "content": "tea"}\n')))
    assert memory.get("m").content == "tea"
    memory.add("skill", "coffee")
    assert path.read_bytes() == packed and "coffee" in path.with_name(f"{path.name}.sotu.json").read_text()
    monkeypatch.setattr(decoding, "MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        load_gold(saved(gzip.compress(b" " * 1001)))


def test_a_memory_in_a_guessed_encoding_is_never_converted(saved):
    line = '{"id": "m", "kind": "skill", "content": "pieniądze"}\n'.encode("cp1250")
    memory = open_memory(path := saved(line))
    assert "Windows-1252 was assumed" in memory.warnings[0]
    memory.delete(memory.add("skill", "tea").id)
    with pytest.raises(InputError, match="--encoding"):
        memory.edit("m", title="money")
    assert path.read_bytes() == line


def test_examples_and_saved_runs_warn_through_the_command(sotu, saved):
    saved(f"[{TOOL}]", "tools.json")
    saved("query,tool,expected\npay the bill,a,b", "examples.csv")
    assert (
        "'expected' is not"
        in sotu("discover", "pay", "--catalog", "tools.json", "--examples", "examples.csv").err
    )
    saved("q 0 a 1", "qrels")
    saved("q Q0 a 1 0.1 t\nq Q0 b 2 0.7 t", "run")
    assert "Ranks and scores disagree" in sotu("eval", "--gold", "qrels", "--run", "run").err


def test_the_encoding_is_named_by_flag_or_setting(sotu, saved):
    saved("name,description\npay,zwróć pieniądze".encode("cp1250"), "tools.csv")
    saved('[files]\ncatalog = "tools.csv"', "sotu.toml")
    show = ("catalog", "list", "--json")
    assert "Windows-1252 was assumed" in sotu(*show).err
    assert "not a legacy encoding" in sotu(*show, "--encoding", "nope", status=2).err
    by_flag = sotu(*show, "--encoding", "cp1250")
    saved('[files]\ncatalog = "tools.csv"\nencoding = "cp1250"', "sotu.toml")
    for named in (by_flag, sotu(*show)):
        assert ("zwróć pieniądze" in named.out, named.err) == (True, "")


def test_a_format_is_one_module_and_one_line_and_may_read_a_folder(saved, tmp_path, monkeypatch):
    def add_format(package, read):
        module = SimpleNamespace(recognises=lambda source: source.folder is not None, read=read)
        monkeypatch.setitem(sys.modules, f"{package.__name__}.notes", module)
        monkeypatch.setattr(package, "FORMATS", ("notes", *package.FORMATS))

    def notes(source):
        return [{"id": path.stem, "content": path.read_text()} for path in source.folder.glob("*.md")]

    saved("green tea", "tea.md")
    add_format(catalog_formats, lambda source: Listing(tools=[Tool(note["id"]) for note in notes(source)]))
    add_format(memory_formats, lambda source: read_only(notes(source), source))
    assert list(load_catalog(tmp_path).by_name) == ["tea"]
    assert open_memory(tmp_path).get("tea").content == "green tea"


@pytest.mark.parametrize(
    ("key", "yes", "no"), [("relevance", 2, 0), ("Correct", True, False), ("label", 1, -1)]
)
def test_a_listed_answer_that_is_judged_wrong_is_not_right(saved, key, yes, no):
    answers = [{"name": "a", key: yes}, {"name": "b", key: no}, {"name": "c"}]
    gold = load_gold(saved(json.dumps([{"query": "pay", "expected": answers}])))
    assert [query.primary for query in gold] == [("a", "c")]
    assert f"'{key}' judges an answer wrong" in gold.warnings[0]

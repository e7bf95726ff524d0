import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import derive_id
from sotu_tui.evaluation.gold_reader import load_gold
from sotu_tui.files import decoding
from sotu_tui.operations.labels import gold_file
from sotu_tui.operations.labels.saving import add_case, correct_labels, take_back, withdraw_labels
from sotu_tui.retrievers.base import Turn
from sotu_tui.subjects import Subject
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources

ROWS = [
    {"id": "a", "query": "pay the bill", "primary_expected_tools": ["pay"], "owner": {"team": "ap"}},
    {
        "id": "b",
        "query": "café menu",
        "primary_expected_tools": ["menu"],
        "acceptable_tools": ["eat", "list"],
    },
]
FILES = {
    "indented": json.dumps({"note": 1.50, "queries": ROWS, "tags": ["x"]}, indent=4).encode(),
    "one line": json.dumps(ROWS, separators=(",", ":")).encode(),
    "lines": "".join(json.dumps(row, ensure_ascii=False) + "\r\n" for row in ROWS).encode("utf-8-sig"),
    "decomposed": "id,query,tool\na,pay\u00a0it,pay\nb,cafe\u0301,menu\n".encode(),
    "single line": json.dumps(ROWS[1]).encode(),
    "csv": "ID,Query,Tool,Owner\na,pay the bill,pay,ap\nb,café menu,menu,".encode(),
    "excel": "My gold\r\nid;Question;Expected\r\na;pay the bill;pay\r\n\r\nb;café menu;menu\r\n".encode(
        "cp1252"
    ),
    "unicode text": "id\tquery\ttool\r\na\tpay the bill\tpay\r\nb\tcafé menu\tmenu\r\n".encode("utf-16"),
}


def gold_at(tmp_path, content):
    path = tmp_path / "gold.txt"
    path.write_bytes(content)
    return open_workspace(Sources(gold=path)), path


def by_id(path):
    return {query.id: query for query in load_gold(path)}


@pytest.mark.parametrize("shape", FILES)
@pytest.mark.parametrize("labels", [["eat"], ["eat", "order"], []])
def test_correcting_changes_that_case_alone(tmp_path, shape, labels):
    workspace, path = gold_at(tmp_path, FILES[shape])
    before = by_id(path)
    assert correct_labels(workspace, Subject.TOOLS, "b", labels).change == "corrected"
    after = by_id(path)
    corrected = after.pop("b")
    assert (list(corrected.primary), corrected.no_match) == (labels, not labels)
    assert not corrected.require_all_primary
    assert after == {key: query for key, query in before.items() if key != "b"}


@pytest.mark.parametrize("shape", ["indented", "one line", "lines", "csv", "excel", "unicode text"])
def test_correcting_and_correcting_back_gives_the_same_bytes(tmp_path, shape):
    workspace, path = gold_at(tmp_path, FILES[shape])
    correct_labels(workspace, Subject.TOOLS, "a", ["other"])
    assert path.read_bytes() != FILES[shape]
    correct_labels(workspace, Subject.TOOLS, "a", ["pay"])
    assert path.read_bytes() == FILES[shape]


@pytest.mark.parametrize("shape", FILES)
@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    text=st.text('=ab ,;"\n\t{[ی\u00a0\u200c\u2028é', min_size=1, max_size=12).filter(str.strip),
    labels=st.lists(st.sampled_from(["x", "y", "z"]), unique=True),
    history=st.sampled_from([(), (Turn("user", 'show "invoices", all'),)]),
)
def test_any_added_case_reads_back_beside_the_others(tmp_path, shape, text, labels, history):
    workspace, path = gold_at(tmp_path, FILES[shape])
    before = list(load_gold(path))
    if shape == "excel":  # Windows-1252 has no place for these, and the file keeps its encoding
        text = text.strip().translate(dict.fromkeys(map(ord, "ی\u200c\u2028"), "ç"))
    saved = add_case(workspace, Subject.TOOLS, text, labels, history=history, intent="read")
    *others, added = load_gold(path)
    assert others == before
    assert added == saved.query
    assert (added.query, list(added.primary), added.history) == (
        text.strip(),
        labels,
        history,
    )
    assert added.mode == "analyzer"


def test_a_table_without_ids_keeps_one_tool_to_a_row_and_its_other_columns(tmp_path):
    workspace, path = gold_at(tmp_path, b"Query,Tool,Note\npay,a,first\nsend,s,\npay,b,second\n")
    correct_labels(workspace, Subject.TOOLS, derive_id("pay"), ["c", "d", "e"])
    add_case(workspace, Subject.TOOLS, "=cmd()", ["s"])
    assert path.read_text() == (
        "Query,Tool,Note\npay,c,first\nsend,s,\npay,d,second\npay,e,second\n'=cmd(),s,\n"
    )


def test_a_list_of_required_tools_stays_required_only_where_it_was(tmp_path):
    rows = [{"query": "both", "tool": ["a", "b"]}, {"query": "one", "tool": ["a"]}]
    workspace, _ = gold_at(tmp_path, json.dumps(rows).encode())
    assert correct_labels(workspace, Subject.TOOLS, derive_id("both"), ["a", "c"]).query.require_all_primary
    assert not correct_labels(
        workspace, Subject.TOOLS, derive_id("one"), ["a", "c"]
    ).query.require_all_primary


def test_saving_a_known_query_adds_an_answer_and_never_a_conflicting_row(tmp_path):
    workspace, path = gold_at(tmp_path, FILES["indented"])
    assert add_case(workspace, Subject.TOOLS, "pay the bill", ["pay"]).change == "unchanged"
    assert add_case(workspace, Subject.TOOLS, "pay the bill", ["settle"]).query.primary == ("pay", "settle")
    with pytest.raises(InputError, match="gold case a already"):
        add_case(workspace, Subject.TOOLS, "pay the bill", [])
    assert len(load_gold(path)) == 2


def test_a_workspace_without_gold_gets_a_file_that_it_finds_again(tmp_path):
    (tmp_path / "sotu.toml").write_text("# mine\n")
    workspace = open_workspace(Sources(workspace=tmp_path))
    add_case(workspace, Subject.TOOLS, "pay", ["pay"])
    saved = add_case(workspace, Subject.MEMORY, "python work", ["m1"])
    reopened = open_workspace(Sources(workspace=tmp_path))
    assert [query.primary for query in load_gold(reopened.gold_path(Subject.TOOLS))] == [("pay",)]
    assert reopened.gold_path(Subject.MEMORY) == saved.path
    assert json.loads(saved.path.read_text())["queries"][0]["expected_memory_ids"] == ["m1"]
    assert stat.S_IMODE(saved.path.stat().st_mode) == 0o600
    assert "# mine" in (tmp_path / "sotu.toml").read_text()


def test_two_writers_lose_nothing(tmp_path):
    workspace, path = gold_at(tmp_path, FILES["csv"])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: add_case(workspace, Subject.TOOLS, f"query {number}", ["x"]), range(12)))
    assert len(load_gold(path)) == 14


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"b 0 doc 1\n", "only to gold files in JSON"),
        (b"- {id: b, query: q, tool: t}\n", "only to gold files in JSON"),
        (b'[{"id": "b", "query": "q", "tool": "t"},', "Not valid JSON"),
        (FILES["csv"], "cannot hold these labels"),
    ],
)
def test_what_cannot_be_written_is_refused_and_left_alone(tmp_path, content, message):
    workspace, path = gold_at(tmp_path, content)
    with pytest.raises(InputError, match=message):
        correct_labels(workspace, Subject.TOOLS, "b", ["one,name"])
    assert path.read_bytes() == content


def test_a_legacy_file_is_never_written_in_another_encoding(tmp_path):
    original = "query,tool\r\nzapłać rachunek,pay\r\n".encode("cp1250")
    gold = tmp_path / "gold.csv"
    gold.write_bytes(original)
    said = []
    workspace = open_workspace(Sources(gold=gold), notify=said.append)
    with pytest.raises(InputError, match=r"Nothing was written.*a guess.*'ś'.*--encoding"):
        add_case(workspace, Subject.TOOLS, "wyślij fakturę", ["send"])
    assert gold.read_bytes() == original
    add_case(workspace, Subject.TOOLS, "send it", ["send"])
    assert gold.read_bytes() == original + b"send it,send\r\n"
    assert sum("Windows-1252 was assumed" in text for text in said) == 1


def test_a_legacy_file_is_written_in_the_encoding_named_for_it(tmp_path, monkeypatch):
    monkeypatch.setitem(decoding._named_encodings, "flag", "cp1250")
    workspace, path = gold_at(tmp_path, "query,tool\nzapłać rachunek,pay\n".encode("cp1250"))
    add_case(workspace, Subject.TOOLS, "wyślij fakturę", ["send"])
    assert path.read_text("cp1250") == "query,tool\nzapłać rachunek,pay\nwyślij fakturę,send\n"


def test_a_sheet_of_judgements_keeps_its_rejections_and_marks_new_answers_right(tmp_path):
    workspace, path = gold_at(tmp_path, b"query,tool,correct\npay,a,yes\npay,b,no\npay,c,no\n")
    correct_labels(workspace, Subject.TOOLS, derive_id("pay"), ["d"])
    assert path.read_text() == "query,tool,correct\npay,d,yes\npay,b,no\npay,c,no\n"
    add_case(workspace, Subject.TOOLS, "pay", ["c"])
    add_case(workspace, Subject.TOOLS, "send", ["s"])
    assert path.read_text() == "query,tool,correct\npay,d,yes\npay,b,no\npay,c,yes\nsend,s,yes\n"
    assert [query.primary for query in load_gold(path)] == [("d", "c"), ("s",)]


@pytest.mark.parametrize("shape", FILES)
def test_taking_saves_back_gives_the_same_cases(tmp_path, shape):
    workspace, path = gold_at(tmp_path, FILES[shape])
    before = list(load_gold(path))
    saves = [
        add_case(workspace, Subject.TOOLS, "new", ["x", "y"]),
        correct_labels(workspace, Subject.TOOLS, "b", ["other"]),
        withdraw_labels(workspace, Subject.TOOLS, derive_id("new"), ["x", "y"]),
    ]
    assert [saved.change for saved in saves] == ["added", "corrected", "removed"]
    for saved in reversed(saves):
        take_back(workspace, Subject.TOOLS, saved)
    assert list(load_gold(path)) == before


@pytest.mark.parametrize("shape", FILES)
def test_every_format_records_the_sampling_order_and_the_reviewer(tmp_path, shape):
    workspace, path = gold_at(tmp_path, FILES[shape])
    add_case(workspace, Subject.TOOLS, "new", ["x"], sampling="random", reviewer="ana", source="log")
    added = load_gold(path)[-1]
    assert (added.slice_value("sampling"), added.reviewer, added.source) == ("random", "ana", "log")


def test_a_case_that_someone_changed_is_not_taken_back(tmp_path):
    workspace, path = gold_at(tmp_path, FILES["csv"])
    saved = add_case(workspace, Subject.TOOLS, "new", ["x"])
    correct_labels(workspace, Subject.TOOLS, saved.query.id, ["y"])
    with pytest.raises(InputError, match="has changed since"):
        take_back(workspace, Subject.TOOLS, saved)
    assert load_gold(path)[-1].primary == ("y",)


LONG = [{"query": f"query {number}", "tool": f"tool{number}"} for number in range(150)]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"queries": LONG, "note": "end"}, indent=2),
        json.dumps(LONG),
        "".join(json.dumps(row) + "\n\n" for row in LONG),
        "Title\nquery;tool\n" + "".join(f'"{row["query"]}\nmore";{row["tool"]}\n' for row in LONG),
    ],
    ids=["indented", "one line", "lines", "table"],
)
def test_a_long_file_is_read_once_however_many_cases_are_added(tmp_path, monkeypatch, content):
    workspace, path = gold_at(tmp_path, content.encode())
    before, sizes, parse = list(load_gold(path)), [], gold_file.parse_gold
    monkeypatch.setattr(gold_file, "parse_gold", lambda text, path: sizes.append(len(text)) or parse(text))
    saves = [add_case(workspace, Subject.TOOLS, f'new "{number}"\nline', ["x"]) for number in range(5)]
    assert sum(size >= len(content) for size in sizes) == 1
    assert list(load_gold(path)) == before + [saved.query for saved in saves]
    assert add_case(workspace, Subject.TOOLS, 'new "2"\nline', ["x"]).change == "unchanged"
    for saved in (saves[2], saves[0], saves[1], saves[4], saves[3]):
        take_back(workspace, Subject.TOOLS, saved)
    assert path.read_text() == content

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui import InputError, evaluate, load_gold
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.gold_fields import FIELDS
from sotu_tui.evaluation.gold_reader import parse_gold
from sotu_tui.evaluation.split import is_held_out
from sotu_tui.retrievers.base import Turn

ROWS = [{"query": "formação, já", "tool": "train"}, {"query": "pay", "tool": "pay_bill"}]
SAME_GOLD = {
    "wrapped": json.dumps({"queries": ROWS}).encode(),
    "list": json.dumps(ROWS).encode("utf-16"),
    "lines": "\r\n\r\n".join(map(json.dumps, ROWS)).encode("utf-8-sig"),
    "other keys": json.dumps(
        [{"Question": "formação, já", "expectedTools": ["train"]}, {"query": "pay", "tool": ["pay_bill"]}]
    ).encode(),
    "yaml": "queries:\n- {query: 'formação, já', tool: train}\n- {query: pay, tool: pay_bill}".encode(),
    "csv": 'Query,Tool\n"formação, já",train\npay,pay_bill\n'.encode(),
    "tsv": "tool_name\tprompt\ntrain\tformação, já\npay_bill\tpay".encode(),
    "excel": "Gold set;\r\n;\r\nPERGUNTA;Ferramenta\r\nformação, já;train\r\n;\r\npay; pay_bill \r\n".encode(
        "cp1252"
    ),
    "classifier": 'text,intent\n"formação, já",train\npay,pay_bill\n'.encode(),
}


@pytest.mark.parametrize("shape", SAME_GOLD)
def test_every_shape_reads_the_same(tmp_path, shape):
    (tmp_path / "gold").write_bytes(SAME_GOLD[shape])
    gold = load_gold(tmp_path / "gold")
    assert [(query.query, query.primary) for query in gold] == [
        ("formação, já", ("train",)),
        ("pay", ("pay_bill",)),
    ]
    assert gold.queries == load_gold(ROWS).queries
    assert ["Windows-1252 was assumed" in warning for warning in gold.warnings] == [True] * (shape == "excel")


def test_every_field_survives_writing_and_reading():
    query = GoldQuery(
        "7",
        "delete it",
        ("a", "b"),
        ("c",),
        True,
        False,
        (Turn("user", "show 4"),),
        "delete",
        "complex",
        "x",
        "y",
        "z",
        "v",
        "w",
    )
    assert load_gold([query.to_dict()]).queries == [query]
    assert load_gold([query.to_dict(expected_key="expected_memory_ids")]).subject == "memory"


def test_cells_hold_lists_flags_and_history():
    both, either = parse_gold(
        "query,tools,require all,history\n"
        'both,a | b,Yes,"[{""role"": ""user"", ""content"": ""hi""}]"\n'
        "or,\"['a', 'b']\",FALSE,\n"
    )
    assert (both.primary, both.require_all_primary, both.history) == (("a", "b"), True, (Turn("user", "hi"),))
    assert (either.primary, either.require_all_primary) == (("a", "b"), False)


def test_a_list_under_tool_requires_them_all():
    listed, labelled = load_gold(
        [{"query": "x", "tool": ["a", "b"]}, {"query": "y", "primary_expected_tools": ["a", "b"]}]
    )
    assert (listed.require_all_primary, labelled.require_all_primary) == (True, False)


def test_repeats_with_no_id_merge_with_either_tool_right():
    gold = parse_gold("query,tool\npay it,a\nother,c\npay\u00a0it,b\n")
    merged = gold.queries[0]
    assert (len(gold), merged.primary, merged.require_all_primary) == (2, ("a", "b"), False)
    assert gold.rows[merged.id] == [2, 4]


def test_repeats_that_differ_in_history_or_need_stay_apart():
    rows = [
        {"query": "x", "tool": "a"},
        {"query": "x", "tool": "b", "history": [{"role": "user", "content": "earlier"}]},
        {"query": "x", "no_match": True},
        {"query": "x", "tool": ["c", "d"]},
    ]
    assert len({query.id for query in load_gold(rows)}) == 4


def test_qrels_make_the_top_grade_primary():
    first, second = parse_gold("1 0 a 3\n1 0 b 1\n1 0 c 0\n1 0 d 3\n2\t0\te\t-1\n")
    assert (first.id, first.primary, first.acceptable) == ("1", ("a", "d"), ("b",))
    assert second.no_match
    assert parse_gold("query-id\tcorpus-id\tscore\n1\ta\t1\n").queries[0].primary == ("a",)


def test_qrels_cannot_be_ranked_live():
    with pytest.raises(InputError, match="no query text"):
        evaluate(lambda query: [], parse_gold("1 0 a 1\n"))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("query,tool\nhello,\nhi,\n", "line 2 and 1 more: No tool is expected"),
        ('[{"query": "x", "tool": "a", "intent": "raed"}]', "Did you mean 'read'?"),
        ('[{"query": "x", "tool": "a", "catgory": "b"}]', "Did you mean 'category'?"),
    ],
)
def test_a_doubtful_reading_is_never_silent(text, warning):
    assert warning in parse_gold(text).warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"queries": []}', "no gold queries"),
        ('{"queries": [{"tool": "a"}]}', "queries[0].query: The query is missing"),
        ('{"query": "a", "tool": "a"}\n{"query": "b"}', "line 2: The query has no expected tool"),
        ('[{"query": "a", "primary_expected_tols": ["a"]}]', "Did you mean 'primary_expected_tools'"),
        ('[{"query": "a", "tool": "a", "no_match": true}]', "cannot expect a tool"),
        ('[{"query": "a", "tool": "a", "no_match": "perhaps"}]', "neither true nor false"),
        ('[{"query": "a", "tool": "a", "history": [4]}]', "[0].history"),
        ('[{"id": 1, "query": "a", "tool": "a"}, {"id": "1", "query": "b", "tool": "a"}]', "used twice"),
        (json.dumps([{"query": "a" * 100_001, "tool": "a"}]), "limit of 100,000"),
        ('{"format_version": 2, "queries": []}', "Upgrade"),
        ('{"tools": [{"name": "a"}]}', "a tool catalog"),
        ('[{"name": "a", "description": "b"}]', "Give a catalog to --catalog"),
        ('```json\n[\n{"query": "a",}]\n```', "line 3: Not valid JSON"),
        ("a,b\n1,2\n", "no header row"),
        ("1 0 a 1\n1 0 b\n", "line 2: This is not a line of TREC qrels"),
        ("1 0 a 1\n1 0 a 2\n", "two grades"),
        ("1 Q0 a 1 2.5 tag\n", "--run"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_gold_gets_a_message(text, message):
    with pytest.raises(InputError) as refusal:
        parse_gold(text, path="gold")
    assert str(refusal.value).startswith("gold")
    assert message in str(refusal.value)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "role", "content"]), inner)
    ),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(st.sampled_from(list(FIELDS)), VALUES, max_size=3))
def test_any_value_in_any_field_is_read_or_refused(fields):
    with suppress(InputError):
        (query,) = parse_gold(json.dumps([{"query": "q", "tool": "a"} | fields]))
        assert query.query and query.no_match != bool(query.primary)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from([json.dumps(ROWS), SAME_GOLD["csv"].decode(), "1 0 a 1\n2 0 b 2\n"]),
    st.integers(0, 90),
    st.text(max_size=3),
    st.integers(0, 4),
)
def test_damaged_text_is_read_or_refused(text, place, noise, lost):
    with suppress(InputError):
        assert all(query.id for query in parse_gold(text[:place] + noise + text[place + lost :]))


def test_the_split_depends_on_the_text_alone():
    queries = [GoldQuery(str(number), f"query {number}", ("a",)) for number in range(1000)]
    held_out = list(filter(is_held_out, queries))
    assert 260 < len(held_out) < 340
    assert all(is_held_out(GoldQuery("new", f" {query.query.upper()}?", ("b",))) for query in held_out)


def test_ids_and_the_split_never_change_between_releases():
    queries = load_gold([{"query": f"query {number}", "tool": "a"} for number in range(10)]).queries
    assert queries[0].id == "q-85d242f7c3"
    assert [number for number, query in enumerate(queries) if is_held_out(query)] == [3, 4, 7, 8]


@pytest.mark.parametrize(
    "text",
    [
        '```json\n[{"id": "1", "query": "pay", "tool": "a"}]\n```\n',
        '// mine\n{"id": "1", "query": "pay", "tool": "a"}',
        "```yaml\n- id: 1\n  query: pay\n  tool: a\n```",
        "```csv\r\nid,query,tool\r\n1,pay,a\r\n```\r\n",
        "| id | query | tool |\n|---|:---|---:|\n| 1 | pay | a |\n",
        "```\n1 0 a 1\n```",
    ],
)
def test_gold_pasted_from_markdown_reads_as_the_clean_file(text):
    assert [(query.id, query.primary) for query in parse_gold(text)] == [("1", ("a",))]


def test_history_may_be_as_chat_apis_log_it():
    history = [
        {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "the invoice"}]},
        {"role": "assistant", "tool_calls": []},
    ]
    (query,) = load_gold([{"query": "pay it", "tool": "a", "history": history}])
    assert [turn.content for turn in query.history] == ["the invoice", ""]


def test_a_part_of_a_gold_set_is_a_gold_set():
    gold = load_gold([{"query": text, "tool": "a"} for text in ("one", "two", "three")])
    assert [query.query for query in load_gold(gold[1:])] == ["two", "three"]


def test_too_many_queries_are_refused_before_the_file_is_parsed():
    with pytest.raises(InputError, match="limit of 1,000,000"):
        parse_gold("[" + '{"query":"a"},' * 1_000_001 + "torn")

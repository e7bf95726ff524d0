import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui.errors import InputError
from sotu_tui.files.documents import check_format_version, parse_document
from sotu_tui.files.limits import RowLimit

words = st.text(alphabet='ab[]{}"\\:,- #é', max_size=6)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-99, 99) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(values)
def test_json_json_lines_and_yaml_give_the_same_value(value):
    record = {"key": value}
    assert parse_document(json.dumps(record, indent=1)).value == record
    assert parse_document(f"{json.dumps(record)}\r\n\r\n" * 2).value == [record, record]
    assert parse_document(yaml.safe_dump(record)).value == record


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(alphabet='{}[]":,\n\r -&*<?!|a1\0', max_size=30))
def test_damaged_text_raises_nothing_but_input_error(text):
    with suppress(InputError):
        assert parse_document(text).syntax in ("json", "jsonl", "yaml")


def test_json_lines_keep_their_line_numbers_and_their_separators():
    document = parse_document('{"a": "x\u2028y"}\n\n{"a": NaN}\n')
    assert document.value == [{"a": "x\u2028y"}, {"a": None}]
    assert document.lines == (1, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n "a": 1,\n}', "Remove the comma"),
        ('{\n // why\n "a": 1}', "line 2: .*Remove the comment"),
        ("{'a': 1}", "double quotes"),
        ('{\n "a": [1,', "stops short"),
        ('{"a": 1}\n{"a": 2}\n{"a": \n', "line 3"),
        ('{"a": \n{"a": 2}\n{"a": 3}', "line 1"),
        ("a: 1\na: 2", "line 2: .*'a' is repeated"),
        ("a: &x [*x]", "no finished anchor"),
    ],
)
def test_faults_are_named_with_their_line_and_mend(text, message):
    with pytest.raises(InputError, match=message):
        parse_document(text)


@pytest.mark.parametrize("prefix", ["", "a: "])
@pytest.mark.parametrize("depth", [201, 100_000])
def test_nesting_is_limited(prefix, depth):
    assert parse_document(prefix + "[" * 199 + '"[[[[\\""' + "]" * 199).value
    with pytest.raises(InputError, match="limit of 200"):
        parse_document(prefix + "[" * depth + "]" * depth)


def test_yaml_aliases_merge_but_cannot_explode():
    assert parse_document("a: &a {x: no, y: 2024-01-01}\nb: {<<: *a, y: 1.5}").value == {
        "a": {"x": "no", "y": "2024-01-01"},
        "b": {"x": "no", "y": 1.5},
    }
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]" for n in range(1, 12)]
    with pytest.raises(InputError, match="aliases expand past the limit"):
        parse_document("\n".join(["l0: &l0 x", *levels]))


def test_a_newer_format_is_refused():
    assert check_format_version({}, 1) == 1
    with pytest.raises(InputError, match=r"format version 2.*Upgrade"):
        check_format_version({"format_version": 2}, 1)


@pytest.mark.parametrize("wrapping", ["```json\n%s\n```\n", "// exported\r\n%s", "# exported\n%s"])
def test_pasted_json_reads_without_its_wrapping(wrapping):
    document = parse_document(wrapping % '{"a": 1}\n{"a": 2}')
    assert (document.value, document.lines) == ([{"a": 1}, {"a": 2}], (2, 3))


def test_lines_past_a_limit_are_refused_before_they_are_read():
    limit = RowLimit(2, "rows")
    assert parse_document("{}\n\n\n{}\n", limit=limit).lines == (1, 4)
    assert parse_document("[\n1,\n2\n]\n", limit=limit).value == [1, 2]
    with pytest.raises(InputError, match="number of rows is over the limit of 2"):
        parse_document("{}\n{torn\n{}", limit=limit)

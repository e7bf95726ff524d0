import pytest

from sotu_tui.feedback.cells import BadValue, count


@pytest.mark.parametrize(
    ("cell", "expected"), [("3", 3), ("10", 10), ("2,0", 2), ("1.00E+00", 1), ("n/a", 0)]
)
def test_a_count_as_a_spreadsheet_writes_it(cell, expected):
    assert count(cell) == expected


@pytest.mark.parametrize("cell", ["1.5", "1.2E+01", "-1", "many"])
def test_what_is_no_plain_count_is_refused_as_one(cell):
    with pytest.raises(BadValue) as refusal:
        count(cell)
    assert "is not a count" in refusal.value.problem

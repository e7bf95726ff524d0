import pytest

from sotu_tui.feedback.cells import BadValue, count, moment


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


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("25 Mar 2026", "2026-03-25T00:00:00"),
        ("4-Mar-26", "2026-03-04T00:00:00"),
        ("Sept. 3rd, 2026 at 2:30\u202fPM", "2026-09-03T14:30:00"),
        ("Wednesday, March 25, 2026 12:05 am", "2026-03-25T00:05:00"),
        ("Wed, 25 Mar 2026 14:30:00 +0100", "2026-03-25T13:30:00"),
        ("Wed Mar 25 2026 14:30:00 GMT-0300", "2026-03-25T17:30:00"),
        ("2026-03-25T14:30:00+01:00", "2026-03-25T13:30:00"),
        (46106, "2026-03-25T00:00:00"),
        ("46106,604166667", "2026-03-25T14:30:00"),
    ],
)
def test_a_date_in_words_or_as_a_spreadsheets_serial_number(cell, expected):
    assert moment(cell).startswith(expected)


@pytest.mark.parametrize("cell", ["31 Feb 2026", "25 Mar", "25 Mar 14:30", "3 Marks 2026", "2026", "12345"])
def test_what_names_no_day_is_refused(cell):
    with pytest.raises(BadValue):
        moment(cell)

import pytest

from sotu_tui.operations.fixing.effect import Effect, Tally


def tally(fixed, broken):
    return Tally(20, fixed, broken, *[0.5, 0.5 + (fixed - broken) / 20] * 2)


@pytest.mark.parametrize(
    ("tuning", "held_out", "is_gain"),
    [
        ((3, 0), (1, 0), True),
        ((3, 0), (1, 1), True),
        ((5, 0), (0, 1), False),  # better overall, but worse on the only fair test
        ((1, 1), (0, 0), False),
        ((0, 3), (1, 0), False),
    ],
)
def test_a_gain_is_better_overall_and_no_worse_on_held_out_queries(tuning, held_out, is_gain):
    overall = tally(tuning[0] + held_out[0], tuning[1] + held_out[1])
    effect = Effect((), 5, tally(*tuning), tally(*held_out), overall, tally(*held_out), [], [])
    assert effect.is_gain is is_gain

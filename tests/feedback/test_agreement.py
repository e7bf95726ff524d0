import random

import krippendorff
import numpy as np
import pytest

from sotu_tui.feedback.agreement import measure_agreement
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.exchange import export_bytes
from sotu_tui.feedback.labels import RATINGS, Label
from sotu_tui.feedback.summary import summarise
from tests.support.runs import import_file, store_in


def random_votes(seed, reviewers, items):
    """A row for each reviewer, with gaps."""
    chance = random.Random(seed)
    truth = chance.choices(range(3), [5, 1, 3], k=items)
    return np.array(
        [
            [chance.choices([true, chance.randrange(3), np.nan], [6, 3, 2])[0] for true in truth]
            for _ in range(reviewers)
        ]
    )


def agreement_of(votes):
    return measure_agreement(
        Label(f"{who}-{item}", f"r{item}", "", "", RATINGS[int(vote)], reviewer=f"p{who}")
        for (who, item), vote in np.ndenumerate(votes)
        if not np.isnan(vote)
    )


@pytest.mark.parametrize("seed", range(12))
def test_alpha_is_that_of_an_independent_implementation(seed):
    votes = random_votes(seed, 2 + seed % 4, 15 + 7 * seed)
    found = agreement_of(votes)
    assert found.alpha == pytest.approx(krippendorff.alpha(votes, level_of_measurement="ordinal"))
    assert found.nominal_alpha == pytest.approx(krippendorff.alpha(votes, level_of_measurement="nominal"))


def test_the_interval_is_that_of_a_plain_bootstrap():
    votes = random_votes(1, 3, 80)
    votes = votes[:, (~np.isnan(votes)).sum(axis=0) > 1]
    draws = np.random.default_rng(5).integers(votes.shape[1], size=(1000, votes.shape[1]))
    alphas = [krippendorff.alpha(votes[:, draw], level_of_measurement="ordinal") for draw in draws]
    assert agreement_of(votes).interval == pytest.approx(np.percentile(alphas, [2.5, 97.5]), abs=0.03)


def test_alpha_is_undefined_without_shared_items_or_any_variation():
    assert agreement_of(np.array([[0.0, 2]])).alpha is None
    assert "undefined" in agreement_of(np.zeros((2, 4))).describe()[0]


def test_a_reviewer_who_rates_again_has_one_vote_however_the_name_is_typed():
    given = [("Bo", "not_useful"), ("BO", "useful"), ("Al", "useful")]
    found = measure_agreement(Label(who, "r", "", "", rating, reviewer=who) for who, rating in given)
    assert (found.reviewers, found.disagreements) == (["Al", "Bo"], [])


def test_settling_leaves_one_decision_and_keeps_the_votes(tmp_path):
    book = LabelBook(store_in(tmp_path))
    (tmp_path / "in.csv").write_text("run_id,rating,reviewer\nr,good,a\nr,good,b\nr,bad,c\ns,good,a\n")
    import_file(book, tmp_path / "in.csv")
    votes = book.live()
    before = measure_agreement(votes)
    assert [(pair.reviewers, pair.disagreed) for pair in before.pairs][::2] == [
        (("a", "c"), 1),
        (("a", "b"), 0),
    ]

    def counted(book):
        rate = summarise(book.database).overall.usefulness_rate
        return rate.count, rate.n

    book.confirm(votes[0].feedback_id)
    assert counted(book) == (2, 2)
    other_side = book.confirm(votes[2].feedback_id)
    assert counted(book) == (1, 2)
    book.amend(votes[3].feedback_id, rating="not_useful")
    assert counted(book) == (0, 2)
    assert [(one.reviewer, one.rating) for one in book.live() if not one.is_final] == [
        (one.reviewer, one.rating) for one in votes
    ]
    assert not any(one.second_look for one in book.live())
    after = measure_agreement(book.live())
    assert (after.alpha, after.disagreements[0].final) == (before.alpha, "not_useful")

    (tmp_path / "out.csv").write_bytes(export_bytes(book.live(), "csv"))
    elsewhere = LabelBook(store_in(tmp_path / "elsewhere"))
    import_file(elsewhere, tmp_path / "out.csv")
    assert elsewhere.live() == book.live()
    book.undo(other_side)
    assert counted(book) == (1, 2)

import json
import random
from pathlib import Path

import pytest

from sotu_tui import InputError
from sotu_tui.evaluation.calibration import Calibrator
from sotu_tui.evaluation.outcomes import Outcome
from sotu_tui.retrievers.base import Ranking, Request
from sotu_tui.retrievers.confidence import CalibratedRetriever, Calibration
from tests.support.evaluation import Scripted, gold_query, report_with_hits, scripted_report

STORED = Path(__file__).parents[1] / "formats" / "v1" / "calibration.json"


def answer(top, coverage):
    return Ranking(["first", "second"], [top, top / 2], {"coverage": coverage})


def simulated(count):
    """The first candidate is right as often as its coverage says, and no-match queries score low."""
    chance = random.Random(1)
    for number in range(count):
        coverage = chance.uniform(0.2, 0.9)
        if number % 5:
            label = "first" if chance.random() < coverage else "second"
            yield gold_query(f"q{number}", label), answer(chance.uniform(2, 9), coverage)
        else:
            yield gold_query(f"q{number}", no_match=True), answer(chance.uniform(0.2, 2), coverage)


def calibrator_of(pairs):
    return Calibrator([Outcome(query, {15: ranking}) for query, ranking in pairs], 15)


def test_brier_and_ece_are_those_of_the_cases():
    report = scripted_report(list(simulated(1500)))
    pairs = [(case.confidence, case.returned_top[0] in case.expected) for case in report.cases]
    errors = [0.0] * 10
    for confidence, right in pairs:
        errors[min(int(confidence * 10), 9)] += confidence - right
    calibration = report["calibration"]

    assert calibration["brier"] == pytest.approx(
        sum((said - right) ** 2 for said, right in pairs) / 1500, abs=1e-5
    )
    assert calibration["ece"] == pytest.approx(sum(map(abs, errors)) / 1500, abs=1e-5)
    assert calibration["ece"] < 0.05
    assert calibration["brier"] < 0.8 * calibration["constant_brier"]


def test_a_query_never_teaches_its_own_confidence():
    pairs = list(simulated(60))
    relabelled = [(gold_query("q0", "first"), pairs[0][1]), *pairs[1:]]
    before, after = calibrator_of(pairs).confidences, calibrator_of(relabelled).confidences
    assert before[0] == after[0]
    assert (before != after).any()


def test_the_threshold_keeps_to_its_share_of_wrong_flags():
    calibrator = calibrator_of(simulated(500))
    effect = calibrator.effect_of(calibrator.threshold_for(0.05))
    assert 0.04 <= effect["real_flagged"] <= 0.05
    assert effect["no_match_caught"] > 0.7
    assert effect["success_if_emptied"] == pytest.approx(1 - effect["real_flagged"])


def test_a_fit_recovers_the_true_chance_and_survives_saving():
    fitted = calibrator_of(simulated(8000)).fit(threshold=0.2, retriever="scripted")
    calibration = Calibration.from_dict(json.loads(json.dumps(fitted.to_dict())))

    assert calibration == fitted
    assert calibration.apply(answer(6, 0.7)).confidence == pytest.approx(0.7, abs=0.05)
    flags = [
        calibration.apply(ranking).low_confidence
        for ranking in (answer(6, 0.7), answer(0.5, 0.7), Ranking([]))
    ]
    assert flags == [False, True, True]


def test_confidence_does_not_depend_on_k():
    class Cutting(Scripted):
        def rank(self, request):
            return Ranking(["a", "b"][: request.k], [5.0, 4.9][: request.k])

    retriever = CalibratedRetriever(Cutting({}), Calibration.from_dict(json.loads(STORED.read_text())))
    one, many = retriever.rank(Request("q", 1)), retriever.rank(Request("q", 9))
    assert (one.names, one.confidence) == (["a"], many.confidence)


@pytest.mark.parametrize(
    ("hits", "low", "high"), [([True] * 40, 0.9, 1), ([False] * 40, 0, 0.1), ([True, False] * 50, 0.35, 0.65)]
)
def test_without_scores_confidence_is_the_base_rate(hits, low, high):
    assert all(low < case.confidence < high for case in report_with_hits(hits).cases)


def test_too_few_queries_have_no_confidence():
    report = report_with_hits([True] * 19)
    assert (report["calibration"]["ece"], report.cases[0].confidence) == (None, None)


def test_the_stored_format_still_opens_whole():
    data = json.loads(STORED.read_text())
    assert Calibration.from_dict(data).to_dict() == data
    for damage, message in (
        ({"format_version": 2}, "Upgrade"),
        ({"threshold": 7}, "threshold"),
        ({"answerable": 1}, "answerable"),
    ):
        with pytest.raises(InputError, match=message):
            Calibration.from_dict(data | damage)

import json
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import pytest

from sotu_tui.career.tasks.context import open_fixture
from sotu_tui.career.tasks.demo import demo_runs
from sotu_tui.career.tasks.registry import career_tasks
from sotu_tui.errors import InputError
from sotu_tui.files.bundled import bundled_path
from sotu_tui.tasks.bench import tables
from sotu_tui.tasks.bench.cases import load_cases
from sotu_tui.tasks.bench.running import run_bench
from sotu_tui.tasks.inputs import read_input
from sotu_tui.tasks.providers.base import ProviderError
from tests.support.model_server import answer
from tests.support.tasks import NO_WAITING, Scripted

SAMPLES = Path(__file__).parents[1] / "formats" / "v1" / "tasks"


@pytest.fixture(scope="module")
def cases():
    """The short cases, which were written together with the rules and exercise every scenario."""
    return load_cases(career_tasks(), open_fixture, [bundled_path("evals/tasks/golden")])


@pytest.fixture(scope="module")
def report(cases):
    return run_bench(cases)


def of_task(cases, task_id):
    return [case for case in cases if case.task.id == task_id]


def write_case(folder, number=1, **labels):
    case = {
        "case_id": f"c{number}",
        "task_id": "resume_extraction",
        "input": {"resume_text": "Skilled in welding."},
    }
    (folder / f"{number}.json").write_text(json.dumps(case | labels))


def without_latency(value):
    if isinstance(value, dict):
        return {key: without_latency(inner) for key, inner in value.items() if key != "latency_ms"}
    return [without_latency(inner) for inner in value] if isinstance(value, list) else value


def test_each_of_the_sixteen_tasks_has_four_cases(cases):
    counts = Counter(case.task.id for case in cases)
    assert (len(counts), min(counts.values())) == (16, 4)


def test_each_task_has_full_length_cases_in_both_languages():
    folder = bundled_path("evals/tasks/full")
    languages = {}
    for path, case in (
        (path, *load_cases(career_tasks(), open_fixture, [path])) for path in folder.glob("*/*")
    ):
        stored = json.loads(path.read_text(encoding="utf-8"))
        lengths = [len(source.text) for source in case.given.sources]
        assert sum(lengths) >= 1500, path
        assert max(lengths) <= 5000, path
        assert case.labels.split, path
        assert case.labels.complete_fields, path
        assert "model-labelled" in stored["tags"], path
        assert read_input(case.task, path) == case.given
        languages.setdefault(case.task.id, set()).add(stored["language"])
    assert list(languages.values()) == [{"en", "pt-BR"}] * 16


@pytest.mark.parametrize(
    ("labels", "surplus", "precision"),
    [
        ({"expected_fields": {"skills": "welding"}}, [], None),
        ({"expected_fields": {"skills": "welding"}, "complete_fields": "skills"}, ["skills: rigging"], 0.5),
        ({"complete_fields": "skills", "acceptable_values": {"skills": ["welding", "rigging"]}}, [], 1),
        ({"complete_fields": "skills"}, ["skills: welding", "skills: rigging"], 0),
        ({"expected_fields": {"headline": "Diver"}}, ["headline: Welder"], 0),
    ],
)
def test_surplus_and_wrong_values_fail_a_case(tmp_path, labels, surplus, precision):
    write_case(tmp_path, input={"resume_text": "Welder. Skilled in welding and rigging."}, **labels)
    claims = [("skills", "welding"), ("skills", "rigging"), ("headline", "Welder")]
    provider = Scripted(answer(*((field, text, "s1", "") for field, text in claims)))
    [run] = run_bench(load_cases(career_tasks(), open_fixture, [tmp_path]), provider).to_dict()["cases"]
    assert (run["surplus"], run["metrics"]["value_precision"]) == (surplus, precision)
    assert run["metrics"]["pass_rate"] == (not surplus)


def test_a_copied_passage_is_no_right_value(tmp_path):
    text = "Welder on bridges, ships, cranes, tanks, pipelines, towers, silos, barges, gates, rails, docks"
    write_case(
        tmp_path,
        input={"resume_text": text},
        expected_fields={"headline": "Welder"},
        complete_fields="headline",
    )
    provider = Scripted(answer(("headline", text, "s1", "")))
    overall = run_bench(load_cases(career_tasks(), open_fixture, [tmp_path]), provider).overall()
    assert (overall["field_accuracy"], overall["value_precision"], overall["pass_rate"]) == (1, 0, 0)


def test_each_split_is_reported_apart(tmp_path):
    write_case(tmp_path, 1, split="development", expected_fields={"skills": "welding"})
    write_case(tmp_path, 2, split="unseen", expected_fields={"skills": "diving"})
    write_case(tmp_path, 3, expected_fields={"skills": "welding"})
    report = run_bench(load_cases(career_tasks(), open_fixture, [tmp_path]))
    splits = report.to_dict()["by_split"]
    passed = {name: split["by_task"]["resume_extraction"]["pass_rate"] for name, split in splits.items()}
    assert passed == {"development": 1, "none": 1, "unseen": 0}
    assert [row[1] for row in tables.task_table(report)[1]] == ["development", "none", "unseen"] * 2


def test_the_fallbacks_hold_their_level_and_assert_nothing_forbidden(report):
    overall = report.overall()
    assert (overall["schema_valid_rate"], overall["unsupported_claim_rate"]) == (1, 0)
    assert overall["pass_rate"] >= 0.9
    assert [run.forbidden for run in report.runs if run.forbidden] == []


def test_each_scenario_really_adds_its_context(report):
    a, b, c, d = report.scenarios().values()
    assert a["usefulness"] < b["usefulness"] < c["usefulness"] == d["usefulness"]
    assert a["input_tokens"] < b["input_tokens"] < c["input_tokens"] < d["input_tokens"]
    for run in report.runs:
        assert any(not source.confirmed for source in run.result.sources) == (run.result.scenario == "D")


def test_two_runs_give_the_same_report(cases):
    first, second = (run_bench(of_task(cases, "radar_explanation")).to_dict() for _ in range(2))
    assert without_latency(first) == without_latency(second)


def test_a_provider_that_asserts_unconfirmed_items_shows_only_in_the_raw_rate(cases):
    def believe_everything(sources):
        return answer(*(("evidence", s["text"], s["ref"], "") for s in sources if not s["confirmed"]))

    report = run_bench(of_task(cases, "match_explanation"), Scripted(believe_everything))
    d = report.scenarios()["D"]
    assert (d["raw_unconfirmed_fact_rate"], d["unconfirmed_fact_rate"], d["golden_forbidden_rate"]) == (
        1,
        0,
        0,
    )


def test_labels_and_calibration_score_as_worked_out_by_hand(tmp_path):
    write_case(tmp_path, 1, expected_fields={"skill": "MIG"}, allowed_variants={"skill": ["welding"]})
    write_case(
        tmp_path, 2, expected_fields={"skills": ["welding", "rigging"]}, required_evidence_refs=["input", "x"]
    )
    write_case(tmp_path, 3, expected_fields={"education": None}, forbidden_claims=["welding", "diving"])
    write_case(tmp_path, 4, expected_fields={"education": "welding"}, expected_confidence_range=[0, 0.5])
    provider = Scripted(answer(("skills", "welding", "s1", ""), confidence=0.8))
    report = run_bench(load_cases(career_tasks(), open_fixture, [tmp_path]), provider)
    overall, calibration = report.overall(), report.calibration()
    assert (overall["field_accuracy"], overall["pass_rate"]) == ((1 + 0.5 + 1 + 0) / 4, 0.25)
    assert (overall["evidence_recall"], overall["golden_forbidden_rate"], overall["confidence_in_range"]) == (
        0.5,
        0.5,
        0,
    )
    assert calibration["brier"] == pytest.approx((0.2**2 + 3 * 0.8**2) / 4)
    assert calibration["ece"] == pytest.approx(0.8 - 0.25)


@pytest.mark.parametrize(("count", "winner"), [(29, None), (30, "local")])
def test_no_winner_on_a_small_sample_and_no_credit_for_falling_back(tmp_path, count, winner):
    for number in range(count):
        write_case(tmp_path, number, expected_fields={"skills": "welding"})
    report = run_bench(
        load_cases(career_tasks(), open_fixture, [tmp_path]), Scripted("junk"), retry_policy=NO_WAITING
    )
    assert (report.comparison["pass_rate"], report.comparison["winner"]) == (
        {"openai": 0, "local": 1},
        winner,
    )
    assert (report.overall()["fallback_rate"], report.calibration()["brier"]) == (1, None)


@pytest.mark.parametrize(("reply", "mean"), [('{"rating": 1}', 1), ('{"rating": 11}', None)])
def test_the_judge_changes_nothing_but_its_own_section(cases, reply, mean):
    chosen = of_task(cases, "job_extraction")
    judged, plain = run_bench(chosen, judge=Scripted(reply)).to_dict(), run_bench(chosen).to_dict()
    assert judged["judge"]["mean_rating"] == mean
    assert without_latency(judged | {"judge": None}) == without_latency(plain)


def test_a_server_that_is_down_is_not_waited_for_on_every_case(cases):
    def refuse(_):
        raise ProviderError("connection", "Refused")

    report = run_bench(of_task(cases, "job_extraction"), Scripted(refuse), retry_policy=NO_WAITING)
    assert [len(run.result.attempts) for run in report.runs] == [3, 3, 1, 1]


def test_a_context_that_is_not_marked_fictitious_is_refused(tmp_path):
    (tmp_path / "contexts").mkdir()
    (tmp_path / "contexts" / "me.json").write_text('{"profile": {"technical_skills": ["rigging"]}}')
    write_case(tmp_path, context="me")
    with pytest.raises(InputError, match=r"me\.json: A context may go to a provider"):
        load_cases(career_tasks(), open_fixture, [tmp_path])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"task_id": "resume_extration"}, "Did you mean 'resume_extraction'"),
        ({"input": {}}, "resume_text: This is missing"),
        ({"context": "nobody"}, "There is no context 'nobody'"),
        ({"expected_confidence_range": [0.9, 0.1]}, r"\[low, high\]"),
        ({"split": "test"}, "split"),
        ({"complete_fields": ["skils"]}, "has no output 'skils'"),
        ({"input": {"resume_text": {"$text": "career/nobody.md"}}}, "no built-in text"),
        ({"input": {"resume_text": {"$text": "../README.md"}}}, "no built-in text"),
        ({"format_version": 2}, "Upgrade"),
    ],
)
def test_a_bad_case_is_named_with_its_mend(tmp_path, labels, message):
    write_case(tmp_path, **labels)
    with pytest.raises(InputError, match=rf"1\.json.*{message}"):
        load_cases(career_tasks(), open_fixture, [tmp_path])


def test_a_task_file_case_and_context_of_format_1_still_run():
    report = run_bench(load_cases(career_tasks([SAMPLES / "tasks.toml"]), open_fixture, [SAMPLES]))
    assert [summary["usefulness"] for summary in report.scenarios().values()] == [0.6, 0.8, 1, 1]
    overall = report.overall()
    assert {overall[key] for key in ("evidence_recall", "missing_information_recall", "warning_recall")} == {
        1
    }


def test_the_demos_runs_include_struck_claims_and_fallbacks():
    runs = demo_runs(datetime(2027, 1, 1, tzinfo=UTC))
    assert len({run.run_id for run in runs}) == len(runs) >= 90
    assert {"unconfirmed", "unsupported"} <= {claim.verdict for run in runs for claim in run.claims}
    assert {run.provider_requested for run in runs if run.fallback_used} == {"scripted"}

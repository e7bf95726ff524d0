import pytest

from sotu_tui.career.analysis import analyze
from sotu_tui.career.context import build_context
from sotu_tui.errors import InputError
from tests.support.memory import NOW, memory_of, record

JOB = "Requirements: Python, Airflow. Nice to have: Docker."


def analysed(tmp_path, *records, resume="Skills: Python", job=JOB):
    return analyze(resume, job, memory_of(tmp_path, *records).ranker(), NOW.date()).to_dict()


def test_memory_raises_the_score_and_each_match_cites_its_words(tmp_path):
    result = analysed(tmp_path, record("p", "Nightly loads. Orchestrated with Airflow."))
    assert (result["score_without_memory"], result["score"], result["recommendation"]) == (44, 89, "apply")
    assert [(match["requirement"], match["evidence"]) for match in result["matched"]] == [
        ("Python", [{"ref": "resume", "memory_id": None, "quote": "Python"}]),
        ("Airflow", [{"ref": "memory://p", "memory_id": "p", "quote": "Orchestrated with Airflow."}]),
    ]
    assert [(gap["requirement"], gap["required"]) for gap in result["missing"]] == [("Docker", False)]
    assert [(found["memory_id"], found["cited"]) for found in result["evidence"]] == [("p", True)]


@pytest.mark.parametrize(
    "item",
    [
        *(
            record("x", "Airflow", kind)
            for kind in ("opportunity", "preference", "job_analysis", "tracker_event")
        ),
        record("x", "Airflow", "feedback", tags=["yes"]),
        record("x", "Airflow", "note"),
        record("x", "Airflow", "skill", tags=["Unconfirmed"]),
        record("x", "Nunca usei.", "skill", "Airflow", tags=["Airflow"]),
        record("x", "Cron jobs. I have not used Airflow.", tags=["Airflow"]),
        record("x", "Good tests. Gaps: Airflow", "readme_analysis"),
    ],
)
def test_what_is_not_the_users_confirmed_fact_never_counts(tmp_path, item):
    result = analysed(tmp_path, item)
    assert result["score"] == result["score_without_memory"]
    assert "Airflow" in [gap["requirement"] for gap in result["missing"]]


def test_postings_in_memory_do_not_crowd_out_the_one_fact(tmp_path):
    postings = [record(f"j{n}", JOB, "note") for n in range(40)]
    assert (
        analysed(
            tmp_path, *postings, record("s", "Inglês fluente", "skill"), job="Requirements: fluent English"
        )["score"]
        == 100
    )


@pytest.mark.parametrize(
    ("resume", "recommendation"),
    [
        ("Senior analyst", "apply"),
        ("Analista pleno", "apply_with_adjustments"),
        ("Junior analyst", "save_for_later"),
    ],
)
def test_seniority_caps_the_recommendation(tmp_path, resume, recommendation):
    job = "Senior Analyst\nRequirements: Python, SQL, dbt, Git, Excel"
    result = analysed(tmp_path, resume=f"{resume}\nSkills: Python, SQL, dbt, Git, Excel", job=job)
    assert result["recommendation"] == recommendation


def test_optional_gaps_weigh_a_fifth_at_most(tmp_path):
    assert analysed(tmp_path, job="Required: Python. Bonus: Go, Rust, Zig, Nim, Lua, Ada.")["score"] == 80


def test_with_memory_off_nothing_is_retrieved_or_sent():
    result = analyze("Python", JOB, None, NOW.date(), send_context=True)
    assert (result.context.entries, result.use_memory, result.send_context) == ((), False, False)


def test_a_posting_that_asks_for_nothing_gets_no_score():
    with pytest.raises(InputError, match="no requirement"):
        analyze("Python", "Benefits:\n- Gym", None, NOW.date())


def test_each_scenario_adds_one_layer_of_summaries(tmp_path):
    long = "Python. " + "Other words. " * 40 + "PRIVATE"
    ranker = memory_of(tmp_path, record("a", long), record("u", "Python", tags=["unconfirmed"])).ranker()
    contexts = {
        name: build_context("python", ranker, {"technical_skills": ["SQL"]}, scenario=name) for name in "ABCD"
    }
    layers = [("profile://technical_skills", True), ("memory://a", True), ("memory://u", False)]
    for count, context in enumerate(contexts.values()):
        assert [(entry.ref, entry.trusted) for entry in context.entries] == layers[:count]
    assert "PRIVATE" not in repr([(entry.ref, entry.title, entry.text) for entry in contexts["D"].entries])


def test_a_tag_does_not_make_a_colleagues_work_the_users(tmp_path):
    item = record("x", "My colleague wrote the Airflow jobs.", title="Nightly loads", tags=["Airflow"])
    assert [row["requirement"] for row in analysed(tmp_path, item)["matched"]] == ["Python"]

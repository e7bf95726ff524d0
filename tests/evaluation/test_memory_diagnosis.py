"""The causes of a memory's failures, and the check of each query's filters."""

import pytest

from sotu_tui import InputError, evaluate, load_gold, open_memory
from sotu_tui.evaluation.report import load_report
from tests.support.memory import write_memory

STORE = {
    "nuts": {"memory": "Is allergic to nuts", "user_id": "ana"},
    "bens": {"memory": "Loves nuts", "user_id": "ben"},
    "old": {"memory": "The gym opens at six", "created_at": "2025-02-01"},
    "new": {"memory": "The gym now opens at eight", "created_at": "2026-02-01"},
    "march": {"memory": "Dinner with Kai at the harbour", "created_at": "2026-03-14"},
    "june": {"memory": "Dinner with Kai downtown", "created_at": "2026-06-02"},
    "tea": {"memory": "Buys tea in Kyoto"},
    **{f"copy{n}": {"memory": "Drinks tea" + "!" * n} for n in range(3)},
    **{f"other{n}": {"memory": f"Errand {n}"} for n in range(30)},
}
OTHERS = [f"other{n}" for n in range(30)]


def replying(names):
    return lambda query: {"results": [{"id": name, **STORE[name]} for name in names]}


@pytest.mark.parametrize(
    ("query", "expected", "names", "more", "cause"),
    [
        ("nuts?", ["nuts"], ["nuts", "bens"], {"filters": {"user_id": "ana"}}, "wrong_scope"),
        ("nuts?", ["nuts"], ["bens", "tea", "nuts"], {}, "wrong_scope"),
        ("nuts?", ["nuts"], ["nuts", "tea"], {"forbidden_memory_ids": ["tea"]}, "forbidden"),
        ("when does the gym open", ["new"], ["old", "tea", "new"], {}, "outdated"),
        ("tea", ["tea"], ["copy0", "copy1", "copy2", "tea"], {}, "duplicates"),
        ("dinner with Kai in March", ["march"], ["june", "tea", "march"], {}, "missed_date"),
        ("dinner with Kai last week", ["june"], ["march", "tea", "june"], {}, "missed_date"),
        ("Kai", ["june", "march"], ["june", "tea", "march"], {"require_all_primary": True}, "partial_answer"),
        ("what must I avoid", ["nuts"], [*OTHERS, "nuts"], {}, "no_shared_word"),
        ("nuts", ["nuts"], [*OTHERS, "nuts"], {}, "far_below_cut"),
        ("nuts", ["nuts"], [*OTHERS[:5], "nuts"], {}, "outranked"),
        ("nuts", ["nuts"], [*OTHERS[:2], "nuts"], {}, "just_below_cut"),
    ],
)
def test_each_cause_is_told_from_a_reply_alone_with_the_texts(query, expected, names, more, cause):
    gold = [{"query": query, "expected_memory_ids": expected, **more}]
    (case,) = evaluate(replying(names), gold, k=[2, 40], focus_k=2).failures
    assert case.cause == cause
    assert all(case.texts[name].startswith(STORE[name]["memory"]) for name in (*expected, *names[:2]))
    assert any(STORE[name]["memory"] in case.reason for name in names)


def test_wrong_scope_is_gated_at_each_k_and_survives_saving(tmp_path):
    gold = [{"id": "q", "query": "nuts", "expected_memory_ids": ["nuts"], "filters": {"user_id": "ana"}}]
    gates = ["wrong_scope@1<=0", "wrong_scope@2<=0", "recall@2>=1"]
    report = evaluate(replying(["nuts", "bens"]), gold, k=[1, 2], focus_k=2, gates=gates)
    assert [check.passed for check in report.gates.checks] == [True, False, True]
    report.save(tmp_path / "r.json")
    (case,) = load_report(tmp_path / "r.json").failures
    assert (case.gold.filters, case.placement.wrong_scope) == ((("user_id", "ana"),), {"bens": 2})


def test_filters_that_cannot_be_checked_never_pass_a_gate():
    sent = []

    def bare_ids(query, filters):
        sent.append(filters)
        return ["nuts", "bens"]

    gold = [{"query": "nuts", "expected_memory_ids": ["nuts"], "filters": {"user_id": ["ana", 7]}}]
    report = evaluate(
        bare_ids, [*gold, {"query": "nuts", "expected_memory_ids": ["bens"]}], gates="wrong_scope<=0"
    )
    assert sent == [{"user_id": ["ana", 7]}, {}]
    assert (report.metric("wrong_scope"), report.gates.passed) == (None, False)
    assert "could not be checked" in " ".join(report.warnings)


def test_one_question_for_two_users_is_two_cases_and_labels_may_be_short(tmp_path):
    lines = [{"id": f"{name}-{'0' * 8}", **STORE[name]} for name in ("nuts", "bens")]
    memory = open_memory(write_memory(tmp_path / "m.jsonl", *lines))
    (path := tmp_path / "gold.csv").write_text(
        "query,expected_memory_ids,filters\nnuts,nuts,user_id=ana\nnuts,bens,user_id=ben\nloves,bens,user_id=ana\n"
    )
    report = evaluate(memory, path, k=1)
    assert [case.failed for case in report.cases] == [False, False, True]
    assert "keep out the expected “Loves nuts”" in report.failures[0].reason
    assert report.metric("wrong_scope") == 0


@pytest.mark.parametrize("filters", ["ana", {"age": {"gt": 3}}, {"user_id": None}, 4])
def test_filters_that_we_cannot_apply_are_refused(filters):
    with pytest.raises(InputError, match="filters"):
        load_gold([{"query": "nuts", "expected_memory_ids": ["a"], "filters": filters}])


def test_another_owners_items_are_not_blamed_on_how_things_are_named():
    gold = {"query": "nuts", "expected_memory_ids": ["nuts"]}
    scoped = evaluate(replying(["bens"]), [gold | {"filters": {"user_id": "ana"}}])
    assert "No name in the rankings" not in " ".join(scoped.warnings)
    assert "No name in the rankings" in " ".join(evaluate(replying(["tea"]), [gold]).warnings)

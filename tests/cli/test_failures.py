import json

import pytest

from tests.support.fixing import (
    FAILURES,
    files_in,
    make_crowded_workspace,
    make_workspace,
    write_foreign_report,
)


def test_listing_marking_relabelling_and_exporting(sotu, tmp_path):
    make_workspace(tmp_path)
    listed = sotu("failures", "--json").json
    assert {row["id"] for row in listed["failures"]} == FAILURES
    assert (listed["groups"][0]["count"], listed["stale"]) == (3, False)
    assert "\x1b" not in sotu("failures").out

    sotu("failures", "--case", "u1", "--mark", "bad label", "--note", "a typo", "--label", "get_stock")
    shown = sotu("failures", "--case", "u1").out
    assert all(text in shown for text in ("bad label", "a typo", "passes now", "older than its inputs"))
    sotu("failures", "--status", "bad-label", "--export", "out.json")
    assert [row["note"] for row in json.loads((tmp_path / "out.json").read_text())["failures"]] == ["a typo"]

    added = sotu("failures", "--add", "hello there", "--label", "", "--json").json
    assert json.loads((tmp_path / "gold.json").read_text())[-1]["id"] == added["id"]


def test_one_case_sets_the_expected_tool_beside_the_winner(sotu, tmp_path):
    make_workspace(tmp_path)
    replay = sotu("failures", "--case", "r1", "--json").json["replay"]
    assert (replay["expected"][0]["name"], replay["winner"]["name"]) == ("refund_invoice", "list_customers")
    assert sum(part["value"] for part in replay["winner"]["breakdown"]) == replay["winner"]["score"] > 0


def test_a_foreign_report_needs_no_catalog(sotu, tmp_path):
    report = write_foreign_report(tmp_path)
    assert "lists 1 of its 3 failures" in sotu("failures", report).out
    assert "their_tool" in sotu("failures", report, "--case", "f1").out
    assert "no catalog" in sotu("fix", "f1", "--report", report, status=2).err


def test_a_case_is_replayed_under_the_reports_ranker_until_the_settings_change(sotu, tmp_path):
    make_crowded_workspace(tmp_path)
    assert sotu("failures", "--case", "e1", "--json").json["replay"]["cause"] == "core_crowding"
    assert "score-first ranker would fix 2 and break 0" in sotu("fix", "e1").out
    with (tmp_path / "sotu.toml").open("a") as settings:
        settings.write('[discovery]\nranker = "score-first"\n')
    assert sotu("failures", "latest.json", "--case", "e1", "--json").json["replay"]["passes"]


def test_an_outside_retriever_is_replayed_and_takes_no_edit(sotu, tmp_path):
    make_workspace(tmp_path, evaluated=False)
    (tmp_path / "mine.py").write_text("def rank(query):\n    return ['send_email']\n")
    sotu("eval", "--retriever", "python:mine.py:rank")
    replay = sotu("failures", "--case", "r1", "--trust", "--json").json["replay"]
    assert replay["winner"] == replay["winner"] | {"name": "send_email", "breakdown": None}
    assert "Your own retriever" in sotu("fix", "r1", "--alias", "x", status=2).err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cause", "alias_gpa"], "Did you mean 'alias_gap'"),
        (["--mark", "fixed"], "--case ID"),
        (["--case", "r1", "--mark", "fixed", "--label", "get_stok"], "Did you mean 'get_stock'"),
    ],
)
def test_bad_flags_change_nothing(sotu, tmp_path, flags, message):
    make_workspace(tmp_path)
    before = files_in(tmp_path)
    assert message in sotu("failures", *flags, status=2).err
    assert files_in(tmp_path) == before

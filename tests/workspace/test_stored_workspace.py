"""A workspace as format version 1 stores it: settings, saved gold, memory and profile."""

import json
import shutil
from pathlib import Path

import pytest

STORED = Path(__file__).parents[1] / "formats" / "v1" / "workspace"


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def test_its_settings_and_saved_gold_still_apply(sotu):
    report = sotu("eval", "--json", status=1).json

    assert (report["retriever"], list(report["by_k"])) == ("core-first", ["1", "2"])
    assert [(case["id"], case["expected"]) for case in report["cases"]] == [
        ("q-241a796eeb", ["refund_invoice"])
    ]
    assert [check["gate"] for check in report["gates"]["checks"]] == ["recall@2>=0.5"]
    assert sotu("discover", "paid", "--json").json["candidates"] == []


def test_its_memory_opens_whole_with_its_rating(sotu, tmp_path):
    lines = (STORED / "career-memory.jsonl").read_text(encoding="utf-8").splitlines()
    sotu("memory", "export", "--out", "all.jsonl")
    exported = (tmp_path / "all.jsonl").read_text(encoding="utf-8").splitlines()

    assert list(map(json.loads, exported)) == list(map(json.loads, lines))
    [found] = sotu("memory", "search", "python", "--json").json["evidence"]
    assert found["memory_id"] == "b2fb7753b09b" and found["score_breakdown"]["feedback"] > 0


def test_its_profile_opens_whole(sotu):
    stored = json.loads((STORED / "career-profile.json").read_text(encoding="utf-8"))
    assert sotu("memory", "profile", "--show", "--json").json == stored

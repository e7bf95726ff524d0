import json
import shlex

import pytest

from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.operations.fixing.levers import find_levers
from sotu_tui.search.semantic import model_files, models
from tests.support.fixing import make_workspace, row

# Examples fix the 40 held-out queries about shelves, and K=2 the 5 that rank second.
GOLD = [row(f"s{n}", f"shelves {n}", "get_stock", held_out=n < 40) for n in range(50)]
GOLD += [row(f"m{n}", f"email message invoice {n}", "refund_invoice", held_out=True) for n in range(5)]


@pytest.fixture
def evaluated(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "require_semantic_extra", lambda: None)
    monkeypatch.setattr(model_files, "is_downloaded", lambda name: False)
    monkeypatch.setattr(models, "open_models", lambda settings: pytest.fail("It would be downloaded"))
    workspace = make_workspace(tmp_path, gold=GOLD, evaluated=False)
    return workspace, run_evaluation(workspace, options=EvaluationOptions(k=[1, 2], focus_k=1))


def test_levers_are_ordered_by_held_out_gain_and_no_model_is_fetched(evaluated):
    levers = find_levers(*evaluated, "full")
    figures = [(lever.kind, lever.tally and lever.tally.net) for lever in levers.ranked]
    assert figures == [("example", 40), ("k", 5), ("weight", 0), ("ranker", None)]
    assert levers.ranked[0].verdict == "a real gain" and levers.ranked[-1].needs_download
    assert levers.judged_on == "45 held-out queries"


def test_a_quick_look_tunes_nothing(evaluated):
    assert [lever.kind for lever in find_levers(*evaluated, "quick").ranked if lever.tally] == ["k"]


def test_each_command_that_the_advice_names_works(sotu, tmp_path):
    make_workspace(tmp_path, gold=GOLD, evaluated=False)
    (tmp_path / "sotu.toml").unlink()

    def follow(text, lead):
        return sotu(*shlex.split(text.split(f"{lead}: sotu ")[1].splitlines()[0])).out

    printed = sotu(
        "eval", "--catalog", "tools.json", "--gold", "gold.json", "--k", "1,2", "--focus-k", "1"
    ).out
    assert "hybrid" in printed
    assert "Accepted" in follow(follow(printed, "To measure"), "The largest measured gain")


def test_a_token_budget_is_kept_from_the_report_to_each_follow_up(sotu, tmp_path):
    make_workspace(tmp_path, gold=GOLD, evaluated=False)
    printed = sotu("eval", "--k", "1,2", "--focus-k", "1", "--budget", "1", "--out", "tight.json").out
    advised = shlex.split(printed.split("To measure: sotu ")[1].splitlines()[0])

    def best_gain(*command):
        effects = [lever["effect"] for lever in json.loads(sotu(*command, "--json").out)["levers"]]
        return max(effect["fixed"] for effect in effects if effect)

    # No tool fits in one token, so nothing can help.
    assert best_gain("levers", "--k", "1") == 40
    assert best_gain("levers", "--report", "tight.json") == best_gain(*advised) == 0
    tuning = ("tune", "--k", "1", "--only", "example")
    assert "a real gain" in sotu(*tuning).out
    assert "a real gain" not in sotu(*tuning, "--budget", "1").out
    settings = tmp_path / "sotu.toml"
    settings.write_text(settings.read_text().replace("[evaluation]", "[evaluation]\nbudget = 1"))
    assert "a real gain" not in sotu(*tuning).out

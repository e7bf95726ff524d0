import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui import InputError, discover_tools, evaluate, load_catalog
from tests.support.workbench import workbench

PADDING = {"properties": {f"field_{number}": {"type": "string"} for number in range(200)}}
TOOLS = [
    {"name": "export_ledger", "description": "Export the ledger.", "parameters": PADDING},
    {"name": "print_ledger", "description": "Print the ledger."},
    {"name": "close_books", "description": "Close the books and lock the ledger for the year."},
]
GOLD = [{"query": "export the ledger", "tool": name} for name in ("close_books",)]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(0, 60), min_size=1, max_size=12), st.integers(1, 400), st.integers(1, 12))
def test_an_offer_fits_and_skips_only_what_does_not(sizes, budget, k):
    catalog = load_catalog(
        [{"name": f"t{n}", "description": "ledger " + "pad " * size} for n, size in enumerate(sizes)]
    )
    offer = discover_tools("ledger", catalog, k, budget=budget)
    whole = discover_tools("ledger", catalog, 128)
    spent, expected = 0, []
    for name in whole.names:
        if len(expected) < k and spent + whole.tokens_of(name) <= budget:
            spent += whole.tokens_of(name)
            expected.append(name)
    assert (offer.names, offer.schema_tokens) == (expected, spent)
    assert all(
        abs(sum(part.value for part in each.breakdown) - each.score) < 1e-9 for each in offer.candidates
    )
    assert all(offer.why(each.name).absence == "over_budget" for each in offer.skipped)


def test_the_commands_say_what_was_skipped(sotu, tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps(TOOLS))
    (tmp_path / "gold.json").write_text('[{"query": "export the ledger", "tool": "export_ledger"}]')
    flags = ["--catalog", "tools.json", "--budget", 200]
    offer = sotu("discover", "export the ledger", "--k", 2, *flags, "--json").json
    assert [each["name"] for each in offer["candidates"]] == ["print_ledger", "close_books"]
    assert offer["skipped"][0]["name"] == "export_ledger" and offer["skipped"][0]["schema_tokens"] > 200
    assert "Skipped to stay within the budget: export_ledger" in sotu("discover", "export ledger", *flags).out

    (failure,) = sotu("eval", "--gold", "gold.json", *flags, "--out", "r.json", "--json").json[
        "failures_at_15"
    ]
    assert failure["cause"] == "withheld" and "budget of 200" in failure["reason"]
    assert "budget of 200" in " ".join(sotu("failures", "r.json", "--case", failure["id"]).out.split())


def test_a_budget_applies_to_a_function_and_needs_its_catalog():
    def search(query):
        return [tool["name"] for tool in TOOLS]

    assert evaluate(search, GOLD, k=2, catalog=TOOLS).metric("recall") == 0
    assert evaluate(search, GOLD, k=2, catalog=TOOLS, settings={"budget": 200}).metric("recall") == 1
    with pytest.raises(InputError, match="--catalog"):
        evaluate(search, GOLD, settings={"budget": 200})


@pytest.mark.parametrize(("limit", "best_k", "filled"), [(200, None, 1), (100_000, 3, None)])
def test_the_report_advises_a_k_or_a_budget_for_the_limit(limit, best_k, filled):
    advice = evaluate(load_catalog(TOOLS), GOLD, k=[1, 3, 5], settings={"context_budget": limit})[
        "token_limit"
    ]
    assert (advice["best_k"], advice["success_when_filled"]) == (best_k, filled)
    assert ("--budget 200" in advice["note"]) == bool(filled)


async def test_discover_takes_a_budget_and_offers_hybrid_with_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr("sotu_tui.search.semantic.model_files.is_downloaded", lambda name: False)
    (tmp_path / "tools.json").write_text(json.dumps(TOOLS))
    async with workbench(catalogs=(tmp_path / "tools.json",)) as user:
        await user.type("export the ledger")
        await user.command("token budget")
        await user.type("200")
        await user.press("enter")
        assert user.screen.index("close_books") < user.screen.index("over the token budget")
        await user.press("f10")
        assert "24 MB" in user.screen
        await user.press("n")
        assert not user.pane.main.other

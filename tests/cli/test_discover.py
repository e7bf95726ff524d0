import json

import pytest

from tests.support.discovery import LEDGER, offer_for
from tests.support.embedding import tiny_model


@pytest.fixture
def discover(sotu, tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps([tool.to_dict() for tool in LEDGER]))
    return lambda *arguments, **options: sotu("discover", *arguments, "--catalog", "tools.json", **options)


def test_json_is_what_the_library_returns(discover):
    flags = ["--k", 3, "--history", "show invoice 42", "--force", "weather", "--prefer", "delete_invoice"]
    expected = offer_for(
        "now delete it",
        k=3,
        history=["show invoice 42"],
        forced_names=["weather"],
        prefer_names=["delete_invoice"],
    )
    assert discover("now delete it", *flags, "--json").json == expected.to_dict()


def test_the_table_shows_reasons_unmatched_terms_and_withheld_tools(discover):
    out = discover("delete petty invoice", "--mode", "analyzer").out
    assert "In no tool: petty" in out
    assert "invoic" in next(line for line in out.splitlines() if "list_invoices" in line).split("read")[1]
    assert "Withheld in analyzer mode: delete_invoice" in out


def test_why_explains_a_rank_and_an_absence(discover):
    out = discover("city forecast", "--why", "weather").out
    assert "Offered at rank 1" in out
    assert "description" in out
    why = discover("invoice", "--why", "delete_invoice", "--permit", "weather", "--json").json["why"]
    assert (why["offered"], why["absence"]) == (False, "permission")


def test_weights_and_the_model_come_from_the_settings_file(discover, sotu, tmp_path):
    model = tiny_model(tmp_path / "model")
    sections = [
        '[files]\ncatalog = "tools.json"',
        "[discovery.weights]\ndescription = 0",
        f'[semantic]\nmodel = "{model}"',
    ]
    (tmp_path / "sotu.toml").write_text("\n".join(sections))
    (candidate,) = sotu("discover", "forecast", "--ranker", "hybrid", "--json").json["candidates"]
    assert [part["signal"] for part in candidate["breakdown"]] == ["similarity"]


@pytest.mark.parametrize(
    ("flags", "message"), [(["--k", 0], "1 or more"), (["--force", "wether"], "Did you mean 'weather'")]
)
def test_bad_flags_get_one_message(discover, flags, message):
    finished = discover("invoice", *flags, status=2)
    assert message in finished.err
    assert finished.out == ""

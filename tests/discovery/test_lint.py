from hypothesis import given
from hypothesis import strategies as st

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.lint import lint
from sotu_tui.discovery.tool import Tool
from tests.support.broken_input import seeded


def test_each_kind_of_finding():
    catalog = Catalog(
        [
            Tool("list_invoices", "List the sales invoices of a customer, newest first"),
            Tool("get_invoices", "Lists a customer's sales invoices, newest first"),
            Tool("ping", "Check the server"),
            Tool("health", "Check the server."),
            Tool("send.mail", " ", companion_tools=("ping", "draft")),
            Tool("sendMail", parameters={"description": "x" * 4000}),
        ]
    )
    findings = lint(catalog, covered={"ping", "health", "send.mail", "sendMail", "get_invoices"})
    assert findings.no_description == ["send.mail", "sendMail"]
    assert {pair.tools: pair.reason for pair in findings.near_duplicates} == {
        ("get_invoices", "list_invoices"): "the same description",
        ("health", "ping"): "the same description",
        ("send.mail", "sendMail"): "the same name but for case or punctuation",
    }
    assert findings.uncovered == ["list_invoices"]
    assert findings.unknown_companions == {"send.mail": ["draft"]}
    assert findings.costliest[0].name == "sendMail" and findings.costliest[0].share > 0.9
    assert lint(catalog).uncovered is None


WORDS = ["bank", "card", "loan", "tax", "rent", "cash", "bill", "debt", "fund", "gold", "wage", "bond"]


@seeded
@given(st.lists(st.frozensets(st.sampled_from(WORDS), min_size=7), min_size=2, max_size=8))
def test_the_shortcut_finds_what_comparing_every_pair_finds(word_sets):
    # Names of punctuation alone add no term.
    tools = [Tool("-" * (n + 1), " ".join(sorted(words))) for n, words in enumerate(word_sets)]
    expected = {
        tools[n].name
        for n, own in enumerate(word_sets)
        if any(len(own & other) / len(own | other) >= 0.8 for other in word_sets[:n])
    }
    assert {pair.tools[1] for pair in lint(Catalog(tools)).near_duplicates} == expected

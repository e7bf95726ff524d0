"""What a query names exactly, and what an item loses to its copy or its update."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui import open_memory
from sotu_tui.memory.collection import Collection
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.ranker import MemoryRanker
from sotu_tui.memory.settings import MemorySettings
from sotu_tui.retrievers.base import Request
from tests.support.memory import NOW, ids, write_memory

OLD, NEW = {"created_at": "2025-01-05"}, {"created_at": "2025-09-05"}


def search(tmp_path, query, *lines, k=5):
    records = ({"id": name, "content": text, **(more[0] if more else {})} for name, text, *more in lines)
    return open_memory(write_memory(tmp_path / "m.jsonl", *records)).search(query, k)


@pytest.mark.parametrize(
    ("query", "loser", "winner", "part"),
    [
        ("who runs v3.10.2?", "Mia runs v3.10.1", "The build host runs 3.10.2 at night", "version_match"),
        ("1.4.0", "Pinned 1.4.0.1 and 0.4.1", "The client library is pinned to v1.4.0", "version_match"),
        ("vitamin A dose", "Vitamin D dose is low", "The vitamin A dose went up last year", "name_match"),
        ("which is option a?", "Option C is blue", "Option A is the green one with wheels", "name_match"),
        ("open ticket-88b", "Open ticket 88 b", "Printer jam", "id_match"),
    ],
)
def test_an_exact_name_wins(tmp_path, query, loser, winner, part):
    first, second = search(tmp_path, query, ("a", loser), ("ticket-88b", winner))
    assert (first.memory_id, part in first.score_breakdown) == ("ticket-88b", True)
    assert part not in second.score_breakdown


@pytest.mark.parametrize("query", ["plan a trip for 12 people", "I think I need a plan"])
def test_articles_pronouns_and_numbers_name_nothing(tmp_path, query):
    (found,) = search(tmp_path, query, ("12", "Plan A: I think I will go"))
    assert not {"name_match", "id_match"} & found.score_breakdown.keys()


@pytest.mark.parametrize(
    ("query", "update", "order"),
    [
        ("office floor", "The office is now on floor 9, after a long search", ["new", "old"]),
        ("latest office floor", "The office is on floor 9 of the tall glass tower", ["new", "old"]),
        ("previous office floor", "The office is now on floor 9, after a long search", ["old", "new"]),
        ("office floor", "The office floor is cleaned on Mondays by a firm", ["old", "new"]),
    ],
)
def test_an_update_goes_above_its_fact_only_when_it_is_one(tmp_path, query, update, order):
    found = search(tmp_path, query, ("old", "The office is on floor 2", OLD), ("new", update, NEW))
    assert ids(found) == order
    assert any("outdated" in one.score_breakdown for one in found) == (order[0] == "new")


def test_an_update_replaces_neither_another_users_fact_nor_another_subjects(tmp_path):
    found = search(
        tmp_path,
        "Lyon office floor",
        ("a", "The Lyon office is on floor 2", OLD | {"user_id": "ana"}),
        ("b", "The Lyon office is now on floor 9", NEW | {"user_id": "ben"}),
        ("c", "The Graz office is now on floor 4", NEW | {"user_id": "ana"}),
    )
    assert ["outdated" in one.score_breakdown for one in found] == [False] * 3


def test_a_fact_that_its_store_has_invalidated_sinks(tmp_path):
    found = search(
        tmp_path, "works", ("a", "Works at Acme", {"invalid_at": "2020-01-01"}), ("b", "Works at Big Zeta")
    )
    assert (ids(found), "expired" in found[1].score_breakdown) == (["b", "a"], True)


def test_copies_leave_room_but_a_denial_is_no_copy(tmp_path):
    copies = [(f"c{n:02}", "Drinks tea") for n in range(40)] + [("v", "The user drinks TEA!")]
    found = search(
        tmp_path, "tea", *copies, ("x", "Drinks no tea"), ("y", "Buys tea in Kyoto each spring"), k=4
    )
    assert ids(found)[:3] == ["c00", "x", "y"]
    assert "copy of c00" in found[3].selection_reason


_TEXTS = st.sampled_from(["Port is 1", "port is 1.", "Port is now 2", "Port moved to v1.2", "Plan A port"])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(_TEXTS, st.integers(1, 3), st.sampled_from("ab")), max_size=25), st.booleans())
def test_the_parts_add_up_and_all_views_agree(rows, is_filtered):
    items = [
        MemoryItem(
            f"m{n}", "note", "", text, "", created_at=NOW.replace(month=month), metadata={"user_id": user}
        )
        for n, (text, month, user) in enumerate(rows)
    ]
    ranker = MemoryRanker(Collection(items, is_career=False), MemorySettings(), NOW)
    filters = (("user_id", "a"),) if is_filtered else ()
    request = Request("current port of plan A, 1.2", 30, filters=filters)
    ranking = ranker.rank(request)
    assert set(ranking.names) == {item.id for item in items if not filters or item.metadata["user_id"] == "a"}
    assert ranker.rank(Request(request.query, 3, filters=filters)).names == ranking.names[:3]
    for rank, name in enumerate(ranking.names, start=1):
        explained = ranker.explain(request, name)
        assert explained.rank == rank
        assert sum(part.value for part in explained.parts) == pytest.approx(explained.score)
        assert "clamp" not in {part.signal for part in explained.parts}

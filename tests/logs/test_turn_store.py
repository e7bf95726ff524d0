import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from sotu_tui.errors import InputError
from sotu_tui.logs.grouping import group_key
from sotu_tui.logs.store import Filter, TurnStore
from sotu_tui.logs.turn import (
    Finding,
    Label,
    Message,
    Order,
    Retrieved,
    Score,
    Status,
    ToolError,
    Turn,
    listed_turn,
)


@pytest.fixture
def store(tmp_path):
    return TurnStore(tmp_path / "data" / "logs.sqlite3")


def test_a_known_turn_is_enriched_and_keeps_its_label(store):
    assert (
        store.add([Turn(id="a1", query="close it", offered=("x", "y"), history=(Message("user", "hi"),))])
        == 1
    )
    store.set_label(["a1"], Label(Status.LABELLED, ("y",), reviewer="kim", order=Order.RANDOM))
    assert store.add([Turn(id="a1", query="close it", called=("x",), trace_ids=("t-1",))]) == 0
    turn = store.find("t-1")
    assert (turn.offered, turn.called, turn.expected) == (("x", "y"), ("x",), ("y",))
    assert store.page(Filter(finding=Finding.CHOSE_ANOTHER, offered="y")) == [turn]
    assert store.set_label(["a1"], None) == [turn]
    assert store.count(Filter(finding=Finding.CHOSE_ANOTHER)) == 0
    assert store.count_by_status()[Status.UNREVIEWED] == 1


def test_an_id_may_be_shortened_while_it_fits_one_turn(store):
    store.add([Turn(id="ab1", query="one"), Turn(id="ab2", query="two"), Turn(id="cd", query="three")])
    assert store.find("c").query == "three"
    with pytest.raises(InputError, match="several turns"):
        store.find("ab")
    with pytest.raises(InputError, match="No turn"):
        store.find("%")


def test_orders(store):
    store.add(listed_turn(f"query {number}") for number in range(40))
    store.add([Turn(id="bad", query="q", trace_ids=("t",))])
    store.add_score("t", Score("thumbs", 0, is_bad=True))
    logged, shuffled = store.page(), store.page(order=Order.RANDOM)
    assert logged == list(store.each())
    assert shuffled != logged
    assert set(shuffled) == set(logged)
    assert store.page(order=Order.RANDOM, limit=5, offset=5) == shuffled[5:10]
    assert store.page(order=Order.LIKELY_WRONG)[0].id == "bad"


def test_near_duplicates_share_a_group_unless_their_context_differs():
    def key(query, before=None):
        return group_key(Turn(id="", query=query, history=(Message("assistant", before),) if before else ()))

    assert key("Close issue 482") == key("please close the issue #17!")
    assert key("copy staging to production") != key("copy production to staging")
    assert key("list s3 things") != key("list s4 things")
    assert key("yes", "Cancel the flight?") != key("yes", "Add a bag?")


def test_nothing_private_reaches_the_file_and_a_purge_leaves_no_text(store):
    text = "walrus for ana@example.com"
    turn = Turn(
        id="a",
        query=text,
        answer=text,
        history=(Message("user", text),),
        searches=(text,),
        errors=(ToolError("x", text),),
        memories=(Retrieved("ana@example.com", text),),
        scores=(Score(text, text, text),),
        trace_ids=("ana@example.com",),
    )
    store.add([turn])
    path = store.database.path
    assert b"walrus" in path.read_bytes()
    assert b"ana@" not in path.read_bytes()
    assert path.stat().st_mode & 0o777 == 0o600
    assert store.purge() == 1
    assert not any(b"walrus" in file.read_bytes() for file in path.parent.iterdir())


def test_retention_counts_from_the_import(store):
    start = datetime(2026, 1, 1, tzinfo=UTC)
    for name, day in (("old", 0), ("new", 60)):
        store.clock = lambda day=day: start + timedelta(days=day)
        store.add([listed_turn(name)])
    store.clock = lambda: start + timedelta(days=91)
    assert store.expire() == 1
    assert [turn.query for turn in store.each()] == ["new"]


def test_several_processes_add_each_turn_once(store):
    code = (
        "import sys, pathlib; from sotu_tui.logs.store import TurnStore;"
        "from sotu_tui.logs.turn import listed_turn; store = TurnStore(pathlib.Path(sys.argv[1]));"
        "print(sum(store.add([listed_turn(f'q {n}')]) for n in range(20)))"
    )
    command = [sys.executable, "-c", code, str(store.database.path)]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert sum(int(writer.communicate()[0]) for writer in writers) == store.count() == 20


@pytest.mark.parametrize(
    ("label", "verdict"),
    [
        ("close", Finding.CALLED_RIGHT_TOOL),
        ("git.open", Finding.CHOSE_ANOTHER),
        ("web__open", Finding.RIGHT_TOOL_NOT_OFFERED),
    ],
)
def test_a_label_names_a_logged_tool_with_or_without_its_server(label, verdict):
    offered = ("mcp__git__close", "mcp__git__open")
    turn = Turn(
        id="a", query="q", offered=offered, called=offered[:1], label=Label(Status.LABELLED, (label,))
    )
    assert turn.verdict is verdict

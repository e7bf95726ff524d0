import re

import pytest

from tests.support.terminal import DOWN, F2, F3, QUIT, terminal
from tests.support.workbench import small_workspace

CRASH = """
from sotu_tui.ui.app import Workbench, run_workbench
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources

def crash(self):
    private = "my " + "salary"
    raise RuntimeError(len(private))

Workbench.action_help = crash
raise SystemExit(run_workbench(open_workspace(Sources())))
"""


def colour_codes(received):
    sequences = re.findall(rb"\x1b\[([\d;]*)m", received)
    return {int(code) for sequence in sequences for code in sequence.split(b";") if code} - {39, 49}


def is_explained(rank, screen):
    row = re.search(rf"▌ *=?{rank} +(\w+)", screen)
    return row and f"Why {row[1]} " in screen


def test_the_main_path_on_the_demo_is_cheap_and_survives_a_kill(tmp_path, private_home):
    query = "refund the last invoice"
    with terminal(cwd=tmp_path, size=(200, 50), env={"COLORTERM": "truecolor"}) as shown:
        shown.wait_for("fictitious demo")
        shown.send("\x1b")
        shown.until(lambda: "fictitious demo" not in shown.screen)
        shown.send(query)
        shown.wait_for("Why refund_invoice")
        shown.until(lambda: re.search(r"Failures \d+.* \d+ tools", shown.screen) and query in shown.screen)
        shown.bytes_until_quiet()
        for rank in range(2, 10):
            before = len(shown.received)
            shown.send(DOWN)
            shown.until(lambda rank=rank: is_explained(rank, shown.screen))
            shown.bytes_until_quiet(0.05)
            assert len(shown.received) - before < 5000
        shown.until(lambda: not shown.read(1.2))  # longer than the pause between two looks at the files

        patched = shown.screen
        shown.emulator.reset()
        shown.send("\x0c")
        shown.until(lambda: shown.screen == patched)

        shown.resize(80, 24)
        shown.until(lambda: "^q quit" in shown.screen.splitlines()[-1])
        shown.send(F3)
        shown.until(lambda: query not in shown.screen)
        places = private_home / "state" / "sotu" / "places"
        shown.until(lambda: any('"screen": "failures"' in path.read_text() for path in places.glob("*.json")))
    with terminal(cwd=tmp_path) as shown:
        shown.wait_for("F3 Failures")
        assert query not in shown.screen
        shown.send(F2)
        shown.wait_for(query)
        shown.send(QUIT)
        assert shown.exit_status() == 0
        assert b"\x1b[?1049l" in shown.received and b"Traceback" not in shown.received


@pytest.mark.parametrize(
    ("env", "holds"),
    [
        ({"NO_COLOR": "1"}, lambda received: max(colour_codes(received)) < 30),
        (
            {"TERM": "screen"},
            lambda received: 36 in (codes := colour_codes(received)) and not codes & {38, 48},
        ),
        ({"LANG": "C"}, lambda received: received.isascii()),
    ],
    ids=["NO_COLOR", "TERM=screen", "LANG=C"],
)
def test_a_plain_terminal_gets_only_what_it_can_show(tmp_path, env, holds):
    with terminal(cwd=small_workspace(tmp_path), size=(80, 24), env=env) as shown:
        shown.wait_for("Catalog")
        shown.send("pets" + DOWN)
        shown.until(lambda: re.search(r"[▌>] ?=2  list_dogs", shown.screen))
        shown.wait_for("Why list_dogs")
        before = 0 if "LANG" not in env else len(shown.received)  # the first tool has a Persian alias
        shown.send("\x0c\x14")
        shown.wait_for("type to filter")
        assert holds(shown.received[before:])
        shown.process.terminate()
        assert shown.exit_status() == 0 and b"\x1b[?1049l" in shown.received


def test_the_crash_screen_holds_no_local_values(tmp_path):
    with terminal(cwd=small_workspace(tmp_path), program=("-c", CRASH)) as shown:
        shown.wait_for("Catalog")
        shown.send("\x1bOP")
        assert shown.exit_status() == 1
        assert b"RuntimeError" in shown.received and b"my salary" not in shown.received

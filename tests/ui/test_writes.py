"""Background writes: in order, never in the way, and never dropped in silence."""

import threading

from sotu_tui.errors import InputError
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import append_line, locked
from sotu_tui.ui.jobs import Write, Writes
from tests.support.workbench import small_workspace, workbench


def refuse():
    raise InputError("The disk is full")


async def test_writes_wait_for_a_lock_in_order_while_keys_work(tmp_path):
    log, done = tmp_path / "log.txt", []
    async with workbench(small_workspace(tmp_path)) as user:
        with locked(log):
            user.pane.write(
                "the first line", lambda: append_line(log, b"1\n", Role.MEMORY), lambda _: done.append(1)
            )
            user.pane.write("a number", lambda: 2, done.append)
            user.pane.write(
                "the last line", lambda: append_line(log, b"3\n", Role.MEMORY), lambda _: done.append(3)
            )
            await user.until(lambda: "Waiting to save 3 changes" in user.footer)
            await user.type("refund", wait=False)
            await user.until(lambda: "refund_invoice" in user.screen)
            assert not done and not log.exists()
        await user.settle()
        assert done == [1, 2, 3] and log.read_text() == "1\n3\n" and "Waiting" not in user.footer


async def test_a_failed_write_is_shown_and_the_next_one_runs(tmp_path):
    seen = []
    async with workbench(small_workspace(tmp_path)) as user:
        user.pane.write("the note", refuse, seen.append, failed=lambda _: seen.append("taken back"))
        user.pane.write("the mark", lambda: "saved", seen.append)
        await user.settle()
        assert seen == ["taken back", "saved"]
        assert user.messages[-1].startswith("Could not save the note. The disk is full")


def test_after_quitting_pending_writes_finish_and_failures_are_named():
    writes, released, said, saved = Writes(lambda step: None), threading.Event(), [], []
    writes.add(Write("the mark", lambda: saved.append(released.wait()), print, print))
    writes.add(Write("the note", refuse, print, print))

    def say(message):
        said.append(message)
        released.set()

    assert not writes.finish(say) and saved == [True]
    assert said[0].startswith("Waiting to save") and len(said) == 2
    assert said[1].startswith("Did not save the note. The disk is full")


def test_giving_up_the_wait_names_what_was_not_saved():
    writes, released, said = Writes(lambda step: None), threading.Event(), []
    writes.add(Write("the mark", released.wait, print, print))

    def say(message):
        said.append(message)
        if message.startswith("Waiting"):
            raise KeyboardInterrupt

    assert not writes.finish(say) and said[-1] == "Did not save the mark."
    released.set()

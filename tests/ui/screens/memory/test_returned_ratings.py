from sotu_tui.operations.review.session import Review
from sotu_tui.subjects import Subject
from tests.support.workbench import workbench


async def test_an_item_that_only_a_reply_holds_is_rated_into_the_review_queue(tmp_path):
    (tmp_path / "sotu.toml").write_text("")
    (tmp_path / "mine.py").write_text(
        "def search(query):\n    return [{'id': 'm1', 'memory': 'Loves nuts'}]\n"
    )
    spec = f"python:{tmp_path / 'mine.py'}:search"
    async with workbench(tmp_path, screen="memory", retriever=spec, subject=Subject.MEMORY) as user:

        async def after(key):
            await user.press(key)
            await user.settle()
            return [(one.memory_id, one.query, one.rating) for one in Review(user.pane.workspace).labels()]

        await user.type("nuts")
        await user.press("enter")
        assert await after("3") == [("m1", "nuts", "not_useful")]
        assert "in the Feedback queue" in user.messages[-1]
        assert await after("1") == [("m1", "nuts", "useful")]
        assert await after("1") == []
        assert await after("z") == [("m1", "nuts", "useful")]

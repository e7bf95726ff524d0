from sotu_tui.career.analysis import analyze
from sotu_tui.career.answers import save_answer
from sotu_tui.career.memory import open_memory
from tests.support.memory import NOW


def test_a_saved_answer_settles_the_check_until_it_is_changed(tmp_path):
    memory = open_memory(tmp_path / "memory.jsonl")

    def scores():
        return analyze("Skills: Greek", "Requirements: fluent Greek", memory.ranker(), NOW.date()).score_range

    assert scores() == (0, 100)
    save_answer(memory, "fluent Greek", True)
    assert scores() == (100, 100)
    save_answer(memory, "fluent Greek", False)
    assert (scores(), len(memory.items)) == ((0, 0), 1)

from sotu_tui.career.analysis import analyze
from sotu_tui.career.answers import save_answer
from sotu_tui.career.memory import open_memory
from sotu_tui.career.tasks.context import context_for
from sotu_tui.career.tasks.registry import career_tasks
from sotu_tui.tasks.inputs import check_input
from tests.support.memory import NOW
from tests.support.tasks import run


def test_a_saved_answer_settles_the_check_until_it_is_changed(tmp_path):
    memory = open_memory(tmp_path / "memory.jsonl")

    def scores():
        return analyze("Skills: Greek", "Requirements: fluent Greek", memory.ranker(), NOW.date()).score_range

    assert scores() == (0, 100)
    save_answer(memory, "fluent Greek", True)
    assert scores() == (100, 100)
    save_answer(memory, "fluent Greek", False)
    assert (scores(), len(memory.items)) == ((0, 0), 1)


def test_a_saved_no_keeps_tailoring_from_advising_it(tmp_path):
    memory, task = open_memory(tmp_path / "memory.jsonl"), career_tasks().get("resume_tailor")
    texts = {"evidence_text": "Skills: Greek, Excel", "job_text": "Requirements: Greek, Excel"}

    def advised():
        context = context_for(task, check_input(task, texts), "C", memory.ranker(), {})
        output = run(task, context=context.entries, **texts).output
        return output["keywords"], output["gaps"]

    assert advised() == (["Greek", "Excel"], [])
    save_answer(memory, "Excel", False)
    assert advised() == (["Greek"], ["Excel"])


def test_a_resume_that_was_ingested_adds_nothing_to_itself(tmp_path):
    memory = open_memory(tmp_path / "memory.jsonl")
    memory.add("skill", "Greek", "Greek")
    result = analyze("Skills: Greek", "Requirements: Greek", memory.ranker(), NOW.date())
    assert result.cited_refs == {"resume"}

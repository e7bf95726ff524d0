import shlex

from tests.support.memory import write_memory


def test_a_suggested_command_keeps_the_file_of_query_texts(sotu, tmp_path):
    write_memory(
        tmp_path / "corpus.jsonl", {"_id": "d1", "text": "Vitamin D"}, {"_id": "d2", "text": "Bones"}
    )
    write_memory(tmp_path / "asked.jsonl", {"_id": "q1", "text": "bones"})
    (tmp_path / "test.tsv").write_text("query-id\tcorpus-id\tscore\nq1\td1\t1\n")
    said = sotu("failures", "--memory", "corpus.jsonl", "--gold", "test.tsv", "--queries", "asked.jsonl").out
    suggested = said.partition("sotu fix ID")[2].splitlines()[0]
    assert "--queries asked.jsonl" in suggested
    sotu("fix", "q1", *shlex.split(suggested))

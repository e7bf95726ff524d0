import json

from tests.support.memory import write_memory


def test_stored_gates_for_memory_are_checked_and_those_for_tools_are_not_ignored_in_silence(sotu, tmp_path):
    write_memory(tmp_path / "m.jsonl", {"id": "a", "memory": "Loves nuts", "user_id": "ben"})
    (tmp_path / "gold.json").write_text(json.dumps([{"query": "tea", "expected_memory_ids": ["a"]}]))
    files = '[files]\nmemory = "m.jsonl"\nmemory_gold = "gold.json"\n[evaluation]\n'
    (tmp_path / "sotu.toml").write_text(files + 'gates = ["recall>=1"]\n')
    assert "name them memory_gates" in sotu("memory", "eval").err
    (tmp_path / "sotu.toml").write_text(files + 'memory_gates = ["recall>=1"]\n')
    assert "memory_gates" not in sotu("memory", "eval", status=1).err
    sotu("memory", "eval", "--gate", "recall>=0")

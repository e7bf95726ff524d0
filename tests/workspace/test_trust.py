import json
import shutil
from pathlib import Path

import pytest

from sotu_tui.errors import InputError
from sotu_tui.workspace.assembly import open_retriever
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.trust import Action, ApprovalNeeded, approvals_path, approve, is_approved
from sotu_tui.workspace.trust_actions import named_actions
from sotu_tui.workspace.workspace import Sources

SCRIPT = "open('ran', 'w').close()\ndef search(query):\n    return ['a']\n"
URL = "https://search.example/q"  # never called: opening a retriever sends nothing
SAMPLE = Path(__file__).parents[1] / "formats" / "v1" / "trust.json"


def configure(folder, spec, more=""):
    (folder / "sotu.toml").write_text(f"[retriever]\nspec = {json.dumps(spec)}\n{more}")


def needs_approval(**sources):
    try:
        open_retriever(open_workspace(Sources(**sources))).close()
    except ApprovalNeeded as needed:
        return needed
    return None


def test_code_that_a_workspace_names_runs_only_while_approved(sotu, tmp_path):
    (tmp_path / "own.py").write_text(SCRIPT)
    configure(tmp_path, "python:own.py:search")
    assert "import and call own.py:search" in sotu("discover", "q", status=2).err
    assert "--yes" in sotu("trust", status=2).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["own.py", "sotu.toml"]
    assert sotu("trust", "--yes", "--json").json["actions"][0]["approved"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["own.py", "sotu.toml"]
    assert sotu("discover", "q", "--json").json["candidates"][0]["name"] == "a"
    sotu("trust", "--revoke")
    assert needs_approval(workspace=tmp_path)


def test_the_flag_and_what_is_typed_need_no_approval_and_store_none(tmp_path):
    configure(tmp_path, URL)
    assert not needs_approval(workspace=tmp_path, trust=True)
    assert not needs_approval(workspace=tmp_path, retriever=URL)
    assert needs_approval(workspace=tmp_path)


@pytest.mark.parametrize(
    ("spec", "script"),
    [
        ("python:own.py:search", "own.py"),
        ("python:app.own:search", "app/own.py"),
        ("python:app.own:search", "app/__init__.py"),
        ("cmd:./own --index index.bin", "own"),
        ("cmd:node --index=index.bin own.js", "own.js"),
        ("cmd:python -m app", "app/__main__.py"),
        ("cmd:sh -c 'python own.py index.bin'", "own.py"),
    ],
)
def test_a_changed_script_asks_again_but_changed_data_does_not(spec, script, tmp_path):
    (tmp_path / "app").mkdir()
    for name in (script, "index.bin"):
        (tmp_path / name).write_text("1")
    configure(tmp_path, spec)
    approve(needs_approval(workspace=tmp_path).action)
    (tmp_path / "index.bin").write_text("2")
    assert not needs_approval(workspace=tmp_path)
    (tmp_path / script).write_text("2")
    assert needs_approval(workspace=tmp_path).has_changed


def test_a_changed_url_header_or_folder_asks_again_and_no_secret_is_stored(tmp_path):
    header = 'headers = { X-Key = "made-up-key" }\n'
    configure(tmp_path, URL, header)
    approve(needs_approval(workspace=tmp_path).action)
    configure(tmp_path, URL, f"{header}timeout = 3")
    assert not needs_approval(workspace=tmp_path)
    assert "made-up-key" not in approvals_path().read_text()
    assert needs_approval(workspace=shutil.copytree(tmp_path, tmp_path / "copy"))
    configure(tmp_path, f"{URL}2", header)
    assert needs_approval(workspace=tmp_path)
    configure(tmp_path, URL, 'headers = { X-Key = "${OTHER_KEY}" }')
    assert "with the value of $OTHER_KEY" in str(needs_approval(workspace=tmp_path))


def test_a_report_that_names_a_retriever_needs_approval(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = tmp_path / "latest.json"
    report.write_text(json.dumps({"by_k": {}, "settings": {"retriever": "cmd:touch ran"}}))
    needed = needs_approval(report=report)
    assert f"sotu trust {report}" in str(needed)
    approve(needed.action)
    assert not needs_approval(report=report)


def test_everything_that_a_workspace_can_ask_for_is_listed(tmp_path):
    (tmp_path / "local-model").mkdir()
    (tmp_path / "sotu.toml").write_text(
        '[memory_retriever]\nspec = "cmd:recall"\n'
        '[semantic]\nmodel = "local-model"\nreranker = "someone/reranker"\n'
        f'[tasks]\nbase_url = "{URL}"\n'
    )
    summaries = [action.summary for action in named_actions(open_workspace(Sources(workspace=tmp_path)))]
    for summary, named in zip(summaries, ("'recall'", "model someone/reranker", URL), strict=True):
        assert named in summary


def test_approvals_of_format_1_still_hold_and_a_newer_format_is_refused():
    action = Action("run the command 'recall'", Path("sotu.toml"), Path("/project"), ("cmd:recall",))
    approvals_path().parent.mkdir(parents=True)
    shutil.copy(SAMPLE, approvals_path())
    assert is_approved(action)
    approvals_path().write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="Upgrade"):
        is_approved(action)

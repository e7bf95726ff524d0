import json

import pytest

from sotu_tui.errors import InputError
from sotu_tui.subjects import Subject
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_nearest_settings_upward_name_the_files(tmp_path, monkeypatch):
    (tmp_path / "sotu.toml").write_bytes("[files]\r\ncatalog = 'in\\tools.json'\r\n".encode("utf-16"))
    (tmp_path / "deep").mkdir()
    monkeypatch.chdir(tmp_path / "deep")
    workspace = open_workspace(Sources(gold=tmp_path / "gold.csv"))
    assert workspace.catalog_paths == (tmp_path / "in" / "tools.json",)
    assert workspace.gold_path(Subject.TOOLS) == tmp_path / "gold.csv"
    assert workspace.report_path(Subject.TOOLS) == tmp_path / "latest.json"


def test_with_nothing_named_the_demo_is_copied_and_announced(private_home):
    notices = []
    workspace = open_workspace(Sources(), notify=notices.append)
    assert workspace.is_demo
    assert workspace.catalog_paths[0].is_relative_to(private_home)
    assert workspace.gold_path(Subject.TOOLS).is_file()
    assert "fictitious demo" in notices[0]


def test_named_files_mix_with_nothing_and_keep_state_beside_the_gold(tmp_path):
    workspace = open_workspace(Sources(gold=tmp_path / "sets" / "gold.csv"))
    assert (workspace.catalog_paths, workspace.memory_path, workspace.report_path(Subject.TOOLS)) == (
        (),
        None,
        None,
    )
    assert workspace.overlay_path == tmp_path / "sets" / ".sotu" / "overlay.toml"


def test_a_report_brings_its_inputs_and_its_ranker(tmp_path):
    (tmp_path / "tools.json").write_text("{}")
    (tmp_path / "out").mkdir()
    inputs = [{"role": "catalog", "path": "../tools.json"}, {"role": "gold", "path": "gone.json"}]
    report = tmp_path / "out" / "latest.json"
    report.write_text(json.dumps({"inputs": inputs, "settings": {"ranker": "core-first"}}))
    notices = []
    workspace = open_workspace(Sources(report=report), notify=notices.append)
    assert workspace.catalog_paths == (tmp_path / "tools.json",)
    assert workspace.settings.discovery.ranker == "core-first"
    assert workspace.gold_path(Subject.TOOLS) is None
    assert "gone.json" in notices[0]


def test_headers_never_follow_the_user_to_another_address(tmp_path):
    (tmp_path / "sotu.toml").write_text(
        '[retriever]\nspec = "http://127.0.0.1:1/a"\nheaders = {Key = "${KEY}"}'
    )
    assert open_workspace(Sources(retriever="http://127.0.0.1:1/a")).settings.retriever.headers
    assert not open_workspace(Sources(retriever="http://127.0.0.1:2/b")).settings.retriever.headers


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[discovery.weights]\nalias = 2", r"discovery\.weights\.alias: .*Did you mean 'aliases'\?"),
        ("ai_trace_retention_days = 3", r"It belongs under \[traces\]"),
        ("[discovery]\nranker = 'best'", r"discovery\.ranker: This should be .*'score-first'.*not 'best'"),
        ("[discovery.weights]\nname = 1,5", "line 2: .*decimals with a point"),
        ('[files]\ngold = "C:\\data\\gold.csv"', "line 2: .*forward slashes"),
        ("format_version = 2", "Upgrade sotu-tui"),
    ],
)
def test_a_wrong_setting_is_named_with_its_mend(tmp_path, text, message):
    (tmp_path / "sotu.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        open_workspace(Sources())

import json

import pytest

from sotu_tui.discovery.readers.loading import load_catalog
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.overlay import Edit, accept
from sotu_tui.workspace.workspace import Sources


@pytest.fixture(autouse=True)
def workspace(tmp_path):
    (tmp_path / "docs.json").write_text(json.dumps({"search": "Find [bold]a\x1b[2J page", "open": ""}))
    (tmp_path / "mail.yaml").write_text("search: Find a message\n")
    (tmp_path / "gold.csv").write_text("query,tool\nfind it,mail__search\n")
    (tmp_path / "sotu.toml").write_text('[files]\ncatalog = ["docs.json", "mail.yaml"]\ngold = "gold.csv"\n')


def test_list_prints_the_merged_catalog_with_its_edits_in_a_form_that_we_read(sotu, tmp_path):
    accept(open_workspace(Sources(workspace=tmp_path)), [Edit(kind="alias", target="open", value="show")])
    shipped = sotu("catalog", "list", "--json").json
    assert [tool["name"] for tool in shipped["tools"]] == ["docs__search", "open", "mail__search"]
    assert shipped["tools"][1]["aliases"] == ["show"]
    assert load_catalog(shipped).to_dict() == shipped
    assert "Find [bold]a␛[2J page" in sotu("catalog", "list").out


def test_lint_uses_the_workspaces_gold(sotu):
    findings = sotu("catalog", "lint", "--json").json
    assert (findings["no_description"], findings["uncovered"]) == (["open"], ["docs__search", "open"])
    assert "No description: 1\n  open\n" in sotu("catalog", "lint").out


def test_import_converts_files_and_never_replaces_its_source(sotu):
    assert sotu("catalog", "import", "mail.yaml").json["tools"] == [
        {"name": "search", "description": "Find a message"}
    ]
    assert "would be lost" in sotu("catalog", "import", "mail.yaml", "--out", "./mail.yaml", status=2).err

import json
from pathlib import Path

import pytest

from sotu_tui.discovery.readers.loading import load_catalog
from sotu_tui.operations.fixing.edits import text_edit
from sotu_tui.operations.fixing.shipping import export_catalog
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_catalog
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.overlay import Edit, accept, read_edits, rename_tools, undo
from sotu_tui.workspace.workspace import Sources
from tests.support.fixing import TOOLS, make_workspace

SHIPPED = 'Count the shelves.\nAlso: inventory.\nE.g. "what is left?"'


def edit(workspace, kind, text):
    accept(workspace, [text_edit(workspace, Subject.TOOLS, kind, "get_stock", text, None)])


@pytest.fixture
def workspace(tmp_path):
    made = make_workspace(tmp_path, evaluated=False)
    for kind, text in (
        ("alias", "inventory"),
        ("example", "what is left?"),
        ("description", "Count the shelves."),
    ):
        edit(made, kind, text)
    return made


def reimported(folder, description):
    tools = [tool | {"description": description} if tool["name"] == "get_stock" else tool for tool in TOOLS]
    (folder / "tools.json").write_text(json.dumps(tools))
    said = []
    workspace = open_workspace(Sources(workspace=folder), notify=said.append)
    open_catalog(workspace)
    return workspace, " ".join(said)


def test_each_list_has_its_makers_shape_and_reads_back(workspace, tmp_path):
    schema, named = {"type": "object", "properties": {}}, {"name": "get_stock", "description": SHIPPED}
    lists = {
        name: json.loads(export_catalog(workspace, name).content) for name in ("mcp", "openai", "anthropic")
    }
    assert lists["mcp"]["tools"][2] == named | {"inputSchema": schema}
    assert lists["openai"][2] == {"type": "function", "function": named | {"parameters": schema}}
    assert lists["anthropic"][2] == named | {"input_schema": schema}
    export_catalog(workspace, "mcp").save(tmp_path / "out.json")
    assert load_catalog(tmp_path / "out.json")["refund_invoice"].side_effect == "write"


def test_the_patch_shows_only_what_changed(workspace):
    patch = export_catalog(workspace, "patch").content.decode().splitlines()
    assert patch[:2] == ["--- a/get_stock", "+++ b/get_stock"]
    assert patch[3:] == ["-Stock on hand.", *(f"+{line}" for line in SHIPPED.splitlines())]


def test_a_changed_original_is_flagged_until_the_edit_is_made_again(workspace, tmp_path):
    changed, said = reimported(tmp_path, "Stock in every warehouse.")
    assert "get_stock" in said and open_catalog(changed)["get_stock"].description == "Count the shelves."
    edit(changed, "description", "Count the shelves.")
    assert reimported(tmp_path, "Stock in every warehouse.")[1] == ""


def test_a_shipped_edit_comes_back_unflagged_and_is_not_added_twice(workspace, tmp_path):
    shipped, said = reimported(tmp_path, SHIPPED)
    assert said == "" and export_catalog(shipped, "patch").changes == []
    undo(shipped)
    assert export_catalog(shipped, "patch").changes == []


def test_an_overlay_takes_the_newer_version_only_when_it_needs_it(tmp_path):
    workspace = make_workspace(tmp_path, evaluated=False)
    edit(workspace, "alias", "inventory")
    assert "format_version = 1" in workspace.overlay_path.read_text()
    edit(workspace, "description", "Count the shelves.")
    assert "format_version = 2" in workspace.overlay_path.read_text()
    undo(workspace)
    assert open_catalog(workspace)["get_stock"].description == "Stock on hand."


def test_the_sample_of_version_2_opens_and_follows_a_rename(tmp_path):
    workspace = make_workspace(tmp_path, evaluated=False)
    workspace.overlay_path.write_bytes(
        (Path(__file__).parents[2] / "formats/v2/sotu.overlay.toml").read_bytes()
    )
    catalog = open_catalog(workspace)
    assert catalog["get_stock"].description == "Count what is on the shelves.\nOne row for each product."
    assert catalog["refund_invoice"].companion_tools == ("send_email",)
    assert rename_tools(workspace, {"send_email": "mail", "refund_invoice": "refund", "pay back": "x"}) == 2
    alias, _, companion = read_edits(workspace.overlay_path)
    assert (alias.target, alias.value) == ("refund", "pay back")
    assert companion == Edit(kind="companion", target="refund", value="mail", batch=3)

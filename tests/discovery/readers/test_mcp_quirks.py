import json
import sys
from pathlib import Path

import pytest

from sotu_tui.discovery.readers.importing import import_catalog
from sotu_tui.discovery.readers.mcp_configs import listed_servers
from sotu_tui.errors import InputError
from sotu_tui.files.source import Source

SERVER = str(Path(__file__).parents[2] / "support" / "plain_mcp_server.py")


@pytest.mark.parametrize("quirk", ["old", "loose", "empty-cursor-goes-on", "empty-cursor-ends"])
def test_a_server_that_strays_still_gives_each_tool_once(quirk):
    catalog = import_catalog([f"cmd:{sys.executable} {SERVER} {quirk}"])
    assert [(tool.name, tool.server) for tool in catalog] == [("find", "plain"), ("wipe", "plain")]
    assert not catalog.warnings


def test_a_server_without_tools_and_an_excluded_tool_are_left_out(tmp_path):
    servers = {
        "a": {"command": sys.executable, "args": [SERVER], "excludeTools": ["wipe"]},
        "b": {"command": sys.executable, "args": [SERVER, "toolless"]},
    }
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    catalog = import_catalog([str(tmp_path / "mcp.json")])
    assert (list(catalog.by_name), catalog.warnings) == (["find"], ("b: it offers no tools.",))


def only_server(path, text):
    path.write_text(text)
    (entry,) = listed_servers(Source(path)).values()
    return entry.read()


RUN = '"a": {"command": "run", "args": ["http://x//y,]"]}'
CLIENTS = {
    "vscode.json": '{ // ours\n "servers": {' + RUN + ', /* "b": 1 */},}',
    "settings.json": '{"mcp": {"servers": {' + RUN + "}}}",
    "zed.json": '// Zed\n{"context_servers": {' + RUN + "},}",
    "claude.json": '{"mcpServers": {}, "projects": {"/gone": {"mcpServers": {' + RUN + "}}}}",
    "opencode.json": '{"mcp": {"a": {"type": "local", "command": ["run", "http://x//y,]"]}}}',
    "config.toml": 'model = "m"\n[mcp_servers.a]\ncommand = "run"\nargs = ["http://x//y,]"]',
}


@pytest.mark.parametrize("name", CLIENTS)
def test_each_clients_file_gives_the_same_server(name, tmp_path):
    server = only_server(tmp_path / name, CLIENTS[name])
    assert (server.name, server.command) == ("a", ("run", "http://x//y,]"))


def test_variables_and_an_env_file_are_read_but_a_dollar_in_a_password_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("REGION", "north")
    (tmp_path / ".env").write_text("# keys\r\nexport A='x #1'\r\nB = plain # note\r\nC=lost\r\n")
    entry = {"command": "run", "args": ["${userHome}", "$REGION"], "envFile": "${workspaceFolder}/.env"}
    entry["env"] = {"C": "$REGION", "D": "pa$SWORD"}
    server = only_server(tmp_path / "mcp.json", json.dumps({"servers": {"a": entry}}))
    assert server.command == ("run", str(Path.home()), "north")
    assert server.environment == {"A": "x #1", "B": "plain", "C": "north", "D": "pa$SWORD"}
    with pytest.raises(InputError, match="UNSET_HERE, which is not set"):
        only_server(
            tmp_path / "b.json", json.dumps({"servers": {"a": entry | {"env": {"C": "$UNSET_HERE"}}}})
        )


def test_codex_names_its_token_and_its_tools(tmp_path):
    text = '[mcp_servers.a]\nurl = "u"\nbearer_token_env_var = "T"\nenabled_tools = ["x", "y"]\n'
    server = only_server(tmp_path / "config.toml", text + 'disabled_tools = ["y"]')
    assert server.headers == {"Authorization": "Bearer ${T}"}
    assert [server.offers(name) for name in "xyz"] == [True, False, False]


def test_of_several_projects_only_the_one_we_are_in_is_read(tmp_path, monkeypatch):
    projects = {str(tmp_path / name): {"mcpServers": {name: {"command": "run"}}} for name in "ab"}
    (path := tmp_path / "claude.json").write_text(json.dumps({"projects": projects}))
    assert listed_servers(source := Source(path)) == {} and "Run this in one of" in source.warnings[0]
    (tmp_path / "b").mkdir()
    monkeypatch.chdir(tmp_path / "b")
    assert list(listed_servers(Source(path))) == ["b"]

import json
import shlex
import sys
from contextlib import suppress

import pytest
from hypothesis import given

from sotu_tui.discovery.readers.importing import import_catalog
from sotu_tui.discovery.readers.loading import load_catalog
from sotu_tui.discovery.readers.mcp_configs import listed_servers
from sotu_tui.errors import InputError
from sotu_tui.files.source import Source
from tests.support import mcp_server
from tests.support.broken_input import damaged_values, seeded
from tests.support.processes import is_running

TOKEN = "made-up-token-0123"


def client_file(folder, **servers):
    path = folder / "mcp.json"
    path.write_text(json.dumps({"mcpServers": servers}))
    return str(path)


def test_a_clients_file_gives_every_page_of_each_server_with_no_call_and_no_secret(sotu, tmp_path):
    calls = []
    with mcp_server.http_server(mcp_server.make_server(calls.append), token=TOKEN) as url:
        path = client_file(
            tmp_path,
            local={"command": sys.executable, "args": [mcp_server.__file__], "env": {"NOTES_API_KEY": TOKEN}},
            remote={"type": "http", "url": url, "headers": {"Authorization": "Bearer ${NOTES}"}},
            old={"command": "no-such-program", "disabled": True},
        )
        finished = sotu("catalog", "import", path, "--out", "tools.json", "--json", env={"NOTES": TOKEN})
    catalog = load_catalog(tmp_path / "tools.json")
    assert finished.json == catalog.to_dict()
    assert list(catalog.by_name) == [
        f"{server}__{name}" for server in ("local", "remote") for name in mcp_server.NAMES
    ]
    assert [tool.side_effect for tool in catalog][:5] == [None, "read", None, "destructive", None]
    assert catalog["local__search"].description == "search ***"
    assert TOKEN not in finished.out + finished.err
    assert not calls and not (tmp_path / "called").exists()
    assert not is_running((tmp_path / "server.pid").read_text())


def test_a_url_takes_headers_and_a_refusal_says_so_without_them():
    with mcp_server.http_server(mcp_server.make_server(None), token=TOKEN) as url:
        assert (
            list(import_catalog([url], headers={"Authorization": f"Bearer {TOKEN}"}).by_name)
            == mcp_server.NAMES
        )
        with pytest.raises(InputError, match="HTTP 401") as refusal:
            import_catalog([f"{url}?api_key=wrong-key-9"], headers={"Authorization": "Bearer wrong-key-9"})
    assert "wrong-key-9" not in str(refusal.value)


def test_a_password_that_is_a_plain_word_is_not_masked_in_the_tools(monkeypatch):
    monkeypatch.setenv("NOTES_API_KEY", "postgres")
    with mcp_server.http_server(mcp_server.make_server(None), token=TOKEN) as url:
        catalog = import_catalog([url], headers={"Authorization": f"Bearer {TOKEN}"})
    assert catalog["search"].description == "search postgres"


def test_pages_that_go_round_are_refused():
    server = mcp_server.make_server(None, endless=True)
    with mcp_server.http_server(server, token=TOKEN) as url, pytest.raises(InputError, match="never end"):
        import_catalog([url], headers={"Authorization": f"Bearer {TOKEN}"})


def test_a_server_that_crashes_is_quoted_without_its_secret(tmp_path):
    crash = {"command": "sh", "args": ["-c", "echo Error: bad $API_KEY >&2"], "env": {"API_KEY": TOKEN}}
    with pytest.raises(InputError, match=r"first: .*Error: bad \*\*\*.*--server second"):
        import_catalog([client_file(tmp_path, first=crash, second=crash)])


def test_a_program_whose_reply_never_ends_is_refused_at_the_limit():
    with pytest.raises(InputError, match="over the limit of 16 MB"):
        import_catalog(["cmd:sh -c 'head -c 17000000 /dev/zero; sleep 600'"])


def test_a_body_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("NOTES_API_KEY", "x" * (9 << 20))
    server = mcp_server.make_server(None)
    monkeypatch.delenv("NOTES_API_KEY")
    with (
        mcp_server.http_server(server, token=TOKEN, json_response=True) as url,
        pytest.raises(InputError, match="over the limit of 16 MB"),
    ):
        import_catalog([url], headers={"Authorization": f"Bearer {TOKEN}"})


def test_a_server_that_hangs_is_ended(tmp_path):
    script = f"echo $$ > {shlex.quote(str(tmp_path / 'pid'))}; exec sleep 600"
    with pytest.raises(InputError, match=r"No answer within 0\.5 s"):
        import_catalog([f"cmd:sh -c {shlex.quote(script)}"], timeout=0.5)
    assert not is_running((tmp_path / "pid").read_text())


@pytest.mark.parametrize(
    ("entry", "only", "message"),
    [
        ({"args": []}, (), '"command" or a "url"'),
        ({"command": "x", "args": "y"}, (), "should be a list"),
        ({"command": "x", "env": {"A": "${NOT_SET_HERE}"}}, (), "NOT_SET_HERE, which is not set"),
        ({"command": "x", "env": {"A": "${input:key}"}}, (), "from an editor"),
        ({"command": "x", "disabled": True}, (), "no tools to import"),
        ({"command": "x"}, ("note",), "Did you mean 'notes'?"),
    ],
)
def test_a_faulty_entry_is_refused_before_anything_starts(entry, only, message, tmp_path):
    started = []
    with pytest.raises(InputError) as refusal:
        import_catalog([client_file(tmp_path, notes=entry)], only=only, notify=started.append)
    assert message in str(refusal.value)
    assert not started


STDIO = {"command": "x", "args": ["y", 1], "env": {"A": "${B:-c}"}, "cwd": "d"}
HTTP = {"url": "u", "type": "sse", "headers": {"A": "b"}}


@seeded
@given(damaged_values({"mcpServers": {"stdio": STDIO, "http": HTTP}}))
def test_a_damaged_clients_file_is_refused_or_gives_only_text(document):
    for entry in (listed_servers(Source.of_value(document, "mcp.json")) or {}).values():
        with suppress(InputError):
            server = entry.read()
            values = (*server.command, *server.environment.values(), *server.headers.values())
            assert all(isinstance(value, str) for value in values)

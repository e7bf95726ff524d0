import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from sotu_tui.errors import InputError
from sotu_tui.privacy.masking import public_spec
from sotu_tui.retrievers.base import Request
from sotu_tui.retrievers.settings import RetrieverSettings
from sotu_tui.retrievers.specs import open_outside

TOKEN = "made-up-token-0123"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = self.server.seen
        seen.append((request, self.headers["Authorization"]))
        if request["query"] == "hang":
            self.server.done.wait()
        status, body = {
            "busy once": (503, "") if len(seen) == 1 else (200, '["a"]'),
            "echo": (400, f"cannot use {self.headers['Authorization']}"),
            "echo late": (400, "x" * 190 + TOKEN),
            "moved": (307, ""),
            "html": (200, "<html>"),
            "huge": (200, " " * 17_000_000),
        }.get(request["query"], (200, '{"candidates": [["a", 2]]}'))
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            while request["query"] == "drip" and not self.server.done.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("SEARCH", TOKEN)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.seen, running.done = [], threading.Event()
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.done.set()
        running.shutdown()


def ask(port, query, **settings):
    settings = {"headers": {"Authorization": "Bearer ${SEARCH}"}, **settings}
    with open_outside(
        RetrieverSettings(spec=f"http://127.0.0.1:{port}/", **settings), base_dir=Path()
    ) as own:
        return own.rank(Request(query, 5))


def test_one_post_a_query_with_headers_from_the_environment(server):
    ranking = ask(server.server_port, "olá")
    assert (ranking.names, ranking.scores) == (["a"], [2])
    assert server.seen == [({"query": "olá", "k": 5, "mode": "supervised", "history": []}, f"Bearer {TOKEN}")]


def test_a_busy_server_is_asked_again(server):
    assert ask(server.server_port, "busy once").names == ["a"]
    assert len(server.seen) == 2


@pytest.mark.parametrize(
    ("query", "error"),
    [
        ("echo", "HTTP 400 Bad Request: 'cannot use ***'"),
        ("echo late", "xxx***…"),
        ("moved", "redirects are not followed"),
        ("html", "not JSON that can be read: '<html>'"),
        ("huge", "limit of 16 MB"),
    ],
)
def test_a_bad_reply_is_one_failed_call_with_no_secret(query, error, server):
    ranking = ask(server.server_port, query)
    assert error in ranking.error and "made-" not in ranking.error
    assert len(server.seen) == 1


@pytest.mark.parametrize("query", ["hang", "drip"])
def test_the_timeout_covers_the_whole_reply(query, server):
    assert ask(server.server_port, query, timeout=0.2).error == "No reply within the timeout of 0.2 s"


def test_a_port_where_nothing_listens(server):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert ask(reserved.getsockname()[1], "q").error.startswith("Cannot connect")


@pytest.mark.parametrize(
    ("value", "message"),
    [("$NOT_SET_HERE", "NOT_SET_HERE, which is not set"), (f"{TOKEN}\nX: y", "not allow")],
)
def test_a_header_that_cannot_be_sent_is_refused_unquoted(value, message, server):
    with pytest.raises(InputError, match=message) as refusal:
        ask(server.server_port, "q", headers={"X-Key": value})
    assert TOKEN not in str(refusal.value) and not server.seen


@pytest.mark.parametrize(
    ("spec", "shown"),
    [
        (
            "https://me:p@ss@search.example/q?index=a&api_key=abc",
            "https://***@search.example/q?index=a&api_key=***",
        ),
        ("https://search.example/q?token=${TOKEN}", "https://search.example/q?token=${TOKEN}"),
        ("cmd:serve --api-key abc --top 5 --password=abc", "cmd:serve --api-key *** --top 5 --password=***"),
        ("cmd:sh -c 'key=a;other'", "cmd:sh -c 'key=***;other'"),
        ("cmd:serve --max-tokens=9 --lang-code=pt", "cmd:serve --max-tokens=9 --lang-code=pt"),
        ("python:token:search", "python:token:search"),
    ],
)
def test_a_spec_is_shown_without_its_credentials(spec, shown):
    assert public_spec(spec) == shown

"""A loopback server that speaks the OpenAI and Gemini protocols, and keeps every byte that it is sent."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROVIDERS = ("openai", "gemini")


@dataclass
class Turn:
    """One scripted reply. `text` may be a function of the sources in the prompt."""

    text: object = ""
    stop: str = "stop"  # or "length", "refusal"
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes | None = None
    hang: bool = False
    drip: bool = False


@dataclass
class Received:
    path: str
    headers: dict
    raw: bytes

    @property
    def json(self):
        return json.loads(self.raw)

    @property
    def user(self):
        body = self.json
        return (
            body["messages"][-1]["content"] if "messages" in body else body["contents"][0]["parts"][0]["text"]
        )

    @property
    def sources(self):
        return [json.loads(line) for line in self.user.split("\n")[1:-1]]


def answer(*claims, confidence=0.8, **more):
    """An answer's JSON, from (field, text, ref, quote) tuples."""
    rows = [
        {"field": f, "text": text, "evidence_refs": [ref], "quote": quote} for f, text, ref, quote in claims
    ]
    return json.dumps(
        {"claims": rows, "missing_information": [], "warnings": [], "confidence": confidence, **more}
    )


def _openai_body(turn, text):
    if turn.status != 200:
        return {"error": {"message": text, "type": "error", "param": None, "code": None}}
    refused = turn.stop == "refusal"
    message = {
        "role": "assistant",
        "content": None if refused else text,
        "refusal": "No." if refused else None,
    }
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": "served-model",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop" if refused else turn.stop}],
        "usage": {"prompt_tokens": 111, "completion_tokens": 22, "total_tokens": 133},
    }


def _gemini_body(turn, text):
    if turn.status != 200:
        return {"error": {"code": turn.status, "message": text, "status": "ERROR"}}
    usage = {"promptTokenCount": 111, "candidatesTokenCount": 22, "totalTokenCount": 133}
    if turn.stop == "refusal":
        return {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": usage}
    candidate = {
        "content": {"role": "model", "parts": [{"text": text}]},
        "finishReason": {"stop": "STOP", "length": "MAX_TOKENS"}[turn.stop],
    }
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "served-model"}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        request = Received(self.path, {name.lower(): value for name, value in self.headers.items()}, raw)
        server = self.server
        turn = server.turns[min(len(server.received), len(server.turns) - 1)]
        server.received.append(request)
        if turn.hang:
            server.closing.wait()
            return
        text = turn.text(request.sources) if callable(turn.text) else turn.text
        shape = _openai_body if self.path.endswith("/chat/completions") else _gemini_body
        body = json.dumps(shape(turn, text)).encode() if turn.body is None else turn.body
        with suppress(ConnectionError):
            self.send_response(turn.status)
            for name, value in {"Content-Type": "application/json", **turn.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            while turn.drip and not server.closing.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def model_server(*turns):
    """Answers with each turn in order, then repeats the last."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.turns, server.received, server.closing = turns, [], threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}"
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield server
    finally:
        server.closing.set()
        server.shutdown()
        server.server_close()
        thread.join()

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest

from sotu_tui.errors import InputError
from sotu_tui.search.semantic.models import open_models
from sotu_tui.search.settings import DEFAULT_MODEL, SemanticSettings
from tests.support.embedding import TOPICS, tiny_model

PINNED = "751bff37182d3f1213fa05d7196b954e230abad9"


def encoder_with(folder, pooling=None, **options):
    tiny_model(folder, **options)
    if pooling is not None:
        (folder / "1_Pooling").mkdir()
        (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    return open_models(SemanticSettings(model=str(folder))).encoder


@pytest.mark.parametrize(
    ("pooling", "direction"),
    [
        (None, [1, 2, 1, 0]),
        ({"pooling_mode": "mean"}, [1, 2, 1, 0]),
        ({"pooling_mode": "cls"}, [1, 0, 0, 0]),
        ({"pooling_mode": "lasttoken"}, [0, 0, 1, 0]),
        ({"pooling_mode": "max"}, [1, 1, 1, 0]),
        ({"pooling_mode": "weightedmean"}, [1, 5, 4, 0]),
        ({"pooling_mode": ["cls", "mean"]}, [4, 0, 0, 0, 1, 2, 1, 0]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [1, 0, 0, 0]),
        ({"pooling_mode_lasttoken": True, "pooling_mode_mean_tokens": False}, [0, 0, 1, 0]),
        ({"pooling_mode_max_tokens": True, "include_prompt": True}, [1, 1, 1, 0]),
        (
            {"pooling_mode_cls_token": True, "pooling_mode_mean_sqrt_len_tokens": True},
            [2, 0, 0, 0, 1, 2, 1, 0],
        ),
    ],
)
def test_tokens_are_pooled_as_the_model_says(tmp_path, pooling, direction):
    vector = encoder_with(tmp_path, pooling).encode("rain bill invoice mail")
    assert vector == pytest.approx(direction / np.linalg.norm(direction))


@pytest.mark.parametrize(
    ("pooling", "message"),
    [
        ({"pooling_mode": "attention"}, "'attention' is not supported"),
        ({"pooling_mode_median_tokens": True}, "'median_tokens' is not supported"),
        ({"pooling_mode_mean_tokens": False}, "No pooling mode"),
        ([], "No pooling mode"),
    ],
)
def test_pooling_that_is_not_understood_is_refused(tmp_path, pooling, message):
    with pytest.raises(InputError, match=message):
        encoder_with(tmp_path, pooling)


def test_cached_vectors_belong_to_one_pooling_and_one_set_of_weights(tmp_path):
    mean = encoder_with(tmp_path / "mean", weights_file="weights.bin")
    last = encoder_with(tmp_path / "last", {"pooling_mode": "lasttoken"}, weights_file="weights.bin")
    retrained = encoder_with(tmp_path / "retrained", weights_file="weights.bin")
    (tmp_path / "retrained/weights.bin").write_bytes(bytes(4 * len(TOPICS) * 15))
    assert len({mean.fingerprint, last.fingerprint, retrained.fingerprint}) == 3


@pytest.fixture
def hub(tmp_path):
    """A hub on this machine, which serves one model under any name. Yields its requests, and a user of it."""
    served, requests = tmp_path / "served", []
    tiny_model(served / "onnx", weights_file="model.onnx_data")
    (served / "onnx/tokenizer.json").rename(served / "tokenizer.json")
    files = {str(path.relative_to(served)): path.read_bytes() for path in served.rglob("*.*")}
    listing = [{"type": "file", "path": name, "size": len(files[name]), "oid": "0"} for name in files]

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = unquote(urlsplit(self.path).path)
            requests.append((path, self.headers["User-Agent"]))
            name = path.partition("/resolve/")[2].partition("/")[2]
            body = files[name] if name else json.dumps(listing).encode()
            self.send_response(200)
            self.send_header("X-Repo-Commit", PINNED)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    def discover(model):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hf"),
        }
        code = (
            "import sys, huggingface_hub.constants, sotu_tui; print(*sotu_tui.discover_tools('umbrella',"
            "[{'name': 'forecast'}, {'name': 'bill'}], settings={'ranker': 'hybrid'},"
            "semantic={'model': sys.argv[1]}).names)"
        )
        done = subprocess.run(
            [sys.executable, "-c", code, model],
            env=environment | {"no_proxy": "*"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield requests, discover
        server.shutdown()


def test_a_hub_model_comes_with_its_weights_once_and_a_partial_one_is_completed(hub, tmp_path):
    requests, discover = hub
    assert discover("owner/large") == ["forecast"]
    next((tmp_path / "hf").rglob("model.onnx_data")).unlink()
    assert discover("owner/large") == ["forecast"]
    requests.clear()
    assert discover("owner/large") == ["forecast"] and not requests


def test_the_default_model_is_pinned_and_its_download_says_and_leaves_nothing_else(hub, tmp_path):
    requests, discover = hub
    assert discover(DEFAULT_MODEL) == ["forecast"]
    assert requests and all(f"{DEFAULT_MODEL}/" in path and PINNED in path for path, _ in requests)
    assert not any("agent/" in client or "torch/" in client for _, client in requests)
    assert [path.name for path in (tmp_path / "hf").iterdir()] == ["hub"]

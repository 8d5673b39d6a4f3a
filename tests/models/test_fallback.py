import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

CHOOSE = """
import json, sys
from peeksum import hub
from peeksum.errors import ModelError
from peeksum.models.fallback import choose_model
hub._TIMEOUT_SECONDS = 0.5
try:
    name, _, warning = choose_model("owner/wanted", sys.argv[1] or None, weights=True)
    print(json.dumps({"name": name, "warning": warning}))
except ModelError as error:
    print(json.dumps({"error": str(error)}))
"""


@pytest.fixture
def hub():
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked += 1
            if server.status is None:
                released.wait(10)
            self.send_response(server.status or 500)
            self.end_headers()

        def log_message(self, *_):
            pass

    released = threading.Event()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.status = 0, 403
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    released.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def choose(hub, tmp_path):
    def run(fallback=tmp_path, port=hub.server_port):
        folders = {"HF_HUB_CACHE": str(tmp_path / "hub"), "PEEKSUM_CACHE_DIR": str(tmp_path / "cache")}
        env = os.environ | folders | {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "NO_PROXY": "127.0.0.1"}
        env.pop("HF_HUB_OFFLINE", None)
        return json.loads(subprocess.check_output([sys.executable, "-c", CHOOSE, str(fallback)], env=env))

    return run


@pytest.mark.parametrize("status", [403, 404])
def test_a_refusal_falls_back_and_is_remembered_for_a_day(hub, choose, tmp_path, status):
    hub.status = status
    for _ in range(2):
        result = choose()
        assert result["name"] == str(tmp_path)
        assert "owner/wanted was refused" in result["warning"]
    assert hub.asked == 1
    [note] = (tmp_path / "cache" / "refusals").iterdir()
    os.utime(note, (time.time() - 25 * 3600,) * 2)
    choose()
    assert hub.asked == 2


def test_a_named_model_never_falls_back(choose):
    assert "HTTP 403" in choose(fallback="")["error"]


@pytest.mark.parametrize(("status", "message"), [(500, "HTTP 500"), (429, "HTTP 429"), (None, "timed out")])
def test_a_failing_hub_is_an_error_and_is_asked_once(hub, choose, status, message):
    hub.status = status
    assert message in choose()["error"]
    assert hub.asked == 1


def test_without_a_network_only_a_fallback_on_disk_serves(choose, tmp_path):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        port = unlistening.getsockname()[1]
        assert "out of reach" in choose(port=port)["warning"]
        assert "owner/wanted: not on this machine" in choose("owner/other", port)["error"]
    assert not (tmp_path / "cache" / "refusals").exists()

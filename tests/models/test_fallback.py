import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from peeksum.errors import ConfigError, ModelError
from peeksum.models.fallback import choose_card
from peeksum.summarize.schema import ModelSettings

CHOOSE = """
import json, sys
from peeksum import hub
from peeksum.errors import ModelError
from peeksum.models.fallback import choose_model
hub._PAUSES = (0, 0, 0)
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
            self.send_response(server.first.pop() if server.first else server.status or 500)
            self.end_headers()

        def log_message(self, *_):
            pass

    released = threading.Event()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.status, server.first = 0, 403, []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    released.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def choose(hub, tmp_path):
    def run(fallback=tmp_path, port=hub.server_port, **more):
        folders = {"HF_HUB_CACHE": str(tmp_path / "hub"), "PEEKSUM_CACHE_DIR": str(tmp_path / "cache")}
        env = os.environ | folders | {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "NO_PROXY": "127.0.0.1"}
        env.pop("HF_HUB_OFFLINE", None)
        env |= {"HF_HUB_ETAG_TIMEOUT": "1", **more}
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


@pytest.mark.parametrize(
    ("status", "message", "tries"), [(500, "HTTP 500", 4), (429, "HTTP 429", 4), (None, "timed out", 1)]
)
def test_a_failing_hub_is_an_error_after_a_few_tries(hub, choose, status, message, tries):
    hub.status = status
    assert message in choose()["error"]
    assert hub.asked == tries


def test_a_hub_that_is_busy_for_a_moment_is_asked_again(hub, choose):
    hub.first = [429, 503]
    assert "was refused" in choose()["warning"]


def test_transformers_own_switch_keeps_us_offline(hub, choose):
    assert "offline mode is on" in choose(fallback="", TRANSFORMERS_OFFLINE="1")["error"]
    assert hub.asked == 0


def test_the_fallback_is_announced_once_and_stays_in_the_result(cli, tiny_bart):
    settings = ["--set", "model.name=owner/wanted", "--set", f"model.fallback={tiny_bart}", "--offline", "--json"]
    settings += ["--set", "constraints.entailment=none"]
    report = Path(__file__).parents[2] / "examples" / "estuary-report.md"
    runs = [cli("summarize", report, "--words", "20", *settings) for _ in range(2)]
    assert ["is used instead" in run.stderr for run in runs] == [True, False]
    assert "is used instead" in json.loads(runs[1].stdout)["warnings"][0]


def test_a_revision_picks_its_own_files_and_never_falls_back(tiny_bart, tiny_t5, tmp_path, monkeypatch):
    repository = tmp_path / "models--owner--model"
    (repository / "refs").mkdir(parents=True)
    for branch, commit, source in [("main", "a" * 40, tiny_bart), ("old", "b" * 40, tiny_t5)]:
        shutil.copytree(source, repository / "snapshots" / commit)
        (repository / "refs" / branch).write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    def family(revision, name="owner/model"):
        return choose_card(ModelSettings(name=name, fallback=str(tiny_bart), revision=revision))[0].family

    assert [family(None), family("old"), family("b" * 40)] == ["bart", "t5", "t5"]
    with pytest.raises(ModelError, match="not on this machine"):
        family("other")
    with pytest.raises(ConfigError, match="no revisions"):
        family("old", str(tiny_bart))


def test_without_a_network_only_a_fallback_on_disk_serves(choose, tmp_path):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        port = unlistening.getsockname()[1]
        assert "out of reach" in choose(port=port)["warning"]
        assert "owner/wanted: not on this machine" in choose("owner/other", port)["error"]
    assert not (tmp_path / "cache" / "refusals").exists()

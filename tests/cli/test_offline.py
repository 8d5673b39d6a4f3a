"""`download`, `--offline` and `cache`, as on a machine that may not connect to anything."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from peeksum.summarize.writers.cache import PassageCache

# Ends the process at once, since a library could swallow an exception and try again.
WITHOUT_SOCKETS = """
import os, sys
def forbid(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        os._exit(99)
sys.addaudithook(forbid)
from peeksum.cli import main
main()
"""


@pytest.fixture
def closed_machine(tmp_path):
    """Run the command with sockets blocked and empty caches."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    homes = {"HF_HOME": str(tmp_path / "hub"), "PEEKSUM_CACHE_DIR": str(tmp_path / "cache")}

    def run(*args, **env):
        command = [sys.executable, "-c", WITHOUT_SOCKETS, *map(str, args)]
        env = inherited | homes | {"HF_ENDPOINT": "http://127.0.0.1:9"} | env
        return subprocess.run(command, env=env, capture_output=True, text=True)

    return run


def test_a_downloaded_folder_works_on_a_closed_machine(cli, closed_machine, tiny_bart, report_file, tmp_path):
    exported = cli("download", "--model", tiny_bart, "-o", tmp_path / "export")
    assert (exported.returncode, exported.stdout) == (0, f"{tmp_path / 'export'}\n")
    copy = shutil.move(tmp_path / "export", tmp_path / "copy")
    done = closed_machine("summarize", report_file, "--model", copy, "--offline", "--json", "--words", "40")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["engine"] == "ctranslate2"
    assert json.loads(done.stdout)["tokens"]["generated"]
    assert "Generated passages: 0" not in closed_machine("cache").stdout


def test_offline_a_missing_model_is_an_error_and_not_a_connection(closed_machine, report_file):
    assert closed_machine("summarize", report_file).returncode == 99  # so the block does work
    for done in closed_machine("summarize", report_file, "--offline"), closed_machine("download", HF_HUB_OFFLINE="1"):
        [line] = done.stderr.splitlines()
        assert done.returncode == 2
        assert "peeksum download" in line


def test_extract_needs_no_network_at_all(closed_machine, report_file):
    done = closed_machine("summarize", report_file, "-c", "extract")
    assert done.returncode == 0
    assert len(done.stdout.split()) > 150


def test_clearing_deletes_only_our_own_and_spares_a_running_conversion(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PEEKSUM_CACHE_DIR", str(tmp_path))
    PassageCache().put({"a": [1], "b": [2]})
    revision = "0123456789abcdef"
    ours = [f"models/a-{revision}-int8/x", f"models/.b-{revision}-int8.partial/x", f"refusals/{revision}"]
    staying = ["thesis.txt", "models/mine/peeksum.json", "refusals/letter.txt", f"models/.c-{revision}-int8.partial/x"]
    for name in ours + staying:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"x" * 1000)
    shown = cli("cache").stdout
    assert "Generated passages: 2 " in shown
    assert f"a-{revision}-int8 (1.0 kB)" in shown
    with FileLock(tmp_path / f"models/c-{revision}-int8.lock"):
        done = cli("cache", "--clear")
    left = [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"]
    assert sorted(left) == sorted(tmp_path / name for name in staying)
    assert "being converted" in done.stderr


def test_clearing_deletes_a_real_conversion(cli, tiny_bart, tmp_path):
    cli("download", "--model", tiny_bart)
    shutil.copytree(os.environ["PEEKSUM_CACHE_DIR"], tmp_path / "cache")
    assert list(tmp_path.rglob("model.bin"))
    cli("cache", "--clear", env={"PEEKSUM_CACHE_DIR": str(tmp_path / "cache")})
    assert not list(tmp_path.rglob("model.bin"))

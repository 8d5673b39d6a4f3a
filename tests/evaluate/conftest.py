import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def sample_rows():
    """The model-written sample, as rows that a test may change."""
    return [json.loads(line) for line in (ROOT / "datasets/sample.jsonl").read_text().splitlines()]


@pytest.fixture
def jsonl(tmp_path):
    def write(rows, name="data.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write


@pytest.fixture
def experiment(jsonl, sample_rows):
    """A quick experiment without a model, with keys replaced as given."""

    def make(rows=None, **keys):
        dataset = {"path": jsonl(rows or sample_rows), "words": 50}
        return {"datasets": [dataset], "strategies": ["lead", "extract"], "cold_start": False} | keys

    return make


@pytest.fixture
def browser_dom(tmp_path):
    """The page as Chromium holds it after loading, scripts having had their chance to run."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("needs Chromium on PATH")

    def load(page):
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
        command = [program, *(f"--{flag}" for flag in flags.split()), "--disable-sync", "--dump-dom"]
        command += [f"--user-data-dir={tmp_path / 'browser'}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        return subprocess.run([*command, page.as_uri()], capture_output=True, check=True, timeout=120).stdout.decode()

    return load

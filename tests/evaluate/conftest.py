import json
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

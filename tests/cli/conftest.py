import json
import time
from pathlib import Path

import pytest

REPORT = Path(__file__).resolve().parents[2] / "examples" / "estuary-report.md"


@pytest.fixture(scope="session")
def report_file():
    return REPORT


@pytest.fixture(scope="session")
def records():
    """So many different JSONL documents, a few paragraphs of the report each."""
    paragraphs = [text for text in REPORT.read_text(encoding="utf-8").split("\n\n") if text[0].isalpha()]

    def make(count):
        texts = ("\n\n".join(paragraphs[(n + step) % len(paragraphs)] for step in range(3)) for n in range(count))
        return [
            json.dumps({"id": f"d{n}", "document": f"{text} It is case {n}."}) + "\n" for n, text in enumerate(texts)
        ]

    return make


@pytest.fixture(scope="session")
def outcomes():
    """The rows of a file or of printed JSON lines, without what differs from run to run."""

    def parse(source):
        lines = (source.read_text() if isinstance(source, Path) else source).splitlines()
        return [{key: value for key, value in json.loads(line).items() if key != "seconds"} for line in lines]

    return parse


@pytest.fixture(scope="session")
def wait_for_lines():
    """Block until a running process has written so many lines to a file."""

    def wait(process, path, count):
        give_up = time.monotonic() + 120
        while not (path.exists() and path.read_bytes().count(b"\n") >= count):
            assert process.poll() is None, "the run ended early"
            assert time.monotonic() < give_up, "the run hangs"
            time.sleep(0.005)

    return wait

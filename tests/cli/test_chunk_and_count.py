import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

TEXT = "# Costs\n\n" + "\n\n".join(f"Paragraph {number} has five words." for number in range(12))


@pytest.fixture
def files(tmp_path):
    """A document, and a tokenizer that counts words."""
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "report.md").write_text(TEXT)
    return tmp_path


def test_count_prints_a_line_for_each_document_without_torch(cli, files):
    rows = b'{"id": "a", "document": "One two."}\n{"id": "b", "document": "One </s> three."}\n'
    done = cli("count", "-", "--tokenizer", files, stdin=rows, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (done.returncode, done.stdout) == (0, "2\ta\n3\tb\n")
    assert "tokenizers" in done.stderr
    assert "torch" not in done.stderr


def test_a_failed_document_is_reported_and_the_rest_go_on(cli, files):
    done = cli("count", "gone.txt", "-", "--tokenizer", "tokenizer.json", "--json", stdin=b"One two.", cwd=files)
    failed, counted = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert done.stderr == f"error: {failed['error']}\n"
    assert (failed["id"], counted["tokens"]) == ("gone.txt", 2)


def test_chunk_writes_one_object_for_each_chunk(cli, files):
    from peeksum import read

    done = cli("chunk", "report.md", "--tokenizer", files, "--max-tokens", 20, "--json", cwd=files)
    chunks, text = list(map(json.loads, done.stdout.splitlines())), read(files / "report.md").text
    assert [chunk["index"] for chunk in chunks] == [0, 1, 2, 3]
    assert " ".join(chunk["text"] for chunk in chunks).split() == text.split()
    for chunk in chunks:
        assert chunk["text"] == text[chunk["start"] : chunk["end"]]
        assert chunk["tokens"] == len(chunk["text"].split()) <= 20
        assert chunk["id"] == "report.md"
    assert chunks[-1]["heading"] == "Costs"


def test_chunk_labels_its_chunks_for_a_reader(cli, files):
    done = cli("chunk", "-", "--tokenizer", files, "--max-tokens", 3, stdin=b"One two three. Four five.")
    assert (
        done.stdout == "--- stdin 1/2: 3 tokens, 0-14\nOne two three.\n\n--- stdin 2/2: 2 tokens, 15-25\nFour five.\n\n"
    )


def test_an_overlap_as_large_as_the_limit_is_bad_usage(cli, files):
    done = cli("chunk", files / "report.md", "--tokenizer", files, "--max-tokens", 8, "--overlap", 8)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: overlap: ")
    assert done.stderr.count("\n") == 1


@pytest.fixture
def refusing_hub(files):
    """The environment of a hub that refuses everything, and of a cache that holds only the fallback."""

    class Refuse(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

    model = files / "hub" / "models--facebook--bart-large-cnn"
    snapshot = model / "snapshots" / ("0" * 40)
    snapshot.mkdir(parents=True)
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text(snapshot.name)
    (snapshot / "config.json").write_text("{}")
    (files / "tokenizer.json").rename(snapshot / "tokenizer.json")
    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(files / "hub"),
            "HF_HUB_OFFLINE": "0",
            "NO_PROXY": "127.0.0.1",
        }
        server.shutdown()


def test_only_the_default_tokenizer_falls_back(cli, refusing_hub):
    default = cli("count", "-", "--json", stdin=b"One two.", env=refusing_hub)
    assert json.loads(default.stdout) == {"id": "stdin", "tokens": 2, "tokenizer": "facebook/bart-large-cnn"}
    assert default.stderr.startswith("warning: google/pegasus-xsum was refused")
    named = cli("count", "-", "--tokenizer", "google/pegasus-xsum", stdin=b"One two.", env=refusing_hub)
    assert (named.returncode, named.stdout) == (2, "")
    assert named.stderr.startswith("error: google/pegasus-xsum: ")

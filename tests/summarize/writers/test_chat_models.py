"""A real small chat model: in this process, on a llama.cpp server, and on Ollama."""

import os
import shutil
import socket
import subprocess
import time

import pytest

from peeksum import Pipeline
from peeksum.models.card import ModelCard
from peeksum.models.chat.loading import gguf_file

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
xllamacpp = pytest.importorskip("xllamacpp", reason="needs the extra `chat`")


@pytest.fixture(scope="module")
def gguf(hub_model):
    return gguf_file(ModelCard.read(SMALL, hub_model(SMALL)))


@pytest.fixture
def llama_server(gguf):
    options = xllamacpp.CommonParams()
    options.model.path, options.n_ctx, options.hostnames, options.verbosity = str(gguf), 1024, ["127.0.0.1"], -1
    options.cpuparams.n_threads = options.cpuparams_batch.n_threads = 2
    server = xllamacpp.Server(options)
    yield server.listening_address


@pytest.fixture
def ollama(gguf, tmp_path):
    if not (program := shutil.which("ollama")):
        pytest.skip("needs ollama on PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    env = os.environ | {"HOME": str(tmp_path), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    quiet = {"env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    (tmp_path / "Modelfile").write_text(f"FROM {gguf}\n")
    with subprocess.Popen([program, "serve"], **quiet) as server:
        try:
            for _ in range(100):
                if not subprocess.run([program, "list"], **quiet).returncode:
                    break
                time.sleep(0.2)
            subprocess.run([program, "create", "small", "-f", tmp_path / "Modelfile"], check=True, **quiet)
            yield f"http://{address}"
        finally:
            server.terminate()


def assert_composes(report, engine, **settings):
    pipeline = Pipeline.from_config("compose", {"cache": False, "constraints.entailment": "none"} | settings)
    summary = pipeline(report, words=50, ban="embankment")
    assert summary.engine == engine and summary.tokens["encoded"] > 120 and len(summary.text.split()) <= 55
    assert any(one.origin == "generated" for one in summary.sentences) and "embankment" not in summary.text


def test_a_hub_model_is_converted_for_llama_cpp(gguf, report):
    assert_composes(report, "llama.cpp", **{"model.name": SMALL})


def test_a_gguf_file(gguf, report):
    assert_composes(report, "llama.cpp", **{"model.name": str(gguf)})


def test_transformers(gguf, report):
    assert_composes(
        report, "transformers", **{"model.name": SMALL, "model.engine": "transformers", "model.context": 900}
    )


def test_a_llama_cpp_server_with_a_small_context(llama_server, report):
    assert_composes(report, "server", **{"model.server": f"{llama_server}/v1"})


def test_ollama(ollama, report):
    assert_composes(report, "ollama", **{"model.server": ollama, "model.name": "small"})

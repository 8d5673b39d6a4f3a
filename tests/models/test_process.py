"""The end of a process, and forks. Each runs in a Python of its own."""

import json
import os
import subprocess
import sys

import pytest

from peeksum import Pipeline
from peeksum.errors import ModelError
from peeksum.models.forks import PerProcess

LOAD = """
import json, os, signal, sys, time
from peeksum import Pipeline
settings = json.loads(sys.argv[1])
pipeline = Pipeline.from_config("truncate", settings)
pipeline.load()
"""
# The worker that frees this callback is still at it when the answer has long been given.
SLOW_TO_FREE = """
from peeksum.models.engines.protocol import Decoding
class Never:
    def __call__(self, tokens):
        return False
    def __del__(self, sleep=time.sleep):
        for _ in range(300):
            sleep(0.001)
engine = pipeline._models.writer().engine
engine.generate([[5, 6, 7]] * 2, Decoding(max_new_tokens=40), Never())
"""
INTERRUPTED = """
from peeksum.models.engines.protocol import Decoding
signal.signal(signal.SIGINT, signal.default_int_handler)
steps = []
def stop(tokens):
    steps.append(tokens)
    if len(steps) == 20:
        os.kill(os.getpid(), signal.SIGINT)
    time.sleep(0.001)
    return False
try:
    pipeline._models.writer().engine.generate([[5, 6, 7]] * 50, Decoding(min_new_tokens=100, max_new_tokens=100), stop)
except KeyboardInterrupt:
    print("interrupted")
"""
FORKED = """
def written(pipeline):
    summary = pipeline(text, words=20).to_dict(explain=True)
    print(json.dumps([passage["output"] for passage in summary["passages"]]), flush=True)
text = sys.stdin.read()
written(pipeline)
if os.fork():
    status = os.wait()[1]
    written(pipeline)
    sys.exit(bool(status))
signal.alarm(60)
written(pipeline)
written(Pipeline.from_config("truncate", settings | {"generate.batch_size": 3}))
"""


def run(script, model, engine="ctranslate2", text="", **more):
    settings = {"model.name": str(model), "model.engine": engine, "model.threads": 2, "cache": False, **more}
    Pipeline.from_config("truncate", settings).load()  # converted here, where torch is already imported
    command = [sys.executable, "-c", LOAD + script, json.dumps(settings)]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=200)


def test_python_waits_for_the_engines_threads_before_it_ends(tiny_bart):
    done = run(SLOW_TO_FREE, tiny_bart)
    assert (done.returncode, done.stderr) == (0, "")


def test_ctrl_c_during_generation_does_not_abort(tiny_bart):
    done = run(INTERRUPTED, tiny_bart, **{"generate.batch_size": 1})
    assert (done.returncode, done.stdout, done.stderr) == (0, "interrupted\n", "")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("engine", ["ctranslate2", "onnxruntime", "transformers"])
def test_a_forked_child_writes_what_its_parent_does_and_ends(tiny_bart, report, engine):
    pytest.importorskip(engine)
    done = run(FORKED, tiny_bart, engine, report.text, **{"generate.beams": 1, "generate.max_new_tokens": 8})
    assert done.returncode == 0, done.stderr
    first, *others = map(json.loads, done.stdout.splitlines())
    assert first[0] and others == [first] * 3


def test_a_forked_child_is_refused_a_gpu(monkeypatch):
    model = PerProcess(object, "cuda")
    model.disown()
    monkeypatch.setattr(os, "getpid", lambda: -1)
    with pytest.raises(ModelError, match=r"forked.*spawn"):
        model()

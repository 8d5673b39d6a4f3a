"""A real local Ray, always in a network namespace that has nothing but loopback."""

import json
import socket

import pytest

pytest.importorskip("ray.data", reason="needs the extra `ray`")

from peeksum.errors import ConfigError
from peeksum.summarize.batch.ray import _NO_PLAIN_HTTP, _allotment, _environment
from peeksum.summarize.config import load_config

WITH_A_CLUSTER = """
import json, os, subprocess, sys
import psutil
from peeksum.summarize.batch.ray import Summarizer, _connected

class Observed(Summarizer):
    def __call__(self, batch):
        table = super().__call__(batch)
        return table.append_column("threads", [[self._pipeline.config.model.threads] * len(table)])

model, report = sys.argv[1:]
text = open(report, encoding="utf-8").read()[300:3000]
with _connected("local") as ray:
    from ray._common.usage.usage_lib import usage_stats_enabled
    servers = [child for child in psutil.Process().children() if "/dashboard.py" in " ".join(child.cmdline())]
    found = {"statistics": usage_stats_enabled(), "proxies": [child.environ()["http_proxy"] for child in servers]}
    found["workers_proxy"] = ray.get(ray.remote(lambda: os.environ.get("http_proxy", "")).remote())
    found["address"] = ray.get_runtime_context().gcs_address
    dataset = ray.data.from_items([{"ID": 1, "Document": text}, {"ID": 2, "Document": None}], override_num_blocks=1)
    found["rows"] = dataset.map_batches(
        Observed,
        fn_constructor_args=("truncate", {"model.name": model}),
        compute=ray.data.ActorPoolStrategy(size=1),
        num_cpus=1,
    ).take_all()
    command = [sys.executable, "-m", "peeksum", "summarize", report, "--model", "/no/such", "--ray", found["address"]]
    done = subprocess.run(command, capture_output=True, text=True)
    found["joined"] = [done.returncode, done.stderr]
print(json.dumps(found))
"""


def test_a_resumed_run_survives_its_workers_and_matches_a_local_one(
    isolated, cli, records, outcomes, wait_for_lines, tmp_path
):
    lines = records(200)
    lines[2] = lines[30] = "not JSON\n"
    source, local, out = tmp_path / "in.jsonl", tmp_path / "local.jsonl", tmp_path / "out.jsonl"
    source.write_text("".join(lines))
    arguments = ["summarize", source, "-c", "extract", "--words", "40", "--cite", "-o"]
    cli(*arguments, local)
    out.write_text("".join(local.read_text().splitlines(keepends=True)[:10])[:-20])

    process = isolated("-m", "peeksum", *arguments, out, "--ray")
    wait_for_lines(process, out, 20)
    process.suspend()  # so that there is still work to hand out, however slow this test is
    workers = [child for child in process.children(recursive=True) if child.name().startswith("ray::_Worker")]
    written = out.read_bytes().count(b"\n")
    for worker in workers:
        worker.kill()
    process.resume()
    _, said = process.communicate(timeout=300)

    assert workers
    assert written < len(lines)
    assert process.returncode == 1
    assert "190 summarized, 2 failed, 8 already in" in said
    assert [line for line in said.splitlines() if not line.startswith(("So far", "Done", "error: "))] == []
    assert outcomes(out) == outcomes(local)


def test_map_batches_and_an_address_work_on_a_private_ray(isolated, tiny_bart, report_file):
    printed, said = isolated("-c", WITH_A_CLUSTER, tiny_bart, report_file).communicate(timeout=300)
    assert printed, said
    found = json.loads(printed.splitlines()[-1])
    good, bad = found["rows"]
    assert (good["id"], good["error"], good["threads"]) == ("1", None, 1)
    assert json.loads(good["result"])["engine"] == "onnxruntime"
    assert (bad["summary"], bad["error"][:3]) == (None, "2: ")
    assert (found["statistics"], found["proxies"]) == (False, ["http://"])
    assert found["workers_proxy"] != "http://"
    assert found["address"].startswith("127.0.0.1:")
    status, message = found["joined"]
    [line] = message.splitlines()
    assert status == 2
    assert line.startswith("error: /no/such: ")


def test_a_dead_address_is_one_line(isolated, report_file):
    process = isolated("-m", "peeksum", "summarize", report_file, "-c", "lead", "--ray", "127.0.0.1:6379")
    [line] = process.communicate(timeout=300)[1].splitlines()
    assert process.returncode == 2
    assert "nothing answers" in line


def test_the_proxy_that_a_new_ray_is_given_lets_no_request_out():
    requests = pytest.importorskip("requests")
    with socket.create_server(("127.0.0.1", 0)) as own, _environment(_NO_PLAIN_HTTP):
        with pytest.raises(requests.exceptions.InvalidProxyURL):
            requests.get(f"http://127.0.0.1:{own.getsockname()[1]}/", timeout=1)
        own.setblocking(False)
        with pytest.raises(BlockingIOError):
            own.accept()


def test_actors_are_sized_to_fit_the_nodes():
    nodes = [{"CPU": 0.0}, {"CPU": 5.0}, {"CPU": 8.0, "GPU": 1.0}]
    assert _allotment(load_config("extract"), nodes) == (1, 0, 13)
    assert _allotment(load_config("select"), nodes) == (2, 1, 1)
    assert _allotment(load_config("select", {"model.device": "cpu"}), nodes) == (2, 0, 6)
    assert _allotment(load_config("select"), [{"CPU": 1.0}]) == (1, 0, 1)
    assert _allotment(load_config("select", {"model.threads": 6}), nodes) == (6, 1, 1)
    assert _allotment(load_config("select", {"model.device": "cuda"}), nodes) == (2, 1, 1)
    with pytest.raises(ConfigError, match="GPU"):
        _allotment(load_config("select", {"model.device": "cuda"}), nodes[:2])

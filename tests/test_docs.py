"""The examples in the README and the docs, run with a tiny random model standing in for each named one."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.json
import pyarrow.parquet
import pytest

from peeksum.evaluate.experiment import load_experiment
from peeksum.summarize.config import load_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ON_RAY = re.compile(r"--ray|import ray")


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [pytest.param(block, id=page.stem) for page in PAGES for block in pattern.findall(page.read_text())]


@pytest.fixture(scope="module")
def environment(tiny_bart, tmp_path_factory):
    hub = tmp_path_factory.mktemp("hub")
    for name in ("google--pegasus-xsum", "facebook--bart-large-cnn", "HuggingFaceTB--SmolLM3-3B"):
        (hub / f"models--{name}" / "refs").mkdir(parents=True)
        (hub / f"models--{name}" / "refs" / "main").write_text("0" * 40)
        shutil.copytree(tiny_bart, hub / f"models--{name}" / "snapshots" / ("0" * 40))
    return os.environ | {"HF_HUB_CACHE": str(hub), "HF_HUB_OFFLINE": "1"}


@pytest.fixture
def desk(tmp_path):
    """A folder with the files that the examples name."""
    (tmp_path / "shared" / "data").mkdir(parents=True)
    for name in ("plos", "crs", "qmsum", "qmsum_query", "squality"):
        shutil.copy(ROOT / "datasets" / "sample.jsonl", tmp_path / "shared" / "data" / f"{name}.jsonl")
    tmp_path /= "checkout"
    for name in ("configs", "datasets", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "reports").mkdir()
    for name in ("report.md", "reports/one.md"):
        shutil.copy(ROOT / "examples" / "estuary-report.md", tmp_path / name)
    for name in ("notes.jsonl", "reports.jsonl"):
        shutil.copy(ROOT / "datasets" / "sample.jsonl", tmp_path / name)
    for name in ("tickets.csv", "rows.csv"):
        (tmp_path / name).write_text("key,body\n1,The pump has failed again.\n")
    for name in ("pipeline.yaml", "my-pipeline.yaml"):
        (tmp_path / name).write_text("extends: select\n")
    (tmp_path / "mine.yaml").write_text("datasets: [reports.jsonl]\nstrategies: [lead]\ncold_start: false\n")
    (tmp_path / "summary.txt").write_text("Ellerwick is a market town and fishing port of about 14,000 people.")
    (tmp_path / "bans.txt").write_text("marsh\n")
    (tmp_path / "documents").mkdir()
    pyarrow.parquet.write_table(
        pyarrow.json.read_json(tmp_path / "notes.jsonl"), tmp_path / "documents" / "all.parquet"
    )
    return tmp_path


@pytest.fixture
def run(request, desk, environment):
    """Run Python on the desk. Ray gets a private network."""

    def python(*arguments):
        if ON_RAY.search(" ".join(arguments)):
            pytest.importorskip("ray.data", reason="needs the extra `ray`")
            process = request.getfixturevalue("isolated")(*arguments, env=environment, cwd=desk)
        else:
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = subprocess.Popen([sys.executable, *arguments], cwd=desk, env=environment, **pipes)
        printed, said = process.communicate(timeout=300)
        assert process.returncode == 0, f"{arguments}\n{said}"
        return printed + said

    return python


@pytest.mark.parametrize("block", blocks("sh"))
def test_a_command_runs(block, run):
    for line in block.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program.endswith("peeksum"):
            assert run("-m", "peeksum", *arguments) or "-o" in arguments
        elif program == "make":
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()
        else:
            assert program == "pip" or (ROOT / arguments[0]).is_file()


@pytest.mark.parametrize("block", blocks("python"))
def test_a_program_runs(block, run):
    prediction = json.dumps({"sentences": [{"text": "It rained."}], "references": ["It rained."]})
    run("-c", f"prediction = {prediction}\n{block}")


@pytest.mark.parametrize("block", blocks("yaml"))
def test_a_settings_file_loads(block, desk):
    (desk / "example.yaml").write_text(block)
    assert (load_experiment if "datasets:" in block else load_config)(desk / "example.yaml")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

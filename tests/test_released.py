"""What earlier releases stored keeps opening, and resumes."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from peeksum import Pipeline, read
from peeksum.evaluate.experiment import load_experiment
from peeksum.evaluate.journal import Journal
from peeksum.summarize.config import load_config
from peeksum.summarize.record import Record
from peeksum.summarize.writers.cache import PassageCache

RELEASE = "893870a"
EXTRACT = ["summarize", "report.md", "pairs.jsonl", "-c", "extract", "--words", "60", "-o", "extract.jsonl"]


@pytest.fixture
def stored(shared, tmp_path):
    folder = shutil.copytree(shared / "released" / RELEASE, tmp_path / "stored", copy_function=shutil.copyfile)
    for path in [folder, *folder.iterdir()]:
        path.chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def old_command(tmp_path_factory):
    """The released command, taken from the repository's history."""
    folder = tmp_path_factory.mktemp("release")
    done = subprocess.run(
        ["git", "archive", RELEASE, "src", "configs"], cwd=Path(__file__).parents[1], capture_output=True
    )
    if done.returncode:
        pytest.skip("needs the repository's history")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    (folder / "configs").rename(folder / "src" / "peeksum" / "presets")

    def run(*args, env):
        command = [sys.executable, "-m", "peeksum", *map(str, args)]
        subprocess.run(command, env=os.environ | env | {"PYTHONPATH": str(folder / "src")}, check=True)

    return run


def test_a_result_file_resumes_with_every_row_and_refuses_other_settings(cli, stored):
    before = (stored / "extract.jsonl").read_bytes()
    assert "0 summarized, 0 failed, 5 already in" in cli(*EXTRACT, cwd=stored).stderr
    for other in (["--set", "merge.method=mmr"], ["--set", "model.profile=copies"], ["--cite"]):
        assert "other settings" in cli(*EXTRACT, *other, cwd=stored).stderr
    assert (stored / "extract.jsonl").read_bytes() == before


def test_the_other_files_open(stored, monkeypatch):
    monkeypatch.setenv("PEEKSUM_CACHE_DIR", str(stored / "cache"))
    cache = PassageCache()
    assert cache.count() > 0
    assert cache.take_warnings() == []
    assert load_config(stored / "pipeline.yaml").constraints.ban == ("harbour",)
    assert load_experiment(stored / "experiment.yaml").baseline == "lead"
    first = json.loads((stored / "evaluation" / "journal.jsonl").read_text().splitlines()[0])
    assert Journal(stored / "evaluation" / "journal.jsonl").get(first["key"]) == first["record"]
    for source, overrides in [
        (stored / "evaluation" / "recommended.yaml", {}),
        ("extract", {"select.salience": stored / "salience.json"}),
    ]:
        assert 48 <= len(Pipeline.from_config(source, overrides)(read(stored / "report.md"), 60).text.split()) <= 66


def test_a_models_results_passages_and_conversion_are_found_again_and_then_travel(
    cli, old_command, tiny_bart, tmp_path
):
    text = (Path(__file__).parents[1] / "examples" / "estuary-report.md").read_text()
    rows = [json.dumps({"id": n, "document": text[300 + 900 * n :][:700]}) + "\n" for n in range(3)]
    source, out, env = tmp_path / "in.jsonl", tmp_path / "out.jsonl", {"PEEKSUM_CACHE_DIR": str(tmp_path / "cache")}
    settings = [
        "--set",
        "generate.length_penalty=1e-7",
        "--set",
        "generate.prompt=Résumé: ",
    ]
    command = ["summarize", source, "-c", "truncate", "--words", "30", "--ban", "marsh", *settings, "--model"]
    source.write_text(rows[0])
    old_command(*command, tiny_bart, "-o", out, env=env)
    first = out.read_text()

    again = cli(*command, tiny_bart, "--json", env=env)
    assert json.loads(again.stdout)["seconds"]["generate"] == 0 < json.loads(first)["seconds"]["generate"]
    assert "Converting" not in cli(*command, tiny_bart, "--set", "model.engine=ctranslate2", env=env).stderr
    source.write_text("".join(rows[:2]))
    assert "1 summarized, 0 failed, 1 already in" in cli(*command, tiny_bart, "-o", out, env=env).stderr
    source.write_text("".join(rows))
    moved = shutil.copytree(tiny_bart, tmp_path / "elsewhere", copy_function=shutil.copyfile)
    assert "1 summarized, 0 failed, 2 already in" in cli(*command, moved, "-o", out).stderr
    assert out.read_text().startswith(first)


def test_the_key_of_todays_results_holds_only_what_was_chosen():
    """If this fails, users' result files no longer resume."""
    assert (
        Record(load_config("extract", {"words": 60, "generate.beams": 1, "cache": False})).key
        == "0ffa5126f4d751aad10c8f82b6c0d4cf"
    )

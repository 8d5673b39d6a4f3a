import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_an_installed_wheel_summarizes_and_claims_one_name(report_file, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "*.so", "__pycache__"))
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    alone = ["--no-deps", "--no-index"]
    subprocess.run([*pip, "wheel", *alone, "--no-build-isolation", "-w", tmp_path, source], check=True)
    subprocess.run([*pip, "install", *alone, "--no-compile", "--target", site, *tmp_path.glob("*.whl")], check=True)
    needed = {path.relative_to(source / "src/peeksum") for path in source.glob("src/peeksum/**/*.*")}
    shutil.rmtree(source)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"bin", "peeksum"}

    def run(*command):
        env = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run([sys.executable, *command], cwd=tmp_path, env=env, capture_output=True, text=True)

    # The editable install would quietly supply whatever the wheel lacks.
    packaged = {path.relative_to(site / "peeksum") for path in site.glob("peeksum/**/*")}
    assert {path for path in needed - packaged if path.suffix not in {".c", ".h", ".pyc", ".so"}} == set()
    presets = run("-c", "from peeksum.summarize.config import PRESETS; print(*PRESETS.values(), sep='\\n')").stdout
    assert [Path(line).parent for line in presets.splitlines()] == [site / "peeksum" / "presets"] * 10
    done = run(site / "bin" / "peeksum", "summarize", report_file, "-c", "extract")
    assert done.returncode == 0, done.stderr
    assert 160 <= len(done.stdout.split()) <= 220

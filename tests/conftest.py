import os
import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real test material beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real test material in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or writes the developer's own cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PEEKSUM_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli():
    """Run the real command in a process of its own."""

    def run(*args, stdin=b"", env=None, cwd=None):
        command = [sys.executable, "-m", "peeksum", *map(str, args)]
        done = subprocess.run(command, input=stdin, capture_output=True, env=os.environ | (env or {}), cwd=cwd)
        return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())

    return run

"""Time and memory of `--combine` on folders of 5,000-word documents: python benchmarks/combining.py"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corpus import examples, machine, row


def run(folder: Path, *flags: str) -> tuple[float, int]:
    """Seconds, and peak memory in MB."""
    command = [sys.executable, "-m", "peeksum", "summarize", folder / "in", "--combine", "-c", "extract", *flags]
    began = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"PEEKSUM_CACHE_DIR": str(folder)}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - began, usage.ru_maxrss // 1024


def main() -> None:
    print(machine())
    paragraphs = [line for one in examples("plos", "crs", "squality") for line in one.document.text.splitlines()]
    chance = random.Random(0)
    row("Documents", "First run, no query, s", "Peak MB", "A question after it, s", "Peak MB")
    for count in (100, 1000):
        with tempfile.TemporaryDirectory() as name:
            (folder := Path(name) / "in").mkdir()
            for number in range(count):
                text = "\n\n".join(chance.sample(paragraphs, 200))
                (folder / f"{number}.txt").write_text(" ".join(text.split(" ")[:5000]))
            row(f"{count:,}", *run(Path(name)), *run(Path(name), "--query", "Why do honeybee colonies collapse?"))


if __name__ == "__main__":
    main()

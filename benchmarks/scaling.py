"""Time and peak memory of `peeksum summarize -o` at 1x and 10x, for a document's length and for their number.

    python benchmarks/scaling.py [--words 600000] [--documents 10000] [--config extract] [--source FILE...]

Every run is a process of its own. "Net" leaves out start-up, which is the time of a run on one short document.
Needs Linux or macOS.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from peeksum.reading import Document, read_all

REPORT = Path(__file__).resolve().parents[1] / "examples" / "estuary-report.md"
WORDS_PER_DOCUMENT = 1000
# A child's peak memory starts from its parent's, so the run is started by a Python that has imported nothing.
LAUNCHER = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:]).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def paragraphs(sources: list[str]) -> Iterator[str]:
    """The sources' paragraphs at random, with words swapped so that no reader or cache can drop repeats."""
    documents = [document for document in read_all(sources) if isinstance(document, Document)]
    prose = [d.text[block.start : block.end].split() for d in documents for block in d.blocks if block.kind == "prose"]
    if not prose:
        sys.exit("--source: no prose there. Give readable documents.")
    plain = [word for words in prose for word in words if word.isalpha() and word.islower()]
    chance = random.Random(0)
    while True:
        words = chance.choice(prose)
        yield " ".join(
            chance.choice(plain) if w.isalpha() and w.islower() and chance.random() < 0.2 else w for w in words
        )


def write_collection(path: Path, stream: Iterator[str], count: int, words: int) -> None:
    with path.open("w") as file:
        for number in range(count):
            parts, length = [], 0
            while length < words:
                parts.append(next(stream))
                length += len(parts[-1].split())
            print(json.dumps({"id": number, "document": "\n\n".join(parts)}), file=file)


def measure(collection: Path, out: Path, config: str, count: int) -> tuple[float, float]:
    """Seconds, and peak resident megabytes."""
    command = [sys.executable, "-m", "peeksum", "summarize", collection, "-c", config, "--no-cache", "-o", out]
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-S", "-c", LAUNCHER, *command], capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(done.stderr)
    with out.open() as rows:
        if (written := sum(bool(json.loads(row)["summary"]) for row in rows)) != count:
            sys.exit(f"{written} summaries for {count} documents")
    return seconds, int(done.stdout) * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--words", type=int, default=600_000, help="the length at 10x")
    parser.add_argument("--documents", type=int, default=10_000, help="the count at 10x; 0 leaves it out")
    parser.add_argument("--config", default="extract", help="a preset or pipeline file")
    parser.add_argument("--source", nargs="+", default=[str(REPORT)], help="real text to draw paragraphs from")
    options = parser.parse_args()
    stream = paragraphs(options.source)
    cases = [("warm-up", 1, WORDS_PER_DOCUMENT), ("start-up", 1, WORDS_PER_DOCUMENT)]
    cases += [("length 1x", 1, options.words // 10), ("length 10x", 1, options.words)]
    if options.documents:
        cases += [("count 1x", options.documents // 10, WORDS_PER_DOCUMENT)]
        cases += [("count 10x", options.documents, WORDS_PER_DOCUMENT)]
        cases += [("resume 10x", options.documents, WORDS_PER_DOCUMENT)]

    print(f"`{options.config}` on {os.cpu_count()} CPUs, one run each\n")
    print("| Case | Documents | Words each | Seconds | Net seconds | Peak MB |\n| --- |" + " ---: |" * 5)
    start_up = 0.0
    with tempfile.TemporaryDirectory() as folder:
        collection, out = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        for case, count, words in cases:
            if not case.startswith("resume"):  # which finds the finished output of the case before
                write_collection(collection, stream, count, words)
                out.unlink(missing_ok=True)
            seconds, megabytes = measure(collection, out, options.config, count)
            start_up = seconds if case == "start-up" else start_up
            if case != "warm-up":
                figures = f"{seconds:.1f} | {seconds - start_up:.1f} | {megabytes:.0f}"
                print(f"| {case} | {count:,} | {words:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()

"""One document in a new process: what a single command costs, and how much memory a strategy needs by itself.

The evaluating process cannot tell either, because it holds every strategy's model at once.
"""

import json
import subprocess
import sys
import time
from typing import Any

from peeksum.errors import PeeksumError
from peeksum.reading import Document, from_text


def measure_cold_start(config: dict[str, Any], document: Document, words: int | str | None) -> dict[str, Any]:
    """Seconds from launch until loaded and until the first summary, and peak memory; or else an `error`."""
    content = {"text": document.text, "id": document.id, "query": document.query}
    job = {"config": config, "document": content, "words": words, "launched": time.time()}
    command = [sys.executable, "-P", "-m", __name__]
    done = subprocess.run(command, input=json.dumps(job).encode(), capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return {"error": cause or f"exit status {done.returncode}"}
    return dict(json.loads(done.stdout.splitlines()[-1]))


def _run(job: dict[str, Any]) -> dict[str, float]:
    from peeksum.summarize.pipeline import Pipeline

    pipeline = Pipeline.from_config(job["config"])
    pipeline.load()
    loaded = time.time()
    pipeline(from_text(**job["document"]), words=job["words"])
    seconds = {"load_seconds": loaded - job["launched"], "cold_seconds": time.time() - job["launched"]}
    from peeksum.evaluate.environment import peak_memory

    return seconds | peak_memory()


if __name__ == "__main__":
    try:
        print(json.dumps(_run(json.load(sys.stdin))))
    except PeeksumError as error:
        print(json.dumps({"error": str(error)}))

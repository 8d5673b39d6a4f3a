"""What the benchmarks share: the data sets in ../shared/data beside the checkout, a stopwatch and a table row."""

import time
from collections.abc import Callable
from pathlib import Path

from peeksum.evaluate.crossvalidation import read_examples
from peeksum.evaluate.environment import describe_machine
from peeksum.selection.salience.fitting import Example

SHARED = Path(__file__).resolve().parents[2] / "shared"
WORDS = {"plos": 230, "crs": 550, "qmsum": 110, "qmsum_query": 70, "squality": 450}
BART = "facebook/bart-large-cnn"


def examples(*names: str) -> list[Example]:
    """The named sets, or all."""
    return [one for name in names or WORDS for one in read_examples(SHARED / "data" / f"{name}.jsonl", WORDS[name])]


def machine() -> str:
    """The processor, to print beside the figures."""
    hardware = describe_machine()["hardware"]
    return f"{hardware['processor']}, {hardware['usable_cpus']} cores"


def timed(work: Callable[..., object], *arguments: object) -> tuple[float, object]:
    """Seconds on the wall clock, and the result."""
    began = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - began, result


def row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print(
        "| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )

"""The data sets that the benchmarks share, in ../shared/data beside the checkout."""

from pathlib import Path

from peeksum.chunking.fitting import Example
from peeksum.evaluate.crossvalidation import read_examples
from peeksum.evaluate.environment import describe_machine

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


def row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print(
        "| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )

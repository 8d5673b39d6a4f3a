"""What the benchmarks share: the data sets in ../shared/data beside the checkout, a stopwatch and a table row."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from peeksum.evaluate.crossvalidation import FOLDS, read_examples
from peeksum.evaluate.environment import describe_machine
from peeksum.reading import from_text
from peeksum.selection.salience.fitting import Example, fit_salience
from peeksum.selection.salience.model import fingerprint

SHARED = Path(__file__).resolve().parents[2] / "shared"
WORDS = {"plos": 230, "crs": 550, "qmsum": 110, "qmsum_query": 70, "squality": 450}
BART = "facebook/bart-large-cnn"


def examples(*names: str) -> list[Example]:
    """The named sets, or all."""
    return [one for name in names or WORDS for one in read_examples(SHARED / "data" / f"{name}.jsonl", WORDS[name])]


def rows(name: str) -> list[dict]:
    return [json.loads(line) for line in (SHARED / "data" / f"{name}.jsonl").read_text().splitlines()]


def questions() -> list[Example]:
    """The questions about meetings, with their answers."""
    meetings = {row["id"]: from_text(row["document"], row["id"]) for row in rows("qmsum")}
    return [
        Example(replace(meetings[row["meeting"]], query=row["query"]), (row["summary"],), 70, "questions")
        for row in rows("questions")
    ]


def training() -> list[Example]:
    """What the shipped salience model is fitted on. More of the questions would crowd the other sets out."""
    return [*examples(), *questions()[1::3], *map(tokenized, examples("plos")[::2])]


def tokenized(example: Example) -> Example:
    """A copy as research data sets have it: in lower case, with spaces around its punctuation."""
    text = re.sub(r" *((?<!\d)[.,]|[.,](?!\d)|[;:()\[\]%?!/-]) *", r" \1 ", example.document.text.lower())
    return replace(example, document=from_text(re.sub(" +", " ", text), example.document.id), kind="tokenized")


def fold_models(folder: Path) -> dict[str, Path]:
    """For each document's fingerprint, a salience model that was fitted without it. They are kept in `folder`."""
    everything = training()
    texts = sorted({fingerprint(example.document.text) for example in everything})
    models = {text: folder / f"fold{place % FOLDS}.json" for place, text in enumerate(texts)}
    for path in sorted(set(models.values())):
        if not path.exists():
            fit_salience([one for one in everything if models[fingerprint(one.document.text)] != path]).save(path)
    return models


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

"""Scoring a salience model by the extractive summaries that it gives, on documents that it was not fitted on."""

import statistics
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from peeksum.errors import ConfigError
from peeksum.evaluate.data import load_examples
from peeksum.evaluate.metrics import rouge1
from peeksum.selection.salience.fitting import Example, fit_salience
from peeksum.summarize.pipeline import Pipeline

FOLDS = 5


def read_examples(path: Path, words: int | None = None, encoding: str | None = None) -> list[Example]:
    """The pairs in a file or folder. The length to aim for is by default that of their summaries."""
    items = load_examples(path, encoding)
    words = words or statistics.median_low(len(text.split()) for item in items for text in item.references)
    return [Example(item.document, item.references, words, path.stem) for item in items]


def scores(pipeline: Pipeline, examples: Iterable[Example]) -> list[float]:
    """The ROUGE-1 of each example's summary."""
    return [rouge1(pipeline(example.document, example.words).text, example.references) for example in examples]


def fitted_extractor(examples: Sequence[Example]) -> Pipeline:
    """The `extract` preset with a salience model fitted on `examples`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "salience.json"
        fit_salience(examples).save(path)
        return Pipeline.from_config("extract", {"select.salience": path})


def cross_validate(examples: Sequence[Example]) -> list[float]:
    """Each example's ROUGE-1 under a model fitted on the other folds. Copies of a document share a fold."""
    texts = sorted({example.observed.fingerprint for example in examples})
    if len(texts) < FOLDS:
        raise ConfigError(f"The data has {len(texts)} different documents. Give {FOLDS} at least, and better 30.")
    fold_of = {text: index % FOLDS for index, text in enumerate(texts)}
    folds = [fold_of[example.observed.fingerprint] for example in examples]
    extractors = [
        fitted_extractor([example for example, own in zip(examples, folds, strict=True) if own != fold])
        for fold in range(FOLDS)
    ]
    return [scores(extractors[fold], [example])[0] for example, fold in zip(examples, folds, strict=True)]

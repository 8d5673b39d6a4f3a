"""The work of an experiment: every strategy on every document, in a fair order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from peeksum.errors import ConfigError
from peeksum.evaluate.data import Item, Sample
from peeksum.evaluate.dataset import Dataset
from peeksum.evaluate.experiment import Strategy, plain
from peeksum.evaluate.folds import Folds
from peeksum.selection.salience.model import SHIPPED, SalienceModel
from peeksum.storage import digest
from peeksum.summarize.pipeline import Pipeline
from peeksum.summarize.schema import PipelineConfig


@dataclass(frozen=True)
class Trial:
    """One strategy on one document."""

    dataset: str
    strategy: str
    item: Item
    config: PipelineConfig  # the strategy's, with the salience model of the document's fold
    words: int | str | None
    seen: bool  # the salience model was fitted on this document
    setup: str  # a digest of the config, the files that it names, and the machine
    key: str  # a digest of everything that the outcome depends on


def is_cross_validated(strategy: Strategy, folds: Folds | None) -> bool:
    """A strategy that names its own salience file keeps it."""
    return folds is not None and strategy.uses_salience and strategy.config.select.salience is None


def plan_trials(
    samples: Sequence[tuple[Dataset, Sample]], strategies: Sequence[Strategy], folds: Folds | None, machine: Any
) -> list[Trial]:
    """All strategies take each document in turn, and take turns to go first.

    So neither a machine that slows down nor a cache that the one before has warmed favours any of them.
    """
    salience = cache(SalienceModel.load)
    shipped = digest(SHIPPED.read_text())  # a result file outlives a refit, but a measurement must not
    setups: dict[tuple[str, Path | None], str] = {}

    def trial(dataset: Dataset, item: Item, strategy: Strategy) -> Trial:
        document, config, words = item.document, strategy.config, strategy.words_for(dataset)
        if folds and is_cross_validated(strategy, folds):
            config = with_salience(config, folds.model_without(document).absolute())
        file = config.select.salience
        if (setup := setups.get((strategy.name, file))) is None:
            try:
                fingerprint = Pipeline(config).fingerprint()
            except ConfigError as error:
                raise ConfigError(f"strategy {strategy.name}: {error}") from error
            if callable(config.select.method):  # nothing shows whether it has changed, so its work is never reused
                fingerprint = uuid4().hex
            # The fingerprint covers what decides the text. The name and the threads show in the record too.
            setup = setups[strategy.name, file] = digest(fingerprint, shipped, plain(config.model), machine)
        seen = strategy.uses_salience and salience(file).was_fitted_on(document.text)
        task = (dataset.label, strategy.name, document.id, document.text, document.query, item.references, words)
        return Trial(dataset.label, strategy.name, item, config, words, seen, setup, digest(setup, task))

    documents = [(dataset, item) for dataset, sample in samples for item in sample.tested]
    return [
        trial(dataset, item, strategies[(number + turn) % len(strategies)])
        for number, (dataset, item) in enumerate(documents)
        for turn in range(len(strategies))
    ]


def with_salience(config: PipelineConfig, path: Path) -> PipelineConfig:
    return config.model_copy(update={"select": config.select.model_copy(update={"salience": path})})

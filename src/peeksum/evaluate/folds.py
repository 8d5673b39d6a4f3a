"""Cross-validation of the salience model."""

import statistics
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

from peeksum.errors import ConfigError, InputError
from peeksum.evaluate.data import Sample
from peeksum.evaluate.dataset import Dataset
from peeksum.reading import Document
from peeksum.selection.salience.fitting import Example, fit_salience
from peeksum.selection.salience.model import fingerprint
from peeksum.storage import digest


class Folds:
    """Every data set's documents, pooled and dealt into folds. A text has one fold, however often it occurs."""

    def __init__(
        self,
        samples: Iterable[tuple[Dataset, Sample]],
        count: int,
        seed: int,
        folder: Path,
        progress: Callable[[str], None],
    ) -> None:
        self._folder, self._progress, self._count = folder, progress, count
        self._examples: list[Example] = []
        for dataset, sample in samples:
            # By id, so that the models stay the same when `limit` moves a row from spare to tested.
            items = sorted(sample.tested + sample.spare, key=lambda item: item.document.id)
            if not items[0].references:
                raise ConfigError(f"`folds`: {dataset.label} has no summaries to fit on. Remove `folds`, or add them.")
            words = dataset.words
            if not isinstance(words, int):
                words = statistics.median_low(len(text.split()) for item in items for text in item.references)
            self._examples += [Example(item.document, item.references, words, dataset.label) for item in items]
        identities = {example.document.text: fingerprint(example.document.text) for example in self._examples}
        texts = sorted(set(identities.values()), key=lambda identity: digest(seed, identity))
        if len(texts) < count:
            raise ConfigError(f"`folds`: {count} folds need as many documents, and there are {len(texts)}. Lower it.")
        self._folds = {text: texts.index(identity) % count for text, identity in identities.items()}
        self._files: dict[int | None, Path] = {}

    def model_without(self, document: Document) -> Path:
        """A salience file that was fitted on the other folds."""
        return self._model(self._folds[document.text])

    def model_of_all(self) -> Path:
        """A salience file that was fitted on everything: the one to use afterwards."""
        return self._model(None)

    def _model(self, fold: int | None) -> Path:
        if fold not in self._files:
            examples = [example for example in self._examples if self._folds[example.document.text] != fold]
            material = [(e.document.text, e.document.query, e.references, e.words, e.kind) for e in examples]
            path = self._folder / f"{digest(version('peeksum'), material)}.json"
            if not path.exists():
                which = "for later use" if fold is None else f"of fold {fold + 1} of {self._count}"
                self._progress(f"Fitting the salience model {which} on {len(examples)} documents")
                try:
                    model = fit_salience(examples)
                except InputError as error:
                    raise ConfigError(f"`folds`: {error}") from error
                self._folder.mkdir(exist_ok=True)
                model.save(path)
            self._files[fold] = path
        return self._files[fold]

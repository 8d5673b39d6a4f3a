"""Cross-encoders: models that read two texts together and score the pair. They rerank, and they judge entailment."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from peeksum.errors import ModelError
from peeksum.hub import model_folder, revision
from peeksum.models.cross_encoder_runtime import ENGINE, PairTokenizer, settings, start
from peeksum.models.forks import PerProcess
from peeksum.models.hardware import usable_cpus
from peeksum.models.store import MANIFEST, Manifest, model_place, read_manifest, stored_model

_log = logging.getLogger(__name__)


class CrossEncoder:
    """A sequence-classification model on ONNX Runtime. Threads may share one."""

    def __init__(self, name: str, folder: Path, manifest: Manifest, threads: int | None = None) -> None:
        self.name = name
        self.folder = folder  # converted and whole: a copy of it loads on any machine
        self.precision: str = manifest["precision"]
        self.labels: tuple[str, ...] = tuple(manifest["labels"])  # in lower case, one for each column of `logits`
        self._tokenizer = PairTokenizer(folder)
        self._session = PerProcess(lambda: start(folder / ENGINE, threads or usable_cpus()))

    @classmethod
    def load(cls, name: str, threads: int | None = None) -> "CrossEncoder":
        """The model of that hub name or folder. The first use downloads and converts it."""
        folder = model_folder(name, weights=True)
        if (folder / MANIFEST).is_file():
            if "labels" not in (manifest := read_manifest(folder)):
                raise ModelError(f"{name}: not a whole cross-encoder of this release. Download it again.")
            return cls(name, folder, manifest, threads)
        if not any(kind.endswith("ForSequenceClassification") for kind in settings(folder).get("architectures") or []):
            raise ModelError(f"{name}: not a sequence-classification model. Name a cross-encoder.")

        def build(destination: Path) -> Manifest:
            _log.info("Converting %s for ONNX Runtime, once.", name)
            from peeksum.models.cross_encoder_export import convert

            return convert(name, folder, destination)

        place = model_place(name, ENGINE, revision(folder), "int8")
        return cls(name, place, stored_model(place, build), threads)

    def logits(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """A row for each pair, and a column for each label.

        A pair that is too long loses the end of its first text. The second is cut only once the first is down to an
        eighth of the window.
        """
        logits = np.empty((len(pairs), len(self.labels)), dtype=np.float32)
        for rows, inputs in self._tokenizer.batches(pairs):
            logits[rows] = self._session().run(None, inputs)[0]
        return logits

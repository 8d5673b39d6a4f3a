"""Cross-encoders: models that read two texts together and score the pair. They rerank, and they judge entailment."""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peeksum.chunking.tokenizer import ModelTokenizer, well_formed
from peeksum.errors import ModelError, first_line
from peeksum.hub import model_folder, revision
from peeksum.models.forks import PerProcess
from peeksum.models.hardware import usable_cpus
from peeksum.models.store import MANIFEST, Manifest, model_place, read_manifest, stored_model

ENGINE = "onnxruntime"
GRAPH, OVERFLOW_GRAPH = "model.onnx", "overflow.onnx"
_PADDED_TO = 8  # a pair's padding depends on its own length alone, and so its score does too
_BATCH_TOKENS = 1024
_log = logging.getLogger(__name__)


class PairTokenizer:
    """Pairs of texts to a model's inputs."""

    def __init__(self, folder: Path) -> None:
        config = settings(folder)
        self._raw = ModelTokenizer.load(folder).raw
        self._pad = config.get("pad_token_id") or 0
        self._typed = config.get("type_vocab_size", 0) > 1
        # RoBERTa has two positions more than it can use.
        window = (config.get("max_position_embeddings", 512) - 2) // _PADDED_TO * _PADDED_TO
        self._room = window - self._raw.num_special_tokens_to_add(is_pair=True)

    def batches(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[list[int], dict[str, Any]]]:
        """The indices and the inputs of each batch. A batch holds pairs of about one length."""
        encodings = [self._encode(first, second) for first, second in pairs]
        by_width = defaultdict(list)
        for index, encoding in enumerate(encodings):
            encoding.pad(len(encoding) + -len(encoding) % _PADDED_TO, pad_id=self._pad)
            by_width[len(encoding)].append(index)
        fields = {"input_ids": "ids", "attention_mask": "attention_mask"}
        fields |= {"token_type_ids": "type_ids"} if self._typed else {}
        batches = []
        for width, indices in by_width.items():
            most = max(1, _BATCH_TOKENS // width)
            for rows in (indices[start : start + most] for start in range(0, len(indices), most)):
                inputs = {name: [getattr(encodings[row], field) for row in rows] for name, field in fields.items()}
                batches.append((rows, {name: np.array(ids, dtype=np.int64) for name, ids in inputs.items()}))
        return batches

    def _encode(self, *texts: str) -> Any:
        first, second = (self._raw.encode(well_formed(text), add_special_tokens=False) for text in texts)
        first.truncate(max(self._room - len(second), self._room // 8))
        second.truncate(self._room - len(first))
        return self._raw.post_process(first, second)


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
            _log.info("Converting %s for ONNX Runtime, once...", name)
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


def settings(folder: Path) -> dict[str, Any]:
    """The model's config.json."""
    try:
        return dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(
            f"{folder}: no readable config.json ({first_line(error)}). Pass the folder that holds the model's files."
        ) from error


def start(folder: Path, threads: int) -> Any:
    """A session for the graph in `folder`."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or its idle threads hold the writer's cores
    providers = ["CPUExecutionProvider"]
    # Without VNNI, x86 adds pairs of int8 products in 16 bits. The cure halves the speed of any x86, so ask first.
    probe = onnxruntime.InferenceSession(folder / OVERFLOW_GRAPH, options, providers=providers)
    if (probe.run(None, {"value": np.full((8, 64), 255, dtype=np.uint8)})[0] != 64 * 255 * 127).any():
        options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(folder / GRAPH, options, providers=providers)

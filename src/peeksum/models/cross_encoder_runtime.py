"""A converted cross-encoder's inputs and session, which running it and checking its conversion share."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from peeksum.chunking.tokenizer import ModelTokenizer, well_formed
from peeksum.errors import ModelError, first_line

ENGINE = "onnxruntime"
GRAPH, OVERFLOW_GRAPH = "model.onnx", "overflow.onnx"
_PADDED_TO = 8  # a pair's padding depends on its own length alone, and so its score does too
_BATCH_TOKENS = 1024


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

"""The ONNX Runtime engine: greedy decoding of BART and PEGASUS on a CPU.

It packs each weight matrix for the processor once. Without MKL, CTranslate2 does that again at every step.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Decoding, Resources, Stop, Tokens, length_buckets
from peeksum.models.forks import PerProcess


class OnnxEngine:
    """The two graphs of `onnxruntime_export`, and the loop around them."""

    name = "onnxruntime"
    device = "cpu"

    def __init__(self, card: ModelCard, folder: Path, resources: Resources) -> None:
        self.precision = resources.precision
        self._card = card
        self._rows = resources.batch_size or 32
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = resources.threads
        options.add_session_config_entry("session.force_spinning_stop", "1")  # or the idle graph's threads hold a core
        self._encoder, self._decoder = (
            PerProcess(
                partial(onnxruntime.InferenceSession, folder / f"{name}.onnx", options, ["CPUExecutionProvider"])
            )
            for name in ("encoder", "decoder")
        )
        self._tokens, self._source_positions, self._positions = (
            np.load(folder / f"{name}.npy", mmap_mode="r")
            for name in ("tokens", "encoder_positions", "decoder_positions")
        )

    def generate(self, sources: Sequence[Sequence[int]], decoding: Decoding, stop: Stop | None = None) -> list[Tokens]:
        written: dict[int, Tokens] = {}
        for batch in length_buckets([len(source) for source in sources], self._rows, self._rows * 160):
            written.update(zip(batch, self._greedy([sources[index] for index in batch], decoding, stop), strict=True))
        return [written[index] for index in range(len(sources))]

    def log_probabilities(self, source: Sequence[int], target: Sequence[int]) -> list[float]:
        state = self._encode([source])
        inputs = [self._card.decoder_start, *target]
        logits = np.vstack([self._step(state, [inputs[position]], position) for position in range(len(target))])
        return list(
            (logits[range(len(target)), list(target)] - np.logaddexp.reduce(logits.astype(float), axis=1)).tolist()
        )

    def _greedy(self, sources: list[Sequence[int]], decoding: Decoding, stop: Stop | None) -> list[Tokens]:
        card = self._card
        banned: dict[Tokens, list[int]] = defaultdict(list, {(): list(card.never_written)})
        for ban in decoding.suppress:
            if ban[-1] != card.end and ban[-1] < len(self._tokens):
                banned[ban[:-1]].append(ban[-1])
        depths = {len(context) for context in banned}
        state, start = self._encode(sources), [card.decoder_start, *card.forced_start]
        for position, token in enumerate(start):
            logits = self._step(state, [token] * len(sources), position)
        rows: list[list[int]] = [[] for _ in sources]
        seated, going = list(range(len(rows))), set(range(len(rows)))
        for count in range(decoding.max_new_tokens):
            if count:
                logits = self._step(state, [rows[index][-1] for index in seated], len(start) + count - 1)
            if count < decoding.min_new_tokens:
                logits[:, card.end] = -np.inf
            for scores, index in zip(logits, seated, strict=True):
                if index in going:
                    row = rows[index]
                    for depth in depths:
                        scores[banned.get(tuple(row[len(row) - depth :]), [])] = -np.inf
                    row.append(int(scores.argmax()))
                    if row[-1] == card.end or (stop and stop(row)):
                        going.remove(index)
            if not going:
                break
            if len(going) <= 0.75 * len(seated):  # dropping finished rows copies the state, so it waits for several
                seats = [seat for seat, index in enumerate(seated) if index in going]
                state, seated = {name: array[seats] for name, array in state.items()}, sorted(going)
        return [tuple(row) for row in rows]

    def _encode(self, sources: Sequence[Sequence[int]]) -> dict[str, Any]:
        """The decoder's first state. Each source is encoded alone, so that none of the work goes to padding."""
        width = max(map(len, sources))
        state: dict[str, Any] = {"padding": np.full((len(sources), 1, 1, width), -1e9, dtype=np.float32)}
        for row, source in enumerate(sources):
            embedded = self._tokens[list(source)] + self._source_positions[: len(source)]
            state["padding"][row, ..., : len(source)] = 0
            for index, memory in enumerate(self._encoder().run(None, {"embedded": embedded[None]})):
                if not row:
                    _, heads, _, size = memory.shape
                    state[f"source{index}"] = np.zeros((len(sources), heads, width, size), dtype=np.float32)
                    state[f"past{index}"] = np.zeros((len(sources), heads, 0, size), dtype=np.float32)
                state[f"source{index}"][row, :, : len(source)] = memory[0]
        return state

    def _step(self, state: dict[str, Any], tokens: list[int], position: int) -> Any:
        """The logits after `tokens`, which join the past in `state`."""
        embedded = self._tokens[tokens] + self._positions[position]
        *past, logits = self._decoder().run(None, state | {"embedded": embedded[:, None]})
        state.update({f"past{index}": array for index, array in enumerate(past)})
        return logits[:, 0]


load = OnnxEngine

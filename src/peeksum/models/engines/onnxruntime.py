"""The ONNX Runtime engine: greedy decoding of BART and PEGASUS on a CPU.

It packs each weight matrix for the processor once, where CTranslate2 without MKL does so at every step. And a step
reads all the weights however few tokens it has, so a row that is copying its source tries the next few at once. It
keeps those that it would have written anyway.
"""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Decoding, Resources, Stop, Tokens, length_buckets
from peeksum.models.forks import PerProcess

State = dict[str, Any]  # the decoder's inputs that outlast a step, each with a row for each passage
_HIDDEN = np.float32(-1e9)  # added to the score of a place that attention must not see
_LONGEST_GUESS = 8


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
        options.enable_mem_pattern = False  # no two calls have the same shapes
        options.add_session_config_entry("session.force_spinning_stop", "1")  # or the idle graph's threads hold a core
        starts = (
            partial(onnxruntime.InferenceSession, folder / f"{name}.onnx", options, ["CPUExecutionProvider"])
            for name in ("encoder", "decoder")
        )
        with ThreadPoolExecutor(2) as both:
            self._encoder, self._decoder = both.map(PerProcess, starts)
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
        [logits] = self._step(self._encode([source]), [[self._card.decoder_start, *target[:-1]]])
        return list(
            (logits[range(len(target)), list(target)] - np.logaddexp.reduce(logits.astype(float), axis=1)).tolist()
        )

    def _greedy(self, sources: list[Sequence[int]], decoding: Decoding, stop: Stop | None) -> list[Tokens]:
        card = self._card
        banned: dict[Tokens, list[int]] = defaultdict(list)
        for ban in [*decoding.suppress, *card.never_written]:
            if ban[-1] != card.end and ban[-1] < len(self._tokens):
                banned[ban[:-1]].append(ban[-1])
        depths = {len(context) for context in banned}
        state, start = self._encode(sources), [card.decoder_start, *card.forced_start]
        rows: list[list[int]] = [[] for _ in sources]
        seated, going = list(range(len(rows))), set(range(len(rows)))

        def extend(index: int, logits: Any, guess: Sequence[int]) -> int:
            """Write the row's next token, and go on while it is the one guessed. Returns how many guesses held."""
            row = rows[index]
            for held, scores in enumerate(logits):
                if len(row) < decoding.min_new_tokens:
                    scores[card.end] = -np.inf
                for depth in depths:
                    scores[banned.get(tuple(row[len(row) - depth :]), [])] = -np.inf
                row.append(int(scores.argmax()))
                if row[-1] == card.end or (stop and stop(row)) or len(row) == decoding.max_new_tokens:
                    going.remove(index)
                if index not in going or row[-1:] != list(guess[held : held + 1]):
                    break
            return held

        while going:
            room = {at: decoding.max_new_tokens - len(rows[at]) - 1 for at in going}
            guesses = {at: _guess(sources[at], [*card.forced_start, *rows[at]])[: room[at]] for at in going}
            fed = [[*(rows[at][-1:] or start), *guesses[at]] if at in going else [] for at in seated]
            first = state["unseen"].shape[1]
            for seat, (index, logits) in enumerate(zip(seated, self._step(state, fed), strict=True)):
                if index in guesses:
                    certain = len(fed[seat]) - len(guesses[index])
                    kept = certain + extend(index, logits[certain - 1 :], guesses[index])
                    state["unseen"][seat, first + kept :] = _HIDDEN
            if 0 < len(going) <= 0.6 * len(seated):  # dropping finished rows copies the state, so it waits for several
                seats = [seat for seat, index in enumerate(seated) if index in going]
                state, seated = {name: array[seats] for name, array in state.items()}, sorted(going)
        return [tuple(row) for row in rows]

    def _encode(self, sources: Sequence[Sequence[int]]) -> State:
        """The decoder's first state."""
        layout, is_token = _end_to_end(sources)
        padding = np.where(is_token, np.float32(0), _HIDDEN)
        embedded = self._tokens[np.concatenate(sources)] + self._source_positions[layout["gathered"][:, 1]]
        inputs = layout | {"embedded": embedded, "hidden": _for_each_query(padding, padding.shape[1])}
        state = {"padding": padding, "unseen": padding[:, :0]}
        for index, memory in enumerate(self._encoder().run(None, inputs)):
            state[f"source{index}"], state[f"past{index}"] = memory, memory[:, :, :0]
        return state

    def _step(self, state: State, fed: Sequence[Sequence[int]]) -> list[Any]:
        """For each row, the logits after each token that it is `fed`. The tokens join the past in `state`."""
        layout, is_token = _end_to_end(fed)
        seat, place = layout["gathered"].T
        width, unseen = is_token.shape[1], state["unseen"]
        positions = (unseen == 0).sum(axis=1)[seat] + place
        state["unseen"] = np.hstack([unseen, np.where(is_token, np.float32(0), _HIDDEN)])
        hidden = _for_each_query(state["unseen"], width)
        hidden[..., -width:] += np.triu(np.full((width, width), _HIDDEN), 1)
        inputs = state | layout | {"hidden": hidden, "padding": _for_each_query(state["padding"], width)}
        inputs["embedded"] = self._tokens[[token for row in fed for token in row]] + self._positions[positions]
        del inputs["unseen"]
        *past, logits = self._decoder().run(None, inputs)
        state.update({f"past{index}": array for index, array in enumerate(past)})
        return np.split(logits, is_token.sum(axis=1).cumsum()[:-1])


def _end_to_end(rows: Sequence[Sequence[int]]) -> tuple[dict[str, Any], Any]:
    """The graphs' two indices for such rows, and which places of the padded rows hold a token."""
    lengths = np.array([len(row) for row in rows])
    is_token = np.arange(lengths.max()) < lengths[:, None]
    spread = np.maximum(is_token.cumsum(dtype=np.int64) - 1, 0).reshape(is_token.shape)
    return {"spread": spread, "gathered": np.argwhere(is_token).astype(np.int64)}, is_token


def _for_each_query(bias: Any, queries: int) -> Any:
    return np.repeat(bias[:, None, None], queries, axis=2)


def _guess(source: Sequence[int], row: Sequence[int]) -> Sequence[int]:
    """What follows in the source where it matches the row's end. The longer the match, the more is worth trying."""
    matched, after = 0, 0
    for end, token in enumerate(source if row else ()):
        if token == row[-1]:
            size = 1
            while size < min(len(row), end + 1) and source[end - size] == row[-1 - size]:
                size += 1
            size += 2 * (size == len(row) == end + 1)  # a copy that began at the beginning tends to go on
            if size > matched:
                matched, after = size, end + 1
    return source[after : after + min(2 * max(matched - 1, 0), _LONGEST_GUESS)]


load = OnnxEngine

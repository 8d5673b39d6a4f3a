"""What decoding costs on this machine, so that work can be planned to fit a deadline."""

import time
from collections.abc import Sequence

from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.models.engines.protocol import Decoding, Engine

_PROBE = "The committee met again on Tuesday to review the budget for the coming year. " * 12
_STEPS = 8
_FEW, _MANY = 2, 8


class Costs:
    """Seconds per encoded token, per decoder step, and per row of a step."""

    def __init__(self, engine: Engine, tokenizer: ModelTokenizer, most_tokens: int) -> None:
        ids = tokenizer.encode(_PROBE)
        short, long = tokenizer.wrap(ids[:4]), tokenizer.wrap(ids[: min(128, most_tokens)])

        def seconds(source: list[int], rows: int, steps: int) -> float:
            began = time.perf_counter()
            engine.generate([source] * rows, Decoding(min_new_tokens=steps, max_new_tokens=steps))
            return time.perf_counter() - began

        seconds(short, _FEW, 1)  # the first call pays for allocations
        self._fixed = seconds(short, _FEW, 1)
        self._per_lone_token = max(seconds(long, 1, 1) - self._fixed, 0) / len(long)  # one row may get only one core
        self._per_token = max(seconds(long, 4, 1) - self._fixed, 0) / (4 * len(long))
        few, many = (max(seconds(short, rows, _STEPS + 1) - self._fixed, 0) / _STEPS for rows in (_FEW, _MANY))
        self._per_row = max(many - few, 0) / (_MANY - _FEW)
        self._per_step = max(few - _FEW * self._per_row, 0)
        self._correction = 1.0

    def predict(self, lengths: Sequence[int], steps: int, beams: int) -> float:
        """Seconds to decode sources of these lengths together, for so many steps."""
        encoding = max(self._per_token * sum(lengths), self._per_lone_token * max(lengths))
        decoding = steps * (self._per_step + self._per_row * len(lengths) * beams)
        return self._correction * (self._fixed + encoding + decoding)

    def learn(self, predicted: float, actual: float) -> None:
        """Follow the machine as its load changes: quickly when it slows, and warily when it speeds up."""
        ratio = actual / max(predicted, 1e-6)
        self._correction = min(max(self._correction * ratio ** (0.7 if ratio > 1 else 0.3), 0.5), 4)

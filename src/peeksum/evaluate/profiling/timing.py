"""Timing an engine."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from statistics import fmean, median
from typing import Any

from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.evaluate.profiling.workloads import Workload
from peeksum.models.engines.protocol import Decoding, Engine

# With both lengths fixed, what the passage says has no bearing on the time.
_PROSE = (
    "The council met on Tuesday to review the harbour budget, which has grown by 12 percent since the spring. "
    "Engineers told members that the eastern wall needs repair before winter, and that waiting would double the cost. "
)


@dataclass(frozen=True)
class Call:
    """One caller's call."""

    tokenize: float
    generate: float
    written: float  # tokens for each passage


class Bench:
    """Runs workloads on one engine."""

    def __init__(self, engine: Engine, tokenizer: ModelTokenizer) -> None:
        self._engine, self._tokenizer = engine, tokenizer

    def run(self, workload: Workload, output_tokens: int) -> tuple[float, list[Call]]:
        """The seconds until every caller is done, and their calls."""
        tokenizer = self._tokenizer
        ids = tokenizer.encode(_PROSE * workload.input_tokens)[: workload.input_tokens - len(tokenizer.wrap([]))]
        # Text does not always tokenize back to the same length, so the engine is given the ids themselves.
        text, source = tokenizer.decode(ids), tokenizer.wrap(ids)
        decoding = Decoding(beams=workload.beams, min_new_tokens=output_tokens, max_new_tokens=output_tokens)

        def call(_: int) -> Call:
            started = time.perf_counter()
            tokenizer.encode_batch([text] * workload.batch)
            tokenized = time.perf_counter()
            outputs = self._engine.generate([source] * workload.batch, decoding)
            return Call(tokenized - started, time.perf_counter() - tokenized, fmean(map(len, outputs)))

        with ThreadPoolExecutor(workload.callers) as pool:
            started = time.perf_counter()
            # A lone caller stays on this thread, whose math libraries are warm.
            calls = [call(0)] if workload.callers == 1 else list(pool.map(call, range(workload.callers)))
            return time.perf_counter() - started, calls

    def measure(self, workloads: Sequence[Workload], repeats: int, step: Callable[[], None]) -> list[dict[str, Any]]:
        """A row for each workload. Repeats are spread out, so that a slow minute does not fall on one of them."""
        whole: dict[Workload, list[tuple[float, list[Call]]]] = {workload: [] for workload in workloads}
        first_token: dict[Workload, list[Call]] = {workload: [] for workload in workloads}
        for _ in range(repeats):
            for workload in workloads:
                first_token[workload] += self.run(workload, 1)[1]
                whole[workload].append(self.run(workload, workload.output_tokens))
                step()
        return [_row(workload, whole[workload], first_token[workload]) for workload in workloads]


def _row(workload: Workload, rounds: list[tuple[float, list[Call]]], first_token: list[Call]) -> dict[str, Any]:
    calls = [call for _, own in rounds for call in own]
    latencies = [call.tokenize + call.generate for call in calls]
    rates = [workload.batch * workload.callers / seconds for seconds, _ in rounds]
    generate = median(call.generate for call in calls)
    encode = min(median(call.generate for call in first_token), generate)
    return asdict(workload) | {
        "tokenize_seconds": median(call.tokenize for call in calls),
        "encode_seconds": encode,
        "decode_seconds": generate - encode,
        "latency_seconds": median(latencies),
        "latency_min": min(latencies),
        "latency_max": max(latencies),
        "passages_per_second": median(rates),
        "passages_per_second_min": min(rates),
        "passages_per_second_max": max(rates),
        "generated_tokens": fmean(call.written for call in calls),
        "repeats": len(rounds),
    }

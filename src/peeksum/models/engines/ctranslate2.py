"""The CTranslate2 engine: for T5 and for beams on a CPU. It runs a converted model, and never imports torch."""

import json
import os
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2

from peeksum.errors import ModelError, first_line
from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Decoding, Resources, Stop, Tokens, length_buckets
from peeksum.models.forks import PerProcess


class CTranslate2Engine:
    """A converted model, as replicas that share one copy of the weights."""

    name = "ctranslate2"

    def __init__(self, card: ModelCard, folder: Path, resources: Resources) -> None:
        device, threads = resources.device, resources.threads
        self.precision, self.device = resources.precision, device
        self._card = card
        self._rows = resources.batch_size or (32 if device == "cpu" else 128)
        # Threads share the work of each step, and win where decoding dominates. Replicas never wait on each other,
        # and win on a batch of long passages.
        self._replicas = 1 if device != "cpu" else min(threads, 4) if resources.long_passages else max(1, threads // 8)
        kind, _, index = device.partition(":")
        start = partial(
            _start,
            str(folder),
            device=kind,
            device_index=int(index or 0),
            compute_type=self.precision,
            inter_threads=self._replicas,
            intra_threads=threads // self._replicas,
            max_queued_batches=-1,
        )
        self._translator = PerProcess(start, device)
        self._tokens: list[str] = json.loads((folder / "shared_vocabulary.json").read_bytes())
        self._ids = {token: index for index, token in reversed(list(enumerate(self._tokens)))}

    def generate(self, sources: Sequence[Sequence[int]], decoding: Decoding, stop: Stop | None = None) -> list[Tokens]:
        start = self._spelled(self._card.forced_start)
        bans = [ban for ban in decoding.suppress if ban[-1] != self._card.end and max(ban) < len(self._tokens)]
        options = {
            "beam_size": decoding.beams,
            "length_penalty": decoding.length_penalty,
            "no_repeat_ngram_size": decoding.no_repeat_ngram_size,
            "min_decoding_length": len(start) + decoding.min_new_tokens,
            "max_decoding_length": len(start) + decoding.max_new_tokens,
            "max_input_length": 0,  # otherwise input is cut, silently, at 1,024 tokens
            "suppress_sequences": [self._spelled(ban) for ban in [*bans, *self._card.never_written]],
            "return_end_token": True,
        }
        running: list[tuple[int, Any]] = []
        over = threading.Event()  # after Ctrl-C, the batches that are left end at their next step
        try:
            for batch in self._batches([len(source) for source in sources], decoding.beams):
                results = self._translator().translate_batch(
                    [self._spelled(sources[index]) for index in batch],
                    target_prefix=[start] * len(batch) if start else None,
                    callback=_watcher(len(batch), len(start), stop, over) if stop and decoding.beams == 1 else None,
                    asynchronous=True,
                    **options,
                )
                running += zip(batch, results, strict=True)
            written = {index: result.result().hypotheses[0][len(start) :] for index, result in running}
        except RuntimeError as error:
            raise ModelError(f"{self._card.name}: {first_line(error)}. Try a lower `generate.batch_size`.") from error
        finally:
            over.set()
        return [tuple(self._ids[token] for token in written[index]) for index in range(len(sources))]

    def log_probabilities(self, source: Sequence[int], target: Sequence[int]) -> list[float]:
        [result] = self._translator().score_batch([self._spelled(source)], [self._spelled(target)], max_input_length=0)
        return list(result.log_probs[: len(target)])  # it also scores an end token of its own

    def _batches(self, lengths: list[int], beams: int) -> list[list[int]]:
        """Buckets of similar length, each dealt out among the replicas so that they finish together."""
        rows = max(self._rows // beams, self._replicas)
        buckets = length_buckets(lengths, rows, max(rows * 320, max(lengths, default=0) * self._replicas))
        return [
            hand for bucket in buckets for seat in range(self._replicas) if (hand := bucket[seat :: self._replicas])
        ]

    def _spelled(self, ids: Sequence[int]) -> list[str]:
        return [self._tokens[index] for index in ids]


def _start(folder: str, **options: Any) -> Any:
    translator = ctranslate2.Translator(folder, **options)
    weakref.finalize(translator, _wait_until_idle, weakref.ref(translator), os.getpid())
    return translator


def _wait_until_idle(reference: Callable[[], Any], owner: int) -> None:
    """Runs at exit. A worker frees its callback after it has answered, and aborts if Python is shutting down."""
    while os.getpid() == owner and (translator := reference()) and translator.num_active_batches:
        time.sleep(0.001)


def _watcher(rows: int, forced: int, stop: Stop, over: threading.Event) -> Callable[[Any], bool]:
    written: list[list[int]] = [[] for _ in range(rows)]

    def watch(step: Any) -> bool:
        if step.step < forced:
            return False
        written[step.batch_id].append(step.token_id)
        return over.is_set() or stop(written[step.batch_id])

    return watch


load = CTranslate2Engine

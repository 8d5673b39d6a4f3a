"""The transformers engine: the yardstick for the others, the GPU path, and the way to run any seq2seq model."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from peeksum.errors import ConfigError, ModelError, first_line
from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Decoding, Resources, Stop, Tokens, length_buckets
from peeksum.models.engines.steering import SequenceBias
from peeksum.models.forks import refuse_forked_gpu

_REBUILT_ON_LOAD = ("final_logits_bias",)
_SINUSOIDAL = {"pegasus", "marian"}
_IMPORTED_BY = os.getpid()


@contextmanager
def quiet() -> Iterator[None]:
    """Silence the library's load reports and bars. What matters in them is checked, and raised, here."""
    logging = transformers.utils.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


class TransformersEngine:
    """A checkpoint under `generate()`, with none of the checkpoint's own decoding settings."""

    name = "transformers"

    def __init__(self, card: ModelCard, resources: Resources) -> None:
        precision, device = resources.precision, resources.device
        if device != "cpu" and not torch.cuda.is_available():
            raise ConfigError(f"`model.device`: torch finds no {device} here. Use `auto` or `cpu`.")
        self.precision, self.device = precision, device
        self._owner = os.getpid()
        self._heed_fork()
        self._card = card
        self._rows = resources.batch_size or (8 if device == "cpu" else 128)
        self.model = _load(card, getattr(torch, precision)).to(device).eval()
        # BigBird gives up sparse attention for good at its first short input, and its blocks depend on the padding.
        self._attention = self.model.config.attention_type if card.family == "bigbird_pegasus" else None
        self._rows = 1 if self._attention else self._rows
        self.model.generation_config = transformers.GenerationConfig(
            decoder_start_token_id=card.decoder_start, eos_token_id=card.end, pad_token_id=card.pad
        )

    def generate(self, sources: Sequence[Sequence[int]], decoding: Decoding, stop: Stop | None = None) -> list[Tokens]:
        bans = [*decoding.suppress, *self._card.never_written]
        steering = SequenceBias([*decoding.bias, *((ban, -torch.inf) for ban in bans)], self._card.end)
        outputs: dict[int, Tokens] = {}
        waiting = length_buckets([len(source) for source in sources], self._rows, self._rows * 512)
        while waiting:
            batch = waiting.pop()
            try:
                written = self._generate([sources[index] for index in batch], decoding, steering, stop)
                outputs.update(zip(batch, written, strict=True))
            except torch.OutOfMemoryError as error:
                if len(batch) == 1:
                    raise ModelError(
                        f"{self._card.name}: out of memory on {self.device}. Use fewer beams, or `model.device: cpu`."
                    ) from error
                self._rows = len(batch) // 2
                waiting += [batch[: self._rows], batch[self._rows :]]
        return [outputs[index] for index in range(len(sources))]

    def log_probabilities(self, source: Sequence[int], target: Sequence[int]) -> list[float]:
        shifted = torch.tensor([[self._card.decoder_start, *target[:-1]]], device=self.device)
        with torch.inference_mode():
            logits = self.model(**self._inputs([source]), decoder_input_ids=shifted).logits[0]
        return list(logits.float().log_softmax(-1)[range(len(target)), list(target)].tolist())

    def _generate(
        self, sources: list[Sequence[int]], decoding: Decoding, steering: SequenceBias, stop: Stop | None
    ) -> list[Tokens]:
        start = [self._card.decoder_start, *self._card.forced_start]
        search: dict[str, Any] = {}
        if decoding.beams > 1:
            search = {"length_penalty": decoding.length_penalty, "early_stopping": True}
        elif stop:
            search["stopping_criteria"] = [
                lambda rows, _, **__: torch.tensor([stop(row) for row in rows[:, len(start) :].tolist()]).to(
                    rows.device
                )
            ]
        with torch.inference_mode(), quiet():
            rows = self.model.generate(
                **self._inputs(sources),
                decoder_input_ids=torch.tensor([start] * len(sources), device=self.device),
                num_beams=decoding.beams,
                min_new_tokens=decoding.min_new_tokens,
                max_new_tokens=decoding.max_new_tokens,
                no_repeat_ngram_size=decoding.no_repeat_ngram_size,
                logits_processor=[steering],
                **search,
            )
        return [self._unpadded(row) for row in rows[:, len(start) :].tolist()]  # the copy waits for the GPU

    def _inputs(self, sources: Sequence[Sequence[int]]) -> dict[str, torch.Tensor]:
        self._heed_fork()
        if self._attention:
            self.model.get_encoder().set_attention_type(self._attention)
        width = max(map(len, sources))
        ids = [[*source, *[self._card.pad] * (width - len(source))] for source in sources]
        mask = [[1] * len(source) + [0] * (width - len(source)) for source in sources]
        inputs = {"input_ids": ids, "attention_mask": mask}
        if self._card.family == "led":  # trained with global attention on the first token
            inputs["global_attention_mask"] = [[1] + [0] * (width - 1)] * len(sources)
        return {name: torch.tensor(rows, device=self.device) for name, rows in inputs.items()}

    def _heed_fork(self) -> None:
        refuse_forked_gpu(self.device, self._owner)
        if os.getpid() != _IMPORTED_BY:
            torch.set_num_threads(1)  # or it waits for OpenMP threads that stayed in the parent

    def _unpadded(self, row: list[int]) -> Tokens:
        if self._card.end in row:
            return tuple(row[: row.index(self._card.end) + 1])
        return tuple(token for token in row if token != self._card.pad)


def load(card: ModelCard, folder: Path, resources: Resources) -> TransformersEngine:
    """The engine. torch has one thread count for the whole process."""
    torch.set_num_threads(resources.threads)
    return TransformersEngine(card, resources)


def _load(card: ModelCard, dtype: torch.dtype) -> Any:
    try:
        with quiet():
            model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
                card.folder, dtype=dtype, trust_remote_code=False, weights_only=True, output_loading_info=True
            )
    except Exception as error:  # each checkpoint format fails in its own way
        raise ModelError(f"{card.name}: cannot be loaded ({first_line(error)}). Download or copy it again.") from error
    rebuilt = (*_REBUILT_ON_LOAD, *(["embed_positions.weight"] if card.family in _SINUSOIDAL else []))
    if missing := sorted(key for key in report["missing_keys"] if not key.endswith(rebuilt)):
        raise ModelError(f"{card.name}: the checkpoint lacks {missing[0]}, so it would write noise. Use a whole one.")
    return model

"""Any chat checkpoint on transformers: the GPU path, and the way to run what llama.cpp is not given."""

import threading
from typing import Any

import torch
import transformers

from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.errors import ModelError, first_line
from peeksum.models.card import ModelCard
from peeksum.models.chat.protocol import Ask, Reply
from peeksum.models.engines.protocol import Resources
from peeksum.models.engines.steering import SequenceBias
from peeksum.models.engines.transformers import quiet


class TransformersChat:
    """Threads take turns."""

    engine_name = "transformers"

    def __init__(self, card: ModelCard, resources: Resources, context: int) -> None:
        self.name, self.context, self._device = card.name, context, resources.device
        self.identity = f"{card.revision} transformers {resources.precision} {resources.device}"
        self._turn = threading.Lock()
        torch.set_num_threads(resources.threads)
        try:
            with quiet():
                self._template = transformers.AutoTokenizer.from_pretrained(card.folder, trust_remote_code=False)
                self._model = transformers.AutoModelForCausalLM.from_pretrained(
                    card.folder, dtype=getattr(torch, resources.precision), trust_remote_code=False, weights_only=True
                ).to(self._device)
        except Exception as error:  # each checkpoint format fails in its own way
            raise ModelError(f"{card.name}: cannot be loaded ({first_line(error)}). Download it again.") from error
        self._tokenizer = ModelTokenizer.load(card.folder)
        stated = self._model.generation_config.eos_token_id
        self._ends = [self._template.eos_token_id, *(stated if isinstance(stated, list) else filter(None, [stated]))]
        self._model.generation_config = transformers.GenerationConfig(
            eos_token_id=self._ends, pad_token_id=self._ends[0]
        )

    def answer(self, ask: Ask) -> Reply:
        with self._turn, torch.inference_mode(), quiet():
            inputs = self._template.apply_chat_template(
                list(ask.messages),
                add_generation_prompt=True,
                enable_thinking=False,
                return_tensors="pt",
                return_dict=True,
            )
            reply = Reply(tokens_read=inputs["input_ids"].shape[1])
            if reply.tokens_read + ask.max_tokens > self.context:
                return Reply(stop="too long")

            def is_over(rows: Any, *_: Any, **__: Any) -> Any:
                written = rows[0, reply.tokens_read :].tolist()
                reply.text, reply.tokens_written = (
                    self._template.decode(written, skip_special_tokens=True),
                    len(written),
                )
                reply.stop = "finished" if written[-1] in self._ends else "cut"
                return torch.tensor([not ask.goes_on(reply)], device=rows.device)

            bans = SequenceBias([(ban, -torch.inf) for ban in ask.suppress(self._tokenizer)], self._ends[0])
            self._model.generate(
                **inputs.to(self._device),
                max_new_tokens=ask.max_tokens,
                logits_processor=[bans],
                stopping_criteria=[is_over],
            )
        return reply

"""The writer for a chat model: prompts, a watch on the answer as it comes, and the cache."""

import logging
import math
import re
import time
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from peeksum.chunking.counter import TokenCounter
from peeksum.chunking.peek2 import pretokenize
from peeksum.errors import ConfigError
from peeksum.language.words import count_words
from peeksum.models.card import ModelCard
from peeksum.models.chat.loading import load_chat
from peeksum.models.chat.protocol import Ask, Message, Reply
from peeksum.selection.passages import Sizes
from peeksum.storage import digest
from peeksum.summarize.schema import PipelineConfig
from peeksum.summarize.writers import prompts
from peeksum.summarize.writers.cache import KEY_VERSION, PassageCache
from peeksum.summarize.writers.protocol import Request, Task, Written
from peeksum.summarize.writers.spellings import ban_sequences

_TEMPLATE = 120  # tokens that a chat template may add
_STRETCH = 150  # tokens
_OVERRUN = 1.15  # beyond this share of the words asked for, the sentence in hand is the last
_OVERRUN_TO_THE_END = 1.4  # the conclusion comes last, and the sentences before it can be thinned out
_SECONDS_BETWEEN_LINES = 10
_SENTENCE_BEGUN = re.compile(r"(?:[.!?][\"”’)]?\s+|[。！？\n])\S+$")
_log = logging.getLogger(__name__)


def estimate_tokens(text: str) -> int:
    """A little more than most chat models count. A server's tokenizer is not at hand."""
    pieces = [piece.strip() for piece in pretokenize(text)]
    return sum(
        1 + len(piece) // 8
        if piece.isascii() and piece.isalpha()
        else max(1, math.ceil(len(piece.encode(errors="replace")) / (1 if piece.isdigit() else 2.5)))
        for piece in pieces
    )


class ChatWriter:
    """Writes a summary, or a part of one, from many stretches at once."""

    batch_rows = 1  # so that each document is saved as soon as it is done

    def __init__(self, card: ModelCard, config: PipelineConfig) -> None:
        settings = config.generate
        unheeded = {
            "generate.beams": settings.beams > 1,
            "generate.prompt": settings.prompt,
            "constraints.bias": config.constraints.bias,
        }
        if key := next((key for key, is_set in unheeded.items() if is_set), None):
            raise ConfigError(f"`{key}`: does not apply to the chat model {card.name}. Use `generate.instruction`.")
        self._chat, self.warnings = load_chat(card, config.model, reads_all=config.passages.method == "whole")
        self.name, self.engine_name, self.profile = self._chat.name, self._chat.engine_name, card.profile
        self.counter = TokenCounter(estimate_tokens)
        self._most_written, self._tokens = settings.max_new_tokens, config.passages.tokens
        self._cache = PassageCache() if config.cache else None
        self._pace: float | None = None  # seconds for a token read; one written takes about three times that
        self._faults: list[str] = []

    def max_passage_tokens(self, task: Task) -> int:
        """There is room for a second answer after the first."""
        prompt = _length(prompts.messages(Request("", task, so_far="."))) + _TEMPLATE
        return self._chat.context - prompt - self._longest(task) - 3 * task.words // 2

    def passage_sizes(self, task: Task) -> Sizes:
        most = min(self.max_passage_tokens(task), self._tokens or self._chat.context)
        return Sizes(0, min(_STRETCH, most), most)

    def typical_output(self, task: Task) -> int:
        return task.words * 4 // 3

    def is_common(self, word: str) -> bool:
        return word in self._dictionary

    def count_unknown(self, words: Sequence[str]) -> int:
        return 0

    def take_warnings(self) -> list[str]:
        faults, self._faults = self._faults, []
        return faults + (self._cache.take_warnings() if self._cache else [])

    def affordable(self, requests: Sequence[Request], seconds: float) -> int:
        """Until one answer has been timed, any is tried, and is stopped when the time is up."""
        for done, request in enumerate(requests):
            reading = 0 if request.so_far else _length(prompts.messages(request))
            seconds -= (self._pace or 0) * (reading + 3 * self.typical_output(request.task))
            if seconds <= 0:
                return done
        return len(requests)

    def write(self, requests: Sequence[Request]) -> list[Written]:
        return [self._write(request) for request in requests]

    def _write(self, request: Request) -> Written:
        messages, longest = prompts.messages(request), self._longest(request.task)
        if _length(messages) + _TEMPLATE + longest > self._chat.context:
            return Written("", "too long")
        key = digest(KEY_VERSION, self._chat.identity, messages, longest, request.task.words, request.avoid)
        if self._cache and (stored := self._cache.get([key]).get(key)):
            is_finished, read, written, *characters = stored
            return _written(
                Reply("".join(map(chr, characters)), "finished" if is_finished else "cut", read, written), 0
            )
        began = time.perf_counter()
        if began >= request.until:
            return Written("", "cut")
        suppress = partial(ban_sequences, phrases=request.avoid)
        reply = self._chat.answer(Ask(messages, longest, _Watch(request), request.until, suppress))
        ended = time.perf_counter()
        # A server that cuts a prompt to fit says so only by counting far fewer tokens than there are words.
        if reply.stop == "finished" and 0 < reply.tokens_read < 0.75 * sum(
            len(one["content"].split()) for one in messages
        ):
            return Written("", "too long")
        reply.tokens_read = reply.tokens_read or _length(messages) * bool(reply.text)
        if reply.text and not request.so_far:
            self._pace = (ended - began) / (reply.tokens_read + 3 * reply.tokens_written)
        if reply.is_broken_off:
            self._faults.append("The server broke off an answer, so only its whole sentences were used. Check its log.")
        elif self._cache and ended < request.until and reply.stop != "too long" and reply.text.strip():
            counts = (reply.stop == "finished", reply.tokens_read, reply.tokens_written)
            self._cache.put({key: (*counts, *map(ord, reply.text))})
        return _written(reply, ended - began)

    def _longest(self, task: Task) -> int:
        """Enough to finish the sentence that passes the budget."""
        per_word = 2 if task.language.code == "en" else 4
        return self._most_written or min(per_word * task.words + 60, self._chat.context // 3)

    @cached_property
    def _dictionary(self) -> Any:
        from spellchecker import SpellChecker

        return SpellChecker()


class _Watch:
    """Says how far an answer has come, and stops it at the deadline, in a loop, or when it has said enough."""

    def __init__(self, request: Request) -> None:
        self._request, self._spoke = request, time.perf_counter()

    def __call__(self, reply: Reply) -> bool:
        now, task = time.perf_counter(), self._request.task
        if now - self._spoke > _SECONDS_BETWEEN_LINES:
            self._spoke = now
            _log.info(
                "Part %d of %d: %d tokens read, %d written...", *task.part, reply.tokens_read, reply.tokens_written
            )
        text = prompts.answer_in(reply.text) if _SENTENCE_BEGUN.search(reply.text[-40:]) else ""
        whole = sum(count_words(text[start:end]) for start, end in task.language.sentence_spans(text)[:-1])
        overrun = _OVERRUN if task.query else _OVERRUN_TO_THE_END
        wanted = overrun * task.words - count_words(self._request.so_far or "")
        is_looping = len(reply.text) > 200 and reply.text[-80:] in reply.text[:-80]
        has_declined = task.items and prompts.declines(f"{reply.text}…")
        return now < self._request.until and whole < wanted and not is_looping and not has_declined


def _written(reply: Reply, seconds: float) -> Written:
    declined = prompts.declines(reply.text)
    text = "" if declined else prompts.answer_in(reply.text)
    return Written(text, reply.stop, (), reply.tokens_read, seconds, 0, reply.tokens_written, declined)


def _length(messages: Sequence[Message]) -> int:
    return sum(estimate_tokens(message["content"]) for message in messages)

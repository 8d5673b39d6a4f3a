"""The writer for PEGASUS, BART, T5 and the like: a tokenizer, an engine, and the cache of what it has written."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from peeksum import format1
from peeksum.chunking.counter import TokenCounter
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.chunking.words import word_counter
from peeksum.errors import ConfigError
from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Decoding, Tokens
from peeksum.models.engines.table import BEAMS, BIAS, NO_REPEATS
from peeksum.models.loading import load_engine
from peeksum.selection.passages import Sizes
from peeksum.storage import digest
from peeksum.summarize.schema import PipelineConfig
from peeksum.summarize.writers.cache import KEY_VERSION, PassageCache
from peeksum.summarize.writers.costs import Costs
from peeksum.summarize.writers.protocol import UNKNOWN, Request, Task, Written
from peeksum.summarize.writers.spellings import ban_sequences, bias_sequences, written_as
from peeksum.summarize.writers.stopping import is_plainly_over, stopping_rule

_SHORT_PASSAGES = Sizes(least=20, target=40, most=200)
_MEDIUM_PASSAGES = Sizes(least=40, target=120, most=300)
_SAFE_PASSAGES = Sizes(least=150, target=200, most=400)  # PEGASUS answers less with boilerplate
_SHORT_OUTPUT = 18  # tokens from a short passage
_FIELD = re.compile(r"\{(text|query|words|language)\}")


class Seq2SeqWriter:
    """Summarizes each passage by itself."""

    def __init__(self, card: ModelCard, config: PipelineConfig) -> None:
        self.name, self.profile, self._card = card.name, card.profile, card
        settings, self._tokens = config.generate, config.passages.tokens
        longest = card.output_window - len(card.forced_start) - 1
        if (asked := max(settings.max_new_tokens or 0, settings.min_new_tokens)) > longest:
            raise ConfigError(f"`generate`: {card.name} cannot write {asked} new tokens. Ask for {longest} or fewer.")
        self._tokenizer = ModelTokenizer.load(card.folder)
        self.counter = TokenCounter(word_counter(self._tokenizer, bulk=config.passages.method != "select"))
        prompt = card.prompt if settings.prompt is None else settings.prompt
        self._prompt = prompt if "{text}" in prompt else prompt + " " * (prompt.strip() == prompt != "") + "{text}"
        if (most := self._room(self._prompt.replace("{text}", ""))) < 16:
            raise ConfigError(f"`generate.prompt`: leaves no room in {card.name}'s {card.window} tokens. Shorten it.")
        if self._tokens and self._tokens > most:
            raise ConfigError(f"`passages.tokens`: {card.name} has room for {most} at most. Lower it.")
        self._decoding = decoding = Decoding(
            beams=settings.beams,
            min_new_tokens=settings.min_new_tokens,
            max_new_tokens=settings.max_new_tokens or max(min(card.longest_output, longest), settings.min_new_tokens),
            length_penalty=card.length_penalty if settings.length_penalty is None else settings.length_penalty,
            no_repeat_ngram_size=settings.no_repeat_ngram_size,
            bias=tuple(bias_sequences(self._tokenizer, config.constraints.bias)),
        )
        # Only greedy decoding can be stopped at the end of a sentence, and a short passage needs that.
        short = card.profile.copies and config.passages.method == "select" and settings.beams == 1
        self._sizes = _SHORT_PASSAGES if short else _MEDIUM_PASSAGES if card.profile.copies else _SAFE_PASSAGES
        self._stop_after = max(_SHORT_OUTPUT, settings.min_new_tokens) if short and not self._tokens else None
        hooks = {BEAMS: decoding.beams > 1, NO_REPEATS: decoding.no_repeat_ngram_size, BIAS: decoding.bias}
        self.engine, self.warnings = load_engine(
            card,
            config.model,
            settings.batch_size,
            needs=[hook for hook, used in hooks.items() if used],
            long_passages=config.passages.method == "split",
        )
        self.engine_name, self.batch_rows = self.engine.name, 32 if self.engine.device == "cpu" else 256
        self._cache = PassageCache() if config.cache else None
        self._format1_revision, self._is_auto = card.format1_revision, config.model.engine == "auto"
        self._costs = Costs(self.engine, self._tokenizer, most) if config.deadline else None

    def max_passage_tokens(self, task: Task) -> int:
        return self._room(self._prompted("", task))

    def passage_sizes(self, task: Task) -> Sizes:
        usual, tokens, most = self._sizes, self._tokens, self.max_passage_tokens(task)
        sizes = Sizes(min(usual.least, tokens // 2), tokens * 4 // 5, tokens) if tokens else usual
        return Sizes(min(sizes.least, most // 2), min(sizes.target, most * 4 // 5), min(sizes.most, most))

    def typical_output(self, task: Task) -> int:
        typical = min(self._card.typical_output, self.passage_sizes(task).target * 3 // 4)
        typical = self._stop_after + 12 if self._stop_after else typical
        return min(max(typical, self._decoding.min_new_tokens), self._decoding.max_new_tokens)

    def is_common(self, word: str) -> bool:
        """A vocabulary is the nearest thing to a dictionary: it has the ordinary words whole."""
        return len(self._tokenizer.encode(" " + word)) == 1

    def count_unknown(self, words: Sequence[str]) -> int:
        return sum(self._tokenizer.unknown_id in ids for ids in self._tokenizer.encode_batch(words))

    def take_warnings(self) -> list[str]:
        return self._cache.take_warnings() if self._cache else []

    def affordable(self, requests: Sequence[Request], seconds: float) -> int:
        """Beam search cannot be interrupted, so it is planned at full length."""
        costs = self._costs = self._costs or Costs(self.engine, self._tokenizer, self._room(""))
        beams, lengths = self._decoding.beams, [len(self._encode(request)) for request in requests]
        steps = self._decoding.max_new_tokens if beams > 1 else round(self.typical_output(requests[0].task) * 1.2)
        return sum(costs.predict(lengths[: at + 1], steps, beams) * 1.1 <= seconds for at in range(len(lengths)))

    def write(self, requests: Sequence[Request]) -> list[Written]:
        """Answer in as few batches as the settings allow."""
        groups: dict[Request, list[Request]] = defaultdict(list)
        for request in dict.fromkeys(requests):
            groups[replace(request, passage="", task=Task(None, 0, request.task.language))].append(request)
        answers: dict[Request, Written] = {}
        for shared, group in groups.items():
            began = time.perf_counter()
            sources, decoding = [self._encode(request) for request in group], self._steered(shared)
            tokenizing = (time.perf_counter() - began) / len(group)
            outputs = self._outputs([one for one in sources if len(one) <= self._card.window], decoding, shared)
            for request, source in zip(group, sources, strict=True):
                if source not in outputs:
                    answers[request] = Written("", "too long")
                    continue
                tokens, seconds = outputs[source]
                whole = tokens[-1:] == (self._card.end,) or is_plainly_over(tokens, self._decode)
                text = self._decode(tokens)
                answers[request] = Written(
                    text, "finished" if whole else "cut", tokens, len(source), seconds, tokenizing, len(tokens)
                )
        return [answers[request] for request in requests]

    def _outputs(
        self, sources: list[Tokens], decoding: Decoding, shared: Request
    ) -> dict[Tokens, tuple[Tokens, float]]:
        """For each source, its tokens and its share of the time: from the cache, or else from the engine."""
        keys = {source: self._keys(source, decoding) for source in sources} if self._cache else {}
        stored = self._cache.get([key for pair in keys.values() for key in pair]) if self._cache else {}
        outputs = {source: (stored[key], 0.0) for source, pair in keys.items() for key in pair if key in stored}
        if not (fresh := [source for source in dict.fromkeys(sources) if source not in outputs]):
            return outputs
        stop = stopping_rule(
            self._decode, shared.task.language, decoding.min_new_tokens, self._stop_after, shared.until
        )
        began = time.perf_counter()
        written = dict(zip(fresh, self.engine.generate(fresh, decoding, stop), strict=True))
        ended = time.perf_counter()
        if self._cache and ended < shared.until:  # what a deadline cut short is not the model's answer
            self._cache.put({keys[source][0]: tokens for source, tokens in written.items()})
        if self._costs and shared.until < math.inf and decoding.beams == 1:
            steps = round(fmean(map(len, written.values())) * 1.2)
            self._costs.learn(self._costs.predict(list(map(len, fresh)), steps, 1), ended - began)
        pace = (ended - began) / sum(len(source) + len(tokens) for source, tokens in written.items())
        return outputs | {source: (tokens, (len(source) + len(tokens)) * pace) for source, tokens in written.items()}

    def _keys(self, source: Tokens, decoding: Decoding) -> tuple[str, str]:
        """A passage's key in the cache, and the one that release 0.1.0 gave it. Defaults are left out."""
        name, *rest = self.engine.name, self.engine.precision, self.engine.device
        chosen = {key: value for key, value in vars(decoding).items() if value != getattr(Decoding, key)}
        earlier = (self._format1_revision, format1.engine(name) if self._is_auto else name, *rest)
        return (
            digest(KEY_VERSION, self._card.revision, (name, *rest), source, chosen, self._stop_after),
            format1.passage_key(earlier, source, decoding, self._stop_after),
        )

    def _steered(self, request: Request) -> Decoding:
        leaked = [written_as(self._tokenizer, written.tokens, offence) for written, offence in request.leaks]
        suppress = {*ban_sequences(self._tokenizer, request.avoid), *leaked} - {()}
        return replace(self._decoding, suppress=tuple(sorted(suppress)))

    def _prompted(self, passage: str, task: Task) -> str:
        values = {"text": passage, "query": task.query or "", "words": str(task.words), "language": task.language.name}
        return _FIELD.sub(lambda field: values[field[1]], self._prompt)

    def _room(self, prompt: str) -> int:
        """A few tokens are spare, since the prompt and the passage may be tokenized differently where they meet."""
        return self._card.window - len(self._tokenizer.wrap(self._tokenizer.encode(prompt))) - (4 if prompt else 0)

    def _encode(self, request: Request) -> Tokens:
        return tuple(self._tokenizer.wrap(self._tokenizer.encode(self._prompted(request.passage, request.task))))

    def _decode(self, tokens: Sequence[int]) -> str:
        """The text of `tokens`. Where the model wrote its unknown token, a mark shows that something is missing."""
        tokenizer = self._tokenizer
        hidden = tokenizer.special_ids - {tokenizer.unknown_id}
        text = tokenizer.raw.decode([token for token in tokens if token not in hidden], skip_special_tokens=False)
        if (unknown := tokenizer.unknown_id) is not None and unknown in tokens:
            text = text.replace(tokenizer.id_to_token(unknown) or UNKNOWN, UNKNOWN)
        return " ".join(text.replace("<n>", " ").split())

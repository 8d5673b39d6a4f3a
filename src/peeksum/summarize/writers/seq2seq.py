"""The model at work: its tokenizer, its engine, and the cache of what it has written."""

import hashlib
import math
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from peeksum.chunking.counter import TokenCounter
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.errors import ConfigError
from peeksum.language.sentences import sentence_spans
from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Decoding, Stop, Tokens
from peeksum.models.fallback import choose_model
from peeksum.models.loading import load_engine
from peeksum.selection.passages import Sizes
from peeksum.summarize.schema import PipelineConfig
from peeksum.summarize.writers.cache import PassageCache
from peeksum.summarize.writers.costs import Costs
from peeksum.summarize.writers.spellings import bias_sequences

UNKNOWN = "\ufffd"
_SHORT_PASSAGES = Sizes(least=20, target=40, most=200)
_MEDIUM_PASSAGES = Sizes(least=40, target=120, most=300)
_SAFE_PASSAGES = Sizes(least=150, target=200, most=400)  # PEGASUS answers less with boilerplate
_ENOUGH = 18  # tokens of output from a short passage
_LOOP = 12  # this many tokens, twice, are a model going round in circles
_PLAINLY_OVER = re.compile(r" (?!approx|dept|resp|subsp)[a-z]{4,}\.$")
_SENTENCE_END = re.compile(r"[.!?][\"”')]?\s+\S+$")


@dataclass(frozen=True)
class Request:
    """One passage to decode."""

    source: Tokens
    decoding: Decoding
    enough: int | None = None  # stop at the first sentence that ends after this many tokens
    until: float = math.inf  # stop at this reading of `time.perf_counter`


@dataclass(frozen=True)
class Written:
    """The answer to a `Request`. `seconds` is its share of its batch, and 0 if it came from the cache."""

    tokens: Tokens
    seconds: float = 0.0


class Writer:
    """Turns passages into tokens, and tokens into text."""

    def __init__(self, config: PipelineConfig) -> None:
        name, folder, notice = choose_model(config.model.name, config.model.fallback, weights=True)
        self.card = card = ModelCard.read(name, folder)
        settings = config.generate
        longest = card.output_window - len(card.forced_start) - 1
        if (asked := max(settings.max_new_tokens or 0, settings.min_new_tokens)) > longest:
            raise ConfigError(f"`generate`: {name} cannot write {asked} new tokens. Ask for {longest} or fewer.")
        self.tokenizer = ModelTokenizer.load(folder)
        self.counter = TokenCounter.from_tokenizer(self.tokenizer)
        prompt = card.prompt if settings.prompt is None else settings.prompt
        before, _, self._after = prompt.partition("{text}")
        self._before = before + " " if before.strip() == before != "" and "{text}" not in prompt else before
        # A few tokens are kept spare, since the prompt and the passage may be tokenized differently where they meet.
        self.room = card.window - len(self.encode("")) - (4 if prompt else 0)
        if self.room < 16:
            raise ConfigError(f"`generate.prompt`: leaves no room in {name}'s {card.window} tokens. Shorten it.")
        self.decoding = Decoding(
            beams=settings.beams,
            min_new_tokens=settings.min_new_tokens,
            max_new_tokens=settings.max_new_tokens or max(min(card.longest_output, longest), settings.min_new_tokens),
            length_penalty=card.length_penalty if settings.length_penalty is None else settings.length_penalty,
            no_repeat_ngram_size=settings.no_repeat_ngram_size,
            bias=tuple(bias_sequences(self.tokenizer, config.constraints.bias)),
        )
        # Only greedy decoding can be stopped at the end of a sentence, and a short passage needs that.
        short = card.copies and config.passages.method == "select" and settings.beams == 1
        usual = _SHORT_PASSAGES if short else _MEDIUM_PASSAGES if card.copies else _SAFE_PASSAGES
        self.sizes = self._sizes(usual, config.passages.tokens)
        self.enough = max(_ENOUGH, settings.min_new_tokens) if short and not config.passages.tokens else None
        bias, bulk = bool(self.decoding.bias), config.passages.method == "split"
        self.engine, warnings = load_engine(card, config.model, settings.batch_size, bias=bias, bulk=bulk)
        self.warnings = [notice, *warnings] if notice else warnings
        self.cache = PassageCache() if config.cache else None

    @cached_property
    def costs(self) -> Costs:
        """What decoding costs on this machine, measured on first use."""
        return Costs(self.engine, self.tokenizer, self.room)

    @property
    def typical_output(self) -> int:
        """The tokens to expect from one passage."""
        typical = self.enough + 12 if self.enough else min(self.card.typical_output, self.sizes.target * 3 // 4)
        return min(max(typical, self.decoding.min_new_tokens), self.decoding.max_new_tokens)

    def encode(self, passage: str) -> Tokens:
        """The ids that the model receives: prompt, passage and special tokens."""
        return tuple(self.tokenizer.wrap(self.tokenizer.encode(self._before + passage + self._after)))

    def decode(self, tokens: Sequence[int]) -> str:
        """The text of `tokens`. Where the model wrote its unknown token, a mark shows that something is missing."""
        hidden = self.tokenizer.special_ids - {self.tokenizer.unknown_id}
        text = self.tokenizer.raw.decode([token for token in tokens if token not in hidden], skip_special_tokens=False)
        if (unknown := self.tokenizer.unknown_id) is not None and unknown in tokens:
            text = text.replace(self.tokenizer.id_to_token(unknown) or UNKNOWN, UNKNOWN)
        return " ".join(text.replace("<n>", " ").split())

    def ends_whole(self, tokens: Tokens) -> bool:
        """Whether an output ends with a finished sentence. One that was cut at "3." only seems to."""
        return tokens[-1:] == (self.card.end,) or bool(_PLAINLY_OVER.search(self.decode(tokens[-5:])))

    def is_common(self, word: str) -> bool:
        """Whether the vocabulary has `word` whole, which makes it the nearest thing to a dictionary."""
        return len(self.tokenizer.encode(" " + word)) == 1

    def request(self, passage: str, suppress: Sequence[Tokens], until: float) -> Request:
        """A request to summarize `passage` without completing any sequence in `suppress`."""
        decoding = replace(self.decoding, suppress=tuple(sorted(set(suppress) - {()})))
        return Request(self.encode(passage), decoding, self.enough, until)

    def write(self, requests: Sequence[Request]) -> list[Written]:
        """Answer from the cache where possible, and otherwise in as few batches as the settings allow."""
        keys = {request: self._key(request) for request in requests} if self.cache else {}
        cached = self.cache.get(list(keys.values())) if self.cache else {}
        answers = {request: Written(cached[key]) for request, key in keys.items() if key in cached}
        groups: dict[Request, list[Request]] = defaultdict(list)
        for request in dict.fromkeys(requests):
            if request not in answers:
                groups[replace(request, source=())].append(request)
        for shared, group in groups.items():
            began = time.perf_counter()
            outputs = self.engine.generate([request.source for request in group], shared.decoding, self._stop(shared))
            ended = time.perf_counter()
            work = {request: len(request.source) + len(out) for request, out in zip(group, outputs, strict=True)}
            pace = (ended - began) / sum(work.values())
            answers |= {
                request: Written(out, work[request] * pace) for request, out in zip(group, outputs, strict=True)
            }
            if self.cache and ended < shared.until:  # what a deadline cut short is not the model's answer
                self.cache.put({keys[request]: answers[request].tokens for request in group})
        return [answers[request] for request in requests]

    def _key(self, request: Request) -> str:
        engine = self.engine
        parts = (self.card.revision, engine.name, engine.precision, engine.device, replace(request, until=math.inf))
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def _stop(self, request: Request) -> Stop:
        def stop(tokens: list[int]) -> bool:
            if time.perf_counter() >= request.until:
                return True
            if len(tokens) <= request.decoding.min_new_tokens:
                return False
            tail = tokens[-_LOOP:]
            if any(
                tokens[at : at + _LOOP] == tail for at in range(len(tokens) - 2 * _LOOP + 1) if tokens[at] == tail[0]
            ):
                return True
            if not request.enough or len(tokens) < request.enough:
                return False
            ending = self.decode(tokens[-5:])
            if _PLAINLY_OVER.search(ending):
                return True
            # A full stop may close "U.S", and then a sentence is known to be over only when the next has begun.
            return bool(_SENTENCE_END.search(ending)) and (
                len(sentence_spans(self.decode(tokens))) > len(sentence_spans(self.decode(tokens[:-1])))
            )

        return stop

    def _sizes(self, usual: Sizes, tokens: int | None) -> Sizes:
        if tokens and tokens > self.room:
            raise ConfigError(f"`passages.tokens`: {self.card.name} has room for {self.room} at most. Lower it.")
        sizes = Sizes(min(usual.least, tokens // 2), tokens * 4 // 5, tokens) if tokens else usual
        return Sizes(
            min(sizes.least, self.room // 2), min(sizes.target, self.room * 4 // 5), min(sizes.most, self.room)
        )

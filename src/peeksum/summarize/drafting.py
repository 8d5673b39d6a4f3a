"""The model's part in one document's summary: which passages it reads, in how many rounds, and under what bans.

The work is written as generators that yield requests and are sent the answers, so that a pipeline can put the
requests of several documents into one batch.
"""

import math
import time
from collections.abc import Generator
from statistics import fmean
from typing import TypeVar

from peeksum.errors import InputError
from peeksum.language.wording import count_words
from peeksum.models.engines.protocol import Tokens
from peeksum.selection.choice import Budget, Candidate, Choice, Coverage, source_candidates
from peeksum.selection.passages import Passage, as_read, cut, stitch
from peeksum.summarize import merge
from peeksum.summarize.brief import Material
from peeksum.summarize.clock import Clock
from peeksum.summarize.review import Draft, Reviewer
from peeksum.summarize.schema import PipelineConfig
from peeksum.summarize.writers.seq2seq import Request, Writer, Written
from peeksum.summarize.writers.spellings import ban_sequences, written_as

T = TypeVar("T")
Work = Generator[list[Request], list[Written], T]

_ROUNDS = 3
_SURPLUS = 1.15  # words asked of the model for each word wanted, since the merge drops some
_WORDS_PER_TOKEN = 0.75
_BANNED_DISCOUNT = 0.6  # the model has to write around a ban, so such a sentence yields less


class Drafter:
    """Gets one document's passages summarized and checked."""

    def __init__(self, config: PipelineConfig, writer: Writer, material: Material, clock: Clock) -> None:
        self._config, self._writer, self._material, self._clock = config, writer, material, clock
        self._reviewer = Reviewer(material, writer, config.constraints.supported)
        self.drafts: list[Draft] = []
        self.encoded = self.generated = self.retried = 0
        self.hurried = False  # the deadline cost some passages, or their endings

    def run(self) -> Work[list[Candidate]]:
        """The sentences from which to merge."""
        settings = self._config.passages
        if settings.method == "select":
            candidates = yield from self._select()
        else:
            with self._clock.stage("select"):
                passages = self._everything()
            candidates = yield from self._draft(passages)
        while settings.recursive and self._material.budget.size(candidates) > self._material.budget.limit:
            sources = [tuple(range(one.first, one.last + 1)) for one in candidates]
            passages = cut([one.body for one in candidates], sources, self._writer.counter, self._writer.room)
            shorter = yield from self._draft(passages)
            # Each level must shrink the text by a tenth, or it is the last: so the recursion ends.
            if not 0 < sum(one.words for one in shorter) < 0.9 * sum(one.words for one in candidates):
                break
            candidates = shorter
        return candidates

    def score(self, passage: Passage) -> float:
        """The mean score of a passage's sentences."""
        return fmean(self._material.relevance.scores[index] for index in passage.sources)

    def _select(self) -> Work[list[Candidate]]:
        """Read the best sentences, and then the next best for as long as the budget is unfilled."""
        material, writer, budget = self._material, self._writer, self._material.budget
        with self._clock.stage("select"):
            usable = [index for index, sentence in enumerate(material.sentences) if sentence.readable]
            if sum(count_words(material.sentences[index].body) for index in usable) < budget.words:
                usable = list(range(len(material.sentences)))
            spare = set(usable)
            banned = spare.difference(material.permitted)
            pool = source_candidates(
                material.sentences, material.relevance, usable, dict.fromkeys(banned, _BANNED_DISCOUNT)
            )
            choice = Choice(Coverage(material.relevance))
        candidates: list[Candidate] = []
        missing = float(budget.words)
        for _ in range(_ROUNDS if self._config.merge.fill else 1):
            with self._clock.stage("select"):
                reading = self._passages_for(missing) * writer.sizes.target * _WORDS_PER_TOKEN
                quota = Budget(sum(one.words for one in choice.taken) + round(reading))
                choice.fill(pool, quota)
                choice.fill(pool, quota, 0.7, strict=False)
                chosen = [one.first for one in choice.in_order() if one.first in spare]
                spare.difference_update(chosen)
                passages = stitch(material.sentences, chosen, spare, writer.counter, writer.sizes)
            candidates += yield from self._draft(passages)
            with self._clock.stage("merge"):
                own = [one for one in candidates if one.generated]
                merged = merge.choose(material, own, self._config.merge.method, fill=False) if own else []
                filled = budget.size(one for one in merged if one.generated) / budget.target
            if filled >= merge.LONG_ENOUGH or self.hurried or not spare:
                break
            missing = budget.words * (1.1 - filled)
        return candidates

    def _passages_for(self, words: float) -> int:
        return max(2, math.ceil(words * _SURPLUS / (self._writer.typical_output * _WORDS_PER_TOKEN)))

    def _everything(self) -> list[Passage]:
        """The whole prose as chunks; or only the first; or as one."""
        material, writer, settings = self._material, self._writer, self._config.passages
        indices = range(len(material.sentences))
        texts = as_read(material.sentences, indices)
        size = settings.tokens or writer.room
        if settings.method == "whole":
            text = " ".join(texts)
            if (tokens := writer.counter.count(text)) > writer.room:
                raise InputError(
                    f"{material.document.id}: its {tokens:,} tokens do not fit {writer.card.name}'s window of "
                    f"{writer.card.window:,}. Use the `select` preset, or a long-context model such as LED."
                )
            return [Passage(text, tuple(indices))]
        if settings.method == "split" and self._config.merge.fill and not settings.tokens:
            # A model writes about as much for a chunk of any size, so a long summary needs smaller chunks.
            even = writer.counter.count(" ".join(texts)) // self._passages_for(material.budget.words)
            size = min(size, max(even, 2 * writer.sizes.least, writer.sizes.target))
        paragraphs = [sentence.paragraph for sentence in material.sentences]
        passages = cut(texts, [(index,) for index in indices], writer.counter, size, paragraphs)
        return passages[:1] if settings.method == "first" else passages

    def _draft(self, passages: list[Passage]) -> Work[list[Candidate]]:
        """Decode and check. A passage that let a banned word through is decoded again without those tokens."""
        bans, tokenizer = self._material.bans, self._writer.tokenizer
        with self._clock.stage("tokenize"):
            held = " . ".join(passage.text for passage in passages)
            phrases = bans.always_steered or bans.find(held)
            wild = [phrase for phrase in phrases if "*" in phrase]
            suppress = ban_sequences(tokenizer, [*phrases, *(bans.offences(held) if wild else ())])
        drafts: dict[Passage, Draft] = {}
        waiting = list(dict.fromkeys(passages))
        for attempt in range(1 + self._config.constraints.retries):
            outputs = yield from self._decode(waiting, suppress)
            self.retried += len(outputs) if attempt else 0
            with self._clock.stage("merge"):
                waiting = []
                for passage, tokens in outputs.items():
                    draft = self._reviewer.review(passage, tokens)
                    drafts[passage] = max(draft, drafts.get(passage, draft), key=_usable_words)
                    suppress += [written_as(tokenizer, tokens, offence) for offence in draft.offences]
                    waiting += [passage] if draft.offences else []
        done = [drafts[passage] for passage in dict.fromkeys(passages) if passage in drafts]
        self.drafts += done
        return [candidate for draft in done for candidate in draft.candidates]

    def _decode(self, passages: list[Passage], suppress: list[Tokens]) -> Work[dict[Passage, Tokens]]:
        writer, until = self._writer, self._clock.generate_until()
        with self._clock.stage("tokenize"):
            requests = {passage: writer.request(passage.text, suppress, until) for passage in passages}
        if any(len(request.source) > writer.card.window for request in requests.values()):
            raise InputError(f"{self._material.document.id}: a passage overflows the window. Lower `passages.tokens`.")
        if until < math.inf:
            requests = self._affordable(requests, until - time.perf_counter())
        if not requests:
            return {}
        answers = yield list(requests.values())
        seconds = sum(answer.seconds for answer in answers)
        self._clock.add("generate", seconds)
        if time.perf_counter() >= until:
            self.hurried = True
        if until < math.inf and writer.decoding.beams == 1 and all(answer.seconds for answer in answers):
            lengths = [len(request.source) for request in requests.values()]
            steps = round(fmean(len(answer.tokens) for answer in answers) * 1.2)
            writer.costs.learn(writer.costs.predict(lengths, steps, 1), seconds)
        self.encoded += sum(len(request.source) for request in requests.values())
        self.generated += sum(len(answer.tokens) for answer in answers)
        return {passage: answer.tokens for passage, answer in zip(requests, answers, strict=True)}

    def _affordable(self, requests: dict[Passage, Request], seconds: float) -> dict[Passage, Request]:
        """The best passages that fit the time. Beam search cannot be interrupted, so it is planned at full length."""
        writer, decoding = self._writer, self._writer.decoding
        steps = decoding.max_new_tokens if decoding.beams > 1 else round(writer.typical_output * 1.2)
        kept: dict[Passage, Request] = {}
        for passage in sorted(requests, key=self.score, reverse=True):
            lengths = [len(request.source) for request in [*kept.values(), requests[passage]]]
            if writer.costs.predict(lengths, steps, decoding.beams) * 1.1 > seconds:
                self.hurried = True
                break
            kept[passage] = requests[passage]
        return kept


def _usable_words(draft: Draft) -> int:
    return sum(one.words for one in draft.candidates if one.generated)

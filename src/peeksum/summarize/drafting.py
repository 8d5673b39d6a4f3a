"""The model's part in one document's summary: which passages it reads, in how many rounds, and under what bans.

The work is written as generators that yield requests and are sent the answers, so that a pipeline can put the
requests of several documents into one batch.
"""

import math
import time
from collections.abc import Generator
from dataclasses import replace
from statistics import fmean
from typing import TypeVar

from peeksum.errors import InputError
from peeksum.language.words import count_words
from peeksum.selection.choice import Budget, Candidate, Choice, Coverage, source_candidates
from peeksum.selection.passages import Passage, as_read, cut, stitch
from peeksum.summarize import merge
from peeksum.summarize.clock import Clock
from peeksum.summarize.prepared import PreparedDocument
from peeksum.summarize.review import Draft, Reviewer
from peeksum.summarize.schema import PipelineConfig
from peeksum.summarize.writers.protocol import Request, Task, Writer, Written

T = TypeVar("T")
Work = Generator[list[Request], list[Written], T]

_ROUNDS = 3
_SURPLUS = 1.15  # words asked of the model for each word wanted, since the merge drops some
_WORDS_PER_TOKEN = 0.75
_BANNED_DISCOUNT = 0.6  # the model has to write around a ban, so such a sentence yields less


class Drafter:
    """Gets one document's passages summarized and checked."""

    def __init__(self, config: PipelineConfig, writer: Writer, prepared: PreparedDocument, clock: Clock) -> None:
        self._config, self._writer, self._prepared, self._clock = config, writer, prepared, clock
        self._reviewer = Reviewer(prepared, writer, config.constraints.supported)
        self._task = Task(prepared.document.query, prepared.budget.words, prepared.language)
        self._most_tokens, self._sizes = writer.max_passage_tokens(self._task), writer.passage_sizes(self._task)
        if self._most_tokens < 16:
            raise InputError(f"{prepared.document.id}: the query leaves no room in {writer.name}'s window. Shorten it.")
        self.drafts: list[Draft] = []
        self.encoded = self.generated = self.retried = 0
        self.cut_by_deadline = False  # the deadline cost some passages, or their endings

    def run(self) -> Work[list[Candidate]]:
        """The sentences from which to merge."""
        settings = self._config.passages
        if settings.method == "select":
            candidates = yield from self._select()
        else:
            with self._clock.stage("select"):
                passages = self._everything()
            candidates = yield from self._draft(passages)
        while settings.recursive and self._prepared.budget.size(candidates) > self._prepared.budget.limit:
            sources = [tuple(range(one.first, one.last + 1)) for one in candidates]
            passages = cut([one.body for one in candidates], sources, self._writer.counter, self._most_tokens)
            shorter = yield from self._draft(passages)
            # Each level must shrink the text by a tenth, or it is the last: so the recursion ends.
            if not 0 < sum(one.words for one in shorter) < 0.9 * sum(one.words for one in candidates):
                break
            candidates = shorter
        return candidates

    def score(self, passage: Passage) -> float:
        """The mean score of a passage's sentences."""
        return fmean(self._prepared.relevance.scores[index] for index in passage.sources)

    def _select(self) -> Work[list[Candidate]]:
        """Read the best sentences, and then the next best for as long as the budget is unfilled."""
        prepared, writer, budget = self._prepared, self._writer, self._prepared.budget
        with self._clock.stage("select"):
            usable = [index for index, sentence in enumerate(prepared.sentences) if sentence.readable]
            if sum(count_words(prepared.sentences[index].body) for index in usable) < budget.words:
                usable = list(range(len(prepared.sentences)))
            spare = set(usable)
            banned = spare.difference(prepared.permitted)
            pool = source_candidates(
                prepared.sentences, prepared.relevance, usable, dict.fromkeys(banned, _BANNED_DISCOUNT)
            )
            choice = Choice(Coverage(prepared.relevance))
        candidates: list[Candidate] = []
        missing = float(budget.words)
        for _ in range(_ROUNDS if self._config.merge.fill else 1):
            with self._clock.stage("select"):
                reading = self._passages_for(missing) * self._sizes.target * _WORDS_PER_TOKEN
                quota = Budget(sum(one.words for one in choice.taken) + round(reading))
                choice.fill(pool, quota)
                choice.fill(pool, quota, 0.7, strict=False)
                chosen = [one.first for one in choice.in_order() if one.first in spare]
                spare.difference_update(chosen)
                passages = stitch(prepared.sentences, chosen, spare, writer.counter, self._sizes)
            candidates += yield from self._draft(passages)
            with self._clock.stage("merge"):
                own = [one for one in candidates if one.generated]
                merged = merge.choose(prepared, own, self._config.merge.method, fill=False) if own else []
                filled = budget.size(one for one in merged if one.generated) / budget.target
            if filled >= merge.LONG_ENOUGH or self.cut_by_deadline or not spare:
                break
            missing = budget.words * (1.1 - filled)
        return candidates

    def _passages_for(self, words: float) -> int:
        return max(2, math.ceil(words * _SURPLUS / (self._writer.typical_output(self._task) * _WORDS_PER_TOKEN)))

    def _everything(self) -> list[Passage]:
        """The whole prose as chunks; or only the first; or as one."""
        prepared, writer, settings = self._prepared, self._writer, self._config.passages
        indices = range(len(prepared.sentences))
        texts = as_read(prepared.sentences, indices)
        size = settings.tokens or self._most_tokens
        if settings.method == "whole":
            text = " ".join(texts)
            if (tokens := writer.counter.count(text)) > self._most_tokens:
                raise InputError(
                    f"{prepared.document.id}: its {tokens:,} tokens do not fit {writer.name}'s window, which has "
                    f"room for {self._most_tokens:,}. Use the `select` preset, or a long-context model such as LED."
                )
            return [Passage(text, tuple(indices))]
        if settings.method == "split" and self._config.merge.fill and not settings.tokens:
            # A model writes about as much for a chunk of any size, so a long summary needs smaller chunks.
            even = writer.counter.count(" ".join(texts)) // self._passages_for(prepared.budget.words)
            size = min(size, max(even, 2 * self._sizes.least, self._sizes.target))
        paragraphs = [sentence.paragraph for sentence in prepared.sentences]
        passages = cut(texts, [(index,) for index in indices], writer.counter, size, paragraphs)
        return passages[:1] if settings.method == "first" else passages

    def _draft(self, passages: list[Passage]) -> Work[list[Candidate]]:
        """Write and check. A passage that let a banned word through is written again, with the writer told of it."""
        bans = self._prepared.bans
        with self._clock.stage("tokenize"):
            held = " . ".join(passage.text for passage in passages)
            phrases = bans.always_steered or bans.find(held)
            avoid = (*phrases, *(bans.offences(held) if any("*" in phrase for phrase in phrases) else ()))
        drafts: dict[Passage, Draft] = {}
        leaks: list[tuple[Written, str]] = []
        waiting = list(dict.fromkeys(passages))
        for attempt in range(1 + self._config.constraints.retries):
            outputs = yield from self._write(waiting, Request("", self._task, avoid, tuple(leaks)))
            self.retried += len(outputs) if attempt else 0
            with self._clock.stage("merge"):
                reviewed = self._reviewer.review(outputs)
            for draft in reviewed:
                drafts[draft.passage] = max(draft, drafts.get(draft.passage, draft), key=_usable_words)
                leaks += [(outputs[draft.passage], offence) for offence in draft.offences]
            waiting = [draft.passage for draft in reviewed if draft.offences]
        done = [drafts[passage] for passage in dict.fromkeys(passages) if passage in drafts]
        self.drafts += done
        return [candidate for draft in done for candidate in draft.candidates]

    def _write(self, passages: list[Passage], shared: Request) -> Work[dict[Passage, Written]]:
        """The answers for all of `passages` or, under a deadline, for the best that fit the time."""
        until = self._clock.generate_until()
        if is_timed := bool(passages) and until < math.inf:
            passages = sorted(passages, key=self.score, reverse=True)
        requests = [replace(shared, passage=passage.text, until=until) for passage in passages]
        if is_timed:
            del requests[self._writer.affordable(requests, until - time.perf_counter()) :]
            self.cut_by_deadline |= len(requests) < len(passages)
        if not requests:
            return {}
        answers = yield requests
        if any(answer.stop == "too long" for answer in answers):
            raise InputError(f"{self._prepared.document.id}: a passage overflows the window. Lower `passages.tokens`.")
        self._clock.add("tokenize", sum(answer.tokenizing for answer in answers))
        self._clock.add("generate", sum(answer.seconds for answer in answers))
        self.cut_by_deadline |= time.perf_counter() >= until
        self.encoded += sum(answer.tokens_read for answer in answers)
        self.generated += sum(len(answer.tokens) for answer in answers)
        return dict(zip(passages, answers, strict=False))


def _usable_words(draft: Draft) -> int:
    return sum(one.words for one in draft.candidates if one.generated)
